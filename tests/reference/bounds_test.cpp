// The error model against real arithmetic: every legal way to compute a result lands inside its bounds, and a
// modest error does not.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "isomer/impl/reference/agreement.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/impl/reference/integer_kernels.hpp"
#include "isomer/ops/standard.hpp"

using namespace isomer;

namespace {

using Reals = std::vector<double>;

/// Arithmetic in one format. Rounding a double's sum, product, quotient or root gives the narrower format's
/// own.
struct Machine {
  DType format;
  bool flushes;

  double round(double x) const {
    const double rounded = detail::round_to(format, x);
    return flushes && std::abs(rounded) < detail::power_of_two(detail::facts(format).min_exponent) ? 0
                                                                                                   : rounded;
  }
  double add(double a, double b) const { return round(a + b); }
  double mul(double a, double b) const { return round(a * b); }
  double div(double a, double b) const { return round(a / b); }
  double fma(double a, double b, double c) const { return round(std::fma(a, b, c)); }
  double exp(double x) const { return round(std::exp(x)); }

  /// In one of several orders: ascending, shuffled, pairwise or a random tree.
  double sum(Reals terms, Random& random) const {
    const std::int64_t order = random.below(4);
    order == 0 ? void(std::ranges::sort(terms, std::greater{})) : random.shuffle(terms);
    while (terms.size() > 1) {
      const double last = terms.back();
      terms.pop_back();
      double& other = order == 3 ? terms[static_cast<std::size_t>(random.below(terms.size()))] : terms.back();
      other = add(other, last);
      if (order == 2) std::rotate(terms.begin(), terms.end() - 1, terms.end());
    }
    return terms[0];
  }

  double dot(const Reals& a, const Reals& b, Random& random) const {
    Reals products;
    double fused = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      products.push_back(mul(a[i], b[i]));
      fused = fma(a[i], b[i], fused);
    }
    return random.chance(0.3) ? fused : sum(products, random);
  }

  Reals scaled(Reals x, double factor) const {
    for (double& value : x) value = mul(value, factor);
    return x;
  }
};

/// One random case: a dtype, a machine that may work in it, and a graph to build.
struct Trial {
  Random random;
  DType dtype = random.pick({DType::f16, DType::bf16, DType::f32, DType::f64});
  Machine machine{dtype < DType::f32 && random.chance(0.3) ? DType::f32 : dtype, random.chance(0.3)};
  std::int64_t count = random.pick({2, 2, 3, 3, 5, 8, 17, 60});
  Graph graph = {};
  Tensors inputs = {};

  /// Ordinary, positive, offset, of mixed magnitudes, tiny, or small and dyadic.
  Reals values(std::int64_t size) {
    const std::int64_t kind = random.below(6);
    Reals result(static_cast<std::size_t>(size));
    for (double& x : result) {
      x = (4 * random.fraction()) - 2;
      if (kind == 1) x = std::abs(x);
      if (kind == 2) x = 5 + (x / 4);
      if (kind == 3) x = std::ldexp(x, static_cast<int>(random.between(-12, 3)));
      if (kind == 4) x = std::ldexp(x, (detail::facts(dtype).min_exponent / (size % 2 == 0 ? 1 : 2)) + 1);
      if (kind == 5) x = std::round(x * 4) / 4;
      x = detail::round_to(dtype, x);
    }
    return result;
  }

  NodeId input(const Reals& x) { return input(x, {x.size()}); }
  NodeId input(const Reals& x, const Shape& shape) {
    inputs.push_back(Tensor::of({dtype, shape}, x));
    return graph.input(inputs.back().type());
  }

  Number first_of(NodeId node) const {
    Graph whole = graph;
    whole.output(node);
    return evaluate(whole, inputs).outputs[0].data()[0];
  }
};

/// The node to check, and the machine's result for its first element.
struct Outcome {
  NodeId node;
  double value;
};

