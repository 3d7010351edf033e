#pragma once

// The bodies of a branch or a loop, as graphs of their own. A body holds the nodes that nothing else needs,
// so that a compiler meets real work inside it, and values from outside beside that.

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "isomer/ir/graph.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

struct Body {
  /// Its inputs are the state, if the node has one; a row of each of `sliced`; and then `captured`. It has
  /// one output.
  Graph graph;
  std::vector<NodeId> sliced;
  std::vector<NodeId> captured;
};

inline bool is_control(const Operator& op) { return op.traits.role == OperatorRole::control; }
inline bool has_state(const Operator& op) { return &op == &ops::affine_loop || &op == &ops::affine_scan; }

class BodyMaker {
 public:
  BodyMaker(const Graph& outer, const Node& control)
      : outer_(&outer), control_(&control), uses_(outer.size()) {
    for (const Node& node : outer.nodes()) {
      for (const NodeId operand : node.operands) ++uses_[operand];
    }
    for (const Output& output : outer.outputs()) ++uses_[output.node];
  }

  Body branch(std::size_t which) && {
    const Value result{control_->operands[which], Role::whole};
    sink(result);
    return finish(copy_inside().at(result));
  }

  Body step() && {
    const std::vector<NodeId>& operands = control_->operands;
    if (!has_state(*control_->op)) {
      sink({operands[0], Role::row});
      return finish(without_row_axis(copy_inside().at({operands[0], Role::row})));
    }
    const Value factor{operands[1], Role::whole};
    const Value terms{operands[2], control_->is(ops::affine_scan) ? Role::row : Role::whole};
    sink(terms);
    sink(factor);
    Graph& graph = body_.graph;
    NodeId state = graph.input(outer_->type(operands[0]));
    const std::map<Value, NodeId> places = copy_inside();
    if ((*control_)["mirrored"].as<bool>())
      state = graph.add(ops::flip, {state}, {graph.type(state).rank() - 1});
    state = graph.add(ops::mul, {state, places.at(factor)});
    const NodeId term = terms.second == Role::row ? without_row_axis(places.at(terms)) : places.at(terms);
    return finish(graph.add(ops::add, {state, term}));
  }

 private:
  /// A row keeps its first axis, with the size 1, so that no attribute changes.
  enum class Role : std::uint8_t { whole, row };

  using Value = std::pair<NodeId, Role>;

  struct Need {
    int uses = 0;
    bool is_inside = false;
  };

  /// From the last node back, so that all the users of a node have been seen.
  void sink(Value root) {
    ++needs_[root].uses;
    for (auto each = needs_.end(); each != needs_.begin();) {
      const auto [id, role] = (--each)->first;
      const Node& node = (*outer_)[id];
      if (each->second.is_inside || each->second.uses < uses_[id] || node.is_leaf() || node.foreign ||
          (role == Role::row && !works_by_rows(node)))
        continue;
      each->second.is_inside = true;
      for (std::size_t i = 0; i < node.operands.size(); ++i)
        ++needs_[{node.operands[i], role_of(node, i, role)}].uses;
    }
  }

  Role role_of(const Node& user, std::size_t operand, Role of_user) const {
    const Type& type = outer_->type(user.operands[operand]);
    if (of_user == Role::whole || !user.op->is_elementwise()) return operand == 0 ? of_user : Role::whole;
    return type.rank() == user.type.rank() && type.shape[0] == user.type.shape[0] ? Role::row : Role::whole;
  }

  /// Whether each row of its result comes from that row of its first operand, or of all if it is elementwise.
  bool works_by_rows(const Node& node) const {
    if (node.op->is_elementwise()) return true;
    if (node.is(ops::matmul) || node.is(ops::linear))
      return outer_->type(node.operands[0]).rank() > 1 && outer_->type(node.operands[1]).rank() <= 2;
    if (node.is(ops::conv) || node.is(ops::conv_bias) || node.is(ops::max_pool) || node.is(ops::avg_pool))
      return true;
    if (node.operands.size() != 1 || node.attributes.empty() || !ops::standard().contains(*node.op))
      return false;
    const std::string_view name = node.op->attributes[0].name;
    if (name == "perm") return node.attributes[0].as<Ints>()[0] == 0;
    if (name == "axes") return node.attributes[0].as<Ints>()[0] > 0;
    return name == "axis" && !node.is(ops::full_of_size) && node.attributes[0].as<Int>() > 0;
  }

  std::map<Value, NodeId> copy_inside() {
    Graph& graph = body_.graph;
    std::map<Value, NodeId> places;
    for (const Role role : {Role::row, Role::whole}) {
      for (const auto& [value, need] : needs_) {
        const Type& type = outer_->type(value.first);
        if (value.second != role || need.is_inside || (*outer_)[value.first].is(ops::scalar)) continue;
        (role == Role::row ? body_.sliced : body_.captured).push_back(value.first);
        places[value] = graph.input({type.dtype, role == Role::row ? type.shape.without(0) : type.shape});
      }
    }
    for (const auto& [value, need] : needs_) {
      if (places.contains(value)) {
        if (value.second == Role::row) places[value] = graph.add(ops::unsqueeze, {places[value]}, {0});
        continue;
      }
      const Node& node = (*outer_)[value.first];
      std::vector<NodeId> operands;
      for (const NodeId operand : node.operands)
        operands.push_back(places.at({operand, role_of(node, operands.size(), value.second)}));
      places[value] = graph.add(*node.op, std::move(operands), node.attributes);
    }
    return places;
  }

  NodeId without_row_axis(NodeId row) {
    const Node& node = body_.graph[row];
    const bool is_as_given = node.is(ops::unsqueeze) && node["axis"].as<Int>() == 0;
    return is_as_given ? node.operands[0] : body_.graph.add(ops::squeeze, {row}, {0});
  }

  Body finish(NodeId result) {
    body_.graph.output(result);
    return std::move(body_);
  }

  const Graph* outer_;
  const Node* control_;
  std::vector<int> uses_;
  std::map<Value, Need> needs_;
  Body body_;
};

/// Of an `if_else`, the branch that is taken and then the other. Of a loop, a scan or a map, its step.
inline std::vector<Body> bodies_of(const Graph& graph, const Node& control) {
  std::vector<Body> bodies;
  if (!control.is(ops::if_else)) bodies.push_back(BodyMaker(graph, control).step());
  for (std::size_t which = 0; control.is(ops::if_else) && which < 2; ++which)
    bodies.push_back(BodyMaker(graph, control).branch(which));
  return bodies;
}

}  // namespace isomer::detail
