// True rules of the test language, which between them use every part of the DSL.
#pragma once

#include <algorithm>

#include "tests/egraph/language.hpp"

namespace isomer::test {

inline constexpr auto is_symmetric = function<Op>("is_symmetric", [](const Op& op) { return &op != &fma; });
inline constexpr auto is_linear = function<Op>("is_linear", [](const Op& op) { return &op != &affine; });

inline constexpr auto commute = rule("commute", x + y).to(y + x);
inline constexpr auto associate = rule("associate", x + (y + z)).both_ways((x + y) + z);
inline constexpr auto swap_any = rule("swap-any", f(x, y)).when(is_symmetric(f)).to(f(y, x));
inline constexpr auto distribute = rule("distribute", x*(y + z)).both_ways(x * y + x * z);
inline constexpr auto fuse = rule("fuse", x* y + z).both_ways(fma(x, y, z));
inline constexpr auto cancel = rule("cancel", x + neg(x)).to(number(0));
inline constexpr auto times_one = rule("times-one", x* number(1)).to(x);
inline constexpr auto twice = rule("twice", x + x).both_ways(scale(x, 2));
inline constexpr auto grow = rule("grow", x).both_ways(neg(neg(x)));
inline constexpr auto rescale = rule("rescale", scale(scale(x, m), n)).to(scale(x, m* n % modulus));
inline constexpr auto same_scale = rule("same-scale", scale(x, n) + scale(y, n)).both_ways(scale(x + y, n));
inline constexpr auto step = rule("step", affine(x, n, n + 1)).to(scale(x + number(1), n) + number(1));
inline constexpr auto linear = rule("linear", f(x) + f(y)).when(is_linear(f)).both_ways(f(x + y));
inline constexpr auto exchange = rule("exchange", f(g(x))).when(is_linear(f)).when(is_linear(g)).to(g(f(x)));
inline constexpr auto split = rule("split", scale(x, n)).for_each(m, n).to(scale(x, m) + scale(x, n - m));
inline constexpr auto by_known = rule("by-known", x* y).when(value_of(y) >= 0).to(scale(x, value_of(y)));
inline constexpr auto plus_zero = rule("plus-zero", x + y).when(value_of(y) == 0).to(x);

inline RuleSet<Op> syntactic_rules() {
  return rule_set<commute, associate, swap_any, distribute, fuse, cancel, times_one, twice, grow, rescale,
                  same_scale, step, linear, exchange, split>();
}

inline RuleSet<Op> random_subset(std::mt19937& random, RuleSet<Op> rules, std::size_t count) {
  std::shuffle(rules.begin(), rules.end(), random);
  rules.resize(count);
  return rules;
}

}  // namespace isomer::test
