#pragma once

// What guards and attributes of tensor rules compute with. A function that has no answer, such as the
// size of an axis that does not exist, declines the match. All of them run on symbolic sizes too.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "isomer/egraph/rule.hpp"
#include "isomer/ir/leaves.hpp"
#include "isomer/ops/shapes.hpp"

namespace isomer::detail {

template <class Lambda>
constexpr Expression<Operator> call_function(const char* name, Lambda lambda, const auto&... arguments) {
  return function<Operator>(name, lambda)(arguments...);
}

/// Negative positions count from the end.
inline std::optional<Int> position_in(const Ints& items, Int position) {
  if ((position < -items.size()) | (position >= items.size())) return std::nullopt;
  return select(position < 0, position + items.size(), position);
}

inline std::optional<Int> item_of(const Ints& items, Int position) {
  const std::optional<Int> at = position_in(items, position);
  return at ? std::optional(items[*at]) : std::nullopt;
}

inline std::optional<Ints> items_of(const Ints& items, const Ints& positions) {
  Ints result;
  for (const Int position : positions) {
    const std::optional<Int> item = item_of(items, position);
    if (!item) return std::nullopt;
    result.push_back(*item);
  }
  return result;
}

/// Whether every value of `narrow` is one of `wide`.
constexpr bool holds_values(DType wide, DType narrow) {
  if (facts(wide).digits < facts(narrow).digits) return false;
  if (dtypes::tiny_floats.contains(wide)) return wide == narrow;
  if (is_float(narrow)) return facts(wide).largest >= facts(narrow).largest;
  return is_float(wide) || lowest_integer(wide) <= lowest_integer(narrow);
}

}  // namespace isomer::detail

