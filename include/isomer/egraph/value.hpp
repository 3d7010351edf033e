// What the core asks of a language's Value type, which may be a plain number or a tagged class.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace isomer {
namespace detail::core {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class Op>
concept DeclaresData = requires { typename Op::Data; };

template <class Op>
struct ClassDataOf {
  using Type = typename Op::Value;
};
template <DeclaresData Op>
struct ClassDataOf<Op> {
  using Type = typename Op::Data;
};

template <class T, class Value>
constexpr decltype(auto) value_as(const Value& value) {
  if constexpr (std::same_as<T, Value>) {
    return (value);
  } else if constexpr (requires { value.template as<T>(); }) {
    return value.template as<T>();
  } else {
    return static_cast<T>(value);
  }
}

template <class Value>
constexpr bool is_true(const Value& value) {
  if constexpr (std::is_constructible_v<bool, const Value&>) {
    return static_cast<bool>(value);
  } else {
    return static_cast<bool>(value.template as<bool>());
  }
}

template <class Value>
std::uint64_t hash_value(const Value& value) {
  if constexpr (std::floating_point<Value>) {
    return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  } else if constexpr (std::integral<Value> || std::is_enum_v<Value>) {
    return static_cast<std::uint64_t>(value);
  } else {
    return value.hash();
  }
}

// Identity, for interning: NaN is itself, and the two zeros differ. A Value whose `==` is looser than
// identity (1 == 1.0) says so with `is_identical_to`.
template <class Value>
bool same_value(const Value& a, const Value& b) {
  if constexpr (std::floating_point<Value>) {
    return hash_value(a) == hash_value(b);
  } else if constexpr (requires { a.is_identical_to(b); }) {
    return a.is_identical_to(b);
  } else {
    return is_true(a == b);
  }
}

template <class To, class From>
inline constexpr bool can_assign = requires(const From& from) { static_cast<To>(from); };
template <class To, class From>
  requires(!is_optional<To>)
inline constexpr bool can_assign<To, std::optional<From>> = can_assign<To, From>;

// Stores `from` in `to`, unless it is an empty optional.
template <class To, class From>
constexpr bool assign(To& to, const From& from) {
  if constexpr (is_optional<From> && !is_optional<To>) {
    if (!from) return false;
    to = static_cast<To>(*from);
  } else {
    to = static_cast<To>(from);
  }
  return true;
}

}  // namespace detail::core

/// What a function receives for a pattern: `Op::Data` if the language declares it, else the class's
/// analysis data converted to `Op::Value`.
template <class Op>
using ClassData = typename detail::core::ClassDataOf<Op>::Type;

}  // namespace isomer
