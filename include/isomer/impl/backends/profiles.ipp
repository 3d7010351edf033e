#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/backends/embedded.hpp"
#include "isomer/impl/backends/profiles.hpp"
#include "isomer/impl/backends/registry.hpp"
#include "isomer/impl/reference/allowances.hpp"

namespace isomer::detail {

/// Only PyTorch promises to ignore the bias of a product when beta is 0. It and JAX have Python's floor
/// division, where TensorFlow takes the floor of the quotient and ONNX is given Floor(Div).
inline std::vector<Allowance> left_open_by(std::string_view model) {
  if (model == "torch") return {};
  if (model == "jax") return {allowances::unspecified_bias};
  return {allowances::unspecified_bias, allowances::rounded_quotient};
}

Profiles find_profiles(std::string_view name, std::string_view model, bool on_cuda) {
  const std::vector<std::string> backends = backend_names();
  if (!name.empty() && name != strict_profile && std::ranges::count(backends, name) == 0)
    throw Error(
        cat("there is no profile '", name, "'; the choices are ", strict_profile, ", ", join(backends)));
  // A backend that reads several formats has a profile for each.
  const bool reads_model = std::ranges::any_of(embedded::frameworks, [&](const Framework& each) {
    return each.type == name && each.format->name == model;
  });
  Profiles found{left_open_by(model)};
  if (name.empty()) found.built_in = found.own;
  std::vector<Allowance>& rows = name.empty() ? found.built_in : found.own;
  for (const Framework& each : embedded::frameworks) {
    if (!name.empty() && (each.type != name || (reads_model && each.format->name != model))) continue;
    rows.insert(rows.end(), each.profile.begin(), each.profile.end());
    if (on_cuda) rows.insert(rows.end(), each.cuda_profile.begin(), each.cuda_profile.end());
  }
  return found;
}

}  // namespace isomer::detail
