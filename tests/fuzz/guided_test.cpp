#include <doctest/doctest.h>

#include <set>
#include <string>
#include <vector>

#include "isomer/api/fuzzer.hpp"
#include "isomer/dsl/rules.hpp"
#include "isomer/impl/rewrite/variants.hpp"
#include "isomer/impl/search/corpus.hpp"
#include "isomer/impl/search/layers.hpp"
#include "isomer/impl/search/mutator.hpp"
#include "isomer/impl/search/recipes.hpp"
#include "planted.hpp"

using namespace isomer;
using planted::Site;

namespace {

/// Its one working pass takes any operator that follows a transpose of a product.
struct TellingCompiler : planted::Compiler {
  bool has_fired = false;

  static bool matches(const Graph& graph, const Node& node) {
    if (node.operands.empty()) return false;
    const Node& operand = graph[node.operands[0]];
    return operand.is(ops::transpose) && graph[operand.operands[0]].is(ops::mul);
  }

  Tensors run(const Graph& graph, const Tensors& inputs, bool optimise) {
    has_fired = optimise &&
                std::ranges::any_of(graph.nodes(), [&](const Node& node) { return matches(graph, node); });
    return Compiler::run(graph, inputs, optimise);
  }

  std::vector<std::string_view> fired() const {
    if (!has_fired) return {};
    return {"sink-transpose"};
  }
  static std::set<std::string> known_passes() { return {"sink-transpose", "idle"}; }
};

void do_nothing(const Site& /*site*/) {}

void spoil_match(const Site& site) {
  if (TellingCompiler::matches(site.graph, site.node) && site.value.size() > 0)
    site.value.data()[0] = site.value.data()[0] + 1;
}

Settings small_campaign() {
  return {.cases = 400,
          .seed = 1,
          .max_nodes = 6,
          .max_elements = 256,
          .dtypes = {"f32"},
          .include = {"add", "mul", "neg", "relu", "transpose", "reduce_sum", "softmax", "slice"}};
}

Graph chain_of(std::initializer_list<const Operator*> operators, const Shape& shape = {2, 3}) {
  Graph graph;
  NodeId last = graph.input({DType::f32, shape});
  for (const Operator* op : operators) last = graph.add(*op, {last});
  graph.output(last);
  return graph;
}

}  // namespace

TEST_CASE("a report counts the graphs on which each pass fired, and a target fires in most cases") {
  const Fuzzer fuzzer{rules::standard(), TellingCompiler{{do_nothing}}};
  Settings settings = small_campaign();
  settings.guided = false;
  const Report blind = fuzzer.run(settings);
  CHECK(blind.passes.size() == 2);
  CHECK(blind.passes.at("idle") == 0);
  CHECK(blind.passes.at("sink-transpose") > 0);
  CHECK(blind.passes.at("sink-transpose") < blind.cases / 4);

  settings.guided = true;
  settings.target_passes = {"sink-transpose"};
  const Report aimed = fuzzer.run(settings);
  CHECK(aimed.passes.at("sink-transpose") > aimed.cases / 2);
  CHECK(aimed.self_errors == 0);
  CHECK_FALSE(aimed.has_new_bugs());
}

TEST_CASE("a target that cannot be aimed at is an error") {
  Settings settings = small_campaign();
  settings.target_passes = {"sink-transpos"};
  const Fuzzer telling{rules::standard(), TellingCompiler{{do_nothing}}};
  CHECK_THROWS_WITH(telling.run(settings), doctest::Contains("did you mean 'sink-transpose'"));
  const Fuzzer silent{rules::standard(), planted::Compiler{do_nothing}};
  CHECK_THROWS_WITH(silent.run(settings), doctest::Contains("does not tell"));
  settings.guided = false;
  CHECK_THROWS_WITH(telling.run(settings), doctest::Contains("needs fuzz.guided=true"));
}

TEST_CASE("what fired joins the findings that one pass gives under several operators") {
  const auto findings = [](const Fuzzer& fuzzer) {
    Settings settings = small_campaign();
    settings.cases = 60;
    settings.include = {"mul", "transpose", "neg", "relu", "softmax"};
    settings.reduce_runs = 60;
    settings.guided = false;
    return std::ranges::count_if(fuzzer.run(settings).findings, &Finding::counts);
  };
  CHECK(findings(Fuzzer{rules::standard(), planted::Compiler{spoil_match}}) > 1);
  CHECK(findings(Fuzzer{rules::standard(), TellingCompiler{{spoil_match}}}) == 1);
}

