#pragma once

// report.html: one file that needs nothing else, made from summary.json and the findings' folders.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isomer/impl/report/depth_plot.hpp"
#include "isomer/impl/report/document.hpp"
#include "isomer/impl/report/findings.hpp"
#include "isomer/impl/report/page.hpp"
#include "isomer/impl/storage/own_files.hpp"

namespace isomer::detail {
namespace page {

struct TimeUnit {
  double seconds;
  const char* name;
};

inline TimeUnit unit_for(double seconds) {
  return seconds >= 7200 ? TimeUnit{3600, " h"} : seconds >= 180 ? TimeUnit{60, " min"} : TimeUnit{1, " s"};
}

/// 1, 2 or 5 times a power of ten, at least 1, such that at most five steps cover `range`.
inline double tick_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(std::max(range / 5, 1.0))));
  return power * (range <= 5 * power ? 1 : range <= 10 * power ? 2 : range <= 25 * power ? 5 : 10);
}

/// One count against time: in steps for findings, which come one at a time.
inline Html chart(const std::vector<Moment>& timeline, std::int64_t Moment::* count,
                  std::string_view caption) {
  constexpr double left = 64;
  constexpr double right = 520;
  constexpr double top = 10;
  constexpr double bottom = 150;
  const bool in_steps = count == &Moment::findings;
  double longest = 1e-3;
  double most = 1;
  for (const Moment& moment : timeline)
    longest = std::max(longest, moment.seconds), most = std::max(most, static_cast<double>(moment.*count));
  const double step = tick_step(most);
  const double ceiling = std::ceil(most / step) * step;
  const auto x_of = [&](double seconds) { return left + (seconds / longest * (right - left)); };
  const auto y_of = [&](double value) { return bottom - (value / ceiling * (bottom - top)); };
  Html axes;
  for (int tick = 0; tick * step <= ceiling; ++tick) {
    const double y = y_of(tick * step);
    axes += html(R"(<line x1="{}" x2="{}" y1="{}" y2="{}"/><text x="{}" y="{}" text-anchor="end">{}</text>)",
                 {left, right, y, y, left - 8, y + 4, grouped(truncate(tick * step))});
  }
  const TimeUnit unit = unit_for(longest);
  const double time_step = tick_step(longest / unit.seconds);
  for (int tick = 0; tick * time_step * unit.seconds <= longest; ++tick) {
    axes += html(R"(<text x="{}" y="{}" text-anchor="middle">{}{}</text>)",
                 {x_of(tick * time_step * unit.seconds), bottom + 18, tick * time_step, unit.name});
  }
  Html curve = html("M{} {}", {left, bottom});
  for (const Moment& moment : timeline)
    curve += html(in_steps ? "H{}V{}" : "L{} {}",
                  {x_of(moment.seconds), y_of(static_cast<double>(moment.*count))});
  return html(
      R"(<figure class="card"><figcaption>{}</figcaption><svg class="chart {}" role="img" aria-label="{} over time" )"
      R"(viewBox="0 0 540 174">{}<path class="area" d="{}V{}z"/><path class="curve" d="{}"/></svg></figure>)",
      {caption, in_steps ? "bad" : "cases", caption, axes, curve, bottom, curve});
}

/// The unused show even while the list is closed. Bars are logarithmic, as uses range over several powers of
/// ten.
inline Html uses(const Histogram& histogram, std::string_view heading, bool is_open, bool of_passes = false) {
  if (histogram.empty()) return {};
  double most = 1;
  for (const auto& [name, count] : histogram) most = std::max(most, static_cast<double>(count));
  Html unused;
  Html used;
  std::int64_t used_count = 0;
  for (const auto& [name, count] : histogram) {
    if (count <= 0) {
      unused += html(R"(<li class="unused">{} <span>{}</span></li>)", {name, of_passes ? "never" : "unused"});
      continue;
    }
    ++used_count;
    const double share = std::round(100 * std::log1p(static_cast<double>(count)) / std::log1p(most));
    used += html(R"(<li style="--share:{}%">{} <span>{}</span></li>)", {share, name, grouped(count)});
  }
  const Html missed = unused.markup.empty() ? Html{} : html(R"(<ul class="uses">{}</ul>)", {unused});
  return html(R"(<div class="card"><details{}><summary><b>{}</b> <small>{} of {} {}</small></summary>)"
              R"(<ul class="uses">{}</ul></details>{}</div>)",
              {is_open ? " open" : "", heading, used_count, std::int64_t{std::ssize(histogram)},
               of_passes ? "fired" : "used", used, missed});
}

