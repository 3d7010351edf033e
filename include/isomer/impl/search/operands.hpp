#pragma once

// Finding a value for an operand's place: one that exists, one adapted from it, or a new leaf.

#include <algorithm>
#include <cmath>

#include "isomer/impl/search/graph_builder.hpp"

namespace isomer::detail {

/// A shape that broadcasts with `shape`: itself, a scalar, a bias, a column, or with an axis more.
inline Shape broadcast_partner(const Shape& shape, Random& random) {
  if (random.chance(0.4)) return shape;
  if (random.chance(0.45)) return {};
  Shape result = shape.part(random.below(shape.size() + 1), shape.size());
  if (random.chance(0.3)) result = shape;
  for (Int& size : result) {
    if (random.chance(0.35)) size = size == 1 ? random.between(2, 5) : 1;
  }
  if (result.size() == shape.size() && shape.size() < 4 && random.chance(0.1))
    return result.with_inserted(0, random.between(1, 3));
  return result;
}

/// `source` as a value of type `wanted`, through one cast, comparison, slice, transpose, reshape or expand.
inline MaybeNode adapt(GraphBuilder& builder, NodeId source, const Type& wanted) {
  const Type type = builder.type(source);
  if (type.dtype != wanted.dtype) {
    if (type.shape != wanted.shape) return std::nullopt;
    const MaybeNode bound = wanted.dtype == DType::boolean && builder.random.chance(0.8)
                                ? builder.constant({type.dtype, {}})
                                : std::nullopt;
    if (!bound) return builder.add(ops::cast, {source}, {wanted.dtype});
    return builder.add(*builder.random.pick({&ops::less, &ops::greater, &ops::greater_equal, &ops::equal}),
                       {source, *bound});
  }
  if (type.rank() == wanted.rank()) {
    for (int axis = 0; axis < type.rank(); ++axis) {
      const std::int64_t spare = (type.shape[axis] - wanted.shape[axis]).value();
      if (spare <= 0 || type.shape.without(axis) != wanted.shape.without(axis)) continue;
      const std::int64_t start =
          builder.random.pick({std::int64_t{0}, spare, builder.random.below(spare + 1)});
      return builder.add(ops::slice, {source}, {axis, start, wanted.shape[axis] + start, 1});
    }
    Ints order = Ints::range(0, type.rank());
    builder.random.shuffle(order);
    Ints perm;
    for (const Int size : wanted.shape) {
      const Int* axis = std::ranges::find_if(
          order, [&](Int a) -> bool { return type.shape[a] == size && !perm.contains(a); });
      if (axis != order.end()) perm.push_back(*axis);
    }
    if (perm.size() == type.rank()) return builder.add(ops::transpose, {source}, {perm});
  }
  return builder.add(type.elements() == wanted.elements() ? ops::reshape : ops::expand, {source},
                     {wanted.shape});
}

/// `value` brought into `domain` the way a model would do it, or as it is if there is no room for that.
inline NodeId guarded(GraphBuilder& builder, NodeId value, const Domain& domain) {
  const DType dtype = builder.type(value).dtype;
  const auto apply = [&](const Operator& op, MaybeNode operand, double number) -> MaybeNode {
    const MaybeNode other = operand && builder.room() > 1 ? builder.scalar(number, dtype) : std::nullopt;
    return other ? builder.add(op, {*operand, *other}) : std::nullopt;
  };
  if (domain.is_everything() || builder.graph()[value].is_leaf() || builder.room() < 2) return value;
  MaybeNode result;
  if (std::isfinite(domain.high) && std::isfinite(domain.low)) {
    const bool is_unit = is_float(dtype) && domain.high < 2;
    const MaybeNode low = is_unit ? std::nullopt : builder.scalar(std::ceil(domain.low), dtype);
    const MaybeNode high = low ? builder.scalar(std::floor(domain.high), dtype) : std::nullopt;
    result = high ? builder.add(ops::clip, {value, *low, *high})
                  : builder.add(*builder.random.pick({&ops::sigmoid, &ops::sin}), {value});
  } else if (domain.low < 1 && is_float(dtype) && builder.random.chance(0.4)) {
    result = builder.add(*builder.random.pick({&ops::exp, &ops::sigmoid, &ops::softplus}), {value});
  } else if (builder.room() > 2 && builder.random.chance(0.6)) {
    result = apply(ops::add, builder.add(ops::abs, {value}), std::ceil(std::max(domain.low, 0.0)) + 1);
  } else if (!std::isfinite(domain.high)) {
    result = apply(ops::maximum, value, std::ceil(std::max(domain.low, 0.0)) + 1);
  }
  return result.value_or(value);
}

/// `spare` says whether the graph has room for a node besides the one that this operand is for, and
/// `sibling` is that node's first operand.
inline MaybeNode find_operand(GraphBuilder& builder, const Draft::Wanted& wanted, const Domain& domain,
                              bool spare, MaybeNode sibling = {}) {
  Random& random = builder.random;
  Type type = wanted.type;
  if (wanted.value && builder.allows(type) && random.chance(0.85))
    return builder.scalar(*wanted.value, type.dtype);
  const bool is_free = domain.is_everything();
  const bool is_weight = wanted.fit == Fit::weight;
  // Two views of one value are what aliasing, buffer reuse and common subexpressions go wrong on.
  if (sibling && spare && is_free && wanted.fit == Fit::exact && builder.type(*sibling) != type &&
      random.chance(0.4)) {
    if (const MaybeNode view = adapt(builder, *sibling, type)) return view;
  }
  if (random.chance(is_weight || !is_free ? 0.15 : 0.5)) {
    const MaybeNode found = builder.existing([&](const Type& other) -> bool {
      return other.dtype == type.dtype &&
             (wanted.fit == Fit::broadcast ? broadcast(other.shape, type.shape).has_value()
                                           : bool(other == type));
    });
    if (found && (is_free || spare)) return guarded(builder, *found, domain);
  }
  if (wanted.fit == Fit::broadcast) type.shape = broadcast_partner(type.shape, random);
  if (!builder.allows(type)) type = wanted.type;
  if (is_free && spare && type.rank() > 0 && random.chance(wanted.fit == Fit::broadcast ? 0.15 : 0.4)) {
    MaybeNode source = builder.existing(
        [&](const Type& other) { return other.dtype == type.dtype || other.shape == type.shape; });
    if (type.rank() > 1 && random.chance(0.3)) {
      Type shuffled = type;
      random.shuffle(shuffled.shape);
      source = builder.input(shuffled);
    }
    if (const MaybeNode adapted = source ? adapt(builder, *source, type) : std::nullopt) return adapted;
  }
  const bool is_constant = random.chance(wanted.fit == Fit::variable     ? 0.15
                                         : is_weight || type.rank() == 0 ? 0.8
                                                                         : 0.3);
  return is_constant ? builder.constant(type, domain) : builder.input(type);
}

}  // namespace isomer::detail
