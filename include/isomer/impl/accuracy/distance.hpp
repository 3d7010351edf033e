#pragma once

// Figures of one tensor, and how far two lie apart. Sums are in long double, where squares of float64 fit.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "isomer/api/accuracy.hpp"
#include "isomer/ir/random.hpp"
#include "isomer/ir/tensor.hpp"

namespace isomer::detail {

inline Statistics statistics_of(const Tensor& tensor) {
  Statistics result;
  long double sum = 0;
  long double squares = 0;
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    const double value = tensor.real(i);
    result.max = std::fmax(result.max, value);
    result.min = std::fmin(result.min, value);
    result.nans += std::isnan(value) ? 1 : 0;
    result.infinities += std::isinf(value) ? 1 : 0;
    if (std::isfinite(value)) sum += value, squares += static_cast<long double>(value) * value;
    const auto bits = !is_float(tensor.dtype()) ? static_cast<std::uint64_t>(tensor.integer(i))
                      : std::isnan(value)       ? 1
                                                : std::bit_cast<std::uint64_t>(value + 0.0);
    result.digest = mix(result.digest, bits);
  }
  const std::int64_t finite = std::max<std::int64_t>(tensor.size() - result.nans - result.infinities, 1);
  result.mean = static_cast<double>(sum / static_cast<long double>(finite));
  result.norm = static_cast<double>(std::sqrt(squares));
  return result;
}

/// The root mean square.
inline double typical_size(const Statistics& statistics, std::int64_t elements) {
  return statistics.norm / std::sqrt(static_cast<double>(std::max<std::int64_t>(elements, 1)));
}

/// The less precise of two dtypes, where integers lose nothing.
inline DType coarser(DType a, DType b) {
  return is_float(b) && (!is_float(a) || facts(b).digits < facts(a).digits) ? b : a;
}

/// The norm of the difference over that of `base`, where both are finite. They must be of one size.
inline double relative_distance(const Tensor& tensor, const Tensor& base) {
  long double differences = 0;
  long double squares = 0;
  for (std::int64_t i = 0; i < base.size(); ++i) {
    const long double x = tensor.real(i);
    const long double y = base.real(i);
    if (std::isfinite(x) && std::isfinite(y)) differences += (x - y) * (x - y), squares += y * y;
  }
  return squares > 0 ? static_cast<double>(std::sqrt(differences / squares)) : 0;
}

struct Distance {
  double cosine = NAN;  ///< NaN if either side is all zeros.
  double largest = 0;   ///< Of the absolute differences between finite elements.
  /// Of the same, each over the base element's size plus `scale`, so that an element near zero is no outlier.
  double relative = 0;
  std::int64_t unequal = 0;
  std::int64_t unlike_in_kind = 0;  ///< Pairs in which a NaN or an infinity has no match.
};

/// The tensors must be of one size.
inline Distance distance_of(const Tensor& tensor, const Tensor& base, double scale) {
  Distance result;
  const bool integers = !is_float(tensor.dtype()) && !is_float(base.dtype());
  long double product = 0;
  long double squares = 0;
  long double base_squares = 0;
  for (std::int64_t i = 0; i < base.size(); ++i) {
    const long double x = integers ? value_of_bits(tensor.dtype(), tensor.integer(i)) : tensor.real(i);
    const long double y = integers ? value_of_bits(base.dtype(), base.integer(i)) : base.real(i);
    const bool same = x == y || (std::isnan(x) && std::isnan(y));
    result.unequal += same ? 0 : 1;
    if (!std::isfinite(x) || !std::isfinite(y)) {
      result.unlike_in_kind += same ? 0 : 1;
      continue;
    }
    product += x * y, squares += x * x, base_squares += y * y;
    if (same) continue;
    result.largest = std::max(result.largest, static_cast<double>(std::abs(x - y)));
    result.relative = std::max(result.relative, static_cast<double>(std::abs(x - y) / (std::abs(y) + scale)));
  }
  if (squares > 0 && base_squares > 0)
    result.cosine = static_cast<double>(product / (std::sqrt(squares) * std::sqrt(base_squares)));
  return result;
}

}  // namespace isomer::detail
