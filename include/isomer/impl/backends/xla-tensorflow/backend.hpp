#pragma once

#include "isomer/impl/backends/framework.hpp"
#include "isomer/impl/backends/xla-tensorflow/profile.hpp"
#include "isomer/impl/export/tensorflow/lowerings.hpp"

namespace isomer::detail::backends::xla_tensorflow {

inline constexpr Framework framework{
    .type = "xla",
    .order = 3,
    .format = &tensorflow_format,
    .packages = "tensorflow-cpu",
    .issue_form = {"tensorflow", "Current behavior?", "Standalone code to reproduce the issue",
                   "OS platform and distribution"},
    .profile = profile,
    .cuda_profile = allowances::any_cudnn_algorithm,
    .dtypes = dtypes::any,
    .share_of_middling = 0.5,
    .slow = true,
    .reruns = 5,
    .gradients = true,
    .programs = true,
    .share_of_programs = 0.875};

}  // namespace isomer::detail::backends::xla_tensorflow
