#pragma once

// Makes cases for one compiler: from a seed, or around a given graph.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "isomer/impl/campaign/case.hpp"
#include "isomer/impl/campaign/setup.hpp"
#include "isomer/impl/search/inputs.hpp"
#include "isomer/impl/search/novelty.hpp"
#include "isomer/impl/search/recipes.hpp"

namespace isomer::detail {

class CaseMaker {
 public:
  /// Checks the generator's settings.
  CaseMaker(Setup& setup, const Toolkit& toolkit)
      : setup_(&setup), generator_(recipe_for_compiler(toolkit), toolkit.rules) {}
  CaseMaker(const CaseMaker&) = delete;
  CaseMaker& operator=(const CaseMaker&) = delete;

  Setup& setup() const { return *setup_; }
  const Generator& generator() const { return generator_; }
  const Recipe& recipe() const { return generator_.recipe(); }

  Graph graph_of(std::uint64_t seed) const { return graph_from_seed(generator_, setup_->settings(), seed); }

  /// The seed decides everything, given the settings and the backend.
  Case case_of(std::uint64_t seed, Graph graph) {
    Case made = case_without_variants(seed, std::move(graph));
    const ProfileScope scope(setup_->compiler().profiles().own);
    add_variants(made, seed);
    return made;
  }

  Case case_without_variants(std::uint64_t seed, Graph graph) const {
    const ProfileScope scope(setup_->compiler().profiles().own);
    Random random(mix(seed, "inputs"));
    ChosenInputs chosen = choose_inputs(graph, random);
    Case made{seed, {}};
    Trial trial{std::move(graph), std::move(chosen.inputs)};
    Expectation expected = setup_->examiner().expect_lazily(trial, std::move(chosen.expected));
    made.subjects.push_back({std::move(trial), std::move(expected)});
    add_reruns(made, random);
    return made;
  }

  /// With no variants yet.
  Case case_of(Trial trial) const {
    Expectation expected = setup_->examiner().expect_compactly(trial);
    return {std::nullopt, {{std::move(trial), std::move(expected)}}};
  }

  void add_variants(Case& made, std::uint64_t seed) {
    if (setup_->settings().rewrite) add_variants(made, variants_of(made, seed));
  }

  void add_variants(Case& made, std::vector<Variant> found) const {
    for (Variant& variant : found) {
      if (!all_gradients_flow(variant.graph)) continue;
      Subject subject{{std::move(variant.graph), made.original().inputs, made.original().oracle},
                      {},
                      variant.kind,
                      std::move(variant.chain)};
      const Expectation& original = made.subjects.front().expected;
      // Bounds by experiment hold for any variant, and must come from the original to be a witness against
      // it. A variant that misses compact ones is given its own.
      subject.expected = needs_experiment(made.original().graph) || original.compact ? original
                         : made.seed ? setup_->examiner().expect_lazily(subject.trial)
                                     : setup_->examiner().expect(subject.trial);
      if (subject.trial.oracle) allow_for_oracle(original, subject.expected);
      const Agreement agreement = overlap(original.outputs, subject.expected.outputs);
      const Graph& graph = subject.trial.graph;
      // Gradients are the framework's word, not the reference's: if they differ, that is a finding.
      const bool is_own_fault =
          !agreement.holds() && !graph[graph.outputs()[agreement.output].node].is(ops::gradient);
      if (!agreement.holds() && !is_own_fault) hold_to(original, subject);
      (is_own_fault ? made.contradictions : made.subjects).push_back(std::move(subject));
    }
  }

 private:
  /// An oracle has the original's rounding errors, which a simpler variant's bounds know nothing of.
  static void allow_for_oracle(const Expectation& original, Expectation& variant) {
    for (std::size_t output = 0; output < variant.outputs.size(); ++output) {
      const Number* wider = original.outputs[output].data();
      for (Number& number : flat(variant.outputs[output])) number = number.widened((wider++)->radius());
    }
  }

  /// Their values are never tamed: the first inputs are the ones that must leave much to compare.
  void add_reruns(Case& made, Random& random) const {
    const Graph& graph = made.original().graph;
    if (graph.inputs().empty() || has_gradients(graph)) return;
    // They are worth it while the reference takes less time than a compiler.
    const std::int64_t affordable = 1 + (100'000 / std::max<std::int64_t>(work_of(graph), 1));
    for (int i = 0; i < std::min<std::int64_t>(setup_->compiler().reruns(), affordable); ++i) {
      ChosenInputs chosen = choose_inputs(graph, random, 1);
      if (chosen.vouched <= 0) continue;
      Trial trial{graph, std::move(chosen.inputs)};
      Expectation expected = setup_->examiner().expect_lazily(trial, std::move(chosen.expected));
      made.reruns.push_back({std::move(trial), std::move(expected), "rerun"});
    }
  }

  std::vector<Variant> variants_of(const Case& made, std::uint64_t seed) {
    const Graph& graph = made.original().graph;
    Random random(mix(seed, "variants"));
    const auto effort = made.seed ? Rewriter::Effort::quick : Rewriter::Effort::thorough;
    std::vector<Variant> found =
        setup_->rewriter().variants(graph, effort, setup_->settings().random_variants, random);
    std::erase_if(found, [](const Variant& variant) { return !all_gradients_flow(variant.graph); });
    if (!made.seed) return found;
    // Variants share most of their nodes, so the time for a second one is better spent on another case.
    // A quick compiler's time is mostly overhead; a slow one's grows faster than the graph.
    return most_unlike(graph, std::move(found), std::max(setup_->settings().random_variants, 1),
                       setup_->compiler().is_slow() ? 2 : 0.5);
  }

  /// Expects of a variant what the original gave, wherever their bounds do not meet.
  void hold_to(const Expectation& original, Subject& variant) const {
    Tensors oracle;
    for (Numbers& values : variant.expected.outputs) {
      const Number* theirs = original.outputs[oracle.size()].data();
      for (Number& own : flat(values)) {
        const Number& other = *theirs++;
        if (is_compared(other) && !within(own.centre(), own.radius() + other.radius(), other.centre()))
          own = other;
      }
      const Graph& graph = variant.trial.graph;
      oracle.push_back(to_tensor(values, graph.type(graph.outputs()[oracle.size()].node).dtype));
    }
    variant.trial.oracle = std::move(oracle);
    variant.expected = setup_->examiner().expect(variant.trial);
  }

  Recipe recipe_for_compiler(const Toolkit& toolkit) {
    Recipe recipe = recipe_of(setup_->settings(), toolkit.operators);
    // Beside a slow compile, the reference's time on a large tensor is nothing.
    if (setup_->compiler().is_slow()) recipe.large_share = 0.06;
    recipe.middling_share = setup_->compiler().share_of_middling();
    if (setup_->settings().dtypes.empty()) recipe.dtypes = setup_->compiler().usual_dtypes();
    recipe.admits = [this, wanted = recipe.admits](const Call& call) {
      check_time();
      return wanted(call) && setup_->compiler().welcomes(call);
    };
    return recipe;
  }

  Setup* setup_;
  Generator generator_;
};

}  // namespace isomer::detail
