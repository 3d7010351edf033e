#pragma once

// The lowerings that take more than one ONNX node, or a choice. They follow what exporters emit, since
// that is what optimisers look for.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "isomer/impl/export/onnx/builder.hpp"
#include "isomer/impl/graph/queries.hpp"

namespace isomer::detail::to_onnx {

/// An axis of a tensor of that rank, as the spelling counts it.
inline Int spelled_axis(const OnnxNode& n, Int axis, int rank) {
  return has(spellings_of(n), spelling::negative_axes) && axis < rank ? axis - rank : axis;
}
inline Int axis_of(const OnnxNode& n) { return spelled_axis(n, n.integer("axis"), n.rank()); }
inline Ints axes_of(const OnnxNode& n, Ints axes) {
  for (Int& axis : axes) axis = spelled_axis(n, axis, n.rank());
  return axes;
}
inline bool leaves_implied(const OnnxNode& n) { return has(spellings_of(n), spelling::implied_values); }

inline OnnxValue cast(OnnxNode& n, OnnxValue x, DType to) { return n.emit("Cast", {x}, {{"to", to}}); }
inline OnnxValue is_negative(OnnxNode& n, OnnxValue x) { return n.emit("Less", {x, n.number(0, n.dtype())}); }

inline OnnxValue reshape(OnnxNode& n, OnnxValue x, const Shape& shape) {
  if (!shape.contains(0)) return n.emit("Reshape", {x, n.list(shape)});
  return n.emit("Reshape", {x, n.list(shape)}, {{"allowzero", true}});
}

inline OnnxValue slice(OnnxNode& n, OnnxValue x, Int start, Int end, Int step = 1) {
  return n.emit("Slice", {x, n.list({start}), n.list({end}), n.list({axis_of(n)}), n.list({step})});
}

/// Squeeze or Unsqueeze.
inline OnnxValue with_axis(OnnxNode& n, std::string_view op_type, Int axis) {
  return n.opset() < 13 ? n.emit(op_type, {n.x()}, {{"axes", Ints{axis}}})
                        : n.emit(op_type, {n.x(), n.list({axis})});
}

inline OnnxValue reduce(OnnxNode& n, std::string_view op_type, OnnxValue x, const Ints& axes,
                        bool keepdims = true) {
  if (leaves_implied(n) && axes.size() == n.rank()) return n.emit(op_type, {x}, {{"keepdims", keepdims}});
  if (n.opset() >= 18 || op_type == "ReduceSum")
    return n.emit(op_type, {x, n.list(axes_of(n, axes))}, {{"keepdims", keepdims}});
  return n.emit(op_type, {x}, {{"axes", axes_of(n, axes)}, {"keepdims", keepdims}});
}

inline OnnxValue reduction(OnnxNode& n, std::string_view op_type) {
  if (n.dtype() == DType::boolean && n.opset() < 20) return {};
  return reduce(n, op_type, n.x(), n.ints("axes"), n.flag("keepdims"));
}

/// The steps of a composite operator run in float32 at least, as its own kernel would run them.
inline DType working_dtype(const OnnxNode& n) { return n.dtype() == DType::f64 ? DType::f64 : DType::f32; }
inline OnnxValue widened(OnnxNode& n, OnnxValue x) {
  return n.dtype() == working_dtype(n) ? x : cast(n, x, working_dtype(n));
}
inline OnnxValue narrowed(OnnxNode& n, OnnxValue x) {
  return n.dtype() == working_dtype(n) ? x : cast(n, x, n.dtype());
}

/// Where flooring and truncating division part: there is a remainder, and the signs differ.
inline OnnxValue rounds_apart(OnnxNode& n, OnnxValue remainder) {
  const OnnxValue inexact = n.emit("Not", {n.emit("Equal", {remainder, n.number(0, n.dtype())})});
  return n.emit("And", {inexact, n.emit("Xor", {is_negative(n, n.x(0)), is_negative(n, n.x(1))})});
}

inline OnnxValue floor_div(OnnxNode& n) {
  const OnnxValue quotient = n.emit("Div", n.operands());
  if (is_unsigned(n.dtype())) return quotient;
  if (is_float(n.dtype())) return n.emit("Floor", {quotient});
  return n.emit("Sub", {quotient, cast(n, rounds_apart(n, n.emit("Mod", n.operands())), n.dtype())});
}

inline OnnxValue fmod(OnnxNode& n) { return n.emit("Mod", n.operands(), {{"fmod", true}}); }

inline OnnxValue mod(OnnxNode& n) {
  if (!is_float(n.dtype())) return n.emit("Mod", n.operands());
  const OnnxValue remainder = fmod(n);
  return n.emit("Where", {rounds_apart(n, remainder), n.emit("Add", {remainder, n.x(1)}), remainder});
}

inline OnnxValue squared_difference(OnnxNode& n) {
  const OnnxValue difference = n.emit("Sub", n.operands());
  return n.emit("Mul", {difference, difference});
}

inline OnnxValue log2(OnnxNode& n) {
  return n.emit("Div", {n.emit("Log", {n.x()}), n.number(std::log(2.0), n.dtype())});
}

inline OnnxValue trunc(OnnxNode& n) {
  return n.emit("Where", {is_negative(n, n.x()), n.emit("Ceil", {n.x()}), n.emit("Floor", {n.x()})});
}

/// ONNX defines the approximation with float32 constants, which are too coarse for float64.
inline OnnxValue gelu(OnnxNode& n) {
  const bool approximate = n.flag("approximate");
  if (n.opset() >= 20 && !(approximate && n.dtype() == DType::f64)) {
    return n.emit("Gelu", {n.x()}, {{"approximate", approximate ? "tanh" : "none"}});
  }
  const OnnxValue x = widened(n, n.x());
  const auto with = [&](std::string_view op_type, OnnxValue a, double b) {
    return n.emit(op_type, {a, n.number(b, working_dtype(n))});
  };
  OnnxValue curve;
  if (approximate) {
    const OnnxValue cubic = n.emit("Add", {x, with("Mul", with("Pow", x, 3), 0.044715)});
    curve = n.emit("Tanh", {with("Mul", cubic, std::sqrt(2 / std::numbers::pi))});
  } else {
    curve = n.emit("Erf", {with("Div", x, std::numbers::sqrt2)});
  }
  return narrowed(n, with("Mul", n.emit("Mul", {x, with("Add", curve, 1)}), 0.5));
}

inline OnnxValue variance(OnnxNode& n) {
  const Ints axes = n.ints("axes");
  const OnnxValue x = widened(n, n.x());
  const OnnxValue centred = n.emit("Sub", {x, reduce(n, "ReduceMean", x, axes)});
  const OnnxValue squares = n.emit("Mul", {centred, centred});
  if (n.integer("correction") == 0)
    return narrowed(n, reduce(n, "ReduceMean", squares, axes, n.flag("keepdims")));
  Int count = 1;
  for (const Int axis : axes) count *= n.shape()[axis];
  const auto freedom = static_cast<double>(max(count - n.integer("correction"), 0).value());
  return narrowed(n, n.emit("Div", {reduce(n, "ReduceSum", squares, axes, n.flag("keepdims")),
                                    n.number(freedom, working_dtype(n))}));
}

/// As a tensor of rank 0.
inline OnnxValue axis_operand(OnnxNode& n) {
  return n.number(static_cast<double>(axis_of(n).value()), DType::i64);
}

inline OnnxValue cumsum(OnnxNode& n) {
  return n.emit("CumSum", {n.x(), axis_operand(n)}, {n.carried("exclusive"), n.carried("reverse")});
}

inline OnnxValue transpose(OnnxNode& n) {
  return n.rank() == 0 ? n.emit("Identity", {n.x()}) : n.emit("Transpose", {n.x()}, {n.carried("perm")});
}

inline OnnxValue flatten(OnnxNode& n) {
  if (n.result().rank() != 2) return reshape(n, n.x(), n.result().shape);
  const Int axis = n.integer("first") == 0 ? n.integer("last") + 1 : 1;
  return n.emit("Flatten", {n.x()}, {{"axis", spelled_axis(n, axis, n.rank())}});
}

inline OnnxValue triangle(OnnxNode& n, bool upper) {
  return n.emit("Trilu", {n.x(), n.number(n.real("diagonal"), DType::i64)}, {{"upper", upper}});
}

inline OnnxValue depth_to_space(OnnxNode& n) {
  return n.emit("DepthToSpace", {n.x()},
                {n.carried("block", "blocksize"), {"mode", n.integer("mode") == 0 ? "DCR" : "CRD"}});
}

/// The positions along its axis that a slice covers.
inline Tensor slice_places(const OnnxNode& n, const Shape& shape) {
  Tensor places(Type{DType::i64, shape});
  for (std::int64_t i = 0; i < places.size(); ++i)
    places.set_integer(i, (n.integer("start") + (n.integer("step") * i)).value());
  return places;
}

inline OnnxValue slice_update(OnnxNode& n) {
  const Int axis = n.integer("axis");
  const Int start = n.integer("start");
  if (n.integer("step") == 1) {
    std::vector<OnnxValue> parts;
    if (start > 0) parts.push_back(slice(n, n.x(), 0, start));
    parts.push_back(n.x(1));
    if (n.integer("end") < n.shape()[axis])
      parts.push_back(slice(n, n.x(), n.integer("end"), n.shape()[axis]));
    return n.emit("Concat", parts, {{"axis", axis_of(n)}});
  }
  Tensor places = slice_places(n, Ints::filled(n.rank(), 1).with(axis, n.shape(1)[axis]));
  const OnnxValue indices = n.emit("Expand", {n.constant(std::move(places)), n.list(n.shape(1))});
  return n.emit("ScatterElements", {n.x(), indices, n.x(1)}, {{"axis", axis_of(n)}});
}

inline OnnxValue split(OnnxNode& n) {
  const Ints sizes{n.integer("at"), n.shape()[n.integer("axis")] - n.integer("at")};
  return n.emit_many("Split", {n.x(), n.list(sizes)}, {{"axis", axis_of(n)}}, 2)[n["part"].as<std::size_t>()];
}

/// Two entries an axis, which may be more than an Ints holds.
inline OnnxValue pads(OnnxNode& n) {
  Tensor data(Type{DType::i64, {2 * n.rank()}});
  for (int axis = 0; axis < n.rank(); ++axis) {
    data.set_integer(axis, n.ints("before")[axis].value());
    data.set_integer(n.rank() + axis, n.ints("after")[axis].value());
  }
  return n.constant(std::move(data));
}

inline OnnxValue pad(OnnxNode& n) {
  if (n.rank() == 0) return n.emit("Identity", {n.x()});
  return n.emit("Pad", {n.x(), pads(n), n.number(n.real("value"), n.dtype())}, {{"mode", "constant"}});
}

inline OnnxValue pad_from_itself(OnnxNode& n, const char* mode) {
  return n.rank() == 0 ? n.emit("Identity", {n.x()}) : n.emit("Pad", {n.x(), pads(n)}, {{"mode", mode}});
}

inline OnnxValue top(OnnxNode& n, std::string_view order, std::size_t result) {
  const Int count = n.result().shape[n.integer("axis")];
  if (count == 0) return {};
  return n.emit_many("TopK", {n.x(), n.list({count})}, {{"axis", axis_of(n)}, n.carried(order, "largest")},
                     2)[result];
}

inline OnnxValue full(OnnxNode& n) {
  const Tensor value = Tensor::of({n.result().dtype, {1}}, {n.real("value")});
  if (value.dtype() == DType::bf16 && n.opset() < 20) return {};
  return n.emit("ConstantOfShape", {n.list(n.result().shape)}, {{"value", value}});
}

inline OnnxValue arange(OnnxNode& n) {
  constexpr DTypes native{DType::i16, DType::i32, DType::i64, DType::f32, DType::f64};
  const DType dtype = n.result().dtype;
  const Int end = n.integer("start") + (n.integer("count") * n.integer("step"));
  if (n.integer("step") == 0) return {};
  // Range finds its count in floating point, so only small bounds are safe in a narrow dtype.
  const bool direct =
      native.contains(dtype) && holds_range(DType::f16, n["start"].as<std::int64_t>(), end.value());
  const auto bound = [&](Int value) {
    Tensor data(Type{direct ? dtype : DType::i64, {}});
    data.set_integer(0, value.value());
    return n.constant(std::move(data));
  };
  const OnnxValue range = n.emit("Range", {bound(n.integer("start")), bound(end), bound(n.integer("step"))});
  return direct || dtype == DType::i64 ? range : cast(n, range, dtype);
}

inline OnnxValue full_of_size(OnnxNode& n) {
  const OnnxValue size = n.emit("Gather", {n.emit("Shape", {n.x()}), axis_operand(n)});
  return n.emit("Expand", {cast(n, size, n.result().dtype), n.list(n.result().shape)});
}

inline OnnxValue linear(OnnxNode& n) {
  if (n.rank() == 2 && is_float(n.dtype())) return n.emit("Gemm", n.operands(), {{"transB", true}});
  const OnnxValue weight = n.emit("Transpose", {n.x(1)}, {{"perm", Ints{1, 0}}});
  return n.emit("Add", {n.emit("MatMul", {n.x(), weight}), n.x(2)});
}

inline OnnxValue gemm(OnnxNode& n) {
  return n.emit("Gemm", n.operands(),
                {n.carried("alpha"), n.carried("beta"), n.carried("transpose_a", "transA"),
                 n.carried("transpose_b", "transB")});
}

inline OnnxValue attention(OnnxNode& n) {
  const DType dtype = working_dtype(n);
  const OnnxValue keys = n.emit("Transpose", {widened(n, n.x(1))}, {{"perm", Ints{0, 1, 3, 2}}});
  OnnxValue scores =
      n.emit("Mul", {n.emit("MatMul", {widened(n, n.x(0)), keys}), n.number(n.real("scale"), dtype)});
  if (n.flag("causal")) {
    const OnnxValue blocked = n.emit("ConstantOfShape", {n.list({n.shape(0)[2], n.shape(1)[2]})},
                                     {{"value", Tensor::of({dtype, {1}}, {-HUGE_VAL})}});
    scores = n.emit("Add", {scores, n.emit("Trilu", {blocked, n.number(1, DType::i64)})});
  }
  return narrowed(n, n.emit("MatMul", {n.emit("Softmax", {scores}, {{"axis", spelled_axis(n, 3, 4)}}),
                                       widened(n, n.x(2))}));
}

/// x / sqrt(mean(x^2) + epsilon) * scale, over the axes from `axis` on.
inline OnnxValue over_root_mean_square(OnnxNode& n, OnnxValue x) {
  const DType dtype = working_dtype(n);
  const Ints axes = Ints::range(n["axis"].as<int>(), n.rank());
  const OnnxValue mean = reduce(n, "ReduceMean", n.emit("Pow", {x, n.number(2, dtype)}), axes);
  const OnnxValue root = n.emit("Sqrt", {n.emit("Add", {mean, n.number(n.real("epsilon"), dtype)})});
  return n.emit("Mul", {narrowed(n, n.emit("Div", {x, root})), n.x(1)});
}

/// LayerNormalization is specified to work in float32, which is not enough for float64.
inline OnnxValue layer_norm(OnnxNode& n) {
  if (n.dtype() != DType::f64 && n.opset() >= 17) {
    return n.emit("LayerNormalization", n.operands(), {{"axis", axis_of(n)}, n.carried("epsilon")});
  }
  const OnnxValue x = widened(n, n.x());
  const OnnxValue mean = reduce(n, "ReduceMean", x, Ints::range(n["axis"].as<int>(), n.rank()));
  return n.emit("Add", {over_root_mean_square(n, n.emit("Sub", {x, mean})), n.x(2)});
}

inline OnnxValue group_norm(OnnxNode& n) {
  const Int groups = n.integer("groups");
  const auto each_group = [&](double value) {
    return n.constant(
        Tensor::of({n.dtype(), {groups}}, std::vector<double>(n["groups"].as<std::size_t>(), value)));
  };
  const OnnxValue grouped =
      reshape(n, n.x(), {n.shape()[0], groups, n.shape().without(0).product() / groups});
  const OnnxValue normal =
      n.emit("InstanceNormalization", {grouped, each_group(1), each_group(0)}, {n.carried("epsilon")});
  const Shape per_channel = Ints::filled(n.rank() - 1, 1).with(0, n.shape()[1]);
  const OnnxValue scaled = n.emit("Mul", {reshape(n, normal, n.shape()), reshape(n, n.x(1), per_channel)});
  return n.emit("Add", {scaled, reshape(n, n.x(2), per_channel)});
}

/// The name of the rule that gives the node's padding, or null.
inline const char* padding_rule(const OnnxNode& n, const Ints& kernel) {
  const Ints before = n.ints("before");
  const Ints after = n.ints("after");
  if (all_equal(before, 0) && all_equal(after, 0)) return "VALID";
  bool upper = true;
  bool lower = true;
  for (int i = 0; i < kernel.size(); ++i) {
    const Int size = n.shape()[i + 2];
    const Int stride = n.ints("strides")[i];
    const Int total =
        ((ceil_div(size, stride) - 1) * stride) + (n.ints("dilations")[i] * (kernel[i] - 1)) + 1 - size;
    if (before[i] + after[i] != total) return nullptr;
    upper = upper && before[i] == total / 2;
    lower = lower && after[i] == total / 2;
  }
  return upper ? "SAME_UPPER" : lower ? "SAME_LOWER" : nullptr;
}

/// `plain_sizes`: the result has the sizes that a padding rule would give it.
inline OnnxNode::Attributes window(const OnnxNode& n, const Ints& kernel, bool plain_sizes) {
  const char* rule =
      leaves_implied(n) && plain_sizes && !has_empty_tensor(n) ? padding_rule(n, kernel) : nullptr;
  OnnxNode::Attributes attributes;
  if (!leaves_implied(n) || n.operand_count() == 1) attributes.emplace_back("kernel_shape", kernel);
  if (!leaves_implied(n) || !all_equal(n.ints("strides"), 1)) attributes.push_back(n.carried("strides"));
  attributes.push_back(rule != nullptr
                           ? OnnxAttribute("auto_pad", rule)
                           : OnnxAttribute("pads", n.ints("before").followed_by(n.ints("after"))));
  if (!all_equal(n.ints("dilations"), 1)) attributes.push_back(n.carried("dilations"));
  return attributes;
}

inline OnnxValue convolution(OnnxNode& n, bool transposed) {
  OnnxNode::Attributes attributes = window(n, n.shape(1).part(2, n.rank()), !transposed);
  attributes.push_back(n.carried("groups", "group"));
  if (transposed) attributes.push_back(n.carried("output_padding"));
  return n.emit(transposed ? "ConvTranspose" : "Conv", n.operands(), attributes);
}

/// Before opset 22, ONNX's shape rule keeps a last window that starts in the padding, and ours does not.
inline bool keeps_every_window(const OnnxNode& n) {
  for (int i = 0; n.flag("ceil_mode") && n.opset() < 22 && i + 2 < n.rank(); ++i) {
    const Int reach = (n.ints("dilations")[i] * (n.ints("kernel")[i] - 1)) + 1;
    const Int room = n.shape()[i + 2] + n.ints("before")[i] + n.ints("after")[i] - reach;
    if ((n.result().shape[i + 2] - 1) * n.ints("strides")[i] < room) return false;
  }
  return true;
}

inline OnnxValue pool(OnnxNode& n, std::string_view op_type, std::size_t result = 0) {
  const bool averages = op_type == "AveragePool";
  if (!keeps_every_window(n) || (averages && n.opset() < 19 && !all_equal(n.ints("dilations"), 1))) return {};
  OnnxNode::Attributes attributes = window(n, n.ints("kernel"), !n.flag("ceil_mode"));
  attributes.push_back(n.carried("ceil_mode"));
  if (averages) attributes.push_back(n.carried("count_pad", "count_include_pad"));
  return n.emit_many(op_type, {n.x()}, attributes, result + 1)[result];
}

/// ONNX counts from the start of the whole tensor.
inline OnnxValue max_pool_indices(OnnxNode& n) {
  const OnnxValue indices = pool(n, "MaxPool", 1);
  if (!indices) return {};
  const auto plane = static_cast<double>(n.shape().part(2, n.rank()).product().value());
  return n.emit("Mod", {indices, n.number(plane, DType::i64)});
}

inline OnnxValue resize(OnnxNode& n, const OnnxNode::Attributes& attributes) {
  return n.emit("Resize", {n.x(), {}, {}, n.list(n.result().shape)}, attributes);
}

inline OnnxNode::Attributes nearest_sampling() {
  return {{"mode", "nearest"}, {"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}};
}

inline OnnxNode::Attributes sampling(const OnnxNode& n, const char* mode) {
  const char* coordinates = n.flag("align_corners") ? "align_corners" : "half_pixel";
  return {{"mode", mode}, {"coordinate_transformation_mode", coordinates}};
}

}  // namespace isomer::detail::to_onnx
