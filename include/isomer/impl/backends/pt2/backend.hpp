#pragma once

#include <array>

#include "isomer/impl/backends/framework.hpp"
#include "isomer/impl/backends/pt2/profile.hpp"
#include "isomer/impl/export/torch/lowerings.hpp"

namespace isomer::detail::backends::pt2 {

// From `caches` on, each graph is built alone, which takes as long as ten to thirty graphs of a batch.
inline constexpr std::array<ModeShare, 9> modes{{{"graph-passes", 0.3},
                                                 {"freezing", 0.12},
                                                 {"auto-dynamic", 0.03},
                                                 {"optional-fusions", 0.03},
                                                 {"caches", 0.005},
                                                 {"max-autotune", 0.04, "freezing"},
                                                 {"cpp-wrapper", 0.004},
                                                 {"aot", 0.003},
                                                 {"libtorch", 1, "aot"}}};

inline constexpr Framework framework{.type = "pt2",
                                     .order = 2,
                                     .format = &torch_format,
                                     .packages = "torch",
                                     .issue_form = pytorch_form,
                                     .profile = profile,
                                     .dtypes = torch_dialect.dtypes,
                                     .slow = true,
                                     .reruns = 5,
                                     .batch_size = 32,
                                     .dynamic_shapes = true,
                                     .threads = true,
                                     .gradients = true,
                                     .programs = true,
                                     .share_of_programs = 0.875,
                                     .exports_programs = true,
                                     .modes = modes,
                                     .cheap_modes = 4};

}  // namespace isomer::detail::backends::pt2
