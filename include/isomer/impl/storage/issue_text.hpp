#pragma once

// What every report.md has: the sections of the tracker's form, the script and the system.

#include <sys/utsname.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/api/version.hpp"
#include "isomer/impl/backends/registry.hpp"
#include "isomer/impl/support/csv.hpp"
#include "isomer/impl/support/posix.hpp"
#include "isomer/impl/support/words.hpp"
#include "isomer/impl/triage/cause.hpp"
#include "isomer/impl/triage/listed_bugs.hpp"

namespace isomer::detail {

/// The fence is longer than any run of backticks inside.
inline std::string fenced(std::string_view text, std::string_view language = "") {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return cat(fence, language, '\n', text, text.ends_with('\n') ? "" : "\n", fence, "\n\n");
}

/// The rest of the first line of a file that has `label`, without what sets it off.
inline std::string labelled_in(const std::string& path, std::string_view label) {
  const std::string text = posix::contents(path).value_or("");
  const std::size_t place = text.find(label);
  if (place == std::string::npos) return "unknown";
  const std::size_t start = std::min(text.find_first_not_of(" \t:=\"", place + label.size()), text.size());
  return text.substr(start, text.find_first_of("\"\n", start) - start);
}

inline std::string release_of(const CompilerIdentity& backend) {
  const std::string_view package = issue_form_of(backend).package;
  return one_line(
      cat(package.empty() ? backend.type : package, backend.version.empty() ? "" : " ", backend.version));
}

inline std::string system_text(const CompilerIdentity& backend) {
  utsname system{};
  ::uname(&system);
  // They decide which kernels a compiler takes.
  std::vector<std::string_view> vectors{"avx2", "avx512f", "avx512_bf16", "amx_tile"};
  const std::string flags = cat(' ', labelled_in("/proc/cpuinfo", "flags"), ' ');
  std::erase_if(vectors,
                [&](std::string_view flag) { return flags.find(cat(' ', flag, ' ')) == std::string::npos; });
  return cat("- ", release_of(backend), "\n- ", labelled_in("/etc/os-release", "PRETTY_NAME"), ", ",
             std::string_view(system.sysname), ' ', std::string_view(system.release), ", ",
             std::string_view(system.machine), "\n- ", labelled_in("/proc/cpuinfo", "model name"),
             vectors.empty() ? "" : ", with ", join(vectors), "\n\n");
}

/// With the files of the finding that it opens or imports.
inline std::string script_text(const std::string& script, const Files& files) {
  std::vector<std::string> needed;
  for (const auto& [name, contents] : files) {
    const bool is_imported =
        name.ends_with(".py") &&
        script.find(cat("\nimport ", name.substr(0, name.size() - 3), '\n')) != std::string::npos;
    if (is_imported || script.find(cat('"', name, '"')) != std::string::npos)
      needed.push_back(cat('`', name, '`'));
  }
  return cat("This script exits with status 1 while the bug shows.",
             needed.empty() ? "" : cat(" It needs ", join(needed), " beside it."), "\n\n",
             fenced(script, "python"));
}

struct IssueText {
  std::string description;
  std::string steps;
  std::string ending;
};

inline std::string issue_markdown(const Cause& cause, const CompilerIdentity& backend,
                                  const IssueText& text) {
  const IssueForm form = issue_form_of(backend);
  const auto section = [](std::string_view heading, const std::string& body) {
    return heading.empty() || body.empty() ? body : cat("### ", heading, "\n\n", body);
  };
  const std::string listed = listed_bug(cause.keys, cause.finding.pass, backend.type);
  return cat("# ", cause.finding.title, "\n\n",
             listed.empty() ? "" : cat("This looks like `", listed, "`, ", remark_on_listed(listed), "\n\n"),
             section(form.description, text.description), section(form.steps, text.steps),
             section(form.system, system_text(backend)), text.ending);
}

}  // namespace isomer::detail
