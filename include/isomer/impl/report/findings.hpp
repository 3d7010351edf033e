#pragma once

// The findings' part of report.html, from their folders.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isomer/impl/report/graph_picture.hpp"
#include "isomer/impl/storage/finding_files.hpp"
#include "isomer/impl/storage/program_files.hpp"
#include "isomer/impl/storage/root.hpp"
#include "isomer/impl/support/sorting.hpp"
#include "isomer/impl/triage/listed_bugs.hpp"

namespace isomer::detail::page {

inline Json json_file(const std::string& path) { return parse_json(read_file(path), path); }

inline std::string text_at(const Json& object, const char* key) {
  return object.contains(key) ? object.at(key).get<std::string>() : "";
}

inline bool flag_at(const Json& object, const char* key) {
  return object.contains(key) && object.at(key).get<bool>();
}

inline const Json& list_at(const Json& object, const char* key) {
  static const Json none = Json::array();
  return object.contains(key) ? graph_file::read_list(object.at(key)) : none;
}

/// A parser drops the first newline in a `pre`, so that one is ours.
inline Html snippet(std::string_view text, std::string_view look) {
  return html(
      "<div class=\"snippet\"><button hidden>Copy</button><pre class=\"{}\" tabindex=\"0\">\n{}</pre></div>",
      {look, text});
}

/// A file behind a heading that opens it, unless it is too long for a page.
inline Html file_snippet(const std::string& folder, const char* name, std::string_view purpose,
                         std::string_view look) {
  constexpr std::uint64_t longest = 100'000;
  const std::string path = folder + '/' + name;
  if (!exists(path)) return {};
  const std::string text = read_file(path, 0, longest + 1);
  return html("<details><summary>{} <small>{}</small></summary>{}</details>",
              {name, purpose,
               text.size() > longest ? html("<p>It is too long to show; see the finding's folder.</p>")
                                     : snippet(text, look)});
}

inline Html evidence(const Finding& finding, const Json& record) {
  Html items;
  const auto note = [&](bool applies, const Html& sentence) {
    items += applies ? html("<li>{}</li>", {sentence}) : Html{};
  };
  note(!text_at(record, "listed").empty(),
       html("It looks like <code>{}</code>, {}",
            {text_at(record, "listed"), remark_on_listed(text_at(record, "listed"))}));
  note(!finding.suspect.empty(),
       html(R"(The suspect is <code class="bad">{}</code>, marked in the graph.)", {finding.suspect}));
  note(!finding.pass.empty(), html("Switching off <code>{}</code> cures it.", {finding.pass}));
  note(flag_at(record, "optimise") && !finding.flaky,
       html(flag_at(record, "baseline_fails") ? "It also fails with optimisation off."
                                              : "It passes with optimisation off."));
  note(flag_at(record, "hides_when_exposed"),
       html("Exposing the intermediates hides it, which points to a fusion."));
  note(finding.variant_only_hits > 0,
       html("In {} of {}, the original graph passed and only a variant failed.",
            {finding.variant_only_hits, counted(finding.hits, "hit")}));
  Html nodes;
  for (const Json& node : list_at(record, "model_nodes"))
    nodes += html("<li><code>{}</code> {}</li>", {text_at(node, "name"), text_at(node, "kind")});
  note(!nodes.markup.empty(), html("It comes from these nodes of the model:<ul>{}</ul>", {nodes}));
  return html("<ul>{}</ul>", {items});
}

inline Html differences(const Json& record) {
  Html rows;
  for (const Json& row : list_at(record, "differences")) {
    Html cells;
    for (const Json& cell : row) cells += html("<td>{}</td>", {cell.get<std::string>()});
    rows += html("<tr>{}</tr>", {cells});
  }
  if (rows.markup.empty()) return {};
  return html(
      R"(<h3>Expected against actual</h3><div class="scroll"><table><tr><th>Index</th><th>Expected</th>)"
      "<th>Rounding allows</th><th>Actual</th></tr>{}</table></div>",
      {rows});
}

inline Html rule_chain(const Json& rules, std::string_view heading) {
  Html chain;
  for (const Json& rule : rules)
    chain +=
        html(chain.markup.empty() ? "<code>{}</code>" : " &rarr; <code>{}</code>", {rule.get<std::string>()});
  return rules.empty() ? Html{} : html("<h3>{}</h3><p>{}</p>", {heading, chain});
}

inline Html finding_body(const Finding& finding, const std::string& folder) {
  const Json record = json_file(folder + "/finding.json");
  check_format(record, finding_format, "finding.json");
  if (!program_in(folder).empty()) {
    return html("<p><b>Symptom:</b> {}.</p>{}{}{}",
                {text_at(record, "symptom"), evidence(finding, record),
                 file_snippet(folder, "program.py", "as it was given", "script"),
                 file_snippet(folder, "report.md", "ready for the compiler's tracker", "wrap")});
  }
  std::optional<std::size_t> suspect;
  if (record.contains("suspect_node")) suspect = record.at("suspect_node").get<std::uint64_t>();
  const bool has_twin = exists(folder + "/passing.json");
  picture::Boxes failing = picture::boxes_of(json_file(folder + "/graph.json"));
  picture::Boxes passing =
      has_twin ? picture::boxes_of(json_file(folder + "/passing.json")) : picture::Boxes{};
  if (has_twin) picture::mark_unshared(failing, passing), picture::mark_unshared(passing, failing);
  Html body =
      html(R"(<p><b>Symptom:</b> {}.</p>{}<div class="pair">{}{}</div>)",
           {text_at(record, "symptom"), evidence(finding, record), picture::figure(failing, "fails", suspect),
            has_twin ? picture::figure(passing, "passes", {}) : Html{}});
  if (has_twin)
    body +=
        html(R"(<p class="soft">Red is the suspect; amber operators have no like in the other graph.</p>)");
  body += differences(record);
  if (!finding.message.empty()) body += html("<h3>Message</h3>{}", {snippet(finding.message, "wrap")});
  body += rule_chain(list_at(record, "passing_rules"), "Rules between the two graphs");
  body += rule_chain(list_at(record, "rules"), "Rules that made the failing variant");
  if (const std::string command = text_at(record, "command"); !command.empty())
    body += html("<h3>The command that regenerates the case</h3>{}", {snippet(command, "wrap command")});
  body +=
      file_snippet(folder, "repro.py",
                   "exits with status 1 while the bug shows; run it beside the finding's files", "script");
  body += file_snippet(folder, "report.md", "ready for the compiler's tracker", "wrap");
  return body;
}

/// A finding whose folder is lost or damaged keeps its entry.
inline Html finding_entry(const Finding& finding, const Root& root, bool is_open) {
  // Only the last part of the path is used, so a summary cannot bring in files from elsewhere.
  const std::string name = finding.dir.substr(finding.dir.rfind('/') + 1);
  Html body;
  try {
    if (name.empty() || name.starts_with('.')) throw Error("the summary names no folder");
    body = finding_body(finding, root / ("findings/" + name));
  } catch (const Error& error) {
    body = html(R"(<p class="bad">Its files cannot be shown: {}</p>)", {error.what()});
  } catch (const Json::exception& error) {
    body = html(R"(<p class="bad">Its files are damaged: {}</p>)", {cause_of(error)});
  }
  Html tags = html(R"(<span class="tag {}">{}</span> )", {finding.muted            ? "quiet"
                                                          : is_minor(finding.kind) ? "doubt"
                                                                                   : "",
                                                          finding.kind});
  if (finding.flaky) tags += html(R"(<span class="tag doubt">flaky</span> )");
  if (finding.unreduced) tags += html(R"(<span class="tag doubt">unreduced</span> )");
  if (finding.muted) tags += html(R"(<span class="tag quiet">muted</span> )");
  return html(
      R"(<details class="finding" id="{}" data-words="{} {}"{}><summary>{}<b>{}</b> <small>{}{}</small></summary>)"
      R"(<div>{}<p class="soft">Folder: <code>findings/{}</code></p></div></details>)"
      "\n",
      {name, name, join(finding.ops, " "), is_open ? " open" : "", tags, finding.title,
       finding.pass.empty() ? Html{} : html("{} &middot; ", {finding.pass}), counted(finding.hits, "hit"),
       body, name});
}

struct Group {
  std::string_view id;
  std::string_view heading;
  std::string_view meaning;
};

inline constexpr std::array<Group, 5> groups{{
    {"confirmed", "", ""},
    {"flaky", "Flaky", "These count, but did not show on every run."},
    {"disputed", "Disputed",
     "These need signed overflow, NaN or infinity, so maintainers may not count them as bugs."},
    {"imprecise", "Imprecise",
     "Outside the strict bounds, but no worse than the kernels of some built-in backend."},
    {"muted", "Muted", "Known already, or ruled out by a filter."},
}};

inline std::string_view group_of(const Finding& finding) {
  if (finding.muted) return "muted";
  return !finding.counts() ? std::string_view(finding.kind) : finding.flaky ? "flaky" : "confirmed";
}

/// New bugs before listed ones, and among each, wrong results first.
inline std::vector<Finding> by_interest(std::vector<Finding> findings, const Root& root) {
  sort_by_rank(findings, [&](const Finding& finding) {
    const Json record =
        Json::parse(posix::contents(root.folder_of(finding) + "/finding.json").value_or(""), nullptr, false);
    const bool is_listed = record.contains("listed") && record["listed"] != Json("");
    return (is_listed ? 2 : 0) + (finding.kind == "wrong-result" ? 0 : 1);
  });
  return findings;
}

inline Html findings_section(const std::vector<Finding>& as_found, const Root& root) {
  constexpr std::size_t few = 5;
  const std::vector<Finding> findings = by_interest(as_found, root);
  Html section = html(R"(<h2 id="findings">Findings</h2>)");
  if (findings.size() > few)
    section += html(
        R"(<input id="filter" type="search" hidden aria-label="Filter the findings" )"
        R"(placeholder="Filter by operator, dtype, kind or pass"><p id="no-match" hidden>No finding matches.</p>)");
  if (std::ranges::none_of(findings, &Finding::counts))
    section += html(R"(<p class="card good">{}</p>)",
                    {findings.empty() ? "No findings." : "No finding that counts."});
  bool is_first = true;
  for (const Group& group : groups) {
    Html entries;
    for (const Finding& finding : findings) {
      if (group_of(finding) != group.id) continue;
      entries += finding_entry(finding, root, is_first && finding.counts());
      is_first = false;
    }
    if (entries.markup.empty()) continue;
    const Html heading = group.heading.empty()
                             ? Html{}
                             : html("<h3>{} <small>{}</small></h3>", {group.heading, group.meaning});
    section += html(R"(<section class="group" id="{}">{}{}</section>)", {group.id, heading, entries});
  }
  return section;
}

}  // namespace isomer::detail::page
