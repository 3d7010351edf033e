#pragma once

// Every way in which one side of a rule can be well typed. Dtypes, ranks, axes, flags and operators are
// taken in turn, one choice a path; sizes and all other attributes stay symbolic.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isomer/impl/rewrite/assignment.hpp"
#include "isomer/impl/smt/paths.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail::smt {

class Cases {
 public:
  Cases(Paths& paths, const TensorRule& rule, Direction direction, const OperatorSet& operators,
        int rank_bound)
      : paths_(&paths),
        roots_(matched_patterns(rule, direction)),
        assignment_(rule),
        rank_bound_(rank_bound) {
    for (const TensorView root : roots_) {
      for (int i = 0; i < root.size(); ++i) {
        if (root[i].kind() == PatternKind::variable_operation)
          operators_[root[i].slot()] = operators_for(rule, root[i], operators);
      }
    }
    // operators_for has applied the leading guards on a sole operator variable.
    while (operators_.size() == 1 && operator_guards_ < rule.guard_count() &&
           slots_in(rule.guard(operator_guards_)) == 1U << operators_.begin()->first) {
      ++operator_guards_;
    }
  }

  /// This path's assignment; null if the source has no type or the rule does not apply.
  Assignment* assign() {
    assignment_.bound = 0;
    guards_met_ = operator_guards_;
    const auto is_bound = [&](TensorView root) { return bind(root, std::nullopt).has_value(); };
    return std::ranges::all_of(roots_, is_bound) && bind_loops(true) && meets_guards(true) ? &assignment_
                                                                                           : nullptr;
  }

 private:
  using Hint = std::optional<DType>;

  std::optional<Type> bind(TensorView node, Hint dtype) {
    if (assignment_.covers(node)) return assignment_.data(node);
    if (node.kind() == PatternKind::operand_variable) {
      const Type type{dtype ? *dtype : any_dtype(),
                      sizes(std::string(node.name()), paths_->choose(rank_bound_ + 1))};
      for (const Int size : type.shape) paths_->assume(paths_->claim(size >= 0));
      assignment_.bind(node.slot(), {type});
      return meets_guards(false) ? std::optional(type) : std::nullopt;
    }
    const bool is_open = node.is_variable() && !assignment_.has(node.slot());
    const Operator* const op = is_open ? any_operator(node.slot()) : &assignment_.op(node);
    if (op == nullptr) return std::nullopt;
    std::vector<Type> operands;
    for (int i = 0; i < node.operand_count(); ++i) {
      const std::optional<Type> type = bind(node.operand(i), operand_dtype(*op, operands, dtype));
      if (!type || (i == 0 && !(op->dtypes.contains(type->dtype) && op->ranks.contains(type->rank()))))
        return std::nullopt;
      operands.push_back(*type);
    }
    if (!bind_attributes(node, *op, operands.empty() ? 0 : operands[0].rank())) return std::nullopt;
    const auto attributes = assignment_.attributes(node);
    const Inferred type =
        attributes ? infer_type(*op, operands, *attributes) : Mismatch{"a function declined"};
    return type ? std::optional(*type) : std::nullopt;
  }

  /// No standard operator promotes, so its next operand can have only one dtype, or else is left open.
  Hint operand_dtype(const Operator& op, const std::vector<Type>& earlier, Hint result) const {
    if (!is_standard(op)) return std::nullopt;
    if (&op == &ops::where)
      return earlier.empty() ? DType::boolean : earlier.size() == 1 ? result : earlier[1].dtype;
    if (&op == &ops::if_else && earlier.size() == 2) return DType::boolean;
    if (&op == &ops::affine_loop && earlier.size() == 3) return DType::i64;
    // A scale's dtype and a zero point's are each tied to one side.
    if (&op == &ops::quantize && earlier.size() == 2) return result ? result : open_or_tiny();
    if (&op == &ops::dequantize && earlier.empty()) return open_or_tiny();
    if (&op == &ops::dequantize && earlier.size() == 1) return result;
    if (&op == &ops::matmul_integer && !earlier.empty())
      return earlier.size() == 1 ? Hint() : earlier[earlier.size() - 2].dtype;
    if (earlier.empty()) return op.moves_data || op.infer == broadcasting ? result : std::nullopt;
    const bool takes_indices = op.traits.role == OperatorRole::indexed;
    return takes_indices && earlier.size() == 1 ? DType::i64 : earlier[0].dtype;
  }

  /// One tiny dtype stands for all, since other operators refuse them alike.
  Hint open_or_tiny() const { return paths_->choose(2) == 0 ? Hint() : DType::u4; }

  static bool is_standard(const Operator& op) { return ops::standard().contains(op); }

