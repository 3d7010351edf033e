// The bounds at the edges: steps, overflow, underflow and double rounding.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "isomer/impl/backends/profiles.hpp"
#include "isomer/impl/reference/agreement.hpp"
#include "isomer/impl/reference/estimate.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/ops/standard.hpp"

using namespace isomer;

namespace {

Number single(double centre, double radius = 0) { return Number::around(DType::f32, centre, radius); }

}  // namespace

TEST_CASE("exactness ends where the significand does") {
  CHECK((single(0x1p23) + single(1)).radius() == 0);
  CHECK((single(0x1p24) + single(1) - single(0x1p24)).radius() >= 1);
  CHECK((single(4095) * single(4095)).radius() == 0);
  CHECK((single(4097) * single(4097)).radius() >= 1);
  CHECK((single(3) / single(4)).radius() == 0);
  CHECK((single(6) / single(3)).radius() > 0);
}

TEST_CASE("a step inside the bounds leaves the result open") {
  const Number about_one = single(1, 1e-6);
  CHECK(less(about_one, single(1)).trust() == Trust::undetermined);
  CHECK(less(about_one, single(1.01)).trust() == Trust::sure);
  CHECK(cast(about_one, DType::i32).trust() == Trust::undetermined);
  CHECK(floor(about_one).low() <= 0);
  CHECK(floor(about_one + 0.5).radius() == 0);
  CHECK((1 / (about_one - 1)).trust() == Trust::undetermined);
  CHECK(sqrt(about_one - 1).trust() == Trust::undetermined);
  CHECK(max(single(-1, 1.5), single(0)).radius() == doctest::Approx(0.5));
  CHECK(select(Number::truth(true), single(1), single(NAN)).trust() == Trust::sure);
}

TEST_CASE("overflow is disputed, and undetermined where a wider format would hide it") {
  CHECK((single(0x1p127) * single(4)).trust() == Trust::disputed);
  CHECK(std::isinf((single(0x1p127) * single(4)).centre()));
  CHECK((single(HUGE_VAL) * single(0)).trust() == Trust::disputed);
  CHECK((single(0) * single(0x1p127)).trust() == Trust::disputed);
  CHECK((single(0x1p127) / single(6) * single(3)).trust() == Trust::disputed);
  CHECK((single(0x1p127) * single(4) - single(0x1p127) * single(4)).trust() == Trust::undetermined);
  CHECK((single(0x1p127) - single(0x1p127) + single(0x1p127)).trust() == Trust::disputed);
  CHECK((Number::of(DType::f16, 300) * Number::of(DType::f16, 300)).trust() == Trust::undetermined);
  CHECK(cosh(single(89)).trust() == Trust::sure);
  CHECK(cosh(single(90)).trust() == Trust::disputed);
  CHECK(Number::dot(DType::f32, std::vector{single(0)}, std::vector{single(0x1p127)}).trust() ==
        Trust::disputed);
  const std::vector<Number> with_nan{single(1), single(NAN)};
  CHECK(Number::dot(DType::f32, with_nan, with_nan).radius() == 0);
  CHECK(Number::dot(DType::f32, with_nan, with_nan).trust() == Trust::disputed);
}

TEST_CASE("a sort's bounds cover every order that rounding allows") {
  const std::vector<Number> lane{single(1), single(2), single(3, 2.5), single(9)};
  const Numbers x = [&] {
    Numbers result = filled({4}, {});
    std::ranges::copy(lane, result.data());
    return result;
  }();
  Graph graph;
  const NodeId input = graph.input({DType::f32, {4}});
  const auto sorted = [&](const Operator& op) {
    const NodeId id = graph.add(op, {input}, {0, false});
    return detail::evaluate_node(graph, graph[id], std::array{&x});
  };
  CHECK(sorted(ops::sort).data()[0].low() <= 0.5);
  CHECK(sorted(ops::sort).data()[3].radius() == 0);
  CHECK(sorted(ops::argsort).data()[0].trust() == Trust::undetermined);
  CHECK(sorted(ops::argsort).data()[3].trust() == Trust::sure);
}

TEST_CASE("a cast from float64 to float16 may stop at float32") {
  const double value = 0.6076492505607547;
  const Number half = cast(Number::of(DType::f64, value), DType::f16);
  CHECK(std::abs(static_cast<float>(value) - half.centre()) <= half.radius());
}

TEST_CASE("a cast from float64 to bfloat16 may round twice, where float32 makes a tie") {
  const Number twice = cast(Number::of(DType::f64, 0.36230467969887625), DType::bf16);
  CHECK(twice.high() >= 0.36328125);
  CHECK(cast(Number::of(DType::f64, 0.3623), DType::bf16).high() < 0.36328125);
}

TEST_CASE("dividing an overflowed integer by -1 may trap") {
  const Number large = Number::whole(DType::i32, 1 << 30);
  CHECK((large * large * large / large.like(-1)).trust() == Trust::undefined);
  CHECK((large / large.like(-1)).trust() == Trust::sure);
}

TEST_CASE("the logarithm of a softmax counts its largest term once, however the shift rounds") {
  const Type type{DType::f32, {1, 2}};
  Graph graph;
  graph.output(graph.add(ops::log_softmax, {graph.add(ops::log_softmax, {graph.input(type)}, {1})}, {0}));
  const Tensor result = evaluate_tensors(graph, {Tensor::of(type, {153, 229})}).front();
  CHECK(std::abs(result.real(1)) < 1e-9);
}

