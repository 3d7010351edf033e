#pragma once

#include "isomer/impl/backends/conformance.hpp"

namespace isomer::detail::backends::onnxruntime {

inline const Conformance conformance{
    .fewest_pairs = 950,
    .waivers = {
        {"A pool's auto_pad takes no account of dilations",
         {&ops::max_pool, &ops::max_pool_indices, &ops::avg_pool},
         [](const Call& call) { return !all_equal(call.ints("dilations"), 1); },
         spelling::implied_values},
        {"LRN throws on an even size, and on any rank but 4",
         {&ops::local_response_norm},
         [](const Call& call) { return call.rank() != 4 || call.integer("size") % 2 == 0; }},
        {"Quantisation by blocks throws on a vector that is one block",
         {&ops::quantize, &ops::dequantize},
         [](const Call& call) { return call.integer("block") > 0 && call.shape(1) == Shape{1}; }},
        {"Pad throws when it wraps an empty tensor", {&ops::pad_wrap}, is_empty},
        {"Pools throw on a tensor with no channels",
         {&ops::max_pool, &ops::max_pool_indices, &ops::avg_pool},
         [](const Call& call) { return static_cast<bool>(call.shape()[1] == 0); }},
        {"LayerNormalization throws over an empty axis", {&ops::layer_norm}, is_empty},
    }};

}  // namespace isomer::detail::backends::onnxruntime
