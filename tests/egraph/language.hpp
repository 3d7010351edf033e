// A small language of integers modulo a prime, for the core's tests.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "isomer/egraph.hpp"

namespace isomer::test {

using Op = Symbol<std::int64_t>;
using Term = TermGraph<Op>;

inline constexpr Op a{"a"}, b{"b"}, c{"c"}, number{"number", 0, 1};
inline constexpr Op neg{"neg", 1}, scale{"scale", 1, 1}, affine{"affine", 1, 2};
inline constexpr Op add{"add", 2}, mul{"mul", 2}, fma{"fma", 3};

constexpr Pattern<Op> operator+(const Pattern<Op>& left, const Pattern<Op>& right) {
  return add(left, right);
}
constexpr Pattern<Op> operator*(const Pattern<Op>& left, const Pattern<Op>& right) {
  return mul(left, right);
}

inline constexpr auto x = variable<Op>("x"), y = variable<Op>("y"), z = variable<Op>("z");
inline constexpr auto m = attribute_variable<Op>("m"), n = attribute_variable<Op>("n");
inline constexpr auto f = operator_variable<Op>("f"), g = operator_variable<Op>("g");

inline constexpr auto value_of = function<Op>("value_of", [](std::int64_t value) { return value; });

inline constexpr std::int64_t modulus = 5;

inline std::int64_t compute(const Op& op, std::span<const std::int64_t> in,
                            std::span<const std::int64_t> with) {
  if (&op == &number) return with[0];
  if (&op == &neg) return (modulus - in[0]) % modulus;
  if (&op == &scale) return in[0] * with[0] % modulus;
  if (&op == &affine) return (in[0] * with[0] + with[1]) % modulus;
  if (&op == &add) return (in[0] + in[1]) % modulus;
  return (in[0] * in[1] + (&op == &fma ? in[2] : 0)) % modulus;
}

struct Fold {
  using Data = std::optional<std::int64_t>;

  static Data make(const Op& op, std::span<const Data> operands, std::span<const std::int64_t> attributes) {
    if (operands.empty() && attributes.empty()) return std::nullopt;
    std::vector<std::int64_t> values;
    for (const Data& operand : operands) {
      if (!operand) return std::nullopt;
      values.push_back(*operand);
    }
    return compute(op, values, attributes);
  }
  static Data join(const Data& left, const Data& right) { return left ? left : right; }
  static void modify(EGraph<Op, Fold>& graph, Id id) {
    if (const Data value = graph.data(id)) graph.merge(id, graph.add(number, {}, {*value}));
  }
};

/// Every node is a root.
inline Term random_term(std::mt19937& random, Id size) {
  const Op* const operators[] = {&a, &b, &c, &number, &neg, &scale, &affine, &add, &add, &mul, &mul, &fma};
  Term term;
  while (term.size() < size) {
    const Op* op = operators[random() % (term.size() < 3 ? 4 : std::size(operators))];
    std::vector<Id> operands(static_cast<std::size_t>(op->operand_count()));
    std::vector<std::int64_t> attributes(static_cast<std::size_t>(op->attribute_count()));
    for (Id& operand : operands) operand = static_cast<Id>(random() % term.size());
    for (std::int64_t& attribute : attributes) attribute = static_cast<std::int64_t>(random() % 3);
    term.roots.push_back(term.add({op, operands, attributes}));
  }
  return term;
}

inline std::string label_text(const Op& op, std::span<const std::int64_t> attributes) {
  std::string text(op.name);
  for (const std::int64_t attribute : attributes) text.append(":").append(std::to_string(attribute));
  return text;
}

/// The e-graph without its ids: each class as the set of its nodes, with a class named by its shortest term.
template <class Analysis>
std::set<std::set<std::string>> contents(const EGraph<Op, Analysis>& graph) {
  std::map<Id, std::string> names;
  const auto spell = [&](const ENode<Op>& node) -> std::optional<std::string> {
    std::string text = label_text(*node.op, node.attributes) + '(';
    for (const Id operand : node.operands) {
      if (!names.contains(operand)) return std::nullopt;
      text += names[operand];
    }
    return text + ')';
  };
  std::set<std::set<std::string>> classes;
  for (bool renamed = true; std::exchange(renamed, false);) {
    classes.clear();
    for (const Id id : graph.classes()) {
      std::set<std::string> members;
      for (const ENode<Op> node : graph.nodes(id)) {
        const std::optional<std::string> text = spell(node);
        if (!text) continue;
        members.insert(*text);
        std::string& name = names.try_emplace(id, *text + '~').first->second;
        if (std::pair(text->size(), *text) >= std::pair(name.size(), name)) continue;
        name = *text;
        renamed = true;
      }
      classes.insert(members);
    }
  }
  return classes;
}

}  // namespace isomer::test
