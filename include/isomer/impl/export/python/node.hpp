#pragma once

// What a lowering to Python source sees: one node, and patterns to spell it with.

#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/api/python_lowering.hpp"
#include "isomer/impl/export/format.hpp"

namespace isomer::detail {

inline std::string python_real(double value) {
  if (!std::isfinite(value)) return cat("float(\"", std::isnan(value) ? std::abs(value) : value, "\")");
  const std::string digits = cat(value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

/// Exactly the element, so that it does not matter in what precision a framework keeps it.
inline std::string python_element(const Tensor& tensor, std::int64_t i) {
  if (tensor.dtype() == DType::boolean) return tensor.integer(i) != 0 ? "True" : "False";
  return is_float(tensor.dtype()) ? python_real(tensor.real(i)) : integer_text(tensor, i);
}

inline std::string python_number(double value, DType dtype) {
  return python_element(single_value(value, dtype), 0);
}
inline std::string python_tuple(const Ints& items) {
  return cat('(', join(items), items.size() == 1 ? ",)" : ")");
}

struct PythonLowering {
  using Function = std::string (*)(PythonNode&);
  enum Result : std::uint8_t { fresh, may_be_view };

  PythonLowering(const Operator& from, const char* to, Result gives = fresh)
      : op(&from), pattern(to), result(gives) {}
  PythonLowering(const Operator& from, Function to, Result gives = fresh)
      : op(&from), function(to), result(gives) {}

  const Operator* op;
  std::string pattern;
  Function function = nullptr;
  Result result;
};

/// One backward pass, in the names of a Python function.
struct Pullback {
  std::string call = {};      ///< Of the forward pass, whose outputs go in `ys`.
  std::ptrdiff_t output = 0;  ///< The position among them of what is differentiated.
  std::string weights = {};
  std::vector<std::string> inputs = {};
  std::vector<std::string> results = {};  ///< One for each of `inputs`.
  std::vector<std::string> watched = {};  ///< In a function's first pass, the inputs of all its passes.
  bool wants_values = false;              ///< Whether `ys` is read afterwards.
};

/// A body of a branch or a loop, in the names of a Python function.
struct PythonBody {
  std::string name;  ///< Free for a function that holds it.
  /// The state, if there is one, and then a row of each of `sliced`.
  std::vector<std::string> parameters;
  std::vector<std::string> sliced;
  std::string statements;  ///< Indented for a block.
  std::string result;

  /// `returned` may differ from `result`, and `taken` from `parameters`.
  std::string function(std::string_view taken, std::string_view returned, std::string_view first = {}) const {
    return cat("    def ", name, '(', taken, "):\n", first, statements, "        return ", returned, '\n');
  }
  std::string function() const { return function(join(parameters), result); }
  std::vector<std::string> rows() const { return {parameters.end() - std::ssize(sliced), parameters.end()}; }
};

/// A branch or a loop. Its statements must give `target` its value.
struct PythonControl {
  const Call& call;
  std::string target;
  std::string state;    ///< To start from.
  std::string decider;  ///< The condition or the count.
  std::vector<PythonBody> bodies;

  bool is(const Operator& op) const { return &call.op() == &op; }
};

/// `(a, b)`, or `(a,)`.
inline std::string python_tuple(const std::vector<std::string>& items) {
  return cat('(', join(items), items.size() == 1 ? ",)" : ")");
}

/// How one framework is written.
struct PythonDialect {
  std::string_view name;
  std::string_view imports;
  std::string_view dtype_prefix;  ///< Goes before "float32", "bool" and so on.
  /// A tensor from a number or from nested lists, which it may decline; and from the NumPy array `array`,
  /// bfloat16 being its bits.
  std::string (*from_literal)(const std::string& values, DType dtype);
  std::string (*from_array)(const std::string& array, DType dtype);
  std::vector<PythonLowering>& (*lowerings)();
  std::string (*pullback)(const Pullback&);  ///< As statements.
  std::string (*control)(const PythonControl&) = nullptr;
  DTypes dtypes = every_dtype;  ///< Those that it has operators for.
  /// An import that only the programs need which mention that word.
  std::pair<std::string_view, std::string_view> import_for_word = {};
  /// Tensors have strides and change in place, by `x[...] = y`, `x.copy_(y)` and `x.clone()`.
  bool strided = false;
  /// If not, small constants are made in the function, and large ones are parameters with defaults.
  bool sees_globals = true;
};

/// What the writer knows of a graph. Lowerings run from the last node to the first.
struct PythonScope {
  const Graph& graph;
  std::vector<std::string> names;
  std::vector<bool> read;                          ///< Some statement mentions the node's name.
  std::vector<std::vector<std::string>> preludes;  ///< For each node, the expressions that it shares.
};

/// `[:, :, start:end:step]`, from the attributes of a slice or a slice update.
inline std::string python_slice(const Call& call) {
  const Int axis = call.integer("axis");
  std::string text = "[";
  for (Int i = 0; i < axis; i += 1) text += ":, ";
  if (call.integer("start") > 0) text += to_string(call.integer("start"));
  text += ':';
  if (call.integer("end") < call.shape()[axis]) text += to_string(call.integer("end"));
  if (call.integer("step") > 1) text += cat(':', call.integer("step"));
  return text + ']';
}

}  // namespace isomer::detail