/// `planted` is a relative error that the bounds must expose in most float32 trials.
void check_kernel(Outcome (*kernel)(Trial&), double planted) {
  constexpr int trials = 1500;
  int compared = 0;
  int singles = 0;
  int exposed = 0;
  for (int seed = 0; seed < trials; ++seed) {
    Trial trial{Random(static_cast<std::uint64_t>(seed))};
    const Outcome outcome = kernel(trial);
    const Number expected = trial.first_of(outcome.node);
    if (expected.trust() != Trust::sure) continue;
    ++compared;
    const double value = Machine{trial.dtype, trial.machine.flushes}.round(outcome.value);
    INFO(detail::cat("seed ", seed, ' ', trial.dtype, ": ", value, " for ", expected.centre(), " +- ",
                     expected.radius()));
    REQUIRE(detail::within(expected.centre(), expected.radius(), value));
    if (trial.dtype != DType::f32 || std::abs(value) < 1e-12) continue;
    ++singles;
    if (!detail::within(expected.centre(), expected.radius(), value * (1 + planted))) ++exposed;
  }
  CHECK(compared > trials * 3 / 4);
  CHECK(exposed > singles * 3 / 4);
}

double variance_on(const Machine& m, const Reals& x, double& mean, Random& random) {
  const auto count = static_cast<double>(x.size());
  mean = m.div(m.sum(x, random), count);
  if (random.chance(0.33)) return m.add(m.div(m.dot(x, x, random), count), -m.mul(mean, mean));
  if (random.chance(0.5)) {
    Reals deviations = x;
    for (double& value : deviations) value = m.add(value, -mean);
    return m.div(m.dot(deviations, deviations, random), count);
  }
  mean = 0;
  double squares = 0;
  for (double seen = 1; const double value : x) {
    const double delta = m.add(value, -mean);
    mean = m.add(mean, m.div(delta, seen++));
    squares = m.add(squares, m.mul(delta, m.add(value, -mean)));
  }
  return m.div(squares, count);
}

}  // namespace

TEST_CASE("a sum, in any order") {
  check_kernel(
      [](Trial& t) {
        const Reals x = t.values(t.count);
        return Outcome{t.graph.add(ops::reduce_sum, {t.input(x)}, {Ints{0}, false}),
                       t.machine.sum(x, t.random)};
      },
      2e-5);
}

TEST_CASE("a mean, by division or by the reciprocal") {
  check_kernel(
      [](Trial& t) {
        const Reals x = t.values(t.count);
        const Machine& m = t.machine;
        const double sum = m.sum(x, t.random);
        const auto count = static_cast<double>(t.count);
        return Outcome{t.graph.add(ops::reduce_mean, {t.input(x)}, {Ints{0}, false}),
                       t.random.chance(0.5) ? m.div(sum, count) : m.mul(sum, m.div(1, count))};
      },
      2e-5);
}

TEST_CASE("a product, in any order") {
  check_kernel(
      [](Trial& t) {
        Reals x = t.values(std::min<std::int64_t>(t.count, 8));
        const NodeId node = t.graph.add(ops::reduce_prod, {t.input(x)}, {Ints{0}, false});
        t.random.shuffle(x);
        double product = 1;
        for (const double value : x) product = t.machine.mul(product, value);
        return Outcome{node, product};
      },
      2e-6);
}

TEST_CASE("an inner product and a scale, fused or distributed") {
  check_kernel(
      [](Trial& t) {
        const Reals a = t.values(t.count);
        const Reals b = t.values(t.count);
        const Reals scale = t.values(1);
        const Machine& m = t.machine;
        const NodeId product = t.graph.add(ops::matmul, {t.input(a), t.input(b)});
        // Scaling first could underflow where the graph does not, which no bound on the graph foresees.
        const bool distributes = t.random.chance(0.5) && std::ranges::all_of(a, [&](double x) {
                                   return std::abs(x * scale[0]) > 1e-4;
                                 });
        return Outcome{
            t.graph.add(ops::mul, {product, t.input(scale)}),
            distributes ? m.dot(m.scaled(a, scale[0]), b, t.random) : m.mul(m.dot(a, b, t.random), scale[0])};
      },
      2e-5);
}

