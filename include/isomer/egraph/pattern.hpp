// Patterns denote e-classes: variables, and operators applied to patterns and attributes.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "isomer/egraph/expression.hpp"
#include "isomer/egraph/tree.hpp"

namespace isomer {

/// The operator type of a language. Its objects have static storage and are told apart by address.
template <class Op>
concept Language = requires(const Op& op) {
  typename Op::Value;
  { op.name } -> std::convertible_to<std::string_view>;
  { op.operand_count() } -> std::convertible_to<int>;
  { op.attribute_count() } -> std::convertible_to<int>;
};

template <class Op>
class Pattern : public detail::core::Tree<Op> {
 public:
  constexpr explicit Pattern(const detail::core::TreeNode<Op>& root) : detail::core::Tree<Op>(root) {}

  /// The leftmost operand variable, or the pattern itself if it has none.
  constexpr Pattern first_variable() const {
    for (int i = 0; i < this->view().size(); ++i) {
      if (this->view()[i].kind() == PatternKind::operand_variable) return Pattern(this->view()[i].node());
    }
    return *this;
  }
};

/// A variable that stands for any e-class.
template <class Op>
constexpr Pattern<Op> variable(const char* name) {
  return Pattern<Op>({.kind = PatternKind::operand_variable, .name = name});
}

/// Stands for any operator with as many operands as it is given, together with its attributes.
template <class Op>
class OperatorVariable {
 public:
  constexpr explicit OperatorVariable(const char* name) : name_(name) {}

  constexpr const char* name() const { return name_; }

  template <class... Operands>
  constexpr Pattern<Op> operator()(const Operands&... operands) const {
    Pattern<Op> result(
        {.kind = PatternKind::variable_operation, .operands = sizeof...(Operands), .name = name_});
    if constexpr (sizeof...(Operands) > max_operands) {
      detail::core::mistake::too_many_operands_or_attributes();
    } else if constexpr ((std::same_as<Operands, Pattern<Op>> && ...)) {
      (result.add_argument(operands), ...);
    } else {
      detail::core::mistake::attribute_where_an_operand_goes();
    }
    return result;
  }

 private:
  const char* name_;
};

template <class Op>
constexpr OperatorVariable<Op> operator_variable(const char* name) {
  return OperatorVariable<Op>(name);
}

namespace detail::core {

template <class Op>
concept LiftsExpressions = requires(const Expression<Op>& value, const Pattern<Op>& sibling) {
  { Op::as_operand(value, sibling) } -> std::same_as<Pattern<Op>>;
};

template <class Op>
constexpr Pattern<Op> last_pattern(const Pattern<Op>& found) {
  return found;
}
template <class Op, class Next, class... Rest>
constexpr Pattern<Op> last_pattern(const Pattern<Op>& found, const Next& next, const Rest&... rest) {
  if constexpr (std::same_as<Next, Pattern<Op>>) {
    return last_pattern(next, rest...);
  } else {
    return last_pattern(found, rest...);
  }
}

template <class Op, class Argument, class... All>
constexpr void add_argument(Pattern<Op>& result, bool is_operand, const Argument& argument,
                            [[maybe_unused]] const All&... all) {
  if constexpr (std::same_as<Argument, Pattern<Op>>) {
    if (!is_operand) mistake::operand_where_an_attribute_goes();
    result.add_argument(argument);
  } else if (!is_operand) {
    result.add_argument(Expression<Op>(argument));
  } else if constexpr (LiftsExpressions<Op> && (std::same_as<All, Pattern<Op>> || ...)) {
    result.add_argument(Op::as_operand(argument, last_pattern(result, all...)));
  } else {
    mistake::attribute_where_an_operand_goes();
  }
}

template <class DataType>
struct SymbolData {
  using Data = DataType;
};
template <>
struct SymbolData<void> {};

}  // namespace detail::core

/// `op` applied to its operands and then its attributes: the body of a language's `operator()`.
/// A number or expression in an operand's place becomes `Op::as_operand(expression, sibling)`, if the
/// language has that static function. The sibling is the last operand that is a pattern.
template <Language Op, class... Arguments>
constexpr Pattern<Op> make_pattern(const Op& op, const Arguments&... arguments) {
  const int operands = op.operand_count();
  const int attributes = op.attribute_count();
  if (operands > max_operands || attributes > max_attributes)
    detail::core::mistake::too_many_operands_or_attributes();
  if (operands + attributes != static_cast<int>(sizeof...(Arguments)))
    detail::core::mistake::wrong_number_of_arguments();
  Pattern<Op> result({.kind = PatternKind::operation,
                      .operands = static_cast<std::uint8_t>(operands),
                      .name = "",
                      .op = &op});
  [[maybe_unused]] int position = 0;
  (detail::core::add_argument(result, position++ < operands, arguments, arguments...), ...);
  return result;
}

/// A ready-made operator type: `inline constexpr Symbol<int> add{"add", 2}, number{"number", 0, 1};`
template <class ValueType = std::int64_t, class DataType = void>
struct Symbol : detail::core::SymbolData<DataType> {
  using Value = ValueType;

  constexpr Symbol(std::string_view symbol_name, int operands = 0, int attributes = 0)
      : name(symbol_name), operands_(operands), attributes_(attributes) {}
  Symbol(const Symbol&) = delete;
  Symbol& operator=(const Symbol&) = delete;

  constexpr int operand_count() const { return operands_; }
  constexpr int attribute_count() const { return attributes_; }
  constexpr Pattern<Symbol> operator()(const auto&... arguments) const {
    return make_pattern(*this, arguments...);
  }

  std::string_view name;

 private:
  int operands_;
  int attributes_;
};

}  // namespace isomer
