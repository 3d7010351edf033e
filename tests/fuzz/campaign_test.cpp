#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "isomer/api/fuzzer.hpp"
#include "isomer/dsl/rules.hpp"
#include "isomer/impl/storage/finding_files.hpp"
#include "isomer/impl/storage/known_findings.hpp"
#include "isomer/impl/storage/root.hpp"
#include "planted.hpp"

using namespace isomer;
using namespace std::chrono_literals;
using planted::Site;

namespace {

/// ISOMER_TEST_SCALE multiplies the campaigns, for figures that take too long for every run.
std::int64_t scaled(std::int64_t cases) {
  return cases * std::stoll(detail::posix::variable("ISOMER_TEST_SCALE", "1"));
}

void nudge(Numbers& value, std::size_t position) {
  if (position < value.size()) value.data()[position] = planted::stored(value.data()[position] + 1);
}

struct PlantedFault {
  const char* name;
  const char* kind;
  const char* suspect;
  void (*optimiser)(const Site&);
};

const PlantedFault faults[] = {
    {"wrong value", "wrong-result", "maximum",
     [](const Site& s) {
       if (s.is(ops::maximum)) nudge(s.value, 0);
     }},
    {"wrong fusion", "wrong-result", "add",
     [](const Site& s) {
       if (s.is(ops::add) && s.operand(0).is(ops::matmul)) nudge(s.value, 0);
     }},
    {"wrong for one dtype", "wrong-result", "abs",
     [](const Site& s) {
       if (s.is(ops::abs) && s.node.type.dtype == DType::i32) s.value = s.operand_value(0);
     }},
    {"wrong for one attribute", "wrong-result", "slice",
     [](const Site& s) {
       if (s.is(ops::slice) && s.node["step"] > 1) std::ranges::reverse(flat(s.value));
     }},
    {"wrong after any transpose", "wrong-result", "reduce_sum",
     [](const Site& s) {
       if (s.is(ops::reduce_sum) && s.operand(0).is(ops::transpose)) nudge(s.value, 0);
     }},
    {"wrong on a value used twice", "wrong-result", "mul",
     [](const Site& s) {
       if (s.is(ops::mul) && s.node.operands[0] == s.node.operands[1]) nudge(s.value, 0);
     }},
    {"only past a size", "wrong-result", "relu",
     [](const Site& s) {
       if (s.is(ops::relu)) nudge(s.value, 128);
     }},
    {"only now and then", "wrong-result", "sub",
     [](const Site& s) {
       static Random luck(1);
       if (s.is(ops::sub) && luck.chance(0.25)) nudge(s.value, 0);
     }},
    {"wrong shape", "wrong-result", "concat",
     [](const Site& s) {
       if (s.is(ops::concat)) s.value = broadcast_to(s.value, s.node.type.shape.with_inserted(0, 1));
     }},
    {"wrong dtype", "wrong-result", "reduce_max",
     [](const Site& s) {
       for (Number& x : flat(s.value)) x = s.is(ops::reduce_max) ? cast(x, DType::f64) : x;
     }},
    {"error", "error", "pad",
     [](const Site& s) {
       if (s.is(ops::pad))
         throw std::runtime_error(detail::cat("no rule for a pad of ", s.value.size(), " elements"));
     }},
    {"crash", "crash", "where",
     [](const Site& s) {
       if (s.is(ops::where)) std::abort();
     }},
    {"hang", "hang", "softmax",
     [](const Site& s) {
       if (s.is(ops::softmax) && s.operand(0).is(ops::add)) ::pause();
     }},
};

const Settings::Names common{"add",   "sub",     "mul",        "neg",       "abs",    "maximum",
                             "relu",  "matmul",  "transpose",  "slice",     "concat", "pad",
                             "where", "softmax", "reduce_sum", "reduce_max"};

}  // namespace

