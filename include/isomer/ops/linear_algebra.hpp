#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "isomer/ir/profile.hpp"
#include "isomer/ops/declaring.hpp"
#include "isomer/ops/statistics.hpp"

namespace isomer::detail {

inline constexpr Mismatch inner_sizes_differ{"the inner sizes differ"};

/// The axes before the last two.
constexpr Shape batch_part(const Shape& shape) { return shape.part(0, shape.size() - 2); }

inline Numbers with_last_two_swapped(const Numbers& x) {
  const auto rank = static_cast<int>(x.dimension());
  return rank < 2 ? x : with_axes_permuted(x, moving_last({rank - 2}, rank));
}

/// Every row of `a` [batches, m, k] times every row of `b` [batches, n, k], as a tensor of type `type`.
inline Numbers row_products(const Numbers& a, const Numbers& b, Int m, Int n, Int k, const Type& type) {
  const std::size_t rows = to_size(m);
  const std::size_t columns = to_size(n);
  const std::size_t length = to_size(k);
  Numbers result = filled(type.shape, {});
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::size_t row = i / columns;
    const std::size_t column = (row / rows * columns) + (i % columns);
    result.data()[i] = Number::dot(type.dtype, lane_of(a, row, length), lane_of(b, column, length));
  }
  return result;
}

inline Inferred matmul_type(const Call& call) {
  const Shape& a = call.shape();
  const Shape& b = call.shape(1);
  if (!has_one_dtype(call)) return dtypes_differ;
  if (b.empty() || a.back() != b[std::max(b.size() - 2, 0)]) return inner_sizes_differ;
  std::optional<Shape> shape = broadcast(batch_part(a), batch_part(b));
  if (!shape) return Mismatch{"the batch axes do not broadcast"};
  if (a.size() > 1) shape->push_back(a[a.size() - 2]);
  if (b.size() > 1) shape->push_back(b.back());
  return if_it_can_exist(call.dtype(), *shape);
}

inline bool sample_matmul(Draft& draft) {
  Random& random = draft.random;
  const Int k = draft.shape().back();
  const Fit fit = random.chance(0.4) ? Fit::weight : Fit::exact;
  if (random.chance(0.15)) return draft.operand(Shape{k}, fit);
  Shape batch = random.chance(0.4) ? Shape{} : batch_part(draft.shape());
  if (random.chance(0.3)) batch = sample_narrower(random, batch);
  if (draft.rank() <= 2 && random.chance(0.15)) batch = {random.between(1, 3)};
  return draft.operand(batch.followed_by({k, k <= 64 && random.chance(0.25) ? k : draft.size()}), fit);
}

inline Numbers matrix_product(Operands x, const Call& call) {
  const Int k = call.shape().back();
  const Int m = call.rank() > 1 ? call.shape()[call.rank() - 2] : 1;
  const Int n = call.rank(1) > 1 ? call.shape(1).back() : 1;
  const Numbers columns = with_last_two_swapped(x[1]);
  if (call.rank(1) <= 2)
    return row_products(x[0], columns, call.shape().without(call.rank() - 1).product(), n, k, call.result());
  const Shape batch = call.result().shape.part(0, std::max(call.rank(), call.rank(1)) - 2);
  return row_products(broadcast_to(x[0], batch.followed_by({m, k})),
                      broadcast_to(columns, batch.followed_by({n, k})), m, n, k, call.result());
}

inline std::int64_t product_work(const Call& call) {
  return call.result().elements() * (call.shape().back().value() + 1);
}

inline Inferred linear_type(const Call& call) {
  if (!has_one_dtype(call)) return dtypes_differ;
  if (call.rank(1) != 2 || call.shape(1)[1] != call.shape().back()) return inner_sizes_differ;
  const Int outputs = call.shape(1)[0];
  if (call.shape(2) != Shape{outputs})
    return Mismatch{"the bias needs one element for each row of the weight"};
  return if_it_can_exist(call.dtype(), call.shape().with(call.rank() - 1, outputs));
}

inline Numbers affine_map(Operands x, const Call& call) {
  const Int rows = call.shape().without(call.rank() - 1).product();
  return plus(row_products(x[0], x[1], rows, call.shape(1)[0], call.shape().back(), call.result()), x[2]);
}

