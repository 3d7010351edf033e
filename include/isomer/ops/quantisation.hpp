#pragma once

// Quantisation as ONNX defines it: real = (stored - zero) * scale.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "isomer/ops/convolution.hpp"
#include "isomer/ops/linear_algebra.hpp"

namespace isomer::detail {

inline constexpr DTypes byte_integers{DType::u8, DType::i8};
inline constexpr DTypes scale_dtypes = dtypes::floats - DTypes{DType::f64};
inline constexpr DTypes quantised_dtypes = byte_integers | DTypes{DType::u16, DType::i16} | dtypes::tiny;
inline constexpr OperatorTraits quantises{.role = OperatorRole::quantiser, .is_extra = true};

/// Of scales and zero points. One for the whole tensor has rank 0, and then the axis and the block are 0.
inline Bool fits_as_parameter(const Call& call) {
  const Int axis = call.integer("axis");
  const Int block = call.integer("block");
  if (call.shape(1) != call.shape(2)) return false;
  if (call.rank(1) == 0) return (axis == 0) & (block == 0);
  if (!call.type().has_axis(axis) || !is_size(block)) return false;
  const Int size = call.shape()[axis];
  return call.shape(1) == (block == 0 ? Shape{size} : call.shape().with(axis, ceil_div(size, block)));
}

inline constexpr Mismatch parameters_do_not_fit{
    "the scale and the zero point are not for the whole tensor, for an axis or for blocks along one"};

/// A scale or zero point for each element of the first operand.
inline Numbers spread(const Numbers& parameter, const Call& call) {
  if (call.rank(1) == 0) return broadcast_to(parameter, call.shape());
  const Int axis = call.integer("axis");
  const Int block = call.integer("block");
  if (block == 0) {
    const Shape along = Ints::filled(call.rank(), 1).with(axis, parameter.size());
    return broadcast_to(with_shape(parameter, along), call.shape());
  }
  std::vector<Pick> picks = picks_from(0, call.shape()[axis]);
  for (Pick& pick : picks) pick.position /= block.value();
  return take_along(parameter, axis, picks);
}

template <Number (*Convert)(const Number& x, const Number& scale, const Number& zero)>
Numbers converted_by(Operands x, const Call& call) {
  const Numbers scales = spread(x[1], call);
  const Numbers zeros = spread(x[2], call);
  Numbers result = x[0];
  for (std::size_t i = 0; i < result.size(); ++i)
    result.data()[i] = Convert(result.data()[i], scales.data()[i], zeros.data()[i]);
  return result;
}

/// The integer nearest to `steps` + `zero`, as far as the dtype goes. Ties go to even steps.
inline Number nearest_step(const Number& steps, const Number& zero) {
  const auto stored = [&](double count) {
    return std::clamp(std::nearbyint(count) + zero.centre(),
                      static_cast<double>(lowest_integer(zero.dtype())),
                      static_cast<double>(highest_integer(zero.dtype())));
  };
  if (std::isnan(steps.centre())) return zero.at_most(Trust::undetermined);
  const double centre = stored(nominal(steps));
  const double reach = std::max(centre - stored(steps.low()), stored(steps.high()) - centre);
  return zero.like(centre)
      .at_most(std::max(steps.trust(), trust_in_bounds(zero)))
      .give_or_take(reach + zero.radius());
}

inline Number quantised(const Number& x, const Number& scale, const Number& zero) {
  const Number steps = x / scale;
  if (!zero.is_float()) return nearest_step(steps, zero);
  if (zero.centre() != 0) return zero.at_most(Trust::undefined);
  const Number largest = steps.like(facts(zero.dtype()).largest);
  return cast(min(max(steps + cast(zero, x.dtype()), -largest), largest), zero.dtype());
}

/// Kernels work in float32, or round at each step.
inline Number dequantised(const Number& stored, const Number& scale, const Number& zero) {
  const Number real = (cast(stored, DType::f32) - cast(zero, DType::f32)) * cast(scale, DType::f32);
  if ((zero.is_float() || zero.dtype() == DType::i32) && zero.centre() != 0)
    return scale.at_most(Trust::undefined);
  if (scale.dtype() == DType::f32) return real;
  return by_way_of(rounded_again(cast(real, scale.dtype()), 2), cast(stored, scale.dtype()));
}

inline DType any_stored_dtype(Random& random) {
  using enum DType;
  if (random.chance(0.75)) return random.pick({u8, u8, i8});
  return random.pick({u16, i16, u16, i16, u4, i4, i4, f8e4m3fn, f8e5m2});
}

/// Mostly what calibration gives for values up to 4 or so, and now and then what it never should.
inline double any_scale(Random& random, DType stored) {
  if (random.chance(0.05)) return random.pick({-0.125F, -0.05F, 0x1p-20F, 1e-9F, 100.0F});
  const double for_a_byte = random.pick({0.0625F, 0.03125F, 0.125F, 0.05F, 0.02F, 0.1F, 0.037F, 0.25F, 1.0F});
  if (random.chance(0.2) || is_float(stored)) return for_a_byte;
  return for_a_byte * power_of_two(8 - width_in_bits(stored));
}

inline double any_zero_point(Random& random, DType stored) {
  if (is_float(stored) || stored == DType::i32) return 0;
  const std::int64_t low = lowest_integer(stored);
  const std::int64_t high = highest_integer(stored);
  const std::int64_t middle = (low + high + 1) / 2;
  const std::int64_t any = random.between(low, high);
  return static_cast<double>(random.pick({middle, middle, middle, low, low, middle + 1, any, any, high}));
}

inline bool sample_parameters(Draft& draft, DType real, DType stored) {
  Random& random = draft.random;
  if (draft.rank() == 0 || random.chance(0.7)) {
    return draft.set("axis", 0) && draft.set("block", 0) && draft.scalar(any_scale(random, stored), real) &&
           draft.scalar(any_zero_point(random, stored), stored);
  }
  const std::int64_t axis = draft.axis();
  const Int size = draft.dim(axis);
  const Int block = size > 1 && random.chance(0.3) ? min(size, random.pick({2, 2, 4, 16})) : 0;
  const Shape shape = block == 0 ? Shape{size} : draft.shape().with(axis, ceil_div(size, block));
  return draft.set("axis", axis) && draft.set("block", block) && draft.operand({real, shape}, Fit::weight) &&
         draft.operand({stored, shape}, Fit::weight);
}

/// ONNX wants no zero point but 0 for int32 and for floats.
inline Domain parameter_domain(const Call& call, int operand) {
  if (operand == 1) return {0x1p-7, 0.5};
  return operand == 2 && (is_float(call.dtype(2)) || call.dtype(2) == DType::i32) ? Domain{0, 0} : Domain{};
}

/// The scale and zero point with which uint8 spans the values and 0.
struct DynamicRange {
  Number scale;
  Number zero;

