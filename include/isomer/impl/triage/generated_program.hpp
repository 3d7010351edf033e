#pragma once

// Programs that the worker draws, judges in batches and makes smaller.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isomer/impl/graph/graph_file.hpp"
#include "isomer/impl/triage/program_verdict.hpp"

namespace isomer::detail {

struct GeneratedProgram {
  std::string text;
  std::string plan;                ///< The worker's own form of it.
  std::vector<std::string> kinds;  ///< Of its statements: sorted, each once.
  std::string key;                 ///< Shared by the reduced programs of one bug.
  int statements = 0;
  std::vector<std::string> operators = {};  ///< The framework's own.
  std::vector<std::string> modes = {};      ///< Those that were drawn with it.
  std::string step = {};                    ///< The change that made it from a larger program.
  std::string removed = {};                 ///< The kind of statement that the step took out, if any.
};

}  // namespace isomer::detail

BOOST_HANA_ADAPT_STRUCT(isomer::detail::GeneratedProgram, text, plan, kinds, key, statements, operators,
                        modes, step, removed);

namespace isomer::detail {

struct ProgramTrial {
  GeneratedProgram program;
  Mode mode;
};

/// Nothing if the eager run fails on the program, which its noisy runs can bring about.
inline std::optional<ProgramVerdict> judge_on_stock_path(Compiler& compiler, const ProgramTrial& trial) {
  const auto saved = [&] {
    return answer_in(compiler.work_on_program("save", trial.program.text, trial.mode.baseline()))
        .get<std::string>();
  };
  try {
    ProgramVerdict verdict = judge_program(compiler, saved(), trial.mode);
    // It is saved again, since the file went with the worker.
    if (verdict.killed_worker()) verdict.script = script_of_death(compiler, saved(), trial.mode);
    return verdict;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// With one run of the C++ compiler for all of them. One that kills the worker is judged alone.
inline std::vector<std::optional<ProgramVerdict>> judge_together(Compiler& compiler,
                                                                 std::span<const ProgramTrial> trials) {
  std::vector<std::optional<ProgramVerdict>> verdicts;
  while (compiler.batch_size() > 1 && verdicts.size() < trials.size()) {
    for (const ProgramTrial& trial : trials.subspan(verdicts.size()))
      compiler.work_on_program("enqueue", trial.program.text, trial.mode);
    if (!compiler.work_on_program("lower", "", {.patience = Seconds::max()}).ok()) break;
    for (bool is_alive = true; is_alive && verdicts.size() < trials.size();) {
      const Outcome outcome = compiler.work_on_program("next_verdict", "", {});
      is_alive = outcome.ok();
      const Json answer = is_alive ? answer_in(outcome) : Json();
      verdicts.push_back(answer.is_null() ? std::nullopt : std::optional(verdict_from(answer)));
    }
  }
  verdicts.resize(trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!verdicts[i]) verdicts[i] = judge_on_stock_path(compiler, trials[i]);
  }
  return verdicts;
}

/// The program of that seed as a graph, with its updates as pure operators. Nothing if it has no such form.
inline std::optional<Graph> pure_form_of(Compiler& compiler, std::uint64_t seed,
                                         const OperatorSet& operators) {
  const Outcome outcome = compiler.work_on_program("pure_form", cat(seed), {.optimise = false});
  if (!outcome.ok()) return std::nullopt;
  try {
    return graph_from_json(outcome.message, operators);
  } catch (const Error&) {  // PyTorch takes some dtypes and sizes that Isomer's operators do not.
    return std::nullopt;
  }
}

/// The boldest first.
inline std::vector<GeneratedProgram> smaller_than(Compiler& compiler, const GeneratedProgram& program,
                                                  const ProgramDifference& difference) {
  const std::string request = dump_json(Json::array({program.plan, opening_of(difference.text)}), -1);
  const Outcome outcome = compiler.work_on_program("smaller", request, {.optimise = false});
  return outcome.ok() ? decoded<std::vector<GeneratedProgram>>(answer_in(outcome), "the worker's answer")
                      : std::vector<GeneratedProgram>{};
}

}  // namespace isomer::detail
