#pragma once

// Each operator in ONNX, for opset 13 and later.

#include <vector>

#include "isomer/impl/export/onnx/extras.hpp"
#include "isomer/impl/export/onnx/idioms.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

struct OnnxLowering {
  using Function = OnnxValue (*)(OnnxNode&);

  /// One ONNX node with the same operands, and attributes of the same names.
  OnnxLowering(const Operator& from, const char* to, DTypes takes = dtypes::any, int first_opset = 12)
      : op(&from), op_type(to), dtypes(takes), since(first_opset) {}
  OnnxLowering(const Operator& from, Function to, DTypes takes = dtypes::any, int first_opset = 12)
      : op(&from), function(to), dtypes(takes), since(first_opset) {}

  OnnxValue operator()(OnnxNode& n) const {
    if (n.opset() < since || (n.operand_count() > 0 && !dtypes.contains(n.dtype()))) return {};
    if (function != nullptr) return function(n);
    OnnxNode::Attributes attributes;
    for (const AttributeName& attribute : op->attributes) {
      // What a user's operator means by an axis is not known.
      const bool is_axis = attribute.name == "axis" && ops::standard().contains(*op);
      attributes.push_back(is_axis ? OnnxAttribute("axis", to_onnx::axis_of(n)) : n.carried(attribute.name));
    }
    return n.emit(op_type, n.operands(), attributes);
  }

  const Operator* op;
  std::string op_type;
  Function function = nullptr;
  DTypes dtypes;  ///< Of the first operand: what ONNX's schema allows.
  int since;
};

