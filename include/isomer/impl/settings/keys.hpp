#pragma once

// Each setting's key, declared once. Parsing, --help, the manual's table and a campaign's record of its
// own settings all come from here.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/settings/values.hpp"

namespace isomer::detail {

/// Whether a setting decides which cases a campaign holds and what they show, and so may not change on
/// resuming. A `steering` one only decides which cases there are, so a finding does not record it.
enum class KeyRole : std::uint8_t { free, defining, steering };

struct Key {
  std::string_view name;
  std::string_view help;
  KeyRole role;
  std::string_view choices;  ///< Separated by commas; empty for any value.
  void (*parse)(std::string_view text, Settings&);
  std::string (*show)(const Settings&);
  bool is_list = false;
};

template <auto Member>
constexpr Key key(std::string_view name, std::string_view help, KeyRole role = KeyRole::free,
                  std::string_view choices = {}) {
  return {name,
          help,
          role,
          choices,
          [](std::string_view text, Settings& settings) { parse_value(text, settings.*Member); },
          [](const Settings& settings) { return show_value(settings.*Member); },
          std::is_assignable_v<decltype(std::declval<Settings&>().*Member), Settings::Names>};
}

/// For keys that name Python plug-ins in other fuzzers: they take an empty list only.
inline void refuse_plug_in(std::string_view text, std::string_view example) {
  Settings::Names files;
  parse_value(text, files);
  if (!files.empty())
    throw Error(
        cat("no Python plug-in: here it is a C++ callable, as in\n  isomer::Fuzzer{rules, backend}.run({",
            example, "});"));
}

constexpr Key plug_in_key(std::string_view name, std::string_view help,
                          void (*parse)(std::string_view, Settings&)) {
  return {name, help, KeyRole::free, {}, parse, [](const Settings&) { return std::string("[]"); }};
}

// clang-format off
inline constexpr Key setting_keys[] = {
  key<&Settings::root>("fuzz.root", "The campaign's folder. One that exists is resumed."),
  key<&Settings::time>("fuzz.time", "How long this run lasts, not counting the backend's warm-up."),
  key<&Settings::cases>("fuzz.cases", "Stop once the root holds this many cases."),
  key<&Settings::seed>("fuzz.seed", "The same seed gives the same cases. Left out: the root's, or a new one.", KeyRole::defining),
  key<&Settings::random_variants>("fuzz.random_num", "Random variants of each graph, besides the simplest and the most complex. For a generated graph, only this many of them all are compiled, and at least one.", KeyRole::defining),
  key<&Settings::jobs>("fuzz.jobs", "Processes that test at once."),
  key<&Settings::shard>("fuzz.shard", "I/N runs share I (from 0) of N. Left out: from MPI or Slurm, if there."),
  key<&Settings::test_timeout>("fuzz.test_timeout", "When one graph counts as a hang. Left out: what suits the backend."),
  key<&Settings::save_test>("fuzz.save_test", "A folder that gets every case; true for ROOT/tests."),
  key<&Settings::candidates>("fuzz.candidates", "Graphs made for one case in four, of which the most novel is tested. 0: 16 on a slow backend, else 1.", KeyRole::defining),
  key<&Settings::guided>("fuzz.guided", "Keep and mutate the graphs that make the compiler's passes fire, where the backend tells.", KeyRole::steering),
  key<&Settings::target_passes>("fuzz.target", "Spend the campaign on these passes (`isomer list passes`).", KeyRole::steering),
  key<&Settings::corpus>("fuzz.corpus", "Start from these graphs: roots of earlier campaigns, folders of graphs, or graph.json files.", KeyRole::steering),
  key<&Settings::previous>("fuzz.previous", "An earlier campaign's root. Start from its corpus, and tell which findings are new, remain or are fixed."),
  key<&Settings::crash_safe>("fuzz.crash_safe", "Accepted; the compiler always runs in a process of its own."),

  key<&Settings::backend>("backend.type", "The compiler under test (`isomer list backends`), or a driver's .py file. Left out: follows model.type, else onnxruntime.", KeyRole::defining),
  key<&Settings::optimise>("backend.optmax", "False tests the compiler with optimisation off.", KeyRole::defining),
  key<&Settings::target>("backend.target", "Where the compiled code runs.", KeyRole::defining, "cpu, cuda"),
  key<&Settings::dynamic>("backend.dynamic", "Compile for dynamic shapes, where the backend can. Left out: in a fifth of generated cases.", KeyRole::defining),
  key<&Settings::threaded>("backend.threaded", "Use several threads, where the backend can. Left out: in a fifth of generated cases.", KeyRole::defining),
  key<&Settings::modes>("backend.modes", "Other ways to run the compiler; [] for none. Left out: some, in about half of generated graphs.", KeyRole::defining, "graph-passes, freezing, auto-dynamic, optional-fusions, caches, max-autotune, cpp-wrapper, aot, libtorch, cast-chains, int8-kernels, fixed-sizes, no-prepacking, no-gemm, donation, llvm-o0"),
  key<&Settings::python>("backend.python", "The interpreter whose packages are tested."),
  key<&Settings::memory_mb>("backend.memory_mb", "A worker that needs more memory is stopped."),
  key<&Settings::cache_support>("cache.topset", "Remember what each backend version supports."),
  key<&Settings::model_type>("model.type", "The form in which the backend gets a graph. Left out: follows the backend.", KeyRole::defining, "onnx, torch, tensorflow, jax"),
  key<&Settings::spellings>("model.spellings", "Other ways to write an ONNX model; [] for none. Left out: some, in half of generated cases.", KeyRole::defining, "negative-axes, implied-values, synonyms, symbolic-sizes, opset-12, opset-17, opset-18, opset-23, fused-operators"),
  key<&Settings::model_path>("model.path", "The .onnx file, graph.json or program (.py or .pt2) to work on. A campaign tests its pieces.", KeyRole::steering),
  key<&Settings::model_sizes>("model.sizes", "Sizes that the model leaves open, as in [batch_size:1, sequence_length:128].", KeyRole::steering),

  key<&Settings::max_nodes>("mgen.max_nodes", "Operators in a generated graph.", KeyRole::defining),
  key<&Settings::method>("mgen.method", "How graphs are generated.", KeyRole::defining, "constructive, symbolic, symbolic-cinit, concolic, topology"),
  key<&Settings::max_elements>("mgen.max_elem_per_tensor", "The most elements in one tensor.", KeyRole::defining),
  key<&Settings::ranks>("mgen.rank_choices", "The ranks that tensors may have. Empty: any.", KeyRole::defining),
  key<&Settings::dtypes>("mgen.dtype_choices", "The dtypes that tensors may have, such as f32 or int8. Empty: any.", KeyRole::defining),
  key<&Settings::include>("mgen.include", "Only these operators, by Isomer's or NNSmith's names.", KeyRole::defining),
  key<&Settings::exclude>("mgen.exclude", "Never these operators.", KeyRole::defining),
  key<&Settings::vulops>("mgen.vulops", "Use operators with a restricted domain, such as log and pow.", KeyRole::defining),
  key<&Settings::motifs>("mgen.motifs", "The share of graphs that hold a pattern that optimisers or rules look for.", KeyRole::defining),
  key<&Settings::programs>("mgen.programs", "The share of a campaign's cases that are generated programs. Left out: 0.875 on pt2 and TensorFlow, unless the generator is limited.", KeyRole::defining),
  key<&Settings::solver_timeout_ms>("mgen.timeout_ms", "The solver's time for one graph, under the methods that use Z3."),
  key<&Settings::grad_check>("mgen.grad_check", "Test gradients as well.", KeyRole::defining),
  key<&Settings::ad_type>("ad.type", "Whose gradients. Left out: the backend's own framework.", KeyRole::defining, "torch, tensorflow, jax"),
  key<&Settings::graph_seed>("mgen.seed", "The seed of the graph that gen or run makes, and of a model's variants."),
  key<&Settings::count>("mgen.count", "How many graphs gen writes."),
  key<&Settings::graphs_dir>("mgen.save", "The folder that gen and rewrite write into."),
  plug_in_key("mgen.patch_requires", "Use Settings::constraint from C++.", [](std::string_view text, Settings&) {
    refuse_plug_in(text, ".constraint = [](const isomer::Call& call) { return call.result().rank() < 4; }"); }),
  key<&Settings::topology_inputs>("topology.max_inputs", "Input tensors under mgen.method=topology.", KeyRole::defining),
  key<&Settings::topology_rank>("topology.max_rank", "Their highest rank.", KeyRole::defining),
  key<&Settings::topology_elements>("topology.max_elements", "The most elements in one of them.", KeyRole::defining),
  key<&Settings::topology_constants>("topology.max_constants", "Scalar constants.", KeyRole::defining),
  key<&Settings::topology_depth>("topology.depth_factor", "Operators for each input and constant.", KeyRole::defining),
  key<&Settings::topology_half>("topology.fp16", "Use float16 instead of float32.", KeyRole::defining),

  key<&Settings::rewrite>("rewrite.enabled", "Test variants as well as the graph itself.", KeyRole::defining),
  key<&Settings::validate_rewrites>("rewrite.validate", "In run and rewrite, prove the rules that were applied."),

  key<&Settings::raw_input>("cmp.raw_input", "An .npz of inputs by name. Left out: generated."),
  key<&Settings::oracle>("cmp.oracle", "An .npz of expected outputs by name; auto for the reference."),
  key<&Settings::input_seed>("cmp.seed", "The seed of generated inputs for model.path."),
  key<&Settings::equal_nan>("cmp.equal_nan", "False reports every NaN output, as disputed.", KeyRole::defining),
  key<&Settings::profile>("cmp.profile", "Whose maths kernels the bounds allow for: a backend's name, or strict. Left out: the backend's own.", KeyRole::defining),
  key<&Settings::pieces>("cmp.pieces", "The most pieces of a model that run compiles. Left out: 200, or 24 on a slow backend."),
  key<&Settings::reference_memory_mb>("cmp.memory_mb", "A model whose reference would need more is refused by run."),
  key<&Settings::second_backend>("cmp.with.type", "A second backend, as one more witness."),
  key<&Settings::second_optimise>("cmp.with.optmax", "Whether it optimises."),
  key<&Settings::second_target>("cmp.with.target", "Where it runs.", KeyRole::free, "cpu, cuda"),
  key<&Settings::bug_presence>("cmp.bug_presence", "crash stops at the first finding that counts, with exit status 1.", KeyRole::free, "report, crash"),
  key<&Settings::junit>("cmp.junit", "A file that gets the outcome as JUnit XML."),
  key<&Settings::results_dir>("cmp.save", "The folder for the results of run, compare and perturb."),

  key<&Settings::filters>("filter.type", "Ignore failures whose inputs or expected outputs hold nan or inf. dup is always on.", KeyRole::defining, "nan, inf, dup"),
  key<&Settings::known>("filter.known", "Findings to mute: ids, findings' folders or campaigns' roots."),
  plug_in_key("filter.patch", "Use Settings::filter from C++.", [](std::string_view text, Settings&) {
    refuse_plug_in(text, ".filter = [](const isomer::Finding& finding, const isomer::Graph&) { return finding.suspect == \"cast\"; }"); }),
  key<&Settings::versions>("replay.pythons", "Interpreters with several versions of the compiler. Replay says in which a finding first shows."),
  key<&Settings::reduce_runs>("reduce.runs", "Runs that one reduction may take. 0: what suits the backend."),
  key<&Settings::reduce_time>("reduce.time", "Time that one reduction may take."),
  key<&Settings::viz>("debug.viz", "Draw each graph beside its variants, with Graphviz."),
  key<&Settings::viz_format>("debug.viz_fmt", "The pictures' format.", KeyRole::free, "png, svg, pdf, jpg, dot"),

  key<&Settings::dump_dir>("dump.save", "The folder that dump writes into."),
  key<&Settings::dump_task>("dump.task", "What dump keeps of each operator.", KeyRole::free, "statistics, tensor, overflow_check"),
  key<&Settings::dump_ops>("dump.ops", "Only these kinds of operator, or nodes by name. Empty: all."),
  key<&Settings::dump_range>("dump.range", "Only the nodes from the first to the last, by name or number."),
  key<&Settings::dump_data>("dump.data", "Which of an operator's tensors.", KeyRole::free, "all, inputs, outputs"),
  key<&Settings::overflow_count>("dump.overflow_count", "How many operators overflow_check dumps. 0: all."),
  key<&Settings::dump_stage>("dump.stage", "The model's own operators, or those of its gradients.", KeyRole::free, "forward, backward"),
  key<&Settings::perturb_mode>("perturb.mode", "How an operator's inputs are changed.", KeyRole::free, "add_noise, bit_noise, exchange_value, improve_precision, no_change"),
  key<&Settings::perturb_handler>("perturb.handler", "fix also feeds the perturbed results onward.", KeyRole::free, "check, fix"),
  key<&Settings::perturb_stage>("perturb.stage", "The model's own operators, or those of its gradients.", KeyRole::free, "forward, backward"),
  key<&Settings::perturb_ops>("perturb.ops", "Only these kinds of operator, or nodes by name. Empty: all that compute floats."),
  key<&Settings::perturb_thresholds>("perturb.thresholds", "The largest consistent ratio by dtype, as in [f32:1.001]."),
};
// clang-format on

inline void check_choices(const Key& entry, std::string_view text) {
  const std::vector<std::string_view> choices = split_at_commas(entry.choices);
  Settings::Names given;
  if (!choices.empty()) parse_value(text, given);
  const bool is_missing = given.empty() && !entry.is_list && entry.show({}) != "null";
  if (!choices.empty() && (is_missing || (!entry.is_list && (given.size() > 1 || text.starts_with('[')))))
    throw Error(cat("one of ", entry.choices));
  for (const std::string& word : given) {
    if (std::ranges::find(choices, word) == choices.end())
      throw Error(cat("one of ", entry.choices, suggestion(word, choices)));
  }
}

/// Sets one `key=value`. `group={a: 1, b: 2}` sets `group.a` and `group.b`, and `group=null` resets them.
inline void apply_setting(Settings& settings, std::string_view name, std::string_view text) {
  const Key* entry = std::ranges::find(setting_keys, name, &Key::name);
  if (entry != std::end(setting_keys)) {
    try {
      entry->parse(text, settings);
      check_choices(*entry, text);
    } catch (const Error& expected) {
      throw Error(cat(name, '=', text.substr(0, 200), " is not valid: expected ", expected.what()));
    }
    return;
  }
  std::vector<std::string_view> names;
  bool is_group = false;
  for (const Key& member : setting_keys) {
    names.push_back(member.name);
    if (!member.name.starts_with(cat(name, '.'))) continue;
    is_group = true;
    if (is_null(text)) member.parse(member.show({}), settings);
  }
  text = unquoted(text);
  if (is_group && is_null(text)) return;
  if (!is_group) throw Error(cat("there is no setting '", name.substr(0, 200), "'", suggestion(name, names)));
  if (!is_wrapped(text, '{', '}'))
    throw Error(cat(name, '=', text.substr(0, 200), " is not valid: expected {key: value, ...} or null"));
  for (const std::string_view member : split_at_commas(text.substr(1, text.size() - 2))) {
    const std::size_t colon = std::min(member.find(':'), member.size());
    apply_setting(settings, cat(name, '.', unquoted(trimmed(member.substr(0, colon)))),
                  trimmed(member.substr(std::min(colon + 1, member.size()))));
  }
}

inline void apply_setting(Settings& settings, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos)
    throw Error(cat("expected key=value, not '", assignment.substr(0, 200), "'"));
  apply_setting(settings, trimmed(assignment.substr(0, equals)), trimmed(assignment.substr(equals + 1)));
}

