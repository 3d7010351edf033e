#pragma once

// The cases that are not fresh: seeds, small graphs, mutants, and variants that are aimed at passes.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/impl/campaign/seeds.hpp"
#include "isomer/impl/campaign/tester.hpp"

namespace isomer::detail {

/// How a case came about.
struct Lineage {
  CaseKind kind = CaseKind::fresh;
  std::string feature = {};    ///< That its parent was kept for.
  std::string_view step = {};  ///< If it is one step from its parent.
  std::int64_t seeds_done = 0;
};

struct Proposal {
  Graph graph;
  Lineage lineage;
  std::optional<Spellings> spellings = {};
  std::vector<std::string> modes = {};  ///< With none, they follow from the inputs' types.
};

class Guide {
 public:
  Guide(CaseMaker& maker, const Settings& settings, const Share& share, CampaignState& state,
        const Seeds& seeds, const OperatorSet& operators)
      : maker_(&maker),
        settings_(&settings),
        state_(&state),
        seeds_(&seeds),
        is_guided_(is_guided(settings, maker.setup().compiler())),
        mutator_(maker.recipe()),
        small_graphs_(maker.generator().with_at_most(4)),
        files_(Root(settings.root), operators),
        corpus_(
            files_.load(state.search, mix(settings.seed.value(), cat(share.shard.index, '-', share.job)))),
        first_seed_((std::int64_t{share.job} * share.shard.count) + share.shard.index),
        seed_stride_(std::int64_t{settings.jobs} * share.shard.count),
        seeds_done_(state.search.seeds_done) {}

  std::int64_t seeds_done() const { return seeds_done_; }

  CaseKind choose(Random& random) const {
    // While some target has not fired, the search for it needs its share.
    const std::size_t reached = reached_targets().size();
    const bool is_aimed =
        reached > 0 && random.chance(reached == settings_->target_passes.size() ? 0.95 : 0.6);
    if (next_seed() < seeds_->graphs.size() && !is_aimed && (has_model() || random.chance(0.5)))
      return CaseKind::seed;
    if (corpus_.pools().empty() && !has_model()) return CaseKind::fresh;
    const CaseKind kind =
        state_->search.scheduler.choose(!has_model() && !is_aimed, settings_->rewrite, random);
    // They make good parents, and a quick compiler takes less time over them. Mutations grow them.
    const bool may_be_small = kind == CaseKind::fresh && is_guided_ && !compiler().is_slow();
    return may_be_small && random.chance(0.7) ? CaseKind::small : kind;
  }

  /// Of any kind but the fresh one. It leaves no trace in the campaign's state.
  std::optional<Proposal> propose(CaseKind kind, Random& random) {
    std::optional<Proposal> proposal = kind == CaseKind::seed ? take_seed(random)
                                       : kind == CaseKind::small
                                           ? Proposal{small_graphs_.generate(random), {}}
                                           : mutant(random);
    if (!proposal) return std::nullopt;
    proposal->lineage.kind = kind;
    if (settings_->grad_check) proposal->graph = with_gradients(proposal->graph);
    if (settings_->grad_check && !has_gradients(proposal->graph)) return std::nullopt;
    return proposal;
  }

  Case case_of(const Proposal& proposal, std::uint64_t seed) const {
    Case made = maker_->case_without_variants(seed, proposal.graph);
    made.kind = name_of(proposal.lineage.kind);
    made.spellings = proposal.spellings;
    if (!proposal.modes.empty()) made.modes = proposal.modes;
    const CaseKind kind = proposal.lineage.kind;
    if (kind == CaseKind::mutant || made.subjects.front().expected.undefined) return made;
    const ProfileScope scope(compiler().profiles().own);
    Random random(mix(seed, "aims"));
    if (kind == CaseKind::variant && !corpus_.pools().empty())
      maker_->add_variants(made,
                           maker_->setup().rewriter().directed_variants(proposal.graph, aims(), random));
    if (made.subjects.size() == 1) maker_->add_variants(made, seed);
    return made;
  }

