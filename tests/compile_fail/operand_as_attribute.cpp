// error: operand_where_an_attribute_goes
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", shift(x, y)).to(x);
