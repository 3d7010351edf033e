#pragma once

#include "isomer/impl/backends/conformance.hpp"

namespace isomer::detail::backends::iree {

inline const Conformance conformance{
    .fewest_pairs = 600,
    .waivers = {
        {"It dies of a division by zero on some empty tensors", {}, has_empty_operand},
        {"Div takes uint8 for signed",
         {&ops::div, &ops::floor_div},
         [](const Call& call) { return call.dtype() == DType::u8; }},
        {"Scan ignores its directions",
         {&ops::affine_scan},
         [](const Call& call) { return call.flag("reverse"); }},
        {"It dies on an Einsum down to rank 0",
         {&ops::dot_general},
         [](const Call& call) { return call.result().rank() == 0; }},
        {"DepthToSpace in mode CRD moves elements to the wrong places",
         {&ops::depth_to_space},
         [](const Call& call) { return static_cast<bool>(call.integer("mode") == 1); }},
    }};

}  // namespace isomer::detail::backends::iree
