#pragma once

// What the elementwise operators compute. One that is not here is a function of which nothing is known.

#include <numbers>

#include "isomer/dsl/functions.hpp"
#include "isomer/impl/smt/site.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail::smt {

inline Element unknown_function(Site& x) {
  std::uint64_t identity = mix(0, x.node.name.empty() ? x.node.op->name : cat('?', x.node.name));
  for (const Attribute& attribute : x.node.attributes)
    identity = x.node.name.empty() ? mix(identity, attribute.hash()) : identity;
  Terms arguments;
  for (int i = 0; i < x.node.op->operands; ++i) {
    arguments.push_back(x[i].term);
    identity = mix(identity, static_cast<std::uint64_t>(modelled(x[i].dtype)));
  }
  return x.unknown(identity, arguments);
}

inline Element inverse_of(const Element& x) { return x.through(Head::inverse); }
inline Element positive_part(const Element& x) { return larger(x, x.like(0)); }
inline Element negative_part(const Element& x) { return smaller(x, x.like(0)); }
inline Element saturated(const Element& x) { return smaller(positive_part(x), x.like(1)); }
inline Element logistic(const Element& x) { return exponential(x) / (exponential(x) + x.like(1)); }
inline Element hyperbolic_tangent(const Element& x) {
  const Element square = exponential(x) * exponential(x);
  return (square - x.like(1)) / (square + x.like(1));
}

inline Element truncated_quotient(const Element& a, const Element& b) {
  return is_float(a.dtype) ? round_to_zero(a / b) : a / b;
}
inline Element floored_quotient(const Element& a, const Element& b) {
  if (is_float(a.dtype)) return round_down(a / b);
  const Element zero = a.like(0);
  const z3::expr is_inexact = (a - (a / b) * b).term != zero.term;
  return pick(is_inexact && (a < zero) != (b < zero), (a / b) - a.like(1), a / b);
}

inline Element power(Site& x) {
  if (x[1].is(2)) return x[0] * x[0];
  if (x[1].is(3)) return x[0] * x[0] * x[0];
  return is_float(x.dtype()) && x[1].is(0.5) ? x[0].through(Head::sqrt) : unknown_function(x);
}

inline Element gelu_of(Site& x) {
  const Element cubic = x[0] + (x[0] * x[0] * x[0] * x.constant(0.044715));
  const Element gate =
      x.flag("approximate")
          ? hyperbolic_tangent(cubic * x.constant(std::numbers::sqrt2 * std::numbers::inv_sqrtpi))
          : (x[0] / x.constant(std::numbers::sqrt2)).through(Head::erf);
  return x.constant(0.5) * x[0] * (x.constant(1) + gate);
}

/// A cast to a float rounds, unless that float holds every value that can have reached it.
inline Element cast_of(Site& x) {
  Element result = converted(x[0], x.dtype());

  for (const Node* from = &x.operand(0); !holds_values(x.dtype(), from->type.dtype);) {
    const Node* const earlier = from->is(ops::cast) ? &x.graph.nodes[from->operands[0]] : nullptr;
    if (earlier == nullptr || !holds_values(from->type.dtype, earlier->type.dtype)) return x.rounded(result);
    from = earlier;
  }
  return result;
}

