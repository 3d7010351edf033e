#pragma once

// Operators that make a tensor from their attributes.

#include <cstdint>

#include "isomer/ops/declaring.hpp"

namespace isomer::detail {

struct RangeAttributes {
  BOOST_HANA_DEFINE_STRUCT(RangeAttributes, (Int, start), (Int, count), (Int, step), (DType, dtype));
};

inline Inferred range_type(const Call& call) {
  const auto [start, count, step, dtype] = attributes_of<RangeAttributes>(call);
  if (dtype == DType::boolean) return Mismatch{"it does not take this dtype"};
  if (!is_size(count)) return no_such_shape;
  if (!is_modest(step) || !is_modest(start / max_tensor_elements) || step == 0) {
    return Mismatch{"the step is 0, or it or the start is too large"};
  }
  const Int last = start + (max(count - 1, 0) * step);
  if (is_integer(dtype) && dtype != DType::i64 &&
      ((min(start, last) < lowest_integer(dtype)) | (max(start, last) > highest_integer(dtype)))) {
    return value_not_held;
  }
  return Type{dtype, {count}};
}

inline bool sample_range(Draft& draft) {
  const std::int64_t count = draft.rank() > 0 ? draft.dim(draft.rank() - 1) : draft.size();
  const std::int64_t step = draft.random.pick({1, 1, 1, 1, 2, 3, -1, -2});
  const std::int64_t least = draft.random.pick({0, 0, 0, 1, 2, is_unsigned(draft.dtype()) ? 5 : -3});
  const std::int64_t start = step > 0 ? least : least - (step * count);
  return set_attributes(draft, RangeAttributes{start, count, step, draft.dtype()});
}

/// Kernels multiply or add step by step. Where the dtype is too narrow for that to be exact, each step
/// rounds.
inline Numbers range_of(Operands, const Call& call) {
  const auto number = [&](Int value) {
    return cast(Number::whole(DType::i64, value.value()), call.result().dtype);
  };
  const auto [start, count, step, dtype] = attributes_of<RangeAttributes>(call);
  Numbers result = filled({count}, {});
  Number running = number(start);
  for (std::int64_t i = 0; Number& x : flat(result)) {
    x = number(start + (step * i++));
    if (!x.is_float()) continue;
    if (running.radius() > 0) x = x.widened(running.radius() + std::abs(running.centre() - x.centre()));
    x = x.at_most(running.trust());
    running += number(step);
  }
  return result;
}

}  // namespace isomer::detail

namespace isomer::ops {

inline constexpr Operator full{
    .name = "full",
    .operands = 0,
    .attributes = {detail::real_named("value"), detail::dtype_attribute, detail::ints_named("shape")},
    .infer = [](const Call& call) -> Inferred {
      const auto dtype = call["dtype"].as<DType>();
      if (!detail::can_hold(dtype, call.real("value"))) return detail::value_not_held;
      return detail::if_it_can_exist(dtype, call.ints("shape"));
    },
    .sample =
        [](Draft& draft) {
          return draft.set("value", detail::sample_fill(draft.random, draft.dtype())) &&
                 draft.set("dtype", draft.dtype()) && draft.set("shape", draft.shape());
        },
    .evaluate =
        [](Operands, const Call& call) {
          return filled(call.result().shape, Number::of(call.result().dtype, call.real("value")));
        },
};

/// `count` whole numbers from `start` on.
inline constexpr Operator arange{
    .name = "arange",
    .operands = 0,
    .attributes = detail::names_of<detail::RangeAttributes>(),
    .dtypes = dtypes::numbers,
    .infer = detail::range_type,
    .sample = detail::sample_range,
    .evaluate = detail::range_of,
};

/// Every element is the operand's size along `axis`, cast to `dtype`: how a dynamic size becomes data.
inline constexpr Operator full_of_size{
    .name = "full_of_size",
    .attributes = {{"axis"}, detail::dtype_attribute, detail::ints_named("shape")},
    .ranks = {1},
    .infer = [](const Call& call) -> Inferred {
      if (!call.type().has_axis(call.integer("axis"))) return detail::no_such_axis;
      return detail::if_it_can_exist(call["dtype"].as<DType>(), call.ints("shape"));
    },
    .sample =
        [](Draft& draft) {
          return detail::sample_axis(draft) &&
                 draft.set("dtype",
                           draft.random.chance(0.4) ? draft.dtype() : draft.pick_dtype(dtypes::any)) &&
                 draft.set("shape", detail::sample_narrower(draft.random, draft.shape()));
        },
    .evaluate =
        [](Operands, const Call& call) {
          const Number size = Number::whole(DType::i64, call.shape()[call.integer("axis")].value());
          const Number value = isomer::cast(size, call.result().dtype);
          // Frameworks wrap, saturate or refuse a fill value that an integer dtype cannot hold.
          const bool wrapped = is_integer(value.dtype()) && value.integer() != size.integer();
          return filled(call.result().shape, value.at_most(wrapped ? Trust::undefined : Trust::sure));
        },
    .traits = {.kernel = "expand"},
};

}  // namespace isomer::ops
