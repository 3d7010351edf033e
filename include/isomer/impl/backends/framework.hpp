#pragma once

// What a backend's folder declares, in its backend.hpp. tools/amalgamate lists the folders in embedded.hpp.

#include <memory>
#include <span>
#include <string_view>

#include "isomer/impl/backends/compiler.hpp"
#include "isomer/impl/backends/issue_form.hpp"
#include "isomer/impl/export/format.hpp"

namespace isomer::detail {

struct ModeShare {
  std::string_view name;
  double share;  ///< Of generated graphs, or of those with the mode `among`.
  std::string_view among = {};
  bool (*fits)(const Graph&) = nullptr;  ///< If it is not for every graph.
};

/// One compiler, reading one format.
struct Framework {
  std::string_view type;
  /// Its place in lists, lowest first. Of several frameworks of one type, the first is the default.
  int order = 100;
  const Format* format;
  std::string_view packages;  ///< What to give pip.
  IssueForm issue_form = {};
  Profile profile = {};       ///< Where its kernels miss the strict bounds.
  Profile cuda_profile = {};  ///< What the target cuda adds to that.
  DTypes dtypes = common_dtypes;
  double share_of_middling = 0.03;  ///< See `Compiler::share_of_middling`.
  bool slow = false;
  int reruns = 0;                 ///< Above 0, the driver heeds `settings.again`.
  int batch_size = 1;             ///< Above 1, the driver has `compile_many`.
  bool dynamic_shapes = false;    ///< The driver heeds `settings.dynamic`.
  bool threads = false;           ///< The driver heeds `settings.threaded`.
  bool probed = false;            ///< Its baseline is quick, and dtypes decide nearly all that it refuses.
  bool gradients = false;         ///< The driver compiles models that differentiate themselves.
  bool programs = false;          ///< The driver has `PROGRAM_TASKS`.
  double share_of_programs = 0;   ///< Of a default campaign's cases. Above 0, those tasks generate programs.
  bool exports_programs = false;  ///< Those tasks turn a program into a graph.
  std::span<const ModeShare> modes = {};  ///< Those that `settings.modes` may hold.
  std::size_t cheap_modes = 0;            ///< So many of the first take no longer than the usual way.
  /// TVM can take 100 s over symbolic sizes, and finish.
  Seconds timeout = slow ? 5 * usual_timeout : usual_timeout;
  /// The pass that is not meant for this graph, if there is one.
  std::string_view (*unfit_pass)(const Graph&) = nullptr;
  std::string_view quantised_caveat = {};  ///< See `Compiler::caveat`.
  /// For a backend that does more than run its driver in Python.
  std::unique_ptr<Compiler> (*make)(const Framework&, const CompilerOptions&) = nullptr;

  std::string_view folder;  ///< Its environment has the same name.
  std::string_view driver;  ///< The text of driver.py; empty for a file that the user names.

  constexpr Framework in_folder(std::string_view name, std::string_view driver_text) const {
    Framework placed = *this;
    placed.folder = name;
    placed.driver = driver_text;
    return placed;
  }
};

}  // namespace isomer::detail
