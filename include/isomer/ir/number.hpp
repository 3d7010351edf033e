#pragma once

// The reference's scalar. Integers and booleans are exact. A float is a centre and a radius that covers
// every result that a correct compiler may give; docs/bounds.md has the model.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "isomer/ir/tensor.hpp"

namespace isomer {

/// How much a difference from the reference means. An operation passes on the worst of its operands'.
enum class Trust : std::uint8_t {
  sure,
  disputed,      ///< Came through signed overflow, NaN or infinity, on which compilers differ in good faith.
  undetermined,  ///< Rounding decides it, or no specification does. Never compared.
  undefined,     ///< Computing it may trap, as integer division by zero does.
};

class Number {
 public:
  Number() = default;

  /// Only for `xt::sum` and `xt::prod` to start from. It takes the dtype of the first term or factor.
  explicit Number(int start) : bits_(start), grain_(start_mark) {}

  /// `value` as a constant of `dtype` holds it.
  static Number of(DType dtype, double value) {
    if (isomer::is_float(dtype))
      return std::isinf(value) ? infinity(dtype, value) : around(dtype, detail::round_to(dtype, value), 0);
    return whole(dtype,
                 dtype == DType::boolean ? std::int64_t{value != 0} : detail::truncate_for(dtype, value));
  }

  /// For an integer or boolean dtype; keeps the low bits.
  static Number whole(DType dtype, std::int64_t value) {
    Number result;
    result.dtype_ = dtype;
    result.bits_ = detail::wrap_to(dtype, value);
    return result;
  }

  static Number truth(bool value) { return whole(DType::boolean, value ? 1 : 0); }

  /// A float within `radius` of `centre`. Allows for underflow and overflow, but adds no rounding.
  static Number around(DType dtype, double centre, double radius) {
    Number result;
    result.dtype_ = dtype;
    result.bits_ = std::bit_cast<std::int64_t>(centre);
    result.inherited_ = radius;
    result.mass_ = std::abs(centre) + radius;
    result.grain_ = grain_of(centre);
    return result.with_underflow().with_overflow();
  }

  DType dtype() const { return dtype_; }
  Trust trust() const { return trust_; }
  bool is_float() const { return isomer::is_float(dtype_); }

  /// Minus infinity as it was given, perhaps with finite numbers added. No compiler makes anything else of
  /// it.
  bool is_mask() const {
    return grain_ == infinity_mark && trust_ == Trust::disputed && centre() == -HUGE_VAL;
  }

  /// An integer that is known to within its radius, as a quantised one may be. It is undetermined for every
  /// operation that does not ask this.
  bool is_near() const { return grain_ == near_mark; }

  /// Of an integer or boolean. Of a uint64, its bits.
  std::int64_t integer() const { return bits_; }
  double centre() const {
    return is_float() ? std::bit_cast<double>(bits_) : detail::real_of_bits(dtype_, bits_);
  }
  double low() const { return centre() - radius(); }
  double high() const { return centre() + radius(); }

  /// In any order, a sum of n terms is off by at most n - 1 roundings of the sum of their magnitudes.
  double radius() const {
    return terms_ == 1 || is_exact() ? inherited_ : open_radius(rounding(), smallest_normal());
  }

  /// The relative error of one rounding. Doubled for float64, where the centre is rounded as well.
  double rounding() const {
    return detail::power_of_two(-detail::facts(dtype_).digits) * (dtype_ == DType::f64 ? 2.02 : 1.01);
  }

  /// A constant of the same dtype.
  Number like(double value) const { return of(dtype_, value); }

  /// The same number, trusted no more than `trust`.
  Number at_most(Trust trust) const {
    Number result = *this;
    result.trust_ = std::max(trust_, trust);
    if (trust != Trust::sure && is_near()) result.grain_ = 0, result.inherited_ = 0;
    return result;
  }

  /// An integer that may be off by so many steps, if it is not off by more already.
  Number give_or_take(double steps) const {
    if (steps <= inherited_) return *this;
    Number result = at_most(Trust::undetermined);
    if (trust_ == Trust::sure || is_near()) result.grain_ = near_mark, result.inherited_ = steps;
    return result;
  }

  /// The same number with more room, for an error that an operator's kernels are known to make.
  Number widened(double error) const {
    Number result = *this;
    if (is_float() && std::isfinite(centre())) result.inherited_ += error, result.mass_ += error;
    return result;
  }

  /// The same bounds with no memory of the sum behind them, for a result that no compiler takes apart.
  Number closed() const { return is_float() ? around(dtype_, centre(), radius()).at_most(trust_) : *this; }

