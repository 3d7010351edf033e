// Patterns, rules and terms as text, for people to read.
#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>

#include "isomer/egraph/term.hpp"

namespace isomer {
namespace detail::core {

template <class Value>
std::string value_text(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    char digits[32];
    return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
  } else {
    return to_string(value);
  }
}

template <class Argument>
std::string call_text(std::string_view name, std::size_t count, Argument argument) {
  std::string text(name);
  for (std::size_t i = 0; i < count; ++i) text.append(i == 0 ? "(" : ", ").append(argument(i));
  return count == 0 ? text : text + ')';
}

}  // namespace detail::core

template <class Op>
std::string to_string(PatternView<Op> node) {
  const auto argument = [&](std::size_t i) { return to_string(node.argument(static_cast<int>(i))); };
  if (node.kind() == PatternKind::integer) return detail::core::value_text(node.integer());
  if (node.kind() == PatternKind::real) return detail::core::value_text(node.real());
  if (node.kind() == PatternKind::boolean) return node.integer() != 0 ? "true" : "false";
  const bool is_infix = !node.denotes_class() && node.argument_count() == 2 &&
                        node.name().find_first_not_of("+-*/%=!<>&|") == std::string_view::npos;
  if (is_infix) return '(' + argument(0) + ' ' + std::string(node.name()) + ' ' + argument(1) + ')';
  return detail::core::call_text(node.name(), static_cast<std::size_t>(node.argument_count()), argument);
}

/// Such as `div(x, x) => number(1) when nonzero(x)`.
template <class Op>
std::string to_string(const Rule<Op>& rule) {
  std::string text = to_string(rule.left());
  if (rule.has_right()) text.append(rule.is_both_ways() ? " <=> " : " => ").append(to_string(rule.right()));
  for (int i = 0; i < rule.loop_count(); ++i) {
    text.append(" for each ")
        .append(rule.loop(i).variable.name())
        .append(" < ")
        .append(to_string(rule.loop(i).count));
  }
  for (int i = 0; i < rule.guard_count(); ++i)
    text.append(i == 0 ? " when " : " and ").append(to_string(rule.guard(i)));
  return text;
}

/// A node of a term as a tree, with shared parts repeated. A Value of class type needs a `to_string`.
template <class Op>
std::string to_string(const TermGraph<Op>& term, Id id) {
  const ENode<Op> node = term[id];
  const std::size_t arity = node.operands.size();
  return detail::core::call_text(node.op->name, arity + node.attributes.size(), [&](std::size_t i) {
    return i < arity ? to_string(term, node.operands[i])
                     : detail::core::value_text(node.attributes[i - arity]);
  });
}

template <class Op>
std::string to_string(const TermGraph<Op>& term) {
  std::string text;
  for (const Id root : term.roots) text.append(text.empty() ? "" : "; ").append(to_string(term, root));
  return text;
}

}  // namespace isomer
