#pragma once

// A trial opened up for editing. Any edit is allowed; `realise` says whether the result is a graph.

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "isomer/impl/graph/copying.hpp"
#include "isomer/impl/triage/examiner.hpp"

namespace isomer::detail {

struct EditableTrial {
  /// An input's `data` is its value.
  std::vector<Node> nodes;
  /// `updates` is the input's node here, not its position.
  std::vector<Output> outputs;

  explicit EditableTrial(const Trial& trial)
      : nodes(trial.graph.nodes().begin(), trial.graph.nodes().end()),
        outputs(trial.graph.outputs().begin(), trial.graph.outputs().end()) {
    for (std::size_t i = 0; const NodeId input : trial.graph.inputs())
      nodes[input].data = std::make_shared<const Tensor>(trial.inputs[i++]);
    for (Output& output : outputs) {
      if (output.updates) output.updates = trial.graph.inputs()[static_cast<std::size_t>(*output.updates)];
    }
  }

  void make_input(NodeId id, Tensor value) {
    const Type type = value.type();
    nodes[id] = {.op = &ops::input,
                 .attributes = {type, Ints{}},
                 .type = type,
                 .data = std::make_shared<const Tensor>(std::move(value))};
  }

  /// Of an input or constant; its type may change.
  void set_value(NodeId id, Tensor value) {
    nodes[id].attributes[0] = nodes[id].type = value.type();
    nodes[id].data = std::make_shared<const Tensor>(std::move(value));
  }

  /// An input stays one, and any other node becomes a constant.
  void set_leaf(NodeId id, Tensor value) {
    if (!nodes[id].is(ops::input)) nodes[id] = {.op = &ops::constant, .attributes = {value.type()}};
    set_value(id, std::move(value));
  }

  void redirect(NodeId from, NodeId to) {
    for (Node& node : nodes) std::ranges::replace(node.operands, from, to);
    for (Output& output : outputs) output.node = output.node == from ? to : output.node;
  }

  /// Without dead nodes and unused inputs, and with plain names.
  std::optional<Trial> realise() const {
    Trial trial;
    const std::optional<Places> places =
        copy_nodes(nodes, live(), [&](NodeId, Node node) -> std::optional<NodeId> {
          if (!trial.graph.infer(node)) return std::nullopt;
          if (node.is(ops::input)) trial.inputs.push_back(*std::exchange(node.data, nullptr));
          if (node.is(ops::input)) node.name.clear();
          return trial.graph.add(std::move(node));
        });
    if (!places) return std::nullopt;
    for (const Output& output : outputs) {
      std::optional<int> position;
      if (output.updates) {
        const NodeId input = (*places)[static_cast<std::size_t>(*output.updates)];
        if (trial.graph.type(input) != trial.graph.type((*places)[output.node])) return std::nullopt;
        position =
            static_cast<int>(std::ranges::find(trial.graph.inputs(), input) - trial.graph.inputs().begin());
      }
      trial.graph.output((*places)[output.node], {}, position);
    }
    return trial;
  }

 private:
  std::vector<bool> live() const {
    Skeleton skeleton;
    for (const Node& node : nodes) skeleton.add_vertex(node.operands);
    std::vector<NodeId> ends;
    for (const Output& output : outputs) {
      ends.push_back(output.node);
      if (output.updates) ends.push_back(static_cast<NodeId>(*output.updates));
    }
    return upstream_of(skeleton, ends);
  }
};

}  // namespace isomer::detail
