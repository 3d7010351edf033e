// Workers that misbehave, and what is learned of a backend's support.

#include <poll.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "isomer/impl/backends/worker/timeouts.hpp"
#include "isomer/impl/export/format.hpp"
#include "isomer/impl/reference/agreement.hpp"
#include "isomer/impl/reference/evaluate.hpp"
#include "isomer/isomer.hpp"
#include "tests/backends/fixtures.hpp"

namespace {

using namespace isomer;
using namespace isomer::detail;
using namespace isomer::detail::fixtures;

template <std::predicate Condition>
bool eventually(Condition holds) {
  for (int waits = 0; waits < 3000 && !holds(); ++waits) ::poll(nullptr, 0, 10);
  return holds();
}

bool is_gone(pid_t process) {
  const std::optional<std::string> status = posix::contents(cat("/proc/", process, "/stat"));
  return !status || has(*status, ") Z");
}

/// Does what the first element of its input says.
struct Unruly {
  enum Fault : std::uint8_t {
    none,
    throws,
    refuses,
    aborts,
    exits,
    babbles,
    swells,
    child_swells,
    hangs,
    tells_id
  };

  /// Before it hangs, it starts a child, and writes here both ids and its scratch folder.
  std::string record = {};

  static std::string_view name() { return "unruly"; }

  Tensors run(const Graph& graph, const Tensors& inputs, bool /*optimise*/) const {
    const auto fault = static_cast<Fault>(inputs[0].integer(0));
    if (fault == throws) throw std::logic_error("thrown \xff");
    if (fault == refuses) throw Unsupported("refused");
    if (fault == babbles || fault == aborts) {
      for (const int stream : {1, 2}) posix::write_all(stream, std::string(1'000'000, '\xfe') + "last words");
    }
    if (fault == aborts) std::abort();
    if (fault == exits) ::_exit(7);
    if (fault == child_swells && ::fork() != 0) ::wait(nullptr);
    if (fault == swells || fault == child_swells) {
      const std::string ballast(std::size_t{600} << 20U, 'x');
      ::sleep(static_cast<unsigned char>(ballast.back()));
    }
    if (fault == hangs) hang();
    if (fault == tells_id) return {single_value(::getpid(), DType::i64)};
    return evaluate_tensors(graph, inputs);
  }

  void hang() const {
    const pid_t child = ::fork();
    if (child > 0) write_file(record, cat(::getpid(), ' ', child, ' ', posix::variable("TMPDIR")));
    while (true) ::pause();
  }

  void check_nothing_is_left() const {
    const std::string text = read_file(record);
    const pid_t worker = std::stoi(text);
    const pid_t child = std::stoi(text.substr(text.find(' ')));
    CHECK(eventually([&] { return is_gone(worker) && is_gone(child); }));
    CHECK(eventually([&] { return !std::filesystem::exists(text.substr(text.find('/'))); }));
  }
};

pid_t worker_of(Compiler& compiler) {
  return static_cast<pid_t>(provoke(compiler, Unruly::tells_id).outputs.at(0).integer(0));
}

/// Lacks float64, and sums that keep their axes. It also trips over the value 13.
struct Choosy {
  static std::string_view name() { return "choosy"; }
  static std::string version() { return "2/3"; }

  static Tensors run(const Graph& graph, const Tensors& inputs, bool /*optimise*/) {
    for (const Node& node : graph.nodes()) {
      if (node.type.dtype == DType::f64 || (node.is(ops::reduce_sum) && node["keepdims"]))
        throw Unsupported("no");
    }
    if (inputs[0].real(0) == 13) throw std::runtime_error("unlucky");
    return evaluate_tensors(graph, inputs);
  }
};

bool supports(const Compiler& compiler, const Operator& op, const Type& type,
              const std::vector<Attribute>& attributes = {}) {
  Graph graph;
  const NodeId node = graph.add(op, {graph.input(type)}, attributes);
  return graph.with_call(graph[node], [&](const Call& call) { return compiler.supports(call); });
}

inline constexpr Operator softsign = elementwise(
    "softsign", 1, dtypes::floats, [](const Number* x, const Call&) { return x[0] / (1 + abs(x[0])); });

}  // namespace

