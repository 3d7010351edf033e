#pragma once

// isomer run.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/cli/campaign_commands.hpp"
#include "isomer/impl/cli/model_check.hpp"
#include "isomer/impl/cli/program_check.hpp"

namespace isomer::detail {

/// Under `mgen.grad_check`, a model that has no gradients gets them.
inline Trial differentiated(Trial trial, const Settings& settings, const Examiner& examiner) {
  if (!settings.grad_check || has_gradients(trial.graph)) return trial;
  Trial result{with_gradients(trial.graph), {}};
  if (!has_gradients(result.graph))
    throw Error("mgen.grad_check=true, but no float output of the model depends on a float input");
  result.inputs = settings.raw_input.empty() && !trial.oracle
                      ? generate_inputs(result.graph, settings.input_seed.value_or(0))
                      : with_weights(result.graph, std::move(trial.inputs));
  if (!trial.oracle) return result;
  const Expectation expected = examiner.expect(result);
  for (std::size_t i = trial.oracle->size(); i < expected.outputs.size(); ++i)
    trial.oracle->push_back(
        to_tensor(expected.outputs[i], result.graph.type(result.graph.outputs()[i].node).dtype));
  result.oracle = std::move(trial.oracle);
  return result;
}

/// Backends drop the kernels of old opsets. Such a model is then tested in the opset of its variants.
inline Trial in_a_known_opset(Trial trial, Compiler& compiler) {
  if (trial.graph.source().empty() || !runs_onnx(compiler)) return trial;
  const auto baseline = [&](const Graph& graph) {
    return compiler.run(graph, trial.inputs, {.optimise = false});
  };
  if (baseline(trial.graph).status != Outcome::Status::unsupported) return trial;
  Graph restated = pruned(trial.graph);
  if (!baseline(restated).ok()) return trial;
  print(cat(compiler.identity().type,
            " has no kernels for the model as written, so Isomer's form of it runs instead.\n"));
  trial.graph = std::move(restated);
  return trial;
}

/// Those of an earlier run into the same folder. Throws if a run would replace anything else.
inline std::vector<Finding> findings_to_replace(const Root& results, const Invocation& call) {
  if (results.is_campaign()) throw Error(cat("'", results.path(), "' is a campaign; use another cmp.save"));
  const ResultsFolder folder(results.path(), call);
  std::vector<Finding> earlier;
  for (const char* name : {"outputs.npz", "summary.json"}) folder.check(name);
  if (call.settings.viz) folder.check_picture("variants", call.settings.viz_format);
  if (exists(results / "summary.json")) earlier = findings_in(results);
  for (const Finding& finding : earlier) folder.check_is_not_read(finding.dir);
  return earlier;
}

inline void check_memory(const Graph& graph, const Settings& settings) {
  const std::int64_t needed = is_large(graph) ? bytes_to_estimate(graph) >> 20 : 0;
  if (needed <= settings.reference_memory_mb) return;
  throw Error(cat("the reference would need about ", needed, " MB for this model, and cmp.memory_mb allows ",
                  settings.reference_memory_mb, "; give it smaller inputs, or raise that"));
}

/// An earlier run's findings are removed only once this one is sure to start.
inline void clear_results(const Root& results, const std::vector<Finding>& earlier) {
  if (!results.path().empty()) make_folder(results.path());
  for (const Finding& finding : earlier) {
    if (results.holds(finding)) remove_tree(results.folder_of(finding));
  }
}

inline std::string nothing_checked(const std::string& reason) {
  return reason.empty() ? "" : "nothing was checked: " + reason;
}

/// `unchecked` says why no finding is no all-clear, if that is so.
inline int conclude_run(const CampaignState& state, const Settings& settings, const std::string& unchecked) {
  const Root results(settings.results_dir);
  const Report report = report_of(state);
  print('\n' + summary_text(report, results.path(), true));
  // The page is an extra, for which a file of the user's is not worth an error.
  if (!results.path().empty() &&
      (!exists(results / "report.html") || is_own_file(results.path(), "report.html", {}))) {
    write_report_page(results);
    print(cat("\nAll of it is in ", results / "summary.json", " and report.html.\n"));
  }
  write_junit(settings.junit, report, results, unchecked);
  if (settings.bug_presence == "crash" && !report.has_new_bugs() && !unchecked.empty())
    throw Error(unchecked);
  return exit_status(report, settings);
}

/// The case that a campaign made from `mgen.seed`.
inline int run_case(const Invocation& call, CaseMaker& maker, const std::vector<Finding>& earlier) {
  const Settings& settings = call.settings;
  const Root results(settings.results_dir);
  const std::uint64_t seed = settings.graph_seed.value();
  CampaignState state{maker.setup().compiler().identity()};
  Tester tester(maker.setup(), state, results.path());
  const Case subject = maker.case_of(seed, maker.graph_of(seed));
  print(to_string(subject.original().graph) + '\n');
  const auto is_valid = [&](const Subject& graph) { return rewrites_are_valid(call, graph.chain); };
  if (!std::ranges::all_of(subject.subjects, is_valid) ||
      !std::ranges::all_of(subject.contradictions, is_valid))
    return 1;
  clear_results(results, earlier);
  const std::vector<Verdict> verdicts = tester.test(subject).verdicts;
  for (std::size_t i = 0; i < verdicts.size(); ++i)
    print(verdict_line(subject.subjects[i], verdicts[i], subject.subjects[i].trial.graph.operator_count()) +
          '\n');
  save_outputs(results, subject.original().graph, verdicts.front().outcome);
  if (!results.path().empty()) {
    if (settings.viz) draw_case(subject, results.path(), "variants", settings.viz_format);
    write_file(results / "summary.json", summary_json(state));
  }
  return conclude_run(state, settings,
                      nothing_checked(why_nothing_checked(subject.subjects.front(), verdicts.front())));
}

inline int run_model(const Invocation& call, CaseMaker& maker, const std::vector<Finding>& earlier) {
  const Settings& settings = call.settings;
  Setup& setup = maker.setup();
  CampaignState state;
  Tester tester(setup, state, settings.results_dir);
  Trial model = load_model(settings, call.toolkit);
  check_memory(model.graph, settings);
  state.backend = setup.compiler().identity();
  const auto case_of_model = [&] {
    const Activity activity("evaluating the reference");
    return maker.case_of(
        differentiated(in_a_known_opset(std::move(model), setup.compiler()), settings, setup.examiner()));
  };
  ModelCheck check(call, maker, tester, state, case_of_model());
  clear_results(Root(settings.results_dir), earlier);
  if (!check.run()) return 1;
  if (!check.verdict().tested && !check.subject().expected.undefined)
    throw Error(
        cat(settings.backend, " cannot run '", settings.model_path, "': ", check.verdict().outcome.message));
  return conclude_run(state, settings, check.why_not_cleared());
}

/// Nothing, and it says why, if the program cannot be checked as a graph.
inline std::optional<Trial> graph_of_program(const Invocation& call, Compiler& compiler) {
  try {
    Imported model =
        with_opaque_told(import_program(compiler, call.settings.model_path, call.toolkit.operators));
    check_memory(model.graph, call.settings);
    Tensors inputs = inputs_from(model.inputs, model.graph, call.settings.model_path);
    return Trial{std::move(model.graph), std::move(inputs)};
  } catch (const Error& error) {
    print(cat("It gets no variants or pieces: ", error.what(), '\n'));
    return std::nullopt;
  }
}

/// The program as it is, and then its graph.
inline int run_program(const Invocation& call, CaseMaker& maker, const std::vector<Finding>& earlier) {
  const Settings& settings = call.settings;
  Setup& setup = maker.setup();
  if (!exists(settings.model_path)) throw Error(cat("there is no file '", settings.model_path, "'"));
  ProgramVerdict verdict = judge_program(setup.compiler(), settings.model_path, setup.examiner().mode());
  if (verdict.killed_worker())
    verdict.script = script_of_death(setup.compiler(), settings.model_path, setup.examiner().mode());
  clear_results(Root(settings.results_dir), earlier);
  CampaignState state = record_program(verdict, setup);
  const ProgramKind kind = kind_of_programs(state.backend);
  const bool wants_graph = setup.compiler().exports_programs() && (settings.rewrite || settings.pieces != 0);
  if (std::optional<Trial> graph = wants_graph ? graph_of_program(call, setup.compiler()) : std::nullopt) {
    print("As a graph in Isomer's operators:\n");
    Tester tester(setup, state, settings.results_dir);
    ModelCheck check(call, maker, tester, state, maker.case_of(std::move(*graph)));
    check.keep_verdict(verdict_text(verdict, kind));
    if (!check.run()) return 1;
  }
  return conclude_run(state, settings, nothing_checked(why_nothing_checked(verdict, kind)));
}

inline int run_command(Invocation& call) {
  Settings& settings = call.settings;
  check_campaign_settings(settings);
  require_range("cmp.pieces", settings.pieces.value_or(0), 0, 1'000'000);
  settle_backend(settings, call.toolkit);
  if (!settings.model_path.empty()) {
    settings.dynamic = settings.dynamic.value_or(false);
    settings.threaded = settings.threaded.value_or(false);
    settings.spellings = settings.spellings.value_or(Spellings{});
    settings.modes = settings.modes.value_or(Settings::Names{});
  }
  const Root results(settings.results_dir);
  const std::vector<Finding> earlier =
      results.path().empty() ? std::vector<Finding>{} : findings_to_replace(results, call);
  Setup setup(settings, call.toolkit);
  Activity::start_showing();
  CaseMaker maker(setup, call.toolkit);
  if (is_program(settings.model_path)) return run_program(call, maker, earlier);
  return settings.model_path.empty() && settings.graph_seed ? run_case(call, maker, earlier)
                                                            : run_model(call, maker, earlier);
}

}  // namespace isomer::detail