namespace to_onnx {

inline std::vector<OnnxLowering> standard_lowerings() {
  constexpr DTypes any = dtypes::any;
  constexpr DTypes no_bf16 = any - DTypes{DType::bf16};
  constexpr DTypes with_sign = dtypes::signed_integers | dtypes::floats;
  constexpr DTypes without_sign = dtypes::numbers - with_sign;
  constexpr DTypes no_i16 = any - DTypes{DType::i16, DType::u16};
  constexpr DTypes wide = dtypes::floats | DTypes{DType::i32, DType::i64, DType::u32, DType::u64};
  constexpr DTypes poolable{DType::u8, DType::i8, DType::f16, DType::f32, DType::f64};
  using N = OnnxNode&;
  // clang-format off
  return {
      {ops::add, "Add"}, {ops::sub, "Sub"}, {ops::mul, "Mul"}, {ops::div, "Div"},
      {ops::neg, "Neg", with_sign}, {ops::abs, "Abs"}, {ops::sign, "Sign"}, {ops::maximum, "Max"}, {ops::minimum, "Min"},
      {ops::floor_div, floor_div}, {ops::mod, mod}, {ops::fmod, fmod}, {ops::pow, "Pow", wide & with_sign}, {ops::clip, "Clip"},
      {ops::squared_difference, squared_difference},

      {ops::reciprocal, "Reciprocal"}, {ops::sqrt, "Sqrt"}, {ops::exp, "Exp"}, {ops::log, "Log"}, {ops::log2, log2},
      {ops::rsqrt, [](N n) { return n.emit("Reciprocal", {n.emit("Sqrt", {n.x()})}); }},
      {ops::sin, "Sin", no_bf16}, {ops::cos, "Cos", no_bf16}, {ops::tan, "Tan", no_bf16},
      {ops::asin, "Asin", no_bf16}, {ops::acos, "Acos", no_bf16}, {ops::atan, "Atan", no_bf16},
      {ops::sinh, "Sinh", no_bf16}, {ops::cosh, "Cosh", no_bf16}, {ops::tanh, "Tanh"},
      {ops::asinh, "Asinh", no_bf16}, {ops::acosh, "Acosh", no_bf16}, {ops::atanh, "Atanh", no_bf16},
      {ops::erf, "Erf"}, {ops::floor, "Floor"}, {ops::ceil, "Ceil"}, {ops::round, "Round", no_bf16},
      {ops::trunc, trunc},

      {ops::relu, "Relu", with_sign}, {ops::sigmoid, "Sigmoid"}, {ops::softplus, "Softplus", no_bf16},
      {ops::silu, [](N n) { return n.emit("Mul", {n.x(), n.emit("Sigmoid", {n.x()})}); }},
      {ops::hard_swish, "HardSwish", {DType::f16, DType::f32}, 14},  // Its 1/6 is a float32.
      {ops::hard_sigmoid, "HardSigmoid", no_bf16},
      {ops::gelu, gelu}, {ops::leaky_relu, "LeakyRelu"}, {ops::elu, "Elu", no_bf16}, {ops::prelu, "PRelu"},

      {ops::equal, "Equal"}, {ops::less, "Less"}, {ops::less_equal, "LessOrEqual"}, {ops::greater, "Greater"},
      {ops::greater_equal, "GreaterOrEqual"}, {ops::is_nan, "IsNaN", dtypes::floats},
      {ops::is_inf, [](N n) { return n.opset() < 20 && facts(n.dtype()).bytes == 2 ? OnnxValue{} : n.emit("IsInf", {n.x()}); }, dtypes::floats},
      {ops::not_equal, [](N n) { return n.emit("Not", {n.emit("Equal", n.operands())}); }},
      {ops::logical_and, "And"}, {ops::logical_or, "Or"}, {ops::logical_xor, "Xor"}, {ops::logical_not, "Not"},
      {ops::where, "Where"},
      {ops::cast, any_cast, every_dtype},
      {ops::bitcast, [](N n) { return n.emit("BitCast", {n.x()}, {n.carried("dtype", "to")}); }},
      {ops::bitwise_and, "BitwiseAnd", any, 18}, {ops::bitwise_or, "BitwiseOr", any, 18},
      {ops::bitwise_xor, "BitwiseXor", any, 18}, {ops::bitwise_not, "BitwiseNot", any, 18},
      {ops::shift_left, [](N n) { return n.emit("BitShift", n.operands(), {{"direction", "LEFT"}}); }, without_sign},
      {ops::shift_right, [](N n) { return n.emit("BitShift", n.operands(), {{"direction", "RIGHT"}}); }, without_sign},

      {ops::reduce_sum, [](N n) { return reduction(n, "ReduceSum"); }, wide},
      {ops::reduce_prod, [](N n) { return reduction(n, "ReduceProd"); }, wide},
      {ops::reduce_mean, [](N n) { return reduction(n, "ReduceMean"); }},
      {ops::reduce_l2, [](N n) { return reduction(n, "ReduceL2"); }},
      {ops::reduce_logsumexp, [](N n) { return reduction(n, "ReduceLogSumExp"); }},
      {ops::reduce_max, [](N n) { return reduction(n, "ReduceMax"); }, no_i16},
      {ops::reduce_min, [](N n) { return reduction(n, "ReduceMin"); }, no_i16},
      {ops::argmax, "ArgMax", dtypes::numbers}, {ops::argmin, "ArgMin", dtypes::numbers},
      {ops::variance, variance}, {ops::cumsum, cumsum, wide},

      {ops::transpose, transpose}, {ops::flatten, flatten}, {ops::depth_to_space, depth_to_space},
      {ops::reshape, [](N n) { return reshape(n, n.x(), n.result().shape); }},
      {ops::squeeze, [](N n) { return with_axis(n, "Squeeze", axis_of(n)); }},
      {ops::unsqueeze, [](N n) { return with_axis(n, "Unsqueeze", spelled_axis(n, n.integer("axis"), n.rank() + 1)); }},
      {ops::expand, [](N n) { return n.emit("Expand", {n.x(), n.list(n.result().shape)}); }},
      {ops::tile, [](N n) { return n.emit("Tile", {n.x(), n.list(n.ints("repeats"))}); }},
      {ops::flip, [](N n) { return slice(n, n.x(), -1, -n.shape()[n.integer("axis")] - 1, -1); }},
      {ops::tril, [](N n) { return triangle(n, false); }, any, 14},
      {ops::triu, [](N n) { return triangle(n, true); }, any, 14},
      {ops::space_to_depth, [](N n) { return n.emit("SpaceToDepth", {n.x()}, {n.carried("block", "blocksize")}); }},

      {ops::slice, [](N n) { return slice(n, n.x(), n.integer("start"), n.integer("end"), n.integer("step")); }},
      {ops::slice_update, slice_update}, {ops::split, split}, {ops::concat, "Concat"}, {ops::concat1, "Concat"},
      {ops::concat3, "Concat"}, {ops::concat4, "Concat"}, {ops::concat5, "Concat"}, {ops::pad, pad},
      {ops::pad_reflect, [](N n) { return pad_from_itself(n, "reflect"); }},
      {ops::pad_edge, [](N n) { return pad_from_itself(n, "edge"); }},
      {ops::pad_wrap, [](N n) { return pad_from_itself(n, "wrap"); }, any, 19},

      {ops::gather, "Gather"}, {ops::gather_elements, "GatherElements"}, {ops::scatter, "ScatterElements"},
      {ops::scatter_add,
       [](N n) { return n.emit("ScatterElements", n.operands(), {{"axis", axis_of(n)}, {"reduction", "add"}}); }, any, 16},
      {ops::sort, [](N n) { return top(n, "descending", 0); }, dtypes::numbers & no_bf16},
      {ops::argsort, [](N n) { return top(n, "descending", 1); }, dtypes::numbers & no_bf16},
      {ops::topk, [](N n) { return top(n, "largest", 0); }, dtypes::numbers & no_bf16},
      {ops::topk_indices, [](N n) { return top(n, "largest", 1); }, dtypes::numbers & no_bf16},
      {ops::full, full}, {ops::arange, arange}, {ops::full_of_size, full_of_size},

      {ops::matmul, "MatMul", wide}, {ops::linear, linear, wide}, {ops::gemm, gemm},
      {ops::attention, attention, any, 14},
      {ops::softmax, "Softmax"}, {ops::log_softmax, "LogSoftmax"}, {ops::layer_norm, layer_norm},
      {ops::rms_norm, [](N n) { return over_root_mean_square(n, widened(n, n.x())); }},
      {ops::batch_norm, "BatchNormalization"}, {ops::group_norm, group_norm, no_bf16},
      {ops::local_response_norm, "LRN"},

      {ops::conv, [](N n) { return convolution(n, false); }, no_bf16},
      {ops::conv_bias, [](N n) { return convolution(n, false); }, no_bf16},
      {ops::conv_transpose, [](N n) { return convolution(n, true); }, no_bf16},
      {ops::max_pool, [](N n) { return pool(n, "MaxPool"); }, poolable},
      {ops::max_pool_indices, max_pool_indices, poolable},
      {ops::avg_pool, [](N n) { return pool(n, "AveragePool"); }, dtypes::floats & no_bf16},
      {ops::resize_nearest, [](N n) { return resize(n, nearest_sampling()); }},
      {ops::resize_linear, [](N n) { return resize(n, sampling(n, "linear")); }},
      {ops::resize_cubic, [](N n) { return resize(n, sampling(n, "cubic")); }},

      {ops::quantize, quantiser}, {ops::dequantize, quantiser, every_dtype},
      {ops::dynamic_quantize, dynamic_quantiser<0>}, {ops::dynamic_scale, dynamic_quantiser<1>},
      {ops::dynamic_zero, dynamic_quantiser<2>}, {ops::matmul_integer, "MatMulInteger"},
      {ops::conv_integer, integer_convolution},
      {ops::dynamic_slice, dynamic_slice}, {ops::dynamic_update, dynamic_update},
      {ops::dot_general, dot_general, no_bf16}, {ops::fourier, fourier, any, 20},
  };
  // clang-format on
}

}  // namespace to_onnx

inline std::vector<OnnxLowering>& onnx_lowerings() {
  static std::vector<OnnxLowering> table = to_onnx::standard_lowerings();
  return table;
}

}  // namespace isomer::detail