TEST_CASE("a worker's misbehaviour is an outcome, and the next run works") {
  const Folder folder;
  const Unruly backend{folder / "record"};
  const auto compiler = isolate(backend, {.timeout = Seconds(30), .memory_cap = 400 << 20});
  struct Expectation {
    Unruly::Fault fault;
    Status status;
    std::string_view words;
  };
  for (const auto& [fault, status, words] : {Expectation{Unruly::throws, Status::error, "thrown ?"},
                                             {Unruly::refuses, Status::unsupported, "refused"},
                                             {Unruly::aborts, Status::crash, "signal 6"},
                                             {Unruly::aborts, Status::crash, "??last words"},
                                             {Unruly::exits, Status::crash, "status 7"},
                                             {Unruly::swells, Status::crash, "memory cap of 400 MB"},
                                             {Unruly::child_swells, Status::crash, "memory cap of 400 MB"},
                                             {Unruly::babbles, Status::ok, ""}}) {
    const Outcome outcome = provoke(*compiler, fault);
    CHECK(outcome.status == status);
    CHECK_MESSAGE(has(outcome.message, words), outcome.message);
    CHECK(outcome.message.size() < 5000);
    CHECK(provoke(*compiler, Unruly::none).outputs == evaluate_tensors(negation(), led_by(0)));
  }
  const Tensors large = led_by(0, 300'000);
  CHECK(compiler->run(negation(300'000), large, {}).outputs == evaluate_tensors(negation(300'000), large));
}

TEST_CASE("a worker stays warm until it is restarted or dies") {
  const auto compiler = isolate(Unruly{});
  const pid_t first = worker_of(*compiler);
  CHECK(first != ::getpid());
  CHECK(::getpgid(first) == first);  // So a terminal's Ctrl-C does not reach it.
  CHECK(worker_of(*compiler) == first);
  compiler->restart();
  CHECK(is_gone(first));
  const pid_t second = worker_of(*compiler);
  ::kill(second, SIGKILL);
  REQUIRE(eventually([&] { return is_gone(second); }));
  CHECK(provoke(*compiler, Unruly::none).ok());
}

TEST_CASE("a worker that leaks is replaced before it meets its cap") {
  struct Leaky : Unruly {
    std::vector<std::string> kept;
    Tensors run(const Graph& graph, const Tensors& inputs, bool optimise) {
      kept.emplace_back(std::size_t{1} << 19U, 'x');
      return Unruly::run(graph, inputs, optimise);
    }
  };
  const auto compiler = isolate(Leaky{}, {.memory_cap = 300 << 20});
  const pid_t first = worker_of(*compiler);
  for (int i = 0; i < 700; ++i) REQUIRE(provoke(*compiler, Unruly::none).ok());
  CHECK(worker_of(*compiler) != first);
}

TEST_CASE("a hung worker goes with its children and its files") {
  const Folder folder;
  const Unruly backend{folder / "record"};
  static std::string record;
  record = backend.record;
  const auto is_hung = [] { return std::filesystem::exists(record); };

  SUBCASE("at the timeout") {
    const auto compiler = isolate(backend, {.timeout = Seconds(2)});
    CHECK(provoke(*compiler, Unruly::hangs).status == Status::hang);
    CHECK(provoke(*compiler, Unruly::none).ok());
  }
  SUBCASE("on an interrupt") {
    CHECK_THROWS_AS(provoke(*isolate(backend, {.interrupted = is_hung}), Unruly::hangs), Interrupted);
  }
  SUBCASE("when its parent is killed") {
    const auto compiler = isolate(backend);
    const pid_t ours = worker_of(*compiler);
    const pid_t parent = ::fork();
    if (parent == 0) ::_exit(static_cast<int>(provoke(*compiler, Unruly::hangs).status));
    CHECK(eventually(is_hung));
    ::kill(parent, SIGKILL);
    ::waitpid(parent, nullptr, 0);
    CHECK(worker_of(*compiler) == ours);  // The fork started a worker of its own.
  }
  backend.check_nothing_is_left();
}

TEST_CASE("refusals teach which kinds of node a backend lacks") {
  const Folder folder;
  const std::string cache = posix::variable("XDG_CACHE_HOME");
  ::setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1);
  const Type matrix{DType::f32, {2, 3}};
  Graph graph;
  const NodeId sum =
      graph.add(ops::reduce_sum, {graph.add(ops::neg, {graph.input(matrix)})}, {Ints{1}, true});
  graph.output(graph.add(ops::abs, {graph.add(ops::cast, {sum}, {DType::f64})}));
  const auto learner = isolate(Choosy{});
  REQUIRE(provoke(*learner, 0).ok());
  learner->learn_from_refusal(graph, {Tensor::of(matrix, {13, 0, 0, 0, 0, 0})});

  for (const bool cached : {true, false}) {
    const auto compiler = isolate(Choosy{}, {.cache_support = cached});
    CHECK(compiler->identity().version == "2/3");
    CHECK(supports(*compiler, ops::abs, {DType::f64, {5}}) == !cached);
    CHECK(supports(*compiler, ops::cast, matrix, {DType::f64}) == !cached);
    CHECK(supports(*compiler, ops::reduce_sum, matrix, {Ints{0}, true}) == !cached);
    CHECK(supports(*compiler, ops::reduce_sum, matrix, {Ints{0}, false}));
    CHECK(supports(*compiler, ops::cast, matrix, {DType::i32}));
    CHECK(supports(*compiler, ops::abs, matrix));
    CHECK(supports(*compiler, ops::neg, matrix));
  }
  ::setenv("XDG_CACHE_HOME", cache.c_str(), 1);
}

