#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace isomer {

enum class DType : std::uint8_t { boolean, u8, i8, i16, i32, i64, f16, bf16, f32, f64 };

/// A set of dtypes.
class DTypes {
 public:
  constexpr DTypes() = default;
  constexpr DTypes(std::initializer_list<DType> members) {
    for (const DType dtype : members) bits_ |= 1U << static_cast<unsigned>(dtype);
  }

  constexpr bool contains(DType dtype) const { return ((bits_ >> static_cast<unsigned>(dtype)) & 1U) != 0; }
  constexpr bool empty() const { return bits_ == 0; }

  friend constexpr DTypes operator|(DTypes a, DTypes b) { return a.bits_ |= b.bits_, a; }
  friend constexpr DTypes operator&(DTypes a, DTypes b) { return a.bits_ &= b.bits_, a; }
  friend constexpr DTypes operator-(DTypes a, DTypes b) { return a.bits_ &= ~b.bits_, a; }
  friend constexpr bool operator==(DTypes, DTypes) = default;

 private:
  unsigned bits_ = 0;
};

namespace dtypes {
inline constexpr DTypes booleans{DType::boolean};
inline constexpr DTypes signed_integers{DType::i8, DType::i16, DType::i32, DType::i64};
inline constexpr DTypes integers = signed_integers | DTypes{DType::u8};
inline constexpr DTypes floats{DType::f16, DType::bf16, DType::f32, DType::f64};
inline constexpr DTypes numbers = integers | floats;
inline constexpr DTypes any = numbers | booleans;
}  // namespace dtypes

constexpr bool is_float(DType dtype) { return dtype >= DType::f16; }
constexpr bool is_integer(DType dtype) { return dtypes::integers.contains(dtype); }

namespace detail {

inline constexpr std::array all_dtypes{DType::boolean, DType::u8,  DType::i8,   DType::i16, DType::i32,
                                       DType::i64,     DType::f16, DType::bf16, DType::f32, DType::f64};

struct DTypeFacts {
  std::string_view name;
  std::string_view short_name;
  int bytes;
  int digits;            ///< Bits of the significand, or of an integer's magnitude.
  int min_exponent = 0;  ///< The smallest normal float is 2 to this power.
  double largest = 0;    ///< Of a float.
};

inline constexpr std::array<DTypeFacts, all_dtypes.size()> dtype_facts{{
    {"bool", "bool", 1, 1},
    {"uint8", "u8", 1, 8},
    {"int8", "i8", 1, 7},
    {"int16", "i16", 2, 15},
    {"int32", "i32", 4, 31},
    {"int64", "i64", 8, 63},
    {"float16", "f16", 2, 11, -14, 65504.0},
    {"bfloat16", "bf16", 2, 8, -126, 0x1.fep127},
    {"float32", "f32", 4, 24, -126, 0x1.fffffep127},
    {"float64", "f64", 8, 53, -1022, std::numeric_limits<double>::max()},
}};

constexpr const DTypeFacts& facts(DType dtype) { return dtype_facts[static_cast<std::size_t>(dtype)]; }

constexpr std::optional<DType> parse_dtype(std::string_view name) {
  for (const DType dtype : all_dtypes) {
    if (name == facts(dtype).name || name == facts(dtype).short_name) return dtype;
  }
  return std::nullopt;
}

constexpr std::int64_t highest_integer(DType dtype) {
  return std::numeric_limits<std::int64_t>::max() >> (63 - facts(dtype).digits);
}

constexpr std::int64_t lowest_integer(DType dtype) {
  return dtypes::signed_integers.contains(dtype) ? -highest_integer(dtype) - 1 : 0;
}

/// The low bits of `value`, as a cast to an integer dtype keeps them.
constexpr std::int64_t wrap_to(DType dtype, std::int64_t value) {
  switch (dtype) {
    case DType::boolean:
      return value != 0 ? 1 : 0;
    case DType::u8:
      return static_cast<std::uint8_t>(value);
    case DType::i8:
      return static_cast<std::int8_t>(value);
    case DType::i16:
      return static_cast<std::int16_t>(value);
    case DType::i32:
      return static_cast<std::int32_t>(value);
    default:
      return value;
  }
}

/// Saturates at the exponents of normal doubles.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(std::clamp(exponent, -1022, 1023) + 1023) << 52U);
}

constexpr int exponent_of(double value) {
  return static_cast<int>((std::bit_cast<std::uint64_t>(value) >> 52U) & 0x7ffU) - 1023;
}

/// The nearest value of a float dtype, ties to even, in one rounding.
inline double round_to(DType dtype, double value) {
  if (dtype == DType::f64 || !std::isfinite(value)) return value;
  const DTypeFacts& format = facts(dtype);
  if (dtype == DType::f32 && std::abs(value) <= format.largest) return static_cast<float>(value);
  const int last_place = std::max(exponent_of(value), format.min_exponent) - format.digits + 1;
  const double rounded = std::nearbyint(value * power_of_two(-last_place)) * power_of_two(last_place);
  return std::abs(rounded) > format.largest ? std::copysign(HUGE_VAL, value) : rounded;
}

}  // namespace detail

inline std::string to_string(DType dtype) { return std::string(detail::facts(dtype).name); }

}  // namespace isomer
