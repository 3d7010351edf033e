#pragma once

#include "isomer/ir/leaves.hpp"
#include "isomer/ops/arithmetic.hpp"

namespace isomer::ops {

/// Every standard operator, leaves aside.
inline const OperatorSet& standard() {
  static const OperatorSet all = OperatorSet(detail::arithmetic_operators);
  return all;
}

}  // namespace isomer::ops
