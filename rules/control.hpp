#pragma once

// A branch and a choice, a loop and its unrolling, a map and its batched form, a fixed position and a
// computed one.

#include "isomer/dsl/words.hpp"

namespace isomer::dsl::topics {

constexpr Term times(const Value& count) { return scalar(count, DType::i64); }
/// `scalar` takes a bare variable as it is, and this one holds an integer, not a real.
constexpr Term starting_at(const Value& position) { return scalar(position + 0, DType::i64); }
constexpr Term stepped(const Term& state) { return state * w + y; }
inline constexpr Value keeps_shape = shape(stepped(x)) == shape(x);

inline constexpr TensorRule control[] = {
    rule("if-is-where", if_else(x, y, c))
        .both_ways(where(c, x, y))
        .when(rank(c) == 0 && shape(x) == shape(y)),
    rule("if-of-not", if_else(x, y, !c)).both_ways(if_else(y, x, c)),
    rule("unary-through-if", f(if_else(x, y, c)))
        .both_ways(if_else(f(x), f(y), c))
        .when(is_elementwise(f))
        .when(dtype(x) == dtype(y)),
    rule("add-through-if", if_else(x, y, c) + z).to(if_else(x + z, y + z, c)),
    rule("if-true", x* y).to(if_else(x * y, x - y, scalar(1, DType::boolean))),

    rule("loop-of-none", affine_loop(x, w, y, times(0), k)).to(x),
    rule("loop-of-one", stepped(x))
        .both_ways(affine_loop(x, w, y, times(1), false))
        .when(keeps_shape)
        .over_reals(),
    rule("loop-of-two", affine_loop(x, w, y, times(2), false)).to(stepped(stepped(x))).over_reals(),
    rule("mirrored-loop-of-two", affine_loop(x, w, y, times(2), true))
        .to(stepped(flip(stepped(flip(x, rank(x) - 1)), rank(x) - 1)))
        .over_reals(),
    rule("loop-peels", affine_loop(x, w, y, times(3), false))
        .to(affine_loop(stepped(x), w, y, times(2), false))
        .over_reals(),
    rule("flip-is-loop", flip(x, a))
        .to(affine_loop(x, like(x, 1), like(x, 0), times(3), true))
        .when(is_number(x) && a == rank(x) - 1),
    rule("cumsum-is-scan", cumsum(x, 0, false, k))
        .to(affine_scan(full(0, dtype(x), picked(shape(x), range(1, rank(x)))), like(x, 1), x, false, k))
        .over_reals(),

    rule("map-is-batched", map_rows(x, k)).to(x),
    rule("map-may-be-vectorised", map_rows(x, false)).both_ways(map_rows(x, true)),
    rule("matmul-is-mapped", matmul(x, y))
        .to(map_rows(matmul(x, y), false))
        .when(rank(x) >= 2 && rank(y) <= 2),
    rule("softmax-is-mapped", softmax(x, a)).to(map_rows(softmax(x, a), true)).when(a > 0),

    rule("slice-is-dynamic", slice(x, a, m, n, 1)).to(dynamic_slice(x, starting_at(m), a, n - m)),
    rule("update-is-dynamic", slice_update(x, y, a, m, n, 1)).to(dynamic_update(x, starting_at(m), y, a)),
    rule("update-with-own-slice", dynamic_update(x, u, dynamic_slice(x, u, a, k), a)).to(x),
};

}  // namespace isomer::dsl::topics
