// error: operator_variable_with_two_arities
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", f(x, y)).to(f(x));
