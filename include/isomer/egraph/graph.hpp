// The e-graph: a set of terms, with the equalities between them.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "isomer/egraph/engine.hpp"

namespace isomer {
namespace detail::core {

// The nodes of one class: the rows of its groups, one group after another.
template <class Engine>
class ClassNodes {
 public:
  class Iterator {
   public:
    using difference_type = std::ptrdiff_t;
    using value_type = decltype(std::declval<const Engine&>().view(nullptr));

    Iterator() = default;
    Iterator(const Engine* engine, const Group* group) : engine_(engine), group_(group) {}

    value_type operator*() const { return engine_->view(engine_->index.rows() + group_->begin + offset_); }
    Iterator& operator++() {
      offset_ += record::operands + group_->arity;
      if (group_->begin + offset_ == group_->end) *this = Iterator(engine_, group_ + 1);
      return *this;
    }
    Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
    friend bool operator==(const Iterator&, const Iterator&) = default;

   private:
    const Engine* engine_ = nullptr;
    const Group* group_ = nullptr;
    Word offset_ = 0;
  };

  ClassNodes(const Engine& engine, std::span<const Group> groups) : engine_(&engine), groups_(groups) {}

  Iterator begin() const { return {engine_, groups_.data()}; }
  Iterator end() const { return {engine_, groups_.data() + groups_.size()}; }
  std::size_t size() const {
    std::size_t count = 0;
    for (const Group& group : groups_) count += (group.end - group.begin) / (record::operands + group.arity);
    return count;
  }

 private:
  const Engine* engine_;
  std::span<const Group> groups_;
};

}  // namespace detail::core

template <Language Op, class Analysis = NoAnalysis>
class EGraph {
  // Not a constraint, so that an analysis can name its EGraph while it is still incomplete.
  static_assert(AnalysisOf<Analysis, Op>, "an analysis needs a type Data and make(op, operands, attributes)");
  using Engine = detail::core::Engine<Op, Analysis>;

 public:
  using Operator = Op;
  using Value = typename Op::Value;
  using Data = typename Analysis::Data;

  explicit EGraph(Analysis analysis = {}) : engine_(std::move(analysis), modifies()) {}

  /// Keeps the journal that explain() needs, also after clear(). The e-graph must be empty.
  void enable_explanations() {
    if (node_count() != 0) throw std::logic_error("enable explanations before adding to the e-graph");
    engine_.journal.enabled = true;
  }

  /// The class of a node, which is added if new; nothing if the analysis rejects it.
  std::optional<Id> try_add(const ENode<Op>& node) {
    detail::core::check_arity(node);
    Id operands[max_operands] = {};
    const auto arity = static_cast<detail::core::Word>(node.operands.size());
    for (detail::core::Word i = 0; i < arity; ++i) operands[i] = find(node.operands[i]);
    const auto mark = engine_.mark();
    for (detail::core::Word i = 0; i < arity; ++i) engine_.journal.push(operands[i]);
    const Id id = engine_.add({engine_.intern(node), arity, operands}, 0);
    if (id != mark.store.ids) engine_.roll_back(mark);
    return id == detail::core::none ? std::nullopt : std::optional(find(id));
  }

  /// As try_add(), but throws std::invalid_argument on rejection.
  Id add(const ENode<Op>& node) {
    if (const std::optional<Id> id = try_add(node)) return *id;
    throw std::invalid_argument("the analysis rejects this " + std::string(node.op->name));
  }
  Id add(const Op& op, std::initializer_list<Id> operands = {},
         std::initializer_list<Value> attributes = {}) {
    return add(ENode<Op>{&op, operands, attributes});
  }
  /// Adds a pattern without variables.
  Id add(const Pattern<Op>& pattern) { return add(to_term(pattern)).front(); }
  /// The classes of the term's roots.
  std::vector<Id> add(const TermGraph<Op>& term) {
    std::vector<Id> classes(term.size());
    for (Id i = 0; i < term.size(); ++i) {
      ENode<Op> node = term[i];
      Id operands[max_operands] = {};
      for (std::size_t k = 0; k < node.operands.size(); ++k) operands[k] = classes[node.operands[k]];
      node.operands = {operands, node.operands.size()};
      classes[i] = add(node);
    }
    std::vector<Id> roots;
    for (const Id root : term.roots) roots.push_back(classes.at(root));
    return roots;
  }

  /// Declares two classes equal. False if they already were, or if the analysis forbids it.
  bool merge(Id a, Id b) {
    if (engine_.merge(find(a), find(b)) != detail::core::Outcome::changed) return false;
    engine_.journal.push(a);
    engine_.journal.push(b);
    engine_.journal.equate(0);
    return true;
  }

  /// Draws the consequences of earlier additions and merges. A run does this itself.
  void rebuild() {
    engine_.rebuild([&]([[maybe_unused]] Id id) {
      if constexpr (modifies()) engine_.analysis.modify(*this, id);
    });
  }

  /// Empties the e-graph and keeps its storage.
  void clear() { engine_.clear(); }

  /// The one id that stands for all the ids of a class.
  Id find(Id id) const {
    if (id >= id_count()) throw std::out_of_range("no such e-class: " + std::to_string(id));
    return engine_.store.find(id);
  }
  const Data& data(Id id) const { return engine_.data(find(id)); }
  Analysis& analysis() { return engine_.analysis; }
  const Analysis& analysis() const { return engine_.analysis; }

  std::size_t node_count() const { return engine_.store.node_count(); }
  std::size_t class_count() const { return engine_.store.class_count(); }
  /// Every id is less than this: the size for a table by class.
  Id id_count() const { return engine_.store.id_count(); }

  /// The classes, oldest first. Like nodes(), this needs a rebuilt e-graph.
  std::span<const Id> classes() const { return index().classes(); }
  /// A range of the ENodes of a class. Their operands are as find() gives them.
  detail::core::ClassNodes<Engine> nodes(Id id) const { return {engine_, index().groups(find(id))}; }

 private:
  template <class Graph>
  friend auto& detail::core::engine_of(Graph&);

  static constexpr bool modifies() {
    return requires(Analysis& analysis, EGraph& graph) { analysis.modify(graph, Id{}); };
  }

  const detail::core::Index& index() const {
    if (!engine_.is_rebuilt()) throw std::logic_error("the e-graph has changed: call rebuild() first");
    return engine_.index;
  }

  Engine engine_;
};

}  // namespace isomer
