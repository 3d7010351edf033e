// An operator of your own takes one declaration, and a rule connects it to the others.
#include <cstdio>
#include <isomer/isomer.hpp>

namespace mine {

using isomer::Call;
using isomer::Number;

/// Arithmetic on Number works out the error bounds along with the value.
inline constexpr isomer::Operator lerp =
    isomer::elementwise("lerp", 3, isomer::dtypes::floats,
                        [](const Number* in, const Call&) { return in[0] + (in[2] * (in[1] - in[0])); });

using namespace isomer::dsl;

inline constexpr auto lerp_definition =
    rule("lerp-definition", lerp(x, y, w)).both_ways(x + w * (y - x)).over_reals();

}  // namespace mine

int main() {
  const isomer::Fuzzer fuzzer{isomer::rule_set<mine::lerp_definition>(), isomer::ReferenceBackend{},
                              isomer::ops::standard() + mine::lerp};
  const isomer::Report report =
      fuzzer.run({.cases = 100, .seed = 1, .include = {"lerp", "add", "sub", "mul"}});
  std::fputs(to_string(report).c_str(), stdout);
  return report.pairs > 0 && report.findings.empty() && report.self_errors == 0 ? 0 : 1;
}