  explicit DynamicRange(const Numbers& x) {
    const Number nought = Number::of(DType::f32, 0);
    const Number least = min(extreme_of(flat(x), -1), nought);
    scale = ((max(extreme_of(flat(x), 1), nought) - least) / 255).closed();
    // With nothing to span, kernels choose a scale of their own.
    if (scale.low() <= 0) scale = scale.like(1).at_most(Trust::undetermined);
    zero = nearest_step(-least / scale, Number::whole(DType::u8, 0));
  }
};

constexpr Operator dynamic_quantisation(std::string_view name, Inferred (*infer)(const Call&),
                                        Numbers (*evaluate)(Operands, const Call&)) {
  OperatorTraits traits = quantises;
  traits.kernel = "dynamic_quantize";
  return {.name = name, .dtypes = {DType::f32}, .infer = infer, .evaluate = evaluate, .traits = traits};
}

template <DType Result, bool IsScalar>
Inferred dynamic_type(const Call& call) {
  if (call.shape().contains(0)) return Mismatch{"it needs an element"};
  return Type{Result, IsScalar ? Shape{} : call.shape()};
}

/// Passes `use` the call as one of `op` on two operands of float64, which holds the sums of bytes exactly.
template <std::invocable<const Call&> Use>
auto in_float64(const Operator& op, const Call& call, const Shape& result, Use use) {
  const std::array types{Type{DType::f64, call.shape(0)}, Type{DType::f64, call.shape(1)},
                         Type{DType::f64, result}};
  const std::array operands{types.data(), &types[1]};
  return use(Call(op, operands, call.attributes(), &types[2]));
}

template <const Operator& Product>
Inferred integer_product_type(const Call& call) {
  if (!byte_integers.contains(call.dtype(1)) || call.type(2) != Type{call.dtype(), {}} ||
      call.dtype(3) != call.dtype(1))
    return Mismatch{"it takes two tensors of bytes, and then the zero point of each"};
  const bool may_be_by_column = &Product == &ops::matmul && call.rank(1) == 2;
  if (call.rank(3) > 0 && !(may_be_by_column && call.shape(3) == Shape{call.shape(1)[1]}))
    return Mismatch{"the second zero point is neither a number nor one for each column"};
  const Inferred type = in_float64(Product, call, {}, [](const Call& real) { return real.infer(); });
  return type ? Type{DType::i32, type->shape} : type;
}

inline Numbers less_zero_point(Numbers x, const Numbers& zero) {
  for (std::size_t i = 0; Number& y : flat(x))
    y = (cast(y, DType::f64) - cast(zero.data()[i++ % zero.size()], DType::f64)).closed();
  return x;
}

template <const Operator& Product>
Numbers integer_product(Operands x, const Call& call) {
  const std::array centred{less_zero_point(x[0], x[2]), less_zero_point(x[1], x[3])};
  const std::array operands{centred.data(), &centred[1]};
  Numbers result = in_float64(Product, call, call.result().shape,
                              [&](const Call& real) { return Product.evaluate(Operands(operands), real); });
  for (Number& y : flat(result)) {
    const Trust trust = y.mass() < 0x1p31 ? y.trust() : std::max(y.trust(), Trust::disputed);
    y = Number::of(DType::i32, y.centre()).at_most(trust).give_or_take(std::floor(y.radius()));
  }
  return result;
}

template <const Operator& Product>
bool sample_integer_product(Draft& draft) {
  Random& random = draft.random;
  Draft real(Product, {DType::f32, draft.shape()}, random);
  if (!real.complete()) return false;
  for (int i = 0; const Attribute& attribute : real.attributes())
    draft.set(Product.attributes[i++].name, attribute);
  const Type other{random.pick({DType::u8, DType::i8}), real.operands().front().type.shape};
  draft.operand(other, Fit::weight);
  draft.scalar(any_zero_point(random, draft.dtype()));
  if (&Product == &ops::matmul && other.rank() == 2 && random.chance(0.3))
    return draft.operand({other.dtype, {other.shape[1]}}, Fit::weight);
  return draft.scalar(any_zero_point(random, other.dtype), other.dtype);
}

}  // namespace isomer::detail

