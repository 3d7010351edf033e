#pragma once

// Walks an ONNX model's nodes, and translates each or keeps it opaque.

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/api/files.hpp"
#include "isomer/impl/graph/copying.hpp"
#include "isomer/impl/import/onnx/draws.hpp"
#include "isomer/impl/import/onnx/edit.hpp"
#include "isomer/impl/import/onnx/open_sizes.hpp"
#include "isomer/impl/import/onnx/subgraph.hpp"
#include "isomer/impl/support/npz.hpp"

namespace isomer::detail::onnx_import {

class Importer {
 public:
  Importer(std::string_view bytes, const NamedTensors& given, const OnnxProbe& probe, const Options& options)
      : model_(bytes),
        main_(model_.message(ModelField::graph)),
        given_(&given),
        probe_(&probe),
        options_(&options) {}

  Imported run() {
    read_opsets();
    if (main_.has(GraphField::sparse)) throw Error("Isomer does not read sparse initializers");
    for (const std::string_view tensor : main_.all_bytes(GraphField::initializer)) {
      initializers_[Message(tensor).bytes(TensorField::name)] = tensor;
    }
    for (const int field : {GraphField::value_info, GraphField::output}) {
      for (const std::string_view info : main_.all_bytes(field)) declared_[name_of_value(info)] = info;
    }
    read_inputs();
    read_nodes();
    while (!pending_.empty()) {
      const NodeProto node(pending_.front());
      pending_.pop_front();
      import_node(node);
    }
    return finish();
  }

 private:
  void read_opsets() {
    if (!model_.has(ModelField::graph)) throw Error("it holds no graph");
    add_opsets(opsets_, model_.all_bytes(ModelField::opset));
    if (opsets_.empty()) throw Error("it names no opset, so it is cut short or older than opset 6");
    for (const std::string_view function : model_.all_bytes(ModelField::function)) {
      add_opsets(opsets_, Message(function).all_bytes(FunctionField::opset));
    }
    if (opsets_.contains("")) opset_ = opsets_[""];
    if (opset_ < oldest_opset || opset_ > newest_opset) {
      throw Error(cat("it has opset ", opset_, ", but this Isomer reads opsets ", oldest_opset, " to ",
                      newest_opset));
    }
  }

  /// An input with an initializer is a constant unless an array is given for it. The arrays come first, as
  /// they settle the sizes of the other inputs.
  void read_inputs() {
    for (const bool arrays_pass : {true, false}) {
      for (const std::string_view info : main_.all_bytes(GraphField::input)) {
        const std::string name(name_of_value(info));
        const Tensor* array = find_tensor(*given_, name);
        if (array == nullptr && initializers_.contains(name)) continue;
        try {
          const Declared declared(info);
          if (arrays_pass) {
            sizes_.notice(declared);
            if (array == nullptr) continue;
            sizes_.bind(declared, array->shape());
            result_.inputs.push_back({name, rounded_to(*array, declared.dtype, "it")});
          } else {
            define(name, graph_.input(array != nullptr ? Type{declared.dtype, array->shape()}
                                                       : sizes_.type_of_input(declared),
                                      name));
          }
        } catch (const Error& error) {
          throw Error(cat("input '", name, "': ", error.what()));
        }
      }
    }
    sizes_.check_each_asked_exists();
    if (const std::string choices = sizes_.choices_text(); !choices.empty()) options_->tell(choices);
  }

  void read_nodes() {
    FunctionInliner inliner(model_);
    Writer flat;
    for (const std::string_view node : main_.all_bytes(GraphField::node)) inliner.add_node(flat, node);
    const Names nodes = Message(texts_.emplace_back(flat.take())).all_bytes(GraphField::node);
    pending_.assign(nodes.begin(), nodes.end());
    mentions_ = Census(nodes).mentions;
    for (const std::string_view info : main_.all_bytes(GraphField::output))
      ++mentions_[std::string(name_of_value(info))];
  }

  bool is_used(std::string_view name) const {
    const auto found = mentions_.find(name);
    return !name.empty() && (found == mentions_.end() || found->second > 1);
  }

