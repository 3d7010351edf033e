// The reduction of a generated program, on a compiler whose programs are words and whose statements are
// letters.

#include "isomer/impl/triage/program_investigation.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace isomer;
using namespace isomer::detail;

GeneratedProgram program_of(const std::string& word) {
  return {.text = word,
          .plan = word,
          .kinds = {word},
          .key = word,
          .statements = static_cast<int>(word.size()),
          .step = word};
}

/// What is wrong in a program, if anything, and given whether the worker has been restarted.
using Faults = std::function<std::string(const std::string& word, bool is_fresh)>;

class WordCompiler final : public Compiler {
 public:
  explicit WordCompiler(Faults faults) : faults_(std::move(faults)) {}

  const CompilerIdentity& identity() override { return identity_; }
  Outcome run(const Graph& /*graph*/, const Tensors& /*inputs*/, const Mode& /*mode*/) override { return {}; }
  void restart() override { is_fresh_ = true; }
  Health check_health(bool /*optimise*/) override { return Health::sound; }
  Seconds timeout() const override { return Seconds(1); }
  std::vector<Notice> take_notices() override { return {}; }
  bool supports(const Call& /*call*/) const override { return true; }
  void learn_from_refusal(const Graph& /*graph*/, const Tensors& /*inputs*/) override {}

  Outcome work_on_program(std::string_view task, const std::string& subject, const Mode& /*mode*/) override {
    Json answer = Json::object();
    if (task == "save") answer = subject;
    if (task == "smaller") {
      const auto word = Json::parse(subject)[0].get<std::string>();
      answer = Json::array();
      if (word.size() > 1) answer.push_back(encode(program_of(word.substr(0, word.size() - 1))));
    }
    if (const std::string aspect = task == "check" ? faults_(subject, is_fresh_) : ""; !aspect.empty())
      answer = encode(ProgramVerdict{.differences = {{"wrong-result", aspect, "it differs"}}});
    return {.message = answer.dump()};
  }

 private:
  Faults faults_;
  CompilerIdentity identity_{"words"};
  bool is_fresh_ = false;
};

/// The key of the finding, or nothing if there is none.
std::string conclusion(const std::string& word, Faults faults) {
  WordCompiler compiler(std::move(faults));
  const ProgramTrial trial{program_of(word), {}};
  std::vector<Cause> causes;
  ProgramInvestigation investigation(compiler, causes, trial, judge_program(compiler, word, {}));
  return investigation.conclude(10, Seconds(60)) ? causes.front().keys.front() : "";
}

}  // namespace

TEST_CASE("wrong values are traced to the wrong type before them, and not the other way round") {
  const auto faults = [](const std::string& last, const std::string& before) {
    return [=](const std::string& word, bool) { return word == "abc" ? last : word == "ab" ? before : ""; };
  };
  CHECK(conclusion("abc", faults("values", "type")) == "program type ab");
  CHECK(conclusion("abc", faults("type", "values")) == "program type abc");
}

TEST_CASE("a program is reported whole if a fresh worker gets its reduced form right") {
  const auto faults = [](const std::string& word, bool is_fresh) {
    return word == "abc" ? "values" : is_fresh ? "" : "type";
  };
  CHECK(conclusion("abc", faults) == "program values abc");
  CHECK(
      conclusion("abc", [](const std::string&, bool is_fresh) { return is_fresh ? "" : "values"; }).empty());
}
