// One case of Swendsen-Wang: its parameters and its arrays.
#pragma once

#include "harness/workloads/common/lattice.hpp"
#include "reference/cluster/axis_series.hpp"

namespace reprise::harness::cluster_adapter {

// With fewer sweeps, nobody expects a chain to have forgotten its start.
inline constexpr std::int64_t sweeps_to_equilibrium = 100;

inline constexpr Input<std::uint8_t> first_spins{"start",
                                                 "Each chain's first spins: all in state 0"};
inline constexpr Input<std::uint32_t> thresholds{
    "thresholds", "A bond's probability times 2^32, for each temperature"};
inline constexpr Input<std::int32_t> directions{"directions",
                                                "Each state's cosine and sine, times 2^28"};
inline constexpr Input<std::int32_t> waves{
    "waves", "With correlations: the cosine and sine of each axis's longest wave, times 2^15"};
inline constexpr Output<std::uint8_t> spins{"spins", "Each chain's last states, from 0 to q - 1"};
inline constexpr Output<cluster::Tally, std::int64_t> tallies{
    "tallies", "Before each sweep, each chain's sums over bonds and over sites"};
inline constexpr Output<cluster::AxisTally, std::int64_t> axis_tallies{
    "axis_tallies", "With correlations: likewise each axis's Fourier mode and sums over bonds"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;

  std::string spin_kind = choice(&spin_kind, "model", {"ising", "potts", "clock", "xy"},
                                 "The spins. xy is the clock with 256 angles");
  int q = number(&q, "q", unset, {2, cluster::max_states},
                 "States of a spin. Unset: 3 for potts, 6 for clock");
  std::string dims =
      text(&dims, "dims", "32,32", "The periodic lattice's two or three sides", {.is_list = true});
  double beta = number(&beta, "beta", unset, {0, 100},
                       "The inverse temperature. Unset: the critical one, where it is known");
  std::optional<double> beta_to =
      number(&beta_to, "beta_to", unset, {0, 100}, "The other end of a scan");
  int temperatures =
      number(&temperatures, "temperatures", "1", {1, 1000},
             "Evenly spaced values from beta to beta_to, run as one batch", {.also = "points"});
  int runs = number(&runs, "runs", "1", {1, 1e5}, "Independent chains at each temperature");
  std::int64_t sweeps =
      number(&sweeps, "sweeps", "2000", {1, 1e9},
             "Measured sweeps of each chain. Unset: more, until the errors are sound");
  std::int64_t warmup = number(
      &warmup, "warmup", unset, {0, 1e9},
      "Sweeps before those, from equal spins. Unset: a tenth as many, and at least 200; or more");
  bool correlations = flag(&correlations, "correlations", unset,
                           "Whether to measure the correlation length and the helicity modulus, in "
                           "one more pass of each sweep. Unset: true");
  lattice_adapter::Margin margin{request()};
};

struct Setup : Params {
  // Throws InputError.
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;

  std::int64_t chains() const { return std::int64_t{temperatures} * runs; }
  std::int64_t steps() const { return warmup + sweeps; }
  cluster::Ensemble ensemble(const Views& inputs) const;
  cluster::Series series(const Arrays& outputs, std::size_t temperature) const;
  // Only with `correlations`. `plain` is that temperature's series.
  cluster::AxisSeries axis_series(const Arrays& outputs, std::size_t temperature,
                                  const cluster::Series& plain) const;
  // All observables, in the order of scan.csv.
  std::vector<std::pair<std::string, Estimate>> averages(const Arrays& outputs,
                                                         std::size_t temperature) const;

  lattice::Lattice lattice;
  cluster::Model model;
  std::vector<double> betas;
  std::uint64_t seed;
  bool starts_disordered = false;
};

// Runs the chains, by either library's swendsen_wang.
std::unique_ptr<Runner> make_chains(const Setup& setup, const Bindings& bindings,
                                    std::function<void(const cluster::Sweeps&)> sweep);

void judge_sweeps(const Setup& setup, const Evidence& run, Verdict& verdict);
Review review_sweeps(const Setup& setup, const Specimen& specimen);

}  // namespace reprise::harness::cluster_adapter
