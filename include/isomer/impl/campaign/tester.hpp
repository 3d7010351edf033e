#pragma once

// Runs the graphs of one case, and has the worst failure investigated.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/campaign/case_files.hpp"
#include "isomer/impl/campaign/counting.hpp"
#include "isomer/impl/campaign/setup.hpp"
#include "isomer/impl/campaign/untested.hpp"
#include "isomer/impl/storage/known_findings.hpp"

namespace isomer::detail {

class Tester {
 public:
  struct Result {
    std::vector<Verdict> verdicts;  ///< By subject, as far as the case got.
    std::optional<std::size_t> cause = {};
  };

  /// Findings go under `folder`, unless that is empty.
  Tester(Setup& setup, CampaignState& state, std::string folder)
      : setup_(&setup), state_(&state), folder_(std::move(folder)), known_(setup.settings().known) {
    for (Cause& cause : state.causes)
      cause.finding.muted = known_.contains(cause) || (cause.finding.muted && setup.settings().filter);
  }

  /// If this throws, the state's counts are as they were.
  Result test(const Case& subject) {
    Result result;
    const std::optional<Failure> worst = run(subject, result.verdicts);
    if (worst) investigate(subject, *worst, result);
    record(subject, result.verdicts);
    return result;
  }

  /// Enters a case in the state's counts.
  void record(const Case& subject, const std::vector<Verdict>& verdicts) {
    constexpr std::int64_t most_contradictions_kept = 100;
    if (!folder_.empty() && !subject.contradictions.empty() &&
        state_->counts.self_errors < most_contradictions_kept)
      save_contradiction(subject, setup_->settings(), folder_);
    if (state_->passes.empty()) enter_known_passes(*state_, setup_->compiler());
    count_case(*state_, subject, verdicts);
    enter_untested(*state_, subject, verdicts, setup_->settings());
    enter_notices(*state_, setup_->compiler());
  }

  /// Reduces and saves a failure, and counts it as a hit. Returns the place of its cause, if it has one.
  std::optional<std::size_t> investigate(const Trial& trial, const Verdict& verdict, const Examiner& examiner,
                                         const Origin& origin, Seconds time) {
    Conclusion conclusion = conclude(examiner, trial, verdict, time);
    const Files first_form = conclusion.fresh ? trial_files(trial, "unreduced-") : Files{};
    const std::optional<std::size_t> cause = enter(std::move(conclusion), origin, first_form);
    if (cause) count_hit(*cause, origin);
    return cause;
  }

  void count_hit(std::size_t cause, const Origin& origin) {
    Finding& finding = state_->causes[cause].finding;
    ++finding.hits;
    finding.variant_only_hits += origin.needed_variant ? 1 : 0;
  }

  bool is_filtered(const Subject& subject) const {
    const Settings::Names& filters = setup_->settings().filters;
    const bool nan = std::ranges::find(filters, "nan") != filters.end();
    const bool inf = std::ranges::find(filters, "inf") != filters.end();
    const auto holds_any = [&](const Numbers& values) {
      return std::ranges::any_of(flat(values), [&](const Number& x) {
        return (nan && std::isnan(x.centre())) || (inf && std::isinf(x.centre()));
      });
    };
    return (nan || inf) && (std::ranges::any_of(subject.expected.outputs, holds_any) ||
                            std::ranges::any_of(subject.trial.inputs, holds_any, to_numbers));
  }

  /// Goes on with the reduction of an unreduced finding, whose place in the state the result takes. Its
  /// folder stays.
  void finish_reduction(const Finding& unreduced, const OperatorSet& operators) {
    const std::string folder = Root(folder_).folder_of(unreduced);
    const Origin origin = read_finding(folder).origin;
    const Trial trial = read_trial(folder, operators);
    Examiner examiner = setup_->examiner();
    Mode mode = origin.mode();
    mode.stock = true;
    examiner.set_mode(std::move(mode));
    const Expectation expected = examiner.expect(trial);
    Verdict verdict;
    for (int left = setup_->compiler().is_slow() ? 3 : 64; left > 0 && verdict.passed(); --left)
      verdict = examiner.judge(trial, expected);
    Files first_form = read_files(folder);
    std::erase_if(first_form, [](const auto& file) { return !file.first.starts_with("unreduced-"); });
    const std::optional<std::size_t> cause =
        verdict.failed()
            ? enter(conclude(examiner, trial, verdict, setup_->settings().reduce_time), origin, first_form)
            : std::nullopt;

    std::vector<Cause>& causes = state_->causes;
    const auto old =
        std::ranges::find(causes, unreduced.id, [](const Cause& each) { return each.finding.id; });
    if (!cause) {
      old->finding.unreduced = false;
      old->finding.flaky = true;
      return;
    }
    causes[*cause].finding.hits += unreduced.hits;
    causes[*cause].finding.variant_only_hits += unreduced.variant_only_hits;
    causes.erase(old);
  }

