#pragma once

// A compiler may run dequantize, an operator and quantize as one integer kernel. That rounds once, in a way
// of its own, so its result may be the neighbour of the one that the floats give.

#include <algorithm>
#include <span>

#include "isomer/ir/graph.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

/// The operands that it passes on, as they are or with their elements moved. A compiler moves a quantiser
/// past such a node, and inlines a branch whose condition it knows.
inline std::span<const NodeId> passed_on_by(const Node& node) {
  if (!node.op->moves_data || node.operands.empty()) return {};
  return {&node.operands[0], node.is(ops::if_else) ? 2U : 1U};
}

inline bool may_be_dequantised(const Graph& graph, NodeId id) {
  return graph[id].is(ops::dequantize) || std::ranges::any_of(passed_on_by(graph[id]), [&](NodeId from) {
           return may_be_dequantised(graph, from);
         });
}

/// Whether one operator computes it from a dequantised value, with at most a bias and a clamp after it.
inline bool may_be_integer_kernel(const Graph& graph, NodeId id) {
  const Node& last = graph[id];
  if (last.is(ops::relu) || last.is(ops::clip)) return may_be_integer_kernel(graph, last.operands[0]);
  // What is only moved or chosen needs no rounding, but joining rescales each part.
  if (last.op->moves_data && !last.op->name.starts_with("concat"))
    return std::ranges::any_of(passed_on_by(last),
                               [&](NodeId from) { return may_be_integer_kernel(graph, from); });
  if (last.is(ops::max_pool)) return false;
  const auto is_product = [&](NodeId from) { return graph[from].op->traits.role == OperatorRole::product; };
  const auto product = std::ranges::find_if(last.operands, is_product);
  const Node& kernel = last.is(ops::add) && product != last.operands.end() ? graph[*product] : last;
  return std::ranges::any_of(kernel.operands, [&](NodeId from) { return may_be_dequantised(graph, from); });
}

inline bool may_end_integer_kernel(const Graph& graph, const Node& quantiser) {
  return quantiser.is(ops::quantize) && !is_float(quantiser.type.dtype) &&
         may_be_integer_kernel(graph, quantiser.operands[0]);
}

}  // namespace isomer::detail
