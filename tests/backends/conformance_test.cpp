// Every operator and dtype, on random attributes, against the real frameworks. docs/backends.md has the
// variables that choose among them.

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "isomer/impl/backends/refusals.hpp"
#include "isomer/impl/export/onnx/writer.hpp"
#include "isomer/impl/export/torch/lowerings.hpp"
#include "tests/backends/embedded.hpp"
#include "tests/backends/fixtures.hpp"
#include "tests/backends/samples.hpp"

namespace {

using namespace isomer;
using namespace isomer::detail;
using namespace isomer::detail::fixtures;

const backends::Conformance& conformance_of(std::string_view folder) {
  for (const auto& [name, conformance] : embedded::conformance) {
    if (name == folder) return *conformance;
  }
  throw Error(cat("the backend ", folder, " needs a conformance.hpp"));
}

bool is_waived(std::string_view folder, const Graph& graph, const Spellings& spellings = {}) {
  return graph.with_call(graph.nodes().back(), [&](const Call& call) {
    return std::ranges::any_of(conformance_of(folder).waivers, [&](const backends::Waiver& waiver) {
      return waiver.covers(call, spellings);
    });
  });
}

class Baseline {
 public:
  explicit Baseline(const TestedBackend& backend)
      : backend_(backend), compiler_(make_compiler(backend.options)) {}

