#pragma once

// What a campaign writes about one case.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isomer/impl/campaign/case.hpp"
#include "isomer/impl/export/dot/drawing.hpp"
#include "isomer/impl/settings/keys.hpp"
#include "isomer/impl/storage/finding_files.hpp"

namespace isomer::detail {

/// One command line that tests the case again.
inline std::string command_for(const Settings& settings, std::optional<std::uint64_t> seed) {
  Settings own = settings;
  own.seed.reset();
  own.candidates = 0;
  own.programs.reset();
  std::vector<std::string> words = defining_settings(own, false);
  const auto add = [&](std::string_view key, const std::string& value) {
    if (value != "null" && value != "auto") words.push_back(cat(key, '=', value));
  };
  add("backend.python", show_value(settings.python));
  add("mgen.seed", show_value(seed ? seed : settings.graph_seed));
  if (!seed) {
    add("model.path", show_value(settings.model_path));
    if (!settings.model_sizes.empty()) add("model.sizes", show_value(settings.model_sizes));
    add("cmp.raw_input", show_value(settings.raw_input));
    add("cmp.oracle", show_value(settings.oracle));
    add("cmp.seed", show_value(settings.input_seed));
  }
  return cat("isomer run ", join(words, " ", shell_word));
}

/// For a case that no seed makes again, in a folder that holds it. Its files' names start with `prefix`.
inline std::string command_for_files(const Settings& settings, const Mode& mode, std::string_view prefix) {
  Settings own{.python = settings.python};
  own.backend = settings.backend;
  own.model_type = settings.model_type;
  own.target = settings.target;
  own.optimise = settings.optimise;
  own.profile = settings.profile;
  own.equal_nan = settings.equal_nan;
  own.grad_check = settings.grad_check;
  own.ad_type = settings.ad_type;
  own.dynamic = mode.dynamic;
  own.threaded = mode.threaded;
  own.spellings = mode.spellings;
  if (mode.modes && !mode.modes->empty()) own.modes = mode.modes;
  own.model_path = cat(prefix, "graph.json");
  own.raw_input = cat(prefix, "inputs.npz");
  return command_for(own, std::nullopt);
}

/// What every finding of the case has in common.
inline Origin origin_of(const Settings& settings, std::optional<std::uint64_t> seed) {
  return {.witness = settings.second_backend,
          .optimise = settings.optimise,
          .seed = seed,
          .settings = defining_settings(settings, true),
          .command = command_for(settings, seed)};
}

/// The original beside each variant.
inline void draw_case(const Case& subject, const std::string& folder, const std::string& stem,
                      const std::string& format) {
  std::vector<DotPanel> panels;
  for (const Subject& graph : subject.subjects)
    panels.push_back({&graph.trial.graph, std::string(graph.kind)});
  make_folder(folder);
  draw(panels, cat(folder, '/', stem), format);
}

/// `simplest`, `complex`, `random-0`, `random-1` and so on.
inline std::string variant_name(std::string_view kind, int& randoms_named) {
  return kind == "random" ? cat(kind, '-', randoms_named++) : std::string(kind);
}

inline Files case_files(const Case& subject) {
  Files files = trial_files(subject.original());
  for (int randoms = 0; const Subject& variant : std::span(subject.subjects).subspan(1)) {
    files[variant_name(variant.kind, randoms) + ".json"] = to_json(variant.trial.graph);
  }
  return files;
}

inline void save_finding(NewFinding& found, const Origin& origin, Files unreduced, Compiler& compiler,
                         const Settings& settings, const std::string& folder) {
  Finding& finding = found.cause.finding;
  finding.dir = "findings/" + finding.id;
  Files files = finding_files(found, origin, compiler);
  files.merge(unreduced);
  publish_folder(folder + "/findings", finding.id, files);
  if (settings.viz) draw(panels_of(found), cat(folder, '/', finding.dir, "/graphs"), settings.viz_format);
}

/// The first variant on which the reference contradicts itself.
inline void save_contradiction(const Case& subject, const Settings& settings, const std::string& folder) {
  const Subject& variant = subject.contradictions.front();
  Files files = trial_files(subject.original());
  files["variant.json"] = to_json(variant.trial.graph);
  const std::string command =
      subject.is_derived() ? command_for_files(settings, {}, "") : command_for(settings, subject.seed);
  files["about.txt"] =
      cat("Isomer's reference gives these two graphs results that cannot both be right, so a rule or an "
          "error bound is wrong.\n\n",
          to_string(subject.original().graph), '\n', join(variant.chain, "\n", step_name), "\n\n",
          to_string(variant.trial.graph), '\n', command, '\n');
  publish_folder(folder + "/self-errors", cat(subject.seed.value_or(0)), files);
}

}  // namespace isomer::detail
