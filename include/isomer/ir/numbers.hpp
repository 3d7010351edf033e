#pragma once

// Arrays of Number. Every dtype shares this one element type, so xtensor is instantiated once.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#if __has_include(<xtensor/containers/xarray.hpp>)
#include <xtensor/containers/xarray.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xstrided_view.hpp>
#else
#include <xtensor/xarray.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xstrided_view.hpp>
#endif

#include "isomer/ir/linkage.hpp"
#include "isomer/ir/number_functions.hpp"
#include "isomer/ir/tensor.hpp"

namespace isomer {

/// Row-major. `data()` and `size()` give the flat elements.
using Numbers = xt::xarray<Number>;

/// The values of an operator's operands.
class Operands {
 public:
  explicit Operands(std::span<const Numbers* const> values) : values_(values) {}

  const Numbers& operator[](int i) const { return *values_[static_cast<std::size_t>(i)]; }
  int size() const { return static_cast<int>(values_.size()); }

 private:
  std::span<const Numbers* const> values_;
};

inline std::span<Number> flat(Numbers& numbers) { return {numbers.data(), numbers.size()}; }
inline std::span<const Number> flat(const Numbers& numbers) { return {numbers.data(), numbers.size()}; }

namespace detail {

inline Numbers::shape_type extents(const Shape& shape) {
  Numbers::shape_type result;
  for (const Int size : shape) result.push_back(static_cast<std::size_t>(size.value()));
  return result;
}

template <class T>
concept Plain = std::is_arithmetic_v<T>;

/// The dtype of an array of `T`.
template <Plain T>
constexpr DType dtype_for() {
  if (std::same_as<T, bool>) return DType::boolean;
  if (std::floating_point<T>) return sizeof(T) == 4 ? DType::f32 : DType::f64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? DType::i8 : DType::u8;
  // Indices are often unsigned, and must be int64.
  if (std::is_unsigned_v<T> || sizeof(T) == 8) return DType::i64;
  return sizeof(T) == 2 ? DType::i16 : DType::i32;
}

template <std::copyable T>
Shape shape_of(const xt::xarray<T>& array) {
  Shape result;
  for (const std::size_t size : array.shape()) result.push_back(size);
  return result;
}

inline Ints row_major_strides(const Shape& shape) {
  Ints strides = Ints::filled(shape.size(), 1);
  for (int axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/// Leaner than xtensor's assignment, which compiles several strategies for each type of view.
template <class View, class Array = xt::xarray<typename View::value_type>>
Array copy_of(const xt::xexpression<View>& expression) {
  const View& view = expression.derived_cast();
  Array result = Array::from_shape(view.shape());
  std::copy_n(view.cbegin(), result.size(), result.data());
  return result;
}

template <std::copyable T>
xt::xarray<T> strided_copy(const xt::xarray<T>& source, const Shape& shape, const Ints& strides, Int offset) {
  typename xt::xarray<T>::strides_type steps;
  for (int axis = 0; axis < shape.size(); ++axis)
    steps.push_back(shape[axis] == 1 ? 0 : strides[axis].value());
  return copy_of(xt::strided_view(source, extents(shape), std::move(steps),
                                  static_cast<std::size_t>(offset.value()), xt::layout_type::dynamic));
}

}  // namespace detail

inline Numbers filled(const Shape& shape, const Number& value) {
  return Numbers(detail::extents(shape), value);
}

/// Reads `source` with the given strides from a flat `offset`: a transpose, slice, flip or broadcast.
ISOMER_DECL Numbers strided(const Numbers& source, const Shape& shape, const Ints& strides, Int offset = 0);

ISOMER_DECL Numbers broadcast_to(const Numbers& source, const Shape& shape);

inline Numbers to_numbers(const Tensor& tensor) {
  Numbers result = filled(tensor.shape(), {});
  const DType dtype = tensor.dtype();
  for (std::int64_t i = 0; Number& number : flat(result)) {
    number =
        is_float(dtype) ? Number::around(dtype, tensor.real(i), 0) : Number::whole(dtype, tensor.integer(i));
    if (std::isinf(number.centre())) number = Number::of(dtype, number.centre());
    ++i;
  }
  return result;
}

/// The centres, rounded to `dtype`.
inline Tensor to_tensor(const Numbers& numbers, DType dtype) {
  Tensor result(Type{dtype, detail::shape_of(numbers)});
  for (std::int64_t i = 0; const Number& number : flat(numbers)) {
    is_float(dtype) ? result.set_real(i++, number.centre()) : result.set_integer(i++, number.integer());
  }
  return result;
}

/// The elements as `T`, whatever the dtype.
template <detail::Plain T>
xt::xarray<T> to_xarray(const Tensor& tensor) {
  auto result = xt::xarray<T>::from_shape(detail::extents(tensor.shape()));
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    const bool is_real = is_float(tensor.dtype()) || (std::floating_point<T> && tensor.dtype() == DType::u64);
    result.data()[i] = is_real ? static_cast<T>(tensor.real(i)) : static_cast<T>(tensor.integer(i));
  }
  return result;
}

/// An xtensor array, view or expression of a plain type.
template <class Array, detail::Plain T = typename Array::value_type>
Tensor to_tensor(const xt::xexpression<Array>& expression, DType dtype = detail::dtype_for<T>()) {
  const xt::xarray<T> array = expression;
  Tensor result(Type{dtype, detail::shape_of(array)});
  for (std::int64_t i = 0; const T value : array.storage()) {
    std::floating_point<T> ? result.set_real(i++, static_cast<double>(value))
                           : result.set_integer(i++, static_cast<std::int64_t>(value));
  }
  return result;
}

}  // namespace isomer

#ifndef ISOMER_SEPARATE
#include "isomer/ir/numbers.ipp"
#endif
