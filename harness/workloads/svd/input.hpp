// The matrices to decompose, generated or from a file.
#pragma once

#include <optional>

#include "formats/matrix_market.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/parameters.hpp"
#include "reference/svd/families.hpp"

namespace reprise::harness::svd_adapter {

class Input {
 public:
  // Reads no more than the files' headers. Throws InputError.
  Input(Parameters& parameters, std::uint64_t seed);

  // "a", of shape (batch, m, n); and for a ragged batch "sizes", of shape (batch, 2).
  Specs specs() const;
  Arrays load() const;

  const ArraySpec& spec() const { return spec_; }
  bool generated() const { return !npy_ && !market_; }
  bool ragged() const { return random_sizes_ || sizes_; }
  // Whether the matrices are known to be full and without structure.
  bool dense() const { return generated() && !ragged() && recipe_.family <= svd::Family::logrand; }

  bool well_conditioned() const {
    return dense() && recipe_.family <= svd::Family::normal && recipe_.scale == 0;
  }

 private:
  void open(Parameters& parameters);
  Array load_sizes() const;
  Array generate(const std::optional<Array>& sizes) const;

  std::optional<ArrayFile> npy_;
  std::optional<MatrixMarketFile> market_;
  std::optional<ArrayFile> sizes_;
  svd::Recipe recipe_;
  bool random_sizes_;
  ArraySpec spec_;
};

std::vector<Parameter> input_parameters();

}  // namespace reprise::harness::svd_adapter
