#pragma once

// The commands, and the settings that each reads.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/cli/accuracy_commands.hpp"
#include "isomer/impl/cli/finding_commands.hpp"
#include "isomer/impl/cli/graph_commands.hpp"
#include "isomer/impl/cli/run_command.hpp"

namespace isomer::detail {

inline std::vector<std::string> passes_of_backend(Invocation& call) {
  settle_backend(call.settings, call.toolkit);
  const std::optional<std::vector<std::string>> known =
      compiler_for(call.settings, call.toolkit)->known_passes();
  if (!known) throw Error(cat("the backend '", call.settings.backend, "' does not tell which passes fire"));
  if (known->empty())
    throw Error(cat("the backend '", call.settings.backend,
                    "' names its passes only as they fire; see a campaign's summary.json"));
  return *known;
}

inline int list_command(Invocation& call) {
  const std::string& what = call.operands.front();
  std::vector<std::string> names;
  if (what == "ops") {
    for (const Operator* op : call.toolkit.operators) names.emplace_back(op->name);
  } else if (what == "rules") {
    for (const auto& rewrite : call.toolkit.rules) {
      if (rewrite.direction == Direction::forward) names.emplace_back(rewrite.rule->name());
    }
  } else if (what == "backends") {
    names = backend_names();
    if (call.toolkit.backend) names.push_back(call.toolkit.backend_name);
  } else if (what == "passes") {
    names = passes_of_backend(call);
  } else if (what == "settings") {
    for (const Key& entry : setting_keys)
      names.push_back(cat(entry.name, '=', entry.show({}), "  # ", entry.help,
                          entry.choices.empty() ? "" : cat(" Choices: ", entry.choices, '.')));
  } else {
    throw Error(cat("cannot list '", what, "'",
                    suggestion(what, {"ops", "rules", "backends", "passes", "settings"})));
  }
  print(join(names, "\n") + '\n');
  return 0;
}

struct Command {
  std::string_view name;
  std::string_view operands;
  std::size_t fewest;
  std::size_t most;
  int (*run)(Invocation&);
  std::string_view help;
  /// Keys or their beginnings, with commas between. The last that fits decides; after `!`, against.
  std::string_view settings = {};

