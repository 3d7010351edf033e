// The strict bounds hold what a good maths library gives, and little more.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/backends/profiles.hpp"
#include "tests/reference/probes.hpp"

using namespace isomer;

namespace {

struct Swept {
  Tensor arguments;
  Numbers expected;
};

Swept swept(const probes::Probe& probe, DType dtype) {
  const probes::Sweep sweep({&probe, 1}, dtype);
  return {sweep.inputs[0], evaluate(sweep.graph, sweep.inputs).outputs[0]};
}

/// Of the arguments in a sweep of the named function, how many `kernel` gets wrong.
template <std::floating_point Real>
int misses(const std::string& name, Real (*kernel)(Real)) {
  const std::vector<probes::Probe> all = probes::functions();
  const auto [x, expected] =
      swept(*std::ranges::find(all, name, &probes::Probe::name), detail::dtype_for<Real>());
  int count = 0;
  for (std::int64_t i = 0; const Number& y : flat(expected)) {
    const double value = kernel(static_cast<Real>(x.real(i++)));
    count += y.trust() == Trust::sure && !(std::abs(value - y.centre()) <= y.radius()) ? 1 : 0;
  }
  return count;
}

/// Computed in long double and rounded once.
template <std::floating_point Real>
void check_good_kernels() {
  using Wide = long double;
#define GOOD(name, formula)                                       \
  CHECK_MESSAGE(misses<Real>(name,                                \
                             [](Real given) {                     \
                               const Wide x = given;              \
                               return static_cast<Real>(formula); \
                             }) == 0,                             \
                name)
  GOOD("exp", std::exp(x));
  GOOD("log", std::log(x));
  GOOD("log2", std::log2(x));
  GOOD("rsqrt", 1 / std::sqrt(x));
  GOOD("sin", std::sin(x));
  GOOD("cos", std::cos(x));
  GOOD("tan", std::tan(x));
  GOOD("asin", std::asin(x));
  GOOD("acos", std::acos(x));
  GOOD("atan", std::atan(x));
  GOOD("sinh", std::sinh(x));
  GOOD("cosh", std::cosh(x));
  GOOD("tanh", std::tanh(x));
  GOOD("asinh", std::asinh(x));
  GOOD("acosh", std::acosh(x));
  GOOD("atanh", std::atanh(x));
  GOOD("erf", std::erf(x));
  GOOD("sigmoid",
       (1 + std::tanh(x / 2)) / 2 > 0.1L ? (1 + std::tanh(x / 2)) / 2 : std::exp(x) / (1 + std::exp(x)));
  GOOD("silu", x / (1 + std::exp(-x)));
  GOOD("softplus", x > 100 ? x : std::log1p(std::exp(x)));
  GOOD("elu", x > 0 ? x : std::expm1(x));
  GOOD("hard_swish", x * std::clamp<Wide>(x + 3, 0, 6) / 6);
  GOOD("gelu", x / 2 * std::erfc(-x * std::sqrt(0.5L)));
  GOOD("pow_1.5", x * std::sqrt(x));
#undef GOOD
}

template <std::floating_point Real>
void check_flawed_kernels() {
#define FLAWED(name, formula) \
  CHECK_MESSAGE(misses<Real>(name, [](Real x) -> Real { return formula; }) > 20, #formula)
  FLAWED("softplus", x > 40 ? x : std::log(1 + std::exp(x)));
  FLAWED("softplus", x > 10 ? x : std::log1p(std::exp(x)));
  FLAWED("elu", x > 0 ? x : std::exp(x) - 1);
  FLAWED("sigmoid", (1 + std::tanh(x / 2)) / 2);
  FLAWED("sigmoid", 1 / (1 + std::exp(-std::max<Real>(x, -18))));
  FLAWED("tanh", 1 - (2 / (std::exp(2 * x) + 1)));
  FLAWED("sinh", std::abs(x) > 9 ? std::sinh(x) : (std::exp(x) - std::exp(-x)) / 2);
  FLAWED("asinh", std::abs(x) > 1 ? std::asinh(x) : std::log(x + std::sqrt((x * x) + 1)));
  FLAWED("acosh", x > 2 ? std::acosh(x) : std::log(x + std::sqrt((x * x) - 1)));
  FLAWED("atanh", std::log((1 + x) / (1 - x)) / 2);
  FLAWED("acos", (std::numbers::pi_v<Real> / 2) - std::asin(x));
  FLAWED("cos", std::abs(x) > 100 ? std::cos(x) : std::sin(x + (std::numbers::pi_v<Real> / 2)));
  FLAWED("sin", std::abs(x) > 100 ? std::sin(x) : std::sin(std::fmod(x, 2 * std::numbers::pi_v<Real>)));
  FLAWED("exp", std::exp2(x * std::numbers::log2e_v<Real>));
  FLAWED("erf", 1 - std::erfc(x));
  FLAWED("gelu", x / 2 * (1 + std::erf(x / std::numbers::sqrt2_v<Real>)));
  FLAWED("pow_1.5", std::exp(Real(1.5) * std::log(x)));
#undef FLAWED
}

Number only_result(const Operator& op, const Tensors& inputs, const std::vector<Attribute>& attributes = {}) {
  Graph graph;
  std::vector<NodeId> operands;
  for (const Tensor& input : inputs) operands.push_back(graph.input(input.type()));
  graph.output(graph.add(op, operands, attributes));
  return *evaluate(graph, inputs).outputs[0].data();
}

Tensor matrix(double value) { return Tensor::of({DType::f32, {1, 1}}, {value}); }

bool is_exactly(const Number& x, double value) {
  return x.trust() == Trust::sure && x.centre() == value && x.radius() == 0;
}

}  // namespace

TEST_CASE("an error of 30 roundings of the result is seen all over each function's domain") {
  for (const DType dtype : {DType::f32, DType::f64}) {
    const detail::DTypeFacts& format = detail::facts(dtype);
    for (const probes::Probe& probe : probes::functions()) {
      const auto [x, expected] = swept(probe, dtype);
      int tight = 0;
      for (std::int64_t i = 0; const Number& y : flat(expected)) {
        const double at = x.real(i++);
        const double size = std::abs(y.centre());
        // Near the ends of the range, flushing and overflow have their say.
        if (!(size > detail::power_of_two(format.min_exponent + 16) && size < format.largest / 0x1p20))
          continue;
        if (std::abs(at) > format.largest / 0x1p20 ||
            std::abs(at) < detail::power_of_two(format.min_exponent + 20))
          continue;
        // This one is defined as a sum, which cancels.
        if (probe.name.starts_with("hard_sigmoid") && at < 0) continue;
        // A whole power may be a chain of that many multiplications.
        if (probe.name == "pow_of_3" && std::abs(at) > 10 && at == std::trunc(at)) continue;
        INFO(detail::cat(probe.name, ' ', dtype, " at ", at, ": ", y.centre(), " +- ", y.radius()));
        REQUIRE(y.trust() == Trust::sure);
        REQUIRE(y.radius() < 29 * detail::power_of_two(-format.digits) * size);
        ++tight;
      }
      CHECK_MESSAGE(tight > 500, probe.name);
    }
  }
}

TEST_CASE("a good maths library is inside the strict bounds") {
  check_good_kernels<float>();
  check_good_kernels<double>();
}

TEST_CASE("the classic flaws of kernels are outside them") {
  check_flawed_kernels<float>();
  check_flawed_kernels<double>();
}

TEST_CASE("the tails of 16-bit functions are tight too") {
  CHECK(sigmoid(Number::of(DType::f16, -7)).radius() < 1e-6);
  CHECK(asinh(Number::of(DType::bf16, 0.01)).radius() < 1e-4);
}

TEST_CASE("a saturated hard_sigmoid may be 6 times a rounded sixth, if a sum is fused with it") {
  const auto at = [](double x, double alpha) -> Number {
    Graph graph;
    const Tensor input = Tensor::of({DType::f32, {1}}, std::vector{x});
    graph.output(graph.add(ops::hard_sigmoid, {graph.input(input.type())}, {alpha, 0.5}));
    return flat(evaluate(graph, Tensors{input}).outputs[0])[0];
  };
  const Number excess = at(3.25, 1.0F / 6) - 1;
  CHECK(excess.high() >= std::fma(6.0F, 1.0F / 6, -1.0F));
  CHECK(excess.radius() < 2e-7);
  CHECK(at(-3.25, 1.0F / 6).radius() == 0);
  CHECK(at(3.25, 0.25).radius() == 0);
}

TEST_CASE("a function that turns within its argument's bounds reaches its least value") {
  const Number wide = Number::around(DType::f32, -1.4, 1.5);
  CHECK(cosh(wide).low() <= 1);
  CHECK(detail::hard_swish_of(Number::around(DType::f32, -3, 3)).low() <= -0.375);
  CHECK(tan(Number::around(DType::f32, 1.57, 0.01)).trust() == Trust::undetermined);
  CHECK(tan(Number::around(DType::f32, 1.5, 0.01)).trust() == Trust::sure);
}

TEST_CASE("floor division and remainders of exact operands are exact, where the format says so") {
  const Tensors operands{matrix(2), matrix(0.2)};
  CHECK(is_exactly(only_result(ops::floor_div, operands), 9));
  CHECK(is_exactly(only_result(ops::floor_div, {matrix(-1e-30), matrix(1e20)}), -1));
  CHECK(is_exactly(only_result(ops::fmod, operands), std::fmod(2.0F, 0.2F)));
  for (const auto& [model, is_exact] :
       {std::pair("torch", true), {"jax", true}, {"onnx", false}, {"tensorflow", false}}) {
    const detail::Profiles profiles = detail::find_profiles("strict", model);
    const detail::ProfileScope scope(profiles.own);
    CHECK((only_result(ops::floor_div, operands).high() < 10) == is_exact);
  }
}

TEST_CASE("a product ignores its bias when beta is 0, where the format says so") {
  const auto product = [](double bias) {
    return only_result(ops::gemm, {matrix(5), matrix(6), matrix(bias)}, {1.0, 0.0, false, false});
  };
  CHECK(is_exactly(product(NAN), 30));
  const detail::Profiles profiles = detail::find_profiles("strict", "onnx");
  const detail::ProfileScope scope(profiles.own);
  CHECK(product(NAN).trust() == Trust::undetermined);
  CHECK(is_exactly(product(7), 30));
}