struct GemmAttributes {
  BOOST_HANA_DEFINE_STRUCT(GemmAttributes, (double, alpha), (double, beta), (bool, transpose_a),
                           (bool, transpose_b));
};

inline Int gemm_depth(const Call& call) {
  return call.shape()[attributes_of<GemmAttributes>(call).transpose_a ? 0 : 1];
}

inline Inferred gemm_type(const Call& call) {
  if (!has_one_dtype(call)) return dtypes_differ;
  if (!has_single_reals(call)) return reals_not_single;
  const auto gemm = attributes_of<GemmAttributes>(call);
  const int b_depth = gemm.transpose_b ? 1 : 0;
  if (call.rank(1) != 2 || gemm_depth(call) != call.shape(1)[b_depth]) return inner_sizes_differ;
  const Shape shape{call.shape()[gemm.transpose_a ? 1 : 0], call.shape(1)[1 - b_depth]};
  if (!broadcasts_to(call.shape(2), shape)) return Mismatch{"c does not broadcast to the product"};
  return if_it_can_exist(call.dtype(), shape);
}

inline bool sample_gemm(Draft& draft) {
  const bool transpose_a = draft.random.chance(0.3);
  const bool transpose_b = draft.random.chance(0.5);
  const Int k = draft.dim(transpose_a ? 0 : 1);
  const Int n = draft.size();
  draft.operand(transpose_b ? Shape{n, k} : Shape{k, n}, Fit::weight);
  draft.operand(sample_narrower(draft.random, {draft.dim(transpose_a ? 1 : 0), n}), Fit::weight);
  return set_attributes(draft, GemmAttributes{.alpha = one_of(draft.random, {1, 1, 1, 0.5F, 2, -1, 0.3F, 0}),
                                              .beta = one_of(draft.random, {1, 1, 1, 0, 0.5F, 2, -1}),
                                              .transpose_a = transpose_a,
                                              .transpose_b = transpose_b});
}

inline Numbers scaled_by(double factor, Numbers x) {
  for (Number& y : flat(x)) y = factor * y;
  return x;
}

inline Numbers general_product(Operands x, const Call& call) {
  const auto [alpha, beta, transpose_a, transpose_b] = attributes_of<GemmAttributes>(call);
  const Shape& shape = call.result().shape;
  const Numbers a = transpose_a ? with_last_two_swapped(x[0]) : x[0];
  const Numbers b = transpose_b ? x[1] : with_last_two_swapped(x[1]);
  const auto times_b = [&](const Numbers& rows) {
    return row_products(rows, b, shape[0], shape[1], gemm_depth(call), call.result());
  };
  Numbers product = scaled_by(alpha, times_b(a));
  if (alpha != 0 && alpha != 1) {  // BLAS may scale an operand instead, which rounds each term.
    const Numbers scaled_first = times_b(scaled_by(alpha, a));
    std::ranges::transform(flat(product), flat(scaled_first), product.data(), covering);
  }
  return beta == 0 ? product : plus(product, scaled_by(beta, x[2]));
}

inline Inferred attention_type(const Call& call) {
  const Shape& q = call.shape();
  const Shape& k = call.shape(1);
  const Shape& v = call.shape(2);
  if (!has_one_dtype(call)) return dtypes_differ;
  if (!has_single_reals(call)) return reals_not_single;
  if (k.size() != 4 || v.size() != 4 || ((k != q.with(2, k[2])) | (v != k.with(3, v[3])))) {
    return Mismatch{"the shapes of q, k and v do not fit together"};
  }
  if (k[2] == 0) return Mismatch{"there are no keys"};
  return if_it_can_exist(call.dtype(), q.with(3, v[3]));
}