inline constexpr Meaning elementwise_meanings[] = {
    {&ops::add, [](Site& x) { return x[0] + x[1]; }},
    {&ops::sub, [](Site& x) { return x[0] - x[1]; }},
    {&ops::mul, [](Site& x) { return x[0] * x[1]; }},
    {&ops::div, [](Site& x) { return x[0] / x[1]; }},
    {&ops::floor_div, [](Site& x) { return floored_quotient(x[0], x[1]); }},
    {&ops::mod, [](Site& x) { return x[0] - (floored_quotient(x[0], x[1]) * x[1]); }},
    {&ops::fmod, [](Site& x) { return x[0] - (truncated_quotient(x[0], x[1]) * x[1]); }},
    {&ops::neg, [](Site& x) { return -x[0]; }},
    {&ops::abs, [](Site& x) { return magnitude(x[0]); }},
    {&ops::sign, [](Site& x) { return sign_of(x[0]); }},
    {&ops::maximum, [](Site& x) { return larger(x[0], x[1]); }},
    {&ops::minimum, [](Site& x) { return smaller(x[0], x[1]); }},
    {&ops::squared_difference, [](Site& x) { return (x[0] - x[1]) * (x[0] - x[1]); }},
    {&ops::pow, power},
    {&ops::clip, [](Site& x) { return smaller(larger(x[0], x[1]), x[2]); }},

    {&ops::reciprocal, [](Site& x) { return inverse_of(x[0]); }},
    {&ops::sqrt, [](Site& x) { return x[0].through(Head::sqrt); }},
    {&ops::rsqrt, [](Site& x) { return inverse_of(x[0].through(Head::sqrt)); }},
    {&ops::exp, [](Site& x) { return exponential(x[0]); }},
    {&ops::log, [](Site& x) { return x[0].through(Head::log); }},
    {&ops::sin, [](Site& x) { return x[0].through(Head::sin); }},
    {&ops::cos, [](Site& x) { return x[0].through(Head::cos); }},
    {&ops::tan, [](Site& x) { return x[0].through(Head::sin) / x[0].through(Head::cos); }},
    {&ops::sinh, [](Site& x) { return (exponential(x[0]) - exponential(-x[0])) * x.constant(0.5); }},
    {&ops::cosh, [](Site& x) { return (exponential(x[0]) + exponential(-x[0])) * x.constant(0.5); }},
    {&ops::tanh, [](Site& x) { return hyperbolic_tangent(x[0]); }},
    {&ops::erf, [](Site& x) { return x[0].through(Head::erf); }},
    {&ops::floor, [](Site& x) { return round_down(x[0]); }},
    {&ops::ceil, [](Site& x) { return -round_down(-x[0]); }},
    {&ops::trunc, [](Site& x) { return round_to_zero(x[0]); }},
    {&ops::round, [](Site& x) { return x[0].through(Head::round); }},

    {&ops::relu, [](Site& x) { return positive_part(x[0]); }},
    {&ops::sigmoid, [](Site& x) { return logistic(x[0]); }},
    {&ops::silu, [](Site& x) { return x[0] * logistic(x[0]); }},
    {&ops::softplus, [](Site& x) { return (x.constant(1) + exponential(x[0])).through(Head::log); }},
    {&ops::hard_swish, [](Site& x) { return x[0] * saturated((x[0] / x.constant(6)) + x.constant(0.5)); }},
    {&ops::hard_sigmoid, [](Site& x) { return saturated((x.real("alpha") * x[0]) + x.real("beta")); }},
    {&ops::gelu, gelu_of},
    {&ops::leaky_relu, [](Site& x) { return positive_part(x[0]) + (x.real("alpha") * negative_part(x[0])); }},
    {&ops::prelu, [](Site& x) { return positive_part(x[0]) + (x[1] * negative_part(x[0])); }},
    {&ops::elu,
     [](Site& x) {
       return pick(x.constant(0) < x[0], x[0], x.real("alpha") * (exponential(x[0]) - x.constant(1)));
     }},

    {&ops::equal, [](Site& x) { return truth(x[0].term == x[1].term); }},
    {&ops::not_equal, [](Site& x) { return truth(x[0].term != x[1].term); }},
    {&ops::less, [](Site& x) { return truth(x[0] < x[1]); }},
    {&ops::less_equal, [](Site& x) { return truth(!(x[1] < x[0])); }},
    {&ops::greater, [](Site& x) { return truth(x[1] < x[0]); }},
    {&ops::greater_equal, [](Site& x) { return truth(!(x[0] < x[1])); }},
    {&ops::logical_and, [](Site& x) { return truth(x[0].term && x[1].term); }},
    {&ops::logical_or, [](Site& x) { return truth(x[0].term || x[1].term); }},
    {&ops::logical_xor, [](Site& x) { return truth(x[0].term != x[1].term); }},
    {&ops::logical_not, [](Site& x) { return truth(!x[0].term); }},
    {&ops::where, [](Site& x) { return pick(x[0].term, x[1], x[2]); }},
    {&ops::cast, cast_of},

    {&ops::bitwise_and, [](Site& x) { return x[0].with(x[0].term & x[1].term); }},
    {&ops::bitwise_or, [](Site& x) { return x[0].with(x[0].term | x[1].term); }},
    {&ops::bitwise_xor, [](Site& x) { return x[0].with(x[0].term ^ x[1].term); }},
    {&ops::bitwise_not, [](Site& x) { return x[0].with(~x[0].term); }},
    {&ops::shift_left, [](Site& x) { return x[0].with(z3::shl(x[0].term, x[1].term)); }},
    {&ops::shift_right,
     [](Site& x) {
       return x[0].with(is_unsigned(x.dtype()) ? z3::lshr(x[0].term, x[1].term)
                                               : z3::ashr(x[0].term, x[1].term));
     }},
};

}  // namespace isomer::detail::smt
