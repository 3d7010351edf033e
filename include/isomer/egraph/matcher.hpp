// Compiles a pattern into nested loops over the index. A constexpr pass turns the pattern into steps, and
// each step becomes a few inlined instructions. Patterns of one shape share their machine code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "isomer/egraph/index.hpp"
#include "isomer/egraph/rule.hpp"

namespace isomer::detail::core {

// A match is a row of registers: the root's class, each variable's slot, and then each attribute that
// has yet to be compared with an expression. Slots hold a class, a value's number or a label.
inline constexpr int root_register = 0;
constexpr int slot_register(int slot) { return 1 + slot; }

// One search of the e-graph for one pattern.
struct Search {
  const Index* index;
  const LabelTable* labels;
  const void* const* operators;  // the pattern's, in prefix order
  bool all_fresh;                // false skips the matches that the previous iteration found
  Word* out;
  Word* out_end;
  bool (*flush)(Search&);  // makes room in `out`; false ends the search
  void* context;
};

struct Step {
  enum Action : std::uint8_t { scan_classes, scan, enter, bind, check, emit };
  enum Field : std::uint8_t { operand, attribute, label };
  static constexpr int any_operator = 255;

  Action action;
  int target = 0;  // a register; for emit, their number
  int index = 0;   // of the field; for scan and enter, the arity
  int op = 0;      // for scan and enter: a position in Search::operators
  Field field = operand;
  bool last_loop = false;

  // An integer makes a cheaper template argument than a class.
  constexpr std::uint32_t encode() const {
    return static_cast<std::uint32_t>(action | field << 3 | int{last_loop} << 5 | index << 8 | op << 12 |
                                      target << 20);
  }
  static constexpr Step decode(std::uint32_t code) {
    const auto bits = [code](int shift, std::uint32_t mask) {
      return static_cast<int>(code >> shift & mask);
    };
    return {static_cast<Action>(bits(0, 7)), bits(20, 255),  bits(8, 15), bits(12, 255),
            static_cast<Field>(bits(3, 3)),  bits(5, 1) != 0};
  }
};

// Calls `visit` with each attribute of a matched pattern that is not a plain variable, in register order.
template <class Op, class Visit>
constexpr void for_each_deferred(PatternView<Op> pattern, Visit& visit) {
  for (int i = 0; i < pattern.attribute_count(); ++i) {
    if (!pattern.attribute(i).is_variable()) visit(pattern.attribute(i));
  }
  for (int i = 0; i < pattern.operand_count(); ++i) for_each_deferred(pattern.operand(i), visit);
}

template <class Op>
struct Plan {
  constexpr Plan(const Rule<Op>& rule, Direction direction) : width(slot_register(rule.variable_count())) {
    const PatternView<Op> source = rule.source(direction);
    next_deferred_ = width;
    auto count = [this](PatternView<Op>) { ++width; };
    for_each_deferred(source, count);
    registers = width;
    if (source.kind() == PatternKind::operand_variable) {
      bound = 1U << source.slot();
      has_wildcard = true;
      add({Step::scan_classes, slot_register(source.slot())});
    } else {
      add_loop(source, root_register);
      Step last = Step::decode(steps[last_loop_]);
      last.last_loop = true;
      steps[last_loop_] = last.encode();
    }
    add({Step::emit, width});
  }

  std::uint32_t steps[2 * Tree<Op>::capacity + 2]{};
  const void* operators[Tree<Op>::capacity]{};
  int step_count = 0;
  int operator_count = 0;
  int width;
  int registers = 0;
  OperatorMask needed = 0;
  bool has_wildcard = false;  // whether some loop is over all operators
  std::uint32_t bound = 0;  // slots that the match fills

 private:
  constexpr void add(Step step) { steps[step_count++] = step.encode(); }

  constexpr void take(PatternView<Op> variable, Step::Field field, int index) {
    const std::uint32_t bit = 1U << variable.slot();
    add({(bound & bit) != 0 ? Step::check : Step::bind, slot_register(variable.slot()), index, 0, field});
    bound |= bit;
  }

  constexpr void add_loop(PatternView<Op> pattern, int eclass) {
    last_loop_ = step_count;
    const Step::Action action = eclass == root_register ? Step::scan : Step::enter;
    if (pattern.is_variable()) {
      add({action, eclass, pattern.operand_count(), Step::any_operator});
      take(pattern, Step::label, 0);
      has_wildcard = true;
    } else {
      add({action, eclass, pattern.operand_count(), operator_count});
      operators[operator_count++] = &pattern.op();
      needed |= operator_bit(pattern.name());
    }
    for (int i = 0; i < pattern.attribute_count(); ++i) {
      if (pattern.attribute(i).is_variable()) {
        take(pattern.attribute(i), Step::attribute, i);
      } else {
        add({Step::bind, next_deferred_++, i, 0, Step::attribute});
      }
    }
    // All that this row can tell is checked before any inner loop starts.
    int inner[max_operands] = {};
    for (int i = 0; i < pattern.operand_count(); ++i) {
      if (pattern.operand(i).kind() == PatternKind::operand_variable) {
        take(pattern.operand(i), Step::operand, i);
      } else {
        add({Step::bind, inner[i] = registers++, i});
      }
    }
    for (int i = 0; i < pattern.operand_count(); ++i) {
      if (inner[i] != 0) add_loop(pattern.operand(i), inner[i]);
    }
  }

