#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "isomer/impl/search/generator.hpp"
#include "isomer/impl/search/motifs.hpp"
#include "isomer/impl/search/quantiser.hpp"
#include "isomer/impl/search/splice.hpp"

namespace isomer::detail {

inline const std::vector<TensorRule>& optimiser_motifs() {
  static const std::vector<TensorRule> patterns = [] {
    std::vector<TensorRule> result;
    for (const motifs::Motif& motif : motifs::all) result.emplace_back(motif.name, motif.pattern);
    return result;
  }();
  return patterns;
}

Generator::Generator(Recipe recipe, const Rules& rules) : recipe_(std::move(recipe)) {
  for (const Choice& choice : recipe_.choices) recipe_.operators = std::move(recipe_.operators) + *choice.op;
  for (const TensorRule& motif : optimiser_motifs()) consider({&motif, Direction::forward}, from_optimisers_);
  for (const RuleUse<Operator>& rewrite : rules) consider(rewrite, from_rules_);
}

Graph Generator::generate(Random& random) const {
  // Narrow settings can make most themes barren.
  constexpr int themes = 200;
  for (int i = 0; i < themes; ++i) {
    const Theme theme = pick_theme(recipe_, random);
    GraphBuilder builder(recipe_, random,
                         theme.long_axis > 0 ? std::max<std::int64_t>(16 * theme.long_axis, 8192)
                         : theme.is_middling ? 8 * middling_elements
                                             : random.pick({256, 512, 1024, 2048}));
    try {
      if (!recipe_.operators.contains(ops::dequantize) || !random.chance(recipe_.quantised_share)) {
        fill(builder, theme);
      } else if (!fill_quantised(builder, theme)) {
        continue;
      }
    } catch (const OutOfRange&) {
      continue;  // A sampler multiplied several long axes together, or added too many.
    }
    if (!builder.is_empty()) return builder.finish(random.pick({0.0, 0.0, 0.1, 0.3}));
  }
  throw Error(
      "no graph fits the settings: none of the operators chosen works with these dtypes, ranks and sizes "
      "on this backend");
}

void Generator::consider(const RuleUse<Operator>& use, std::vector<Motif>& list) const {
  const PatternView<Operator> pattern = use.rule->source(use.direction);
  std::vector<const Operator*> distinct;
  for (int i = 0; i < pattern.size(); ++i) {
    if (pattern[i].kind() != PatternKind::operation || &pattern[i].op() == &ops::scalar) continue;
    if (!recipe_.operators.contains(pattern[i].op())) return;
    if (std::ranges::find(distinct, &pattern[i].op()) == distinct.end()) distinct.push_back(&pattern[i].op());
  }
  if (!distinct.empty() && std::ssize(distinct) <= recipe_.max_nodes)
    list.push_back({use, static_cast<int>(distinct.size())});
}

bool Generator::fill_quantised(GraphBuilder& builder, Theme theme) const {
  Random& random = builder.random;
  Recipe of_reals = recipe_;
  // Each operator brings a pair, or more.
  of_reals.max_nodes = static_cast<int>(random.between(1, std::max(recipe_.max_nodes / 3, 1)));
  of_reals.dtypes = recipe_.dtypes & DTypes{DType::f32, DType::i64, DType::boolean};
  if (!of_reals.dtypes.contains(DType::f32)) return false;
  theme.dtypes = {theme.dtype = DType::f32};
  theme.aliasing = false;
  for (const Choice*& choice : theme.palette) {
    const auto usual = std::ranges::find(recipe_.choices, random.pick(quantisable), &Choice::op);
    if (usual != recipe_.choices.end() && random.chance(0.9)) choice = &*usual;
  }
  GraphBuilder reals(of_reals, random, builder.max_elements());
  fill(reals, theme);
  return Quantiser(reals.finish(0), builder).run();
}

void Generator::fill(GraphBuilder& builder, const Theme& theme) const {
  Random& random = builder.random;
  const double motif_rate = random.chance(recipe_.motif_share) && !theme.aliasing ? 0.4 : 0;
  for (std::int64_t tries = 30 + (std::int64_t{12} * recipe_.max_nodes); builder.room() > 0 && tries > 0;
       --tries) {
    const std::vector<Motif>& motifs = random.chance(0.55) ? from_optimisers_ : from_rules_;
    if (!motifs.empty() && random.chance(builder.is_empty() ? 2 * motif_rate : motif_rate)) {
      const Motif motif = random.pick(motifs);
      if (motif.operators <= builder.room()) splice(builder, theme, *motif.use.rule, motif.use.direction);
    } else {
      // A palette that has stalled gives way to all the operators.
      const bool stalled = tries <= (4 * builder.room()) + 10;
      const MaybeNode grown =
          grow(builder, theme, stalled ? random.pick(recipe_.choices) : *random.pick(theme.palette));
      // Little in the palette takes a value of another dtype, so it would be a dead end.
      if (grown && !theme.dtypes.contains(builder.type(*grown).dtype) && random.chance(0.5))
        builder.add(ops::cast, {*grown}, {theme.dtype});
    }
  }
}

}  // namespace isomer::detail
