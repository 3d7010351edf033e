// error: for_each_takes_an_attribute_variable
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", x).for_each(1, 2).to(x);
