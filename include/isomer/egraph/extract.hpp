// Extraction: the cheapest term of each e-class.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "isomer/egraph/graph.hpp"

namespace isomer {

/// A node's cost, given those of its operands. A result below an operand's cost counts as that cost, which
/// is what keeps a cycle from ever being the cheapest.
template <class F, class Op>
concept CostFunction = requires(F& cost, const ENode<Op>& node, std::span<const double> operand_costs) {
  { cost(node, operand_costs) } -> std::convertible_to<double>;
};

/// The number of nodes, counting a shared one at each use.
struct TreeSize {
  double operator()(const auto&, std::span<const double> operand_costs) const {
    double total = 1;
    for (const double cost : operand_costs) total += cost;
    return total;
  }
};

/// The cheapest node of every class. The e-graph must be rebuilt, and stay unchanged while this is in use.
template <class Op, class Analysis>
class Extractor {
  using Word = detail::core::Word;

 public:
  template <CostFunction<Op> Cost = TreeSize>
  explicit Extractor(const EGraph<Op, Analysis>& graph, Cost cost = {})
      : graph_(&graph), best_(graph.id_count()) {
    graph.classes();  // throws unless rebuilt
    // Operands mostly precede their users, so a few passes settle every class.
    for (Word pass = 1; improve(cost, pass);) ++pass;
  }

  double cost(Id id) const { return best_[graph_->find(id)].cost; }
  ENode<Op> best(Id id) const { return engine().view(engine().store.at(best_[graph_->find(id)].record)); }

  /// One term for all the roots, in which each class occurs once.
  TermGraph<Op> term(std::span<const Id> roots) const {
    TermGraph<Op> result;
    std::vector<Id> placed(best_.size(), detail::core::none);
    for (const Id root : roots) result.roots.push_back(place(graph_->find(root), placed, result));
    return result;
  }
  TermGraph<Op> term(Id root) const { return term({&root, 1}); }

 private:
  struct Choice {
    double cost = 0;
    Word record = 0;
    Word pass = 0;  // in which it last improved; 0 while there is no choice
  };

  const auto& engine() const { return detail::core::engine_of(*graph_); }

  template <class Cost>
  bool improve(Cost& cost, Word pass) {
    bool improved = false;
    engine().store.for_each([&](const Word* node) {
      const Word arity = detail::core::record::arity(node);
      double costs[max_operands] = {};
      bool has_news = pass == 1;
      for (Word i = 0; i < arity; ++i) {
        const Choice& operand = best_[node[detail::core::record::operands + i]];
        if (operand.pass == 0) return;
        has_news |= operand.pass + 1 >= pass;
        costs[i] = operand.cost;
      }
      if (!has_news) return;
      double total = cost(engine().view(node), std::span<const double>(costs, arity));
      for (Word i = 0; i < arity; ++i) total = total > costs[i] ? total : costs[i];
      Choice& choice = best_[node[detail::core::record::eclass]];
      if (choice.pass != 0 && !(total < choice.cost)) return;
      choice = {total, engine().store.offset_of(node), pass};
      improved = true;
    });
    return improved;
  }

  // With a stack of its own, since a term can be far deeper than the call stack.
  Id place(Id root, std::vector<Id>& placed, TermGraph<Op>& result) const {
    std::vector<Id> stack{root};
    while (!stack.empty()) {
      const Id id = stack.back();
      const std::size_t depth = stack.size();
      ENode<Op> node = best(id);
      Id operands[max_operands] = {};
      for (std::size_t i = node.operands.size(); i-- > 0;) {
        operands[i] = placed[node.operands[i]];
        if (operands[i] == detail::core::none) stack.push_back(node.operands[i]);
      }
      if (stack.size() != depth) continue;
      stack.pop_back();
      node.operands = {operands, node.operands.size()};
      if (placed[id] == detail::core::none) placed[id] = result.add(node);
    }
    return placed[root];
  }

  const EGraph<Op, Analysis>* graph_;
  std::vector<Choice> best_;  // by id
};

}  // namespace isomer
