#pragma once

// PyTorch source that TorchScript compiles alike from Python and from C++. `F` is ATen itself, whose
// operators mostly take the arguments of torch.nn.functional; the table holds those that differ.

#include <string>
#include <vector>

#include "isomer/impl/export/torch/lowerings.hpp"

namespace isomer::detail {
namespace to_torchscript {

inline std::string resize(PythonNode& n, const char* kind, const char* more) {
  return n.spell("F.upsample_{}{}d({0}, {sizes}{})", {kind, to_torch::spatial_rank(n), n.spell(more)});
}

inline std::string resize_linear(PythonNode& n) {
  return resize(n, n.rank() == 3 ? "linear" : n.rank() == 4 ? "bilinear" : "trilinear", ", {align_corners}");
}

inline std::string max_pool_indices(PythonNode& n) {
  if (!to_torch::pads_itself(n)) return {};
  return n.spell(
      "F.max_pool{}d_with_indices({0}, {kernel}, {strides}, {before}, {dilations}, {ceil_mode})[1]",
      {to_torch::spatial_rank(n)});
}

/// `pad` takes its value as a float only.
inline std::string pad(PythonNode& n) {
  if (to_torch::pad(n).empty()) return {};
  return n.spell("torch.constant_pad_nd({0}, {}, {})", {to_torch::last_pads(n, to_torch::padded_axes(n)),
                                                        python_number(n.real("value"), n.dtype())});
}

inline std::string max_pool(PythonNode& n) {
  return is_float(n.dtype()) || to_torch::pads_itself(n) ? to_torch::max_pool(n) : "";
}

/// The usual case is written as a module would, with a constant shape.
inline std::string layer_norm(PythonNode& n) {
  return n.spell("F.layer_norm({0}, {}, {1}, {2}, eps={epsilon})",
                 {n.rank(1) == 1 ? python_tuple(n.shape(1)) : n.spell("{1}.shape")});
}

/// In TorchScript, `torch.tensor` rounds its numbers to float32 whatever the dtype.
inline std::string from_literal(const std::string& values, DType dtype) {
  if (dtype != DType::f64) return torch_dialect.from_literal(values, dtype);
  return values.starts_with('[') ? "" : cat("torch.full((), ", values, ", dtype=torch.float64)");
}

inline std::string div(PythonNode& n) {
  return n.spell(is_float(n.dtype()) ? "{0} / {1~}" : "torch.div({0}, {1~}, rounding_mode=\"trunc\")");
}

/// In plain statements. It has no batching, so a map is always a loop.
inline std::string control(const PythonControl& c) {
  const PythonBody& body = c.bodies.front();
  const auto block = [](const PythonBody& of, const std::string& last) {
    return cat(of.statements, "        ", last, '\n');
  };
  const auto branch = [&](const PythonBody& of) {
    return block(of, cat(c.target, " = ", of.result, ".clone()"));
  };
  if (c.is(ops::if_else))
    return cat("    if bool(", c.decider, "):\n", branch(body), "    else:\n", branch(c.bodies[1]));
  const std::string start = c.state.empty() ? "" : cat("    ", body.parameters[0], " = ", c.state, '\n');
  const std::string step = c.state.empty() ? "" : cat(body.parameters[0], " = ", body.result);
  if (c.is(ops::affine_loop)) {
    return cat(start, "    for _ in range(int(", c.decider, ")):\n", block(body, step), "    ", c.target,
               " = ", body.parameters[0], ".clone()\n");
  }
  const bool reverse = c.is(ops::affine_scan) && c.call.flag("reverse");
  const std::string row = body.name + "i";
  const std::string results = body.name + "s";
  std::string text =
      cat(start, "    ", results, " = []\n    for ", row, " in range(", c.call.result().shape[0], "):\n");
  for (std::size_t i = 0; const std::string& name : body.rows())
    text += cat("        ", name, " = ", body.sliced[i++], reverse ? "[-1 - " : "[", row, "]\n");
  return cat(text, block(body, cat(results, ".append(", body.result, ')')),
             step.empty() ? "" : cat("        ", step, '\n'), "    ", c.target, " = torch.stack(", results,
             reverse ? ").flip(0)\n" : ")\n");
}

inline std::vector<PythonLowering> differences() {
  using N = PythonNode&;
  constexpr auto none = [](N) { return std::string(); };
  // clang-format off
  return {
      // With a number on the left, TorchScript may take the tensor on the right for a number too.
      {ops::sub, "{0} - {1~}"}, {ops::div, div}, {ops::floor_div, "{0} // {1~}"}, {ops::mod, "{0} % {1~}"},
      {ops::squared_difference, "({0} - {1~}).square()"}, {ops::shift_left, "{0} << {1~}"},
      {ops::shift_right, "{0} >> {1~}"}, {ops::bitwise_and, "{0} & {1~}"}, {ops::bitwise_or, "{0} | {1~}"},
      {ops::bitwise_xor, "{0} ^ {1~}"},

      {ops::reduce_l2, "F.linalg_vector_norm({0}, 2, {axes}, {keepdims})"}, {ops::pad, pad},
      {ops::layer_norm, layer_norm}, {ops::batch_norm, "torch.batch_norm({*}, False, 0.1, {epsilon}, True)"},
      // These exist in Python only.
      {ops::local_response_norm, none}, {ops::quantize, none}, {ops::dequantize, none}, {ops::bitcast, none},
      {ops::fourier, none}, {ops::complex_mul, none}, {ops::complex_div, none},
      {ops::matmul_integer, "({0}.to(torch.int32) - {2}.to(torch.int32)) @ ({1}.to(torch.int32) - {3}.to(torch.int32))"},
      {ops::dot_general, [](N n) { return n.spell("torch.einsum(\"{}\", [{*}])", {einsum_equation(n)}); }},
      {ops::max_pool, max_pool}, {ops::max_pool_indices, max_pool_indices}, {ops::resize_linear, resize_linear},
      {ops::resize_nearest, [](N n) { return resize(n, "nearest", ""); }},
      {ops::resize_cubic, [](N n) { return resize(n, "bicubic", ", {align_corners}"); }},
  };
  // clang-format on
}

}  // namespace to_torchscript

inline std::vector<PythonLowering>& torchscript_lowerings() {
  static std::vector<PythonLowering> table = [] {
    std::vector<PythonLowering> all = torch_lowerings();
    for (PythonLowering& lowering : to_torchscript::differences()) all.push_back(std::move(lowering));
    return all;
  }();
  return table;
}

inline constexpr PythonDialect torchscript_dialect = [] {
  PythonDialect dialect = torch_dialect;
  dialect.imports = "import torch\n\nF = torch.ops.aten\n";
  dialect.from_literal = to_torchscript::from_literal;
  dialect.lowerings = torchscript_lowerings;
  dialect.control = to_torchscript::control;
  dialect.dtypes = common_dtypes;
  dialect.sees_globals = false;
  return dialect;
}();

inline constexpr const Format& torchscript_format = python_format<torchscript_dialect>;

/// TorchScript has no default device, so each tensor that the source makes is moved by hand.
inline Program write_torchscript_for_cuda(const Graph& graph, const WriteOptions& options) {
  Program program = torchscript_format.write(graph, options);
  std::string& source = program.model;
  for (const char* maker : {" = torch.tensor(", " = torch.full(", " = torch.arange("}) {
    for (std::size_t at = 0; (at = source.find(maker, at)) != std::string::npos;)
      source.insert(at = source.find('\n', at), ".cuda()");
  }
  return program;
}

inline constexpr Format torchscript_cuda_format{torchscript_format.name, torchscript_format.supports,
                                                write_torchscript_for_cuda, torchscript_format.files};

}  // namespace isomer::detail
