// A snapshot of the e-graph laid out for matching. Rules read it while they change the store, so matches
// can be applied as they are found.
#pragma once

#include <span>
#include <vector>

#include "isomer/egraph/labels.hpp"
#include "isomer/egraph/store.hpp"

namespace isomer::detail::core {

// Adjacent rows of one operator: all of them, or those of one class. Bounds are word offsets.
struct Group {
  const void* op;
  Word arity;
  Word begin;
  Word first_old;  // within a class, fresh rows come first
  Word end;
};

// Rows are copies of records, sorted by operator, then class, then freshness.
class Index {
 public:
  const Word* rows() const { return rows_.data(); }
  std::span<const Id> classes() const { return classes_; }
  OperatorMask operators_present() const { return present_; }
  OperatorMask operators_with_fresh_rows() const { return fresh_; }
  /// One group for each operator, by its number in the LabelTable.
  std::span<const Group> tables() const { return tables_; }
  std::span<const Group> groups(Id id) const {
    return {groups_.data() + first_group_[id], groups_.data() + first_group_[id + 1]};
  }

  /// The store must be repaired. Its records stop being fresh.
  void build(Store& store, const LabelTable& labels) {
    sort_by_class(store, labels);
    classes_.clear();
    groups_.resize(0);
    Word begin = 0;
    for (Id id = 0; id < store.id_count(); ++id) {
      const Word end = first_group_[id];
      first_group_[id] = static_cast<Word>(groups_.size());
      if (begin == end) continue;
      classes_.push_back(id);
      add_class(store, labels, {by_class_.data() + begin, by_class_.data() + end});
      begin = end;
    }
    first_group_.back() = static_cast<Word>(groups_.size());
  }

  void clear() {
    classes_.clear();
    tables_.clear();
    first_group_.clear();
    present_ = fresh_ = 0;
  }

 private:
  // A counting sort, which leaves each class's end in first_group_ and makes room for each table.
  void sort_by_class(const Store& store, const LabelTable& labels) {
    first_group_.assign(store.id_count() + std::size_t{1}, 0);
    tables_.clear();
    for (const auto& op : labels.operators()) tables_.push_back({op.address, op.arity, 0, 0, 0});
    store.for_each([&](const Word* node) {
      ++first_group_[node[record::eclass] + 1];
      tables_[labels.operator_number(node[record::label])].end += record::size(node);
    });
    for (Id id = 0; id < store.id_count(); ++id) first_group_[id + 1] += first_group_[id];
    by_class_.resize(store.node_count());
    store.for_each(
        [&](const Word* node) { by_class_[first_group_[node[record::eclass]]++] = store.offset_of(node); });

    Word words = 0;
    present_ = fresh_ = 0;
    for (std::size_t op = 0; op < tables_.size(); ++op) {
      const Word size = tables_[op].end;
      if (size != 0) present_ |= labels.operators()[op].bit;
      tables_[op].begin = tables_[op].first_old = tables_[op].end = words;
      words += size;
    }
    rows_.resize(words);
    open_group_.assign(tables_.size(), none);
  }

  void add_class(Store& store, const LabelTable& labels, std::span<const Word> members) {
    const auto first = static_cast<Word>(groups_.size());
    // Size the groups first. Fresh rows then fill each from the front, and old rows from the back.
    for (const Word offset : members) {
      const Word* node = store.at(offset);
      const Word op = labels.operator_number(node[record::label]);
      Group& table = tables_[op];
      if (open_group_[op] == none || open_group_[op] < first) {
        open_group_[op] = static_cast<Word>(groups_.size());
        *groups_.extend(1) = {table.op, table.arity, table.end, table.end, table.end};
      }
      groups_[open_group_[op]].end = table.first_old = table.end += record::size(node);
    }
    for (const Word offset : members) {
      Word* node = store.at(offset);
      const Word op = labels.operator_number(node[record::label]);
      const Word size = record::size(node);
      const bool fresh = (node[record::state] & record::fresh) != 0;
      fresh_ |= fresh ? labels.operators()[op].bit : 0;
      Word& front = groups_[open_group_[op]].first_old;
      Word* row = rows_.data() + (fresh ? (front += size) - size : tables_[op].first_old -= size);
      for (Word i = 0; i < size; ++i) row[i] = node[i];
      node[record::state] &= ~record::fresh;
    }
  }

  Buffer<Word> rows_;
  std::vector<Group> tables_;
  Buffer<Group> groups_;
  std::vector<Word> first_group_;  // by id
  std::vector<Id> classes_;
  OperatorMask present_ = 0;
  OperatorMask fresh_ = 0;
  Buffer<Word> by_class_;         // scratch: record offsets
  std::vector<Word> open_group_;  // scratch: each operator's latest group
};

}  // namespace isomer::detail::core
