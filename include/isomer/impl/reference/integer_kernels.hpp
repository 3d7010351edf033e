#pragma once

// A compiler may run dequantize, an operator and quantize as one integer kernel. That rounds once, in a way
// of its own, so its result may be the neighbour of the one that the floats give.

#include <algorithm>

#include "isomer/ir/graph.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

/// Whether the node quantises what one operator computes from a dequantised value, with at most a bias and a
/// clamp after it. What is only moved or chosen needs no rounding.
inline bool may_end_integer_kernel(const Graph& graph, const Node& quantiser) {
  if (!quantiser.is(ops::quantize) || is_float(quantiser.type.dtype)) return false;
  // A compiler moves a quantiser past whatever only moves data.
  const auto is_dequantised = [&](NodeId id) {
    while (graph[id].op->moves_data && !graph[id].operands.empty()) id = graph[id].operands[0];
    return graph[id].is(ops::dequantize);
  };
  const auto is_product = [&](NodeId id) { return graph[id].op->traits.role == OperatorRole::product; };
  const Node* last = &graph[quantiser.operands[0]];
  while (last->is(ops::relu) || last->is(ops::clip) || (last->op->moves_data && !last->operands.empty())) {
    // Joining rescales each part.
    if (last->op->name.starts_with("concat")) break;
    last = &graph[last->operands[0]];
  }
  const auto product = std::ranges::find_if(last->operands, is_product);
  if (last->is(ops::add) && product != last->operands.end()) last = &graph[*product];
  return !last->is(ops::max_pool) && std::ranges::any_of(last->operands, is_dequantised);
}

}  // namespace isomer::detail
