#pragma once

// NumPy's .npy and .npz files: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/support/file_kinds.hpp"
#include "isomer/impl/support/zip.hpp"
#include "isomer/ir/tensor.hpp"

namespace isomer::detail {
namespace npy {

inline constexpr std::string_view magic = "\x93NUMPY";
/// In the order of DType. NumPy has no bfloat16; ml_dtypes' is saved as two raw bytes.
inline constexpr std::array<std::string_view, all_dtypes.size()> codes{
    "b1", "u1", "i1", "i2", "i4", "i8", "f2", "V2", "f4", "f8", "u2", "u4", "u8"};

inline std::string_view skipping(std::string_view text, std::string_view blanks) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

/// The header, a Python dictionary, from the value of `key` on.
inline std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  if (at == std::string_view::npos) throw Error(cat("its header has no '", key, "'"));
  return skipping(header.substr(at + key.size()), "'\": ");
}

inline DType read_dtype(std::string_view descr) {
  if (descr.starts_with('[')) throw Error("it holds records, which Isomer lacks");
  const std::string_view code = skipping(descr.substr(0, descr.find_first_of("'\"")), "<>|=").substr(0, 20);
  for (const DType dtype : all_dtypes) {
    if (code == codes[static_cast<std::size_t>(dtype)]) return dtype;
  }
  // ml_dtypes' tiny types are saved as raw bytes, with no word of which they were.
  if (code == "V1" || code == "f1") return DType::u8;
  std::string name = cat('\'', code, '\'');
  if (code == "c8" || code == "c16") name = code == "c8" ? "complex64" : "complex128";
  if (code.starts_with('U') || code.starts_with('S')) name = "string";
  throw Error(cat("its dtype is ", code == "O" ? "object" : name, ", which Isomer lacks"));
}

inline Shape read_shape(std::string_view tuple) {
  Shape shape;
  for (tuple = skipping(tuple, "( "); !tuple.starts_with(')'); tuple = skipping(tuple, "L, ")) {
    std::int64_t size = 0;
    const auto [end, error] = std::from_chars(tuple.data(), tuple.data() + tuple.size(), size);
    if (error != std::errc()) throw Error("its shape is not a tuple of sizes");
    shape.push_back(size);
    tuple.remove_prefix(static_cast<std::size_t>(end - tuple.data()));
  }
  return shape;
}

inline std::string from_fortran_order(std::string_view bytes, const Shape& shape, std::size_t width) {
  std::string result;
  result.reserve(bytes.size());
  for (std::size_t i = 0; i < bytes.size() / width; ++i) {
    std::size_t rest = i;
    std::size_t source = 0;
    for (int axis = shape.size(); axis-- > 0;) {
      const auto size = static_cast<std::size_t>(shape[axis].value());
      source = (source * size) + (rest % size);
      rest /= size;
    }
    result += bytes.substr(source * width, width);
  }
  return result;
}

}  // namespace npy

/// A dtype that NumPy has, and that holds every value of this one.
constexpr DType numpy_dtype_for(DType dtype) {
  if (dtype != DType::bf16 && !dtypes::tiny.contains(dtype)) return dtype;
  return is_float(dtype) ? DType::f32 : DType::i8;
}

/// For a dtype that holds every value.
inline Tensor converted(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  Tensor result(Type{dtype, tensor.shape()});
  for (std::int64_t i = 0; i < tensor.size(); ++i) result.set_real(i, tensor.real(i));
  return result;
}

/// What NumPy lacks is written as the same values in `numpy_dtype_for`; `fitted` restores it.
inline std::string to_npy(const Tensor& tensor) {
  const DType dtype = numpy_dtype_for(tensor.dtype());
  std::string header =
      cat("{'descr': '", facts(dtype).bytes == 1 ? '|' : '<', npy::codes[static_cast<std::size_t>(dtype)],
          "', 'fortran_order': False, 'shape': (", join(tensor.shape()),
          tensor.shape().size() == 1 ? "," : "", "), }");
  header.append(63 - ((10 + header.size()) % 64), ' ') += '\n';
  std::string file = cat(npy::magic, zip::le(1, 2), zip::le(header.size(), 2), header);
  if (tensor.dtype() != DType::bf16) return file += converted(tensor, dtype).bytes();
  for (std::size_t at = 0; at < tensor.bytes().size(); at += 2)
    file.append(2, '\0') += tensor.bytes().substr(at, 2);
  return file;
}

