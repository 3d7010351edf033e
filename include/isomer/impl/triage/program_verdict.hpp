#pragma once

// A program is run and judged by the backend's worker. The other end is `PROGRAM_TASKS` in its driver.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/api/report.hpp"
#include "isomer/impl/backends/compiler.hpp"
#include "isomer/impl/support/gist.hpp"
#include "isomer/impl/support/reflection.hpp"
#include "isomer/impl/support/sorting.hpp"

namespace isomer::detail {

struct ProgramDifference {
  std::string kind;    ///< As a finding's.
  std::string aspect;  ///< values, type, update or aliasing; or what stopped the run.
  std::string text;
  std::string symptom = {};  ///< What a smaller program must show too.

  std::string key() const { return kind == "error" ? cat("error ", gist_of(text)) : symptom; }
  /// Whether all programs that give this `key` count as one finding.
  bool tells_cause() const { return kind == "error" || is_minor(kind); }
};

struct ProgramVerdict {
  std::int64_t calls = 0;
  std::int64_t graphs = 0;  ///< That the compiler made of it.
  std::int64_t elements = 0;
  std::int64_t checked = 0;
  double largest_error = 0;
  double allowed_error = 0;
  std::vector<ProgramDifference> differences = {};  ///< Disputed ones last.
  std::vector<std::string> notes = {};
  std::string refusal = {};               ///< What the compiler said that it lacks.
  std::string script = {};                ///< Shows the worst difference with no other file, if one can.
  std::vector<std::string> fusions = {};  ///< The passes that fired, of those that are off by default.

  bool failed() const { return !differences.empty(); }
  const ProgramDifference& worst() const { return differences.front(); }
  bool killed_worker() const { return failed() && (worst().kind == "crash" || worst().kind == "hang"); }

  bool fails_like(const ProgramVerdict& other) const {
    return failed() && worst().kind == other.worst().kind && worst().aspect == other.worst().aspect &&
           worst().key() == other.worst().key();
  }
};

}  // namespace isomer::detail

BOOST_HANA_ADAPT_STRUCT(isomer::detail::ProgramDifference, kind, aspect, text, symptom);
BOOST_HANA_ADAPT_STRUCT(isomer::detail::ProgramVerdict, calls, graphs, elements, checked, largest_error,
                        allowed_error, differences, notes, refusal, script, fusions);

namespace isomer::detail {

inline bool is_program(std::string_view path) { return path.ends_with(".py") || path.ends_with(".pt2"); }

/// What a framework's programs are called, and judged by.
struct ProgramKind {
  std::string_view framework;
  std::string_view compile;
  std::string_view judge;    ///< The worker's module with `check`.
  std::string_view modules;  ///< The others that it imports.
};

inline ProgramKind kind_of_programs(const CompilerIdentity& backend) {
  if (backend.model == "jax") return {"JAX", "jax.jit", "isomer_jax_programs", "isomer_array_programs"};
  if (backend.model == "tensorflow")
    return {"TensorFlow", "tf.function", "isomer_tensorflow_programs", "isomer_array_programs"};
  return {"PyTorch", "torch.compile", "isomer_programs",
          "isomer_observation isomer_rounding isomer_modes isomer_libtorch"};
}

inline Json answer_in(const Outcome& outcome) { return parse_json(outcome.message, "the worker's answer"); }

inline ProgramVerdict verdict_from(const Json& answer) {
  auto verdict = decoded<ProgramVerdict>(answer, "the worker's verdict");
  sort_by_rank(verdict.differences,
               [](const ProgramDifference& each) { return is_minor(each.kind) ? 1 : 0; });
  return verdict;
}

/// For a program that crashes or hangs. Empty if the worker has none.
inline std::string script_of_death(Compiler& compiler, const std::string& path, const Mode& mode) {
  const Outcome script = compiler.work_on_program("script_of_death", path, mode);
  return script.ok() ? answer_in(script).get<std::string>() : "";
}

/// On the framework's own path. Throws if the program does not run without the compiler either.
inline ProgramVerdict judge_program(Compiler& compiler, const std::string& path, Mode mode) {
  const Activity activity("running the program");
  const Outcome eager = compiler.work_on_program("run_eagerly", path, mode.baseline());
  if (eager.status == Outcome::Status::unsupported)
    throw Error(cat(compiler.identity().type, " does not take programs; pt2 and xla do"));
  if (!eager.ok())
    throw Error(cat("'", path, "' does not run in eager ", kind_of_programs(compiler.identity()).framework,
                    ": ", eager.message,
                    eager.message.find("No module named") == std::string::npos
                        ? ""
                        : "\nIf it is for another framework, set model.type to torch, jax or tensorflow."));
  mode.optimise = true;
  const Outcome compiled = compiler.work_on_program("check", path, mode);
  if (compiled.status == Outcome::Status::error)
    throw Error(cat("'", path, "' cannot be judged: ", compiled.message));
  ProgramVerdict verdict = verdict_from(answer_in(compiled.ok() ? compiled : eager));
  if (!compiled.ok()) {
    const std::string kind = compiled.status == Outcome::Status::hang ? "hang" : "crash";
    verdict.differences.push_back({kind, kind, compiled.message});
  }
  return verdict;
}

}  // namespace isomer::detail
