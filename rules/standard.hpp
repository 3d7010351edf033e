#pragma once

#include "isomer/egraph/rule_set.hpp"
#include "rules/activations.hpp"
#include "rules/arithmetic.hpp"
#include "rules/casts.hpp"
#include "rules/composites.hpp"
#include "rules/convolution.hpp"
#include "rules/detours.hpp"
#include "rules/functions.hpp"
#include "rules/indexing.hpp"
#include "rules/layout.hpp"
#include "rules/linear_algebra.hpp"
#include "rules/logic.hpp"
#include "rules/movement.hpp"
#include "rules/reductions.hpp"
#include "rules/selection.hpp"
#include "rules/slicing.hpp"

namespace isomer::rules {

/// Every standard rule, compiled.
inline const RuleSet<Operator>& standard() {
  using namespace dsl::topics;
  static const RuleSet<Operator> all =
      rule_set_from<arithmetic>() + rule_set_from<functions>() + rule_set_from<activations>() +
      rule_set_from<selection>() + rule_set_from<logic>() + rule_set_from<casts>() + rule_set_from<layout>() +
      rule_set_from<slicing>() + rule_set_from<indexing>() + rule_set_from<movement>() +
      rule_set_from<reductions>() + rule_set_from<linear_algebra>() + rule_set_from<convolution>() +
      rule_set_from<composites>() + rule_set_from<detours>();
  return all;
}

}  // namespace isomer::rules
