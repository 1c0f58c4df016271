// Sequences and matrices from a seed.
#pragma once

#include "reference/motif/model.hpp"

namespace reprise::motif {

// The four bases are equally likely.
void generate_bases(std::uint64_t seed, std::span<std::uint8_t> bases);

// A conserved core between weak flanks.
Counts generate_matrix(std::uint64_t seed, int number, int width);
// With the widths of JASPAR's 838 vertebrate matrices.
std::vector<Counts> generate_matrices(std::uint64_t seed, int count);

// Writes a word of the matrix, on either strand, near the middle of nine peaks in ten.
void plant_site(std::uint64_t seed, std::int64_t peak, const Counts& matrix,
                std::span<std::uint8_t> bases);

}  // namespace reprise::motif
