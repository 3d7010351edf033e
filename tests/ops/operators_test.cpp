// What holds for every operator.

#include <doctest/doctest.h>

#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/impl/search/nnsmith_names.hpp"

using namespace isomer;

namespace {

/// A graph whose last node is one sample of an operator, and whose other nodes are its operands.
struct Sample {
  Graph graph;
  Node node;
};

Type random_type(Random& random, DType dtype, Ranks ranks, bool may_be_empty) {
  Type type{dtype, Ints::filled(random.between(ranks.low, std::min(ranks.high, std::max(ranks.low, 5))), 0)};
  for (Int& size : type.shape)
    size = random.pick({may_be_empty ? 0 : 2, 1, 1, 2, 3, 4, 4, type.rank() > 4 ? 2 : 6});
  return type;
}

std::optional<Sample> draw(const Operator& op, const Type& first, Random& random) {
  Draft draft(op, first, random);
  if (!draft.complete()) return std::nullopt;
  Sample sample{.node = {.op = &op, .attributes = draft.attributes()}};
  if (op.operands > 0) sample.node.operands.push_back(sample.graph.input(first));
  for (const Draft::Wanted& wanted : draft.operands()) {
    sample.node.operands.push_back(wanted.value ? sample.graph.scalar(*wanted.value, wanted.type.dtype)
                                                : sample.graph.input(wanted.type));
  }
  return sample;
}

/// Values in each operand's domain.
Tensors random_inputs(const Graph& graph, const Node& node, Random& random) {
  Tensors inputs;
  for (int operand = 0; const NodeId id : node.operands) {
    const Domain domain = graph.with_call(node, [&](const Call& call) { return call.domain(operand++); });
    if (!graph[id].is(ops::input)) continue;
    Tensor& tensor = inputs.emplace_back(graph.type(id));
    const double low = std::max(domain.low, detail::is_unsigned(tensor.dtype()) ? 0.0 : -3.0);
    const double high = std::min(domain.high, 3.0);
    for (std::int64_t i = 0; i < tensor.size(); ++i) {
      tensor.set_real(i, low + ((high - low) * random.fraction()));
      if (domain.nonzero && std::abs(tensor.real(i)) < 0.01) tensor.set_real(i, 1);
    }
  }
  return inputs;
}

/// Adds the node, evaluates it and checks the result's type. Nothing if that would take long.
std::optional<Evaluation> checked_evaluation(Sample& sample, Random& random) {
  Graph& graph = sample.graph;
  const NodeId id = graph.add(sample.node);
  if (graph.with_call(graph[id], [](const Call& call) { return call.work(); }) > 20'000) return std::nullopt;
  graph.output(id);
  Evaluation evaluation = evaluate(graph, random_inputs(graph, graph[id], random));
  REQUIRE(to_string(detail::shape_of(evaluation.outputs[0])) == to_string(graph.type(id).shape));
  REQUIRE(std::ranges::all_of(flat(evaluation.outputs[0]), [&](const Number& x) {
    return x.dtype() == graph.type(id).dtype && x.radius() >= 0;
  }));
  return evaluation;
}

Int odd_integer(Random& random) {
  constexpr std::int64_t huge = (std::int64_t{1} << 62) - 1;
  if (random.chance(0.7)) return random.between(-3, 7);
  return random.pick<std::int64_t>(
      {huge, -huge, 1 << 30, -(1 << 30), (1 << 30) + 1, std::int64_t{1} << 40, 1 << 15});
}

Attribute mutated(const Attribute& attribute, Random& random) {
  switch (attribute.kind()) {
    case Attribute::Kind::integer:
      return odd_integer(random);
    case Attribute::Kind::flag:
      return !attribute.as<bool>();
    case Attribute::Kind::real:
      return random.pick<double>({NAN, HUGE_VAL, -HUGE_VAL, 1e300, 0.1, -1.0, 0.0, 0x1p100});
    case Attribute::Kind::dtype:
      return random.pick(detail::all_dtypes);
    default:
      break;
  }
  Ints items = attribute.as<Ints>();
  if (items.empty() || random.chance(0.2)) items = Ints::filled(random.between(0, max_rank), 1);
  const double share = random.pick({0.3, 1.0});
  for (Int& item : items) item = random.chance(share) ? odd_integer(random) : item;
  return items;
}

std::vector<DType> dtypes_of(const Operator& op) {
  std::vector<DType> result;
  std::ranges::copy_if(detail::all_dtypes, std::back_inserter(result),
                       [&](DType d) { return op.dtypes.contains(d); });
  return result;
}

}  // namespace

TEST_CASE("samples of every operator and dtype are valid, and evaluate to the inferred type") {
  Random random(1);
  for (const Operator* op : ops::standard()) {
    std::int64_t elements = 0;
    std::int64_t sure = 0;
    for (const DType dtype : dtypes_of(*op)) {
      int evaluated = 0;
      for (int round = 0; round < 200 && evaluated < (op->is_elementwise() ? 4 : 12); ++round) {
        std::optional<Sample> sample = draw(*op, random_type(random, dtype, op->ranks, false), random);
        if (!sample) continue;
        INFO(to_string(sample->graph), std::string(op->name), " ", detail::join(sample->node.attributes));
        const std::optional<Evaluation> evaluation = checked_evaluation(*sample, random);
        if (!evaluation) continue;
        ++evaluated;
        CHECK_FALSE(evaluation->undefined);
        if (dtype != DType::f32) continue;
        elements += std::ssize(evaluation->outputs[0]);
        sure += std::ranges::count(flat(evaluation->outputs[0]), Trust::sure, &Number::trust);
      }
      CHECK_MESSAGE(evaluated >= 4, std::string(op->name));
    }
    // The indices here are not distinct, so a scatter's updates collide.
    CHECK_MESSAGE(sure * 100 >= elements * (op == &ops::scatter ? 50 : 90), std::string(op->name));
  }
}

TEST_CASE("odd attributes, odd operands and empty tensors are refused or evaluated, and nothing throws") {
  Random random(2);
  for (const Operator* op : ops::standard()) {
    int accepted = 0;
    int refused = 0;
    for (int round = 0; round < (op->is_elementwise() ? 20 : 400); ++round) {
      const DType dtype = random.pick(dtypes_of(*op));
      const bool may_be_empty = random.chance(0.5);
      std::optional<Sample> sample = draw(*op, random_type(random, dtype, op->ranks, may_be_empty), random);
      if (!sample) continue;
      Node& node = sample->node;
      for (Attribute& attribute : node.attributes) {
        if (random.chance(0.8 / static_cast<double>(node.attributes.size())))
          attribute = mutated(attribute, random);
      }
      if (!node.operands.empty() && random.chance(0.2)) {
        // The same inputs but for one, so that they still line up with the operands.
        const NodeId odd = random.pick(node.operands);
        const DType odd_dtype =
            random.chance(0.8) ? sample->graph.type(odd).dtype : random.pick(detail::all_dtypes);
        Graph changed;
        for (const NodeId id : node.operands) {
          changed.input(id == odd ? random_type(random, odd_dtype, {}, true) : sample->graph.type(id));
        }
        sample->graph = changed;
      }
      INFO(to_string(sample->graph), std::string(op->name), " ", detail::join(node.attributes));
      const bool valid = static_cast<bool>(sample->graph.infer(node));
      ++(valid ? accepted : refused);
      if (valid) checked_evaluation(*sample, random);
    }
    CHECK_MESSAGE(accepted > 0, std::string(op->name));
    if (!op->is_elementwise()) CHECK_MESSAGE(refused > 0, std::string(op->name));
  }
}

TEST_CASE("sampling meets each of NNSmith's names within a few dozen tries") {
  Random random(3);
  CHECK(detail::nnsmith::names.size() == 98);
  for (const detail::NnsmithName& name : detail::nnsmith::names) {
    CHECK(detail::find_nnsmith_name(name.name) == &name);
    CHECK(ops::standard().contains(*name.op));
    const Ranks ranks{std::max(name.ranks.low, name.op->ranks.low),
                      std::min(name.ranks.high, name.op->ranks.high)};
    int met = 0;
    for (int round = 0; round < 300 && met < 10; ++round) {
      std::optional<Sample> sample =
          draw(*name.op, random_type(random, dtypes_of(*name.op).back(), ranks, false), random);
      if (!sample) continue;
      const NodeId id = sample->graph.add(sample->node);
      if (sample->graph.with_call(sample->graph[id], [&](const Call& call) { return name.matches(call); }))
        ++met;
    }
    CHECK_MESSAGE(met == 10, std::string(name.name));
  }
  CHECK(detail::find_nnsmith_name("core.Nothing") == nullptr);
}

TEST_CASE("an operator shares its kernel with one that has its own") {
  for (const Operator* op : ops::standard()) {
    if (op->traits.kernel.empty()) continue;
    const Operator* owner = ops::standard().find(op->traits.kernel);
    REQUIRE_MESSAGE(owner != nullptr, std::string(op->name));
    CHECK_MESSAGE((owner->traits.kernel.empty() || owner->traits.kernel == owner->name),
                  std::string(op->name));
  }
}
