#pragma once

// A graph as the steps of an ONNX model, which have no names yet.

#include <algorithm>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/export/bodies.hpp"
#include "isomer/impl/export/onnx/foreign.hpp"
#include "isomer/impl/export/onnx/opsets.hpp"
#include "isomer/impl/export/onnx/respellings.hpp"
#include "isomer/impl/graph/copying.hpp"

namespace isomer::detail {

inline OnnxValue lower_onnx_node(const Call& call, std::vector<OnnxValue> operands, OnnxBuilder& builder) {
  OnnxNode node(call, std::move(operands), builder);
  if (&call.op() == &ops::scalar) return node.number(call.real("value"), call.result().dtype);
  if (const OnnxValue value = to_onnx::respelled(node)) return value;
  const OnnxLowering* lowering = find_lowering(onnx_lowerings(), call.op());
  return lowering != nullptr ? (*lowering)(node) : OnnxValue{};
}

inline bool has_onnx_form(const Call& call, int opset = default_onnx_opset) {
  if (&call.op() == &ops::input || &call.op() == &ops::constant || &call.op() == &ops::opaque) return true;
  if (is_control(call.op())) return !has_empty_tensor(call);
  OnnxBuilder trial{.opset = std::max(opset, least_opset_for(call))};
  std::vector<OnnxValue> operands;
  for (int i = 0; i < call.operand_count(); ++i) operands.push_back(trial.add({}));
  return static_cast<bool>(lower_onnx_node(call, std::move(operands), trial));
}

class OnnxSteps {
 protected:
  using Step = OnnxBuilder::Step;
  using Subgraph = OnnxBuilder::Subgraph;

  OnnxSteps(const Graph& graph, const Spellings& spellings, int usual_opset)
      : graph_(graph), builder_{.opset = opset_in(spellings, usual_opset), .spellings = spellings} {
    const std::vector<bool> live = live_nodes(graph);
    const auto is_old = [&](const Node& node) { return graph.with_call(node, has_form_in_opset_12); };
    if (builder_.opset == 12 && !std::ranges::all_of(graph.nodes(), is_old)) builder_.opset = usual_opset;
    for (const Node& node : graph.nodes()) {
      builder_.opset = std::max(builder_.opset, graph.with_call(node, least_opset_for));
      if (!node.foreign) continue;
      const onnx_import::ForeignNode foreign(*node.foreign);
      builder_.opset = std::max(builder_.opset, foreign.opset());
      opsets_.insert(foreign.opsets().begin(), foreign.opsets().end());
    }
    opsets_[""] = builder_.opset;
    for (NodeId id = 0; id < graph.size(); ++id) {
      lowered_.push_back(live[id] || graph[id].is(ops::input) ? lower(graph, graph[id], lowered_)
                                                              : OnnxValue{});
    }
    std::vector<bool> needed(builder_.values.size());
    for (const Output& output : graph.outputs()) needed[place_of(lowered_[output.node])] = true;
    drop_needless(builder_.steps, needed);
  }

  OnnxValue copy_of(OnnxValue value) {
    return builder_.add({.op_type = "Identity", .inputs = {value}}, 1)[0];
  }

  const Graph& graph_;
  OnnxBuilder builder_;
  onnx_import::Opsets opsets_;
  std::vector<OnnxValue> lowered_;  ///< For each node.

 private:
  static std::size_t place_of(OnnxValue value) { return static_cast<std::size_t>(value.id); }

  // NOLINTBEGIN(misc-no-recursion): bodies nest no deeper than the graph is long.

  /// `lowered` has the values of the nodes before it.
  OnnxValue lower(const Graph& graph, const Node& node, const std::vector<OnnxValue>& lowered) {
    if (node.is(ops::input) || node.is(ops::constant)) return builder_.add({.data = node.data});
    if (is_control(*node.op)) return lower_control(graph, node, lowered);
    std::vector<OnnxValue> operands;
    for (const NodeId operand : node.operands) operands.push_back(lowered[operand]);
    if (node.foreign) return lower_foreign(node, std::move(operands));
    const OnnxValue value =
        graph.with_call(node, [&](const Call& call) { return lower_onnx_node(call, operands, builder_); });
    if (!value) throw NoLowering(cat("ONNX at opset ", builder_.opset), graph, node);
    return value;
  }

