#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/api/reference_backend.hpp"
#include "isomer/impl/backends/embedded.hpp"
#include "isomer/impl/backends/isolate.hpp"
#include "isomer/impl/backends/registry.hpp"
#include "isomer/impl/backends/worker/python_compiler.hpp"
#include "isomer/impl/export/formats.hpp"
#include "isomer/impl/export/onnx/writer.hpp"

namespace isomer::detail {

inline constexpr auto frameworks = [] {
  auto sorted = embedded::frameworks;
  std::ranges::sort(sorted, {}, [](const Framework& each) { return std::pair(each.order, each.folder); });
  return sorted;
}();

std::string_view worker_file(std::string_view name) {
  for (const auto& [file, source] : embedded::worker_files) {
    if (file == name) return source;
  }
  throw Error(cat("workers have no file '", name, "'"));
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const Framework& framework : frameworks) {
    if (std::ranges::count(names, framework.type) == 0) names.emplace_back(framework.type);
  }
  names.emplace_back(ReferenceBackend::name());
  return names;
}

bool computes_gradients(std::string_view type) {
  const auto* const found = std::ranges::find(frameworks, type, &Framework::type);
  return found != frameworks.end() && found->gradients;
}

bool has_modes(std::string_view type) {
  return std::ranges::any_of(frameworks,
                             [&](const Framework& each) { return each.type == type && !each.modes.empty(); });
}

std::string default_model(std::string_view type) {
  const auto* const found = std::ranges::find(frameworks, type, &Framework::type);
  if (found != frameworks.end()) return std::string(found->format->name);
  if (type == ReferenceBackend::name() || type.ends_with(".py")) return std::string(onnx_format.name);
  throw Error(cat("there is no backend '", type, "'; the choices are ", join(backend_names()),
                  ", or the path of a driver (.py)"));
}

IssueForm issue_form_of(const CompilerIdentity& backend) {
  for (const Framework& framework : frameworks) {
    if (framework.type == backend.type && framework.format->name == backend.model)
      return framework.issue_form;
  }
  return {};
}

Seconds default_timeout(std::string_view type) {
  const auto* const found = std::ranges::find(frameworks, type, &Framework::type);
  return found != frameworks.end() ? found->timeout : usual_timeout;
}

std::unique_ptr<Compiler> make_compiler(const CompilerOptions& given) {
  CompilerOptions options = given;
  const std::string own_model = default_model(options.type);
  if (options.model.empty()) options.model = own_model;
  if (options.target != "cpu" && options.target != "cuda") {
    throw Error(cat("there is no target '", options.target, "'; the choices are cpu, cuda"));
  }
  if (options.type == ReferenceBackend::name()) {
    if (options.target != "cpu") throw Error("the reference backend runs on the target cpu only");
    options.model = find_format(options.model).name;
    return isolate(ReferenceBackend{}, options);
  }
  if (options.type.ends_with(".py")) {
    if (::access(options.type.c_str(), R_OK) != 0) posix::fail(cat("cannot read the driver ", options.type));
    return std::make_unique<PythonCompiler>(Framework{.format = &find_format(options.model)}, options);
  }
  std::vector<std::string_view> readable;
  for (const Framework& framework : frameworks) {
    if (framework.type != options.type) continue;
    readable.push_back(framework.format->name);
    if (framework.format->name != options.model) continue;
    if (framework.make != nullptr) return framework.make(framework, options);
    return std::make_unique<PythonCompiler>(framework, options);
  }
  throw Error(cat("the backend '", options.type, "' does not read the model type '", options.model,
                  "'; it reads ", join(readable)));
}

}  // namespace isomer::detail
