// The replicas on one core.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "reference/anneal/population.hpp"

namespace reprise::reference {

// The record is in host memory. The coding is single_spin or multi_spin.
std::unique_ptr<anneal::Population> make_population(const anneal::Settings& settings,
                                                    const anneal::Record& record);

// Nearest-integer resampling: the parent of each new slot. `levels` ends at its first vacancy.
std::vector<std::int32_t> resample(const anneal::Settings& settings, const anneal::Step& step,
                                   std::span<const std::int32_t> levels);

}  // namespace reprise::reference