namespace isomer::dsl {

/// Denotes a tensor.
using Term = Pattern<Operator>;
/// Denotes an attribute, or the truth of a guard.
using Value = Expression<Operator>;

// Types.

constexpr Value dtype(const Term& x) { return detail::dtype_of(x); }
constexpr Value shape(const Term& x) {
  return detail::call_function("shape", [](const Type& type) { return type.shape; }, x);
}
constexpr Value rank(const Term& x) {
  return detail::call_function("rank", [](const Type& type) { return type.rank(); }, x);
}
/// The size of an axis; -1 is the last.
constexpr Value dim(const Term& x, const Value& axis) {
  return detail::call_function(
      "dim", [](const Type& type, Int at) { return detail::item_of(type.shape, at); }, x, axis);
}
constexpr Value elements(const Term& x) {
  return detail::call_function("elements", [](const Type& type) { return type.shape.product(); }, x);
}

// Dtypes.

#define ISOMER_DTYPE_TEST(name, members)                                                        \
  constexpr Value name(const Value& of) {                                                       \
    return detail::call_function(#name, [](DType one) { return (members).contains(one); }, of); \
  }                                                                                             \
  constexpr Value name(const Term& x) { return name(dtype(x)); }
ISOMER_DTYPE_TEST(is_bool, dtypes::booleans)
ISOMER_DTYPE_TEST(is_integer, dtypes::integers)
ISOMER_DTYPE_TEST(is_float, dtypes::floats)
ISOMER_DTYPE_TEST(is_number, dtypes::numbers)
ISOMER_DTYPE_TEST(is_signed, dtypes::signed_integers | dtypes::floats)
#undef ISOMER_DTYPE_TEST

/// Whether a cast from `narrow` to `wide` loses nothing.
constexpr Value holds(const Value& wide, const Value& narrow) {
  return detail::call_function(
      "holds", [](DType to, DType from) { return detail::holds_values(to, from); }, wide, narrow);
}
/// The next dtype of the same kind that holds this one; booleans count as integers.
constexpr Value wider(const Value& narrow) {
  const auto next = [](DType from) -> std::optional<DType> {
    for (const DType to : detail::all_dtypes) {
      if (to != from && isomer::is_float(to) == isomer::is_float(from) && detail::holds_values(to, from))
        return to;
    }
    return std::nullopt;
  };
  return detail::call_function("wider", next, narrow);
}
/// Whether the dtype holds every whole number from 0 to `count`.
constexpr Value counts_to(const Value& of, const Value& count) {
  const auto test = [](DType one, Int top) {
    return top < (std::int64_t{1} << std::min(detail::facts(one).digits, 53));
  };
  return detail::call_function("counts_to", test, of, count);
}
/// Whether a real may be an attribute: frameworks keep those in float32.
constexpr Value is_float32(const Value& real) {
  return detail::call_function(
      "is_float32", [](double one) { return detail::round_to(DType::f32, one) == one; }, real);
}

// Lists: shapes, permutations, axes and paddings.

constexpr Value repeated(const Value& item, const Value& count) {
  const auto fill = [](Int one, Int times) {
    return times >= 0 && times <= max_rank ? std::optional(Ints::filled(times.value(), one)) : std::nullopt;
  };
  return detail::call_function("repeated", fill, item, count);
}
/// From `first` up to but not including `last`.
constexpr Value range(const Value& first, const Value& last) {
  const auto count = [](Int from, Int to) {
    return to - from <= max_rank ? std::optional(Ints::range(from.value(), to.value())) : std::nullopt;
  };
  return detail::call_function("range", count, first, last);
}
constexpr Value joined(const Value& front, const Value& back) {
  const auto join = [](const Ints& one, const Ints& other) {
    return one.size() + other.size() <= max_rank ? std::optional(one.followed_by(other)) : std::nullopt;
  };
  return detail::call_function("joined", join, front, back);
}
constexpr Value list(const Value& item) {
  return detail::call_function("list", [](Int one) { return Ints{one}; }, item);
}
constexpr Value list(const Value& first, const Value& second, const auto&... rest) {
  return joined(list(first), list(second, rest...));
}
constexpr Value length(const Value& items) {
  return detail::call_function("length", [](const Ints& all) { return all.size(); }, items);
}
constexpr Value item(const Value& items, const Value& position) {
  return detail::call_function(
      "item", [](const Ints& all, Int at) { return detail::item_of(all, at); }, items, position);
}
/// The items at `positions`, in that order.
constexpr Value picked(const Value& items, const Value& positions) {
  return detail::call_function(
      "picked", [](const Ints& all, const Ints& at) { return detail::items_of(all, at); }, items, positions);
}
constexpr Value replaced(const Value& items, const Value& position, const Value& item) {
  const auto replace = [](const Ints& all, Int where, Int one) {
    const std::optional<Int> at = detail::position_in(all, where);
    return at ? std::optional(all.with(*at, one)) : std::nullopt;
  };
  return detail::call_function("replaced", replace, items, position, item);
}
/// Item by item.
constexpr Value added(const Value& left, const Value& right) {
  const auto add = [](Ints one, const Ints& other) -> std::optional<Ints> {
    if (one.size() != other.size()) return std::nullopt;
    for (int i = 0; i < one.size(); ++i) one[i] += other[i];
    return one;
  };
  return detail::call_function("added", add, left, right);
}
constexpr Value product(const Value& items) {
  return detail::call_function("product", [](const Ints& all) { return all.product(); }, items);
}
constexpr Value contains(const Value& items, const Value& item) {
  return detail::call_function(
      "contains", [](const Ints& all, Int one) { return all.contains(one); }, items, item);
}
constexpr Value all_at_least(const Value& items, const Value& bound) {
  const auto test = [](const Ints& all, Int least) { return detail::are_sizes(all, least); };
  return detail::call_function("all_at_least", test, items, bound);
}
/// The axes among `items`, ascending and once each, as reductions take them.
constexpr Value as_axes(const Value& items) {
  const auto sort = [](const Ints& all) {
    Ints result;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (all.contains(axis)) result.push_back(axis);
    }
    return result;
  };
  return detail::call_function("as_axes", sort, items);
}

// Permutations.

/// One transpose that does `first` and then `second`.
constexpr Value compose(const Value& first, const Value& second) { return picked(first, second); }
constexpr Value inverse(const Value& permutation) {
  const auto invert = [](const Ints& order) -> std::optional<Ints> {
    if (!detail::is_permutation(order, order.size())) return std::nullopt;
    return detail::inverse_permutation(order);
  };
  return detail::call_function("inverse", invert, permutation);
}
/// The permutation of `count` axes that takes axis `from` to position `to` and keeps the others in order.
constexpr Value moving(const Value& count, const Value& from, const Value& to) {
  const auto move = [](int size, Int source, Int target) -> std::optional<Ints> {
    if (size > max_rank) return std::nullopt;
    const Ints all = Ints::range(0, size);
    const std::optional<Int> taken = detail::position_in(all, source);
    const std::optional<Int> put = detail::position_in(all, target);
    return taken && put ? std::optional(all.without(*taken).with_inserted(*put, *taken)) : std::nullopt;
  };
  return detail::call_function("moving", move, count, from, to);
}

// Operators.

constexpr Value is_elementwise(const OperatorVariable<Operator>& f) {
  return detail::call_function("is_elementwise", [](const Operator& op) { return op.is_elementwise(); }, f);
}
/// Whether an operator variable stands for `op`, which goes by its name.
template <const Operator& Op>
constexpr Value is(const OperatorVariable<Operator>& f) {
  return detail::call_function(Op.name.data(), [](const Operator& op) { return &op == &Op; }, f);
}

}  // namespace isomer::dsl
