#pragma once

// ONNX's operators over spatial axes: convolution, pooling and resizing.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "isomer/impl/import/onnx/site.hpp"

namespace isomer::detail::onnx_import {

inline Shape spatial_sizes(Value x) { return x.shape().part(2, x.rank()); }

/// The attributes that convolution and pooling share.
struct Window {
  enum Padding : std::uint8_t { given, valid, same_upper, same_lower };

  Window(Site& node, const Shape& extent)
      : kernel(extent),
        strides(each_axis(node, "strides", 1)),
        dilations(each_axis(node, "dilations", 1)),
        before(Ints::filled(extent.size(), 0)),
        after(before),
        padding(
            static_cast<Padding>(node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}))) {
    const Ints pads = to_ints(node.list("pads"));
    if (pads.empty()) return;
    require(pads.size() == 2 * extent.size(), "it needs two pads for each axis");
    require(padding == given || pads == before.followed_by(after), "it has both pads and auto_pad");
    before = pads.part(0, extent.size());
    after = pads.part(extent.size(), pads.size());
  }

  Ints each_axis(Site& node, std::string_view name, Int otherwise) const {
    return node.has(name) ? to_ints(node.list(name)) : Ints::filled(kernel.size(), otherwise);
  }

  Int reach(int axis) const { return ((kernel[axis] - 1) * dilations[axis]) + 1; }

  void share_padding(int axis, Int total) {
    before[axis] = padding == same_upper ? total / 2 : total - (total / 2);
    after[axis] = total - before[axis];
  }

  /// Under SAME, a window starts at every stride.
  void fit_to(const Shape& sizes) {
    for (int axis = 0; padding >= same_upper && axis < kernel.size(); ++axis) {
      const Int covered = ((ceil_div(sizes[axis], strides[axis]) - 1) * strides[axis]) + reach(axis);
      share_padding(axis, max(covered - sizes[axis], 0));
    }
  }

  Shape kernel;
  Ints strides;
  Ints dilations;
  Ints before;
  Ints after;
  Padding padding;
};

inline Window convolution_window(Site& node, Value weight) {
  const Shape kernel = spatial_sizes(weight);
  require(!node.has("kernel_shape") || to_ints(node.list("kernel_shape")) == kernel,
          "kernel_shape is not the weight's");
  return {node, kernel};
}

inline Window fitted_window(Site& node, Value weight) {
  Window w = convolution_window(node, weight);
  w.fit_to(spatial_sizes(node.input()));
  return w;
}

inline void convolution(Site& node) {
  const Window w = fitted_window(node, node.input(1));
  const Values operands{node.input(), node.input(1), node.optional(2)};
  node.give(make_in(node.graph, operands[2] ? ops::conv_bias : ops::conv,
                    std::span(operands).first(operands[2] ? 3 : 2),
                    {w.strides, w.before, w.after, w.dilations, node.integer("group", 1)}));
}

inline void transposed_convolution(Site& node) {
  const Value x = node.input();
  Window w = convolution_window(node, node.input(1));
  Ints extra = w.each_axis(node, "output_padding", 0);
  const Ints wanted = to_ints(node.list("output_shape"));
  require(wanted.empty() || wanted.size() == w.kernel.size(),
          "output_shape needs a size for each spatial axis");
  for (int axis = 0; axis < w.kernel.size() && (!wanted.empty() || w.padding >= Window::same_upper); ++axis) {
    const Int size = x.dim(axis + 2);
    const Int whole = (w.strides[axis] * (size - 1)) + extra[axis] + w.reach(axis);
    const Int total = whole - (wanted.empty() ? size * w.strides[axis] : wanted[axis]);
    const bool grows_at_end = total == -1 && w.padding == Window::given;
    if ((total < 0 && !grows_at_end) || (total % 2 == 1 && node.opset < 11))
      not_modelled("this padding, which is ambiguous");
    if (grows_at_end) extra[axis] += 1;
    w.share_padding(axis, max(total, 0));
  }
  const Value y = make(ops::conv_transpose, {x, node.input(1)},
                       {w.strides, w.before, w.after, w.dilations, node.integer("group", 1), extra});
  node.give(node.optional(2) ? y + along(node.input(2), 1, y.rank()) : y);
}

