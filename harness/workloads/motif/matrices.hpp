#pragma once

#include "formats/sequences/fasta.hpp"
#include "formats/sequences/motif_file.hpp"
#include "reference/motif/model.hpp"

namespace reprise::harness::motif_adapter {

static_assert(other_letter == motif::no_base);

using Matrix = MotifMatrix;

}  // namespace reprise::harness::motif_adapter
