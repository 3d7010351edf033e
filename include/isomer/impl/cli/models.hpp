#pragma once

// The model that a command works on, with its inputs.

#include <string>
#include <utility>

#include "isomer/impl/cli/given_arrays.hpp"
#include "isomer/impl/cli/invocation.hpp"
#include "isomer/impl/cli/program_import.hpp"
#include "isomer/impl/cli/results_folder.hpp"
#include "isomer/impl/export/dot/drawing.hpp"
#include "isomer/impl/import/onnx/import.hpp"
#include "isomer/impl/search/typical_inputs.hpp"
#include "isomer/impl/storage/finding_files.hpp"

namespace isomer::detail {

inline bool is_graph_file(const std::string& path) {
  const std::string head = read_file(path, 0, 256);
  const std::string_view start =
      trimmed(std::string_view(head).substr(head.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  return path.ends_with(".json") || (start.starts_with('{') && !path.ends_with(".onnx"));
}

/// A C++ backend, the reference included, is handed the graph itself whatever `model.type` says.
inline bool runs_onnx(Compiler& compiler) {
  return compiler.identity().model == "onnx" && !compiler.identity().python.empty();
}

inline Tensors probed_outputs(Compiler& compiler, const Graph& graph, const Tensors& inputs) {
  const std::string name = compiler.identity().type;
  if (!runs_onnx(compiler)) throw Error(cat("the backend ", name, " does not run ONNX"));
  Outcome outcome = compiler.run(graph, inputs, {.optimise = false});
  if (!outcome.ok()) throw Error(cat(name, " says: ", outcome.message));
  return std::move(outcome.outputs);
}

/// Each entry is `name:size`.
inline onnx_import::Sizes sizes_of(const Settings::Names& entries) {
  onnx_import::Sizes sizes;
  for (const std::string_view entry : entries) {
    const std::size_t colon = entry.find_last_of(":=");
    try {
      if (colon == std::string_view::npos) throw Error("a name and a size, as in [batch_size:1]");
      std::int64_t& size = sizes[std::string(trimmed(entry.substr(0, colon)))];
      parse_value(trimmed(entry.substr(colon + 1)), size);
      if (size < 0) throw Error("a size of 0 or more");
    } catch (const Error& expected) {
      throw Error(cat("model.sizes: '", entry, "' is not valid: expected ", expected.what()));
    }
  }
  return sizes;
}

inline bool has_oracle(const Settings& settings) {
  return !settings.oracle.empty() && settings.oracle != "auto";
}

inline Imported with_opaque_told(Imported imported) {
  constexpr std::size_t most_shown = 10;
  for (const std::string& line :
       std::span(imported.opaque).first(std::min(imported.opaque.size(), most_shown))) {
    print(cat("Kept opaque: ", line, '\n'));
  }
  if (imported.opaque.size() > most_shown)
    print(cat("Kept opaque: ", imported.opaque.size() - most_shown, " more\n"));
  return imported;
}

/// A backend that reads ONNX is started only if there is an opaque node to ask it about.
inline Imported import_model(const std::string& path, const NamedTensors& arrays, const Settings& settings,
                             const Toolkit& toolkit) {
  const Activity activity("reading the model");
  std::unique_ptr<Compiler> compiler;
  const OnnxProbe probe = [&](const Graph& graph, const Tensors& inputs) {
    if (!compiler) compiler = compiler_for(settings, toolkit);
    try {
      return probed_outputs(*compiler, graph, inputs);
    } catch (const Error& error) {
      if (!settings.raw_input.empty() || !runs_onnx(*compiler)) throw;
      throw Error(
          cat(error.what(),
              "\nThe inputs were generated. If they do not suit the model, give yours in cmp.raw_input."));
    }
  };
  // An oracle comes from other draws.
  const onnx_import::Options options{.sizes = sizes_of(settings.model_sizes),
                                     .freezes_draws = !has_oracle(settings),
                                     .tell = [](const std::string& note) { print(note + '\n'); }};
  return with_opaque_told(
      onnx_import::import_file(path, arrays, settings.model_type == "onnx" ? probe : OnnxProbe(), options));
}

/// `model.path` may also be a folder that holds a graph.json.
inline Imported read_model(const Settings& settings, const Toolkit& toolkit, const GivenArrays& arrays) {
  std::string path = required(settings.model_path, "model.path", "an .onnx or graph.json file");
  if (exists(path + "/graph.json")) path += "/graph.json";
  if (is_program(path) && (settings.model_type == "jax" || settings.model_type == "tensorflow") &&
      path.ends_with(".py") && read_file(path).find("torch") == std::string::npos)
    throw Error(cat("'", path,
                    "' cannot be made a graph: only PyTorch programs can. `isomer run` checks it as it is"));
  if (is_program(path)) return with_opaque_told(import_program(path, settings, toolkit));
  if (is_graph_file(path)) return {read_graph(path, toolkit.operators)};
  try {
    return import_model(path, arrays.readable(), settings, toolkit);
  } catch (const Error& error) {
    throw Error(error.what() + arrays.unreadable_text());
  }
}

inline Tensors given_inputs(const GivenArrays& arrays, const Graph& graph, const std::string& path) {
  for (const NodeId input : graph.inputs()) arrays.require(graph[input].name);
  Tensors inputs = inputs_from(arrays.readable(), graph, path);
  arrays.tell_of(named_inputs(graph, inputs), "input");
  return inputs;
}

inline Tensors given_outputs(const std::string& path, const Graph& graph) {
  const GivenArrays arrays(path);
  for (const Output& output : graph.outputs()) arrays.require(output.name);
  Tensors outputs = outputs_from(arrays.readable(), graph, path);
  arrays.tell_of(named_outputs(graph, outputs), "output");
  return outputs;
}

/// The model with `cmp.raw_input`, or else with generated inputs.
inline Trial load_model(const Settings& settings, const Toolkit& toolkit) {
  const GivenArrays arrays(settings.raw_input);
  Imported model = read_model(settings, toolkit, arrays);
  Trial trial{std::move(model.graph), {}};
  trial.inputs = !settings.raw_input.empty() ? given_inputs(arrays, trial.graph, settings.raw_input)
                 : model.inputs.empty()      ? inputs_for_model(trial.graph, settings.input_seed.value_or(0))
                                             : inputs_from(model.inputs, trial.graph, settings.model_path);
  if (has_oracle(settings)) trial.oracle = given_outputs(settings.oracle, trial.graph);
  if (trial.oracle && settings.raw_input.empty() && !trial.inputs.empty())
    print("cmp.raw_input is not set, so cmp.oracle must be for the inputs that cmp.seed generates.\n",
          stderr);
  return trial;
}

/// graph.json, the model in a framework's form, the files `beside` them, and a picture if asked for.
inline void write_model(const Graph& graph, Files beside, const Invocation& call, const std::string& folder) {
  const Settings& settings = call.settings;
  Files files = model_files(graph, settings.model_type, settings.spellings);
  files["graph.json"] = to_json(graph);
  files.merge(beside);
  const ResultsFolder results(folder, call);
  if (settings.viz) results.check_picture("graph", settings.viz_format);
  results.write(files);
  if (settings.viz) draw({{&graph}}, folder + "/graph", settings.viz_format);
}

}  // namespace isomer::detail
