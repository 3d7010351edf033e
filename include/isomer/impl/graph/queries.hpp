#pragma once

// Whole-graph questions that several parts share.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "isomer/impl/graph/traversal.hpp"

namespace isomer::detail {

inline bool has_gradients(const Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [](const Node& node) { return node.is(ops::gradient); });
}

/// Equal for graphs that differ only in names, node order, dead nodes and repeated nodes.
inline std::uint64_t fingerprint(const Graph& graph) {
  std::vector<std::uint64_t> hashes;
  std::uint64_t inputs_seen = 0;
  for (const Node& node : graph.nodes()) {
    std::uint64_t hash = mix(node.is(ops::input) ? ++inputs_seen : 0, node.op->name);
    for (const NodeId operand : node.operands) hash = mix(hash, hashes[operand]);
    for (const Attribute& attribute : node.attributes) hash = mix(hash, attribute.hash());
    if (node.data) hash = mix(hash, node.data->bytes());
    if (node.foreign) hash = mix(hash, node.foreign->description);
    hashes.push_back(hash);
  }
  std::uint64_t result = 0;
  for (const Output& output : graph.outputs()) result = mix(result, hashes[output.node]);
  return result;
}

/// Roughly how many scalar steps the reference takes.
inline std::int64_t work_of(const Graph& graph) {
  std::int64_t total = 0;
  for (const Node& node : graph.nodes())
    total += graph.with_call(node, [](const Call& call) { return call.work(); });
  return total;
}

/// Bounds on each element would take many seconds and gigabytes, so it is evaluated in plain float64. No
/// graph of a default campaign is.
inline bool is_large(const Graph& graph) {
  std::int64_t elements = 0;
  for (const Node& node : graph.nodes()) {
    const std::int64_t work = graph.with_call(node, [](const Call& call) { return call.work(); });
    if (work > std::int64_t{1} << 23 || node.type.elements() > std::int64_t{1} << 22) return true;
    elements += node.type.elements();
  }
  return elements > std::int64_t{1} << 24 || work_of(graph) > std::int64_t{1} << 27;
}

/// A matrix product or a convolution.
inline bool is_long_sum(const Node& node) {
  return node.op->traits.role == OperatorRole::product || node.op->name.starts_with("conv");
}

inline DType coarsest_float(const Graph& graph) {
  DType coarsest = DType::f64;
  for (const Node& node : graph.nodes()) {
    if (dtypes::floats.contains(node.type.dtype) && facts(node.type.dtype).digits < facts(coarsest).digits)
      coarsest = node.type.dtype;
  }
  return coarsest;
}

inline bool has_empty_operand(const Call& call) {
  for (int i = 0; i < call.operand_count(); ++i) {
    if (call.type(i).elements() == 0) return true;
  }
  return false;
}

inline bool has_empty_tensor(const Call& call) {
  return has_empty_operand(call) || call.result().elements() == 0;
}

}  // namespace isomer::detail
