#pragma once

// One process's share of a campaign: the loop over its cases.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/campaign/campaign.hpp"
#include "isomer/impl/campaign/case_source.hpp"
#include "isomer/impl/campaign/program_tester.hpp"
#include "isomer/impl/campaign/tester.hpp"

namespace isomer::detail {

inline std::string part_name(const Settings& settings, const Share& share) {
  return cat(Root::shard_prefix(settings, share.shard), share.job, ".json");
}

class CampaignJob {
 public:
  CampaignJob(CaseMaker& maker, const Settings& settings, const Share& share, const Toolkit& toolkit,
              const Seeds& seeds, ShowProgress show)
      : setup_(&maker.setup()),
        settings_(&settings),
        share_(share),
        root_(settings.root),
        state_(settings.root.empty() ? CampaignState{} : root_.read_part(part_name(settings, share))),
        guide_(maker, settings, share, state_, seeds, toolkit.operators),
        source_(maker, settings, share, state_, guide_, toolkit.operators),
        tester_(*setup_, state_, settings.root),
        programs_(*setup_, settings, share, state_),
        operators_(&toolkit.operators),
        show_(std::move(show)) {
    // A finding whose folder was deleted is reported anew.
    std::erase_if(state_.causes, [&](const Cause& cause) { return !root_.holds(cause.finding); });
    const CompilerIdentity& backend = setup_->compiler().identity();
    if (state_.counts.cases > 0 && state_.backend.version != backend.version) {
      throw Error(cat("'", settings.root, "' was made with ", backend.type, ' ', state_.backend.version,
                      ", not ", backend.version,
                      "; use a new fuzz.root, or `isomer replay` to try its findings"));
    }
    state_.backend = backend;
    for (const Operator* op : toolkit.operators) state_.coverage.operators[std::string(op->name)];
    for (const auto& rewrite : toolkit.rules) state_.coverage.rules[std::string(rewrite.rule->name())];
    if (settings.cases) last_case_ = state_.counts.cases + share.cases;
  }
  CampaignJob(const CampaignJob&) = delete;
  CampaignJob& operator=(const CampaignJob&) = delete;
  ~CampaignJob() { while_waiting = nullptr; }

