// The matchers of sum_rules() written by hand against the index, to show what the DSL costs.
#pragma once

#include "bench/saturation/language.hpp"

namespace bench::by_hand {

using namespace isomer::detail::core;

inline constexpr Word row_size = record::operands + 2;

inline bool is_fresh(const Search& search, const Word* row) {
  return search.all_fresh || (row[record::state] & record::fresh) != 0;
}

inline bool emit(Search& search, std::initializer_list<Word> match) {
  for (const Word word : match) *search.out++ = word;
  return search.out != search.out_end || search.flush(search);
}

inline void match_sum(Search& search) {
  const Group table = tables_of(search, &add).front();
  const Word* const rows = search.index->rows();
  for (const Word* row = rows + table.begin; row != rows + table.end; row += row_size) {
    const Word* const operands = row + record::operands;
    if (is_fresh(search, row) && !emit(search, {row[record::eclass], operands[0], operands[1]})) return;
  }
}

/// (x + y) + z for side 0, and x + (y + z) for side 1.
template <int Side>
void match_nested_sum(Search& search) {
  const Group table = tables_of(search, &add).front();
  const Word* const rows = search.index->rows();
  for (const Word* row = rows + table.begin; row != rows + table.end; row += row_size) {
    const Word root = row[record::eclass];
    const Word other = row[record::operands + 1 - Side];
    for (const Group& group : search.index->groups(row[record::operands + Side])) {
      if (group.op != &add) continue;
      const Word* const end = rows + (is_fresh(search, row) ? group.end : group.first_old);
      for (const Word* inner = rows + group.begin; inner != end; inner += row_size) {
        const Word left = inner[record::operands];
        const Word right = inner[record::operands + 1];
        if (!(Side == 0 ? emit(search, {root, left, right, other})
                        : emit(search, {root, other, left, right})))
          return;
      }
      break;
    }
  }
}

inline Rules sum_rules() {
  Rules rules = bench::sum_rules();
  rules[0].matcher.match = match_sum;
  rules[1].matcher.match = match_nested_sum<1>;
  rules[2].matcher.match = match_nested_sum<0>;
  return rules;
}

}  // namespace bench::by_hand
