#pragma once

// `isomer run` on a user's program.

#include <filesystem>
#include <string>

#include "isomer/impl/campaign/case_files.hpp"
#include "isomer/impl/cli/invocation.hpp"
#include "isomer/impl/storage/known_findings.hpp"
#include "isomer/impl/storage/model_record.hpp"
#include "isomer/impl/storage/program_files.hpp"
#include "isomer/impl/triage/program_investigation.hpp"

namespace isomer::detail {

/// Empty if something was checked, or found.
inline std::string why_nothing_checked(const ProgramVerdict& verdict, const ProgramKind& kind) {
  if (verdict.failed() && !is_minor(verdict.worst().kind)) return {};
  if (!verdict.refusal.empty()) return "the compiler refused it: " + opening_of(verdict.refusal);
  if (verdict.graphs == 0) return cat(kind.compile, " ran it without compiling anything");
  if (verdict.elements == 0) return "it returns no numbers, and changes none";
  return verdict.checked == 0 ? "rounding could explain too large an error, or the values are not finite"
                              : "";
}

inline std::string verdict_text(const ProgramVerdict& verdict, const ProgramKind& kind) {
  std::string text = cat("program (", counted(verdict.calls, "call"), ", ",
                         counted(verdict.graphs, "compiled graph"), "): ");
  if (verdict.failed()) {
    text += cat(verdict.worst().kind, '\n', differences_text(verdict, "  "));
  } else if (const std::string reason = why_nothing_checked(verdict, kind); !reason.empty()) {
    text += cat("not checked: ", reason, '\n');
  } else {
    text += cat(2 * verdict.checked >= verdict.elements ? "ok, " : "partly checked: only ", verdict.checked,
                " of ", counted(verdict.elements, "element"), " checked by eager ", kind.framework,
                " with errors measured in float64; largest error ", digits_of(verdict.largest_error, 2),
                ", where ", digits_of(verdict.allowed_error, 2), " is allowed\n");
  }
  return text +
         join(verdict.notes, "", [](const std::string& note) { return cat("  ", one_line(note), '\n'); });
}

inline std::string pass_behind(const ProgramVerdict& verdict, const Setup& setup) {
  const Activity activity("looking for the pass");
  const Seconds end = clock_time() + setup.settings().reduce_time;
  // Out of time, nothing cures it.
  return find_pass(setup.compiler().passes(), setup.examiner().mode(), [&](const Mode& how) {
    return clock_time() >= end ||
           judge_program(setup.compiler(), setup.settings().model_path, how).fails_like(verdict);
  });
}

/// Prints the verdict, and saves it with its finding.
inline CampaignState record_program(const ProgramVerdict& verdict, Setup& setup) {
  const Settings& settings = setup.settings();
  const Root results(settings.results_dir);
  const std::string text = verdict_text(verdict, kind_of_programs(setup.compiler().identity()));
  print(text);
  CampaignState state{.backend = setup.compiler().identity(),
                      .counts = {.cases = 1,
                                 .graphs_compiled = verdict.graphs,
                                 .elements = verdict.elements,
                                 .elements_compared = verdict.graphs > 0 ? verdict.checked : 0}};
  if (verdict.failed()) {
    const ProgramDifference& worst = verdict.worst();
    const std::string name = printable(std::filesystem::path(settings.model_path).filename());
    Cause& cause = state.causes.emplace_back(
        cause_of_program(worst, cat("program ", name, ' ', worst.aspect), one_line(name)));
    if (worst.kind == "wrong-result" || worst.kind == "error")
      cause.finding.pass = pass_behind(verdict, setup);
    cause.finding.hits = 1;
    cause.finding.muted = KnownFindings(settings.known).contains(cause);
    Origin origin = origin_of(settings, std::nullopt);
    origin.backend = state.backend;
    origin.set_mode(setup.examiner().mode());
    if (!results.path().empty()) {
      const std::string copy = name.ends_with(".pt2") ? "program.pt2" : "program.py";
      publish_folder(results / "findings", cause.finding.id,
                     program_finding_files({copy, read_file(settings.model_path)}, cause, verdict, origin,
                                           settings.grad_check));
    }
  }
  const ModelRecord record{settings.model_path, {text}};
  if (!results.path().empty())
    write_file(results / "summary.json", summary_json(state, {{"model", encode(record)}}));
  return state;
}

}  // namespace isomer::detail
