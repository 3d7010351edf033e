#pragma once

// A rank at which any counter-example to a rule already shows, so that a proof up to it holds at every rank.
// The idea of such a bound is TensorRight's (Arora et al., POPL 2025).
//
// Align all tensors of a counter-example at their last axes, into columns. Elementwise operators treat all
// columns alike, and an operator with an axis treats alike all but one. So strike out the columns that no
// axis variable names, keeping the index at which the values differ: they still differ. If it is the types
// that differ, one more column shows it. Columns that are reduced together are first flattened into one.
//
// That needs each axis variable to name one column throughout, and everything else that the rule computes to
// survive the striking out. The class below checks both, and gives up on what it does not know.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "isomer/dsl/words.hpp"
#include "isomer/impl/rewrite/assignment.hpp"

namespace isomer::detail::smt {

class SufficientRank {
 public:
  SufficientRank(const TensorRule& rule, Direction direction, const OperatorSet& operators)
      : rule_(&rule), operators_(&operators) {
    for (int slot = 0; slot < TensorRule::max_variables; ++slot)
      same_rank_[slot] = same_shape_[slot] = 1U << slot;
    for (int i = 0; i < rule.guard_count(); ++i) add_conjuncts(rule.guard(i));
    for (const TensorView guard : conjuncts_) learn_from_guard(guard);
    learn_from_types(rule.source(direction));
    note_axes(rule.left());
    note_axes(rule.right());
  }

  std::optional<int> bound() {
    bool known = rule_->companion_count() == 0 && form(rule_->left()) && form(rule_->right());
    for (int i = 0; i < rule_->loop_count(); ++i) {
      const auto [variable, count] = rule_->loop(i);
      known = known && (is_axis(variable) ? calls(count, dsl::rank(dsl::x)) && is_along(count.argument(0))
                                          : survives(count));
    }
    for (const TensorView guard : conjuncts_) known = known && (compares_shapes(guard) || survives(guard));
    if (!known || (lists_ != 0 && (axes_ != 0 || !std::has_single_bit(lists_)))) return std::nullopt;
    return std::popcount(axes_ | lists_) + unequal_shapes_ + 1;
  }

 private:
  using Slots = std::uint32_t;
  using Classes = std::array<Slots, TensorRule::max_variables>;

  struct Form {
    Slots tensors = 0;  // its rank is the highest of theirs
    bool is_reduced = false;
    std::optional<TensorView> drops_axes = {};  // the `keepdims` that may have dropped them
  };

  // By the function's code, since anyone may use its name.
  static bool calls(TensorView node, const dsl::Value& sample) {
    return node.kind() == PatternKind::call && node.node().invoke == sample.view().node().invoke;
  }
  static bool is_zero(TensorView node) { return node.kind() == PatternKind::integer && node.integer() == 0; }
  static Slots bit_of(TensorView node) { return node.is_variable() ? 1U << node.slot() : 0; }
  bool is_axis(TensorView node) const { return (bit_of(node) & axes_) != 0; }
  bool is_list(TensorView node) const { return (bit_of(node) & lists_) != 0; }

  static bool works_along_an_axis(TensorView node) {
    constexpr const Operator* all[] = {&ops::slice,  &ops::slice_update, &ops::split,   &ops::concat1,
                                       &ops::concat, &ops::concat3,      &ops::concat4, &ops::concat5,
                                       &ops::flip,   &ops::cumsum,       &ops::softmax, &ops::log_softmax,
                                       &ops::sort,   &ops::argsort,      &ops::topk,    &ops::topk_indices};
    return node.kind() == PatternKind::operation && std::ranges::count(all, &node.op()) != 0;
  }
  static bool is_reduction(TensorView node) {
    return node.kind() == PatternKind::operation && ops::standard().contains(node.op()) &&
           reduces(node.op()) && node.op().attributes[0].name == "axes";
  }
  static bool is_kept(TensorView keep) { return keep.kind() == PatternKind::boolean && keep.integer() != 0; }
  static bool is_elementwise(const Operator* op) {
    return op->is_elementwise() && op->ranks.low == 0 && op->ranks.high == max_rank &&
           (op->infer == broadcasting || ops::standard().contains(*op));
  }

  // Beside elementwise operators: a branch, a loop that does not mirror, and a quantiser with one scale.
  bool treats_columns_alike(TensorView node) const {
    const Operator* const op = &node.op();
    if (op == &ops::affine_loop)
      return node.attribute(0).kind() == PatternKind::boolean && node.attribute(0).integer() == 0;
    if (op == &ops::quantize || op == &ops::dequantize)
      return (bit_of(node.operand(1)) & scalars_) != 0 && is_zero(node.attribute(0)) &&
             is_zero(node.attribute(1));
    return op == &ops::scalar || op == &ops::if_else || is_elementwise(op);
  }

