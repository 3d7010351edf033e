#pragma once

// A driver's arrays are NumPy's, which has no tiny dtypes, and whose uint16 holds bfloat16 here. So a model
// takes and gives such values in a wider dtype, and casts them itself.

#include <algorithm>
#include <utility>

#include "isomer/impl/graph/copying.hpp"
#include "isomer/impl/support/npz.hpp"
#include "isomer/ops/logic.hpp"

namespace isomer::detail {

constexpr DType carrier_of(DType dtype) {
  return dtype == DType::u16 ? DType::i32 : dtypes::tiny.contains(dtype) ? numpy_dtype_for(dtype) : dtype;
}

inline bool needs_carriers(const Graph& graph) {
  const auto needs = [&](NodeId id) { return carrier_of(graph.type(id).dtype) != graph.type(id).dtype; };
  return std::ranges::any_of(graph.inputs(), needs) ||
         std::ranges::any_of(graph.outputs(), needs, &Output::node);
}

inline Graph with_carriers(const Graph& graph) {
  if (!needs_carriers(graph)) return graph;
  Graph result;
  const auto as = [&](DType dtype, NodeId id) {
    return result.type(id).dtype == dtype ? id : result.add(ops::cast, {id}, {dtype});
  };
  const Places places = *copy_nodes(graph.nodes(), {}, [&](NodeId, Node node) {
    const DType dtype = node.type.dtype;
    if (node.is(ops::input)) node.attributes[0] = Type{carrier_of(dtype), node.type.shape};
    return as(dtype, result.add(std::move(node)));
  });
  for (const Output& output : graph.outputs())
    result.output(as(carrier_of(graph.type(output.node).dtype), places[output.node]), output.name,
                  output.updates);
  return result;
}

inline Tensors in_carriers(Tensors tensors) {
  for (Tensor& tensor : tensors) tensor = converted(tensor, carrier_of(tensor.dtype()));
  return tensors;
}

/// An output of any other dtype than its carrier stays as it is, for the verdict to see.
inline void take_from_carriers(Tensors& outputs, const Graph& graph) {
  for (std::size_t i = 0; i < std::min(outputs.size(), graph.outputs().size()); ++i) {
    const DType dtype = graph.type(graph.outputs()[i].node).dtype;
    if (outputs[i].dtype() == carrier_of(dtype)) outputs[i] = converted(outputs[i], dtype);
  }
}

}  // namespace isomer::detail