  bool bind_attributes(TensorView node, const Operator& op, int rank) {
    if (node.is_variable() && !assignment_.has(node.slot())) {
      Assignment::Binding binding{.op = &op};
      for (const AttributeName& each : op.attributes)
        binding.attributes.push_back(any_attribute(op, each, cat(node.name(), '.', each.name), rank));
      assignment_.bind(node.slot(), std::move(binding));
    }
    for (int i = 0; i < node.attribute_count(); ++i) {
      const TensorView attribute = node.attribute(i);
      if (attribute.is_variable() && !assignment_.has(attribute.slot()))
        assignment_.bind(attribute.slot(),
                         {any_attribute(op, op.attributes[i], std::string(attribute.name()), rank)});
    }
    for (int i = 0; i < node.attribute_count(); ++i) {
      const TensorView expression = node.attribute(i);
      for (int k = 0; k < expression.size(); k += expression[k].denotes_class() ? expression[k].size() : 1) {
        if (expression[k].denotes_class() && !bind(expression[k], std::nullopt)) return false;
      }
      if (!assignment_.covers(expression) && !bind_loops(false)) return false;
      if (!assignment_.covers(expression))
        throw Undecided{"an expression uses a variable before the pattern binds it"};
    }
    return true;
  }

  /// The standard operators' attributes go by their names, which say what values are worth trying.
  Attribute any_attribute(const Operator& op, const AttributeName& attribute, const std::string& name,
                          int rank) {
    const auto is = [&](std::string_view wanted) { return attribute.name == wanted && is_standard(op); };
    switch (attribute.kind) {
      case Attribute::Kind::flag:
        return paths_->choose(2) == 1;
      case Attribute::Kind::dtype:
        return any_dtype();
      case Attribute::Kind::real:
        return paths_->symbol(paths_->context.real_const(name.c_str()));
      case Attribute::Kind::integer:
        if (is("axis") || is("first") || is("last")) return paths_->choose(rank + 1);
        return is("mode") || is("part") ? Int(paths_->choose(2)) : paths_->variable(name);
      case Attribute::Kind::ints:
        if (is("perm")) return any_permutation(rank);
        if (is("axes")) return any_axes(rank);
        if (is("shape") || !is_standard(op)) return sizes(name, paths_->choose(rank_bound_ + 1));
        return sizes(name, op.ranks.low == spatial_ranks.low ? rank - 2 : rank);
      default:
        throw Undecided{"an attribute is a type"};
    }
  }

  DType any_dtype() { return all_dtypes[static_cast<std::size_t>(paths_->choose(all_dtypes.size()))]; }

  const Operator* any_operator(int slot) {
    const std::vector<const Operator*>& all = operators_.at(slot);
    return all.empty() ? nullptr
                       : all[static_cast<std::size_t>(paths_->choose(static_cast<int>(all.size())))];
  }

  Ints any_permutation(int rank) {
    Ints order;
    while (order.size() < rank) order = order.with_inserted(paths_->choose(order.size() + 1), order.size());
    return order;
  }

  Ints any_axes(int rank) {
    Ints axes;
    for (int axis = 0; axis < rank; ++axis) {
      if (paths_->choose(2) == 1) axes.push_back(axis);
    }
    return axes;
  }

  Ints sizes(const std::string& name, int count) {
    Ints& known = sizes_[name];
    while (known.size() < count) known.push_back(paths_->variable(cat(name, '[', known.size(), ']')));
    return known.part(0, count);
  }

  /// Until the end, only those loops whose count can be told.
  bool bind_loops(bool at_end) {
    for (int i = 0; i < assignment_.rule().loop_count(); ++i) {
      const TensorRule::Loop loop = assignment_.rule().loop(i);
      if (!at_end && !assignment_.covers(loop.count)) continue;
      const std::optional<Attribute> value = assignment_.value(loop.count);
      const Int count = value ? value->as<Int>() : 0;
      if (count <= 0) return false;
      if (!assignment_.has(loop.variable.slot())) {
        const Int turn = count.is_symbolic() ? paths_->variable(std::string(loop.variable.name()))
                                             : Int(paths_->choose(value->as<int>()));
        assignment_.bind(loop.variable.slot(), {turn});
      }
      if (const Int turn = assignment_.attribute(loop.variable).as<Int>(); !((turn >= 0) & (turn < count)))
        return false;
    }
    return true;
  }

  /// Until the end, only guards on operand variables: no shape rule has yet checked the attributes.
  bool meets_guards(bool at_end) {
    const TensorRule& rule = assignment_.rule();
    std::uint32_t operands = 0;
    for (const int slot : assignment_.operand_slots()) operands |= 1U << slot;
    for (; guards_met_ < rule.guard_count(); ++guards_met_) {
      const TensorView guard = rule.guard(guards_met_);
      if (!at_end && (slots_in(guard) & ~operands) != 0) return true;
      try {
        if (!assignment_.holds(guard)) return false;
      } catch (const UnknownReal&) {
        continue;  // Doing without a guard only makes the claim stronger.
      }
    }
    return true;
  }

  Paths* paths_;
  std::vector<TensorView> roots_;
  Assignment assignment_;
  int rank_bound_;
  int operator_guards_ = 0;
  int guards_met_ = 0;
  std::map<int, std::vector<const Operator*>> operators_;
  std::map<std::string, Ints> sizes_;
};

}  // namespace isomer::detail::smt