  // The one axis that an operation works along, if that is how it works.
  static std::optional<TensorView> axis_of(TensorView node) {
    if (works_along_an_axis(node)) return node.attribute(0);
    if (is_reduction(node) && calls(node.attribute(0), dsl::list(0)) && is_kept(node.attribute(1)))
      return node.attribute(0).argument(0);
    return std::nullopt;
  }

  void note_axes(TensorView side) {
    for (int i = 0; i < side.size(); ++i) {
      if (const std::optional<TensorView> axis = axis_of(side[i])) {
        axes_ |= bit_of(*axis);
      } else if (is_reduction(side[i])) {
        lists_ |= bit_of(side[i].attribute(0));
      }
    }
  }

  void add_conjuncts(TensorView guard) {
    if (guard.kind() != PatternKind::logical_and) return conjuncts_.push_back(guard);
    add_conjuncts(guard.argument(0));
    add_conjuncts(guard.argument(1));
  }

  // What is known of ranks.

  static Slots tensors_in(TensorView pattern) {
    Slots all = pattern.kind() == PatternKind::operand_variable ? bit_of(pattern) : 0;
    for (int i = 0; i < pattern.operand_count(); ++i) all |= tensors_in(pattern.operand(i));
    // One that takes its shape from elsewhere may have any rank.
    const bool is_shaped = pattern.kind() == PatternKind::operation &&
                           (&pattern.op() == &ops::full || &pattern.op() == &ops::expand);
    return is_shaped ? ~Slots{0} : all;
  }

  Slots closure(const Classes& classes, Slots slots) const {
    Slots all = 0;
    for (slots &= ~scalars_; slots != 0; slots &= slots - 1) all |= classes[std::countr_zero(slots)];
    return all;
  }

  // Nothing follows from the higher of two ranks being equal to a third.
  static void equate(Classes& classes, Slots one, Slots other) {
    if (one == 0 || other == 0) return;
    const Slots first = classes[std::countr_zero(one)], second = classes[std::countr_zero(other)];
    if ((one & ~first) != 0 || (other & ~second) != 0) return;
    for (Slots& each : classes) each = each == first || each == second ? first | second : each;
  }

  void learn_from_guard(TensorView guard) {
    if (!calls(guard, dsl::a == dsl::b)) return;
    const TensorView left = guard.argument(0), right = guard.argument(1);
    const auto variable_in = [](TensorView call, const dsl::Value& function) {
      const bool is_bare = calls(call, function) && call.argument(0).kind() == PatternKind::operand_variable;
      return is_bare ? bit_of(call.argument(0)) : 0;
    };
    const dsl::Value rank = dsl::rank(dsl::x), shape = dsl::shape(dsl::x);
    if (is_zero(right)) scalars_ |= variable_in(left, rank);
    equate(same_rank_, variable_in(left, rank), variable_in(right, rank));
    equate(same_rank_, variable_in(left, shape), variable_in(right, shape));
    equate(same_shape_, variable_in(left, shape), variable_in(right, shape));
  }

  void learn_from_types(TensorView node) {
    for (int i = 0; i < node.operand_count(); ++i) {
      learn_from_types(node.operand(i));
      if (works_along_an_axis(node))
        equate(same_rank_, tensors_in(node.operand(0)), tensors_in(node.operand(i)));
    }
  }

  // What survives.

  // Axes count from the front, so they name one column only among tensors of one rank.
  bool is_along(TensorView pattern) {
    const std::optional<Form> shape = form(pattern);
    if (!shape) return false;
    const Slots tensors = closure(same_rank_, shape->tensors);
    if (with_axes_ == 0) with_axes_ = tensors;
    return tensors != 0 && tensors == with_axes_;
  }

  // Likewise, reduced columns can be flattened only among tensors of one shape.
  bool is_whole(TensorView pattern) {
    const std::optional<Form> shape = form(pattern);
    return shape && !shape->is_reduced && (shape->tensors & ~scalars_) != 0;
  }

