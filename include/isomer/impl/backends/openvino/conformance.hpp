#pragma once

#include "isomer/impl/backends/conformance.hpp"

namespace isomer::detail::backends::openvino {

inline const Conformance conformance{
    .fewest_pairs = 550,
    .waivers = {
        {"It loses the shape of some empty tensors, or reads past them", {}, has_empty_operand},
        {"On 8 bits, division rounds to nearest, casts saturate, and subtracting the constant -128 adds 127",
         {&ops::div, &ops::floor_div, &ops::shift_right, &ops::cast, &ops::sub},
         [](const Call& call) { return DTypes{DType::u8, DType::i8}.contains(call.result().dtype); }},
        {"A cast to bfloat16 does not round to nearest",
         {&ops::cast},
         [](const Call& call) { return call.result().dtype == DType::bf16; }},
        {"Expand to rank 0 gives rank 1",
         {&ops::expand, &ops::full_of_size},
         [](const Call& call) { return call.result().rank() == 0; }},
        {"DFT is wrong along an axis of one element",
         {&ops::fourier},
         [](const Call& call) { return static_cast<bool>(call.shape()[call.integer("axis")] == 1); }},
        {"LRN is wrong on an even size, and on any rank but 4",
         {&ops::local_response_norm},
         [](const Call& call) { return call.rank() != 4 || call.integer("size") % 2 == 0; }},
        {"MaxPool with a kernel of one element gives every index as 0",
         {&ops::max_pool_indices},
         [](const Call& call) { return static_cast<bool>(call.ints("kernel").product() == 1); }},
        {"In ceil mode, AveragePool counts what lies beyond the padding too",
         {&ops::avg_pool},
         [](const Call& call) { return call.flag("ceil_mode") && call.flag("count_pad"); }},
    }};

}  // namespace isomer::detail::backends::openvino
