#pragma once

// A Python framework: C++ writes the model, and worker.py hands it to the framework's driver.

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "isomer/api/files.hpp"
#include "isomer/impl/backends/framework.hpp"
#include "isomer/impl/backends/worker/carriers.hpp"
#include "isomer/impl/backends/worker/embedded.hpp"
#include "isomer/impl/backends/worker/worker_compiler.hpp"
#include "isomer/impl/reference/agreement.hpp"
#include "isomer/ops/standard.hpp"

namespace isomer::detail {

class PythonCompiler final : public WorkerCompiler {
 public:
  PythonCompiler(const Framework& framework, const CompilerOptions& options)
      : WorkerCompiler(options,
                       {.type = options.type,
                        .python = interpreter(framework, options),
                        .model = std::string(framework.format->name)},
                       framework.slow ? 1'000 : 200'000),
        framework_(framework),
        python_(interpreter(framework, options)) {}

  bool welcomes(const Call& call) override { return framework_.probed ? probe(call) : supports(call); }
  DTypes usual_dtypes() const override { return framework_.dtypes; }
  double share_of_middling() const override { return framework_.share_of_middling; }
  bool is_slow() const override { return framework_.slow; }
  int reruns() const override { return framework_.reruns; }
  bool computes_gradients() const override { return framework_.gradients; }
  int batch_size() const override { return framework_.batch_size; }
  std::string_view caveat(const Graph& graph) const override {
    return std::ranges::any_of(graph.nodes(), is_quantised) ? framework_.quantised_caveat : "";
  }

  Mode pinned(const Graph& graph, Mode mode) const override {
    std::uint64_t types = 0;
    for (const NodeId input : graph.inputs())
      types = mix(types, Type{carrier_of(graph.type(input).dtype), graph.type(input).shape}.hash());
    Random random(types);
    const bool dynamic = random.chance(options().dynamic_share);
    const bool threaded = random.chance(options().threaded_share);
    // With fixed shapes, a size is just another constant.
    const bool reads_a_size =
        std::ranges::any_of(graph.nodes(), [](const Node& node) { return node.is(ops::full_of_size); });
    mode.dynamic = framework_.dynamic_shapes && mode.dynamic.value_or(dynamic || reads_a_size);
    mode.threaded = framework_.threads && mode.threaded.value_or(threaded);
    if (!mode.spellings) mode.spellings = some_spellings(random);
    if (!mode.modes) mode.modes = some_modes(random);
    // Most modes are for inference, and each is for one compiler.
    std::erase_if(*mode.modes, [&](const std::string& name) {
      const auto own = std::ranges::find(framework_.modes, name, &ModeShare::name);
      return has_gradients(graph) || own == framework_.modes.end() ||
             (own->fits != nullptr && !own->fits(graph));
    });
    const std::string_view unfit = framework_.unfit_pass != nullptr ? framework_.unfit_pass(graph) : "";
    if (!unfit.empty() && std::ranges::count(mode.disabled_passes, unfit) == 0)
      mode.disabled_passes.emplace_back(unfit);
    return mode;
  }

  /// Runs the graphs too, and keeps each outcome for one call of `run`, so that a restart loses no work.
  void prepare(std::span<const Job> jobs, const Mode& mode) override {
    prepared_.clear();
    if (batch_size() == 1 || mode.stock || !mode.optimise) return;
    std::vector<Packed> packed;
    for (Mode how = mode; const Job& job : jobs) {
      how.again = job.again;
      how.modes = job.modes ? job.modes : mode.modes;
      how.traced = mode.traced && !job.again;
      try {
        packed.push_back({job_of(with_carriers(*job.graph), in_carriers(*job.inputs), how), how});
      } catch (const NoLowering&) {
        continue;
      }
    }
    for (std::span<const Packed> left = packed; !left.empty();) {
      restart_if_due();
      if (!compile_together(left)) return;  // One by one, then, which shows the culprit.
      for (bool alive = true; alive && !left.empty();) {
        const Packer request = Packer().text("run").then(left.front().job);
        Outcome outcome = ask_to_run(request, left.front().mode);
        const bool ran = outcome.ok();
        const bool is_trusted =
            outcome.status != Outcome::Status::error || check_health(mode.optimise) == Health::sound;
        alive = is_trusted && outcome.status < Outcome::Status::crash;
        if (is_trusted) prepared_.emplace(request.bytes(), std::move(outcome));
        if (!alive) restart();
        do left = left.subspan(1);
        while (!ran && !left.empty() && left.front().mode.again);
      }
    }
  }

