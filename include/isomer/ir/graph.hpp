#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "isomer/ir/edges.hpp"
#include "isomer/ir/leaves.hpp"
#include "isomer/ir/operator.hpp"

namespace isomer {

/// An imported operator that Isomer lacks, kept so that it can be written back.
struct Foreign {
  std::string op_type;
  std::string description;  ///< The importer's own encoding.
};

struct Node {
  const Operator* op = nullptr;
  std::vector<NodeId> operands = {};
  std::vector<Attribute> attributes = {};
  Type type = {};
  std::string name = {};                        ///< Users' text. Inputs have one; other nodes may.
  std::shared_ptr<const Tensor> data = {};      ///< Of a constant.
  std::shared_ptr<const Foreign> foreign = {};  ///< Of an opaque node.

  bool is(const Operator& other) const { return op == &other; }
  /// An input, a constant or a scalar: what a count of operators leaves out.
  bool is_leaf() const { return is(ops::input) || is(ops::constant) || is(ops::scalar); }
  const Attribute& operator[](std::string_view attribute) const {
    return attributes[op->attributes.position(attribute)];
  }
};

struct Output {
  NodeId node = 0;
  std::string name = {};
  /// The position of an input of the same type that takes this value in place, once all outputs are
  /// computed. Frameworks with no in-place updates ignore it.
  std::optional<int> updates = {};
};

/// A well-typed graph of tensor operators. Boost.Graph's algorithms take it, with an edge from each operand
/// to its user.
class Graph : public detail::bgl::Adjacency {
 public:
  NodeId input(const Type& type, std::string name = {}, const Ints& layout = {}) {
    return add({.op = &ops::input, .attributes = {type, layout}, .name = std::move(name)});
  }

  NodeId constant(Tensor data, std::string name = {}) {
    const Type type = data.type();
    return add({.op = &ops::constant,
                .attributes = {type},
                .name = std::move(name),
                .data = std::make_shared<const Tensor>(std::move(data))});
  }

  NodeId scalar(double value, DType dtype) { return add(ops::scalar, {}, {value, dtype}); }

  NodeId add(const Operator& op, std::vector<NodeId> operands, std::vector<Attribute> attributes = {}) {
    return add({.op = &op, .operands = std::move(operands), .attributes = std::move(attributes)});
  }

  /// Infers the node's type. Throws, naming the operator and the reason, if it has none.
  NodeId add(Node node) {
    const Inferred type = infer(node);
    if (!type) fail(node, type.reason());
    node.type = *type;
    detail::checked_elements(node.type);
    if (node.is(ops::constant) && (!node.data || node.data->type() != node.type))
      fail(node, "its data does not fit its type");
    for (int i = 0; Attribute& attribute : node.attributes) {
      if (node.op->attributes[i++].kind == Attribute::Kind::real) attribute = attribute.as<double>();
    }
    const auto id = static_cast<NodeId>(nodes_.size());
    if (node.is(ops::input)) {
      if (node.name.empty()) node.name = detail::cat('x', inputs_.size());
      inputs_.push_back(id);
    }
    add_vertex(node.operands);
    nodes_.push_back(std::move(node));
    source_.reset();
    return id;
  }

  void output(NodeId node, std::string name = {}, std::optional<int> updates = {}) {
    if (node >= size()) throw Error(detail::cat("an output names node ", node, ", which does not exist"));
    if (updates && (*updates < 0 || *updates >= std::ssize(inputs_) ||
                    type(inputs_[static_cast<std::size_t>(*updates)]) != type(node))) {
      throw Error("an output can only update an input of its own type");
    }
    outputs_.push_back({node, name.empty() ? detail::cat('y', outputs_.size()) : std::move(name), updates});
    source_.reset();
  }

  /// The ONNX model that this graph was imported from, which ONNX backends run in its place. Empty for any
  /// other graph, and after any change.
  std::string_view source() const { return source_ ? *source_ : std::string_view(); }
  void set_source(std::string model) { source_ = std::make_shared<const std::string>(std::move(model)); }

