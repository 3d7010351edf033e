#pragma once

// XLA's operators on blocks of a tensor. A block whose start is data is moved as far as it takes to lie
// inside.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "isomer/ops/windows.hpp"

namespace isomer::detail {

inline constexpr OperatorTraits takes_starts{.role = OperatorRole::indexed, .is_extra = true};

/// The values of an attribute named `fold`.
enum class Fold : std::uint8_t { sum, max, min };

inline Fold fold_of(const Call& call) { return static_cast<Fold>(call["fold"].as<int>()); }
inline Bool has_fold(const Call& call) { return (call.integer("fold") >= 0) & (call.integer("fold") <= 2); }
inline bool sample_fold(Draft& draft) { return draft.set("fold", draft.random.pick({0, 0, 1, 1, 2})); }

inline Number folded_with(Fold fold, const Number& a, const Number& b) {
  return fold == Fold::sum ? a + b : extreme(a, b, fold == Fold::max ? 1 : -1);
}

inline Number neutral_for(Fold fold, DType dtype) {
  if (fold == Fold::sum) return Number::of(dtype, 0);
  if (is_float(dtype)) return Number::of(dtype, fold == Fold::max ? -HUGE_VAL : HUGE_VAL);
  return Number::whole(dtype, fold == Fold::max ? lowest_integer(dtype) : ~lowest_integer(dtype));
}

/// Where the elements of a block lie in the first operand.
struct Block {
  std::vector<std::size_t> places;
  Trust trust;

