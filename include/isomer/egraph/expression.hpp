// Expressions denote values: attribute variables, literals, arithmetic and function calls.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "isomer/egraph/tree.hpp"
#include "isomer/egraph/value.hpp"

namespace isomer {
namespace detail::core {

template <class Op, class Lambda>
bool invoke_binary(const void* const* arguments, typename Op::Value& result) {
  using Value = typename Op::Value;
  return assign(result,
                Lambda{}(*static_cast<const Value*>(arguments[0]), *static_cast<const Value*>(arguments[1])));
}

template <class Op, class Enum>
bool invoke_enumerator(const void* const* arguments, typename Op::Value& result) {
  const auto& number = *static_cast<const typename Op::Value*>(arguments[0]);
  return assign(result, static_cast<Enum>(value_as<std::int64_t>(number)));
}

// Built-in integers trap on these divisions; a Value of class type defines its own.
template <class Value>
constexpr bool can_divide(const Value& left, const Value& right) {
  if constexpr (std::signed_integral<Value>) {
    return right != 0 && !(right == -1 && left == std::numeric_limits<Value>::min());
  } else if constexpr (std::integral<Value>) {
    return right != 0;
  } else {
    return true;
  }
}

template <class Op, class Lambda>
bool invoke_division(const void* const* arguments, typename Op::Value& result) {
  using Value = typename Op::Value;
  return can_divide(*static_cast<const Value*>(arguments[0]), *static_cast<const Value*>(arguments[1])) &&
         invoke_binary<Op, Lambda>(arguments, result);
}

#define ISOMER_BINARY(Name, symbol)                                                          \
  struct Name {                                                                              \
    static constexpr const char* name = #symbol;                                             \
    auto operator()(const auto& left, const auto& right) const { return left symbol right; } \
  }
ISOMER_BINARY(Plus, +);
ISOMER_BINARY(Minus, -);
ISOMER_BINARY(Times, *);
ISOMER_BINARY(Quotient, /);
ISOMER_BINARY(Remainder, %);
ISOMER_BINARY(IsEqual, ==);
ISOMER_BINARY(IsUnequal, !=);
ISOMER_BINARY(IsLess, <);
ISOMER_BINARY(IsAtMost, <=);
ISOMER_BINARY(IsGreater, >);
ISOMER_BINARY(IsAtLeast, >=);
#undef ISOMER_BINARY

}  // namespace detail::core

/// Denotes a value of the language: an attribute, or the truth of a guard.
template <class Op>
class Expression : public detail::core::Tree<Op> {
  using Tree = detail::core::Tree<Op>;
  using Self = const Expression&;

 public:
  constexpr explicit Expression(const detail::core::TreeNode<Op>& root) : Tree(root) {}

  template <std::integral Integer>
  constexpr Expression(Integer literal)
      : Tree({.kind = std::same_as<Integer, bool> ? PatternKind::boolean : PatternKind::integer,
              .name = "",
              .integer = static_cast<std::int64_t>(literal)}) {}

  template <std::floating_point Real>
  constexpr Expression(Real literal)
      : Tree({.kind = PatternKind::real, .name = "", .real = static_cast<double>(literal)}) {}

  /// An enumerator is the call `enum(n)`.
  template <class Enum>
    requires std::is_enum_v<Enum>
  constexpr Expression(Enum literal)
      : Tree({.kind = PatternKind::call,
              .name = "enum",
              .invoke = &detail::core::invoke_enumerator<Op, Enum>}) {
    this->add_argument(Expression(static_cast<std::int64_t>(literal)));
  }

  friend constexpr Expression operator+(Self a, Self b) { return binary<detail::core::Plus>(a, b); }
  friend constexpr Expression operator-(Self a, Self b) { return binary<detail::core::Minus>(a, b); }
  friend constexpr Expression operator*(Self a, Self b) { return binary<detail::core::Times>(a, b); }
  friend constexpr Expression operator/(Self a, Self b) { return division<detail::core::Quotient>(a, b); }
  friend constexpr Expression operator%(Self a, Self b) { return division<detail::core::Remainder>(a, b); }
  friend constexpr Expression operator-(Self a) { return binary<detail::core::Times>(-1, a); }
  friend constexpr Expression operator==(Self a, Self b) { return binary<detail::core::IsEqual>(a, b); }
  friend constexpr Expression operator!=(Self a, Self b) { return binary<detail::core::IsUnequal>(a, b); }
  friend constexpr Expression operator<(Self a, Self b) { return binary<detail::core::IsLess>(a, b); }
  friend constexpr Expression operator<=(Self a, Self b) { return binary<detail::core::IsAtMost>(a, b); }
  friend constexpr Expression operator>(Self a, Self b) { return binary<detail::core::IsGreater>(a, b); }
  friend constexpr Expression operator>=(Self a, Self b) { return binary<detail::core::IsAtLeast>(a, b); }

  friend constexpr Expression operator&&(Self a, Self b) {
    return over({.kind = PatternKind::logical_and, .name = "&&"}, a, b);
  }
  friend constexpr Expression operator||(Self a, Self b) {
    return over({.kind = PatternKind::logical_or, .name = "||"}, a, b);
  }
  friend constexpr Expression operator!(Self a) {
    return over({.kind = PatternKind::logical_not, .name = "!"}, a);
  }

 private:
  static constexpr Expression over(const detail::core::TreeNode<Op>& root, const auto&... arguments) {
    Expression result(root);
    (result.add_argument(arguments), ...);
    return result;
  }
  template <class Binary>
  static constexpr Expression binary(Self a, Self b) {
    return over(
        {.kind = PatternKind::call, .name = Binary::name, .invoke = &detail::core::invoke_binary<Op, Binary>},
        a, b);
  }
  template <class Binary>
  static constexpr Expression division(Self a, Self b) {
    return over({.kind = PatternKind::call,
                 .name = Binary::name,
                 .invoke = &detail::core::invoke_division<Op, Binary>},
                a, b);
  }
};

/// A variable that stands for one attribute of an operator.
template <class Op>
constexpr Expression<Op> attribute_variable(const char* name) {
  return Expression<Op>({.kind = PatternKind::attribute_variable, .name = name});
}

}  // namespace isomer
