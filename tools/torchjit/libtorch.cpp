// The one file that includes LibTorch.

#include "libtorch.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_permuted.h>
#include <ATen/record_function.h>
#include <torch/csrc/jit/api/compilation_unit.h>
#include <torch/csrc/jit/frontend/resolver.h>
#include <torch/csrc/jit/passes/onednn_graph_fuser.h>
#include <torch/csrc/jit/runtime/interpreter.h>
#if __has_include(<torch/headeronly/version.h>)
#include <torch/headeronly/version.h>
#else
#include <torch/csrc/api/include/torch/version.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace isomer::detail::libtorch {
namespace {

namespace jit = torch::jit;

struct NamedType {
  std::string_view name;
  at::ScalarType type;
};

/// In the order of isomer::DType.
constexpr std::array<NamedType, 10> dtypes{{{"bool", at::kBool},
                                            {"uint8", at::kByte},
                                            {"int8", at::kChar},
                                            {"int16", at::kShort},
                                            {"int32", at::kInt},
                                            {"int64", at::kLong},
                                            {"float16", at::kHalf},
                                            {"bfloat16", at::kBFloat16},
                                            {"float32", at::kFloat},
                                            {"float64", at::kDouble}}};

at::DeviceType device = at::kCPU;
bool fused_kernel_ran = false;

/// ATen's operators, and the dtypes, which the C++ front end does not know by name.
struct Torch final : jit::BuiltinModule {
  Torch() : BuiltinModule("aten") {}

  jit::SugaredValuePtr attr(const jit::SourceRange& where, jit::GraphFunction& function,
                            const std::string& field) override {
    const auto* const dtype = std::ranges::find(dtypes, field, &NamedType::name);
    if (dtype == dtypes.end()) return BuiltinModule::attr(where, function, field);
    return std::make_shared<jit::SimpleValue>(function.graph()->insertConstant(dtype->type, where));
  }
};

struct Globals final : jit::Resolver {
  jit::SugaredValuePtr resolveValue(const std::string& name, jit::GraphFunction& /*function*/,
                                    const jit::SourceRange& /*where*/) override {
    return name == "torch" || name == "F" ? std::make_shared<Torch>() : nullptr;
  }
};

/// A fusion group in the optimised graph proves nothing, as its guard may send every run to the fall-back.
std::unique_ptr<at::ObserverContext> watch_for_fused_kernels(const at::RecordFunction& call) {
  const std::string_view name = call.name();
  if (name.starts_with("LlgaPartition") || name.starts_with("fused_")) fused_kernel_ran = true;
  return nullptr;
}

at::Tensor to_tensor(const Array& array) {
  const at::TensorOptions options(dtypes.at(static_cast<std::size_t>(array.dtype)).type);
  const at::Tensor values = at::empty(array.shape, options);
  std::ranges::copy(array.bytes, static_cast<char*>(values.data_ptr()));
  if (array.layout.empty()) return values.to(device);
  return at::empty_permuted(array.shape, array.layout, options.device(device)).copy_(values);
}

Array to_array(const at::Tensor& tensor) {
  const auto* const dtype = std::ranges::find(dtypes, tensor.scalar_type(), &NamedType::type);
  TORCH_CHECK(dtype != dtypes.end(), "an output has the dtype ", tensor.scalar_type(),
              ", which no graph has");
  const at::Tensor values = tensor.cpu().contiguous();
  return {static_cast<int>(dtype - dtypes.begin()), values.sizes().vec(),
          std::string(static_cast<const char*>(values.const_data_ptr()), values.nbytes())};
}

jit::GraphFunction& compile(jit::CompilationUnit& unit, const std::string& source) {
  try {
    return jit::toGraphFunction(
        *unit.define(std::nullopt, source, std::make_shared<Globals>(), nullptr).at(0));
  } catch (const jit::ErrorReport& refusal) {
    throw Refusal(refusal.what());
  }
}

Result run_once(jit::GraphFunction& function, const Task& task) {
  jit::Stack stack;
  for (const Array& argument : task.arguments) stack.emplace_back(to_tensor(argument));
  const jit::Stack arguments = stack;
  fused_kernel_ran = false;
  if (task.optimise) {
    function.run(stack);
  } else {
    jit::InterpreterState(jit::Code(function.graph(), "baseline")).run(stack);
  }
  Result result{.fused = fused_kernel_ran};
  for (const c10::IValue& output : stack.at(0).toTupleRef().elements())
    result.outputs.push_back(to_array(output.toTensor()));
  for (const c10::IValue& argument : arguments) result.arguments.push_back(to_array(argument.toTensor()));
  return result;
}

/// The interpreter puts a traceback before the cause.
std::string cause_of(const std::string& message) {
  constexpr std::string_view mark = "\nRuntimeError: ";
  const std::size_t at = message.find(mark);
  return at == std::string::npos ? message : message.substr(at + mark.size());
}

/// The fuser has no fallback for what oneDNN declines. A reorder is the fuser's own, so failing there is a
/// bug.
bool is_declined_by_onednn(std::string_view cause) {
  constexpr std::array openings{"could not add op", "could not set attribute", "could not append",
                                "could not create a primitive descriptor"};
  return std::ranges::any_of(openings, [&](const char* opening) { return cause.starts_with(opening); }) &&
         cause.find("reorder") == std::string_view::npos;
}

}  // namespace

std::string start(const std::string& target) {
  if (target == "cuda") {
    if (!at::hasCUDA())
      throw std::runtime_error(
          "the target cuda needs a GPU and a CUDA build of LibTorch, and LibTorch finds none");
    device = at::kCUDA;
    at::globalContext().setAllowTF32CuBLAS(false);
    at::globalContext().setUserEnabledCuDNN(false);  // It may choose Winograd or FFT convolutions.
  }
  // oneDNN's cache confuses the kernels of different graphs, so a result would depend on those before it.
  ::setenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0", 0);
  at::addThreadLocalCallback(at::RecordFunctionCallback(watch_for_fused_kernels));
  return TORCH_VERSION;
}

Result run(const Task& task) {
  // The executor profiles the first run and fuses for the second. The third finds the kernels compiled.
  constexpr int runs_before = 2;
  try {
    at::set_num_threads(task.threads);
    if (at::hasMKLDNN()) jit::RegisterLlgaFuseGraph::setEnabled(task.onednn);
    jit::CompilationUnit unit;
    jit::GraphFunction& function = compile(unit, task.source);
    for (int i = 0; task.optimise && i < runs_before; ++i) run_once(function, task);
    return run_once(function, task);
  } catch (const c10::Error& error) {
    const std::string cause = cause_of(error.what_without_backtrace());
    // An optimiser may have made the node that has no kernel, and that is a bug.
    if (!task.optimise && cause.find("not implemented for") != std::string::npos) throw Refusal(cause);
    throw std::runtime_error(cause);
  } catch (const Refusal&) {
    throw;
  } catch (const std::exception& error) {
    const std::string cause = cause_of(error.what());
    if (is_declined_by_onednn(cause)) throw Refusal(cause);
    throw std::runtime_error(cause);
  }
}

}  // namespace isomer::detail::libtorch
