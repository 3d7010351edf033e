#pragma once

// Branches and loops. They hold no subgraphs: their operands are ordinary values, so the reference, the rules
// and the reducer need know nothing of scopes. A format writes into a body the nodes that only it needs.

#include <algorithm>
#include <cstdint>

#include "isomer/ops/declaring.hpp"
#include "isomer/ops/lanes.hpp"

namespace isomer::detail {

inline constexpr OperatorTraits controls{.role = OperatorRole::control, .is_extra = true};
/// Beyond that a loop is undefined, so that no input can make a graph run for ever.
inline constexpr std::int64_t most_iterations = 64;

inline Numbers trusted_at_most(Numbers x, Trust trust) {
  for (Number& y : flat(x)) y = y.at_most(trust);
  return x;
}

/// The first operand's type, if the second can multiply it and it has an axis to be mirrored along.
inline Inferred carried_type(const Call& call) {
  if (call.dtype(1) != call.dtype() || call.dtype(2) != call.dtype()) return dtypes_differ;
  if (!broadcasts_to(call.shape(1), call.shape()))
    return Mismatch{"the factor does not broadcast to the state"};
  if (call.flag("mirrored") && call.rank() == 0) return no_such_axis;
  return call.type();
}

/// One step of a loop or a scan. `factor` has the shape of `state`.
inline Numbers next_state(const Numbers& state, const Numbers& factor, Lane term, const Call& call) {
  const std::size_t width = call.flag("mirrored") ? to_size(call.shape().back()) : 1;
  Numbers next = state;
  for (std::size_t i = 0; i < next.size(); ++i) {
    const std::size_t source = i + width - 1 - (2 * (i % width));
    next.data()[i] = (state.data()[source] * factor.data()[i]) + term[i];
  }
  return next;
}

inline Numbers looped(Operands x, const Call& call) {
  const Number& count = x[3]();
  if (count.integer() > most_iterations || count.trust() != Trust::sure)
    return trusted_at_most(x[0], Trust::undefined);
  const Numbers factor = broadcast_to(x[1], call.shape());
  const Numbers term = broadcast_to(x[2], call.shape());
  Numbers state = x[0];
  for (std::int64_t i = 0; i < count.integer(); ++i) state = next_state(state, factor, flat(term), call);
  return state;
}

inline Numbers scanned(Operands x, const Call& call) {
  const Numbers factor = broadcast_to(x[1], call.shape());
  const std::size_t rows = to_size(call.shape(2)[0]);
  Numbers result = x[2];
  Numbers state = x[0];
  for (std::size_t i = 0; i < rows; ++i) {
    const std::size_t row = call.flag("reverse") ? rows - 1 - i : i;
    state = next_state(state, factor, lane_of(x[2], row, state.size()), call);
    std::ranges::copy(flat(state), result.data() + (row * state.size()));
  }
  return result;
}

inline bool sample_factor(Draft& draft) {
  draft.set("mirrored", draft.rank() > 0 && draft.random.chance(0.4));
  if (draft.random.chance(0.4))
    return draft.scalar(is_unsigned(draft.dtype()) ? 1 : draft.random.pick({1, 1, -1, 2, 0}));
  return draft.operand(sample_narrower(draft.random, draft.shape()));
}

}  // namespace isomer::detail

namespace isomer::ops {

/// Operands x, y and a condition of rank 0: x if that holds, else y.
inline constexpr Operator if_else{
    .name = "if_else",
    .operands = 3,
    .infer = [](const Call& call) -> Inferred {
      if (call.type(2) != Type{DType::boolean, {}}) return Mismatch{"the condition is not a bool of rank 0"};
      if (call.type(1) != call.type()) return Mismatch{"the branches' types differ"};
      return call.type();
    },
    .sample =
        [](Draft& draft) {
          return draft.operand(draft.type()) && draft.operand({DType::boolean, {}}, Fit::variable);
        },
    .evaluate =
        [](Operands x, const Call&) {
          return detail::trusted_at_most(x[x[2]().integer() != 0 ? 0 : 1], x[2]().trust());
        },
    .moves_data = true,
    .traits = detail::controls,
};

/// Operands state, factor, term and an int64 count. So many times: `state = state * factor + term`. If
/// `mirrored`, the state's last axis is reversed first, so that a step cannot work in place.
inline constexpr Operator affine_loop{
    .name = "affine_loop",
    .operands = 4,
    .attributes = {detail::flag_named("mirrored")},
    .dtypes = dtypes::numbers,
    .infer = [](const Call& call) -> Inferred {
      if (call.type(3) != Type{DType::i64, {}}) return Mismatch{"the count is not an int64 of rank 0"};
      if (!detail::broadcasts_to(call.shape(2), call.shape()))
        return Mismatch{"the term does not broadcast to the state"};
      return detail::carried_type(call);
    },
    .sample =
        [](Draft& draft) {
          return detail::sample_factor(draft) &&
                 draft.operand(detail::sample_narrower(draft.random, draft.shape())) &&
                 (draft.random.chance(0.5)
                      ? draft.scalar(draft.random.pick({0, 1, 2, 2, 3, 3, 5}), DType::i64)
                      : draft.operand({DType::i64, {}}, Fit::variable));
        },
    .evaluate = detail::looped,
    .domain = [](const Call&, int operand) { return operand == 3 ? Domain{-1, 4} : Domain{}; },
    .work = [](const Call& call) { return 4 * call.result().elements(); },
    .traits = detail::controls,
};

/// Operands state, factor and terms. The same step for each row of the terms, and a row of the result after
/// each.
inline constexpr Operator affine_scan{
    .name = "affine_scan",
    .operands = 3,
    .attributes = {detail::flag_named("mirrored"), detail::flag_named("reverse")},
    .dtypes = dtypes::numbers,
    .ranks = {0, max_rank - 1},
    .infer = [](const Call& call) -> Inferred {
      if (call.rank(2) == 0 || call.shape(2).without(0) != call.shape())
        return Mismatch{"a row of the terms does not have the state's shape"};
      const Inferred state = detail::carried_type(call);
      return state ? call.type(2) : state;
    },
    .sample =
        [](Draft& draft) {
          return detail::sample_factor(draft) && detail::sample_flag(draft, "reverse", 0.3) &&
                 draft.operand(draft.shape().with_inserted(0, draft.random.between(1, 5)));
        },
    .evaluate = detail::scanned,
    .traits = detail::controls,
};

/// Its operand, computed a row at a time: in a loop, or if `vectorised` by the framework's batching.
inline constexpr Operator map_rows{
    .name = "map_rows",
    .attributes = {detail::flag_named("vectorised")},
    .ranks = {1},
    .infer = [](const Call& call) -> Inferred { return call.type(); },
    .sample = [](Draft& draft) { return detail::sample_flag(draft, "vectorised"); },
    .evaluate = [](Operands x, const Call&) { return x[0]; },
    .moves_data = true,
    .traits = detail::controls,
};

}  // namespace isomer::ops
