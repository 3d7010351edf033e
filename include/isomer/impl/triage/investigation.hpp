#pragma once

// From one failing trial to a known cause, or to a new one that is reduced, located and confirmed.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/rewrite/variants.hpp"
#include "isomer/impl/support/sorting.hpp"
#include "isomer/impl/triage/grouping.hpp"
#include "isomer/impl/triage/locate.hpp"
#include "isomer/impl/triage/reducer.hpp"

namespace isomer::detail {

/// All that is known of a new finding.
struct NewFinding {
  Cause cause;
  Trial trial;
  Expectation expected;
  Verdict verdict;
  Suspect suspect;
  Mode mode;
  /// An equivalent graph that the compiler gets right, by the shortest chain found.
  std::optional<Variant> passing = {};
  /// What a second backend made of it.
  std::optional<Verdict> second_opinion = {};
  bool cut_short = false;  ///< Time ran out before it was located.
  bool baseline_ran = true;

  /// The first gives it its id.
  void set_keys(std::vector<std::string> keys) {
    cause.finding.id = id_of(cause.finding.kind, keys.front());
    cause.keys = std::move(keys);
  }
};

struct Budget {
  int runs = 0;  ///< 0 for what suits the backend and the fault.
  Seconds time{180};
};

/// Neither member is set if the failure came from one of Isomer's shortcuts, or a hang proved only slow.
struct Conclusion {
  std::optional<std::size_t> known = {};
  std::optional<NewFinding> fresh = {};
};

class Investigation {
 public:
  /// Adds to the triggers and keys in `causes`; counting the hit is left to the caller.
  Investigation(const Examiner& examiner, Rewriter& rewriter, std::vector<Cause>& causes, Trial trial,
                Verdict verdict, const Budget& budget)
      : examiner_(&examiner),
        rewriter_(&rewriter),
        causes_(&causes),
        trial_(std::move(trial)),
        verdict_(std::move(verdict)),
        mode_(examiner.compiler().pinned(trial_.graph, examiner.mode())),
        runs_left_(budget.runs > 0 ? budget.runs : usual_runs()),
        time_(budget.time),
        first_timeout_(examiner.compiler().timeout()) {
    mode_.traced = false;
  }

  /// If a time limit of the caller's ends first, the finding is marked `unreduced`.
  ISOMER_DECL Conclusion conclude();

 private:
  /// Lets a quick compiler's finding be located even if no time is given for reducing it.
  static constexpr Seconds overtime{3};

  ISOMER_DECL Conclusion reduce_and_locate();
  ISOMER_DECL std::optional<std::size_t> find_by_structure(Reducer& reducer);
  ISOMER_DECL bool confirm_hang(const Trial& reduced, const Mode& first_mode);
  ISOMER_DECL Conclusion locate(bool repeats);
  ISOMER_DECL Conclusion conclude_early();
  ISOMER_DECL NewFinding describe(const Suspect& suspect, const std::string& pass) const;

  Seconds time_left() const { return started_ + time_ - clock_time(); }
  /// Some of the time is kept for the runs that locate the fault.
  bool has_time_to_reduce() const {
    return time_left() > std::clamp(16 * quickest_run_.value_or(Seconds(0)), time_ / 4, time_ / 2);
  }

  const Mode& mode() const { return mode_; }
  Mode stock() const {
    Mode how = mode_;
    how.stock = true;
    return how;
  }
  bool is_costly() const { return examiner_->compiler().is_slow() || verdict_.fault == Fault::hang; }
  /// A compiler that has not answered after a short wait most likely never will.
  bool is_hurried() const { return verdict_.fault == Fault::hang; }
  Mode paced(Mode how) const {
    if (is_hurried()) how.patience = Seconds(0);
    return how;
  }
  /// For runs that come by the dozen. Damaged memory makes a compiler crash in one and hang in the next.
  Mode brisk(Mode how) const {
    if (quickest_run_ && !is_costly()) how.patience = std::min(20 * *quickest_run_, first_timeout_);
    return how;
  }
  static NodeId last_output(const Graph& graph) {
    return std::ranges::max(graph.outputs(), {}, &Output::node).node;
  }

  int usual_runs() const {
    const int runs = examiner_->compiler().is_slow() ? 40 : 600;
    return is_minor(verdict_.fault) ? runs / 6 : runs;
  }

  /// One trial is often run many times in a row, in several modes.
  const Expectation& expectation_of(const Trial& trial) const {
    const std::uint64_t identity = identity_of(trial);
    if (!last_expected_ || last_expected_->first != identity)
      last_expected_ = {identity, examiner_->expect(trial)};
    return last_expected_->second;
  }

