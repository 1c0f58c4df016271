#include "reference/cluster/strips.hpp"

#include <atomic>

#include "reference/cluster/axes.hpp"
#include "reference/support/threads.hpp"

namespace reprise::cluster {
namespace {

constexpr std::int64_t least_part = 1 << 15;   // Fewer sites are not worth a thread.
constexpr std::int64_t strips_per_thread = 2;  // More only make more seams.

// The forest while several threads join its trees. A stale parent is still an ancestor, so only
// the link from a root must be exclusive.
struct SharedForest {
  std::uint32_t root_of(std::uint32_t site) const {
    for (std::uint32_t parent = at(site).load(relaxed); parent != site;) {
      const std::uint32_t grandparent = at(parent).load(relaxed);
      if (grandparent != parent) at(site).store(grandparent, relaxed);
      site = grandparent;
      parent = at(site).load(relaxed);
    }
    return site;
  }
  void join(std::uint32_t a, std::uint32_t b) const {
    while (true) {
      a = root_of(a);
      b = root_of(b);
      std::uint32_t high = std::max(a, b);
      if (a == b || at(high).compare_exchange_weak(high, std::min(a, b), relaxed)) return;
    }
  }
  std::atomic_ref<std::uint32_t> at(std::uint32_t site) const {
    return std::atomic_ref(parents[site]);
  }

