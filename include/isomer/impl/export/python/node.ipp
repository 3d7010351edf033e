#pragma once

#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/export/python/node.hpp"

namespace isomer {

std::string PythonNode::spell(std::string_view pattern, const std::vector<std::string>& more) {
  std::string text;
  auto next = more.begin();
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const std::size_t close = pattern.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string_view key = pattern.substr(open + 1, close - open - 1);
    text += pattern.substr(0, open);
    text += key.empty() && next != more.end() ? *next++ : field(key);
    pattern.remove_prefix(close + 1);
  }
  return text += pattern;
}

const Node* PythonNode::source(int operand) const {
  return scope_ != nullptr ? &scope_->graph[operand_id(operand)] : nullptr;
}

std::string PythonNode::number(int operand) const {
  return detail::python_number(value(operand), dtype(operand));
}

std::string PythonNode::tensor(int operand) { return scope_ != nullptr ? mention(operand_id(operand)) : "x"; }

std::string PythonNode::shared(std::string expression) {
  if (scope_ == nullptr) return "t";
  scope_->preludes[id_].push_back(std::move(expression));
  return detail::cat('\x01', scope_->preludes[id_].size() - 1);
}

NodeId PythonNode::operand_id(int operand) const {
  return scope_->graph[id_].operands[static_cast<std::size_t>(operand)];
}

std::string PythonNode::mention(NodeId id) {
  scope_->read[id] = true;
  return scope_->names[id];
}

std::string PythonNode::field(std::string_view key) {
  if (key == ".shape") return detail::python_tuple(result().shape);
  if (key == ".dtype") return literal(result().dtype);
  if (key == "*") {
    std::vector<std::string> all;
    for (int i = 0; i < operand_count(); ++i) all.push_back(tensor(i));
    return detail::join(all);
  }
  if (key.empty() || key[0] < '0' || key[0] > '9') return literal((*this)[key]);
  const int operand = key[0] - '0';
  if (operand >= operand_count()) throw Error(detail::cat(op().name, " has no operand {", key, '}'));
  const int last = operand_count() - 1;
  const bool plain = key.ends_with('~') && is_scalar(operand) && dtype(operand) != DType::boolean &&
                     (operand == last || !is_scalar(last));
  // The frameworks read a Python integer as an int64.
  const bool overflows = plain && dtype(operand) == DType::u64 && value(operand) >= 0x1p63;
  return plain && !overflows ? number(operand) : tensor(operand);
}

std::string PythonNode::literal(const Attribute& attribute) const {
  switch (attribute.kind()) {
    case Attribute::Kind::flag:
      return attribute.as<bool>() ? "True" : "False";
    case Attribute::Kind::real:
      return detail::python_real(attribute.as<double>());
    case Attribute::Kind::ints:
      return detail::python_tuple(attribute.as<Ints>());
    case Attribute::Kind::dtype:
      return detail::cat(dialect_.dtype_prefix, attribute);
    default:
      return to_string(attribute);
  }
}

}  // namespace isomer
