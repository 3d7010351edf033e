// Values worked out by hand, for the operators whose conventions are easy to get wrong.

#include <doctest/doctest.h>

#include <cmath>
#include <string>
#include <vector>

#include "isomer/impl/backends/profiles.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/ops/standard.hpp"

using namespace isomer;

namespace {

Tensor reals(const Shape& shape, const std::vector<double>& values) {
  return Tensor::of({DType::f32, shape}, values);
}
Tensor reals(const std::vector<double>& values) { return reals({values.size()}, values); }
Tensor whole(const Shape& shape, const std::vector<double>& values) {
  return Tensor::of({DType::i64, shape}, values);
}
Tensor whole(const std::vector<double>& values) { return whole({values.size()}, values); }

/// 0, 1, 2 and so on.
Tensor counting(const Shape& shape) {
  Tensor result(Type{DType::f32, shape});
  for (std::int64_t i = 0; i < result.size(); ++i) result.set_integer(i, i);
  return result;
}

/// The centres to four decimals. `~` marks one with a radius; `!`, `?` and `#` mark the trusts below sure.
std::string of(const Operator& op, const Tensors& inputs, const std::vector<Attribute>& attributes = {}) {
  Graph graph;
  std::vector<NodeId> operands;
  for (const Tensor& input : inputs) operands.push_back(graph.input(input.type()));
  graph.output(graph.add(op, operands, attributes));
  const Evaluation evaluation = evaluate(graph, inputs);
  return detail::join(flat(evaluation.outputs[0]), " ", [](const Number& x) {
    const std::string centre =
        std::isnan(x.centre()) ? "nan" : detail::cat((std::round(x.centre() * 1e4) / 1e4) + 0.0);
    if (x.trust() != Trust::sure) return centre + " !?#"[static_cast<int>(x.trust())];
    return x.radius() > 0 ? centre + '~' : centre;
  });
}

}  // namespace

TEST_CASE("each division has its own sign convention") {
  const Tensors x{whole({7, -7, 7, -7, 6, 1}), whole({2, 2, -2, -2, -3, 0})};
  CHECK(of(ops::div, x) == "3 -3 -3 3 -2 0#");
  CHECK(of(ops::floor_div, x) == "3 -4 -4 3 -2 0#");
  CHECK(of(ops::mod, x) == "1 1 -1 -1 0 1#");
  CHECK(of(ops::fmod, x) == "1 -1 1 -1 0 1#");
  const Tensors y{reals({7.5, -7.5, 6, 6}), reals({2, 2, 2, 3})};
  CHECK(of(ops::mod, y) == "1.5 0.5 0 0");
  CHECK(of(ops::fmod, y) == "1.5 -1.5 0 0");
}

TEST_CASE("signed overflow is disputed and unsigned overflow is not") {
  const auto bytes = [](DType dtype, const std::vector<double>& values) {
    return Tensor::of({dtype, {values.size()}}, values);
  };
  CHECK(of(ops::abs, {bytes(DType::i8, {-128, -127})}) == "-128! 127");
  CHECK(of(ops::neg, {bytes(DType::u8, {1, 0})}) == "255 0");
  CHECK(of(ops::pow, {bytes(DType::i8, {-2, 2, 11, 0}), bytes(DType::i8, {7, 7, 2, 0})}) ==
        "-128 -128! 121 1");
  CHECK(of(ops::shift_left, {bytes(DType::i8, {1, 1, -1, 1}), bytes(DType::i8, {6, 7, 7, 8})}) ==
        "64 -128! -128 0?");
  CHECK(of(ops::shift_right, {bytes(DType::i8, {-5, 5}), bytes(DType::i8, {1, -1})}) == "-3 0?");
  CHECK(of(ops::bitwise_not, {bytes(DType::u8, {1})}) == "254");
}

