#pragma once

// The vocabulary of tensor rules. With `using namespace isomer::dsl;` a rule reads like its identity.

#include <concepts>

#include "isomer/egraph/rule.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::dsl {

/// Denotes a tensor.
using Term = Pattern<Operator>;
/// Denotes an attribute, or the truth of a guard.
using Value = Expression<Operator>;

using isomer::DType;
using isomer::rule;

constexpr Term tensor(const char* name) { return variable<Operator>(name); }
constexpr Value attribute(const char* name) { return attribute_variable<Operator>(name); }

// Any variable may stand for anything of its sort; the comments give the habit.
inline constexpr Term x = tensor("x"), y = tensor("y"), z = tensor("z"), w = tensor("w"), u = tensor("u"),
                      v = tensor("v");
inline constexpr Term c = tensor("c");                          // A condition.
inline constexpr Value a = attribute("a"), b = attribute("b");  // Axes.
inline constexpr Value p = attribute("p"), q = attribute("q");  // Permutations.
inline constexpr Value s = attribute("s"), t = attribute("t");  // Shapes.
inline constexpr Value d = attribute("d"), e = attribute("e");  // Dtypes.
inline constexpr Value k = attribute("k"), l = attribute("l"), m = attribute("m"), n = attribute("n");
inline constexpr Value axes = attribute("axes"), keep = attribute("keep");
inline constexpr Value alpha = attribute("alpha"), beta = attribute("beta"), epsilon = attribute("epsilon");
inline constexpr auto f = operator_variable<Operator>("f"), g = operator_variable<Operator>("g");

/// Arguments among which is a tensor. A number or Value in an operand's place is a scalar of its dtype.
template <class... Arguments>
concept WithTerm = (std::same_as<Arguments, Term> || ...);

#define ISOMER_INFIX(symbol, op)                                        \
  template <class Left, WithTerm<Left> Right>                           \
  constexpr Term operator symbol(const Left& one, const Right& other) { \
    return ops::op(one, other);                                         \
  }
ISOMER_INFIX(+, add)
ISOMER_INFIX(-, sub)
ISOMER_INFIX(*, mul)
ISOMER_INFIX(/, div)
#undef ISOMER_INFIX

constexpr Term operator-(const Term& operand) { return ops::neg(operand); }

}  // namespace isomer::dsl
