#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string>

#include "isomer/ir/type.hpp"

namespace isomer {

/// What an operator knows besides its operands, and what the guards of rules compute with.
class Attribute {
 public:
  enum class Kind : std::uint8_t { integer, flag, real, ints, dtype, type };

  constexpr Attribute() = default;
  constexpr Attribute(Int value) : number_(value) {}
  constexpr Attribute(std::integral auto value) : number_(value) {}
  constexpr Attribute(bool value) : Attribute(Bool(value)) {}
  constexpr Attribute(Bool value) : kind_(Kind::flag), number_(value.flag()) {}
  constexpr Attribute(double value) : kind_(Kind::real), real_(value) {}
  constexpr Attribute(const Ints& value) : kind_(Kind::ints), type_{.shape = value} {}
  constexpr Attribute(DType value) : kind_(Kind::dtype), type_{.dtype = value} {}
  constexpr Attribute(const Type& value) : kind_(Kind::type), type_(value) {}

  constexpr Kind kind() const { return kind_; }

  /// The value as a `T`. An integer also reads as a real; any other mismatch throws.
  template <std::copyable T>
  constexpr T as() const {
    if constexpr (std::same_as<T, Attribute>) {
      return *this;
    } else if constexpr (std::same_as<T, Bool> || std::same_as<T, bool>) {
      return Bool(expect(Kind::flag).number_);
    } else if constexpr (std::same_as<T, Int>) {
      return expect(Kind::integer).number_;
    } else if constexpr (std::integral<T>) {
      return static_cast<T>(expect(Kind::integer).number_.value());
    } else if constexpr (std::same_as<T, double>) {
      return kind_ == Kind::integer ? static_cast<double>(number_.value()) : expect(Kind::real).real_;
    } else if constexpr (std::same_as<T, Ints>) {
      return expect(Kind::ints).type_.shape;
    } else if constexpr (std::same_as<T, DType>) {
      return expect(Kind::dtype).type_.dtype;
    } else {
      return expect(Kind::type).type_;
    }
  }

  explicit constexpr operator bool() const { return as<bool>(); }

  constexpr std::uint64_t hash() const {
    if (is_numeric()) return detail::mix(0, std::bit_cast<std::uint64_t>(as<double>()));
    return detail::mix(type_.hash(), number_.identity());
  }

  /// Stricter than `==`, so that an e-graph does not hand back the real 1.0 for the axis 1.
  constexpr bool is_identical_to(const Attribute& other) const {
    return kind_ == other.kind_ && static_cast<bool>(*this == other);
  }

  /// Reals compare by their bits, so that NaN equals itself and the two zeros differ.
  friend constexpr Bool operator==(const Attribute& a, const Attribute& b) {
    if (mixes_reals(a, b))
      return std::bit_cast<std::uint64_t>(a.as<double>()) == std::bit_cast<std::uint64_t>(b.as<double>());
    if (a.kind_ != b.kind_) return false;
    if (a.kind_ == Kind::flag) return (a.as<Bool>() & b.as<Bool>()) | ((!a.as<Bool>()) & (!b.as<Bool>()));
    return a.kind_ == Kind::integer ? a.number_ == b.number_ : a.type_ == b.type_;
  }
  friend constexpr Bool operator!=(const Attribute& a, const Attribute& b) { return !(a == b); }

  friend constexpr Bool operator<(const Attribute& a, const Attribute& b) {
    return mixes_reals(a, b) ? Bool(a.as<double>() < b.as<double>()) : a.as<Int>() < b.as<Int>();
  }
  friend constexpr Bool operator<=(const Attribute& a, const Attribute& b) {
    return mixes_reals(a, b) ? Bool(a.as<double>() <= b.as<double>()) : a.as<Int>() <= b.as<Int>();
  }
  friend constexpr Bool operator>(const Attribute& a, const Attribute& b) { return b < a; }
  friend constexpr Bool operator>=(const Attribute& a, const Attribute& b) { return b <= a; }

  friend constexpr Attribute operator+(const Attribute& a, const Attribute& b) {
    return mixes_reals(a, b) ? Attribute(a.as<double>() + b.as<double>()) : a.as<Int>() + b.as<Int>();
  }
  friend constexpr Attribute operator-(const Attribute& a, const Attribute& b) {
    return mixes_reals(a, b) ? Attribute(a.as<double>() - b.as<double>()) : a.as<Int>() - b.as<Int>();
  }
  friend constexpr Attribute operator*(const Attribute& a, const Attribute& b) {
    return mixes_reals(a, b) ? Attribute(a.as<double>() * b.as<double>()) : a.as<Int>() * b.as<Int>();
  }
  friend constexpr Attribute operator/(const Attribute& a, const Attribute& b) {
    return mixes_reals(a, b) ? Attribute(a.as<double>() / b.as<double>()) : a.as<Int>() / b.as<Int>();
  }
  friend constexpr Attribute operator%(const Attribute& a, const Attribute& b) {
    return a.as<Int>() % b.as<Int>();
  }
  friend constexpr Attribute operator-(const Attribute& a) { return Attribute(0) - a; }

 private:
  [[noreturn]] static void fail_kind() { throw Error("an attribute is read as a kind that it is not"); }

  static constexpr bool mixes_reals(const Attribute& a, const Attribute& b) {
    return (a.kind_ == Kind::real && b.kind_ <= Kind::real) ||
           (b.kind_ == Kind::real && a.kind_ <= Kind::real);
  }

  constexpr bool is_numeric() const {
    return kind_ == Kind::real || (kind_ == Kind::integer && !number_.is_symbolic());
  }

  constexpr const Attribute& expect(Kind wanted) const {
    if (kind_ != wanted) fail_kind();
    return *this;
  }

  Kind kind_ = Kind::integer;
  Int number_;
  double real_ = 0;
  Type type_;
};

inline std::string to_string(const Attribute& attribute) {
  switch (attribute.kind()) {
    case Attribute::Kind::integer:
      return to_string(attribute.as<Int>());
    case Attribute::Kind::flag:
      return detail::cat(attribute.as<bool>());
    case Attribute::Kind::real:
      return detail::cat(attribute.as<double>());
    case Attribute::Kind::ints:
      return to_string(attribute.as<Ints>());
    case Attribute::Kind::dtype:
      return to_string(attribute.as<DType>());
    default:
      return to_string(attribute.as<Type>());
  }
}

}  // namespace isomer
