#pragma once

// graph.json: a graph, exactly, with one node a line. docs/models.md describes the format.

#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/api/files.hpp"
#include "isomer/impl/support/encodings.hpp"
#include "isomer/impl/support/json.hpp"
#include "isomer/ir/graph.hpp"

namespace isomer::detail::graph_file {

inline constexpr int format = 1;
/// Larger constants are written in base64.
inline constexpr std::int64_t max_listed_elements = 64;

inline std::string write_string(std::string_view text) { return dump_json(Json(std::string(text))); }
inline std::string write_bytes(std::string_view bytes) {
  return cat(R"({"base64": ")", to_base64(bytes), "\"}");
}
inline std::string write_text(std::string_view text) {
  return is_utf8(text) ? write_string(text) : write_bytes(text);
}

inline std::string write_real(double value) {
  if (std::isnan(value)) return "\"nan\"";
  if (std::isinf(value)) return value > 0 ? "\"inf\"" : "\"-inf\"";
  return value == 0 && std::signbit(value) ? "-0.0" : cat(value);
}

inline std::string write_attribute(const Attribute& attribute) {
  if (attribute.kind() == Attribute::Kind::real) return write_real(attribute.as<double>());
  return attribute.kind() >= Attribute::Kind::dtype ? write_string(to_string(attribute))
                                                    : to_string(attribute);
}

/// The shortest digits that read back as this element.
inline std::string write_element(const Tensor& data, std::int64_t i) {
  if (data.dtype() == DType::boolean) return cat(data.integer(i) != 0);
  if (!is_float(data.dtype())) return integer_text(data, i);
  const double value = data.real(i);
  if (data.dtype() == DType::f64 || !std::isnormal(value)) return write_real(value);
  const std::string digits = cat(static_cast<float>(value));
  double read = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), read);
  return round_to(data.dtype(), read) == value ? digits : write_real(value);
}

inline std::string write_data(const Tensor& data) {
  if (data.size() > max_listed_elements) return write_bytes(data.bytes());
  Tensor read_back(data.type());
  std::vector<std::string> elements;
  for (std::int64_t i = 0; i < data.size(); ++i) {
    elements.push_back(write_element(data, i));
    if (is_float(data.dtype())) read_back.set_real(i, std::isnan(data.real(i)) ? NAN : data.real(i));
  }
  // Only base64 keeps a NaN's sign and payload.
  return is_float(data.dtype()) && read_back != data ? write_bytes(data.bytes())
                                                     : cat('[', join(elements), ']');
}

inline std::string write_node(const Node& node, NodeId id) {
  std::string line = cat("{\"id\": ", id, ", \"op\": ", write_string(node.op->name));
  if (!node.name.empty()) line += ", \"name\": " + write_text(node.name);
  if (!node.operands.empty()) line += cat(", \"operands\": [", join(node.operands), ']');
  std::vector<std::string> attributes;
  for (int i = 0; const Attribute& attribute : node.attributes) {
    const std::string_view name = node.op->attributes[i++].name;
    const bool implied = attribute.kind() == Attribute::Kind::type
                             ? name == "type" && attribute.as<Type>() == node.type
                             : node.is(ops::input) && attribute.as<Ints>().empty();
    if (!implied) attributes.push_back(cat(write_string(name), ": ", write_attribute(attribute)));
  }
  if (!attributes.empty()) line += cat(", \"attributes\": {", join(attributes), '}');
  line += cat(", \"type\": \"", node.type, '"');
  if (node.data) line += ", \"data\": " + write_data(*node.data);
  if (node.foreign) {
    line += cat(", \"op_type\": ", write_text(node.foreign->op_type),
                ", \"description\": ", write_bytes(node.foreign->description));
  }
  return line + '}';
}

inline std::string write_output(const Output& output) {
  return cat("{\"node\": ", output.node, ", \"name\": ", write_text(output.name),
             output.updates ? cat(", \"updates\": ", *output.updates) : "", '}');
}

