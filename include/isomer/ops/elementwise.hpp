#pragma once

// What elementwise operators share: broadcasting, and a one-line way to declare one.

#include <string_view>

#include "isomer/ops/declaring.hpp"

namespace isomer {
namespace detail {

inline Inferred broadcast_operands(const Call& call, DType dtype) {
  Type result{dtype, call.shape()};
  for (int i = 1; i < call.operand_count(); ++i) {
    const std::optional<Shape> shape = broadcast(result.shape, call.shape(i));
    if (!shape) return Mismatch{"the operands' shapes do not broadcast"};
    result.shape = *shape;
  }
  return result;
}

}  // namespace detail

/// The shape rule of an operator whose operands have one dtype and broadcast together. Nothing promotes.
inline Inferred broadcasting(const Call& call) {
  if (!detail::has_one_dtype(call)) return detail::dtypes_differ;
  return detail::broadcast_operands(call, call.dtype());
}

/// An operator with no attributes, from its formula for one element.
constexpr Operator elementwise(std::string_view name, int operands, DTypes dtypes,
                               Number (*formula)(const Number* x, const Call&),
                               Domain (*domain)(const Call&, int operand) = nullptr) {
  return {.name = name,
          .operands = operands,
          .dtypes = dtypes,
          .infer = broadcasting,
          .formula = formula,
          .domain = domain};
}

}  // namespace isomer
