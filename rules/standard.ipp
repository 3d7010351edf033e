#pragma once

#include "rules/standard.hpp"

namespace isomer::rules {

const Rules& standard() {
  using namespace dsl::topics;
  static const Rules all =
      rule_set_from<arithmetic>() + rule_set_from<functions>() + rule_set_from<activations>() +
      rule_set_from<selection>() + rule_set_from<logic>() + rule_set_from<casts>() + rule_set_from<layout>() +
      rule_set_from<slicing>() + rule_set_from<indexing>() + rule_set_from<movement>() +
      rule_set_from<reductions>() + rule_set_from<linear_algebra>() + rule_set_from<convolution>() +
      rule_set_from<composites>() + rule_set_from<detours>() + rule_set_from<quantisation>() +
      rule_set_from<control>();
  return all;
}

}  // namespace isomer::rules
