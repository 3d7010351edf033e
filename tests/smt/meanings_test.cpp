// A wrong entry in the tables of meanings could prove a false rule, so each is held against the reference.
#include "isomer/impl/smt/meanings.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "isomer/dsl/words.hpp"
#include "isomer/impl/smt/trials.hpp"

using namespace isomer;
using namespace isomer::detail;
using namespace isomer::detail::smt;

namespace {

/// Works out a term with no unknowns in it, giving each Head the meaning that the axioms are about.
class Calculator {
 public:
  explicit Calculator(const Tensors& inputs) : inputs_(&inputs) {}

  static double real(const z3::expr& value) { return Z3_get_numeral_double(value.ctx(), value); }

  static std::int64_t whole(const z3::expr& value, DType dtype) {
    if (value.is_bool()) return value.is_true() ? 1 : 0;
    return value.is_int() ? value.get_numeral_int64()
                          : wrap_to(dtype, static_cast<std::int64_t>(value.get_numeral_uint64()));
  }

  z3::expr value(const z3::expr& term) {
    const Label label = label_of(term);
    if (label.is_fold()) return folded(term, label);
    if (label.head == Head::when) return value(term.arg(value(term.arg(0) < term.arg(1)).is_true() ? 2 : 3));
    if (term.is_ite()) return value(term.arg(value(term.arg(0)).is_true() ? 1 : 2));
    Terms arguments = arguments_of(term);
    for (z3::expr& argument : arguments) argument = value(argument);
    if (label.head == Head::builtin) return with_arguments(term, arguments).simplify();
    const z3::expr& x = arguments.at(0);
    const auto number = [&](double result) { return Element::of(term.ctx(), label.dtype, result).term; };
    if (label.head == Head::read) {
      const Tensor& tensor = inputs_->at(static_cast<std::size_t>(label.extra));
      for (int axis = 0; const Int size : tensor.shape())
        REQUIRE(std::uint64_t(arguments.at(std::size_t(++axis)).get_numeral_int64()) < size.identity());
      return number(tensor.real(x.get_numeral_int64()));
    }
    if (label.head == Head::position) return term.ctx().int_val(whole(x, DType::i64));
    if (label.head == Head::count || label.head == Head::real_of)
      return number(static_cast<double>(whole(x, DType::i64)));
    if (label.head != Head::function) return number(of_real(label, real(x)));
    if (arguments.size() > 1) throw Undecided{"an unknown function"};
    return number(is_float(label.dtype)
                      ? -1e9
                      : static_cast<double>(lowest_integer(label.dtype)));  // A max pool's padding.
  }

 private:
  static double of_real(const Label& label, double x) {
    // clang-format off
    switch (label.head) {
      case Head::rounded: return round_to(static_cast<DType>(label.extra), x);
      case Head::inverse: return 1 / x;
      case Head::sqrt: return std::sqrt(x);
      case Head::exp: return std::exp(x);
      case Head::log: return std::log(x);
      case Head::sin: return std::sin(x);
      case Head::cos: return std::cos(x);
      case Head::erf: return std::erf(x);
      case Head::floor: return std::floor(x);
      case Head::round: return std::nearbyint(x);
      default: return x;
    }
    // clang-format on
  }

  z3::expr folded(const z3::expr& fold, const Label& label) {
    z3::context& context = fold.ctx();
    std::vector<Element> lane;
    for (int k = 0, length = value(fold.arg(1)).get_numeral_int(); k < length; ++k)
      lane.push_back({value(substituted(fold.arg(2), {fold.arg(0)}, {context.int_val(k)})), label.dtype});
    if (label.head == Head::sum || label.head == Head::product) {
      Element total = Element::of(context, label.dtype, label.head == Head::sum ? 0 : 1);
      for (const Element& x : lane) total = label.head == Head::sum ? total + x : total * x;
      return total.term.simplify();
    }
    std::vector<std::size_t> order(lane.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order,
                      [&](std::size_t i, std::size_t j) { return (lane[j] < lane[i]).simplify().is_true(); });
    const std::size_t chosen = order.at(value(fold.arg(3)).get_numeral_uint());
    return label.head == Head::sorted_index ? context.bv_val(std::uint64_t{chosen}, 64) : lane[chosen].term;
  }