  std::optional<Form> form(TensorView node) {
    if (node.kind() == PatternKind::operand_variable) {
      const Slots alike = closure(same_shape_, bit_of(node));
      if (with_lists_ == 0) with_lists_ = alike;
      if (lists_ != 0 && alike != 0 && alike != with_lists_) return std::nullopt;
      return Form{bit_of(node)};
    }
    std::optional<Form> result = Form{};
    for (int i = 0; i < node.operand_count(); ++i) result = broadcast(result, form(node.operand(i)));
    if (!result) return result;
    if (node.is_variable())
      return std::ranges::all_of(operators_for(*rule_, node, *operators_), is_elementwise) ? result
                                                                                           : std::nullopt;
    int first = 0, last = node.attribute_count();  // the attributes that must survive as they are
    if (const std::optional<TensorView> axis = axis_of(node)) {
      for (int i = 0; i < node.operand_count(); ++i) {
        if (!is_axis(*axis) || !is_along(node.operand(i))) return std::nullopt;
      }
      first = 1;
    } else if (is_reduction(node)) {
      if (!is_list(node.attribute(0)) || !is_whole(node.operand(0))) return std::nullopt;
      result->is_reduced = true;
      if (!is_kept(node.attribute(1))) result->drops_axes = node.attribute(1);
      first = 1;
    } else if (&node.op() == &ops::full || &node.op() == &ops::expand) {
      const TensorView shape = node.attribute(--last);
      result = calls(shape, dsl::shape(dsl::x)) ? broadcast(result, form(shape.argument(0))) : std::nullopt;
    } else if (!treats_columns_alike(node)) {
      return std::nullopt;
    }
    for (int i = first; i < last; ++i) {
      if (!survives(node.attribute(i))) return std::nullopt;
    }
    return result;
  }

  // A tensor that has lost its axes lines up only with one that has lost the same.
  std::optional<Form> broadcast(const std::optional<Form>& one, const std::optional<Form>& other) const {
    if (!one || !other) return std::nullopt;
    if ((one->tensors & ~scalars_) == 0) return other;
    if ((other->tensors & ~scalars_) == 0) return one;
    if (one->drops_axes || other->drops_axes) {
      const bool alike = one->drops_axes && other->drops_axes && bit_of(*one->drops_axes) != 0 &&
                         bit_of(*one->drops_axes) == bit_of(*other->drops_axes);
      if (!alike) return std::nullopt;
    }
    return Form{one->tensors | other->tensors, one->is_reduced && other->is_reduced, one->drops_axes};
  }

  // Whether an expression keeps its value when columns are struck out.
  bool survives(TensorView node) {
    if (node.denotes_class() || is_axis(node) || is_list(node)) return false;
    if (calls(node, dsl::dtype(dsl::x))) return form(node.argument(0)).has_value();
    if (calls(node, dsl::dim(dsl::x, 0))) return is_axis(node.argument(1)) && is_along(node.argument(0));
    if (calls(node, dsl::a == dsl::b) || calls(node, dsl::a != dsl::b)) {
      if (is_axis(node.argument(0)) && is_axis(node.argument(1))) return true;
    }
    if (calls(node, dsl::product(dsl::s)) && calls(node.argument(0), dsl::picked(dsl::s, dsl::t))) {
      const TensorView shape = node.argument(0).argument(0);
      return calls(shape, dsl::shape(dsl::x)) && is_whole(shape.argument(0)) &&
             is_list(node.argument(0).argument(1));
    }
    for (int i = 0; i < node.argument_count(); ++i) {
      if (!survives(node.argument(i))) return false;
    }
    return true;
  }

  // Equal shapes and ranks stay equal. Unequal ones need a column to show it.
  bool compares_shapes(TensorView guard) {
    const bool is_unequal = calls(guard, dsl::a != dsl::b);
    if (!is_unequal && !calls(guard, dsl::a == dsl::b)) return false;
    const auto takes = [&](int side, const dsl::Value& function) {
      if (!calls(guard.argument(side), function)) return false;
      const std::optional<Form> shape = form(guard.argument(side).argument(0));
      return shape && !shape->is_reduced;
    };
    const dsl::Value rank = dsl::rank(dsl::x), shape = dsl::shape(dsl::x);
    const bool compares = (takes(0, shape) && takes(1, shape)) ||
                          (takes(0, rank) && (takes(1, rank) || is_zero(guard.argument(1))));
    unequal_shapes_ += compares && is_unequal ? 1 : 0;
    return compares;
  }

  const TensorRule* rule_;
  const OperatorSet* operators_;
  std::vector<TensorView> conjuncts_;
  Classes same_rank_{};  // for each tensor variable, those known to have its rank
  Classes same_shape_{};
  Slots scalars_ = 0;
  Slots axes_ = 0;
  Slots lists_ = 0;  // of reduced axes
  Slots with_axes_ = 0;
  Slots with_lists_ = 0;
  int unequal_shapes_ = 0;
};

/// Nothing if the rule's form gives no bound.
inline std::optional<int> sufficient_rank(const TensorRule& rule, const OperatorSet& operators) {
  const std::optional<int> forward = SufficientRank(rule, Direction::forward, operators).bound();
  if (!forward || !rule.is_both_ways()) return forward;
  return SufficientRank(rule, Direction::backward, operators).bound();
}

}  // namespace isomer::detail::smt
