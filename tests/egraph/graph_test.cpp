#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tests/egraph/rules.hpp"

namespace isomer::test {
namespace {

// Congruence closure by its definition, over the nodes of a term.
class NaiveClosure {
 public:
  explicit NaiveClosure(const Term& term) : term_(&term), colour_(term.size()) {
    std::iota(colour_.begin(), colour_.end(), 0);
  }
  bool equal(Id i, Id k) const { return colour_[i] == colour_[k]; }
  void merge(Id i, Id k) { std::ranges::replace(colour_, Id{colour_[i]}, Id{colour_[k]}); }
  void close() {
    for (bool merged = true; std::exchange(merged, false);) {
      for (Id i = 0; i < term_->size(); ++i) {
        for (Id k = 0; k < i; ++k) {
          if (equal(i, k) || !congruent((*term_)[i], (*term_)[k])) continue;
          merge(i, k);
          merged = true;
        }
      }
    }
  }

 private:
  bool congruent(const ENode<Op>& one, const ENode<Op>& other) const {
    return one.op == other.op && std::ranges::equal(one.attributes, other.attributes) &&
           std::ranges::equal(one.operands, other.operands, [&](Id i, Id k) { return equal(i, k); });
  }

  const Term* term_;
  std::vector<Id> colour_;
};

// Canonical operands, no node twice, and each node found again in its own class.
template <class Graph>
bool is_well_formed(Graph& graph) {
  std::set<std::pair<std::string, std::vector<Id>>> seen;
  const std::size_t nodes = graph.node_count();
  bool good = graph.classes().size() == graph.class_count();
  std::size_t listed = 0;
  for (const Id id : graph.classes()) {
    listed += graph.nodes(id).size();
    for (const ENode<Op> node : graph.nodes(id)) {
      for (const Id operand : node.operands) good &= graph.find(operand) == operand;
      seen.emplace(label_text(*node.op, node.attributes),
                   std::vector(node.operands.begin(), node.operands.end()));
      good &= graph.add(node) == id;
    }
  }
  return good && seen.size() == nodes && listed == nodes && graph.node_count() == nodes;
}

TEST_CASE("every rebuild gives exactly the congruence closure") {
  std::mt19937 random(1);
  EGraph<Op> graph;
  for (int trial = 0; trial < 25; ++trial) {
    const Term term = random_term(random, 60);
    graph.clear();
    const std::vector<Id> ids = graph.add(term);
    NaiveClosure oracle(term);
    for (int round = 0; round < 5; ++round) {
      for (int k = 0; k < round; ++k) {
        const auto one = static_cast<Id>(random() % term.size()), other = static_cast<Id>(random() % 20);
        graph.merge(ids[one], ids[other]);
        oracle.merge(one, other);
      }
      graph.rebuild();
      oracle.close();
      int disagreements = 0;
      for (Id i = 0; i < term.size(); ++i) {
        for (Id k = 0; k < i; ++k)
          disagreements += (graph.find(ids[i]) == graph.find(ids[k])) != oracle.equal(i, k);
      }
      REQUIRE(disagreements == 0);
      REQUIRE(is_well_formed(graph));
    }
  }
}

TEST_CASE("the hash table finds its keys through growth and erasure, however they collide") {
  std::mt19937 random(9);
  detail::core::HashIndex table;
  std::map<Id, Id> hashes;
  for (Id key = 0; key < 3000; ++key) {
    // Some crowd round the table's end, where a run wraps.
    hashes[key] = static_cast<Id>(key % 8 == 0 ? random() % 16 - 8 : random());
    table.insert(hashes[key], key);
    if (const auto old = hashes.find(static_cast<Id>(random() % (2 * key + 1))); old != hashes.end()) {
      table.erase(old->second, old->first);
      REQUIRE(table.find(old->second, [&](Id other) { return other == old->first; }) == detail::core::none);
      hashes.erase(old);
    }
  }
  CHECK(table.size() == hashes.size());
  CHECK(std::ranges::all_of(hashes, [&](const auto& entry) {
    return table.find(entry.second, [&](Id other) { return other == entry.first; }) == entry.first;
  }));
}

TEST_CASE("a copy of an e-graph goes its own way") {
  EGraph<Op> graph;
  graph.add(a() + b());
  EGraph<Op> copy = graph;
  CHECK(saturate(copy, rule_set<commute>()).nodes == 4);
  CHECK(graph.node_count() == 3);
}

// The value of each class with a, b, c = 2, 3, 4, if all its nodes agree on one.
template <class Graph>
std::optional<std::map<Id, std::int64_t>> class_values(const Graph& graph) {
  std::map<Id, std::int64_t> values;
  for (bool complete = false; !std::exchange(complete, true);) {
    for (const Id id : graph.classes()) {
      for (const ENode<Op> node : graph.nodes(id)) {
        std::vector<std::int64_t> in;
        for (const Id operand : node.operands) {
          if (values.contains(operand)) in.push_back(values[operand]);
        }
        if (in.size() != node.operands.size()) {
          complete = false;
          continue;
        }
        const bool is_input = node.op->name.size() == 1;
        const std::int64_t value =
            is_input ? node.op->name[0] - 'a' + 2 : compute(*node.op, in, node.attributes);
        if (values.try_emplace(id, value).first->second != value) return std::nullopt;
      }
    }
  }
  return values;
}

TEST_CASE("runs leave a well-formed e-graph of equal terms, with its analysis at a fixed point") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 30; ++trial) {
    EGraph<Op, Fold> graph;
    graph.add(random_term(random, 12));
    const RuleSet<Op> rules = random_subset(random, syntactic_rules(), 12) + rule_set<by_known, plus_zero>();
    saturate(graph, rules, {.node_limit = 100 + random() % 400, .iteration_limit = 6});
    REQUIRE(is_well_formed(graph));
    const auto values = class_values(graph);
    REQUIRE(values);
    int faults = 0;
    for (const Id id : graph.classes()) {
      bool has_number = false;
      for (const ENode<Op> node : graph.nodes(id)) {
        std::vector<Fold::Data> facts;
        for (const Id operand : node.operands) facts.push_back(graph.data(operand));
        const Fold::Data fact = Fold::make(*node.op, facts, node.attributes);
        faults += fact && (fact != graph.data(id) || fact != values->at(id));
        has_number |= node.op == &number;
      }
      faults += has_number != graph.data(id).has_value();
    }
    REQUIRE(faults == 0);
  }
}

