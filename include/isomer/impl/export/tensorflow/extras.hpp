#pragma once

// Branches, loops, slices at computed positions and complex arithmetic in TensorFlow.

#include <string>

#include "isomer/impl/export/equation.hpp"
#include "isomer/impl/export/python/extras.hpp"
#include "isomer/impl/export/python/xla_idioms.hpp"
#include "isomer/impl/graph/queries.hpp"

namespace isomer::detail::to_tensorflow {

inline std::string control(const PythonControl& c) {
  const PythonBody& body = c.bodies.front();
  const std::string assigned = cat("    ", c.target, " = ");
  if (c.is(ops::if_else)) {
    return cat(body.function(), c.bodies[1].function(), assigned, "tf.cond(", c.decider, ", ", body.name,
               ", ", c.bodies[1].name, ")\n");
  }
  if (c.is(ops::affine_loop)) {
    return cat(body.function("i, " + body.parameters[0], "i + 1, " + body.result), assigned,
               "tf.while_loop(lambda i, _: i < ", c.decider, ", ", body.name, ", (tf.constant(0, tf.int64), ",
               c.state, "))[1]\n");
  }
  const std::string unpacked = cat("        ", python_tuple(body.rows()), " = rows\n");
  const std::string called = cat(body.name, ", ", python_tuple(body.sliced));
  if (c.is(ops::affine_scan)) {
    return cat(body.function(body.parameters[0] + ", rows", body.result, unpacked), assigned, "tf.scan(",
               called, ", ", c.state, c.call.flag("reverse") ? ", reverse=True" : "", ")\n");
  }
  return cat(body.function("rows", body.result, unpacked), assigned,
             c.call.flag("vectorised")
                 ? cat("tf.vectorized_map(", called, ")\n")
                 : cat("tf.map_fn(", called, ", fn_output_signature=tf.", c.call.dtype(), ")\n"));
}

inline std::string dynamic_slice(PythonNode& n) {
  const Int axis = n.integer("axis");
  const std::string start =
      n.spell("tf.clip_by_value({1}, 0, {})", {cat(n.shape()[axis] - n.integer("size"))});
  return n.spell(
      "tf.slice({0}, tf.one_hot({axis}, {}, dtype=tf.int64) * {}, tf.constant({.shape}, tf.int64))",
      {cat(n.rank()), start});
}

inline std::string part_of(PythonNode& n, std::string_view expression) {
  return cat(n.flag("imaginary") ? "tf.math.imag(" : "tf.math.real(", n.shared(n.spell(expression)), ')');
}

/// Its transforms work along the last axis.
inline std::string fourier(PythonNode& n) {
  if (has_empty_tensor(n) || n.integer("axis") != n.rank() - 1) return {};
  return part_of(n, cat("tf.signal.", n.flag("inverse") ? "i" : "", "fft(tf.complex({*}))"));
}

}  // namespace isomer::detail::to_tensorflow