TEST_CASE("each planted fault comes out as few small findings with the right suspect") {
  for (const PlantedFault& fault : faults) {
    const Report report = Fuzzer{rules::standard(), planted::Compiler{fault.optimiser}}.run(
        {.cases = scaled(300),
         .seed = 1,
         .test_timeout = fault.kind[0] == 'h' ? 1s : 60s,
         .include = common});
    INFO(std::string(fault.name), ": ", to_string(report));
    CHECK(report.cases == scaled(300));
    CHECK(report.self_errors == 0);
    CHECK(report.has_new_bugs());
    CHECK(std::ranges::count_if(report.findings, &Finding::counts) <= 3);
    for (const Finding& finding : report.findings) {
      if (!finding.counts()) continue;
      CHECK(finding.kind == fault.kind);
      CHECK(finding.suspect == std::string(fault.suspect));
      CHECK(finding.ops.size() <= 6);
      CHECK(finding.flaky == (std::string_view(fault.name) == "only now and then"));
    }
  }
}

TEST_CASE("a frequent bug does not hide a rare one") {
  const planted::Compiler both{[](const Site& s) {
    if (s.is(ops::mul) || (s.is(ops::add) && s.operand(0).is(ops::matmul))) nudge(s.value, 0);
  }};
  const Report report = Fuzzer{rules::standard(), both}.run({.cases = 400, .seed = 1, .include = common});
  INFO(to_string(report));
  CHECK(std::ranges::count(report.findings, "mul", &Finding::suspect) > 0);
  CHECK(std::ranges::count(report.findings, "add", &Finding::suspect) > 0);
}

TEST_CASE("what needs a scale that is not positive is one finding, apart from its operators' other bugs") {
  const planted::Compiler both{[](const Site& s) {
    if (!s.is(ops::quantize) && !s.is(ops::dequantize)) return;
    const bool is_odd = s.value.size() > 0 && flat(s.operand_value(1))[0].centre() <= 0;
    if (is_odd || (s.is(ops::dequantize) && s.value.size() > 64)) nudge(s.value, 0);
  }};
  const Report report = Fuzzer{rules::standard(), both}.run(
      {.cases = 1000, .seed = 1, .max_nodes = 2, .include = {"quantize", "dequantize"}, .rewrite = false});
  INFO(to_string(report));
  const std::string odd = detail::id_of("wrong-result", detail::odd_scale_key(detail::Fault::wrong_result));
  CHECK(std::ranges::count(report.findings, odd, &Finding::id) == 1);
  CHECK(std::ranges::count_if(report.findings, &Finding::counts) > 1);
  for (const Finding& finding : report.findings)
    CHECK((!finding.counts() || finding.id == odd || finding.suspect == "dequantize"));
}

TEST_CASE("a hang is not reduced to a graph that is only slow") {
  const planted::Compiler sluggish{[](const Site& s) {
    if (s.is(ops::relu) && s.operand(0).is(ops::neg)) ::pause();
    if (s.is(ops::relu)) std::this_thread::sleep_for(1100ms);
  }};
  const Report report = Fuzzer{rules::standard(), sluggish}.run({.cases = 60,
                                                                 .seed = 2,
                                                                 .test_timeout = 4s,
                                                                 .max_nodes = 2,
                                                                 .include = {"neg", "relu"},
                                                                 .rewrite = false,
                                                                 .bug_presence = "crash"});
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].ops == std::vector<std::string>{"neg", "relu"});
  CHECK_FALSE(report.findings[0].flaky);
}

TEST_CASE("a step that turns a flaky fault into a hang is not given the fault's many chances") {
  struct Tally {
    int wrong, hangs;
  };
  // Shared, because a worker that hangs is killed.
  static void* const memory =
      ::mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  static Tally& tally = *static_cast<Tally*>(memory);
  const planted::Compiler erratic{[](const Site& s) {
    static Random luck(1);
    if (!s.is(ops::relu)) return;
    if (s.operand(0).is(ops::neg) && luck.chance(0.25)) ++tally.wrong, nudge(s.value, 0);
    if (s.operand(0).is_leaf() && tally.wrong > 0) ++tally.hangs, ::pause();
  }};
  const Report report = Fuzzer{rules::standard(), erratic}.run({.cases = 200,
                                                                .seed = 1,
                                                                .test_timeout = 1s,
                                                                .max_nodes = 2,
                                                                .include = {"neg", "relu"},
                                                                .rewrite = false,
                                                                .bug_presence = "crash"});
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].kind == "wrong-result");
  CHECK(report.findings[0].flaky);
  CHECK(report.findings[0].ops == std::vector<std::string>{"neg", "relu"});
  // A flaky fault gets at least 32 chances at each step.
  CHECK(tally.hangs > 0);
  CHECK(tally.hangs < 32);
}