inline Html coverage_section(Coverage coverage) {
  for (const DType dtype : all_dtypes) coverage.dtypes.try_emplace(to_string(dtype));
  return html(
      R"(<h2 id="coverage">Coverage <small>Uses in the graphs that ran; bars are logarithmic.</small></h2>{}{}{}{})",
      {uses(coverage.dtypes, "Dtypes", true), uses(coverage.operators, "Operators", false),
       uses(coverage.rules, "Rules", false),
       coverage.aten_operators.empty() ? Html{}
                                       : uses(coverage.aten_operators, "Operators in programs", false)});
}

inline Html passes_section(const CampaignState& state) {
  if (state.passes.empty() && state.pass_details.empty()) return {};
  return html(
      R"(<h2 id="passes">What the compiler did <small>The graphs on which each fired.</small></h2>{}{})",
      {uses(state.passes, "Passes", true, true), uses(state.pass_details, "Details", false, true)});
}

inline Html messages_card(std::string_view heading, const std::vector<BackendMessage>& messages,
                          bool is_open) {
  if (messages.empty()) return {};
  Html items;
  for (const BackendMessage& message : messages) {
    items += html(R"(<li><pre class="wrap">{}</pre><small>{}</small> <code>{}</code></li>)",
                  {message.text, consequences_of(message, message.ruled_out.size()), message.command});
  }
  return html(
      R"(<div class="card"><details{}><summary><b>{}</b> <small>{}</small></summary><ul>{}</ul></details></div>)",
      {is_open ? " open" : "", heading, counted(std::ssize(messages), "message"), items});
}

inline Html untested_section(const CampaignState& state) {
  if (state.faults.empty() && state.refusals.empty()) return {};
  return html(R"(<h2 id="untested">Not tested</h2>{}{})",
              {messages_card(faults_heading, state.faults, true),
               messages_card(refusals_heading, state.refusals, false)});
}

inline Html tiles(const CampaignState& state, const std::vector<Finding>& findings) {
  const Report report = report_of(state);
  const std::int64_t counting = std::ranges::count_if(findings, &Finding::counts);
  Html row;
  const auto tile = [&](std::string_view label, const std::string& value, std::string_view look = "") {
    row += html(R"(<div><dt>{}</dt><dd class="{}">{}</dd></div>)", {label, look, value});
  };
  tile("New findings", grouped(counting), counting > 0 ? "bad" : "good");
  tile("Cases", grouped(report.cases));
  tile("Pairs", grouped(report.pairs));
  tile("Graphs compiled", grouped(report.graphs_compiled));
  tile("Outputs checked", cat(std::floor(report.elements_checked * 1000) / 10, '%'));
  tile("Unsupported", grouped(report.unsupported));
  tile("Self-errors", grouped(report.self_errors), report.self_errors > 0 ? "bad" : "");
  return html(R"(<dl class="tiles">{}</dl>)", {row});
}

inline Html model_section(const ModelRecord& model) {
  Html section = html(R"(<h2 id="model">Model <small>{}</small></h2><pre class="wrap">{}</pre>)",
                      {model.path, join(model.verdicts, "\n")});
  if (model.pieces.empty()) return section;
  section += html("<p></p>{}", {depth_plot(model.pieces, model.operators,
                                           "The largest error of each piece (a dot) and what was allowed "
                                           "there (a dash), at the number of its last "
                                           "operator. Red pieces failed. Where there is no dot, the pieces "
                                           "repeat earlier ones or were not checked.")});
  return section;
}

inline Html whole(const Root& root) {
  const std::string file = root / "summary.json";
  const std::vector<Finding> findings = findings_in(root);
  const Json summary = json_file(file);
  auto state = decoded<CampaignState>(summary, file);
  state.counts = decoded<Counts>(summary, file);
  const std::string backend = state.backend.type + ' ' + state.backend.version;
  const bool has_progress = state.timeline.size() > 1;
  Html body = html(
      R"(<header><div><small>Isomer report</small><h1>{}</h1></div><nav><a href="#findings">Findings</a>{})"
      R"(<a href="#coverage">Coverage</a></nav></header><main>{}{}{})",
      {backend, html(has_progress ? R"(<a href="#progress">Progress</a>)" : ""), tiles(state, findings),
       summary.contains("model") ? model_section(decoded<ModelRecord>(summary.at("model"), file)) : Html{},
       findings_section(findings, root)});
  body += untested_section(state);
  if (has_progress) {
    body += html(R"(<h2 id="progress">Progress</h2><div class="pair">{}{}</div>)",
                 {chart(state.timeline, &Moment::cases, "Cases"),
                  chart(state.timeline, &Moment::findings, "Findings, disputed and imprecise ones aside")});
  }
  body += passes_section(state);
  body += coverage_section(std::move(state.coverage));
  return document(backend, body);
}

}  // namespace page

void write_report_page(const Root& root) {
  check_is_replaceable(root.path(), "report.html");
  write_file(root / "report.html", page::whole(root).markup);
}

}  // namespace isomer::detail
