#pragma once

// From a generated program that fails to a known cause, or to a new one that is reduced and confirmed.

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/triage/generated_program.hpp"
#include "isomer/impl/triage/grouping.hpp"
#include "isomer/impl/triage/listed_bugs.hpp"
#include "isomer/impl/triage/locate.hpp"

namespace isomer::detail {

/// `place` ends the title.
inline Cause cause_of_program(const ProgramDifference& difference, const std::string& key,
                              std::string_view place) {
  static const std::map<std::string, std::string> headings{{"values", "Wrong result"},
                                                           {"type", "Wrong type"},
                                                           {"update", "Input overwritten"},
                                                           {"aliasing", "Wrong aliasing"},
                                                           {"error", "Error"},
                                                           {"crash", "Crash"},
                                                           {"hang", "Hang"}};
  const std::string id = id_of(difference.kind, key);
  return {{.id = id,
           .kind = difference.kind,
           .title = cat(is_minor(difference.kind) ? "Disputed result" : headings.at(difference.aspect),
                        " in ", place),
           .message = difference.kind == difference.aspect ? difference.text : "",
           .dir = "findings/" + id},
          {key}};
}

class ProgramInvestigation {
 public:
  /// Adds to the triggers in `causes`; counting the hit is left to the caller.
  ProgramInvestigation(Compiler& compiler, std::vector<Cause>& causes, ProgramTrial trial,
                       ProgramVerdict verdict)
      : compiler_(&compiler), causes_(&causes), trial_(std::move(trial)), verdict_(std::move(verdict)) {}

  /// The place of its cause, which is added if it is new. Nothing if only a shortcut made it fail.
  std::optional<std::size_t> conclude(int runs, Seconds time) {
    const bool has_its_key = verdict_.worst().tells_cause() || program().statements == 1;
    if (const auto known = has_its_key ? find_by_key() : std::nullopt) return count_hit_of_trigger(*known);
    const ProgramTrial first = trial_;
    ProgramVerdict first_verdict = verdict_;
    try {
      const TimeLimit limit(time);
      if (const auto known = reduce(runs)) return known;
      simplify_mode();
    } catch (const OutOfTime&) {
      is_reduced_ = false;
    }
    if (const auto known = find_by_key()) return adopt_key(*known);
    std::string pass = guilty_pass();
    if (const auto known = find_by_keys(keys_with(pass))) return adopt_key(*known);
    if (!confirm(trial_)) {
      verdict_ = std::move(first_verdict);
      if (trial_.program.text == first.program.text || !confirm(first)) {
        compiler_->note_leftover(verdict_.worst().text);
        return std::nullopt;
      }
      is_reduced_ = false;
      pass.clear();
    }
    const std::vector<std::string> keys = keys_with(pass);
    if (const auto known = find_by_keys(keys)) return known;
    Cause cause =
        cause_of_program(verdict_.worst(), keys.front(), cat("a program with ", join(program().kinds)));
    cause.keys = keys;
    cause.finding.ops = program().kinds;
    cause.finding.pass = std::move(pass);
    remember_trigger(cause);
    causes_->push_back(std::move(cause));
    return causes_->size() - 1;
  }

  const ProgramTrial& trial() const { return trial_; }
  const ProgramVerdict& verdict() const { return verdict_; }

 private:
  /// Starting the C++ compiler takes longer than lowering this many short programs.
  static constexpr std::size_t steps_at_once = 3;

  const GeneratedProgram& program() const { return trial_.program; }

  std::string key() const {
    const ProgramDifference& worst = verdict_.worst();
    if (worst.tells_cause()) return worst.key();
    if (verdict_.fusions.empty()) return cat("program ", worst.aspect, ' ', program().key);
    // None of them asks whether a view may stand in for a copy.
    return cat("program ", worst.aspect, " by ",
               worst.aspect == "aliasing" ? "fusions" : join(verdict_.fusions));
  }

  /// Switching off vectorisation, say, cures many bugs. These passes have few.
  std::vector<std::string> keys_with(const std::string& pass) const {
    std::vector<std::string> keys{key()};
    const std::string& aspect = verdict_.worst().aspect;
    const std::string by_pass = cat("program ", aspect, " by ", pass);
    if ((has(verdict_.fusions, pass) || (aspect == "aliasing" && !pass.empty())) && by_pass != key())
      keys.push_back(by_pass);
    if (std::string listed = listed_key(keys, pass, compiler_->identity().type); !listed.empty())
      keys.push_back(std::move(listed));
    return keys;
  }

  std::optional<std::size_t> find_by_key() const { return find_by_keys({key()}); }
  std::optional<std::size_t> find_by_keys(const std::vector<std::string>& keys) const {
    const auto found =
        std::ranges::find_if(*causes_, [&](const Cause& cause) { return cause.shares_key(keys); });
    return found == causes_->end() ? std::nullopt : std::optional<std::size_t>(found - causes_->begin());
  }

  void remember_trigger(Cause& cause) const {
    if (is_reduced_ && std::ranges::count(cause.triggers, program().kinds, &Trigger::kinds) == 0)
      cause.triggers.push_back({program().kinds, ""});
  }