  /// The verdict if the trial fails like the first did. A flaky failure gets several chances.
  std::optional<Verdict> fails(const Trial& trial, const Mode& how) const {
    const Expectation& expected = expectation_of(trial);
    for (int i = 0; i < chances_; ++i) {
      Verdict verdict = examiner_->judge(trial, expected, paced(how));
      if (is_alike(verdict, verdict_)) return is_hurried() ? verdict_ : verdict;
      if (verdict.fault == Fault::hang) break;
    }
    return std::nullopt;
  }

  std::optional<bool> spend_on(const Trial& candidate) {
    if (--runs_left_ < 0 || !has_time_to_reduce()) return std::nullopt;
    std::optional<Verdict> verdict = fails(candidate, brisk(mode()));
    // An earlier candidate may have damaged the heap. The worker that follows a crash has run no other.
    if (verdict && verdict->fault == Fault::crash) verdict = fails(candidate, brisk(mode()));
    if (!verdict) return false;
    if (mode().optimise && !flaky_ &&
        fails(candidate, baseline_fails_ ? brisk(mode().baseline()) : mode().baseline()).has_value() !=
            baseline_fails_)
      return false;
    // It must fit the trial, which may never fail again.
    verdict_ = std::move(*verdict);
    if (!is_hurried()) trial_ = candidate;
    return true;
  }

  /// How often the failure comes again on the framework's own path; sets how many chances it gets.
  int count_repeats() {
    const int convincing = is_costly() ? 1 : verdict_.fault == Fault::crash ? 3 : 10;
    const int tries = is_costly() ? 3 : 64;
    int failures = 0;
    for (int i = 0; i < tries; ++i) {
      const Seconds start = clock_time();
      failures += fails(trial_, brisk(stock())) ? 1 : 0;
      confirmed_ = confirmed_ || failures > 0;
      quickest_run_ = std::min(clock_time() - start, quickest_run_.value_or(Seconds::max()));
      if (failures == convincing && i + 1 == convincing) return failures;
    }
    flaky_ = true;
    // A smaller graph may fail less often than this one.
    if (failures > 0) chances_ = std::clamp(8 * tries / failures, tries / 2, tries);
    return failures;
  }

  void simplify_mode() {
    mode_ = drop_needless_choices(mode_, [this](const Mode& how) { return fails(trial_, how).has_value(); });
    simplify_spellings();
  }

  /// A spelling may do what an optimisation would, so that only the optimiser fails without it.
  void simplify_spellings_of_reduced_trial() {
    const std::optional<Spellings> before = mode_.spellings;
    simplify_spellings();
    if (baseline_fails_ && mode_.spellings != before)
      baseline_fails_ = fails(trial_, mode_.baseline()).has_value();
  }

  void simplify_spellings() {
    const Spellings first = mode_.spellings.value_or(Spellings{});
    Mode plain = mode_;
    plain.spellings.emplace();
    if (first.empty() || fails(trial_, plain)) {
      mode_ = std::move(plain);
      return;
    }
    for (const std::string& spelling : first) {
      Mode plainer = mode_;
      std::erase(*plainer.spellings, spelling);
      if (!plainer.spellings->empty() && fails(trial_, plainer)) mode_ = std::move(plainer);
    }
  }

  bool is_candidate(const Cause& cause) const {
    return cause.finding.kind == name_of(verdict_.fault) && !cause.finding.unreduced;
  }

  /// One run instead of a reduction: if feeding in the values of a known trigger's last operator cures the
  /// failure, it was that bug. Every so often a hit is reduced anyway, lest a second bug hide behind it.
  std::optional<std::size_t> find_by_cutting() {
    const std::vector<std::string> present = kinds_in(trial_.graph);
    for (std::size_t i = 0; i < causes_->size() && !trial_.oracle; ++i) {
      Cause& cause = (*causes_)[i];
      const std::int64_t hits = cause.finding.hits;
      const bool is_cheap = !is_costly() && verdict_.fault == Fault::wrong_result;
      const bool audit = is_cheap ? hits < 8 || hits % 4 == 0 : hits % 16 == 0;
      if (!is_candidate(cause) || audit) continue;
      for (Trigger& trigger : cause.triggers) {
        if (!trigger.is_in(present)) continue;
        std::optional<Trial> rest = without(trigger.last);
        if (!rest || rest->graph.operator_count() >= trial_.graph.operator_count()) continue;
        std::optional<Verdict> verdict =
            rest->graph.operator_count() == 0 ? std::nullopt : fails(*rest, mode());
        if (!verdict) return ++trigger.hits, i;
        verdict_ = std::move(*verdict);
        trial_ = std::move(*rest);
        return find_by_cutting();
      }
    }
    return std::nullopt;
  }

