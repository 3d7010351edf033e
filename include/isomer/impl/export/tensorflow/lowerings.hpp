#pragma once

// Each operator in TensorFlow. A plain number takes the dtype of the tensor before it, and in a function's
// arguments never that of a tensor after it.

#include <string>
#include <vector>

#include "isomer/impl/export/python/writer.hpp"
#include "isomer/impl/export/tensorflow/extras.hpp"
#include "isomer/impl/export/tensorflow/idioms.hpp"
#include "isomer/impl/export/tensorflow/windows.hpp"

namespace isomer::detail {
namespace to_tensorflow {

inline std::vector<PythonLowering> standard_lowerings() {
  using N = PythonNode&;
  using to_xla::reduce;
  constexpr auto in_math = [](N n) { return n.spell("tf.math.{}({*})", {std::string(n.op().name)}); };
  constexpr auto in_nn = [](N n) { return n.spell("tf.nn.{}({0})", {std::string(n.op().name)}); };
  constexpr auto bitwise = [](N n) {
    return n.spell("tf.bitwise.{}({0}, {1~})", {std::string(n.op().name)});
  };
  constexpr auto reduction = [](N n) { return reduce(n, cat("tf.", n.op().name)); };
  constexpr const char* concat = "tf.concat([{*}], axis={axis})";
  constexpr const char* reshape = "tf.reshape({0}, {.shape})";
  // clang-format off
  return {
      {ops::add, "{0~} + {1~}"}, {ops::sub, "{0~} - {1~}"}, {ops::mul, "{0~} * {1~}"}, {ops::neg, "-{0}"},
      {ops::div, div}, {ops::floor_div, "{0~} // {1~}"}, {ops::mod, "{0~} % {1~}"},
      {ops::fmod, "tf.truncatemod({0}, {1~})"}, {ops::abs, in_math}, {ops::sign, in_math},
      {ops::maximum, "tf.maximum({0}, {1~})"}, {ops::minimum, "tf.minimum({0}, {1~})"}, {ops::clip, clip},
      {ops::pow, "tf.pow({0}, {1~})"}, {ops::squared_difference, in_math},

      {ops::reciprocal, in_math}, {ops::sqrt, in_math}, {ops::rsqrt, in_math}, {ops::exp, in_math},
      {ops::log, in_math}, {ops::log2, "tf.math.log({0}) / 0.6931471805599453"}, {ops::sin, in_math},
      {ops::cos, in_math}, {ops::tan, in_math}, {ops::asin, in_math}, {ops::acos, in_math}, {ops::atan, in_math},
      {ops::sinh, in_math}, {ops::cosh, in_math}, {ops::tanh, in_math}, {ops::asinh, in_math},
      {ops::acosh, in_math}, {ops::atanh, in_math}, {ops::erf, in_math}, {ops::floor, in_math},
      {ops::ceil, in_math}, {ops::round, in_math},
      {ops::trunc, "tf.where({0} < 0, tf.math.ceil({0}), tf.math.floor({0}))"},

      {ops::relu, in_nn}, {ops::sigmoid, in_nn}, {ops::silu, in_nn}, {ops::softplus, in_nn}, {ops::gelu, gelu},
      {ops::hard_swish, "{0} * tf.nn.relu6({0} + 3) / 6"}, {ops::elu, elu},
      {ops::hard_sigmoid, "tf.clip_by_value({0} * {alpha} + {beta}, 0, 1)"},
      {ops::leaky_relu, "tf.nn.leaky_relu({0}, {alpha})"}, {ops::prelu, "tf.where({0} >= 0, {0}, {1} * {0})"},

      {ops::equal, "tf.equal({0}, {1~})"}, {ops::not_equal, "tf.not_equal({0}, {1~})"},
      {ops::greater, "{0~} > {1~}"}, {ops::greater_equal, "{0~} >= {1~}"}, {ops::less, "{0~} < {1~}"},
      {ops::less_equal, "{0~} <= {1~}"}, {ops::is_nan, in_math}, {ops::is_inf, in_math},
      {ops::logical_and, in_math}, {ops::logical_or, in_math}, {ops::logical_xor, in_math},
      {ops::logical_not, in_math}, {ops::where, "tf.where({0}, {1}, {2~})"}, {ops::cast, "tf.cast({0}, {dtype})"},
      {ops::bitwise_and, bitwise}, {ops::bitwise_or, bitwise}, {ops::bitwise_xor, bitwise},
      {ops::bitwise_not, "tf.bitwise.invert({0})"}, {ops::shift_left, "tf.bitwise.left_shift({0}, {1~})"},
      {ops::shift_right, "tf.bitwise.right_shift({0}, {1~})"},

      {ops::reduce_sum, reduction}, {ops::reduce_prod, reduction}, {ops::reduce_mean, reduction},
      {ops::reduce_logsumexp, reduction},
      {ops::reduce_l2, [](N n) { return cat("tf.sqrt(", reduce(n, "tf.reduce_sum", "", n.spell("tf.square({0})")), ')'); }},
      {ops::reduce_max, [](N n) { return reduce(n, n.dtype() == DType::boolean ? "tf.reduce_any" : "tf.reduce_max"); }},
      {ops::reduce_min, [](N n) { return reduce(n, n.dtype() == DType::boolean ? "tf.reduce_all" : "tf.reduce_min"); }},
      {ops::variance, variance}, {ops::argmax, position}, {ops::argmin, position},
      {ops::cumsum, "tf.cumsum({0}, {axis}, exclusive={exclusive}, reverse={reverse})"},

      {ops::transpose, "tf.transpose({0}, {perm})"}, {ops::reshape, reshape}, {ops::flatten, reshape},
      {ops::squeeze, "tf.squeeze({0}, {axis})"}, {ops::unsqueeze, "tf.expand_dims({0}, {axis})"},
      {ops::expand, "tf.broadcast_to({0}, {.shape})"}, {ops::tile, "tf.tile({0}, {repeats})"},
      {ops::flip, "tf.reverse({0}, [{axis}])"}, {ops::tril, triangle}, {ops::triu, triangle},
      {ops::depth_to_space, regrouped}, {ops::space_to_depth, regrouped},

      {ops::slice, [](N n) { return n.tensor(0) + python_slice(n); }}, {ops::slice_update, slice_update},
      {ops::split, split}, {ops::concat1, concat}, {ops::concat, concat}, {ops::concat3, concat},
      {ops::concat4, concat}, {ops::concat5, concat}, {ops::pad, pad}, {ops::pad_reflect, pad_reflect},
      {ops::pad_edge, pad_by_gathering}, {ops::pad_wrap, pad_by_gathering},

      {ops::gather, [](N n) { return n.spell("tf.gather({0}, {}, axis={axis})", {wrapped_indices(n)}); }},
      {ops::gather_elements, [](N n) { return by_elements(n, "tf.gather_nd({0}, {})"); }},
      {ops::scatter, [](N n) { return by_elements(n, "tf.tensor_scatter_nd_update({0}, {}, {2})"); }},
      {ops::scatter_add, [](N n) { return by_elements(n, "tf.tensor_scatter_nd_add({0}, {}, {2})"); }},
      {ops::sort, sort}, {ops::argsort, sort}, {ops::topk, topk}, {ops::topk_indices, topk},
      {ops::full, [](N n) { return n.spell("tf.fill({.shape}, tf.constant({}, {.dtype}))", {to_xla::fill_value(n)}); }},
      {ops::arange, arange}, {ops::full_of_size, "tf.fill({.shape}, tf.cast(tf.shape({0})[{axis}], {.dtype}))"},

      {ops::matmul, matmul}, {ops::linear, linear}, {ops::gemm, gemm}, {ops::attention, attention},
      {ops::softmax, "tf.nn.softmax({0}, axis={axis})"}, {ops::log_softmax, "tf.nn.log_softmax({0}, axis={axis})"},
      {ops::layer_norm, layer_norm}, {ops::rms_norm, rms_norm}, {ops::group_norm, group_norm},
      {ops::batch_norm, batch_norm}, {ops::local_response_norm, local_response_norm},

      {ops::conv, conv}, {ops::conv_bias, conv}, {ops::conv_transpose, conv_transpose},
      {ops::max_pool, [](N n) { return pool(n, true); }}, {ops::avg_pool, [](N n) { return pool(n, false); }},
      {ops::resize_nearest, resize_nearest}, {ops::resize_linear, resize_linear},

      {ops::bitcast, "tf.bitcast({0}, {dtype})"}, {ops::dynamic_slice, dynamic_slice},
      {ops::dot_general, [](N n) { return n.spell("tf.einsum(\"{}\", {*})", {einsum_equation(n)}); }},
      {ops::complex_mul, [](N n) { return part_of(n, "tf.complex({0}, {1}) * tf.complex({2}, {3})"); }},
      {ops::complex_div, [](N n) { return part_of(n, "tf.complex({0}, {1}) / tf.complex({2}, {3})"); }},
      {ops::complex_abs, "tf.abs(tf.complex({*}))"}, {ops::fourier, fourier},
  };
  // clang-format on
}

}  // namespace to_tensorflow

inline std::vector<PythonLowering>& tensorflow_lowerings() {
  static std::vector<PythonLowering> table = to_tensorflow::standard_lowerings();
  return table;
}

inline constexpr PythonDialect tensorflow_dialect{
    .name = "tensorflow",
    .imports = "import tensorflow as tf\n",
    .dtype_prefix = "tf.",
    .from_literal = [](const std::string& values,
                       DType dtype) { return cat("tf.constant(", values, ", tf.", dtype, ')'); },
    .from_array =
        [](const std::string& array, DType dtype) {
          return dtype == DType::bf16 ? cat("tf.bitcast(", array, ", tf.bfloat16)")
                                      : cat("tf.constant(", array, ')');
        },
    .lowerings = tensorflow_lowerings,
    .pullback = to_tensorflow::pullback,
    .control = to_tensorflow::control,
    .dtypes = dtypes::any,
};

inline constexpr const Format& tensorflow_format = python_format<tensorflow_dialect>;

}  // namespace isomer::detail
