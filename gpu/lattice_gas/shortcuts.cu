#include <bit>
#include <climits>
#include <map>
#include <span>

#include "gpu/lattice_gas/shortcuts.cuh"

namespace reprise::gpu::lattice_gas_kernels {
namespace {

using lattice_gas::Candidate;
using Sites = std::vector<std::uint16_t>;

// Fields up to this size meet every sector.
constexpr int reach = 16;

std::span<const Candidate> class_of(const lattice_gas::Collisions& collisions, unsigned red,
                                    unsigned blue) {
  const auto [first, count] = collisions.lists[red + 128 * blue];
  return std::span(collisions.candidates).subspan(first, count);
}

Sites best_of(std::span<const Candidate> candidates, lattice_gas::Vector field) {
  Sites found;
  int best = INT_MIN;
  for (const Candidate& candidate : candidates) {
    const int score = candidate.flux_x * field.x + 3 * candidate.flux_y * field.y;
    if (score > best) found.clear();
    best = std::max(best, score);
    if (score == best) found.push_back(candidate.red + 256 * candidate.blue);
  }
  return found;
}

std::map<int, lattice_gas::Vector> field_in_each_sector() {
  std::map<int, lattice_gas::Vector> fields;
  for (int x = -reach; x <= reach; ++x) {
    for (int y = -reach; y <= reach; ++y) fields[sector_of({x, y})] = {x, y};
  }
  return fields;
}

}  // namespace

Shortcuts::Shortcuts(const lattice_gas::Collisions& collisions) {
  const std::map<int, lattice_gas::Vector> fields = field_in_each_sector();
  std::map<Sites, std::size_t> starts;
  const auto entry_for = [&](const Sites& sites) -> std::uint32_t {
    if (sites.size() == 1) return 1 << 16 | sites[0];
    if (starts.emplace(sites, tied.size()).second)
      tied.insert(tied.end(), sites.begin(), sites.end());
    return sites.size() << 16 | starts[sites];
  };

  std::map<std::array<int, 3>, std::size_t> families;
  for (unsigned mask = 0; mask < one_colour.rows.size(); ++mask) {
    OneColour::Row& row = one_colour.rows[mask];
    const std::span<const Candidate> outputs = class_of(collisions, mask, 0);
    for (int choice = 0; choice < OneColour::choices; ++choice)
      row.outputs[choice] = outputs[choice * outputs.size() / OneColour::choices].red;

    const lattice_gas::Vector momentum = lattice_gas::momentum_of(mask);
    const auto [family, is_new] =
        families.emplace(std::array{std::popcount(mask), momentum.x, momentum.y}, families.size());
    row.family = family->second;
    if (!is_new) continue;
    best.resize(families.size() * 8 * sectors);
    for (unsigned red = mask & (mask - 1); red != 0; red &= red - 1) {
      for (const auto& [sector, field] : fields) {
        best[best_index(row.family, std::popcount(red), field)] =
            entry_for(best_of(class_of(collisions, red, mask ^ red), field));
      }
    }
  }
}

}  // namespace reprise::gpu::lattice_gas_kernels
