#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "isomer/ops/elementwise.hpp"

namespace isomer::detail {

inline Number from_bits(const Number* x, std::int64_t bits) {
  return Number::whole(x[0].dtype(), bits).at_most(worst(x[0], x[1]));
}

inline int largest_shift(DType dtype) { return (8 * facts(dtype).bytes) - 1; }

inline Domain shift_domain(const Call& call, int operand) {
  return operand == 0 ? Domain{} : Domain{0, static_cast<double>(largest_shift(call.dtype()))};
}

inline Number bits_shifted(const Number* x, bool left) {
  const std::int64_t value = x[0].integer();
  const std::int64_t count = x[1].integer();
  if (count < 0 || count > largest_shift(x[0].dtype())) {
    return from_bits(x, !left && x[0].centre() < 0 ? -1 : 0).at_most(Trust::undetermined);
  }
  if (is_unsigned(x[0].dtype()))
    return from_bits(
        x, left ? value << count : static_cast<std::int64_t>(static_cast<std::uint64_t>(value) >> count));
  const Number result = from_bits(x, left ? value << count : value >> count);
  const bool overflowed = left && result.integer() >> count != value;
  return overflowed ? result.at_most(Trust::disputed) : result;
}

/// The sign of a zero, the payload of a NaN and the last bits of a rounded number are all open.
inline Number reinterpreted(const Number* x, const Call& call) {
  const Tensor from = to_tensor(filled({}, *x), x->dtype());
  const bool is_open = x->is_float() && (x->radius() > 0 || !std::isnormal(x->centre()));
  const Number y = to_numbers(Tensor({call.result().dtype, {}}, std::string(from.bytes())))();
  return y.at_most(std::max(x->trust(), undetermined_if(is_open)));
}

inline bool sample_bitcast(Draft& draft) {
  DTypes as_wide;
  for (const DType dtype : all_dtypes) {
    if (facts(dtype).bytes == facts(draft.dtype()).bytes) as_wide = as_wide | DTypes{dtype};
  }
  return draft.set("dtype", draft.pick_dtype((as_wide & dtypes::numbers) - DTypes{draft.dtype()}));
}

}  // namespace isomer::detail

namespace isomer::ops {

inline constexpr Operator bitwise_and = elementwise(
    "bitwise_and", 2, dtypes::integers,
    [](const Number* x, const Call&) { return detail::from_bits(x, x[0].integer() & x[1].integer()); });
inline constexpr Operator bitwise_or = elementwise(
    "bitwise_or", 2, dtypes::integers,
    [](const Number* x, const Call&) { return detail::from_bits(x, x[0].integer() | x[1].integer()); });
inline constexpr Operator bitwise_xor = elementwise(
    "bitwise_xor", 2, dtypes::integers,
    [](const Number* x, const Call&) { return detail::from_bits(x, x[0].integer() ^ x[1].integer()); });
inline constexpr Operator bitwise_not =
    elementwise("bitwise_not", 1, dtypes::integers, [](const Number* x, const Call&) {
      return Number::whole(x[0].dtype(), ~x[0].integer()).at_most(x[0].trust());
    });

inline constexpr Operator shift_left = elementwise(
    "shift_left", 2, dtypes::integers,
    [](const Number* x, const Call&) { return detail::bits_shifted(x, true); }, detail::shift_domain);

/// Keeps the sign.
inline constexpr Operator shift_right = elementwise(
    "shift_right", 2, dtypes::integers,
    [](const Number* x, const Call&) { return detail::bits_shifted(x, false); }, detail::shift_domain);

/// The same bits as another dtype of the same width.
inline constexpr Operator bitcast{
    .name = "bitcast",
    .attributes = {detail::dtype_attribute},
    .dtypes = dtypes::numbers,
    .infer = [](const Call& call) -> Inferred {
      const auto to = call["dtype"].as<DType>();
      if (!dtypes::numbers.contains(to) || detail::facts(to).bytes != detail::facts(call.dtype()).bytes)
        return Mismatch{"the dtype is not a number of the same width"};
      return Type{to, call.shape()};
    },
    .sample = detail::sample_bitcast,
    .formula = detail::reinterpreted,
    .traits = {.role = OperatorRole::step, .is_extra = true},
};

}  // namespace isomer::ops