  std::size_t adopt_key(std::size_t place) const {
    Cause& cause = (*causes_)[place];
    if (!cause.shares_key({key()})) cause.keys.push_back(key());
    remember_trigger(cause);
    return place;
  }

  /// So that the campaign learns to steer away from it.
  std::size_t count_hit_of_trigger(std::size_t place) const {
    Cause& cause = (*causes_)[place];
    if (program().statements == 1) remember_trigger(cause);
    for (Trigger& trigger : cause.triggers) trigger.hits += trigger.is_in(program().kinds) ? 1 : 0;
    return place;
  }

  /// Takes the verdict too, if it is alike.
  bool adopt_if_alike(const ProgramTrial& candidate, std::optional<ProgramVerdict> verdict) {
    if (!verdict || !verdict->fails_like(verdict_)) return false;
    trial_ = candidate;
    verdict_ = std::move(*verdict);
    return true;
  }

  /// The statements after a wrong shape or dtype may turn it into wrong values, each in a way of its own.
  bool adopt_step(const ProgramTrial& step, std::optional<ProgramVerdict> verdict) {
    const bool shows_origin = verdict && verdict->failed() && verdict->worst().aspect == "type" &&
                              verdict_.worst().aspect == "values" && !is_minor(verdict_.worst().kind) &&
                              step.program.statements < program().statements;
    if (shows_origin) verdict_ = *verdict;
    return adopt_if_alike(step, std::move(verdict));
  }

  bool try_quickly(const ProgramTrial& candidate) {
    return adopt_if_alike(candidate, judge_together(*compiler_, {&candidate, 1}).front());
  }

  bool confirm(const ProgramTrial& candidate) {
    const TimeLimit none = TimeLimit::lifted();
    compiler_->restart();  // What other programs left behind would not be there for the reproducer.
    return adopt_if_alike(candidate, judge_on_stock_path(*compiler_, candidate));
  }

  /// The known cause whose trigger the program holds and the step breaks up, with that trigger.
  std::optional<std::pair<std::size_t, Trigger*>> broken_up_by(const GeneratedProgram& step) const {
    for (std::size_t i = 0; i < causes_->size(); ++i) {
      Cause& cause = (*causes_)[i];
      if (!cause.keys.front().starts_with(cat("program ", verdict_.worst().aspect))) continue;
      for (Trigger& trigger : cause.triggers) {
        if (trigger.is_in(program().kinds) && has(trigger.kinds, step.removed)) return {{i, &trigger}};
      }
    }
    return std::nullopt;
  }

  /// Ends early, with a known cause, once taking out a part of its trigger cures the failure.
  std::optional<std::size_t> reduce(int runs) {
    std::set<std::string> refused;  // A step that was taken may be due again, as others expose new outputs.
    std::vector<GeneratedProgram> steps = smaller_than(*compiler_, program(), verdict_.worst());
    for (int run = 0; run < runs; ++run) {
      std::erase_if(steps, [&](const GeneratedProgram& step) { return refused.contains(step.step); });
      if (steps.empty()) return std::nullopt;
      // The first steps cut away what the wrong value does not come from, so a trigger there is not blamed.
      const auto is_telling = [&](const GeneratedProgram& step) { return broken_up_by(step).has_value(); };
      if (run > 0) sort_by_rank(steps, std::not_fn(is_telling));
      std::vector<ProgramTrial> candidates;
      for (const GeneratedProgram& step : steps) {
        if (candidates.size() < steps_at_once) candidates.push_back({step, trial_.mode});
      }
      for (std::size_t i = 0; auto& verdict : judge_together(*compiler_, candidates)) {
        const ProgramTrial& candidate = candidates[i++];
        if (adopt_step(candidate, std::move(verdict))) {
          if (const auto known = program().statements == 1 ? find_by_key() : std::nullopt)
            return count_hit_of_trigger(*known);
          steps = smaller_than(*compiler_, program(), verdict_.worst());
          break;
        }
        if (const auto known = broken_up_by(candidate.program)) return ++known->second->hits, known->first;
        refused.insert(candidate.program.step);
      }
    }
    is_reduced_ = false;
    return std::nullopt;
  }

  void simplify_mode() {
    drop_needless_choices(Mode(trial_.mode),
                          [this](const Mode& how) { return try_quickly({program(), how}); });
  }

  std::string guilty_pass() const {
    if (!is_reduced_ || is_minor(verdict_.worst().kind) || verdict_.worst().kind == "hang") return {};
    try {
      const auto suspects = verdict_.fusions.empty() ? compiler_->passes() : verdict_.fusions;
      return find_pass(suspects, trial_.mode, [this](const Mode& how) {
        const ProgramTrial candidate{program(), how};
        const std::optional<ProgramVerdict> verdict = judge_together(*compiler_, {&candidate, 1}).front();
        return !verdict || verdict->fails_like(verdict_);
      });
    } catch (const OutOfTime&) {
      return {};
    }
  }

  Compiler* compiler_;
  std::vector<Cause>* causes_;
  ProgramTrial trial_;
  ProgramVerdict verdict_;
  bool is_reduced_ = true;
};

}  // namespace isomer::detail
