#pragma once

// isomer fuzz, merge and report.

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <string>

#include "isomer/cli/invocation.hpp"
#include "isomer/fuzz/campaign.hpp"
#include "isomer/fuzz/report_page.hpp"

namespace isomer::detail {

inline int exit_status(const Report& report, const Settings& settings) {
  return settings.bug_presence == "crash" && report.has_new_bugs() ? 1 : 0;
}

/// The first Ctrl-C ends a campaign cleanly, and a second at once. Other commands have nothing to save.
inline void stop_cleanly_on_signals() {
  for (const int stop : {SIGINT, SIGTERM}) {
    std::signal(stop, [](int number) {
      stop_requested = true;
      if (number == SIGINT) std::signal(number, SIG_DFL);
    });
  }
}

inline int fuzz_command(Invocation& call) {
  stop_cleanly_on_signals();
  const std::string root = required(call.settings.root, "fuzz.root", "the folder for the campaign");
  const bool is_terminal = ::isatty(STDERR_FILENO) != 0;
  constexpr std::string_view clear_line = "\r\033[K";
  ShowProgress show;
  if (is_terminal) {
    print("Starting the backend...", stderr);
    show = [&](const Report& report, Seconds elapsed) {
      print(cat(clear_line, std::floor(elapsed.count()), " s: ", headline(report)), stderr);
    };
  }
  const auto clear = [&] { print(is_terminal ? clear_line : "", stderr); };
  try {
    const Report report = run_campaign(call.settings, call.toolkit, show);
    clear();
    write_report_page(Root(root));
    print(cat(summary_text(report, root), "\nAll of it is in ", Root(root) / "summary.json",
              " and report.html", stop_requested ? ". The same command resumes it" : "", ".\n"));
    return exit_status(report, call.settings);
  } catch (...) {
    clear();
    throw;
  }
}

inline int merge_command(Invocation& call) {
  const Root merged(required(call.settings.root, "fuzz.root", "the folder for the merged campaign"));
  merged.check_is_free();
  const std::string first = merged.is_campaign() ? merged.path() : call.operands.front();
  Settings settings = Root(first).recorded_settings();
  for (const std::string& path : call.operands) {
    const Root other(path);
    const std::string backend = other.recorded_settings().backend;
    if (backend != settings.backend)
      throw Error(cat("'", path, "' tested ", backend, " and '", first, "' ", settings.backend,
                      "; they cannot be merged"));
    for (const std::string& name : other.part_names()) other.read_part(name);
  }
  merged.open(settings);
  for (const std::string& path : call.operands) merged.absorb(Root(path));
  const Report report = report_of(merged.summarise());
  write_report_page(merged);
  print(summary_text(report, merged.path()));
  return exit_status(report, call.settings);
}

inline int report_command(Invocation& call) {
  const Root root(call.operands.front());
  if (!exists(root / "summary.json"))
    throw Error(
        cat("'", root.path(), "' has no summary.json; name a campaign's root, or the cmp.save of run"));
  write_report_page(root);
  print(cat("Wrote ", root / "report.html", ".\n"));
  return 0;
}

}  // namespace isomer::detail
