// What the mistaken rules are written in.
#pragma once

#include "isomer/egraph/rule_set.hpp"

using isomer::rule;
using isomer::rule_set;
using Op = isomer::Symbol<int>;

inline constexpr Op add{"add", 2}, shift{"shift", 1, 1};
inline constexpr auto x = isomer::variable<Op>("x"), y = isomer::variable<Op>("y");
inline constexpr auto m = isomer::attribute_variable<Op>("m"), n = isomer::attribute_variable<Op>("n");
inline constexpr auto f = isomer::operator_variable<Op>("f");
inline constexpr auto is_even = isomer::function<Op>("is_even", [](int value) { return value % 2 == 0; });