  /// The type that `node` would have here, without adding it.
  Inferred infer(const Node& node) const {
    if (std::ranges::any_of(node.operands, [&](NodeId operand) { return operand >= size(); })) {
      return Mismatch{"an operand does not come before it"};
    }
    return with_call(node, [](const Call& call) { return call.infer(); });
  }

  /// Passes `use` the node as its operator's functions see it.
  template <std::invocable<const Call&> Use>
  std::invoke_result_t<Use, const Call&> with_call(const Node& node, Use use) const {
    std::array<const Type*, max_operands + 1> types{};
    const std::size_t count = std::min(node.operands.size(), types.size());
    for (std::size_t i = 0; i < count; ++i) types[i] = &type(node.operands[i]);
    return use(Call(*node.op, std::span(types).first(count), node.attributes, &node.type));
  }

  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  const Type& type(NodeId id) const { return nodes_[id].type; }
  std::span<const Node> nodes() const { return nodes_; }
  std::span<const NodeId> inputs() const { return inputs_; }
  std::span<const Output> outputs() const { return outputs_; }

  int operator_count() const {
    return static_cast<int>(std::ranges::count_if(nodes_, [](const Node& node) { return !node.is_leaf(); }));
  }

 private:
  [[noreturn]] void fail(const Node& node, std::string_view reason) const {
    const std::string operands =
        detail::join(node.operands, ", ", [&](NodeId id) { return id < size() ? to_string(type(id)) : "?"; });
    throw Error(detail::cat(node.op->name, '(', operands,
                            node.attributes.empty() || operands.empty() ? "" : "; ",
                            detail::join(node.attributes), ") is not valid: ", reason));
  }

  std::vector<Node> nodes_;
  std::vector<NodeId> inputs_;
  std::vector<Output> outputs_;
  std::shared_ptr<const std::string> source_;
};

namespace detail {

inline std::string first_elements(const Tensor& tensor) {
  constexpr std::int64_t most_shown = 6;
  std::vector<std::string> items;
  for (std::int64_t i = 0; i < std::min(tensor.size(), most_shown); ++i)
    items.push_back(is_float(tensor.dtype()) ? digits_of(tensor.real(i), 8) : integer_text(tensor, i));
  return join(items) + (tensor.size() > most_shown ? ", ..." : "");
}

/// The reference's and a backend's first check: one tensor an input, of the input's type.
inline void check_inputs(const Graph& graph, const Tensors& inputs) {
  if (inputs.size() != graph.inputs().size()) {
    throw Error(
        detail::cat("the graph has ", graph.inputs().size(), " inputs, but ", inputs.size(), " were given"));
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Node& node = graph[graph.inputs()[i]];
    if (inputs[i].type() != node.type) {
      throw Error(detail::cat("input '", node.name, "' must be ", node.type, ", not ", inputs[i].type()));
    }
  }
}

}  // namespace detail

/// One line a node, for people.
inline std::string to_string(const Graph& graph) {
  const auto value = [](NodeId id) { return detail::cat('%', id); };
  std::string text;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    std::vector<std::string> arguments;
    for (const NodeId operand : node.operands) arguments.push_back(value(operand));
    for (int i = 0; const Attribute& attribute : node.attributes) {
      const std::string_view name = node.op->attributes[i++].name;
      const bool obvious =
          attribute.kind() == Attribute::Kind::type || (name == "layout" && attribute.as<Ints>().empty());
      if (!obvious) arguments.push_back(detail::cat(name, '=', attribute));
    }
    if (node.is(ops::input)) arguments.insert(arguments.begin(), node.name);
    if (node.data) arguments.push_back(detail::first_elements(*node.data));
    text +=
        detail::cat(value(id), ": ", node.type, " = ", node.foreign ? node.foreign->op_type : node.op->name,
                    '(', detail::join(arguments), ")\n");
  }
  return text +
         detail::cat(
             "return ",
             detail::join(
                 graph.outputs(), ", ",
                 [&](const Output& output) {
                   return value(output.node) +
                          (output.updates
                               ? detail::cat(" into ",
                                             value(graph.inputs()[static_cast<std::size_t>(*output.updates)]))
                               : "");
                 }),
             '\n');
}

}  // namespace isomer
