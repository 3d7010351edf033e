// A user's file of rules. Another file of the program includes the whole header.
#define ISOMER_RULES_ONLY
#include <isomer/isomer.hpp>

using namespace isomer::dsl;

inline constexpr TensorRule mine[] = {
    rule("square-of-sum", (x + y) * (x + y)).to(x * x + 2 * x * y + y * y).over_reals(),
    rule("double-is-sum", x * 2).both_ways(x + x),
};

isomer::Rules my_rules() { return isomer::rule_set_from<mine>(); }
