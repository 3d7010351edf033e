#pragma once

// An ONNX graph in the making, and what a lowering sees of it. Field numbers are those of onnx.proto.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/api/onnx_lowering.hpp"
#include "isomer/impl/export/format.hpp"
#include "isomer/impl/import/onnx/proto.hpp"
#include "isomer/impl/support/protobuf.hpp"

namespace isomer::detail {

/// The newest at which ONNX Runtime's fusions all still match, and what exporters emit by default.
inline constexpr int default_onnx_opset = 20;

/// The first few elements, for a listing.
inline std::string preview(const Tensor& tensor) {
  constexpr std::int64_t shown = 12;
  std::vector<std::string> items;
  for (std::int64_t i = 0; i < std::min(tensor.size(), shown); ++i) {
    if (!is_float(tensor.dtype())) {
      items.push_back(integer_text(tensor, i));
    } else {
      items.push_back(tensor.dtype() == DType::f64 ? cat(tensor.real(i))
                                                   : cat(static_cast<float>(tensor.real(i))));
    }
  }
  return cat(tensor.type(), " {", join(items), tensor.size() > shown ? ", ...}" : "}");
}

/// Whether the attribute, as a listing shows it, has the value that it has when left out.
inline bool is_onnx_default(std::string_view op_type, std::string_view attribute) {
  // clang-format off
  static constexpr std::string_view defaults[] = {
      "keepdims=1", "transA=0", "transB=0", "group=1", "ceil_mode=0", "count_include_pad=0", "exclusive=0",
      "reverse=0", "largest=1", "upper=1", "is_causal=0", R"(mode="constant")", R"(mode="DCR")", R"(mode="nearest")",
      R"(approximate="none")", R"(coordinate_transformation_mode="half_pixel")", "Gemm alpha=1", "Gemm beta=1",
      "Elu alpha=1", "HardSigmoid beta=0.5", "LRN bias=1", "LRN beta=0.75", "Flatten axis=1", "Gather axis=0",
      "GatherElements axis=0", "ScatterElements axis=0", "Split axis=0", "ArgMax axis=0", "ArgMin axis=0",
      "Softmax axis=-1", "LogSoftmax axis=-1", "TopK axis=-1", "LayerNormalization axis=-1", "RMSNormalization axis=-1"};
  // clang-format on
  return std::ranges::count(defaults, attribute) +
             std::ranges::count(defaults, cat(op_type, ' ', attribute)) >
         0;
}

/// Values are named last, when it is known which of them are outputs.
struct OnnxBuilder {
  struct Value {
    std::string name = {};
    std::shared_ptr<const Tensor> data = {};  ///< Of an initializer.
    bool computed = false;
  };

  struct Step;

  struct Typed {
    OnnxValue value;
    Type type;
  };

  /// The graph in an attribute.
  struct Subgraph {
    std::string_view attribute;
    std::vector<Typed> inputs = {};
    std::vector<Step> steps = {};
    std::vector<Typed> outputs = {};
  };

  struct Step {
    std::string op_type;  ///< After its domain and a dot, if that is not ONNX's own.
    std::vector<OnnxValue> inputs;
    std::vector<OnnxValue> outputs = {};
    std::string fields = {};  ///< The rest of the NodeProto, encoded.
    std::string text = {};    ///< The same for people.
    /// Of an opaque node, which is written from this; `fields` then only tells such nodes apart.
    std::shared_ptr<const Foreign> foreign = {};
    std::vector<Subgraph> subgraphs = {};

    void take_attributes_of(const Step& other) {
      fields += other.fields;
      text += (text.empty() || other.text.empty() ? "" : ", ") + other.text;
    }

    void set(const OnnxNode::Attributes& attributes) {
      protobuf::Writer encoded;
      for (const OnnxAttribute& attribute : attributes) encoded.bytes(5, attribute.encoded());
      fields = encoded.take();
      text = join(attributes, ", ", [](const OnnxAttribute& each) { return each.text(); });
    }
  };

  int opset = default_onnx_opset;
  Spellings spellings = {};
  std::vector<Value> values = {};
  std::vector<Step> steps = {};

  Value& operator[](OnnxValue value) { return values[static_cast<std::size_t>(value.id)]; }

  OnnxValue add(Value value) {
    values.push_back(std::move(value));
    return {static_cast<int>(values.size()) - 1};
  }

  /// Isomer has an operator for each result of a node with several, and those share one node here.
  const std::vector<OnnxValue>& add(Step step, std::size_t outputs) {
    for (std::size_t i = outputs > 1 && step.subgraphs.empty() ? steps.size() : 0; i-- > 0;) {
      const Step& other = steps[i];
      if (other.outputs.size() == outputs && other.op_type == step.op_type && other.fields == step.fields &&
          std::ranges::equal(other.inputs, step.inputs,
                             [&](OnnxValue a, OnnxValue b) { return is_same(a, b); })) {
        return other.outputs;
      }
    }
    while (step.outputs.size() < outputs) step.outputs.push_back(add({.computed = true}));
    return steps.emplace_back(std::move(step)).outputs;
  }

  /// Null unless it is an initializer.
  const Tensor* data_of(OnnxValue value) const {
    return values[static_cast<std::size_t>(value.id)].data.get();
  }
  bool is_zero(OnnxValue value) const {
    return data_of(value) != nullptr && *data_of(value) == Tensor(data_of(value)->type());
  }

  /// Null unless a step of that kind makes the value. Adding a step moves the others.
  const Step* maker_of(OnnxValue value, std::string_view op_type) const {
    const auto makes = [&](const Step& step) {
      return step.outputs.front() == value && step.op_type == op_type;
    };
    const auto found = std::find_if(steps.rbegin(), steps.rend(), makes);
    return found == steps.rend() ? nullptr : &*found;
  }

 private:
  bool is_same(OnnxValue a, OnnxValue b) {
    return a == b || (a && b && (*this)[a].data && (*this)[b].data && *(*this)[a].data == *(*this)[b].data);
  }
};

inline const Spellings& spellings_of(const OnnxNode& node) { return builder_of(node).spellings; }

}  // namespace isomer::detail
