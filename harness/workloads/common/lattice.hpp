// What the adapters of the three spin models share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <string>

#include "harness/core/support/errors.hpp"
#include "harness/core/workload/workload.hpp"
#include "reference/lattice/lattice.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::harness::lattice_adapter {

using lattice::Lattice;

// Of the square Ising lattice.
inline const double critical_beta = std::log1p(std::numbers::sqrt2) / 2;

struct Margin : ParameterSet {
  using ParameterSet::ParameterSet;

  std::optional<double> bias =
      number(&bias, "margin", unset, {1e-12, 1},
             "A run that could hide a relative bias of this size is inconclusive. Unset: none is");
};

inline int even_size(int size) {
  if (size % 2 != 0) throw InputError(fmt::format("size must be even, not {}", size));
  return size;
}

// Of one packed square Ising lattice.
inline std::int64_t level_of(const Lattice& lattice, const std::uint32_t* packed) {
  const int words = lattice.row_words();
  const int last_bit = (lattice.lx - 1) % 32;
  std::int64_t unsatisfied = 0;
  for (int y = 0; y < lattice.ly; ++y) {
    const std::uint32_t* row = packed + std::int64_t{y} * words;
    const std::uint32_t* above = packed + std::int64_t{(y + 1) % lattice.ly} * words;
    for (int i = 0; i < words; ++i) {
      const std::uint32_t beside =
          row[i] >> 1 | (i + 1 < words ? row[i + 1] << 31 : (row[0] & 1) << last_bit);
      unsatisfied += std::popcount(row[i] ^ beside) + std::popcount(row[i] ^ above[i]);
    }
  }
  return unsatisfied / 2;
}

inline Observable observed(const Estimate& estimate) {
  return {estimate.value, estimate.error};
}

// Against the reference's outputs of the same names.
inline void check_all_exact(const Pairing& run, Verdict& verdict) {
  for (const auto& [name, array] : run.outputs)
    verdict.add(check_exact(name, Against::reference, array, run.expected.at(name)));
}

template <class T>
Check check_exact_values(const std::string& name, Against against, const std::vector<T>& got,
                         const std::vector<T>& expected) {
  return check_exact(name, against, Array::of<T>({std::ssize(got)}, got),
                     Array::of<T>({std::ssize(expected)}, expected));
}

// What is not known is left empty.
inline std::string csv_line(std::span<const double> values) {
  std::string line;
  for (const double value : values)
    line += std::isnan(value) ? "," : fmt::format("{:.12g},", value + 0.0);
  line.back() = '\n';
  return line;
}

}  // namespace reprise::harness::lattice_adapter