  double usual_share_of_programs() const override { return framework_.share_of_programs; }
  bool exports_programs() const override { return framework_.exports_programs; }

  Outcome work_on_program(std::string_view task, const std::string& subject, const Mode& mode) override {
    if (!framework_.programs) return Compiler::work_on_program(task, subject, mode);
    if (task == "draw") restart_if_due();  // Other tasks build on those before them.
    Packer request;
    request.text("program").text(task).text(subject).integer(options().gradients);
    return ask_to_run(pack_mode(request, mode), mode);
  }

  std::vector<std::string> seeds() override {
    const Process::Reply reply = ask(Packer().text("seeds"), Seconds(300));
    if (!reply.ok())
      throw Error(cat("the backend '", options().type, "' cannot give its seeds: ", reply.body));
    return Unpacker(reply.body).texts();
  }

  std::vector<std::string> cheap_modes() const override {
    std::vector<std::string> names;
    for (const ModeShare& mode : framework_.modes.first(framework_.cheap_modes))
      names.emplace_back(mode.name);
    return names;
  }

  /// A script that cannot be written costs neither the finding nor the rest of the campaign.
  Files reproducer(const Claim& claim) override {
    try {
      return script_for(claim);
    } catch (const Error& error) {
      const Format& format = *framework_.format;
      return {{format.name == "onnx" ? "model.onnx" : "model.py", format.write(claim.failing, {}).model},
              {"no-repro.txt", cat("repro.py could not be written: ", error.what(), '\n')}};
    }
  }

 private:
  struct Packed {
    Packer job;
    Mode mode;
  };

  Outcome run_once(const Graph& graph, const Tensors& inputs, const Mode& mode) override {
    if (!needs_carriers(graph)) return run_model(graph, inputs, mode);
    Outcome outcome = run_model(with_carriers(graph), in_carriers(inputs), mode);
    take_from_carriers(outcome.outputs, graph);
    return outcome;
  }

  Outcome run_model(const Graph& graph, const Tensors& inputs, const Mode& mode) {
    try {
      const Packer request = job_of(graph, inputs, mode, {}, Packer().text("run"));
      if (const auto ready = prepared_.find(request.bytes()); ready != prepared_.end())
        return std::move(prepared_.extract(ready).mapped());
      if (!mode.again) restart_if_due();
      return ask_to_run(request, mode);
    } catch (const NoLowering& refusal) {
      return {.status = Outcome::Status::unsupported, .message = refusal.what()};
    }
  }

  static std::string interpreter(const Framework& framework, const CompilerOptions& options) {
    if (options.python.find('/') != std::string::npos)
      return std::filesystem::absolute(options.python).string();
    if (!options.python.empty()) return options.python;
    const std::string own = cat(posix::cache_folder(), "/envs/", framework.folder, "/bin/python");
    return !framework.driver.empty() && ::access(own.c_str(), X_OK) == 0 ? own : "python3";
  }

  Spellings some_spellings(Random& random) const {
    Spellings chosen;
    if (random.chance(0.4)) return chosen;
    for (const std::string_view offered : framework_.format->spellings) {
      if (random.chance(offered.starts_with("opset") ? 0.2 : 0.4)) chosen.emplace_back(offered);
    }
    return chosen;
  }

