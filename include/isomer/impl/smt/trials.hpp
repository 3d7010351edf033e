#pragma once

// Both sides of a rule on the reference, for concrete shapes and values. Only this refutes a rule.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "isomer/impl/reference/agreement.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/impl/rewrite/instances.hpp"

namespace isomer::detail {

/// What the input's first choosy user wants of it, such as the range of an index.
inline Domain domain_of_input(const Graph& graph, NodeId input) {
  for (const Node& node : graph.nodes()) {
    for (int i = 0; i < std::ssize(node.operands); ++i) {
      if (node.operands[static_cast<std::size_t>(i)] != input) continue;
      const Domain domain = graph.with_call(node, [&](const Call& call) { return call.domain(i); });
      if (!domain.is_everything()) return domain;
    }
  }
  return {};
}

/// Small values, which keep the reference sure; or, if `bold`, any integer and a wide range of floats.
inline Tensors trial_inputs(const Graph& graph, Random& random, bool bold) {
  Tensors inputs;
  for (const NodeId id : graph.inputs()) {
    Tensor& tensor = inputs.emplace_back(graph.type(id));
    const DType dtype = tensor.dtype();
    Domain domain = is_float(dtype) && bold ? Domain{} : domain_of_input(graph, id);
    if (is_float(dtype) && !bold)
      domain.low = std::max(domain.low, -4.0), domain.high = std::min(domain.high, 4.0);
    const double unit = is_float(dtype) ? random.pick({0.5, 0.25, 0x1p-5}) : 1;
    const double least = is_unsigned(dtype) ? 0 : -4;
    const std::int64_t low = truncate(std::ceil((std::isfinite(domain.low) ? domain.low : least) / unit));
    const std::int64_t high = std::max(low, truncate((std::isfinite(domain.high) ? domain.high : 4) / unit));
    for (std::int64_t i = 0; i < tensor.size(); ++i) {
      const double small = static_cast<double>(random.between(low, high)) * unit;
      tensor.set_real(i, dtype == DType::boolean ? static_cast<double>(random.below(2)) : small);
      if (domain.nonzero && tensor.real(i) == 0) tensor.set_real(i, 1);
      if (!bold || std::isfinite(domain.high) || dtype == DType::boolean || random.chance(0.3)) continue;
      const auto scale = static_cast<int>(random.below(is_float(dtype) ? 12 : 64));
      is_float(dtype) ? tensor.set_real(i, (random.fraction() - 0.5) * power_of_two(scale))
                      : tensor.set_integer(i, static_cast<std::int64_t>(random.bits()) >> scale);
    }
  }
  return inputs;
}

class Trials {
 public:
  int instances = 0;
  std::int64_t compared = 0;  ///< Elements of which the reference was sure on both sides.
  std::optional<std::string> counter_example;

  /// Random instances, in each of the rule's directions.
  void sample(const TensorRule& rule, int count, const OperatorSet& operators, Random& random) {
    for (const Direction direction : {Direction::forward, Direction::backward}) {
      if (direction == Direction::backward && !rule.is_both_ways()) break;
      for (int i = 0, misses = 0; i < count && misses < 3 && !counter_example; ++i) {
        // The smallest come first, as they make the best counter-examples.
        const InstanceOptions options{.operators = &operators,
                                      .max_elements = i < count / 2 ? 24 : 512,
                                      .empty_chance = 0.05,
                                      .effort = 5000};
        InstanceSampler sampler(rule, direction, random, options);
        Assignment* assignment = sampler.next();
        misses = assignment == nullptr ? misses + 1 : 0;
        if (assignment != nullptr) run(*assignment, direction, random, 2);
      }
    }
  }

  /// Tries an assignment that types the source and meets the guards. `adjust` may change the last inputs.
  template <std::invocable<Tensors&> Adjust = void (*)(Tensors&)>
  void run(
      Assignment& assignment, Direction direction, Random& random, int draws,
      Adjust adjust = [](Tensors&) {}) {
    const TensorView from = assignment.rule().source(direction);
    const TensorView to = assignment.rule().target(direction);
    assignment.mismatch.clear();
    const std::optional<Type> type = assignment.data(to);
    if (!type && assignment.mismatch.empty()) return;
    ++instances;
    const Graph source = assignment.graph(from);
    if (type != assignment.data(from)) {
      const std::string outcome =
          type ? cat("has type ", *type) : cat("is not valid (", assignment.mismatch, ')');
      counter_example = cat(source, "but what it is rewritten to ", outcome, '\n');
      return;
    }
    const Graph target = assignment.graph(to);
    for (int draw = 0; draw < draws && !counter_example; ++draw) {
      Tensors inputs = trial_inputs(source, random, draw % 2 == 1);
      if (draw == draws - 1) adjust(inputs);
      compare_sides(source, target, inputs);
    }
  }

 private:
  void compare_sides(const Graph& source, const Graph& target, const Tensors& inputs) {
    const Evaluation before = evaluate(source, inputs);
    if (before.undefined) return;
    const Evaluation after = evaluate(target, inputs);
    const Agreement agreement = overlap(before.outputs, after.outputs);
    compared += agreement.compared;
    if (agreement.holds() && !after.undefined) return;
    std::string text = cat(source, "is rewritten to\n", target, "but with\n");
    for (std::size_t i = 0; i < inputs.size(); ++i)
      text += cat(source[source.inputs()[i]].name, " = ", listed(inputs[i]), '\n');
    const auto element = [&](const Evaluation& side) {
      return shown(side.outputs[0].data()[agreement.element]);
    };
    counter_example = agreement.holds() ? text + "only the second is undefined\n"
                                        : cat(text, "element ", agreement.element, " is ", element(before),
                                              " in the first and ", element(after), " in the second\n");
  }

  static std::string shown(const Number& x) {
    return x.is_float() ? cat(x.centre()) : integer_text(x.dtype(), x.integer());
  }

  static std::string listed(const Tensor& tensor) {
    return cat('[', join(flat(to_numbers(tensor)), ", ", shown), ']');
  }
};

}  // namespace isomer::detail
