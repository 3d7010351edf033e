#pragma once

// The cases of a campaign that are programs.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/campaign/case_source.hpp"
#include "isomer/impl/campaign/program_share.hpp"
#include "isomer/impl/campaign/untested.hpp"
#include "isomer/impl/storage/known_findings.hpp"
#include "isomer/impl/storage/program_files.hpp"
#include "isomer/impl/triage/program_investigation.hpp"

namespace isomer::detail {

class ProgramTester {
 public:
  struct Screened {
    std::uint64_t position;
    ProgramTrial trial;
    std::optional<ProgramVerdict> verdict = {};
  };

  ProgramTester(Setup& setup, const Settings& settings, const Share& share, CampaignState& state)
      : setup_(&setup),
        settings_(&settings),
        share_(share),
        state_(&state),
        known_(settings.known),
        graphs_in_round_(round - std::lround(share_of_programs(settings, setup.compiler()) * round)) {}

  /// Cases come in rounds, graphs and then programs, so that each kind fills its batches.
  bool has_turn() const { return state_->counts.cases % round >= graphs_in_round_; }
  std::int64_t cases_left_in_turn() const {
    if (graphs_in_round_ == round) return INT32_MAX;
    return (has_turn() ? round : graphs_in_round_) - (state_->counts.cases % round);
  }

  std::vector<Screened> screen(std::int64_t count) {
    prepare_for_programs(compiler());
    std::vector<Screened> batch;
    std::vector<ProgramTrial> trials;
    for (std::uint64_t position = state_->next_program; std::ssize(batch) < count; ++position) {
      if (std::optional<ProgramTrial> trial = draw(position))
        batch.push_back({position, trials.emplace_back(std::move(*trial))});
    }
    for (std::size_t i = 0; auto& verdict : judge_together(compiler(), trials))
      batch[i++].verdict = std::move(verdict);
    return batch;
  }

  /// Counts the case, and returns the place of the cause that it met.
  std::optional<std::size_t> test(const Screened& screened) {
    const GeneratedProgram& program = screened.trial.program;
    if (!settings_->save_test.empty()) {
      publish_folder(settings_->save_test, share_.name_at("program", screened.position),
                     {{"program.py", program.text}});
    }
    const bool failed = screened.verdict && screened.verdict->failed();
    const std::optional<std::size_t> cause = failed ? investigate(screened) : std::nullopt;
    count(program,
          screened.verdict.value_or(ProgramVerdict{.refusal = "A program failed without the compiler"}));
    count_triggers(state_->causes, program.kinds);
    state_->next_program = screened.position + 1;
    return cause;
  }

 private:
  static constexpr std::int64_t round = 128;

  Compiler& compiler() const { return setup_->compiler(); }

  /// Nothing for a program that is left out, or whose drawing killed the worker.
  std::optional<ProgramTrial> draw(std::uint64_t position) const {
    const std::uint64_t seed = seed_of_program(share_.stream_at(settings_->seed.value(), position));
    const Outcome outcome = compiler().work_on_program("draw", cat(seed), {.optimise = false});
    if (outcome.status == Outcome::Status::error) throw Error("no program can be drawn: " + outcome.message);
    if (!outcome.ok()) {
      add_messages(state_->faults, {{opening_of("While a program was drawn: " + outcome.message), 1}});
      return std::nullopt;
    }
    auto program = decoded<GeneratedProgram>(answer_in(outcome), "the worker's program");
    if (steers_away(state_->causes, program.kinds, 2, seed)) return std::nullopt;
    constexpr double share_of_choice = 0.15;
    Random random(seed);
    // With fixed shapes, a size is just another constant.
    const bool reads_a_size = program.text.find(".shape[") != std::string::npos;
    Mode mode{.dynamic = settings_->dynamic.value_or(random.chance(reads_a_size ? 0.6 : share_of_choice)),
              .threaded = settings_->threaded.value_or(random.chance(share_of_choice)),
              .modes = settings_->modes.value_or(program.modes)};
    return ProgramTrial{std::move(program), std::move(mode)};
  }

  std::optional<std::size_t> investigate(const Screened& screened) {
    constexpr int usual_runs = 24;
    const std::size_t known = state_->causes.size();
    ProgramInvestigation investigation(compiler(), state_->causes, screened.trial, screened.verdict.value());
    const std::optional<std::size_t> place = investigation.conclude(
        settings_->reduce_runs > 0 ? settings_->reduce_runs : usual_runs, settings_->reduce_time);
    if (!place) return place;
    Cause& cause = state_->causes[*place];
    ++cause.finding.hits;
    if (*place < known) return place;
    cause.finding.muted =
        known_.contains(cause) || (settings_->filter && settings_->filter(cause.finding, {}));
    if (!settings_->root.empty()) {
      const ProgramTrial& reduced = investigation.trial();
      publish_folder(Root(settings_->root) / "findings", cause.finding.id,
                     program_finding_files({"program.py", reduced.program.text}, cause,
                                           investigation.verdict(), origin_in(reduced.mode), false));
    }
    return place;
  }

  /// Its command is for the finding's own folder.
  Origin origin_in(const Mode& mode) const {
    Settings own{.backend = settings_->backend, .model_path = "program.py", .python = settings_->python};
    if (mode.dynamic == true) own.dynamic = true;
    if (mode.threaded == true) own.threaded = true;
    if (!mode.modes.value().empty()) own.modes = mode.modes;
    Origin origin = origin_of(own, std::nullopt);
    origin.backend = compiler().identity();
    origin.set_mode(mode);
    origin.case_kind = name_of(CaseKind::program);
    return origin;
  }

  void count(const GeneratedProgram& program, const ProgramVerdict& verdict) const {
    Counts& counts = state_->counts;
    ++counts.cases;
    ++counts.programs;
    if (!verdict.refusal.empty()) {
      ++counts.unsupported;
      add_messages(state_->refusals, {{opening_of(verdict.refusal), 1}});
    } else if (verdict.graphs > 0) {
      counts.graphs_compiled += verdict.graphs;
      counts.elements += verdict.elements;
      counts.elements_compared += verdict.checked;
      for (const std::string& name : program.operators) ++state_->coverage.aten_operators[name];
    }
  }

  Setup* setup_;
  const Settings* settings_;
  Share share_;
  CampaignState* state_;
  KnownFindings known_;
  std::int64_t graphs_in_round_;
};

}  // namespace isomer::detail
