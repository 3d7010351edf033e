#pragma once

// Graphs that compute the same as a given one, by equality saturation.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/egraph/explain.hpp"
#include "isomer/egraph/runner.hpp"
#include "isomer/rewrite/assembly.hpp"

namespace isomer {

struct Variant {
  std::string_view kind;  ///< "simplest", "complex" or "random".
  Graph graph;
  /// The rewrites that lead here from the original, in order.
  std::vector<RuleUse<Operator>> chain;
};

namespace detail {

inline bool matches_anything(const RuleUse<Operator>& use) {
  return use.rule->source(use.direction).kind() == PatternKind::operand_variable;
}

/// A rule with a large pattern seldom matches, so when it has, its result should be seen. Those that
/// match anything would otherwise make up most of every variant.
inline double appeal(const ENode<Operator>& node) {
  if (node.created_by.rule == nullptr) return 6;
  if (matches_anything(node.created_by)) return 1;
  const PatternView<Operator> source = node.created_by.rule->source(node.created_by.direction);
  double operators = 0;
  for (int i = 0; i < source.size(); ++i) operators += source[i].kind() == PatternKind::operation ? 1 : 0;
  return 2 + (3 * operators * operators);
}

/// The number of operators, with shared ones counted at each use, up to where doubles stop counting.
inline constexpr auto tree_operators = [](const ENode<Operator>& node, std::span<const double> operands) {
  double total = node.op == &pinned ? 0 : node.op == &ops::scalar ? 0.25 : 1;
  for (const double cost : operands) total += cost;
  return std::min(total, 0x1p50);
};

/// Keep one for many graphs, and they share its storage.
class Rewriter {
 public:
  struct Request {
    int random_count = 1;
    bool extremes = true;  ///< The simplest and the most complex.
    /// Variants of one rewrite each, as many as `random_count`, from all the rules.
    bool single_steps = false;
  };

  explicit Rewriter(Rules rules, std::function<bool(const Call&)> supports = {})
      : rules_(std::move(rules)), supports_(std::move(supports)) {
    egraph_.enable_explanations();
  }

  /// No two are the same graph, and none is `graph` itself.
  std::vector<Variant> variants(const Graph& graph, const Request& request, Random& random) {
    std::vector<Variant> found = attempt(graph, request, request.single_steps ? 1 : 0.6, random);
    return found.empty() && !request.single_steps ? attempt(graph, request, 1, random) : found;
  }

 private:
  using Choice = std::optional<ENode<Operator>>;

  std::vector<Variant> attempt(const Graph& graph, const Request& request, double rule_share,
                               Random& random) {
    const TermGraph<Operator> term = to_term(graph);
    const Saturated source = saturate(graph, term, request, rule_share, random);
    std::vector<Variant> found;
    std::vector<std::uint64_t> seen{fingerprint(graph)};
    const auto offer = [&](std::string_view kind, const std::function<Choice(Id, int)>& choose) {
      const Assembly assembly(source, std::cref(choose));
      Graph variant = assembly.graph();
      const std::uint64_t print = fingerprint(variant);
      if (std::ranges::find(seen, print) != seen.end()) return false;
      seen.push_back(print);
      found.push_back({kind, std::move(variant), chain_to(source, assembly.term())});
      return true;
    };

    if (request.extremes) {
      offer("simplest", [&](Id id, int) -> Choice { return source.cheapest.best(id); });
      // Each choice brings in at most one right side, so the budget bounds the size.
      int budget = 2 + (graph.operator_count() * 3 / 2);
      offer("complex", [&](Id id, int depth) -> Choice {
        const bool is_leaf = source.first_node[id] != no_id && graph[source.first_node[id]].is_leaf();
        if (budget <= 0 || depth > 1 || (is_leaf && !graph[source.first_node[id]].is(ops::input)))
          return std::nullopt;
        const Choice largest = largest_node(source, id);
        budget -= largest ? 1 : 0;
        return largest;
      });
    }
    for (int left = request.random_count, tries = 4 * left + 4; left > 0 && tries > 0; --tries) {
      const double boldness = request.single_steps ? 0 : 0.15 + (0.6 * random.fraction());
      const Id target = random.pick(source.class_of);
      left -= offer("random",
                    [&](Id id, int depth) -> Choice {
                      const double chance = depth == 0 ? boldness : boldness / (2 * depth);
                      return id == target || random.chance(chance)
                                 ? appealing_node(source, id, id == target, random)
                                 : std::nullopt;
                    })
                  ? 1
                  : 0;
    }
    return found;
  }

