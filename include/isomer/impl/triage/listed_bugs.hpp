#pragma once

// The bugs of docs/bugs.md. Each has the keys of all the findings that were traced to its cause.

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/triage/embedded.hpp"
#include "isomer/ir/text.hpp"

namespace isomer::detail {

/// The one that has the most of those keys. Empty if there is none, or if two have as many. A `pass` often
/// has several bugs, so a key that begins with that pass only decides between others.
inline std::string listed_bug(std::span<const std::string> keys, std::string_view pass,
                              std::string_view backend) {
  std::vector<std::string_view> matches;
  std::set<std::string_view> candidates;
  const std::string place = cat(pass, ' ');
  for (const auto& [name, type, key] : embedded::listed_bugs) {
    if (type != backend || std::ranges::count(keys, key) == 0) continue;
    matches.push_back(name);
    if (!cat(key.substr(key.find(' ') + 1), ' ').starts_with(place)) candidates.insert(name);
  }
  std::string_view best;
  for (std::ptrdiff_t most = 0; const std::string_view name : candidates) {
    const std::ptrdiff_t count = std::ranges::count(matches, name);
    if (count > most || (count == most && name != best)) best = count > most ? name : "";
    most = std::max(most, count);
  }
  return std::string(best);
}

/// A further key, which joins findings whose symptoms differ though their cause is known to be one.
inline std::string listed_key(std::span<const std::string> keys, std::string_view pass,
                              std::string_view backend) {
  const std::string name = listed_bug(keys, pass, backend);
  return name.empty() ? name : "listed " + name;
}

/// What a report says after the name of a listed bug.
inline std::string remark_on_listed(std::string_view name) {
  for (const auto& [limit, reason] : embedded::listed_limits) {
    if (limit == name) return cat("which Isomer lists, but does not count as a bug. ", reason, '.');
  }
  return "which Isomer's list of bugs has already.";
}

}  // namespace isomer::detail
