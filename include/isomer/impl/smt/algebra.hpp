#pragma once

// Whether two formulas over plain constants agree. No tensor, size or index is left by now, so the many
// ranks and axes of a rule come down to a few questions.

#include <array>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "isomer/impl/smt/element.hpp"

namespace isomer::detail::smt {

/// Replaces each function that Z3 does not know by a constant, and collects what is known of it.
class Axioms {
 public:
  Terms known;
  bool has_logarithm = false;

  z3::expr plain(const z3::expr& term) {
    if (const auto done = plain_.find(term.id()); done != plain_.end()) return done->second.second;
    Terms arguments = arguments_of(term);
    for (z3::expr& argument : arguments) argument = plain(argument);
    z3::expr result = with_arguments(term, arguments);
    if (label_of(term).head >= Head::function) result = constant_for(result);
    plain_.emplace(term.id(), std::pair(term, result));
    return result;
  }

  /// No division traps, and no root or logarithm is outside its domain, in the part that counts.
  z3::expr is_defined(const z3::expr& term) {
    if (const auto done = defined_.find(term.id()); done != defined_.end()) return done->second;
    Terms parts = arguments_of(term);
    for (z3::expr& part : parts) part = is_defined(part);
    const Z3_decl_kind kind = term.decl().decl_kind();
    const Head head = label_of(term).head;
    if (kind == Z3_OP_ITE) parts = {parts[0], z3::ite(plain(term.arg(0)), parts[1], parts[2])};
    if (kind == Z3_OP_BSDIV || kind == Z3_OP_BUDIV) parts.push_back(plain(term.arg(1)) != 0);
    if (kind == Z3_OP_BSDIV) {
      const unsigned width = term.get_sort().bv_size();
      const z3::expr lowest = term.ctx().bv_val(std::uint64_t{1} << (width - 1), width);
      parts.push_back(plain(term.arg(0)) != lowest || plain(term.arg(1)) != -1);
    }
    if (head == Head::inverse) parts.push_back(plain(term.arg(0)) != 0);
    if (head == Head::sqrt) parts.push_back(plain(term.arg(0)) >= 0);
    if (head == Head::log) parts.push_back(plain(term.arg(0)) > 0);
    return defined_.emplace(term.id(), all_of(term.ctx(), parts)).first->second;
  }

 private:
  z3::expr constant_for(const z3::expr& call) {
    const Label label = label_of(call);
    z3::expr y = applied({Head::function, label.dtype, static_cast<int>(calls_.size()) + 1}, call.get_sort());
    for (const auto& [other, value] : calls_) {
      if (z3::eq(other, call)) return value;
    }
    for (const auto& [other, value] : calls_) {
      if (z3::eq(other.decl(), call.decl())) relate(label.head, call, y, other, value);
      if (label.head == Head::exp && label_of(other).head == Head::log) undo(call, y, other, value);
      if (label.head == Head::log && label_of(other).head == Head::exp) undo(other, value, call, y);
      if (label_of(other).head == Head::real_of) meet_whole(call, y, other, value);
      if (label.head == Head::real_of) meet_whole(other, value, call, y);
    }
    describe(label.head, call.arg(0), y);
    calls_.emplace_back(call, y);
    return y;
  }

  /// What holds of y = f(x).
  void describe(Head f, const z3::expr& x, const z3::expr& y) {
    if (f == Head::inverse) known.push_back(z3::implies(x != 0, x * y == 1));
    if (f == Head::sqrt) known.push_back(z3::implies(x >= 0, y >= 0 && y * y == x));
    if (f == Head::exp) known.push_back(y > 0 && (x == 0) == (y == 1));
    if (f == Head::real_of) known.push_back((x == 0) == (y == 0) && (x == 1) == (y == 1));
    if (f == Head::floor) known.push_back(y <= x && x < y + 1 && is_no_fraction(y));
    has_logarithm = has_logarithm || f == Head::log;
  }