TEST_CASE("every mutation gives a graph that differs from its parent and keeps to the recipe") {
  const detail::Generator generator(detail::recipe_of({.max_nodes = 4,
                                                       .max_elements = 4096,
                                                       .dtypes = {"f32", "f64", "i32", "bool"},
                                                       .exclude = {"tanh"}},
                                                      ops::standard()),
                                    rules::standard());
  detail::Recipe roomier = generator.recipe();
  roomier.max_nodes = 8;
  const detail::Mutator mutator(roomier);
  Random random(1);
  std::set<std::string_view> steps;
  Graph other = chain_of({&ops::relu});
  for (int i = 0; i < 600; ++i) {
    const Graph parent = detail::graph_from_seed(generator, {}, random.bits());
    const std::optional<detail::Mutant> mutant = mutator.mutate(parent, other, {}, random);
    if (!mutant) continue;
    steps.insert(mutant->step);
    INFO(to_string(mutant->graph));
    CHECK(detail::fingerprint(mutant->graph) != detail::fingerprint(parent));
    CHECK(mutant->graph.operator_count() <= roomier.max_nodes);
    CHECK(std::ranges::none_of(mutant->graph.nodes(), [](const Node& node) {
      return node.is(ops::tanh) || node.type.dtype == DType::f16 || node.type.elements() > 4096;
    }));
    if (parent.operator_count() <= 3) other = parent;
  }
  CHECK(steps.size() == 18);
}

TEST_CASE("a seed is cut down to size, and refused if the recipe rules out an operator") {
  const detail::Generator generator(detail::recipe_of({.exclude = {"sin"}}, ops::standard()),
                                    rules::standard());
  const detail::Mutator mutator(generator.recipe());
  Random random(1);
  CHECK(mutator.admit(chain_of({&ops::relu}, {768, 384}), 4096, random)->type(0).shape == Shape{48, 48});
  CHECK_FALSE(mutator.admit(chain_of({&ops::sin}), 4096, random));
  for (const Graph& layer : detail::common_layers())
    CHECK(detail::fingerprint(*mutator.admit(layer, 8192, random)) == detail::fingerprint(layer));
}

TEST_CASE("a pool starts with the smallest graph, and holds one that fails only for want of another") {
  detail::Corpus corpus(0);
  const std::vector<std::string> fired{"pass"};
  const auto first_size = [&] { return corpus.pools().at("pass").front().graph->operator_count(); };
  CHECK(corpus.consider(chain_of({&ops::relu}), {.fails = true}, fired, fired).features == 1);
  CHECK(first_size() == 1);
  CHECK(corpus.consider(chain_of({&ops::relu, &ops::neg, &ops::abs}), {}, fired, fired).features == 0);
  CHECK(first_size() == 3);
  corpus.consider(chain_of({&ops::relu, &ops::neg}), {}, fired, fired);
  corpus.consider(chain_of({&ops::relu}), {.fails = true}, fired, fired);
  CHECK(first_size() == 2);
  CHECK(corpus.pools().at("pass").size() == 2);

  const std::vector<std::string> both{"other", "pass"};
  CHECK(corpus.consider(chain_of({&ops::relu, &ops::neg}), {}, both, both).pairs == 2);
  CHECK(corpus.consider(chain_of({&ops::relu, &ops::neg}), {}, both, both).pairs == 0);
}

TEST_CASE("saturation writes a pass's pattern into a graph, and out of one") {
  Graph difference;
  const NodeId x = difference.input({DType::f32, {2, 3}});
  difference.output(difference.add(ops::sub, {x, difference.input({DType::f32, {2, 3}})}));
  Graph sum;
  const NodeId left = sum.input({DType::f32, {4}});
  sum.output(sum.add(ops::add, {left, sum.add(ops::neg, {sum.input({DType::f32, {4}})})}));
  REQUIRE_FALSE(detail::holds_pattern(difference, sum));

  detail::Rewriter rewriter(rules::standard());
  const std::vector<detail::Aim> aims{{&sum}};
  std::set<std::string_view> kinds;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    for (const Graph* graph : {&difference, &sum}) {
      for (const Variant& variant : rewriter.directed_variants(*graph, aims, random)) {
        INFO(to_string(variant.graph));
        CHECK(variant.kind == (graph == &sum ? "evasive" : "aimed"));
        CHECK(detail::holds_pattern(variant.graph, sum) == (graph != &sum));
        CHECK_FALSE(variant.chain.empty());
        kinds.insert(variant.kind);
      }
    }
  }
  CHECK(kinds.size() == 2);
}
