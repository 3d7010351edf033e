#pragma once

// One element of a tensor as a Z3 term: a Boolean, a bit-vector of the dtype's width, or a real.

#include <cmath>
#include <cstdint>

#include "isomer/impl/smt/solver.hpp"
#include "isomer/ir/dtype.hpp"

namespace isomer::detail::smt {

/// The functions that Z3 does not know. algebra.hpp has the axioms of the last group, and
/// equivalence.hpp those of the others.
enum class Head : std::uint8_t {
  builtin,
  binder,  ///< The index that a fold runs over.
  atom,    ///< Stands for a term that has been taken out.
  read,    ///< (flat offset, index...) of an operand variable.
  count,   ///< (size) as a number of the dtype.
  when,    ///< (i, bound, a, b) is a where i < bound, and b elsewhere.

  // Folds: (binder, length, body, position).
  sum,
  product,
  maximum,
  sorted,        ///< What comes at `position` when the values are in descending order.
  sorted_index,  ///< Where it came from.

  function,  ///< (identity, arguments...), of which nothing is known.
  position,  ///< An int64 as an index.
  real_of,   ///< An int64 as a real.
  whole_of,  ///< A whole real as an int64.
  rounded,   ///< To the float dtype in `extra`.
  inverse,
  sqrt,
  exp,
  log,
  sin,
  cos,
  erf,
  floor,
  round,  ///< Ties go to the even neighbour.
};

/// A Head and its details are packed into the number that names the Z3 function.
struct Label {
  Head head = Head::builtin;
  DType dtype = DType::f64;  ///< Of the result; of the values, for `sorted_index`.
  int extra = 0;

  bool is_fold() const { return head >= Head::sum && head <= Head::sorted_index; }
  friend bool operator==(const Label&, const Label&) = default;
};

inline Label label_of(const z3::expr& term) {
  const z3::func_decl function = term.decl();
  if (function.decl_kind() != Z3_OP_UNINTERPRETED || function.name().kind() != Z3_INT_SYMBOL) return {};
  const int code = function.name().to_int();
  return {static_cast<Head>(code & 31), static_cast<DType>((code >> 5) & 15), code >> 9};
}

/// All floats are the reals.
constexpr DType modelled(DType dtype) { return is_float(dtype) ? DType::f64 : dtype; }
constexpr unsigned width_of(DType dtype) { return 8U * static_cast<unsigned>(facts(dtype).bytes); }

inline z3::sort sort_of(z3::context& context, DType dtype) {
  if (dtype == DType::boolean) return context.bool_sort();
  return is_float(dtype) ? context.real_sort() : context.bv_sort(width_of(dtype));
}

inline z3::expr applied(const Label& label, const z3::sort& result, const Terms& arguments = {}) {
  z3::context& context = result.ctx();
  std::vector<z3::sort> domain;
  for (const z3::expr& argument : arguments) domain.push_back(argument.get_sort());
  const int code =
      static_cast<int>(label.head) | (static_cast<int>(modelled(label.dtype)) << 5) | (label.extra << 9);
  const auto count = static_cast<unsigned>(arguments.size());
  return context.function(context.int_symbol(code), count, domain.data(), result)(count, arguments.data());
}

inline Terms arguments_of(const z3::expr& term) {
  Terms arguments;
  for (unsigned i = 0, count = term.num_args(); i < count; ++i) arguments.push_back(term.arg(i));
  return arguments;
}

inline z3::expr with_arguments(const z3::expr& term, const Terms& arguments) {
  return arguments.empty() ? term : term.decl()(static_cast<unsigned>(arguments.size()), arguments.data());
}

struct Element {
  z3::expr term;
  DType dtype;

  static Element of(z3::context& context, DType dtype, double value) {
    if (!std::isfinite(value)) throw Undecided{"it has a constant that is not a real number"};
    if (dtype == DType::boolean) return {context.bool_val(value != 0), dtype};
    if (!is_float(dtype)) return {context.bv_val(static_cast<std::int64_t>(value), width_of(dtype)), dtype};
    const bool is_small_whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
    return {is_small_whole ? context.real_val(static_cast<std::int64_t>(value)) : rational(context, value),
            dtype};
  }

