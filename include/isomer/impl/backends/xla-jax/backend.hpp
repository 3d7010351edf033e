#pragma once

#include <array>

#include "isomer/impl/backends/framework.hpp"
#include "isomer/impl/backends/xla-jax/profile.hpp"
#include "isomer/impl/export/jax/lowerings.hpp"

namespace isomer::detail::backends::xla_jax {

// LLVM's optimiser takes a third of the time, and all of XLA's own passes run without it.
inline constexpr std::array<ModeShare, 2> modes{{{"donation", 0.3}, {"llvm-o0", 0.75}}};

inline constexpr Framework framework{.type = "xla",
                                     .order = 4,
                                     .format = &jax_format,
                                     .packages = "jax",
                                     .issue_form = {.package = "jax", .steps = "", .system = "System info"},
                                     .profile = profile,
                                     .cuda_profile = allowances::any_cudnn_algorithm,
                                     .dtypes = every_dtype,
                                     .share_of_middling = 0.5,
                                     .slow = true,
                                     .reruns = 5,
                                     .gradients = true,
                                     .programs = true,
                                     .modes = modes,
                                     .cheap_modes = modes.size()};

}  // namespace isomer::detail::backends::xla_jax