  std::vector<std::string> some_modes(Random& random) const {
    std::vector<std::string> chosen;
    for (const auto& [name, share, among, fits] : framework_.modes) {
      if (random.chance(share) && (among.empty() || std::ranges::count(chosen, among) > 0))
        chosen.emplace_back(name);
    }
    return chosen;
  }

  bool can_lower(const Call& call) const override {
    return framework_.format->supports(call) && !(options().gradients && call.op().traits.is_extra);
  }

  std::string declared_profile() override {
    return framework_.driver.empty() ? identity().profile : std::string(framework_.type);
  }

  std::uint64_t fingerprint() const override {
    return mix(0,
               framework_.driver.empty() ? posix::contents(options().type).value_or("") : framework_.driver);
  }

  Packer greeting() const override {
    return Packer().text(options().target).text(posix::cache_folder()).text(framework_.format->name);
  }

  std::string advice() const override {
    if (framework_.driver.empty())
      return cat("\nIt ran in ", python_, "; backend.python chooses another interpreter.");
    return cat("\nIt ran in ", python_, ". `tools/run` installs ", framework_.type,
               " by itself; or `pip install numpy ", framework_.packages,
               "` and name that interpreter in backend.python.");
  }

  void serve(int channel, const std::string& scratch) override {
    const auto save = [&](std::string_view name, std::string_view source) {
      std::string path = cat(scratch, '/', name);
      if (!posix::append_to(path, source)) posix::fail(cat("cannot write ", path));
      return path;
    };
    for (const auto& [name, source] : embedded::worker_files) save(name, source);
    const std::string worker = scratch + "/worker.py";
    const std::string driver =
        framework_.driver.empty() ? options().type : save("driver.py", framework_.driver);

    // An environment's compilers lie beside its interpreter.
    if (const std::size_t slash = python_.rfind('/'); slash != std::string::npos) {
      ::setenv("PATH", cat(python_.substr(0, slash), ':', posix::variable("PATH", "/usr/bin:/bin")).c_str(),
               1);
    }
    // A large model is copied several times on its way in, and page faults would take most of the time.
    ::setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", 0);
    ::setenv("OPENBLAS_NUM_THREADS", "1", 0);  // NumPy's threads spin for a while at each start.
    ::setenv("TMPDIR", scratch.c_str(), 1);
    ::fcntl(channel, F_SETFD, 0);
    ::execlp(python_.c_str(), python_.c_str(), worker.c_str(), cat(channel).c_str(), driver.c_str(), nullptr);
    posix::fail(cat("cannot run ", python_));
  }

  static bool passes_bfloat16(const Graph& graph) {
    const auto is_bfloat16 = [&](NodeId id) { return graph.type(id).dtype == DType::bf16; };
    return std::ranges::any_of(graph.inputs(), is_bfloat16) ||
           std::ranges::any_of(graph.outputs(), is_bfloat16, &Output::node);
  }

  static bool is_quantised(const Node& node) {
    return node.op->traits.role == OperatorRole::quantiser || node.is(ops::matmul_integer) ||
           node.is(ops::conv_integer);
  }

  /// Nothing is known of an opaque node.
  static bool may_be_quantised(const Graph& graph) {
    return std::ranges::any_of(graph.nodes(),
                               [](const Node& node) { return is_quantised(node) || node.is(ops::opaque); });
  }

  static Packer& pack_mode(Packer& request, const Mode& mode, const Graph& graph = {}) {
    request.integer(mode.optimise)
        .integer(mode.stock)
        .integer(mode.dynamic == true)
        .integer(mode.threaded == true);
    request.integer(mode.again).integer(passes_bfloat16(graph)).texts(mode.disabled_passes);
    return request.texts(mode.modes.value_or(std::vector<std::string>{}))
        .integer(mode.traced)
        .integer(may_be_quantised(graph));
  }

