#pragma once

// A graph as an ONNX model. Field numbers are those of onnx.proto.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "isomer/impl/export/onnx/steps.hpp"

namespace isomer::detail {

class OnnxWriter : OnnxSteps {
 public:
  OnnxWriter(const Graph& graph, const Spellings& spellings, int usual_opset = default_onnx_opset)
      : OnnxSteps(graph, spellings, usual_opset) {
    name_values();
  }

  Program program(const WriteOptions& options) {
    Program result{.model = model(options.name), .listing = options.listed ? listing(options.name) : ""};
    for (const NodeId input : graph_.inputs()) result.inputs.push_back({name_of(lowered_[input])});
    return result;
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): bodies nest no deeper than the graph is long.

  void name_values_in(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      for (const OnnxValue input : step.inputs) {
        if (input && name_of(input).empty()) give_name(input, cat('c', constants_named_++));
      }
      for (const Subgraph& subgraph : step.subgraphs) {
        for (const OnnxBuilder::Typed& input : subgraph.inputs)
          give_name(input.value, cat('v', results_named_++));
        name_values_in(subgraph.steps);
      }
      for (const OnnxValue output : step.outputs) {
        if (name_of(output).empty()) give_name(output, cat('v', results_named_++));
      }
    }
  }

  protobuf::Writer nodes_of(const std::vector<Step>& steps) {
    protobuf::Writer graph;
    for (const Step& step : steps) {
      if (step.foreign) {
        graph.raw(foreign_fields(step));
        continue;
      }
      protobuf::Writer node;
      for (const OnnxValue input : step.inputs) node.bytes(1, name_of(input));
      for (const OnnxValue output : step.outputs) node.bytes(2, name_of(output));
      const std::size_t start = step.op_type.rfind('.') + 1;
      node.bytes(4, std::string_view(step.op_type).substr(start)).raw(step.fields);
      if (start > 0)
        node.bytes(7, opsets_.emplace(std::string_view(step.op_type).substr(0, start - 1), 1).first->first);
      for (const Subgraph& subgraph : step.subgraphs) {
        protobuf::Writer inner = nodes_of(subgraph.steps).bytes(2, subgraph.attribute);
        for (const auto& [value, type] : subgraph.inputs)
          inner.message(11, onnx_import::value_of_type(name_of(value), type));
        for (const auto& [value, type] : subgraph.outputs)
          inner.message(12, onnx_import::value_of_type(name_of(value), type));
        node.message(5, protobuf::Writer().bytes(1, subgraph.attribute).message(6, inner).integer(20, 5));
      }
      graph.message(1, node);
    }
    return graph;
  }

  std::string listing_of(const std::vector<Step>& steps, const std::string& margin) {
    const auto name = [&](const OnnxBuilder::Typed& each) { return name_of(each.value); };
    std::string text;
    for (const Step& step : steps) {
      text += cat(margin, names_of(step.outputs), " = ", step.op_type, '(', names_of(step.inputs),
                  step.text.empty() ? "" : ", ", step.text, ")\n");
      for (const Subgraph& subgraph : step.subgraphs) {
        text += cat(margin, "  ", subgraph.attribute, '(', join(subgraph.inputs, ", ", name), "):\n",
                    listing_of(subgraph.steps, margin + "    "), margin, "    return ",
                    join(subgraph.outputs, ", ", name), '\n');
      }
    }
    return text;
  }

  // NOLINTEND(misc-no-recursion)

  std::string foreign_fields(const OnnxBuilder::Step& step) {
    const auto names = [&](const std::vector<OnnxValue>& values) {
      onnx_import::Names result;
      for (const OnnxValue value : values) result.emplace_back(name_of(value));
      return result;
    };
    const std::string prefix = cat(name_of(step.outputs[0]), "#inner/");
    return onnx_import::ForeignNode(*step.foreign)
        .written(names(step.inputs), names(step.outputs), prefix, builder_.opset);
  }

  /// Users' names stay, with inputs first in line, then outputs. ONNX needs every name to be unique.
  void name_values() {
    for (const NodeId input : graph_.inputs()) give_name(lowered_[input], graph_[input].name);
    for (const Output& output : graph_.outputs()) {
      OnnxValue value = lowered_[output.node];
      const bool is_its_input = graph_[output.node].is(ops::input) && name_of(value) == output.name &&
                                std::ranges::find(outputs_, value) == outputs_.end();
      if (!is_its_input && (!builder_[value].computed || !name_of(value).empty())) {
        value = copy_of(value);
      }
      give_name(value, output.name);
      outputs_.push_back(value);
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (lowered_[id] && !graph_[id].name.empty()) give_name(lowered_[id], graph_[id].name);
    }
    name_values_in(builder_.steps);
  }

