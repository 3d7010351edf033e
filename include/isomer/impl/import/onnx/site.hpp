#pragma once

// One ONNX node as its translation sees it, and the values that must be known to translate it.

#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/impl/import/onnx/value.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/impl/support/npz.hpp"

namespace isomer::detail::onnx_import {

/// Ends the import, where any other Error only makes a node opaque.
class MissingInput : public Error {
 public:
  using Error::Error;
};

/// Computes shapes, axes and the like from constants and from the inputs that the user gave.
class Folder {
 public:
  Folder(const Graph& graph, const NamedTensors& inputs) : graph_(&graph), inputs_(&inputs) {}

  /// Whether it depends on no input and no opaque node.
  bool is_constant(NodeId id) {
    while (constant_.size() <= id) {
      const Node& node = (*graph_)[static_cast<NodeId>(constant_.size())];
      bool fixed = !node.is(ops::input) && !node.is(ops::opaque);
      for (const NodeId operand : node.operands) fixed = fixed && constant_[operand];
      constant_.push_back(fixed);
    }
    return constant_[id];
  }

  const Tensor& value(NodeId id) {
    for (std::vector<NodeId> stack{id}; !stack.empty();) {
      const NodeId top = stack.back();
      const Node& node = (*graph_)[top];
      if (node.foreign) not_modelled(cat("a shape or setting that ", node.foreign->op_type, " computes"));
      for (const NodeId operand : node.operands) {
        if (!values_.contains(operand)) stack.push_back(operand);
      }
      if (stack.back() != top) continue;
      if (!values_.contains(top)) values_.emplace(top, compute(node));
      stack.pop_back();
    }
    return values_.at(id);
  }

 private:
  static constexpr std::int64_t max_work = 1 << 20;

  /// Each step is rounded to its dtype, as a backend's would be.
  Tensor compute(const Node& node) const {
    if (node.type.elements() > max_work ||
        graph_->with_call(node, [](const Call& call) { return call.work(); }) > max_work) {
      not_modelled("a shape or setting that comes from so large a tensor");
    }
    if (node.is(ops::input)) {
      if (const Tensor* given = find_tensor(*inputs_, node.name)) return *given;
      throw MissingInput(cat("it needs the value of input '", node.name, "'; give it in cmp.raw_input"));
    }
    std::array<Numbers, max_operands> numbers;
    std::vector<const Numbers*> operands;
    for (const NodeId operand : node.operands) {
      operands.push_back(&(numbers.at(operands.size()) = to_numbers(values_.at(operand))));
    }
    const Numbers result = evaluate_node(*graph_, node, operands);
    for (const Number& number : flat(result)) {
      if (number.trust() >= Trust::undetermined) not_modelled("a shape or setting that has no defined value");
    }
    return to_tensor(result, node.type.dtype);
  }

  const Graph* graph_;
  const NamedTensors* inputs_;
  std::vector<bool> constant_;
  std::map<NodeId, Tensor> values_;
};

/// It notes what the translation reads. An input or attribute that is never read may change the result, so
/// `finish` then refuses the translation.
class Site {
 public:
  Site(const NodeProto& node, std::int64_t version, Values inputs, Graph& into, Folder& folder)
      : graph(&into), opset(version), node_(&node), inputs_(std::move(inputs)), folder_(&folder) {}

  Graph* graph;
  std::int64_t opset;
  /// For the translations that serve several operators.
  const Operator* op = nullptr;
  /// Adds the nodes of a graph in an attribute, given its inputs, and returns its outputs.
  std::function<Values(const Message& graph, const Values& inputs)> import_graph;

  bool is(std::string_view op_type) const { return node_->op_type == op_type; }
  int output_count() const { return static_cast<int>(node_->outputs.size()); }
  void give(Value result) { results_.push_back(result); }

  Value optional(int i) {
    if (i >= std::ssize(inputs_)) return {};
    read_inputs_.push_back(i);
    return inputs_[static_cast<std::size_t>(i)];
  }

  Value input(int i = 0) {
    const Value value = optional(i);
    if (!value) throw Error(cat("its input ", i, " is missing"));
    return value;
  }

  Values all_inputs() {
    input();
    return inputs_from(0);
  }

  Values inputs_from(int first) {
    Values values;
    while (first < std::ssize(inputs_)) values.push_back(input(first++));
    return values;
  }

