#include <doctest/doctest.h>

#include <cmath>

#include "isomer/impl/graph/copying.hpp"
#include "isomer/ir/random.hpp"

using namespace isomer;

TEST_CASE("Int divides as C++ does, and floors on request") {
  CHECK((Int(-7) / 2).value() == -3);
  CHECK((Int(-7) % 2).value() == -1);
  CHECK(floor_div(-7, 2).value() == -4);
  CHECK(floor_mod(7, -2).value() == -1);
  CHECK(ceil_div(7, 2).value() == 4);
  CHECK_THROWS_AS(Int(1) / 0, Error);
  CHECK_THROWS_AS(Int(std::int64_t{1} << 40) * (std::int64_t{1} << 40), Error);
}

TEST_CASE("shapes broadcast as in NumPy") {
  CHECK(to_string(broadcast({3, 1, 5}, {4, 1}).value()) == "[3, 4, 5]");
  CHECK(to_string(broadcast({1}, {0}).value()) == "[0]");
  CHECK_FALSE(broadcast({3}, {2}).has_value());
}

TEST_CASE("every small float survives a round trip, and ties round to even") {
  using enum DType;
  for (const DType dtype : {f16, f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, f4e2m1}) {
    const detail::FloatBits format(dtype);
    for (int bits = 0; bits < 1 << detail::width_in_bits(dtype); ++bits) {
      const double value = format.decode(bits);
      if (!std::isnan(value)) REQUIRE(format.encode(value) == bits);
    }
  }
  CHECK(detail::FloatBits(f8e4m3fn).decode(0x7e) == 448);
  CHECK(std::isnan(detail::FloatBits(f8e4m3fn).decode(0x7f)));
  CHECK(std::isinf(detail::FloatBits(f8e5m2).decode(0x7c)));
  CHECK(std::isnan(detail::FloatBits(f8e5m2fnuz).decode(0x80)));
  CHECK(detail::round_to(DType::f16, 2049) == 2048);
  CHECK(detail::round_to(DType::f16, 2051) == 2052);
  CHECK(detail::round_to(DType::f16, 65519) == 65504);
  CHECK(std::isinf(detail::round_to(DType::f16, 65520)));
  CHECK(detail::round_to(DType::bf16, 257) == 256);
}

TEST_CASE("a tensor's size is checked before it is allocated") {
  CHECK_THROWS_WITH_AS(Tensor(Type{DType::f32, {1 << 20, 1 << 20}}), doctest::Contains("over the limit"),
                       Error);
  CHECK_THROWS_WITH_AS(Tensor(Type{DType::f32, {2}}, "abc"), doctest::Contains("needs 8 bytes"), Error);
}

TEST_CASE("seeds give the same numbers everywhere") {
  Random random(1);
  CHECK(random.bits() == 5229905184355513076U);
}

TEST_CASE("strided views transpose, flip and broadcast") {
  const Numbers x = to_numbers(Tensor::of({DType::i32, {2, 3}}, {0, 1, 2, 3, 4, 5}));
  CHECK(to_tensor(strided(x, {3, 2}, {1, 3}), DType::i32) ==
        Tensor::of({DType::i32, {3, 2}}, {0, 3, 1, 4, 2, 5}));
  CHECK(to_tensor(strided(x, {2, 3}, {3, -1}, 2), DType::i32) ==
        Tensor::of({DType::i32, {2, 3}}, {2, 1, 0, 5, 4, 3}));
  CHECK(to_tensor(strided(x, {}, {}, 4), DType::i32) == Tensor::of({DType::i32, {}}, {4}));
  const Numbers column = to_numbers(Tensor::of({DType::i32, {2, 1}}, {7, 8}));
  CHECK(to_tensor(broadcast_to(column, {1, 2, 2}), DType::i32) ==
        Tensor::of({DType::i32, {1, 2, 2}}, {7, 7, 8, 8}));
}

TEST_CASE("a fingerprint ignores dead nodes and tells inputs apart") {
  Graph first;
  const NodeId a = first.input({DType::f32, {2}});
  const NodeId b = first.input({DType::f32, {2}});
  first.scalar(1, DType::f32);
  Graph second = first;
  first.output(a);
  second.output(b);
  CHECK(detail::pruned(first).size() == 2);
  CHECK(detail::fingerprint(first) == detail::fingerprint(detail::pruned(first)));
  CHECK(detail::fingerprint(first) != detail::fingerprint(second));
}

TEST_CASE("an invalid node is refused with the reason") {
  Graph graph;
  CHECK_THROWS_WITH_AS(graph.scalar(0.5, DType::i32),
                       "scalar(0.5, int32) is not valid: the dtype cannot hold the value", Error);
}
