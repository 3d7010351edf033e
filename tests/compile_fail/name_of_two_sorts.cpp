// error: one_name_for_two_kinds_of_variable
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", shift(isomer::variable<Op>("n"), n)).to(x);