  Values subgraph(std::string_view name, const Values& inputs) {
    return import_graph(attribute(name, AttributeKind::graph).message(AttributeField::graph), inputs);
  }

  bool is_constant(Value value) { return folder_->is_constant(value.id); }
  const Tensor& value_of(Value value) { return folder_->value(value.id); }
  const Tensor& known(int i) { return value_of(input(i)); }

  const Tensor& known_number(int i) {
    require(input(i).elements() == 1, "an input must be a single number");
    return known(i);
  }

  List known_list(int i) {
    const Tensor& data = known(i);
    List result;
    for (std::int64_t k = 0; k < data.size(); ++k) result.push_back(data.integer(k));
    return result;
  }

  /// An empty message if it is not given.
  Message attribute(std::string_view name, int kind) {
    read_attributes_.push_back(name);
    Message found = node_->attribute(name);
    if (found.integer(AttributeField::kind, kind) != kind)
      throw Error(cat("its attribute '", name, "' has the wrong type"));
    return found;
  }

  bool has(std::string_view name) const { return !node_->attribute(name).fields().empty(); }
  /// For an attribute that cannot change the result here.
  void ignore(std::string_view name) { read_attributes_.push_back(name); }

  Int integer(std::string_view name) {
    if (!has(name)) throw Error(cat("its attribute '", name, "' is missing"));
    return attribute(name, AttributeKind::integer).integer(AttributeField::integer);
  }
  Int integer(std::string_view name, Int otherwise) { return has(name) ? integer(name) : otherwise; }
  bool flag(std::string_view name, bool otherwise = false) {
    return has(name) ? integer(name).value() != 0 : otherwise;
  }
  int axis(Int otherwise, int rank) { return normal_axis(integer("axis", otherwise), rank); }
  DType dtype(std::string_view name, DType otherwise) {
    return has(name) ? dtype_of_code(integer(name).value()) : otherwise;
  }

  double real(std::string_view name, float otherwise) {
    return has(name) ? attribute(name, AttributeKind::real).single(AttributeField::real) : otherwise;
  }

  std::string_view text(std::string_view name, std::string_view otherwise = {}) {
    return has(name) ? attribute(name, AttributeKind::text).bytes(AttributeField::text) : otherwise;
  }

  /// The position of the attribute's value among `choices`, of which the first is the default.
  int choice(std::string_view name, std::initializer_list<std::string_view> choices) {
    const std::string_view value = text(name, *choices.begin());
    const auto* const found = std::ranges::find(choices, value);
    if (found == choices.end()) not_modelled(cat(name, '=', value));
    return static_cast<int>(found - choices.begin());
  }

  List list(std::string_view name) {
    return attribute(name, AttributeKind::integers).all_scalars(AttributeField::integers);
  }

  /// What older opsets give as an attribute and newer ones as input `i`.
  List list(std::string_view name, int i) { return optional(i) ? known_list(i) : list(name); }

  Tensor reals(std::string_view name) {
    const List bits =
        attribute(name, AttributeKind::reals).all_scalars(AttributeField::reals, protobuf::Wire::fixed32);
    return tensor_of_bits({DType::f32, {bits.size()}}, bits);
  }

  Tensor tensor(std::string_view name) {
    return read_tensor(attribute(name, AttributeKind::tensor).message(AttributeField::tensor));
  }

  /// The results, in the order of the node's outputs.
  Values finish() {
    for (const std::string_view bytes : node_->attributes) {
      const std::string_view name = Message(bytes).bytes(AttributeField::name);
      if (std::ranges::find(read_attributes_, name) == read_attributes_.end())
        not_modelled(cat("its attribute '", name, "'"));
    }
    for (const int i : read_inputs_) inputs_[static_cast<std::size_t>(i)] = {};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (inputs_[i]) not_modelled(cat("its input ", i));
    }
    return std::move(results_);
  }

 private:
  const NodeProto* node_;
  Values inputs_;
  Folder* folder_;
  std::vector<int> read_inputs_;
  Names read_attributes_;
  Values results_;
};

/// A row of the table of ONNX operators.
struct Translation {
  std::string_view op_type;
  void (*translate)(Site&);
  const Operator* op = nullptr;
};

}  // namespace isomer::detail::onnx_import
