#pragma once

// Whether a campaign has programs, and which.

#include <cstdint>

#include "isomer/api/settings.hpp"
#include "isomer/impl/backends/compiler.hpp"
#include "isomer/ir/random.hpp"

namespace isomer::detail {

/// Programs heed none of the generator's limits, so there are none by default once a limit is set.
inline double share_of_programs(const Settings& settings, const Compiler& compiler) {
  const double usual_share = compiler.usual_share_of_programs();
  const bool can_have =
      usual_share > 0 && settings.optimise && !settings.grad_check && settings.target == "cpu";
  if (settings.programs > 0 && !can_have)
    throw Error(
        "mgen.programs needs backend.type=pt2 or model.type=tensorflow, on the CPU, with optimisation and "
        "without gradients");
  const Settings usual;
  const bool is_limited = !settings.include.empty() || !settings.exclude.empty() ||
                          !settings.dtypes.empty() || !settings.ranks.empty() || settings.constraint ||
                          settings.method != usual.method || settings.max_elements != usual.max_elements ||
                          !settings.filters.empty();
  return settings.programs.value_or(can_have && !is_limited ? usual_share : 0);
}

inline std::uint64_t seed_of_program(std::uint64_t stream) { return mix(stream, "program"); }

/// Reading PyTorch's samples, once for each version, takes longer than some campaigns do.
inline void prepare_for_programs(Compiler& compiler) {
  const TimeLimit none = TimeLimit::lifted();
  const Outcome outcome =
      compiler.work_on_program("prepare", "", {.optimise = false, .patience = Seconds::max()});
  if (!outcome.ok()) throw Error(cat(outcome.message, "\nmgen.programs=0 tests graphs alone."));
}

}  // namespace isomer::detail
