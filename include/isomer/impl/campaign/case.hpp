#pragma once

// One graph with its inputs and its equivalents.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "isomer/impl/rewrite/variants.hpp"
#include "isomer/impl/triage/examiner.hpp"

namespace isomer::detail {

/// One graph of a case: the original, or a variant.
struct Subject {
  Trial trial;
  Expectation expected;
  std::string_view kind = "original";
  std::vector<RuleUse<Operator>> chain = {};
};

struct Case {
  std::optional<std::uint64_t> seed;  ///< If it was generated.
  std::vector<Subject> subjects;      ///< The original first.
  /// The original on other inputs. Once it is compiled, these cost little.
  std::vector<Subject> reruns = {};
  /// Variants on which the reference contradicts itself. They are never run.
  std::vector<Subject> contradictions = {};
  std::string_view kind = "fresh";  ///< The name of a CaseKind.
  /// Those under which its parent made a pass fire.
  std::optional<Spellings> spellings = {};
  std::optional<std::vector<std::string>> modes = {};

  /// It came from a corpus or from a seed graph, so `seed` alone does not make it again.
  bool is_derived() const { return kind != "fresh"; }
  std::optional<std::uint64_t> sufficient_seed() const { return is_derived() ? std::nullopt : seed; }

  const Trial& original() const { return subjects.front().trial; }
};

}  // namespace isomer::detail