TEST_CASE("steps, casts and NaN") {
  CHECK(of(ops::round, {reals({0.5, 1.5, 2.5, -1.5})}) == "0 2 2 -2");
  CHECK(of(ops::sign, {reals({-3, 0, 0.25, NAN})}) == "-1 0 1 nan!");
  CHECK(of(ops::cast, {reals({0.5, -0.75, 3, 3e9})}, {DType::i32}) == "0 0 3 -1294967296?");
  CHECK(of(ops::cast, {reals({0.5, 0})}, {DType::boolean}) == "1 0");
  CHECK(of(ops::less_equal, {reals({1, 2, NAN}), reals({1, 1, 1})}) == "1 0 0!");
  CHECK(of(ops::clip, {reals({-1, 5}), reals({}, {3}), reals({}, {2})}) == "2 2");
  CHECK(of(ops::pow, {reals({-2, -2, 4, 0}), reals({3, 0.5, -0.5, 2})}) == "-8~ nan! 0.5~ 0");
}

TEST_CASE("activations") {
  const Tensors x{reals({-1, 2})};
  CHECK(of(ops::gelu, x, {false}) == "-0.1587~ 1.9545~");
  CHECK(of(ops::gelu, x, {true}) == "-0.1588~ 1.9546~");
  CHECK(of(ops::elu, x, {2.0}) == "-1.2642~ 2");
  CHECK(of(ops::leaky_relu, x, {2.0}) == "-2 2");
  CHECK(of(ops::hard_sigmoid, x, {0.25, 0.5}) == "0.25 1");
  CHECK(of(ops::hard_swish, x) == "-0.3333~ 1.6667~");
  CHECK(of(ops::softplus, x) == "0.3133~ 2.1269~");
}

TEST_CASE("a user's elementwise operator needs only its formula") {
  static constexpr Operator softsign = elementwise(
      "softsign", 1, dtypes::floats, [](const Number* x, const Call&) { return x[0] / (1 + abs(x[0])); });
  CHECK((ops::standard() + softsign).find("softsign") == &softsign);
  CHECK(of(softsign, {reals({-3, 2})}) == "-0.75 0.6667~");
}

TEST_CASE("reductions") {
  const Tensors x{counting({2, 2, 2})};
  CHECK(of(ops::reduce_sum, x, {Ints{0, 2}, false}) == "10 18");
  CHECK(of(ops::reduce_mean, x, {Ints{0, 2}, true}) == "2.5~ 4.5~");
  CHECK(of(ops::variance, x, {Ints{0, 2}, true, 1}) == "5.6667~ 5.6667~");
  CHECK(of(ops::reduce_l2, {reals({3, -4})}, {Ints{0}, false}) == "5~");
  CHECK(of(ops::reduce_logsumexp, {reals({1000, 1000})}, {Ints{0}, false}) == "1000.6931~");
  CHECK(of(ops::reduce_logsumexp, {counting({0})}, {Ints{0}, false}) == "-inf!");
  CHECK(of(ops::reduce_prod, {counting({2, 0})}, {Ints{1}, false}) == "1 1");
  CHECK(of(ops::reduce_prod, {reals({0x1p100, 0x1p-100, 0x1p100, 0x1p-100})}, {Ints{0}, false}) == "1?");
  CHECK(of(ops::cumsum, {reals({1, 2, 3})}, {0, true, true}) == "5 3 0");
  CHECK_THROWS_WITH_AS(of(ops::reduce_max, {counting({0})}, {Ints{0}, false}), doctest::Contains("is empty"),
                       Error);
}

TEST_CASE("a tie leaves the first index as the centre, undetermined") {
  const Tensors x{reals({2, 3}, {1, 5, 5, 7, 7, 2})};
  CHECK(of(ops::argmax, x, {1, false}) == "1? 0?");
  CHECK(of(ops::argmin, x, {1, false}) == "0 2");
  CHECK(of(ops::argmin, {reals({1, NAN, 0})}, {0, false}) == "1!");
  CHECK(of(ops::sort, x, {1, true}) == "5 5 1 7 7 2");
  CHECK(of(ops::argsort, x, {1, true}) == "1? 2? 0 0? 1? 2");
  CHECK(of(ops::topk, x, {0, 1, false}) == "1 5 2");
  CHECK(of(ops::topk_indices, x, {1, 2, false}) == "0 1? 2 0?");
}

