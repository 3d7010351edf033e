#pragma once

// ONNX's quantised operators.

#include "isomer/impl/import/onnx/windows.hpp"

namespace isomer::detail::onnx_import {

/// For the whole tensor if it has one element. A zero point that is left out is 0.
inline Value quantiser(const Operator& op, Value x, Value scale, Value zero, DType stored, Int axis = 0,
                       Int block = 0) {
  const bool is_whole = scale.elements() == 1 && (block == 0 || scale.rank() == 0);
  if (is_whole) scale = reshape(scale, {});
  zero = zero ? reshape(zero, scale.shape()) : constant(x.graph, Tensor(Type{stored, scale.shape()}));
  return make(op, {x, scale, zero}, {is_whole ? 0 : normal_axis(axis, x.rank()), is_whole ? 0 : block});
}

inline void dequantize(Site& node) {
  const Value x = node.input();
  const Value scale = node.input(1);
  const DType dtype = node.integer("output_dtype", 0) == 0 ? scale.dtype() : node.dtype("output_dtype", {});
  node.give(quantiser(ops::dequantize, x, cast(scale, dtype), node.optional(2), x.dtype(),
                      node.integer("axis", 1), node.integer("block_size", 0)));
}

inline void quantize(Site& node) {
  const Value scale = node.input(1);
  const Value zero = node.optional(2);
  DType stored = zero ? zero.dtype() : DType::u8;
  if (node.integer("output_dtype", 0) != 0) stored = node.dtype("output_dtype", {});
  if (!node.flag("saturate", true) && is_float(stored)) not_modelled("saturate=0");
  const DType precision = node.integer("precision", 0) == 0 ? scale.dtype() : node.dtype("precision", {});
  node.give(quantiser(ops::quantize, cast(node.input(), precision), cast(scale, precision), zero, stored,
                      node.integer("axis", 1), node.integer("block_size", 0)));
}

inline void dynamic_quantize(Site& node) {
  for (const Operator* op : {&ops::dynamic_quantize, &ops::dynamic_scale, &ops::dynamic_zero})
    node.give(make(*op, {node.input()}));
}

inline Value zero_point(Site& node, int of, int i) {
  const Value zero = node.optional(i);
  return !zero ? like(node.input(of), 0) : zero.elements() == 1 ? reshape(zero, {}) : zero;
}

inline void integer_matmul(Site& node) {
  const Value left = zero_point(node, 0, 2);
  const Value right = zero_point(node, 1, 3);
  if (left.rank() == 0 && right.rank() <= (node.input(1).rank() == 2 ? 1 : 0))
    return node.give(make(ops::matmul_integer, {node.input(0), node.input(1), left, right}));
  const auto centred = [&](int i, Value zero) {
    return cast(node.input(i), DType::i32) - cast(zero, DType::i32);
  };
  node.give(matmul(centred(0, left.rank() == 1 ? unsqueeze(left, 1) : left), centred(1, right)));
}

inline void integer_convolution(Site& node) {
  const Window w = fitted_window(node, node.input(1));
  const Attributes attributes{w.strides, w.before, w.after, w.dilations, node.integer("group", 1)};
  const Value x_zero = zero_point(node, 0, 2);
  const Value w_zero = zero_point(node, 1, 3);
  if (w_zero.rank() == 0)
    return node.give(make(ops::conv_integer, {node.input(0), node.input(1), x_zero, w_zero}, attributes));
  const auto centred = [&](int i, Value zero) {
    return cast(node.input(i), DType::f64) - cast(along(zero, 0, node.input(i).rank()), DType::f64);
  };
  node.give(cast(make(ops::conv, {centred(0, x_zero), centred(1, w_zero)}, attributes), DType::i32));
}

/// The three inputs from `first` on, as float32.
inline Value dequantised_input(Site& node, int first, Int axis) {
  const Value x = node.input(first);
  return quantiser(ops::dequantize, x, cast(node.input(first + 1), DType::f32), node.input(first + 2),
                   x.dtype(), axis);
}

inline Value requantised(Site& node, Value y) {
  require(node.input(6).elements() == 1, "its result must have one scale");
  return quantiser(ops::quantize, y, cast(node.input(6), DType::f32), node.input(7), node.input(7).dtype());
}

inline void linear_matmul(Site& node) {
  node.give(requantised(node, matmul(dequantised_input(node, 0, -2), dequantised_input(node, 3, -1))));
}

inline void linear_convolution(Site& node) {
  const Window w = fitted_window(node, node.input(3));
  Values operands{dequantised_input(node, 0, 1), dequantised_input(node, 3, 0)};
  if (const Value bias = node.optional(8))
    operands.push_back(quantiser(ops::dequantize, bias, node.input(1) * node.input(4), {}, DType::i32));
  node.give(
      requantised(node, make_in(node.graph, operands.size() == 3 ? ops::conv_bias : ops::conv, operands,
                                {w.strides, w.before, w.after, w.dilations, node.integer("group", 1)})));
}

}  // namespace isomer::detail::onnx_import
