#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/ir/float_bits.hpp"
#include "isomer/ir/type.hpp"

namespace isomer {

inline constexpr std::int64_t max_tensor_elements = std::int64_t{1} << 30;

namespace detail {

static_assert(std::endian::native == std::endian::little, "files and workers exchange little-endian data");

/// Toward zero, saturating; NaN gives 0.
inline std::int64_t truncate(double value) {
  if (std::abs(value) < 0x1p63) return static_cast<std::int64_t>(value);
  if (std::isnan(value)) return 0;
  return value > 0 ? highest_integer(DType::i64) : lowest_integer(DType::i64);
}

/// The same, but a uint64 gets the bits of values beyond int64.
inline std::int64_t truncate_for(DType dtype, double value) {
  const bool is_high = dtype == DType::u64 && value >= 0x1p63;
  return !is_high ? truncate(value) : value < 0x1p64 ? truncate(value - 0x1p64) : -1;
}

/// How many elements a tensor of this type has. Throws, before anything is allocated, if it cannot exist.
inline std::int64_t checked_elements(const Type& type) {
  double count = 1;
  for (const Int size : type.shape) {
    if (size < 0) throw Error(cat("a tensor of type ", type, " has a negative size"));
    count *= static_cast<double>(max(size, 1).value());
  }
  if (count > static_cast<double>(max_tensor_elements)) {
    throw Error(cat("a tensor of type ", type, " is over the limit of ", max_tensor_elements, " elements"));
  }
  return type.elements();
}

}  // namespace detail

/// Data as frameworks hold it: dense, row-major, in its own dtype. Elements go by flat position. Copies
/// share the data until one is changed.
class Tensor {
 public:
  Tensor() : Tensor(Type{}) {}

  /// All zeros.
  explicit Tensor(const Type& type)
      : type_(type), bytes_(std::make_shared<std::string>(byte_count(type), '\0')) {}

  Tensor(const Type& type, std::string bytes)
      : type_(type), bytes_(std::make_shared<std::string>(std::move(bytes))) {
    if (bytes_->size() != byte_count(type)) {
      throw Error(detail::cat("a tensor of type ", type, " needs ", byte_count(type), " bytes, not ",
                              bytes_->size()));
    }
  }

  static Tensor of(const Type& type, const std::vector<double>& values) {
    Tensor result(type);
    if (std::ssize(values) != result.size()) {
      throw Error(
          detail::cat("a tensor of type ", type, " needs ", result.size(), " values, not ", values.size()));
    }
    for (std::int64_t i = 0; const double value : values) result.set_real(i++, value);
    return result;
  }

  const Type& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  std::int64_t size() const { return std::ssize(*bytes_) / detail::facts(dtype()).bytes; }
  std::string_view bytes() const { return *bytes_; }

  double real(std::int64_t i) const {
    switch (dtype()) {
      case DType::f16:
        return detail::FloatBits(DType::f16).decode(load<std::uint16_t>(i));
      case DType::bf16:
        return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(i)} << 16U);
      case DType::f32:
        return load<float>(i);
      case DType::f64:
        return load<double>(i);
      default:
        return is_float(dtype()) ? detail::FloatBits(dtype()).decode(load<std::uint8_t>(i))
                                 : detail::real_of_bits(dtype(), stored_integer(i));
    }
  }

  /// Of a uint64, its bits.
  std::int64_t integer(std::int64_t i) const {
    return is_float(dtype()) ? detail::truncate(real(i)) : stored_integer(i);
  }

  /// Rounds to a float dtype; truncates and wraps to an integer one.
  void set_real(std::int64_t i, double value) {
    const auto single = [&] { return static_cast<float>(detail::round_to(dtype(), value)); };
    switch (dtype()) {
      case DType::f16:
        return store(i, static_cast<std::uint16_t>(detail::FloatBits(DType::f16).encode(value)));
      case DType::bf16:
        return store(i, static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(single()) >> 16U));
      case DType::f32:
        return store(i, single());
      case DType::f64:
        return store(i, value);
      case DType::boolean:
        return store_integer(i, value != 0 ? 1 : 0);
      default:
        return store_integer(i, is_float(dtype()) ? detail::FloatBits(dtype()).encode(value)
                                                  : detail::truncate_for(dtype(), value));
    }
  }

  void set_integer(std::int64_t i, std::int64_t value) {
    if (is_float(dtype())) return set_real(i, static_cast<double>(value));
    store_integer(i, detail::wrap_to(dtype(), value));
  }

  /// The same type and the same bits.
  friend bool operator==(const Tensor& a, const Tensor& b) {
    return a.type_ == b.type_ && a.bytes() == b.bytes();
  }

 private:
  static std::size_t byte_count(const Type& type) {
    return static_cast<std::size_t>(detail::checked_elements(type) * detail::facts(type.dtype).bytes);
  }

  template <std::regular T>
  T load(std::int64_t i) const {
    T value{};
    std::memcpy(&value, bytes_->data() + (static_cast<std::size_t>(i) * sizeof value), sizeof value);
    return value;
  }

  template <std::regular T>
  void store(std::int64_t i, T value) {
    if (bytes_.use_count() > 1) unshare();
    std::memcpy(bytes_->data() + (static_cast<std::size_t>(i) * sizeof value), &value, sizeof value);
  }

  [[gnu::noinline]] void unshare() { bytes_ = std::make_shared<std::string>(*bytes_); }

  std::int64_t stored_integer(std::int64_t i) const {
    switch (detail::facts(dtype()).bytes) {
      case 1:
        return detail::wrap_to(dtype(), load<std::uint8_t>(i));
      case 2:
        return detail::wrap_to(dtype(), load<std::int16_t>(i));
      case 4:
        return detail::wrap_to(dtype(), load<std::int32_t>(i));
      default:
        return load<std::int64_t>(i);
    }
  }

  void store_integer(std::int64_t i, std::int64_t value) {
    switch (detail::facts(dtype()).bytes) {
      case 1:
        return store(i, static_cast<std::uint8_t>(value & ((1 << detail::width_in_bits(dtype())) - 1)));
      case 2:
        return store(i, static_cast<std::int16_t>(value));
      case 4:
        return store(i, static_cast<std::int32_t>(value));
      default:
        return store(i, value);
    }
  }

  Type type_;
  std::shared_ptr<std::string> bytes_;
};

/// A graph's inputs or outputs, in the graph's order.
using Tensors = std::vector<Tensor>;

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

using NamedTensors = std::vector<NamedTensor>;

namespace detail {
inline std::string integer_text(const Tensor& tensor, std::int64_t i) {
  return integer_text(tensor.dtype(), tensor.integer(i));
}
}  // namespace detail

}  // namespace isomer
