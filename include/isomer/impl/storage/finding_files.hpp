#pragma once

// A finding's folder, written and read back.

#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/export/dot/dot.hpp"
#include "isomer/impl/graph/graph_file.hpp"
#include "isomer/impl/storage/finding_text.hpp"
#include "isomer/impl/support/folders.hpp"
#include "isomer/impl/support/npz.hpp"

BOOST_HANA_ADAPT_STRUCT(isomer::detail::ModelNode, name, kind, output, dtype);
BOOST_HANA_ADAPT_STRUCT(isomer::detail::Origin, backend, witness, optimise, dynamic, threaded, spellings,
                        settings, rules, needed_variant, command, model_nodes, needed_piece, modes,
                        case_kind);

namespace isomer::detail {

inline constexpr int finding_format = 1;

inline NamedTensors named_inputs(const Graph& graph, const Tensors& inputs) {
  NamedTensors named;
  for (const NodeId input : graph.inputs()) named.push_back({graph[input].name, inputs[named.size()]});
  return named;
}

/// A name that several outputs share is written once.
inline NamedTensors named_outputs(const Graph& graph, const Tensors& outputs) {
  NamedTensors named;
  for (std::size_t i = 0; i < std::min(outputs.size(), graph.outputs().size()); ++i) {
    if (find_tensor(named, graph.outputs()[i].name) == nullptr)
      named.push_back({graph.outputs()[i].name, outputs[i]});
  }
  return named;
}

inline NamedTensors read_npz(const std::string& path,
                             std::map<std::string, std::string>* unreadable = nullptr) {
  const std::string bytes = read_file(path);
  try {
    return from_npz(bytes, unreadable);
  } catch (const Error& error) {
    throw Error(cat("cannot read '", path, "': ", error.what()));
  }
}

inline Graph read_graph(const std::string& path, const OperatorSet& operators) {
  const std::string text = read_file(path);
  try {
    return graph_from_json(text, operators);
  } catch (const Error& error) {
    throw Error(cat("cannot read '", path, "': ", error.what()));
  }
}

/// The array of that name, which must be of that shape and fit that dtype. `source` names the file.
inline Tensor take_array(const NamedTensors& arrays, const std::string& name, const Type& type,
                         std::string_view source) {
  const Tensor* found = find_tensor(arrays, name);
  if (found == nullptr)
    throw Error(cat("'", source, "' has no array '", name, "'; it has ",
                    arrays.empty() ? "none" : join(arrays, ", ", std::mem_fn(&NamedTensor::name))));
  const std::string what = cat("the array '", name, "' of '", source, "'");
  if (found->shape() != type.shape)
    throw Error(cat(what, " has the shape ", found->shape(), ", but the graph needs ", type.shape));
  return rounded_to(*found, type.dtype, what);
}

inline Tensors inputs_from(const NamedTensors& arrays, const Graph& graph, std::string_view source) {
  Tensors inputs;
  for (const NodeId input : graph.inputs())
    inputs.push_back(take_array(arrays, graph[input].name, graph.type(input), source));
  return inputs;
}

inline Tensors outputs_from(const NamedTensors& arrays, const Graph& graph, std::string_view source) {
  Tensors outputs;
  for (const Output& output : graph.outputs())
    outputs.push_back(take_array(arrays, output.name, graph.type(output.node), source));
  return outputs;
}

inline Files trial_files(const Trial& trial, const std::string& prefix = {}) {
  Files files{{prefix + "graph.json", to_json(trial.graph)},
              {prefix + "inputs.npz", to_npz(named_inputs(trial.graph, trial.inputs))}};
  if (trial.oracle) files[prefix + "oracle.npz"] = to_npz(named_outputs(trial.graph, *trial.oracle));
  return files;
}

inline Trial read_trial(const std::string& folder, const OperatorSet& operators) {
  Trial trial{read_graph(folder + "/graph.json", operators), {}};
  trial.inputs = inputs_from(read_npz(folder + "/inputs.npz"), trial.graph, folder + "/inputs.npz");
  if (exists(folder + "/oracle.npz"))
    trial.oracle = outputs_from(read_npz(folder + "/oracle.npz"), trial.graph, folder + "/oracle.npz");
  return trial;
}

inline std::vector<DotPanel> panels_of(const NewFinding& found) {
  std::vector<DotPanel> panels{{&found.trial.graph, "fails", {found.suspect.node}}};
  if (found.passing) panels.push_back({&found.passing->graph, "passes"});
  return panels;
}

inline std::vector<std::string> step_names(const std::vector<RuleUse<Operator>>& chain) {
  std::vector<std::string> names;
  for (const RuleUse<Operator>& step : chain) names.push_back(step_name(step));
  return names;
}

/// The members of finding.json that do not need a graph.
inline Json finding_record(const Cause& cause, const Origin& origin) {
  Json json{{"format", finding_format}, {"isomer", version}};
  json.update(encode(cause.finding));
  for (const char* campaigns_own : {"dir", "hits", "variant_only_hits", "muted", "unreduced"})
    json.erase(campaigns_own);
  json["seed"] = origin.seed ? Json(*origin.seed) : Json();
  json.update(encode(origin));
  json["keys"] = encode(cause.keys);
  json["listed"] = listed_bug(cause.keys, cause.finding.pass, origin.backend.type);
  json["baseline_fails"] = cause.baseline_fails;
  return json;
}

inline std::string finding_json(const NewFinding& found, const Origin& origin) {
  Json json = finding_record(found.cause, origin);
  json["symptom"] = symptom_text(found);
  json["suspect_node"] = found.suspect.node;
  json["hides_when_exposed"] = found.suspect.hides_when_exposed;
  json["passing_rules"] =
      encode(found.passing ? step_names(found.passing->chain) : std::vector<std::string>{});
  json["differences"] = encode(differences_of(found));
  return dump_json(json, 1) + '\n';
}

inline Files finding_files(const NewFinding& found, const Origin& origin, Compiler& compiler) {
  const Graph* passing = found.passing ? &found.passing->graph : nullptr;
  Files files = compiler.reproducer({found.trial.graph, found.trial.inputs, found.mode,
                                     found.verdict.outcome.status, found.expected.outputs, passing,
                                     found.cause.finding.title, &found.verdict.outcome});
  files["report.md"] = report_markdown(found, origin, Files(files));
  files.merge(trial_files(found.trial));
  if (passing != nullptr) files["passing.json"] = to_json(*passing);
  files["graphs.dot"] = to_dot(panels_of(found));
  files["finding.json"] = finding_json(found, origin);
  return files;
}

struct StoredFinding {
  Cause cause;
  Origin origin;
};

inline StoredFinding read_finding(const std::string& folder) {
  const std::string file = folder + "/finding.json";
  const Json json = parse_json(read_file(file), file);
  check_format(json, finding_format, file);
  StoredFinding stored{decoded<Cause>(json, file), decoded<Origin>(json, file)};
  stored.cause.finding = decoded<Finding>(json, file);
  if (json.contains("seed") && json["seed"].is_number_unsigned())
    stored.origin.seed = json["seed"].get<std::uint64_t>();
  return stored;
}

}  // namespace isomer::detail
