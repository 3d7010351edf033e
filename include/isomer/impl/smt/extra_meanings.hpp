#pragma once

// What quantisers, branches, loops, dynamic slices and complex products compute.

#include <cstdint>

#include "isomer/impl/smt/site.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail::smt {

/// The scale or zero point of this element.
inline Element parameter_of(Site& x, int operand) {
  if (dtypes::tiny.contains(x.operand(2).type.dtype)) throw Undecided{"it has a tiny dtype"};
  if (x.rank(operand) == 0) return x.read(operand, {});
  if (x.integer("block").identity() != 0) throw Undecided{"it may quantise by blocks"};
  return x.read(operand, {x.index[x.axis()]});
}

inline Element quantised(Site& x) {
  constexpr double beyond_any_dtype = 0x1p18;
  const Element steps = (x[0] / parameter_of(x, 1)).through(Head::round);
  const Element whole{applied({Head::whole_of, DType::i64}, x.paths().context.bv_sort(64), {steps.term}),
                      DType::i64};
  const Element low = whole.like(static_cast<double>(lowest_integer(x.dtype())));
  const Element high = whole.like(static_cast<double>(highest_integer(x.dtype())));
  const Element near = smaller(larger(whole + converted(parameter_of(x, 2), DType::i64), low), high);
  return converted(pick(steps < steps.like(-beyond_any_dtype), low,
                        pick(steps.like(beyond_any_dtype) < steps, high, near)),
                   x.dtype());
}

inline Element dequantised(Site& x) {
  const Element zero = converted(parameter_of(x, 2), DType::i64);
  return converted(converted(x[0], DType::i64) - zero, x.dtype()) * parameter_of(x, 1);
}

/// The state of a loop at the index `at`, after so many steps.
inline Element state_after(Site& x, std::int64_t steps, const Ints& at) {  // NOLINT(misc-no-recursion)
  if (steps <= 0) return x.read(0, at);
  const int last = at.size() - 1;
  const Ints from = x.flag("mirrored") ? at.with(last, x.shape()[last] - 1 - at[last]) : at;
  const auto operand = [&](int i) { return x.read(i, x.broadcast_index(x.shape(i), x.shape(), at)); };
  return (state_after(x, steps - 1, from) * operand(1)) + operand(2);
}

inline Element looped(Site& x) {
  std::uint64_t count = 0;
  if (!x.read(3, {}).term.is_numeral_u64(count) || count > most_iterations)
    throw Undecided{"the count of a loop is not a small constant"};
  return state_after(x, static_cast<std::int64_t>(count), x.index);
}

/// A sum of the terms so far, where the factor is 1.
inline Element scanned(Site& x) {
  if (x.flag("mirrored") || x.rank(1) > 0 || !x.read(1, {}).is(1))
    throw Undecided{"a scan is no running sum"};
  const Int row = x.index[0];
  const bool reverse = x.flag("reverse");
  const Element earlier = x.fold(Head::sum, {reverse ? x.shape(2)[0] - 1 - row : row}, [&](const Ints& k) {
    return x.read(2, x.index.with(0, reverse ? row + 1 + k[0] : k[0]));
  });
  return x.read(0, x.index.without(0)) + earlier + x.read(2, x.index);
}

inline Int clamped_start(Site& x, Int length) {
  // With a size of 0, `position_of` leaves a negative number as it is.
  return max(0, min(x.position_of(x.read(1, {}), 0), x.shape()[x.axis()] - length));
}

inline Element dynamically_updated(Site& x) {
  const Int length = x.shape(2)[x.axis()];
  const Int start = clamped_start(x, length);
  const Int position = x.index[x.axis()];
  return x.within(position, start, start + length, x.read(2, x.index.with(x.axis(), position - start)), x[0]);
}

inline constexpr Meaning extra_meanings[] = {
    {&ops::quantize, quantised},
    {&ops::dequantize, dequantised},
    {&ops::if_else, [](Site& x) { return pick(x[2].term, x[0], x[1]); }},
    {&ops::affine_loop, looped},
    {&ops::affine_scan, scanned},
    {&ops::map_rows, [](Site& x) { return x[0]; }},
    {&ops::dynamic_slice,
     [](Site& x) { return x.along(x.axis(), clamped_start(x, x.integer("size")) + x.index[x.axis()]); }},
    {&ops::dynamic_update, dynamically_updated},
    {&ops::complex_mul,
     [](Site& x) {
       return x.flag("imaginary") ? (x[0] * x[3]) + (x[1] * x[2]) : (x[0] * x[2]) - (x[1] * x[3]);
     }},
};

}  // namespace isomer::detail::smt