  /// After what `job` holds already.
  Packer job_of(const Graph& graph, const Tensors& inputs, const Mode& mode, WriteOptions how = {},
                Packer job = {}) const {
    check_inputs(graph, inputs);
    const Mode chosen = pinned(graph, mode);
    how.spellings = *chosen.spellings;
    const Program program = framework_.format->write(graph, how);
    std::size_t bytes = program.model.size();
    for (const Tensor& input : inputs) bytes += input.bytes().size();
    job.make_room(bytes);
    pack_mode(job, chosen, graph);
    job.text(program.model).text(program.listing).integer(program.data.size());
    for (const auto& [name, tensor] : program.data) job.text(name).tensor(*tensor);
    job.integer(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Program::Input& input = program.inputs[i];
      job.text(input.name).tensor(inputs[i]).ints(input.layout).integer(input.updated_by.value_or(-1));
    }
    return job;
  }

  bool compile_together(std::span<const Packed> jobs) {
    const auto count = std::ranges::count(jobs, false, [](const Packed& each) { return each.mode.again; });
    Packer request;
    request.text("prepare").integer(count);
    for (const Packed& each : jobs) {
      if (!each.mode.again) request.then(each.job);
    }
    return ask(request, options().timeout + (count * Seconds(10))).ok();
  }

  Files script_for(const Claim& claim) {
    Mode mode = claim.mode;
    mode.stock = true;
    // What the compiler gives decides how simple a check will do.
    Outcome seen;
    if (claim.status == Outcome::Status::ok)
      seen = claim.seen != nullptr ? *claim.seen : run(claim.failing, claim.inputs, mode);
    const bool disputed =
        compare(claim.failing, claim.expected, seen.outputs).difference == Difference::disputed;

    Packer request;
    const std::string_view package = framework_.issue_form.package;
    request.text("reproduce").text(claim.title).text(package.empty() ? options().type : package);
    request.integer(static_cast<int>(claim.status))
        .integer(static_cast<int>(std::ceil(timeouts().full().count())));
    const Graph failing = with_carriers(claim.failing);
    const Tensors inputs = in_carriers(claim.inputs);
    request.then(job_of(failing, inputs, mode, {.listed = true})).integer(claim.passing != nullptr);
    if (claim.passing != nullptr)
      request.then(job_of(with_carriers(*claim.passing), inputs, mode, {.name = "passing", .listed = true}));
    request.integer(seen.changed_input).tensors(in_carriers(seen.outputs)).integer(claim.expected.size());
    for (std::size_t i = 0; i < claim.expected.size(); ++i)
      pack_bounds(request, claim.expected[i], failing.type(failing.outputs()[i].node), disputed);

    const Process::Reply reply = ask(request, Seconds(300));
    if (!reply.ok()) throw Error(reply.body);
    Unpacker answer(reply.body);
    Files files;
    for (const std::string& name : answer.texts()) files[name] = answer.text();
    return files;
  }

  /// The dtype, and for each element its centre, its radius and whether it is compared.
  static void pack_bounds(Packer& request, const Numbers& expected, const Type& type, bool with_disputed) {
    Tensor radii(Type{DType::f64, type.shape});
    Tensor compared(Type{DType::boolean, type.shape});
    for (std::int64_t i = 0; const Number& number : flat(expected)) {
      radii.set_real(i, number.radius());
      compared.set_integer(
          i++, trust_in_bounds(number) <= (with_disputed ? Trust::disputed : Trust::sure) ? 1 : 0);
    }
    request.integer(static_cast<int>(type.dtype));
    request.tensor(to_tensor(expected, is_float(type.dtype) ? DType::f64 : type.dtype))
        .tensor(radii)
        .tensor(compared);
  }

  Framework framework_;
  std::string python_;
  std::map<std::string, Outcome, std::less<>> prepared_;
};

}  // namespace isomer::detail
