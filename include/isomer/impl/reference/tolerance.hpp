#pragma once

// How much error is allowed where no bound is proved, and how much leaves an element checked. Every command
// takes its figures from here. docs/verdicts.md gives the reasons.

#include <algorithm>
#include <cmath>
#include <vector>

#include "isomer/ir/numbers.hpp"

namespace isomer::detail {

inline double rounding_of(DType dtype) { return Number::of(dtype, 0).rounding(); }

/// The relative size of the noise that is put on inputs. A 16-bit float has few digits to spare.
inline double noise_level(DType dtype) { return rounding_of(dtype) * (facts(dtype).bytes == 2 ? 3 : 64); }

/// The relative error that honest runs stay within, when nothing is known but their least precise float.
inline double usual_error(DType precision) {
  return rounding_of(precision) * (facts(precision).bytes == 2 ? 20 : 1024);
}

/// The error allowed to an element that noise of the size of rounding has moved by `own`, and its tensor's
/// elements by `typical`. That makes up for a run in which an element happened to move little.
inline double allowed_by_noise(double own, double typical) {
  constexpr double margin = 16;
  return margin * (own + typical);
}

/// The root mean square of those that are finite.
inline double typical_of(const std::vector<double>& moves) {
  long double squares = 0;
  for (const double move : moves) squares += std::isfinite(move) ? static_cast<long double>(move) * move : 0;
  return moves.empty() ? 0 : static_cast<double>(std::sqrt(squares / static_cast<long double>(moves.size())));
}

/// The share of an element's size that its allowed error must stay within, for it to count as checked.
inline double checked_share(DType precision) { return facts(precision).bytes == 2 ? 1.0 / 8 : 1.0 / 100; }

/// Tells whether an element's allowed error is small beside its own size, or beside the values around it: the
/// median size of its tensor's elements, zeros aside. One huge element would sway a mean.
class Tightness {
 public:
  Tightness(const Numbers& values, double share) : values_(&values), share_(share) {}

  bool holds_for(const Number& x) {
    if (x.radius() <= (x.is_float() ? 0 : 1) || x.radius() <= share_ * std::abs(x.centre())) return true;
    if (usual_size_ < 0) usual_size_ = median_size();
    // What may be flushed to zero has a radius of a few smallest numbers, even among zeros.
    const double underflow = 4 * power_of_two(facts(x.dtype()).min_exponent);
    return x.radius() <= (usual_size_ > 0 || x.dtype() == DType::f16 ? share_ * usual_size_ : underflow);
  }

 private:
  double median_size() const {
    std::vector<double> sizes;
    for (const Number& x : flat(*values_)) {
      if (x.centre() != 0 && std::isfinite(x.centre())) sizes.push_back(std::abs(x.centre()));
    }
    if (sizes.empty()) return 0;
    const auto middle = sizes.begin() + ((std::ssize(sizes) - 1) / 2);
    std::ranges::nth_element(sizes, middle);
    return *middle;
  }

  const Numbers* values_;
  double share_;
  double usual_size_ = -1;
};

}  // namespace isomer::detail
