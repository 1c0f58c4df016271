#pragma once

#include <functional>
#include <optional>

#include "reference/spin/model.hpp"

namespace reprise::reference {

// Writes one member's part of the outputs. `progress` gets the share that is done.
void evolve_spin(
    const spin::Model& model, const spin::Inputs& inputs, std::int64_t member,
    const spin::Outputs& outputs, const std::function<void(double)>& progress = [](double) {});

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

}  // namespace reprise::reference
