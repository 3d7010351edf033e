#pragma once

// Arithmetic on shapes that shape rules, rewrite rules and lowerings share. All of it works on symbols.

#include <algorithm>
#include <cstdint>

#include "isomer/ir/tensor.hpp"

namespace isomer::detail {

/// False for a number so large that arithmetic on it could overflow. A symbol cannot overflow.
constexpr bool is_modest(Int number) {
  return number.is_symbolic() ||
         (number.value() <= max_tensor_elements && number.value() >= -max_tensor_elements);
}

constexpr Bool is_size(Int number, Int least = 0) { return Bool(is_modest(number)) & (number >= least); }

constexpr Bool are_sizes(const Ints& numbers, Int least = 0) {
  Bool all = true;
  for (const Int number : numbers) all = all & is_size(number, least);
  return all;
}

/// Whether a tensor of this shape can exist.
constexpr Bool is_shape(const Shape& shape) {
  double count = 1;
  for (const Int size : shape) count *= size.is_symbolic() ? 1 : static_cast<double>(max(size, 1).value());
  return Bool(count <= static_cast<double>(max_tensor_elements)) & are_sizes(shape);
}

constexpr Bool is_permutation(const Ints& perm, int rank) {
  Bool all = perm.size() == rank;
  for (int axis = 0; axis < rank; ++axis) all = all & perm.contains(axis);
  return all;
}

/// Item `perm[i]` at position i: the shape of a transpose. `permuted(p, q)` also composes transposes,
/// first `p` and then `q`.
constexpr Ints permuted(const Ints& items, const Ints& perm) {
  Ints result;
  for (const Int from : perm) result.push_back(items[from]);
  return result;
}

constexpr Ints inverse_permutation(const Ints& perm) {
  Ints result = perm;
  for (int i = 0; i < perm.size(); ++i) result[perm[i]] = i;
  return result;
}

/// The permutation that moves `axes` to the end.
constexpr Ints moving_last(const Ints& axes, int rank) {
  Ints others;
  for (int axis = 0; axis < rank; ++axis) {
    if (!axes.contains(axis)) others.push_back(axis);
  }
  return others.followed_by(axes);
}

/// At least one axis, in ascending order.
constexpr Bool are_axes(const Ints& axes, int rank) {
  if (axes.empty()) return false;
  Bool all = (axes[0] >= 0) & (axes.back() < rank);
  for (int i = 1; i < axes.size(); ++i) all = all & (axes[i - 1] < axes[i]);
  return all;
}

constexpr Shape reduced_shape(const Shape& shape, const Ints& axes, bool keepdims) {
  Shape result;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (keepdims || !axes.contains(axis)) result.push_back(select(axes.contains(axis), 1, shape[axis]));
  }
  return result;
}

/// The axes after batch and channels.
constexpr Shape spatial_part(const Shape& shape) { return shape.part(2, shape.size()); }

/// `shape` with leading ones up to `rank`.
constexpr Shape raised_to_rank(const Shape& shape, int rank) {
  return Ints::filled(rank - shape.size(), 1).followed_by(shape);
}

constexpr Bool broadcasts_to(const Shape& from, const Shape& to) {
  if (from.size() > to.size()) return false;
  const Shape raised = raised_to_rank(from, to.size());
  Bool all = true;
  for (int axis = 0; axis < to.size(); ++axis) all = all & ((raised[axis] == to[axis]) | (raised[axis] == 1));
  return all;
}

constexpr Int slice_length(Int start, Int end, Int step) { return (end - start + step - 1) / step; }

/// How many elements a dilated kernel spans.
constexpr Int window_span(Int kernel, Int dilation) { return (dilation * (kernel - 1)) + 1; }

/// How many windows fit along one axis. In ceil mode the last may overhang the padding, but not start in it.
constexpr Int window_count(Int size, Int span, Int stride, Int before, Int after, bool ceil_mode = false) {
  const Int slack = size + before + after - span;
  if (!ceil_mode) return (slack / stride) + 1;
  const Int last = (slack + stride - 1) / stride;
  return select(last * stride >= size + before, last, last + 1);
}

/// The padding, on both sides together, that leaves `size / stride` windows, rounded up.
constexpr Int same_padding(Int size, Int span, Int stride) {
  return max(((size - 1) / stride * stride) + span - size, 0);
}

}  // namespace isomer::detail
