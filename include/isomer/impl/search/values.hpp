#pragma once

// Values for one tensor, in a style and within a domain.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "isomer/ir/operator.hpp"
#include "isomer/ir/random.hpp"

namespace isomer::detail {

enum class Style : std::uint8_t {
  grid,      ///< Few bits, so that sums and products are exact and steps are decided.
  tiny,      ///< -1, 0 and 1 in the main, so that long sums and products stay exact and in range.
  ordinary,  ///< Every bit in use.
  distinct,  ///< No ties, as far as the dtype allows.
  negative,
  positive,
  edges,       ///< Ordinary values among limits, zeros, halves and powers of two.
  band,        ///< All near one large power of two, where a narrower type would lose them.
  non_finite,  ///< A few NaNs and infinities.
};

/// A power of two at which some dtype runs out of digits or range, and that this one can hold.
inline int edge_exponent(DType dtype, Random& random) {
  const int top = is_float(dtype) ? exponent_of(facts(dtype).largest) : std::min(facts(dtype).digits - 1, 62);
  const int choice = random.pick({4, 6, 7, 8, 11, 15, 16, 24, 24, 31, 31, 32, 53});
  return choice <= top ? choice : static_cast<int>(random.between(std::min(4, top), top));
}

class ValueSource {
 public:
  ValueSource(DType dtype, Style style, Random& random)
      : dtype_(dtype),
        style_(style),
        random_(&random),
        unit_(random.pick({1.0, 0.5, 0.25, 0.125})),
        truth_share_(random.pick({0.5, 0.5, 0.1, 0.9})),
        band_(edge_exponent(dtype, random)) {}

  double real() {
    Random& random = *random_;
    const auto steps = static_cast<std::int64_t>(4 / unit_);
    switch (style_) {
      case Style::grid:
        return static_cast<double>(random.between(-steps, steps)) * unit_;
      case Style::tiny:
        return random.pick({-1.0, -1.0, 0.0, 1.0, 1.0, 2.0});
      case Style::negative:
        return static_cast<double>(random.between(-steps, -1)) * unit_;
      case Style::positive:
        return static_cast<double>(random.between(1, steps)) * unit_;
      case Style::band:
        return (1 + random.fraction()) * power_of_two(band_ - 1);
      case Style::edges:
        return random.chance(0.4) ? edge_real() : ordinary_real();
      case Style::non_finite:
        return random.chance(0.15) ? random.pick<double>({NAN, HUGE_VAL, -HUGE_VAL}) : ordinary_real();
      default:
        return ordinary_real();
    }
  }

  std::int64_t integer() {
    Random& random = *random_;
    if (dtype_ == DType::boolean) return random.chance(truth_share_) ? 1 : 0;
    const bool is_signed = lowest_integer(dtype_) < 0;
    const std::int64_t reach = std::clamp<std::int64_t>(highest_integer(dtype_) / 3, 1, 100);
    switch (style_) {
      case Style::grid:
        return random.between(is_signed ? -8 : 0, 8);
      case Style::tiny:
        return random.between(is_signed ? -1 : 0, 2);
      case Style::negative:
        return random.between(-reach, -1);
      case Style::positive:
        return random.between(1, reach);
      case Style::band:
        return (std::int64_t{1} << band_) + random.below(std::int64_t{1} << band_);
      case Style::edges:
        return random.chance(0.4) ? edge_integer() : random.between(-8, 8);
      default:
        if (!is_signed && random.chance(0.5)) return wrap_to(dtype_, -random.between(1, 128));
        return random.between(is_signed ? -reach : 0, is_signed ? reach : 127);
    }
  }

 private:
  double ordinary_real() { return (random_->fraction() - 0.5) * 8 * unit_; }

  double edge_real() {
    Random& random = *random_;
    const double sign = random.pick({1.0, -1.0});
    switch (random.below(8)) {
      case 0:
        return sign * 0.0;
      case 1:
        return sign;
      case 2:
      case 3:
        return sign * (static_cast<double>(random.below(5)) + 0.5);
      case 4:
        return sign * power_of_two(edge_exponent(dtype_, random));
      case 5:
        return sign * random.pick({10.0, 20.0, 50.0, 90.0, 1e-3, 1e-4});
      case 6:
        return sign * (1 - power_of_two(-facts(dtype_).digits)) * 0.5;
      default:
        return random.chance(0.2) ? sign * facts(dtype_).largest : sign * 2;
    }
  }