inline Window pooling_window(Site& node) {
  Window w(node, to_ints(node.list("kernel_shape")));
  if (w.padding != Window::given && node.flag("ceil_mode"))
    not_modelled("ceil_mode with auto_pad, on which backends differ");
  w.fit_to(spatial_sizes(node.input()));
  return w;
}

inline void max_pool(Site& node) {
  const Value x = node.input();
  const Window w = pooling_window(node);
  const Attributes attributes{w.kernel, w.strides, w.before, w.after, w.dilations, node.flag("ceil_mode")};
  const bool column_major = node.flag("storage_order");
  node.give(make(ops::max_pool, {x}, attributes));
  if (node.output_count() < 2) return;
  const Shape sizes = spatial_sizes(x);
  Value at = make(ops::max_pool_indices, {x}, attributes);
  if (column_major && sizes.size() > 2) not_modelled("storage_order=1 on three axes");
  if (column_major && sizes.size() == 2) {
    const Value width = like_size(at, sizes[1]);
    const Value row = at / width;
    at = (make(ops::mod, {at, width}) * like_size(at, sizes[0])) + row;
  }
  // ONNX counts through all channels.
  const Value planes = reshape(iota(node.graph, x.dim(0) * x.dim(1), sizes.product()), x.shape().part(0, 2));
  node.give(at + along(planes, 0, x.rank()));
}

inline Value averaged(Value x, const Window& w, bool ceil_mode, bool count_pad) {
  return make(ops::avg_pool, {x},
              {w.kernel, w.strides, w.before, w.after, w.dilations, ceil_mode, count_pad});
}

inline void average_pool(Site& node) {
  const Window w = pooling_window(node);
  const bool count_pad = node.flag("count_include_pad");
  const Value y = averaged(node.input(), w, node.flag("ceil_mode"), count_pad);
  for (int axis = 0; count_pad && axis < w.kernel.size(); ++axis) {
    const Int covered = ((y.dim(axis + 2) - 1) * w.strides[axis]) + w.reach(axis);
    if (covered > w.before[axis] + node.input().dim(axis + 2) + w.after[axis]) {
      not_modelled("the divisor of a window that passes the padding, on which ONNX and ONNX Runtime differ");
    }
  }
  node.give(y);
}

inline void global_pool(Site& node) {
  node.give(reduce(*node.op, node.input(), Ints::range(2, node.input().rank()), true));
}

/// LpPool and GlobalLpPool.
inline void norm_pool(Site& node) {
  const Value x = node.input();
  const Value p = like_size(x, node.integer("p", 2));
  Value sum = make(ops::pow, {make(ops::abs, {x}), p});
  if (node.is("LpPool")) {
    if (node.flag("ceil_mode")) not_modelled("ceil_mode=1");
    const Window w = pooling_window(node);
    sum = averaged(sum, w, false, true);
    sum = sum * like_size(x, w.kernel.product());
  } else {
    sum = reduce(ops::reduce_sum, sum, Ints::range(2, x.rank()), true);
  }
  node.give(make(ops::pow, {sum, make(ops::reciprocal, {p})}));
}

