#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/egraph/pattern.hpp"
#include "isomer/ir/attribute.hpp"
#include "isomer/ir/numbers.hpp"

namespace isomer {

class Call;
class Draft;

/// Why operands and attributes do not fit an operator.
struct Mismatch {
  const char* reason;
};

/// A shape rule's answer. Not an exception, as saturation and generation ask many questions that fail.
class Inferred {
 public:
  constexpr Inferred(const Type& type) : type_(type) {}
  constexpr Inferred(Mismatch mismatch) : reason_(mismatch.reason) {}

  explicit constexpr operator bool() const { return reason_ == nullptr; }
  constexpr const Type& operator*() const { return type_; }
  constexpr const Type* operator->() const { return &type_; }
  constexpr const char* reason() const { return reason_; }

 private:
  Type type_;
  const char* reason_ = nullptr;
};

/// The values of an operand for which an operator's result is worth comparing. Both ends are included.
struct Domain {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool nonzero = false;
  bool distinct = false;  ///< No value twice, as far as the range allows: the indices of a scatter.

  constexpr bool is_everything() const {
    return low == -HUGE_VAL && high == HUGE_VAL && !nonzero && !distinct;
  }
};

struct AttributeName {
  std::string_view name;
  Attribute::Kind kind = Attribute::Kind::integer;
};

/// An operator's attributes, in the order that patterns and nodes give them.
class AttributeNames {
 public:
  constexpr AttributeNames() = default;
  constexpr AttributeNames(std::initializer_list<AttributeName> names) {
    for (const AttributeName& name : names) push_back(name);
  }

  friend constexpr AttributeNames operator+(AttributeNames names, const AttributeNames& more) {
    for (const AttributeName& name : more) names.push_back(name);
    return names;
  }

  constexpr int size() const { return size_; }
  constexpr const AttributeName* begin() const { return names_.data(); }
  constexpr const AttributeName* end() const { return names_.data() + size_; }
  constexpr const AttributeName& operator[](int i) const { return begin()[i]; }

  std::size_t position(std::string_view name) const {
    const AttributeName* found = std::ranges::find(*this, name, &AttributeName::name);
    if (found == end()) throw Error(detail::cat("the operator has no attribute '", name, "'"));
    return static_cast<std::size_t>(found - begin());
  }

 private:
  constexpr void push_back(const AttributeName& name) { names_.at(static_cast<std::size_t>(size_++)) = name; }

  std::array<AttributeName, max_attributes> names_{};
  int size_ = 0;
};

struct Ranks {
  int low = 0;
  int high = max_rank;

  constexpr bool contains(int rank) const { return low <= rank && rank <= high; }
};

/// A kind of operator that some part of Isomer treats in its own way.
enum class OperatorRole : std::uint8_t {
  plain,
  step,       ///< Its result jumps, and is flat in between.
  contest,    ///< Its first operand holds scores, and rounding may pick the winner among equal ones.
  indexed,    ///< Its second operand holds int64 indices.
  product,    ///< Of matrices. Passes match on this role and the next two, so findings are grouped by them.
  window,     ///< A convolution or a pool.
  reduction,  ///< Implied by an attribute named `keepdims`.
  quantiser,  ///< It goes between floats and their quantised form.
  control,    ///< A branch or a loop. Formats write what only it needs inside its body.
};

/// What gradient checks and the grouping of findings know of an operator. Most need none of it.
struct OperatorTraits {
  OperatorRole role = OperatorRole::plain;
  /// The name of another operator, if compilers usually run this one with that one's kernel.
  std::string_view kernel = {};
  /// For each element of the result, whether its slope jumps or is infinite within the operands' bounds.
  Numbers (*kinks)(Operands x, const Call&) = nullptr;
  /// Gradient checks leave it out, and in a set it gives way to another operator of its name.
  bool is_extra = false;
};

/// All that Isomer knows of one operator. Declare it `inline constexpr`: its address is its identity.
/// It has one result and a fixed number of operands.
struct Operator {
  using Value = Attribute;
  using Data = Type;

  std::string_view name;
  int operands = 1;
  AttributeNames attributes = {};
  /// What the first operand may be; with no operands, what the result may be.
  DTypes dtypes = dtypes::any;
  Ranks ranks = {};
  /// The shape rule. It runs on symbolic sizes too, so avoid `value()` on anything but an axis.
  Inferred (*infer)(const Call&) = nullptr;
  /// Picks attributes and further operands to go with a first operand; false if there are none.
  bool (*sample)(Draft&) = nullptr;
  /// The reference: `formula` for one element of an elementwise operator, `evaluate` for any other.
  Number (*formula)(const Number* x, const Call&) = nullptr;
  Numbers (*evaluate)(Operands x, const Call&) = nullptr;
  Domain (*domain)(const Call&, int operand) = nullptr;
  /// Roughly how many scalar steps the reference takes, where that is more than one an element.
  std::int64_t (*work)(const Call&) = nullptr;
  /// Every element of the result is a copy of an element of an operand, or a constant.
  bool moves_data = false;
  OperatorTraits traits = {};

