#pragma once

// Whether tensors lie within the reference's bounds, and whether two references can both be right.

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/graph/queries.hpp"
#include "isomer/impl/reference/tolerance.hpp"

namespace isomer::detail {

/// From the least to the most serious.
enum class Difference : std::uint8_t { none, disputed, value, dtype, shape, count };

struct Agreement {
  Difference difference = Difference::none;
  std::size_t output = 0;  ///< With `element`, the first place that differs that seriously.
  std::int64_t element = 0;
  std::int64_t wrong = 0;  ///< Elements that differ that seriously.
  std::int64_t compared = 0;
  std::int64_t checked = 0;  ///< Of those, the ones in which a fault would have shown, and counted.
  std::int64_t elements = 0;
  /// Among the wrong elements if there are any, else among the checked ones; with what that element was
  /// allowed.
  double largest_error = 0;
  double allowed_error = 0;

  bool holds() const { return difference == Difference::none; }
  bool is_wrong() const { return difference > Difference::disputed; }

  void note(Difference found, std::size_t at_output, std::int64_t at_element = 0) {
    if (found > difference) {
      difference = found, output = at_output, element = at_element;
      wrong = 0, largest_error = allowed_error = 0;
    }
    if (found == difference) ++wrong;
  }

  void note_error(double error, double allowed) {
    if (std::pair(error, allowed) > std::pair(largest_error, allowed_error))
      largest_error = error, allowed_error = allowed;
  }
};

inline bool is_compared(const Number& number) { return trust_in_bounds(number) < Trust::undetermined; }

/// The two zeros count as equal, and so do all NaNs.
inline bool within(double centre, double radius, double value) {
  if (!std::isfinite(centre) || !std::isfinite(value))
    return centre == value || (std::isnan(centre) && std::isnan(value));
  return std::abs(value - centre) <= radius;
}

inline bool admits(const Number& expected, const Tensor& actual, std::int64_t i) {
  return expected.is_float() || expected.is_near()
             ? within(expected.centre(), expected.radius(), actual.real(i))
             : expected.integer() == actual.integer(i);
}

/// Infinite where only one of the two is a number.
inline double error_of(const Number& expected, const Tensor& actual, std::int64_t i) {
  if (within(expected.centre(), 0, actual.real(i))) return admits(expected, actual, i) ? 0 : 1;
  const double error = std::abs(actual.real(i) - expected.centre());
  return std::isnan(error) ? HUGE_VAL : error;
}

inline void compare_output(Agreement& result, std::size_t output, const Numbers& expected, DType dtype,
                           DType precision, const Tensor& actual) {
  result.elements += std::ssize(expected);
  if (actual.shape() != shape_of(expected)) return result.note(Difference::shape, output);
  if (actual.dtype() != dtype) return result.note(Difference::dtype, output);
  Tightness tightness(expected, checked_share(precision));
  for (std::int64_t i = 0; i < actual.size(); ++i) {
    const Number& number = expected.data()[i];
    if (!is_compared(number)) continue;
    const bool is_sure = trust_in_bounds(number) == Trust::sure;
    const bool is_checked = is_sure && tightness.holds_for(number);
    const Difference found = admits(number, actual, i) ? Difference::none
                             : is_sure                 ? Difference::value
                                                       : Difference::disputed;
    ++result.compared;
    result.checked += is_checked ? 1 : 0;
    if (found != Difference::none) result.note(found, output, i);
    if (found == result.difference && (is_checked || found != Difference::none))
      result.note_error(error_of(number, actual, i), number.radius());
  }
}

inline Agreement compare(const Graph& graph, const std::vector<Numbers>& expected, const Tensors& actual) {
  Agreement result;
  if (expected.size() != actual.size()) result.note(Difference::count, 0);
  for (std::size_t i = 0; expected.size() == actual.size() && i < actual.size(); ++i) {
    compare_output(result, i, expected[i], graph.type(graph.outputs()[i].node).dtype, coarsest_float(graph),
                   actual[i]);
  }
  return result;
}

/// Equivalent graphs have one true value, so wherever both references are sure their bounds must meet.
inline Agreement overlap(const std::vector<Numbers>& a, const std::vector<Numbers>& b) {
  Agreement result;
  if (a.size() != b.size()) result.note(Difference::count, 0);
  for (std::size_t output = 0; a.size() == b.size() && output < a.size(); ++output) {
    result.elements += std::ssize(a[output]);
    if (shape_of(a[output]) != shape_of(b[output])) {
      result.note(Difference::shape, output);
      continue;
    }
    for (std::int64_t i = 0; i < std::ssize(a[output]); ++i) {
      const Number& x = a[output].data()[i];
      const Number& y = b[output].data()[i];
      if (x.dtype() != y.dtype()) result.note(Difference::dtype, output, i);
      if (std::max(trust_in_bounds(x), trust_in_bounds(y)) != Trust::sure) continue;
      ++result.compared;
      const bool meet = x.is_float() || x.is_near() || y.is_near()
                            ? within(x.centre(), x.radius() + y.radius(), y.centre())
                            : x.integer() == y.integer();
      if (!meet) result.note(Difference::value, output, i);
    }
  }
  return result;
}

}  // namespace isomer::detail
