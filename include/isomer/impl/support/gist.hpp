#pragma once

// A compiler's messages, made short or made comparable.

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace isomer::detail {

/// The start of a message in plain ASCII, with one space for each run of anything else.
inline std::string opening_of(std::string_view message) {
  constexpr std::size_t longest = 300;
  std::string line;
  for (const char letter : message) {
    if (line.size() == longest) return line + "...";
    if (letter > ' ' && letter <= '~') {
      line += letter;
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  return line;
}

/// Whether a word such as `v1`, `y0` or `f32` starts there: the name of a value, or a dtype.
inline bool starts_short_name(std::string_view line, std::size_t at) {
  const auto letter = [&](std::size_t i) {
    return static_cast<unsigned char>(i < line.size() ? line[i] : ' ');
  };
  return (at == 0 || std::isalnum(letter(at - 1)) == 0) && std::isdigit(letter(at + 1)) != 0;
}

/// A message without what changes from case to case: numbers, names, shapes, dtypes, later lines, and
/// how often a clause is repeated.
inline std::string gist_of(std::string_view message) {
  constexpr std::size_t longest = 240;
  std::string gist;
  char closer = 0;
  std::size_t clause = 0;  // Where the last one starts in the gist.
  const auto end_clause = [&] {
    if (gist.substr(0, clause).ends_with(gist.substr(clause))) gist.resize(clause);
    clause = gist.size();
  };
  message.remove_prefix(std::min(message.find_first_not_of('\n'), message.size()));
  const std::string_view line = message.substr(0, message.find('\n'));
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    const char next = i + 1 < line.size() ? line[i + 1] : ' ';
    // The names of nodes and values: (/Fusion/_token_0) and (v1).
    const bool opens_name =
        letter == '(' && (next == '/' || (i + 2 < line.size() && line[i + 2] >= '0' && line[i + 2] <= '9'));
    if (closer != 0) {
      if (letter == closer) closer = 0;
    } else if (letter == '\'' || letter == '"' || letter == '{' || opens_name) {
      closer = opens_name ? ')' : letter == '{' ? '}' : letter;
    } else if (letter == ';') {
      end_clause();
    } else if (std::isalpha(static_cast<unsigned char>(letter)) != 0 && !starts_short_name(line, i) &&
               gist.size() < longest) {
      gist += letter;
    }
  }
  end_clause();
  for (const std::string_view dtype :
       {"tensorbfloat", "tensorfloat", "tensordouble", "tensoruint", "tensorint", "tensorbool"}) {
    for (std::size_t at = gist.find(dtype); at != std::string::npos; at = gist.find(dtype))
      gist.erase(at, dtype.size());
  }
  return gist;
}

}  // namespace isomer::detail
