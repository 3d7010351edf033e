#pragma once

#include <memory>
#include <string>
#include <utility>

#include "isomer/impl/backends/isolate.hpp"
#include "isomer/impl/backends/worker/worker_compiler.hpp"

namespace isomer::detail {

class ForkedCompiler final : public WorkerCompiler {
 public:
  ForkedCompiler(std::unique_ptr<ErasedBackend> backend, const CompilerOptions& options)
      : WorkerCompiler(options, {.type = backend->name(), .model = options.model}, 100'000),
        backend_(std::move(backend)) {}

 private:
  Outcome run_once(const Graph& graph, const Tensors& inputs, const Mode& mode) override {
    check_inputs(graph, inputs);
    restart_if_due();
    return ask_to_run(Packer().integer(mode.optimise).graph(graph).tensors(inputs), mode);
  }

  DTypes usual_dtypes() const override {
    return backend_->name() == "reference" ? every_dtype : common_dtypes;
  }
  bool can_lower(const Call& call) const override { return backend_->supports(call); }
  std::string declared_profile() override { return backend_->profile(); }

  void serve(int channel, const std::string& scratch) override {
    ::setenv("TMPDIR", scratch.c_str(), 1);
    for (bool greeted = false;; greeted = true) {
      const std::optional<std::string> request = receive_frame(channel);
      if (!request) return;
      Packer reply;
      if (greeted) {
        reply.outcome(answer(Unpacker(*request))).integer(0).texts(backend_->fired());
      } else {
        reply.text(backend_->version()).texts({});
        if (const auto known = backend_->known_passes()) reply.text("").texts(*known);
      }
      if (!posix::write_all(channel, framed(reply.bytes()))) return;
    }
  }

  Outcome answer(Unpacker request) {
    const bool optimise = request.integer() != 0;
    const Graph graph = request.graph();
    const Tensors inputs = request.tensors();
    try {
      return {.outputs = backend_->run(graph, inputs, optimise)};
    } catch (const Unsupported& refusal) {
      return {.status = Outcome::Status::unsupported, .message = refusal.what()};
    } catch (const std::exception& error) {
      return {.status = Outcome::Status::error, .message = error.what()};
    }
  }

  std::unique_ptr<ErasedBackend> backend_;
};

std::unique_ptr<Compiler> isolate_erased(const ErasedBackend& backend, const CompilerOptions& options) {
  return std::make_unique<ForkedCompiler>(backend.copy(), options);
}

}  // namespace isomer::detail
