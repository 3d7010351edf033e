// A compiler of your own is a type with a name and a `run`. This one has a bug, which the fuzzer finds.
#include <cstdio>
#include <isomer/isomer.hpp>
#include <string_view>
#include <utility>

namespace {

using isomer::Graph;
using isomer::Node;
using isomer::Tensors;
namespace ops = isomer::ops;

/// Turns -(a - b) into a subtraction, and forgets to swap the operands.
Graph optimised(const Graph& graph) {
  Graph result;
  for (Node node : graph.nodes()) {
    if (node.is(ops::neg) && graph[node.operands[0]].is(ops::sub)) node = graph[node.operands[0]];
    result.add(std::move(node));
  }
  for (const isomer::Output& output : graph.outputs()) result.output(output.node, output.name);
  return result;
}

struct CarelessCompiler {
  static std::string_view name() { return "careless"; }

  static Tensors run(const Graph& graph, const Tensors& inputs, bool optimise) {
    return isomer::evaluate_tensors(optimise ? optimised(graph) : graph, inputs);
  }
};

}  // namespace

int main() {
  const isomer::Fuzzer fuzzer{isomer::rules::standard(), CarelessCompiler{}};
  const isomer::Report report =
      fuzzer.run({.cases = 5000, .root = "careless", .seed = 1, .bug_presence = "crash"});
  std::fputs(to_string(report).c_str(), stdout);
  return report.has_new_bugs() && report.findings.front().suspect == "neg" ? 0 : 1;
}