  bool reads(std::string_view key) const {
    bool is_read = false;
    for (const std::string_view entry : split_at_commas(settings)) {
      if (key.starts_with(entry.substr(entry.starts_with('!') ? 1 : 0))) is_read = !entry.starts_with('!');
    }
    return is_read;
  }
};

// clang-format off
inline constexpr Command commands[] = {
  {"fuzz", "", 0, 0, fuzz_command, "Run a campaign in fuzz.root, or resume it",
   "fuzz., backend., cache., model., mgen., !mgen.seed, !mgen.count, !mgen.save, ad., topology., rewrite.enabled, "
   "cmp., !cmp.raw_input, !cmp.oracle, !cmp.seed, !cmp.save, !cmp.pieces, !cmp.memory_mb, filter., reduce., debug."},
  {"run", "", 0, 0, run_command, "Check model.path and its variants on a backend",
   "fuzz.random_num, fuzz.test_timeout, backend., cache., model., mgen., !mgen.count, !mgen.save, ad., topology., rewrite., "
   "cmp., filter., reduce., debug."},
  {"gen", "", 0, 0, gen_command, "Write mgen.count graphs into mgen.save",
   "fuzz.seed, backend.type, model., !model.path, !model.sizes, mgen., ad., topology., debug."},
  {"rewrite", "", 0, 0, rewrite_command, "Show equivalents of model.path, and write them into mgen.save",
   "fuzz.root, fuzz.seed, fuzz.random_num, backend.type, backend.python, model., mgen.seed, mgen.save, rewrite.validate, "
   "cmp.raw_input, cmp.save, debug."},
  {"replay", "DIR...", 1, SIZE_MAX, replay_command, "Run a finding, or all of a campaign's, again; exit 1 while one shows",
   "fuzz.test_timeout, backend., cache., model., !model.path, !model.sizes, cmp.equal_nan, cmp.profile, cmp.with., replay."},
  {"reduce", "DIR", 1, 1, reduce_command, "Shrink a finding further",
   "fuzz.test_timeout, backend., cache., model., !model.path, !model.sizes, cmp.equal_nan, cmp.profile, cmp.with., reduce."},
  {"merge", "ROOT...", 1, SIZE_MAX, merge_command, "Join campaigns into fuzz.root", "fuzz.root, cmp.bug_presence, cmp.junit, filter.known"},
  {"prove", "[--json]", 0, 0, prove_rules_command, "Validate the rules; exit 1 if one is refuted", "rewrite.validate"},
  {"report", "ROOT", 1, 1, report_command, "Write ROOT/report.html"},
  {"dump", "", 0, 0, dump_command, "Write each operator's values in model.path into dump.save",
   "fuzz.test_timeout, backend., model., cmp.raw_input, cmp.seed, dump."},
  {"compare", "TESTED BENCH", 2, 2, compare_command, "Compare two dumps into cmp.save, and point at the first bad operator",
   "cmp.bug_presence, cmp.save"},
  {"perturb", "", 0, 0, perturb_command, "Find the operators of model.path that small changes upset",
   "fuzz.test_timeout, backend., model., cmp.raw_input, cmp.oracle, cmp.seed, cmp.bug_presence, cmp.save, perturb."},
  {"list", "WHAT", 1, 1, list_command, "List ops, rules, backends, settings, or the passes of backend.type",
   "backend.type, backend.python, model.type"},
};
// clang-format on

inline const Command& command_named(const std::string& name) {
  const Command* command = std::ranges::find(commands, name, &Command::name);
  if (command != std::end(commands)) return *command;
  std::vector<std::string_view> names;
  for (const Command& known : commands) names.push_back(known.name);
  throw Error(cat("there is no command '", name, "'", suggestion(name, names)));
}

/// How the other settings leave `key` without effect, in words that follow "has no effect". Empty if they do
/// not.
inline std::string why_idle(std::string_view key, const Command& command, const Settings& settings) {
  if (!command.reads(key)) return cat("on `isomer ", command.name, '`');
  const bool has_model = !settings.model_path.empty();
  const bool shapes_graphs =
      key.starts_with("topology.") ||
      (key.starts_with("mgen.") && key != "mgen.seed" && key != "mgen.grad_check" && key != "mgen.save");
  // A campaign's mutants keep to the limits on graphs.
  const bool limits_mutants =
      command.name == "fuzz" && key.starts_with("mgen.") && key != "mgen.method" && key != "mgen.motifs";
  if (has_model && shapes_graphs && !limits_mutants) return "with model.path";
  constexpr std::array of_models{"cmp.raw_input", "cmp.oracle",    "cmp.seed",
                                 "cmp.pieces",    "cmp.memory_mb", "model.sizes"};
  if (!has_model && std::ranges::count(of_models, key) > 0) return "without model.path";
  constexpr std::array not_of_programs{"cmp.raw_input", "cmp.oracle", "cmp.seed", "model.sizes"};
  if (is_program(settings.model_path) && command.name == "run" &&
      std::ranges::count(not_of_programs, key) > 0)
    return "on a program";
  if (key == "mgen.programs" && command.name != "fuzz") return cat("on `isomer ", command.name, '`');
  if (key == "backend.modes" && !settings.backend.empty() && !has_modes(settings.backend))
    return cat("with backend.type=", settings.backend);
  if (key == "model.sizes" && !settings.raw_input.empty()) return "with cmp.raw_input";
  if (key == "cmp.seed" && !settings.raw_input.empty() && command.name != "perturb" && !settings.grad_check)
    return "with cmp.raw_input";
  if (key.starts_with("topology.") && settings.method != "topology") return "without mgen.method=topology";
  if (key == "mgen.timeout_ms" && (settings.method == "constructive" || settings.method == "topology"))
    return cat("under mgen.method=", settings.method);
  if (key.starts_with("cmp.with.") && settings.second_backend.empty()) return "without cmp.with.type";
  if (key == "ad.type" && !settings.grad_check) return "without mgen.grad_check=true";
  if (key == "debug.viz_fmt" && !settings.viz) return "without debug.viz=true";
  if (key == "debug.viz" && command.name == "run" && settings.results_dir.empty()) return "without cmp.save";
  if (key == "fuzz.random_num" && !settings.rewrite && command.name != "rewrite")
    return "with rewrite.enabled=false";
  if (key == "dump.overflow_count" && settings.dump_task != "overflow_check")
    return "without dump.task=overflow_check";
  return key == "fuzz.crash_safe" ? "at all: the compiler always runs in a process of its own" : "";
}

/// Not an error, since one file of settings may serve several commands.
inline void report_idle_settings(const Command& command, const Invocation& call, const Settings& defaults) {
  for (const Key& entry : setting_keys) {
    // The environment can turn this one off for every command.
    if (entry.show(call.settings) == entry.show(defaults) ||
        (entry.name == "rewrite.validate" && !translation_validation_enabled()))
      continue;
    const std::string reason = why_idle(entry.name, command, call.settings);
    if (!reason.empty()) print(cat("isomer: ", entry.name, " has no effect ", reason, ".\n"), stderr);
  }
  if (call.json && command.name != "prove")
    print(cat("isomer: --json has no effect on `isomer ", command.name, "`.\n"), stderr);
}

}  // namespace isomer::detail
