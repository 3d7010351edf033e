#pragma once

// Gathers and scatters. Indices are int64 in [-size, size); any other index is undefined.

#include <cstdint>
#include <string_view>
#include <vector>

#include "isomer/ops/declaring.hpp"
#include "isomer/ops/lanes.hpp"

namespace isomer::detail {

inline Pick pick_at(const Number& index, std::int64_t size) {
  const std::int64_t position = index.integer();
  if (position < -size || position >= size) return {0, Trust::undefined};
  return {position < 0 ? position + size : position, index.trust()};
}

inline Domain index_domain(const Call& call, int operand) {
  const auto size = static_cast<double>(call.shape()[call.integer("axis")].value());
  return operand == 1 ? Domain{-size, size - 1} : Domain{};
}

/// The first operand's type, if the second can index it along the axis.
inline Inferred indexed_type(const Call& call) {
  const Int axis = call.integer("axis");
  if (!call.type().has_axis(axis)) return no_such_axis;
  if (call.dtype(1) != DType::i64) return Mismatch{"the indices are not int64"};
  if ((call.shape()[axis] == 0) & !call.shape(1).contains(0)) return Mismatch{"the indexed axis is empty"};
  return call.type();
}

inline Inferred gathered_type(const Call& call) {
  if (const Inferred type = indexed_type(call); !type) return type;
  if (call.rank() + call.rank(1) - 1 > max_rank) return Mismatch{"the result has too many axes"};
  const std::int64_t axis = call.integer("axis").value();
  const Shape& x = call.shape();
  return if_it_can_exist(call.dtype(),
                         x.part(0, axis).followed_by(call.shape(1)).followed_by(x.part(axis + 1, x.size())));
}

inline bool sample_gather(Draft& draft) {
  Shape shape = Ints::filled(draft.random.pick({0, 1, 1, 1, 2}), 0);
  for (Int& size : shape) size = shape.size() == 1 ? draft.size() : draft.random.between(1, 4);
  return sample_axis(draft) && draft.operand({DType::i64, shape}, Fit::weight);
}

inline Numbers gathered(Operands x, const Call& call) {
  const Int axis = call.integer("axis");
  std::vector<Pick> picks;
  for (const Number& index : flat(x[1])) picks.push_back(pick_at(index, call.shape()[axis].value()));
  return with_shape(take_along(x[0], axis, picks), call.result().shape);
}

/// The type of the elements that the indices name, one each.
inline Inferred elements_type(const Call& call) {
  if (const Inferred type = indexed_type(call); !type) return type;
  if (call.rank(1) != call.rank()) return Mismatch{"the indices' rank differs from the operand's"};
  Bool inside = true;
  for (int axis = 0; axis < call.rank(); ++axis) {
    inside = inside & ((call.integer("axis") == axis) | (call.shape(1)[axis] <= call.shape()[axis]));
  }
  if (!inside) return Mismatch{"the indices are larger than the operand off the axis"};
  return Type{call.dtype(), call.shape(1)};
}

/// Sets the axis, asks for the indices, and returns their shape.
inline Shape sample_element_indices(Draft& draft, bool may_repeat) {
  const std::int64_t axis = draft.axis();
  Shape shape = draft.shape();
  for (int i = 0; i < shape.size(); ++i) {
    if (draft.dim(i) > 0 && draft.random.chance(i == axis ? 0.7 : 0.15)) {
      shape[i] = i == axis && may_repeat ? draft.size() : draft.random.between(1, draft.dim(i));
    }
  }
  draft.set("axis", axis);
  draft.operand({DType::i64, shape}, Fit::weight);
  return shape;
}

/// The lane of the first operand that one index chooses from, and its choice.
struct IndexedLane {
  std::int64_t first;
  std::int64_t stride;
  Pick pick;

