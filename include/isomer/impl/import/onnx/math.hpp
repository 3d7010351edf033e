#pragma once

// ONNX's elementwise operators and reductions.

#include <cmath>
#include <limits>

#include "isomer/impl/import/onnx/site.hpp"

namespace isomer::detail::onnx_import {

/// Before opset 7 an attribute could say where the second operand's axes start.
inline Value second_operand(Site& node) {
  const Value y = node.input(1);
  if (node.opset >= 7) return y;
  const int rank = node.input().rank();
  if (node.flag("broadcast") && node.has("axis")) return along(y, node.axis(0, rank), rank);
  node.ignore("axis");
  return y;
}

inline void unary(Site& node) { node.give(make(*node.op, {node.input()})); }
inline void binary(Site& node) { node.give(make(*node.op, {node.input(), second_operand(node)})); }

inline void variadic(Site& node) {
  const Values inputs = node.all_inputs();
  Value result = inputs[0];
  for (const Value next : std::span(inputs).subspan(1)) result = make(*node.op, {result, next});
  node.give(node.is("Mean") ? result / like_size(result, inputs.size()) : result);
}

inline void power(Site& node) {
  const Value x = node.input();
  const Value y = second_operand(node);
  DType common = x.dtype();
  if (!is_float(common) && common != y.dtype()) common = is_float(y.dtype()) ? DType::f64 : DType::i64;
  node.give(cast(make(ops::pow, {cast(x, common), cast(y, common)}), x.dtype()));
}

inline void modulo(Site& node) {
  node.give(make(node.flag("fmod") ? ops::fmod : ops::mod, {node.input(), node.input(1)}));
}

inline void bit_shift(Site& node) {
  const Value x = node.input();
  const Value count = node.input(1);
  const bool left = node.choice("direction", {"RIGHT", "LEFT"}) == 1;
  const Operator& shift = left ? ops::shift_left : ops::shift_right;
  if (node.opset < 28) return node.give(make(shift, {x, count}));
  // From opset 28 on, a count out of range shifts everything out.
  const Value last = like(x, (8 * facts(x.dtype()).bytes) - 1);
  const Value in_range = (like(x, 0) <= count) & (count <= last);
  const Value shifted = make(shift, {x, where(in_range, count, last)});
  node.give(left || is_unsigned(x.dtype()) ? where(in_range, shifted, like(x, 0)) : shifted);
}

inline void clip(Site& node) {
  Value x = node.input();
  const auto bound = [&](std::string_view name, int i, float otherwise) {
    if (node.opset < 11) return like(x, node.real(name, otherwise));
    return node.optional(i) ? reshape(node.input(i), {}) : Value{};
  };
  const Value low = bound("min", 1, std::numeric_limits<float>::lowest());
  const Value high = bound("max", 2, std::numeric_limits<float>::max());
  if (low && high) return node.give(make(ops::clip, {x, low, high}));
  if (low) x = make(ops::maximum, {x, low});
  node.give(high ? make(ops::minimum, {x, high}) : x);
}

inline void convert(Site& node) {
  Value x = node.input();
  const DType to = node.is("Cast") ? dtype_of_code(node.integer("to").value()) : node.input(1).dtype();
  node.ignore("round_mode");  // It is for a dtype that Isomer lacks.
  if (dtypes::tiny.contains(x.dtype()) && dtypes::tiny.contains(to)) x = cast(x, DType::f32);
  if ((node.flag("saturate", true) || to == DType::f4e2m1) && dtypes::tiny_floats.contains(to)) {
    if (!is_float(x.dtype())) x = cast(x, DType::f32);
    x = make(ops::clip, {x, like(x, -facts(to).largest), like(x, facts(to).largest)});
  }
  node.give(cast(x, to));
}

inline void infinity_test(Site& node) {
  const Value x = node.input();
  const bool negative = node.flag("detect_negative", true);
  const bool positive = node.flag("detect_positive", true);
  if (negative != positive) return node.give(equal(x, like(x, positive ? HUGE_VAL : -HUGE_VAL)));
  node.give(positive ? make(ops::is_inf, {x}) : full(node.graph, 0, DType::boolean, x.shape()));
}

inline void choose(Site& node) { node.give(where(node.input(), node.input(1), node.input(2))); }

/// In a form that loses no digits near zero, which is what the operator is for. Log1p likewise.
inline void exp_minus_one(Site& node) {
  const Value x = node.input();
  const Value ratio = make(ops::tanh, {scaled(x, 0.5)});
  const Value power = make(ops::exp, {x});
  node.give(ratio * (power + like(x, 1)));
}

inline void log_one_plus(Site& node) {
  const Value x = node.input();
  const Value limit = like(x, 0.3125);
  const Value near = make(ops::clip, {x, like(x, -0.5), like(x, 0.5)});
  const Value small = scaled(make(ops::atanh, {near / (near + like(x, 2))}), 2);
  const Value large = make(ops::log, {x + like(x, 1)});
  node.give(where(make(ops::abs, {x}) < limit, small, large));
}

inline void leaky_relu(Site& node) {
  node.give(make(ops::leaky_relu, {node.input()}, {node.real("alpha", 0.01F)}));
}
inline void elu(Site& node) { node.give(make(ops::elu, {node.input()}, {node.real("alpha", 1)})); }

inline void hard_sigmoid(Site& node) {
  node.give(make(ops::hard_sigmoid, {node.input()}, {node.real("alpha", 0.2F), node.real("beta", 0.5F)}));
}

inline void selu(Site& node) {
  const Value unscaled = make(ops::elu, {node.input()}, {node.real("alpha", 1.67326319217681884765625F)});
  node.give(scaled(unscaled, node.real("gamma", 1.05070102214813232421875F)));
}

inline void celu(Site& node) {
  const Value x = node.input();
  const Value alpha = like(x, node.real("alpha", 1));
  if (node.real("alpha", 1) <= 0) not_modelled("an alpha that is not positive");
  node.give(alpha * make(ops::elu, {x / alpha}, {1.0}));
}

inline void softsign(Site& node) {
  const Value x = node.input();
  node.give(x / (like(x, 1) + make(ops::abs, {x})));
}

inline void mish(Site& node) {
  node.give(node.input() * make(ops::tanh, {make(ops::softplus, {node.input()})}));
}

/// Swish, and SwiGLU, which multiplies it by a second input.
inline void swish(Site& node) {
  const Value x = node.input();
  const double alpha = node.real("alpha", 1);
  const Value gate = alpha == 1 ? make(ops::silu, {x}) : x * make(ops::sigmoid, {scaled(x, alpha)});
  node.give(node.is("SwiGLU") ? gate * node.input(1) : gate);
}

inline void gelu(Site& node) {
  const Value gate = make(ops::gelu, {node.input()}, {node.choice("approximate", {"none", "tanh"}) == 1});
  node.give(node.is("GeGLU") ? gate * node.input(1) : gate);
}

inline void thresholded_relu(Site& node) {
  const Value x = node.input();
  node.give(where(x > like(x, node.real("alpha", 1)), x, like(x, 0)));
}

inline void shrink(Site& node) {
  const Value x = node.input();
  const double limit = node.real("lambd", 0.5F);
  const Value bias = like(x, node.real("bias", 0));
  node.give(where(x < like(x, -limit), x + bias, where(x > like(x, limit), x - bias, like(x, 0))));
}

inline void prelu(Site& node) {
  const Value x = node.input();
  const Value slope = node.input(1);
  const bool per_channel = node.opset < 7 && slope.rank() == 1 && x.rank() > 1;
  node.give(make(ops::prelu, {x, per_channel ? along(slope, 1, x.rank()) : slope}));
}

inline void dropout(Site& node) {
  const Value x = node.input();
  node.ignore("seed");
  const bool training =
      node.opset < 7 ? !node.flag("is_test") : node.optional(2) && node.known_number(2).integer(0) != 0;
  const double default_ratio = node.real("ratio", 0.5F);
  const bool has_ratio = static_cast<bool>(node.optional(1));
  if (training && (has_ratio ? node.known_number(1).real(0) : default_ratio) != 0) not_modelled("training");
  node.give(x);
  // Older opsets leave the mask open outside training.
  if (node.opset >= 12) node.give(full(node.graph, 1, DType::boolean, x.shape()));
}

inline void bit_cast(Site& node) {
  const Value x = node.input();
  node.give(make(ops::bitcast, {x.dtype() == DType::boolean ? cast(x, DType::u8) : x},
                 {dtype_of_code(node.integer("to").value())}));
}

/// Of a whole signal. The parts of a complex number lie along the last axis.
inline void fourier(Site& node) {
  const Value x = node.input();
  require(x.rank() > 1, "its input has no axis for the signal");
  const Int given = node.opset < 20    ? node.integer("axis", 1)
                    : node.optional(2) ? node.known_number(2).integer(0)
                                       : -2;
  const int axis = normal_axis(given, x.rank());
  const bool inverse = node.flag("inverse");
  const bool is_one_sided = node.flag("onesided");
  if (inverse && is_one_sided) not_modelled("the inverse of one side");
  const Value real = pick(x, x.rank() - 1, 0);
  const Value imaginary =
      x.dim(-1) == 2 ? pick(x, x.rank() - 1, 1) : full(node.graph, 0, x.dtype(), real.shape());
  Values parts;
  for (const bool part : {false, true})
    parts.push_back(unsqueeze(make(ops::fourier, {real, imaginary}, {axis, inverse, part}), real.rank()));
  node.give(slice(concat(parts, real.rank()), axis, 0, is_one_sided ? (x.dim(axis) / 2) + 1 : x.dim(axis)));
}

/// The largest or smallest of no elements.
inline Value extreme_of_none(Value reduced, bool largest) {
  const DType dtype = reduced.dtype();
  Tensor bound(Type{dtype, {}});
  bound.set_integer(0, largest ? lowest_integer(dtype) : ~lowest_integer(dtype));
  if (is_float(dtype)) bound.set_real(0, largest ? -HUGE_VAL : HUGE_VAL);
  return expand(constant(reduced.graph, bound), reduced.shape());
}

inline void reduction(Site& node) {
  Value x = node.input();
  Ints axes = normal_axes(node.list("axes", 1), x.rank());
  if (!node.flag("noop_with_empty_axes") && axes.empty()) axes = Ints::range(0, x.rank());
  const bool keepdims = node.flag("keepdims", true);
  const bool largest = node.is("ReduceMax") || node.is("ReduceLogSumExp");
  if (x.elements() == 0 && (largest || node.is("ReduceMin"))) {
    const Value shaped = reduce(ops::reduce_sum, cast(x, DType::f32), axes, keepdims);
    return node.give(extreme_of_none(cast(shaped, x.dtype()), largest));
  }
  if (node.is("ReduceL1")) x = make(ops::abs, {x});
  if (node.is("ReduceSumSquare")) x = x * x;
  x = reduce(*node.op, x, axes, keepdims);
  node.give(node.is("ReduceLogSum") ? make(ops::log, {x}) : x);
}

inline void arg_extreme(Site& node) {
  const Value x = node.input();
  const int axis = node.axis(0, x.rank());
  const bool last = node.flag("select_last_index");
  const Value index =
      make(*node.op, {last ? make(ops::flip, {x}, {axis}) : x}, {axis, node.flag("keepdims", true)});
  node.give(last ? like_size(index, x.dim(axis) - 1) - index : index);
}

inline void cumulative_sum(Site& node) {
  const int axis = normal_axis(node.known_number(1).integer(0), node.input().rank());
  node.give(make(ops::cumsum, {node.input()}, {axis, node.flag("exclusive"), node.flag("reverse")}));
}

inline void top_k(Site& node) {
  const Value x = node.input();
  const Int k = node.opset < 10 ? node.integer("k") : node.known_number(1).integer(0);
  if (!node.flag("sorted", true)) not_modelled("the order of sorted=0, which is left open");
  for (const Operator* op : {&ops::topk, &ops::topk_indices}) {
    node.give(make(*op, {x}, {node.axis(-1, x.rank()), k, node.flag("largest", true)}));
  }
}

}  // namespace isomer::detail::onnx_import
