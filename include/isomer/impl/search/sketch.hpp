#pragma once

// A graph opened for any edit, and the repairs that make it valid again.

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/impl/search/growth.hpp"

namespace isomer::detail {

/// The same kind of leaf in another type, with its values repeated or cut.
inline Node leaf_like(const Node& leaf, const Type& type) {
  if (leaf.is(ops::input)) {
    const Ints layout = type.rank() == leaf.type.rank() ? leaf["layout"].as<Ints>() : Ints{};
    return {.op = &ops::input, .attributes = {type, layout}, .type = type};
  }
  const Tensor old = leaf.data ? *leaf.data : Tensor::of({DType::f64, {}}, {leaf["value"].as<double>()});
  // No recipe would take it, and filling it could use up the memory.
  if (type.elements() > std::max<std::int64_t>(old.size(), 1 << 20)) throw OutOfRange();
  Tensor data(type);
  for (std::int64_t i = 0; i < data.size(); ++i)
    data.set_real(i, old.size() > 0 ? old.real(i % old.size()) : 1);
  if (type.rank() == 0) return {.op = &ops::scalar, .attributes = {data.real(0), type.dtype}, .type = type};
  return {.op = &ops::constant,
          .attributes = {type},
          .type = type,
          .data = std::make_shared<const Tensor>(std::move(data))};
}

/// Nodes may come in any order, and may lack attributes, and any operand but the first. An operator's `type`
/// is what it was before the edits.
struct Sketch {
  std::vector<Node> nodes;
  std::vector<Output> outputs;   ///< `updates` is the input's node here, not its position.
  std::vector<int> first_ranks;  ///< By node, before the edits. Its users' axes count from those.

  explicit Sketch(const Graph& graph) { append(graph); }

  NodeId add(Node node) {
    first_ranks.push_back(node.type.rank());
    nodes.push_back(std::move(node));
    return static_cast<NodeId>(nodes.size() - 1);
  }

  /// With its outputs. Returns the place of its first node.
  NodeId append(const Graph& graph) {
    const auto start = static_cast<NodeId>(nodes.size());
    for (Node node : graph.nodes()) {
      for (NodeId& operand : node.operands) operand += start;
      add(std::move(node));
    }
    for (const Output& output : graph.outputs()) {
      outputs.push_back({output.node + start});
      if (output.updates)
        outputs.back().updates = graph.inputs()[static_cast<std::size_t>(*output.updates)] + start;
    }
    return start;
  }

  /// The readers of `from`, but for `to` itself, read `to`.
  void redirect(NodeId from, NodeId to) {
    for (NodeId id = 0; id < nodes.size(); ++id) {
      if (id != to) std::ranges::replace(nodes[id].operands, from, to);
    }
    for (Output& output : outputs) output.node = output.node == from ? to : output.node;
  }

  /// Changes sizes wherever they are written down.
  template <std::invocable<Int> Change>
  void resize(Change change) {
    const auto changed = [&](Shape shape) {
      for (Int& size : shape) size = change(size);
      return shape;
    };
    for (Node& node : nodes) {
      if (node.is_leaf() && changed(node.type.shape) != node.type.shape)
        node = leaf_like(node, {node.type.dtype, changed(node.type.shape)});
      for (int i = 0; Attribute& attribute : node.attributes) {
        const std::string_view name = node.op->attributes[i++].name;
        if (attribute.kind() == Attribute::Kind::ints && (name == "shape" || name == "sizes"))
          attribute = changed(attribute.as<Ints>());
      }
    }
  }
};

/// Builds what the outputs need, within the builder's recipe. A node that no longer fits its operands keeps
/// its operator, and as much else as it can.
class Repair {
 public:
  Repair(const Sketch& sketch, GraphBuilder& builder)
      : sketch_(&sketch), builder_(&builder), places_(sketch.nodes.size()) {}

  std::optional<Graph> graph() {
    std::vector<Output> outputs;
    std::vector<NodeId> ends;
    for (const Output& output : sketch_->outputs) {
      const MaybeNode placed = place(output.node);
      if (!placed) return std::nullopt;
      if (builder_->graph()[*placed].is_leaf() || std::ranges::count(ends, *placed) > 0) continue;
      outputs.push_back({*placed, {}, output.updates});
      ends.push_back(*placed);
    }
    if (outputs.empty()) return std::nullopt;
    const std::vector<bool> live = upstream_of(builder_->graph(), ends);
    Graph result;
    const Places places = *copy_nodes(builder_->graph().nodes(), live, [&](NodeId, Node node) {
      node.name.clear();
      return result.add(std::move(node));
    });
    for (const Output& output : outputs) {
      const MaybeNode input =
          output.updates ? places_[static_cast<std::size_t>(*output.updates)] : std::nullopt;
      const bool may_update = input && live[*input] && builder_->recipe.strides;
      result.output(
          places[output.node], {},
          may_update ? position_to_update(result, places[*input], places[output.node]) : std::nullopt);
    }
    return result;
  }

 private:
  static std::optional<int> position_to_update(const Graph& graph, NodeId input, NodeId value) {
    if (!graph[input].is(ops::input) || graph.type(input) != graph.type(value)) return std::nullopt;
    const auto position = static_cast<int>(std::ranges::find(graph.inputs(), input) - graph.inputs().begin());
    const bool is_taken = std::ranges::count(graph.outputs(), std::optional(position), &Output::updates) > 0;
    return is_taken ? std::nullopt : std::optional(position);
  }

