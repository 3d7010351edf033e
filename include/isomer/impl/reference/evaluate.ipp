#pragma once

#include <algorithm>

#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/impl/reference/integer_kernels.hpp"
#include "isomer/ops/views.hpp"

namespace isomer {

namespace detail {

/// An `xt::sum` of nothing has no dtype. Alone it is 0, but what was computed from it is lost.
inline Numbers in_dtype(DType dtype, Numbers result) {
  for (Number& y : flat(result)) {
    if (y.dtype() == DType::boolean && dtype != DType::boolean)
      y = Number::of(dtype, 0).at_most(y.trust()).at_most(undetermined_if(y.integer() != 0));
  }
  return result;
}

Numbers evaluate_node(const Graph& graph, const Node& node, std::span<const Numbers* const> operands) {
  if (node.data) return to_numbers(*node.data);
  // The other axes of an empty result may be huge, and no reference should have to loop over them.
  if (node.type.elements() == 0) return filled(node.type.shape, {});
  const Operator& op = *node.op;
  const DType dtype = node.type.dtype;
  Numbers result = graph.with_call(node, [&](const Call& call) {
    if (op.formula != nullptr) return map_elements(Operands(operands), call, op.formula);
    if (op.evaluate != nullptr) return in_dtype(dtype, op.evaluate(Operands(operands), call));
    return filled(node.type.shape, Number::of(dtype, 0).at_most(Trust::undetermined));
  });
  if (may_end_integer_kernel(graph, node)) {
    for (Number& y : flat(result)) y = y.give_or_take(1);
  }
  const std::string_view kernel = op.traits.kernel.empty() ? op.name : op.traits.kernel;
  for (const Allowance& allowance : ProfileScope::current()) {
    if (allowance.on_node != nullptr && allowance.function == kernel && allowance.dtypes.contains(dtype))
      allowance.on_node({graph, node, Operands(operands), result});
  }
  return result;
}

}  // namespace detail

Evaluation evaluate(const Graph& graph, const Tensors& inputs) {
  Evaluation result{.outputs = std::vector<Numbers>(graph.outputs().size())};
  detail::evaluate_nodes(graph, inputs, [&](NodeId id, const Numbers& value) {
    result.undefined = result.undefined || std::ranges::any_of(flat(value), [](const Number& x) {
                         return x.trust() == Trust::undefined;
                       });
    for (std::size_t i = 0; i < result.outputs.size(); ++i) {
      if (graph.outputs()[i].node == id) result.outputs[i] = value;
    }
  });
  return result;
}

Tensors evaluate_tensors(const Graph& graph, const Tensors& inputs) {
  Tensors result;
  const Evaluation evaluation = evaluate(graph, inputs);
  for (const Output& output : graph.outputs())
    result.push_back(to_tensor(evaluation.outputs[result.size()], graph.type(output.node).dtype));
  return result;
}

}  // namespace isomer
