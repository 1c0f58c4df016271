// One case of the workload, as its parameters describe it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/workload/workload.hpp"
#include "reference/tebd/models.hpp"
#include "reference/tebd/schedule.hpp"
#include "reference/tebd/state.hpp"

namespace reprise::harness::tebd_adapter {

inline constexpr int max_oracle_sites = 1024;
// Of dt times the size of a bond term. The Trotter error is then under about 1e-3.
inline constexpr double longest_usual_step = 0.2;

struct Setup {
  // Throws InputError.
  explicit Setup(Parameters& parameters);

  // Calls action(T{}) with the type of the tensors.
  template <class Action>
  decltype(auto) with_scalar(const Action& action) const {
    return with_type<double, std::complex<double>>(dtype, action);
  }

  std::int64_t sets() const { return std::ssize(terms); }
  int sites() const { return lx * ly; }
  int bonds() const { return 2 * sites() - lx - ly; }
  tebd::ChainShape chain_shape() const { return {sets(), lx, d, chi, cutoff}; }
  tebd::SquareShape square_shape() const { return {sets(), lx, ly, d, chi, cutoff}; }
  std::vector<tebd::Layer> layers(std::int64_t step) const {
    return square ? schedule.square_layers(step) : schedule.chain_layers(step);
  }
  // Each site's d amplitudes in turn.
  std::vector<double> start_amplitudes(std::int64_t set) const;
  // What `auto` stands for.
  std::string start_of(std::int64_t set) const;
  bool is_ferromagnet(std::int64_t set) const { return model == "xxz" && couplings[set] < -1; }
  // Of the largest bond term.
  double strength() const;
  std::optional<double> ground_energy(std::int64_t set) const;

  std::string model;
  std::string start;
  bool square;
  bool real_time;
  int lx;  // A chain is one row.
  int ly;
  int d = 2;
  int chi = 1;
  int boundary_chi = 0;
  double cutoff;
  std::int64_t head_start;
  tebd::Schedule schedule;
  std::vector<double> couplings;  // jz or g of each set; empty for the user's own term.
  std::vector<tebd::Terms> terms;
  DType dtype = DType::f64;
  std::set<std::string> given;  // The parameters that the user set.
};

std::vector<Parameter> parameters();

// The arrays of a state, under the names that inputs and outputs share.
Specs state_specs(const Setup& setup);
Specs input_specs(const Setup& setup);
Specs output_specs(const Setup& setup);
Arrays make_inputs(const Setup& setup);

template <class T>
tebd::Chain<T> chain_of(const Setup& setup, const Views& state) {
  return {setup.chain_shape(), state.at("tensors").values<T>().data(),
          state.at("weights").values<double>().data(),
          state.at("dims").values<std::int32_t>().data(),
          static_cast<tebd::Loss*>(state.at("losses").data)};
}

// With `row`, the copy of the state that was kept at that measurement.
tebd::Square square_of(const Setup& setup, const Views& state,
                       std::optional<std::int64_t> row = {});

// The gates of one layer, for all sets.
template <class T>
const T* gates_of(const Views& inputs, const tebd::Layer& layer) {
  return inputs.at("gates").values<T>().data() + layer.gate() * inputs.at("terms").spec.count();
}

// (rows, sets) readings, each of four numbers. A PEPS is contracted here.
Array history_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs);

// Of the final state. In imaginary time a chain's is more exact than its history's.
double final_entropy(const Setup& setup, const Array& history, const Arrays& outputs,
                     std::int64_t set);

// The columns of that which do not depend on how a program keeps its state.
Arrays gauge_free_history(const Setup& setup, const Arrays& inputs, const Arrays& outputs);

using EvolutionVariant = std::function<std::unique_ptr<Problem>(const Setup& setup)>;
Review review_evolution(const Setup& setup, const Specimen& specimen,
                        const EvolutionVariant& problem_of);
std::optional<Division::Window> window_of(const Setup& setup);
Verdict judge_evolution(const Setup& setup, const Evidence& evidence);
Verdict judge_ported_evolution(const Setup& setup, const Evidence& evidence,
                               std::optional<DType> precision);

}  // namespace reprise::harness::tebd_adapter