  int next_deferred_ = 0;
  int last_loop_ = 0;
};

inline std::span<const Group> tables_of(const Search& search, const void* op) {
  const Word number = search.labels->find_operator(op);
  const std::span<const Group> tables = search.index->tables();
  return number < tables.size() ? tables.subspan(number, 1) : tables.first(0);
}

inline bool is_new_class(const Search& search, Id id) {
  for (const Group& group : search.index->groups(id)) {
    if (group.first_old != group.end) return false;
  }
  return true;
}

template <Step::Field field>
[[gnu::always_inline]] inline Word read_field([[maybe_unused]] const Search& search, const Word* row,
                                              [[maybe_unused]] Word index) {
  if constexpr (field == Step::operand) {
    return row[record::operands + index];
  } else if constexpr (field == Step::attribute) {
    return search.labels->attribute(row[record::label], index);
  } else {
    return row[record::label];
  }
}

template <std::size_t... Register>
[[gnu::always_inline]] inline bool emit_match(Search& search, const Word* registers,
                                              std::index_sequence<Register...>) {
  Word* const out = search.out;
  ((out[Register] = registers[Register]), ...);
  search.out = out + sizeof...(Register);
  return search.out != search.out_end || search.flush(search);
}

// Runs the first step and, for each way it succeeds, the rest. False ends the search. A match is new only
// if one of its rows is fresh: so with none so far, the last loop reads fresh rows alone.
template <std::uint32_t Code, std::uint32_t... Rest>
[[gnu::always_inline]] inline bool run_steps(Search& search, Word* registers,
                                             [[maybe_unused]] const Word* row, [[maybe_unused]] bool fresh) {
  constexpr Step step = Step::decode(Code);
  if constexpr (step.action == Step::emit) {
    return emit_match(search, registers, std::make_index_sequence<step.target>{});
  } else if constexpr (step.action == Step::bind) {
    registers[step.target] = read_field<step.field>(search, row, step.index);
    return run_steps<Rest...>(search, registers, row, fresh);
  } else if constexpr (step.action == Step::check) {
    return registers[step.target] != read_field<step.field>(search, row, step.index) ||
           run_steps<Rest...>(search, registers, row, fresh);
  } else if constexpr (step.action == Step::scan_classes) {
    for (const Id id : search.index->classes()) {
      registers[root_register] = registers[step.target] = id;
      if ((fresh || is_new_class(search, id)) && !run_steps<Rest...>(search, registers, row, true))
        return false;
    }
    return true;
  } else {
    constexpr bool is_root = step.action == Step::scan;
    constexpr bool any_operator = step.op == Step::any_operator;
    const void* const op = any_operator ? nullptr : search.operators[step.op];
    const std::span<const Group> groups = !is_root       ? search.index->groups(registers[step.target])
                                          : any_operator ? search.index->tables()
                                                         : tables_of(search, op);
    for (const Group *group = groups.data(), *last = group + groups.size(); group != last; ++group) {
      if (any_operator ? group->arity != step.index : group->op != op) continue;
      const Word* const rows = search.index->rows();
      const Word* const end = rows + (step.last_loop && !is_root && !fresh ? group->first_old : group->end);
      for (const Word* next = rows + group->begin; next != end; next += record::operands + step.index) {
        const bool now_fresh = fresh || (next[record::state] & record::fresh) != 0;
        if constexpr (is_root) registers[root_register] = next[record::eclass];
        if (is_root && step.last_loop && !now_fresh) continue;
        if (!run_steps<Rest...>(search, registers, next, now_fresh)) return false;
      }
      if (!any_operator) break;
    }
    return true;
  }
}

template <int Registers, std::uint32_t... Code>
void match_steps(Search& search) {
  Word registers[Registers] = {};
  run_steps<Code...>(search, registers, nullptr, search.all_fresh);
}

// All that a run needs to search for one side of a rule.
struct Matcher {
  void (*match)(Search&);
  const void* const* operators;
  OperatorMask needed;   // there is no match unless all of these are present
  OperatorMask watched;  // and no new match unless one of these has fresh rows
  std::uint32_t bound;
  Word width;
};

template <const auto& TheRule, Direction direction>
inline constexpr Plan plan_of{TheRule, direction};

template <const auto& ThePlan, class = std::make_index_sequence<ThePlan.step_count>,
          class = std::make_index_sequence<ThePlan.operator_count>>
struct Compiled;

template <const auto& ThePlan, std::size_t... S, std::size_t... O>
struct Compiled<ThePlan, std::index_sequence<S...>, std::index_sequence<O...>> {
  static constexpr const void* operators[] = {ThePlan.operators[O]..., nullptr};
  static constexpr Matcher matcher{&match_steps<ThePlan.registers, ThePlan.steps[S]...>, operators,
                                   ThePlan.needed, ThePlan.has_wildcard ? ~OperatorMask{0} : ThePlan.needed, ThePlan.bound, ThePlan.width};
};

}  // namespace isomer::detail::core
