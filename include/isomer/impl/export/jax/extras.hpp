#pragma once

// Branches, loops and XLA's own operations in JAX.

#include <array>
#include <string>

#include "isomer/impl/export/jax/idioms.hpp"
#include "isomer/impl/export/python/extras.hpp"
#include "isomer/impl/graph/queries.hpp"

namespace isomer::detail::to_jax {

inline std::string control(const PythonControl& c) {
  const PythonBody& body = c.bodies.front();
  const std::string assigned = cat("    ", c.target, " = ");
  if (c.is(ops::if_else)) {
    return cat(body.function(), c.bodies[1].function(), assigned, "lax.cond(", c.decider, ", ", body.name,
               ", ", c.bodies[1].name, ")\n");
  }
  if (c.is(ops::affine_loop)) {
    return cat(body.function("_, " + body.parameters[0], body.result), assigned, "lax.fori_loop(0, ",
               c.decider, ", ", body.name, ", ", c.state, ")\n");
  }
  if (c.is(ops::map_rows) && c.call.flag("vectorised"))
    return cat(body.function(), assigned, "jax.vmap(", body.name, ")(", join(body.sliced), ")\n");
  const std::string unpacked = cat("        ", python_tuple(body.rows()), " = rows\n");
  if (c.is(ops::map_rows))
    return cat(body.function("rows", body.result, unpacked), assigned, "lax.map(", body.name, ", ",
               python_tuple(body.sliced), ")\n");
  return cat(body.function(body.parameters[0] + ", rows", cat(body.result, ", ", body.result), unpacked),
             assigned, "lax.scan(", body.name, ", ", c.state, ", ", python_tuple(body.sliced),
             c.call.flag("reverse") ? ", reverse=True" : "", ")[1]\n");
}

inline std::string matmul_integer(PythonNode& n) {
  const bool has_no_zero_points = n.is_scalar(2) && n.is_scalar(3) && n.value(2) == 0 && n.value(3) == 0;
  return n.spell(has_no_zero_points && n.dtype(0) == n.dtype(1)
                     ? "jnp.matmul({0}, {1}, preferred_element_type=jnp.int32)"
                     : "({0}.astype(jnp.int32) - {2}) @ ({1}.astype(jnp.int32) - {3})");
}

inline std::string block_axes(const PythonNode& n) { return python_tuple(Ints::range(1, n.rank() + 1)); }

inline std::string gather_blocks(PythonNode& n) {
  return n.spell(R"(lax.gather({0}, {1}, lax.GatherDimensionNumbers({}, (), {axes}), {sizes}, mode="clip"))",
                 {block_axes(n)});
}

inline std::string name_of_fold(const PythonNode& n) {
  return std::array{"add", "max", "min"}[static_cast<std::size_t>(fold_of(n))];
}

inline std::string scatter_blocks(PythonNode& n) {
  return n.spell(R"(lax.scatter_{}({*}, lax.ScatterDimensionNumbers({}, (), {axes}), mode="clip"))",
                 {name_of_fold(n), block_axes(n)});
}

inline std::string reduce_window(PythonNode& n) {
  const Tensor neutral = to_tensor(filled({}, neutral_for(fold_of(n), n.dtype())), n.dtype());
  return n.spell(
      "lax.reduce_window({0}, {.dtype}.dtype.type({}), lax.{}, {kernel}, {strides}, {}, "
      "window_dilation={dilations})",
      {python_element(neutral, 0), name_of_fold(n), to_xla::pairs(n.ints("before"), n.ints("after"))});
}

inline std::string complex(PythonNode& n, std::string_view sign) {
  const std::string all = n.shared(n.spell("jnp.broadcast_arrays({*})"));
  return to_python::part_of(n, cat("lax.complex(*", all, "[:2]) ", sign, " lax.complex(*", all, "[2:])"));
}

inline std::string fourier(PythonNode& n) {
  if (has_empty_tensor(n)) return {};
  return to_python::part_of(
      n, cat("jnp.fft.", n.flag("inverse") ? "i" : "", "fft(lax.complex({*}), axis={axis})"));
}

}  // namespace isomer::detail::to_jax
