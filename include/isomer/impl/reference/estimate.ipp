#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "isomer/impl/graph/queries.hpp"
#include "isomer/impl/reference/estimate.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/impl/reference/noise.hpp"
#include "isomer/impl/reference/tolerance.hpp"

namespace isomer::detail {

/// Runs the plain evaluation and the noisy ones side by side. Each plain value carries its estimated error as
/// its radius, so that comparisons, casts and poles are undetermined within that.
class Estimator {
 public:
  explicit Estimator(const Graph& graph) : graph_(&graph), plain_(graph.size()), noisy_(graph.size()) {}

  /// Called with each node in turn, and its value from operands that have been narrowed here.
  void narrow(NodeId id, Numbers& value) {
    const Node& node = (*graph_)[id];
    const bool has_noise =
        std::ranges::any_of(node.operands, [&](NodeId from) { return !noisy_[from].empty(); });
    if (is_float(node.type.dtype) && !node.is_leaf() && (has_noise || !node.op->moves_data)) {
      for (int run = 0; run < runs; ++run) noisy_[id].push_back(noisy_value(id, value, run));
      if (!node.op->moves_data && !may_jump(*node.op)) narrow_to_moves(value, noisy_[id]);
    }
    plain_[id] = &value;
    for (const NodeId operand : node.operands) {
      if (is_last_user(*graph_, operand, id)) noisy_[operand].clear();
    }
  }

 private:
  static constexpr int runs = 4;

  Numbers noisy_value(NodeId id, const Numbers& plain, int run) {
    const Node& node = (*graph_)[id];
    std::vector<const Numbers*> operands;
    for (const NodeId from : node.operands)
      operands.push_back(noisy_[from].empty() ? plain_[from] : &noisy_[from][run]);
    Numbers value = evaluate_node(*graph_, node, operands);
    if (node.op->moves_data) return value;
    const bool jumps = may_jump(*node.op);
    for (std::size_t i = 0; Number& y : flat(value)) {
      const Number& bounded = plain.data()[i++];
      double noise = std::max(noise_for(y, !node.op->is_elementwise()), jumps ? bounded.radius() : 0);
      // Every run may land where the function is flat, though the operand's error reaches beyond that.
      if (may_be_flat(node) && y.centre() == bounded.centre())
        noise = std::max(noise, (bounded.radius() - y.radius()) / 8);
      // Equal values usually round alike, and then their errors add up; but a vector's tail may part them.
      const std::uint64_t draw =
          mix(mix(id, run), run % 2 == 0 ? std::bit_cast<std::uint64_t>(bounded.centre()) : i);
      const double factor = (draw % 2 == 0 ? 1 : -1) * (0.5 + (static_cast<double>(draw >> 11U) * 0x1p-53));
      y = Number::around(y.dtype(), y.centre() + (std::isfinite(noise) ? factor * noise : 0), 0);
    }
    return value;
  }

  static void narrow_to_moves(Numbers& value, const std::vector<Numbers>& noisy) {
    std::vector<double> moves(value.size());
    for (const Numbers& run : noisy) {
      for (std::size_t i = 0; i < moves.size(); ++i) {
        const double move =
            std::abs(run.data()[i].centre() - value.data()[i].centre()) + run.data()[i].radius();
        moves[i] = std::isnan(move) ? HUGE_VAL : std::max(moves[i], move);
      }
    }
    const double typical = typical_of(moves);
    for (std::size_t i = 0; Number& y : flat(value)) {
      // A small element among large ones need not take their error. The factor is for regrouping.
      const double radius = std::min(allowed_by_noise(moves[i++], typical), 4 * y.radius());
      if (radius > 0) y = Number::around(y.dtype(), y.centre(), radius).at_most(y.trust());
    }
  }

  const Graph* graph_;
  std::vector<const Numbers*> plain_;
  std::vector<std::vector<Numbers>> noisy_;  ///< By node and run. None for a value that has no error.
};

bool is_worth_estimating(const Graph& graph, const Evaluation& worst_case) {
  // In 16 bits, the margin on one rounding is already more than a check allows.
  const auto is_wide = [](const Node& node) {
    return !node.is_leaf() && is_float(node.type.dtype) && facts(node.type.dtype).bytes > 2;
  };
  if (std::ranges::none_of(graph.nodes(), is_wide)) return false;
  const double share = usual_error(coarsest_float(graph));
  return std::ranges::any_of(worst_case.outputs, [&](const Numbers& output) {
    Tightness tightness(output, share);
    const auto loose = std::ranges::count_if(flat(output), [&](const Number& x) {
      return std::isfinite(x.centre()) && (x.trust() != Trust::sure || !tightness.holds_for(x));
    });
    // A few lie at a step or a pole, where an estimate says no more.
    return 8 * loose > std::ssize(output);
  });
}

std::vector<Numbers> estimate(const Graph& graph, const Tensors& inputs) {
  Estimator estimator(graph);
  std::vector<Numbers> outputs(graph.outputs().size());
  evaluate_nodes(graph, inputs, [&](NodeId id, Numbers& value) {
    estimator.narrow(id, value);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (graph.outputs()[i].node == id) outputs[i] = value;
    }
  });
  return outputs;
}

}  // namespace isomer::detail
