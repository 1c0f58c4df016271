// Test matrices: those of LAPACK's and MAGMA's tests, and some with known singular values.
#pragma once

#include <array>
#include <cstdint>

#include "reference/svd/batch.hpp"

namespace reprise::svd {

// From `arith` to `logrand`, A = Q1 diag(s) Q2^H with random orthonormal Q1 and Q2.
enum class Family {
  random,
  normal,
  arith,
  geo,
  cluster0,
  cluster1,
  logrand,
  zero,
  ones,
  identity,
  jordan,
  column_graded,
  repeated_columns,
  hilbert,
  unit_upper_minus_ones,
  bidiagonal_ones
};

inline constexpr std::array family_names{"random",
                                         "normal",
                                         "arith",
                                         "geo",
                                         "cluster0",
                                         "cluster1",
                                         "logrand",
                                         "zero",
                                         "ones",
                                         "identity",
                                         "jordan",
                                         "column-graded",
                                         "repeated-columns",
                                         "hilbert",
                                         "unit-upper-minus-ones",
                                         "bidiagonal-ones"};

struct Recipe {
  Family family = Family::random;
  std::uint64_t seed = 0;
  double condition = 1e6;  // Of a prescribed spectrum.
  int rank = 5;            // Of repeated_columns.
  int grading = 4;         // Bits between the scales of column_graded's columns.
  int scale = 0;           // Every element is multiplied by 2^scale.
};

// Writes the top left `rows` x `columns` of one matrix. Each matrix has its own part of the stream.
template <class T>
void generate(const Recipe& recipe, const Matrices<T>& out, std::int64_t matrix, int rows,
              int columns);

}  // namespace reprise::svd