  /// What holds of two uses of one function.
  void relate(Head f, const z3::expr& one, const z3::expr& y, const z3::expr& other, const z3::expr& z) {
    Terms equal;
    for (unsigned i = 0; i < one.num_args(); ++i) equal.push_back(one.arg(i) == other.arg(i));
    known.push_back(z3::implies(all_of(y.ctx(), equal), y == z));
    if (f == Head::exp) known.push_back((one.arg(0) < other.arg(0)) == (y < z));
    if (f == Head::floor) known.push_back(is_no_fraction(y - z) && is_no_fraction(y + z));
    if (f == Head::sin || f == Head::erf || f == Head::round || f == Head::cos)
      known.push_back(z3::implies(one.arg(0) == -other.arg(0), y == (f == Head::cos ? z : -z)));
  }

  /// What y = f(x) is, where x is `real`, the number that `cast` made of an integer.
  void meet_whole(const z3::expr& call, const z3::expr& y, const z3::expr& cast, const z3::expr& real) {
    const Head f = label_of(call).head;
    if (f == Head::whole_of) known.push_back(z3::implies(call.arg(0) == real, y == cast.arg(0)));
    if (f != Head::round) return;
    constexpr int small = 1 << 17;
    known.push_back(z3::implies(call.arg(0) == real, y == real));
    known.push_back(
        z3::implies(cast.arg(0) >= -small && cast.arg(0) <= small, real >= -small && real <= small));
  }

  /// True of whole numbers, and enough of them to leave the question one about reals alone.
  static z3::expr is_no_fraction(const z3::expr& x) { return x == 0 || x >= 1 || x <= -1; }

  void undo(const z3::expr& exp, const z3::expr& power, const z3::expr& log, const z3::expr& logarithm) {
    known.push_back(z3::implies(log.arg(0) > 0, (exp.arg(0) == logarithm) == (power == log.arg(0))));
  }

  std::vector<std::pair<z3::expr, z3::expr>> calls_;
  /// The key's term is kept, as Z3 reuses the numbers of terms that are gone.
  std::unordered_map<unsigned, std::pair<z3::expr, z3::expr>> plain_;
  std::unordered_map<unsigned, z3::expr> defined_;
};

class Algebra {
 public:
  struct Answer {
    Terms question;
    bool agree = false;
    std::optional<z3::model> model = {};  ///< Where they might not.
  };

  /// Wherever `a` is defined, `b` must be too, and equal to it; with `both_ways`, also the reverse.
  const Answer& compare(const z3::expr& a, const z3::expr& b, const z3::expr& given, bool both_ways) {
    const auto [entry, is_new] = answers_.try_emplace({a.id(), b.id(), given.id(), both_ways ? 1U : 0U});
    if (is_new) entry->second = decide(a, b, given, both_ways);
    return entry->second;
  }

 private:
  static constexpr unsigned effort = 1'500'000;

  static Answer decide(const z3::expr& a, const z3::expr& b, const z3::expr& given, bool both_ways) {
    z3::context& context = a.ctx();
    Axioms axioms;
    z3::expr equal =
        a.is_bool() ? axioms.plain(a) == axioms.plain(b) : axioms.plain(a) - axioms.plain(b) == 0;
    if (axioms.has_logarithm && a.is_real()) {
      // exp is one to one, and turns a question about logarithms into one about products.
      equal = equal || axioms.plain(exponential({a, DType::f64}).term == exponential({b, DType::f64}).term);
    }
    const z3::expr has_a = axioms.is_defined(a);
    const z3::expr has_b = axioms.is_defined(b);
    const z3::expr differ =
        multiplied_out((both_ways ? has_a || has_b : has_a) && !(has_a && has_b && equal));
    Answer answer{{a, b, given}, differ.is_false()};
    for (const char* tactic : {a.is_real() ? "qfnra-nlsat" : "qfbv", "smt"}) {
      if (answer.agree || answer.model) break;
      z3::solver solver = limited(z3::tactic(context, tactic).mk_solver(), effort);
      solver.add(differ && given && all_of(context, axioms.known));
      const z3::check_result result = check(solver);
      answer.agree = result == z3::unsat;
      if (result == z3::sat) answer.model = solver.get_model();
    }
    return answer;
  }

  std::map<std::array<unsigned, 4>, Answer> answers_;
};

}  // namespace isomer::detail::smt
