#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "isomer/ops/math.hpp"

namespace isomer::detail {

inline Number positive_part(const Number& x) { return max(x, x.like(0)); }
inline Number negative_part(const Number& x) { return min(x, x.like(0)); }
inline Number saturated(const Number& x) { return min(positive_part(x), x.like(1)); }

inline Number silu_of(const Number& x) { return allowed("silu", &x, x * sigmoid(x)); }

/// A library function that is x times a gate. Near overflow it is disputed, as any product is.
inline Number gated(const Number& x, const LibraryFunction& f) { return by_way_of(by_library(x, f), x * 1); }

inline Number hard_swish_of(const Number& x) {
  if (x.high() < -3 && std::isfinite(x.centre())) return x * 0;
  constexpr RealFunction exact = [](double v) { return v * (std::clamp(v + 3, 0.0, 6.0) / 6); };
  return gated(x, {.name = "hard_swish", .exact = exact, .steps = 5, .turn = -1.5});
}

inline bool crosses_three(const Number* x, const Call&) { return crosses(abs(x[0]), 3); }

inline Number line_of(const Number* x, const Call& call) {
  return call.real("alpha") * x[0] + call.real("beta");
}

/// Kernels also write the usual one `clip(x + 3, 0, 6) / 6`, whose division rounds after the clip.
inline Number hard_sigmoid_of(const Number* x, const Call& call) {
  const Number line = line_of(x, call);
  if (call.real("alpha") != 1.0F / 6) return saturated(line);
  return rounded_again(saturated(rounded_again(line, 1)), 1);
}

inline bool starts_to_saturate(const Number* x, const Call& call) {
  const Number line = line_of(x, call);
  return crosses(line, 0) || crosses(line, 1);
}

inline Number softplus_of(const Number& x) {
  constexpr RealFunction exact = [](double v) {
    return std::max(v, 0.0) + std::log1p(std::exp(-std::abs(v)));
  };
  return by_library(x, {.name = "softplus", .exact = exact});
}

// In long double, since their tails magnify the rounding of the gate's argument a thousand times.
inline double exact_gelu(double x) {
  return static_cast<double>(x * std::erfc(-x / std::numbers::sqrt2_v<long double>) / 2);
}
inline double exact_gelu_by_tanh(double x) {
  constexpr long double slope =
      2 * std::numbers::sqrt2_v<long double> * std::numbers::inv_sqrtpi_v<long double>;
  return static_cast<double>(x / (1 + std::exp(-slope * (x + (0.044715L * x * x * x)))));
}

inline Number gelu_of(const Number* x, const Call& call) {
  return call.flag("approximate")
             ? gated(x[0], {.name = "gelu_tanh", .exact = exact_gelu_by_tanh, .turn = -0.752461422071})
             : gated(x[0], {.name = "gelu", .exact = exact_gelu, .turn = -0.751791524694});
}

inline Number elu_of(const Number* x, const Call& call) {
  if (x[0].low() > 0) return x[0].closed();
  const Number curve =
      by_library(negative_part(x[0]), {.name = "elu", .exact = [](double v) { return std::expm1(v); }});
  return positive_part(x[0]) + call.real("alpha") * curve;
}

inline Inferred same_type_with_reals(const Call& call) {
  if (!has_single_reals(call)) return reals_not_single;
  return call.type();
}

constexpr Operator activation(std::string_view name, const AttributeNames& attributes, bool (*sample)(Draft&),
                              Number (*formula)(const Number* x, const Call&)) {
  return {.name = name,
          .attributes = attributes,
          .dtypes = dtypes::floats,
          .infer = same_type_with_reals,
          .sample = sample,
          .formula = formula};
}

}  // namespace isomer::detail

namespace isomer::ops {

inline constexpr Operator relu = elementwise("relu", 1, dtypes::numbers, [](const Number* x, const Call&) {
                                   return detail::positive_part(x[0]);
                                 }).with(detail::bends_at_zero);
inline constexpr Operator sigmoid = detail::float_function<isomer::sigmoid>("sigmoid");
inline constexpr Operator silu = detail::float_function<detail::silu_of>("silu");
inline constexpr Operator softplus = detail::float_function<detail::softplus_of>("softplus");
inline constexpr Operator hard_swish = detail::float_function<detail::hard_swish_of>("hard_swish")
                                           .with({.kinks = detail::kinks_where<detail::crosses_three>});

/// `approximate` chooses the formula with tanh.
inline constexpr Operator gelu = detail::activation(
    "gelu", {detail::flag_named("approximate")},
    [](Draft& draft) { return detail::sample_flag(draft, "approximate"); }, detail::gelu_of);

inline constexpr Operator leaky_relu =
    detail::activation(
        "leaky_relu", {detail::real_named("alpha")},
        [](Draft& draft) {
          return detail::sample_real(draft, "alpha", {0.01F, 0.01F, 0.2F, 0.5F, 0, 1, 2, -0.5F});
        },
        [](const Number* x, const Call& call) {
          return detail::positive_part(x[0]) + call.real("alpha") * detail::negative_part(x[0]);
        })
        .with(detail::bends_at_zero);

inline constexpr Operator elu =
    detail::activation(
        "elu", {detail::real_named("alpha")},
        [](Draft& draft) { return detail::sample_real(draft, "alpha", {1, 1, 0.5F, 2, 0, -1}); },
        detail::elu_of)
        .with(detail::bends_at_zero);

/// `clip(alpha * x + beta, 0, 1)`.
inline constexpr Operator hard_sigmoid =
    detail::activation(
        "hard_sigmoid", {detail::real_named("alpha"), detail::real_named("beta")},
        [](Draft& draft) {
          return detail::sample_real(draft, "alpha", {0.2F, 1.0F / 6, 1.0F / 6, 0.25F, 1, -0.5F}) &&
                 detail::sample_real(draft, "beta", {0.5F, 0.5F, 0.5F, 0, 0.6F});
        },
        detail::hard_sigmoid_of)
        .with({.kinks = detail::kinks_where<detail::starts_to_saturate>});

inline constexpr Operator prelu{
    .name = "prelu",
    .operands = 2,
    .dtypes = dtypes::floats,
    .infer = [](const Call& call) -> Inferred {
      if (!detail::has_one_dtype(call)) return detail::dtypes_differ;
      if (!detail::broadcasts_to(call.shape(1), call.shape()))
        return Mismatch{"the slope does not broadcast to x"};
      return call.type();
    },
    .sample =
        [](Draft& draft) {
          const bool per_channel = draft.rank() >= 2 && draft.random.chance(0.5);
          return draft.operand(per_channel ? Ints::filled(draft.rank() - 1, 1).with(0, draft.dim(1))
                                           : detail::sample_narrower(draft.random, draft.shape()),
                               Fit::weight);
        },
    .formula = [](const Number* x,
                  const Call&) { return detail::positive_part(x[0]) + x[1] * detail::negative_part(x[0]); },
    .traits = detail::bends_at_zero,
};

}  // namespace isomer::ops