  bool is_defined(std::string_view name) const {
    return values_.contains(name) || initializers_.contains(name);
  }

  void define(std::string_view name, NodeId id) {
    if (name.empty()) throw Error("a value has no name");
    if (!values_.emplace(name, id).second) throw Error(cat("two values are named '", name, "'"));
    names_.emplace(id, name);
  }

  /// An initializer is read once, when it is first used.
  Value lookup(std::string_view name) {
    if (name.empty()) return {};
    if (!is_defined(name)) throw Error(cat("no input, initializer or earlier node gives '", name, "'"));
    try {
      if (!values_.contains(name))
        define(name, constant(&graph_, read_tensor(Message(initializers_[name]))).id);
    } catch (const Error& error) {
      throw Error(cat("initializer '", name, "': ", error.what()));
    }
    return {&graph_, values_.find(name)->second};
  }

  Translator translator() { return {graph_, folder_, opset_}; }
  Translator::Lookup scope() {
    return [this](std::string_view name) { return lookup(name); };
  }

  void freeze(const NodeProto& node) {
    Site site = translator().site_of(node, scope());
    Random random(done_.size());
    pending_.push_front(
        texts_.emplace_back(constant_node(node.outputs[0], tensor_message(draw(site, random), "").str())));
    has_frozen_draws_ = true;
    options_->tell(cat("Froze one draw of ", node.op_type, " (for '", one_line(node.outputs[0]), "')."));
  }

  Values translate(const NodeProto& node) {
    Values results = translator().translate(node, scope());
    for (std::size_t i = results.size(); i < node.outputs.size(); ++i) {
      if (is_used(node.outputs[i])) not_modelled(cat("its output ", i));
    }
    return results;
  }

  void import_node(const NodeProto& node) {
    const std::string_view label = node.outputs.empty() ? "" : node.outputs[0];
    try {
      if (node.domain.empty() && node.op_type == "If" && take_branch(node)) return;
      if (options_->freezes_draws && can_be_frozen(node)) return freeze(node);
      done_.push_back(node.bytes);
      if (std::ranges::none_of(node.outputs, [&](std::string_view name) { return is_used(name); })) return;
      const Values results = translate_or_keep(node, label);
      for (std::size_t i = 0; i < node.outputs.size(); ++i) {
        if (is_used(node.outputs[i])) define(node.outputs[i], results[i].id);
      }
      check_node_count(graph_.size() / 4);
    } catch (const Error& error) {
      throw Error(cat(node.title(), " (for '", label, "'): ", error.what()));
    }
  }

  Values translate_or_keep(const NodeProto& node, std::string_view label) {
    std::string reason;
    try {
      return translate(node);
    } catch (const MissingInput&) {
      throw;
    } catch (const Error& error) {
      reason = error.what();
    }
    result_.opaque.push_back(cat(node.title(), " (for '", label, "'): ", reason));
    try {
      return keep_opaque(node);
    } catch (const Error& error) {
      if (reason == error.what()) throw;
      throw Error(cat(reason, ", and it cannot stay opaque: ", error.what()));
    }
  }

  /// An If on a constant, which is mostly a test of shapes, gives way to the nodes of one branch.
  bool take_branch(const NodeProto& node) {
    const Value condition = node.inputs.size() == 1 ? lookup(node.inputs[0]) : Value{};
    if (!condition || condition.elements() != 1 || !folder_.is_constant(condition.id)) return false;
    const bool holds = folder_.value(condition.id).integer(0) != 0;
    Renamer renamer(cat("If#", texts_.size(), '/'));
    for (const auto& [name, count] : Census({node.bytes}).mentions) {
      if (is_defined(name)) renamer.names[name] = name;
    }
    const std::string renamed =
        renamer.graph(node.attribute(holds ? "then_branch" : "else_branch").bytes(AttributeField::graph));
    const Message branch(renamed);
    Writer body;
    for (const std::string_view tensor : branch.all_bytes(GraphField::initializer)) {
      body.bytes(GraphField::node, constant_node(Message(tensor).bytes(TensorField::name), tensor));
    }
    for (const std::string_view each : branch.all_bytes(GraphField::node)) body.bytes(GraphField::node, each);
    const Names outputs = branch.all_bytes(GraphField::output);
    require(outputs.size() == node.outputs.size(), "a branch has the wrong number of outputs");
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      Writer copy;
      copy.bytes(NodeField::input, name_of_value(outputs[i])).bytes(NodeField::output, node.outputs[i]);
      body.message(GraphField::node, copy.bytes(NodeField::op_type, "Identity"));
    }
    const Names nodes = Message(texts_.emplace_back(body.take())).all_bytes(GraphField::node);
    for (std::size_t i = nodes.size(); i-- > 0;) pending_.push_front(nodes[i]);
    return true;
  }