  Element like(double value) const { return of(term.ctx(), dtype, value); }
  Element with(const z3::expr& other) const { return {other, dtype}; }
  Element through(Head head) const { return with(applied({head, dtype}, term.get_sort(), {term})); }
  bool is(double value) const { return term.is_numeral() && z3::eq(term, like(value).term); }
};

inline Element truth(const z3::expr& claim) { return {claim, DType::boolean}; }
inline Element pick(const z3::expr& condition, const Element& a, const Element& b) {
  return a.with(z3::ite(condition, a.term, b.term));
}

inline z3::expr operator<(const Element& a, const Element& b) {
  if (a.dtype == DType::boolean) return !a.term && b.term;
  return is_unsigned(a.dtype) ? z3::ult(a.term, b.term) : a.term < b.term;
}

inline Element operator+(const Element& a, const Element& b) { return a.with(a.term + b.term); }
inline Element operator*(const Element& a, const Element& b) { return a.with(a.term * b.term); }
inline Element operator-(const Element& a) { return a.with(-a.term); }
inline Element operator-(const Element& a, const Element& b) { return a + -b; }
inline Element operator/(const Element& a, const Element& b) {
  if (is_float(a.dtype)) return a * b.through(Head::inverse);
  return a.with(is_unsigned(a.dtype) ? z3::udiv(a.term, b.term) : a.term / b.term);
}

inline Element larger(const Element& a, const Element& b) { return pick(a < b, b, a); }
inline Element smaller(const Element& a, const Element& b) { return pick(b < a, b, a); }
inline Element magnitude(const Element& x) { return pick(x < x.like(0), -x, x); }
inline Element sign_of(const Element& x) {
  return pick(x.like(0) < x, x.like(1), pick(x < x.like(0), x.like(-1), x.like(0)));
}

/// Reverses the order of a dtype's values, and undoes itself.
inline Element mirrored(const Element& x) {
  if (is_float(x.dtype)) return -x;
  return x.with(x.dtype == DType::boolean ? !x.term : ~x.term);
}

inline Element round_down(const Element& x) { return x.through(Head::floor); }
inline Element round_to_zero(const Element& x) { return pick(x < x.like(0), -round_down(-x), round_down(x)); }

/// Takes sums apart as it goes: exp(a + b) = exp(a) exp(b).
inline Element exponential(const Element& x) {
  const auto part = [&](unsigned i) { return x.with(x.term.arg(i)); };
  const Z3_decl_kind kind = x.term.decl().decl_kind();
  if (kind == Z3_OP_ADD && x.term.num_args() == 2) return exponential(part(0)) * exponential(part(1));
  if (kind == Z3_OP_UMINUS) return exponential(part(0)).through(Head::inverse);
  if (kind == Z3_OP_ITE) return pick(x.term.arg(0), exponential(part(1)), exponential(part(2)));
  for (unsigned i = 0; kind == Z3_OP_MUL && x.term.num_args() == 2 && i < 2; ++i) {
    if (part(i).is(2)) return exponential(part(1 - i)) * exponential(part(1 - i));
  }
  return x.through(Head::exp);
}

/// A cast that does not round.
inline Element converted(const Element& x, DType dtype) {
  z3::context& context = x.term.ctx();
  if (modelled(dtype) == modelled(x.dtype)) return {x.term, dtype};
  if (dtype == DType::boolean) return truth(x.term != x.like(0).term);
  if (x.dtype == DType::boolean)
    return pick(x.term, Element::of(context, dtype, 1), Element::of(context, dtype, 0));
  z3::expr wide = x.term;
  if (is_float(x.dtype)) {
    wide = applied({Head::whole_of, DType::i64}, context.bv_sort(64), {round_to_zero(x).term});
  } else if (const unsigned added = 64 - width_of(x.dtype); added > 0) {
    wide = is_unsigned(x.dtype) ? z3::zext(wide, added) : z3::sext(wide, added);
  }
  if (is_float(dtype)) {
    const z3::expr real = applied({Head::real_of}, context.real_sort(), {wide});
    if (x.dtype != DType::u64) return {real, dtype};
    return {z3::ite(wide < 0, real + Element::of(context, dtype, 0x1p64).term, real), dtype};
  }
  return {wide.extract(width_of(dtype) - 1, 0), dtype};
}

/// A size, as a number of the dtype.
inline Element counted(const z3::expr& size, DType dtype) {
  std::int64_t value = 0;
  if (size.is_numeral_i64(value)) return Element::of(size.ctx(), dtype, static_cast<double>(value));
  if (size.decl().decl_kind() == Z3_OP_MUL && size.num_args() == 2)
    return counted(size.arg(0), dtype) * counted(size.arg(1), dtype);
  return {applied({Head::count, dtype}, sort_of(size.ctx(), dtype), {size}), dtype};
}

}  // namespace isomer::detail::smt
