// A rule of your own: prove it, then fuzz with it. Link with -lz3.
#define ISOMER_WITH_Z3
#include <cstdio>
#include <isomer/isomer.hpp>

namespace mine {

using namespace isomer::dsl;

inline constexpr auto larger_by_relu =
    rule("maximum-by-relu", maximum(x, y)).both_ways(relu(x - y) + y).when(is_float(x)).over_reals();

/// The same without its guard: an integer difference may wrap.
inline constexpr auto careless = rule("careless", maximum(x, y)).to(relu(x - y) + y);

}  // namespace mine

int main() {
  const isomer::Proof proof = isomer::prove(mine::larger_by_relu);
  std::puts(to_string(proof).c_str());
  std::puts(to_string(isomer::prove(mine::careless)).c_str());
  if (proof.is_wrong()) return 1;

  const isomer::Fuzzer fuzzer{isomer::rule_set<mine::larger_by_relu>(), isomer::ReferenceBackend{}};
  const isomer::Report report =
      fuzzer.run({.cases = 100, .seed = 1, .include = {"maximum", "relu", "add", "sub"}});
  std::fputs(to_string(report).c_str(), stdout);
  return report.pairs > 0 && report.findings.empty() && report.self_errors == 0 ? 0 : 1;
}
