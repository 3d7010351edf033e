#pragma once

// Quantises a graph of floats as a quantisation tool would, and now and then as none should.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "isomer/impl/search/graph_builder.hpp"

namespace isomer::detail {

/// What tools quantise, and so what compilers have integer kernels for. The commonest come twice.
inline constexpr std::array quantisable{&ops::conv,
                                        &ops::conv_bias,
                                        &ops::conv_bias,
                                        &ops::matmul,
                                        &ops::matmul,
                                        &ops::matmul,
                                        &ops::gemm,
                                        &ops::linear,
                                        &ops::add,
                                        &ops::add,
                                        &ops::mul,
                                        &ops::relu,
                                        &ops::clip,
                                        &ops::sigmoid,
                                        &ops::leaky_relu,
                                        &ops::softmax,
                                        &ops::max_pool,
                                        &ops::avg_pool,
                                        &ops::reduce_mean,
                                        &ops::concat,
                                        &ops::where,
                                        &ops::transpose,
                                        &ops::reshape,
                                        &ops::unsqueeze,
                                        &ops::slice,
                                        &ops::split,
                                        &ops::gather,
                                        &ops::pad,
                                        &ops::resize_nearest,
                                        &ops::resize_linear,
                                        &ops::conv_transpose};

class Quantiser {
 public:
  Quantiser(const Graph& real, GraphBuilder& builder)
      : real_(&real),
        builder_(&builder),
        random_(&builder.random),
        scheme_(builder.random.pick(
            {Scheme::whole, Scheme::whole, Scheme::whole, Scheme::whole, Scheme::dynamic, Scheme::weights})),
        stored_(any_stored_dtype(builder.random)),
        operators_left_(real.operator_count()) {}

  /// False if the recipe allows some node no more, or nothing could be quantised.
  bool run() {
    for (const Node& node : real_->nodes()) {
      const MaybeNode placed = node.is_leaf() ? std::nullopt : place(node);
      if (!placed && !node.is_leaf()) return false;
      places_.push_back(placed);
    }
    return builder_->graph().operator_count() > real_->operator_count();
  }

 private:
  /// Weights and activations with fixed scales; products with scales found as it runs; or weights alone.
  enum class Scheme : std::uint8_t { whole, dynamic, weights };

  struct Parameters {
    NodeId scale;
    NodeId zero;
    Int axis = 0;
    Int block = 0;
  };

  bool has_room_for(int nodes) const { return builder_->room() - operators_left_ >= nodes; }
  static bool is_layer(const Node& node) {
    return is_long_sum(node) && !node.is(ops::attention) && !node.op->traits.is_extra;
  }

  MaybeNode apply(const Operator& op, MaybeNode x, const std::optional<Parameters>& how) {
    return x && how && has_room_for(1)
               ? builder_->add(op, {*x, how->scale, how->zero}, {how->axis, how->block})
               : std::nullopt;
  }

  std::optional<Parameters> for_tensor(DType stored, double scale) {
    const MaybeNode scale_node = builder_->scalar(scale, DType::f32);
    const MaybeNode zero = builder_->scalar(any_zero_point(*random_, stored), stored);
    return scale_node && zero ? std::optional(Parameters{*scale_node, *zero}) : std::nullopt;
  }

  std::optional<Parameters> for_activation(double spread = 1) {
    const DType stored = random_->chance(0.92) ? stored_ : any_stored_dtype(*random_);
    return for_tensor(stored, static_cast<float>(spread * any_scale(*random_, stored)));
  }

  /// A quantise and a dequantise, which need not agree, and which may come twice.
  NodeId through_pair(NodeId value, std::optional<Parameters> how, bool may_end) {
    const MaybeNode stored = has_room_for(may_end ? 1 : 2) ? apply(ops::quantize, value, how) : std::nullopt;
    if (!stored) return value;
    if (may_end && (!has_room_for(1) || random_->chance(0.4))) return *stored;
    if (random_->chance(0.06)) how = for_tensor(builder_->type(*stored).dtype, any_scale(*random_, stored_));
    value = apply(ops::dequantize, stored, how).value_or(value);
    return random_->chance(0.15) ? through_pair(value, for_activation(), false)
                                 : value;  // NOLINT(misc-no-recursion)
  }