  /// Each result is a node of its own. Its description is a small model: the ONNX node, a graph input for
  /// each operand (the values that subgraphs use among them), and that result as the one output.
  Values keep_opaque(const NodeProto& node) {
    const Census census({node.bytes});
    if (!census.random_operator.empty())
      throw Error(cat(census.random_operator, " draws random numbers, so no two runs agree"));
    Writer fragment;
    fragment.bytes(GraphField::node, node.bytes);
    for (const std::string_view name : node.inputs) {
      if (!is_defined(name)) lookup(name);
    }
    std::vector<NodeId> operands;
    for (const auto& [name, count] : census.mentions) {
      if (!is_defined(name)) continue;
      const bool embedded =
          !values_.contains(name) &&
          !parse_dtype(element_name(Message(initializers_[name]).integer(TensorField::data_type)));
      if (embedded) {
        fragment.bytes(GraphField::initializer, initializers_[name]);
      } else {
        operands.push_back(lookup(name).id);
        fragment.message(GraphField::input, value_named(name));
      }
    }
    Values results(node.outputs.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!is_used(node.outputs[i])) continue;
      Writer description;
      write_opsets(description, opsets_);
      description.message(ModelField::graph,
                          Writer(fragment).message(GraphField::output, value_named(node.outputs[i])));
      const Type type = result_type(node, i);
      results[i] = {&graph_, graph_.add({.op = &ops::opaque,
                                         .operands = operands,
                                         .attributes = {type},
                                         .foreign = std::make_shared<const Foreign>(
                                             Foreign{node.title(), description.take()})})};
    }
    return results;
  }

  Type result_type(const NodeProto& node, std::size_t i) {
    const std::string_view name = node.outputs[i];
    if (i == 0 && keeps_type(node) && !node.inputs.empty() && !node.inputs[0].empty())
      return graph_.type(lookup(node.inputs[0]).id);
    std::string failure =
        cat("the model does not declare the type of '", name, "', which only an ONNX backend can find");
    try {
      if (*probe_ && !probed_.contains(name)) probe_from(node);
      if (*probe_) return probed_[name];
    } catch (const Error& error) {
      failure = error.what();
    }
    if (const std::optional<Type> type = declared_type_of(name)) return *type;
    throw Error(failure);
  }

  std::optional<Type> declared_type_of(std::string_view name) {
    if (!Message(declared_[name]).has(ValueField::type)) return std::nullopt;
    return sizes_.type_if_known(Declared(declared_[name]));
  }

  /// One run answers for all later nodes of unknown operators too, unless one of them makes it fail.
  void probe_from(const NodeProto& first) {
    Names nodes = done_;
    Names wanted = first.outputs;
    for (const std::string_view bytes : pending_) {
      const NodeProto node(bytes);
      nodes.push_back(bytes);
      if (find_translation(node) == nullptr || is_among(node.op_type, "If Loop Scan"))
        wanted.insert(wanted.end(), node.outputs.begin(), node.outputs.end());
    }
    try {
      probe(nodes, wanted);
    } catch (const Error&) {
      probe(done_, first.outputs);
    }
  }

  void probe(const Names& nodes, Names wanted) {
    std::erase_if(wanted, [&](std::string_view name) { return !is_used(name); });
    Writer graph = without_overridden({GraphField::node, GraphField::output, GraphField::value_info});
    for (const std::string_view node : nodes) graph.bytes(GraphField::node, node);
    Graph stand_in;
    Tensors inputs;
    for (const NodeId id : graph_.inputs()) {
      stand_in.add(graph_[id]);
      inputs.push_back(settled_input(id));
    }
    for (const std::string_view name : wanted) {
      graph.message(GraphField::output, value_named(name));
      stand_in.output(stand_in.scalar(0, DType::f32), std::string(name));
    }
    Writer model = all_but(model_, {ModelField::graph, ModelField::opset, ModelField::function});
    write_opsets(model, opsets_);
    stand_in.set_source(model.message(ModelField::graph, graph).take());
    const Tensors outputs = (*probe_)(stand_in, inputs);
    require(outputs.size() == wanted.size(), "the backend gave the wrong number of outputs");
    for (std::size_t i = 0; i < wanted.size(); ++i) probed_[wanted[i]] = outputs[i].type();
  }

  /// An input that was not given gets values that are safe as most indices too.
  Tensor settled_input(NodeId id) {
    const Node& input = graph_[id];
    if (const Tensor* given = find_tensor(result_.inputs, input.name)) return *given;
    Random random(result_.inputs.size());
    const bool is_typical = takes_tokens(graph_);
    Tensor data = is_typical ? typical_input(graph_, id, random) : Tensor(input.type);
    for (std::int64_t i = 0; !is_typical && i < data.size(); ++i) {
      data.set_real(i, (2 * random.fraction()) - (is_float(data.dtype()) ? 1 : 0));
      if (data.dtype() == DType::boolean) data.set_integer(i, random.below(2));
    }
    result_.inputs.push_back({input.name, data});
    return data;
  }

  /// The main graph without these fields, and without the initializers that given arrays replace.
  Writer without_overridden(std::initializer_list<int> left_out) const {
    Writer graph;
    for (const Field& field : main_.fields()) {
      const bool overridden =
          field.number == GraphField::initializer &&
          find_tensor(result_.inputs, Message(field.payload).bytes(TensorField::name)) != nullptr;
      if (!overridden && std::ranges::find(left_out, field.number) == left_out.end())
        graph.raw(field.encoded);
    }
    return graph;
  }

  /// Drops the nodes that only computed shapes, and names the rest after their ONNX values.
  Imported finish() {
    for (const std::string_view info : main_.all_bytes(GraphField::output)) {
      const std::string_view name = name_of_value(info);
      require(!name.empty(), "an output has no name");
      graph_.output(lookup(name).id, std::string(name));
    }
    require(!graph_.outputs().empty(), "it has no outputs");
    result_.graph = edited_copy(graph_, needed_nodes(graph_),
                                [&](Graph&, NodeId id, Node& node) { node.name = names_[id]; });
    Writer graph = has_frozen_draws_ ? without_overridden({GraphField::node}) : without_overridden({});
    for (const std::string_view node : has_frozen_draws_ ? done_ : Names())
      graph.bytes(GraphField::node, node);
    Writer source;
    for (const Field& field : model_.fields())
      field.number == ModelField::graph ? source.message(field.number, graph) : source.raw(field.encoded);
    result_.graph.set_source(source.take());
    return std::move(result_);
  }

  Message model_;
  Message main_;
  const NamedTensors* given_;
  const OnnxProbe* probe_;
  const Options* options_;
  Opsets opsets_;
  std::int64_t opset_ = newest_opset;
  std::map<std::string_view, std::string_view> initializers_;
  std::map<std::string_view, std::string_view> declared_;
  OpenSizes sizes_{options_->sizes};
  bool has_frozen_draws_ = false;
  std::map<std::string_view, Type> probed_;
  std::map<std::string, int, std::less<>> mentions_;

  /// Holds the bytes of inlined nodes, which the views below point into.
  std::deque<std::string> texts_;
  std::deque<std::string_view> pending_;
  Names done_;

  Imported result_;
  Graph graph_;
  Folder folder_{graph_, result_.inputs};
  std::map<std::string, NodeId, std::less<>> values_;
  std::map<NodeId, std::string> names_;
};

}  // namespace isomer::detail::onnx_import
