#pragma once

#include "isomer/impl/backends/framework.hpp"
#include "isomer/impl/backends/limits.hpp"
#include "isomer/impl/backends/openvino/profile.hpp"
#include "isomer/impl/export/onnx/writer.hpp"

namespace isomer::detail::backends::openvino {

/// Its CPU plug-in computes float64 as float32, and int64 as int32, which still holds any index. It computes
/// uint8 and bfloat16 as float32 too, and on the way back saturates the one and does not round the other to
/// nearest. Casts are left in, which is where that shows once instead of in every operator.
inline bool lacks(const Call& call) {
  if (is_leaf(call)) return works_in(call, {DType::f64});
  if (works_in(call, {DType::f64, DType::i64}) || &call.op() == &ops::pad_wrap) return true;
  if (call.op().moves_data || &call.op() == &ops::cast) return false;
  const bool wraps = is_one_of(call, {&ops::add, &ops::sub, &ops::mul, &ops::squared_difference, &ops::prelu,
                                      &ops::shift_left, &ops::scatter_add, &ops::arange, &ops::full_of_size,
                                      &ops::affine_loop, &ops::affine_scan, &ops::dot_general});
  return call.result().dtype == DType::bf16 || (wraps && works_in(call, {DType::u8}));
}

inline constexpr Limits limits{.compiler = "OpenVINO", .lacks = lacks, .takes_int64_in_models = true};

inline constexpr Framework framework{.type = "openvino",
                                     .order = 7,
                                     .format = &limited_format<onnx_format, limits>,
                                     .packages = "openvino",
                                     .profile = profile,
                                     .dtypes = common_dtypes | DTypes{DType::u4, DType::i4},
                                     .reruns = 3,
                                     .threads = true};

}  // namespace isomer::detail::backends::openvino