TEST_CASE("a crash is not reduced to a graph that only meets the damage of an earlier one") {
  const planted::Compiler corrupting{[](const Site& s) {
    static bool damaged = false;
    if (s.is(ops::relu) && damaged) std::abort();
    damaged = damaged || s.is(ops::neg);
  }};
  int crashed = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Report report = Fuzzer{rules::standard(), corrupting}.run(
        {.cases = 1, .seed = seed, .max_nodes = 30, .include = {"neg", "relu", "add"}, .rewrite = false});
    INFO(to_string(report));
    if (report.findings.empty()) continue;  // Not every graph has a relu after a neg.
    ++crashed;
    CHECK(report.findings.size() == 1);
    CHECK(std::ranges::count(report.findings[0].ops, "neg") == 1);
    CHECK_FALSE(report.findings[0].flaky);
  }
  CHECK(crashed >= 4);
}

TEST_CASE("a bug on float64 alone does not hide one on every float") {
  const planted::Compiler both{[](const Site& s) {
    if (s.is(ops::relu) && (s.node.type.dtype == DType::f64 || s.value.size() > 64)) nudge(s.value, 0);
  }};
  int met_first = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const Report report = Fuzzer{rules::standard(), both}.run(
        {.cases = 50, .seed = seed, .dtypes = {"f32", "f64"}, .include = {"relu", "add"}});
    INFO(to_string(report));
    CHECK(std::ranges::count(report.findings, "Wrong result in relu on float32", &Finding::title) == 1);
    met_first += std::ranges::count(report.findings, "Wrong result in relu on float64", &Finding::title) == 1;
  }
  CHECK(met_first > 0);
}

TEST_CASE("integers that pass through floats are one finding, whatever the operator") {
  const planted::Compiler lossy{[](const Site& s) {
    if (s.node.is_leaf()) return;
    for (Number& x : flat(s.value)) {
      if (std::abs(x.centre()) < 0x1p31 - 128)
        x = planted::stored(cast(planted::stored(cast(x, DType::f32)), DType::i32));
    }
  }};
  const Report report = Fuzzer{rules::standard(), lossy}.run({.cases = 300,
                                                              .seed = 1,
                                                              .dtypes = {"i32"},
                                                              .include = {"abs", "add", "maximum", "relu"},
                                                              .rewrite = false});
  INFO(to_string(report));
  CHECK(std::ranges::count_if(report.findings, &Finding::counts) == 1);
}

TEST_CASE("operators that share a kernel give one finding, and other operators their own") {
  const planted::Compiler both{[](const Site& s) {
    if (s.is(ops::sort) || s.is(ops::topk) || s.is(ops::cumsum)) nudge(s.value, 0);
  }};
  const Report report = Fuzzer{rules::standard(), both}.run({.cases = 100,
                                                             .seed = 1,
                                                             .dtypes = {"f32"},
                                                             .include = {"sort", "topk", "cumsum", "add"},
                                                             .rewrite = false});
  INFO(to_string(report));
  CHECK(std::ranges::count_if(report.findings, &Finding::counts) == 2);
}

TEST_CASE("one pass that gets elementwise shapes wrong is one finding, but not so with wrong values") {
  using detail::Difference;
  const auto key = [](const Operator& op, DType dtype, Difference difference) {
    Graph graph;
    const NodeId y = graph.add(op, {graph.input({dtype, {}})});
    const detail::Verdict verdict{.fault = detail::Fault::wrong_result, .agreement = {difference}};
    return detail::keys_of({graph, verdict, y, false, "fuser"}).front();
  };
  CHECK(key(ops::relu, DType::f32, Difference::shape) == key(ops::neg, DType::f16, Difference::shape));
  CHECK(key(ops::relu, DType::f32, Difference::value) != key(ops::neg, DType::f32, Difference::value));
}

