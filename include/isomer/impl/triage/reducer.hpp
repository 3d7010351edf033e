#pragma once

// Makes a failing trial as small and as plain as it can be while it fails in the same way.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "isomer/impl/triage/shrink.hpp"
#include "isomer/ops/quantisation.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

class Reducer {
 public:
  /// `still_fails` is asked until it answers nothing, which means that the budget is spent.
  Reducer(const Examiner& examiner, Trial trial, std::function<std::optional<bool>(const Trial&)> still_fails)
      : examiner_(&examiner), best_(std::move(trial)), still_fails_(std::move(still_fails)) {}

  const Trial& best() const { return best_; }
  bool ran_out() const { return ran_out_; }

  /// Fewer outputs and operators.
  void reduce_structure() {
    while (!ran_out_ && (drop_outputs() || end_earlier() || cut_nodes() || shorten_gradients() ||
                         bypass_nodes() || drop_extras())) {
    }
  }

  /// For when `still_fails` has become more patient: what it turned down may yet fail.
  void start_over() {
    tried_.clear();
    refused_.clear();
    reduce_structure();
  }

  /// The commonest operators and dtype that still fail, so that one cause looks the same each time.
  void generalise() {
    for (const DType dtype : all_dtypes) {
      if (dtype == DType::f32 || !holds_dtype(dtype)) continue;
      const auto to = [&](DType plain) {
        return attempt([&](EditableTrial& edited) { retype(edited, dtype, plain); });
      };
      if (!to(DType::f32) && !is_float(dtype) && dtype != DType::i32) to(DType::i32);
    }
    for (NodeId id = 0; id < graph().size(); ++id) replace_operator(id);
    reduce_structure();
  }

  /// Those of the quantisers. False if that is seen to lose the failure, and so is not done.
  bool make_scales_positive() {
    std::map<NodeId, Tensor> mended;
    for (const Node& node : graph().nodes()) {
      if (!node.is(ops::quantize) && !node.is(ops::dequantize)) continue;
      const NodeId id = node.operands[1];
      if (!graph()[id].is_leaf()) continue;
      const Tensor scale = examiner_->value_of(best_, id);
      for (std::int64_t i = 0; i < scale.size(); ++i) {
        if (const double x = scale.real(i); x <= 0)
          mended.try_emplace(id, scale).first->second.set_real(i, x == 0 ? 1 : -x);
      }
    }
    const auto mend = [&](EditableTrial& edited) {
      for (const auto& [id, scale] : mended) edited.set_leaf(id, scale);
    };
    // The quantised values change their sign with the scale, unless the inputs do too.
    const auto mend_and_mirror = [&](EditableTrial& edited) {
      for (const NodeId id : graph().inputs()) {
        Tensor values = *edited.nodes[id].data;
        for (std::int64_t i = 0; is_float(values.dtype()) && i < values.size(); ++i)
          values.set_real(i, -values.real(i));
        edited.set_value(id, std::move(values));
      }
      mend(edited);
    };
    return mended.empty() || attempt(mend) || attempt(mend_and_mirror) || ran_out_;
  }

  /// Smaller shapes and plainer values.
  void reduce_data() {
    while (!ran_out_ && (shrink_sizes() || drop_axes())) {
    }
    reduce_structure();
    for (NodeId id = 0; id < graph().size(); ++id) {
      const std::shared_ptr<const Tensor> data = EditableTrial(best_).nodes[id].data;
      for (const Tensor& plainer : data ? plainer_values(*data) : Tensors{}) {
        if (attempt([&](EditableTrial& edited) { edited.set_value(id, plainer); })) break;
      }
    }
  }

 private:
  const Graph& graph() const { return best_.graph; }

  bool attempt(const std::function<void(EditableTrial&)>& edit) {
    if (ran_out_) return false;
    EditableTrial edited(best_);
    edit(edited);
    std::optional<Trial> candidate = edited.realise();
    if (!candidate || candidate->graph.operator_count() == 0 || !all_gradients_flow(candidate->graph))
      return false;
    if (tried_.empty()) tried_.insert(identity_of(best_));
    if (!tried_.insert(identity_of(*candidate)).second) return false;
    const std::optional<bool> fails = still_fails_(*candidate);
    ran_out_ = !fails;
    if (fails == true) best_ = std::move(*candidate);
    return fails == true;
  }

