#pragma once

// A graph as one Python function, in any framework's dialect. Users' names do not appear in it.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/export/bodies.hpp"
#include "isomer/impl/export/python/gradients.hpp"
#include "isomer/impl/export/python/node.hpp"
#include "isomer/impl/graph/queries.hpp"
#include "isomer/impl/support/npz.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

inline bool has_dtypes_of(const Call& call, const PythonDialect& dialect) {
  return dialect.dtypes.contains(call.result().dtype) &&
         (call.operand_count() == 0 || dialect.dtypes.contains(call.dtype()));
}

inline std::string lower_python_node(PythonNode node, const PythonDialect& dialect) {
  if (!has_dtypes_of(node, dialect)) return {};
  if (&node.op() == &ops::scalar) {
    return dialect.from_literal(python_number(node.real("value"), node.result().dtype), node.result().dtype);
  }
  const PythonLowering* lowering = find_lowering(dialect.lowerings(), node.op());
  if (lowering == nullptr) return {};
  return lowering->function != nullptr ? lowering->function(node) : node.spell(lowering->pattern);
}

inline bool has_python_form(const Call& call, const PythonDialect& dialect) {
  if (is_control(call.op()))
    return dialect.control != nullptr && has_dtypes_of(call, dialect) && !has_empty_tensor(call);
  return &call.op() == &ops::input || &call.op() == &ops::constant || &call.op() == &ops::gradient ||
         !lower_python_node(PythonNode(call, dialect), dialect).empty();
}

