// The nodes of an e-graph as flat records, with their hash-cons and union-find. Knows no language.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <utility>

#include "isomer/egraph/buffer.hpp"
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
    *parents_.extend(1) = id;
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
    const Word offset = table_.find(key.hash, [&](Word candidate) { return holds(candidate, key); });
    return offset == none ? none : at(offset)[record::eclass];
  }

  // A look-up in three stages, each of which starts loading what the next one reads. It tries only the
  // first record with the key's hash, so on rare occasions it misses a node that is there.
  void prefetch(Word hash) const { table_.prefetch(hash); }
  [[gnu::always_inline]] Word candidate(Word hash) const {
    const Word offset = table_.find(hash, [](Word) { return true; });
    if (offset != none) __builtin_prefetch(at(offset));
    return offset;
  }
  [[gnu::always_inline]] Id confirm(Word candidate, const Key& key) const {
    return candidate != none && holds(candidate, key) ? at(candidate)[record::eclass] : none;
  }

  void insert(const Key& key, Id eclass, Word origin) {
    if (words_.size() > most_words) throw std::length_error("the e-graph has outgrown its 32-bit offsets");
    Word* const node = words_.extend(record::operands + key.arity);
    node[record::label] = key.label;
    node[record::eclass] = eclass;
    node[record::state] = key.arity | record::fresh | origin << record::origin_shift;
    for (Word i = 0; i < key.arity; ++i) node[record::operands + i] = key.operands[i];
    table_.insert(key.hash, offset_of(node));
    ++node_count_;
  }

  Mark mark() const { return {word_count(), id_count()}; }

  /// Forgets the nodes and classes made since `mark`. Nothing may have been united in between.
  void roll_back(Mark mark) {
    for (Word offset = mark.words; offset != word_count(); offset += record::size(&words_[offset])) {
      table_.erase(record::hash(&words_[offset]), offset);
      --node_count_;
    }
    words_.resize(mark.words);
    class_count_ -= id_count() - mark.ids;
    parents_.resize(mark.ids);
  }

  bool needs_repair() const { return needs_repair_; }

  /// Makes every record canonical and unique, calling `merge` with the classes of congruent ones.
  /// Operands mostly precede their users, so a few sweeps do what parent lists would.
  template <class Merge>
  [[gnu::noinline]] void repair(Merge merge) {
    while (needs_repair_) {
      needs_repair_ = false;
      const Word* ahead = words_.data();
      for_each([&](Word* node) {
        if (node_count_ > fits_in_cache) ahead = prefetch_repairs(ahead, node);
        repair_record(node, merge);
      });
      if (table_.size() > node_count_ + node_count_ / 2) compact();
    }
  }

  /// Visits the live records, oldest first.
  template <class Visit>
  void for_each(Visit visit) {
    visit_live(words_.data(), word_count(), visit);
  }
  template <class Visit>
  void for_each(Visit visit) const {
    visit_live(words_.data(), word_count(), visit);
  }
  Word offset_of(const Word* node) const { return static_cast<Word>(node - words_.data()); }
  Word* at(Word offset) { return words_.data() + offset; }
  const Word* at(Word offset) const { return words_.data() + offset; }

  void clear() {
    words_.resize(0);
    parents_.resize(0);
    table_.clear();
    node_count_ = class_count_ = 0;
    needs_repair_ = false;
  }

 private:
  static constexpr std::size_t most_words = std::size_t{1} << 31;
  static constexpr std::size_t fits_in_cache = 8192;

  Word word_count() const { return static_cast<Word>(words_.size()); }

  [[gnu::always_inline]] bool holds(Word offset, const Key& key) const {
    return at(offset)[record::label] == key.label &&
           same_words(at(offset) + record::operands, key.operands, key.arity);
  }

  template <class W, class Visit>
  static void visit_live(W* words, Word count, Visit& visit) {
    for (W *node = words, *end = words + count; node != end;) {
      const Word size = record::size(node);
      if ((node[record::state] & record::dead) == 0) visit(node);
      node += size;
    }
  }

  // Writes the roots of a record's operands, and returns whether any differs from its operand.
  [[gnu::always_inline]] bool find_operands(const Word* node, Id* roots) {
    bool stale = false;
    for (Word i = 0; i < record::arity(node); ++i) {
      roots[i] = find(node[record::operands + i]);
      stale |= roots[i] != node[record::operands + i];
    }
    return stale;
  }

  const Word* prefetch_repairs(const Word* ahead, const Word* node) {
    const Word* const end = at(std::min(offset_of(node) + 128, word_count()));
    for (Id roots[max_operands] = {}; ahead < end; ahead += record::size(ahead)) {
      if (find_operands(ahead, roots))
        prefetch(hash_words(ahead[record::label], roots, record::arity(ahead)));
    }
    return ahead;
  }

  // A record's entry under its old hash stays until compaction. It misleads nobody: a look-up compares the
  // record itself, and a dead one keeps an operand that is no root.
  template <class Merge>
  [[gnu::always_inline]] void repair_record(Word* node, Merge& merge) {
    Id roots[max_operands] = {};
    const bool stale = find_operands(node, roots);
    if (stale) {
      const Key key{node[record::label], record::arity(node), roots};
      if (const Id twin = lookup(key); twin != none) {
        node[record::state] |= record::dead;
        --node_count_;
        merge(twin, node[record::eclass]);
        return;
      }
      for (Word i = 0; i < key.arity; ++i) node[record::operands + i] = roots[i];
      table_.insert(key.hash, offset_of(node));
    }
    if (stale || parents_[node[record::eclass]] != node[record::eclass]) {
      node[record::eclass] = find(node[record::eclass]);
      node[record::state] |= record::fresh;
    }
  }

  [[gnu::noinline]] void compact() {
    Word kept = 0;
    for_each([&](const Word* node) {
      for (Word i = 0, size = record::size(node); i < size; ++i) words_[kept++] = node[i];
    });
    words_.resize(kept);
    table_.clear(node_count_);
    for_each([&](const Word* node) { table_.insert(record::hash(node), offset_of(node)); });
  }

  Buffer<Word> words_;
  Buffer<Id> parents_;
  HashIndex table_;
  std::size_t node_count_ = 0;
  std::size_t class_count_ = 0;
  bool needs_repair_ = false;
};

}  // namespace isomer::detail::core
