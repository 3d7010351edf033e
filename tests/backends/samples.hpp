#pragma once

// Random nodes with their inputs, and what is wrong with a backend's answer to one.

#include <algorithm>
#include <cmath>
#include <string>

#include "isomer/impl/backends/compiler.hpp"
#include "isomer/impl/export/onnx/builder.hpp"
#include "isomer/impl/reference/agreement.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail::fixtures {

inline double random_value(DType dtype, const Domain& domain, Random& random) {
  double value = is_float(dtype) ? (random.fraction() * 8) - 4 : static_cast<double>(random.between(-9, 9));
  if (random.chance(0.15)) value = random.pick({0.0, 1.0, -1.0, 0.5, -2.5, 2.0, 25.0, -25.0, 127.0, -128.0});
  if (dtype == DType::boolean) value = static_cast<double>(random.below(2));
  if (is_unsigned(dtype)) value = std::abs(value);
  if (value < domain.low || value > domain.high) {
    const double low = std::max(domain.low, std::min(domain.high - 8, -4.0));
    value = low + (random.fraction() * (std::min(domain.high, low + 8) - low));
  }
  value = is_float(dtype) ? round_to(dtype, value)
                          : std::clamp(std::trunc(value), static_cast<double>(lowest_integer(dtype)),
                                       static_cast<double>(highest_integer(dtype)));
  return domain.nonzero && value == 0 ? 1 : value;
}

inline Tensor random_tensor(const Type& type, const Domain& domain, Random& random) {
  Tensor tensor(type);
  for (std::int64_t i = 0; i < tensor.size(); ++i)
    tensor.set_real(i, random_value(type.dtype, domain, random));
  return tensor;
}

inline Type random_type(DType dtype, Random& random, double empty_share = 0.015) {
  Type type{.dtype = dtype};
  for (auto rank = random.between(0, 5); rank > 0; --rank) {
    const std::int64_t size = type.rank() < 2 && random.chance(0.1) ? 17 : random.between(1, 6);
    type.shape.push_back(random.chance(empty_share) ? 0 : size);
  }
  return type;
}

struct Sample {
  Graph graph;
  Tensors inputs;
};

/// The node of `lone` on a mix of inputs, strided inputs, constants and scalars.
inline Sample dressed(const Graph& lone, Random& random) {
  Sample sample;
  Node node = lone.nodes().back();
  lone.with_call(lone.nodes().back(), [&](const Call& call) {
    for (int i = 0; NodeId& operand : node.operands) {
      Type type = call.type(i);
      if (node.op->is_elementwise() && node.operands.size() > 1 && !node.is(ops::prelu) &&
          random.chance(0.25))
        type.shape = {};
      Tensor values = random_tensor(type, call.domain(i++), random);
      if (type.rank() == 0 && random.chance(0.6)) {
        operand = sample.graph.scalar(values.real(0), type.dtype);
      } else if (i > 1 && random.chance(0.3)) {
        operand = sample.graph.constant(std::move(values));
      } else {
        Ints layout = random.chance(0.2) ? Ints::range(0, type.rank()) : Ints{};
        random.shuffle(layout);
        operand = sample.graph.input(type, "", layout);
        sample.inputs.push_back(std::move(values));
      }
    }
  });
  sample.graph.output(sample.graph.add(node));
  return sample;
}

/// Empty if the outputs lie within the reference's bounds.
inline std::string complaint(const Sample& sample, const Evaluation& expected, const Outcome& outcome) {
  if (!outcome.ok()) return outcome.message;
  if (outcome.changed_input) return "an input changed";
  const Agreement agreement = compare(sample.graph, expected.outputs, outcome.outputs);
  if (!agreement.is_wrong()) return {};
  if (agreement.difference == Difference::count) return "the number of outputs is wrong";
  const Tensor& actual = outcome.outputs[agreement.output];
  if (agreement.difference != Difference::value) return cat("an output is ", actual.type());
  const Number& wanted = expected.outputs[agreement.output].data()[agreement.element];
  return cat("element ", agreement.element, " is ", actual.real(agreement.element), ", not ", wanted.centre(),
             " +- ", wanted.radius(), "; inputs ", join(sample.inputs, ", ", preview));
}

}  // namespace isomer::detail::fixtures