class PythonWriter {
 public:
  PythonWriter(const Graph& graph, const PythonDialect& dialect, std::string_view name)
      : graph_(graph),
        dialect_(dialect),
        name_(name),
        scope_{
            graph, {}, std::vector<bool>(graph.size()), std::vector<std::vector<std::string>>(graph.size())} {
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].is(ops::input)) {
        scope_.names.push_back(cat('x', program_.inputs.size()));
        const Ints layout = dialect.strided ? graph[id]["layout"].as<Ints>() : Ints{};
        program_.inputs.push_back({scope_.names.back(), layout});
      } else {
        scope_.names.push_back(cat(!graph[id].data ? "v" : name.starts_with("model") ? "c" : "d", id));
      }
    }
  }

  /// `setup` follows the imports if the program reads `data`.
  Program program(std::string_view setup = {}) && {
    const std::string ending = updates_and_return();
    std::string constants;
    const std::string body = statements(constants);
    const auto [word, import] = dialect_.import_for_word;
    const bool needs_import = !word.empty() && body.find(word) != std::string::npos;
    program_.model =
        cat(dialect_.imports, needs_import ? import : "", '\n', program_.data.empty() ? "" : setup, constants,
            constants.empty() ? "" : "\n", signature(), body, ending, defaults());
    return std::move(program_);
  }

 private:
  static std::string assignment(std::string_view name, std::string_view value) {
    return cat("    ", name, " = ", value, '\n');
  }

  // NOLINTBEGIN(misc-no-recursion): bodies nest no deeper than the graph is long.

  /// For the nodes that have been mentioned, and those that they need. What is global goes to `constants`.
  std::string statements(std::string& constants) {
    std::vector<std::string> texts(graph_.size());
    for (NodeId id = graph_.size(); id-- > 0;) {
      if (scope_.read[id] && !graph_[id].is(ops::input))
        texts[id] = is_control(*graph_[id].op) ? control(id) : lower(id);
    }
    std::string body;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (texts[id].empty() || is_control(*graph_[id].op)) {
        body += texts[id];
        continue;
      }
      const std::string value = with_preludes(id, texts[id], body);
      is_global(id) ? constants += cat(scope_.names[id], " = ", value, '\n')
                    : body += assignment(scope_.names[id], value);
    }
    return body;
  }

  std::string control(NodeId id) {
    const Node& node = graph_[id];
    return graph_.with_call(node, [&](const Call& call) {
      if (!has_python_form(call, dialect_)) throw NoLowering(dialect_.name, graph_, node);
      PythonControl control{call, scope_.names[id]};
      if (has_state(*node.op)) control.state = mention(node.operands.front());
      if (node.is(ops::if_else) || node.is(ops::affine_loop)) control.decider = mention(node.operands.back());
      for (const Body& body : bodies_of(graph_, node))
        control.bodies.push_back(written(body, cat(control.target, control.bodies.empty() ? 'a' : 'b')));
      return dialect_.control(control);
    });
  }

  /// Its own names start with `prefix`.
  PythonBody written(const Body& body, const std::string& prefix) {
    PythonWriter inner(body.graph, dialect_, name_);
    inner.prefix_ = prefix;
    for (NodeId id = 0; id < body.graph.size(); ++id) inner.scope_.names[id] = cat(prefix, id);
    PythonBody result{.name = prefix};
    const std::span<const NodeId> inputs = body.graph.inputs();
    for (const NodeId input : inputs.first(inputs.size() - body.captured.size()))
      result.parameters.push_back(inner.scope_.names[input]);
    for (std::size_t i = result.parameters.size(); const NodeId outer : body.captured)
      inner.scope_.names[inputs[i++]] = mention(outer);
    for (const NodeId outer : body.sliced) result.sliced.push_back(mention(outer));
    result.result = inner.mention(body.graph.outputs().front().node);
    std::string no_constants;
    const std::string lines = inner.statements(no_constants);
    for (std::size_t i = 0; i < lines.size(); ++i)
      (result.statements += i == 0 || lines[i - 1] == '\n' ? "    " : "") += lines[i];
    return result;
  }

  // NOLINTEND(misc-no-recursion)

  bool is_global(NodeId id) const {
    return graph_[id].data && (dialect_.sees_globals || program_.data.contains(scope_.names[id]));
  }

  std::vector<std::string> passed_constants() const {
    std::vector<std::string> names;
    for (const auto& entry : program_.data) {
      if (!dialect_.sees_globals) names.push_back(entry.first);
    }
    return names;
  }

  /// Set afterwards, since TorchScript's C++ front end takes no tensor as a default.
  std::string defaults() const {
    const std::vector<std::string> names = passed_constants();
    return names.empty() ? "" : cat('\n', name_, ".__defaults__ = (", join(names), ",)\n");
  }

  std::string signature() const {
    std::vector<std::string> parameters;
    for (const Program::Input& input : program_.inputs) parameters.push_back(input.name);
    for (std::string& name : passed_constants()) parameters.push_back(std::move(name));
    const auto described = [&](NodeId input) {
      const Ints layout = dialect_.strided ? graph_[input]["layout"].as<Ints>() : Ints{};
      return cat(graph_.type(input), layout.empty() ? "" : cat(" stored in axis order ", layout));
    };
    return cat("def ", name_, '(', join(parameters), "):", program_.inputs.empty() ? "" : "  # ",
               join(graph_.inputs(), ", ", described), '\n');
  }

  std::string lower(NodeId id) {
    const Node& node = graph_[id];
    if (node.data) return constant(id);
    std::string expression = graph_.with_call(node, [&](const Call& call) {
      return lower_python_node(PythonNode(call, dialect_, &scope_, id), dialect_);
    });
    if (expression.empty()) throw NoLowering(dialect_.name, graph_, node);
    return expression;
  }

  std::string constant(NodeId id) {
    constexpr std::int64_t largest_inline = 16;
    const Tensor& data = *graph_[id].data;
    if (std::int64_t next = 0; data.size() > 0 && data.size() <= largest_inline) {
      std::string literal = dialect_.from_literal(nested(data, 0, next), data.dtype());
      if (!literal.empty()) return literal;
    }
    if (!dialect_.dtypes.contains(data.dtype())) throw NoLowering(dialect_.name, graph_, graph_[id]);
    const DType carrier = dtypes::tiny.contains(data.dtype()) ? numpy_dtype_for(data.dtype()) : data.dtype();
    program_.data[scope_.names[id]] =
        carrier == data.dtype() ? graph_[id].data : std::make_shared<const Tensor>(converted(data, carrier));
    return dialect_.from_array(cat("data[\"", scope_.names[id], "\"]"), data.dtype());
  }

  static std::string nested(const Tensor& data, int axis, std::int64_t& next) {
    if (axis == data.shape().size()) return python_element(data, next++);
    std::vector<std::string> items;
    while (std::ssize(items) < data.shape()[axis]) items.push_back(nested(data, axis + 1, next));
    return cat('[', join(items), ']');
  }

  /// Adds to `body` what the node shares and no earlier node has, and puts the variables into `expression`.
  std::string with_preludes(NodeId id, const std::string& expression, std::string& body) {
    std::vector<std::string> variables;
    const auto resolved = [&](std::string text) {
      for (std::size_t at = 0; (at = text.find('\x01')) != std::string::npos;) {
        text.replace(at, 2, variables.at(static_cast<std::size_t>(text[at + 1] - '0')));
      }
      return text;
    };
    for (const std::string& prelude : scope_.preludes[id]) {
      const auto [entry, is_new] = shared_.try_emplace(resolved(prelude), cat(prefix_, 't', shared_.size()));
      if (is_new) body += assignment(entry->second, entry->first);
      variables.push_back(entry->second);
    }
    return resolved(expression);
  }

  std::string mention(NodeId id) {
    scope_.read[id] = true;
    return scope_.names[id];
  }

  /// Whether the node's tensor may share memory with an input that is about to change.
  bool sees_an_update(NodeId id) const {
    while (!graph_[id].operands.empty()) {
      const PythonLowering* lowering = find_lowering(dialect_.lowerings(), *graph_[id].op);
      if (lowering == nullptr || lowering->result == PythonLowering::fresh) return false;
      id = graph_[id].operands[0];
    }
    const auto input = std::ranges::find(graph_.inputs(), id);
    return input != graph_.inputs().end() &&
           program_.inputs[static_cast<std::size_t>(input - graph_.inputs().begin())].updated_by;
  }

  /// Views of an updated input are copied before any update, so that they keep the values it came with.
  std::string updates_and_return() {
    const std::span<const Output> outputs = graph_.outputs();
    for (int i = 0; dialect_.strided && i < std::ssize(outputs); ++i) {
      if (const auto input = outputs[static_cast<std::size_t>(i)].updates) {
        program_.inputs[static_cast<std::size_t>(*input)].updated_by = i;
      }
    }
    std::string copies;
    std::string updates;
    std::vector<std::string> results;
    const auto kept = [&](NodeId id) {
      if (!sees_an_update(id)) return mention(id);
      copies += assignment(cat('y', results.size()), mention(id) + ".clone()");
      return cat('y', results.size());
    };
    for (const Output& output : outputs) {
      const auto position = static_cast<std::size_t>(output.updates.value_or(0));
      if (!output.updates || program_.inputs[position].updated_by != std::ssize(results)) {
        results.push_back(kept(output.node));
        continue;
      }
      const Node& node = graph_[output.node];
      const std::string& input = program_.inputs[position].name;
      if (node.is(ops::slice_update) && node.operands[0] == graph_.inputs()[position]) {
        updates += assignment(input + graph_.with_call(node, python_slice), kept(node.operands[1]));
      } else {
        updates += cat("    ", input, ".copy_(", kept(output.node), ")\n");
      }
      results.push_back(input);
    }
    return cat(copies, updates, "    return ",
               results.size() > 1 ? join(results) : cat('(', join(results), results.empty() ? ")" : ",)"),
               '\n');
  }

  const Graph& graph_;
  const PythonDialect& dialect_;
  std::string_view name_;
  std::string prefix_;
  PythonScope scope_;
  Program program_;
  std::map<std::string, std::string> shared_;
};

