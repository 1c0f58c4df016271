// The values to sum, generated or from a file, and the facts about them that the checks need.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/workload/parameters.hpp"
#include "reference/reduce/distribution.hpp"

namespace reprise::harness::reduce_adapter {

struct Facts {
  std::int64_t count = 0;
  DType dtype = DType::f16;
  double exact_sum = 0;
  double unrounded_sum = 0;  // Of the FP32 draws, before they were rounded to the input type.
  double magnitudes = 0;     // sum |x|
  double largest = 0;        // max |x|
  // sqrt(sum x^2), given only for independent draws with mean zero.
  std::optional<double> random_norm;
};

class Input {
 public:
  // Reads no more than a file's header. Throws InputError.
  Input(Parameters& parameters, std::uint64_t seed);

  const ArraySpec& spec() const { return spec_; }
  bool generated() const { return !file_; }

  std::pair<Array, Facts> load() const;

 private:
  double draw(std::int64_t i) const;
  Array generate() const;

  std::optional<ArrayFile> file_;
  reduce::Distribution distribution_ = reduce::Distribution::uniform;
  bool wide_ = false;
  SplitMix stream_;
  ArraySpec spec_;
};

std::vector<Parameter> input_parameters();

}  // namespace reprise::harness::reduce_adapter
