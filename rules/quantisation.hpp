#pragma once

// Moving, merging and dropping quantisers that have one scale and one zero point for the whole tensor.

#include "isomer/dsl/words.hpp"

namespace isomer::dsl::topics {

constexpr Term stored(const Term& real) { return quantize(real, u, v, 0, 0); }
constexpr Term restored(const Term& steps) { return dequantize(steps, u, v, 0, 0); }
constexpr Value is_byte(const Term& of) { return dtype(of) == DType::u8 || dtype(of) == DType::i8; }

constexpr TensorRule per_tensor(const TensorRule& any) {
  return any.when(rank(u) == 0 && dtype(u) == DType::f32)
      .when(rank(v) == 0 && is_integer(v) && dtype(v) != DType::i32);
}

inline constexpr TensorRule quantisation[] = {
    per_tensor(
        rule("quantize-through-transpose", stored(transpose(x, p))).both_ways(transpose(stored(x), p))),
    per_tensor(rule("quantize-through-reshape", stored(reshape(x, s))).both_ways(reshape(stored(x), s))),
    per_tensor(
        rule("quantize-through-slice", slice(stored(x), a, m, n, step)).to(stored(slice(x, a, m, n, step)))),
    per_tensor(
        rule("quantize-through-concat", stored(concat(x, y, a))).both_ways(concat(stored(x), stored(y), a))),
    per_tensor(
        rule("dequantize-through-transpose", restored(transpose(x, p))).both_ways(transpose(restored(x), p))),
    per_tensor(
        rule("dequantize-through-reshape", restored(reshape(x, s))).both_ways(reshape(restored(x), s))),
    per_tensor(rule("dequantize-through-slice", slice(restored(x), a, m, n, step))
                   .to(restored(slice(x, a, m, n, step)))),
    per_tensor(rule("dequantize-through-gather", gather(restored(x), y, a)).to(restored(gather(x, y, a)))),

    per_tensor(rule("quantize-undoes-dequantize", stored(restored(x))).to(x).over_reals()),
    per_tensor(rule("quantized-twice", stored(x)).to(stored(restored(stored(x)))).over_reals()),
    per_tensor(rule("requantized-first", restored(x)).to(restored(stored(restored(x)))).over_reals()),
    per_tensor(rule("dequantize-definition", restored(x))
                   .to(cast(cast(x, DType::i32) - cast(v, DType::i32), DType::f32) * u)
                   .over_reals()),
    per_tensor(rule("matmul-of-dequantized", matmul(restored(x), dequantize(y, w, z, 0, 0)))
                   .to(cast(matmul_integer(x, y, v, z), DType::f32) * (u * w))
                   .when(is_byte(x))
                   .over_reals())
        .when(is_byte(y))
        .when(rank(w) == 0),
};

}  // namespace isomer::dsl::topics
