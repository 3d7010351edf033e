#pragma once

// Places an instance of a motif in a graph, as it is or changed in one respect.

#include <algorithm>
#include <optional>
#include <vector>

#include "isomer/impl/graph/copying.hpp"
#include "isomer/impl/rewrite/instances.hpp"
#include "isomer/impl/search/growth.hpp"
#include "isomer/impl/search/inputs.hpp"

namespace isomer::detail {

/// A near miss of `node`, whose operands are on the builder: another constant, operand order, attribute or
/// operator.
inline MaybeNode add_mutated(GraphBuilder& builder, Node node) {
  Random& random = builder.random;
  if (node.is(ops::scalar)) {
    const double value = node["value"].as<double>();
    const double other = special_scalar(node.type.dtype, {}, random);
    return builder.scalar(random.pick({other, other, value * 2, value + 1, -value, value * (1 + 0x1p-6)}),
                          node.type.dtype);
  }
  if (node.operands.empty()) return std::nullopt;
  if (!node.attributes.empty()) {
    Draft draft(*node.op, builder.type(node.operands[0]), random, builder.sizes(), builder.recipe.dtypes);
    const auto which = static_cast<std::size_t>(random.below(node.attributes.size()));
    if (draft.complete()) node.attributes[which] = draft.attributes()[which];
  } else if (node.operands.size() == 2 && random.chance(0.6)) {
    std::swap(node.operands[0], node.operands[1]);
  } else {
    for (int tries = 0; tries < 8; ++tries) {
      const Operator& other = *random.pick(builder.recipe.choices).op;
      if (other.operands == node.op->operands && other.attributes.size() == 0)
        return builder.add(other, node.operands);
    }
  }
  return builder.add(*node.op, node.operands, node.attributes);
}

/// Optimisers expect a bias or a scale to lie along one axis, or to be a scalar.
inline Type as_parameter(Type type, Random& random) {
  if (type.rank() == 0 || random.chance(0.15)) return {type.dtype, {}};
  if (type.rank() < 3 || random.chance(0.6)) return {type.dtype, {type.shape.back()}};
  return {type.dtype, Ints::filled(type.rank() - 1, 1).with(0, type.shape[1])};
}

/// For an input whose one user is elementwise, the type of that user's result.
inline std::optional<Type> elementwise_context(const Graph& graph, NodeId input) {
  const auto uses = [&](const Node& node) {
    return std::ranges::find(node.operands, input) != node.operands.end();
  };
  const auto user = std::ranges::find_if(graph.nodes(), uses);
  if (std::ranges::count_if(graph.nodes(), uses) != 1 || !user->op->is_elementwise() ||
      user->op->operands != 2)
    return std::nullopt;
  return Type{graph.type(input).dtype, user->type.shape};
}

inline bool splice(GraphBuilder& builder, const Theme& theme, const TensorRule& motif, Direction direction) {
  Random& random = builder.random;
  MaybeNode first = random.chance(0.93) ? builder.existing([](const Type&) { return true; }) : std::nullopt;
  if (!first && (theme.long_axis > 0 || theme.is_middling))
    first = builder.input(fresh_type(builder, theme, dtypes::any, {}));
  InstanceOptions options{.dtypes = theme.dtypes,
                          .operators = &builder.recipe.operators,
                          .max_elements = builder.max_elements(),
                          .effort = 60};
  if (first) options.first = builder.type(*first);
  const std::optional<Instance> instance = instantiate(motif, direction, random, options);
  if (!instance || instance->source.operator_count() > builder.room()) return false;

  const Graph& graph = instance->source;
  const std::vector<Domain> domains = wanted_domains(graph, false);
  const NodeId mutated = random.chance(0.6)
                             ? static_cast<NodeId>(random.between(std::ssize(graph.inputs()), graph.size()))
                             : graph.size();
  // Most fusions need all of a layer's parameters to be constants at once.
  const bool as_layer = random.chance(0.6);
  std::size_t inputs_seen = 0;
  const auto place = [&](NodeId id, const Node& node) {
    MaybeNode placed;
    if (node.is(ops::input)) {
      const bool is_weight = instance->fits[inputs_seen] == Fit::weight;
      const std::optional<Type> context = elementwise_context(graph, id);
      if (inputs_seen++ == 0) {
        placed = first ? first : builder.input(node.type);
      } else if (as_layer && (is_weight || context || random.chance(0.5))) {
        placed = builder.constant(context ? as_parameter(*context, random) : node.type, domains[id]);
      } else {
        placed = find_operand(builder, {node.type, Fit::exact}, domains[id], false);
      }
    } else {
      if (id == mutated) placed = add_mutated(builder, node);
      if (!placed)
        placed = node.is(ops::scalar) ? builder.scalar(node["value"].as<double>(), node.type.dtype)
                                      : builder.add(*node.op, node.operands, node.attributes);
    }
    return placed;
  };
  return copy_nodes(graph.nodes(), {}, place).has_value();
}

}  // namespace isomer::detail