TEST_CASE("an exact sum times a factor that makes its terms inexact") {
  check_kernel(
      [](Trial& t) {
        Reals x(static_cast<std::size_t>(t.count));
        for (double& value : x) value = static_cast<double>(t.random.between(1, 3));
        const Reals scale{detail::round_to(t.dtype, 1 + t.random.fraction())};
        const NodeId sum = t.graph.add(ops::reduce_sum, {t.input(x)}, {Ints{0}, false});
        return Outcome{t.graph.add(ops::mul, {sum, t.input(scale)}),
                       t.machine.sum(t.machine.scaled(x, scale[0]), t.random)};
      },
      5e-6);
}

TEST_CASE("an exact product, regrouped with a factor that rounds") {
  check_kernel(
      [](Trial& t) {
        const auto a = static_cast<double>(t.random.between(3, 15));
        const auto b = static_cast<double>(t.random.between(3, 15));
        const double c = detail::round_to(t.dtype, 1 + t.random.fraction());
        const NodeId exact = t.graph.add(ops::mul, {t.input({a}), t.input({b})});
        return Outcome{t.graph.add(ops::mul, {exact, t.input({c})}), t.machine.mul(a, t.machine.mul(b, c))};
      },
      5e-7);
}

TEST_CASE("an exact matrix product, with a factor that rounds folded into its weight") {
  check_kernel(
      [](Trial& t) {
        const auto a = static_cast<double>(t.random.between(3, 15));
        const auto b = static_cast<double>(t.random.between(3, 15));
        const double c = detail::round_to(t.dtype, 1 + t.random.fraction());
        const NodeId exact = t.graph.add(ops::matmul, {t.input({a}), t.input({b})});
        return Outcome{t.graph.add(ops::mul, {exact, t.input({c})}), t.machine.mul(a, t.machine.mul(b, c))};
      },
      5e-7);
}

TEST_CASE("a variance, by two passes, by Welford's updates or from the raw moments") {
  check_kernel(
      [](Trial& t) {
        const Reals x = t.values(t.count);
        double mean = 0;
        return Outcome{t.graph.add(ops::variance, {t.input(x)}, {Ints{0}, false, 0}),
                       variance_on(t.machine, x, mean, t.random)};
      },
      1e-4);
}

TEST_CASE("a layer norm, as written or folded into a scale and a shift") {
  check_kernel(
      [](Trial& t) {
        const Reals x = t.values(t.count);
        const Reals scale = t.values(t.count);
        const Reals bias = t.values(t.count);
        const Machine& m = t.machine;
        double mean = 0;
        const double factor = m.div(1, m.round(std::sqrt(m.add(variance_on(m, x, mean, t.random), 0.125))));
        const double slope = m.mul(factor, scale[0]);
        return Outcome{t.graph.add(ops::layer_norm, {t.input(x), t.input(scale), t.input(bias)}, {0, 0.125}),
                       t.random.chance(0.5)
                           ? m.add(m.mul(m.mul(m.add(x[0], -mean), factor), scale[0]), bias[0])
                           : m.fma(x[0], slope, m.add(bias[0], -m.mul(mean, slope)))};
      },
      1e-4);
}

