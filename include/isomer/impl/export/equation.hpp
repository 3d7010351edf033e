#pragma once

#include <string>

#include "isomer/ops/contraction.hpp"

namespace isomer::detail {

/// A `dot_general` in Einstein's notation.
inline std::string einsum_equation(const Call& call) {
  const DotSide a = DotSide::of(call, 0);
  const DotSide b = DotSide::of(call, 1);
  Ints of_b = Ints::range(call.rank(0), call.rank(0) + call.rank(1));
  for (int i = 0; i < b.batch.size(); ++i) of_b[b.batch[i]] = a.batch[i];
  for (int i = 0; i < b.summed.size(); ++i) of_b[b.summed[i]] = a.summed[i];
  const auto letters = [](const Ints& axes) {
    return join(axes, "", [](Int axis) { return static_cast<char>('a' + axis.value()); });
  };
  return cat(letters(Ints::range(0, call.rank(0))), ',', letters(of_b), "->", letters(a.batch),
             letters(a.own), letters(permuted(of_b, b.own)));
}

}  // namespace isomer::detail
