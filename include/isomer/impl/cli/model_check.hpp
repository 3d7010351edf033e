#pragma once

// `isomer run` on a user's model: the whole, its variants, then its pieces. Each verdict is printed and saved
// as soon as it is known.

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "isomer/impl/accuracy/distance.hpp"
#include "isomer/impl/campaign/case_maker.hpp"
#include "isomer/impl/campaign/tester.hpp"
#include "isomer/impl/cli/models.hpp"
#include "isomer/impl/cli/validation.hpp"
#include "isomer/impl/cli/verdict_text.hpp"
#include "isomer/impl/models/narrower.hpp"
#include "isomer/impl/models/windows.hpp"
#include "isomer/impl/storage/model_record.hpp"

namespace isomer::detail {

inline void save_outputs(const Root& results, const Graph& graph, const Outcome& outcome) {
  if (results.path().empty()) return;
  remove_tree(results / "outputs.npz");
  if (outcome.ok()) write_file(results / "outputs.npz", to_npz(named_outputs(graph, outcome.outputs)));
}

class ModelCheck {
 public:
  /// `whole` has no variants yet.
  ModelCheck(const Invocation& call, CaseMaker& maker, Tester& tester, CampaignState& state, Case whole)
      : call_(&call),
        maker_(&maker),
        tester_(&tester),
        state_(&state),
        whole_(std::move(whole)),
        model_(whole_.original()),
        cutter_(model_, examiner().opaque_runner(), probe()),
        record_{.path = settings().model_path, .operators = std::ssize(cutter_.operators())} {}

  /// For summary.json, where it comes before this check's own.
  void keep_verdict(std::string line) { record_.verdicts.push_back(std::move(line)); }

  /// False if a rule that a variant needed is refuted.
  bool run() {
    const Subject& original = whole_.subjects.front();
    verdict_ = judge(original);
    const bool has_own_operators = !model_.graph.source().empty() && record_.operators > 0;
    say(verdict_line(original, verdict_,
                     has_own_operators ? record_.operators : model_.graph.operator_count()));
    if (const std::string fired = fired_line(verdict_); !fired.empty()) say(fired);
    if (const std::string_view caveat = examiner().compiler().caveat(model_.graph); !caveat.empty())
      say(cat("  ", caveat));
    if (is_unchecked() && settings().optimise && !model_.oracle) compare_with_baseline();
    save_outputs(results_, model_.graph, verdict_.outcome);
    // A large model's variants are made of its pieces, which meets the same bugs at a fraction of the cost.
    const bool has_pieces =
        can_be_cut() && (cutter_.operators().size() > operators_in_window ||
                         ((is_unchecked() || quantises()) && cutter_.operators().size() > 1));
    const bool goes_on = verdict_.tested && verdict_.fault < Fault::crash;
    std::optional<Failure> failure = narrowed(original, verdict_, cutter_, cutter_.whole());
    // A fault that only just shows in the whole may show clearly in some piece.
    const bool awaits_pieces =
        failure && has_pieces && goes_on && failure->narrower.piece().operators.size() > operators_in_window;
    if (failure && !awaits_pieces) report(*failure);
    if (!test_variants(whole_, verdict_, cutter_.whole(), goes_on && !(has_pieces && is_large(model_.graph))))
      return false;
    if (settings().viz && !results_.path().empty())
      draw_case(whole_, results_.path(), "variants", settings().viz_format);
    if (has_pieces && goes_on && !test_pieces(!awaits_pieces && trusts_repeats())) return false;
    if (awaits_pieces && !blamed_faults_.contains(verdict_.fault)) report(*failure);
    return true;
  }

  const Verdict& verdict() const { return verdict_; }
  const Subject& subject() const { return whole_.subjects.front(); }

  /// Empty if something was found, or if the whole or nearly all its pieces were checked.
  std::string why_not_cleared() const {
    const std::int64_t covered = record_.operators_in_pieces + record_.operators_in_repeats;
    if (off_baseline_ > suspicious_distance)
      return "the model could not be checked, and optimisation changes its outputs by much";
    const std::string reason = why_nothing_checked(subject(), verdict_);
    if (!reason.empty() && model_.oracle) return cat("the oracle could not be confirmed: ", reason);
    if (reason.empty() || (covered > 0 && 10 * covered >= 9 * record_.operators)) return {};
    return cat(covered > 0 ? "too little" : "nothing", " was checked: ", reason);
  }