TEST_CASE("an operator that is misread in one spelling is one finding, whether or not another follows it") {
  using detail::Difference;
  const auto key = [](const Operator& op, bool followed, const detail::Spellings& spellings) {
    Graph graph;
    NodeId y = graph.add(op, {graph.input({DType::f32, {2}})});
    if (followed) y = graph.add(ops::abs, {y});
    const detail::Verdict verdict{.fault = detail::Fault::wrong_result,
                                  .agreement = {followed ? Difference::value : Difference::shape}};
    return detail::keys_of({graph, verdict, y, true, "", false, spellings}).front();
  };
  const detail::Spellings implied{"implied-values"};
  CHECK(key(ops::relu, false, implied) == key(ops::relu, true, implied));
  CHECK(key(ops::relu, true, implied) != key(ops::neg, true, implied));
  CHECK(key(ops::relu, false, {}) != key(ops::relu, true, {}));
}

TEST_CASE("a hang in a loop and a misread branch are each one finding, whatever is around them") {
  const auto key = [](const Operator& before, const Operator& control, detail::Fault fault) {
    Graph graph;
    const NodeId x = graph.add(before, {graph.input({DType::f32, {2}})});
    const NodeId y = &control == &ops::if_else
                         ? graph.add(control, {x, x, graph.input({DType::boolean, {}})})
                         : graph.add(control, {x, x, x, graph.input({DType::i64, {}})}, {false});
    return detail::keys_of({graph, {.fault = fault}, y, true}).front();
  };
  using enum detail::Fault;
  CHECK(key(ops::relu, ops::affine_loop, hang) == key(ops::neg, ops::affine_loop, hang));
  CHECK(key(ops::relu, ops::if_else, wrong_result) == key(ops::neg, ops::if_else, wrong_result));
  CHECK(key(ops::relu, ops::if_else, hang) != key(ops::neg, ops::if_else, hang));
}

TEST_CASE("empty sums that are left unwritten are one finding, unless a pass is to blame") {
  const auto key = [](bool is_product, std::string_view pass) {
    Graph graph;
    const NodeId x = graph.input({DType::f32, {2, 0}});
    const NodeId y = is_product ? graph.add(ops::matmul, {x, graph.input({DType::f32, {0, 2}})})
                                : graph.add(ops::reduce_sum, {x}, {Ints{1}, false});
    const detail::Verdict verdict{.fault = detail::Fault::wrong_result,
                                  .agreement = {detail::Difference::value}};
    return detail::keys_of({graph, verdict, y, false, pass}).front();
  };
  CHECK(key(true, "") == key(false, ""));
  CHECK(key(true, "fuser") != key(false, "fuser"));
}

TEST_CASE("crashes are one finding if one check aborted them, but not if they only share a signal") {
  const auto key = [](const Operator& op, const std::string& words) {
    Graph graph;
    const NodeId y = graph.add(op, {graph.input({DType::f32, {2}})});
    const detail::Verdict verdict{.fault = detail::Fault::crash, .outcome = {.message = "it died\n" + words}};
    return detail::keys_of({graph, verdict, y, true}).front();
  };
  CHECK(key(ops::relu, "LLVM ERROR: no block 1") == key(ops::neg, "LLVM ERROR: no block 2"));
  CHECK(key(ops::relu, "free(): invalid size") != key(ops::neg, "free(): invalid size"));
}

TEST_CASE("the gist of an error leaves out sizes and the names of nodes") {
  using detail::gist_of;
  CHECK(gist_of("\nNo schema.\nNode: %9") == "Noschema");
  CHECK(gist_of("Op (Add) of {2,3} in 'v1' (/Fusion/)") ==
        gist_of("Op (Add) of {7} in 'y0' (/Fusion/_token_0)"));
  CHECK(gist_of("Bad: stride 2 at 1; stride 1 at 2") == gist_of("Bad: stride 8 at 0"));
  CHECK(gist_of("Bad: stride 2 at 1; size 1 at 2") != gist_of("Bad: stride 8 at 0"));
  CHECK(gist_of("Input (v0) of (Add) is bad") == gist_of("Input (y12) of (Add) is bad"));
  CHECK(gist_of("opset1::Add y0 (x1[0]:f32[2]) fails") == gist_of("opset1::Add v12 (c3[0]:i8[7]) fails"));
  CHECK(gist_of("Conv2 fails") != gist_of("Con2 fails"));
  CHECK(gist_of("Op (Add) in (/Fusion/) fails") != gist_of("Op (Mul) in (/Fusion/) fails"));
  CHECK(gist_of("Op (Add) in (/Fusion/) fails") != gist_of("Op (Add) in (/Fusion/) is missing"));
}