TEST_CASE("a timeout follows the backend's pace, unless it was given") {
  const auto after = [](const CompilerOptions& options, int answers, double seconds) {
    Timeouts timeouts(options);
    for (int i = 0; i < answers; ++i) timeouts.note_answer(Seconds(i == 0 ? seconds : 0.001), true);
    return std::pair(timeouts.of({}).count(), timeouts.of({.patience = Seconds::max()}).count());
  };
  using Waits = std::pair<double, double>;
  CHECK(after({.timeout_adapts = true}, 5, 0.01) == Waits(60, 60));
  CHECK(after({.timeout_adapts = true}, 50, 0.01) == Waits(10, 60));
  CHECK(after({.timeout_adapts = true}, 50, 2) == Waits(40, 60));
  CHECK(after({.timeout_adapts = true}, 50, 50) == Waits(150, 150));
  CHECK(after({.timeout = Seconds(300), .timeout_adapts = true}, 50, 2) == Waits(120, 300));
  CHECK(after({.timeout = Seconds(45)}, 50, 0.01) == Waits(45, 45));
  CHECK(after({.timeout = Seconds(45)}, 50, 40) == Waits(45, 45));
}

TEST_CASE("work stops at a time limit or a request to stop, however short its steps") {
  const auto compiler = isolate(Unruly{});
  {
    const TimeLimit over(Seconds(0));
    const TimeLimit longer(Seconds(1000));
    CHECK_THROWS_AS(provoke(*compiler, Unruly::none), OutOfTime);
    CHECK_THROWS_AS(evaluate(negation(), led_by(0)), OutOfTime);
    const TimeLimit none = TimeLimit::lifted();
    CHECK(provoke(*compiler, Unruly::none).ok());
  }
  stop_requested = true;
  CHECK_THROWS_AS(provoke(*compiler, Unruly::none), Interrupted);
  CHECK_THROWS_AS(evaluate(negation(), led_by(0)), Interrupted);
  stop_requested = false;
}

TEST_CASE("a backend that cannot be had is an error that names the cause") {
  const auto refusal = [](const CompilerOptions& options) -> std::string {
    try {
      make_compiler(options)->identity();
    } catch (const Error& error) {
      return error.what();
    }
    return "it started";
  };
  CHECK(has(refusal({.type = "pt3"}), "onnxruntime, pt2"));
  CHECK(has(refusal({.type = "pt2", .model = "onnx"}), "it reads torch"));
  CHECK(has(refusal({.type = "reference", .model = "caffe"}), "onnx, torch"));
  CHECK(has(refusal({.target = "tpu"}), "cpu, cuda"));
  CHECK(has(refusal({.type = "absent.py"}), "No such file"));
  CHECK(has(refusal({.python = "/absent/python"}), "cannot run /absent/python"));
  CHECK(has(refusal({.target = "cuda"}), "needs a GPU"));  // The pinned package is the CPU's.
  const std::string no_torch = refusal({.type = "pt2", .python = faulty_driver().python});
  CHECK(has(no_torch, "No module named 'torch'"));
  CHECK(has(no_torch, "pip install numpy torch"));
}

TEST_CASE("a user's operator runs once it has a lowering") {
  Graph graph;
  graph.output(graph.add(softsign, {graph.input({DType::f32, {3}})}));
  const auto onnxruntime = make_compiler({});
  CHECK(!supports(*onnxruntime, softsign, {}));
  CHECK(onnxruntime->run(graph, led_by(2), {}).status == Status::unsupported);
  CHECK_THROWS_WITH(model_files(graph, "torch"), "softsign(f32[3]) has no form in torch");

  lower_to_onnx(softsign, "Softsign");
  lower_to_torch(softsign, "F.softsign({0})");
  CHECK(compare(graph, evaluate(graph, led_by(2)).outputs, onnxruntime->run(graph, led_by(2), {}).outputs)
            .holds());
  CHECK(has(model_files(graph, "torch").at("model.py"), "v1 = F.softsign(x0)\n"));
}

TEST_CASE("PyTorch source is what a person would write") {
  Graph graph;
  const NodeId a = graph.input({DType::i8, {100}}, "any name");
  const NodeId head = graph.add(ops::slice, {a}, {0, 0, 99, 1});
  graph.output(graph.add(ops::slice_update, {a, head}, {0, 1, 100, 1}), "", 0);
  graph.output(graph.add(ops::reduce_sum, {graph.add(ops::mul, {head, graph.scalar(-2, DType::i8)})},
                         {Ints{0}, false}));
  CHECK(has(model_files(graph, "torch").at("model.py"), R"(def model(x0):  # i8[100]
    v1 = x0[:99]
    v4 = v1 * -2
    v5 = v4.sum(dtype=torch.int8)
    y0 = v1.clone()
    x0[1:] = y0
    return x0, v5
)"));
}

TEST_CASE("a scalar is a plain Python number only if it fits an int64") {
  const auto source = [](double value) {
    Graph graph;
    graph.output(graph.add(ops::add, {graph.input({DType::u64, {3}}), graph.scalar(value, DType::u64)}));
    return model_files(graph, "jax").at("model.py");
  };
  CHECK(has(source(0x1p62), "x0 + 4611686018427387904"));
  CHECK(has(source(0x1p63), "9223372036854775808, "));
}
