// The matchers of sum_rules() written by hand against the index, to show what the DSL costs.
#pragma once

#include "bench/saturation/language.hpp"

namespace bench::by_hand {

namespace record = isomer::detail::core::record;
using isomer::detail::core::Group;
using isomer::detail::core::Rows;
using isomer::detail::core::Search;
using isomer::detail::core::Word;

inline constexpr Word row_size = record::operands + 2;

inline bool is_fresh(const Word* row) { return (row[record::state] & record::fresh) != 0; }

inline bool emit(Search& search, auto... match) {
  ((*search.out++ = match), ...);
  return search.out != search.out_end || search.flush(search);
}

inline bool match_sum(Search& search, bool all_fresh) {
  const Rows sums = table_rows(search, &add);
  for (const Word* row = sums.begin; row != sums.end; row += row_size) {
    const Word* const operands = row + record::operands;
    if ((all_fresh || is_fresh(row)) && !emit(search, row[record::eclass], operands[0], operands[1]))
      return false;
  }
  return true;
}

/// (x + y) + z for side 0, and x + (y + z) for side 1.
template <int Side>
bool match_nested_sum(Search& search, bool all_fresh) {
  const Rows sums = table_rows(search, &add);
  for (const Word* row = sums.begin; row != sums.end; row += row_size) {
    const Word root = row[record::eclass];
    const Word other = row[record::operands + 1 - Side];
    for (const Group& group : search.index->groups(row[record::operands + Side])) {
      if (group.op != &add) continue;
      const Rows nested = rows_of(*search.index, group, all_fresh || is_fresh(row));
      for (const Word* inner = nested.begin; inner != nested.end; inner += row_size) {
        const Word left = inner[record::operands];
        const Word right = inner[record::operands + 1];
        if (!(Side == 0 ? emit(search, root, left, right, other) : emit(search, root, other, left, right)))
          return false;
      }
      break;
    }
  }
  return true;
}

inline Rules sum_rules() {
  Rules rules = bench::sum_rules();
  rules[0].matcher.match = match_sum;
  rules[1].matcher.match = match_nested_sum<1>;
  rules[2].matcher.match = match_nested_sum<0>;
  return rules;
}

}  // namespace bench::by_hand
