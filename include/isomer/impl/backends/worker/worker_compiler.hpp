#pragma once

// What every backend shares: a worker that is started, watched and replaced.

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/impl/backends/compiler.hpp"
#include "isomer/impl/backends/refusals.hpp"
#include "isomer/impl/backends/worker/timeouts.hpp"
#include "isomer/impl/backends/worker/wire.hpp"
#include "isomer/impl/support/process.hpp"

namespace isomer::detail {

class WorkerCompiler : public Compiler, protected Process::Body {
 public:
  const CompilerIdentity& identity() final {
    if (!process_ || !process_->is_usable()) start();
    return identity_;
  }

  Outcome run(const Graph& graph, const Tensors& inputs, const Mode& mode) final {
    if (std::exchange(last_run_died_, false) && known_good(false)) require_a_good_graph_runs(false);
    Outcome outcome = run_once(graph, inputs, mode);
    if (outcome.status == Outcome::Status::error) outcome = after_error(graph, inputs, mode, outcome);
    if (outcome.ok()) remember_good(graph, inputs, mode);
    last_run_died_ = last_run_died_ || outcome.status >= Outcome::Status::crash;
    return outcome;
  }

  const Profiles& profiles() final {
    if (!profiles_) profiles_ = find_profiles(declared_profile(), identity_.model, options_.target == "cuda");
    return *profiles_;
  }

  void restart() final { process_.reset(); }
  Seconds timeout() const final { return timeouts_.usual(); }

  Health check_health(bool optimise) final {
    const bool usable = known_good(optimise) ? optimise : !optimise;
    if (!known_good(usable)) return Health::unknown;
    if (run_known_good(usable).ok()) return Health::sound;
    restart();
    require_a_good_graph_runs(usable);
    return Health::replaced;
  }

  bool supports(const Call& call) const final { return refusals_.allows(call) && can_lower(call); }

  void learn_from_refusal(const Graph& graph, const Tensors& inputs) final {
    identity();
    // What is learned from a gradient must not be held against a campaign that has none.
    if (options_.gradients || !has_gradients(graph))
      refusals_.learn(graph, inputs, *this, options_.gradients);
  }

  void note_leftover(const std::string& message) final {
    notices_.push_back({.message = "Only after other graphs, in one worker: " + message});
  }

  std::vector<Notice> take_notices() final {
    std::vector<Notice> notices = refusals_.take_notices();
    notices.insert(notices.end(), notices_.begin(), notices_.end());
    notices_.clear();
    return notices;
  }

  std::vector<std::string> passes() final {
    identity();
    return passes_;
  }

  std::optional<std::vector<std::string>> known_passes() final {
    if (start_took_ == Seconds(0)) identity();
    return known_passes_;
  }

 protected:
  WorkerCompiler(CompilerOptions options, CompilerIdentity identity, std::int64_t compilations_per_worker)
      : options_(std::move(options)),
        identity_(std::move(identity)),
        timeouts_(options_),
        compilations_per_worker_(compilations_per_worker) {
    if (!options_.profile.empty())
      profiles_ = find_profiles(options_.profile, identity_.model, options_.target == "cuda");
  }

  virtual Outcome run_once(const Graph& graph, const Tensors& inputs, const Mode& mode) = 0;
  virtual bool can_lower(const Call& call) const = 0;
  /// The worker's first request. It warms up, and answers with its version and its passes; then perhaps
  /// with a profile, and then, if it tells what fired, with the passes that it can see.
  virtual Packer greeting() const { return {}; }
  /// The name of its profile; empty if it has none.
  virtual std::string declared_profile() { return identity_.type; }
  /// How to get a worker that starts.
  virtual std::string advice() const { return {}; }
  /// Tells apart backends of one name and version.
  virtual std::uint64_t fingerprint() const { return 0; }

  const CompilerOptions& options() const { return options_; }
  const Timeouts& timeouts() const { return timeouts_; }
  bool probe(const Call& call) { return can_lower(call) && refusals_.probe(call, *this); }

  Process::Reply ask(const Packer& request, Seconds timeout) {
    check_time();
    identity();
    return ask_in_time(request, timeout, timeouts_.slowest());
  }

  Outcome ask_to_run(const Packer& request, const Mode& mode) {
    Process::Reply reply = ask(request, timeouts_.of(mode));
    const bool compiled = mode.optimise && !mode.again;
    ++runs_;
    compilations_ += compiled ? 1 : 0;
    if (!reply.ok()) {
      const bool hung = reply.status == Process::Status::hung;
      return {.status = hung ? Outcome::Status::hang : Outcome::Status::crash,
              .message = std::move(reply.body)};
    }
    timeouts_.note_answer(reply.took, compiled);
    try {
      Outcome outcome = Unpacker(reply.body).outcome();
      outcome.message = printable(std::move(outcome.message));
      outcome.fired = mode.traced ? tidied(std::move(outcome.fired)) : std::vector<std::string>{};
      return outcome;
    } catch (const Error& error) {
      restart();
      return {.status = Outcome::Status::crash,
              .message = cat("the worker's reply was garbled: ", error.what())};
    }
  }

  /// Compilers leak memory and fill their caches. A new worker has neither, and has an empty scratch folder.
  void restart_if_due() {
    constexpr std::int64_t runs_between_checks = 64;
    constexpr std::int64_t growth_allowed = std::int64_t{512} << 20;
    if (!process_ || runs_ < next_check_) return;
    next_check_ = runs_ + runs_between_checks;
    const std::int64_t room =
        options_.memory_cap > 0 ? (options_.memory_cap - warm_bytes_) / 2 : growth_allowed;
    const std::int64_t growth = process_->resident_bytes() - warm_bytes_;
    if (compilations_ >= compilations_per_worker_ || growth > std::min(growth_allowed, room)) restart();
  }