TEST_CASE("a flooring remainder from the quotient may be the truncating one, corrected") {
  const detail::Profiles profiles = detail::find_profiles("iree", "onnx");
  const detail::ProfileScope scope(profiles.own);
  const float a = -1.9237142F;
  const float b = 0.48251587F;
  const Type type{DType::f32, {}};
  Graph graph;
  graph.output(graph.add(ops::mod, {graph.input(type), graph.input(type)}));
  const Number rest = evaluate(graph, {Tensor::of(type, {a}), Tensor::of(type, {b})}).outputs[0].data()[0];
  CHECK(std::abs((a - (std::trunc(a / b) * b) + b) - rest.centre()) <= rest.radius());
  CHECK(rest.radius() < 1e-6);
}

TEST_CASE("in ONNX Runtime, a float16 that overflows spoils a linear resize as an infinity does") {
  const detail::Profiles profiles = detail::find_profiles("onnxruntime", "onnx");
  const detail::ProfileScope scope(profiles.own);
  const auto trust_beside = [](float other) {
    const Type type{DType::f32, {1, 2, 2}};
    Graph graph;
    const NodeId half = graph.add(ops::cast, {graph.input(type)}, {DType::f16});
    graph.output(graph.add(ops::resize_linear, {half}, {Ints{1}, false}));
    return evaluate(graph, {Tensor::of(type, {1.0F, 2.0F, 3.0F, other})}).outputs[0].data()[0].trust();
  };
  CHECK(trust_beside(500) == Trust::sure);
  CHECK(trust_beside(5e8F) == Trust::disputed);
}

TEST_CASE("in ONNX Runtime, so does a value that may be infinite") {
  const detail::Profiles profiles = detail::find_profiles("onnxruntime", "onnx");
  const detail::ProfileScope scope(profiles.own);
  const auto trust_beside = [](float other) {
    const Type type{DType::f32, {2, 1, 2}};
    Graph graph;
    const NodeId steep = graph.add(ops::atanh, {graph.add(ops::sigmoid, {graph.input(type)})});
    graph.output(graph.add(ops::resize_linear, {steep}, {Ints{1}, false}));
    return evaluate(graph, {Tensor::of(type, {1.0F, 2.0F, 3.0F, other})}).outputs[0].data()[0].trust();
  };
  CHECK(trust_beside(4) == Trust::sure);
  CHECK(trust_beside(25) == Trust::disputed);
}

TEST_CASE("an estimate reaches past a flat stretch on which all its noisy runs landed") {
  const Type type{DType::f32, {200}};
  Graph graph;
  const NodeId scaled = graph.add(ops::mul, {graph.input(type), graph.scalar(0.7, DType::f32)});
  graph.output(graph.add(ops::relu, {graph.add(ops::cos, {scaled})}));
  // One argument at a time is so large that its rounding decides the cosine.
  for (int i = 0; i < 200; ++i) {
    Tensor x(type);
    x.set_real(i, 3e9 + (i * 1e6));
    const Number y = detail::estimate(graph, {x})[0].data()[i];
    CHECK(y.radius() > 0.5);
  }
}

TEST_CASE("in JAX, a resize that may overflow along its first axis spoils the image") {
  const detail::Profiles profiles = detail::find_profiles("xla", "jax");
  const detail::ProfileScope scope(profiles.own);
  const auto trust_far_from = [](double other) {
    Tensor image(Type{DType::f32, {1, 1, 8, 8}});
    image.set_real(63, other);
    Graph graph;
    graph.output(graph.add(ops::resize_cubic, {graph.input(image.type())}, {Ints{9, 9}, false}));
    return evaluate(graph, {image}).outputs[0].data()[0].trust();
  };
  CHECK(trust_far_from(1e30) == Trust::sure);
  CHECK(trust_far_from(3e38) == Trust::disputed);
}

TEST_CASE("in oneDNN, exp may be flushed to zero just above the subnormals, and no higher") {
  CHECK(exp(Number::of(DType::f32, -87)).low() > 0);
  const detail::Profiles profiles = detail::find_profiles("torchjit", "torch");
  const detail::ProfileScope scope(profiles.own);
  CHECK(exp(Number::of(DType::f32, -87)).low() <= 0);
  CHECK(exp(Number::of(DType::f32, -86)).low() > 0);
}

TEST_CASE("in OpenVINO, x * clip(x + 3, 0, 6) may be six times a hard swish, but other products stay exact") {
  const detail::Profiles profiles = detail::find_profiles("openvino", "onnx");
  const detail::ProfileScope scope(profiles.own);
  const auto product = [](double value, bool gates_itself) {
    Graph graph;
    const NodeId x = graph.scalar(value, DType::f32);
    const NodeId other = gates_itself ? x : graph.add(ops::neg, {x});
    const NodeId shifted = graph.add(ops::add, {other, graph.scalar(3, DType::f32)});
    const NodeId gate =
        graph.add(ops::clip, {shifted, graph.scalar(0, DType::f32), graph.scalar(6, DType::f32)});
    graph.output(graph.add(ops::mul, {gate, x}));
    return *evaluate(graph, {}).outputs[0].data();
  };
  for (int sixteenths = -64; sixteenths <= 64; ++sixteenths) {
    const float x = static_cast<float>(sixteenths) / 16;
    const Number y = product(x, true);
    for (const float fused :
         {x * std::clamp(x + 3, 0.0F, 6.0F) * (1.0F / 6), x * std::clamp((x / 6) + 0.5F, 0.0F, 1.0F)})
      CHECK(std::abs((6 * fused) - y.centre()) <= y.radius());
    CHECK(y.radius() < 1e-5);
    CHECK(product(x, false).radius() == 0);
  }
}
