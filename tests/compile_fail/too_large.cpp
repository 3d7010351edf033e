// error: pattern_is_too_large
#include "vocabulary.hpp"

constexpr auto four = add(add(x, x), add(x, x));
constexpr auto sixteen = add(add(four, four), add(four, four));
constexpr auto sixty_four = add(add(sixteen, sixteen), add(sixteen, sixteen));
constexpr auto mistaken = rule("r", add(sixty_four, x)).to(x);
