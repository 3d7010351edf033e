#pragma once

#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "isomer/impl/search/layers.hpp"
#include "isomer/impl/search/values.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

class LayerBuilder {
 public:
  static constexpr int batch = 2, positions = 3, heads = 2, head_size = 4, width = heads * head_size;

  Graph finish(NodeId result) {
    graph_.output(result);
    return std::exchange(graph_, {});
  }

  NodeId tokens() { return graph_.input({DType::f32, {batch, positions, width}}); }

  /// The sum of the embeddings of words, positions and segments.
  NodeId embedded() {
    const auto rows = [&](NodeId ids) {
      return graph_.add(ops::gather, {weights({positions, width}), ids}, {0});
    };
    const Type ids{DType::i64, {batch, positions}};
    const NodeId words = rows(graph_.input(ids));
    const NodeId places = rows(graph_.constant(Tensor::of(ids, {0, 1, 2, 0, 1, 2})));
    const NodeId sum = graph_.add(ops::add, {words, places});
    return graph_.add(ops::add, {sum, rows(graph_.input(ids))});
  }

  NodeId normalised(NodeId x) {
    const NodeId scale = weights({width});
    return graph_.add(ops::layer_norm, {x, scale, weights({width})}, {2, double{1e-5F}});
  }

  NodeId dense(NodeId x) {
    const NodeId product = graph_.add(ops::matmul, {x, weights({width, width})});
    return graph_.add(ops::add, {product, weights({width})});
  }

  /// PyTorch's exporter puts the bias first.
  NodeId linear(NodeId x) {
    const NodeId product = graph_.add(ops::matmul, {x, weights({width, width})});
    return graph_.add(ops::add, {weights({width}), product});
  }

  /// With its residual, under a mask of ones and zeros.
  NodeId self_attention(NodeId x) {
    const NodeId queries = by_head(dense(x), {0, 2, 1, 3});
    const NodeId keys = by_head(dense(x), {0, 2, 3, 1});
    const NodeId values = by_head(dense(x), {0, 2, 1, 3});
    const NodeId scores =
        with_number(ops::div, graph_.add(ops::matmul, {queries, keys}), std::sqrt(head_size));
    NodeId mask = graph_.input({DType::i64, {batch, positions}});
    for (const int axis : {1, 2}) mask = graph_.add(ops::unsqueeze, {mask}, {axis});
    mask = graph_.add(ops::cast, {mask}, {DType::f32});
    mask = with_number(ops::mul, graph_.add(ops::sub, {graph_.scalar(1, DType::f32), mask}), -10000);
    const NodeId shares = graph_.add(ops::softmax, {graph_.add(ops::add, {scores, mask})}, {3});
    NodeId mixed =
        graph_.add(ops::transpose, {graph_.add(ops::matmul, {shares, values})}, {Ints{0, 2, 1, 3}});
    mixed = graph_.add(ops::reshape, {mixed}, {Ints{batch, positions, width}});
    return graph_.add(ops::add, {dense(mixed), x});
  }

  NodeId feed_forward(NodeId x) {
    const NodeId inner = linear(x);
    const NodeId erf = graph_.add(ops::erf, {with_number(ops::div, inner, std::numbers::sqrt2)});
    const NodeId gated = graph_.add(ops::mul, {inner, with_number(ops::add, erf, 1)});
    return graph_.add(ops::add, {linear(with_number(ops::mul, gated, 0.5)), x});
  }

  /// With GELU by tanh, as GPT-2 has it.
  NodeId tanh_feed_forward(NodeId x) {
    const NodeId inner = linear(x);
    const NodeId cubic =
        graph_.add(ops::add, {inner, with_number(ops::mul, with_number(ops::pow, inner, 3), 0.044715)});
    const NodeId tanh =
        graph_.add(ops::tanh, {with_number(ops::mul, cubic, std::sqrt(2 / std::numbers::pi))});
    const NodeId half = with_number(ops::mul, inner, 0.5);
    return linear(graph_.add(ops::mul, {half, with_number(ops::add, tanh, 1)}));
  }

