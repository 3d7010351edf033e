#pragma once

// The constructive generator: valid by construction, and a pure function of its recipe and seed.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "isomer/impl/rewrite/language.hpp"
#include "isomer/impl/search/growth.hpp"

namespace isomer::detail {

class Generator {
 public:
  /// The patterns that `rules` match are motifs too.
  ISOMER_DECL Generator(Recipe recipe, const Rules& rules);

  const Recipe& recipe() const { return recipe_; }

  Generator with_at_most(int operators) const {
    Generator smaller = *this;
    smaller.recipe_.max_nodes = std::min(recipe_.max_nodes, operators);
    return smaller;
  }

  ISOMER_DECL Graph generate(Random& random) const;

 private:
  struct Motif {
    RuleUse<Operator> use;
    int operators;
  };

  /// Shared subterms are written out at each use, so only the distinct operators can be counted here.
  ISOMER_DECL void consider(const RuleUse<Operator>& use, std::vector<Motif>& list) const;

  ISOMER_DECL void fill(GraphBuilder& builder, const Theme& theme) const;
  ISOMER_DECL bool fill_quantised(GraphBuilder& builder, Theme theme) const;

  Recipe recipe_;
  std::vector<Motif> from_optimisers_;
  std::vector<Motif> from_rules_;
};

}  // namespace isomer::detail
