// The ONNX import against the writer, and every reader against damaged files.

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "isomer/api/evaluation.hpp"
#include "isomer/impl/export/onnx/writer.hpp"
#include "isomer/impl/graph/copying.hpp"
#include "isomer/impl/graph/graph_file.hpp"
#include "isomer/impl/import/onnx/import.hpp"
#include "isomer/impl/reference/agreement.hpp"
#include "isomer/impl/support/npz.hpp"

using namespace isomer;
using detail::onnx_import::import_bytes;
using doctest::Contains;

namespace {

/// From numpy.savez_compressed: `f` is arange(24) as big-endian int32[2, 3, 4] in Fortran order, and `s` is
/// arange(300) ** 2 % 23 as uint8.
constexpr std::string_view numpy_archive =
    "UEsDBC0AAAAIAAAAIQBh1+xB//////////8FABQAZi5ucHkBABAA4AAAAAAAAACBAAAAAAAAAJ3Muw4BURSF4TPu9/ul3d0hORVT"
    "KbwBUVCoZGKO0BjZg0Y8hRf2T7yBlXzFWsX6rHerzT4wT/OysU+Pahdil5fQOrGnRO8aXQ+Jxj7bt/rwzOk5unnqZOZk7iScOnnL"
    "n6mZXxoooIMKBgjQRBFdVDFEDi2U0EP2MUIebZTRRx3jL1BLAwQtAAAACAAAACEAfBc3Xf//////////BQAUAHMubnB5AQAQAKwB"
    "AAAAAAAAYQAAAAAAAACb7BfqGxDJyFDGUK2eklqcXKRupaBeU2qorqOgnpZfVFKUmBefX5SSChJ3S8wpTgWKF2ckFqQC+RrGBgY6"
    "mjoKtQpkAy4GRhZOASZeZiEeDjY2Dh4hZl4mAU4WxlFhLMIAUEsBAi0DLQAAAAgAAAAhAGHX7EGBAAAA4AAAAAUAAAAAAAAAAAAA"
    "AIABAAAAAGYubnB5UEsBAi0DLQAAAAgAAAAhAHwXN11hAAAArAEAAAUAAAAAAAAAAAAAAIABuAAAAHMubnB5UEsFBgAAAAACAAIA"
    "ZgAAAFABAAAAAA==";

/// From onnx.parser, at opset 11: r = F<k = 0.5>(x, Shape(x)) for x of float[N, 2], where the local function
/// F is Reshape(Elu<alpha = k>(p), q); y = If(c), of ReduceMax(Unsqueeze(r)) or Neg(x).
constexpr std::string_view nested_model =
    "CAg6uQIKDwoBeBIBcyIFU2hhcGU6AAocCgF4CgFzEgFyIgFGKgsKAWsVAAAAP6ABAToBbArLAQoBYxIBeSICSWYqgAEKC3RoZW5f"
    "YnJhbmNoMm4KIAoBchIBdSIJVW5zcXVlZXplKgsKBGF4ZXNAAKABBzoACjEKAXUSAWEiCVJlZHVjZU1heCoLCgRheGVzQACgAQcq"
    "DwoIa2VlcGRpbXMYAKABAjoAEgF0YhQKAWESDwoNCAESCQoDEgFOCgIIAqABBSo6CgtlbHNlX2JyYW5jaDIoCg0KAXgSAWIiA05l"
    "ZzoAEgFlYhQKAWISDwoNCAESCQoDEgFOCgIIAqABBToAEgFnWhQKAXgSDwoNCAESCQoDEgFOCgIIAloLCgFjEgYKBAgJEgBiFAoB"
    "eRIPCg0IARIJCgMSAU4KAggCQgQKABALQgUKAWwQAcoBTQoBRiIBcCIBcSoBbzIBazodCgFwEgF6IgNFbHUqDgoFYWxwaGGgAQGq"
    "AQFrOgA6FAoBegoBcRIBbyIHUmVzaGFwZToASgQKABALUgFs";

/// One node of `op` with random attributes; a graph with no outputs if the sample is not valid.
Graph sampled(const Operator& op, Random& random) {
  Shape shape;
  for (auto rank = random.between(op.ranks.low, std::clamp(4, op.ranks.low, op.ranks.high)); rank > 0;
       --rank) {
    shape.push_back(random.between(1, 4));
  }
  const Type type{random.pick({DType::f32, DType::f32, DType::i64, DType::boolean}), shape};
  Draft draft(op, type, random);
  Graph graph;
  if (!op.dtypes.contains(type.dtype) || !draft.complete()) return graph;
  Node node{.op = &op, .attributes = draft.attributes()};
  if (op.operands > 0) node.operands.push_back(graph.input(type));
  for (const Draft::Wanted& wanted : draft.operands()) node.operands.push_back(graph.input(wanted.type));
  if (!graph.infer(node)) return graph;
  const NodeId id = graph.add(node);
  const bool small = detail::work_of(graph) < 5000;
  if (small && graph.with_call(graph[id], [](const Call& call) { return detail::has_onnx_form(call); }))
    graph.output(id);
  return graph;
}

std::vector<Graph> samples(int each) {
  Random random(1);
  std::vector<Graph> graphs;
  for (const Operator* op : ops::standard()) {
    if (op == &ops::dynamic_slice) continue;  // To import its Slice takes the value of the start.
    for (int made = 0, tries = 0; made < each && tries < 100; ++tries) {
      Graph graph = sampled(*op, random);
      if (graph.outputs().empty()) continue;
      graphs.push_back(std::move(graph));
      ++made;
    }
  }
  return graphs;
}

std::string damaged(std::string bytes, Random& random) {
  using std::string_view_literals::operator""sv;
  for (auto edits = random.between(1, 2); edits > 0 && !bytes.empty(); --edits) {
    const auto at = static_cast<std::size_t>(random.below(bytes.size()));
    const std::string_view huge = random.pick({"\xff\xff\xff\xff\xff\xff\xff\xff\x7f"sv, "\xff\xff\xff\x7f"sv,
                                               "999999999"sv, "-9223372036854775808"sv});
    switch (random.below(8)) {
      case 0:
        bytes.resize(at);
        break;
      case 1:
        bytes.replace(at, huge.size(), huge);
        break;
      case 2:
        bytes.insert(at, huge);
        break;
      case 3:
        bytes[at] = static_cast<char>(random.below(12));
        break;
      default:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.below(8)));
    }
  }
  return bytes;
}

