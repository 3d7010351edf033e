#pragma once

// report.md: a finding as an issue for the compiler's tracker.

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/api/version.hpp"
#include "isomer/impl/import/onnx/proto.hpp"
#include "isomer/impl/storage/issue_text.hpp"
#include "isomer/impl/storage/summary.hpp"
#include "isomer/impl/support/csv.hpp"
#include "isomer/impl/support/words.hpp"
#include "isomer/impl/triage/investigation.hpp"

namespace isomer::detail {

/// An operator of a user's model, as its file has it.
struct ModelNode {
  std::string name;  ///< Of the node, or of its output if it has none.
  std::string kind;
  std::string output;
  std::string dtype;  ///< Of the output.
};

inline std::string to_string(const ModelNode& node) {
  return cat(one_line(node.name), " (", one_line(node.kind), ')');
}

/// Where a finding came from.
struct Origin {
  CompilerIdentity backend;
  std::string witness = {};
  bool optimise = true;
  bool dynamic = false;
  bool threaded = false;
  Spellings spellings = {};
  std::optional<std::uint64_t> seed = {};
  std::vector<std::string> settings = {};
  std::vector<std::string> rules = {};  ///< From the case's graph to the variant that failed.
  bool needed_variant = false;
  std::string command = {};                 ///< Regenerates the case.
  std::vector<ModelNode> model_nodes = {};  ///< The least part of a user's model that fails.
  bool needed_piece = false;                ///< That model as a whole did not fail.
  std::vector<std::string> modes = {};
  std::string case_kind = {};  ///< In a campaign: how the case came about.

  Mode mode() const {
    return {.optimise = optimise,
            .dynamic = dynamic,
            .threaded = threaded,
            .spellings = spellings,
            .modes = modes};
  }

  void set_mode(const Mode& how) {
    dynamic = how.dynamic.value_or(false);
    threaded = how.threaded.value_or(false);
    spellings = how.spellings.value_or(Spellings{});
    modes = how.modes.value_or(std::vector<std::string>{});
  }
};

/// A finding in a user's model is told in that model's operators.
inline void name_in_own_operators(NewFinding& found, const Origin& origin) {
  if (origin.model_nodes.empty() || !origin.rules.empty()) return;
  std::vector<std::string> kinds;
  for (const ModelNode& node : origin.model_nodes) kinds.push_back(one_line(node.kind));
  found.cause.finding.title =
      title_of({found.trial.graph, found.verdict, found.suspect.node, found.cause.baseline_fails}, kinds,
               origin.model_nodes.back().dtype);
}

inline std::string show_number(const Number& number) {
  if (number.is_float() && std::isnan(number.centre())) return "nan";
  return number.is_float() ? digits_of(number.centre(), number.dtype() == DType::f64 ? 17 : 8)
                           : integer_text(number.dtype(), number.integer());
}

inline Ints index_of(std::int64_t position, const Shape& shape) {
  Ints index = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = position % shape[axis];
    position /= shape[axis].value();
  }
  return index;
}

/// The first few elements that differ: index, expected, allowance, actual.
inline std::vector<std::array<std::string, 4>> differences_of(const NewFinding& found) {
  constexpr std::size_t most_shown = 6;
  std::vector<std::array<std::string, 4>> rows;
  const Agreement& agreement = found.verdict.agreement;
  if (agreement.holds() || agreement.difference > Difference::value) return rows;
  const Tensor& actual = found.verdict.outcome.outputs[agreement.output];
  const Numbers got = to_numbers(actual);
  for (std::int64_t i = agreement.element; i < actual.size() && rows.size() < most_shown; ++i) {
    const Number& expected = found.expected.outputs[agreement.output].data()[i];
    if (i != agreement.element && (!is_compared(expected) || admits(expected, actual, i))) continue;
    rows.push_back({to_string(index_of(i, actual.shape())), show_number(expected),
                    digits_of(expected.radius(), 2), show_number(got.data()[i])});
  }
  return rows;
}

inline std::string symptom_text(const NewFinding& found) {
  const Verdict& verdict = found.verdict;
  const Agreement& agreement = verdict.agreement;
  const Graph& graph = found.trial.graph;
  if (verdict.fault == Fault::error)
    return "the optimised run raises an error, and the unoptimised run does not";
  if (verdict.fault == Fault::crash) return "the process dies";
  if (verdict.fault == Fault::hang) return "it does not finish";
  if (verdict.outcome.changed_input) return "it changes an input that the graph only reads";
  if (agreement.difference == Difference::count)
    return cat("it returns ", counted(std::ssize(verdict.outcome.outputs), "output"), ", not ",
               graph.outputs().size());
  const Type& type = graph.type(graph.outputs()[agreement.output].node);
  const std::string output = graph.outputs().size() == 1 ? "the output" : cat("output ", agreement.output);
  if (agreement.difference > Difference::value)
    return cat(output, " is ", verdict.outcome.outputs[agreement.output].type(), ", not ", type);
  const std::string share = cat(agreement.wrong, " of ", counted(agreement.elements, "element"));
  if (graph.outputs().size() == 1) return cat("the output is wrong in ", share);
  return cat(output, " is wrong (", share, " in all the outputs)");
}

