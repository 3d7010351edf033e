#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include "isomer/ir/dtype.hpp"
#include "isomer/ir/int.hpp"
#include "isomer/ir/random.hpp"

namespace isomer {

inline constexpr int max_rank = 10;

/// One integer an axis: a shape, a permutation, strides, a list of axes. Never allocates.
class Ints {
 public:
  constexpr Ints() = default;
  constexpr Ints(std::initializer_list<Int> items) {
    for (const Int item : items) push_back(item);
  }

  static constexpr Ints filled(std::int64_t count, Int value) {
    Ints result;
    while (result.size() < count) result.push_back(value);
    return result;
  }

  /// `first`, `first` + 1 and so on, up to but not including `last`.
  static constexpr Ints range(std::int64_t first, std::int64_t last) {
    Ints result;
    for (; first < last; ++first) result.push_back(first);
    return result;
  }

  constexpr int size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const Int* begin() const { return items_.data(); }
  constexpr const Int* end() const { return items_.data() + size_; }
  constexpr Int* begin() { return items_.data(); }
  constexpr Int* end() { return items_.data() + size_; }
  constexpr Int operator[](Int position) const { return items_[checked(position)]; }
  constexpr Int& operator[](Int position) { return items_[checked(position)]; }
  constexpr Int back() const { return (*this)[size_ - 1]; }

  constexpr void push_back(Int item) {
    if (size_ == max_rank) fail_rank();
    items_[static_cast<std::size_t>(size_++)] = item;
  }

  /// The items from `first` up to but not including `last`.
  constexpr Ints part(std::int64_t first, std::int64_t last) const {
    Ints result;
    for (; first < last; ++first) result.push_back((*this)[first]);
    return result;
  }

  constexpr Ints followed_by(const Ints& more) const {
    Ints result = *this;
    for (const Int item : more) result.push_back(item);
    return result;
  }

  constexpr Ints with(Int position, Int item) const {
    Ints result = *this;
    result[position] = item;
    return result;
  }

  constexpr Ints with_inserted(Int position, Int item) const {
    const std::int64_t at = position.value();
    return part(0, at).followed_by({item}).followed_by(part(at, size_));
  }

  constexpr Ints without(Int position) const {
    const std::int64_t at = position.value();
    return part(0, at).followed_by(part(at + 1, size_));
  }

  constexpr Bool contains(Int wanted) const {
    Bool found = false;
    for (const Int item : *this) found = found | (item == wanted);
    return found;
  }

  constexpr Int product() const {
    Int result = 1;
    for (const Int item : *this) result *= item;
    return result;
  }

  constexpr std::uint64_t hash() const {
    auto result = static_cast<std::uint64_t>(size_);
    for (const Int item : *this) result = detail::mix(result, item.identity());
    return result;
  }

  friend constexpr Bool operator==(const Ints& a, const Ints& b) {
    Bool same = a.size_ == b.size_;
    for (int i = 0; i < a.size_ && i < b.size_; ++i) same = same & (a[i] == b[i]);
    return same;
  }
  friend constexpr Bool operator!=(const Ints& a, const Ints& b) { return !(a == b); }

 private:
  [[noreturn]] static void fail_rank() {
    throw detail::OutOfRange(detail::cat("a tensor has at most ", max_rank, " axes"));
  }

  constexpr std::size_t checked(Int position) const {
    const std::int64_t at = position.value();
    if (at < 0 || at >= size_) detail::fail_size_arithmetic();
    return static_cast<std::size_t>(at);
  }

  std::array<Int, max_rank> items_{};
  int size_ = 0;
};

using Shape = Ints;

struct Type {
  DType dtype = DType::f32;
  Shape shape;

  constexpr int rank() const { return shape.size(); }
  constexpr std::int64_t elements() const { return shape.product().value(); }
  constexpr Bool has_axis(Int axis) const { return (axis >= 0) & (axis < rank()); }
  constexpr std::uint64_t hash() const {
    return detail::mix(shape.hash(), static_cast<std::uint64_t>(dtype));
  }

  friend constexpr Bool operator==(const Type& a, const Type& b) {
    return a.dtype == b.dtype ? a.shape == b.shape : Bool(false);
  }
  friend constexpr Bool operator!=(const Type& a, const Type& b) { return !(a == b); }
};

/// The shape that NumPy's broadcasting gives, if there is one.
constexpr std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  Shape result = a.size() < b.size() ? b : a;
  const Shape& shorter = a.size() < b.size() ? a : b;
  Bool compatible = true;
  for (int i = 0; i < shorter.size(); ++i) {
    Int& size = result[result.size() - shorter.size() + i];
    compatible = compatible & ((size == shorter[i]) | (size == 1) | (shorter[i] == 1));
    size = select(size == 1, shorter[i], size);
  }
  if (!compatible) return std::nullopt;
  return result;
}

inline std::string to_string(const Ints& items) { return detail::cat('[', detail::join(items), ']'); }
inline std::string to_string(const Type& type) {
  return detail::cat(detail::facts(type.dtype).short_name, type.shape);
}

}  // namespace isomer