[[noreturn]] inline void fail(std::string_view wanted, const Json& found) {
  throw Error(cat("expected ", wanted, ", not ", dump_json(found).substr(0, 60)));
}

inline const Json& member(const Json& object, const char* key) {
  if (!object.is_object()) fail("an object", object);
  if (!object.contains(key)) throw Error(cat('"', key, "\" is missing"));
  return object[key];
}

/// A misspelt key would otherwise be taken for one left out.
inline void check_keys(const Json& object, const std::vector<std::string_view>& known) {
  if (!object.is_object()) fail("an object", object);
  for (auto item = object.begin(); item != object.end(); ++item) {
    if (std::ranges::find(known, item.key()) == known.end()) {
      throw Error(
          cat('"', item.key(), "\" is not one of the keys here: ", known.empty() ? "none" : join(known)));
    }
  }
}

inline const Json& read_list(const Json& value) {
  if (!value.is_array()) fail("a list", value);
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): always part of a parsed file.
}

inline std::string read_text(const Json& value) {
  if (value.is_string()) return value.get_ref<const std::string&>();
  if (!value.contains("base64") || !value["base64"].is_string()) fail("a string or {\"base64\": ...}", value);
  return from_base64(value["base64"].get_ref<const std::string&>());
}

inline std::int64_t read_integer(const Json& value) {
  if (!value.is_number_integer() || (value.is_number_unsigned() && value.get<std::int64_t>() < 0)) {
    fail("a 64-bit integer", value);
  }
  return value.get<std::int64_t>();
}

inline double read_real(const Json& value) {
  if (value.is_number()) return value.get<double>();
  const std::string text = value.is_string() ? read_text(value) : "";
  if (text == "nan") return NAN;
  if (text != "inf" && text != "-inf") fail(R"(a number, "nan", "inf" or "-inf")", value);
  return text == "inf" ? HUGE_VAL : -HUGE_VAL;
}

inline Ints read_ints(const Json& value) {
  Ints result;
  for (const Json& item : read_list(value)) result.push_back(read_integer(item));
  return result;
}

inline DType read_dtype(std::string_view name) {
  if (const std::optional<DType> dtype = parse_dtype(name)) return *dtype;
  throw Error(cat("there is no dtype '", name, "'"));
}

inline Type read_type(const Json& value) {
  const std::string text = read_text(value);
  const std::size_t bracket = text.find('[');
  if (bracket == std::string::npos) fail("a type such as \"f32[2, 3]\"", value);
  return {read_dtype(text.substr(0, bracket)), read_ints(parse_json(text.substr(bracket), "a type's shape"))};
}

inline Attribute read_attribute(const Json& value, Attribute::Kind kind) {
  switch (kind) {
    case Attribute::Kind::integer:
      return read_integer(value);
    case Attribute::Kind::flag:
      if (!value.is_boolean()) fail("true or false", value);
      return value.get<bool>();
    case Attribute::Kind::real:
      return read_real(value);
    case Attribute::Kind::ints:
      return read_ints(value);
    case Attribute::Kind::dtype:
      return read_dtype(read_text(value));
    default:
      return read_type(value);
  }
}

inline Tensor read_data(const Json& value, const Type& type) {
  if (value.is_object()) return {type, read_text(value)};
  if (std::ssize(read_list(value)) != checked_elements(type)) {
    throw Error(cat("a constant of type ", type, " needs ", type.elements(), " values, not ", value.size()));
  }
  Tensor data(type);
  for (std::int64_t i = 0; const Json& item : value) {
    if (is_float(type.dtype)) {
      data.set_real(i++, read_real(item));
      continue;
    }
    const bool is_uint64 = type.dtype == DType::u64 && item.is_number_unsigned();
    const std::int64_t integer = item.is_boolean() ? std::int64_t{item.get<bool>()}
                                 : is_uint64       ? item.get<std::int64_t>()
                                                   : read_integer(item);
    if (wrap_to(type.dtype, integer) != integer || (integer < lowest_integer(type.dtype) && !is_uint64))
      fail(cat("a value that ", type.dtype, " holds"), item);
    data.set_integer(i++, integer);
  }
  return data;
}