TEST_CASE("a fact travels upward, whichever class survives the merge") {
  for (const bool number_first : {false, true}) {
    EGraph<Op, Fold> graph;
    if (number_first) graph.add(number(2));
    const Id top = graph.add(neg(a() * (a() + number(1))));
    CHECK(!graph.data(top));
    graph.merge(graph.add(a), graph.add(number(2)));
    graph.rebuild();
    CHECK(graph.data(top) == 4);
    CHECK(graph.find(top) == graph.add(number(4)));
  }
}

TEST_CASE("misuse is an error that names its cause") {
  EGraph<Op> graph;
  const Id id = graph.add(a);
  CHECK_THROWS_WITH(graph.add(add, {id}), "wrong number of operands or attributes for add");
  CHECK_THROWS_WITH(graph.add(neg, {7}), "no such e-class: 7");
  CHECK_THROWS_WITH(graph.add(neg(x)), "a term cannot refer to the pattern or variable x");
  CHECK_THROWS_WITH(graph.nodes(id), "the e-graph has changed: call rebuild() first");
  CHECK_THROWS_WITH(graph.enable_explanations(), "enable explanations before adding to the e-graph");
  CHECK_THROWS_WITH(explain(graph, to_term(a()), to_term(a())), "explain() needs enable_explanations()");
  CHECK_THROWS_WITH(Term().add({&neg, {&id, 1}, {}}), "a term's operand must precede its user");
  graph.add(a() + b());
  CHECK_THROWS_WITH(saturate(graph, rule_set<plus_zero>()), doctest::Contains("the analysis has no data"));
}

TEST_CASE("attributes are interned by identity") {
  static constexpr Symbol<double> real{"real", 0, 1};
  EGraph<Symbol<double>> graph;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK(graph.add(real, {}, {nan}) == graph.add(real, {}, {nan}));
  CHECK(graph.add(real, {}, {0.0}) != graph.add(real, {}, {-0.0}));
}

TEST_CASE("extraction finds the least cost, and a term of the class that has it") {
  const auto weigh = [](const ENode<Op>& node, std::span<const double> operands) {
    return std::accumulate(operands.begin(), operands.end(), static_cast<double>(node.op->name[0] % 7));
  };
  std::mt19937 random(3);
  for (int trial = 0; trial < 20; ++trial) {
    EGraph<Op> graph;
    const std::vector<Id> roots = graph.add(random_term(random, 12));
    saturate(graph, random_subset(random, syntactic_rules(), 12), {.node_limit = 300});
    const Extractor extractor(graph, weigh);
    int cheaper_nodes = 0;
    for (const Id id : graph.classes()) {
      for (const ENode<Op> node : graph.nodes(id)) {
        std::vector<double> costs;
        for (const Id operand : node.operands) costs.push_back(extractor.cost(operand));
        cheaper_nodes += weigh(node, costs) < extractor.cost(id);
      }
    }
    CHECK(cheaper_nodes == 0);

    const Term term = extractor.term(roots);
    std::vector<double> totals;
    for (Id i = 0; i < term.size(); ++i) {
      std::vector<double> costs;
      for (const Id operand : term[i].operands) costs.push_back(totals[operand]);
      totals.push_back(weigh(term[i], costs));
    }
    const std::vector<Id> again = graph.add(term);
    for (std::size_t i = 0; i < roots.size(); ++i) {
      CHECK(again[i] == graph.find(roots[i]));
      CHECK(totals[term.roots[i]] == extractor.cost(roots[i]));
    }
  }
}

