#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "isomer/ir/operator.hpp"
#include "isomer/ir/random.hpp"

namespace isomer {

/// What a generator may put in an operand's place.
enum class Fit : std::uint8_t {
  exact,      ///< Any value of this type.
  broadcast,  ///< Also one that broadcasts with it, or a scalar.
  weight,     ///< As `exact`, but most often a constant, as the parameters of a layer are.
  variable,   ///< As `exact`, but seldom a constant, as a condition or a position is.
};

/// A node in the making. The generator has chosen its first operand; `Operator::sample` adds the rest.
/// The shape rule checks the outcome, so a sample that is now and then invalid does no harm.
class Draft {
 public:
  struct Wanted {
    Type type;
    Fit fit;
    std::optional<double> value = {};  ///< If set, the operand is best a scalar of this value.
  };

  /// `sizes` are the sizes in the graph so far; `allowed` the dtypes that it may use.
  Draft(const Operator& op, const Type& first, Random& choices, std::span<const std::int64_t> sizes = {},
        DTypes allowed = dtypes::any)
      : random(choices),
        op_(&op),
        first_(first),
        sizes_(sizes),
        allowed_(allowed),
        attributes_(static_cast<std::size_t>(op.attributes.size())) {}

  Random& random;

  /// Of the first operand; for an operator with none, the type to aim at.
  const Type& type() const { return first_; }
  const Shape& shape() const { return first_.shape; }
  DType dtype() const { return first_.dtype; }
  int rank() const { return first_.rank(); }
  std::int64_t dim(Int axis) const { return first_.shape[axis].value(); }

  /// For rank 1 or more. The last axis, which kernels vectorise, comes up most.
  std::int64_t axis() { return random.chance(0.25) ? rank() - 1 : random.below(rank()); }

  /// A size for a new axis: small, near a vector width, or one that the graph has already.
  std::int64_t size() {
    if (!sizes_.empty() && random.chance(0.4)) return random.pick(sizes_);
    if (random.chance(0.75)) return random.between(1, 6);
    const std::int64_t width = random.pick({8, 8, 16, 16, 32, 64});
    return width + random.between(-1, 1);
  }

  /// One of `choices` that the graph may use, else the first operand's.
  DType pick_dtype(DTypes choices) {
    if ((choices & allowed_).empty()) return dtype();
    while (true) {
      const auto choice = static_cast<DType>(random.below(detail::dtype_facts.size()));
      if ((choices & allowed_).contains(choice)) return choice;
    }
  }

  /// These return true, so that a sample can end with one.
  bool set(std::string_view name, const Attribute& value) {
    attributes_[op_->attributes.position(name)] = value;
    return true;
  }
  bool operand(const Type& type, Fit fit = Fit::exact) {
    operands_.push_back({type, fit});
    return true;
  }
  bool operand(const Shape& shape, Fit fit = Fit::exact) { return operand(Type{dtype(), shape}, fit); }
  bool scalar(double value) { return scalar(value, dtype()); }
  bool scalar(double value, DType of) {
    operands_.push_back({Type{of, {}}, Fit::weight, value});
    return true;
  }

  /// Runs the operator's `sample`. With none, further operands broadcast with the first.
  bool complete() {
    if (op_->operands > 0 && !(op_->ranks.contains(rank()) && op_->dtypes.contains(dtype()))) return false;
    if (op_->sample != nullptr) return op_->sample(*this);
    for (int i = 1; i < op_->operands; ++i) operand(first_, Fit::broadcast);
    return op_->attributes.size() == 0;
  }

  const std::vector<Attribute>& attributes() const { return attributes_; }
  /// From the second on.
  const std::vector<Wanted>& operands() const { return operands_; }

 private:
  const Operator* op_;
  Type first_;
  std::span<const std::int64_t> sizes_;
  DTypes allowed_;
  std::vector<Attribute> attributes_;
  std::vector<Wanted> operands_;
};

}  // namespace isomer