TEST_CASE("a known error is muted by its message, whatever key was stored with it") {
  const std::string folder = "tests/data/findings-1/openvino-matvec-scale";
  detail::Cause again = detail::read_finding(folder).cause;
  const std::vector<std::string> keys{detail::message_key(again.finding.message)};
  REQUIRE(again.keys != keys);
  again.keys = keys;
  CHECK(detail::KnownFindings({folder}).contains(again));
  again.keys = {detail::message_key("Something else")};
  CHECK_FALSE(detail::KnownFindings({folder}).contains(again));
}

TEST_CASE("each key of a listed bug names it on its backend alone, unless another has that key too") {
  for (const auto& [name, backend, key] : detail::embedded::listed_bugs) {
    const auto has_it = [&](const auto& other) { return other[1] == backend && other[2] == key; };
    const bool is_shared = std::ranges::count_if(detail::embedded::listed_bugs, has_it) > 1;
    const std::vector<std::string> keys{"another key", std::string(key)};
    CHECK(detail::listed_bug(keys, "", backend) == (is_shared ? "" : name));
    CHECK(detail::listed_key(keys, "", "another backend").empty());
  }
}

TEST_CASE("a pass and an anchor alone name no listed bug, since a pass often has several") {
  const auto name = [](const std::string& message) {
    const std::vector<std::string> keys{"error oneDNN fuser clip", detail::message_key(message)};
    return detail::listed_bug(keys, "oneDNN fuser", "torchjit");
  };
  CHECK(name("IValue is not a Scalar") == "torchjit/clamp-tensor");
  CHECK(name("Something else").empty());
  const std::vector<std::string> crash{"crash oneDNN fuser"};
  CHECK(detail::listed_bug(crash, "oneDNN fuser", "torchjit").empty());
}

TEST_CASE("a report says why a listed limit is no bug") {
  CHECK(detail::remark_on_listed("onnxruntime/int64-sum").find("documents the loss") != std::string::npos);
  CHECK(detail::remark_on_listed("onnxruntime/relu-clip") == "which Isomer's list of bugs has already.");
}

TEST_CASE("legal liberties give no finding") {
  const std::string root =
      detail::cat(std::filesystem::temp_directory_path().string(), "/isomer-legal-", ::getpid());
  const Report report = Fuzzer{rules::standard(), planted::Compiler{planted::take_liberties}}.run(
      {.cases = scaled(1000), .root = root, .seed = 2});
  INFO(detail::summary_text(report, root));
  if (!report.has_new_bugs() && report.self_errors == 0) detail::remove_tree(root);
  CHECK_FALSE(report.has_new_bugs());
  CHECK(report.self_errors == 0);
  CHECK(report.elements_checked > 0.9);
}

TEST_CASE("a filter mutes a finding, and a constraint keeps it from being met") {
  const Fuzzer fuzzer{rules::standard(), planted::Compiler{faults[0].optimiser}};
  const Report muted = fuzzer.run(
      {.cases = 30,
       .seed = 1,
       .include = {"maximum", "add"},
       .filter = [](const Finding& finding, const Graph&) { return finding.suspect == "maximum"; }});
  CHECK_FALSE(muted.findings.empty());
  CHECK_FALSE(muted.has_new_bugs());
  const Report avoided =
      fuzzer.run({.cases = 30,
                  .seed = 1,
                  .include = {"maximum", "add"},
                  .constraint = [](const Call& call) { return &call.op() != &ops::maximum; },
                  .rewrite = false});
  CHECK(avoided.findings.empty());
}