  Saturated saturate(const Graph& graph, const TermGraph<Operator>& term, const Request& request,
                     double rule_share, Random& random) {
    egraph_.clear();
    egraph_.analysis().admits = {};
    TermGraph<Operator> every_node = term;
    every_node.roots.clear();
    std::int64_t elements = 1024;
    std::int64_t work = elements;
    for (NodeId id = 0; id < graph.size(); ++id) {
      every_node.roots.push_back(id);
      elements = std::max(elements, graph.type(id).elements());
      work = std::max(work, graph.with_call(graph[id], [](const Call& call) { return call.work(); }));
    }
    std::vector<Id> class_of = egraph_.add(every_node);
    egraph_.analysis().admits = [this, elements, work](const Call& call) {
      return call.result().elements() <= std::min(4 * elements, max_tensor_elements) &&
             call.work() <= 4 * work && (!supports_ || supports_(call));
    };

    // A small e-graph holds a few applications of many rules, or long chains of few. Vary which.
    chosen_.clear();
    for (const auto& rewrite : rules_) {
      if (random.chance(matches_anything(rewrite) ? rule_share * rule_share * rule_share : rule_share))
        chosen_.push_back(rewrite);
    }
    random.shuffle(chosen_);
    const std::size_t size = graph.size();
    runner_.run(egraph_, chosen_,
                {.node_limit = request.single_steps ? 2000 + size : 60 + (12 * size),
                 .iteration_limit = request.single_steps ? 1 : 3,
                 .applications_per_rule = (request.single_steps ? 4 : 1) + (size / 40),
                 .seed = random.bits()});

    std::vector<Id> first_node(egraph_.id_count(), no_id);
    for (NodeId id = graph.size(); id-- > 0;) first_node[class_of[id] = egraph_.find(class_of[id])] = id;
    return {
        graph, term, egraph_, std::move(class_of), std::move(first_node), Extractor(egraph_, tree_operators)};
  }

  static Choice largest_node(const Saturated& source, Id id) {
    Choice largest;
    double most = 0;
    for (const ENode<Operator> node : source.egraph.nodes(id)) {
      double size = 1;
      for (const Id operand : node.operands) size += source.cheapest.cost(operand);
      // Wrapping a value in a no-op always looks larger than taking it apart, and shows less.
      if (node.created_by.rule != nullptr && matches_anything(node.created_by)) size = 1 - (1 / size);
      if (node.created_by.rule != nullptr && size > most) most = size, largest = node;
    }
    return largest;
  }

  static Choice appealing_node(const Saturated& source, Id id, bool must_differ, Random& random) {
    const Id original = source.first_node[id];
    Choice chosen;
    double total = must_differ ? 0 : 2;
    for (const ENode<Operator> node : source.egraph.nodes(id)) {
      const bool is_original =
          node.created_by.rule == nullptr && original != no_id && node.op == source.term[original].op;
      const double weight = is_original ? 0.1 : appeal(node);
      if (random.fraction() * (total += weight) < weight) chosen = node;
    }
    return chosen;
  }

  std::vector<RuleUse<Operator>> chain_to(const Saturated& source, const TermGraph<Operator>& variant) {
    std::vector<RuleUse<Operator>> chain = explain(egraph_, source.term, variant).value();
    std::erase_if(chain, [](const RuleUse<Operator>& step) { return step.rule == nullptr; });
    return chain;
  }

  Rules rules_;
  Rules chosen_;
  std::function<bool(const Call&)> supports_;
  TensorEGraph egraph_;
  Runner<Operator, TypeAnalysis> runner_;
};

}  // namespace detail

/// The simplest equivalent of `graph`, the most complex and `random_count` random ones, as far as these
/// differ from it and from each other.
inline std::vector<Variant> variants(const Graph& graph, const Rules& rules, std::uint64_t seed = 0,
                                     int random_count = 1) {
  Random random(seed);
  return detail::Rewriter(rules).variants(graph, {.random_count = random_count}, random);
}

}  // namespace isomer
