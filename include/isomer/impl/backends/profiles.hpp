#pragma once

// The numeric profiles that settings, drivers and backends can name.

#include <string>
#include <string_view>
#include <vector>

#include "isomer/ir/linkage.hpp"
#include "isomer/ir/profile.hpp"

namespace isomer::detail {

inline constexpr std::string_view strict_profile = "strict";

struct Profiles {
  std::vector<Allowance> own;
  /// For a compiler that has declared none: all that the built-in ones allow. Otherwise empty.
  std::vector<Allowance> built_in = {};
};

/// `name` is a backend's, or `strict`, or empty if none is declared. Either way, what the format `model`
/// leaves open is allowed too.
ISOMER_DECL Profiles find_profiles(std::string_view name, std::string_view model, bool on_cuda = false);

}  // namespace isomer::detail