  /// Whether the backend ran any sample.
  bool runs(const Operator& op, DType dtype, int samples) {
    Random random(mix(static_cast<std::uint64_t>(dtype), op.name));
    bool ran = false;
    for (int attempt = 0, done = 0; attempt < 40 * samples && done < samples; ++attempt) {
      const std::optional<Graph> lone = sampled_node(op, random_type(dtype, random), random);
      if (!lone || work_of(*lone) > 200'000) continue;
      ++done;
      ran = check(dressed(*lone, random)) || ran;
    }
    return ran;
  }

  /// In how many of the dtypes that the stride meets the backend ran it.
  int pairs_run(const Operator& op, int samples) {
    int pairs = 0;
    for (const DTypeFacts& each : dtype_facts) {
      const DType dtype = parse_dtype(each.name).value();
      if ((op.dtypes & dtypes()).contains(dtype) && seen_++ % backend_.stride == 0 &&
          runs(op, dtype, samples))
        ++pairs;
    }
    return pairs;
  }

  /// Whether it gets wrong one of the first few hundred random nodes that the waiver covers.
  bool needs(const backends::Waiver& waiver) {
    const Mode mode{.optimise = false,
                    .spellings = Spellings(waiver.spelling.empty() ? 0 : 1, std::string(waiver.spelling))};
    std::vector<const Operator*> operators = waiver.operators;
    if (operators.empty()) operators.assign(ops::standard().begin(), ops::standard().end());
    const auto is_covered = [&](const Call& call) { return waiver.covers(call, *mode.spellings); };
    Random random(3);
    for (int attempt = 0, runs_left = 400; attempt < 100'000 && runs_left > 0; ++attempt) {
      const Operator& op = *random.pick(operators);
      const DType dtype = random.pick(all_dtypes);
      const Type type = random_type(dtype, random, attempt % 2 == 1 ? 0.1 : 0);
      const std::optional<Graph> lone =
          (op.dtypes & dtypes()).contains(dtype) ? sampled_node(op, type, random) : std::nullopt;
      if (!lone || work_of(*lone) > 20'000 || !lone->with_call(lone->nodes().back(), is_covered)) continue;
      const Sample sample = dressed(*lone, random);
      const Evaluation expected = evaluate(sample.graph, sample.inputs);
      if (expected.undefined || !supports(sample.graph)) continue;
      --runs_left;
      const Outcome outcome = compiler_->run(sample.graph, sample.inputs, mode);
      if (outcome.status != Status::unsupported && !complaint(sample, expected, outcome).empty()) return true;
    }
    return false;
  }

  DTypes dtypes() const { return compiler_->usual_dtypes(); }

  int tried = 0;
  int refused = 0;

 private:
  bool supports(const Graph& graph) const {
    return graph.with_call(graph.nodes().back(), [&](const Call& call) { return compiler_->supports(call); });
  }

  bool check(const Sample& sample) {
    const Graph& graph = sample.graph;
    if (!supports(graph)) return false;
    const ProfileScope scope(compiler_->profiles().own);
    const Evaluation expected = evaluate(graph, sample.inputs);
    if (expected.undefined) return false;
    const Outcome outcome = compiler_->run(graph, sample.inputs, {.optimise = false});
    ++tried;
    if (outcome.status == Status::unsupported) {
      ++refused;
      // With a stride, no pair comes twice, so learning would spare nothing.
      if (backend_.stride == 1) compiler_->learn_from_refusal(graph, sample.inputs);
      return false;
    }
    const std::string wrong = complaint(sample, expected, outcome);
    CHECK_MESSAGE((wrong.empty() || is_waived(backend_.folder, graph)),
                  cat(backend_.folder, ": ", to_string(graph), wrong));
    return outcome.ok();
  }

  int seen_ = 0;
  TestedBackend backend_;
  std::unique_ptr<Compiler> compiler_;
};

/// Views, a strided input, constants of both sizes, an unused input and two updates in place.
Sample intricate_sample() {
  Random random(1);
  Sample sample;
  Graph& graph = sample.graph;
  const Type type{DType::f32, {6, 5}};
  const NodeId a = graph.input(type, "it's \"a\"\n", {1, 0});
  const NodeId b = graph.input(type, "y1");
  graph.input({DType::i32, {2}}, "unused");
  const NodeId weight = graph.constant(random_tensor({DType::f32, {5, 5}}, {}, random));
  const NodeId bias = graph.constant(random_tensor({DType::f32, {5}}, {}, random), "y1");
  const NodeId layer =
      graph.add(ops::relu, {graph.add(ops::add, {graph.add(ops::matmul, {a, weight}), bias})});
  const NodeId head = graph.add(ops::slice, {b}, {0, 0, 2, 1});
  graph.output(graph.add(ops::slice_update, {b, graph.add(ops::mul, {head, graph.scalar(0.1, DType::f32)})},
                         {0, 4, 6, 1}),
               "", 1);
  graph.output(graph.add(ops::transpose, {a}, {Ints{1, 0}}));
  graph.output(layer, "", 0);
  for (const NodeId node : {b, bias, layer, layer}) graph.output(node);
  for (const int part : {0, 1}) graph.output(graph.add(ops::split, {layer}, {1, 2, part}));
  for (const NodeId input : graph.inputs())
    sample.inputs.push_back(random_tensor(graph.type(input), {}, random));
  return sample;
}

}  // namespace

TEST_CASE("every operator lands inside the reference's bounds on each baseline, and every waiver is needed") {
  for (const TestedBackend& backend : backends_under_test()) {
    const backends::Conformance& conformance = conformance_of(backend.folder);
    const int samples =
        std::stoi(posix::variable("ISOMER_CONFORMANCE_SAMPLES", backend.stride == 1 ? "6" : "1"));
    Baseline baseline(backend);
    if (const std::string chosen = posix::variable("ISOMER_CONFORMANCE_OPERATORS"); !chosen.empty()) {
      std::istringstream names(chosen);
      for (std::string name; std::getline(names, name, ',');) {
        const Operator* op = ops::standard().find(name);
        REQUIRE_MESSAGE(op != nullptr, name);
        const int pairs = baseline.pairs_run(*op, samples);
        MESSAGE(cat(backend.folder, " runs ", name, " in ", counted(pairs, "dtype")));
      }
      continue;
    }
    for (const backends::Waiver& waiver : conformance.waivers) {
      if (waiver.depends_on_processor && !fixtures::is_like_the_measured_processor()) {
        MESSAGE(cat("skipped on this processor: whether ", backend.folder, " shows this bug: ", waiver.bug));
        continue;
      }
      CHECK_MESSAGE(baseline.needs(waiver), cat(backend.folder, " does not show this bug: ", waiver.bug));
    }
    int pairs = 0;
    for (const Operator* op : ops::standard()) pairs += baseline.pairs_run(*op, samples);
    MESSAGE(cat(backend.folder, " runs ", pairs, " pairs of operator and dtype; it refused ",
                baseline.refused, " of ", baseline.tried, " nodes"));
    const double sampling_error = backend.stride == 1 ? 0 : 0.2;
    CHECK(pairs * backend.stride >= conformance.fewest_pairs * (1 - sampling_error));
  }
}

TEST_CASE("every spelling of an operator lands inside the bounds on ONNX Runtime's baseline") {
  const auto compiler = make_compiler({.cache_support = false});
  const ProfileScope scope(compiler->profiles().own);
  std::map<std::string, int> respelled;
  int refused = 0;
  Random random(4);
  for (int round = 0; round < 60; ++round) {
    for (const Operator* op : ops::standard()) {
      const DType dtype = random.pick({DType::f32, DType::f32, DType::i64, DType::boolean});
      const std::optional<Graph> lone = sampled_node(*op, random_type(dtype, random), random);
      if (!lone || work_of(*lone) > 20'000 || !lone->with_call(lone->nodes().back(), onnx_format.supports))
        continue;
      const Sample sample = dressed(*lone, random);
      const Evaluation expected = evaluate(sample.graph, sample.inputs);
      Mode mode{.optimise = false};
      const auto run = [&] { return compiler->run(sample.graph, sample.inputs, mode); };
      if (expected.undefined || !complaint(sample, expected, run()).empty()) continue;
      for (const std::string_view spelling : spelling::all) {
        if (random.chance(0.4)) mode.spellings->emplace_back(spelling);
      }
      const Outcome outcome = run();
      refused += outcome.ok() ? 0 : 1;
      if (!outcome.ok()) continue;
      for (const std::string& spelling : *mode.spellings) {
        // A newer opset among the spellings may have overruled one that lacks the operator.
        const bool has_form = sample.graph.with_call(sample.graph.nodes().back(), [&](const Call& call) {
          return has_onnx_form(call, opset_in({spelling}, default_onnx_opset));
        });
        if (has_form && onnx_program(sample.graph, {.spellings = {spelling}}).model !=
                            onnx_program(sample.graph, {}).model)
          ++respelled[spelling];
      }
      if (is_waived("onnxruntime", sample.graph, *mode.spellings)) continue;
      CHECK_MESSAGE(complaint(sample, expected, outcome) == "",
                    onnx_program(sample.graph, {.listed = true, .spellings = *mode.spellings}).listing);
    }
  }
  for (const std::string_view spelling : spelling::all)
    CHECK_MESSAGE(respelled[std::string(spelling)] > 30, spelling);
  CHECK(refused < 150);
}

TEST_CASE("positions along a long axis do not overflow") {
  Random random(5);
  Sample sample{.inputs = {random_tensor({DType::f32, {1, 1, 49152}}, {}, random)}};
  const NodeId x = sample.graph.input(sample.inputs[0].type());
  sample.graph.output(sample.graph.add(ops::resize_nearest, {x}, {Ints{49153}}));
  const Evaluation expected = evaluate(sample.graph, sample.inputs);
  for (const TestedBackend& backend : backends_tested_in_full()) {
    const Outcome outcome = make_compiler(backend.options)->run(sample.graph, sample.inputs, {.stock = true});
    CHECK_MESSAGE(complaint(sample, expected, outcome) == "", backend.folder);
  }
}

TEST_CASE("a convolution needs input channels in PyTorch, which would drop its output channels too") {
  for (const int channels : {0, 1}) {
    Graph graph;
    const NodeId x = graph.input({DType::f32, {1, channels, 1}});
    const NodeId y = graph.add(ops::conv, {x, x}, {Ints{1}, Ints{0}, Ints{0}, Ints{1}, 1});
    CHECK(graph.with_call(graph[y], torch_format.supports) == (channels > 0));
  }
}

TEST_CASE("a whole graph keeps its meaning in every mode") {
  const Sample sample = intricate_sample();
  const Evaluation expected = evaluate(sample.graph, sample.inputs);
  for (const TestedBackend& backend : backends_tested_in_full()) {
    const auto compiler = make_compiler(backend.options);
    CHECK(!compiler->identity().version.empty());
    const std::vector<Mode> modes{{.optimise = false},
                                  {.stock = true, .dynamic = false, .threaded = false},
                                  {.stock = true, .dynamic = true, .threaded = true},
                                  {.disabled_passes = compiler->passes()}};
    const std::string_view known_error = conformance_of(backend.folder).optimiser_error;
    for (const Mode& mode : modes) {
      const Outcome outcome = compiler->run(sample.graph, sample.inputs, mode);
      if (!known_error.empty() && mode.optimise && mode.disabled_passes.empty()) {
        CHECK_MESSAGE(outcome.message.starts_with(known_error),
                      cat(backend.folder, " gave: ", outcome.message));
      } else {
        CHECK_MESSAGE(complaint(sample, expected, outcome) == "", backend.folder);
      }
    }
  }
}

TEST_CASE("graphs that are compiled together each keep their meaning") {
  for (const TestedBackend& backend : backends_tested_in_full()) {
    const auto compiler = make_compiler(backend.options);
    if (compiler->batch_size() == 1) continue;
    Random random(2);
    std::vector<Sample> samples{intricate_sample()};
    for (const Operator* op : {&ops::tanh, &ops::softmax, &ops::gather, &ops::reduce_sum, &ops::matmul}) {
      samples.push_back(dressed(sampled_node(*op, {DType::f32, {3, 17}}, random).value(), random));
    }
    std::vector<Job> jobs;
    for (const Sample& sample : samples) jobs.push_back({&sample.graph, &sample.inputs});
    for (const Mode& mode : {Mode{.dynamic = false}, Mode{.dynamic = true, .threaded = true}}) {
      compiler->prepare(jobs, mode);
      for (const Sample& sample : samples) {
        const Outcome outcome = compiler->run(sample.graph, sample.inputs, mode);
        CHECK_MESSAGE(complaint(sample, evaluate(sample.graph, sample.inputs), outcome) == "",
                      to_string(sample.graph));
      }
    }
  }
}
