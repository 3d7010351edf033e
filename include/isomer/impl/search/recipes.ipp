#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/reference/gradients.hpp"
#include "isomer/impl/search/generator.hpp"
#include "isomer/impl/search/nnsmith_names.hpp"
#include "isomer/impl/search/recipes.hpp"
#include "isomer/impl/search/solver.hpp"
#include "isomer/impl/search/topology.hpp"
#include "isomer/impl/settings/values.hpp"

namespace isomer::detail {

inline constexpr int most_generated_nodes = 100'000;

inline Choice choice_named(std::string_view key, const std::string& name, const OperatorSet& operators) {
  if (const Operator* op = operators.find(name)) return {op};
  std::vector<std::string_view> names;
  for (const Operator* op : operators) names.push_back(op->name);
  for (const NnsmithName& alias : nnsmith::names) {
    if (alias.name == name || alias.name.substr(alias.name.find('.') + 1) == name) return {alias.op, &alias};
    names.push_back(alias.name);
  }
  throw Error(cat(key, ": there is no operator '", name, "'", suggestion(name, names)));
}

/// Whether some ordinary floats are outside its domain, zero aside.
inline bool is_vulnerable(const Operator& op) {
  constexpr double ordinary = 4;
  const Type type{DType::f32, {}};
  const std::array types{&type, &type};
  if (!op.is_elementwise() || op.attributes.size() > 0 || op.operands > 2 || !op.dtypes.contains(type.dtype))
    return false;
  return Call(op, std::span(types).first(static_cast<std::size_t>(op.operands)), {}, &type).domain(0).low >
         -ordinary / 2;
}

inline DTypes dtypes_named(const Settings::Names& names) {
  DTypes chosen = names.empty() ? dtypes::any : DTypes{};
  for (const std::string& name : names) {
    const std::optional<DType> dtype = parse_dtype(name);
    if (!dtype)
      throw Error(cat("mgen.dtype_choices: there is no dtype '", name, "'; the choices are ",
                      join(dtype_facts, ", ", [](const DTypeFacts& each) { return each.name; })));
    chosen = chosen | DTypes{*dtype};
  }
  if ((chosen & dtypes::any).empty())
    throw Error("mgen.dtype_choices needs a dtype that operators compute in");
  return chosen;
}

Recipe recipe_of(const Settings& settings, const OperatorSet& operators) {
  constexpr auto most_elements = static_cast<double>(std::int64_t{1} << 24);
  require_range("mgen.max_nodes", settings.max_nodes, 1, most_generated_nodes);
  require_range("mgen.max_elem_per_tensor", static_cast<double>(settings.max_elements), 1,
                max_tensor_elements);
  require_range("mgen.motifs", settings.motifs, 0, 1);
  for (const int rank : settings.ranks) require_range("mgen.rank_choices", rank, 0, max_rank);
  require_range("topology.max_inputs", settings.topology_inputs, 1, 1000);
  require_range("topology.max_rank", settings.topology_rank, 1, max_rank);
  require_range("topology.max_elements", static_cast<double>(settings.topology_elements), 1, most_elements);
  require_range("topology.max_constants", settings.topology_constants, 0, 1000);
  require_range("topology.depth_factor", settings.topology_depth, 0, 50);

  Recipe recipe{.max_nodes = settings.max_nodes,
                .max_elements = settings.max_elements,
                .ranks = settings.ranks,
                .dtypes = dtypes_named(settings.dtypes)};
  recipe.motif_share = settings.motifs;
  recipe.strides = settings.model_type == "torch";
  // JAX and TensorFlow have nothing but arithmetic for it.
  recipe.quantised_share = recipe.strides                                                 ? 0.06
                           : settings.model_type == "onnx" || settings.model_type.empty() ? 0.15
                                                                                          : 0.01;
  recipe.topology = {settings.topology_inputs,    settings.topology_rank,  settings.topology_elements,
                     settings.topology_constants, settings.topology_depth, settings.topology_half};
  for (const std::string& name : settings.include)
    recipe.choices.push_back(choice_named("mgen.include", name, operators));
  for (const Operator* op : settings.include.empty() ? operators : OperatorSet{}) {
    if (settings.vulops || !is_vulnerable(*op)) recipe.choices.push_back({op});
  }
  std::vector<Choice> excluded;
  for (const std::string& name : settings.exclude) {
    const Choice unwanted = choice_named("mgen.exclude", name, operators);
    excluded.push_back(unwanted);
    std::erase_if(recipe.choices, [&](const Choice& choice) {
      return choice.op == unwanted.op && (unwanted.form == nullptr || choice.form == unwanted.form);
    });
  }
  if (settings.grad_check)
    std::erase_if(recipe.choices, [](const Choice& choice) { return choice.op->traits.is_extra; });
  if (recipe.choices.empty()) throw Error("mgen.include and mgen.exclude leave no operator");
  recipe.admits = [excluded, constraint = settings.constraint](const Call& call) {
    return std::ranges::none_of(excluded, [&](const Choice& choice) { return choice.matches(call); }) &&
           (!constraint || constraint(call));
  };
  return recipe;
}

inline Graph graph_by_method(const Generator& generator, const Settings& settings, Random& random) {
  if (settings.method == "topology") return topology_graph(generator.recipe(), random);
  if (settings.method == "constructive") return generator.generate(random);
  constexpr int topologies = 50;
  const Solver& solver = solver_for("mgen.method=" + settings.method);
  const auto is_allowed = [&](const Graph& graph) {
    return std::ranges::all_of(graph.nodes(), [&](const Node& node) {
      return node.is_leaf() || graph.with_call(node, [&](const Call& call) {
        return generator.recipe().allows(call, settings.max_elements);
      });
    });
  };
  for (int i = 0; i < topologies; ++i) {
    std::optional<Graph> solved = solver.resize(generator.generate(random), settings, random);
    if (solved && is_allowed(*solved)) return std::move(*solved);
  }
  throw Error(cat("the solver found no sizes for ", topologies,
                  " graphs in a row; raise mgen.timeout_ms or lower mgen.max_nodes"));
}

Graph graph_from_seed(const Generator& generator, const Settings& settings, std::uint64_t seed) {
  Random random(seed);
  if (!settings.grad_check) return graph_by_method(generator, settings, random);
  // At first, most of the operators must have a part in a gradient; then any.
  constexpr int choosy_tries = 30;
  for (int i = 0; i < 10 * choosy_tries; ++i) {
    const Graph forward = graph_by_method(generator, settings, random);
    Graph graph = with_gradients(forward);
    if (2 * differentiated_operators(graph) > (i < choosy_tries ? forward.operator_count() : 0)) return graph;
  }
  throw Error("mgen.grad_check=true, but the settings give no graph with a float output of a float input");
}

}  // namespace isomer::detail
