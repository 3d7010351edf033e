#pragma once

// What the profiles of several backends or formats are made of.

#include <algorithm>
#include <cmath>

#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/ops/arithmetic.hpp"
#include "isomer/ops/linear_algebra.hpp"

namespace isomer::detail::allowances {

inline constexpr DTypes wide{DType::f32, DType::f64};
inline constexpr DTypes halves{DType::f16, DType::bf16};

/// sinh or cosh from an exponential, which overflows a little before they do.
inline Number through_exponential(const Number* x, const Number& y) {
  return y.at_most(exp(abs(*x)).trust());
}

/// An exact remainder, unless the quotient overflows.
inline Number unless_quotient_overflows(const Number* x, const Number& y) {
  return by_way_of(y, x[0] / x[1]);
}

/// A 16-bit float that overflows keeps a finite centre, since a compiler may hold it in float32.
inline bool is_finite(const Number& x) {
  return !x.is_float() || std::abs(x.centre()) <= facts(x.dtype()).largest;
}

/// An undetermined number may be an infinity, whatever its centre.
inline bool is_surely_finite(const Number& x) { return is_finite(x) && x.trust() < Trust::undetermined; }

inline void dispute_images_unless(const EvaluatedNode& n, bool (*is_harmless)(const Number&)) {
  const std::size_t images = n.result.shape(0);
  for (std::size_t image = 0; image < images; ++image) {
    const auto own = [&](auto all) { return all.subspan(image * all.size() / images, all.size() / images); };
    if (std::ranges::all_of(own(flat(n.operands[0])), is_harmless)) continue;
    for (Number& y : own(flat(n.result))) y = y.at_most(Trust::disputed);
  }
}

/// Zero weights in place of gaps spread a NaN or an infinity over the result for its image.
inline void dispute_spoilt_images(const EvaluatedNode& n) { dispute_images_unless(n, is_surely_finite); }

/// Likewise, and the product for the first axis may overflow on its way to the second.
inline void product_for_each_axis(const EvaluatedNode& n) {
  dispute_images_unless(n, [](const Number& x) {
    return is_surely_finite(x) && std::abs(x.centre()) <= facts(x.dtype()).largest / 2;
  });
}

/// A line is resized as an image whose rows are the channels, and the next channel is multiplied by zero.
inline void line_as_image(const EvaluatedNode& n) {
  if (n.node.type.rank() == 3) dispute_spoilt_images(n);
}

/// Likewise, but a whole batch of lines is one volume.
inline void lines_as_volume(const EvaluatedNode& n) {
  if (n.node.type.rank() != 3 || std::ranges::all_of(flat(n.operands[0]), is_surely_finite)) return;
  for (Number& y : flat(n.result)) y = y.at_most(Trust::disputed);
}

inline void zeros_between_groups(const EvaluatedNode& n) {
  if (n.node["groups"].as<Int>() > 1) dispute_spoilt_images(n);
}

inline void zeros_between_taps(const EvaluatedNode& n) {
  if (n.node["dilations"].as<Ints>().product() > 1) dispute_spoilt_images(n);
}

/// Whether 0 times the bias is 0 or NaN is left open.
inline void bias_times_zero(const EvaluatedNode& n) {
  if (!n.node.is(ops::gemm) || n.node["beta"].as<double>() != 0) return;
  const Numbers bias = broadcast_to(n.operands[2], n.node.type.shape);
  for (std::size_t i = 0; Number& y : flat(n.result))
    y = y.at_most(undetermined_if(bias.data()[i++].trust() != Trust::sure));
}

/// Winograd's and Fourier's transforms mix a tile or an image before they multiply. So each result has the
/// rounding errors of the largest, and a NaN anywhere spoils it.
inline void through_transforms(const EvaluatedNode& n) {
  constexpr double roundings = 64;
  double largest = 0;
  for (const Number& y : flat(n.result)) largest = std::max(largest, is_finite(y) ? y.mass() : 0);
  for (Number& y : flat(n.result)) y = y.widened(roundings * y.rounding() * largest);
  dispute_spoilt_images(n);
}

/// For a compiler that lets cuDNN choose the algorithm. This has not been measured.
inline constexpr Allowance any_cudnn_algorithm[] = {
    {.function = "conv", .dtypes = dtypes::floats, .on_node = through_transforms},
    {.function = "conv_transpose", .dtypes = dtypes::floats, .on_node = through_transforms}};

// Results that the reference gives exactly, and some formats do not define.
inline constexpr Allowance unspecified_bias{
    .function = "gemm", .dtypes = dtypes::floats, .on_node = bias_times_zero};
inline constexpr Allowance rounded_quotient{
    .function = "floor_div", .dtypes = dtypes::floats, .other_way = floor_of_quotient};

}  // namespace isomer::detail::allowances