TEST_CASE("a batch norm, folded into the convolution before it") {
  check_kernel(
      [](Trial& t) {
        Reals x = t.values(t.count);
        Reals weight = t.values(t.count);
        for (double& value : weight) value = std::abs(value) < 0.01 ? 1 : value;
        const Reals scale{detail::round_to(t.dtype, 0.5 + t.random.fraction())};
        const Reals bias = t.values(1);
        const Reals mean = t.values(1);
        const Reals variance{std::abs(t.values(1)[0])};
        const Machine& m = t.machine;
        const NodeId conv =
            t.graph.add(ops::conv, {t.input(x, {1, 1, t.count}), t.input(weight, {1, 1, t.count})},
                        {Ints{1}, Ints{0}, Ints{0}, Ints{1}, 1});
        const NodeId node =
            t.graph.add(ops::batch_norm,
                        {conv, t.input(scale), t.input(bias), t.input(mean), t.input(variance)}, {0.125});
        const double slope = m.div(scale[0], m.round(std::sqrt(m.add(variance[0], 0.125))));
        weight = m.scaled(weight, slope);
        weight.insert(weight.begin(), m.add(bias[0], -m.mul(mean[0], slope)));
        x.insert(x.begin(), 1);
        return Outcome{node, m.dot(x, weight, t.random)};
      },
      3e-5);
}

TEST_CASE("a softmax, plain, shifted or online") {
  check_kernel(
      [](Trial& t) {
        const Reals x = t.values(t.count);
        const Machine& m = t.machine;
        const NodeId node = t.graph.add(ops::softmax, {t.input(x)}, {0});
        const bool online = t.random.chance(0.4);
        const bool may_skip_shift = std::ranges::all_of(x, [](double value) { return std::abs(value) < 6; });
        double shift = online ? x[0] : std::ranges::max(x) * (may_skip_shift && t.random.chance(0.5) ? 0 : 1);
        double sum = 0;
        for (const double value : x) {
          if (online && value > shift) sum = m.mul(sum, m.exp(m.add(shift, -value))), shift = value;
          sum = m.add(sum, m.exp(m.add(value, -shift)));
        }
        return Outcome{node, m.mul(m.exp(m.add(x[0], -shift)), m.div(1, sum))};
      },
      2e-5);
}

TEST_CASE("a power, by multiplying or through the logarithm") {
  static constexpr detail::Allowance by_logarithm[] = {
      {.function = "pow", .dtypes = dtypes::floats, .other_way = detail::through_logarithm}};
  const detail::ProfileScope scope(by_logarithm);
  check_kernel(
      [](Trial& t) {
        const Reals x = t.values(1);
        const Machine& m = t.machine;
        const Machine library{std::max(t.dtype, DType::f32), false};
        return Outcome{
            t.graph.add(ops::pow, {t.input(x), t.graph.scalar(3, t.dtype)}),
            t.random.chance(0.5)
                ? m.mul(m.mul(x[0], x[0]), x[0])
                : std::copysign(library.exp(library.mul(3, library.round(std::log(std::abs(x[0]))))), x[0])};
      },
      3e-6);
}

TEST_CASE("a linear resize with float32 coordinates") {
  check_kernel(
      [](Trial& t) {
        const Reals x = t.values(t.count);
        const Machine& m = t.machine;
        const std::int64_t size = t.random.between(1, 3 * t.count);
        const std::int64_t at = t.random.below(size);
        const NodeId resized =
            t.graph.add(ops::resize_linear, {t.input(x, {1, 1, t.count})}, {Ints{size}, false});
        const float scale = static_cast<float>(size) / static_cast<float>(t.count);
        const float coordinate = std::max(((static_cast<float>(at) + 0.5F) / scale) - 0.5F, 0.0F);
        const auto left = static_cast<std::size_t>(coordinate);
        const double step = m.add(x[std::min(left + 1, x.size() - 1)], -x[left]);
        return Outcome{t.graph.add(ops::slice, {resized}, {2, at, at + 1, 1}),
                       m.add(x[left], m.mul(m.round(coordinate - std::floor(coordinate)), step))};
      },
      1e-4);
}

