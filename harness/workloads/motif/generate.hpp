// Inputs from the seed, for cases without files.
#pragma once

#include "harness/workloads/motif/matrices.hpp"

namespace reprise::harness::motif_adapter {

// The four bases are equally likely.
void generate_bases(std::uint64_t seed, std::span<std::uint8_t> bases);

// A conserved core between weak flanks.
Matrix generate_matrix(std::uint64_t seed, int number, int width);
// With the widths of JASPAR's 838 vertebrate matrices.
std::vector<Matrix> generate_matrices(std::uint64_t seed, int count);

// Writes a word of the matrix, on either strand, near the middle of nine peaks in ten.
void plant_site(std::uint64_t seed, std::int64_t peak, const motif::Counts& matrix,
                std::span<std::uint8_t> bases);

}  // namespace reprise::harness::motif_adapter