  void give_name(OnnxValue value, const std::string& wanted) {
    if (!name_of(value).empty()) return;
    std::string name = wanted;
    for (int suffix = 1; !taken_.insert(name).second; ++suffix) name = cat(wanted, '_', suffix);
    builder_[value].name = std::move(name);
  }

  const std::string& name_of(OnnxValue value) {
    static const std::string absent;
    return value ? builder_[value].name : absent;
  }

  bool is_symbolic(Int size) const { return size > 1 && has(builder_.spellings, spelling::symbolic_sizes); }

  /// Equal sizes of inputs share a symbol. Those of outputs are left open.
  protobuf::Writer value_info(OnnxValue value, const Type& type) {
    protobuf::Writer shape;
    for (const Int size : type.shape) {
      protobuf::Writer dimension;
      if (!is_symbolic(size)) dimension.integer(1, size.value());
      if (is_symbolic(size) && !builder_[value].computed) dimension.bytes(2, cat('n', size));
      shape.message(1, dimension);
    }
    protobuf::Writer tensor_type;
    tensor_type.integer(1, onnx_import::code_of(type.dtype)).message(2, shape);
    return protobuf::Writer().bytes(1, name_of(value)).message(2, protobuf::Writer().message(1, tensor_type));
  }

  /// An initializer that has no name is one that no node reads.
  static bool is_initializer(const OnnxBuilder::Value& value) { return value.data && !value.name.empty(); }

  std::string model(std::string_view name) {
    protobuf::Writer graph = nodes_of(builder_.steps);
    graph.bytes(2, name);
    for (const OnnxBuilder::Value& value : builder_.values) {
      if (is_initializer(value)) graph.message(5, onnx_import::tensor_message(*value.data, value.name));
    }
    for (const NodeId input : graph_.inputs())
      graph.message(11, value_info(lowered_[input], graph_.type(input)));
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      graph.message(12, value_info(outputs_[i], graph_.type(graph_.outputs()[i].node)));
    }
    const int ir_version = builder_.opset < 19   ? 8
                           : builder_.opset < 21 ? 9
                           : builder_.opset < 23 ? 10
                           : builder_.opset < 25 ? 11
                                                 : 13;
    protobuf::Writer result;
    result.integer(1, ir_version).bytes(2, "isomer").message(7, graph);
    onnx_import::write_opsets(result, opsets_);
    return result.take();
  }

  std::string names_of(const std::vector<OnnxValue>& values) {
    return join(values, ", ", [&](OnnxValue value) { return value ? name_of(value) : "_"; });
  }

  std::string listing(std::string_view name) {
    const auto declared = [&](NodeId input) {
      const auto shown = [&](Int size) { return cat(is_symbolic(size) ? "n" : "", size); };
      const Type& type = graph_.type(input);
      return cat(name_of(lowered_[input]), ": ", facts(type.dtype).short_name, '[',
                 join(type.shape, ", ", shown), ']');
    };
    std::string text = cat(name, ".onnx, opset ", builder_.opset, ", takes (",
                           join(graph_.inputs(), ", ", declared), "):\n");
    for (const OnnxBuilder::Value& value : builder_.values) {
      if (is_initializer(value)) text += cat("  ", value.name, " = ", preview(*value.data), '\n');
    }
    return text + cat(listing_of(builder_.steps, "  "), "  return ", names_of(outputs_), '\n');
  }

  std::vector<OnnxValue> outputs_;
  std::set<std::string> taken_;
  int constants_named_ = 0;
  int results_named_ = 0;
};

/// An imported model runs as its author wrote it.
inline Program onnx_program(const Graph& graph, const WriteOptions& options) {
  if (graph.source().empty()) return OnnxWriter(graph, options.spellings).program(options);
  Program result{.model = std::string(graph.source())};
  if (options.listed)
    result.listing = cat(options.name, ".onnx is the model as given. In Isomer's operators:\n", graph);
  for (const NodeId input : graph.inputs()) result.inputs.push_back({graph[input].name});
  return result;
}

inline constexpr Format onnx_format{
    .name = "onnx",
    .supports = [](const Call& call) { return has_onnx_form(call); },
    .write = onnx_program,
    .files =
        [](const Graph& graph) {
          return std::map<std::string, std::string>{{"model.onnx", onnx_program(graph, {}).model}};
        },
    .spellings = spelling::standard,
};

}  // namespace isomer::detail
