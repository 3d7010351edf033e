#pragma once

// The folder of a finding in a program.

#include <algorithm>
#include <span>
#include <sstream>
#include <string>

#include "isomer/impl/backends/registry.hpp"
#include "isomer/impl/storage/finding_files.hpp"
#include "isomer/impl/support/process.hpp"
#include "isomer/impl/triage/program_verdict.hpp"

namespace isomer::detail {

/// The copy of the program that a finding's folder holds; empty for the finding of a graph.
inline std::string program_in(const std::string& folder) {
  for (const char* name : {"/program.py", "/program.pt2"}) {
    if (exists(folder + name) && !exists(folder + "/graph.json")) return folder + name;
  }
  return {};
}

/// The first few, each after `bullet`.
inline std::string differences_text(const ProgramVerdict& verdict, std::string_view bullet) {
  constexpr std::size_t most = 10;
  const std::span all(verdict.differences);
  return join(all.first(std::min(all.size(), most)), "",
              [&](const ProgramDifference& each) { return cat(bullet, opening_of(each.text), '\n'); }) +
         (all.size() > most ? cat(bullet, "and ", all.size() - most, " more\n") : "");
}

inline std::string program_reproducer(const std::string& copy, const Origin& origin, bool gradients) {
  return cat(R"(#!/usr/bin/env python3
# Exits 1 while the bug shows, 0 when it does not, and 2 when it cannot run.
import os, sys, traceback
from pathlib import Path
from types import SimpleNamespace

sys.excepthook = lambda *error: (sys.stdout.flush(), traceback.print_exception(*error), os._exit(2))

from )",
             kind_of_programs(origin.backend).judge, R"( import check

settings = SimpleNamespace(disabled_passes=[], modes=)",
             dump_json(encode(origin.modes), -1), ", dynamic=", origin.dynamic ? "True" : "False",
             ", threaded=", origin.threaded ? "True" : "False",
             ")\nverdict = check(Path(__file__).absolute().with_name(\"", copy, "\"), ",
             gradients ? "True" : "False", R"(, settings)
for difference in verdict.differences:
    print(difference["text"])
sys.exit(1 if verdict.differences else 0)
)");
}

/// `program` is the name and the contents of its copy.
inline Files program_finding_files(const Files::value_type& program, const Cause& cause,
                                   const ProgramVerdict& verdict, const Origin& origin, bool gradients) {
  const Finding& finding = cause.finding;
  const std::string& copy = program.first;
  Files files{program, {"repro.py", program_reproducer(copy, origin, gradients)}};
  const ProgramKind kind = kind_of_programs(origin.backend);
  std::istringstream modules(cat(kind.judge, ' ', kind.modules));
  for (std::string name; modules >> name;) files[name + ".py"] = worker_file(name + ".py");
  const std::string description =
      cat("With ", kind.framework, ' ', origin.backend.version, ", `", kind.compile,
          "(model)` differs from `model`:\n\n",
          fenced(finding.message.empty() ? differences_text(verdict, "") : finding.message),
          origin.dynamic ? "It was compiled with `dynamic=True`.\n\n" : "",
          origin.threaded ? "It ran on three threads.\n\n" : "",
          origin.modes.empty() ? "" : cat("Its modes: ", join(origin.modes), ".\n\n"),
          finding.pass.empty() ? "" : cat("Switching off `", finding.pass, "` cures it.\n\n"));
  const std::string steps =
      !verdict.script.empty()
          ? script_text(verdict.script, {})
          : cat("`repro.py` exits with status 1 while the bug shows. It needs `", copy,
                "` and the `isomer_*.py` files beside it, and whatever the program reads or imports.\n\n",
                copy.ends_with(".py") ? fenced(printable(files[copy]), "python") : "");
  if (!verdict.script.empty()) files["short.py"] = verdict.script;
  files["report.md"] = issue_markdown(
      cause, origin.backend,
      {description, steps, cat("Found by Isomer ", version, " with:\n\n", fenced(origin.command, "sh"))});
  Json record = finding_record(cause, origin);
  record["symptom"] = opening_of(verdict.worst().text);
  files["finding.json"] = dump_json(record, 1) + '\n';
  return files;
}

}  // namespace isomer::detail
