// error: argument_does_not_fit_the_parameter
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", f(x)).when(is_even(f)).to(x);