  constexpr Operator with(const OperatorTraits& its_traits) const {
    Operator result = *this;
    result.traits = its_traits;
    return result;
  }

  constexpr int operand_count() const { return operands; }
  constexpr int attribute_count() const { return attributes.size(); }
  bool is_elementwise() const { return formula != nullptr; }

  /// A pattern for rules: operands, then attributes.
  constexpr Pattern<Operator> operator()(const auto&... arguments) const {
    return make_pattern(*this, arguments...);
  }
  /// In a pattern, a number in an operand's place is a scalar of its sibling's dtype.
  static constexpr Pattern<Operator> as_operand(const Expression<Operator>& value,
                                                const Pattern<Operator>& sibling);
};

/// One use of an operator, as its own functions see it.
class Call {
 public:
  Call(const Operator& op, std::span<const Type* const> operands, std::span<const Attribute> attributes,
       const Type* result = nullptr)
      : op_(&op), operands_(operands), attributes_(attributes), result_(result) {}

  const Operator& op() const { return *op_; }
  int operand_count() const { return static_cast<int>(operands_.size()); }
  const Type& type(int operand = 0) const { return *operands_[static_cast<std::size_t>(operand)]; }
  const Shape& shape(int operand = 0) const { return type(operand).shape; }
  DType dtype(int operand = 0) const { return type(operand).dtype; }
  int rank(int operand = 0) const { return type(operand).rank(); }
  /// Not for the shape rule, which is what finds it.
  const Type& result() const { return *result_; }

  std::span<const Attribute> attributes() const { return attributes_; }
  const Attribute& operator[](std::string_view name) const {
    return attributes_[op_->attributes.position(name)];
  }
  Int integer(std::string_view name) const { return (*this)[name].as<Int>(); }
  Ints ints(std::string_view name) const { return (*this)[name].as<Ints>(); }
  double real(std::string_view name) const { return (*this)[name].as<double>(); }
  bool flag(std::string_view name) const { return (*this)[name].as<bool>(); }

  /// Checks what the declaration states, then asks the shape rule.
  Inferred infer() const {
    if (op_->operands >= 0 && operand_count() != op_->operands)
      return Mismatch{"the number of operands is wrong"};
    if (std::ssize(attributes_) != op_->attributes.size())
      return Mismatch{"the number of attributes is wrong"};
    for (int i = 0; const Attribute& attribute : attributes_) {
      const Attribute::Kind wanted = op_->attributes[i++].kind;
      const bool widens = wanted == Attribute::Kind::real && attribute.kind() == Attribute::Kind::integer;
      if (attribute.kind() != wanted && !widens) return Mismatch{"an attribute is of the wrong kind"};
    }
    if (op_->operands > 0 && !op_->dtypes.contains(dtype())) return Mismatch{"it does not take this dtype"};
    if (op_->operands > 0 && !op_->ranks.contains(rank())) return Mismatch{"it does not take this rank"};
    return op_->infer(*this);
  }

  Domain domain(int operand) const { return op_->domain != nullptr ? op_->domain(*this, operand) : Domain{}; }
  std::int64_t work() const { return op_->work != nullptr ? op_->work(*this) : result().elements(); }

 private:
  const Operator* op_;
  std::span<const Type* const> operands_;
  std::span<const Attribute> attributes_;
  const Type* result_;
};

/// The operators that a generator draws from, or that a file may name.
class OperatorSet {
 public:
  OperatorSet() = default;
  OperatorSet(std::initializer_list<const Operator*> members) : members_(members) {}
  template <std::size_t Size>
  OperatorSet(const std::array<const Operator*, Size>& members) : members_(members.begin(), members.end()) {}

  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }
  std::size_t size() const { return members_.size(); }
  bool contains(const Operator& op) const { return std::ranges::find(members_, &op) != members_.end(); }

  const Operator* find(std::string_view name) const {
    const auto found = std::ranges::find(members_, name, &Operator::name);
    return found == members_.end() ? nullptr : *found;
  }

  friend OperatorSet operator+(OperatorSet set, const Operator& op) {
    if (set.contains(op)) return set;
    std::erase_if(set.members_,
                  [&](const Operator* old) { return old->name == op.name && old->traits.is_extra; });
    if (set.find(op.name) != nullptr && op.traits.is_extra) return set;
    if (set.find(op.name) != nullptr) throw Error(detail::cat("two operators are named '", op.name, "'"));
    set.members_.push_back(&op);
    return set;
  }

  friend OperatorSet operator+(OperatorSet set, const OperatorSet& more) {
    for (const Operator* op : more) set = std::move(set) + *op;
    return set;
  }

 private:
  std::vector<const Operator*> members_;
};

namespace detail {

inline bool reduces(const Operator& op) {
  return std::ranges::count(op.attributes, "keepdims", &AttributeName::name) > 0;
}

}  // namespace detail

}  // namespace isomer