  /// An edit that lost the bug seldom keeps it after other edits, so a slow compiler is not asked twice.
  bool attempt_once(std::uint64_t key, const std::function<void(EditableTrial&)>& edit) {
    if (refused_.contains(key)) return false;
    const bool kept = attempt(edit);
    if (!kept && examiner_->compiler().is_slow()) refused_.insert(key);
    return kept;
  }

  /// Names an edit of a node in a way that outlasts renumbering.
  std::uint64_t key_of(std::string_view edit, NodeId id) const {
    std::uint64_t key = mix(mix(graph().type(id).hash(), edit), graph()[id].op->name);
    for (const Attribute& attribute : graph()[id].attributes) key = mix(key, attribute.hash());
    for (const NodeId operand : graph()[id].operands) key = mix(key, graph()[operand].op->name);
    return key;
  }

  /// By halves, quarters and so on.
  bool drop_outputs() {
    const auto count = std::ssize(graph().outputs());
    for (std::ptrdiff_t chunk = count / 2; chunk > 0; chunk /= 2) {
      for (std::ptrdiff_t first = 0; first < count; first += chunk) {
        const auto drop = [&](EditableTrial& edited) {
          edited.outputs.erase(edited.outputs.begin() + first,
                               edited.outputs.begin() + std::min(first + chunk, count));
        };
        const std::uint64_t key =
            key_of(cat("drop ", chunk), graph().outputs()[static_cast<std::size_t>(first)].node);
        if (attempt_once(key, drop)) return true;
      }
    }
    return false;
  }

  /// Ends the graph at an earlier node. A long graph is sampled, and narrows down round by round.
  bool end_earlier() {
    constexpr std::size_t samples = 4;
    std::vector<NodeId> operators;
    for (NodeId id = 0; id < graph().size(); ++id) {
      if (!graph()[id].is_leaf()) operators.push_back(id);
    }
    std::vector<NodeId> ends;
    for (std::size_t i = 1; i < samples && !operators.empty(); ++i)
      ends.push_back(operators[operators.size() * i / samples]);
    for (const NodeId end : ends) {
      if (attempt_once(key_of("end", end), [&](EditableTrial& edited) { edited.outputs = {Output{end}}; }))
        return true;
    }
    for (std::size_t i = 0; i < graph().outputs().size(); ++i) {
      for (const NodeId operand : std::vector(graph()[graph().outputs()[i].node].operands)) {
        if (!graph()[operand].is_leaf() && attempt_once(key_of("end", operand), [&](EditableTrial& edited) {
              edited.outputs[i] = {operand};
            }))
          return true;
      }
    }
    return false;
  }

  /// Feeds in a node's value. From the last node back, as that removes the most.
  bool cut_nodes() {
    for (NodeId id = graph().size() - 1; id-- > 0 && !ran_out_;) {
      if (graph()[id].is_leaf()) continue;
      const Tensor value = examiner_->value_of(best_, id);
      if (attempt_once(key_of("cut", id), [&](EditableTrial& edited) { edited.make_input(id, value); }))
        return true;
      // An optimiser sees through what is computed from constants alone.
      const bool is_constant = std::ranges::all_of(graph()[id].operands, [&](NodeId operand) {
        return graph()[operand].is_leaf() && !graph()[operand].is(ops::input);
      });
      const auto fold = [&](EditableTrial& edited) { edited.set_leaf(id, value); };
      if (is_constant && attempt(fold)) return true;
    }
    return false;
  }