  Block(const Shape& whole, const Shape& sizes, const Ints& axes, Lane starts) : trust(worst_in(starts)) {
    const Ints strides = row_major_strides(whole);
    std::size_t corner = 0;
    for (std::size_t i = 0; const Int axis : axes) {
      const std::int64_t room = (whole[axis] - sizes[axis]).value();
      corner += to_size(strides[axis] * std::clamp<std::int64_t>(starts[i++].integer(), 0, room));
    }
    while (places.size() < to_size(sizes.product()))
      places.push_back(corner + offset_of(places.size(), sizes, strides));
  }
};

inline Numbers read_blocks(Operands x, const Call& call, const Shape& sizes, const Ints& axes) {
  Numbers result = filled(call.result().shape, {});
  Number* next = result.data();
  for (std::size_t i = 0; i * to_size(axes.size()) < x[1].size(); ++i) {
    const Block block(call.shape(), sizes, axes, lane_of(x[1], i, to_size(axes.size())));
    for (const std::size_t place : block.places) *next++ = x[0].data()[place].at_most(block.trust);
  }
  return result;
}

template <std::invocable<const Number&, const Number&> Combine>
Numbers write_blocks(Operands x, const Call& call, const Shape& sizes, const Ints& axes, Combine combine) {
  Numbers result = x[0];
  const Number* next = x[2].data();
  for (std::size_t i = 0; i * to_size(axes.size()) < x[1].size(); ++i) {
    for (const std::size_t place :
         Block(call.shape(), sizes, axes, lane_of(x[1], i, to_size(axes.size()))).places)
      result.data()[place] = combine(result.data()[place], *next++);
  }
  const Trust trust = worst_in(flat(x[1]));
  for (Number& y : flat(result)) y = y.at_most(trust);
  return result;
}

inline Bool fits_inside(const Shape& block, const Shape& whole) {
  Bool all = block.size() == whole.size();
  for (int axis = 0; axis < std::min(block.size(), whole.size()); ++axis)
    all = all & (block[axis] >= 0) & (block[axis] <= whole[axis]);
  return all;
}

inline Inferred dynamic_slice_type(const Call& call, Int size) {
  if (call.type(1) != Type{DType::i64, {}}) return Mismatch{"the start is not an int64 of rank 0"};
  if (!call.type().has_axis(call.integer("axis"))) return no_such_axis;
  const Shape block = call.shape().with(call.integer("axis"), size);
  if (!fits_inside(block, call.shape())) return Mismatch{"the slice is longer than the axis"};
  return Type{call.dtype(), block};
}

inline Inferred gathered_blocks_type(const Call& call, const Shape& sizes) {
  const Ints axes = call.ints("axes");
  if (!are_axes(axes, call.rank())) return no_such_axis;
  if (call.dtype(1) != DType::i64 || call.rank(1) != 2 || call.shape(1)[1] != axes.size())
    return Mismatch{"the starts are not int64, with a row for each block and a column for each axis"};
  if (!fits_inside(sizes, call.shape())) return Mismatch{"a block does not fit inside the operand"};
  return if_it_can_exist(call.dtype(), sizes.with_inserted(0, call.shape(1)[0]));
}

/// A little past both ends.
inline Domain start_domain(const Call& call, int operand) {
  if (operand != 1) return {};
  return {-1, static_cast<double>(std::ranges::max(call.shape(), {}, &Int::value).value())};
}

/// Sets the axis, asks for the start, and returns the shape of the slice.
inline Shape sample_dynamic_slice(Draft& draft) {
  const std::int64_t axis = draft.axis();
  const std::int64_t size = draft.dim(axis);
  const std::int64_t any = draft.random.between(0, size);
  draft.set("axis", axis);
  draft.operand({DType::i64, {}}, draft.random.chance(0.7) ? Fit::variable : Fit::weight);
  return draft.shape().with(
      axis, min(size, max(draft.random.pick<std::int64_t>({1, size - 1, size, any, any}), 1)));
}

/// Sets the axes, asks for the starts, and returns the shape of all the blocks together.
inline Shape sample_blocks(Draft& draft) {
  Random& random = draft.random;
  const std::int64_t certain = draft.axis();
  Shape blocks{random.between(1, 5)};
  Ints axes;
  for (int axis = 0; axis < draft.rank(); ++axis) {
    const bool is_indexed = axis == certain || random.chance(0.3);
    if (is_indexed) axes.push_back(axis);
    blocks.push_back(random.chance(is_indexed ? 0.1 : 0.8) ? draft.dim(axis)
                                                           : min(draft.dim(axis), random.between(1, 3)));
  }
  draft.set("axes", axes);
  draft.operand({DType::i64, {blocks[0], axes.size()}});
  return blocks;
}

inline Windows windows_on_every_axis(const Call& call) {
  return {attributes_of<WindowAttributes>(call), call.shape(), call.ints("kernel")};
}

inline bool sample_reduced_windows(Draft& draft) {
  Random& random = draft.random;
  Windows windows;
  const std::int64_t certain = draft.axis();
  for (int axis = 0; axis < draft.rank(); ++axis) {
    const std::int64_t size = draft.dim(axis);
    const bool slides = axis == certain || random.chance(0.3);
    // A window as long as its axis is how frameworks write a running sum, and compilers know it.
    const std::int64_t kernel = slides ? std::min(size, random.pick<std::int64_t>({2, 2, 3, 4, 40})) : 1;
    const bool has_room = window_span(kernel, 2) <= size;
    windows.kernel.push_back(kernel);
    windows.dilations.push_back(slides && has_room && random.chance(0.2) ? 2 : 1);
    windows.strides.push_back(slides ? random.pick<std::int64_t>({1, 1, 2, kernel}) : 1);
    for (Ints* side : {&windows.before, &windows.after})
      side->push_back(random.pick<std::int64_t>({0, 0, kernel / 2, kernel - 1}));
  }
  return sample_fold(draft) && draft.set("kernel", windows.kernel) &&
         set_attributes<WindowAttributes>(draft, windows);
}

inline Numbers reduced_windows(Operands x, const Call& call) {
  const Windows windows = windows_on_every_axis(call);
  const Fold fold = fold_of(call);
  Numbers result = filled(call.result().shape, neutral_for(fold, call.dtype()));
  for (std::size_t i = 0; Number& y : flat(result)) {
    for (bool is_first = true; const std::int64_t tap : windows.taps(call.result().shape, i++)) {
      if (tap >= 0)
        y = std::exchange(is_first, false) ? x[0].data()[tap] : folded_with(fold, y, x[0].data()[tap]);
    }
  }
  return result;
}

}  // namespace isomer::detail

