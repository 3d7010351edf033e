// What is saturated, and the same as text for the peers: they get no rules or terms of their own.
#pragma once

#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "bench/saturation/language.hpp"

namespace bench {

using Term = isomer::TermGraph<Op>;

struct Workload {
  std::string name;
  Rules rules;
  /// Each gets an e-graph to itself. Made on demand, or they would count in every workload's memory.
  std::function<std::vector<Term>()> terms;
  int iterations;
  /// "plain", "fold" for the analysis, or "extract" to time only the extraction that follows.
  std::string mode = "plain";
};

inline auto only(const Term& term) {
  return [term] { return std::vector{term}; };
}

inline Term sum_of(int count) {
  Pattern sum = var(0);
  for (int i = 1; i < count; ++i) sum = sum + var(i);
  return to_term(sum);
}

/// Like a model: most operands are among the latest few values.
inline Term random_graph(std::mt19937& random, isomer::Id size) {
  const Op* const operators[] = {&add,     &add,    &mul,    &mul,       &maximum,   &minimum, &matmul,
                                 &matmul,  &concat, &concat, &transpose, &transpose, &flip,    &roll,
                                 &flatten, &relu,   &tanh,   &sigmoid,   &exp,       &abs,     &sin,
                                 &cos,     &erf,    &floor,  &ceil,      &sign,      &neg};
  Term term;
  for (std::int64_t i = 0; i < 2; ++i) term.add({&var, {}, {&i, 1}});
  while (term.size() < size) {
    const Op* op = operators[random() % std::size(operators)];
    std::vector<isomer::Id> operands(static_cast<std::size_t>(op->operand_count()));
    for (isomer::Id& operand : operands) {
      operand = term.size() - 1 - static_cast<isomer::Id>(random() % std::min(term.size(), 4U));
    }
    term.roots = {term.add({op, operands, {}})};
  }
  return term;
}

inline std::vector<Workload> workloads() {
  std::vector<Workload> all;
  for (int count = 7; count <= 11; ++count) {
    all.push_back({"sum-" + std::to_string(count), sum_rules(), only(sum_of(count)), 100});
  }
  const Pattern a = var(0), b = var(1), c = var(2), d = var(3), e = var(4), f = var(5);
  const Term polynomial = to_term((a + b) * (c + d) * sub(e, f) + (a * c + num(1) * e) * (b + f + num(0)));
  all.push_back({"ring", ring_rules(), only(polynomial), 6});
  const Pattern scaled = (a + num(2)) * (b + num(3)) * (c + num(5));
  all.push_back({"ring-fold", folding_rules(), only(to_term(div(scaled * num(7) + d, num(7)) + div(e, f))),
                 100, "fold"});
  const Pattern choice = either(both(a, b), both(invert(a), c));
  all.push_back(
      {"boolean", boolean_rules(), only(to_term(invert(both(choice, either(d, both(e, invert(f))))))), 6});

  std::mt19937 random(1);
  all.push_back({"tensor", tensor_rules(), only(random_graph(random, 400)), 9});
  const auto many_small = [random] {
    std::mt19937 own = random;
    std::vector<Term> terms(1000);
    for (Term& term : terms) term = random_graph(own, 20);
    return terms;
  };
  all.push_back({"tiny", tensor_rules(), many_small, 4});
  all.push_back({"extract", ring_rules(), only(polynomial), 6, "extract"});
  return all;
}

inline std::string s_expression(isomer::PatternView<Op> node) {
  if (node.is_variable()) return '?' + std::string(node.name());
  if (node.kind() == isomer::PatternKind::integer) return std::to_string(node.integer());
  std::string text = '(' + std::string(node.name());
  for (int i = 0; i < node.argument_count(); ++i) text += ' ' + s_expression(node.argument(i));
  return text + ')';
}

/// Lines of tab-separated fields. A node's arguments are earlier nodes, or the number of a var or num.
inline void print(const Workload& workload) {
  std::printf("run\t%s\t%d\n", workload.mode.c_str(), workload.iterations);
  for (const auto& [rule, direction] :
       std::vector<isomer::RuleUse<Op>>(workload.rules.begin(), workload.rules.end())) {
    std::printf("rule\t%s\t%s", s_expression(rule->source(direction)).c_str(),
                s_expression(rule->target(direction)).c_str());
    for (int i = 0; i < rule->guard_count(); ++i) std::printf("\t%s", s_expression(rule->guard(i)).c_str());
    std::puts("");
  }
  for (const Term& term : workload.terms()) {
    std::puts("term");
    for (isomer::Id i = 0; i < term.size(); ++i) {
      std::string line = "node\t" + std::string(term[i].op->name);
      for (const isomer::Id operand : term[i].operands) line += '\t' + std::to_string(operand);
      for (const std::int64_t attribute : term[i].attributes) line += '\t' + std::to_string(attribute);
      std::puts(line.c_str());
    }
  }
}

}  // namespace bench
