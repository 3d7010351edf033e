#pragma once

#include <array>

#include "isomer/ops/elementwise.hpp"

namespace isomer::ops {

inline constexpr Operator add =
    elementwise("add", 2, dtypes::numbers, [](const Number* x, const Call&) { return x[0] + x[1]; });
inline constexpr Operator sub =
    elementwise("sub", 2, dtypes::numbers, [](const Number* x, const Call&) { return x[0] - x[1]; });
inline constexpr Operator mul =
    elementwise("mul", 2, dtypes::numbers, [](const Number* x, const Call&) { return x[0] * x[1]; });

/// Integers truncate toward zero.
inline constexpr Operator div = elementwise(
    "div", 2, dtypes::numbers, [](const Number* x, const Call&) { return x[0] / x[1]; },
    [](const Call&, int operand) { return Domain{.nonzero = operand == 1}; });

inline constexpr Operator neg =
    elementwise("neg", 1, dtypes::numbers, [](const Number* x, const Call&) { return -x[0]; });
inline constexpr Operator abs =
    elementwise("abs", 1, dtypes::numbers, [](const Number* x, const Call&) { return isomer::abs(x[0]); });

}  // namespace isomer::ops

namespace isomer::detail {

inline constexpr std::array arithmetic_operators{&ops::add, &ops::sub, &ops::mul,
                                                 &ops::div, &ops::neg, &ops::abs};

}  // namespace isomer::detail
