#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/export/onnx/lowerings.hpp"

namespace isomer {

OnnxAttribute::OnnxAttribute(std::string_view name, const Attribute& value) : text_(detail::cat(name, '=')) {
  detail::protobuf::Writer message;
  message.bytes(1, name);
  if (value.kind() == Attribute::Kind::real) {
    const auto real = static_cast<float>(value.as<double>());
    message.single(2, real).integer(type_field, 1);
    text_ += detail::cat(real);
  } else if (value.kind() == Attribute::Kind::ints) {
    for (const Int item : value.as<Ints>()) message.integer(8, item.value());
    message.integer(type_field, 7);
    text_ += to_string(value);
  } else {
    const bool is_flag = value.kind() == Attribute::Kind::flag;
    const bool is_dtype = value.kind() == Attribute::Kind::dtype;
    const std::int64_t number = is_flag    ? std::int64_t{value.as<bool>()}
                                : is_dtype ? detail::onnx_import::code_of(value.as<DType>())
                                           : value.as<std::int64_t>();
    message.integer(3, number).integer(type_field, 2);
    text_ += is_dtype ? to_string(value) : detail::cat(number);
  }
  encoded_ = message.take();
}

OnnxAttribute::OnnxAttribute(std::string_view name, const char* value)
    : text_(detail::cat(name, "=\"", value, '"')) {
  detail::protobuf::Writer message;
  message.bytes(1, name).bytes(4, value).integer(type_field, 3);
  encoded_ = message.take();
}

OnnxAttribute::OnnxAttribute(std::string_view name, const Tensor& value)
    : text_(detail::cat(name, '=', detail::preview(value))) {
  detail::protobuf::Writer message;
  message.bytes(1, name).message(5, detail::onnx_import::tensor_message(value, "")).integer(type_field, 4);
  encoded_ = message.take();
}

int OnnxNode::opset() const { return builder_.opset; }

std::vector<OnnxValue> OnnxNode::emit_many(std::string_view op_type, std::vector<OnnxValue> inputs,
                                           Attributes attributes, std::size_t outputs) {
  if (detail::has(builder_.spellings, detail::spelling::implied_values)) {
    std::erase_if(attributes,
                  [&](const OnnxAttribute& each) { return detail::is_onnx_default(op_type, each.text()); });
  }
  detail::OnnxBuilder::Step step{std::string(op_type), std::move(inputs)};
  step.set(attributes);
  return builder_.add(std::move(step), outputs);
}

OnnxValue OnnxNode::constant(Tensor data) {
  return builder_.add({.data = std::make_shared<const Tensor>(std::move(data))});
}

OnnxValue OnnxNode::number(double value, DType of) { return constant(detail::single_value(value, of)); }

OnnxValue OnnxNode::list(const Ints& items) {
  Tensor data(Type{DType::i64, {items.size()}});
  for (std::int64_t i = 0; const Int item : items) data.set_integer(i++, item.value());
  return constant(std::move(data));
}

void lower_to_onnx(const Operator& op, const char* op_type) {
  detail::onnx_lowerings().emplace_back(op, op_type);
}

void lower_to_onnx(const Operator& op, OnnxValue (*lowering)(OnnxNode&)) {
  detail::onnx_lowerings().emplace_back(op, lowering);
}

}  // namespace isomer
