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

// clang-format off
enum class DType : std::uint8_t {
  boolean, u8, i8, i16, i32, i64, f16, bf16, f32, f64, u16, u32, u64,
  u4, i4, u2, i2, f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f4e2m1,
};
// clang-format on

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
inline constexpr DTypes integers = signed_integers | DTypes{DType::u8, DType::u16, DType::u32, DType::u64};
inline constexpr DTypes floats{DType::f16, DType::bf16, DType::f32, DType::f64};
inline constexpr DTypes numbers = integers | floats;
inline constexpr DTypes any = numbers | booleans;

/// For storage: only casts and quantisation take them, so they are not in `any`. An element takes a byte.
inline constexpr DTypes tiny_floats{DType::f8e4m3fn, DType::f8e4m3fnuz, DType::f8e5m2, DType::f8e5m2fnuz,
                                    DType::f4e2m1};
inline constexpr DTypes tiny = tiny_floats | DTypes{DType::u4, DType::i4, DType::u2, DType::i2};
}  // namespace dtypes

constexpr bool is_float(DType dtype) { return (dtypes::floats | dtypes::tiny_floats).contains(dtype); }
constexpr bool is_integer(DType dtype) { return dtypes::integers.contains(dtype); }

namespace detail {

/// The members of `dtypes::any`.
inline constexpr std::array all_dtypes{DType::boolean, DType::u8,  DType::i8,   DType::i16, DType::i32,
                                       DType::i64,     DType::f16, DType::bf16, DType::f32, DType::f64,
                                       DType::u16,     DType::u32, DType::u64};

/// What generated graphs hold on a backend that has declared no others.
inline constexpr DTypes common_dtypes = dtypes::any - DTypes{DType::u16, DType::u32, DType::u64};
inline constexpr DTypes every_dtype = dtypes::any | dtypes::tiny;

struct DTypeFacts {
  std::string_view name;
  std::string_view short_name;
  int bytes;
  int digits;            ///< Bits of the significand, or of an integer's magnitude.
  int min_exponent = 0;  ///< The smallest normal float is 2 to this power.
  double largest = 0;    ///< Of a float.
};

inline constexpr auto dtype_facts = std::to_array<DTypeFacts>({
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
    {"uint16", "u16", 2, 16},
    {"uint32", "u32", 4, 32},
    {"uint64", "u64", 8, 64},
    {"uint4", "u4", 1, 4},
    {"int4", "i4", 1, 3},
    {"uint2", "u2", 1, 2},
    {"int2", "i2", 1, 1},
    {"float8_e4m3fn", "f8e4m3fn", 1, 4, -6, 448},
    {"float8_e4m3fnuz", "f8e4m3fnuz", 1, 4, -7, 240},
    {"float8_e5m2", "f8e5m2", 1, 3, -14, 57344},
    {"float8_e5m2fnuz", "f8e5m2fnuz", 1, 3, -15, 57344},
    {"float4_e2m1fn", "f4e2m1", 1, 2, 0, 6},
});

constexpr const DTypeFacts& facts(DType dtype) { return dtype_facts[static_cast<std::size_t>(dtype)]; }

constexpr std::optional<DType> parse_dtype(std::string_view name) {
  for (std::uint8_t code = 0; const DTypeFacts& each : dtype_facts) {
    if (name == each.name || name == each.short_name) return static_cast<DType>(code);
    ++code;
  }
  return std::nullopt;
}

constexpr bool is_signed_integer(DType dtype) {
  return (dtypes::signed_integers | DTypes{DType::i4, DType::i2}).contains(dtype);
}

constexpr bool is_unsigned(DType dtype) {
  return !is_float(dtype) && !is_signed_integer(dtype) && dtype != DType::boolean;
}

/// The bits of an element that count.
constexpr int width_in_bits(DType dtype) {
  if (DTypes{DType::u2, DType::i2}.contains(dtype)) return 2;
  return DTypes{DType::u4, DType::i4, DType::f4e2m1}.contains(dtype) ? 4 : 8 * facts(dtype).bytes;
}

/// Of uint64, the highest that an int64 holds too.
constexpr std::int64_t highest_integer(DType dtype) {
  return std::numeric_limits<std::int64_t>::max() >> (63 - std::min(facts(dtype).digits, 63));
}

constexpr std::int64_t lowest_integer(DType dtype) {
  return is_signed_integer(dtype) ? -highest_integer(dtype) - 1 : 0;
}

/// The low bits of `value`, as a cast to an integer dtype keeps them. A uint64 is held as the int64 of its
/// bits.
constexpr std::int64_t wrap_to(DType dtype, std::int64_t value) {
  if (dtype == DType::boolean) return value != 0 ? 1 : 0;
  const int digits = facts(dtype).digits;
  if (digits >= 63 || is_float(dtype)) return value;
  return is_signed_integer(dtype) ? (value << (63 - digits)) >> (63 - digits)
                                  : value & highest_integer(dtype);
}

/// A long double holds any int64 or uint64 on x86-64 and AArch64 Linux.
constexpr long double value_of_bits(DType dtype, std::int64_t bits) {
  return dtype == DType::u64 ? static_cast<long double>(static_cast<std::uint64_t>(bits))
                             : static_cast<long double>(bits);
}

constexpr double real_of_bits(DType dtype, std::int64_t bits) {
  return dtype == DType::u64 ? static_cast<double>(static_cast<std::uint64_t>(bits))
                             : static_cast<double>(bits);
}

constexpr bool is_below(DType dtype, std::int64_t a, std::int64_t b) {
  return dtype == DType::u64 ? static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b) : a < b;
}

inline std::string integer_text(DType dtype, std::int64_t bits) {
  return dtype == DType::u64 ? std::to_string(static_cast<std::uint64_t>(bits)) : std::to_string(bits);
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
