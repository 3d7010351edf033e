#pragma once

// A verdict in one line: what was checked, by which witness and how closely, or why nothing was.

#include <string>

#include "isomer/impl/campaign/case.hpp"
#include "isomer/impl/storage/finding_text.hpp"
#include "isomer/impl/storage/model_record.hpp"
#include "isomer/impl/support/csv.hpp"

namespace isomer::detail {

/// The first element of an operand that lies outside what the operator takes. Empty if there is none.
inline std::string element_outside(const Numbers& operand, const Domain& domain) {
  for (std::int64_t i = 0; const Number& x : flat(operand)) {
    const bool is_outside = x.centre() < domain.low || x.centre() > domain.high;
    if (is_outside || (domain.nonzero && x.centre() == 0))
      return cat(show_number(x), " at ", index_of(i, shape_of(operand)),
                 is_outside ? cat(", outside ", domain.low, " to ", domain.high) : "");
    ++i;
  }
  return {};
}

/// Names the first node that may trap, and the value that makes it.
inline std::string why_undefined(const Trial& trial) {
  const Graph& graph = trial.graph;
  std::vector<const Numbers*> values(graph.size());
  std::string reason;
  evaluate_nodes(graph, trial.inputs, [&](NodeId id, const Numbers& value) {
    values[id] = &value;
    if (!reason.empty() || std::ranges::count(flat(value), Trust::undefined, &Number::trust) == 0) return;
    const Node& node = graph[id];
    reason = cat("node ", node.name.empty() ? cat('%', id) : cat('\'', one_line(node.name), '\''), " (",
                 node.op->name, ") is undefined on these inputs");
    for (int i = static_cast<int>(node.operands.size()); i-- > 0;) {
      const Domain domain = graph.with_call(node, [&](const Call& call) { return call.domain(i); });
      const std::string element = element_outside(*values[node.operands[i]], domain);
      if (element.empty()) continue;
      reason += cat(": its operand ", i, " holds ", element);
      return;
    }
  });
  return reason;
}

/// The commonest reason why elements were not checked.
inline std::string why_unchecked(const Expectation& expected, const Agreement& agreement) {
  if (agreement.elements == 0) return "the outputs have no elements";
  std::int64_t disputed = 0;
  for (const Numbers& output : expected.outputs)
    disputed += std::ranges::count(flat(output), Trust::disputed, &Number::trust);
  const std::int64_t undetermined = agreement.elements - agreement.compared;
  const std::int64_t loose = agreement.compared - agreement.checked - disputed;
  if (loose >= std::max(disputed, undetermined)) return "rounding could explain too large an error";
  return disputed >= undetermined ? "the values pass through NaN, infinity or overflow"
                                  : "rounding decides the values, as at a tie, a step or a pole, or nothing "
                                    "says what they should be";
}

/// Empty if the compiler told of no pass.
inline std::string fired_line(const Verdict& verdict) {
  const std::vector<std::string> passes = passes_among(verdict.outcome.fired);
  return passes.empty() ? "" : "  Fired: " + join(passes);
}

/// Empty if something was checked, or found.
inline std::string why_nothing_checked(const Subject& subject, const Verdict& verdict) {
  if (subject.expected.undefined) return why_undefined(subject.trial);
  if (!verdict.tested) {
    const bool is_refused = verdict.outcome.status == Outcome::Status::unsupported;
    return cat(is_refused ? "unsupported: " : "not tested, as it fails with optimisation off: ",
               opening_of(verdict.outcome.message));
  }
  return verdict.fault <= Fault::disputed && verdict.agreement.checked == 0
             ? why_unchecked(subject.expected, verdict.agreement)
             : "";
}

inline bool is_mostly_checked(const Agreement& agreement) {
  return agreement.checked > 0 && 2 * agreement.checked >= agreement.elements;
}

inline std::string verdict_text(const Subject& subject, const Verdict& verdict) {
  const Agreement& agreement = verdict.agreement;
  const std::string of_all = cat(" of ", counted(agreement.elements, "element"));
  const std::string measures =
      cat(" by ", witness_of(subject.expected), "; largest error ", digits_of(agreement.largest_error, 2),
          ", where ", digits_of(agreement.allowed_error, 2), " is allowed");
  if (verdict.failed()) {
    const bool has_values = !agreement.holds() && agreement.difference <= Difference::value;
    return cat(name_of(verdict.fault),
               has_values ? cat(" in ", agreement.wrong, of_all, ", judged", measures) : "",
               verdict.outcome.message.empty() ? "" : ": " + opening_of(verdict.outcome.message));
  }
  if (const std::string reason = why_nothing_checked(subject, verdict); !reason.empty())
    return "not checked: " + reason;
  return cat(is_mostly_checked(agreement) ? "ok, " : "partly checked: only ", agreement.checked, of_all,
             " checked", measures,
             agreement.checked < agreement.elements
                 ? ". In the rest, " + why_unchecked(subject.expected, agreement)
                 : "");
}

inline std::string verdict_line(const Subject& subject, const Verdict& verdict, std::int64_t operators) {
  return cat(subject.kind, " (", counted(operators, "operator"), "): ", verdict_text(subject, verdict));
}

inline std::string listed(const std::vector<ModelNode>& nodes) {
  constexpr std::size_t most_listed = 20;
  if (nodes.size() <= most_listed)
    return cat(nodes.size() == 1 ? "" : "these nodes:\n    ", join(nodes, "\n    "));
  return cat(counted(std::ssize(nodes), "node"), ", from ", nodes.front(), " to ", nodes.back());
}

inline std::string coverage_text(const ModelRecord& model) {
  const std::int64_t failed = std::ranges::count(model.pieces, true, &PieceRecord::failed);
  const std::int64_t left = model.operators - model.operators_in_pieces - model.operators_in_repeats;
  return cat(
      "pieces: ", model.pieces.size(), " checked, ", failed, " failed. They hold ", model.operators_in_pieces,
      " of the model's ", counted(model.operators, "operator"),
      model.operators_in_repeats > 0 ? cat("; ", model.operators_in_repeats, " more repeat their structure")
                                     : "",
      left > 0 ? cat("; ", left, left == 1 ? " more is" : " more are", " in no checked piece") : "", '.');
}

}  // namespace isomer::detail