/// Two raw bytes an element are read as bfloat16, and one as uint8.
inline Tensor from_npy(std::string_view file) {
  if (!file.starts_with(npy::magic)) throw Error("it is not a .npy file");
  const std::uint64_t version = zip::number(file, 6, 1);
  if (version < 1 || version > 3)
    throw Error(cat("it has .npy format ", version, ", but Isomer reads 1 to 3"));
  const std::size_t start = version == 1 ? 10 : 12;
  const std::string_view header = zip::part(file, start, zip::number(file, 8, start - 8));
  const std::string_view descr = npy::value_of(header, "descr");
  const Type type{npy::read_dtype(descr), npy::read_shape(npy::value_of(header, "shape"))};
  const auto width = static_cast<std::size_t>(facts(type.dtype).bytes);
  const std::size_t size = static_cast<std::size_t>(checked_elements(type)) * width;
  const std::string_view data = file.substr(start + header.size());
  if (data.size() != size)
    throw Error(cat("an array of type ", type, " needs ", size, " bytes, not ", data.size()));
  const bool fortran = npy::value_of(header, "fortran_order").starts_with("True");
  std::string bytes = fortran ? npy::from_fortran_order(data, type.shape, width) : std::string(data);
  for (std::size_t at = 0; descr.starts_with('>') && at < size; at += width)
    std::reverse(&bytes[at], &bytes[at + width]);
  return {type, std::move(bytes)};
}

inline std::string to_npz(const NamedTensors& arrays) {
  zip::Writer archive;
  for (const auto& [name, tensor] : arrays) archive.add(name + ".npy", to_npy(tensor));
  return std::move(archive).finish();
}

/// Errors give the cause and the array's name; the caller adds the file's. An array that cannot be read is no
/// error if there is `unreadable`, which gets the cause by its name.
inline NamedTensors from_npz(std::string_view file,
                             std::map<std::string, std::string>* unreadable = nullptr) {
  if (file.starts_with(npy::magic)) throw Error("it is one unnamed array; write it with numpy.savez");
  if (!file.starts_with("PK") && !kind_of_file(file).empty())
    throw Error(cat("it is not a zip archive, but ", kind_of_file(file)));
  NamedTensors arrays;
  for (const zip::Member& member : zip::members(file)) {
    const std::string name(
        member.name.substr(0, member.name.size() - (member.name.ends_with(".npy") ? 4 : 0)));
    try {
      arrays.push_back({name, from_npy(member.unpack())});
    } catch (const Error& error) {
      if (unreadable == nullptr) throw Error(cat("array '", name, "': ", error.what()));
      unreadable->emplace(name, error.what());
    }
  }
  return arrays;
}

/// Null if there is none of that name.
inline const Tensor* find_tensor(const NamedTensors& arrays, std::string_view name) {
  const auto found = std::ranges::find(arrays, name, &NamedTensor::name);
  return found == arrays.end() ? nullptr : &found->tensor;
}

/// The same values in another dtype. Throws, naming `what`, if one of them would change. For a tiny dtype,
/// uint8 holds the bits.
inline Tensor fitted(const Tensor& array, DType dtype, std::string_view what) {
  if (array.dtype() == dtype) return array;
  const Type type{dtype, array.shape()};
  if (dtypes::tiny.contains(dtype) && array.dtype() == DType::u8 &&
      std::ranges::all_of(array.bytes(),
                          [&](unsigned char bits) { return bits >> width_in_bits(dtype) == 0; }))
    return {type, std::string(array.bytes())};
  Tensor result(type);
  for (std::int64_t i = 0; i < array.size(); ++i) {
    const double value = array.real(i);
    if (is_float(array.dtype()) || is_float(dtype)) {
      result.set_real(i, value);
    } else {
      result.set_integer(i, array.integer(i));
    }
    const auto exactly = [&](const Tensor& tensor) {
      return is_float(tensor.dtype()) ? tensor.real(i) : value_of_bits(tensor.dtype(), tensor.integer(i));
    };
    const bool same = exactly(result) == exactly(array);
    if (!same && !(std::isnan(value) && is_float(dtype))) {
      throw Error(cat(what, " must be ", dtype, ", but is ", array.dtype(), " and holds ",
                      is_float(array.dtype()) ? cat(value) : integer_text(array, i), ", which ", dtype,
                      " cannot"));
    }
  }
  return result;
}

/// As `fitted`, but floats are rounded to a float dtype, since NumPy makes float64 unless told otherwise.
inline Tensor rounded_to(const Tensor& array, DType dtype, std::string_view what) {
  if (!is_float(array.dtype()) || !is_float(dtype) || array.dtype() == dtype)
    return fitted(array, dtype, what);
  Tensor result(Type{dtype, array.shape()});
  for (std::int64_t i = 0; i < array.size(); ++i) {
    result.set_real(i, array.real(i));
    if (std::isfinite(array.real(i)) && !std::isfinite(result.real(i)))
      throw Error(
          cat(what, " must be ", dtype, ", but holds ", array.real(i), ", which is too large for that"));
  }
  return result;
}

}  // namespace isomer::detail
