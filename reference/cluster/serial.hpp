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

void swendsen_wang(const cluster::Sweeps& sweeps, const cluster::Ensemble& ensemble);

namespace plain {
// The specification, to which the call above is held bit for bit.
void swendsen_wang(const cluster::Sweeps& sweeps, const cluster::Ensemble& ensemble);
}  // namespace plain

}  // namespace reprise::reference