TEST_CASE("a running mean may round where the sum is exact, but may not lose a term") {
  for (const std::size_t count : {3U, 4U, 5U, 12U, 100U, 1024U, 8193U}) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      Trial t{.random = Random(seed), .dtype = DType::f32};
      Reals x(count);
      float running = 0;
      for (float seen = 0; double& term : x) {
        term = static_cast<double>(t.random.between(seed % 2 == 0 ? -2 : 0, 2));
        running += (static_cast<float>(term) - running) / ++seen;
      }
      const Number mean = t.first_of(t.graph.add(ops::reduce_mean, {t.input(x)}, {Ints{0}, false}));
      CHECK(std::abs(running - mean.centre()) <= mean.radius());
      CHECK(mean.radius() < 0.5 / static_cast<double>(count));
    }
  }
}

TEST_CASE("small dyadic numbers stay exact over 32,769 rows") {
  Trial t{.random = Random(1), .dtype = DType::f32};
  constexpr std::int64_t rows = 32'769;
  Reals matrix(rows * 2);
  for (double& x : matrix) x = static_cast<double>(t.random.between(-2, 2)) / 2;
  const NodeId product = t.graph.add(ops::matmul, {t.input(matrix, {rows, 2}), t.input({1, -2})});
  const Number sum =
      t.first_of(t.graph.add(ops::reduce_sum, {t.graph.add(ops::mul, {product, product})}, {Ints{0}, false}));
  CHECK(sum.centre() > rows);
  CHECK(sum.radius() == 0);
}

TEST_CASE("an integer kernel may lie in either branch, but not before a concat") {
  Graph graph;
  const NodeId scale = graph.scalar(0.5, DType::f32);
  const NodeId zero = graph.scalar(0, DType::u8);
  const NodeId real = graph.add(ops::dequantize, {graph.input({DType::u8, {1}}), scale, zero}, {0, 0});
  const NodeId square = graph.add(ops::mul, {real, real});
  const auto may_round_otherwise = [&](NodeId first, NodeId second) {
    const NodeId chosen = graph.add(ops::if_else, {first, second, graph.scalar(0, DType::boolean)});
    const NodeId stored = graph.add(ops::quantize, {chosen, scale, zero}, {0, 0});
    return detail::may_end_integer_kernel(graph, graph[stored]);
  };
  CHECK(may_round_otherwise(square, real));
  CHECK(may_round_otherwise(real, square));
  CHECK_FALSE(may_round_otherwise(real, real));
  const NodeId joined = graph.add(ops::concat, {square, square}, {0});
  CHECK_FALSE(may_round_otherwise(joined, joined));
}

TEST_CASE("an integer kernel may be one step off, and a lone quantisation or a move none") {
  const auto is_allowed = [](const Operator* between, double error, bool moves_first = false) {
    Graph graph;
    const NodeId scale = graph.scalar(0.5, DType::f32);
    const NodeId zero = graph.scalar(0, DType::u8);
    NodeId real = graph.add(ops::dequantize, {graph.input({DType::u8, {1}}), scale, zero}, {0, 0});
    if (moves_first) real = graph.add(ops::flip, {real}, {0});
    if (between == &ops::add) real = graph.add(ops::add, {real, real});
    if (between == &ops::flip) real = graph.add(ops::flip, {real}, {0});
    graph.output(graph.add(ops::quantize, {real, scale, zero}, {0, 0}));
    const Evaluation expected = evaluate(graph, {Tensor::of({DType::u8, {1}}, {10})});
    const Tensor actual = Tensor::of({DType::u8, {1}}, {(between == &ops::add ? 20 : 10) + error});
    return !detail::compare(graph, expected.outputs, {actual}).is_wrong();
  };
  for (const double error : {-2, -1, 0, 1, 2}) {
    CHECK(is_allowed(&ops::add, error) == (std::abs(error) <= 1));
    CHECK(is_allowed(&ops::add, error, true) == (std::abs(error) <= 1));
    CHECK(is_allowed(&ops::flip, error) == (error == 0));
    CHECK(is_allowed(&ops::flip, error, true) == (error == 0));
    CHECK(is_allowed(nullptr, error) == (error == 0));
  }
}
