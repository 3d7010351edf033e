#pragma once

// Other ways to write one graph, which a format's specification says mean the same. Importers and fusions
// have a branch for each.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace isomer::detail {

/// Empty for the plain way.
using Spellings = std::vector<std::string>;

namespace spelling {

inline constexpr std::string_view negative_axes = "negative-axes";
/// What a reader can work out is left to it: defaults, one size of a reshape, the end of a slice.
inline constexpr std::string_view implied_values = "implied-values";
/// Another operator for the same job, such as Einsum for MatMul.
inline constexpr std::string_view synonyms = "synonyms";
inline constexpr std::string_view symbolic_sizes = "symbolic-sizes";
/// Only for a graph of the commonest operators.
inline constexpr std::string_view opset_12 = "opset-12";
inline constexpr std::string_view opset_17 = "opset-17";
inline constexpr std::string_view opset_18 = "opset-18";
inline constexpr std::string_view opset_23 = "opset-23";
/// ONNX Runtime's own operators, and ONNX's that quantise as they compute, where one does the work of some
/// nodes.
inline constexpr std::string_view fused_operators = "fused-operators";

/// Those that any reader of ONNX must take.
inline constexpr std::array standard{negative_axes, implied_values, synonyms, symbolic_sizes,
                                     opset_17,      opset_18,       opset_23, opset_12};
inline constexpr std::array all{negative_axes, implied_values, synonyms, symbolic_sizes, opset_17,
                                opset_18,      opset_23,       opset_12, fused_operators};

}  // namespace spelling

inline bool has(const Spellings& spellings, std::string_view one) {
  return std::ranges::find(spellings, one) != spellings.end();
}

}  // namespace isomer::detail
