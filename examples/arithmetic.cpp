// The saturation core alone, on a small language of integers: simplify a term, and say how.
#include <bit>
#include <cstdint>
#include <cstdio>
#include <isomer/egraph.hpp>
#include <optional>
#include <span>
#include <string>

namespace {

// An operator has a name, a number of operands and a number of attributes.
using Op = isomer::Symbol<std::int64_t>;
using Pattern = isomer::Pattern<Op>;

constexpr Op add{"add", 2}, mul{"mul", 2}, shift{"shift", 1, 1}, number{"number", 0, 1}, width{"width"};

constexpr Pattern operator+(const Pattern& a, const Pattern& b) { return add(a, b); }
constexpr Pattern operator*(const Pattern& a, const Pattern& b) { return mul(a, b); }

// An analysis gives each class of equal terms a fact: here its value, if that is known.
struct FoldConstants {
  using Data = std::optional<std::int64_t>;

  static Data make(const Op& op, std::span<const Data> operands, std::span<const std::int64_t> attributes) {
    if (&op == &number) return attributes[0];
    if (operands.size() != 2 || !operands[0] || !operands[1]) return std::nullopt;
    return &op == &add ? *operands[0] + *operands[1] : *operands[0] * *operands[1];
  }
  static Data join(const Data& a, const Data& b) { return a ? a : b; }
  static void modify(isomer::EGraph<Op, FoldConstants>& graph, isomer::Id id) {
    if (const Data value = graph.data(id)) graph.merge(id, graph.add(number, {}, {*value}));
  }
};

constexpr auto x = isomer::variable<Op>("x"), y = isomer::variable<Op>("y"), z = isomer::variable<Op>("z");
constexpr auto n = isomer::attribute_variable<Op>("n");

// A function declines a match by returning nothing.
constexpr auto exact_log2 = isomer::function<Op>("exact_log2", [](std::int64_t value) -> std::optional<int> {
  const auto bits = static_cast<std::uint64_t>(value);
  return std::has_single_bit(bits) ? std::optional(std::countr_zero(bits)) : std::nullopt;
});

constexpr auto commute = isomer::rule("commute", x* y).to(y * x);
constexpr auto distribute = isomer::rule("distribute", x*(y + z)).both_ways(x * y + x * z);
constexpr auto to_shift = isomer::rule("to-shift", x* number(n)).when(n > 1).to(shift(x, exact_log2(n)));

}  // namespace

int main() {
  const auto start = isomer::to_term(width() * number(3) + number(5) * width());

  isomer::EGraph<Op, FoldConstants> graph;
  graph.enable_explanations();
  const isomer::Id root = graph.add(start).front();
  const isomer::RunReport report = isomer::saturate(graph, isomer::rule_set<commute, distribute, to_shift>());
  const auto best = isomer::Extractor(graph).term(root);

  std::printf("%s = %s\n", to_string(start).c_str(), to_string(best).c_str());
  std::printf("%s after %d iterations, with %zu nodes\n", std::string(to_string(report.stop_reason)).c_str(),
              report.iterations, report.nodes);
  const auto steps = isomer::explain(graph, start, best).value();
  for (const auto& step : steps) {
    std::printf("  %s\n", step.rule != nullptr ? to_string(*step.rule).c_str() : "constant folding");
  }
  return to_string(best) == "shift(width, 3)" ? 0 : 1;
}