TEST_CASE("extraction ends on a cycle that a cost function would rather follow") {
  EGraph<Op> graph;
  const Id root = graph.add(a() + b());
  saturate(graph, rule_set<grow>());
  const auto reward = [](const auto& node, std::span<const double> operands) {
    return -TreeSize{}(node, operands) - 9;
  };
  const auto no_number = [](const auto&, auto) { return std::nan(""); };
  CHECK(graph.add(Extractor(graph, reward).term(root)).front() == graph.find(root));
  CHECK(graph.add(Extractor(graph, no_number).term(root)).front() == graph.find(root));
}

TEST_CASE("extraction and explanation keep sharing, at any depth") {
  EGraph<Op> graph;
  graph.enable_explanations();
  Term tower = to_term(a() * number(1));
  for (int level = 0; level < 20'000; ++level) {
    const Id operands[] = {tower.size() - 1, tower.size() - 1};
    tower.roots = {tower.add({&add, operands, {}})};
  }
  const Id root = graph.add(tower).front();
  saturate(graph, rule_set<times_one>());
  const Term simple = Extractor(graph).term(root);
  CHECK(simple.size() == 20'001);
  CHECK(explain(graph, tower, simple).value().size() == 1);
}

std::string chain(EGraph<Op>& graph, const Pattern<Op>& from, const Pattern<Op>& to) {
  const auto steps = explain(graph, to_term(from), to_term(to));
  if (!steps) return "not equal";
  std::string text;
  for (const RuleUse<Op>& use : *steps) {
    text.append(use.direction == Direction::forward ? "+" : "-")
        .append(use.rule ? use.rule->name() : "merge");
  }
  return text;
}

TEST_CASE("an explanation gives the rules in order and with their direction") {
  EGraph<Op> graph;
  graph.enable_explanations();
  constexpr auto start = neg(a() * number(1) + a());
  graph.add(start);
  graph.add(b() + c());
  saturate(graph, rule_set<times_one, twice>());
  CHECK(chain(graph, start, neg(scale(a(), 2))) == "+times-one+twice");
  CHECK(chain(graph, neg(scale(a(), 2)), start) == "-twice-times-one");
  CHECK(chain(graph, start, start).empty());
  CHECK(chain(graph, start, b() + c()) == "not equal");
  graph.merge(graph.add(b), graph.add(c));
  CHECK(chain(graph, neg(b()), neg(c())) == "+merge");
}

template <int From, int To>
constexpr auto hop = rule("hop", number(From)).to(number(To));

TEST_CASE("each step of an explanation starts where the last one ended") {
  std::mt19937 random(4);
  const auto hops =
      rule_set<hop<0, 1>, hop<2, 1>, hop<2, 3>, hop<4, 3>, hop<4, 5>, hop<6, 5>, hop<6, 7>, hop<7, 2>>();
  for (int trial = 0; trial < 20; ++trial) {
    EGraph<Op> graph;
    graph.enable_explanations();
    for (std::int64_t i = 0; i < 8; ++i) graph.add(number, {}, {i});
    saturate(graph, random_subset(random, hops, hops.size()));
    auto here = static_cast<std::int64_t>(random() % 8);
    const auto goal = static_cast<std::int64_t>(random() % 8);
    const auto steps = explain(graph, to_term(neg(number(here))), to_term(neg(number(goal)))).value();
    for (const RuleUse<Op>& use : steps) {
      REQUIRE(use.rule->source(use.direction).attribute(0).integer() == here);
      here = use.rule->target(use.direction).attribute(0).integer();
    }
    CHECK(here == goal);
  }
}

TEST_CASE("terms have an explanation exactly when the e-graph holds them equal") {
  std::mt19937 random(5);
  EGraph<Op, Fold> graph;
  graph.enable_explanations();
  int explained = 0;
  for (int trial = 0; trial < 25; ++trial) {
    graph.clear();
    Term original = random_term(random, 10);
    const std::vector<Id> roots = graph.add(original);
    saturate(graph, random_subset(random, syntactic_rules(), 14) + rule_set<by_known>(), {.node_limit = 150});
    const Extractor extractor(graph, [](const ENode<Op>& node, std::span<const double> operands) {
      return TreeSize{}(node, operands) + (node.created_by.rule != nullptr ? 0 : 100);
    });
    const auto steps = explain(graph, original, extractor.term(roots));
    REQUIRE(steps);
    explained += !steps->empty();
    original.roots = {9};
    const Id other = roots[random() % roots.size()];
    CHECK(explain(graph, original, extractor.term(other)).has_value() ==
          (graph.find(roots[9]) == graph.find(other)));
  }
  CHECK(explained > 15);
}

}  // namespace
}  // namespace isomer::test