inline bool sample_attention(Draft& draft) {
  const bool like_queries = draft.dim(2) > 0 && draft.random.chance(0.6);
  const Shape keys = like_queries ? draft.shape() : draft.shape().with(2, draft.size());
  const auto usual =
      static_cast<float>(1 / std::sqrt(static_cast<double>(std::max<std::int64_t>(draft.dim(3), 1))));
  return draft.operand(keys) &&
         draft.operand(draft.random.chance(0.75) ? keys : keys.with(3, draft.size())) &&
         sample_real(draft, "scale", {usual, usual, usual, 1, 0.25F, 0.125F, 0.3F}) &&
         sample_flag(draft, "causal", 0.35);
}

inline Numbers attended(Operands x, const Call& call) {
  const Shape& q = call.shape();
  const Int keys = call.shape(1)[2];
  const std::size_t length = to_size(keys);
  const double scale = call.real("scale");
  Numbers scores = row_products(x[0], x[1], q[2], keys, q[3], {call.dtype(), q.with(3, keys)});
  // Kernels may scale both q and k by the root of the scale, which rounds whatever the scale is.
  for (Number& score : flat(scores)) score = rounded_again(score, 4) * scale;
  Numbers weights = filled(q.with(3, keys), {});
  for (std::size_t row = 0; row * length < scores.size(); ++row) {
    const Lane lane = lane_of(scores, row, length);
    const std::span<Number> result = flat(weights).subspan(row * length, length);
    const std::size_t seen = call.flag("causal") ? std::min((row % to_size(q[2])) + 1, length) : length;
    std::ranges::fill(result, Number::of(call.dtype(), 0).at_most(worst_in(lane)));
    softmax_of(lane.first(seen), result, call);
  }
  return row_products(weights, with_last_two_swapped(x[2]), q[2], call.shape(2)[3], keys, call.result());
}

}  // namespace isomer::detail

namespace isomer::ops {

/// NumPy's: batch axes broadcast, and an operand of rank 1 is a vector.
inline constexpr Operator matmul{
    .name = "matmul",
    .operands = 2,
    .dtypes = dtypes::numbers,
    .ranks = {1},
    .infer = detail::matmul_type,
    .sample = detail::sample_matmul,
    .evaluate = detail::matrix_product,
    .work = detail::product_work,
    .traits = {.role = OperatorRole::product},
};

/// `x @ transpose(weight) + bias`.
inline constexpr Operator linear{
    .name = "linear",
    .operands = 3,
    .dtypes = dtypes::numbers,
    .ranks = {1},
    .infer = detail::linear_type,
    .sample =
        [](Draft& draft) {
          const Int outputs = draft.size();
          return draft.operand(Shape{outputs, draft.shape().back()}, Fit::weight) &&
                 draft.operand(Shape{outputs}, Fit::weight);
        },
    .evaluate = detail::affine_map,
    .work = detail::product_work,
    .traits = {.role = OperatorRole::product, .kernel = "gemm"},
};

/// `alpha * a @ b + beta * c`, on matrices. If `beta` is 0, c is ignored, even where it is NaN.
inline constexpr Operator gemm{
    .name = "gemm",
    .operands = 3,
    .attributes = detail::names_of<detail::GemmAttributes>(),
    .dtypes = dtypes::floats,
    .ranks = {2, 2},
    .infer = detail::gemm_type,
    .sample = detail::sample_gemm,
    .evaluate = detail::general_product,
    .work =
        [](const Call& call) { return call.result().elements() * (detail::gemm_depth(call).value() + 1); },
    .traits = {.role = OperatorRole::product},
};

/// `softmax(scale * q @ transpose(k)) @ v` on [batch, heads, length, width]. If `causal`, query i sees keys 0
/// to i.
inline constexpr Operator attention{
    .name = "attention",
    .operands = 3,
    .attributes = {detail::real_named("scale"), detail::flag_named("causal")},
    .dtypes = dtypes::floats,
    .ranks = {4, 4},
    .infer = detail::attention_type,
    .sample = detail::sample_attention,
    .evaluate = detail::attended,
    .work =
        [](const Call& call) {
          constexpr std::int64_t softmax_steps = 32;
          const std::int64_t rows = call.shape().part(0, 3).product().value();
          return ((rows * softmax_steps) + call.type().elements() + call.result().elements()) *
                 call.shape(1)[2].value();
        },
    .traits = {.role = OperatorRole::product},
};

}  // namespace isomer::ops
