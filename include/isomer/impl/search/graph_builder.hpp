#pragma once

// A graph under construction. Whatever is added here is valid and within the recipe.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "isomer/impl/graph/copying.hpp"
#include "isomer/impl/search/recipe.hpp"
#include "isomer/impl/search/values.hpp"
#include "isomer/ir/draft.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

using MaybeNode = std::optional<NodeId>;

inline bool updates_part(const Operator& op) {
  return &op == &ops::slice_update || &op == &ops::scatter || &op == &ops::scatter_add ||
         &op == &ops::dynamic_update || &op == &ops::scatter_blocks;
}

class GraphBuilder {
 public:
  GraphBuilder(const Recipe& rules, Random& choices, std::int64_t max_elements)
      : recipe(rules), random(choices), max_elements_(std::min(max_elements, rules.max_elements)) {}

  const Recipe& recipe;
  Random& random;

  const Graph& graph() const { return graph_; }
  /// A copy, as adding a node moves the others.
  Type type(NodeId id) const { return graph_.type(id); }
  int room() const { return recipe.max_nodes - operators_; }
  bool is_empty() const { return operators_ == 0; }
  std::int64_t max_elements() const { return max_elements_; }
  std::span<const std::int64_t> sizes() const { return sizes_; }

  bool is_updated(NodeId id) const {
    return std::ranges::any_of(
        graph_.nodes(), [&](const Node& node) { return updates_part(*node.op) && node.operands[0] == id; });
  }

  bool allows(const Type& type) const {
    double elements = 1;
    for (const Int size : type.shape) elements *= static_cast<double>(max(size, 1).value());
    return recipe.dtypes.contains(type.dtype) && recipe.allows_rank(type.rank()) &&
           type.rank() + 2 <= max_rank && elements <= static_cast<double>(max_elements_);
  }

  MaybeNode input(const Type& type) {
    if (!allows(type)) return std::nullopt;
    Ints layout;
    if (recipe.strides && type.rank() > 1 && random.chance(0.4)) {
      layout = Ints::range(0, type.rank());
      random.shuffle(layout);
    }
    return remember(graph_.input(type, {}, layout == Ints::range(0, type.rank()) ? Ints{} : layout), true);
  }

  MaybeNode constant(const Type& type, const Domain& domain = {}) {
    if (!allows(type)) return std::nullopt;
    if (type.rank() == 0 && random.chance(0.85))
      return scalar(special_scalar(type.dtype, domain, random), type.dtype);
    if (type.rank() == 0 || random.chance(0.85)) {
      const Style style = random.pick({Style::grid, Style::grid, Style::grid, Style::tiny, Style::ordinary});
      return remember(graph_.constant(random_tensor(type, style, domain, random)), false);
    }
    const std::vector<double> same(static_cast<std::size_t>(type.elements()),
                                   special_scalar(type.dtype, domain, random));
    return remember(graph_.constant(Tensor::of(type, same)), false);
  }

  MaybeNode scalar(double value, DType dtype) {
    const Node node{.op = &ops::scalar, .attributes = {value, dtype}};
    if (!allows({dtype, {}}) || !graph_.infer(node)) return std::nullopt;
    return remember(graph_.add(node), false);
  }

  /// An input, constant or scalar of another graph.
  MaybeNode copy(Node leaf) {
    if (!allows(leaf.type) || !graph_.infer(leaf)) return std::nullopt;
    if (leaf.is(ops::input) && !recipe.strides) leaf.attributes[1] = Ints{};
    leaf.name.clear();
    const bool reusable = leaf.is(ops::input);
    return remember(graph_.add(std::move(leaf)), reusable);
  }

  /// Nothing if the node is invalid, too large, not allowed or not supported.
  MaybeNode add(const Operator& op, std::vector<NodeId> operands, std::vector<Attribute> attributes = {}) {
    Node node{.op = &op, .operands = std::move(operands), .attributes = std::move(attributes)};
    const Inferred inferred = room() > 0 ? graph_.infer(node) : Mismatch{"the graph is full"};
    if (!inferred || !allows(*inferred)) return std::nullopt;
    node.type = *inferred;
    if (!graph_.with_call(node, [&](const Call& call) { return recipe.allows(call, max_elements_); }))
      return std::nullopt;
    for (const NodeId operand : node.operands) used_[operand] = true;
    ++operators_;
    return remember(graph_.add(std::move(node)), true);
  }

  /// A value that passes `fits`. Those that nothing uses yet come first, which keeps graphs deep and
  /// connected; the others make diamonds.
  template <std::predicate<const Type&> Fits>
  MaybeNode existing(Fits fits) {
    constexpr std::size_t window = 24;
    MaybeNode found;
    double total = 0;
    for (std::size_t i = values_.size() - std::min(values_.size(), window); i < values_.size(); ++i) {
      const NodeId id = values_[i];
      if (!fits(graph_.type(id))) continue;
      if (random.prefers(used_[id] ? 1 : 8, total)) found = id;
    }
    return found;
  }

  /// Chooses the outputs, and drops the leaves that failed attempts left behind.
  Graph finish(double exposed_share) {
    Graph result;
    std::vector<bool> kept;
    for (const Node& node : graph_.nodes()) kept.push_back(used_[kept.size()] || !node.is_leaf());
    const Places places = *copy_nodes(graph_.nodes(), kept, [&](NodeId, Node node) {
      node.name.clear();
      return result.add(std::move(node));
    });
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const bool may_be_in_place = recipe.strides && updates_part(*graph_[id].op);
      if (graph_[id].is_leaf() || (used_[id] && !random.chance(may_be_in_place ? 0.7 : exposed_share)))
        continue;
      result.output(places[id], {}, input_to_update(result, places[id]));
    }
    return result;
  }

 private:
  NodeId remember(NodeId id, bool reusable) {
    constexpr std::size_t remembered_sizes = 12;
    used_.push_back(false);
    if (!reusable) return id;
    values_.push_back(id);
    for (const Int size : graph_.type(id).shape) {
      if (size > 0 && size < 100 && sizes_.size() < remembered_sizes) sizes_.push_back(size.value());
    }
    return id;
  }

  /// An update of part of an input is what people write in place; other values now and then too.
  std::optional<int> input_to_update(const Graph& graph, NodeId value) {
    if (!recipe.strides || graph.inputs().empty()) return std::nullopt;
    const Node& node = graph[value];
    const NodeId target = updates_part(*node.op) ? node.operands[0] : random.pick(graph.inputs());
    const auto position =
        static_cast<int>(std::ranges::find(graph.inputs(), target) - graph.inputs().begin());
    const bool taken = std::ranges::any_of(graph.outputs(),
                                           [&](const Output& output) { return output.updates == position; });
    if (taken || !graph[target].is(ops::input) || graph.type(target) != node.type) return std::nullopt;
    return random.chance(updates_part(*node.op) ? 0.7 : 0.25) ? std::optional(position) : std::nullopt;
  }

  std::int64_t max_elements_;
  Graph graph_;
  int operators_ = 0;
  std::vector<bool> used_;
  std::vector<NodeId> values_;  ///< Inputs and operators' results.
  std::vector<std::int64_t> sizes_;
};

}  // namespace isomer::detail
