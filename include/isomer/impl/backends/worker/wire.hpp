#pragma once

// What crosses to a worker and back: 64-bit integers and counted strings. worker.py is the other end.

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "isomer/impl/backends/compiler.hpp"

namespace isomer::detail {

class Packer {
 public:
  Packer& integer(std::integral auto value) { return plain(static_cast<std::int64_t>(value)); }

  Packer& text(std::string_view value) {
    integer(value.size()).bytes_ += value;
    return *this;
  }

  /// Growing would copy a large model again, and hold twice its memory.
  void make_room(std::size_t bytes) {
    constexpr std::size_t for_names_and_sizes = 4096;
    bytes_.reserve(bytes_.size() + bytes + for_names_and_sizes);
  }

  Packer& then(const Packer& more) {
    bytes_ += more.bytes_;
    return *this;
  }

  Packer& texts(const std::vector<std::string>& values) {
    integer(values.size());
    for (const std::string& value : values) text(value);
    return *this;
  }

  Packer& ints(const Ints& values) {
    integer(values.size());
    for (const Int value : values) integer(value.value());
    return *this;
  }

  Packer& tensor(const Tensor& value) {
    return integer(static_cast<int>(value.dtype())).ints(value.shape()).text(value.bytes());
  }

  Packer& tensors(const Tensors& values) {
    integer(values.size());
    for (const Tensor& value : values) tensor(value);
    return *this;
  }

  Packer& outcome(const Outcome& value) {
    integer(static_cast<int>(value.status)).text(value.message).integer(value.changed_input);
    return tensors(value.outputs);
  }

  /// Only for a fork of this process, where the operators have the same addresses.
  Packer& graph(const Graph& value) {
    integer(value.size());
    for (const Node& node : value.nodes()) {
      plain(node.op).text(node.name).integer(node.operands.size());
      for (const NodeId operand : node.operands) plain(operand);
      for (const Attribute& attribute : node.attributes) plain(attribute);
      if (node.is(ops::constant)) tensor(*node.data);
      integer(node.foreign != nullptr);
      if (node.foreign) text(node.foreign->op_type).text(node.foreign->description);
    }
    integer(value.outputs().size());
    for (const Output& output : value.outputs()) plain(output.node).text(output.name).plain(output.updates);
    return *this;
  }

  std::string_view bytes() const { return bytes_; }

 private:
  template <class T>
    requires std::is_trivially_copyable_v<T>
  Packer& plain(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    return *this;
  }

  std::string bytes_;
};

/// Throws Error on a message that is cut short or makes no sense, as one from a corrupted worker may.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  bool is_done() const { return rest_.empty(); }
  std::int64_t integer() { return plain<std::int64_t>(); }
  std::string text() { return std::string(take(static_cast<std::size_t>(integer()))); }

  std::vector<std::string> texts() {
    std::vector<std::string> values;
    for (auto left = integer(); left > 0; --left) values.push_back(text());
    return values;
  }

  Tensor tensor() {
    Type type{.dtype = static_cast<DType>(below(std::ssize(dtype_facts)))};
    for (auto left = integer(); left > 0; --left) type.shape.push_back(integer());
    return {type, text()};
  }

  Tensors tensors() {
    Tensors values;
    for (auto left = integer(); left > 0; --left) values.push_back(tensor());
    return values;
  }

  Outcome outcome() {
    Outcome value{.status = static_cast<Outcome::Status>(below(static_cast<int>(Outcome::Status::crash)))};
    value.message = text();
    value.changed_input = integer() != 0;
    value.outputs = tensors();
    value.fused = !rest_.empty() && integer() != 0;  // Only a worker that can tell sends it.
    if (!rest_.empty()) value.fired = texts();
    return value;
  }

  Graph graph() {
    Graph value;
    for (auto left = integer(); left > 0; --left) value.add(node());
    for (auto left = integer(); left > 0; --left) {
      Output output{.node = plain<NodeId>(), .name = text(), .updates = plain<std::optional<int>>()};
      value.output(output.node, std::move(output.name), output.updates);
    }
    return value;
  }

 private:
  Node node() {
    Node value{.op = plain<const Operator*>(), .name = text()};
    for (auto left = integer(); left > 0; --left) value.operands.push_back(plain<NodeId>());
    for (int i = 0; i < value.op->attributes.size(); ++i) value.attributes.push_back(plain<Attribute>());
    if (value.is(ops::constant)) value.data = std::make_shared<const Tensor>(tensor());
    if (integer() != 0) value.foreign = std::make_shared<const Foreign>(Foreign{text(), text()});
    return value;
  }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw Error("the message is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  T plain() {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    std::memcpy(static_cast<void*>(&value), take(sizeof(T)).data(), sizeof(T));
    return value;
  }

  std::int64_t below(std::int64_t limit) {
    const std::int64_t value = integer();
    if (value < 0 || value >= limit) throw Error("the message holds an unknown code");
    return value;
  }

  std::string_view rest_;
};

}  // namespace isomer::detail
