#pragma once

// The operators that every graph may hold, whatever its operator set.

#include "isomer/egraph/function.hpp"
#include "isomer/ir/operator.hpp"

namespace isomer {
namespace detail {

inline Inferred declared_type(const Call& call) {
  const auto type = call["type"].as<Type>();
  for (const Int size : type.shape) {
    if (size < 0) return Mismatch{"a size is negative"};
  }
  return type;
}

}  // namespace detail

namespace ops {

/// `layout` is the order of the axes in memory, outermost first, for frameworks with strides; empty for
/// row-major.
inline constexpr Operator input{
    .name = "input",
    .operands = 0,
    .attributes = {{"type", Attribute::Kind::type}, {"layout", Attribute::Kind::ints}},
    .infer = [](const Call& call) -> Inferred {
      const Ints layout = call.ints("layout");
      for (int axis = 0; !layout.empty() && axis < std::max(layout.size(), call["type"].as<Type>().rank());
           ++axis) {
        if (!layout.contains(axis) || axis >= call["type"].as<Type>().rank())
          return Mismatch{"the layout is no order of the axes"};
      }
      return detail::declared_type(call);
    },
};

/// Its data is the node's.
inline constexpr Operator constant{
    .name = "constant",
    .operands = 0,
    .attributes = {{"type", Attribute::Kind::type}},
    .infer = detail::declared_type,
};

/// A constant of rank 0 that rules can match by value. `value` is rounded to the dtype.
inline constexpr Operator scalar{
    .name = "scalar",
    .operands = 0,
    .attributes = {{"value", Attribute::Kind::real}, {"dtype", Attribute::Kind::dtype}},
    .infer = [](const Call& call) -> Inferred {
      const auto dtype = call["dtype"].as<DType>();
      const double value = call.real("value");
      if (!is_float(dtype) && Number::of(dtype, value).centre() != value)
        return Mismatch{"the dtype cannot hold the value"};
      return Type{dtype, {}};
    },
    .evaluate =
        [](Operands, const Call& call) {
          return filled({}, Number::of(call.result().dtype, call.real("value")));
        },
};

/// One result of an imported operator that Isomer lacks. It takes any number of operands, and the node
/// keeps the importer's description of it.
inline constexpr Operator opaque{
    .name = "opaque",
    .operands = -1,
    .attributes = {{"type", Attribute::Kind::type}},
    .infer = detail::declared_type,
};

/// `gradient(y, x, weights)`: of the sum of `y * weights`, with respect to the input x. The framework under
/// test computes it with its own autodiff. It can only be an output, and the weights are an input too.
inline constexpr Operator gradient{
    .name = "gradient",
    .operands = 3,
    .dtypes = dtypes::floats,
    .infer = [](const Call& call) -> Inferred {
      if (!is_float(call.dtype(1))) return Mismatch{"only floats have gradients"};
      if (call.type(2) != call.type(0)) return Mismatch{"the weights are not of the first operand's type"};
      return call.type(1);
    },
};

}  // namespace ops

namespace detail {
inline constexpr auto dtype_of = function<Operator>("dtype_of", [](const Type& type) { return type.dtype; });

inline constexpr auto real_of = function<Operator>("real", [](const Attribute& number) {
  const bool is_plain_integer = number.kind() == Attribute::Kind::integer && !number.as<Int>().is_symbolic();
  return is_plain_integer ? Attribute(number.as<double>()) : number;
});

/// The e-graph tells 1 from 1.0, and a Graph holds every real attribute as the second.
constexpr Expression<Operator> as_real(const Expression<Operator>& value) {
  if (value.view().kind() == PatternKind::integer) return static_cast<double>(value.view().integer());
  return value.view().kind() == PatternKind::call ? real_of(value) : value;
}

}  // namespace detail

constexpr Pattern<Operator> Operator::as_operand(const Expression<Operator>& value,
                                                 const Pattern<Operator>& sibling) {
  return ops::scalar(detail::as_real(value), detail::dtype_of(sibling));
}

}  // namespace isomer
