#pragma once

#include <algorithm>
#include <array>

#include "isomer/dsl/functions.hpp"
#include "isomer/impl/backends/framework.hpp"
#include "isomer/impl/backends/onnxruntime/profile.hpp"
#include "isomer/impl/export/onnx/writer.hpp"
#include "isomer/impl/graph/queries.hpp"

namespace isomer::detail::backends::onnxruntime {

inline constexpr Format format_with_own_operators{onnx_format.name, onnx_format.supports, onnx_format.write,
                                                  onnx_format.files, spelling::all};

/// CastChainElimination may change results, by its documentation: it drops a cast that rounds or wraps.
/// Operators on other numbers than floats may be written with such casts.
inline bool casts_lose_nothing(const Graph& graph) {
  const auto may_lose = [&](const Node& node) {
    if (node.is(ops::cast)) return !holds_values(node.type.dtype, graph.type(node.operands[0]).dtype);
    return !node.is_leaf() && !dtypes::floats.contains(node.type.dtype);
  };
  return std::ranges::none_of(graph.nodes(), may_lose);
}

/// It rounds float weights between two quantisers, on purpose.
inline std::string_view lossy_pass(const Graph& graph) {
  const auto quantises = [](const Node& node) { return node.is(ops::quantize); };
  const bool may_fire =
      std::ranges::any_of(graph.nodes(), quantises) && std::ranges::any_of(graph.nodes(), is_long_sum);
  return may_fire ? "WeightBiasQuantization" : "";
}

/// Session options that switch further passes on, or choose other kernels.
inline constexpr std::array<ModeShare, 5> modes{{{"cast-chains", 0.3, {}, casts_lose_nothing},
                                                 {"int8-kernels", 0.3},
                                                 {"fixed-sizes", 0.15},
                                                 {"no-prepacking", 0.1},
                                                 {"no-gemm", 0.05}}};

inline constexpr Framework framework{
    .type = "onnxruntime",
    .order = 1,
    .format = &format_with_own_operators,
    .packages = "onnxruntime",
    .issue_form = {.description = "Describe the issue", .system = "Platform"},
    .profile = profile,
    .dtypes = every_dtype,
    .share_of_middling = 0.005,
    .reruns = 1,
    .threads = true,
    .probed = true,
    .modes = modes,
    .cheap_modes = modes.size(),
    .unfit_pass = lossy_pass,
    .quantised_caveat =
        "A default session trades accuracy for speed, and may differ. This one has "
        "session.x64quantprecision=1, "
        "session.qdq_matmulnbits_accuracy_level=1 and no WeightBiasQuantization."};

}  // namespace isomer::detail::backends::onnxruntime