  /// The sum of `a[i] * b[i]`, bounded as `*` and `+` would bound it but many times faster.
  static Number dot(DType dtype, std::span<const Number> a, std::span<const Number> b) {
    Number sum = of(dtype, 0);
    if (sum.is_float()) {
      Number quick = sum.plus_products(a, b);
      // As in `*`: exact products round if a later factor is applied first.
      if (quick.is_exact() && quick.mass_ != 0) ++quick.terms_;
      if (quick.mass_ <= detail::facts(dtype).largest) return quick.with_headroom();
    }
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  }

  /// The sum of the magnitudes that went into it, which cancellation does not shrink.
  double mass() const { return mass_; }

  friend Number operator+(const Number& a, const Number& b) {
    if (!a.is_float()) {
      if (a.grain_ == start_mark) return b.like(a.centre()) + b;
      std::int64_t sum = 0;
      const bool overflowed = __builtin_add_overflow(a.bits_, b.bits_, &sum);
      return integer_result(a, b, sum, overflowed);
    }
    Number result = float_result(a, b, a.centre() + b.centre());
    result.inherited_ = a.inherited_ + b.inherited_;
    result.mass_ = a.mass_ + b.mass_;
    // Adding zero never rounds. The count saturates, as a value added to itself doubles it.
    if (b.mass_ != 0) result.terms_ = a.mass_ == 0 ? b.terms_ : std::min(a.terms_ + b.terms_, most_terms);
    result.grain_ = std::min(a.grain_, b.grain_);
    if (result.mass_ <= detail::facts(a.dtype_).largest) return result;
    if (a.is_mask() && b.trust_ == Trust::sure) return a;
    if (b.is_mask() && a.trust_ == Trust::sure) return b;
    // Terms that overflow in both directions give either infinity or NaN, as the order has it.
    const bool order_decides = std::isinf(a.centre()) && a.centre() == -b.centre();
    return result.with_overflow().at_most(order_decides ? Trust::undetermined : Trust::sure);
  }

  friend Number operator-(const Number& a) {
    if (!a.is_float()) return a.like(0) - a;
    Number result = a;
    result.bits_ = std::bit_cast<std::int64_t>(-a.centre());
    return result;
  }

  friend Number operator-(const Number& a, const Number& b) {
    if (a.is_float()) return a + -b;
    std::int64_t difference = 0;
    const bool overflowed = __builtin_sub_overflow(a.bits_, b.bits_, &difference);
    return integer_result(a, b, difference, overflowed);
  }

  friend Number operator*(const Number& a, const Number& b) {
    if (!a.is_float()) {
      if (a.grain_ == start_mark) return b.like(a.centre()) * b;
      std::int64_t product = 0;
      const bool overflowed = __builtin_mul_overflow(a.bits_, b.bits_, &product);
      return integer_result(a, b, product, overflowed);
    }
    // A sum times a single term is still that sum, which a compiler may distribute over and then add to.
    const bool stays_open = a.terms_ == 1 || b.terms_ == 1;
    const std::uint32_t terms = std::max(a.terms_, b.terms_);
    Number x = a;
    Number y = b;
    if (stays_open) x.terms_ = y.terms_ = 1;
    Number result = of(a.dtype_, 0).plus_products({&x, 1}, {&y, 1});
    if (result.is_exact()) {
      // Should a later factor round, a compiler may apply it first, and then this product rounds too.
      result.terms_ = result.mass_ == 0 ? 1 : std::min(a.terms_ + b.terms_, most_terms);
    } else if (terms > 1) {
      // Each partial sum may underflow before it is scaled, and each distributed product after.
      const double factor = a.terms_ < b.terms_ ? a.mass_ : b.mass_;
      result = result.widened(terms * result.smallest_normal() * (1 + factor));
      if (stays_open) result.terms_ = terms;
    }
    if (result.centre() == 0) result.bits_ = std::bit_cast<std::int64_t>(a.centre() * b.centre());
    return result.at_most(float_result(a, b, result.centre()).trust_).with_headroom().with_overflow();
  }

