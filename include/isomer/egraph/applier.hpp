// Applies matches: tests what the matcher left open, builds the other side and merges it with the root.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "isomer/egraph/graph.hpp"
#include "isomer/egraph/rule_set.hpp"

namespace isomer {

/// A match that has just changed the e-graph. Variables go by their slot in the rule.
template <class Op>
class Application : public RuleUse<Op> {
 public:
  using Value = typename Op::Value;

  Application(RuleUse<Op> use, const detail::core::Labels<Op>& labels, const detail::core::Word* match)
      : RuleUse<Op>(use), labels_(&labels), match_(match) {}

  Id root() const { return match_[detail::core::root_register]; }
  Id operand(int slot) const { return at(slot); }
  const Value& attribute(int slot) const { return labels_->value(at(slot)); }
  /// What an operator variable matched.
  const Op& op(int slot) const { return labels_->op(at(slot)); }
  std::span<const Value> op_attributes(int slot) const { return labels_->attributes(at(slot)); }

 private:
  detail::core::Word at(int slot) const { return match_[detail::core::slot_register(slot)]; }

  const detail::core::Labels<Op>* labels_;
  const detail::core::Word* match_;
};

namespace detail::core {

// Serves one rewrite at a time, and is the bindings of its expressions.
template <class Op, class Analysis>
class Applier {
  using View = PatternView<Op>;
  using Value = typename Op::Value;

 public:
  /// `origin` is where the run keeps the rewrite's number in Engine::origins: 0 until it has one.
  void start(Engine<Op, Analysis>& engine, const Rewrite<Op>& rewrite, Word& origin) {
    engine_ = &engine;
    rewrite_ = &rewrite;
    if (origin == 0) {
      origin = static_cast<Word>(engine.origins.size());
      engine.origins.push_back(rewrite);
    }
    origin_ = origin;
    depends_on_data_ = false;
    const Rule<Op>& rule = *rewrite.rule;
    for (const int position : cached_) constants_[position] = 0;
    cached_.clear();
    deferred_.clear();
    auto defer = [&](View attribute) { deferred_.push_back(attribute); };
    for_each_deferred(rule.source(rewrite.direction), defer);
  }

  /// Whether a later change of facts could give an old match another result.
  bool depends_on_data() const { return depends_on_data_; }

  /// Calls `go_on` after each change to the e-graph, and stops, returning false, when that does.
  /// for_each loops start `rotation` places in.
  template <class GoOn>
  bool apply(Word* match, std::uint32_t rotation, GoOn go_on) {
    match_ = match;
    return apply_from<0>(rotation, go_on);
  }

  Application<Op> application() const { return {*rewrite_, engine_->labels, match_}; }

  /// The label of an operation if it is the same for every match, else `none`.
  Word constant_label(View pattern) {
    if (pattern.is_variable()) return none;
    for (int i = 0; i < pattern.attribute_count(); ++i) {
      if (!is_constant(pattern.attribute(i))) return none;
    }
    return label_of(pattern);
  }

  const Value& attribute(View variable) const { return engine_->labels.value(bound_to(variable)); }
  const Op& op(View variable) const { return engine_->labels.op(bound_to(variable)); }

  // A compound pattern is built for a moment, to have the analysis look at it.
  std::optional<ClassData<Op>> data(View pattern) {
    depends_on_data_ = true;
    std::optional<ClassData<Op>> result;
    if constexpr (can_assign<ClassData<Op>, typename Analysis::Data>) {
      const auto mark = engine_->mark();
      const Id id = build(pattern);
      if (id != none && !assign(result.emplace(), engine_->data(engine_->store.find(id)))) result.reset();
      engine_->roll_back(mark);
    } else {
      throw std::logic_error(
          "a rule passes a pattern to a function, but the analysis has no data to give it");
    }
    return result;
  }

 private:
  const Rule<Op>& rule() const { return *rewrite_->rule; }
  Word& bound_to(View variable) const { return match_[slot_register(variable.slot())]; }
  static bool is_constant(View expression) { return used_slots(expression) == 0; }

  template <int Loop, class GoOn>
  bool apply_from([[maybe_unused]] std::uint32_t rotation, GoOn& go_on) {
    if (Loop == rule().loop_count()) return !conditions_hold() || !merge_target() || go_on();
    if constexpr (Loop < Rule<Op>::max_loops && std::is_constructible_v<Value, std::int64_t>) {
      const View variable = rule().loop(Loop).variable;
      const std::optional<Value> limit = evaluate(rule().loop(Loop).count, *this);
      const std::int64_t count = limit ? value_as<std::int64_t>(*limit) : 0;
      const bool was_matched = (rewrite_->matcher.bound >> variable.slot() & 1) != 0;
      for (std::int64_t i = 0; i < count; ++i) {
        const Word value = engine_->labels.intern_value(static_cast<Value>((i + rotation) % count));
        if (was_matched && bound_to(variable) != value) continue;
        bound_to(variable) = value;
        if (!apply_from<Loop + 1>(rotation >> 16, go_on)) return false;
      }
    }
    return true;
  }