  std::int64_t chosen() const { return first + (pick.position * stride); }
};

inline std::vector<IndexedLane> indexed_lanes(const Numbers& indices, const Call& call) {
  const Int axis = call.integer("axis");
  const Ints strides = row_major_strides(call.shape());
  std::vector<IndexedLane> lanes;
  for (const Number& index : flat(indices)) {
    Int rest = lanes.size();
    Int first = 0;
    for (int i = call.rank() - 1; i >= 0; --i) {
      if (axis != i) first += rest % call.shape(1)[i] * strides[i];
      rest = rest / call.shape(1)[i];
    }
    lanes.push_back({first.value(), strides[axis].value(), pick_at(index, call.shape()[axis].value())});
  }
  return lanes;
}

inline Numbers gathered_elements(Operands x, const Call& call) {
  Numbers result = filled(call.result().shape, {});
  for (Number* next = result.data(); const IndexedLane& lane : indexed_lanes(x[1], call)) {
    *next++ = x[0].data()[lane.chosen()].at_most(lane.pick.trust);
  }
  return result;
}

inline Inferred scattered_type(const Call& call) {
  const Inferred updates = elements_type(call);
  if (!updates) return updates;
  if (*updates != call.type(2))
    return Mismatch{"the updates need the operand's dtype and the indices' shape"};
  return call.type();
}

/// Of two updates to one place either may stay, which matters unless they are the same.
inline Number later_update(const Number& earlier, const Number& later) {
  const Number same = equal(earlier, later);
  return later.at_most(same.integer() != 0 ? same.trust() : std::max(same.trust(), Trust::undetermined));
}

inline Numbers scattered(Operands x, const Call& call, bool adds) {
  Numbers result = x[0];
  std::vector<std::uint8_t> written(result.size());
  std::vector<Trust> lane_trust(result.size());
  const Number* update = x[2].data();
  for (const IndexedLane& lane : indexed_lanes(x[1], call)) {
    Number& target = result.data()[lane.chosen()];
    const bool collides = std::exchange(written[to_size(lane.chosen())], 1) != 0;
    if (adds) {
      target += *update++;
    } else {
      target = collides ? later_update(target, *update++) : *update++;
    }
    lane_trust[to_size(lane.first)] = std::max(lane_trust[to_size(lane.first)], lane.pick.trust);
  }
  // A doubtful index may have hit any element of its lane.
  const AroundAxis around(call.shape(), call.integer("axis"));
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::size_t first = around.at(i / (around.size * around.inner), 0) + (i % around.inner);
    result.data()[i] = result.data()[i].at_most(lane_trust[first]);
  }
  return result;
}

inline std::int64_t scatter_work(const Call& call) {
  return call.type().elements() + call.type(1).elements();
}

}  // namespace isomer::detail

namespace isomer::ops {

/// NumPy's `take`: the indices' shape stands in the place of the axis.
inline constexpr Operator gather{
    .name = "gather",
    .operands = 2,
    .attributes = {{"axis"}},
    .ranks = {1},
    .infer = detail::gathered_type,
    .sample = detail::sample_gather,
    .evaluate = detail::gathered,
    .domain = detail::index_domain,
    .moves_data = true,
    .traits = {.role = OperatorRole::indexed},
};

/// NumPy's `take_along_axis`, without broadcasting.
inline constexpr Operator gather_elements{
    .name = "gather_elements",
    .operands = 2,
    .attributes = {{"axis"}},
    .ranks = {1},
    .infer = detail::elements_type,
    .sample = [](Draft& draft) { return !detail::sample_element_indices(draft, true).empty(); },
    .evaluate = detail::gathered_elements,
    .domain = detail::index_domain,
    .moves_data = true,
    .traits = {.role = OperatorRole::indexed},
};

/// ONNX's ScatterElements. Where different updates collide, the result is undetermined.
inline constexpr Operator scatter{
    .name = "scatter",
    .operands = 3,
    .attributes = {{"axis"}},
    .ranks = {1},
    .infer = detail::scattered_type,
    .sample = [](Draft& draft) { return draft.operand(detail::sample_element_indices(draft, false)); },
    .evaluate = [](Operands x, const Call& call) { return detail::scattered(x, call, false); },
    .domain =
        [](const Call& call, int operand) {
          // With no negative index, distinct indices name distinct places.
          return operand == 1 ? Domain{.low = 0, .high = detail::index_domain(call, 1).high, .distinct = true}
                              : Domain{};
        },
    .work = detail::scatter_work,
    .moves_data = true,
    .traits = {.role = OperatorRole::indexed},
};

inline constexpr Operator scatter_add{
    .name = "scatter_add",
    .operands = 3,
    .attributes = {{"axis"}},
    .dtypes = dtypes::numbers,
    .ranks = {1},
    .infer = detail::scattered_type,
    .sample = [](Draft& draft) { return draft.operand(detail::sample_element_indices(draft, true)); },
    .evaluate = [](Operands x, const Call& call) { return detail::scattered(x, call, true); },
    .domain = detail::index_domain,
    .work = detail::scatter_work,
    .traits = {.role = OperatorRole::indexed, .kernel = "scatter"},
};

}  // namespace isomer::ops