  /// The sum over the whole root.
  CampaignState run() {
    started_ = last_tick_ = Clock::now();
    while_waiting = [this] { save_if_due(); };
    try {
      save();
      const TimeLimit limit(settings_->time + overtime);
      finish_reductions();
      for (int graphs = 1; !is_over();) {
        guide_.adopt(std::exchange(shared_corpus_, {}));
        const Seconds took = programs_.has_turn() ? run_programs(graphs) : run_batch(graphs);
        graphs = next_batch_size(graphs, took);
      }
    } catch (const Interrupted&) {
      // The case in progress has left no trace, and comes again on resuming.
      enter_notices(state_, setup_->compiler());
    } catch (const Error& error) {
      // A backend that refuses everything leaves the generator nothing to choose from.
      if (state_.counts.graphs_compiled > 0 || state_.refusals.empty()) throw;
      throw Error(cat(error.what(), ". It has compiled no graph, and said: ", state_.refusals.front().text));
    }
    return save();
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// For the case in progress when `fuzz.time` is over.
  static constexpr Seconds overtime{2};

  Seconds elapsed() const { return Clock::now() - started_; }
  bool is_over() const {
    return stop_requested || found_enough_ || elapsed() >= settings_->time ||
           state_.counts.cases >= last_case_;
  }

  /// They get half of the time, so that a campaign of short runs still meets new cases.
  void finish_reductions() {
    std::vector<Finding> unreduced;
    for (const Cause& cause : state_.causes) {
      if (cause.finding.unreduced) unreduced.push_back(cause.finding);
    }
    try {
      const TimeLimit limit((settings_->time + overtime) / 2);
      for (const Finding& finding : unreduced) {
        tester_.finish_reduction(finding, *operators_);
        save();
        const auto is_same = [&](const Cause& cause) { return cause.finding.id == finding.id; };
        if (std::ranges::none_of(state_.causes, is_same)) remove_tree(root_.folder_of(finding));
      }
    } catch (const OutOfTime&) {
      return;
    }
  }

  /// A batch gives no result until all of it is compiled, so it must fit in the time that is left.
  int next_batch_size(int last, Seconds took) const {
    const double fitting = (settings_->time - elapsed()) / took * last / 2;
    const double most = std::min(4 * last, setup_->compiler().batch_size());
    return static_cast<int>(std::max(std::min(most, fitting), 1.0));
  }

  std::int64_t most_cases_in_batch() const {
    return std::min(programs_.cases_left_in_turn(), last_case_ - state_.counts.cases);
  }

  /// Returns the time that it took to compile the graphs together.
  Seconds run_batch(int graphs) {
    std::vector<PlannedCase> batch;
    while (graphs > 0 && std::ssize(batch) < most_cases_in_batch())
      graphs -= static_cast<int>(batch.emplace_back(source_.next()).made.subjects.size());
    std::vector<Job> jobs;
    for (const PlannedCase& planned : batch) {
      const Mode mode = setup_->mode_for(planned.made);
      for (const Subject& subject : planned.made.subjects) {
        if (!subject.expected.undefined)
          jobs.push_back({&subject.trial.graph, &subject.trial.inputs, false, mode.modes});
        if (&subject != &planned.made.subjects.front()) continue;
        for (const Subject& rerun : planned.made.reruns)
          jobs.push_back({&rerun.trial.graph, &rerun.trial.inputs, true, mode.modes});
      }
    }
    const auto start = Clock::now();
    setup_->compiler().prepare(jobs, setup_->mode_for({}));
    const Seconds took = Clock::now() - start;
    for (const PlannedCase& planned : batch) {
      if (!stop_requested && !found_enough_) run_case(planned);
    }
    return took;
  }

  Seconds run_programs(int count) {
    const auto start = Clock::now();
    const auto batch = programs_.screen(std::min<std::int64_t>(count, most_cases_in_batch()));
    const Seconds took = Clock::now() - start;
    for (const ProgramTester::Screened& program : batch) {
      const std::size_t known = state_.causes.size();
      if (!stop_requested && !found_enough_) end_case(programs_.test(program), known);
    }
    return took;
  }

  void run_case(const PlannedCase& planned) {
    const Case& made = planned.made;
    if (!settings_->save_test.empty()) publish_folder(settings_->save_test, planned.name, case_files(made));
    if (settings_->viz && !settings_->root.empty())
      draw_case(made, root_ / "viz", planned.name, settings_->viz_format);
    const std::size_t known = state_.causes.size();
    const Tester::Result result = tester_.test(made);
    source_.observe(planned, result, result.cause == known);
    end_case(result.cause, known);
  }

  /// `known` is how many causes there were before the case.
  void end_case(std::optional<std::size_t> cause, std::size_t known) {
    found_enough_ = cause && state_.causes[*cause].finding.counts() && settings_->bug_presence == "crash";
    if (cause == known) next_save_ = {};
    save_if_due();
  }

  void save_if_due() {
    if (Clock::now() >= next_save_) save();
  }

  CampaignState save() {
    const auto now = Clock::now();
    state_.counts.seconds += Seconds(now - std::exchange(last_tick_, now)).count();
    note_moment();
    if (!settings_->root.empty())
      guide_.save([&] { root_.write_part(part_name(*settings_, share_), state_); });
    CampaignState total = settings_->root.empty() ? state_ : root_.summarise();
    shared_corpus_ = total.search.corpus;
    if (show_) show_(report_of(total), elapsed());
    // With many shards the sum takes a while, and then comes less often.
    next_save_ = now + std::max<Clock::duration>(std::chrono::seconds(1), 30 * (Clock::now() - now));
    return total;
  }

  /// The last moment is always the present; earlier ones thin out as the campaign grows.
  void note_moment() {
    constexpr std::size_t most_moments = 120;
    std::vector<Moment>& timeline = state_.timeline;
    const double spacing = state_.counts.seconds * 2 / most_moments;
    if (timeline.size() > 1 && timeline.back().seconds - timeline[timeline.size() - 2].seconds < spacing)
      timeline.pop_back();
    const std::int64_t findings = std::ranges::count_if(
        state_.causes, [](const Cause& cause) { return !is_minor(cause.finding.kind); });
    timeline.push_back({state_.counts.seconds, state_.counts.cases, findings});
    if (timeline.size() > most_moments)
      std::erase_if(timeline, [&](const Moment& moment) { return (&moment - timeline.data()) % 2 == 1; });
  }

  Setup* setup_;
  const Settings* settings_;
  Share share_;
  Root root_;
  CampaignState state_;
  Guide guide_;
  std::vector<CorpusEntry> shared_corpus_;  ///< Of all jobs, at the last save. It is read between cases.
  CaseSource source_;
  Tester tester_;
  ProgramTester programs_;
  const OperatorSet* operators_;
  ShowProgress show_;
  std::int64_t last_case_ = INT64_MAX;
  bool found_enough_ = false;
  Clock::time_point started_;
  Clock::time_point last_tick_;
  Clock::time_point next_save_;
};

}  // namespace isomer::detail
