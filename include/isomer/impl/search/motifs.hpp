#pragma once

// The shapes that optimisers look for, by the passes that do. Free variables, attributes
// among them, are drawn at random, and the generator mutates the result into near misses.

#include <numbers>

#include "isomer/dsl/words.hpp"

namespace isomer::detail::motifs {

using dsl::a, dsl::alpha, dsl::axes, dsl::b, dsl::beta, dsl::c, dsl::d, dsl::e, dsl::epsilon, dsl::f, dsl::g,
    dsl::k, dsl::keep, dsl::l, dsl::m, dsl::n, dsl::p, dsl::q, dsl::s, dsl::t, dsl::Term, dsl::u, dsl::v,
    dsl::Value, dsl::w, dsl::x, dsl::y, dsl::z;
using dsl::operator+, dsl::operator-, dsl::operator*, dsl::operator/;

inline constexpr Value strides = dsl::attribute("strides"), before = dsl::attribute("before"),
                       after = dsl::attribute("after"), dilations = dsl::attribute("dilations"),
                       groups = dsl::attribute("groups"), kernel = dsl::attribute("kernel"),
                       start = dsl::attribute("start"), end = dsl::attribute("end");
inline constexpr Term mean = dsl::tensor("mean"), variance = dsl::tensor("variance");

inline constexpr auto last_axis =
    function<Operator>("last_axis", [](const Type& type) { return type.rank() - 1; });
inline constexpr auto last_axes =
    function<Operator>("last_axes", [](const Type& type) { return Ints{type.rank() - 1}; });
inline constexpr auto swapped =
    function<Operator>("swapped", [](const Type& type, int one, int other) -> std::optional<Ints> {
      if (type.rank() < std::max(one, other)) return std::nullopt;
      return Ints::range(0, type.rank())
          .with(type.rank() - one, type.rank() - other)
          .with(type.rank() - other, type.rank() - one);
    });
/// `width` on each spatial axis of a channels-first tensor.
inline constexpr auto margin = function<Operator>("margin", [](const Type& type, Int width) {
  return Ints{0, 0}.followed_by(Ints::filled(type.rank() - 2, width));
});

constexpr Term convolved(const Term& image) {
  return ops::conv(image, w, strides, before, after, dilations, groups);
}
constexpr Term biased(const Term& image) {
  return ops::conv_bias(image, w, z, strides, before, after, dilations, groups);
}
constexpr Term framed(const Term& image) { return ops::pad(image, margin(image, 1), margin(image, 1), 0); }
constexpr Term max_pooled(const Term& image) { return ops::max_pool(image, kernel, s, t, p, q, keep); }
constexpr Term averaged(const Term& image) { return ops::avg_pool(image, kernel, s, t, p, q, keep, k); }
constexpr Term normalised(const Term& image) { return ops::batch_norm(image, u, v, mean, variance, epsilon); }
constexpr Term flipped(const Term& matrix) { return ops::transpose(matrix, swapped(matrix, 1, 2)); }
constexpr Term heads_first(const Term& batch) { return ops::transpose(batch, swapped(batch, 2, 3)); }
constexpr Term product(const Term& left, const Term& right) {
  return ops::gemm(left, right, z, alpha, beta, k, l);
}
constexpr Term row_mean(const Term& rows) { return ops::reduce_mean(rows, last_axes(x), true); }
constexpr Term row_softmax(const Term& rows) { return ops::softmax(rows, last_axis(x)); }
constexpr Term rms_scaled(const Term& rows) {
  return rows / ops::sqrt(row_mean(ops::pow(rows, 2)) + 0x1p-10);
}
constexpr Term flattened(const Term& whole) { return ops::flatten(whole, 0, last_axis(whole)); }
constexpr Term sum(const Term& terms) { return ops::reduce_sum(terms, axes, keep); }

struct Motif {
  const char* name;
  Term pattern;
};

// clang-format off
inline constexpr Motif all[] = {
  // ONNX Runtime: the convolution, pad and pooling fusions, and the NCHWc transformer.
  {"conv-add", convolved(x) + y},
  {"conv-mul", biased(x) * y},
  {"conv-batch-norm", normalised(convolved(x))},
  {"biased-conv-batch-norm", normalised(biased(x))},
  {"conv-activation", f(biased(x))},
  {"conv-add-relu", ops::relu(biased(x) + y)},
  {"conv-clip", ops::clip(convolved(x), u, v)},
  {"framed-conv", convolved(framed(x))},
  {"framed-max-pool", max_pooled(framed(x))},
  {"framed-avg-pool", averaged(framed(x))},
  {"padded-conv", convolved(ops::pad(x, s, t, alpha))},
  {"conv-relu-max-pool", max_pooled(ops::relu(biased(x)))},
  {"conv-avg-pool", averaged(biased(x))},
  {"transposed-batch-norm", normalised(ops::transpose(x, p))},

  // The MatMul and Gemm fusions; Inductor's addmm, mm_plus_mm and bmm patterns.
  {"matmul-add", ops::matmul(x, w) + y},
  {"matmul-add-activation", f(ops::matmul(x, w) + y)},
  {"transposed-matmul-add", ops::matmul(ops::transpose(x, p), w) + y},
  {"matmul-transposed-add", ops::matmul(x, flipped(w)) + y},
  {"matmul-of-transposes", ops::matmul(ops::transpose(x, p), ops::transpose(w, q))},
  {"transpose-of-matmul", ops::transpose(ops::matmul(x, w), p)},
  {"scaled-matmul", ops::matmul(x * 0.5, w) / 4},
  {"matmul-by-scaled", ops::matmul(x, w * 2) * y},
  {"cast-transposed-matmul", ops::matmul(ops::cast(ops::transpose(x, p), d), w)},
  {"matmul-batch-norm", normalised(ops::matmul(x, w))},
  {"sum-of-matmuls", ops::matmul(x, w) + ops::matmul(y, z)},
  {"gemm-activation", f(product(x, w))},
  {"gemm-add", product(x, w) + y},
  {"transposed-gemm", product(ops::transpose(x, p), w)},
  {"transpose-of-gemm", ops::transpose(product(x, w), p)},
  {"linear-activation", f(ops::linear(x, w, z))},
  {"linear-add", ops::linear(x, w, z) + y},

  // The GELU, bias and quick-GELU fusions.
  {"gelu-halved-first", x * 0.5 * (ops::erf(x / std::numbers::sqrt2) + 1)},
  {"gelu-halved-last", x * (ops::erf(x / std::numbers::sqrt2) + 1) * 0.5},
  {"bias-gelu", ops::gelu(x + y, k)},
  {"tanh-gelu", 0.5 * x * (1 + ops::tanh(0.7978845608028654 * (x + 0.044715 * ops::pow(x, 3))))},
  {"quick-gelu", x * ops::sigmoid(x * 1.702)},
  {"swish", x * ops::sigmoid(x)},

  // The norm fusions.
  {"rms-norm", rms_scaled(x) * w},
  {"layer-norm", rms_scaled(x - row_mean(x)) * w + z},
  {"cast-rms-norm", rms_scaled(ops::cast(x, d)) * w},
  {"rsqrt-rms-norm", x * ops::rsqrt(row_mean(x * x) + 0x1p-10) * w},
  {"skip-layer-norm", ops::layer_norm(x + y, w, z, a, epsilon)},
  {"biased-skip-layer-norm", ops::layer_norm(x + y + u, w, z, a, epsilon)},
  {"skip-rms-norm", ops::rms_norm(x + y, w, a, epsilon)},

  // Attention and softmax fusions.
  {"attention", ops::matmul(row_softmax(ops::matmul(x, flipped(y)) / 4), z)},
  {"masked-attention", ops::matmul(row_softmax(ops::matmul(x, flipped(y)) * 0.5 + u), z)},
  {"permuted-attention", ops::matmul(row_softmax(ops::matmul(ops::transpose(x, p), ops::transpose(y, q)) * 0.125), ops::transpose(z, p))},
  {"multi-head-attention", ops::matmul(row_softmax(ops::matmul(heads_first(x), flipped(heads_first(y))) / 2), heads_first(z))},
  {"biased-softmax", ops::softmax(x + y, a)},
  {"scaled-softmax", ops::softmax(x * y, a)},
  {"masked-softmax", ops::softmax(ops::where(c, x, -1024), a)},
  {"log-of-softmax", ops::log(ops::softmax(x, a))},

  // Elimination of no-ops, and folds of two operators into one.
  {"add-zero", f(x + 0)},
  {"mul-one", f(x * 1)},
  {"div-one", f(x / 1)},
  {"sub-from-zero", f(0 - x)},
  {"mul-zero", f(x * 0)},
  {"reciprocal-mul", 1 / x * y},
  {"cast-of-cast", ops::cast(ops::cast(x, d), e)},
  {"cast-and-back", f(ops::cast(ops::cast(x, d), dtype_of(x)))},
  {"relu-clip", ops::clip(ops::relu(x), u, v)},
  {"where-not", ops::where(ops::logical_not(c), x, y)},
  {"where-less", ops::where(ops::less(x, y), x, y)},
  {"expand-unary", f(ops::expand(x, s))},
  {"expand-add", ops::expand(x, s) + y},
  {"reshape-of-reshape", ops::reshape(ops::reshape(x, s), t)},
  {"unsqueeze-of-squeeze", ops::unsqueeze(ops::squeeze(x, a), b)},
  {"common-subexpression", f(x) + f(x)},
  {"slice-of-slice", ops::slice(ops::slice(x, a, start, end, k), b, l, m, n)},
  {"slice-of-pad", ops::slice(ops::pad(x, s, t, alpha), a, start, end, k)},
  {"slice-of-concat", ops::slice(ops::concat(x, y, a), b, start, end, k)},
  {"swapped-split", ops::concat(ops::split(x, a, k, 1), ops::split(x, a, k, 0), a)},
  {"split-unary-concat", ops::concat(f(ops::split(x, a, k, 0)), g(ops::split(x, a, k, 1)), a)},
  {"sum-of-gathers", ops::gather(x, u, a) + ops::gather(x, v, a)},
  {"cumsum-of-full", ops::cumsum(ops::full(alpha, d, s), a, k, l)},
  {"where-of-full", ops::where(c, ops::full(alpha, d, s), x)},

  // Transposes that are pushed through other operators.
  {"transpose-through-unary", ops::transpose(f(ops::transpose(x, p)), q)},
  {"transpose-through-add", ops::transpose(ops::transpose(x, p) + y, q)},
  {"transpose-through-sum", ops::transpose(sum(ops::transpose(x, p)), q)},
  {"transpose-through-softmax", ops::transpose(ops::softmax(ops::transpose(x, p), a), q)},
  {"transpose-through-pad", ops::transpose(ops::pad(ops::transpose(x, p), s, t, alpha), q)},
  {"channel-shuffle", ops::reshape(ops::transpose(ops::reshape(x, s), p), t)},
  {"concat-of-transposes", ops::concat(ops::transpose(x, p), ops::transpose(y, p), a)},

  // Loop fusion in Inductor and XLA: producers into reductions, and reductions into their users.
  {"sum-of-unary", sum(f(x))},
  {"sum-of-product", sum(x * y)},
  {"sum-of-expand", sum(ops::expand(x, s))},
  {"sum-of-concat", sum(ops::concat(f(x), y, a))},
  {"sum-of-matmul", sum(f(ops::matmul(x, w)))},
  {"sum-of-cast", sum(ops::cast(x, d))},
  {"sum-of-update", sum(ops::slice_update(x, y, a, start, end, k))},
  {"shift-by-max", f(x - ops::reduce_max(x, axes, true))},
  {"divide-by-sum", x / ops::reduce_sum(x, axes, true)},
  {"flat-argmax", ops::argmax(flattened(f(x)), 0, false)},
  {"flat-argmin", ops::argmin(flattened(x * y), 0, false)},
  {"sibling-reductions", ops::reduce_max(f(x), axes, keep) + sum(x)},
  {"mean-and-variance", ops::variance(x, axes, keep, k) + ops::reduce_mean(x, axes, keep)},

  // Code that is moved into or out of branches and loops, and updates that XLA does in place.
  {"branches-on-one-value", ops::if_else(f(x), g(x), c)},
  {"branches-with-a-common-end", ops::if_else(f(x) + y, x * z + y, c)},
  {"invariant-in-loop", ops::affine_loop(x, w, f(y), u, k)},
  {"loop-over-own-start", ops::affine_loop(f(x), w, x, u, k)},
  {"mapped-unary", ops::map_rows(f(x * y), k)},
  {"mapped-sum", ops::map_rows(sum(f(x)), k)},
  {"mapped-layer", ops::map_rows(f(ops::matmul(x, w)), k)},
  {"dynamic-slice-of-update", ops::dynamic_slice(ops::dynamic_update(x, u, y, a), v, b, k)},
  {"update-of-update", ops::dynamic_update(ops::dynamic_update(x, u, y, a), v, z, b)},
  {"dynamic-slice-of-unary", ops::dynamic_slice(f(x), u, a, k)},
};
// clang-format on

}  // namespace isomer::detail::motifs
