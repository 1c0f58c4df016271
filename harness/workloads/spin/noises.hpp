// Noises, as the values of a formula's names. Everything here throws InputError.
#pragma once

#include "harness/core/arrays/array.hpp"
#include "harness/workloads/jit/names.hpp"
#include "reference/spin/model.hpp"

namespace reprise::harness::spin_adapter {

struct NamedNoise {
  std::string name;
  spin::NoiseKind kind;
  std::vector<jit::Formula> arguments;
};

// Whether the whole text is such as ou(2, 1e-3).
bool is_noise(const std::string& text);

// Refuses a formula that calls a noise as it would a function.
void require_no_noise_within(const std::string& parameter, const std::string& text);

// That of one of the names, whose text is_noise. Its arguments' names join them.
NamedNoise read_noise(const std::string& name, formula_reader::Names& names);

// (members, noises, 2), from `constants`, which is (members, fixed names).
Array noise_table(const std::vector<NamedNoise>& noises, const std::vector<std::string>& fixed,
                  const Array& constants);

// Refuses what has no meaning, or would not end.
void check_noises(const std::vector<std::string>& names, const spin::Model& model,
                  std::span<const spin::Noise> table);

}  // namespace reprise::harness::spin_adapter