 private:
  struct Failure {
    const Subject* subject;
    Verdict verdict;
    Examiner examiner;  ///< As it was then.
  };

  /// A compiler that refuses a spelling of Isomer's choice may still take the graph.
  Verdict judge_in_some_spelling(const Subject& graph, Examiner& examiner) const {
    Verdict verdict = examiner.judge(graph.trial, graph.expected);
    if (verdict.tested || graph.expected.undefined || setup_->settings().spellings ||
        verdict.outcome.baseline_died())
      return verdict;
    if (setup_->compiler().pinned(graph.trial.graph, examiner.mode()).spellings.value_or(Spellings{}).empty())
      return verdict;
    examiner.spell_plainly();
    return examiner.judge(graph.trial, graph.expected);
  }

  /// A failure that has been seen is kept even if there is no time for the rest of the case.
  std::optional<Failure> run(const Case& subject, std::vector<Verdict>& verdicts) {
    std::optional<Failure> worst;
    try {
      run_graphs(subject, verdicts, worst);
    } catch (const OutOfTime&) {
      if (!worst) throw;
    }
    return worst;
  }

  void run_graphs(const Case& subject, std::vector<Verdict>& verdicts, std::optional<Failure>& worst) {
    Examiner examiner = setup_->examiner();
    examiner.set_mode(setup_->mode_for(subject));
    const auto note = [&](const Subject& graph, const Verdict& verdict) {
      if (verdict.fault > (worst ? worst->verdict.fault : Fault::none)) worst = {&graph, verdict, examiner};
      return verdict.outcome.ok();
    };
    for (const Subject& graph : subject.subjects) {
      const Verdict& verdict = verdicts.emplace_back(judge_in_some_spelling(graph, examiner));
      if (!verdict.tested && !graph.expected.undefined && !verdict.outcome.baseline_died())
        setup_->compiler().learn_from_refusal(graph.trial.graph, graph.trial.inputs);
      if (note(graph, verdict) && verdict.tested && verdicts.size() == 1) {
        Mode again = examiner.mode();
        again.again = true;
        again.traced = false;
        for (const Subject& rerun : subject.reruns) {
          if (!note(rerun, examiner.judge(rerun.trial, rerun.expected, again))) break;
        }
      }
      // Its variants would most likely cost another worker each.
      if (!verdicts.front().tested || (worst && worst->verdict.fault >= Fault::crash)) break;
    }
  }

  Conclusion conclude(const Examiner& examiner, const Trial& trial, const Verdict& verdict, Seconds time) {
    const Budget budget{setup_->settings().reduce_runs, time};
    return Investigation(examiner, setup_->rewriter(), state_->causes, trial, verdict, budget).conclude();
  }

  /// Saves a new finding, however little time is left. Returns the place of the conclusion's cause.
  std::optional<std::size_t> enter(Conclusion conclusion, Origin origin, const Files& first_form) {
    if (!conclusion.fresh) return conclusion.known;
    const TimeLimit none = TimeLimit::lifted();
    const Settings& settings = setup_->settings();
    NewFinding& found = *conclusion.fresh;
    Finding& finding = found.cause.finding;
    name_in_own_operators(found, origin);
    finding.muted =
        known_.contains(found.cause) || (settings.filter && settings.filter(finding, found.trial.graph));
    origin.backend = setup_->compiler().identity();
    origin.set_mode(found.mode);
    if (!folder_.empty()) save_finding(found, origin, first_form, setup_->compiler(), settings, folder_);
    state_->causes.push_back(std::move(found.cause));
    return state_->causes.size() - 1;
  }

  void investigate(const Case& subject, const Failure& failure, Result& result) {
    const Subject& failing = *failure.subject;
    if (is_filtered(failing)) return;
    Origin origin = origin_of(setup_->settings(), subject.sufficient_seed());
    if (subject.is_derived()) {
      const Mode mode = setup_->compiler().pinned(failing.trial.graph, failure.examiner.mode());
      origin.command = command_for_files(setup_->settings(), mode, "unreduced-");
    }
    origin.case_kind = subject.kind;
    origin.rules = step_names(failing.chain);
    origin.needed_variant = result.verdicts.front().passed() && failing.kind != "rerun";
    result.cause =
        investigate(failing.trial, failure.verdict, failure.examiner, origin, setup_->settings().reduce_time);
  }

  Setup* setup_;
  CampaignState* state_;
  std::string folder_;
  KnownFindings known_;
};

}  // namespace isomer::detail
