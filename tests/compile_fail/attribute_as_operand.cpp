// error: attribute_where_an_operand_goes
#include "vocabulary.hpp"

constexpr auto mistaken = rule("r", add(x, n)).to(x);
