// error: wrong_number_of_arguments
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", shift(x, n)).when(is_even(n, n)).to(x);