  std::optional<Trial> without(const std::string& kind) const {
    EditableTrial edited(trial_);
    for (NodeId id = 0; id < trial_.graph.size(); ++id) {
      if (kind_of(trial_.graph, trial_.graph[id]) != kind) continue;
      // What it was computed from stays under test.
      for (const NodeId operand : trial_.graph[id].operands) {
        if (!edited.nodes[operand].is_leaf()) edited.outputs.push_back({operand});
      }
      edited.make_input(id, examiner_->value_of(trial_, id));
    }
    return edited.realise();
  }

  /// An unfinished reduction may still hold operators that do not matter.
  std::optional<std::size_t> find_by_trigger(bool unfinished) {
    for (std::size_t i = 0; i < causes_->size(); ++i) {
      Cause& cause = (*causes_)[i];
      if (!is_candidate(cause) || cause.baseline_fails != baseline_fails_ || verdict_.fault == Fault::error)
        continue;
      for (Trigger& trigger : cause.triggers) {
        if (unfinished ? trigger.is_in(trigger_.kinds) : trigger.kinds == trigger_.kinds)
          return ++trigger.hits, i;
      }
    }
    return std::nullopt;
  }

  std::optional<std::size_t> find_by_key(const std::vector<std::string>& keys) {
    constexpr std::size_t most_remembered = 32;
    const auto found = std::ranges::find_if(
        *causes_, [&](const Cause& cause) { return !cause.finding.unreduced && cause.shares_key(keys); });
    if (found == causes_->end()) return std::nullopt;
    if (!trigger_.kinds.empty() && found->triggers.size() < most_remembered)
      found->triggers.push_back(trigger_);
    if (std::ranges::find(found->keys, keys.back()) == found->keys.end() &&
        found->keys.size() < most_remembered)
      found->keys.push_back(keys.back());
    return found - causes_->begin();
  }

  /// On the trial as it is now.
  std::vector<std::string> fired_on_trial() const {
    if (!examiner_->compiler().known_passes()) return {};
    Mode how = stock();
    how.traced = true;
    return examiner_->compiler().run(trial_.graph, trial_.inputs, how).fired;
  }

  std::optional<Variant> find_passing_variant() const {
    Random random(0);
    const int count = is_costly() ? 3 : 24;
    std::vector<Variant> candidates =
        rewriter_->variants(trial_.graph, Rewriter::Effort::single_steps, count, random);
    for (Variant& further : rewriter_->variants(trial_.graph, Rewriter::Effort::thorough, count / 3, random))
      candidates.push_back(std::move(further));
    sort_by_rank(candidates, [](const Variant& variant) {
      return (std::ssize(variant.chain) * INT32_MAX) + variant.graph.size();
    });
    for (Variant& candidate : candidates) {
      // It proves nothing by passing if Isomer switches an optimisation off for it.
      if (examiner_->compiler().pinned(candidate.graph, stock()).disabled_passes != mode_.disabled_passes)
        continue;
      const Trial trial{candidate.graph, trial_.inputs, trial_.oracle};
      // It must be right by the failing graph's bounds too, or the pair would prove nothing.
      if (examiner_->judge(trial, expectation_of(trial_), brisk(paced(stock()))).passed())
        return std::move(candidate);
    }
    return std::nullopt;
  }

  const Examiner* examiner_;
  Rewriter* rewriter_;
  std::vector<Cause>* causes_;
  Trial trial_;
  Verdict verdict_;
  Mode mode_;  ///< Pinned, so that it stays the same while the graph changes.
  int runs_left_;
  Seconds time_;
  Seconds first_timeout_;
  Seconds started_ = clock_time();
  std::optional<TimeLimit> limit_;
  std::optional<Seconds> quickest_run_;
  int chances_ = 1;
  bool flaky_ = false;
  bool confirmed_ = false;  ///< On the framework's own path.
  bool baseline_ran_ = false;
  bool baseline_fails_ = false;
  std::optional<std::string> sole_key_;  ///< Of a cause that has nothing to do with operators or passes.
  Trigger trigger_;
  std::optional<NewFinding> found_;
  mutable std::optional<std::pair<std::uint64_t, Expectation>> last_expected_;
};

}  // namespace isomer::detail