/// Resize and Upsample.
class Resize {
 public:
  explicit Resize(Site& node) : node_(&node), x_(node.input()), sizes_(x_.shape()) {
    scales_.fill(1);
    read_target();
    if (node.opset >= 11) {
      mapping_ = static_cast<Mapping>(
          node.choice("coordinate_transformation_mode",
                      {"half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"}));
      rounding_ = static_cast<Rounding>(
          node.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}));
      // These serve only a mapping that is not modelled.
      node.optional(1);
      node.ignore("extrapolation_value");
    }
  }

  Value result() {
    const int mode = node_->choice("mode", {"nearest", "linear", "cubic"});
    const bool usual_cubic = node_->real("cubic_coeff_a", -0.75F) == -0.75;
    if (node_->flag("antialias") || node_->flag("exclude_outside") || (mode == 2 && !usual_cubic)) {
      not_modelled("antialias, exclude_outside or another cubic_coeff_a");
    }
    if (mode == 0) return nearest();
    if (mapping_ == asymmetric || !is_plain()) not_modelled("this mapping of coordinates");
    return make(mode == 1 ? ops::resize_linear : ops::resize_cubic, {x_},
                {sizes_.part(2, x_.rank()), mapping_ == align_corners});
  }

 private:
  enum Mapping : std::uint8_t { half_pixel, pytorch_half_pixel, align_corners, asymmetric };
  enum Rounding : std::uint8_t { half_down, half_up, down, up };

  static double real(Int size) { return static_cast<double>(size.value()); }
  double& scale(int axis) { return scales_[static_cast<std::size_t>(axis)]; }

  void read_target() {
    Site& node = *node_;
    node.choice("keep_aspect_ratio_policy", {"stretch"});
    const Ints axes = node.has("axes") ? to_ints(node.list("axes")) : Ints::range(0, x_.rank());
    const bool sized = node.optional(3) && node.input(3).elements() > 0;
    node.optional(2);
    const int position = node.opset < 11 ? 1 : 2;
    const Tensor target = node.has("scales") ? node.reals("scales") : node.known(sized ? 3 : position);
    require(target.size() == axes.size(), "it needs a scale or size for each axis");
    for (int i = 0; i < axes.size(); ++i) {
      const int axis = normal_axis(axes[i], x_.rank());
      const double size = real(x_.dim(axis));
      scale(axis) = sized ? target.real(i) / size : target.real(i);
      sizes_[axis] = sized ? target.integer(i) : truncate(size * scale(axis));
      if (!sized && sizes_[axis] != truncate(round_to(DType::f32, size * scale(axis))))
        not_modelled("a size that rounding decides");
    }
  }

  /// Only spatial axes change, and the sizes say all that the scales do.
  bool is_plain() {
    bool plain = x_.rank() >= 3 && scale(0) == 1 && scale(1) == 1;
    for (int axis = 2; axis < x_.rank(); ++axis) {
      plain = plain && scale(axis) == real(sizes_[axis]) / real(x_.dim(axis)) &&
              (mapping_ != pytorch_half_pixel || sizes_[axis] > 1 || x_.dim(axis) == 1);
    }
    return plain;
  }

  /// The index that result `i` copies, with each step rounded to `precision`.
  std::int64_t source(int axis, std::int64_t i, DType precision) {
    const auto rounded = [&](double value) { return round_to(precision, value); };
    const double last = real(x_.dim(axis) - 1);
    double at = rounded(real(i) / rounded(scale(axis)));
    if (mapping_ <= pytorch_half_pixel) at = rounded(rounded((real(i) + 0.5) / rounded(scale(axis))) - 0.5);
    if (mapping_ == align_corners) at = rounded(rounded(real(i) * last) / real(sizes_[axis] - 1));
    if (sizes_[axis] == 1 && mapping_ != half_pixel) at = 0;
    const std::array whole{std::ceil(at - 0.5), std::floor(at + 0.5), std::floor(at), std::ceil(at)};
    return truncate(std::min(std::max(whole[rounding_], 0.0), last));
  }

  Value nearest() {
    constexpr int max_size = 1 << 16;
    Value gathered = x_;
    bool as_ours = is_float(x_.dtype()) && x_.rank() <= 5 && is_plain();
    for (int axis = 0; axis < x_.rank(); ++axis) {
      if (scale(axis) == 1) continue;
      if (sizes_[axis] > max_size || (node_->opset < 11 && scale(axis) < 1)) not_modelled("this scale");
      List sources;
      for (std::int64_t i = 0; i < sizes_[axis].value(); ++i) {
        sources.push_back(source(axis, i, DType::f64));
        if (sources.back() != source(axis, i, DType::f32))
          not_modelled("a nearest element that rounding decides");
        as_ours = as_ours && sources.back() == i * x_.dim(axis) / sizes_[axis];
      }
      gathered = gather(gathered, indices(x_.graph, sources), axis);
    }
    return as_ours ? make(ops::resize_nearest, {x_}, {sizes_.part(2, x_.rank())}) : gathered;
  }

  Site* node_;
  Value x_;
  Shape sizes_;
  std::array<double, max_rank> scales_{};
  Mapping mapping_ = asymmetric;
  Rounding rounding_ = down;
};

inline void resize(Site& node) { node.give(Resize(node).result()); }

}  // namespace isomer::detail::onnx_import