inline std::string evidence_text(const NewFinding& found, const Origin& origin) {
  const Finding& finding = found.cause.finding;
  std::string text;
  const auto note = [&](bool applies, const std::string& line) {
    text += applies ? cat("- ", line, '\n') : "";
  };
  note(
      finding.kind == "disputed",
      "The difference needs signed overflow, NaN or infinity, so the maintainers may not count it as a bug.");
  note(finding.kind == "imprecise",
       "Some built-in backend is no more accurate here. If this compiler has that one's kernels, name it in "
       "`cmp.profile`.");
  note(origin.optimise && finding.kind != "error" && !finding.flaky && found.baseline_ran,
       found.cause.baseline_fails ? "It also happens with optimisation off."
                                  : "It does not happen with optimisation off.");
  note(!finding.pass.empty(), cat("Switching off `", finding.pass, "` cures it."));
  note(!found.cut_short && !found.expected.by_oracle && finding.ops.size() > 1 &&
           !found.verdict.agreement.holds() && !found.suspect.hides_when_exposed,
       cat("The first wrong value is that of node %", found.suspect.node, " in graph.json, `",
           finding.suspect, "`."));
  note(found.suspect.hides_when_exposed && !finding.flaky,
       "Returning the intermediate values as well hides it, which points to a fusion.");
  note(found.verdict.agreement.difference == Difference::value,
       cat("It was judged by ", witness_of(found.expected), "."));
  note(found.cut_short, "Time ran out before it was fully reduced and located. `isomer reduce` goes on.");
  const std::string_view needs = found.cut_short ? "It was seen with " : "It needs ";
  note(origin.dynamic, cat(needs, "dynamic shapes."));
  note(origin.threaded, cat(needs, "several threads."));
  note(!origin.modes.empty(), cat(needs, "the compiler in the mode ", join(origin.modes, " and "), "."));
  note(!origin.spellings.empty(), cat(needs, "the model written with ", join(origin.spellings), "."));
  note(finding.flaky, "It does not happen on every run.");
  if (found.second_opinion && found.second_opinion->tested) {
    note(true, cat(origin.witness, found.second_opinion->failed() ? " fails on this graph too."
                                                                  : " gives the expected result."));
  }
  return text.empty() ? text : text + '\n';
}

/// In ONNX's operators, if the graph is a model that was imported.
inline std::string as_written(const Graph& graph) {
  using namespace onnx_import;  // NOLINT(google-build-using-namespace)
  if (graph.source().empty()) return to_string(graph);
  std::string text;
  for (const Node& node : graph.nodes()) {
    if (node.is_leaf() && !node.name.empty())
      text += cat(one_line(node.name), ": ", node.type,
                  node.data              ? " = " + first_elements(*node.data)
                  : node.is(ops::scalar) ? cat(" = ", node["value"])
                                         : "",
                  '\n');
  }
  for (const std::string_view bytes :
       Message(graph.source()).message(ModelField::graph).all_bytes(GraphField::node)) {
    const NodeProto node(bytes);
    if (node.op_type != "Constant")
      text += one_line(cat(join(node.outputs), " = ", node.title(), '(', join(node.inputs), ')')) + '\n';
  }
  return cat(text, "return ", one_line(join(graph.outputs(), ", ", std::mem_fn(&Output::name))), '\n');
}

inline std::string place_text(const Origin& origin) {
  std::string text;
  if (!origin.model_nodes.empty()) {
    text = cat(!origin.rules.empty() ? "The failing graph came from these nodes of the model:"
                                     : "In the model, these nodes fail when they are compiled alone:",
               "\n\n", fenced(join(origin.model_nodes, "\n")));
  }
  if (origin.needed_variant)
    return text + "The graph as it was first written passes. Only an equivalent one fails.\n\n";
  return origin.needed_piece ? text + "The outputs of the whole model do not show it.\n\n" : text;
}

inline std::string report_markdown(const NewFinding& found, const Origin& origin, const Files& reproducer) {
  const auto script = reproducer.find(reproducer.contains("short.py") ? "short.py" : "repro.py");
  const bool script_has_model =
      reproducer.contains("short.py") && script->second.find("\"model.onnx\"") == std::string::npos;
  const std::string symptom = symptom_text(found);
  std::string text =
      cat("With ", release_of(origin.backend), ", ",
          script_has_model ? symptom + ". The model is in the script below.\n\n"
                           : cat("on this graph ", symptom, ":\n\n", fenced(as_written(found.trial.graph))));
  if (!found.verdict.outcome.message.empty()) text += fenced(found.verdict.outcome.message);
  if (const auto rows = differences_of(found); !rows.empty()) {
    text += "| Index | Expected | Rounding allows | Actual |\n| --- | --- | --- | --- |\n";
    for (const auto& row : rows) text += cat("| ", join(row, " | "), " |\n");
    text += '\n';
  }
  text += evidence_text(found, origin) + place_text(origin);
  if (found.passing) {
    text +=
        cat("An equivalent graph (by ", join(found.passing->chain, ", ", step_name), ") is handled correctly",
            script_has_model ? ".\n\n" : ":\n\n" + fenced(to_string(found.passing->graph)));
  }
  std::string ending = cat("Found and reduced by Isomer ", version, '.');
  const bool reads_own_files = origin.command.find("model.path=unreduced-") != std::string::npos;
  ending += origin.command.empty() ? "\n"
                                   : cat(reads_own_files ? " In this folder, this runs the case again:"
                                                         : " This regenerates the case:",
                                         "\n\n", fenced(origin.command, "sh"));
  return issue_markdown(
      found.cause, origin.backend,
      {text, script == reproducer.end() ? "" : script_text(script->second, reproducer), ending});
}

}  // namespace isomer::detail