  /// Takes a gradient with respect to a later node, or of an earlier one.
  bool shorten_gradients() {
    const NodeId last = graph().size() - 1;
    if (!graph()[last].is(ops::gradient)) return false;
    const std::vector<NodeId> ends = graph()[last].operands;
    const std::vector<bool> flows = flows_from(graph(), ends[1]);
    for (NodeId id = ends[0]; id-- > ends[1] + 1;) {
      const auto start_here = [&](EditableTrial& edited) {
        edited.make_input(id, examiner_->value_of(best_, id));
        edited.nodes[last].operands[1] = id;
      };
      if (flows[id] && attempt(start_here)) return true;
    }
    for (const NodeId operand : std::vector(graph()[ends[0]].operands)) {
      const auto end_here = [&](EditableTrial& edited) {
        edited.make_input(ends[2], gradient_weights(graph().type(operand)));
        edited.nodes[last].operands[0] = operand;
      };
      if (flows[operand] && !graph()[operand].is_leaf() && attempt(end_here)) return true;
    }
    return false;
  }

  bool bypass_nodes() {
    for (NodeId id = graph().size(); id-- > 0;) {
      for (const NodeId operand : std::vector(graph()[id].operands)) {
        if (graph().type(operand).dtype == graph().type(id).dtype &&
            attempt_once(key_of("bypass", id) + key_of("by", operand),
                         [&](EditableTrial& edited) { edited.redirect(id, operand); }))
          return true;
      }
    }
    return false;
  }

  /// In-place updates and memory layouts.
  bool drop_extras() {
    return attempt([](EditableTrial& edited) {
             for (Output& output : edited.outputs) output.updates.reset();
           }) ||
           attempt([](EditableTrial& edited) {
             for (Node& node : edited.nodes) {
               if (node.is(ops::input)) node.attributes[1] = Ints{};
             }
           });
  }

  bool holds_dtype(DType dtype) const {
    return std::ranges::any_of(graph().nodes(),
                               [&](const Node& node) { return node.is_leaf() && node.type.dtype == dtype; });
  }

  void replace_operator(NodeId id) {
    static constexpr std::array common{&ops::neg,        &ops::add,        &ops::less,  &ops::logical_and,
                                       &ops::reduce_sum, &ops::reduce_max, &ops::argmax};
    for (const Operator* op : common) {
      const Node node = graph()[id];
      if (node.op == op || node.is_leaf()) return;
      const bool is_alike = op->is_elementwise()
                                ? node.op->is_elementwise() && node.op->operands == op->operands
                                : std::ranges::equal(op->attributes, node.op->attributes, {},
                                                     &AttributeName::name, &AttributeName::name);
      const Node other{.op = op,
                       .operands = node.operands,
                       .attributes = op->is_elementwise() ? std::vector<Attribute>{} : node.attributes};
      const Inferred type = is_alike ? graph().infer(other) : Mismatch{"it is of another family"};
      if (type && *type == node.type && attempt([&](EditableTrial& edited) { edited.nodes[id] = other; }))
        return;
    }
  }

  bool shrink_sizes() {
    std::set<std::int64_t, std::greater<>> sizes;
    int rank = 0;
    for (const Node& node : graph().nodes()) {
      for (const Int size : node.type.shape) sizes.insert(size.value());
      rank = std::max(rank, node.type.rank());
    }
    for (const std::int64_t size : sizes) {
      for (const std::int64_t smaller :
           {std::int64_t{1}, std::int64_t{2}, (size + 1) / 2, size * 3 / 4, size < 40 ? size - 1 : size}) {
        const auto with = [&](const Resize& change) {
          return attempt_once(change.hash(), [&](EditableTrial& edited) { resize(edited, change); });
        };
        if (smaller >= size || smaller < 1) continue;
        if (with({size, smaller}) || with({size, smaller, true})) return true;
        for (int axis = 0; smaller == 1 && axis < rank; ++axis) {
          if (with({size, smaller, false, axis})) return true;
        }
      }
    }
    return false;
  }

  bool drop_axes() {
    for (int rank = max_rank; rank > 1; --rank) {
      if (attempt([&](EditableTrial& edited) { drop_leading_axis(edited, rank); })) return true;
    }
    return false;
  }

  const Examiner* examiner_;
  Trial best_;
  std::function<std::optional<bool>(const Trial&)> still_fails_;
  std::set<std::uint64_t> tried_;
  std::set<std::uint64_t> refused_;
  bool ran_out_ = false;
};

}  // namespace isomer::detail
