// error: wrong_number_of_arguments
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", add(x)).to(x);
