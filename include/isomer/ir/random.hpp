#pragma once

#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <string_view>
#include <utility>

namespace isomer {
namespace detail {

/// SplitMix64's finaliser over two words: the one hash behind seeds, fingerprints and tables.
constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  std::uint64_t bits = (state * 0x9e3779b97f4a7c15U) + word + 0x632be59bd9b4e019U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

constexpr std::uint64_t mix(std::uint64_t state, std::string_view text) {
  for (const char byte : text) state = (state ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return mix(state, text.size());
}

}  // namespace detail

/// Random choices that are the same on every platform, which those of <random> are not. C++ leaves the
/// order of function arguments open, so draw at most once in any one argument list.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(detail::mix(seed, 0)) {}

  constexpr std::uint64_t bits() { return detail::mix(++state_, 0); }

  /// From 0 to `count` - 1.
  constexpr std::int64_t below(std::integral auto count) {
    return static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(count));
  }

  /// Both ends included.
  constexpr std::int64_t between(std::int64_t low, std::int64_t high) { return low + below(high - low + 1); }

  /// In [0, 1).
  constexpr double fraction() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  constexpr bool chance(double probability) { return fraction() < probability; }

  /// A weighted choice in one pass: whether this item takes the place of the choice so far. `total` starts
  /// at 0 and sums the weights seen.
  constexpr bool prefers(double weight, double& total) {
    total += weight;
    return fraction() * total < weight;
  }

  template <std::ranges::random_access_range Items>
  constexpr auto pick(const Items& items) {
    return std::ranges::begin(items)[below(std::ranges::size(items))];
  }

  template <std::copyable T>
  constexpr T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  template <std::ranges::random_access_range Items>
  constexpr void shuffle(Items& items) {
    const auto first = std::ranges::begin(items);
    for (auto left = std::ranges::ssize(items); left > 1; --left)
      std::swap(first[left - 1], first[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace isomer
