#pragma once

#include "formats/fasta.hpp"
#include "formats/motif_file.hpp"
#include "reference/motif/model.hpp"

namespace reprise::harness::motifs {

static_assert(other_letter == motif::no_base);

using Matrix = MotifMatrix;

}  // namespace reprise::harness::motifs