 private:
  static constexpr double suspicious_distance = 1.0 / 8;

  struct Failure {
    Narrower narrower;
    Origin origin;
    std::string kinds;  ///< The fault, and the operators that it lies in.
    Seconds time_left;
  };

  const Settings& settings() const { return call_->settings; }
  const Examiner& examiner() const { return maker_->setup().examiner(); }

  OnnxProbe probe() const {
    return [this](const Graph& graph, const Tensors& inputs) {
      return probed_outputs(examiner().compiler(), graph, inputs);
    };
  }

  bool can_be_cut() const { return !has_gradients(model_.graph) && settings().pieces != 0; }
  bool is_unchecked() const { return verdict_.passed() && !is_mostly_checked(verdict_.agreement); }

  /// Each step that is allowed widens the bounds after it, so pieces see more than the whole.
  bool quantises() const { return std::ranges::count(model_.graph.nodes(), &ops::quantize, &Node::op) > 1; }

  static bool is_cleared(const Verdict& verdict) {
    return verdict.passed() && is_mostly_checked(verdict.agreement);
  }

  bool reference_agrees() const {
    const Trial plain{model_.graph, model_.inputs};
    return is_cleared(
        examiner().assess(plain, examiner().expect(plain), examiner().mode(), verdict_.outcome));
  }

  /// Where no bound says anything, this still shows a gross fault, though it proves none.
  void compare_with_baseline() {
    const Tensors baseline =
        examiner().compiler().run(model_.graph, model_.inputs, examiner().mode().baseline()).outputs;
    const Tensors& outputs = verdict_.outcome.outputs;
    if (!std::ranges::equal(baseline, outputs, {}, &Tensor::type, &Tensor::type)) return;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (is_float(outputs[i].dtype()))
        off_baseline_ = std::max(off_baseline_, relative_distance(outputs[i], baseline[i]));
    }
    say(cat("  Its outputs differ from those without optimisation by ", digits_of(off_baseline_, 2),
            " of their size", off_baseline_ > suspicious_distance ? ". That points to a fault." : "."));
  }

  void save() const {
    if (!results_.path().empty())
      write_file(results_ / "summary.json", summary_json(*state_, {{"model", encode(record_)}}));
  }

  void say(const std::string& line) {
    print(line + '\n');
    record_.verdicts.push_back(line);
    save();
  }

  Verdict judge(const Subject& subject) const {
    const Activity activity(cat("compiling the ", subject.kind, " graph"));
    return examiner().judge(subject.trial, subject.expected, maker_->setup().mode_for({}));
  }

  /// Counts the case too. Of a piece, only failures are told, and rules are proved only then.
  bool test_variants(Case& subject, const Verdict& original, const Piece& piece, bool wanted) {
    const bool is_whole = &subject == &whole_;
    const Activity activity("variants");
    if (wanted) maker_->add_variants(subject, seed_of_variants(piece, is_whole));
    const auto is_valid = [&](const Subject& variant) { return rewrites_are_valid(*call_, variant.chain); };
    if (!std::ranges::all_of(subject.contradictions, is_valid) ||
        (is_whole && !std::ranges::all_of(subject.subjects, is_valid)))
      return false;
    std::vector<Verdict> verdicts{original};
    for (const Subject& variant : std::span(subject.subjects).subspan(1)) {
      Verdict& verdict = verdicts.emplace_back(judge(variant));
      if (verdict.failed() && !is_valid(variant)) return false;
      if (is_whole) say(verdict_line(variant, verdict, variant.trial.graph.operator_count()));
      if (verdict.failed() && original.passed())
        report_variant(variant, verdict, is_cleared(original), is_whole ? Piece{} : piece);
      verdict.outcome.outputs.clear();
    }
    tester_->record(subject, verdicts);
    save();
    return true;
  }