  std::int64_t edge_integer() {
    Random& random = *random_;
    if (random.chance(0.4))
      return random.pick({highest_integer(dtype_), lowest_integer(dtype_), lowest_integer(dtype_) + 1});
    const std::int64_t power = std::int64_t{1} << edge_exponent(dtype_, random);
    const std::int64_t near = power + random.between(-1, 1);
    return random.chance(0.7) ? near : -near;
  }

  DType dtype_;
  Style style_;
  Random* random_;
  double unit_;
  double truth_share_;
  int band_;
};

/// Evenly spaced around zero, in random order.
inline void fill_distinct(Tensor& tensor, Random& random) {
  std::vector<std::int64_t> order(static_cast<std::size_t>(tensor.size()));
  std::iota(order.begin(), order.end(), is_unsigned(tensor.dtype()) ? 0 : -tensor.size() / 2);
  random.shuffle(order);
  const double spacing = std::min(0.5, power_of_two(2 - exponent_of(static_cast<double>(tensor.size() + 1))));
  for (std::int64_t i = 0; const std::int64_t rank : order) {
    is_float(tensor.dtype()) ? tensor.set_real(i++, static_cast<double>(rank) * spacing)
                             : tensor.set_integer(i++, rank);
  }
}

/// Moves the elements that lie outside `domain` into it.
inline void confine(Tensor& tensor, const Domain& domain, Random& random) {
  const bool whole = !is_float(tensor.dtype());
  const double floor =
      whole ? std::max(domain.low, static_cast<double>(lowest_integer(tensor.dtype()))) : domain.low;
  const double high = std::isfinite(domain.high) ? domain.high : std::max(floor, 0.0) + 4;
  const double low = std::isfinite(domain.low) || floor == 0 ? floor : std::min(high, 0.0) - 4;
  const auto fits = [&](double value) {
    return value >= domain.low && value <= domain.high && !(domain.nonzero && value == 0);
  };
  const auto draw = [&] {
    if (whole)
      return static_cast<double>(random.between(truncate(std::ceil(low)), truncate(std::floor(high))));
    return low + ((high - low) * static_cast<double>(random.between(1, 31)) / 32);
  };
  if (!(whole ? std::ceil(low) <= std::floor(high) : low <= high)) return;
  // An index range is covered evenly, not only where it meets the usual values.
  const bool redraw_all = whole && std::isfinite(domain.high - domain.low) && high - low > 8;
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    if (!redraw_all && fits(tensor.real(i))) continue;
    tensor.set_real(i, redraw_all ? draw() : -tensor.real(i));
    for (int tries = 0; tries < 8 && !fits(tensor.real(i)); ++tries) tensor.set_real(i, draw());
  }
  if (!domain.distinct || !whole) return;
  std::vector<std::int64_t> order(static_cast<std::size_t>(high - std::max(low, 0.0)) + 1);
  std::iota(order.begin(), order.end(), truncate(std::max(low, 0.0)));
  random.shuffle(order);
  for (std::int64_t i = 0; i < tensor.size(); ++i)
    tensor.set_integer(i, order[static_cast<std::size_t>(i) % order.size()]);
}

inline Tensor random_tensor(const Type& type, Style style, const Domain& domain, Random& random) {
  Tensor tensor(type);
  if (style == Style::distinct && type.dtype != DType::boolean) {
    fill_distinct(tensor, random);
  } else {
    ValueSource source(type.dtype, style, random);
    for (std::int64_t i = 0; i < tensor.size(); ++i) {
      is_float(type.dtype) ? tensor.set_real(i, source.real()) : tensor.set_integer(i, source.integer());
    }
  }
  if (!domain.is_everything()) confine(tensor, domain, random);
  return tensor;
}

/// A scalar that optimisers treat specially, or one that only looks as if they could.
inline double special_scalar(DType dtype, const Domain& domain, Random& random) {
  double value =
      random.pick({0.0, 0.0, 1.0, 1.0, 1.0, -1.0, -1.0, 2.0, 2.0, 0.5, 0.5, 3.0, 4.0, -2.0, 0.25, 6.0, 8.0});
  if (random.chance(0.15)) value += is_float(dtype) ? random.pick({0x1p-7, -0x1p-7, 0x1p-12, 0.1}) : 1;
  Tensor holder = Tensor::of({dtype, {}}, {value});
  confine(holder, domain, random);
  return holder.real(0);
}

}  // namespace isomer::detail