  bool conditions_hold() {
    const Word* found = match_ + slot_register(rule().variable_count());
    for (const View expression : deferred_) {
      const Word expected = value_of(expression);
      const Word actual = *found++;
      if (expected == actual) continue;
      if (expected == none || !is_true(engine_->labels.value(expected) == engine_->labels.value(actual)))
        return false;
    }
    for (int i = 0; i < rule().guard_count(); ++i) {
      const std::optional<Value> truth = evaluate(rule().guard(i), *this);
      if (!truth || !is_true(*truth)) return false;
    }
    return true;
  }

  // Whether the e-graph changed. A side that is refused leaves nothing behind.
  bool merge_target() {
    const auto mark = engine_->mark();
    const View target = rule().target(rewrite_->direction);
    Outcome outcome = Outcome::refused;
    Id operands[max_operands] = {};
    if (target.kind() == PatternKind::operand_variable) {
      outcome = engine_->merge(build(target), match_[root_register]);
    } else if (const Word label = build_parts(target, operands); label != none) {
      const Key key{label, static_cast<Word>(target.operand_count()), operands};
      outcome = engine_->add_to(key, match_[root_register], origin_);
    }
    if (outcome != Outcome::changed) {
      depends_on_data_ |= outcome == Outcome::refused;
      engine_->roll_back(mark);
      return false;
    }
    if (engine_->journal.enabled) {
      const Word* found = match_ + slot_register(rule().variable_count());
      journal_source(rule().source(rewrite_->direction), found);
      engine_->journal.equate(origin_);
    }
    return true;
  }

  [[gnu::always_inline]] Id build(View pattern) {
    if (pattern.kind() != PatternKind::operand_variable) return build_operation(pattern);
    engine_->journal.push(bound_to(pattern));
    return bound_to(pattern);
  }

  Id build_operation(View pattern) {
    Id operands[max_operands] = {};
    const Word label = build_parts(pattern, operands);
    if (label == none) return none;
    return engine_->add({label, static_cast<Word>(pattern.operand_count()), operands}, origin_);
  }

  // Builds the operands of an operation and returns its label, or `none` if some part was declined.
  [[gnu::always_inline]] Word build_parts(View pattern, Id* operands) {
    for (int i = 0, offset = 1; i < pattern.operand_count(); ++i) {
      const Id operand = build(pattern[offset]);
      if (operand == none) return none;
      // Heeding this iteration's merges saves making nodes that the rebuild would only merge again.
      operands[i] = engine_->store.find(operand);
      offset += pattern[offset].size();
    }
    return label_of(pattern);
  }

  Word label_of(View pattern) {
    if (pattern.kind() == PatternKind::variable_operation) return bound_to(pattern);
    const Word known = constants_[position_of(pattern)];
    return known != 0 ? known - 1 : compute_label(pattern);
  }

  Word compute_label(View pattern) {
    Word values[max_attributes] = {};
    bool constant = true;
    for (int i = 0; i < pattern.attribute_count(); ++i) {
      const View expression = pattern.attribute(i);
      values[i] = value_of(expression);
      if (values[i] == none) return none;
      constant &= constants_[position_of(expression)] != 0;
    }
    const Word label = engine_->labels.intern(pattern.op(), values);
    if (constant) remember(pattern, label);
    return label;
  }

  // The number of an expression's value, or `none` if it declines.
  Word value_of(View expression) {
    if (expression.is_variable()) return bound_to(expression);
    if (const Word known = constants_[position_of(expression)]; known != 0) return known - 1;
    const std::optional<Value> value = evaluate(expression, *this);
    if (!value) return none;
    const Word number = engine_->labels.intern_value(*value);
    if (is_constant(expression)) remember(expression, number);
    return number;
  }

  int position_of(View node) const { return static_cast<int>(&node.node() - &rule().left().node()); }

  void remember(View node, Word number) {
    constants_[position_of(node)] = number + 1;
    cached_.push_back(position_of(node));
  }

  void journal_source(View pattern, const Word*& found) {
    if (pattern.kind() == PatternKind::operand_variable) return engine_->journal.push(bound_to(pattern));
    Word values[max_attributes] = {};
    for (int i = 0; i < pattern.attribute_count(); ++i) {
      values[i] = pattern.attribute(i).is_variable() ? bound_to(pattern.attribute(i)) : *found++;
    }
    for (int i = 0; i < pattern.operand_count(); ++i) journal_source(pattern.operand(i), found);
    engine_->journal.apply(pattern.is_variable() ? bound_to(pattern)
                                                 : engine_->labels.intern(pattern.op(), values));
  }

  Engine<Op, Analysis>* engine_ = nullptr;
  const Rewrite<Op>* rewrite_ = nullptr;
  Word* match_ = nullptr;
  Word origin_ = 0;
  bool depends_on_data_ = false;
  std::vector<View> deferred_;
  // By position in the rule: one more than the label or value that no match affects, else 0.
  Word constants_[Rule<Op>::capacity] = {};
  std::vector<int> cached_;
};

}  // namespace detail::core
}  // namespace isomer
