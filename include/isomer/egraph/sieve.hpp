// Most matches would add nothing. The sieve finds those a batch at a time, one node of the right side
// after another, so that the cache misses of many look-ups overlap.
#pragma once

#include <cstddef>
#include <vector>

#include "isomer/egraph/matcher.hpp"
#include "isomer/egraph/store.hpp"

namespace isomer::detail::core {

inline constexpr Word batch_size = 128;

class Sieve {
 public:
  /// Plans the look-ups of `target`. `constant_label` gives an operation's label, or `none` if that
  /// varies, in which case every match will pass.
  template <class Op, class ConstantLabel>
  void plan(PatternView<Op> target, ConstantLabel constant_label) {
    lookups_.clear();
    usable_ = true;
    result_ = add(target, constant_label);
    found_.resize(lookups_.size() * batch_size);
  }

  /// Moves the matches that may change the e-graph to the front, and counts them.
  Word sift(const Store& store, Word* matches, Word count, Word width) {
    if (!usable_) return count;
    for (std::size_t i = 0; i < lookups_.size(); ++i) {
      Column columns[1 + max_operands];
      const Lookup& lookup = lookups_[i];
      columns[0] = lookup.label_varies ? Column{matches + lookup.label, width} : Column{&lookup.label, 0};
      for (Word k = 0; k < lookup.arity; ++k) columns[1 + k] = column(lookup.operands[k], matches, width);
      Id* const out = found_.data() + i * batch_size;
      switch (lookup.arity) {
        case 1:
          look_up<1>(store, columns, 1, count, out);
          break;
        case 2:
          look_up<2>(store, columns, 2, count, out);
          break;
        default:
          look_up<max_operands>(store, columns, lookup.arity, count, out);
      }
    }
    const Column result = column(result_, matches, width);
    Word kept = 0;
    for (Word i = 0; i < count; ++i) {
      const Word* match = matches + std::size_t{i} * width;
      const Id root = match[root_register];
      if (result[i] == root || (result[i] != none && store.find(result[i]) == store.find(root))) continue;
      for (Word k = 0; k < width; ++k) matches[kept * width + k] = match[k];
      ++kept;
    }
    return kept;
  }

 private:
  // A register of the match, or the result of an earlier look-up.
  struct Source {
    bool is_register;
    Word index;
  };
  struct Lookup {
    bool label_varies;
    Word label;  // or its register
    Word arity;
    Source operands[max_operands];
  };
  struct Column {
    const Word* first;
    std::size_t stride;
    Word operator[](Word row) const { return first[row * stride]; }
  };

  template <class Op, class ConstantLabel>
  Source add(PatternView<Op> pattern, ConstantLabel& constant_label) {
    const auto variable = static_cast<Word>(slot_register(pattern.slot()));
    if (pattern.kind() == PatternKind::operand_variable) return {true, variable};
    Lookup lookup{pattern.is_variable(),
                  pattern.is_variable() ? variable : constant_label(pattern),
                  static_cast<Word>(pattern.operand_count()),
                  {}};
    usable_ &= lookup.label != none;
    for (int i = 0; i < pattern.operand_count(); ++i)
      lookup.operands[i] = add(pattern.operand(i), constant_label);
    lookups_.push_back(lookup);
    return {false, static_cast<Word>(lookups_.size() - 1)};
  }

  Column column(Source source, const Word* matches, Word width) const {
    if (source.is_register) return {matches + source.index, width};
    return {found_.data() + std::size_t{source.index} * batch_size, 1};
  }

  // An operand that was not found is `none`, and so is every node above it.
  template <Word Capacity>
  static void look_up(const Store& store, const Column* columns, Word any_arity, Word count, Id* out) {
    const Word arity = Capacity == max_operands ? any_arity : Capacity;
    Id operands[batch_size][Capacity];
    Word hashes[batch_size];
    for (Word i = 0; i < count; ++i) {
      for (Word k = 0; k < arity; ++k) operands[i][k] = columns[1 + k][i];
      hashes[i] = hash_words(columns[0][i], operands[i], arity);
      store.prefetch(hashes[i]);
    }
    for (Word i = 0; i < count; ++i) out[i] = store.candidate(hashes[i]);
    for (Word i = 0; i < count; ++i)
      out[i] = store.confirm(out[i], {columns[0][i], arity, operands[i], hashes[i]});
  }

  std::vector<Lookup> lookups_;
  std::vector<Id> found_;
  Source result_{};
  bool usable_ = false;
};

}  // namespace isomer::detail::core
