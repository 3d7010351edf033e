#pragma once

// Each operator in JAX, with 64-bit types on.

#include <string>
#include <vector>

#include "isomer/impl/export/jax/extras.hpp"
#include "isomer/impl/export/jax/idioms.hpp"
#include "isomer/impl/export/python/writer.hpp"

namespace isomer::detail {
namespace to_jax {

inline std::vector<PythonLowering> standard_lowerings() {
  using N = PythonNode&;
  using to_xla::reduce;
  constexpr auto in_numpy = [](N n) { return n.spell("jnp.{}({*})", {std::string(n.op().name)}); };
  constexpr auto in_nn = [](N n) { return n.spell("jax.nn.{}({0})", {std::string(n.op().name)}); };
  constexpr const char* concat = "jnp.concatenate([{*}], axis={axis})";
  constexpr const char* reshape = "{0}.reshape({.shape})";
  // clang-format off
  return {
      {ops::add, "{0~} + {1~}"}, {ops::sub, "{0~} - {1~}"}, {ops::mul, "{0~} * {1~}"}, {ops::div, div},
      {ops::floor_div, "{0~} // {1~}"}, {ops::mod, "{0~} % {1~}"}, {ops::fmod, "jnp.fmod({0~}, {1~})"},
      {ops::neg, "-{0}"}, {ops::abs, in_numpy}, {ops::sign, in_numpy}, {ops::pow, pow},
      {ops::maximum, "jnp.maximum({0~}, {1~})"}, {ops::minimum, "jnp.minimum({0~}, {1~})"},
      {ops::clip, "jnp.clip({0}, {1~}, {2~})"}, {ops::squared_difference, "jnp.square({0~} - {1~})"},

      {ops::reciprocal, in_numpy}, {ops::sqrt, in_numpy}, {ops::rsqrt, "lax.rsqrt({0})"}, {ops::exp, in_numpy},
      {ops::log, in_numpy}, {ops::log2, in_numpy}, {ops::sin, in_numpy}, {ops::cos, in_numpy},
      {ops::tan, in_numpy}, {ops::asin, in_numpy}, {ops::acos, in_numpy}, {ops::atan, in_numpy},
      {ops::sinh, in_numpy}, {ops::cosh, in_numpy}, {ops::tanh, in_numpy}, {ops::asinh, in_numpy},
      {ops::acosh, in_numpy}, {ops::atanh, in_numpy}, {ops::erf, "lax.erf({0})"}, {ops::floor, in_numpy},
      {ops::ceil, in_numpy}, {ops::round, in_numpy}, {ops::trunc, in_numpy},

      {ops::relu, in_nn}, {ops::sigmoid, in_nn}, {ops::silu, in_nn}, {ops::softplus, in_nn},
      {ops::hard_swish, in_nn}, {ops::hard_sigmoid, hard_sigmoid},
      {ops::gelu, "jax.nn.gelu({0}, approximate={approximate})"},
      {ops::leaky_relu, "jax.nn.leaky_relu({0}, {alpha})"}, {ops::elu, "jax.nn.elu({0}, {alpha})"},
      {ops::prelu, "jnp.where({0} >= 0, {0}, {1} * {0})"},

      {ops::less, "{0~} < {1~}"}, {ops::less_equal, "{0~} <= {1~}"}, {ops::equal, "{0~} == {1~}"},
      {ops::greater, "{0~} > {1~}"}, {ops::greater_equal, "{0~} >= {1~}"}, {ops::not_equal, "{0~} != {1~}"},
      {ops::is_nan, "jnp.isnan({0})"}, {ops::is_inf, "jnp.isinf({0})"},
      {ops::logical_and, in_numpy}, {ops::logical_or, in_numpy}, {ops::logical_xor, in_numpy},
      {ops::logical_not, in_numpy}, {ops::where, "jnp.where({0}, {1~}, {2~})"},
      {ops::cast, "{0}.astype({dtype})"},
      {ops::bitwise_not, "~{0}"}, {ops::bitwise_and, "{0~} & {1~}"}, {ops::bitwise_or, "{0~} | {1~}"},
      {ops::bitwise_xor, "{0~} ^ {1~}"}, {ops::shift_left, "{0~} << {1~}"}, {ops::shift_right, "{0~} >> {1~}"},

      {ops::reduce_sum, [](N n) { return accumulate(n, "jnp.sum"); }},
      {ops::reduce_prod, [](N n) { return accumulate(n, "jnp.prod"); }},
      {ops::reduce_mean, [](N n) { return reduce(n, "jnp.mean"); }},
      {ops::reduce_l2, [](N n) { return reduce(n, "jnp.linalg.vector_norm"); }},
      {ops::reduce_logsumexp, [](N n) { return reduce(n, "jax.nn.logsumexp"); }},
      {ops::reduce_max, [](N n) { return reduce(n, n.dtype() == DType::boolean ? "jnp.any" : "jnp.max"); }},
      {ops::reduce_min, [](N n) { return reduce(n, n.dtype() == DType::boolean ? "jnp.all" : "jnp.min"); }},
      {ops::variance, [](N n) { return reduce(n, "jnp.var", n.spell(", ddof={correction}")); }},
      {ops::argmax, position}, {ops::argmin, position}, {ops::cumsum, cumsum},

      {ops::transpose, "{0}.transpose({perm})"}, {ops::reshape, reshape}, {ops::flatten, reshape},
      {ops::squeeze, "{0}.squeeze({axis})"}, {ops::unsqueeze, "jnp.expand_dims({0}, {axis})"},
      {ops::expand, "jnp.broadcast_to({0}, {.shape})"}, {ops::tile, "jnp.tile({0}, {repeats})"},
      {ops::flip, "jnp.flip({0}, {axis})"}, {ops::tril, "jnp.tril({0}, {diagonal})"},
      {ops::triu, "jnp.triu({0}, {diagonal})"}, {ops::depth_to_space, regrouped}, {ops::space_to_depth, regrouped},

      {ops::slice, [](N n) { return n.tensor(0) + python_slice(n); }}, {ops::split, split},
      {ops::slice_update, [](N n) { return n.spell("{0}.at{}.set({1})", {python_slice(n)}); }},
      {ops::concat1, concat}, {ops::concat, concat}, {ops::concat3, concat}, {ops::concat4, concat},
      {ops::concat5, concat}, {ops::pad, pad},
      {ops::pad_edge, [](N n) { return pad_from_itself(n, "edge"); }},
      {ops::pad_wrap, [](N n) { return pad_from_itself(n, "wrap"); }},
      {ops::pad_reflect, [](N n) { return pad_from_itself(n, "reflect"); }},

      {ops::gather, "jnp.take({*}, axis={axis})"}, {ops::gather_elements, gather_elements},
      {ops::scatter, [](N n) { return n.spell("{0}.at{}.set({2})", {element_subscript(n)}); }},
      {ops::scatter_add, [](N n) { return n.spell("{0}.at{}.add({2})", {element_subscript(n)}); }},
      {ops::sort, "jnp.sort({0}, axis={axis}, descending={descending})"},
      {ops::argsort, "jnp.argsort({0}, axis={axis}, descending={descending})"},
      {ops::topk, [](N n) { return topk(n, false); }}, {ops::topk_indices, [](N n) { return topk(n, true); }},
      {ops::full, [](N n) { return n.spell("jnp.full({.shape}, {}, {.dtype})", {to_xla::fill_value(n)}); }},
      {ops::arange, arange}, {ops::full_of_size, "jnp.full({.shape}, {0}.shape[{axis}]).astype({.dtype})"},

      {ops::matmul, "{0} @ {1}"}, {ops::linear, "{0} @ {1}.T + {2}"}, {ops::gemm, gemm},
      {ops::attention, attention}, {ops::softmax, "jax.nn.softmax({0}, axis={axis})"},
      {ops::log_softmax, "jax.nn.log_softmax({0}, axis={axis})"}, {ops::layer_norm, layer_norm},
      {ops::rms_norm, rms_norm}, {ops::batch_norm, batch_norm}, {ops::group_norm, group_norm},
      {ops::local_response_norm, local_response_norm},

      {ops::conv, conv}, {ops::conv_bias, conv}, {ops::conv_transpose, conv_transpose},
      {ops::avg_pool, avg_pool}, {ops::max_pool, max_pool}, {ops::max_pool_indices, max_pool_indices},
      {ops::resize_nearest, resize_nearest}, {ops::resize_linear, resize_linear}, {ops::resize_cubic, resize_cubic},

      {ops::quantize, [](N n) { return to_python::quantiser(n, "jnp.clip(jnp.round({0} / {}).astype(jnp.float32) + {}, {}, {}).astype({.dtype})"); }},
      {ops::dequantize, [](N n) { return to_python::quantiser(n, "({} * ({0}.astype(jnp.float32) - {})).astype({.dtype})"); }},
      {ops::matmul_integer, matmul_integer}, {ops::bitcast, "lax.bitcast_convert_type({0}, {dtype})"},
      {ops::dynamic_slice, "lax.dynamic_slice_in_dim({*}, {size}, {axis}, allow_negative_indices=False)"},
      {ops::dynamic_update, "lax.dynamic_update_slice_in_dim({0}, {2}, {1}, {axis}, allow_negative_indices=False)"},
      {ops::gather_blocks, gather_blocks}, {ops::scatter_blocks, scatter_blocks}, {ops::reduce_window, reduce_window},
      {ops::dot_general, "lax.dot_general({*}, (({summed_a}, {summed_b}), ({batch_a}, {batch_b})))"},
      {ops::complex_mul, [](N n) { return complex(n, "*"); }}, {ops::complex_div, [](N n) { return complex(n, "/"); }},
      {ops::complex_abs, "jnp.abs(lax.complex(*jnp.broadcast_arrays({*})))"}, {ops::fourier, fourier},
  };
  // clang-format on
}

}  // namespace to_jax

inline std::vector<PythonLowering>& jax_lowerings() {
  static std::vector<PythonLowering> table = to_jax::standard_lowerings();
  return table;
}

inline constexpr PythonDialect jax_dialect{
    .name = "jax",
    .imports =
        "import jax\nimport jax.numpy as jnp\nfrom jax import lax\n\n"
        "jax.config.update(\"jax_enable_x64\", True)\n",
    .dtype_prefix = "jnp.",
    .from_literal = [](const std::string& values,
                       DType dtype) { return cat("jnp.array(", values, ", jnp.", dtype, ')'); },
    .from_array =
        [](const std::string& array, DType dtype) {
          if (dtypes::tiny.contains(dtype)) return cat("jnp.array(", array, ", jnp.", dtype, ')');
          return cat("jnp.array(", array, dtype == DType::bf16 ? ".view(jnp.bfloat16))" : ")");
        },
    .lowerings = jax_lowerings,
    .pullback = to_jax::pullback,
    .control = to_jax::control,
};

inline constexpr const Format& jax_format = python_format<jax_dialect>;

}  // namespace isomer::detail