inline Program python_program(const Graph& graph, const PythonDialect& dialect, std::string_view name,
                              std::string_view setup = {}) {
  if (!has_gradients(graph)) return PythonWriter(graph, dialect, name).program(setup);
  const GradientWriter backward(graph, dialect);
  const std::string forward_name = cat(name, "_forward");
  Program program = PythonWriter(backward.forward(), dialect, forward_name).program(setup);
  program.model += backward.function(name, forward_name);
  return program;
}

inline std::map<std::string, std::string> python_files(const Graph& graph, const PythonDialect& dialect) {
  const Program program = python_program(graph, dialect, "model",
                                         "import pathlib\nimport numpy\n\ndata = "
                                         "numpy.load(pathlib.Path(__file__).with_name(\"model.npz\"))\n");
  std::map<std::string, std::string> files{{"model.py", program.model}};
  NamedTensors arrays;
  for (const auto& [name, tensor] : program.data) {
    // The program reads the bits of a bfloat16, as it does in a worker. The archive would hold it as float32.
    const bool as_bits = tensor->dtype() == DType::bf16;
    arrays.push_back(
        {name, as_bits ? Tensor({DType::i16, tensor->shape()}, std::string(tensor->bytes())) : *tensor});
  }
  if (!arrays.empty()) files["model.npz"] = to_npz(arrays);
  return files;
}

template <const PythonDialect& dialect>
inline constexpr Format python_format{
    .name = dialect.name,
    .supports = [](const Call& call) { return has_python_form(call, dialect); },
    .write = [](const Graph& graph,
                const WriteOptions& options) { return python_program(graph, dialect, options.name); },
    .files = [](const Graph& graph) { return python_files(graph, dialect); },
};

}  // namespace isomer::detail
