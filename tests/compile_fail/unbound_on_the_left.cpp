// error: unbound variable in an expression on the left side
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", shift(x, n + 1)).to(x);
const auto rules = rule_set<mistaken>();