TEST_CASE("layout") {
  CHECK(of(ops::transpose, {counting({2, 1, 3})}, {Ints{2, 0, 1}}) == "0 3 1 4 2 5");
  CHECK(of(ops::tile, {counting({2, 1})}, {Ints{2, 2}}) == "0 0 1 1 0 0 1 1");
  CHECK(of(ops::flip, {counting({2, 2})}, {0}) == "2 3 0 1");
  CHECK(of(ops::tril, {counting({2, 3})}, {1}) == "0 1 0 3 4 5");
  CHECK(of(ops::triu, {counting({3, 2})}, {-1}) == "0 1 2 3 0 5");
  CHECK(of(ops::depth_to_space, {counting({1, 8, 1, 1})}, {2, 0}) == "0 2 4 6 1 3 5 7");
  CHECK(of(ops::depth_to_space, {counting({1, 4, 1, 2})}, {2, 1}) == "0 2 1 3 4 6 5 7");
  CHECK(of(ops::space_to_depth, {counting({1, 2, 2, 2})}, {2}) == "0 4 1 5 2 6 3 7");
}

TEST_CASE("slices and pads") {
  CHECK(of(ops::slice, {counting({6})}, {0, 1, 6, 2}) == "1 3 5");
  CHECK(of(ops::slice_update, {counting({5}), reals({8, 9})}, {0, 1, 5, 3}) == "0 8 2 3 9");
  CHECK(of(ops::split, {counting({2, 3})}, {1, 1, 1}) == "1 2 4 5");
  CHECK(of(ops::concat3, {counting({2, 1}), counting({2, 0}), counting({2, 2})}, {1}) == "0 0 1 1 2 3");
  CHECK(of(ops::pad, {counting({3})}, {Ints{-1}, Ints{2}, 7.0}) == "1 2 7 7");
  CHECK(of(ops::pad_reflect, {counting({3})}, {Ints{2}, Ints{1}}) == "2 1 0 1 2 1");
  CHECK(of(ops::pad_edge, {counting({3})}, {Ints{2}, Ints{1}}) == "0 0 0 1 2 2");
  CHECK(of(ops::pad_wrap, {counting({3})}, {Ints{2}, Ints{1}}) == "1 2 0 1 2 0");
}

TEST_CASE("gathers and scatters") {
  const Tensor x = counting({2, 3});
  CHECK(of(ops::gather, {x, whole({-1, 0, 3})}, {1}) == "2 0 0# 5 3 3#");
  CHECK(of(ops::gather_elements, {x, whole({1, 2}, {1, -2})}, {0}) == "3 1");
  const Tensor twice = whole({2, 2}, {1, 1, 0, -3});
  CHECK(of(ops::scatter, {x, twice, reals({2, 2}, {7, 8, 9, 9})}, {1}) == "0 8? 2 9 4 5");
  CHECK(of(ops::scatter_add, {x, twice, reals({2, 2}, {7, 8, 9, 9})}, {1}) == "0 16 2 21 4 5");
  CHECK(of(ops::scatter, {x, whole({1, 1}, {2}), reals({1, 1}, {7})}, {0}) == "7# 1 2 3# 4 5");
}

TEST_CASE("creation") {
  CHECK(of(ops::arange, {}, {5, 3, -2, DType::f32}) == "5 3 1");
  CHECK(of(ops::arange, {}, {255, 3, 1, DType::bf16}) == "255 256~ 256~");
  CHECK(of(ops::full_of_size, {counting({3})}, {0, DType::boolean, Ints{2}}) == "1 1");
  CHECK_THROWS_WITH_AS(of(ops::arange, {}, {126, 3, 1, DType::i8}), doctest::Contains("cannot hold"), Error);
}

