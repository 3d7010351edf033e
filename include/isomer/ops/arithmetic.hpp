#pragma once

#include <algorithm>
#include <cmath>

#include "isomer/ops/elementwise.hpp"

namespace isomer::detail {

inline Domain nonzero_divisor(const Call&, int operand) { return {.nonzero = operand == 1}; }

/// Floats whose quotient has one right floor, and one right remainder.
inline bool divide_exactly(const Number& a, const Number& b) {
  return a.radius() == 0 && b.radius() == 0 && std::isfinite(a.centre()) && std::isnormal(b.centre());
}

/// With the sign of `b` if `floored`, else with that of `a`.
inline double real_remainder(double a, double b, bool floored) {
  const double rest = std::fmod(a, b);
  return floored && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/// The floor of the rounded quotient, which may be one too high.
inline Number floor_of_quotient(const Number* x, const Number& /*exact*/ = {}) { return floor(x[0] / x[1]); }

inline Number floored_quotient(const Number* x, const Call&) {
  const Number& a = x[0];
  const Number& b = x[1];
  const Number quotient = a / b;
  if (!a.is_float()) {
    const bool rounded_up = (a - quotient * b).integer() != 0 && (a.centre() < 0) != (b.centre() < 0);
    return rounded_up ? quotient - 1 : quotient;
  }
  // Kernels take the remainder off first. That is exact while the quotient has digits to spare, unless the
  // remainder is flushed to zero.
  const double rest = std::fmod(a.centre(), b.centre());
  const bool is_small = std::abs(quotient.centre()) < power_of_two(facts(a.dtype()).digits - 3);
  if (!divide_exactly(a, b) || !is_small || a.like(rest).radius() > 0) return floor_of_quotient(x);
  const double below = rest != 0 && (rest < 0) != (b.centre() < 0) ? 1 : 0;
  const double whole = std::nearbyint((a.centre() - rest) / b.centre()) - below;
  return allowed("floor_div", x, a.like(whole).at_most(quotient.trust()));
}

/// `a - q * b` for a rounded quotient q, which is all that can be said of floats that are not exact.
template <bool Floored>
Number remainder_by_quotient(const Number* x, const Number& /*exact*/ = {}) {
  const Number& a = x[0];
  const Number& b = x[1];
  const Number quotient = trunc(a / b);
  const Number whole = Floored ? floor(a / b) : quotient;
  const Number rest = a - whole * b;
  // A flooring remainder may also be the truncating one, corrected.
  const bool is_corrected = whole.centre() != quotient.centre();
  const double radius = std::max(rest.radius(), is_corrected ? (a - quotient * b + b).radius() : 0);
  // An infinite divisor leaves the dividend as it is, but makes `rest` NaN.
  return Number::around(a.dtype(), real_remainder(a.centre(), b.centre(), Floored),
                        std::isinf(b.centre()) ? a.radius() : radius)
      .at_most(rest.trust())
      .at_most(undetermined_if(whole.radius() > 0));
}

/// What a flooring division leaves, or a truncating one.
template <bool Floored>
Number remainder_of(const Number* x, const Call&) {
  const Number& a = x[0];
  const Number& b = x[1];
  if (!a.is_float()) {
    const Number rest = a - a / b * b;
    return Floored && rest.integer() != 0 && (rest.centre() < 0) != (b.centre() < 0) ? rest + b : rest;
  }
  const Number truncated = a.like(std::fmod(a.centre(), b.centre()));
  if (!divide_exactly(a, b) || truncated.radius() > 0) return remainder_by_quotient<Floored>(x);
  const Number rest = Number::around(a.dtype(), real_remainder(a.centre(), b.centre(), Floored), 0);
  const bool rounds = rest.centre() != truncated.centre() && (truncated + b).radius() > 0;
  return allowed(Floored ? "mod" : "fmod", x,
                 rest.widened(rounds ? rest.rounding() * rest.mass() : 0).at_most(worst(a, b)));
}

inline Number sign_of(const Number& x) {
  if (x.is_float())
    return step(x, [](double v) { return v == 0 || std::isnan(v) ? v : std::copysign(1.0, v); });
  return x.like(std::clamp(x.centre(), -1.0, 1.0)).at_most(x.trust());
}

inline bool may_be_equal(const Number* x, const Call&) { return too_close(x[0], x[1]); }

inline bool may_meet_bound(const Number* x, const Call&) {
  return too_close(x[0], x[1]) || too_close(x[0], x[2]) || too_close(x[1], x[2]);
}

inline bool sample_power(Draft& draft) {
  if (draft.random.chance(0.3)) return draft.operand(draft.type(), Fit::broadcast);
  if (!is_float(draft.dtype())) return draft.scalar(draft.random.pick({2.0, 2.0, 3.0, 0.0, 1.0, 4.0}));
  return draft.scalar(draft.random.pick({2.0, 2.0, 2.0, 0.5, -1.0, 3.0, 0.0, 1.0, -0.5, -2.0, 4.0, 1.5}));
}

inline Domain power_domain(const Call& call, int operand) {
  if (is_float(call.dtype())) return operand == 0 ? Domain{0.125, 8} : Domain{-4, 4};
  const double largest_base = facts(call.dtype()).bytes == 1 ? 3 : 13;
  return operand == 0 ? Domain{-largest_base, largest_base} : Domain{0, 4};
}

inline bool sample_clip(Draft& draft) {
  if (draft.random.chance(0.25)) return draft.operand(Shape{}) && draft.operand(Shape{});
  const double low = draft.random.pick({0.0, 0.0, 0.0, -1.0, -2.0, 1.0, 0.5});
  const double high = draft.random.pick({6.0, 6.0, 1.0, 1.0, 2.0, 0.0, -0.5});
  return draft.scalar(can_hold(draft.dtype(), low) ? low : 0) &&
         draft.scalar(can_hold(draft.dtype(), high) ? high : 3);
}

}  // namespace isomer::detail

namespace isomer::ops {

inline constexpr Operator add =
    elementwise("add", 2, dtypes::numbers, [](const Number* x, const Call&) { return x[0] + x[1]; });
inline constexpr Operator sub =
    elementwise("sub", 2, dtypes::numbers, [](const Number* x, const Call&) { return x[0] - x[1]; });
inline constexpr Operator mul =
    elementwise("mul", 2, dtypes::numbers, [](const Number* x, const Call&) { return x[0] * x[1]; });

/// Integers truncate toward zero.
inline constexpr Operator div = elementwise(
    "div", 2, dtypes::numbers, [](const Number* x, const Call&) { return x[0] / x[1]; },
    detail::nonzero_divisor);
inline constexpr Operator floor_div =
    elementwise("floor_div", 2, dtypes::numbers, detail::floored_quotient, detail::nonzero_divisor)
        .with({.role = OperatorRole::step, .kernel = "div"});

/// Has the sign of the divisor.
inline constexpr Operator mod =
    elementwise("mod", 2, dtypes::numbers, detail::remainder_of<true>, detail::nonzero_divisor);

/// Has the sign of the dividend.
inline constexpr Operator fmod =
    elementwise("fmod", 2, dtypes::numbers, detail::remainder_of<false>, detail::nonzero_divisor)
        .with({.kernel = "mod"});

inline constexpr Operator neg =
    elementwise("neg", 1, dtypes::numbers, [](const Number* x, const Call&) { return -x[0]; });
inline constexpr Operator abs = elementwise("abs", 1, dtypes::numbers, [](const Number* x, const Call&) {
                                  return isomer::abs(x[0]);
                                }).with(detail::bends_at_zero);
inline constexpr Operator sign = elementwise("sign", 1, dtypes::numbers, [](const Number* x, const Call&) {
                                   return detail::sign_of(x[0]);
                                 }).with(detail::stepwise);
inline constexpr Operator maximum =
    elementwise("maximum", 2, dtypes::numbers, [](const Number* x, const Call&) {
      return max(x[0], x[1]);
    }).with({.kinks = detail::kinks_where<detail::may_be_equal>});
inline constexpr Operator minimum =
    elementwise("minimum", 2, dtypes::numbers, [](const Number* x, const Call&) {
      return min(x[0], x[1]);
    }).with({.kernel = "maximum", .kinks = maximum.traits.kinks});
inline constexpr Operator squared_difference =
    elementwise("squared_difference", 2, dtypes::numbers,
                [](const Number* x, const Call&) { return (x[0] - x[1]) * (x[0] - x[1]); });

inline constexpr Operator pow{
    .name = "pow",
    .operands = 2,
    .dtypes = dtypes::numbers,
    .infer = broadcasting,
    .sample = detail::sample_power,
    .formula = [](const Number* x, const Call&) { return isomer::pow(x[0], x[1]); },
    .domain = detail::power_domain,
    .traits = detail::vertical_at<0>,
};

/// `minimum(maximum(x, low), high)`, with bounds of rank 0.
inline constexpr Operator clip{
    .name = "clip",
    .operands = 3,
    .dtypes = dtypes::numbers,
    .infer = [](const Call& call) -> Inferred {
      if (call.rank(1) != 0 || call.rank(2) != 0) return Mismatch{"a bound is not of rank 0"};
      return broadcasting(call);
    },
    .sample = detail::sample_clip,
    .formula = [](const Number* x, const Call&) { return min(max(x[0], x[1]), x[2]); },
    .traits = {.kinks = detail::kinks_where<detail::may_meet_bound>},
};

}  // namespace isomer::ops
