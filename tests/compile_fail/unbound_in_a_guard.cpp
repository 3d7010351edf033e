// error: unbound variable in a guard
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", add(x, x)).when(n > 0).to(x);
const auto rules = rule_set<mistaken>();