  /// With the body's result so many times as its outputs. Each is made inside, as ONNX wants it.
  Subgraph subgraph_of(std::string_view attribute, const Body& body, const std::vector<OnnxValue>& outer,
                       int results) {
    Subgraph subgraph{attribute};
    const auto first_step = std::ssize(builder_.steps);
    const std::size_t parameters = body.graph.inputs().size() - body.captured.size();
    auto captured = body.captured.begin();
    const std::vector<bool> live = needed_nodes(body.graph);
    std::vector<OnnxValue> lowered;
    for (const Node& node : body.graph.nodes()) {
      const bool is_parameter = node.is(ops::input) && subgraph.inputs.size() < parameters;
      lowered.push_back(!live[lowered.size()]                  ? OnnxValue{}
                        : node.is(ops::input) && !is_parameter ? outer[*captured++]
                                                               : lower(body.graph, node, lowered));
      if (is_parameter) subgraph.inputs.push_back({lowered.back(), node.type});
    }
    const NodeId result = body.graph.outputs().front().node;
    while (std::ssize(subgraph.outputs) < results)
      subgraph.outputs.push_back({copy_of(lowered[result]), body.graph.type(result)});
    std::move(builder_.steps.begin() + first_step, builder_.steps.end(), std::back_inserter(subgraph.steps));
    builder_.steps.erase(builder_.steps.begin() + first_step, builder_.steps.end());
    return subgraph;
  }

  OnnxValue lower_control(const Graph& graph, const Node& node, const std::vector<OnnxValue>& lowered) {
    if (graph.with_call(node, has_empty_tensor)) throw NoLowering("ONNX", graph, node);
    const std::vector<Body> bodies = bodies_of(graph, node);
    const auto operand = [&](std::size_t i) { return lowered[node.operands[i]]; };
    if (node.is(ops::if_else)) {
      Step step{"If", {operand(2)}};
      step.subgraphs.push_back(subgraph_of("then_branch", bodies[0], lowered, 1));
      step.subgraphs.push_back(subgraph_of("else_branch", bodies[1], lowered, 1));
      return builder_.add(std::move(step), 1)[0];
    }
    const int results = node.is(ops::affine_scan) ? 2 : 1;
    Subgraph body = subgraph_of("body", bodies[0], lowered, results);
    Step step = node.is(ops::affine_loop) ? loop_around(body, operand(3), operand(0))
                                          : scan_over(node, bodies[0].sliced, lowered);
    step.subgraphs.push_back(std::move(body));
    return builder_.add(std::move(step), static_cast<std::size_t>(results)).back();
  }

  /// Outer values are what the sunk nodes would have been; and a fused spelling leaves its parts behind.
  static void drop_needless(std::vector<Step>& steps, std::vector<bool>& needed) {
    for (auto step = steps.end(); step != steps.begin();) {
      --step;
      if (std::ranges::none_of(step->outputs, [&](OnnxValue value) { return needed[place_of(value)]; })) {
        step->outputs.clear();
        continue;
      }
      for (const OnnxValue input : step->inputs) {
        if (input) needed[place_of(input)] = true;
      }
      for (Subgraph& subgraph : step->subgraphs) {
        for (const OnnxBuilder::Typed& output : subgraph.outputs) needed[place_of(output.value)] = true;
        drop_needless(subgraph.steps, needed);
      }
    }
    std::erase_if(steps, [](const Step& step) { return step.outputs.empty(); });
  }

  // NOLINTEND(misc-no-recursion)

  /// Gives the body the counter and the condition that ONNX passes to it.
  Step loop_around(Subgraph& body, OnnxValue count, OnnxValue state) {
    const Type truth{DType::boolean, {}};
    const OnnxValue counter = builder_.add({});
    const OnnxValue goes_on = builder_.add({});
    body.inputs.insert(body.inputs.begin(), {{counter, {DType::i64, {}}}, {goes_on, truth}});
    body.steps.push_back({"Identity", {goes_on}, {builder_.add({.computed = true})}});
    body.outputs.insert(body.outputs.begin(), {body.steps.back().outputs[0], truth});
    return {"Loop", {count, {}, state}};
  }

  static Step scan_over(const Node& node, const std::vector<NodeId>& sliced,
                        const std::vector<OnnxValue>& lowered) {
    Step step{"Scan", {}};
    if (has_state(*node.op)) step.inputs.push_back(lowered[node.operands[0]]);
    for (const NodeId rows : sliced) step.inputs.push_back(lowered[rows]);
    OnnxNode::Attributes attributes{{"num_scan_inputs", Int(sliced.size())}};
    if (has_state(*node.op) && node["reverse"].as<bool>()) {
      attributes.emplace_back("scan_input_directions", Ints::filled(std::ssize(sliced), 1));
      attributes.emplace_back("scan_output_directions", Ints{1});
    }
    step.set(attributes);
    return step;
  }

  OnnxValue lower_foreign(const Node& node, std::vector<OnnxValue> operands) {
    const std::shared_ptr<const Foreign>& kept = node.foreign;
    const onnx_import::ForeignNode foreign(*kept);
    try {
      foreign.written(onnx_import::Names(operands.size(), "trial"), {}, "", builder_.opset);
    } catch (const Error& error) {
      throw NoLowering(cat("ONNX: ", error.what()), graph_, node);
    }
    OnnxBuilder::Step step{.op_type = kept->op_type,
                           .inputs = std::move(operands),
                           .fields = std::string(foreign.identity()),
                           .text = "as in the imported model",
                           .foreign = kept};
    return builder_.add(std::move(step), foreign.output_count())[foreign.result()];
  }
};

}  // namespace isomer::detail
