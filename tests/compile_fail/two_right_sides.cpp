// error: rule_has_two_right_sides
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", add(x, y)).to(x).to(y);
