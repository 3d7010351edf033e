#pragma once

// Branches, loops, quantisation and slices at computed positions in PyTorch.

#include <string>

#include "isomer/impl/export/equation.hpp"
#include "isomer/impl/export/python/extras.hpp"
#include "isomer/impl/graph/queries.hpp"

namespace isomer::detail::to_torch {

/// A body may not return what it was given, and its strides must be those of its other branch or of its
/// state.
inline std::string fresh(const std::string& tensor) {
  return tensor + ".clone(memory_format=torch.contiguous_format)";
}

inline std::string control(const PythonControl& c) {
  const PythonBody& body = c.bodies.front();
  const std::string assigned = cat("    ", c.target, " = ");
  if (c.is(ops::if_else)) {
    return cat(body.function("", fresh(body.result)), c.bodies[1].function("", fresh(c.bodies[1].result)),
               assigned, "torch.cond(", c.decider, ", ", body.name, ", ", c.bodies[1].name, ")\n");
  }
  if (c.is(ops::affine_loop)) {
    return cat(body.function("i, " + body.parameters[0], "i + 1, " + fresh(body.result)), assigned,
               "torch.while_loop(lambda i, _: i < ", c.decider, ", ", body.name, ", (torch.tensor(0), ",
               fresh(c.state), "))[1]\n");
  }
  if (c.is(ops::map_rows) && c.call.flag("vectorised"))
    return cat(body.function(), assigned, fresh(cat("torch.vmap(", body.name, ")(", join(body.sliced), ')')),
               '\n');
  const std::string unpacked = cat("        ", python_tuple(body.rows()), " = rows\n");
  if (c.is(ops::map_rows)) {
    return cat(body.function("rows", fresh(body.result), unpacked), assigned, "torch._higher_order_ops.map(",
               body.name, ", ", python_tuple(body.sliced), ")\n");
  }
  return cat(body.function(body.parameters[0] + ", rows", cat(fresh(body.result), ", ", fresh(body.result)),
                           unpacked),
             assigned, "torch._higher_order_ops.scan(", body.name, ", ", fresh(c.state), ", ",
             python_tuple(body.sliced), c.call.flag("reverse") ? ", reverse=True" : "", ")[1]\n");
}

/// As PyTorch's own quantiser leaves a model, which is what Inductor's patterns look for.
inline std::string quantiser(PythonNode& n) {
  if (n.integer("block") > 0 || n.dtype(1) != DType::f32 || dtypes::tiny.contains(n.dtype(2)) ||
      has_empty_tensor(n))
    return {};
  const bool by_channel = n.rank(1) > 0;
  const std::string parameters = by_channel                         ? n.spell("{1}, {2}.long(), {axis}")
                                 : n.is_scalar(1) && n.is_scalar(2) ? cat(n.number(1), ", ", n.number(2))
                                                                    : n.spell("{1}, {2}.long()");
  return n.spell("torch.ops.quantized_decomposed.{}_per_{}({0}, {}, {}, {}, torch.{})",
                 {std::string(n.op().name), by_channel ? "channel" : "tensor", parameters,
                  cat(lowest_integer(n.dtype(2))), cat(highest_integer(n.dtype(2))), to_string(n.dtype(2))});
}

inline std::string matmul_integer(PythonNode& n) {
  const bool has_no_zero_points = n.is_scalar(2) && n.is_scalar(3) && n.value(2) == 0 && n.value(3) == 0;
  const bool is_native = has_no_zero_points && n.dtype(0) == DType::i8 && n.dtype(1) == DType::i8 &&
                         n.rank(0) == 2 && n.rank(1) == 2 && !has_empty_tensor(n);
  return n.spell(is_native ? "torch._int_mm({0}, {1})" : "({0}.int() - {2}.int()) @ ({1}.int() - {3}.int())");
}

/// The positions of a slice of that length.
inline std::string dynamic_places(PythonNode& n, Int length) {
  return n.spell("{1}.clamp(0, {}) + ", {cat(n.shape()[n.integer("axis")] - length)}) +
         n.shared(cat("torch.arange(", length, ')'));
}

inline std::string fourier(PythonNode& n) {
  if (has_empty_tensor(n)) return {};
  return to_python::part_of(
      n, cat("torch.fft.", n.flag("inverse") ? "i" : "", "fft(torch.complex({*}), dim={axis})"));
}

}  // namespace isomer::detail::to_torch
