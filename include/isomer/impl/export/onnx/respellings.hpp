#pragma once

// The lowerings that a spelling puts before the usual ones. Each declines where it does not apply.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/export/onnx/fused.hpp"
#include "isomer/impl/export/onnx/lowerings.hpp"

namespace isomer::detail::to_onnx {

namespace implied {

/// 0 copies a size of the operand.
inline Ints copying_sizes(const OnnxNode& n) {
  Ints sizes = n.result().shape;
  for (int i = 0; i < std::min(n.rank(), sizes.size()); ++i) {
    if (sizes[i] == n.shape()[i]) sizes[i] = 0;
  }
  return sizes;
}

/// -1 takes what is left.
inline OnnxValue reshape(OnnxNode& n) {
  const Ints sizes = copying_sizes(n);
  if (sizes.empty()) return {};
  return n.emit("Reshape", {n.x(), n.list(sizes.with(sizes.size() - 1 - (n.rank() % sizes.size()), -1))});
}

/// An end beyond any size, as exporters write `x[1:]` and `x[::-1]`.
inline OnnxValue open_end(OnnxNode& n, std::int64_t end) {
  Tensor data(Type{DType::i64, {1}});
  data.set_integer(0, end);
  return n.constant(std::move(data));
}

inline OnnxValue slice(OnnxNode& n) {
  const Int size = n.shape()[n.integer("axis")];
  const Int start = n.integer("start");
  const Int end = n.integer("end");
  std::vector inputs{n.x(), n.list({start > 0 ? start - size : start}),
                     end < size ? n.list({end - size}) : open_end(n, INT64_MAX)};
  if (n.integer("axis") != 0 || n.integer("step") != 1) inputs.push_back(n.list({axis_of(n)}));
  if (n.integer("step") != 1) inputs.push_back(n.list({n.integer("step")}));
  return n.emit("Slice", inputs);
}

inline OnnxValue flip(OnnxNode& n) {
  return n.emit("Slice",
                {n.x(), n.list({-1}), open_end(n, INT64_MIN + 1), n.list({axis_of(n)}), n.list({-1})});
}

inline OnnxValue transpose(OnnxNode& n) {
  for (int i = 0; i < n.rank(); ++i) {
    if (n.ints("perm")[i] != n.rank() - 1 - i) return {};
  }
  return n.emit("Transpose", {n.x()});
}

inline OnnxValue squeeze(OnnxNode& n) {
  return n.result().shape.contains(1) ? OnnxValue{} : n.emit("Squeeze", {n.x()});
}

/// Expand broadcasts both ways, so a size that stays may be given as 1.
inline OnnxValue expand(OnnxNode& n) {
  Ints sizes = n.result().shape;
  for (int i = 1; i <= n.rank(); ++i) {
    if (sizes[sizes.size() - i] == n.shape()[n.rank() - i]) sizes[sizes.size() - i] = 1;
  }
  return n.emit("Expand", {n.x(), n.list(sizes)});
}

inline OnnxValue split(OnnxNode& n) {
  const Int size = n.shape()[n.integer("axis")];
  if (size < 2 || n.integer("at") != ceil_div(size, 2) || (n.opset() < 18 && size % 2 != 0)) return {};
  OnnxNode::Attributes attributes{{"axis", axis_of(n)}};
  if (n.opset() >= 18) attributes.emplace_back("num_outputs", 2);
  return n.emit_many("Split", {n.x()}, attributes, 2)[n["part"].as<std::size_t>()];
}

/// Names only the axes that it changes.
inline OnnxValue pad(OnnxNode& n, const char* mode) {
  Ints axes;
  std::vector<double> amounts;
  for (int axis = 0; axis < n.rank(); ++axis) {
    if (n.ints("before")[axis] != 0 || n.ints("after")[axis] != 0) axes.push_back(axis);
  }
  if (axes.empty() || n.opset() < 18) return {};
  for (const char* side : {"before", "after"}) {
    for (const Int axis : axes) amounts.push_back(static_cast<double>(n.ints(side)[axis].value()));
  }
  const bool has_value = &n.op() == &ops::pad && n.real("value") != 0;
  return n.emit("Pad",
                {n.x(), n.constant(Tensor::of({DType::i64, {2 * axes.size()}}, amounts)),
                 has_value ? n.number(n.real("value"), n.dtype()) : OnnxValue{}, n.list(axes_of(n, axes))},
                {{"mode", mode}});
}

inline OnnxValue resize(OnnxNode& n, const OnnxNode::Attributes& attributes) {
  std::vector<double> scales;
  for (int axis = 0; axis < n.rank(); ++axis) {
    if (n.result().shape[axis] % n.shape()[axis] != 0) return {};
    scales.push_back(static_cast<double>((n.result().shape[axis] / n.shape()[axis]).value()));
  }
  return n.emit("Resize", {n.x(), {}, n.constant(Tensor::of({DType::f32, {n.rank()}}, scales))}, attributes);
}

}  // namespace implied

namespace synonym {

/// Indices are letters from `a` on.
inline std::string letters(const Ints& axes) {
  return join(axes, "", [](Int axis) { return static_cast<char>('a' + axis.value()); });
}

inline OnnxValue einsum(OnnxNode& n, const std::string& equation) {
  return n.rank() == 0 ? OnnxValue{} : n.emit("Einsum", n.operands(), {{"equation", equation.c_str()}});
}

inline OnnxValue transpose(OnnxNode& n) {
  return einsum(n, cat(letters(Ints::range(0, n.rank())), "->", letters(n.ints("perm"))));
}

inline OnnxValue sum(OnnxNode& n) {
  Ints kept;
  for (int axis = 0; axis < n.rank(); ++axis) {
    if (!n.ints("axes").contains(axis)) kept.push_back(axis);
  }
  if (n.flag("keepdims")) return {};
  return einsum(n, cat(letters(Ints::range(0, n.rank())), "->", letters(kept)));
}

inline OnnxValue matmul(OnnxNode& n) {
  if (n.rank(0) == 2 && n.rank(1) == 2 && is_float(n.dtype())) return n.emit("Gemm", n.operands());
  const auto batch = [&](int operand) { return n.shape(operand).part(0, std::max(n.rank(operand) - 2, 0)); };
  if (!batch(0).empty() && !batch(1).empty() && batch(0) != batch(1)) return {};
  const auto lead = [](const Shape& sizes) { return letters(Ints::range(0, sizes.size())); };
  const std::string_view row = n.rank(0) > 1 ? "i" : "";
  const std::string_view column = n.rank(1) > 1 ? "k" : "";
  return einsum(n, cat(lead(batch(0)), row, "j,", lead(batch(1)), 'j', column, "->",
                       lead(batch(0).empty() ? batch(1) : batch(0)), row, column));
}

inline OnnxValue global_pool(OnnxNode& n, std::string_view op_type) {
  if (n.rank() < 3 || n.ints("axes") != Ints::range(2, n.rank())) return {};
  const OnnxValue pooled = n.emit(op_type, {n.x()});
  return n.flag("keepdims") ? pooled : n.emit("Flatten", {pooled});
}

/// The sizes that the operand has too are read from it, as in a traced `x.view(x.size(0), ...)`.
inline OnnxValue reshape(OnnxNode& n) {
  if (n.result().rank() == 0) return {};
  const OnnxValue shape = n.emit("Shape", {n.x()});
  std::vector<OnnxValue> sizes;
  for (const Int size : n.result().shape) {
    const auto axis = std::ranges::find(n.shape(), size) - n.shape().begin();
    sizes.push_back(
        axis == n.rank()
            ? n.list({size})
            : n.emit("Unsqueeze", {n.emit("Gather", {shape, n.number(static_cast<double>(axis), DType::i64)}),
                                   n.list({0})}));
  }
  return n.emit("Reshape", {n.x(), n.emit("Concat", sizes, {{"axis", 0}})});
}

/// As a traced `x[arange(start, x.size(axis), step)]`.
inline OnnxValue slice(OnnxNode& n) {
  const auto index = [&](Int value) { return n.number(static_cast<double>(value.value()), DType::i64); };
  const Int axis = n.integer("axis");
  if (n.integer("end") < n.shape()[axis]) return {};
  const OnnxValue size = n.emit("Gather", {n.emit("Shape", {n.x()}), index(axis)});
  const OnnxValue places = n.emit("Range", {index(n.integer("start")), size, index(n.integer("step"))});
  return n.emit("Gather", {n.x(), places}, {{"axis", axis_of(n)}});
}

inline OnnxValue gather(OnnxNode& n) {
  if (n.integer("axis") != 0 || n.dtype(1) != DType::i64) return {};
  return n.emit("GatherND", {n.x(), n.emit("Unsqueeze", {n.x(1), n.list({n.rank(1)})})});
}

inline OnnxValue slice_update(OnnxNode& n) {
  if (n.integer("axis") != 0) return {};
  return n.emit("ScatterND", {n.x(), n.constant(slice_places(n, {n.shape(1)[0], 1})), n.x(1)});
}

inline OnnxValue clip(OnnxNode& n, bool from_below) {
  if (n.rank(1) != 0) return {};
  return n.emit("Clip", from_below ? n.operands() : std::vector{n.x(), OnnxValue{}, n.x(1)});
}

}  // namespace synonym

struct Respelling {
  std::string_view spelling;
  OnnxLowering lowering;
};

inline const std::vector<Respelling>& respellings() {
  using spelling::implied_values, spelling::synonyms, spelling::opset_23, spelling::fused_operators;
  using N = OnnxNode&;
  // In 16-bit floats a synonym may round at other steps than the operator that it stands for.
  constexpr DTypes floats{DType::f32, DType::f64};
  constexpr DTypes numbers = floats | DTypes{DType::i32, DType::i64};
  // clang-format off
  constexpr DTypes single{DType::f32};
  static const std::vector<Respelling> table{
      {fused_operators, {ops::matmul, fused::matmul, single}}, {fused_operators, {ops::gelu, fused::gelu, single}},
      {fused_operators, {ops::silu, [](N n) { return n.emit("com.microsoft.QuickGelu", {n.x()}, {{"alpha", 1.0}}); }, single}},
      {fused_operators, {ops::rms_norm, fused::rms_norm, single}}, {fused_operators, {ops::quantize, fused::quantised, single}},
      {fused_operators, {ops::relu, [](N n) { return fused::activated(n, "Relu"); }, single}},
      {fused_operators, {ops::sigmoid, [](N n) { return fused::activated(n, "Sigmoid"); }, single}},
      {fused_operators, {ops::tanh, [](N n) { return fused::activated(n, "Tanh"); }, single}},

      {implied_values, {ops::reshape, implied::reshape}}, {implied_values, {ops::slice, implied::slice}},
      {implied_values, {ops::flip, implied::flip}}, {implied_values, {ops::transpose, implied::transpose}},
      {implied_values, {ops::squeeze, implied::squeeze}}, {implied_values, {ops::expand, implied::expand}},
      {implied_values, {ops::split, implied::split}},
      {implied_values, {ops::pad, [](N n) { return implied::pad(n, "constant"); }}},
      {implied_values, {ops::pad_edge, [](N n) { return implied::pad(n, "edge"); }}},
      {implied_values, {ops::pad_reflect, [](N n) { return implied::pad(n, "reflect"); }}},
      {implied_values, {ops::resize_nearest, [](N n) { return implied::resize(n, nearest_sampling()); }}},
      {implied_values, {ops::resize_linear, [](N n) { return implied::resize(n, sampling(n, "linear")); }}},
      {implied_values, {ops::resize_cubic, [](N n) { return implied::resize(n, sampling(n, "cubic")); }}},

      {synonyms, {ops::add, "Sum", floats}}, {synonyms, {ops::transpose, synonym::transpose, numbers}},
      {synonyms, {ops::reduce_sum, synonym::sum, numbers}}, {synonyms, {ops::matmul, synonym::matmul, numbers}},
      {synonyms, {ops::reduce_mean, [](N n) { return synonym::global_pool(n, "GlobalAveragePool"); }, floats}},
      {synonyms, {ops::reduce_max, [](N n) { return synonym::global_pool(n, "GlobalMaxPool"); }, floats}},
      {synonyms, {ops::reshape, synonym::reshape}}, {synonyms, {ops::flatten, synonym::reshape}},
      {synonyms, {ops::slice, synonym::slice}}, {synonyms, {ops::concat1, [](N n) { return n.emit("Dropout", {n.x()}); }, floats}},
      {synonyms, {ops::gather, synonym::gather}}, {synonyms, {ops::slice_update, synonym::slice_update}},
      {synonyms, {ops::maximum, [](N n) { return synonym::clip(n, true); }}},
      {synonyms, {ops::minimum, [](N n) { return synonym::clip(n, false); }}},
      {synonyms, {ops::relu, [](N n) { return n.emit("Clip", {n.x(), n.number(0, n.dtype())}); }}},

      {spelling::opset_12, {ops::reshape, [](N n) { return n.emit("Reshape", {n.x(), n.list(implied::copying_sizes(n))}); }}},

      {opset_23, {ops::rms_norm, [](N n) {
         return n.emit("RMSNormalization", n.operands(), {{"axis", axis_of(n)}, n.carried("epsilon")}); }, {DType::f32}}},
      {opset_23, {ops::group_norm, [](N n) {
         return n.emit("GroupNormalization", n.operands(), {n.carried("groups", "num_groups"), n.carried("epsilon")}); }, {DType::f32}}},
      {opset_23, {ops::attention, [](N n) {  // It takes the root of its scale.
         return n.real("scale") > 0 ? n.emit("Attention", n.operands(), {n.carried("scale"), n.carried("causal", "is_causal")}) : OnnxValue{}; }, {DType::f32}}},
  };
  // clang-format on
  return table;
}

/// Empty tensors stay plain: the specification says little about them, and less in these forms.
inline OnnxValue respelled(OnnxNode& n) {
  if (spellings_of(n).empty() || has_empty_tensor(n)) return {};
  const bool is_replaced = std::ranges::count(onnx_lowerings(), &n.op(), &OnnxLowering::op) > 1;
  if (is_replaced) return {};
  for (const auto& [spelling, lowering] : respellings()) {
    if (lowering.op != &n.op() || !has(spellings_of(n), spelling)) continue;
    if (const OnnxValue value = lowering(n)) return value;
  }
  return {};
}

}  // namespace isomer::detail::to_onnx
