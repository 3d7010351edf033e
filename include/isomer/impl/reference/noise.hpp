#pragma once

// How much noise stands for an operator's own error, in an estimate.

#include <algorithm>
#include <cmath>

#include "isomer/ops/standard.hpp"

namespace isomer::detail {

/// Noise may miss a jump that rounding finds. A user's operator may have one too.
inline bool may_jump(const Operator& op) {
  return op.traits.role == OperatorRole::step || op.traits.role == OperatorRole::quantiser ||
         &op == &ops::mod || &op == &ops::fmod || !ops::standard().contains(op);
}

/// Whether it may stop following its operands, as `maximum` and `tanh` do. In others, errors merely cancel.
inline bool may_be_flat(const Node& node) {
  return node.op->traits.kinks != nullptr || node.operands.size() == 1;
}

/// The noise for `y`, which came from operands without error. Its radius is a worst case, and the margin of
/// `allowed_by_noise` more than restores the eighth that is taken of it.
inline double noise_for(const Number& y, bool is_sum) {
  double error = y.radius();
  if (is_sum && y.mass() > 0) {
    // Roundings pile up in one direction only as far as the total is large. Where terms cancel they go
    // either way, and grow with the root of their number.
    const double piled_up = error * (std::abs(y.centre()) + error) / y.mass() / 2;
    error = std::min(error, piled_up + (std::sqrt(error) * std::sqrt(y.rounding() * y.mass())));
  }
  // Even an exact result may round once a compiler has regrouped it with its neighbours.
  return std::max(error / 8, y.rounding() * y.mass());
}

}  // namespace isomer::detail
