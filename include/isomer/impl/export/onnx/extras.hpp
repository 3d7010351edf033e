#pragma once

// Quantisation, slices at computed positions, general products and Fourier transforms in ONNX.

#include <cstdint>
#include <string>
#include <vector>

#include "isomer/impl/export/equation.hpp"
#include "isomer/impl/export/onnx/idioms.hpp"

namespace isomer::detail::to_onnx {

/// Isomer's cast to a tiny float does not saturate.
inline OnnxValue any_cast(OnnxNode& n) {
  const DType to = n.result().dtype;
  if (!dtypes::tiny_floats.contains(to) || to == DType::f4e2m1) return cast(n, n.x(), to);
  return n.emit("Cast", {n.x()}, {{"to", to}, {"saturate", false}});
}

inline OnnxValue quantiser(OnnxNode& n) {
  OnnxNode::Attributes attributes;
  if (n.rank(1) > 0) attributes.emplace_back("axis", axis_of(n));
  if (n.integer("block") > 0) attributes.push_back(n.carried("block", "block_size"));
  std::vector<OnnxValue> operands = n.operands();
  if (n.dtype(2) == DType::i32 && leaves_implied(n) && builder_of(n).is_zero(operands[2]))
    operands.pop_back();
  return n.emit(&n.op() == &ops::quantize ? "QuantizeLinear" : "DequantizeLinear", operands, attributes);
}

template <std::size_t Result>
OnnxValue dynamic_quantiser(OnnxNode& n) {
  return n.emit_many("DynamicQuantizeLinear", {n.x()}, {}, 3)[Result];
}

inline OnnxValue integer_convolution(OnnxNode& n) {
  OnnxNode::Attributes attributes = window(n, n.shape(1).part(2, n.rank()), true);
  attributes.push_back(n.carried("groups", "group"));
  return n.emit("ConvInteger", n.operands(), attributes);
}

/// As a list of one, moved so that a slice of that length fits.
inline OnnxValue clamped_start(OnnxNode& n, Int length) {
  const OnnxValue start = n.emit("Unsqueeze", {n.x(1), n.list({0})});
  return n.emit("Min",
                {n.emit("Max", {start, n.list({0})}), n.list({n.shape()[n.integer("axis")] - length})});
}

inline OnnxValue dynamic_slice(OnnxNode& n) {
  const OnnxValue start = clamped_start(n, n.integer("size"));
  return n.emit("Slice",
                {n.x(), start, n.emit("Add", {start, n.list({n.integer("size")})}), n.list({axis_of(n)})});
}

inline OnnxValue dynamic_update(OnnxNode& n) {
  const Int length = n.shape(2)[n.integer("axis")];
  Tensor offsets(Type{DType::i64, Ints::filled(n.rank(), 1).with(n.integer("axis"), length)});
  for (std::int64_t i = 0; i < offsets.size(); ++i) offsets.set_integer(i, i);
  const OnnxValue places = n.emit("Add", {n.constant(std::move(offsets)), clamped_start(n, length)});
  return n.emit("ScatterElements", {n.x(), n.emit("Expand", {places, n.list(n.shape(2))}), n.x(2)},
                {{"axis", axis_of(n)}});
}

inline OnnxValue dot_general(OnnxNode& n) {
  if (has_empty_tensor(n) || n.rank(1) == 0) return {};
  return n.emit("Einsum", n.operands(), {{"equation", einsum_equation(n).c_str()}});
}

/// ONNX keeps the two parts along a last axis.
inline OnnxValue fourier(OnnxNode& n) {
  if (has_empty_tensor(n)) return {};
  const auto part = [&](int i) { return n.emit("Unsqueeze", {n.x(i), n.list({-1})}); };
  const OnnxValue both = n.emit("Concat", {part(0), part(1)}, {{"axis", -1}});
  const OnnxValue result =
      n.emit("DFT", {both, {}, n.number(n.real("axis"), DType::i64)}, {n.carried("inverse")});
  return n.emit("Gather", {result, n.number(n.flag("imaginary") ? 1 : 0, DType::i64)}, {{"axis", -1}});
}

}  // namespace isomer::detail::to_onnx
