#pragma once

// Comparisons, steps and casts of a Number, each with the bound that it earns.

#include <algorithm>
#include <cmath>

#include "isomer/ir/number.hpp"

namespace isomer {
namespace detail {

using RealFunction = double (*)(double);

inline Trust worst(const Number& a, const Number& b) { return std::max(a.trust(), b.trust()); }
inline Trust undetermined_if(bool condition) { return condition ? Trust::undetermined : Trust::sure; }

/// What a plain evaluation in the dtype would hold: the best guess where the bounds do not decide.
inline double nominal(const Number& x) { return round_to(x.dtype(), x.centre()); }

/// Whether rounding could change the order of two floats.
inline bool too_close(const Number& a, const Number& b) {
  const double room = a.radius() + b.radius();
  return room > 0 && std::abs(a.centre() - b.centre()) <= room;
}

inline bool reaches(const Number& x, double point) { return std::abs(x.centre() - point) <= x.radius(); }

/// `f` at the centre, with a radius that reaches its values at both ends.
inline Number image(const Number& x, RealFunction f, double at, double low, double high) {
  const double centre = f(at);
  const double spread = low == high ? 0 : std::max(std::abs(f(low) - centre), std::abs(f(high) - centre));
  const bool bounded = std::isfinite(spread) || !std::isfinite(centre);
  return Number::around(x.dtype(), centre, std::isfinite(spread) ? spread : 0)
      .at_most(x.trust())
      .at_most(undetermined_if(!bounded));
}

/// A function that never decreases and never rounds, such as floor.
inline Number step(const Number& x, RealFunction f) {
  if (!x.is_float()) return x;
  return image(x, f, std::clamp(nominal(x), x.low(), x.high()), x.low(), x.high());
}

/// With room for `count` more roundings and an underflow, where kernels differ in how they write a formula.
inline Number rounded_again(const Number& x, double count) {
  const double underflow = x.mass() > 0 ? power_of_two(facts(x.dtype()).min_exponent) : 0;
  return x.widened((count * x.rounding() * x.mass()) + underflow);
}

/// The larger of two numbers (`sign` 1) or the smaller (-1). NaN wins.
inline Number extreme(const Number& a, const Number& b, int sign) {
  if (!a.is_float())
    return (is_below(a.dtype(), a.integer(), b.integer()) == (sign > 0) ? b : a).at_most(worst(a, b));
  const Number& winner = std::isnan(b.centre()) || sign * a.centre() < sign * b.centre() ? b : a;
  // The loser can only pull the result its way, and only as far as its own bound reaches.
  const Number& loser = &winner == &a ? b : a;
  const double radius = std::fmax(winner.radius(), loser.radius() - std::abs(a.centre() - b.centre()));
  return Number::around(a.dtype(), winner.centre(), radius).at_most(worst(a, b));
}

/// `result`, disputed if `intermediate`, which some kernels compute on the way to it, may overflow.
inline Number by_way_of(const Number& result, const Number& intermediate) {
  return result.at_most(std::min(intermediate.trust(), Trust::disputed));
}

/// How far its bounds can be trusted.
inline Trust trust_in_bounds(const Number& x) { return x.is_near() ? Trust::sure : x.trust(); }

inline Number integer_to_float(const Number& x, DType dtype) {
  const long double exact = value_of_bits(x.dtype(), x.integer());  // Through double it would round twice.
  const double rounded = dtype == DType::f32 ? static_cast<float>(exact) : round_to(dtype, x.centre());
  if (!std::isfinite(rounded)) return Number::around(dtype, x.centre(), 0);
  const Number result = Number::around(dtype, rounded, x.radius());
  const bool is_held =
      rounded == exact && (!x.is_near() || result.mass() <= power_of_two(facts(dtype).digits));
  return is_held ? result : result.widened(2 * result.rounding() * result.mass());
}

inline Number float_to_float(const Number& x, DType dtype) {
  if (dtype == x.dtype()) return x;
  const double rounded = round_to(dtype, x.centre());
  if (!std::isfinite(rounded)) return Number::around(dtype, x.centre(), 0);
  // A compiler may skip a narrowing cast and keep the wider value, or stop half-way at float32.
  // Rounding again from there may give the other neighbour.
  const double half_way = dtype == DType::f64 ? rounded : round_to(DType::f32, x.centre());
  const double skipped = std::max({std::abs(rounded - x.centre()), std::abs(rounded - half_way),
                                   std::abs(rounded - round_to(dtype, half_way))});
  if (x.radius() == 0) return Number::around(dtype, rounded, skipped);
  const Number result = Number::around(dtype, x.centre(), x.radius());
  return result.widened(result.rounding() * result.mass());
}

inline Number float_to_integer(const Number& x, DType dtype) {
  const double low = std::trunc(x.low());
  const bool fits =
      low >= static_cast<double>(lowest_integer(dtype)) && low < power_of_two(facts(dtype).digits);
  // Some kernels round to a tiny integer, and some truncate.
  if (dtypes::tiny.contains(dtype))
    return Number::of(dtype, fits ? low : 0)
        .at_most(undetermined_if(!fits || low != x.low() || low != x.high()));
  return Number::of(dtype, nominal(x)).at_most(undetermined_if(!fits || low != std::trunc(x.high())));
}

/// Beyond the range of a tiny float, some kernels saturate and some give NaN.
inline Number within_range(const Number& y) {
  return y.at_most(undetermined_if(dtypes::tiny_floats.contains(y.dtype()) && y.trust() != Trust::sure));
}

}  // namespace detail

inline Number less(const Number& a, const Number& b) {
  if (!a.is_float())
    return Number::truth(detail::is_below(a.dtype(), a.integer(), b.integer())).at_most(detail::worst(a, b));
  const Number result = Number::truth(detail::nominal(a) < detail::nominal(b)).at_most(detail::worst(a, b));
  return result.at_most(detail::undetermined_if(detail::too_close(a, b)));
}

inline Number equal(const Number& a, const Number& b) {
  if (!a.is_float()) return Number::truth(a.integer() == b.integer()).at_most(detail::worst(a, b));
  const Number result = Number::truth(detail::nominal(a) == detail::nominal(b)).at_most(detail::worst(a, b));
  return result.at_most(detail::undetermined_if(detail::too_close(a, b)));
}

/// The operand that is not chosen has no say, not even through its trust.
inline Number select(const Number& condition, const Number& a, const Number& b) {
  return (condition.integer() != 0 ? a : b).at_most(condition.trust());
}

inline Number max(const Number& a, const Number& b) { return detail::extreme(a, b, 1); }
inline Number min(const Number& a, const Number& b) { return detail::extreme(a, b, -1); }

inline Number abs(const Number& x) {
  if (!x.is_float()) return x.centre() < 0 ? -x : x;
  return Number::around(x.dtype(), std::abs(x.centre()), x.radius()).at_most(x.trust());
}

inline Number cast(const Number& x, DType dtype) {
  if (dtype == DType::boolean) {
    const Number zero = equal(x, x.like(0));
    return Number::truth(zero.integer() == 0).at_most(zero.trust());
  }
  if (!is_float(dtype))
    return (x.is_float() ? detail::float_to_integer(x, dtype) : Number::whole(dtype, x.integer()))
        .at_most(x.trust());
  const Number y = x.is_float() ? detail::float_to_float(x, dtype) : detail::integer_to_float(x, dtype);
  return detail::within_range(y.at_most(detail::trust_in_bounds(x)));
}

inline Number floor(const Number& x) {
  return detail::step(x, [](double v) { return std::floor(v); });
}
inline Number ceil(const Number& x) {
  return detail::step(x, [](double v) { return std::ceil(v); });
}
inline Number trunc(const Number& x) {
  return detail::step(x, [](double v) { return std::trunc(v); });
}
/// Ties go to the even neighbour.
inline Number round(const Number& x) {
  return detail::step(x, [](double v) { return std::nearbyint(v); });
}

}  // namespace isomer