namespace isomer::ops {

/// Operands x and start: `size` positions along the axis.
inline constexpr Operator dynamic_slice{
    .name = "dynamic_slice",
    .operands = 2,
    .attributes = {{"axis"}, {"size"}},
    .ranks = {1},
    .infer = [](const Call& call) { return detail::dynamic_slice_type(call, call.integer("size")); },
    .sample =
        [](Draft& draft) {
          const Shape part = detail::sample_dynamic_slice(draft);
          return draft.set("size", part[draft.attributes().front().as<Int>()]);
        },
    .evaluate =
        [](Operands x, const Call& call) {
          return detail::read_blocks(x, call, call.result().shape, {call.integer("axis")});
        },
    .domain = detail::start_domain,
    .moves_data = true,
    .traits = detail::takes_starts,
};

/// Operands x, start and the new slice.
inline constexpr Operator dynamic_update{
    .name = "dynamic_update",
    .operands = 3,
    .attributes = {{"axis"}},
    .ranks = {1},
    .infer = [](const Call& call) -> Inferred {
      if (!call.type(2).has_axis(call.integer("axis"))) return detail::no_such_axis;
      const Inferred part = detail::dynamic_slice_type(call, call.shape(2)[call.integer("axis")]);
      if (part && *part != call.type(2)) return Mismatch{"the update is no slice of the operand"};
      return part ? call.type() : part;
    },
    .sample = [](Draft& draft) { return draft.operand(detail::sample_dynamic_slice(draft)); },
    .evaluate =
        [](Operands x, const Call& call) {
          return detail::write_blocks(x, call, call.shape(2), {call.integer("axis")},
                                      [](const Number&, const Number& update) { return update; });
        },
    .domain = detail::start_domain,
    .moves_data = true,
    .traits = detail::takes_starts,
};

/// Operands x and starts: a block of `sizes` for each row of starts, which are along `axes`.
inline constexpr Operator gather_blocks{
    .name = "gather_blocks",
    .operands = 2,
    .attributes = {detail::ints_named("axes"), detail::ints_named("sizes")},
    .ranks = {1, max_rank - 1},
    .infer = [](const Call& call) { return detail::gathered_blocks_type(call, call.ints("sizes")); },
    .sample = [](Draft& draft) { return draft.set("sizes", detail::sample_blocks(draft).without(0)); },
    .evaluate =
        [](Operands x, const Call& call) {
          return detail::read_blocks(x, call, call.ints("sizes"), call.ints("axes"));
        },
    .domain = detail::start_domain,
    .moves_data = true,
    .traits = detail::takes_starts,
};

/// Operands x, starts and blocks, which may overlap. `fold` is 0 to add them to x, 1 for the maximum, 2 the
/// minimum.
inline constexpr Operator scatter_blocks{
    .name = "scatter_blocks",
    .operands = 3,
    .attributes = {detail::ints_named("axes"), {"fold"}},
    .dtypes = dtypes::numbers,
    .ranks = gather_blocks.ranks,
    .infer = [](const Call& call) -> Inferred {
      if (call.rank(2) == 0 || !detail::has_fold(call))
        return Mismatch{"there are no blocks, or no such fold"};
      const Inferred blocks = detail::gathered_blocks_type(call, call.shape(2).without(0));
      if (blocks && *blocks != call.type(2))
        return Mismatch{"the blocks do not fit the operand and the starts"};
      return blocks ? call.type() : blocks;
    },
    .sample =
        [](Draft& draft) {
          return draft.operand(detail::sample_blocks(draft)) && detail::sample_fold(draft);
        },
    .evaluate =
        [](Operands x, const Call& call) {
          return detail::write_blocks(x, call, call.shape(2).without(0), call.ints("axes"),
                                      [fold = detail::fold_of(call)](const Number& a, const Number& b) {
                                        return folded_with(fold, a, b);
                                      });
        },
    .domain = detail::start_domain,
    .work = [](const Call& call) { return call.type().elements() + call.type(2).elements(); },
    .traits = detail::takes_starts,
};

/// A pool over every axis, with the same folds. The padding takes no part.
inline constexpr Operator reduce_window{
    .name = "reduce_window",
    .attributes =
        AttributeNames{{"fold"}, detail::ints_named("kernel")} + detail::names_of<detail::WindowAttributes>(),
    .dtypes = dtypes::numbers,
    .ranks = {1},
    .infer = [](const Call& call) -> Inferred {
      if (!detail::has_fold(call)) return Mismatch{"there is no such fold"};
      return detail::windows_on_every_axis(call).slid(call.dtype(), {});
    },
    .sample = detail::sample_reduced_windows,
    .evaluate = detail::reduced_windows,
    .work = [](const Call& call) { return call.result().elements() * call.ints("kernel").product().value(); },
    .traits = {.role = OperatorRole::window, .is_extra = true},
};

}  // namespace isomer::ops
