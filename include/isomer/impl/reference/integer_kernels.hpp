#pragma once

// A compiler may run dequantize, an operator and quantize as one integer kernel. That rounds once, in a way
// of its own, so its result may be the neighbour of the one that the floats give.

#include <algorithm>
#include <concepts>

#include "isomer/ir/graph.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

/// Whether `holds` for a node that this one passes on, as it is or with its elements moved. A compiler moves
/// a quantiser past such nodes, and inlines a branch whose condition it knows.
template <std::predicate<const Node&> Test>
bool holds_for_a_source(const Graph& graph, const Node& node, const Test& holds) {
  if (holds(node)) return true;
  if (!node.op->moves_data || node.operands.empty()) return false;
  return holds_for_a_source(graph, graph[node.operands[0]], holds) ||
         (node.is(ops::if_else) && holds_for_a_source(graph, graph[node.operands[1]], holds));
}

/// Whether one operator computes it from a dequantised value, with at most a bias and a clamp after it.
inline bool may_be_integer_kernel(const Graph& graph, const Node& result) {
  const auto is_dequantised = [&](NodeId id) {
    return holds_for_a_source(graph, graph[id], [](const Node& node) { return node.is(ops::dequantize); });
  };
  const auto is_product = [&](NodeId id) { return graph[id].op->traits.role == OperatorRole::product; };
  return holds_for_a_source(graph, result, [&](const Node& last) {
    if (last.is(ops::relu) || last.is(ops::clip))
      return may_be_integer_kernel(graph, graph[last.operands[0]]);
    // What is only moved or chosen needs no rounding, but joining rescales each part.
    if (last.is(ops::max_pool) || (last.op->moves_data && !last.op->name.starts_with("concat"))) return false;
    const auto product = std::ranges::find_if(last.operands, is_product);
    const bool has_bias = last.is(ops::add) && product != last.operands.end();
    return std::ranges::any_of((has_bias ? graph[*product] : last).operands, is_dequantised);
  });
}

inline bool may_end_integer_kernel(const Graph& graph, const Node& quantiser) {
  return quantiser.is(ops::quantize) && !is_float(quantiser.type.dtype) &&
         may_be_integer_kernel(graph, graph[quantiser.operands[0]]);
}

}  // namespace isomer::detail