TEST_CASE("products of small whole numbers are exact") {
  CHECK(of(ops::matmul, {counting({3}), counting({3})}) == "5");
  CHECK(of(ops::matmul, {counting({2}), counting({2, 2, 1})}) == "1 3");
  CHECK(of(ops::matmul, {counting({2, 1, 1, 2}), counting({2, 2, 1})}) == "1 3 3 13");
  CHECK(of(ops::matmul, {counting({1, 0}), counting({0, 2})}) == "0 0");
  CHECK(of(ops::linear, {counting({2}), counting({2, 2}), reals({10, 20})}) == "11 23");
  CHECK(of(ops::gemm, {counting({2, 2}), counting({1, 2}), reals({8})}, {2.0, 0.5, true, true}) == "8 10");
  // The sum is exactly 0, but that of the scaled terms need not be.
  const Tensors cancelling{reals({1, 2}, {3, 7}), reals({2, 1}, {7, -3}), reals({0})};
  CHECK(of(ops::gemm, cancelling, {double{0.3F}, 0.0, false, false}) == "0~");
  CHECK(of(ops::gemm, cancelling, {0.5, 0.0, false, false}) == "0");
}

TEST_CASE("attention and normalisation") {
  const Tensors qkv{reals({1, 1, 2, 1}, {1, 2}), reals({1, 1, 3, 1}, {0, 1, 2}),
                    reals({1, 1, 3, 1}, {4, 8, 16})};
  CHECK(of(ops::attention, qkv, {0.5, true}) == "4~ 6.9242~");
  CHECK(of(ops::softmax, {reals({0, 1, -HUGE_VAL})}, {0}) == "0.2689~ 0.7311~ 0");
  CHECK(of(ops::log_softmax, {counting({2, 1})}, {0}) == "-1.3133~ -0.3133~");
  const Tensor scale = reals({1, 2});
  const Tensor bias = reals({0, 10});
  CHECK(of(ops::layer_norm, {reals({1, 3}), scale, bias}, {0, 3.0}) == "-0.5~ 11~");
  CHECK(of(ops::rms_norm, {reals({1, 7}), scale}, {0, 0.0}) == "0.2~ 2.8~");
  CHECK(of(ops::group_norm, {counting({1, 2, 2}), scale, bias}, {2, 0.0}) == "-1~ 1~ 8~ 12~");
  CHECK(of(ops::batch_norm, {counting({2, 2}), scale, bias, reals({1, 2}), reals({3, 15})}, {1.0}) ==
        "-0.5~ 9.5~ 0.5~ 10.5~");
  CHECK(of(ops::local_response_norm, {reals({1, 3, 1}, {1, 2, 3})}, {2, 2.0, 1.0, 1.0}) ==
        "0.1667~ 0.1429~ 0.3~");
  CHECK_THROWS_WITH_AS(of(ops::rms_norm, {scale, scale}, {0, 0.1}), doctest::Contains("float32"), Error);
}

TEST_CASE("convolution") {
  const Ints zero{0};
  const Ints one{1};
  const Tensor filter = reals({1, 1, 2}, {1, 10});
  CHECK(of(ops::conv, {counting({1, 1, 5}), filter}, {Ints{2}, one, zero, Ints{2}, 1}) == "10 31");
  CHECK(of(ops::conv_bias, {counting({1, 2, 2}), counting({2, 1, 2}), reals({10, 20})},
           {one, zero, zero, one, 2}) == "11 33");
  CHECK(of(ops::conv, {counting({1, 1, 2, 3}), counting({1, 1, 2, 2})},
           {Ints{1, 1}, Ints{0, 0}, Ints{0, 1}, Ints{1, 1}, 1}) == "19 25 10");
  CHECK(of(ops::conv_transpose, {reals({1, 1, 2}, {1, 2}), filter}, {Ints{3}, one, zero, one, 1, one}) ==
        "10 0 2 20 0");
  CHECK(of(ops::conv_transpose, {counting({1, 4, 1}), counting({4, 2, 1})},
           {one, zero, zero, one, 2, zero}) == "2 3 26 31");
}