/// A comment starts with # at the start of a line or after a blank, outside a quoted value.
inline std::string_view without_comment(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char before = i == 0 ? ' ' : line[i - 1];
    if (quote != 0) {
      if (line[i] == quote) quote = 0;
    } else if (line[i] == '#' && (before == ' ' || before == '\t')) {
      return line.substr(0, i);
    } else if ((line[i] == '"' || line[i] == '\'') &&
               std::string_view("=[, \t").find(before) != std::string_view::npos) {
      quote = line[i];
    }
  }
  return line;
}

/// Lines of `key=value`, as people type and save them. `what` names the file in errors.
inline void apply_settings_text(Settings& settings, std::string_view text, std::string_view what) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.find('\0') != std::string_view::npos)
    throw Error(cat(what, " is not UTF-8 text; save it as that"));
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trimmed(without_comment(text.substr(0, end)));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    try {
      if (!line.empty()) apply_setting(settings, line);
    } catch (const Error& error) {
      throw Error(cat(what, ", line ", number, ": ", error.what()));
    }
  }
}

/// The defining settings as `key=value`: all of them, or only those that are not the default.
inline std::vector<std::string> defining_settings(const Settings& settings, bool with_defaults) {
  std::vector<std::string> lines;
  for (const Key& entry : setting_keys) {
    const std::string value = entry.show(settings);
    if (entry.role == KeyRole::defining && (with_defaults || value != entry.show({})))
      lines.push_back(cat(entry.name, '=', value));
  }
  return lines;
}

/// The defining settings, and then the steering ones.
inline std::vector<std::string> campaign_settings(const Settings& settings, bool with_defaults) {
  std::vector<std::string> lines = defining_settings(settings, with_defaults);
  for (const Key& entry : setting_keys) {
    const std::string value = entry.show(settings);
    if (entry.role == KeyRole::steering && (with_defaults || value != entry.show({})))
      lines.push_back(cat(entry.name, '=', value));
  }
  return lines;
}

}  // namespace isomer::detail
