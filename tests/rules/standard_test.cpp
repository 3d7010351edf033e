// The standard rules: each fires, agrees with the reference, and is proved; none survives being broken.
#include <doctest/doctest.h>
#include <z3_version.h>

#include <set>

#include "isomer/api/proof.hpp"
#include "isomer/dsl/rules.hpp"
#include "isomer/egraph/print.hpp"
#include "isomer/egraph/runner.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/impl/rewrite/instances.hpp"
#include "isomer/impl/rewrite/language.hpp"
#include "isomer/impl/smt/sufficient_rank.hpp"
#include "isomer/impl/smt/trials.hpp"
#include "tests/rules/mutants.hpp"

using namespace isomer;
using namespace isomer::detail;

namespace {

const bool validation_is_off = !translation_validation_enabled();

std::vector<const TensorRule*> each_rule() {
  std::vector<const TensorRule*> all;
  for (const Rewrite<Operator>& rewrite : rules::standard()) {
    if (rewrite.direction == Direction::forward) all.push_back(rewrite.rule);
  }
  return all;
}

/// Rounds after each operator, as a plain interpreter does.
Numbers rounded_result(const Graph& graph, const Tensors& inputs) {
  Numbers result;
  evaluate_nodes(graph, inputs, [&](NodeId id, Numbers& value) {
    for (Number& x : flat(value)) x = x.is_float() ? x.like(x.centre()).at_most(x.trust()) : x;
    if (id == graph.outputs()[0].node) result = value;
  });
  return result;
}

}  // namespace

TEST_CASE("there are many rules, and no two share a name or an identity") {
  std::set<std::string> names;
  std::set<std::set<std::string>> identities;
  for (const TensorRule* rule : each_rule()) {
    CHECK_MESSAGE(names.emplace(rule->name()).second, rule->name());
    CHECK_MESSAGE(identities.insert({to_string(rule->left()), to_string(rule->right())}).second,
                  rule->name());
  }
  CHECK(names.size() >= 200);
}

TEST_CASE("in each direction, a rule has instances, and its matcher rewrites them to what it says") {
  for (const Rewrite<Operator>& rewrite : rules::standard()) {
    INFO(step_name(rewrite));
    Random random(1);
    int found = 0;
    for (int i = 0; i < 8; ++i) {
      const std::optional<Instance> instance = instantiate(*rewrite.rule, rewrite.direction, random);
      if (!instance) continue;
      ++found;
      TensorEGraph egraph;
      const Id source = egraph.add(to_term(instance->source)).front();
      saturate(egraph, Rules{rewrite}, {.iteration_limit = 1});
      const Id target = egraph.add(to_term(instance->target)).front();
      CHECK_MESSAGE(egraph.find(source) == egraph.find(target), to_string(instance->source));
    }
    CHECK(found >= 6);
  }
}

TEST_CASE("a tensor of any dtype and rank has an equivalent") {
  for (const DType dtype : all_dtypes) {
    for (const Shape& shape :
         {Shape{}, Shape{0}, Shape{1}, Shape{3, 0}, Ints::filled(6, 2), Ints::filled(max_rank, 1)}) {
      Graph graph;
      graph.output(graph.input({dtype, shape}));
      TensorEGraph egraph;
      egraph.add(to_term(graph));
      CHECK(saturate(egraph, rules::standard(), {.node_limit = 200, .iteration_limit = 2}).nodes > 3);
    }
  }
}

TEST_CASE("each rule agrees with the reference, and bit for bit unless it says over_reals") {
  for (const TensorRule* rule : each_rule()) {
    INFO(rule->name());
    Random random(2);
    Trials trials;
    trials.sample(*rule, 40, ops::standard(), random);
    CHECK(trials.counter_example.value_or("") == "");
    CHECK(trials.instances >= 30);
    CHECK(trials.compared >= 100);
    for (int i = 0; i < 20 && !rule->is_over_reals(); ++i) {
      const std::optional<Instance> instance =
          instantiate(*rule, Direction::forward, random, {.max_elements = 64});
      if (!instance) continue;
      const Tensors inputs = trial_inputs(instance->source, random, true);
      CHECK_MESSAGE(
          overlap({rounded_result(instance->source, inputs)}, {rounded_result(instance->target, inputs)})
              .holds(),
          to_string(instance->source));
    }
  }
}

TEST_CASE("each rule but those named here is proved, and half at every rank" *
          doctest::skip(validation_is_off)) {
  const std::set<std::string_view> only_tested = {
      "nan-is-unequal-to-itself",  "shift-right-distributes",   "sum-when-widened",
      "depth-to-space-definition", "space-to-depth-undoes",     "sort-by-argsort",
      "conv-adds-inputs",          "conv-transpose-of-neg",     "relu-through-max-pool",
      "group-norm-scales-last",    "resize-between-transposes", "requantized-first",
      "matmul-of-dequantized"};
  const bool is_z3_old = Z3_MAJOR_VERSION < 5;  // It leaves a few more.
  std::size_t at_every_rank = 0;
  for (const TensorRule* rule : each_rule()) {
    const Proof proof = prove(*rule, {.instances = 4});
    const bool is_excused =
        (is_z3_old || only_tested.contains(rule->name())) && proof.status == Proof::Status::tested;
    CHECK_MESSAGE((proof.status == Proof::Status::proved || is_excused), rule->name(), ": ",
                  to_string(proof));
    at_every_rank += proof.every_rank ? 1 : 0;
  }
  CHECK(2 * at_every_rank >= each_rule().size());
}

TEST_CASE("a mutant that the reference exposes is refuted, and never proved by Z3" *
          doctest::skip(validation_is_off)) {
  Random random(3);
  for (const Mutation mutation :
       {Mutation::drop_guard, Mutation::swap_operands, Mutation::shift_axis, Mutation::swap_operator}) {
    int exposed = 0;
    for (const TensorRule* rule : each_rule()) {
      const std::optional<TensorRule> wrong = mutant(*rule, mutation, random);
      Trials oracle;
      if (wrong) oracle.sample(*wrong, 20, ops::standard(), random);
      if (!oracle.counter_example) continue;
      ++exposed;
      INFO(rule->name(), ": ", to_string(*wrong));
      const Proof::Status by_z3 = prove(*wrong, {.instances = 0}).status;
      CHECK(by_z3 != Proof::Status::proved);
      if (const std::optional<int> rank = smt::sufficient_rank(*wrong, ops::standard()))
        CHECK(prove(*wrong, {.rank_bound = *rank, .instances = 0}).status != Proof::Status::proved);
      if (by_z3 != Proof::Status::refuted) CHECK(prove(*wrong).status == Proof::Status::refuted);
    }

    CHECK(exposed >= 40);
  }
}
