#pragma once

// What makes two reduced failures the same bug, and what to call it.

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/support/gist.hpp"
#include "isomer/impl/triage/cause.hpp"
#include "isomer/impl/triage/examiner.hpp"
#include "isomer/impl/triage/operator_groups.hpp"

namespace isomer::detail {

inline std::string message_key(std::string_view message) { return cat("error ", gist_of(message)); }
inline std::string message_key(const Verdict& verdict) { return message_key(verdict.outcome.message); }

/// A compiler that takes every quantiser's scale to be positive does so in many passes.
inline std::string odd_scale_key(Fault fault) { return cat(name_of(fault), " scale not positive"); }

/// What a compiler said as it aborted on purpose; empty for any other crash.
inline std::string last_words_in(std::string_view message) {
  const std::size_t start = std::min(message.find("LLVM ERROR:"), message.find("Check failed:"));
  return start == std::string_view::npos ? "" : gist_of(message.substr(start));
}

/// Whether a smaller trial's failure can be the same bug.
inline bool is_alike(const Verdict& a, const Verdict& b) {
  if (a.fault != b.fault || a.outcome.changed_input != b.outcome.changed_input) return false;
  return a.fault == Fault::error ? message_key(a) == message_key(b)
                                 : a.agreement.difference == b.agreement.difference;
}

/// Whether a reduced trial's integers are wrong by no more than a passage through floats of their width
/// explains.
inline bool looks_rounded(const Trial& trial, const Evaluation& expected, const Verdict& verdict) {
  if (verdict.fault != Fault::wrong_result || verdict.agreement.difference != Difference::value ||
      expected.outputs.size() != 1)
    return false;
  const Tensor& actual = verdict.outcome.outputs.front();
  if (!DTypes{DType::i32, DType::u32, DType::i64, DType::u64}.contains(actual.dtype())) return false;
  const bool is_narrow = facts(actual.dtype()).digits <= 32;
  double largest = 0;
  const auto consider = [&](const Numbers& values) {
    for (const Number& x : flat(values)) largest = std::max(largest, x.is_float() ? 0 : std::abs(x.centre()));
  };
  for (const Tensor& input : trial.inputs) consider(to_numbers(input));
  consider(expected.outputs.front());
  // A few units in the last place. What is rounded up past the largest integer comes back as the smallest.
  const double slack = std::ldexp(largest, is_narrow ? -21 : -50);
  const double period = std::ldexp(1, is_narrow ? 32 : 64);
  for (std::int64_t i = 0; const Number& x : flat(expected.outputs.front())) {
    const double gap = x.centre() - static_cast<double>(actual.integer(i++));
    if (std::abs(std::remainder(gap, period)) > slack) return false;
  }
  return slack >= 8;
}

/// Elementwise operators tend to share a code generator, and so do those that accumulate.
inline std::string_view class_of(const Graph& graph) {
  const auto is_elementwise = [](const Node& node) { return node.is_leaf() || node.op->is_elementwise(); };
  return std::ranges::all_of(graph.nodes(), is_elementwise) ? "elementwise" : "reduction";
}

struct Signature {
  const Graph& graph;
  const Verdict& verdict;
  NodeId suspect;
  bool baseline_fails;
  std::string_view pass = {};
  bool rounded = false;
  Spellings spellings = {};  ///< Those that the failure needs.
};

/// A hang is too slow to reduce far. In a graph with a loop, that is the likeliest place.
inline const Node* endless_loop(const Graph& graph, Fault fault) {
  const auto loop = std::ranges::find(graph.nodes(), &ops::affine_loop, &Node::op);
  return fault == Fault::hang && loop != graph.nodes().end() ? &*loop : nullptr;
}

inline std::vector<std::string> keys_of(const Signature& signature) {
  const Graph& graph = signature.graph;
  const Fault fault = signature.verdict.fault;
  const Node& blamed = graph[signature.suspect];
  const std::string suspect =
      blamed.is(ops::gradient) ? "gradient of " + kernel_of(graph[blamed.operands[0]]) : kernel_of(blamed);
  const std::string_view anchor = anchor_of(graph);
  if (fault == Fault::error && signature.pass.empty()) return {message_key(signature.verdict)};
  // A pass that leaves a broken graph is caught by whichever operator comes next, each in its own words.
  if (fault == Fault::error) {
    return {cat("error ", signature.pass, ' ', anchor.empty() ? first_kernel(graph) : anchor),
            message_key(signature.verdict)};
  }
  if (is_minor(fault)) return {cat(name_of(fault), ' ', suspect)};
  const std::string head = cat(name_of(fault), ' ', static_cast<int>(signature.verdict.agreement.difference),
                               signature.baseline_fails ? " kernel " : " optimiser ");
  std::set<std::string> names;
  for (const Node& node : graph.nodes()) {
    if (!node.is_leaf()) names.insert(kernel_of(node));
  }
  const std::string_view family = family_of(graph, signature.suspect);
  std::vector<std::string> keys;
  if (endless_loop(graph, fault) != nullptr) keys.emplace_back("hang loop");
  if (const std::string words = last_words_in(signature.verdict.outcome.message); !words.empty())
    keys.push_back(cat(name_of(fault), ' ', words));
  if (signature.rounded) keys.push_back(cat("integers through floats ", class_of(graph)));
  // A misread operator may get a wrong shape, which the next one turns into wrong values.
  if (fault == Fault::wrong_result && signature.baseline_fails && !signature.spellings.empty())
    keys.push_back(cat("misread ", first_kernel(graph), ' ', family, ' ', join(signature.spellings, "+")));
  // A branch that is wrong without optimisation is wrong whatever it holds.
  if (fault == Fault::wrong_result && signature.baseline_fails && names.contains("if_else"))
    keys.emplace_back("wrong-result kernel if_else");
  // A kernel that has nothing to add up leaves its result unwritten, whichever fusion led to it.
  if (signature.verdict.agreement.difference == Difference::value && family == "empty" && !anchor.empty() &&
      signature.pass.empty())
    keys.emplace_back("wrong-result empty sum");
  // A crash does not say which operator it came from.
  if (!signature.pass.empty()) {
    // Without an anchor, shapes are inferred alike for every operator and dtype.
    const bool is_general = anchor.empty() && signature.verdict.agreement.difference == Difference::shape;
    const std::string place =
        is_general ? " shape" : cat(' ', anchor.empty() ? suspect : anchor, ' ', family);
    keys.push_back(cat(name_of(fault), ' ', signature.pass, fault == Fault::crash ? "" : place));
  }
  // What comes before a kernel that crashes only decides where its operands lie in memory.
  if (fault == Fault::crash && signature.baseline_fails && names.size() > 1)
    keys.push_back(cat(head, suspect, ' ', family));
  keys.push_back(cat(head, join(names, "+"), ' ', family));
  return keys;
}

/// Two reduced graphs of which the compiler tells exactly the same show one fault, whichever operators they
/// have. `cure` is the one among the `switchable` passes whose removal cures it, if any. Empty unless what
/// fired points at one pass.
inline std::string key_by_what_fired(const std::vector<std::string>& fired, std::string_view cure,
                                     const std::vector<std::string>& switchable, std::string_view family) {
  const std::vector<std::string> passes = passes_among(fired);
  const bool is_named = cure.empty()
                            ? passes.size() == 1 && std::ranges::count(switchable, passes.front()) == 0
                            : std::ranges::count(passes, cure) > 0;
  return is_named ? cat("wrong-result fired ", cure, ' ', join(fired, "+"), ' ', family) : "";
}

inline std::string id_of(std::string_view kind, std::string_view key) {
  std::string digits;
  for (std::uint64_t bits = mix(0, key); digits.size() < 8; bits >>= 4U)
    digits += "0123456789abcdef"[bits & 15U];
  return cat(kind, '-', digits);
}

/// `own_names` and `own_dtype` are those in a user's model, if the graph came from one.
inline std::string title_of(const Signature& signature, const std::vector<std::string>& own_names = {},
                            const std::string& own_dtype = {}) {
  constexpr std::size_t most_named = 6;
  const Verdict& verdict = signature.verdict;
  std::vector<std::string> names = own_names;
  for (const Node& node : signature.graph.nodes()) {
    if (own_names.empty() && !node.is_leaf()) names.push_back(operator_name(node));
  }
  const std::int64_t count = std::ssize(names);
  if (own_names.empty()) names.erase(std::ranges::unique(names).begin(), names.end());
  if (names.size() > most_named) {
    names = {cat(counted(count, "operator"), " up to ",
                 own_names.empty() ? operator_name(signature.graph[signature.suspect]) : own_names.back())};
  }
  std::string_view what = std::array{"",
                                     "Disputed result",
                                     "Imprecise result",
                                     "Wrong result",
                                     "Error",
                                     "Crash",
                                     "Hang"}[static_cast<std::size_t>(verdict.fault)];
  if (verdict.agreement.difference == Difference::shape) what = "Wrong shape";
  if (verdict.agreement.difference == Difference::dtype) what = "Wrong dtype";
  if (verdict.outcome.changed_input) what = "Input overwritten";
  return cat(what, " in ", join(names), " on ",
             own_dtype.empty() ? to_string(working_dtype(signature.graph, signature.suspect)) : own_dtype);
}

}  // namespace isomer::detail
