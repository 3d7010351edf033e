// error: unbound variable on the right side
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", add(x, x)).to(y);
const auto rules = rule_set<mistaken>();
