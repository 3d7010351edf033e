#pragma once

// ONNX's branches and loops. Loops are unrolled, so their length must be known from constants and given
// inputs.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "isomer/impl/import/onnx/site.hpp"

namespace isomer::detail::onnx_import {

inline constexpr NodeId most_unrolled_nodes = 20'000;
inline constexpr std::int64_t most_unrolled_steps = 2'000;

/// An input that was not given leaves the node opaque, since a backend can still run it.
inline std::int64_t decision(Site& node, Value value) {
  require(value.elements() == 1, "a condition or a count must be a single number");
  try {
    return node.value_of(value).integer(0);
  } catch (const MissingInput& error) {
    throw Error(error.what());
  }
}

/// Such a node may be undefined in the branch that is not taken, which the reference would hold against both.
inline bool may_trap(const Node& node) {
  return node.op->traits.role == OperatorRole::indexed ||
         (is_integer(node.type.dtype) && node.op->domain != nullptr && !node.is(ops::cast));
}

/// With both branches if they can stand side by side, and otherwise with the one that the inputs choose.
inline void branch(Site& node) {
  const Value condition = node.input();
  for (const char* name : {"then_branch", "else_branch"}) node.ignore(name);
  Values results;
  try {
    require(!node.is_constant(condition), "it is decided");
    const NodeId first = node.graph->size();
    const Values taken = node.subgraph("then_branch", {});
    const Values other = node.subgraph("else_branch", {});
    require(
        taken.size() == other.size() && std::ranges::none_of(node.graph->nodes().subspan(first), may_trap),
        "its branches cannot stand side by side");
    for (std::size_t i = 0; i < taken.size(); ++i)
      results.push_back(make(ops::if_else, {taken[i], other[i], reshape(condition, {})}));
  } catch (const Error&) {
    results = node.subgraph(decision(node, condition) != 0 ? "then_branch" : "else_branch", {});
  }
  for (const Value result : results) node.give(result);
}

/// The states of a loop or scan, and the other results of each step.
class Unrolling {
 public:
  Unrolling(Site& node, Values states)
      : node_(&node), first_node_(node.graph->size()), states_(std::move(states)) {}

  /// The body takes `before`, the states and `after`. Its first `leading` results are returned.
  Values step(Values before, const Values& after, std::ptrdiff_t leading) {
    if (++steps_ > most_unrolled_steps || node_->graph->size() - first_node_ > most_unrolled_nodes)
      not_modelled("so long a loop");
    before.insert(before.end(), states_.begin(), states_.end());
    before.insert(before.end(), after.begin(), after.end());
    const Values results = node_->subgraph("body", before);
    require(std::ssize(results) >= leading + std::ssize(states_), "its body has too few outputs");
    const auto rows = results.begin() + leading + std::ssize(states_);
    states_.assign(results.begin() + leading, rows);
    rows_.resize(static_cast<std::size_t>(results.end() - rows));
    for (auto row = rows; Values& earlier : rows_) earlier.push_back(*row++);
    return {results.begin(), results.begin() + leading};
  }

  /// The rows of each result are stacked along its entry of `axes`, from the last if it has one in
  /// `backward`.
  void give(const List& axes, const List& backward) {
    node_->ignore("body");
    for (const Value state : states_) node_->give(state);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const int axis = normal_axis(i < axes.size() ? axes[i] : 0, rows_[i].front().rank() + 1);
      if (i < backward.size() && backward[i] != 0) std::ranges::reverse(rows_[i]);
      for (Value& row : rows_[i]) row = unsqueeze(row, axis);
      node_->give(concat(rows_[i], axis));
    }
  }

 private:
  Site* node_;
  NodeId first_node_;
  std::int64_t steps_ = 0;
  Values states_;
  std::vector<Values> rows_;
};

inline void loop(Site& node) {
  const std::int64_t count = node.optional(0) ? decision(node, node.input(0)) : INT64_MAX;
  const bool has_condition = static_cast<bool>(node.optional(1));
  Value goes_on = has_condition ? node.input(1) : scalar(node.graph, 1, DType::boolean);
  Unrolling unrolling(node, node.inputs_from(2));
  for (std::int64_t i = 0; i < count && decision(node, goes_on) != 0; ++i) {
    goes_on =
        unrolling.step({scalar(node.graph, static_cast<double>(i), DType::i64), goes_on}, {}, 1).front();
    if (!has_condition && decision(node, goes_on) == 0)
      not_modelled("a condition that backends heed and ONNX does not");
  }
  unrolling.give({}, {});
}

inline void scan(Site& node) {
  if (node.opset < 9) not_modelled("the batches of opset 8");
  Values states = node.all_inputs();
  const std::int64_t count = node.integer("num_scan_inputs").value();
  require(count > 0 && count <= std::ssize(states), "num_scan_inputs is out of range");
  const Values scanned(states.end() - count, states.end());
  states.resize(states.size() - scanned.size());
  List axes = node.list("scan_input_axes");
  List backward = node.list("scan_input_directions");
  axes.resize(scanned.size());
  backward.resize(scanned.size());
  const Int length = scanned[0].dim(normal_axis(axes[0], scanned[0].rank()));
  Unrolling unrolling(node, std::move(states));
  for (Int step = 0; step < length; step += 1) {
    Values rows;
    for (std::size_t i = 0; i < scanned.size(); ++i)
      rows.push_back(pick(scanned[i], normal_axis(axes[i], scanned[i].rank()),
                          backward[i] != 0 ? length - 1 - step : step));
    unrolling.step({}, rows, 0);
  }
  unrolling.give(node.list("scan_output_axes"), node.list("scan_output_directions"));
}

}  // namespace isomer::detail::onnx_import
