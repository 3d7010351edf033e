#pragma once

#include <algorithm>
#include <array>

#include "isomer/impl/search/inputs.hpp"

namespace isomer {

namespace detail {

inline Domain intersect(const Domain& a, const Domain& b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high), a.nonzero || b.nonzero, a.distinct || b.distinct};
}

std::vector<Domain> wanted_domains(const Graph& graph, bool hopeful) {
  std::vector<Domain> wanted(graph.size());
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    for (int i = 0; const NodeId operand : node.operands) {
      const Domain own =
          node.foreign ? Domain{} : graph.with_call(node, [&](const Call& call) { return call.domain(i++); });
      const bool inherits = own.is_everything() && graph.type(operand).dtype == node.type.dtype &&
                            (hopeful || node.op->moves_data);
      const Domain narrowed = intersect(wanted[operand], inherits ? wanted[id] : own);
      if (narrowed.low <= narrowed.high) wanted[operand] = narrowed;
    }
  }
  return wanted;
}

inline Style adventurous_style(Random& random) {
  if (random.chance(0.02)) return Style::non_finite;
  return random.pick({Style::grid, Style::grid, Style::grid, Style::grid, Style::ordinary, Style::ordinary,
                      Style::distinct, Style::distinct, Style::negative, Style::positive, Style::edges,
                      Style::edges, Style::band, Style::tiny});
}

/// The mean over outputs, so that a small output counts beside a large one. Disputed elements count half.
inline double vouched_share(const Evaluation& evaluation) {
  if (evaluation.undefined) return -1;
  double total = 0;
  for (const Numbers& output : evaluation.outputs) {
    double vouched = 0;
    for (const Number& x : flat(output)) {
      const bool informative = !x.is_float() || !(x.radius() > 0.25 * std::max(std::abs(x.centre()), 1.0));
      const Trust trust = trust_in_bounds(x);
      if (informative && trust <= Trust::disputed) vouched += trust == Trust::sure ? 1 : 0.5;
    }
    total += output.size() == 0 ? 1 : vouched / static_cast<double>(output.size());
  }
  return total / static_cast<double>(std::max<std::size_t>(evaluation.outputs.size(), 1));
}

ChosenInputs choose_inputs(const Graph& graph, Random& random, int attempts, bool evaluated) {
  constexpr double enough = 0.9;
  constexpr std::int64_t long_sum = 2048;
  ChosenInputs best;
  for (int attempt = 0; attempt < attempts && (attempt == 0 || best.vouched < enough); ++attempt) {
    const std::vector<Domain> wanted = wanted_domains(graph, attempt > 1);
    const std::array tamer{adventurous_style(random), Style::grid, Style::distinct, Style::tiny};
    Style style = evaluated ? tamer[static_cast<std::size_t>(attempt) % tamer.size()] : Style::grid;
    ChosenInputs next;
    for (const NodeId input : graph.inputs()) {
      if (evaluated && attempt == 0 && random.chance(0.25)) style = adventurous_style(random);
      // Only exact values let one wrong term show in a long sum.
      const bool keep_exact = graph.type(input).elements() > long_sum && attempt == 0 && random.chance(0.5);
      // Round numbers land on kinks and ties, where there is no gradient.
      const bool off_grid = is_float(graph.type(input).dtype) && has_gradients(graph);
      next.inputs.push_back(random_tensor(graph.type(input),
                                          off_grid     ? Style::ordinary
                                          : keep_exact ? Style::tiny
                                                       : style,
                                          wanted[input], random));
    }
    if (!evaluated) return next;
    next.expected = evaluate(graph, next.inputs);
    next.vouched = vouched_share(next.expected);
    if (attempt == 0 || next.vouched > best.vouched) best = std::move(next);
  }
  return best;
}

}  // namespace detail

Tensors generate_inputs(const Graph& graph, std::uint64_t seed) {
  Random random(seed);
  return detail::choose_inputs(graph, random, 4, !detail::is_large(graph)).inputs;
}

}  // namespace isomer
