#pragma once

// Growing a graph by one random operator.

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "isomer/impl/search/operands.hpp"

namespace isomer::detail {

inline constexpr std::int64_t middling_elements = 4096;

/// What sets one case apart from the next. Few operators and dtypes in each make rare neighbours meet.
struct Theme {
  DType dtype = DType::f32;
  DTypes dtypes;
  std::vector<const Choice*> palette;
  std::int64_t long_axis = 0;  ///< The size of one axis of the first input, or 0.
  bool is_middling = false;    ///< The first input has at least `middling_elements`.
  bool may_be_empty = false;
  bool aliasing = false;
};

inline DType pick_dtype(DTypes allowed, Random& random) {
  // In the order of DType. Most of a compiler's patterns are for float32, and many of its bugs are not.
  constexpr std::array weights{4, 7, 6, 2, 9, 10, 8, 3, 44, 7, 1, 2, 2};
  DType found = DType::f32;
  double total = 0;
  for (int i = 0; const int weight : weights) {
    const auto dtype = static_cast<DType>(i++);
    if (allowed.contains(dtype) && random.prefers(weight, total)) found = dtype;
  }
  return found;
}

inline double popularity(const Operator& op) {
  static constexpr std::array everywhere{&ops::add,       &ops::mul,        &ops::sub,         &ops::div,
                                         &ops::cast,      &ops::relu,       &ops::matmul,      &ops::where,
                                         &ops::transpose, &ops::reshape,    &ops::concat,      &ops::slice,
                                         &ops::pad,       &ops::reduce_sum, &ops::slice_update};
  if (std::ranges::find(everywhere, &op) != everywhere.end()) return 1;
  // The quantiser places these, with what belongs around them.
  if (op.traits.role == OperatorRole::quantiser) return 0.05;
  if (op.traits.is_extra && op.is_elementwise()) return 0.1;
  // Compilers generate their own code for these, with a tail, a mask and a start value to get wrong.
  if (reduces(op)) return op.dtypes == dtypes::floats ? 0.4 : 0.7;
  return op.is_elementwise() && op.operands == 1 && op.dtypes == dtypes::floats ? 0.15 : 0.3;
}

/// Where tensors share memory, most of what can go wrong is in views and in updates through them.
inline double popularity_for_aliasing(const Operator& op) {
  if (updates_part(op)) return &op == &ops::slice_update ? 1 : 0.3;
  return popularity(op) * (op.moves_data ? 0.12 : popularity(op) == 1 ? 0.06 : 0.01);
}

inline Theme pick_theme(const Recipe& recipe, Random& random) {
  Theme theme{.dtype = pick_dtype(recipe.dtypes, random)};
  theme.dtypes = DTypes{theme.dtype};
  while (random.chance(0.4)) theme.dtypes = theme.dtypes | DTypes{pick_dtype(recipe.dtypes, random)};
  const auto size = static_cast<std::size_t>(random.between(3, std::clamp(2 * recipe.max_nodes, 6, 60)));
  theme.aliasing = random.chance(recipe.strides ? 0.15 : 0.06);
  const auto liking = theme.aliasing ? popularity_for_aliasing : popularity;
  while (theme.palette.size() < size) {
    const Choice& choice = recipe.choices[static_cast<std::size_t>(random.below(recipe.choices.size()))];
    const double affinity = choice.op->dtypes.contains(theme.dtype) || choice.op == &ops::where ? 1 : 0.1;
    if (random.chance(liking(*choice.op) * affinity)) theme.palette.push_back(&choice);
  }
  theme.may_be_empty = random.chance(0.03);
  if (random.chance(recipe.large_share)) {
    const std::int64_t round = std::int64_t{1} << random.between(9, 16);
    theme.long_axis = round + random.pick({0, 1, 1, -1, 3, 17});
  } else if (random.chance(recipe.middling_share)) {
    theme.is_middling = true;
  } else if (random.chance(8 * recipe.large_share)) {
    theme.long_axis = random.between(65, 400);
  }
  // Sizes matter to what sums.
  for (int wanted = theme.is_middling || theme.long_axis >= 512 ? 3 : 0, tries = 0; wanted > 0 && tries < 200;
       ++tries) {
    const Choice& choice = recipe.choices[static_cast<std::size_t>(random.below(recipe.choices.size()))];
    if (reduces(*choice.op) || choice.op->traits.role == OperatorRole::product)
      theme.palette.push_back(&choice), --wanted;
  }
  return theme;
}

/// A type for an input that starts a new part of the graph.
inline Type fresh_type(GraphBuilder& builder, const Theme& theme, DTypes dtypes, Ranks ranks) {
  Random& random = builder.random;
  const DTypes liked =
      (dtypes & theme.dtypes).empty() ? dtypes & builder.recipe.dtypes : dtypes & theme.dtypes;
  Type type{liked.contains(theme.dtype) && random.chance(0.8) ? theme.dtype : pick_dtype(liked, random), {}};
  int rank = std::clamp(
      random.chance(0.08) ? random.pick({0, 0, 0, 5, 5, 5, 6, 7, 8}) : random.pick({1, 2, 2, 2, 3, 3, 4, 4}),
      ranks.low, ranks.high);
  if (!builder.recipe.allows_rank(rank)) rank = random.pick(builder.recipe.ranks);
  Draft sizes(ops::input, type, random, builder.sizes());
  const bool is_cube = random.chance(0.15);
  while (type.rank() < rank) type.shape.push_back(is_cube && type.rank() > 0 ? type.shape[0] : sizes.size());
  if (rank == 0) return type;
  const std::int64_t special = random.below(rank);
  const bool is_long = theme.long_axis > 0 && builder.is_empty();
  if (is_long) type.shape[special] = std::min(theme.long_axis, builder.max_elements());
  if (theme.may_be_empty && !is_long && random.chance(0.5)) type.shape[special] = 0;
  for (const bool grows = theme.is_middling && builder.is_empty() && type.elements() > 0;
       grows && type.elements() < middling_elements;) {
    Int& size = type.shape[random.below(rank)];
    size = (2 * size) + random.pick({0, 0, 0, 1});
  }
  // Leave room for the operators that make a tensor larger.
  const std::int64_t limit = std::max(builder.max_elements() / 2, is_long ? type.shape[special].value() : 1);
  while (type.elements() > limit) {
    const std::int64_t axis = random.below(rank);
    if (!is_long || axis != special) type.shape[axis] = ceil_div(type.shape[axis], 2);
  }
  return type;
}

inline MaybeNode first_operand(GraphBuilder& builder, const Theme& theme, const Choice& choice) {
  const Operator& op = *choice.op;
  const Ranks ranks{std::max(op.ranks.low, choice.ranks().low), std::min(op.ranks.high, choice.ranks().high)};
  const auto fits = [&](const Type& type) {
    return op.dtypes.contains(type.dtype) && ranks.contains(type.rank());
  };
  // Only an input can be updated in place, and only once.
  if (builder.recipe.strides && updates_part(op) && !builder.graph().inputs().empty() &&
      builder.random.chance(0.6)) {
    const NodeId input = builder.random.pick(builder.graph().inputs());
    if (fits(builder.type(input)))
      return builder.is_updated(input) ? builder.input(builder.type(input)) : input;
  }
  if (builder.random.chance(0.98)) {
    if (const MaybeNode found = builder.existing(fits)) return found;
  }
  Type type = fresh_type(builder, theme, op.dtypes, ranks);
  const MaybeNode source =
      builder.room() > 1 ? builder.existing([](const Type&) { return true; }) : std::nullopt;
  if (!source || builder.random.chance(0.08)) return builder.input(type);
  // Bridge from what is there, in dtype or in rank.
  const Type from = builder.type(*source);
  type = {op.dtypes.contains(from.dtype) ? from.dtype : type.dtype, from.shape};
  while (type.rank() < ranks.low)
    type.shape = type.shape.with_inserted(builder.random.below(type.rank() + 1), 1);
  while (type.rank() > std::max(ranks.high, 1))
    type.shape = type.shape.with(1, type.shape[0] * type.shape[1]).without(0);
  return type == from ? source : adapt(builder, *source, type);
}

/// The operand domains of a draft, or nothing if it is not valid.
inline std::optional<std::array<Domain, max_operands>> domains_of(const Choice& choice, const Draft& draft) {
  const Operator& op = *choice.op;
  std::array<const Type*, max_operands> types{&draft.type()};
  for (std::size_t i = 1; const Draft::Wanted& wanted : draft.operands()) types.at(i++) = &wanted.type;
  const auto operands = std::span(types).first(op.operands == 0 ? 0 : draft.operands().size() + 1);
  const Inferred result = Call(op, operands, draft.attributes()).infer();
  if (!result) return std::nullopt;
  const Call call(op, operands, draft.attributes(), &*result);
  if (!choice.matches(call)) return std::nullopt;
  std::array<Domain, max_operands> domains{};
  for (int i = 0; i < op.operands; ++i) domains[static_cast<std::size_t>(i)] = call.domain(i);
  return domains;
}

/// Adds `choice` with sampled attributes and operands, on `first` if that is given.
inline MaybeNode grow(GraphBuilder& builder, const Theme& theme, const Choice& choice, MaybeNode first = {}) {
  const Operator& op = *choice.op;
  Random& random = builder.random;
  if (!first)
    first = op.operands == 0 ? builder.existing([](const Type&) { return true; })
                             : first_operand(builder, theme, choice);
  if (!first && op.operands > 0) return std::nullopt;
  // A reduction along one axis reaches the whole tensor only so. Frameworks write it with no axis at all.
  if (reduces(op) && op.attributes[0].name == "axis" && builder.room() > 1 &&
      builder.type(*first).rank() > 1 && random.chance(0.4))
    first = builder.add(ops::flatten, {*first}, {0, builder.type(*first).rank() - 1}).value_or(*first);
  const Type type = first ? builder.type(*first) : fresh_type(builder, theme, op.dtypes, choice.ranks());
  const bool any_dtype = random.chance(op.operands == 1 ? 0.7 : 0.05);
  Draft draft(op, type, random, builder.sizes(), any_dtype ? builder.recipe.dtypes : theme.dtypes);
  const auto domains = draft.complete() ? domains_of(choice, draft) : std::nullopt;
  if (!domains) return std::nullopt;

  std::vector<NodeId> operands;
  if (op.operands > 0)
    operands.push_back(random.chance(0.85) ? guarded(builder, *first, (*domains)[0]) : *first);
  for (const Draft::Wanted& wanted : draft.operands()) {
    const MaybeNode operand =
        find_operand(builder, wanted, (*domains)[operands.size()], builder.room() > 1, first);
    if (!operand) return std::nullopt;
    operands.push_back(*operand);
  }
  const bool may_swap = op.operands == 2 && (*domains)[0].is_everything() && (*domains)[1].is_everything();
  if (may_swap && random.chance(0.3)) {
    if (const MaybeNode swapped = builder.add(op, {operands[1], operands[0]}, draft.attributes()))
      return swapped;
  }
  return builder.add(op, std::move(operands), draft.attributes());
}

}  // namespace isomer::detail