  void observe(const Lineage& lineage, const Case& made, const Tester::Result& result, bool is_new_finding) {
    state_->search.seeds_done = lineage.seeds_done;
    if (!is_guided_ && seeds_->graphs.empty()) return;
    ++state_->case_kinds[std::string(name_of(lineage.kind))];
    if (!is_guided_) return;
    CaseScheduler& scheduler = state_->search.scheduler;
    const auto has_fired = [&](const std::string& feature) {
      return std::ranges::any_of(result.verdicts, [&](const Verdict& verdict) {
        return std::ranges::binary_search(verdict.outcome.fired, feature);
      });
    };
    if (!lineage.step.empty() && !lineage.feature.empty())
      scheduler.note_step(lineage.step, has_fired(lineage.feature));
    if (!reached_targets().empty())
      scheduler.note_aimed_case(std::ranges::any_of(settings_->target_passes, has_fired));
    double gain = is_new_finding ? worth_of_finding : 0;
    double cost = 0;
    for (std::size_t i = 0; const Verdict& verdict : result.verdicts) {
      const Graph& graph = made.subjects[i++].trial.graph;
      // Work, not time, so that a seed gives the same campaign on a busy machine.
      cost += 1 + (graph.operator_count() / 5.0);
      if (verdict.tested) gain += learn_from(graph, made, verdict, result.cause.has_value());
    }
    scheduler.credit(lineage.kind, gain, cost);
  }

  /// Takes in what other jobs have found.
  void adopt(const std::vector<CorpusEntry>& entries) {
    if (is_guided_) files_.adopt(corpus_, entries);
  }

  template <std::invocable WritePart>
  void save(WritePart write_part) {
    files_.save(corpus_, state_->search, write_part);
  }

 private:
  static constexpr double worth_of_finding = 50;
  static constexpr double worth_of_feature = 5;
  static constexpr double worth_of_pair = 0.5;
  static constexpr double worth_of_trait = 0.1;

  Compiler& compiler() const { return maker_->setup().compiler(); }
  bool has_model() const { return seeds_->pieces > 0; }
  std::size_t next_seed() const {
    return static_cast<std::size_t>(first_seed_ + (seeds_done_ * seed_stride_));
  }

  std::vector<std::string> reached_targets() const {
    std::vector<std::string> reached = settings_->target_passes;
    std::erase_if(reached, [&](const std::string& pass) { return !corpus_.pools().contains(pass); });
    return reached;
  }

  /// What seldom fires has been tested least.
  double weight_of(const std::string& feature) const {
    const Histogram& counts = is_detail(feature) ? state_->pass_details : state_->passes;
    const auto found = counts.find(feature);
    const double hits = found == counts.end() ? 0 : static_cast<double>(found->second);
    return (is_detail(feature) ? 1 : 6) / std::sqrt(hits + 10);
  }

  std::vector<Aim> aims() const {
    const std::vector<std::string> targets = reached_targets();
    std::vector<Aim> result;
    for (const auto& [feature, pool] : corpus_.pools()) {
      if (targets.empty() ? !is_detail(feature) : std::ranges::count(targets, feature) > 0)
        result.push_back({pool.front().graph.get(), weight_of(feature)});
    }
    return result;
  }

