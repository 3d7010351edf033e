#pragma once

// Each operator in PyTorch.

#include <string>
#include <vector>

#include "isomer/impl/export/python/writer.hpp"
#include "isomer/impl/export/torch/extras.hpp"
#include "isomer/impl/export/torch/idioms.hpp"

namespace isomer::detail {
namespace to_torch {

inline std::vector<PythonLowering> standard_lowerings() {
  using N = PythonNode&;
  constexpr auto view = PythonLowering::may_be_view;
  constexpr auto call = [](N n) { return n.spell("torch.{}({*})", {std::string(n.op().name)}); };
  constexpr const char* concat = "torch.cat([{*}], dim={axis})";
  // clang-format off
  return {
      {ops::add, "{0~} + {1~}"}, {ops::sub, "{0~} - {1~}"}, {ops::mul, "{0~} * {1~}"}, {ops::div, div},
      {ops::neg, "-{0}"}, {ops::abs, call}, {ops::sign, call}, {ops::pow, pow}, {ops::clip, clip},
      {ops::maximum, [](N n) { return extreme(n, "maximum", "min"); }},
      {ops::minimum, [](N n) { return extreme(n, "minimum", "max"); }},
      {ops::floor_div, "{0~} // {1~}"}, {ops::mod, "{0~} % {1~}"}, {ops::fmod, "torch.fmod({0}, {1~})"},
      {ops::squared_difference, "({0~} - {1~}).square()"},

      {ops::reciprocal, call}, {ops::sqrt, call}, {ops::rsqrt, call}, {ops::exp, call}, {ops::log, call},
      {ops::log2, call}, {ops::sin, call}, {ops::cos, call}, {ops::tan, call}, {ops::asin, call},
      {ops::acos, call}, {ops::atan, call}, {ops::sinh, call}, {ops::cosh, call}, {ops::tanh, call},
      {ops::asinh, call}, {ops::acosh, call}, {ops::atanh, call}, {ops::erf, call}, {ops::floor, call},
      {ops::ceil, call}, {ops::round, call}, {ops::trunc, call},

      {ops::relu, call}, {ops::sigmoid, call}, {ops::silu, "F.silu({0})"}, {ops::hard_swish, "F.hardswish({0})"},
      // Above its threshold softplus returns x, which by default is too soon for float64.
      {ops::softplus,
       [](N n) { return n.spell(n.dtype() == DType::f64 ? "F.softplus({0}, threshold=40)" : "F.softplus({0})"); }},
      {ops::gelu,
       [](N n) { return n.spell(n.flag("approximate") ? "F.gelu({0}, approximate=\"tanh\")" : "F.gelu({0})"); }},
      {ops::leaky_relu, "F.leaky_relu({0}, {alpha})"}, {ops::elu, "F.elu({0}, {alpha})"},
      {ops::hard_sigmoid, "({0} * {alpha} + {beta}).clamp(0, 1)"}, {ops::prelu, prelu},

      {ops::equal, "{0~} == {1~}"}, {ops::not_equal, "{0~} != {1~}"}, {ops::less, "{0~} < {1~}"},
      {ops::less_equal, "{0~} <= {1~}"}, {ops::greater, "{0~} > {1~}"}, {ops::greater_equal, "{0~} >= {1~}"},
      {ops::is_nan, "torch.isnan({0})"}, {ops::is_inf, "torch.isinf({0})"},
      {ops::logical_and, call}, {ops::logical_or, call}, {ops::logical_xor, call}, {ops::logical_not, call},
      {ops::where, "torch.where({0}, {1~}, {2~})"}, {ops::cast, "{0}.to({dtype})", view},
      {ops::bitwise_and, "{0~} & {1~}"}, {ops::bitwise_or, "{0~} | {1~}"}, {ops::bitwise_xor, "{0~} ^ {1~}"},
      {ops::bitwise_not, "~{0}"}, {ops::shift_left, "{0~} << {1~}"}, {ops::shift_right, "{0~} >> {1~}"},

      {ops::reduce_sum, [](N n) { return reduce(n, "sum", own_dtype(n)); }}, {ops::reduce_prod, reduce_prod},
      {ops::reduce_mean, [](N n) { return reduce(n, "mean"); }},
      {ops::reduce_l2, "torch.linalg.vector_norm({0}, dim={axes}, keepdim={keepdims})"},
      {ops::reduce_logsumexp, "torch.logsumexp({0}, dim={axes}, keepdim={keepdims})"},
      {ops::reduce_max, [](N n) { return reduce(n, n.dtype() == DType::boolean ? "any" : "amax"); }},
      {ops::reduce_min, [](N n) { return reduce(n, n.dtype() == DType::boolean ? "all" : "amin"); }},
      {ops::variance, [](N n) { return reduce(n, "var", n.spell("correction={correction}")); }},
      {ops::argmax, [](N n) { return position(n, "argmax"); }},
      {ops::argmin, [](N n) { return position(n, "argmin"); }}, {ops::cumsum, cumsum},

      {ops::transpose, transpose, view}, {ops::reshape, "{0}.reshape({.shape})", view},
      {ops::squeeze, "{0}.squeeze({axis})", view}, {ops::unsqueeze, "{0}.unsqueeze({axis})", view},
      {ops::flatten, "{0}.flatten({first}, {last})", view}, {ops::expand, "{0}.expand({.shape})", view},
      {ops::tile, "{0}.repeat({repeats})"}, {ops::flip, "{0}.flip({axis})"},
      {ops::tril, "{0}.tril({diagonal})"}, {ops::triu, "{0}.triu({diagonal})"},
      {ops::depth_to_space, depth_to_space, view}, {ops::space_to_depth, space_to_depth, view},

      {ops::slice, [](N n) { return n.tensor(0) + python_slice(n); }, view}, {ops::split, split, view},
      {ops::slice_update, "torch.slice_scatter({0}, {1}, {axis}, {start}, {end}, {step})"},
      {ops::concat, concat}, {ops::concat1, concat}, {ops::concat3, concat}, {ops::concat4, concat},
      {ops::concat5, concat}, {ops::pad, pad},
      {ops::pad_reflect, [](N n) { return pad_from_itself(n, "reflect"); }},
      {ops::pad_edge, [](N n) { return pad_from_itself(n, "replicate"); }},
      {ops::pad_wrap, [](N n) { return pad_from_itself(n, "circular"); }},

      {ops::gather, gather},
      {ops::gather_elements, [](N n) { return along_axis(n, "{0}.gather({axis}, {})"); }},
      {ops::scatter, [](N n) { return along_axis(n, "{0}.scatter({axis}, {}, {2})"); }},
      {ops::scatter_add, [](N n) { return along_axis(n, "{0}.scatter_add({axis}, {}, {2})"); }},
      {ops::sort, [](N n) { return sort(n, ".values"); }}, {ops::argsort, [](N n) { return sort(n, ".indices"); }},
      {ops::topk, [](N n) { return topk(n, ".values"); }},
      {ops::topk_indices, [](N n) { return topk(n, ".indices"); }},
      {ops::full, full}, {ops::arange, arange}, {ops::full_of_size, full_of_size},

      {ops::matmul, "{0} @ {1}"}, {ops::linear, "F.linear({*})"}, {ops::gemm, gemm},
      {ops::attention, "F.scaled_dot_product_attention({*}, is_causal={causal}, scale={scale})"},
      {ops::softmax, "torch.softmax({0}, dim={axis})"}, {ops::log_softmax, "torch.log_softmax({0}, dim={axis})"},
      {ops::layer_norm, "F.layer_norm({0}, {1}.shape, {1}, {2}, eps={epsilon})"},
      {ops::rms_norm, "F.rms_norm({0}, {1}.shape, {1}, eps={epsilon})"},
      {ops::batch_norm, "F.batch_norm({0}, {3}, {4}, {1}, {2}, eps={epsilon})"},
      {ops::group_norm, "F.group_norm({0}, {groups}, {1}, {2}, eps={epsilon})"},
      {ops::local_response_norm, local_response_norm},

      {ops::conv, conv}, {ops::conv_bias, conv}, {ops::conv_transpose, conv_transpose},
      {ops::max_pool, max_pool}, {ops::max_pool_indices, max_pool_indices}, {ops::avg_pool, avg_pool},
      {ops::resize_nearest, "F.interpolate({0}, size={sizes}, mode=\"nearest\")"},
      {ops::resize_linear, resize_linear},
      {ops::resize_cubic, "F.interpolate({0}, size={sizes}, mode=\"bicubic\", align_corners={align_corners})"},

      {ops::quantize, quantiser}, {ops::dequantize, quantiser}, {ops::matmul_integer, matmul_integer},
      {ops::bitcast, "{0}.view({dtype})", view},
      {ops::dynamic_slice, [](N n) { return n.spell("{0}.index_select({axis}, {})", {dynamic_places(n, n.integer("size"))}); }},
      {ops::dynamic_update,
       [](N n) { return n.spell("{0}.index_copy({axis}, {}, {2})", {dynamic_places(n, n.shape(2)[n.integer("axis")])}); }},
      {ops::dot_general, [](N n) { return n.spell("torch.einsum(\"{}\", {*})", {einsum_equation(n)}); }},
      {ops::complex_mul, [](N n) { return to_python::part_of(n, "torch.complex({0}, {1}) * torch.complex({2}, {3})"); }},
      {ops::complex_div, [](N n) { return to_python::part_of(n, "torch.complex({0}, {1}) / torch.complex({2}, {3})"); }},
      {ops::complex_abs, "torch.complex({*}).abs()"}, {ops::fourier, fourier},
  };
  // clang-format on
}

}  // namespace to_torch

inline std::vector<PythonLowering>& torch_lowerings() {
  static std::vector<PythonLowering> table = to_torch::standard_lowerings();
  return table;
}

inline constexpr PythonDialect torch_dialect{
    .name = "torch",
    .imports = "import torch\nimport torch.nn.functional as F\n",
    .dtype_prefix = "torch.",
    .from_literal = [](const std::string& values,
                       DType dtype) { return cat("torch.tensor(", values, ", dtype=torch.", dtype, ')'); },
    .from_array =
        [](const std::string& array, DType dtype) {
          if (dtypes::tiny.contains(dtype)) return cat("torch.tensor(", array, ").to(torch.", dtype, ')');
          return cat("torch.tensor(", array, dtype == DType::bf16 ? ").view(torch.bfloat16)" : ")");
        },
    .lowerings = torch_lowerings,
    .pullback = to_torch::pullback,
    .control = to_torch::control,
    .dtypes = common_dtypes | (dtypes::tiny_floats - DTypes{DType::f4e2m1}),
    .import_for_word = {"quantized_decomposed", "import torch.ao.quantization.fx._decomposed\n"},
    .strided = true,
};

inline constexpr const Format& torch_format = python_format<torch_dialect>;

}  // namespace isomer::detail