  /// Integers truncate. Floats may go through the reciprocal, so only powers of two divide exactly.
  friend Number operator/(const Number& a, const Number& b) {
    if (!a.is_float()) {
      const bool may_be_lowest = a.bits_ == detail::lowest_integer(a.dtype_) || a.trust_ != Trust::sure;
      if (b.bits_ == 0 || b.trust_ >= Trust::undetermined || (b.centre() == -1 && may_be_lowest))
        return a.like(0).at_most(Trust::undefined);
      const auto bits = [](const Number& x) { return static_cast<std::uint64_t>(x.bits_); };
      return integer_result(
          a, b, a.dtype_ == DType::u64 ? static_cast<std::int64_t>(bits(a) / bits(b)) : a.bits_ / b.bits_,
          false);
    }
    Number result = a * b.reciprocal();
    if (std::isfinite(result.centre())) result.bits_ = std::bit_cast<std::int64_t>(a.centre() / b.centre());
    return result;
  }

  Number& operator+=(const Number& other) { return *this = *this + other; }
  Number& operator*=(const Number& other) { return *this = *this * other; }

 private:
  static constexpr int zero_grain = 4000;
  static constexpr int start_mark = zero_grain + 1;
  static constexpr int infinity_mark = zero_grain + 2;
  static constexpr int near_mark = zero_grain + 3;
  static constexpr std::uint32_t most_terms = 1U << 30U;

  static Number infinity(DType dtype, double value) {
    Number result = around(dtype, value, 0);
    result.grain_ = infinity_mark;
    return result;
  }

  static std::int16_t grain_of(double value) {
    if (value == 0) return zero_grain;
    const int trailing = std::countr_zero(std::bit_cast<std::uint64_t>(value) | (std::uint64_t{1} << 52U));
    return static_cast<std::int16_t>(detail::exponent_of(value) - 52 + trailing);
  }

  static Number integer_result(const Number& a, const Number& b, std::int64_t value, bool overflowed) {
    const Number result = whole(a.dtype_, value).at_most(std::max(a.trust_, b.trust_));
    const bool wrapped = dtypes::signed_integers.contains(a.dtype_) && (overflowed || result.bits_ != value);
    return wrapped ? result.at_most(Trust::disputed) : result;
  }

  static Number float_result(const Number& a, const Number& b, double centre) {
    Number result = a.at_most(b.trust_);
    result.bits_ = std::bit_cast<std::int64_t>(centre);
    if (!std::isfinite(centre))
      result.trust_ = std::max({result.trust_, a.trust_at_zero(), b.trust_at_zero()});
    return result;
  }

  /// Infinity times a number that may be zero, or of either sign, can be anything.
  Trust trust_at_zero() const {
    return radius() > 0 && std::abs(centre()) <= radius() ? Trust::undetermined : Trust::disputed;
  }

  Number reciprocal() const {
    const double size = std::abs(centre());
    const double error = radius();
    if (size <= error || !std::isfinite(size))
      return around(dtype_, 1 / centre(), 0).at_most(trust_).at_most(trust_at_zero());
    const bool exact = error == 0 && grain_of(size) == detail::exponent_of(size);
    const double spread = (error / size + 3 * rounding()) / (size - error);
    return around(dtype_, 1 / centre(), exact ? 0 : spread).at_most(trust_);
  }

  double smallest_normal() const { return detail::power_of_two(detail::facts(dtype_).min_exponent); }

  /// Multiples of 2^grain whose magnitudes add up to what the significand holds: no order of work rounds.
  bool is_exact() const {
    const detail::DTypeFacts& format = detail::facts(dtype_);
    return inherited_ == 0 && grain_ >= format.min_exponent &&
           mass_ < detail::power_of_two(format.digits + grain_);
  }

  /// The radius of a sum that is not known to be exact: each addition rounds by `unit`, or is flushed to zero
  /// from below `smallest`.
  double open_radius(double unit, double smallest) const {
    return inherited_ + ((terms_ - 1) * ((unit * mass_) + smallest));
  }

