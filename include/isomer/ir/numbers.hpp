#pragma once

// Arrays of Number. Every dtype shares this one element type, so xtensor is instantiated once.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#if __has_include(<xtensor/containers/xarray.hpp>)
#include <xtensor/containers/xarray.hpp>
#include <xtensor/views/xstrided_view.hpp>
#else
#include <xtensor/xarray.hpp>
#include <xtensor/xstrided_view.hpp>
#endif

#include "isomer/ir/number_math.hpp"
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

inline Shape shape_of(const Numbers& numbers) {
  Shape result;
  for (const std::size_t size : numbers.shape()) result.push_back(size);
  return result;
}

inline Ints row_major_strides(const Shape& shape) {
  Ints strides = Ints::filled(shape.size(), 1);
  for (int axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

}  // namespace detail

inline Numbers filled(const Shape& shape, const Number& value) {
  return Numbers(detail::extents(shape), value);
}

/// Reads `source` with the given strides from a flat `offset`: a transpose, slice, flip or broadcast.
inline Numbers strided(const Numbers& source, const Shape& shape, const Ints& strides, Int offset = 0) {
  Numbers result = filled(shape, {});
  if (result.size() == 0) return result;
  Numbers::strides_type steps;
  for (int axis = 0; axis < shape.size(); ++axis)
    steps.push_back(shape[axis] == 1 ? 0 : strides[axis].value());
  const auto view = xt::strided_view(source, detail::extents(shape), std::move(steps),
                                     static_cast<std::size_t>(offset.value()), xt::layout_type::dynamic);
  std::copy_n(view.cbegin(), result.size(), result.data());
  return result;
}

inline Numbers broadcast_to(const Numbers& source, const Shape& shape) {
  const Shape own = detail::shape_of(source);
  Ints strides = detail::row_major_strides(own);
  for (int axis = 0; axis < own.size(); ++axis) strides[axis] = own[axis] == 1 ? 0 : strides[axis];
  return strided(source, shape, Ints::filled(shape.size() - own.size(), 0).followed_by(strides));
}

inline Numbers to_numbers(const Tensor& tensor) {
  Numbers result = filled(tensor.shape(), {});
  const DType dtype = tensor.dtype();
  for (std::int64_t i = 0; Number& number : flat(result)) {
    number =
        is_float(dtype) ? Number::around(dtype, tensor.real(i), 0) : Number::whole(dtype, tensor.integer(i));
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

}  // namespace isomer
