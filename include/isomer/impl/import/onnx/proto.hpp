#pragma once

// The messages of onnx.proto, as far as the import reads them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/support/protobuf.hpp"
#include "isomer/ir/tensor.hpp"

namespace isomer::detail::onnx_import {

using protobuf::Field;
using protobuf::Message;
using protobuf::Writer;

using List = std::vector<std::int64_t>;
using Names = std::vector<std::string_view>;
/// Domain to version. The standard operators' domain is "".
using Opsets = std::map<std::string_view, std::int64_t>;

struct ModelField {
  static constexpr int ir_version = 1, graph = 7, opset = 8, function = 25;
};
struct OpsetField {
  static constexpr int domain = 1, version = 2;
};
struct FunctionField {
  static constexpr int name = 1, input = 4, output = 5, node = 7, opset = 9, domain = 10, defaults = 11,
                       overload = 13;
};
struct GraphField {
  static constexpr int node = 1, name = 2, initializer = 5, input = 11, output = 12, value_info = 13,
                       sparse = 15;
};
struct NodeField {
  static constexpr int input = 1, output = 2, name = 3, op_type = 4, attribute = 5, domain = 7, overload = 8;
};
struct AttributeField {
  static constexpr int name = 1, real = 2, integer = 3, text = 4, tensor = 5, graph = 6, reals = 7,
                       integers = 8, graphs = 11, kind = 20, reference = 21;
};
struct AttributeKind {
  static constexpr int real = 1, integer = 2, text = 3, tensor = 4, graph = 5, reals = 6, integers = 7;
};
struct TensorField {
  static constexpr int dims = 1, data_type = 2, floats = 4, int32s = 5, int64s = 7, name = 8, raw = 9,
                       doubles = 10, uint64s = 11, external = 13, location = 14;
};
struct ValueField {
  static constexpr int name = 1, type = 2;
};
/// Of a TypeProto and the messages inside it.
struct TypeField {
  static constexpr int tensor = 1, element = 1, shape = 2, dim = 1, size = 1, symbol = 2;
};

/// By their numbers in TensorProto.DataType.
inline constexpr auto element_names = std::to_array<std::string_view>({"undefined",
                                                                       "float32",
                                                                       "uint8",
                                                                       "int8",
                                                                       "uint16",
                                                                       "int16",
                                                                       "int32",
                                                                       "int64",
                                                                       "string",
                                                                       "bool",
                                                                       "float16",
                                                                       "float64",
                                                                       "uint32",
                                                                       "uint64",
                                                                       "complex64",
                                                                       "complex128",
                                                                       "bfloat16",
                                                                       "float8_e4m3fn",
                                                                       "float8_e4m3fnuz",
                                                                       "float8_e5m2",
                                                                       "float8_e5m2fnuz",
                                                                       "uint4",
                                                                       "int4",
                                                                       "float4_e2m1fn",
                                                                       "float8_e8m0",
                                                                       "uint2",
                                                                       "int2"});

inline std::string element_name(std::int64_t code) {
  if (code < 0 || code >= std::ssize(element_names)) return cat("element type ", code);
  return std::string(element_names[static_cast<std::size_t>(code)]);
}

inline DType dtype_of_code(std::int64_t code) {
  if (const std::optional<DType> dtype = parse_dtype(element_name(code))) return *dtype;
  throw Error(cat("Isomer lacks the dtype ", element_name(code)));
}

/// Whether `word` is one of the words of `list`, which single spaces part.
inline bool is_among(std::string_view word, std::string_view list) {
  return cat(' ', list, ' ').find(cat(' ', word, ' ')) != std::string::npos;
}

inline std::string_view plain_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

/// A domain that is there already keeps its version.
inline void add_opsets(Opsets& opsets, const Names& imports) {
  for (const std::string_view bytes : imports) {
    const Message opset(bytes);
    opsets.emplace(plain_domain(opset.bytes(OpsetField::domain)), opset.integer(OpsetField::version));
  }
}

inline void write_opsets(Writer& model, const Opsets& opsets) {
  for (const auto& [domain, version] : opsets) {
    model.message(ModelField::opset,
                  Writer().bytes(OpsetField::domain, domain).integer(OpsetField::version, version));
  }
}

/// The message's fields but those with these numbers.
inline Writer all_but(const Message& message, std::initializer_list<int> left_out) {
  Writer result;
  for (const Field& field : message.fields()) {
    if (std::ranges::find(left_out, field.number) == left_out.end()) result.raw(field.encoded);
  }
  return result;
}

inline std::string_view name_of_value(std::string_view info) { return Message(info).bytes(ValueField::name); }
inline Writer value_named(std::string_view name) { return Writer().bytes(ValueField::name, name); }

inline Ints to_ints(const List& list) {
  Ints result;
  for (const std::int64_t item : list) result.push_back(item);
  return result;
}

/// Each number holds one element's bits.
inline Tensor tensor_of_bits(const Type& type, const List& elements) {
  std::string bytes;
  for (const std::int64_t bits : elements) {
    for (int i = 0; i < facts(type.dtype).bytes; ++i)
      bytes += static_cast<char>(static_cast<std::uint64_t>(bits) >> (8 * i));
  }
  return {type, std::move(bytes)};
}

inline std::int64_t code_of(DType dtype) {
  return std::ranges::find(element_names, facts(dtype).name) - element_names.begin();
}

/// ONNX puts several elements of 2 or 4 bits in a byte, the first in its lowest bits.
inline std::string packed(const Tensor& tensor) {
  const auto width = static_cast<std::size_t>(width_in_bits(tensor.dtype()));
  std::string bytes(((tensor.bytes().size() * width) + 7) / 8, '\0');
  for (std::size_t bit = 0; const char element : tensor.bytes()) {
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | (element << (bit % 8)));
    bit += width;
  }
  return bytes;
}