class Reader {
 public:
  explicit Reader(const OperatorSet& operators)
      : operators_(OperatorSet{&ops::input, &ops::constant, &ops::scalar, &ops::opaque, &ops::gradient} +
                   operators) {}

  Graph read(const Json& file) {
    std::string place;
    try {
      check_keys(file, {"format", "nodes", "outputs", "source"});
      const Json& outputs = read_list(member(file, "outputs"));
      for (const Json& node : read_list(member(file, "nodes"))) {
        place = cat(" at node ", graph_.size());
        add_node(node);
      }
      for (const Json& output : outputs) {
        place = cat(" at output ", graph_.outputs().size());
        add_output(output);
      }
      place.clear();
      if (file.contains("source")) graph_.set_source(read_text(file["source"]));
    } catch (const Error& error) {
      throw Error(cat("the graph is not valid", place, ": ", error.what()));
    }
    return std::move(graph_);
  }

 private:
  static std::vector<Attribute> read_attributes(const Operator& op, const Json& line) {
    const Json given = line.contains("attributes") ? line["attributes"] : Json::object();
    std::vector<std::string_view> names;
    for (const AttributeName& attribute : op.attributes) names.push_back(attribute.name);
    check_keys(given, names);
    std::vector<Attribute> result;
    for (const auto& [name, kind] : op.attributes) {
      const std::string key(name);
      if (&op == &ops::input && key == "layout" && !given.contains(key)) {
        result.emplace_back(Ints{});
      } else {
        result.push_back(
            read_attribute(member(key == "type" && !given.contains(key) ? line : given, key.c_str()), kind));
      }
    }
    return result;
  }

  void add_node(const Json& line) {
    check_keys(line,
               {"id", "op", "name", "operands", "attributes", "type", "data", "op_type", "description"});
    const std::string op = read_text(member(line, "op"));
    Node node{.op = operators_.find(op)};
    if (node.op == nullptr) throw Error(cat("there is no operator '", op, "'"));
    if (line.contains("name")) node.name = read_text(line["name"]);
    if (line.contains("operands")) {
      for (const Json& operand : read_list(line["operands"])) node.operands.push_back(find(operand));
    }
    node.attributes = read_attributes(*node.op, line);
    if (node.is(ops::constant)) {
      node.data = std::make_shared<const Tensor>(read_data(member(line, "data"), node["type"].as<Type>()));
    }
    if (node.is(ops::opaque)) {
      node.foreign = std::make_shared<const Foreign>(
          Foreign{read_text(member(line, "op_type")), read_text(member(line, "description"))});
    }
    const NodeId id = graph_.add(std::move(node));
    if (line.contains("type") && read_type(line["type"]) != graph_.type(id)) {
      throw Error(cat(op, " gives ", graph_.type(id), " here, not ", read_type(line["type"])));
    }
    const std::string label = line.contains("id") ? label_of(line["id"]) : cat(id);
    if (!ids_.emplace(label, id).second) throw Error(cat("two nodes have the id ", label));
  }

  void add_output(const Json& line) {
    check_keys(line, {"node", "name", "updates"});
    std::optional<int> updates;
    if (line.contains("updates")) {
      updates = static_cast<int>(std::clamp<std::int64_t>(read_integer(line["updates"]), -1, INT32_MAX));
    }
    graph_.output(find(member(line, "node")), line.contains("name") ? read_text(line["name"]) : "", updates);
  }

  static std::string label_of(const Json& id) {
    return id.is_string() ? read_text(id) : cat(read_integer(id));
  }

  NodeId find(const Json& id) const {
    const auto found = ids_.find(label_of(id));
    if (found == ids_.end()) throw Error(cat("no earlier node has the id ", label_of(id)));
    return found->second;
  }

  OperatorSet operators_;
  Graph graph_;
  std::map<std::string, NodeId> ids_;
};

}  // namespace isomer::detail::graph_file