/// A reader may accept a damaged file or throw Error; any other exception, or a crash, fails the test.
void fuzz(const std::vector<std::string>& files, int rounds, void (*read)(std::string_view)) {
  Random random(2);
  int refused = 0;
  for (const std::string& file : files) {
    read(file);
    for (int round = 0; round < rounds; ++round) {
      try {
        read(damaged(file, random));
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  CHECK(refused > std::ssize(files) * rounds / 4);
}

void import_and_write(std::string_view bytes) {
  detail::onnx_program(detail::pruned(import_bytes(bytes, "").graph), {});
}

}  // namespace

TEST_CASE("what the writer writes imports as the same function") {
  Random random(3);
  int translated = 0;
  const std::vector<Graph> graphs = samples(6);
  for (const Graph& graph : graphs) {
    INFO(to_string(graph));
    Tensors inputs;
    for (const NodeId id : graph.inputs()) {
      Tensor& data = inputs.emplace_back(graph.type(id));
      for (std::int64_t i = 0; i < data.size(); ++i) data.set_real(i, (4 * random.fraction()) - 1.5);
    }
    Imported imported;
    try {
      imported = import_bytes(detail::onnx_program(graph, {}).model, "");
    } catch (const Error& error) {
      REQUIRE(error.what() == Contains("cannot stay opaque"));
    }
    if (imported.graph.outputs().empty() || !imported.opaque.empty()) continue;
    ++translated;
    CHECK(detail::overlap(evaluate(graph, inputs).outputs, evaluate(imported.graph, inputs).outputs).holds());
  }
  CHECK(translated > std::ssize(graphs) * 95 / 100);
}

TEST_CASE("functions are inlined, shapes are folded, and an If on an input keeps both branches") {
  const std::string bytes = detail::from_base64(nested_model);
  const Imported imported = import_bytes(bytes, "", {{"x", Tensor({DType::f64, {5, 2}})}});
  CHECK(to_string(imported.graph) ==
        "%0: f32[5, 2] = input(x)\n"
        "%1: bool[] = input(c)\n"
        "%2: f32[5, 2] = elu(%0, alpha=0.5)\n"
        "%3: f32[1, 5, 2] = unsqueeze(%2, axis=0)\n"
        "%4: f32[5, 2] = reduce_max(%3, axes=[0], keepdims=false)\n"
        "%5: f32[5, 2] = neg(%0)\n"
        "%6: f32[5, 2] = if_else(%4, %5, %1)\n"
        "return %6\n");
  CHECK(imported.inputs.at(0).tensor.dtype() == DType::f32);
  CHECK(detail::onnx_program(imported.graph, {}).model == bytes);
  CHECK_THROWS_WITH_AS(import_bytes(bytes, "", {{"x", Tensor({DType::f32, {5, 3}})}}),
                       "input 'x': its shape must be [N, 2], but the array's is [5, 3]", Error);
}

TEST_CASE("NumPy's compressed, big-endian and Fortran arrays are read") {
  const NamedTensors arrays = detail::from_npz(detail::from_base64(numpy_archive));
  REQUIRE(arrays.size() == 2);
  REQUIRE(to_string(arrays[0].tensor.type()) == "i32[2, 3, 4]");
  for (int i = 0; i < 24; ++i) CHECK(arrays[0].tensor.integer(i) == i);
  for (int i = 0; i < 300; ++i) REQUIRE(arrays[1].tensor.integer(i) == i * i % 23);
}

TEST_CASE("a file cut short is never taken for a whole one") {
  const std::string archive = detail::from_base64(numpy_archive);
  const std::string model = detail::onnx_program(samples(1)[0], {}).model;
  for (std::size_t size = 0; size < archive.size(); ++size)
    REQUIRE_THROWS_AS(detail::from_npz(archive.substr(0, size)), Error);
  for (std::size_t size = 0; size < model.size(); ++size)
    REQUIRE_THROWS_AS(import_bytes(model.substr(0, size), ""), Error);
}

TEST_CASE("damaged arrays are refused") {
  const Tensor tensor({DType::f16, {2, 3}});
  fuzz({detail::from_base64(numpy_archive), detail::to_npz({{"x", tensor}})}, 3000,
       [](std::string_view bytes) { detail::from_npz(bytes); });
  // On its own, as the archive's checksum would stop the damage before it.
  fuzz({detail::to_npy(tensor)}, 3000, [](std::string_view bytes) { detail::from_npy(bytes); });
}

TEST_CASE("damaged graphs and models are refused") {
  std::vector<std::string> texts;
  std::vector<std::string> models;
  for (const Graph& graph : samples(1)) {
    texts.push_back(to_json(graph));
    models.push_back(detail::onnx_program(graph, {}).model);
  }
  fuzz(texts, 40, [](std::string_view text) { graph_from_json(text, ops::standard()); });
  fuzz(models, 60, import_and_write);
  fuzz({detail::from_base64(nested_model)}, 2000, import_and_write);
}