  /// Called on zero. Masses multiply, and the sums in a factor count as rounded unless the whole is exact, so
  /// the bound still holds if a compiler distributes a product over a sum. Overflow is left to the caller.
  Number plus_products(std::span<const Number> a, std::span<const Number> b) const {
    const double unit = rounding();
    const double smallest = smallest_normal();
    Number sum = *this;
    double centre = 0;
    double spread = 0;
    double largest_factor = 0;
    int grain = zero_grain;
    std::uint32_t terms = 0;
    std::uint32_t flushable = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const auto x = std::bit_cast<double>(a[i].bits_);
      const auto y = std::bit_cast<double>(b[i].bits_);
      const double y_radius = b[i].open_radius(unit, smallest);
      const double error =
          (a[i].open_radius(unit, smallest) * (std::abs(y) + y_radius)) + (y_radius * std::abs(x));
      const std::uint32_t counts = std::min(a[i].mass_, b[i].mass_) != 0 ? 1 : 0;
      centre += x * y;
      spread += error;
      sum.mass_ += a[i].mass_ * b[i].mass_;
      largest_factor = std::max({largest_factor, a[i].mass_, b[i].mass_});
      sum.inherited_ += (a[i].inherited_ + b[i].inherited_) * counts;
      sum.trust_ = std::max({sum.trust_, a[i].trust_, b[i].trust_});
      grain = std::min(grain, a[i].grain_ + b[i].grain_);
      terms += counts;
      flushable += std::abs(x * y) - error < smallest ? counts : 0;
    }
    // A huge factor may meet another first, however small its partner here.
    if (lacks_headroom(largest_factor)) sum = sum.at_most(Trust::disputed);
    sum.bits_ = std::bit_cast<std::int64_t>(centre);
    sum.grain_ = static_cast<std::int16_t>(std::max(grain, -zero_grain));
    sum.terms_ = std::max(terms, 1U);
    if (sum.is_exact()) return sum;
    sum.inherited_ = 0;
    return sum.widened(spread + (unit * (sum.mass_ + spread)) + (flushable * smallest));
  }

  /// A product near the top of the range overflows if a compiler applies a scale after it instead of before.
  bool lacks_headroom(double size) const {
    return size > detail::facts(dtype_).largest / (dtype_ == DType::f16 ? 0x1p4 : 0x1p16);
  }
  Number with_headroom() const { return lacks_headroom(mass_) ? at_most(Trust::disputed) : *this; }

  /// Subnormals may be flushed to zero.
  Number with_underflow() const {
    const bool subnormal = mass_ > 0 && std::abs(centre()) - inherited_ < smallest_normal();
    return subnormal ? widened(smallest_normal()) : *this;
  }

  Number with_overflow() const {
    const double largest = detail::facts(dtype_).largest;
    if (mass_ <= largest) return *this;
    Number result = at_most(Trust::disputed);
    if (std::isfinite(centre())) {
      // Whether it overflows depends on rounding, or on whether 16-bit floats are kept wider.
      const bool either_way =
          detail::facts(dtype_).bytes == 2 || !(std::abs(std::abs(centre()) - largest) > radius());
      if (either_way) result = result.at_most(Trust::undetermined);
      if (std::isnan(radius())) result.inherited_ = result.mass_ = HUGE_VAL;  // No bound, times zero.
      // The centre of a 16-bit float follows the kernels that compute wider; `to_tensor` rounds it.
      if (std::abs(centre()) <= largest || detail::facts(dtype_).bytes == 2) return result;
      result.bits_ = std::bit_cast<std::int64_t>(std::copysign(HUGE_VAL, centre()));
    }
    result.inherited_ = 0;
    result.mass_ = HUGE_VAL;
    result.terms_ = 1;
    return result;
  }

  std::int64_t bits_ = 0;  ///< An integer's value, or a float's centre.
  double inherited_ = 0;   ///< Error that does not come from adding up the terms.
  double mass_ = 0;
  std::uint32_t terms_ = 1;  ///< Length of the open sum, which a compiler may still reorder.
  std::int16_t grain_ = 0;   ///< Every term is a multiple of 2 to this power.
  DType dtype_ = DType::boolean;
  Trust trust_ = Trust::sure;
};

namespace detail {

/// A real constant of a formula, which kernels hold in the dtype or in a wider one.
inline Number coefficient(DType dtype, double value) {
  if (!is_float(dtype)) return Number::of(dtype, value);
  return Number::around(dtype, value, std::isfinite(value) ? std::abs(round_to(dtype, value) - value) : 0);
}

}  // namespace detail

inline Number operator+(const Number& a, double b) { return a + detail::coefficient(a.dtype(), b); }
inline Number operator-(const Number& a, double b) { return a - detail::coefficient(a.dtype(), b); }
inline Number operator*(const Number& a, double b) { return a * detail::coefficient(a.dtype(), b); }
inline Number operator/(const Number& a, double b) { return a / detail::coefficient(a.dtype(), b); }
inline Number operator+(double a, const Number& b) { return detail::coefficient(b.dtype(), a) + b; }
inline Number operator-(double a, const Number& b) { return detail::coefficient(b.dtype(), a) - b; }
inline Number operator*(double a, const Number& b) { return detail::coefficient(b.dtype(), a) * b; }
inline Number operator/(double a, const Number& b) { return detail::coefficient(b.dtype(), a) / b; }

}  // namespace isomer
