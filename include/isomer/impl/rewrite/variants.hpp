#pragma once

// Graphs that compute the same as a given one, by equality saturation.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/api/variants.hpp"
#include "isomer/egraph/explain.hpp"
#include "isomer/egraph/runner.hpp"
#include "isomer/impl/rewrite/assembly.hpp"
#include "isomer/impl/rewrite/embedding.hpp"

namespace isomer::detail {

inline bool matches_anything(const RuleUse<Operator>& use) {
  return use.rule->source(use.direction).kind() == PatternKind::operand_variable;
}

/// Patterns that only give a function a type are left out.
inline int operators_in(PatternView<Operator> pattern) {
  if (pattern.kind() == PatternKind::operand_variable) return 0;
  int count = pattern.kind() == PatternKind::operation && &pattern.op() == &ops::scalar ? 0 : 1;
  for (int i = 0; i < pattern.operand_count(); ++i) count += operators_in(pattern.operand(i));
  return count;
}

/// A rule with a large pattern seldom matches, so when it has, its result should be seen. Those that
/// match anything would otherwise make up most of every variant.
inline double appeal(const ENode<Operator>& node) {
  if (node.created_by.rule == nullptr) return 6;
  if (matches_anything(node.created_by)) return 1;
  const int operators = operators_in(node.created_by.rule->source(node.created_by.direction));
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
  enum class Effort : std::uint8_t {
    quick,        ///< One small e-graph from a random share of the rules, as a campaign can afford.
    thorough,     ///< Also one from all the rules that do not grow a graph, for the simplest variant.
    single_steps  ///< Only random variants, each one rewrite away.
  };

  explicit Rewriter(const Rules& rules, std::function<bool(const Call&)> supports = {})
      : supports_(std::move(supports)) {
    for (const auto& rewrite : rules) {
      const int growth = operators_in(rewrite.rule->target(rewrite.direction)) -
                         operators_in(rewrite.rule->source(rewrite.direction));
      (growth < 0 ? shrinking_ : growth == 0 ? level_ : growing_).push_back(rewrite);
    }
    egraph_.enable_explanations();
  }

  /// No two are the same graph, and none is `graph` itself.
  ISOMER_DECL std::vector<Variant> variants(const Graph& graph, Effort effort, int random_count,
                                            Random& random);

  /// Up to two equivalents of `graph`. The "aimed" one holds one or more of the patterns that `graph` lacks,
  /// and the "evasive" one lacks a pattern that it holds.
  ISOMER_DECL std::vector<Variant> directed_variants(const Graph& graph, std::span<const Aim> aims,
                                                     Random& random);

 private:
  using Choice = std::optional<ENode<Operator>>;

  /// Those that shrink a graph all come first: they seldom match, and take no room.
  Rules share_of_rules(double share, Random& random) const {
    Rules chosen;
    for (const Rules* group : {&level_, &growing_}) {
      for (const auto& rewrite : *group) {
        if (random.chance(matches_anything(rewrite) ? share * share * share : share))
          chosen.push_back(rewrite);
      }
    }
    random.shuffle(chosen);
    return shrinking_ + chosen;
  }

  Saturated saturate(const Graph& graph, const TermGraph<Operator>& term, const Rules& rules,
                     const RunOptions& limits) {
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
      // Rules are not proved for these.
      if (dtypes::tiny.contains(call.result().dtype) ||
          (call.operand_count() > 0 && dtypes::tiny.contains(call.dtype())))
        return false;
      return call.result().elements() <= std::min(4 * elements, max_tensor_elements) &&
             call.work() <= 4 * work && (!supports_ || supports_(call));
    };
    runner_.run(egraph_, rules, limits);
    std::vector<Id> first_node(egraph_.id_count(), no_id);
    for (NodeId id = graph.size(); id-- > 0;) first_node[class_of[id] = egraph_.find(class_of[id])] = id;
    return {
        graph, term, egraph_, std::move(class_of), std::move(first_node), Extractor(egraph_, tree_operators)};
  }

  /// False if that graph has been seen.
  bool offer(std::string_view kind, const Saturated& source, const std::function<Choice(Id, int)>& choose) {
    const Assembly assembly(source, std::cref(choose));
    Graph variant = assembly.graph();
    const std::uint64_t print = fingerprint(variant);
    if (std::ranges::find(seen_, print) != seen_.end()) return false;
    seen_.push_back(print);
    found_.push_back({kind, std::move(variant), chain_to(source, assembly.term())});
    return true;
  }

  /// Among equally cheap nodes, the original stays.
  void offer_simplest(const Saturated& source) {
    offer("simplest", source, [&](Id id, int) -> Choice {
      if (source.first_node[id] == no_id) return std::nullopt;
      const ENode<Operator> original = source.term[source.first_node[id]];
      std::array<double, max_operands> costs{};
      for (std::size_t i = 0; const Id operand : original.operands)
        costs[i++] = source.cheapest.cost(source.class_of[operand]);
      return tree_operators(original, costs) > source.cheapest.cost(id) ? Choice(source.cheapest.best(id))
                                                                        : std::nullopt;
    });
  }

  /// Each choice brings in at most one right side, so the budget bounds the size.
  void offer_complex(const Saturated& source) {
    int budget = 2 + source.graph.operator_count();
    offer("complex", source, [&](Id id, int depth) -> Choice {
      const bool is_leaf = source.first_node[id] != no_id && source.graph[source.first_node[id]].is_leaf();
      const Choice largest = budget <= 0 || depth > 1 || is_leaf ? std::nullopt : largest_node(source, id);
      budget -= largest ? 1 : 0;
      return largest;
    });
  }

  /// One class always changes, and each other with a chance of up to `most_bold`.
  void offer_random(const Saturated& source, int count, double most_bold, Random& random) {
    for (int tries = (4 * count) + 4; count > 0 && tries > 0; --tries) {
      const double boldness = most_bold * (0.2 + (0.8 * random.fraction()));
      const Id target = random.pick(source.class_of);
      const auto choose = [&](Id id, int depth) -> Choice {
        const bool changes = id == target || random.chance(depth == 0 ? boldness : boldness / (2 * depth));
        return changes ? appealing_node(source, id, id == target, random) : std::nullopt;
      };
      if (offer("random", source, choose)) --count;
    }
  }

  ISOMER_DECL void offer_aimed(const Saturated& source, std::span<const Aim> aims, Random& random);
  ISOMER_DECL void offer_evasive(const Saturated& source, const Graph& pattern, Random& random);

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
      if (random.prefers(is_original ? 0.1 : appeal(node), total)) chosen = node;
    }
    return chosen;
  }

  std::vector<RuleUse<Operator>> chain_to(const Saturated& source, const TermGraph<Operator>& variant) {
    std::vector<RuleUse<Operator>> chain = explain(egraph_, source.term, variant).value();
    std::erase_if(chain, [](const RuleUse<Operator>& step) { return step.rule == nullptr; });
    return chain;
  }

  Rules shrinking_;
  Rules level_;
  Rules growing_;
  std::function<bool(const Call&)> supports_;
  TensorEGraph egraph_;
  Runner<Operator, TypeAnalysis> runner_;
  std::vector<Variant> found_;
  std::vector<std::uint64_t> seen_;
};

}  // namespace isomer::detail
