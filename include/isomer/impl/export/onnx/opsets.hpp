#pragma once

// Which opset a graph is written in.

#include <algorithm>
#include <array>

#include "isomer/impl/export/spelling.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

/// Many models in use are that old, and some fusions know them alone. These are what such models are made of.
inline bool has_form_in_opset_12(const Call& call) {
  static constexpr std::array plain{
      &ops::input,       &ops::constant,  &ops::scalar,    &ops::add,     &ops::sub,       &ops::mul,
      &ops::div,         &ops::cast,      &ops::erf,       &ops::tanh,    &ops::sigmoid,   &ops::relu,
      &ops::sqrt,        &ops::gelu,      &ops::matmul,    &ops::conv,    &ops::conv_bias, &ops::gather,
      &ops::slice,       &ops::concat,    &ops::transpose, &ops::reshape, &ops::squeeze,   &ops::unsqueeze,
      &ops::reduce_mean, &ops::layer_norm};
  constexpr DTypes usual{DType::f32, DType::i64};
  if (call.result().shape.contains(0) || !usual.contains(call.result().dtype)) return false;
  for (int i = 0; i < call.operand_count(); ++i) {
    if (call.shape(i).contains(0) || !usual.contains(call.dtype(i))) return false;
  }
  // It works on all the axes from that one on.
  if (&call.op() == &ops::softmax) return call.integer("axis") == call.rank() - 1;
  return std::ranges::count(plain, &call.op()) > 0;
}

/// Most nodes have a form in the usual opset or in none. These have one later.
inline int least_opset_for(const Call& call) {
  if (&call.op() == &ops::bitcast) return 26;
  if (call.op().traits.role != OperatorRole::quantiser && &call.op() != &ops::cast) return 0;
  const auto has = [&](DTypes some) {
    return some.contains(call.dtype()) || some.contains(call.result().dtype);
  };
  if (has({DType::u2, DType::i2})) return 25;
  if (has({DType::f4e2m1})) return 23;
  if (has({DType::u4, DType::i4})) return 21;
  const bool has_parameters = call.operand_count() == 3;
  if (has_parameters && (has({DType::u16, DType::i16}) || call.integer("block") > 0)) return 21;
  return has(dtypes::tiny_floats) || (has_parameters && call.dtype(1) != DType::f32) ? 19 : 0;
}

/// Of several, the newest. The spellings that choose other operators need 17.
inline int opset_in(const Spellings& spellings, int usual) {
  if (has(spellings, spelling::opset_23)) return 23;
  if (has(spellings, spelling::opset_18)) return 18;
  if (has(spellings, spelling::opset_17)) return 17;
  if (!has(spellings, spelling::opset_12)) return usual;
  const auto is_chosen = [&](std::string_view one) { return has(spellings, one); };
  return std::ranges::any_of(
             std::array{spelling::implied_values, spelling::synonyms, spelling::fused_operators}, is_chosen)
             ? usual
             : 12;
}

}  // namespace isomer::detail
