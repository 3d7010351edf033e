#pragma once

// Comparisons, boolean logic, choice and casts.

#include <cmath>
#include <string_view>

#include "isomer/ops/elementwise.hpp"

namespace isomer::detail {

constexpr Operator predicate(std::string_view name, int operands, DTypes dtypes,
                             Number (*formula)(const Number* x, const Call&)) {
  Operator op = elementwise(name, operands, dtypes, formula);
  op.infer = [](const Call& call) -> Inferred {
    if (!has_one_dtype(call)) return dtypes_differ;
    return broadcast_operands(call, DType::boolean);
  };
  return op;
}

inline Number negation_of(const Number& x) { return Number::truth(x.integer() == 0).at_most(x.trust()); }

/// Not the negation of `less`, as both are false for NaN.
inline Number less_or_equal(const Number& a, const Number& b) { return max(less(a, b), equal(a, b)); }

/// Ordinary values fit 32 bits, but not always fewer.
inline Domain cast_domain(const Call& call, int) {
  const auto to = call["dtype"].as<DType>();
  if (dtypes::tiny_floats.contains(to)) return {-facts(to).largest, facts(to).largest};
  if (!is_float(call.dtype()) || is_float(to) || to == DType::boolean) return {};
  if (facts(to).bytes >= 4) return is_unsigned(to) ? Domain{.low = 0} : Domain{};
  return {static_cast<double>(lowest_integer(to)), static_cast<double>(highest_integer(to))};
}

}  // namespace isomer::detail

namespace isomer::ops {

inline constexpr Operator equal = detail::predicate(
    "equal", 2, dtypes::any, [](const Number* x, const Call&) { return isomer::equal(x[0], x[1]); });
inline constexpr Operator not_equal = detail::predicate(
    "not_equal", 2, dtypes::any,
    [](const Number* x, const Call&) { return detail::negation_of(isomer::equal(x[0], x[1])); });
inline constexpr Operator less = detail::predicate(
    "less", 2, dtypes::numbers, [](const Number* x, const Call&) { return isomer::less(x[0], x[1]); });
inline constexpr Operator less_equal =
    detail::predicate("less_equal", 2, dtypes::numbers,
                      [](const Number* x, const Call&) { return detail::less_or_equal(x[0], x[1]); });
inline constexpr Operator greater = detail::predicate(
    "greater", 2, dtypes::numbers, [](const Number* x, const Call&) { return isomer::less(x[1], x[0]); });
inline constexpr Operator greater_equal =
    detail::predicate("greater_equal", 2, dtypes::numbers,
                      [](const Number* x, const Call&) { return detail::less_or_equal(x[1], x[0]); });

inline constexpr Operator is_nan =
    detail::predicate("is_nan", 1, dtypes::floats, [](const Number* x, const Call&) {
      return Number::truth(std::isnan(x[0].centre())).at_most(x[0].trust());
    });
inline constexpr Operator is_inf =
    detail::predicate("is_inf", 1, dtypes::floats, [](const Number* x, const Call&) {
      return Number::truth(std::isinf(x[0].centre())).at_most(x[0].trust());
    });

inline constexpr Operator logical_and = elementwise(
    "logical_and", 2, dtypes::booleans, [](const Number* x, const Call&) { return min(x[0], x[1]); });
inline constexpr Operator logical_or = elementwise(
    "logical_or", 2, dtypes::booleans, [](const Number* x, const Call&) { return max(x[0], x[1]); });
inline constexpr Operator logical_xor = elementwise("logical_xor", 2, dtypes::booleans, not_equal.formula);
inline constexpr Operator logical_not =
    elementwise("logical_not", 1, dtypes::booleans,
                [](const Number* x, const Call&) { return detail::negation_of(x[0]); });

/// The first operand is the condition; the result has the dtype of the other two.
inline constexpr Operator where{
    .name = "where",
    .operands = 3,
    .dtypes = dtypes::booleans,
    .infer = [](const Call& call) -> Inferred {
      if (call.dtype(1) != call.dtype(2)) return detail::dtypes_differ;
      return detail::broadcast_operands(call, call.dtype(1));
    },
    .sample =
        [](Draft& draft) {
          const Type type{draft.pick_dtype(dtypes::any), draft.shape()};
          return draft.operand(type, Fit::broadcast) && draft.operand(type, Fit::broadcast);
        },
    .formula = [](const Number* x, const Call&) { return select(x[0], x[1], x[2]); },
};

inline constexpr Operator cast{
    .name = "cast",
    .attributes = {detail::dtype_attribute},
    .dtypes = detail::every_dtype,
    .infer = [](const Call& call) -> Inferred { return Type{call["dtype"].as<DType>(), call.shape()}; },
    .sample =
        [](Draft& draft) {
          const bool is_tiny = is_float(draft.dtype()) && draft.random.chance(0.05);
          return draft.set("dtype", draft.pick_dtype(is_tiny ? dtypes::tiny_floats : dtypes::any));
        },
    .formula = [](const Number* x, const Call& call) { return isomer::cast(x[0], call.result().dtype); },
    .domain = detail::cast_domain,
};

}  // namespace isomer::ops
