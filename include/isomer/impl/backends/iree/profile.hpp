#pragma once

// Where IREE 3.14 misses the strict bounds. A figure in brackets is the most that the sweep measured.

#include <algorithm>
#include <cmath>

#include "isomer/impl/reference/allowances.hpp"

namespace isomer::detail::backends::iree {

using allowances::wide;

inline constexpr DTypes polynomial{DType::f16, DType::f32};
inline constexpr DTypes textbook{DType::f16, DType::f32, DType::f64};

inline Number after_short_reduction(const Number* x, const Number& y) {
  const double size = std::abs(x->centre());
  return y.widened((4 + (2 * size)) * 0x1p-24).at_most(undetermined_if(size > 0x1p15));
}

inline Number sine_over_cosine(const Number* x, const Number& /*y*/) { return sin(*x) / cos(*x); }

/// As in PyTorch, whose operators it imports ONNX into.
inline Number linear_above_20(const Number* x, const Number& y) {
  return x->high() > 20 ? y.widened(std::exp(-std::max(x->low(), 20.0))) : y;
}

/// An exclusive sum is the inclusive one less the element, and an infinity does not come off again.
inline void adds_and_takes_off(const EvaluatedNode& n) {
  if (!n.node["exclusive"].as<bool>()) return;
  for (std::size_t i = 0; Number& y : flat(n.result))
    y = y.at_most(allowances::is_surely_finite(n.operands[0].data()[i++]) ? Trust::sure : Trust::disputed);
}

// clang-format off
inline constexpr Allowance profile[] = {
  // Polynomials after a short range reduction, which leaves nothing of a huge argument.
  {.function = "sin", .dtypes = polynomial, .other_way = after_short_reduction},
  {.function = "cos", .dtypes = polynomial, .other_way = after_short_reduction},
  {.function = "tan", .dtypes = polynomial, .other_way = sine_over_cosine},
  // Its polynomial is off by 69 roundings in all (59).
  {.function = "atan", .low = -1, .high = 1, .relative = 72},
  // Written with exp and log, as in a textbook (0.74; 2.4 for x > 0; 0.99; 1; 0.5; 1).
  {.function = "sinh", .dtypes = textbook, .relative = 2, .absolute = 2, .other_way = allowances::through_exponential},
  {.function = "cosh", .dtypes = textbook, .relative = 2, .other_way = allowances::through_exponential},
  {.function = "asinh", .dtypes = textbook, .relative = 2, .absolute = 4},
  {.function = "acosh", .dtypes = textbook, .relative = 2, .absolute = 2},
  {.function = "atanh", .dtypes = textbook, .relative = 2, .absolute = 2},
  {.function = "elu", .dtypes = textbook, .absolute = 2},
  {.function = "softplus", .dtypes = {DType::f64}, .absolute = 2, .other_way = linear_above_20},
  {.function = "pow", .dtypes = wide, .other_way = through_logarithm},
  // One plus erf or tanh cancels (1.4; 1.7).
  {.function = "gelu", .high = 0, .per_argument = 3},
  {.function = "gelu_tanh", .high = 0, .per_argument = 5},
  // These are composed in float16 (1.8; 1.4; 1.1; 0.75).
  {.function = "asin", .dtypes = {DType::f16}, .relative = 3},
  {.function = "acos", .dtypes = {DType::f16}, .relative = 3},
  {.function = "sigmoid", .dtypes = {DType::f16}, .relative = 3},
  {.function = "softplus", .dtypes = {DType::f16}, .relative = 2},
  {.function = "mod", .dtypes = dtypes::floats, .other_way = remainder_by_quotient<true>},
  {.function = "fmod", .dtypes = dtypes::floats, .other_way = remainder_by_quotient<false>},
  {.function = "cumsum", .dtypes = dtypes::floats, .on_node = adds_and_takes_off},
};
// clang-format on

}  // namespace isomer::detail::backends::iree
