#pragma once

// The encodings of the floats that C++ has no type for.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "isomer/ir/dtype.hpp"

namespace isomer::detail {

/// Of float16 or a tiny float: a sign, an exponent and a fraction. They differ in what is not a number.
class FloatBits {
 public:
  explicit constexpr FloatBits(DType dtype)
      : dtype_(dtype), places_(facts(dtype).digits - 1), sign_(1 << (width_in_bits(dtype) - 1)) {}

  double decode(int bits) const {
    if (bits == sign_ && has_one_zero()) return NAN;
    const int exponent = (bits % sign_) >> places_;
    const int fraction = bits % (1 << places_);
    double magnitude = (exponent == 0 ? fraction : fraction + (1 << places_)) *
                       power_of_two(std::max(exponent, 1) - 1 + facts(dtype_).min_exponent - places_);
    if (magnitude > facts(dtype_).largest) magnitude = fraction == 0 ? HUGE_VAL : NAN;
    return (bits & sign_) != 0 ? -magnitude : magnitude;
  }

  /// With no infinity, what is too large becomes NaN; with no NaN either, the largest number.
  int encode(double value) const {
    const double magnitude = std::abs(round_to(dtype_, value));
    const int sign = std::signbit(value) ? sign_ : 0;
    if (magnitude == 0) return has_one_zero() ? 0 : sign;
    if (std::isfinite(magnitude)) {
      const int exponent = std::max(exponent_of(magnitude), facts(dtype_).min_exponent);
      return sign + ((exponent - facts(dtype_).min_exponent) << places_) +
             static_cast<int>(magnitude * power_of_two(places_ - exponent));
    }
    if (has_one_zero() || (dtype_ == DType::f4e2m1 && std::isnan(value))) return sign_;
    if (dtype_ != DType::f16 && dtype_ != DType::f8e5m2) return sign + sign_ - 1;
    return sign + sign_ - (1 << places_) + (std::isnan(value) ? 1 << (places_ - 1) : 0);
  }

 private:
  /// The code of minus zero is then the only NaN.
  constexpr bool has_one_zero() const { return dtype_ == DType::f8e4m3fnuz || dtype_ == DType::f8e5m2fnuz; }

  DType dtype_;
  int places_;
  int sign_;
};

}  // namespace isomer::detail