  MaybeNode activation(const Node& input) {
    if (scheme_ == Scheme::whole && has_room_for(1) && random_->chance(0.6)) {
      const std::optional<Parameters> how = for_activation();
      const MaybeNode stored =
          how ? builder_->input({builder_->type(how->zero).dtype, input.type.shape}) : std::nullopt;
      if (const MaybeNode real = apply(ops::dequantize, stored, how)) return real;
    }
    const MaybeNode real = builder_->copy(input);
    return real && scheme_ == Scheme::whole && random_->chance(0.9)
               ? through_pair(*real, for_activation(), false)
               : real;
  }

  MaybeNode stored_weights(const Type& type) {
    const auto high = is_float(type.dtype) ? 4 : static_cast<double>(highest_integer(type.dtype));
    return builder_->constant(
        type, {std::max(-high, is_unsigned(type.dtype) ? 0 : -100'000.0), std::min(high, 100'000.0)});
  }

  /// By tensor, by output channel, or by blocks along the axis that is summed.
  MaybeNode weight(const Node& user, const Shape& shape) {
    using enum DType;
    const DType stored = scheme_ == Scheme::weights ? random_->pick({i4, u4, i4, i8, u8})
                         : random_->chance(0.5)     ? stored_
                                                    : random_->pick({i8, i8, u8});
    std::optional<Parameters> how = for_tensor(stored, any_scale(*random_, stored) / 4);
    if (shape.size() > 1 && random_->chance(scheme_ == Scheme::weights ? 0.9 : 0.35)) {
      const Int block =
          scheme_ == Scheme::weights && random_->chance(0.8) ? random_->pick({16, 16, 32, 2}) : 0;
      const int channels = user.is(ops::matmul) ? shape.size() - 1 : 0;
      const Int axis = random_->chance(0.15) ? random_->below(shape.size()) : block > 0 ? 0 : channels;
      const Shape each = block == 0 ? Shape{shape[axis]} : shape.with(axis, ceil_div(shape[axis], block));
      const MaybeNode scale = builder_->constant({f32, each}, {0x1p-8, 0x1p-4});
      const bool is_symmetric = is_float(stored) || random_->chance(0.6);
      const MaybeNode zero = builder_->constant({stored, each}, is_symmetric ? Domain{0, 0} : Domain{});
      if (scale && zero) how = {*scale, *zero, axis, block};
    }
    return apply(ops::dequantize, stored_weights({stored, shape}), how);
  }

  /// In int32, with the scale of the sums, which an integer kernel adds it to.
  MaybeNode bias(const Shape& shape, const std::vector<NodeId>& factors) {
    double scale = random_->chance(0.1) ? 2 : 1;
    for (const NodeId factor : factors) {
      const Node& node = builder_->graph()[factor];
      const Node* const own = node.is(ops::dequantize) ? &builder_->graph()[node.operands[1]] : nullptr;
      scale *= own != nullptr && own->is(ops::scalar) ? (*own)["value"].as<double>() : 0x1p-5;
    }
    return apply(ops::dequantize, builder_->constant({DType::i32, shape}, {-2000, 2000}),
                 for_tensor(DType::i32, static_cast<float>(scale)));
  }

  /// Leaves are placed when they are first read, since that tells what they are.
  MaybeNode operand(const Node& user, const std::vector<NodeId>& earlier) {
    const NodeId id = user.operands[earlier.size()];
    const Node& node = (*real_)[id];
    if (places_[id]) return places_[id];
    if (node.type.dtype != DType::f32 || (user.is(ops::clip) && !earlier.empty()))
      return places_[id] = builder_->copy(node);
    const bool is_parameter =
        !earlier.empty() && (!node.is(ops::input) || (is_layer(user) && random_->chance(0.7)));
    if (!is_parameter && node.is(ops::input)) return places_[id] = activation(node);
    if (scheme_ != Scheme::dynamic && random_->chance(0.85))
      places_[id] = is_layer(user) && earlier.size() == 2 ? bias(node.type.shape, earlier)
                                                          : weight(user, node.type.shape);
    return places_[id] = places_[id] ? places_[id] : builder_->copy(node);
  }