 private:
  struct GoodRun {
    Graph graph;
    Tensors inputs;
    Mode mode;
  };

  static std::vector<std::string> tidied(std::vector<std::string> names) {
    for (std::string& name : names) name = printable(std::move(name));
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
  }

  /// The smallest graph that has run in that mode.
  std::optional<GoodRun>& known_good(bool optimise) { return known_good_[optimise ? 1 : 0]; }

  void remember_good(const Graph& graph, const Tensors& inputs, Mode mode) {
    std::optional<GoodRun>& known = known_good(mode.optimise);
    if (known && known->graph.size() <= graph.size()) return;
    mode.again = mode.traced = false;
    mode.patience.reset();
    known = {graph, inputs, std::move(mode)};
  }

  Outcome run_known_good(bool optimise) {
    const GoodRun& known = known_good(optimise).value();
    Outcome outcome = run_once(known.graph, known.inputs, known.mode);
    if (!outcome.ok())
      notices_.push_back({.message = "A graph that had run before failed: " + outcome.message});
    return outcome;
  }

  /// In a fresh worker. A flaky bug can fail a good graph in one mode, but cannot make it unsupported.
  void require_a_good_graph_runs(bool optimise) {
    const Outcome outcome = run_known_good(optimise);
    if (outcome.ok()) return;
    restart();
    const bool may_be_a_bug = outcome.status != Outcome::Status::unsupported && known_good(!optimise);
    if (may_be_a_bug && run_known_good(!optimise).ok()) return;
    throw Error(cat(
        "the backend '", identity_.type,
        "' has stopped working. A graph that it ran before fails in a fresh worker too: ", outcome.message));
  }

  /// An error may come from a broken worker, and may break one: CUDA's last until the process ends.
  Outcome after_error(const Graph& graph, const Tensors& inputs, const Mode& mode, Outcome outcome) {
    const Health health = check_health(mode.optimise);
    if (health == Health::replaced) outcome = run_once(graph, inputs, mode);
    if (outcome.status != Outcome::Status::error) return outcome;
    if (health != Health::sound) restart();
    if (mode.optimise) {
      Outcome baseline = run(graph, inputs, mode.baseline());
      if (baseline.status == Outcome::Status::unsupported) return baseline;
      outcome.baseline = baseline.status;
      if (outcome.baseline_died()) outcome.message += "\nUnoptimised: " + baseline.message;
    }
    if (health == Health::sound) restart_if_affordable();
    return outcome;
  }

  /// A reduction meets its error hundreds of times, and a start can take ten seconds.
  void restart_if_affordable() {
    if (!process_ || spent_on_restarts_ > Seconds(0.5) + ((clock_time() - created_) / 100)) return;
    spent_on_restarts_ += start_took_;
    restart();
  }

  /// Past a time limit, a request gets only about as long as is `usual` for its kind.
  Process::Reply ask_in_time(const Packer& request, Seconds timeout, Seconds usual) {
    const Seconds allowed = std::max(TimeLimit::left(), Seconds(0)) + usual + Seconds(2);
    Process::Reply reply = process_->ask(request.bytes(), std::min(timeout, allowed));
    if (reply.status != Process::Status::hung || timeout <= allowed) return reply;
    if (allowed > 3 * usual + Seconds(5)) notices_.push_back({.message = "Time ran out, with " + reply.body});
    throw OutOfTime();
  }

  void start() {
    constexpr Seconds warm_up_limit{900};
    process_.emplace(static_cast<Process::Body&>(*this),
                     Process::Options{options_.memory_cap, options_.interrupted});
    const bool is_first = start_took_ == Seconds(0);
    const Process::Reply reply =
        ask_in_time(greeting(), warm_up_limit, is_first ? warm_up_limit : 2 * start_took_);
    if (!reply.ok()) {
      throw Error(cat("the backend '", identity_.type, "' cannot start: ", reply.body, advice()));
    }
    Unpacker answer(reply.body);
    identity_.version = printable(answer.text());
    passes_ = answer.texts();
    start_took_ = reply.took;
    if (!answer.is_done()) identity_.profile = printable(answer.text());
    if (!answer.is_done()) known_passes_ = tidied(answer.texts());
    runs_ = compilations_ = next_check_ = 0;
    warm_bytes_ = process_->resident_bytes();
    if (options_.cache_support && !identity_.version.empty()) refusals_.keep_in(refusals_file());
  }

  /// The folder's name holds the version of the format.
  std::string refusals_file() const {
    std::string name = cat(identity_.type.substr(identity_.type.rfind('/') + 1), '-', identity_.version, '-',
                           identity_.model, '-', options_.target, options_.gradients ? "-gradients" : "");
    for (char& letter : name)
      letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' ? letter : '-';
    return cat(posix::cache_folder(), "/unsupported-2/", name.substr(0, 100), '-', fingerprint() % 1000000,
               ".txt");
  }

  CompilerOptions options_;
  CompilerIdentity identity_;
  std::vector<std::string> passes_;
  std::optional<std::vector<std::string>> known_passes_;
  std::optional<Profiles> profiles_;
  Refusals refusals_;
  Timeouts timeouts_;
  std::vector<Notice> notices_;
  std::array<std::optional<GoodRun>, 2> known_good_;
  bool last_run_died_ = false;
  Seconds created_ = clock_time();
  Seconds start_took_{};
  Seconds spent_on_restarts_{};

  std::optional<Process> process_;
  std::int64_t compilations_per_worker_;
  std::int64_t compilations_ = 0;
  std::int64_t runs_ = 0;
  std::int64_t next_check_ = 0;
  std::int64_t warm_bytes_ = 0;
};

}  // namespace isomer::detail