  /// From the pool of a target if `is_aimed`, else from any pool or from the user's model.
  const KeptGraph& any_parent(bool is_aimed, Random& random) const {
    const std::vector<std::string> targets = is_aimed ? reached_targets() : std::vector<std::string>{};
    if (targets.empty() && has_model() && (corpus_.pools().empty() || random.chance(0.7))) {
      // The first pieces of a model are mere beginnings of its patterns.
      const auto piece = [&] {
        return &seeds_->graphs[static_cast<std::size_t>(random.below(seeds_->pieces))];
      };
      const KeptGraph* one = piece();
      const KeptGraph* other = piece();
      return other->graph->operator_count() > one->graph->operator_count() ? *other : *one;
    }
    const Corpus::Pool* chosen = &corpus_.pools().begin()->second;
    for (double total = 0; const auto& [feature, pool] : corpus_.pools()) {
      const bool is_wanted = targets.empty() || std::ranges::count(targets, feature) > 0;
      if (is_wanted && random.prefers(weight_of(feature), total)) chosen = &pool;
    }
    // In a small graph, a step is likely to touch what the pass looks at.
    const auto any = [&] { return &(*chosen)[static_cast<std::size_t>(random.below(chosen->size()))]; };
    const KeptGraph* one = random.chance(0.3) ? &chosen->front() : any();
    const KeptGraph* other = any();
    return other->graph->operator_count() < one->graph->operator_count() ? *other : *one;
  }

  std::optional<Proposal> take_seed(Random& random) {
    while (next_seed() < seeds_->graphs.size()) {
      const KeptGraph& seed = seeds_->graphs[next_seed()];
      ++seeds_done_;
      if (std::optional<Graph> graph =
              mutator_.admit(without_gradients(*seed.graph), settings_->max_elements, random))
        return Proposal{std::move(*graph), {}, seed.entry.spellings, seed.entry.modes};
    }
    return std::nullopt;
  }

  std::optional<Proposal> mutant(Random& random) const {
    const CaseScheduler& scheduler = state_->search.scheduler;
    const bool has_all_targets = reached_targets().size() == settings_->target_passes.size();
    const KeptGraph& parent = any_parent(has_all_targets || random.chance(0.7), random);
    const Graph& other = *any_parent(false, random).graph;
    std::optional<Mutant> made = mutator_.mutate(*parent.graph, other, scheduler, random);
    if (!made) return std::nullopt;
    while (!scheduler.is_off_target() && random.chance(0.35)) {
      if (std::optional<Mutant> further = mutator_.mutate(made->graph, other, scheduler, random))
        made = {std::move(further->graph), {}};
    }
    Proposal proposal{std::move(made->graph), {.feature = parent.entry.feature, .step = made->step}};
    // Some passes fire in one spelling or mode only. Left open, those follow from the inputs' types.
    if (random.chance(0.8)) {
      proposal.spellings = parent.entry.spellings;
      proposal.modes = parent.entry.modes;
    }
    return proposal;
  }

  /// Returns what it was worth.
  double learn_from(const Graph& graph, const Case& made, const Verdict& verdict, bool case_failed) {
    const std::vector<std::string>& fired = verdict.outcome.fired;
    if (fired.empty() || is_too_large_a_parent(graph, *settings_)) return 0;
    const Mode mode = compiler().pinned(graph, maker_->setup().mode_for(made));
    CorpusEntry entry{.spellings = mode.spellings.value_or(Spellings{}),
                      .fails = case_failed || verdict.failed()};
    for (std::string& name : compiler().cheap_modes()) {
      if (mode.modes && std::ranges::count(*mode.modes, name) > 0) entry.modes.push_back(std::move(name));
    }
    const std::optional<Graph> forward =
        has_gradients(graph) ? std::optional(without_gradients(graph)) : std::nullopt;
    const Corpus::Gain gain =
        corpus_.consider(forward ? *forward : graph, std::move(entry), fired, passes_among(fired));
    return (worth_of_feature * gain.features) + (worth_of_pair * gain.pairs) +
           (gain.traits ? worth_of_trait : 0);
  }

  CaseMaker* maker_;
  const Settings* settings_;
  CampaignState* state_;
  const Seeds* seeds_;
  bool is_guided_;
  Mutator mutator_;
  Generator small_graphs_;
  CorpusFiles files_;
  Corpus corpus_;
  std::int64_t first_seed_;
  std::int64_t seed_stride_;
  std::int64_t seeds_done_;  ///< Those of cases yet to be observed too.
};

}  // namespace isomer::detail
