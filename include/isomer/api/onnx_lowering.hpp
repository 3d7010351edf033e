#pragma once

// How an operator of the user's is written in ONNX.

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/ir/graph.hpp"

namespace isomer {

namespace detail {

struct OnnxBuilder;

}  // namespace detail

/// A tensor in an ONNX graph. By default there is none: an optional input left out, or a node declined.
struct OnnxValue {
  int id = -1;

  explicit operator bool() const { return id >= 0; }
  friend bool operator==(OnnxValue, OnnxValue) = default;
};

class OnnxAttribute {
 public:
  /// A flag or a dtype becomes an integer, as ONNX has it.
  ISOMER_DECL OnnxAttribute(std::string_view name, const Attribute& value);

  /// Or a literal 0 would be taken for a null pointer.
  OnnxAttribute(std::string_view name, std::same_as<int> auto value)
      : OnnxAttribute(name, Attribute(value)) {}

  ISOMER_DECL OnnxAttribute(std::string_view name, const char* value);

  ISOMER_DECL OnnxAttribute(std::string_view name, const Tensor& value);

  const std::string& encoded() const { return encoded_; }
  const std::string& text() const { return text_; }

 private:
  static constexpr int type_field = 20;

  std::string encoded_;
  std::string text_;
};

/// One node on its way to ONNX. A lowering emits ONNX nodes and returns the result, or `{}` to decline.
class OnnxNode : public Call {
 public:
  using Attributes = std::vector<OnnxAttribute>;

  OnnxNode(const Call& call, std::vector<OnnxValue> operands, detail::OnnxBuilder& builder)
      : Call(call), operands_(std::move(operands)), builder_(builder) {}

  ISOMER_DECL int opset() const;
  OnnxValue x(int operand = 0) const { return operands_[static_cast<std::size_t>(operand)]; }
  const std::vector<OnnxValue>& operands() const { return operands_; }
  /// This node's attribute, under the same name or another.
  OnnxAttribute carried(std::string_view name, std::string_view as = {}) const {
    return {as.empty() ? name : as, (*this)[name]};
  }

  OnnxValue emit(std::string_view op_type, std::vector<OnnxValue> inputs, const Attributes& attributes = {}) {
    return emit_many(op_type, std::move(inputs), attributes, 1)[0];
  }

  ISOMER_DECL std::vector<OnnxValue> emit_many(std::string_view op_type, std::vector<OnnxValue> inputs,
                                               Attributes attributes, std::size_t outputs);

  /// These three make initializers.
  ISOMER_DECL OnnxValue constant(Tensor data);
  ISOMER_DECL OnnxValue number(double value, DType of);
  ISOMER_DECL OnnxValue list(const Ints& items);

 private:
  friend detail::OnnxBuilder& builder_of(const OnnxNode& node) { return node.builder_; }

  std::vector<OnnxValue> operands_;
  detail::OnnxBuilder& builder_;
};

/// Lowers `op` to one ONNX node with the same operands, and attributes of the same names. Like the next,
/// call it before any campaign starts.
ISOMER_DECL void lower_to_onnx(const Operator& op, const char* op_type);

ISOMER_DECL void lower_to_onnx(const Operator& op, OnnxValue (*lowering)(OnnxNode&));

}  // namespace isomer