TEST_CASE("pooling") {
  const Ints zero{0};
  const Ints one{1};
  const Tensors x{reals({1, 1, 4}, {-4, -2, -2, -8})};
  CHECK(of(ops::max_pool, x, {Ints{2}, Ints{2}, one, one, one, false}) == "-4 -2 -8");
  CHECK(of(ops::max_pool_indices, x, {Ints{2}, Ints{2}, one, one, one, false}) == "0 1? 3");
  CHECK(of(ops::max_pool, x, {one, Ints{2}, zero, zero, one, true}) == "-4 -2");
  CHECK(of(ops::max_pool, x, {one, Ints{2}, one, zero, one, false}) == "0? -2 -8");
  CHECK(of(ops::avg_pool, x, {Ints{3}, Ints{2}, one, one, one, true, true}) == "-2~ -4~ -4");
  CHECK(of(ops::avg_pool, x, {Ints{3}, Ints{2}, one, one, one, true, false}) == "-3 -4~ -8");
}

TEST_CASE("resizing") {
  CHECK(of(ops::resize_nearest, {counting({1, 1, 3})}, {Ints{5}}) == "0 0 1 1 2");
  CHECK(of(ops::resize_linear, {counting({1, 1, 2})}, {Ints{4}, false}) == "0 0.25~ 0.75~ 1~");
  CHECK(of(ops::resize_linear, {counting({1, 1, 2})}, {Ints{4}, true}) == "0~ 0.3333~ 0.6667~ 1~");
  CHECK(of(ops::resize_cubic, {counting({1, 1, 1, 2})}, {Ints{1, 4}, false}) ==
        "-0.1055~ 0.2266~ 0.7734~ 1.1055~");
}

TEST_CASE(
    "an infinity in a grouped convolution puts its own image in dispute, but only under XLA's profile") {
  const Tensors x{reals({2, 2, 1}, {HUGE_VAL, 1, 2, 3}), reals({2, 1, 1}, {1, 2})};
  const auto result = [&] { return of(ops::conv, x, {Ints{1}, Ints{0}, Ints{0}, Ints{1}, 2}); };
  CHECK(result() == "inf! 2 2 6");
  const detail::Profiles profiles = detail::find_profiles("xla", "jax");
  const detail::ProfileScope scope(profiles.own);
  CHECK(result() == "inf! 2! 2 6");
}

TEST_CASE("an infinity between the taps of a dilated convolution changes nothing") {
  const Tensors x{reals({2, 1, 3}, {1, HUGE_VAL, 2, 3, 4, 5}), reals({1, 1, 2}, {1, 2})};
  CHECK(of(ops::conv, x, {Ints{1}, Ints{0}, Ints{0}, Ints{2}, 1}) == "5 13");
}

TEST_CASE("a mask of minus infinity leaves a softmax sure, unless it hides the whole row") {
  const Number masked = Number::of(DType::f32, 3) + Number::of(DType::f32, -HUGE_VAL);
  CHECK(masked.is_mask());
  CHECK_FALSE((Number::of(DType::f32, -1) / Number::of(DType::f32, 0)).is_mask());
  const std::string weights = of(ops::softmax, {reals({1, -HUGE_VAL, 1})}, {0});
  CHECK(weights == "0.5~ 0 0.5~");
  CHECK(of(ops::softmax, {reals({-HUGE_VAL, -HUGE_VAL})}, {0}).find('0') == std::string::npos);
}

