#pragma once

// The graphs that a campaign starts from, and whether it can be guided.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/campaign/case_maker.hpp"
#include "isomer/impl/search/layers.hpp"
#include "isomer/impl/search/mutator.hpp"
#include "isomer/impl/storage/corpus_files.hpp"

namespace isomer::detail {

struct Seeds {
  std::vector<KeptGraph> graphs;
  std::size_t pieces = 0;  ///< So many of the first are pieces of the user's model.
};

/// The other methods promise graphs of their own kind, which mutants are not.
inline bool is_guided(const Settings& settings, Compiler& compiler) {
  return settings.guided && settings.optimise &&
         (settings.method == "constructive" || !settings.model_path.empty()) && compiler.known_passes();
}

/// Seeds and variants may be larger than generated graphs, but not for a user who asks for small ones.
inline bool is_too_large_a_parent(const Graph& graph, const Settings& settings) {
  return settings.max_nodes < Settings{}.max_nodes && graph.operator_count() > settings.max_nodes;
}

inline void check_guidance(const Settings& settings, Compiler& compiler) {
  if (settings.target_passes.empty()) return;
  const std::optional<std::vector<std::string>> known = compiler.known_passes();
  if (!known)
    throw Error(cat("fuzz.target: the backend '", settings.backend, "' does not tell which passes fire"));
  if (!is_guided(settings, compiler))
    throw Error("fuzz.target needs fuzz.guided=true, backend.optmax=true and mgen.method=constructive");
  for (const std::string& pass : settings.target_passes) {
    if (is_detail(pass))
      throw Error(cat("fuzz.target: '", pass, "' is a detail, and only a pass can be a target"));
    if (!known->empty() && std::ranges::count(*known, pass) == 0)
      throw Error(cat("fuzz.target: there is no pass '", pass, "'",
                      suggestion(pass, {known->begin(), known->end()})));
  }
}

inline std::vector<Graph> seeds_of(Compiler& compiler, const Toolkit& toolkit) {
  const bool reads_onnx = compiler.identity().model == "onnx";
  std::vector<Graph> graphs;
  if (reads_onnx && toolkit.read_onnx == nullptr) return graphs;
  for (const std::string& model : compiler.seeds()) {
    try {
      graphs.push_back(reads_onnx ? toolkit.read_onnx(model) : graph_from_json(model, toolkit.operators));
    } catch (const Error&) {
      continue;  // A driver may guess at shapes, and use operators that Isomer lacks.
    }
  }
  return graphs;
}

inline Seeds gather_seeds(const CaseMaker& maker, const Toolkit& toolkit, const std::vector<Graph>& pieces) {
  const Settings& settings = maker.setup().settings();
  Compiler& compiler = maker.setup().compiler();
  Seeds seeds;
  const Mutator mutator(maker.recipe());
  for (const Graph& piece : pieces) {
    // Sizes are cut so that a case takes milliseconds.
    Random random(0);
    if (std::optional<Graph> small = mutator.admit(without_gradients(piece), 1 << 14, random))
      seeds.graphs.push_back({{}, std::make_shared<const Graph>(std::move(*small))});
  }
  seeds.pieces = seeds.graphs.size();
  if (!pieces.empty() && seeds.pieces == 0)
    throw Error(cat("no piece of '", settings.model_path, "' fits the backend and the settings"));

  const auto add = [&](KeptGraph seed) {
    if (!is_too_large_a_parent(*seed.graph, settings)) seeds.graphs.push_back(std::move(seed));
  };
  for (const std::string& path : settings.corpus)
    std::ranges::for_each(read_corpus(path, toolkit.operators), add);
  if (!pieces.empty() || !is_guided(settings, compiler)) return seeds;
  for (const Graph& graph : common_layers()) {
    const auto layer = std::make_shared<const Graph>(graph);
    add({{}, layer});
    for (const std::string& mode : compiler.cheap_modes()) add({{.modes = {mode}}, layer});
    if (compiler.identity().model != "onnx") continue;
    // As exporters write them, now and some years ago.
    const std::string open_sizes(spelling::symbolic_sizes);
    add({{.spellings = Spellings{open_sizes}}, layer});
    const std::string old(spelling::opset_12);
    add({{.spellings = Spellings{open_sizes, old}}, layer});
    for (const std::string& mode : compiler.cheap_modes())
      add({{.spellings = Spellings{old}, .modes = {mode}}, layer});
  }
  for (const Graph& graph : seeds_of(compiler, toolkit)) add({{}, std::make_shared<const Graph>(graph)});
  return seeds;
}

}  // namespace isomer::detail
