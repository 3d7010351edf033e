#pragma once

// A backend as campaigns and triage see it: type-erased, and kept warm in a process of its own.

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isomer/impl/backends/profiles.hpp"
#include "isomer/impl/export/spelling.hpp"
#include "isomer/impl/support/files.hpp"
#include "isomer/impl/support/waiting.hpp"
#include "isomer/ir/graph.hpp"

namespace isomer::detail {

struct Mode {
  bool optimise = true;
  /// Use only the framework's public path, with none of Isomer's shortcuts: how findings are confirmed.
  bool stock = false;
  std::vector<std::string> disabled_passes = {};
  /// Compile for symbolic sizes; use several threads. Left empty, they follow from the inputs' types.
  std::optional<bool> dynamic = {};
  std::optional<bool> threaded = {};
  /// Set to nothing, these follow from the inputs' types too.
  std::optional<Spellings> spellings = Spellings{};
  /// The graph is the one that ran last, and need not be compiled again.
  bool again = false;
  /// Wait this long in place of the usual time: at least a small share of the timeout, and at most all of it.
  std::optional<Seconds> patience = {};
  /// The compiler's own modes, such as freezing. Set to nothing, they follow from the inputs' types.
  std::optional<std::vector<std::string>> modes = std::vector<std::string>{};
  /// Have the compiler tell what fired.
  bool traced = false;

  /// The same model, with optimisation off.
  Mode baseline() const { return {.optimise = false, .spellings = spellings}; }
};

inline constexpr Seconds usual_timeout{60};

struct CompilerOptions {
  std::string type = "onnxruntime";  ///< A backend's name, or the path of a Python driver.
  std::string model = {};            ///< Empty for the backend's own form.
  std::string python = {};
  std::string target = "cpu";
  std::string profile = {};         ///< Whose kernels the bounds allow for. Empty for the backend's own.
  Seconds timeout = usual_timeout;  ///< For one graph.
  /// The timeout then follows the time that graphs have taken.
  bool timeout_adapts = false;
  std::int64_t memory_cap = std::int64_t{8} << 30;  ///< The worker's resident bytes; 0 for no cap.
  bool cache_support = true;
  bool gradients = false;  ///< An operator is supported only if its gradient is.
  /// Of the cases, on backends that have the choice: 0 is off and 1 is on.
  double dynamic_share = 0.2;
  double threaded_share = 0.2;
  /// Asked while waiting for the worker. True stops the worker and throws Interrupted.
  bool (*interrupted)() = nullptr;
};

struct Outcome {
  enum class Status : std::uint8_t { ok, unsupported, error, crash, hang };

  Status status = Status::ok;
  Tensors outputs = {};
  std::string message = {};  ///< The exception, or the signal and the worker's last words.
  /// The compiled code changed an input that no output updates, or left one unlike the output that does.
  bool changed_input = false;
  /// A fused kernel ran, on a backend that can tell.
  bool fused = false;
  /// Of an error with optimisation on: how the same graph ended with it off.
  std::optional<Status> baseline = {};
  /// Of a traced run: the passes that changed the graph, and details. Sorted, each once.
  std::vector<std::string> fired = {};

  bool ok() const { return status == Status::ok; }
  bool baseline_died() const { return baseline >= Status::crash; }
};

/// A compiler tells more than its passes, as in "kernel:FusedConv". That steers a search just as well.
inline bool is_detail(std::string_view feature) { return feature.find(':') != std::string_view::npos; }

inline std::vector<std::string> passes_among(std::vector<std::string> features) {
  std::erase_if(features, is_detail);
  return features;
}

/// Something that kept graphs from being tested, and that no outcome shows.
struct Notice {
  std::string message;
  bool is_refusal = false;     ///< Otherwise it is a fault.
  std::string ruled_out = {};  ///< The kind of node that is not generated because of it, if any.
};

enum class Health : std::uint8_t {
  sound,
  replaced,  ///< The worker was broken, so what it said last is not to be trusted.
  unknown,   ///< No graph has run yet.
};

struct CompilerIdentity {
  std::string type;
  std::string version = {};
  std::string python = {};
  std::string model = {};    ///< The form that it reads: onnx, torch, tensorflow or jax.
  std::string profile = {};  ///< The one that its driver names.
};

struct Job {
  const Graph* graph;
  const Tensors* inputs;
  bool again = false;
  std::optional<std::vector<std::string>> modes = {};  ///< In place of those of the batch.
};

/// What a reproducer must show.
struct Claim {
  const Graph& failing;
  const Tensors& inputs;
  Mode mode;
  Outcome::Status status;                ///< `ok` for a wrong result.
  const std::vector<Numbers>& expected;  ///< With bounds; undetermined elements are not compared.
  const Graph* passing = nullptr;        ///< An equivalent graph that the compiler gets right.
  std::string title = {};
  const Outcome* seen = nullptr;  ///< What the compiler gave, if that is at hand.
};

class Compiler {
 public:
  Compiler() = default;
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  virtual ~Compiler() = default;