namespace isomer::ops {

/// Operands x, scale, zero point; the result has the dtype of the last, and saturates. With `block` 0 those
/// two have rank 0 or run along the axis. Otherwise each of their elements serves that many of x along it.
inline constexpr Operator quantize{
    .name = "quantize",
    .operands = 3,
    .attributes = {{"axis"}, {"block"}},
    .dtypes = detail::scale_dtypes,
    .infer = [](const Call& call) -> Inferred {
      if (call.dtype(1) != call.dtype()) return detail::dtypes_differ;
      if (!detail::quantised_dtypes.contains(call.dtype(2)))
        return Mismatch{"it cannot quantise to this dtype"};
      if (!detail::fits_as_parameter(call)) return detail::parameters_do_not_fit;
      return Type{call.dtype(2), call.shape()};
    },
    .sample =
        [](Draft& draft) {
          return detail::sample_parameters(draft, draft.dtype(), detail::any_stored_dtype(draft.random));
        },
    .evaluate = detail::converted_by<detail::quantised>,
    .domain = detail::parameter_domain,
    .traits = detail::quantises,
};

/// The way back, to the dtype of the scale.
inline constexpr Operator dequantize{
    .name = "dequantize",
    .operands = 3,
    .attributes = quantize.attributes,
    .dtypes = detail::quantised_dtypes | DTypes{DType::i32},
    .infer = [](const Call& call) -> Inferred {
      if (call.dtype(2) != call.dtype()) return detail::dtypes_differ;
      if (!detail::scale_dtypes.contains(call.dtype(1)))
        return Mismatch{"it does not take a scale of this dtype"};
      if (!detail::fits_as_parameter(call)) return detail::parameters_do_not_fit;
      return Type{call.dtype(1), call.shape()};
    },
    .sample =
        [](Draft& draft) {
          return detail::sample_parameters(draft, draft.random.chance(0.9) ? DType::f32 : DType::f16,
                                           draft.dtype());
        },
    .evaluate = detail::converted_by<detail::dequantised>,
    .domain = detail::parameter_domain,
    .traits = detail::quantises,
};

/// The three results of ONNX's DynamicQuantizeLinear.
inline constexpr Operator dynamic_quantize = detail::dynamic_quantisation(
    "dynamic_quantize", detail::dynamic_type<DType::u8, false>, [](Operands x, const Call&) {
      const detail::DynamicRange range(x[0]);
      Numbers result = x[0];
      for (Number& y : flat(result)) y = detail::quantised(y, range.scale, range.zero);
      return result;
    });
inline constexpr Operator dynamic_scale = detail::dynamic_quantisation(
    "dynamic_scale", detail::dynamic_type<DType::f32, true>,
    [](Operands x, const Call&) { return filled({}, detail::DynamicRange(x[0]).scale); });
inline constexpr Operator dynamic_zero = detail::dynamic_quantisation(
    "dynamic_zero", detail::dynamic_type<DType::u8, true>,
    [](Operands x, const Call&) { return filled({}, detail::DynamicRange(x[0]).zero); });

/// Operands x, y and their zero points: `(x - x_zero) @ (y - y_zero)` in int32.
inline constexpr Operator matmul_integer{
    .name = "matmul_integer",
    .operands = 4,
    .dtypes = detail::byte_integers,
    .ranks = matmul.ranks,
    .infer = detail::integer_product_type<matmul>,
    .sample = detail::sample_integer_product<matmul>,
    .evaluate = detail::integer_product<matmul>,
    .work = detail::product_work,
    .traits = {.role = OperatorRole::product, .is_extra = true},
};

/// Likewise. The padding holds the zero point.
inline constexpr Operator conv_integer{
    .name = "conv_integer",
    .operands = 4,
    .attributes = conv.attributes,
    .dtypes = detail::byte_integers,
    .ranks = conv.ranks,
    .infer = detail::integer_product_type<conv>,
    .sample = detail::sample_integer_product<conv>,
    .evaluate = detail::integer_product<conv>,
    .work = detail::convolution_work,
    .traits = {.role = OperatorRole::window, .is_extra = true},
};

}  // namespace isomer::ops