inline Tensor unpacked(const Type& type, std::string_view bytes) {
  const auto width = static_cast<std::size_t>(width_in_bits(type.dtype));
  const auto count = static_cast<std::size_t>(checked_elements(type));
  if (bytes.size() != ((count * width) + 7) / 8)
    throw Error(cat("a tensor of type ", type, " does not fit its ", bytes.size(), " bytes"));
  std::string elements;
  for (std::size_t bit = 0; elements.size() < count; bit += width)
    elements += static_cast<char>((bytes[bit / 8] >> (bit % 8)) & ((1 << width) - 1));
  return {type, std::move(elements)};
}

inline Writer tensor_message(const Tensor& tensor, std::string_view name) {
  Writer message;
  for (const Int size : tensor.shape()) message.integer(TensorField::dims, size.value());
  message.integer(TensorField::data_type, code_of(tensor.dtype()));
  message.bytes(TensorField::name, name);
  message.bytes(TensorField::raw, width_in_bits(tensor.dtype()) < 8 ? packed(tensor) : tensor.bytes());
  return message;
}

inline Writer value_of_type(std::string_view name, const Type& type) {
  Writer shape;
  for (const Int size : type.shape)
    shape.message(TypeField::dim, Writer().integer(TypeField::size, size.value()));
  Writer tensor;
  tensor.integer(TypeField::element, code_of(type.dtype)).message(TypeField::shape, shape);
  return value_named(name).message(ValueField::type, Writer().message(TypeField::tensor, tensor));
}

inline Tensor read_tensor(const Message& tensor) {
  const Type type{dtype_of_code(tensor.integer(TensorField::data_type)),
                  to_ints(tensor.all_scalars(TensorField::dims))};
  if (width_in_bits(type.dtype) < 8) {
    const List listed = tensor.all_scalars(TensorField::int32s);
    return unpacked(type, listed.empty() ? tensor.bytes(TensorField::raw)
                                         : tensor_of_bits({DType::u8, {listed.size()}}, listed).bytes());
  }
  if (tensor.has(TensorField::raw)) return {type, std::string(tensor.bytes(TensorField::raw))};
  switch (type.dtype) {
    case DType::f32:
      return tensor_of_bits(type, tensor.all_scalars(TensorField::floats, protobuf::Wire::fixed32));
    case DType::f64:
      return tensor_of_bits(type, tensor.all_scalars(TensorField::doubles, protobuf::Wire::fixed64));
    case DType::i64:
      return tensor_of_bits(type, tensor.all_scalars(TensorField::int64s));
    case DType::u32:
    case DType::u64:
      return tensor_of_bits(type, tensor.all_scalars(TensorField::uint64s));
    default:
      return tensor_of_bits(type, tensor.all_scalars(TensorField::int32s));
  }
}

/// It points into the node's bytes.
struct NodeProto {
  explicit NodeProto(std::string_view encoded) : bytes(encoded), message(encoded) {}

  std::string_view bytes;
  Message message;
  std::string_view op_type = message.bytes(NodeField::op_type);
  std::string_view domain = plain_domain(message.bytes(NodeField::domain));
  Names inputs = message.all_bytes(NodeField::input);    ///< "" for one that is left out.
  Names outputs = message.all_bytes(NodeField::output);  ///< Likewise.
  Names attributes = message.all_bytes(NodeField::attribute);

  std::string title() const { return domain.empty() ? std::string(op_type) : cat(domain, '.', op_type); }

  /// An empty message if there is none of that name.
  Message attribute(std::string_view name) const {
    for (const std::string_view each : attributes) {
      Message attribute(each);
      if (attribute.bytes(AttributeField::name) == name) return attribute;
    }
    return Message();
  }
};

inline std::string constant_node(std::string_view name, std::string_view tensor) {
  Writer value;
  value.bytes(AttributeField::name, "value").integer(AttributeField::kind, AttributeKind::tensor);
  value.bytes(AttributeField::tensor, tensor);
  Writer node;
  return node.bytes(NodeField::output, name)
      .bytes(NodeField::op_type, "Constant")
      .message(NodeField::attribute, value)
      .take();
}

/// What a model says of a value's type.
struct Declared {
  struct Dim {
    std::int64_t size;  ///< Negative if not given.
    std::string_view symbol;
  };

  explicit Declared(std::string_view info) {
    const Message type = Message(info).message(ValueField::type);
    if (!type.has(TypeField::tensor)) throw Error("it is not declared as a tensor");
    const Message tensor = type.message(TypeField::tensor);
    dtype = dtype_of_code(tensor.integer(TypeField::element));
    has_shape = tensor.has(TypeField::shape);
    for (const std::string_view bytes : tensor.message(TypeField::shape).all_bytes(TypeField::dim)) {
      const Message dim(bytes);
      dims.push_back({dim.integer(TypeField::size, -1), dim.bytes(TypeField::symbol)});
    }
  }

  std::string shape_text() const {
    std::string text;
    for (const auto& [size, symbol] : dims) {
      text += text.empty() ? "" : ", ";
      text += size >= 0 ? cat(size) : std::string(symbol.empty() ? "?" : symbol);
    }
    return cat('[', text, ']');
  }

  DType dtype;
  bool has_shape;
  std::vector<Dim> dims;
};

}  // namespace isomer::detail::onnx_import
