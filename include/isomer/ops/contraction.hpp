#pragma once

// XLA's general product of two tensors.

#include <algorithm>
#include <cstdint>

#include "isomer/ops/linear_algebra.hpp"

namespace isomer::detail {

struct DotAttributes {
  BOOST_HANA_DEFINE_STRUCT(DotAttributes, (Ints, batch_a), (Ints, batch_b), (Ints, summed_a),
                           (Ints, summed_b));
};

/// The axes of one operand, by the part that they play.
struct DotSide {
  Ints batch;
  Ints own;
  Ints summed;

  static DotSide of(const Call& call, int operand) {
    const auto [batch_a, batch_b, summed_a, summed_b] = attributes_of<DotAttributes>(call);
    DotSide side = operand == 0 ? DotSide{batch_a, {}, summed_a} : DotSide{batch_b, {}, summed_b};
    for (int axis = 0; axis < call.rank(operand); ++axis) {
      if (!side.batch.contains(axis) && !side.summed.contains(axis)) side.own.push_back(axis);
    }
    return side;
  }

  /// An axis that is named twice, or that does not exist, leaves one too many.
  bool is_valid(int rank) const { return batch.size() + own.size() + summed.size() == rank; }
  Ints order() const { return batch.followed_by(own).followed_by(summed); }
};

inline Inferred dot_type(const Call& call) {
  const DotSide a = DotSide::of(call, 0);
  const DotSide b = DotSide::of(call, 1);
  if (!has_one_dtype(call)) return dtypes_differ;
  if (!a.is_valid(call.rank(0)) || !b.is_valid(call.rank(1))) return no_such_axis;
  const Shape batch = permuted(call.shape(0), a.batch);
  if ((batch != permuted(call.shape(1), b.batch)) |
      (permuted(call.shape(0), a.summed) != permuted(call.shape(1), b.summed)))
    return Mismatch{"the sizes of paired axes differ"};
  if (batch.size() + a.own.size() + b.own.size() > max_rank) return Mismatch{"the result has too many axes"};
  return if_it_can_exist(
      call.dtype(),
      batch.followed_by(permuted(call.shape(0), a.own)).followed_by(permuted(call.shape(1), b.own)));
}

inline bool sample_dot(Draft& draft) {
  Random& random = draft.random;
  Ints ours = Ints::range(0, draft.rank());
  if (random.chance(0.7)) random.shuffle(ours);
  const std::int64_t summed = std::min(draft.rank(), random.pick({1, 1, 1, 1, 2, 2, 0}));
  const std::int64_t paired = std::min<std::int64_t>(draft.rank(), summed + random.pick({0, 0, 1, 1, 2}));
  Ints theirs = Ints::range(0, paired + random.pick({0, 1, 1, 1, 2}));
  random.shuffle(theirs);
  Shape shape = theirs;
  for (int i = 0; i < theirs.size(); ++i)
    shape[theirs[i]] = i < paired ? draft.dim(ours[ours.size() - 1 - i]) : draft.size();
  std::ranges::reverse(ours);
  return draft.operand(shape) &&
         set_attributes(draft, DotAttributes{ours.part(summed, paired), theirs.part(summed, paired),
                                             ours.part(0, summed), theirs.part(0, summed)});
}

inline Int extent_of(const Call& call, int operand, const Ints& axes) {
  return permuted(call.shape(operand), axes).product();
}

inline Numbers contracted(Operands x, const Call& call) {
  const DotSide a = DotSide::of(call, 0);
  const DotSide b = DotSide::of(call, 1);
  return row_products(with_axes_permuted(x[0], a.order()), with_axes_permuted(x[1], b.order()),
                      extent_of(call, 0, a.own), extent_of(call, 1, b.own), extent_of(call, 0, a.summed),
                      call.result());
}

}  // namespace isomer::detail

namespace isomer::ops {

/// Sums over the pairs of summed axes. The result has the batch axes, then the others of a, then those of b.
inline constexpr Operator dot_general{
    .name = "dot_general",
    .operands = 2,
    .attributes = detail::names_of<detail::DotAttributes>(),
    .dtypes = dtypes::numbers,
    .ranks = {1, max_rank - 2},
    .infer = detail::dot_type,
    .sample = detail::sample_dot,
    .evaluate = detail::contracted,
    .work =
        [](const Call& call) {
          return call.result().elements() * (detail::extent_of(call, 0, call.ints("summed_a")).value() + 1);
        },
    .traits = {.role = OperatorRole::product, .kernel = "matmul", .is_extra = true},
};

}  // namespace isomer::ops
