// Swendsen-Wang on one core.
#pragma once

#include <cstdint>
#include <span>

#include "reference/cluster/model.hpp"

namespace reprise::reference {

// Gives each site the least index in its cluster. Bit `axis` of a site's byte says whether its
// bond on that axis is open.
void label_clusters(const lattice::Lattice& lattice, std::span<const std::uint8_t> bonds,
                    std::span<std::uint32_t> labels);

// Makes sweeps `first` to `first + count - 1` of every chain. `spins` is (chains, sites), and
// `tallies` (count, chains): each is of the configuration that its sweep started from.
void swendsen_wang(const cluster::Ensemble& ensemble, std::uint8_t* spins, std::int64_t first,
                   std::int64_t count, cluster::Tally* tallies);

}  // namespace reprise::reference
