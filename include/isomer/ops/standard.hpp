#pragma once

#include "isomer/ir/leaves.hpp"
#include "isomer/ops/activations.hpp"
#include "isomer/ops/arithmetic.hpp"
#include "isomer/ops/bitwise.hpp"
#include "isomer/ops/convolution.hpp"
#include "isomer/ops/creation.hpp"
#include "isomer/ops/indexing.hpp"
#include "isomer/ops/layout.hpp"
#include "isomer/ops/linear_algebra.hpp"
#include "isomer/ops/logic.hpp"
#include "isomer/ops/math.hpp"
#include "isomer/ops/normalisation.hpp"
#include "isomer/ops/pooling.hpp"
#include "isomer/ops/reductions.hpp"
#include "isomer/ops/resizing.hpp"
#include "isomer/ops/slicing.hpp"
#include "isomer/ops/sorting.hpp"

namespace isomer::ops {

/// Every standard operator, leaves aside.
inline const OperatorSet& standard() {
  static const OperatorSet all =
      OperatorSet(detail::arithmetic_operators) + detail::math_operators + detail::activation_operators +
      detail::logic_operators + detail::bitwise_operators + detail::reduction_operators +
      detail::layout_operators + detail::slicing_operators + detail::indexing_operators +
      detail::sorting_operators + detail::creation_operators + detail::linear_algebra_operators +
      detail::normalisation_operators + detail::convolution_operators + detail::pooling_operators +
      detail::resizing_operators;
  return all;
}

}  // namespace isomer::ops
