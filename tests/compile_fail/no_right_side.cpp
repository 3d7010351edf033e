// error: the rule has no right side
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", add(x, y));
const auto rules = rule_set<mistaken>();