  const Tensors* inputs_;
};

/// The operator on variables of its own.
Pattern<Operator> on_variables(const Operator& op) {
  // Only some constant powers have a meaning.
  if (&op == &ops::pow) return op(variable<Operator>("base"), attribute_variable<Operator>("exponent"));
  // A loop has one for a constant count, and a scan for a factor of 1.
  using namespace dsl;
  if (&op == &ops::affine_loop) return op(x, w, y, scalar(3, DType::i64), k);
  if (&op == &ops::affine_scan) return op(x, like(x, 1), y, false, k);
  static constexpr const char* names[] = {"a", "b", "c", "d", "e", "f", "g",
                                          "h", "i", "j", "k", "l", "m", "n"};
  Pattern<Operator> pattern(
      {.kind = PatternKind::operation, .operands = std::uint8_t(op.operands), .name = "", .op = &op});
  for (int i = 0; i < op.operands; ++i) pattern.add_argument(variable<Operator>(names[i]));
  for (int i = 0; i < op.attribute_count(); ++i)
    pattern.add_argument(attribute_variable<Operator>(names[op.operands + i]));
  return pattern;
}

/// Whether one random element could be compared.
bool compare_element(Paths& paths, const Graph& graph, Random& random) {
  const Tensors inputs = trial_inputs(graph, random, false);
  const Numbers expected = evaluate(graph, inputs).outputs[0];
  if (expected.size() == 0) return false;
  const Type& type = graph.type(graph.outputs()[0].node);
  Ints index = type.shape;
  for (Int& i : index) i = random.below(i.value());
  const Number wanted = expected.data()[Site::flat_offset(type.shape, index).value()];
  if (wanted.trust() != Trust::sure) return false;
  SymbolicGraph symbolic{
      .paths = &paths, .nodes = {graph.nodes().begin(), graph.nodes().end()}, .element = element_at};
  try {
    const z3::expr actual =
        Calculator(inputs).value(Site(symbolic, graph.outputs()[0].node, index).element().term);
    INFO(to_string(graph), " at ", to_string(index), " is ", wanted.centre(), ", not ", actual.to_string());
    CHECK((wanted.is_float() ? within(wanted.centre(), wanted.radius() + 1e-12, Calculator::real(actual))
                             : wanted.integer() == Calculator::whole(actual, type.dtype)));
    return true;
  } catch (const Undecided&) {
    return false;
  }
}

}  // namespace

TEST_CASE("every symbolic meaning agrees with the reference") {
  Paths paths;
  for (const std::span<const Meaning> table : meaning_tables) {
    for (const Meaning& meaning : table) {
      if (meaning.op == &ops::input) continue;
      Random random(mix(0, meaning.op->name));
      int compared = 0;
      for (int tries = 0; tries < 2000 && compared < 40; ++tries) {
        const auto instance = instantiate(on_variables(*meaning.op), random, {.max_elements = 64});
        compared += instance && compare_element(paths, instance->source, random) ? 1 : 0;
      }
      CHECK_MESSAGE(compared == 40, meaning.op->name);
    }
  }
}

TEST_CASE("a path is taken for each way through the branches that the facts allow") {
  std::vector<std::int64_t> seen;
  for (Paths paths; paths.next();) {
    const Int n = paths.variable("n");
    if (n < 0 || n > 9 || n % 4 != 1) continue;
    CHECK(paths.implied((-n % 4 == -1) & (floor_mod(-n, 4) == 3)));
    seen.push_back(n.value());
  }
  std::ranges::sort(seen);
  CHECK(seen == std::vector<std::int64_t>{1, 5, 9});
}
