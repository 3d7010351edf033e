#pragma once

// Keeps a job's corpus in a root, and reads what other jobs and earlier campaigns keep.

#include <algorithm>
#include <concepts>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "isomer/api/files.hpp"
#include "isomer/impl/search/corpus.hpp"
#include "isomer/impl/storage/root.hpp"
#include "isomer/impl/support/encodings.hpp"

namespace isomer::detail {

/// Null if the file is gone, as when the job that found it has found a better one since.
inline std::shared_ptr<const Graph> read_corpus_graph(const std::string& file, const OperatorSet& operators) {
  const std::optional<std::string> text = posix::contents(file);
  if (!text) return nullptr;
  try {
    Graph graph = graph_from_json(*text, operators);
    if (graph.outputs().empty()) throw Error("the graph has no output");
    return std::make_shared<const Graph>(std::move(graph));
  } catch (const Error& error) {
    throw Error(cat(file, ": ", error.what()));
  }
}

/// From a campaign's root, the results of a run, a folder of graphs, or one graph. A root's smallest graph
/// for each feature comes first.
inline std::vector<KeptGraph> read_corpus(const std::string& path, const OperatorSet& operators) {
  std::vector<std::pair<std::string, CorpusEntry>> files;
  if (!exists(path)) throw Error(cat("fuzz.corpus: '", path, "' does not exist"));
  const Root root(path);
  if (root.is_campaign()) {
    std::set<std::string> features;
    for (const std::string& part : root.part_names()) {
      const CampaignState state = root.read_part(part);
      for (const CorpusEntry& entry : state.search.corpus) {
        const bool is_smallest = features.insert(entry.feature).second;
        files.emplace(is_smallest ? files.begin() : files.end(), root.corpus_file(entry.graph), entry);
      }
    }
  } else if (exists(root / "graph.json")) {
    files.emplace_back(root / "graph.json", CorpusEntry{});
  } else if (exists(root / "summary.json")) {
    if (exists(root / "findings")) return read_corpus(root / "findings", operators);
  } else if (exists(root / ".")) {
    for (const std::string& name : names_in(path))
      files.emplace_back(root / (name.ends_with(".json") ? name : name + "/graph.json"), CorpusEntry{});
  } else {
    files.emplace_back(path, CorpusEntry{});
  }
  std::vector<KeptGraph> graphs;
  for (std::set<std::string> seen; const auto& [file, entry] : files) {
    if (auto graph = seen.insert(file).second ? read_corpus_graph(file, operators) : nullptr)
      graphs.push_back({entry, std::move(graph)});
  }
  if (graphs.empty()) throw Error(cat("fuzz.corpus: '", path, "' holds no graphs"));
  return graphs;
}

class CorpusFiles {
 public:
  CorpusFiles(Root root, const OperatorSet& operators) : root_(std::move(root)), operators_(&operators) {}

  Corpus load(const SearchState& state, std::uint64_t owner) {
    Corpus corpus(owner, from_base64(state.seen));
    read_into(corpus, state.corpus, true);
    written_ = graphs_in(state.corpus);
    return corpus;
  }

  /// `entries` are those of all the parts.
  void adopt(Corpus& corpus, const std::vector<CorpusEntry>& entries) {
    if (entries.empty()) return;
    std::set<std::string> listed;
    std::vector<CorpusEntry> news;
    for (const CorpusEntry& entry : entries) {
      const std::string key = entry.graph + entry.feature;
      if (listed.insert(key).second && !listed_.contains(key) && !written_.contains(entry.graph))
        news.push_back(entry);
    }
    listed_ = std::move(listed);
    read_into(corpus, news, false);
  }

  /// A graph's file comes before the part that lists it, and goes after the last that does.
  template <std::invocable WritePart>
  void save(const Corpus& corpus, SearchState& state, WritePart write_part) {
    state.corpus.clear();
    if (!corpus.pools().empty()) state.seen = to_base64(corpus.seen());
    for (const auto& [feature, pool] : corpus.pools()) {
      for (const KeptGraph& kept : pool) {
        if (!kept.is_own) continue;
        state.corpus.push_back(kept.entry);
        if (written_.insert(kept.entry.graph).second)
          root_.add_to_corpus(kept.entry.graph, to_json(*kept.graph));
      }
    }
    write_part();
    for (const std::string& name : std::exchange(written_, graphs_in(state.corpus))) {
      if (!written_.contains(name)) remove_tree(root_.corpus_file(name));
    }
  }

 private:
  void read_into(Corpus& corpus, const std::vector<CorpusEntry>& entries, bool is_own) const {
    std::map<std::string, std::shared_ptr<const Graph>> graphs;
    for (const CorpusEntry& entry : entries) {
      std::shared_ptr<const Graph>& graph = graphs[entry.graph];
      if (!graph) graph = read_corpus_graph(root_.corpus_file(entry.graph), *operators_);
      if (graph) corpus.keep({entry, graph, is_own});
    }
  }

  Root root_;
  const OperatorSet* operators_;
  std::set<std::string> written_;
  std::set<std::string> listed_;  ///< The entries that `adopt` saw last.
};

}  // namespace isomer::detail
