// The replicas on one core.
#pragma once

#include <memory>

#include "reference/anneal/population.hpp"

namespace reprise::reference {

// The record is in host memory. The coding is single_spin or multi_spin.
std::unique_ptr<anneal::Population> make_population(const anneal::Settings& settings,
                                                    const anneal::Record& record);

}  // namespace reprise::reference
