#pragma once

// Where JAX with XLA misses the strict bounds. A figure in brackets is the most that the sweep measured.

#include "isomer/impl/reference/allowances.hpp"

namespace isomer::detail::backends::xla_jax {

using allowances::halves, allowances::wide;

// clang-format off
inline constexpr Allowance profile[] = {
  // erfc magnifies the rounding of its argument, and is flushed to zero early (0.01).
  {.function = "gelu", .dtypes = wide, .high = 0, .per_argument = 0.05},
  // One plus tanh cancels (1.7, and 3.5 in float64).
  {.function = "gelu_tanh", .dtypes = wide, .high = 0, .per_argument = 5},
  // These are composed in 16 bits (1.2 at most; 1.5 for sigmoid; 0.51 and 0.8 of the argument).
  {.function = "asinh", .dtypes = halves, .relative = 3},
  {.function = "acosh", .dtypes = halves, .relative = 3},
  {.function = "atanh", .dtypes = halves, .relative = 3},
  {.function = "softplus", .dtypes = halves, .relative = 2},
  {.function = "sigmoid", .dtypes = halves, .relative = 3},
  {.function = "gelu", .dtypes = halves, .per_argument = 1.5},
  {.function = "gelu_tanh", .dtypes = halves, .per_argument = 2},
  // XLA may run a grouped convolution as a dense one, and JAX resizes by a dense product.
  {.function = "conv", .dtypes = dtypes::floats, .on_node = allowances::zeros_between_groups},
  {.function = "conv_transpose", .dtypes = dtypes::floats, .on_node = allowances::zeros_between_groups},
  {.function = "resize_linear", .dtypes = dtypes::floats, .on_node = allowances::product_for_each_axis},
  {.function = "resize_cubic", .dtypes = dtypes::floats, .on_node = allowances::product_for_each_axis},
};
// clang-format on

}  // namespace isomer::detail::backends::xla_jax
