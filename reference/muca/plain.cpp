// Gross, Zierenberg, Weigel and Janke, Comput. Phys. Commun. 224, 387 (2018). The iteration of the
// weights is in sampling.cpp.
#include <algorithm>

#include "reference/muca/serial.hpp"

namespace reprise::reference::plain {
namespace {

using muca::Stream;

class Walkers : public muca::Walkers {
 public:
  Walkers(const muca::Settings& settings, std::uint32_t* spins)
      : lattice_(settings.lattice()), walkers_(settings.walkers), spins_(spins) {}

  muca::Histogram take(const muca::Walk& walk) override {
    muca::Histogram histograms(walk.groups * lattice_.levels());
    int group = 0;
    for (std::uint32_t walker = 0; walker < walkers_; ++walker) {
      while (walker >= muca::first_of_group(group + 1, walk.groups, walkers_)) ++group;
      // k = (E + 2 N) / 4 is half the number of unsatisfied bonds, and each bond has two ends.
      int level = 0;
      for (int site = 0; site < sites_; ++site) level += unsatisfied_bonds(walker, site);
      level /= 4;
      for (std::int64_t t = 0; t < walk.thermalising; ++t) level = update(walk, walker, t, level);
      // H(k) counts the level after each measured update. They start with a new draw.
      const std::int64_t first = (walk.thermalising + 3) / 4 * 4;
      for (std::int64_t t = first; t < first + walk.measured; ++t) {
        level = update(walk, walker, t, level);
        ++histograms[group * lattice_.levels() + level];
      }
    }
    return histograms;
  }

  // Each spin is up or down with probability 1/2.
  void randomise(const Stream& stream) override {
    std::fill_n(spins_, walkers_ * lattice_.words(), 0);
    for (std::uint32_t walker = 0; walker < walkers_; ++walker) {
      for (int site = 0; site < sites_; ++site) {
        if (stream.first_spins(walker, site / 4)[site % 4] >= 1U << 31) flip(walker, site);
      }
    }
  }

 private:
  // Returns the level afterwards.
  int update(const muca::Walk& walk, std::uint32_t walker, std::int64_t t, int level) {
    const Stream& stream = walk.stream;
    const int site = Stream::site_of(stream.sites(1 + t / 4)[t % 4], sites_);
    // dE = 8 - 4 u, with u unsatisfied bonds, so k' = k + 2 - u.
    const int unsatisfied = unsatisfied_bonds(walker, site);
    // s -> -s with probability min(1, W(k') / W(k)), which the thresholds hold.
    const std::uint32_t word = stream.acceptances(stream.generator_of(walker), 1 + t / 4)[t % 4];
    if (word > walk.thresholds[unsatisfied * lattice_.levels() + level]) return level;
    flip(walker, site);
    return level + 2 - unsatisfied;
  }

  int unsatisfied_bonds(std::uint32_t walker, int site) const {
    const int x = site % size_;
    const int y = site / size_;
    const auto spin = [&](int dx, int dy) {
      const int column = (x + dx + size_) % size_;
      return word_of(walker, column, (y + dy + size_) % size_) >> column % 32 & 1;
    };
    return (spin(1, 0) != spin(0, 0)) + (spin(-1, 0) != spin(0, 0)) + (spin(0, 1) != spin(0, 0)) +
           (spin(0, -1) != spin(0, 0));
  }

  void flip(std::uint32_t walker, int site) {
    word_of(walker, site % size_, site / size_) ^= 1U << site % size_ % 32;
  }
  std::uint32_t& word_of(std::int64_t walker, int x, int y) const {
    return spins_[(walker * size_ + y) * lattice_.row_words() + x / 32];
  }

  lattice::Lattice lattice_;
  int size_ = lattice_.lx;
  int sites_ = size_ * size_;
  std::int64_t walkers_;
  std::uint32_t* spins_;
};

}  // namespace

std::unique_ptr<muca::Walkers> make_walkers(const muca::Settings& settings, std::uint32_t* spins) {
  return std::make_unique<Walkers>(settings, spins);
}

}  // namespace reprise::reference::plain
