#pragma once

// Complex arithmetic. A complex tensor is two real ones here, and one of the framework's complex dtype in a
// model. The flag `imaginary` says which part of the result a node gives.

#include <cmath>
#include <numbers>
#include <string_view>

#include "isomer/ops/elementwise.hpp"
#include "isomer/ops/lanes.hpp"

namespace isomer::detail {

inline constexpr DTypes complex_parts{DType::f32, DType::f64};

/// Libraries treat infinite parts each in their own way.
inline Number unless_infinite(const Number& y) {
  return y.at_most(undetermined_if(y.trust() != Trust::sure));
}

inline Number modulus(const Number* z) { return root_of_squares((z[0] * z[0]) + (z[1] * z[1])); }

inline Number complex_product(const Number* x, const Call& call) {
  const Number real = (x[0] * x[2]) - (x[1] * x[3]);
  const Number imaginary = (x[0] * x[3]) + (x[1] * x[2]);
  return unless_infinite((call.flag("imaginary") ? imaginary : real).at_most(worst(real, imaginary)));
}

/// Smith's way and scaling err relative to the modulus, not to each part.
inline Number complex_quotient(const Number* x, const Call& call) {
  const Number top = call.flag("imaginary") ? (x[1] * x[2]) - (x[0] * x[3]) : (x[0] * x[2]) + (x[1] * x[3]);
  const Number size = modulus(x) / modulus(x + 2);
  const Number y = top / ((x[2] * x[2]) + (x[3] * x[3]));
  return unless_infinite(y.widened(8 * y.rounding() * size.mass()).at_most(size.trust()));
}

constexpr Operator complex_arithmetic(std::string_view name,
                                      Number (*formula)(const Number* x, const Call&)) {
  Operator op = elementwise(name, 4, complex_parts, formula);
  op.attributes = {flag_named("imaginary")};
  op.sample = [](Draft& draft) {
    for (int i = 1; i < 4; ++i) draft.operand(draft.type());
    return sample_flag(draft, "imaginary");
  };
  return op.with({.is_extra = true});
}

/// Each stage of a fast transform rounds sums that hold every term. Bluestein's way takes three such
/// transforms.
inline Numbers transformed(Operands x, const Call& call) {
  const AroundAxis around(call.shape(), call.integer("axis"));
  const auto size = static_cast<double>(around.size);
  const double turn = (call.flag("inverse") ? 2 : -2) * std::numbers::pi / size;
  const double scale = call.flag("inverse") ? 1 / size : 1;
  const double roundings = 16 * (2 + std::log2(size));
  Numbers result = x[0];
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::size_t frequency = i / around.inner % around.size;
    const std::size_t first = i - (frequency * around.inner);
    double centre = 0;
    Number all = Number::of(call.dtype(), 0);
    for (std::size_t k = 0; k < around.size; ++k) {
      const Number& real = x[0].data()[first + (k * around.inner)];
      const Number& imaginary = x[1].data()[first + (k * around.inner)];
      const double angle = turn * static_cast<double>(k * frequency % around.size);
      centre += call.flag("imaginary")
                    ? (real.centre() * std::sin(angle)) + (imaginary.centre() * std::cos(angle))
                    : (real.centre() * std::cos(angle)) - (imaginary.centre() * std::sin(angle));
      all += abs(real) + abs(imaginary);
    }
    const double radius = all.radius() + (roundings * all.rounding() * all.mass());
    result.data()[i] = unless_infinite(
        by_way_of(Number::around(call.dtype(), scale * centre, scale * radius), all * (4 * size)));
  }
  return result;
}

}  // namespace isomer::detail

namespace isomer::ops {

/// Operands a, b, c, d: (a + bi) * (c + di).
inline constexpr Operator complex_mul = detail::complex_arithmetic("complex_mul", detail::complex_product);
inline constexpr Operator complex_div = detail::complex_arithmetic("complex_div", detail::complex_quotient);

inline constexpr Operator complex_abs =
    elementwise("complex_abs", 2, detail::complex_parts, [](const Number* x, const Call&) {
      return detail::unless_infinite(detail::rounded_again(detail::modulus(x), 4));
    }).with({.is_extra = true});

/// Operands real and imaginary: the discrete Fourier transform along the axis. The inverse divides by its
/// size.
inline constexpr Operator fourier{
    .name = "fourier",
    .operands = 2,
    .attributes = {{"axis"}, detail::flag_named("inverse"), detail::flag_named("imaginary")},
    .dtypes = detail::complex_parts,
    .ranks = {1, max_rank - 2},
    .infer = [](const Call& call) -> Inferred {
      if (call.type(1) != call.type()) return Mismatch{"the parts' types differ"};
      return detail::same_type_along_axis(call);
    },
    .sample =
        [](Draft& draft) {
          return draft.operand(draft.type()) && detail::sample_axis(draft) &&
                 detail::sample_flag(draft, "inverse", 0.3) && detail::sample_flag(draft, "imaginary");
        },
    .evaluate = detail::transformed,
    .work =
        [](const Call& call) {
          return 2 * call.type().elements() * call.shape()[call.integer("axis")].value();
        },
    .traits = {.is_extra = true},
};

}  // namespace isomer::ops
