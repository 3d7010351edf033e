#pragma once

// What the three frameworks write alike in quantisation and complex arithmetic.

#include <string>

#include "isomer/impl/export/python/node.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail::to_python {

/// A scale or zero point that broadcasts to the first operand. Empty for one by blocks.
inline std::string parameter(PythonNode& n, int operand) {
  if (n.integer("block") > 0) return {};
  std::string text = n.tensor(operand);
  const Int later_axes = n.rank(operand) == 0 ? 0 : n.rank() - 1 - n.integer("axis");
  for (Int i = 0; i < later_axes; i += 1) text += i == 0 ? "[:, None" : ", None";
  return later_axes > 0 ? text + ']' : text;
}

/// For a pattern that takes the scale and the zero point, and for `quantize` the ends of the range too.
inline std::string quantiser(PythonNode& n, std::string_view pattern) {
  if (n.integer("block") > 0 || dtypes::tiny.contains(n.dtype(2))) return {};
  return n.spell(pattern, {parameter(n, 1), parameter(n, 2), cat(lowest_integer(n.dtype(2))),
                           cat(highest_integer(n.dtype(2)))});
}

/// One part of `expression`, which the node for the other part shares.
inline std::string part_of(PythonNode& n, std::string_view expression) {
  return n.shared(n.spell(expression)) + (n.flag("imaginary") ? ".imag" : ".real");
}

}  // namespace isomer::detail::to_python