  MaybeNode place(NodeId id) {
    if (places_[id]) return places_[id];
    const Node& node = sketch_->nodes[id];
    if (node.is_leaf()) return places_[id] = builder_->copy(node);
    std::vector<NodeId> operands;
    for (const NodeId operand : node.operands) {
      const MaybeNode placed = place(operand);
      if (!placed) return std::nullopt;
      operands.push_back(*placed);
    }
    if (node.op->is_elementwise()) follow_dtype(node, operands);
    const std::vector<Attribute> attributes =
        operands.empty() ? node.attributes : followed(node, builder_->type(operands[0]));
    MaybeNode placed = builder_->add(*node.op, operands, attributes);
    constexpr int tries = 6;
    for (int i = 0; i < tries && !placed && !operands.empty(); ++i)
      placed = redraw(node, operands, 2 * i < tries && !attributes.empty() ? &attributes : nullptr);
    return places_[id] = placed;
  }

  /// Leaves take the dtype that their sibling has been given.
  void follow_dtype(const Node& node, std::vector<NodeId>& operands) const {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Node& sibling = sketch_->nodes[node.operands[i]];
      const DType dtype = builder_->type(operands[i]).dtype;
      for (std::size_t k = 0; k < operands.size() && dtype != sibling.type.dtype && !sibling.is_leaf(); ++k) {
        const Node& leaf = sketch_->nodes[node.operands[k]];
        if (leaf.is_leaf() && leaf.type.dtype == sibling.type.dtype)
          operands[k] = builder_->copy(leaf_like(leaf, {dtype, leaf.type.shape})).value_or(operands[k]);
      }
    }
  }

  /// The node's attributes, where its first operand has gained or lost leading axes or elements.
  std::vector<Attribute> followed(const Node& node, const Type& first) const {
    const int gained = first.rank() - sketch_->first_ranks[node.operands[0]];
    std::vector<Attribute> attributes = node.attributes;
    for (int i = 0; Attribute& attribute : attributes) {
      const std::string_view name = node.op->attributes[i++].name;
      if (node.is(ops::reshape)) attribute = holding(attribute.as<Ints>(), first.elements());
      if (gained == 0) continue;
      // A user's operator may give these names to anything.
      if (attribute.kind() == Attribute::Kind::integer &&
          (name == "axis" || name == "first" || name == "last"))
        attribute = max(attribute.as<Int>() + gained, 0);
      if (attribute.kind() != Attribute::Kind::ints || (name != "axes" && name != "perm")) continue;
      Ints moved = name == "perm" ? Ints::range(0, std::max(gained, 0)) : Ints{};
      for (const Int axis : attribute.as<Ints>()) {
        if (axis + gained >= 0 && moved.size() < max_rank) moved.push_back(axis + gained);
      }
      attribute = moved;
    }
    return attributes;
  }

  /// The last axis that can takes up the change.
  static Shape holding(const Shape& shape, std::int64_t elements) {
    for (int axis = shape.size(); axis-- > 0 && shape.product() != elements;) {
      const std::int64_t others = shape.without(axis).product().value();
      if (others > 0 && elements % others == 0) return shape.with(axis, elements / others);
    }
    return shape;
  }

  /// With the operands that a new sample wants; and with its attributes, unless some are to be `kept`.
  MaybeNode redraw(const Node& node, std::vector<NodeId> operands, const std::vector<Attribute>* kept) const {
    Draft draft(*node.op, builder_->type(operands[0]), builder_->random, builder_->sizes(),
                builder_->recipe.dtypes);
    const auto domains = draft.complete() ? domains_of({node.op}, draft) : std::nullopt;
    if (!domains) return std::nullopt;
    operands.resize(draft.operands().size() + 1);
    for (std::size_t i = 1; const Draft::Wanted& wanted : draft.operands()) {
      const MaybeNode operand =
          i < node.operands.size()
              ? fitted(sketch_->nodes[node.operands[i]], operands[i], wanted, (*domains)[i])
              : find_operand(*builder_, wanted, (*domains)[i], false);
      if (!operand) return std::nullopt;
      operands[i++] = *operand;
    }
    return builder_->add(*node.op, std::move(operands), kept != nullptr ? *kept : draft.attributes());
  }

  MaybeNode fitted(const Node& old, NodeId placed, const Draft::Wanted& wanted, const Domain& domain) const {
    const Type type = builder_->type(placed);
    Type needed = wanted.type;
    if (wanted.fit == Fit::broadcast) {
      const bool broadcasts = broadcast(type.shape, needed.shape).has_value();
      needed.shape = broadcasts ? type.shape
                                : needed.shape.part(std::max(needed.rank() - type.rank(), 0), needed.rank());
    }
    if (type == needed) return placed;
    if (!builder_->allows(needed)) return std::nullopt;
    if (!old.is_leaf()) {
      const MaybeNode adapted = adapt(*builder_, placed, needed);
      return adapted ? adapted : builder_->input(needed);
    }
    return old.is(ops::input) || domain.is_everything() ? builder_->copy(leaf_like(old, needed))
                                                        : builder_->constant(needed, domain);
  }

  const Sketch* sketch_;
  GraphBuilder* builder_;
  std::vector<MaybeNode> places_;
};

}  // namespace isomer::detail
