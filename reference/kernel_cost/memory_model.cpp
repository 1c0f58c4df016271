#include "reference/kernel_cost/memory_model.hpp"

#include <algorithm>

namespace reprise::kernel_cost {
namespace {

// The distinct units of that many bytes that the lanes touch, at the front of `units`.
int distinct_units(const Bits& addresses, Mask lanes, unsigned bytes, Bits& units) {
  auto end = units.begin();
  for_each_lane(lanes, [&](int lane) { *end++ = addresses[lane] / bytes; });
  if (!std::is_sorted(units.begin(), end)) std::sort(units.begin(), end);
  return static_cast<int>(std::unique(units.begin(), end) - units.begin());
}

}  // namespace

int count_sectors(const Bits& addresses, Mask lanes) {
  Bits sectors;
  return distinct_units(addresses, lanes, sector_bytes, sectors);
}

int count_ways(const Bits& addresses, Mask phase) {
  Bits words;
  const int count = distinct_units(addresses, phase, bank_bytes, words);
  std::array<int, banks> in_bank{};
  for (int i = 0; i < count; ++i) ++in_bank[words[i] % banks];
  return std::ranges::max(in_bank);
}

}  // namespace reprise::kernel_cost
