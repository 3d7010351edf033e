#pragma once

// Every ONNX operator that is translated. Any other stays opaque.

#include <algorithm>
#include <array>
#include <string_view>

#include "isomer/impl/import/onnx/control.hpp"
#include "isomer/impl/import/onnx/layout.hpp"
#include "isomer/impl/import/onnx/math.hpp"
#include "isomer/impl/import/onnx/norms.hpp"
#include "isomer/impl/import/onnx/products.hpp"
#include "isomer/impl/import/onnx/quantisation.hpp"
#include "isomer/impl/import/onnx/windows.hpp"

namespace isomer::detail::onnx_import {

inline constexpr std::int64_t oldest_opset = 6;
/// Before raising it, compare the operators below with ONNX's changelog.
inline constexpr std::int64_t newest_opset = 29;

inline constexpr auto translations = std::to_array<Translation>({
    {"Abs", unary, &ops::abs},
    {"Acos", unary, &ops::acos},
    {"Acosh", unary, &ops::acosh},
    {"Add", binary, &ops::add},
    {"And", binary, &ops::logical_and},
    {"ArgMax", arg_extreme, &ops::argmax},
    {"ArgMin", arg_extreme, &ops::argmin},
    {"Asin", unary, &ops::asin},
    {"Asinh", unary, &ops::asinh},
    {"Atan", unary, &ops::atan},
    {"Atanh", unary, &ops::atanh},
    {"Attention", attention},
    {"AveragePool", average_pool},
    {"BatchNormalization", batch_norm},
    {"BitCast", bit_cast},
    {"BitShift", bit_shift},
    {"BitwiseAnd", binary, &ops::bitwise_and},
    {"BitwiseNot", unary, &ops::bitwise_not},
    {"BitwiseOr", binary, &ops::bitwise_or},
    {"BitwiseXor", binary, &ops::bitwise_xor},
    {"Cast", convert},
    {"CastLike", convert},
    {"Ceil", unary, &ops::ceil},
    {"Celu", celu},
    {"CenterCropPad", centre_crop_pad},
    {"Clip", clip},
    {"Concat", join_inputs},
    {"Constant", constant_value},
    {"ConstantOfShape", constant_of_shape},
    {"Conv", convolution},
    {"ConvInteger", integer_convolution},
    {"ConvTranspose", transposed_convolution},
    {"Cos", unary, &ops::cos},
    {"Cosh", unary, &ops::cosh},
    {"CumSum", cumulative_sum},
    {"DFT", fourier},
    {"DepthToSpace", depth_to_space},
    {"DequantizeLinear", dequantize},
    {"Div", binary, &ops::div},
    {"Dropout", dropout},
    {"DynamicQuantizeLinear", dynamic_quantize},
    {"Einsum", einsum},
    {"Elu", elu},
    {"Equal", binary, &ops::equal},
    {"Erf", unary, &ops::erf},
    {"Exp", unary, &ops::exp},
    {"Expand", expand_to},
    {"Expm1", exp_minus_one},
    {"EyeLike", eye_like},
    {"Flatten", flatten},
    {"Floor", unary, &ops::floor},
    {"GRU", recurrent},
    {"Gather", take, &ops::gather},
    {"GatherElements", take, &ops::gather_elements},
    {"GatherND", gather_nd},
    {"GeGLU", gelu},
    {"Gelu", gelu},
    {"Gemm", gemm},
    {"GlobalAveragePool", global_pool, &ops::reduce_mean},
    {"GlobalLpPool", norm_pool},
    {"GlobalMaxPool", global_pool, &ops::reduce_max},
    {"Greater", binary, &ops::greater},
    {"GreaterOrEqual", binary, &ops::greater_equal},
    {"GroupNormalization", group_norm},
    {"HardSigmoid", hard_sigmoid},
    {"HardSwish", unary, &ops::hard_swish},
    {"Hardmax", softmax},
    {"Identity", identity},
    {"If", branch},
    {"InstanceNormalization", instance_norm},
    {"IsInf", infinity_test},
    {"IsNaN", unary, &ops::is_nan},
    {"LRN", local_response_norm},
    {"LSTM", recurrent},
    {"LayerNormalization", layer_norm},
    {"LeakyRelu", leaky_relu},
    {"Less", binary, &ops::less},
    {"LessOrEqual", binary, &ops::less_equal},
    {"Log", unary, &ops::log},
    {"Log1p", log_one_plus},
    {"LogSoftmax", softmax, &ops::log_softmax},
    {"Loop", loop},
    {"LpNormalization", lp_norm},
    {"LpPool", norm_pool},
    {"MatMul", binary, &ops::matmul},
    {"MatMulInteger", integer_matmul},
    {"Max", variadic, &ops::maximum},
    {"MaxPool", max_pool},
    {"Mean", variadic, &ops::add},
    {"MeanVarianceNormalization", mean_variance_norm},
    {"Min", variadic, &ops::minimum},
    {"Mish", mish},
    {"Mod", modulo},
    {"Mul", binary, &ops::mul},
    {"Neg", unary, &ops::neg},
    {"NegativeLogLikelihoodLoss", likelihood_loss},
    {"Not", unary, &ops::logical_not},
    {"OneHot", one_hot},
    {"Or", binary, &ops::logical_or},
    {"PRelu", prelu},
    {"Pad", pad},
    {"Pow", power},
    {"QLinearConv", linear_convolution},
    {"QLinearMatMul", linear_matmul},
    {"QuantizeLinear", quantize},
    {"RMSNormalization", layer_norm},
    {"RNN", recurrent},
    {"Range", range},
    {"Reciprocal", unary, &ops::reciprocal},
    {"ReduceL1", reduction, &ops::reduce_sum},
    {"ReduceL2", reduction, &ops::reduce_l2},
    {"ReduceLogSum", reduction, &ops::reduce_sum},
    {"ReduceLogSumExp", reduction, &ops::reduce_logsumexp},
    {"ReduceMax", reduction, &ops::reduce_max},
    {"ReduceMean", reduction, &ops::reduce_mean},
    {"ReduceMin", reduction, &ops::reduce_min},
    {"ReduceProd", reduction, &ops::reduce_prod},
    {"ReduceSum", reduction, &ops::reduce_sum},
    {"ReduceSumSquare", reduction, &ops::reduce_sum},
    {"Relu", unary, &ops::relu},
    {"Reshape", reshape_to},
    {"Resize", resize},
    {"ReverseSequence", reverse_sequence},
    {"RotaryEmbedding", rotary_embedding},
    {"Round", unary, &ops::round},
    {"Scan", scan},
    {"Scatter", scatter_elements},
    {"ScatterElements", scatter_elements},
    {"ScatterND", scatter_nd},
    {"Selu", selu},
    {"Shape", shape_of_input},
    {"Shrink", shrink},
    {"Sigmoid", unary, &ops::sigmoid},
    {"Sign", unary, &ops::sign},
    {"Sin", unary, &ops::sin},
    {"Sinh", unary, &ops::sinh},
    {"Size", size_of_input},
    {"Slice", slice_axes},
    {"Softmax", softmax, &ops::softmax},
    {"SoftmaxCrossEntropyLoss", likelihood_loss},
    {"Softplus", unary, &ops::softplus},
    {"Softsign", softsign},
    {"SpaceToDepth", space_to_depth},
    {"Split", split},
    {"Sqrt", unary, &ops::sqrt},
    {"Squeeze", squeeze_axes},
    {"Sub", binary, &ops::sub},
    {"Sum", variadic, &ops::add},
    {"SwiGLU", swish},
    {"Swish", swish},
    {"Tan", unary, &ops::tan},
    {"Tanh", unary, &ops::tanh},
    {"ThresholdedRelu", thresholded_relu},
    {"Tile", tile},
    {"TopK", top_k},
    {"Transpose", permute},
    {"Trilu", triangle},
    {"Unsqueeze", unsqueeze_axes},
    {"Upsample", resize},
    {"Where", choose},
    {"Xor", binary, &ops::logical_xor},
});

/// Null if there is none.
inline const Translation* find_translation(const NodeProto& node) {
  const auto* const found = std::ranges::find(translations, node.op_type, &Translation::op_type);
  return node.domain.empty() && found != translations.end() ? found : nullptr;
}

/// Opaque operators whose first result has the type of their first input.
inline bool keeps_type(const NodeProto& node) {
  if (node.domain == "com.microsoft") {
    return is_among(
        node.op_type,
        "BiasGelu FastGelu Gelu QuickGelu SkipLayerNormalization SkipSimplifiedLayerNormalization");
  }
  return node.domain.empty() &&
         is_among(node.op_type,
                  "BatchNormalization Celu CumProd LogCumSumExp ScatterElements ScatterND Shrink "
                  "SimplifiedLayerNormalization TensorScatter");
}

}  // namespace isomer::detail::onnx_import