  /// The halves of one projection, of which one gates the other.
  NodeId gated_unit(NodeId x) {
    const NodeId both = dense(x);
    const NodeId gate = graph_.add(ops::slice, {both}, {2, 0, head_size, 1});
    const NodeId value = graph_.add(ops::slice, {both}, {2, head_size, width, 1});
    return graph_.add(ops::mul, {graph_.add(ops::mul, {gate, graph_.add(ops::sigmoid, {gate})}), value});
  }

  /// The four corners of each patch of an image, as channels.
  NodeId patches() {
    const NodeId image = graph_.input({DType::f32, {1, 2, 4, 4}});
    std::vector<NodeId> corners;
    for (const int corner : {0, 1, 2, 3}) {
      const NodeId rows = graph_.add(ops::slice, {image}, {2, corner / 2, 4, 2});
      corners.push_back(graph_.add(ops::slice, {rows}, {3, corner % 2, 4, 2}));
    }
    return graph_.add(ops::concat4, corners, {1});
  }

  /// Two convolutions with batch norms, a residual and a pooling.
  NodeId residual_block() {
    const NodeId image = graph_.input({DType::f32, {1, channels, 4, 4}});
    const NodeId inner = graph_.add(ops::relu, {convolved(image)});
    const NodeId sum = graph_.add(ops::relu, {graph_.add(ops::add, {convolved(inner), image})});
    return graph_.add(ops::max_pool, {sum},
                      {Ints{2, 2}, Ints{2, 2}, Ints{0, 0}, Ints{0, 0}, Ints{1, 1}, false});
  }

  /// A grouped convolution with a residual, as in ResNeXt.
  NodeId grouped_block() {
    constexpr int groups = 4;
    const NodeId image = graph_.add(ops::relu, {graph_.input({DType::f32, {1, channels, 4, 4}})});
    const Ints ones{1, 1};
    const NodeId filtered =
        graph_.add(ops::conv_bias, {image, weights({channels, channels / groups, 3, 3}), weights({channels})},
                   {ones, ones, ones, ones, groups});
    return graph_.add(ops::relu, {graph_.add(ops::add, {filtered, image})});
  }

 private:
  static constexpr int channels = 16;

  NodeId convolved(NodeId x) {
    const Ints ones{1, 1};
    std::vector<NodeId> operands{graph_.add(ops::conv_bias,
                                            {x, weights({channels, channels, 3, 3}), weights({channels})},
                                            {ones, ones, ones, ones, 1})};
    for (int i = 0; i < 3; ++i) operands.push_back(weights({channels}));
    operands.push_back(
        graph_.constant(Tensor::of({DType::f32, {channels}}, std::vector<double>(channels, 2))));
    return graph_.add(ops::batch_norm, operands, {double{1e-5F}});
  }

  NodeId weights(const Shape& shape) {
    return graph_.constant(random_tensor({DType::f32, shape}, Style::grid, {.low = -1, .high = 1}, random_));
  }

  NodeId with_number(const Operator& op, NodeId x, double number) {
    return graph_.add(op, {x, graph_.scalar(static_cast<float>(number), DType::f32)});
  }

  NodeId by_head(NodeId x, const Ints& order) {
    return graph_.add(ops::transpose,
                      {graph_.add(ops::reshape, {x}, {Ints{batch, positions, heads, head_size}})}, {order});
  }

  Graph graph_;
  Random random_{0};
};

std::vector<Graph> common_layers() {
  LayerBuilder layer;
  std::vector<Graph> layers;
  layers.push_back(layer.finish(layer.normalised(layer.self_attention(layer.normalised(layer.tokens())))));
  layers.push_back(layer.finish(layer.normalised(layer.self_attention(layer.normalised(layer.embedded())))));
  layers.push_back(layer.finish(layer.normalised(layer.feed_forward(layer.dense(layer.tokens())))));
  layers.push_back(layer.finish(layer.tanh_feed_forward(layer.tokens())));
  layers.push_back(layer.finish(layer.gated_unit(layer.tokens())));
  layers.push_back(layer.finish(layer.patches()));
  layers.push_back(layer.finish(layer.residual_block()));
  layers.push_back(layer.finish(layer.grouped_block()));
  return layers;
}

}  // namespace isomer::detail