  /// As a tool writes it: in integers, with a cast and a scale after.
  MaybeNode integer_layer(const Node& node, NodeId x) {
    const auto add = [&](const Operator& op, std::initializer_list<MaybeNode> operands,
                         std::vector<Attribute> attributes = {}) {
      std::vector<NodeId> all;
      for (const MaybeNode each : operands) {
        if (each) all.push_back(*each);
      }
      return builder_->add(op, all, std::move(attributes));
    };
    const DType stored = random_->pick({DType::u8, DType::i8});
    const std::optional<Parameters> of_weights = for_tensor(stored, any_scale(*random_, stored) / 4);
    const MaybeNode weights = stored_weights({stored, real_->type(node.operands[1]).shape});
    if (!of_weights || !weights) return std::nullopt;
    const MaybeNode values = add(ops::dynamic_quantize, {x});
    const MaybeNode zero = add(ops::dynamic_zero, {x});
    const MaybeNode sums = add(node.is(ops::matmul) ? ops::matmul_integer : ops::conv_integer,
                               {values, weights, zero, of_weights->zero}, node.attributes);
    if (!sums) return std::nullopt;
    const MaybeNode scale = add(ops::mul, {add(ops::dynamic_scale, {x}), of_weights->scale});
    return add(ops::mul, {add(ops::cast, {sums}, {DType::f32}), scale});
  }

  MaybeNode place(const Node& node) {
    constexpr int nodes_of_integer_layer = 7;
    std::vector<NodeId> operands;
    while (operands.size() < node.operands.size()) {
      const MaybeNode placed = operand(node, operands);
      if (!placed) return std::nullopt;
      operands.push_back(*placed);
      const bool has_integer_form =
          (node.is(ops::matmul) || node.is(ops::conv)) && node.type.dtype == DType::f32;
      if (scheme_ == Scheme::dynamic && has_integer_form && has_room_for(nodes_of_integer_layer - 1))
        return --operators_left_, integer_layer(node, *placed);
    }
    const MaybeNode result = builder_->add(*node.op, operands, node.attributes);
    --operators_left_;
    return result && scheme_ == Scheme::whole && node.type.dtype == DType::f32 ? after(node, *result)
                                                                               : result;
  }

  /// Tools leave no pair before an activation, and keep the scale of what is only moved.
  NodeId after(const Node& node, NodeId result) {
    const auto id = static_cast<NodeId>(places_.size());
    const auto reads = [&](const Node& user) { return std::ranges::count(user.operands, id) > 0; };
    const auto user = std::ranges::find_if(real_->nodes(), reads);
    const bool is_last = user == real_->nodes().end();
    if (!random_->chance(!is_last && (user->is(ops::relu) || user->is(ops::clip)) ? 0.3 : 0.9)) return result;
    const Node& placed = builder_->graph()[result];
    const Node& source = placed.operands.empty() ? placed : builder_->graph()[placed.operands[0]];
    const bool keeps_scale = (node.op->moves_data || node.is(ops::max_pool)) && source.is(ops::dequantize) &&
                             builder_->type(source.operands[1]).rank() == 0 && random_->chance(0.8);
    const std::optional<Parameters> how = keeps_scale ? Parameters{source.operands[1], source.operands[2]}
                                                      : for_activation(is_layer(node) ? 4 : 1);
    return through_pair(result, how, is_last);
  }

  const Graph* real_;
  GraphBuilder* builder_;
  Random* random_;
  Scheme scheme_;
  DType stored_;  ///< Of activations.
  int operators_left_;
  std::vector<MaybeNode> places_;
};

}  // namespace isomer::detail
