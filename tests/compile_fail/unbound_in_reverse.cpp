// error: unbound variable in the reverse direction
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", add(x, y)).both_ways(x);
const auto rules = rule_set<mistaken>();
