// error: unbound variable in the count of for_each
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", x).for_each(m, n).to(shift(x, m));
const auto rules = rule_set<mistaken>();
