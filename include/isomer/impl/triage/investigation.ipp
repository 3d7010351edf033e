#pragma once

#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/triage/investigation.hpp"
#include "isomer/impl/triage/listed_bugs.hpp"

namespace isomer::detail {

Conclusion Investigation::conclude() {
  const Activity activity("reducing a failure");
  try {
    limit_.emplace(time_ + overtime);
    Conclusion conclusion = reduce_and_locate();
    limit_.reset();
    return conclusion;
  } catch (const OutOfTime&) {
    limit_.reset();
    return conclude_early();
  }
}

Conclusion Investigation::reduce_and_locate() {
  if (const auto known =
          verdict_.fault == Fault::error ? find_by_key({message_key(verdict_)}) : find_by_cutting())
    return {known};
  const int failures = count_repeats();
  if (failures == 0 && examiner_->compiler().batch_size() > 1) return {};
  const Mode first_mode = mode_;
  if (failures > 0) simplify_mode();
  baseline_fails_ = mode().optimise && failures > 0 && fails(trial_, mode().baseline()).has_value();
  baseline_ran_ = true;
  // Reduction follows the reference, so it can only follow the user's oracle where the two agree.
  const bool reducible = failures > 0 && (!trial_.oracle || fails({trial_.graph, trial_.inputs}, mode()));
  if (!reducible) return locate(failures > 0);

  trial_.oracle.reset();
  Reducer reducer(*examiner_, trial_, [this](const Trial& candidate) { return spend_on(candidate); });
  reducer.reduce_structure();
  // A flaky fault in several places of a large graph looks steady until few are left.
  if (!flaky_ && !is_costly()) {
    count_repeats();
    if (flaky_) reducer.start_over();
  }
  if (const auto known = find_by_structure(reducer)) return {known};
  reducer.reduce_data();
  if (!is_hurried()) simplify_spellings_of_reduced_trial();
  if (is_hurried() && !confirm_hang(reducer.best(), first_mode)) return {};
  return locate(true);
}

/// Leaves the reducer's trial as general as it can be, unless the cause is known.
std::optional<std::size_t> Investigation::find_by_structure(Reducer& reducer) {
  const Graph& reduced = reducer.best().graph;
  if (!flaky_ && !is_minor(verdict_.fault) && !reducer.make_scales_positive()) {
    // It gets no trigger, since its operators with an ordinary scale are another matter.
    sole_key_ = odd_scale_key(verdict_.fault);
    const auto known = find_by_key({*sole_key_});
    if (!known) reducer.generalise();
    return known;
  }
  trigger_ = {kinds_in(reduced), kind_of(reduced, reduced[last_output(reduced)])};
  if (const auto known = find_by_trigger(reducer.ran_out() || flaky_)) return known;
  reducer.generalise();
  return find_by_key(keys_of({reduced, verdict_, last_output(reduced), baseline_fails_}));
}

/// What outlasted a short wait may only be slow. False if the graph as it first hung is only slow.
bool Investigation::confirm_hang(const Trial& reduced, const Mode& first_mode) {
  Seconds took{};
  const auto outlasts_timeout = [&](const Trial& trial, Mode how) {
    how.stock = true;
    how.patience = Seconds::max();
    const Expectation expected = examiner_->expect(trial);
    examiner_->compiler().identity();
    const Seconds start = clock_time();
    limit_.reset();  // The timeout may be longer than all the time for a reduction.
    Verdict verdict = examiner_->judge(trial, expected, how);
    took = clock_time() - start;
    started_ += took;
    limit_.emplace(time_left() + overtime);
    if (verdict.fault != Fault::hang) return false;
    verdict_ = std::move(verdict);
    return true;
  };
  if (outlasts_timeout(reduced, mode_)) {
    trial_ = reduced;
    simplify_spellings();
    return true;
  }
  mode_ = first_mode;
  trigger_ = {};
  flaky_ = !outlasts_timeout(trial_, mode_);
  return !flaky_ || took < first_timeout_;
}

Conclusion Investigation::locate(bool repeats) {
  Compiler& compiler = examiner_->compiler();
  const FailsAlike alike = [this](const Trial& trial, const Mode& how) { return fails(trial, how); };
  const bool worth_confirming = repeats && (!is_minor(verdict_.fault) || !is_costly());
  const bool worth_locating = worth_confirming && verdict_.fault != Fault::hang;
  if (repeats) verdict_ = fails(trial_, mode()).value_or(verdict_);
  const Suspect suspect =
      worth_locating ? find_suspect(trial_, verdict_, mode(), alike) : Suspect{last_output(trial_.graph)};
  const bool blames_optimiser = worth_locating && mode().optimise && !baseline_fails_ && !flaky_;
  const auto fails_in = [this](const Mode& how) { return fails(trial_, how).has_value(); };
  const std::string pass = blames_optimiser ? find_pass(compiler.passes(), mode(), fails_in) : "";
  NewFinding found = describe(suspect, pass);
  if (blames_optimiser && verdict_.fault == Fault::wrong_result) {
    std::string key =
        key_by_what_fired(fired_on_trial(), pass, compiler.passes(), family_of(trial_.graph, suspect.node));
    if (!key.empty()) found.cause.keys.insert(found.cause.keys.begin() + 1, std::move(key));
  }
  // Nothing tells apart failures that never come again.
  if (!repeats) sole_key_ = cat(name_of(verdict_.fault), " once");
  if (sole_key_) found.set_keys({*sole_key_});
  if (const auto known = find_by_key(found.cause.keys)) return {known};
  if (std::string key = listed_key(found.cause.keys, pass, compiler.identity().type); !key.empty()) {
    if (const auto known = find_by_key({key, found.cause.keys.back()})) return {known};
    found.cause.keys.push_back(std::move(key));
  }

  NewFinding& kept = found_.emplace(std::move(found));
  if (worth_confirming) {
    compiler.restart();
    const bool is_gone = !flaky_ && !fails(trial_, stock());
    // It may rest on what a batch's shortcuts left behind, and no script would show it.
    if (is_gone && verdict_.fault == Fault::error && compiler.batch_size() > 1) {
      compiler.note_leftover(verdict_.outcome.message);
      return {};
    }
    kept.cause.finding.flaky = flaky_ = flaky_ || is_gone;
    if (flaky_) kept.cause.finding.pass.clear();
  }
  if (worth_locating && !flaky_) kept.passing = find_passing_variant();
  kept.second_opinion = examiner_->second_opinion(trial_, kept.expected);
  return {.fresh = std::move(found_)};
}

/// From what is known so far.
Conclusion Investigation::conclude_early() {
  if (found_) return {.fresh = std::move(found_)};
  const bool can_be_resumed = TimeLimit::left() <= Seconds(0);
  const TimeLimit none = TimeLimit::lifted();
  if (examiner_->compiler().batch_size() > 1 && !confirmed_ && !fails(trial_, stock())) return {};
  const std::span<const Output> outputs = trial_.graph.outputs();
  NewFinding found = describe({outputs[std::min(verdict_.agreement.output, outputs.size() - 1)].node}, "");
  found.cut_short = true;
  if (can_be_resumed) {
    // Its keys would be those of a graph that is mostly beside the point.
    std::vector keys{cat("unreduced ", fingerprint(trial_.graph))};
    if (verdict_.fault == Fault::error) keys.push_back(message_key(verdict_));
    found.set_keys(std::move(keys));
    found.cause.finding.unreduced = true;
    return {.fresh = std::move(found)};
  }
  if (const auto known = find_by_key(found.cause.keys)) return {known};
  return {.fresh = std::move(found)};
}

NewFinding Investigation::describe(const Suspect& suspect, const std::string& pass) const {
  Expectation expected = expectation_of(trial_);
  const Signature signature{trial_.graph,
                            verdict_,
                            suspect.node,
                            baseline_fails_,
                            pass,
                            looks_rounded(trial_, expected, verdict_),
                            mode_.spellings.value_or(Spellings{})};
  Finding finding{.kind = std::string(name_of(verdict_.fault)),
                  .title = title_of(signature),
                  .suspect = operator_name(trial_.graph[suspect.node]),
                  .pass = pass,
                  .message = verdict_.outcome.message,
                  .flaky = flaky_};
  for (const Node& node : trial_.graph.nodes()) {
    if (!node.is_leaf()) finding.ops.push_back(operator_name(node));
  }
  NewFinding found{
      {std::move(finding), {}, {}, baseline_fails_}, trial_, std::move(expected), verdict_, suspect, stock()};
  found.set_keys(keys_of(signature));
  found.baseline_ran = baseline_ran_;
  if (const Node* loop = endless_loop(trial_.graph, verdict_.fault)) {
    const std::string kind = kind_of(trial_.graph, *loop);
    found.cause.triggers.push_back({{kind}, kind});
  }
  if (!trigger_.kinds.empty()) found.cause.triggers.push_back(trigger_);
  return found;
}

}  // namespace isomer::detail
