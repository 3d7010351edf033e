#pragma once

// Sizes and attributes that are either concrete or symbolic, so that one shape rule serves type
// inference, generation and proofs.

#include <concepts>
#include <cstdint>
#include <limits>
#include <string>

#include "isomer/ir/error.hpp"
#include "isomer/ir/text.hpp"

namespace isomer {

class Int;
class Bool;

namespace detail {

enum class IntOperation : std::uint8_t { add, sub, mul, div, mod, less, equal, both, either, negate, select };

/// Gives symbolic integers their meaning. A solver installs one on its thread while shape rules run.
class Symbols {
 public:
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;

  /// Truth values travel as Int too: 0, 1 or a symbol. Unused operands are 0.
  virtual Int combine(IntOperation operation, Int a, Int b, Int c) = 0;
  /// The code branches on a symbol: choose a side, and remember the choice.
  virtual bool branch(Bool condition) = 0;
  /// The code needs the value of a symbol, as for an axis: choose one, and remember the choice.
  virtual std::int64_t settle(Int symbol) = 0;

  static Symbols*& current() {
    static thread_local Symbols* installed = nullptr;
    return installed;
  }

 protected:
  Symbols() = default;
  ~Symbols() = default;
};

class OutOfRange : public Error {
 public:
  explicit OutOfRange(const std::string& what = "a size or attribute is out of range") : Error(what) {}
};

[[noreturn]] inline void fail_size_arithmetic() { throw OutOfRange(); }

}  // namespace detail

/// A 63-bit integer, or a symbol. `/` and `%` truncate as in C++; overflow and division by zero throw.
class Int {
 public:
  constexpr Int() = default;
  constexpr Int(std::integral auto value) : bits_(static_cast<std::int64_t>(value)) {
    if (is_symbolic()) detail::fail_size_arithmetic();
  }

  static constexpr Int symbol(std::uint32_t number) {
    Int result;
    result.bits_ = first_symbol + number;
    return result;
  }

  constexpr bool is_symbolic() const { return bits_ < lowest; }
  constexpr std::uint32_t symbol_number() const { return static_cast<std::uint32_t>(bits_ - first_symbol); }
  constexpr std::int64_t value() const {
    return is_symbolic() ? detail::Symbols::current()->settle(*this) : bits_;
  }

  /// Equal only for the same number or the same symbol; for hashing, where nothing may branch.
  constexpr std::uint64_t identity() const { return static_cast<std::uint64_t>(bits_); }

 private:
  static constexpr std::int64_t first_symbol = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t lowest = first_symbol / 2;

  std::int64_t bits_ = 0;
};

/// A truth value, or a symbol. `&`, `|` and `!` keep it symbolic; `if`, `&&` and `||` branch on it.
class Bool {
 public:
  constexpr Bool() = default;
  constexpr Bool(std::same_as<bool> auto value) : flag_(value ? 1 : 0) {}
  explicit constexpr Bool(Int flag) : flag_(flag) {}

  constexpr operator bool() const {
    return flag_.is_symbolic() ? detail::Symbols::current()->branch(*this) : flag_.value() != 0;
  }

  constexpr Int flag() const { return flag_; }

 private:
  Int flag_;
};

namespace detail {

template <IntOperation Operation>
constexpr Int combine(Int left, Int right, Int third = {}) {
  if (left.is_symbolic() || right.is_symbolic())
    return Symbols::current()->combine(Operation, left, right, third);
  const std::int64_t a = left.value();
  const std::int64_t b = right.value();
  std::int64_t result = 0;
  bool failed = false;
  switch (Operation) {
    case IntOperation::add:
      failed = __builtin_add_overflow(a, b, &result);
      break;
    case IntOperation::sub:
      failed = __builtin_sub_overflow(a, b, &result);
      break;
    case IntOperation::mul:
      failed = __builtin_mul_overflow(a, b, &result);
      break;
    case IntOperation::div:
      failed = b == 0, result = failed ? 0 : a / b;
      break;
    case IntOperation::mod:
      failed = b == 0, result = failed ? 0 : a % b;
      break;
    case IntOperation::less:
      return a < b;
    case IntOperation::equal:
      return a == b;
    case IntOperation::both:
      return a != 0 && b != 0;
    case IntOperation::either:
      return a != 0 || b != 0;
    case IntOperation::negate:
      return a == 0;
    case IntOperation::select:
      return a != 0 ? right : third;
  }
  if (failed) fail_size_arithmetic();
  return result;
}

}  // namespace detail

constexpr Bool operator&(Bool a, Bool b) {
  return Bool(detail::combine<detail::IntOperation::both>(a.flag(), b.flag()));
}
constexpr Bool operator|(Bool a, Bool b) {
  return Bool(detail::combine<detail::IntOperation::either>(a.flag(), b.flag()));
}
constexpr Bool operator!(Bool a) { return Bool(detail::combine<detail::IntOperation::negate>(a.flag(), {})); }

constexpr Int operator+(Int a, Int b) { return detail::combine<detail::IntOperation::add>(a, b); }
constexpr Int operator-(Int a, Int b) { return detail::combine<detail::IntOperation::sub>(a, b); }
constexpr Int operator*(Int a, Int b) { return detail::combine<detail::IntOperation::mul>(a, b); }
constexpr Int operator/(Int a, Int b) { return detail::combine<detail::IntOperation::div>(a, b); }
constexpr Int operator%(Int a, Int b) { return detail::combine<detail::IntOperation::mod>(a, b); }
constexpr Int operator-(Int a) { return Int() - a; }
constexpr Int& operator+=(Int& a, Int b) { return a = a + b; }
constexpr Int& operator-=(Int& a, Int b) { return a = a - b; }
constexpr Int& operator*=(Int& a, Int b) { return a = a * b; }

constexpr Bool operator<(Int a, Int b) { return Bool(detail::combine<detail::IntOperation::less>(a, b)); }
constexpr Bool operator==(Int a, Int b) { return Bool(detail::combine<detail::IntOperation::equal>(a, b)); }
constexpr Bool operator!=(Int a, Int b) { return !(a == b); }
constexpr Bool operator>(Int a, Int b) { return b < a; }
constexpr Bool operator<=(Int a, Int b) { return !(b < a); }
constexpr Bool operator>=(Int a, Int b) { return !(a < b); }

/// `condition ? a : b` without a branch.
constexpr Int select(Bool condition, Int a, Int b) {
  if (!condition.flag().is_symbolic()) return condition ? a : b;
  return detail::combine<detail::IntOperation::select>(condition.flag(), a, b);
}

constexpr Int min(Int a, Int b) { return select(b < a, b, a); }
constexpr Int max(Int a, Int b) { return select(a < b, b, a); }

constexpr Int floor_div(Int a, Int b) {
  const Int rest = a % b;
  return a / b - select(((rest < 0) & (b > 0)) | ((rest > 0) & (b < 0)), 1, 0);
}
constexpr Int ceil_div(Int a, Int b) { return -floor_div(-a, b); }
constexpr Int floor_mod(Int a, Int b) { return a - floor_div(a, b) * b; }

inline std::string to_string(Int number) {
  return number.is_symbolic() ? detail::cat('s', number.symbol_number()) : detail::cat(number.value());
}

}  // namespace isomer
