// Spins on the host. These calls divide the intervals, the members or the batches among threads.
#pragma once

#include <functional>
#include <optional>

#include "reference/spin/model.hpp"

namespace reprise::reference {

// Writes one member's part of the outputs. `progress` gets the share that is done.
void evolve_spin(
    const spin::Model& model, const spin::Inputs& inputs, std::int64_t member,
    const spin::Outputs& outputs, const std::function<void(double)>& progress = [](double) {});

// The same for several members.
void evolve_spins(const spin::Model& model, const spin::Inputs& inputs,
                  std::span<const std::int64_t> members, const spin::Outputs& outputs,
                  const std::function<void(double)>& progress = nullptr);

// For a model with noise, which those two refuse with std::invalid_argument. It writes the outputs
// of these batches.
void evolve_ensembles(const spin::Model& model, const spin::Inputs& inputs,
                      std::span<const std::int64_t> batches, const spin::Outputs& outputs,
                      const std::function<void(double)>& progress = nullptr);

namespace simd {

// With an interval in each lane of a vector. It samples the field at the same times, and differs by
// rounding alone. It has no Lie-Trotter exponential, and throws std::invalid_argument for that.
void evolve_spins(const spin::Model& model, const spin::Inputs& inputs,
                  std::span<const std::int64_t> members, const spin::Outputs& outputs,
                  const std::function<void(double)>& progress = nullptr);
// With a realisation in each lane.
void evolve_ensembles(const spin::Model& model, const spin::Inputs& inputs,
                      std::span<const std::int64_t> batches, const spin::Outputs& outputs,
                      const std::function<void(double)>& progress = nullptr);

}  // namespace simd

// What the field asks of a run, with |H| taken as the sum of the coefficients' sizes.
struct FieldSurvey {
  struct Fault {
    int coefficient;
    double time;
  };

  std::int64_t strides = 0;    // Steps, and parts of split ones.
  double action = 0;           // The sum over the steps of |H| h.
  double cubes = 0;            // And of its cube.
  std::optional<Fault> fault;  // The first sample that is not finite.
};

FieldSurvey survey_field(const spin::Model& model, const spin::Inputs& inputs, std::int64_t member);
// The largest of each figure among these members, and their first fault.
FieldSurvey survey_fields(const spin::Model& model, const spin::Inputs& inputs,
                          std::span<const std::int64_t> members);
// The same among the realisations of these batches.
FieldSurvey survey_ensembles(const spin::Model& model, const spin::Inputs& inputs,
                             std::span<const std::int64_t> batches);

}  // namespace reprise::reference
