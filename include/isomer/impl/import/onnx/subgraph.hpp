#pragma once

// Translates a node, and the graphs in its attributes. Nothing inside one of those can stay opaque.

#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include "isomer/impl/import/onnx/table.hpp"

namespace isomer::detail::onnx_import {

// NOLINTBEGIN(misc-no-recursion): graphs nest no deeper than `max_nesting`.

class Translator {
 public:
  /// Gives nothing for the empty name, and throws for one that is not defined.
  using Lookup = std::function<Value(std::string_view)>;

  Translator(Graph& graph, Folder& folder, std::int64_t opset)
      : graph_(&graph), folder_(&folder), opset_(opset) {}

  Site site_of(const NodeProto& node, const Lookup& lookup) const {
    Values inputs;
    for (const std::string_view name : node.inputs) inputs.push_back(lookup(name));
    return {node, opset_, std::move(inputs), *graph_, *folder_};
  }

  /// Its first results, which may be fewer than its outputs.
  Values translate(const NodeProto& node, const Lookup& lookup) const {
    const Translation* translation = find_translation(node);
    if (translation == nullptr) throw Error("Isomer lacks this operator");
    Site site = site_of(node, lookup);
    site.op = translation->op;
    site.import_graph = [&](const Message& graph, const Values& arguments) {
      return inlined(graph, arguments, lookup);
    };
    translation->translate(site);
    return site.finish();
  }

 private:
  Values inlined(const Message& graph, const Values& arguments, const Lookup& outer) const {
    std::map<std::string_view, Value> own;
    const Lookup lookup = [&](std::string_view name) {
      return !name.empty() && own.contains(name) ? own[name] : outer(name);
    };
    for (const std::string_view bytes : graph.all_bytes(GraphField::initializer))
      own[Message(bytes).bytes(TensorField::name)] = constant(graph_, read_tensor(Message(bytes)));
    const Names inputs = graph.all_bytes(GraphField::input);
    require(inputs.size() == arguments.size(), "a subgraph has the wrong number of inputs");
    for (std::size_t i = 0; i < inputs.size(); ++i) own[name_of_value(inputs[i])] = arguments[i];
    for (const std::string_view bytes : graph.all_bytes(GraphField::node)) {
      const NodeProto node(bytes);
      try {
        const Values results = translate(node, lookup);
        for (std::size_t i = 0; i < std::min(results.size(), node.outputs.size()); ++i)
          own[node.outputs[i]] = results[i];
      } catch (const Error& error) {
        throw Error(cat(node.title(), " inside it: ", error.what()));
      }
    }
    Values results;
    for (const std::string_view info : graph.all_bytes(GraphField::output)) {
      results.push_back(lookup(name_of_value(info)));
      require(static_cast<bool>(results.back()), "an output of a subgraph has no name");
    }
    return results;
  }

  Graph* graph_;
  Folder* folder_;
  std::int64_t opset_;
};

// NOLINTEND(misc-no-recursion)

}  // namespace isomer::detail::onnx_import
