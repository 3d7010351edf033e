#pragma once

// The operators that ONNX Runtime's optimiser makes, written directly. Tools that prepare models for it do so
// too, and they reach its kernels and later passes with operands that its own fusions would have turned down.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/export/onnx/idioms.hpp"

namespace isomer::detail::to_onnx::fused {

using Step = OnnxBuilder::Step;

inline std::optional<Step> maker_of(const OnnxNode& n, OnnxValue value, std::string_view op_type) {
  const Step* const step = builder_of(n).maker_of(value, op_type);
  return step != nullptr ? std::optional(*step) : std::nullopt;
}

/// It takes a swap of an operand's last two axes as a flag.
inline OnnxValue matmul(OnnxNode& n) {
  std::vector<OnnxValue> operands = n.operands();
  OnnxNode::Attributes attributes;
  for (int i = 0; OnnxValue& operand : operands) {
    const int rank = n.rank(i++);
    const std::optional<Step> transpose = rank > 1 ? maker_of(n, operand, "Transpose") : std::nullopt;
    if (!transpose || transpose->text != cat("perm=", moving_last({rank - 2}, rank))) continue;
    operand = transpose->inputs[0];
    attributes.emplace_back(i == 1 ? "transA" : "transB", true);
  }
  return n.emit("com.microsoft.FusedMatMul", operands, attributes);
}

inline OnnxValue gelu(OnnxNode& n) {
  return n.emit(n.flag("approximate") ? "com.microsoft.FastGelu" : "com.microsoft.Gelu", {n.x()});
}

inline OnnxValue rms_norm(OnnxNode& n) {
  return n.emit("SimplifiedLayerNormalization", n.operands(), {{"axis", axis_of(n)}, n.carried("epsilon")});
}

/// The step before, with this node as its activation.
inline OnnxValue activated(OnnxNode& n, const char* activation) {
  for (const std::string_view op_type : {"Conv", "Gemm"}) {
    if (std::optional<Step> step = maker_of(n, n.x(), op_type)) {
      const OnnxValue result =
          n.emit(cat("com.microsoft.Fused", op_type), step->inputs, {{"activation", activation}});
      builder_of(n).steps.back().take_attributes_of(*step);
      return result;
    }
  }
  return {};
}

/// DequantizeLinear of bytes, for the whole tensor, on each operand of the step before this QuantizeLinear.
inline OnnxValue quantised(OnnxNode& n) {
  if (n.rank(1) > 0 || !byte_integers.contains(n.dtype(2))) return {};
  for (const std::string_view op_type : {"MatMul", "Conv", "Add", "Mul", "Sigmoid", "LeakyRelu"}) {
    const std::optional<Step> step = maker_of(n, n.x(), op_type);
    if (!step || step->inputs.size() > 2) continue;
    std::vector<OnnxValue> inputs;
    for (const OnnxValue real : step->inputs) {
      const std::optional<Step> source = maker_of(n, real, "DequantizeLinear");
      const Tensor* const zero =
          source && source->inputs.size() == 3 ? builder_of(n).data_of(source->inputs[2]) : nullptr;
      if (zero == nullptr || zero->type() != n.type(2)) return {};
      inputs.insert(inputs.end(), source->inputs.begin(), source->inputs.end());
    }
    inputs.insert(inputs.end(), {n.x(1), n.x(2)});
    const bool is_standard = op_type == "MatMul" || op_type == "Conv";
    const OnnxValue result = n.emit(cat(is_standard ? "" : "com.microsoft.", "QLinear", op_type), inputs);
    builder_of(n).steps.back().take_attributes_of(*step);
    return result;
  }
  return {};
}

}  // namespace isomer::detail::to_onnx::fused
