#pragma once

// The backends that settings can name.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/api/reference_backend.hpp"
#include "isomer/impl/backends/compiler.hpp"
#include "isomer/impl/backends/isolate.hpp"
#include "isomer/impl/backends/issue_form.hpp"
#include "isomer/impl/export/formats.hpp"

namespace isomer::detail {

ISOMER_DECL std::vector<std::string> backend_names();

ISOMER_DECL bool computes_gradients(std::string_view type);
ISOMER_DECL bool has_modes(std::string_view type);

ISOMER_DECL std::string default_model(std::string_view type);

ISOMER_DECL Seconds default_timeout(std::string_view type);

ISOMER_DECL IssueForm issue_form_of(const CompilerIdentity& backend);

/// The text of one of the Python modules that workers have.
ISOMER_DECL std::string_view worker_file(std::string_view name);

/// Starts nothing: the worker comes with the first `identity` or `run`.
ISOMER_DECL std::unique_ptr<Compiler> make_compiler(const CompilerOptions& given);

}  // namespace isomer::detail
