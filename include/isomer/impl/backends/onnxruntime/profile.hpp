#pragma once

// Where ONNX Runtime 1.32 misses the strict bounds. A figure in brackets is the most that the sweep measured.

#include "isomer/impl/reference/allowances.hpp"

namespace isomer::detail::backends::onnxruntime {

using allowances::wide;

// clang-format off
inline constexpr Allowance profile[] = {
  // Fitted with an absolute error: sigmoid(-18) is 6e-8 for 2e-8 (1.6).
  {.function = "sigmoid", .dtypes = wide, .high = 0, .absolute = 3},
  // Its numerator is subnormal for the smallest arguments (69).
  {.function = "tanh", .low = -1e-36, .high = 1e-36, .relative = 256},
  // One plus erf or tanh cancels (0.42; 1.7, and 3 in float64).
  {.function = "gelu", .high = 0, .per_argument = 1.5},
  {.function = "gelu_tanh", .dtypes = wide, .high = 0, .per_argument = 5},
  // exp(x) - 1 (0.96).
  {.function = "elu", .absolute = 2},
  // x / 6 + 0.5 cancels near -3 (1).
  {.function = "hard_swish", .low = -3, .high = -2, .absolute = 3},
  // A short range reduction for small arguments (0.35).
  {.function = "sin", .dtypes = {DType::f64}, .low = -16, .high = 16, .per_argument = 1},
  {.function = "cos", .dtypes = {DType::f64}, .low = -16, .high = 16, .per_argument = 1},
  {.function = "resize_linear", .dtypes = dtypes::floats, .on_node = allowances::lines_as_volume},
};
// clang-format on

}  // namespace isomer::detail::backends::onnxruntime
