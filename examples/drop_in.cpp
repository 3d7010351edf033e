// g++ -std=c++20 -O2 -I single_include examples/drop_in.cpp -pthread
#include <cstdio>
#include <isomer/isomer.hpp>

int main() {
  const isomer::Fuzzer fuzzer{isomer::rules::standard(), isomer::ReferenceBackend{}};
  const isomer::Report report = fuzzer.run({.cases = 200, .seed = 1});
  std::fputs(to_string(report).c_str(), stdout);
  return report.pairs > 0 && report.findings.empty() && report.self_errors == 0 ? 0 : 1;
}