  std::uint64_t seed_of_variants(const Piece& piece, bool is_whole) const {
    const std::uint64_t seed = settings().graph_seed.value_or(0);
    return is_whole ? seed : mix(seed, piece.operators.back());
  }

  std::string piece_name(const Piece& piece) const {
    return cat("piece up to ", cutter_.describe(piece.operators.back()));
  }

  /// Nothing if there is no failure to report.
  std::optional<Failure> narrowed(const Subject& subject, const Verdict& verdict, Cutter& cutter,
                                  Piece piece) const {
    if (!verdict.failed() || tester_->is_filtered(subject)) return std::nullopt;
    const Seconds end = clock_time() + settings().reduce_time;
    const Budget budget{settings().reduce_runs, settings().reduce_time / 2};
    Narrower narrower(examiner(), cutter, std::move(piece), subject.trial, verdict, budget);
    if (!has_gradients(subject.trial.graph)) narrower.narrow();
    Origin origin = origin_of(settings(), std::nullopt);
    origin.rules = step_names(subject.chain);
    origin.needed_piece = is_cleared(verdict_);
    if (&cutter == &cutter_ && (narrower.has_cut() || &subject != &this->subject()))
      origin.model_nodes = cutter_.nodes_of(narrower.piece());
    std::string kinds(name_of(verdict.fault));
    for (const NodeId id : narrower.piece().operators)
      kinds += cat(' ', cutter.describe(id).kind, ':', cutter.graph().type(id).dtype);
    return Failure{std::move(narrower), std::move(origin), std::move(kinds), end - clock_time()};
  }

  /// Has it reduced and saved, unless the same operators have failed elsewhere. `heading` says what failed.
  void report(Failure& failure, const std::string& heading = {}) {
    const Origin& origin = failure.origin;
    Narrower& narrower = failure.narrower;
    const bool is_variant = !origin.rules.empty();
    const bool is_located = !is_variant && !origin.model_nodes.empty();
    if (is_located) blamed_.push_back(narrower.piece()), blamed_faults_.insert(narrower.verdict().fault);
    if (const auto known = causes_.find(failure.kinds); known != causes_.end()) {
      tester_->count_hit(known->second, origin);
      if (is_located)
        say(cat("  The same from ", origin.model_nodes.front(), " to ", origin.model_nodes.back()));
      return;
    }
    if (!heading.empty()) say(heading);
    if (is_located) say("  It lies in " + listed(origin.model_nodes));
    // Bounds are needed only to tell a wrong result.
    const bool spares_the_whole = verdict_.passed() && narrower.verdict().fault != Fault::wrong_result;
    if (is_located && spares_the_whole)
      say("  The whole model does not meet this bug. Only this piece does, when it runs alone.");
    if (is_variant) {
      say(origin.needed_variant || spares_the_whole
              ? "  The model as it is written does not meet this bug. Only an equivalent graph does."
              : "  The model as it is written could not be checked, so it may meet this bug too.");
    }
    if (narrower.trial().oracle && !is_variant && reference_agrees())
      say("  Isomer's own reference agrees with the compiler, so the oracle may be wrong.");
    const Seconds end = clock_time() + failure.time_left;
    if (is_located) narrower.shrink(probe());
    const Seconds left = std::max(end - clock_time(), Seconds(0));
    if (const auto cause =
            tester_->investigate(narrower.trial(), narrower.verdict(), examiner(), origin, left)) {
      causes_[failure.kinds] = *cause;
      const Finding& finding = state_->causes[*cause].finding;
      say(cat("  ", finding.title, finding.pass.empty() ? "" : cat(", by the pass ", finding.pass), '.'));
    }
  }

  /// `piece` is empty for a variant of the whole.
  void report_variant(const Subject& variant, const Verdict& verdict, bool original_is_cleared,
                      const Piece& piece) {
    Cutter cutter(variant.trial, examiner().opaque_runner(), probe());
    std::optional<Failure> failure = narrowed(variant, verdict, cutter, cutter.whole());
    if (!failure) return;
    failure->origin.needed_variant = original_is_cleared;
    failure->origin.model_nodes = cutter_.nodes_of(piece);
    report(*failure, piece.operators.empty()
                         ? ""
                         : cat("variant of the ", piece_name(piece), ": ", verdict_text(variant, verdict)));
  }