TEST_CASE("an exclusive cumsum is disputed at an infinity only under IREE's profile") {
  const auto result = [] { return of(ops::cumsum, {reals({1, 2, HUGE_VAL})}, {0, true, false}); };
  CHECK(result() == "0 1 3");
  const detail::Profiles profiles = detail::find_profiles("iree", "onnx");
  const detail::ProfileScope scope(profiles.own);
  CHECK(result() == "0 1 3!");
}

TEST_CASE("quantisation rounds ties to even, saturates, and takes its parameters by axis or by block") {
  const auto stored = [](DType dtype, const Shape& shape, const std::vector<double>& values) {
    return Tensor::of({dtype, shape}, values);
  };
  const Tensor half = reals({}, {0.5});
  CHECK(of(ops::quantize, {reals({0.25, 0.75, -100, 200}), half, stored(DType::u8, {}, {3})}, {0, 0}) ==
        "3 5 0 255");
  CHECK(of(ops::quantize, {reals({1.1, -100, 100}), reals({}, {-0.5}), stored(DType::i4, {}, {0})}, {0, 0}) ==
        "-2 7 -8");
  const Tensors parameters{reals({1, 10}), stored(DType::i8, {2}, {0, 1})};
  CHECK(of(ops::dequantize, {stored(DType::i8, {2, 2}, {1, 2, 3, 4}), parameters[0], parameters[1]},
           {1, 0}) == "1 10 3 30");
  CHECK(of(ops::dequantize, {stored(DType::i8, {3}, {1, 2, 3}), parameters[0], parameters[1]}, {0, 2}) ==
        "1 2 20");
  CHECK(of(ops::matmul_integer, {stored(DType::u8, {1, 2}, {255, 0}), stored(DType::i8, {2, 1}, {-128, 127}),
                                 stored(DType::u8, {}, {1}), stored(DType::i8, {}, {0})}) == "-32639");
  CHECK(of(ops::dynamic_zero, {reals({-1, 4})}) == "51");
  const Tensor float_zero = stored(DType::f8e4m3fn, {}, {1});
  CHECK(of(ops::quantize, {reals({}, {1}), reals({}, {1}), float_zero}, {0, 0}).ends_with('#'));
  CHECK(of(ops::dequantize, {float_zero, reals({}, {1}), float_zero}, {0, 0}).ends_with('#'));
}

TEST_CASE("loops carry their state, and one that could run for ever is undefined") {
  const Tensors step{reals({1, 2}), reals({}, {2}), reals({10, 20})};
  const auto looped = [&](double count, bool mirrored) {
    return of(ops::affine_loop, {step[0], step[1], step[2], whole({}, {count})}, {mirrored});
  };
  CHECK(looped(-1, false) == "1 2");
  CHECK(looped(2, false) == "34 68");
  CHECK(looped(2, true) == "54 48");
  CHECK(looped(1e9, false) == "1# 2#");
  CHECK(of(ops::affine_scan, {reals({}, {1}), reals({}, {2}), reals({1, 2, 3})}, {false, true}) == "25 12 5");
}

TEST_CASE("a start past the end is moved back until the slice fits") {
  CHECK(of(ops::dynamic_slice, {counting({5}), whole({}, {4})}, {0, 2}) == "3 4");
  CHECK(of(ops::dynamic_update, {counting({4}), whole({}, {9}), reals({7, 8})}, {0}) == "0 1 7 8");
}

TEST_CASE("the wide unsigned integers wrap, and compare as unsigned") {
  const Tensor one = Tensor::of({DType::u64, {}}, {1});
  Tensor highest(Type{DType::u64, {}});
  highest.set_integer(0, -1);
  CHECK(of(ops::less, {one, highest}) == "1");
  CHECK(of(ops::add, {one, highest}) == "0");
  CHECK(of(ops::neg, {Tensor::of({DType::u16, {}}, {1})}) == "65535");
  CHECK(of(ops::bitcast, {reals({1})}, {DType::u32}) == "1065353216");
}