  /// What its bounds allow for. A driver of the user's is started, to ask it.
  virtual const Profiles& profiles() {
    static const Profiles strict;
    return strict;
  }
  /// Starts and warms the worker if need be. Throws Error, saying how to get it, if it cannot start.
  virtual const CompilerIdentity& identity() = 0;
  /// Throws Error if the backend has stopped working, and Interrupted if told to stop or out of time.
  virtual Outcome run(const Graph& graph, const Tensors& inputs, const Mode& mode) = 0;
  /// The next run gets a fresh process.
  virtual void restart() = 0;
  /// Runs a graph that has run before. Throws Error if a fresh worker cannot run it either.
  virtual Health check_health(bool optimise) = 0;
  /// After which a run counts as hung, unless its mode has a patience of its own.
  virtual Seconds timeout() const = 0;
  /// Each is given once.
  virtual std::vector<Notice> take_notices() = 0;
  /// For a failure that a fresh worker does not repeat.
  virtual void note_leftover(const std::string& /*message*/) {}
  /// `mode` with the choices for this graph filled in, so that they hold while reduction changes its inputs.
  virtual Mode pinned(const Graph& /*graph*/, Mode mode) const { return mode; }
  /// What a user should know of how this graph is run, if that is not the compiler's default way.
  virtual std::string_view caveat(const Graph& /*graph*/) const { return {}; }

  /// False if the node has no lowering, or is of a kind that the backend is known to lack.
  virtual bool supports(const Call& call) const = 0;
  /// What a generator asks: as `supports`, but a quick backend may try the operator out first.
  virtual bool welcomes(const Call& call) { return supports(call); }
  /// The backend refused this graph: find the nodes to blame, so that `supports` rules out their kind.
  virtual void learn_from_refusal(const Graph& graph, const Tensors& inputs) = 0;

  /// What generated graphs hold, unless the settings say.
  virtual DTypes usual_dtypes() const { return common_dtypes; }
  /// Of generated graphs, those with tensors of thousands of elements, for which it has other kernels.
  virtual double share_of_middling() const { return 0.01; }
  /// A graph costs tens of milliseconds or more, so it pays to choose graphs and to spare runs.
  virtual bool is_slow() const { return false; }
  /// On how many further inputs it pays to run a graph, once that is compiled.
  virtual int reruns() const { return 0; }
  virtual bool computes_gradients() const { return false; }
  /// How many graphs it likes to see in `prepare`, which may compile them together before each is run.
  virtual int batch_size() const { return 1; }
  virtual void prepare(std::span<const Job> /*jobs*/, const Mode& /*mode*/) {}
  /// The optimisations that `Mode::disabled_passes` can switch off.
  virtual std::vector<std::string> passes() { return {}; }
  /// The passes that `Outcome::fired` is known to name. Nothing if the compiler does not tell what fired.
  virtual std::optional<std::vector<std::string>> known_passes() { return std::nullopt; }
  /// What the compiler's own packages describe, for a search to start from: ONNX models, or else graph.json.
  virtual std::vector<std::string> seeds() { return {}; }
  /// Those of its own modes in which a graph takes about as long as in none.
  virtual std::vector<std::string> cheap_modes() const { return {}; }
  /// Of a default campaign's cases. 0 if it cannot generate any.
  virtual double usual_share_of_programs() const { return 0; }
  /// Whether it can turn a program into a graph.
  virtual bool exports_programs() const { return false; }
  /// One of the driver's `PROGRAM_TASKS`. If that goes well, the message is its answer, as JSON.
  virtual Outcome work_on_program(std::string_view /*task*/, const std::string& /*subject*/,
                                  const Mode& /*mode*/) {
    return {.status = Outcome::Status::unsupported};
  }
  /// `repro.py` and the files that it needs. None for a backend that has no Python form.
  virtual Files reproducer(const Claim& /*claim*/) { return {}; }
};

}  // namespace isomer::detail