  static constexpr std::memory_order relaxed = std::memory_order_relaxed;
  std::uint32_t* parents;
};

std::int64_t count_strips(const Lattice& lattice) {
  if (thread_count() == 1) return 1;
  return std::clamp<std::int64_t>(lattice.sites() / least_part, 1,
                                  std::min(strips_per_thread * thread_count(), lattice.rows()));
}

std::vector<Strip> strips_of(const Lattice& lattice) {
  const std::int64_t count = count_strips(lattice);
  std::vector<Strip> strips(count);
  for (std::int64_t i = 0; i < count; ++i) {
    strips[i].first = i * lattice.rows() / count * lattice.lx;
    strips[i].end = (i + 1) * lattice.rows() / count * lattice.lx;
  }
  return strips;
}

void join_seams(const Lattice& lattice, const std::uint8_t* bonds, SharedForest forest,
                Strip& strip) {
  if (std::ssize(strip.scratch) < lattice.lx) strip.scratch.resize(lattice.lx);
  for (std::int64_t row = strip.first / lattice.lx; row < strip.end / lattice.lx; ++row) {
    for_bonds_of_row(lattice, row, [&](const Stretch& stretch) {
      if (stretch.axis == 0 || strip.holds(stretch.above)) return;
      for_open_bonds(stretch, bonds, strip.scratch.data(),
                     [&](std::uint32_t a, std::uint32_t b) { forest.join(a, b); });
    });
  }
}

// A parent that lies in the strip has had its turn. Only a site's own strip writes to it.
void point_at_roots(SharedForest forest, const Strip& strip) {
  const auto parent_of = [&](std::uint32_t site) { return forest.at(site).load(forest.relaxed); };
  for (auto site = static_cast<std::uint32_t>(strip.first); site < strip.end; ++site) {
    const std::uint32_t parent = parent_of(site);
    std::uint32_t root = parent_of(parent);
    while (parent < strip.first && parent_of(root) != root) root = parent_of(root);
    forest.at(site).store(root, forest.relaxed);
  }
}

// A site moves as its parent does, which has had its turn if it lies in the strip.
void move_clusters(const Sweep& sweep, const Strip& strip) {
  const std::int64_t first = strip.first;
  const std::int64_t end = strip.end;
  const bool is_clock = sweep.ensemble.model.kind == Kind::clock;
  const std::uint32_t* parents = sweep.forest.parents;
  const std::uint8_t* choices = sweep.choices;
  std::uint8_t* spins = sweep.spins;
  std::uint8_t* moves = is_clock ? sweep.bonds : spins;
  std::copy(choices + first, choices + end, moves + first);
  for (std::int64_t site = first; site < end; ++site) {
    std::uint32_t parent = parents[site];
    if (parent >= first) [[likely]] {
      moves[site] = moves[parent];
    } else {
      while (parents[parent] != parent) parent = parents[parent];
      moves[site] = choices[parent];
    }
  }
  if (!is_clock) return;
  const int q = sweep.ensemble.model.q;
  const int mirror = sweep.ensemble.mirror(sweep.index, sweep.chain);
  for (std::int64_t site = first; site < end; ++site) {
    const int image = mirror - spins[site] + (spins[site] > mirror ? q : 0);
    spins[site] = static_cast<std::uint8_t>(moves[site] != 0 ? image : spins[site]);
  }
}

Tally tally_of(const Ensemble& ensemble, std::span<const Strip> strips) {
  Tally tally;
  for (const Strip& strip : strips) tally.alignment += strip.alignment;
  const bool potts = ensemble.model.kind == Kind::potts;
  for (std::int64_t s = 0; s < ensemble.model.q; ++s) {
    std::int64_t count = 0;
    for (const Strip& strip : strips) count += strip.counts[s];
    tally.x += count * (potts ? count : ensemble.directions[2 * s]);
    tally.y += potts ? 0 : count * ensemble.directions[2 * s + 1];
  }
  return tally;
}

Tally sweep_strips(const Sweep& sweep, std::span<Strip> strips, GrowStrip& grow) {
  if (strips.size() == 1) {
    grow(sweep, strips[0]);
    move_clusters(sweep, strips[0]);
  } else {
    parallel_for(std::ssize(strips), [&](std::int64_t i) { grow(sweep, strips[i]); });
    parallel_for(std::ssize(strips), [&](std::int64_t i) {
      join_seams(sweep.ensemble.lattice, sweep.bonds, {sweep.forest.parents}, strips[i]);
    });
    parallel_for(std::ssize(strips), [&](std::int64_t i) { move_clusters(sweep, strips[i]); });
  }
  return tally_of(sweep.ensemble, strips);
}

}  // namespace

void label_in_strips(const Lattice& lattice, const std::uint8_t* bonds, Forest forest,
                     const std::function<void(Strip&)>& grow) {
  std::vector<Strip> strips = strips_of(lattice);
  const SharedForest shared{forest.parents};
  const std::int64_t count = std::ssize(strips);
  parallel_for(count, [&](std::int64_t i) { grow(strips[i]); });
  if (count > 1)
    parallel_for(count, [&](std::int64_t i) { join_seams(lattice, bonds, shared, strips[i]); });
  parallel_for(count, [&](std::int64_t i) { point_at_roots(shared, strips[i]); });
}

void sweep_in_strips(const Sweeps& sweeps, const Ensemble& ensemble, Workspace& workspace,
                     GrowStrip& grow) {
  const std::int64_t count = sweeps.count_for(ensemble);
  const std::int64_t sites = ensemble.lattice.sites();
  // The threads share whichever there are more of: chains, or one chain's strips.
  const std::int64_t grain = ensemble.chains() >= count_strips(ensemble.lattice)
                                 ? 1 + least_part / (sites * count + 1)
                                 : ensemble.chains();
  if (std::ssize(workspace.threads) < thread_count()) workspace.threads.resize(thread_count());
  parallel_ranges(ensemble.chains(), grain, [&](std::int64_t first, std::int64_t end) {
    Workspace::Arrays& own = workspace.threads[thread_index()];
    own.bonds.resize(sites);
    own.choices.resize(sites);
    own.parents.resize(sites);
    std::vector<Strip> strips = strips_of(ensemble.lattice);
    Sweep sweep{
        ensemble, 0, 0, nullptr, own.bonds.data(), own.choices.data(), {own.parents.data()}};
    for (std::int64_t chain = first; chain < end; ++chain) {
      sweep.chain = static_cast<std::uint32_t>(chain);
      sweep.spins = sweeps.spins[chain].data();
      for (std::int64_t i = 0; i < count; ++i) {
        sweep.index = static_cast<std::uint32_t>(sweeps.first + i);
        if (sweeps.waves != nullptr)
          tally_axes(sweep, sweeps.waves, strips, sweeps.axes_of(i, chain));
        sweeps.tallies[i][chain] = sweep_strips(sweep, strips, grow);
      }
    }
  });
}

}  // namespace reprise::cluster
