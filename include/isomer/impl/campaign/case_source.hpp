#pragma once

// Where a job's cases come from, and what is learned from how each went.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/campaign/guide.hpp"
#include "isomer/impl/campaign/program_share.hpp"
#include "isomer/impl/storage/campaign_state.hpp"
#include "isomer/impl/triage/generated_program.hpp"

namespace isomer::detail {

struct PlannedCase {
  std::uint64_t position;  ///< In the job's sequence.
  std::string name;        ///< Unique in the campaign.
  Case made;
  Features features;
  std::vector<std::string> kinds;
  Lineage lineage = {};
};

class CaseSource {
 public:
  CaseSource(CaseMaker& maker, const Settings& settings, const Share& share, CampaignState& state,
             Guide& guide, const OperatorSet& operators)
      : maker_(&maker),
        operators_(&operators),
        guide_(&guide),
        settings_(&settings),
        share_(share),
        state_(&state),
        position_(state.next_case),
        seen_(state.features_seen) {}

  /// A case leaves no trace in the campaign's state until it is observed, so a resumed campaign makes it
  /// again.
  PlannedCase next() {
    constexpr int patience = 100'000;
    for (int i = 0; i < patience; ++i) {
      std::optional<PlannedCase> planned = plan(position_++);
      if (!planned) continue;
      seen_.insert(planned->features.begin(), planned->features.end());
      planned->lineage.seeds_done = guide_->seeds_done();
      return std::move(*planned);
    }
    throw Error("the settings give no graph whose behaviour is defined");
  }

  /// Once the case has been tested. Cases are observed in the order in which they came.
  void observe(const PlannedCase& planned, const Tester::Result& result, bool is_new_finding) {
    guide_->observe(planned.lineage, planned.made, result, is_new_finding);
    state_->next_case = planned.position + 1;
    state_->features_seen.insert(planned.features.begin(), planned.features.end());
    count_triggers(state_->causes, planned.kinds);
  }

 private:
  struct Candidate {
    std::uint64_t seed = 0;
    Graph graph;
    Features features;  ///< Only where there was a choice.
  };

  /// A fresh case whose behaviour is undefined gives its number to another, so that the shards of an unguided
  /// campaign add up to an unsplit run.
  std::optional<PlannedCase> plan(std::uint64_t position) const {
    constexpr std::uint64_t attempts = 8;
    const std::uint64_t stream = share_.stream_at(settings_->seed.value(), position);
    Random random(mix(stream, "guide"));
    const CaseKind kind = guide_->choose(random);
    if (kind != CaseKind::fresh) return derive(position, guide_->propose(kind, random), random);
    const Compiler& compiler = maker_->setup().compiler();
    if (random.chance(compiler.exports_programs() ? share_of_programs(*settings_, compiler) / 5 : 0))
      return derive(position, pure_form(stream), random);
    for (std::uint64_t attempt = 0; attempt < attempts; ++attempt) {
      auto [seed, graph, features] = most_novel(mix(stream, attempt));
      std::vector<std::string> kinds = kinds_in(graph);
      if (is_known_to_fail(kinds, seed)) break;
      Case made = maker_->case_of(seed, std::move(graph));
      if (!made.subjects.front().expected.undefined)
        return PlannedCase{position, share_.name_at("case", position), std::move(made), std::move(features),
                           std::move(kinds)};
    }
    return std::nullopt;
  }

  /// Of the program at the same position, which is judged against eager alone.
  std::optional<Proposal> pure_form(std::uint64_t stream) const {
    Compiler& compiler = maker_->setup().compiler();
    prepare_for_programs(compiler);
    std::optional<Graph> graph = pure_form_of(compiler, seed_of_program(stream), *operators_);
    if (!graph) return std::nullopt;
    return Proposal{std::move(*graph), {.kind = CaseKind::program}};
  }

  std::optional<PlannedCase> derive(std::uint64_t position, std::optional<Proposal> proposal,
                                    Random& random) const {
    if (!proposal) return std::nullopt;
    const std::uint64_t seed = random.bits() >> 11U;
    std::vector<std::string> kinds = kinds_in(proposal->graph);
    if (proposal->lineage.kind != CaseKind::seed && is_known_to_fail(kinds, seed)) return std::nullopt;
    Case made = guide_->case_of(*proposal, seed);
    if (made.subjects.front().expected.undefined) return std::nullopt;
    return PlannedCase{position,         share_.name_at("case", position), std::move(made), {},
                       std::move(kinds), std::move(proposal->lineage)};
  }

  bool is_known_to_fail(const std::vector<std::string>& kinds, std::uint64_t seed) const {
    return steers_away(state_->causes, kinds, maker_->setup().compiler().is_slow() ? 2 : 10, seed);
  }

  int candidates() const {
    return settings_->candidates > 0 ? settings_->candidates : maker_->setup().compiler().is_slow() ? 16 : 1;
  }

  Candidate most_novel(std::uint64_t stream) const {
    // The patterns that optimisers fuse are seldom novel, so most cases are taken as they come.
    const int count = Random(stream).chance(0.25) ? candidates() : 1;
    Candidate best;
    for (std::int64_t i = 0, most = -1; i < count; ++i) {
      // 53 bits, so that any JSON reader keeps the seed exact.
      const std::uint64_t seed = mix(stream, static_cast<std::uint64_t>(i)) >> 11U;
      Graph graph = maker_->graph_of(seed);
      Features features = candidates() > 1 ? features_of(graph) : Features{};
      const std::int64_t novelty = count_new(features, seen_);
      if (novelty > most) most = novelty, best = {seed, std::move(graph), std::move(features)};
    }
    return best;
  }

  CaseMaker* maker_;
  const OperatorSet* operators_;
  Guide* guide_;
  const Settings* settings_;
  Share share_;
  CampaignState* state_;
  std::uint64_t position_;
  Features seen_;  ///< Those of cases yet to be observed too.
};

}  // namespace isomer::detail
