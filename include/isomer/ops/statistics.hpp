#pragma once

// Summaries of a lane whose bounds must cover several algorithms, not just several orders of one.

#include <algorithm>
#include <cmath>
#include <span>

#include "isomer/ops/lanes.hpp"

namespace isomer::detail {

/// Ascending order of the centres, with NaN last.
inline bool sorts_before(const Number& a, const Number& b) {
  if (!a.is_float()) return is_below(a.dtype(), a.integer(), b.integer());
  return a.centre() < b.centre() || (std::isnan(b.centre()) && !std::isnan(a.centre()));
}

inline bool may_tie(const Number& a, const Number& b) {
  return (!sorts_before(a, b) && !sorts_before(b, a)) || (a.is_float() && too_close(a, b));
}

/// For a lane that is not empty. `sign` is 1 for the largest element and -1 for the smallest.
inline Number extreme_of(Lane lane, int sign) {
  Number best = lane[0];
  for (const Number& x : lane.subspan(1)) best = extreme(best, x, sign);
  return best;
}

/// Where `extreme_of` is first found.
inline Pick position_of_extreme(Lane lane, int sign) {
  const Number* best = lane.data();
  for (const Number& x : lane) {
    const bool better =
        std::isnan(x.centre()) || (sign > 0 ? sorts_before(*best, x) : sorts_before(x, *best));
    if (better && !std::isnan(best->centre())) best = &x;
  }
  const bool tied =
      std::ranges::any_of(lane, [&](const Number& x) { return &x != best && may_tie(x, *best); });
  return {best - lane.data(), std::max(worst_in(lane), undetermined_if(tied))};
}

/// A kink: `value` moves with the input, and it is open from which `position` it was taken.
inline Number is_open_choice(const Number& position, const Number& value) {
  return Number::truth(position.trust() != Trust::sure && value.radius() > 0);
}

/// In another order, a part of the product may overflow or underflow although the whole does not.
inline Number product_of(Lane lane, DType dtype) {
  Number product = Number::of(dtype, 1);
  double large_part = 1;
  double small_part = 1;
  for (const Number& x : lane) {
    product *= x.closed();
    const double size = std::abs(x.centre());
    if (std::isfinite(size)) large_part *= std::max(size + x.radius(), 1.0);
    if (size > x.radius()) small_part *= std::min(size - x.radius(), 1.0);
  }
  if (!is_float(dtype)) return product;
  if (large_part > facts(dtype).largest / 2) return product.at_most(Trust::undetermined);
  const double smallest = power_of_two(facts(dtype).min_exponent);
  return small_part < 2 * smallest ? product.widened(2 * smallest * large_part).closed() : product;
}

struct Moments {
  Number mean;
  Number variance;
};

/// Covers two passes, Welford's updates and E[x^2] - E[x]^2, whose error grows with the squares themselves.
inline Moments moments_of(Lane lane, DType dtype, double correction = 0) {
  const auto count = static_cast<double>(lane.size());
  const Number mean = (rounded_again(sum_of(lane, dtype), 1) / count).closed();
  double deviations = 0;
  double squares = 0;
  double magnitudes = 0;
  double radii = 0;
  for (const Number& x : lane) {
    const double size = std::abs(x.centre()) + x.radius();
    deviations += (x.centre() - mean.centre()) * (x.centre() - mean.centre());
    squares += size * size;
    magnitudes += size;
    radii += x.radius() * x.radius();
  }
  // The root of the deviations is a Euclidean norm, so it moves no further than the lane does.
  const double inherited = (2 * std::sqrt(deviations * radii)) + radii;
  const double roundings = (count + 4) * mean.rounding();
  const double own =
      roundings * (squares + ((2 * std::abs(mean.centre()) + (roundings * magnitudes / count)) * magnitudes));
  const double underflow = squares > 0 ? count * power_of_two(facts(dtype).min_exponent) : 0;
  const Number sum = Number::around(dtype, deviations, inherited + own + underflow)
                         .at_most(mean.trust())
                         .at_most(Number::around(dtype, squares, own).trust());
  return {mean, sum / (count - correction)};
}

/// The denominator of a softmax. Any shift gives the same quotients, so the shift carries no error.
struct Exponentials {
  Number shift;
  Number sum;

  Exponentials(Lane lane, DType dtype) : shift(Number::of(dtype, 0)), sum(shift) {
    const double largest = lane.empty() ? 0 : extreme_of(lane, 1).centre();
    if (std::isfinite(largest)) shift = Number::of(dtype, largest);
    for (const Number& x : lane) sum += term(x);
    // An online softmax rescales its sum, by an exponential, each time that it meets a new maximum.
    sum = sum.widened(2 * static_cast<double>(lane.size()) * library_rounding(sum) * sum.mass());
  }

  /// In float64 the centre of the sum drops terms far below 1, and they may be all that its logarithm holds.
  Number logarithm(Lane lane) const {
    double dropped = 0;
    for (const Number& x : sum.centre() == 1 ? lane : Lane()) {
      const double exact = std::exp(x.centre() - shift.centre());
      if (exact <= 0x1p-53) dropped += exact;
    }
    return dropped > 0 ? log(sum) + Number::around(sum.dtype(), dropped, 0) : log(sum);
  }

  /// Kernels may scale both terms by log2(e) before they subtract.
  Number shifted(const Number& x) const {
    const Number difference = x - shift;
    return difference.widened(2 * library_rounding(x) * difference.mass());
  }

  /// The exponential inside such a kernel is a quick one, whose range reduction rounds twice more.
  Number term(const Number& x) const {
    if (x.is_mask()) return x.like(0);
    const Number exponent = shifted(x);
    return flushed_early(&x, exp(exponent.widened(2 * library_rounding(x) * std::abs(exponent.centre()))));
  }
};

inline void softmax_of(Lane lane, std::span<Number> result, const Call& call) {
  const Exponentials all(lane, call.dtype());
  for (std::size_t i = 0; i < lane.size(); ++i) result[i] = all.term(lane[i]) / all.sum;
}

}  // namespace isomer::detail
