#include "reference/anneal/lineage.hpp"

#include <bit>

namespace reprise::reference {

using anneal::Coding;
using anneal::Stream;

Lineage::Lineage(const anneal::Settings& settings, int run, std::uint32_t slot)
    : settings_(settings), stream_(settings.seed, run), spins_(settings.lattice().sites()) {
  for (std::uint32_t site = 0; site < spins_.size(); ++site) {
    spins_[site] = stream_.first_spins(site, slot / 32) >> slot % 32 & 1;
  }
}

void Lineage::sweep(const anneal::Step& step, std::uint32_t slot) {
  const int size = settings_.size;
  for (std::int64_t i = 0; i < settings_.sweeps; ++i) {
    const auto sweep = static_cast<std::uint32_t>((step.index - 1) * settings_.sweeps + i);
    for (const int colour : {0, 1}) {
      for (int y = 0; y < size; ++y) {
        for (int x = (y + colour) % 2; x < size; x += 2) {
          const int unsatisfied = unsatisfied_bonds(x, y);
          const std::uint32_t threshold =
              unsatisfied == 0 ? step.thresholds.none : step.thresholds.one;
          if (unsatisfied >= 2 || accepts(threshold, x, y, sweep, slot)) spins_[x + size * y] ^= 1;
        }
      }
    }
  }
}

int Lineage::level() const {
  int ends = 0;
  for (int site = 0; site < std::ssize(spins_); ++site) {
    ends += unsatisfied_bonds(site % settings_.size, site / settings_.size);
  }
  return ends / 4;
}

std::vector<std::uint32_t> Lineage::packed_spins() const {
  const lattice::Lattice lattice = settings_.lattice();
  std::vector<std::uint32_t> words(lattice.words());
  for (int site = 0; site < std::ssize(spins_); ++site) {
    const int x = site % lattice.lx;
    words[site / lattice.lx * lattice.row_words() + x / 32] |= std::uint32_t{spins_[site]}
                                                               << x % 32;
  }
  return words;
}

int Lineage::unsatisfied_bonds(int x, int y) const {
  const int size = settings_.size;
  const auto differs = [&](int other_x, int other_y) {
    return spins_[x + size * y] ^ spins_[other_x + size * other_y];
  };
  const auto before = [&](int i) { return i == 0 ? size - 1 : i - 1; };
  const auto after = [&](int i) { return i + 1 == size ? 0 : i + 1; };
  return differs(before(x), y) + differs(after(x), y) + differs(x, before(y)) +
         differs(x, after(y));
}

bool Lineage::accepts(std::uint32_t threshold, int x, int y, std::uint32_t sweep,
                      std::uint32_t slot) const {
  const std::uint32_t sharing = settings_.coding == Coding::single_spin ? 1 : 32;
  const std::uint32_t member = slot % sharing;
  const Draw draw =
      stream_.four_rows(y / 4 * (settings_.size / 2) + x / 2, (x + y) % 2, sweep, slot / sharing);
  if (settings_.coding != Coding::multi_spin) {
    std::uint32_t number = draw[y % 4];
    for (std::uint32_t i = 0; i < member; ++i) number = Stream::next(number);
    return number < threshold;
  }

  // This replica's bit of plane p goes to bit 31 - p.
  std::uint32_t bits = 0;
  anneal::Sequence sequence{draw[0], draw[1], draw[2]};
  for (int i = 0; i < y % 4 * Stream::early_planes; ++i) sequence.next();
  for (int i = 0; i < Stream::early_planes; ++i) bits = bits >> 1 | sequence.next() >> member << 31;
  for (int plane = Stream::early_planes; plane < 32 && bits == 0; ++plane) {
    const Draw late = stream_.late_planes(x + settings_.size * y, sweep, slot / sharing, plane / 4);
    bits = (late[plane % 4] >> member & 1) << (31 - plane);
  }
  return (std::bit_floor(bits) & threshold) != 0;
}

}  // namespace reprise::reference
