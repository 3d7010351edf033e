#pragma once

// The symbolic meaning of any node. The tests hold every entry of the tables against the reference.

#include <span>

#include "isomer/impl/smt/elementwise_meanings.hpp"
#include "isomer/impl/smt/extra_meanings.hpp"
#include "isomer/impl/smt/fold_meanings.hpp"
#include "isomer/impl/smt/layout_meanings.hpp"

namespace isomer::detail::smt {

inline constexpr std::span<const Meaning> meaning_tables[] = {elementwise_meanings, layout_meanings,
                                                              fold_meanings, extra_meanings};

/// An elementwise operator with a name came from an operator variable, and stands for all of its kind.
inline bool is_generic(const Node& node) { return !node.name.empty() && node.op->is_elementwise(); }

inline Element element_at(Site& site) {
  if (is_generic(site.node)) return unknown_function(site);
  for (const std::span<const Meaning> table : meaning_tables) {
    const auto found = std::ranges::find(table, site.node.op, &Meaning::op);
    if (found != table.end()) return found->element(site);
  }
  if (site.node.op->is_elementwise()) return unknown_function(site);
  throw Undecided{cat(site.node.op->name, " has no symbolic meaning")};
}

}  // namespace isomer::detail::smt