  /// Layers of one structure are optimised alike, so the first stands for all, unless the whole says
  /// otherwise.
  bool trusts_repeats() const {
    if (verdict_.failed()) return true;
    if (!is_mostly_checked(verdict_.agreement)) return false;
    const Verdict baseline = examiner().judge(model_, subject().expected, examiner().mode().baseline());
    return baseline.tested && verdict_.agreement.largest_error <= 3 * baseline.agreement.largest_error;
  }

  bool test_pieces(bool skips_repeats) {
    const std::vector<Window> all = windows_of(cutter_);
    std::vector<Window> candidates = all;
    if (skips_repeats) std::erase_if(candidates, [](const Window& window) { return window.is_repeat; });
    const int most = settings().pieces.value_or(examiner().compiler().is_slow() ? 24 : 200);
    const std::vector<Window> chosen = chosen_among(std::move(candidates), static_cast<std::size_t>(most));
    Activity activity("piece", std::ssize(chosen));
    for (const Window& window : chosen) {
      // A fault that is everywhere would be told again for each piece.
      constexpr std::int64_t enough_failures = 20;
      if (std::ranges::count(record_.pieces, true, &PieceRecord::failed) >= enough_failures) break;
      activity.advance();
      if (!test_piece(window)) return false;
    }
    std::set<NodeId> with_repeats = checked_;
    for (const Window& window : all) {
      if (checked_structures_.contains(window.structure))
        with_repeats.insert(window.piece.operators.begin(), window.piece.operators.end());
    }
    record_.operators_in_pieces = std::ssize(checked_);
    record_.operators_in_repeats = std::ssize(with_repeats) - std::ssize(checked_);
    say(coverage_text(record_));
    return true;
  }

  bool test_piece(const Window& window) {
    const Piece& piece = window.piece;
    const auto lies_within = [&](const Piece& blamed) {
      return std::ranges::includes(piece.operators, blamed.operators);
    };
    std::optional<Trial> trial =
        std::ranges::any_of(blamed_, lies_within) ? std::nullopt : cutter_.cut(piece);
    if (!trial) return true;
    Case subject = maker_->case_of(std::move(*trial));
    const Verdict verdict = judge(subject.subjects.front());
    if (verdict.failed() || is_mostly_checked(verdict.agreement)) {
      checked_.insert(piece.operators.begin(), piece.operators.end());
      checked_structures_.insert(window.structure);
      const auto depth =
          std::ranges::lower_bound(cutter_.operators(), piece.operators.back()) - cutter_.operators().begin();
      record_.pieces.push_back(
          {cutter_.describe(piece.operators.back()).name, depth + 1, verdict.failed(),
           std::min(verdict.agreement.largest_error, std::numeric_limits<double>::max()),
           std::min(verdict.agreement.allowed_error, std::numeric_limits<double>::max())});
    }
    if (std::optional<Failure> failure = narrowed(subject.subjects.front(), verdict, cutter_, piece))
      report(*failure, cat(piece_name(piece), ": ", verdict_text(subject.subjects.front(), verdict)));
    // A rewrite of a huge weight would take gigabytes, to test what smaller ones test.
    const bool is_modest = bytes_to_estimate(subject.original().graph) < std::int64_t{1} << 28;
    return test_variants(subject, verdict, piece,
                         is_modest && window.is_tile && !window.is_repeat && verdict.passed());
  }

  const Invocation* call_;
  CaseMaker* maker_;
  Tester* tester_;
  CampaignState* state_;
  Root results_{settings().results_dir};
  Case whole_;
  Trial model_;  ///< A copy, since the case grows.
  Cutter cutter_;
  ModelRecord record_;
  Verdict verdict_;
  double off_baseline_ = 0;
  std::vector<Piece> blamed_;
  std::set<Fault> blamed_faults_;
  std::map<std::string, std::size_t> causes_;  ///< By the kinds of the operators that failed.
  std::set<NodeId> checked_;
  std::set<std::uint64_t> checked_structures_;
};

}  // namespace isomer::detail
