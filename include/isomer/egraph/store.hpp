// The nodes of an e-graph as flat records, with their hash-cons and union-find. Knows no language.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "isomer/egraph/hash_index.hpp"
#include "isomer/egraph/tree.hpp"

namespace isomer::detail::core {

// A record is the words [label, class, state, operands...].
namespace record {

inline constexpr Word label = 0, eclass = 1, state = 2, operands = 3;

// The state packs the arity, two flags, and the number of the rule that made the node.
inline constexpr Word arity_mask = 7;
inline constexpr Word fresh = 8;  // new or changed since the last index, so it may take part in new matches
inline constexpr Word dead = 16;  // congruent to another record, and awaiting compaction
inline constexpr int origin_shift = 5;
static_assert(max_operands <= arity_mask);

inline Word arity(const Word* node) { return node[state] & arity_mask; }
inline Word size(const Word* node) { return operands + arity(node); }
inline Word origin(const Word* node) { return node[state] >> origin_shift; }
inline Word hash(const Word* node) { return hash_words(node[label], node + operands, arity(node)); }

}  // namespace record

// A node that may or may not be in the store.
struct Key {
  Word label;
  Word arity;
  const Id* operands;
  Word hash = hash_words(label, operands, arity);
};

class Store {
 public:
  struct Mark {
    Word words;
    Id ids;
  };

  std::size_t node_count() const { return node_count_; }
  std::size_t class_count() const { return class_count_; }
  Id id_count() const { return static_cast<Id>(parents_.size()); }

  Id find(Id id) const {
    while (parents_[id] != id) id = parents_[id];
    return id;
  }
  Id find(Id id) {
    while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
    return id;
  }

  Id new_class() {
    const Id id = id_count();
    parents_.push_back(id);
    ++class_count_;
    return id;
  }

  /// Joins two distinct roots. The older survives: it has more users, which then need no repair.
  Id unite(Id a, Id b) {
    if (b < a) std::swap(a, b);
    parents_[b] = a;
    --class_count_;
    needs_repair_ = true;
    return a;
  }

  /// The class of a node, which may no longer be a root, or `none`.
  [[gnu::always_inline]] Id lookup(const Key& key) const {
    const Word* const words = words_.data();
    const Word offset = table_.find(key.hash, [&](Word candidate) {
      const Word* node = words + candidate;
      return node[record::label] == key.label && same_words(node + record::operands, key.operands, key.arity);
    });
    return offset == none ? none : words[offset + record::eclass];
  }
  void prefetch(Word hash) const { table_.prefetch(hash); }

  void insert(const Key& key, Id eclass, Word origin) {
    if (words_.size() - used_ < record::operands + max_operands) grow();
    Word* node = words_.data() + used_;
    node[record::label] = key.label;
    node[record::eclass] = eclass;
    node[record::state] = key.arity | record::fresh | origin << record::origin_shift;
    for (Word i = 0; i < key.arity; ++i) node[record::operands + i] = key.operands[i];
    table_.insert(key.hash, used_);
    used_ += record::operands + key.arity;
    ++node_count_;
  }

  Mark mark() const { return {used_, id_count()}; }

  /// Forgets the nodes and classes made since `mark`. Nothing may have been united in between.
  void roll_back(Mark mark) {
    for (Word offset = mark.words; offset != used_; offset += record::size(&words_[offset])) {
      table_.erase(record::hash(&words_[offset]), offset);
      --node_count_;
    }
    used_ = mark.words;
    class_count_ -= id_count() - mark.ids;
    parents_.resize(mark.ids);
  }

  bool needs_repair() const { return needs_repair_; }

  /// Makes every record canonical and unique, calling `merge` with the classes of congruent ones.
  /// Operands mostly precede their users, so a few sweeps do what parent lists would.
  template <class Merge>
  void repair(Merge merge) {
    while (needs_repair_) {
      needs_repair_ = false;
      for_each([&](Word* node) { repair_record(node, merge); });
      if (dead_words_ > used_ / 4) compact();
    }
  }

  /// Visits the live records, oldest first.
  template <class Visit>
  void for_each(Visit visit) {
    visit_live(words_.data(), used_, visit);
  }
  template <class Visit>
  void for_each(Visit visit) const {
    visit_live(words_.data(), used_, visit);
  }
  Word offset_of(const Word* node) const { return static_cast<Word>(node - words_.data()); }
  Word* at(Word offset) { return words_.data() + offset; }
  const Word* at(Word offset) const { return words_.data() + offset; }

  void clear() {
    parents_.clear();
    table_.clear();
    used_ = dead_words_ = 0;
    node_count_ = class_count_ = 0;
    needs_repair_ = false;
  }

 private:
  template <class W, class Visit>
  static void visit_live(W* words, Word count, Visit& visit) {
    for (W *node = words, *end = words + count; node != end;) {
      const Word size = record::size(node);
      if ((node[record::state] & record::dead) == 0) visit(node);
      node += size;
    }
  }

  template <class Merge>
  void repair_record(Word* node, Merge& merge) {
    Id* const operands = node + record::operands;
    const Word arity = record::arity(node);
    bool stale = false;
    for (Word i = 0; i < arity; ++i) stale |= parents_[operands[i]] != operands[i];
    if (stale) {
      table_.erase(record::hash(node), offset_of(node));
      for (Word i = 0; i < arity; ++i) operands[i] = find(operands[i]);
      const Key key{node[record::label], arity, operands};
      if (const Id twin = lookup(key); twin != none) {
        node[record::state] |= record::dead;
        dead_words_ += record::size(node);
        --node_count_;
        merge(twin, node[record::eclass]);
        return;
      }
      table_.insert(key.hash, offset_of(node));
    }
    if (stale || parents_[node[record::eclass]] != node[record::eclass]) {
      node[record::eclass] = find(node[record::eclass]);
      node[record::state] |= record::fresh;
    }
  }

  void compact() {
    table_.clear(node_count_);
    Word kept = 0;
    for_each([&](const Word* node) {
      const Word size = record::size(node);
      table_.insert(record::hash(node), kept);
      for (Word i = 0; i < size; ++i) words_[kept++] = node[i];
    });
    used_ = kept;
    dead_words_ = 0;
  }

  [[gnu::noinline]] void grow() {
    const std::size_t size = std::max<std::size_t>(1024, words_.size() + words_.size() / 2);
    if (size >= none) throw std::length_error("the e-graph has outgrown its 32-bit offsets");
    words_.resize(size);
  }

  std::vector<Word> words_;
  Word used_ = 0;
  Word dead_words_ = 0;
  std::vector<Id> parents_;
  HashIndex table_;
  std::size_t node_count_ = 0;
  std::size_t class_count_ = 0;
  bool needs_repair_ = false;
};

}  // namespace isomer::detail::core
