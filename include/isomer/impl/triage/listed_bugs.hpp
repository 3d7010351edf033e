#pragma once

// The bugs of docs/bugs.md. Each has the keys of all the findings that were traced to its cause.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/triage/embedded.hpp"

namespace isomer::detail {

/// The one that has the most of those keys. Empty if there is none, or if two have as many.
inline std::string listed_bug(std::span<const std::string> keys, std::string_view backend) {
  std::vector<std::string_view> matches;
  for (const auto& [name, type, key] : embedded::listed_bugs) {
    if (type == backend && std::ranges::count(keys, key) > 0) matches.push_back(name);
  }
  std::string_view best;
  for (std::ptrdiff_t most = 0; const std::string_view name : matches) {
    const std::ptrdiff_t count = std::ranges::count(matches, name);
    if (count > most || (count == most && name != best)) best = count > most ? name : "";
    most = std::max(most, count);
  }
  return std::string(best);
}

/// A further key, which joins findings whose symptoms differ though their cause is known to be one.
inline std::string listed_key(std::span<const std::string> keys, std::string_view backend) {
  const std::string name = listed_bug(keys, backend);
  return name.empty() ? name : "listed " + name;
}

}  // namespace isomer::detail
