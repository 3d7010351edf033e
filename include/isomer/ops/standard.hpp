#pragma once

// Each `inline constexpr Operator` in the files below is a standard operator: tools/amalgamate lists them in
// list.hpp. Their order decides which graphs a seed gives.

// clang-format off
#include "isomer/ops/arithmetic.hpp"
#include "isomer/ops/math.hpp"
#include "isomer/ops/activations.hpp"
#include "isomer/ops/logic.hpp"
#include "isomer/ops/bitwise.hpp"
#include "isomer/ops/reductions.hpp"
#include "isomer/ops/layout.hpp"
#include "isomer/ops/slicing.hpp"
#include "isomer/ops/indexing.hpp"
#include "isomer/ops/sorting.hpp"
#include "isomer/ops/creation.hpp"
#include "isomer/ops/linear_algebra.hpp"
#include "isomer/ops/normalisation.hpp"
#include "isomer/ops/convolution.hpp"
#include "isomer/ops/pooling.hpp"
#include "isomer/ops/resizing.hpp"
#include "isomer/ops/quantisation.hpp"
#include "isomer/ops/control.hpp"
#include "isomer/ops/blocks.hpp"
#include "isomer/ops/contraction.hpp"
#include "isomer/ops/complex.hpp"
// clang-format on

#include "isomer/ir/leaves.hpp"
#include "isomer/ops/list.hpp"

namespace isomer::ops {

/// Every standard operator, leaves aside.
ISOMER_DECL const OperatorSet& standard();

}  // namespace isomer::ops

#ifndef ISOMER_SEPARATE
#include "isomer/ops/standard.ipp"
#endif
