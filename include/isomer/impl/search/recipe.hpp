#pragma once

// What a generator may build, once the user's settings are resolved.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "isomer/api/settings.hpp"
#include "isomer/impl/search/nnsmith_names.hpp"

namespace isomer::detail {

/// An operator to draw, perhaps only in the form that one of NNSmith's names stands for.
struct Choice {
  const Operator* op = nullptr;
  const NnsmithName* form = nullptr;

  Ranks ranks() const { return form != nullptr ? form->ranks : Ranks{}; }
  bool matches(const Call& call) const {
    return &call.op() == op && (form == nullptr || form->matches(call));
  }
};

struct Topology {
  int max_inputs = Settings{}.topology_inputs;
  int max_rank = Settings{}.topology_rank;
  std::int64_t max_elements = Settings{}.topology_elements;
  int max_constants = Settings{}.topology_constants;
  double depth_factor = Settings{}.topology_depth;
  bool half = Settings{}.topology_half;
};

struct Recipe {
  int max_nodes = 10;
  std::int64_t max_elements = std::int64_t{1} << 18;
  std::vector<Choice> choices;
  OperatorSet operators;   ///< Those of `choices`; the generator fills it in.
  std::vector<int> ranks;  ///< Empty for any.
  DTypes dtypes = dtypes::any;
  /// The user's constraint and the backend's support, on every operator node.
  std::function<bool(const Call&)> admits;
  double motif_share = 0.6;
  /// Of cases with an axis in the hundreds to tens of thousands. They cost the reference milliseconds.
  double large_share = 0.01;
  /// Of cases whose first input has 4,096 elements or a few times that, where library kernels take over.
  double middling_share = 0;
  double quantised_share = 0;
  /// Non-contiguous inputs and in-place updates, for frameworks that have them.
  bool strides = false;
  Topology topology = {};

  /// `elements` is the most that a tensor of this graph may have, and bounds the reference's work too.
  bool allows(const Call& call, std::int64_t elements) const {
    constexpr std::int64_t steps_an_element = 8;
    const auto is_chosen = [&](const Choice& choice) { return choice.matches(call); };
    return call.work() <= steps_an_element * elements && std::ranges::any_of(choices, is_chosen) &&
           (!admits || admits(call));
  }

  bool allows_rank(int rank) const { return ranks.empty() || std::ranges::find(ranks, rank) != ranks.end(); }
};

}  // namespace isomer::detail
