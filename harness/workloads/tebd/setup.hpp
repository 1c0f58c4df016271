// One evolution: its parameters and its arrays.
#pragma once

#include "harness/core/workload/workload.hpp"
#include "reference/tebd/correlations.hpp"
#include "reference/tebd/history.hpp"

namespace reprise::harness::tebd_adapter {

using tebd::Model;
using tebd::Start;

inline constexpr int max_sets = 10000;
inline constexpr int max_sites = 1000000;
inline constexpr int max_side = 64;
inline constexpr std::size_t max_stages = 32;
inline constexpr ParameterRange dt_range{1e-12, 100};
inline constexpr ParameterRange steps_range{1, 1e7};
// Of dt times the size of a bond term. The Trotter error is then under about 1e-3.
inline constexpr double longest_usual_step = 0.2;

inline constexpr Input<> terms{
    "terms", "Each set's bond terms: first, inner and last, or if they vary along a chain, all"};
inline constexpr Input<> gates{"gates",
                               "Their exponentials, for half and whole steps of each stage"};
// The first four are inputs too, as the state to start from.
inline constexpr Output<> tensors{"tensors", "The final state, padded with zeros to chi"};
inline constexpr Output<double> weights{"weights", "Its Schmidt values, or its bonds' weights"};
inline constexpr Output<std::int32_t> dims{"dims", "For a chain, its bond dimensions"};
inline constexpr Output<tebd::Loss, double> losses{
    "losses", "Each bond's discarded weight, and the part lost between equal values"};
inline constexpr Output<tebd::Reading, double> readings{"history"};
inline constexpr Output<tebd::Spin, double> spins{"spins"};
inline constexpr Output<> past_tensors{"past_tensors"};
inline constexpr Output<double> past_weights{"past_weights"};
inline constexpr Output<tebd::Loss, double> past_losses{"past_losses"};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;

  Model model = choice(&model, "model",
                       {{"xxz", Model::xxz}, {"ising", Model::ising}, {"custom", Model::custom}},
                       "The XXZ model, the transverse-field Ising chain, or your own bond matrix");
  bool square = choice(&square, "lattice", {{"chain", false}, {"square", true}},
                       "A matrix product state by TEBD, or a PEPS by the simple update");
  int sites = number(&sites, "sites", "32", {2, max_sites},
                     "The length of the chain. Unset, it follows a saved start or a list");
  int lx = number(&lx, "lx", "4", {2, max_side}, "The width of the square lattice");
  int ly = number(&ly, "ly", "4", {2, max_side}, "Its height");
  std::string jz = text(&jz, "jz", "1",
                        "The XXZ model's anisotropy: 1 is Heisenberg, 0 is XX. A number, or a list "
                        "or a file with one for each bond",
                        {.may_be_file = true});
  std::string g = text(
      &g, "g", "1", "The Ising model's field. A number, or a list or a file with one for each site",
      {.may_be_file = true});
  std::string j = text(
      &j, "j", unset,
      "A chain's factor of Sx Sx + Sy Sy, of -Z Z or of your own term, given like jz. Unset: 1",
      {.may_be_file = true});
  std::string hz = text(&hz, "hz", unset,
                        "Adds -hz Sz to a chain, or -hz Z to the Ising model. It is given like g",
                        {.may_be_file = true});
  std::string hx =
      text(&hx, "hx", unset, "Adds -hx Sx to an xxz or custom chain. It is given like g",
           {.may_be_file = true});
  std::string bond = file(&bond, "bond",
                          "Your own Hermitian bond term: .npy of shape (d^2, d^2), (sets, d^2, "
                          "d^2) or (sets, sites - 1, d^2, d^2), with d from 2 to 4");
  std::int64_t sets = number(&sets, "sets", "1", {1, max_sets},
                             "How many parameter sets run as one batch", {.also = "points"});
  std::optional<double> sweep_to = number(&sweep_to, "sweep_to", unset, {-1e6, 1e6},
                                          "The last set's jz or g; the others are evenly spaced");
  std::string start =
      choice(&start, "start", {"neel", "up", "domain-wall", "plus", "random", "auto"},
             "A saved state, as DIR/IMPL of --save or its tensors.npy; or a product state, where "
             "plus is the even superposition. Unset: in "
             "imaginary time, one that can reach the ground state",
             {.may_be_file = true});
  std::string start_weights =
      file(&start_weights, "start_weights",
           "The weights of a square's saved state. Unset: weights.npy beside its tensors");
  bool real_time =
      choice(&real_time, "evolution", {{"imaginary", false}, {"real", true}}, "The kind of time");
  double dt = number(&dt, "dt", "0.05", dt_range, "The time step. Unset: it follows the couplings");
  std::int64_t steps = number(&steps, "steps", "20", steps_range,
                              "How many steps. Unset: in imaginary time, until it converges");
  std::optional<std::string> schedule =
      text(&schedule, "schedule", unset,
           "Several stages in place of dt and steps, as in 0.1:200,0.01:500", {.is_list = true});
  std::int64_t head_start = number(
      &head_start, "head_start", "0", {0, steps_range.max},
      "Steps of the first dt that are made beforehand and not timed, so that the bonds have grown");
  std::int64_t measure_every = number(
      &measure_every, "measure_every", unset, {1, steps_range.max* max_stages},
      "Steps between rows of the history. Unset: a tenth of them for a chain, all for a square");
  int chi =
      number(&chi, "chi", unset, {1, 1e6},
             "The largest bond dimension: up to 2048 for a chain and 8 for a square. Unset: 32 "
             "and 3, or more if that drops too much");
  double cutoff =
      number(&cutoff, "cutoff", unset, {1e-14, 0.5},
             "Weights below this times the largest are dropped. Unset: 1e-12 for a chain, 1e-10 "
             "for a square");
  int boundary_chi =
      number(&boundary_chi, "boundary_chi", unset, {1, 256},
             "The bond dimension for contracting a square. Unset: exact if small, else chi^2 and "
             "at least 8");
  bool contracts_in_run =
      choice(&contracts_in_run, "contraction", {{"after", false}, {"during", true}},
             "A square is contracted on the host after the run, or by boundary MPS during it: on "
             "the GPU if that runs it, and timed");
  std::optional<std::string> correlations =
      text(&correlations, "correlations", unset,
           "Pairs of operators whose correlations in a chain's final state --save writes, as in "
           "SzSz,S+S-,XX",
           {.is_list = true});
};

// One of the pairs that `correlations` names.
struct Correlated {
  std::string name;  // In its files.
  tebd::OperatorPair operators;
  double factor = 1;  // 2 for each Pauli matrix.
};

template <class T>
tebd::State<T> state_in(const auto& arrays) {
  return {tensors.as<T>(arrays), weights(arrays), dims(arrays), losses(arrays)};
}

struct Setup : Params {
  // Throws InputError.
  explicit Setup(const Request& request);
  void declare(Problem& problem) const;

  template <class T>
  tebd::Run<T> run_of(const auto& inputs, const auto& outputs) const {
    const auto [rows, all_sets, length] = tebd::Counts(evolution).spins;
    return {terms.as<const T>(inputs),
            gates.as<const T>(inputs),
            state_in<T>(outputs),
            {readings(outputs), {rows, all_sets}},
            {spins(outputs), {rows, all_sets, length}},
            {past_tensors.as<T>(outputs), past_weights(outputs), {}, past_losses(outputs)}};
  }
  // With the entropy of the first `refined` sets' final states. A square is contracted here.
  tebd::History history(const Arrays& inputs, const Arrays& outputs,
                        std::int64_t refined = 0) const;

  tebd::Evolution by(tebd::Method method) const {
    tebd::Evolution own = evolution;
    own.method = method;
    return own;
  }

  tebd::Evolution evolution;
  // The review's variants keep it, so a start of no definite Sz is tried too, as one block.
  std::string obstacle_to_blocks;
  std::vector<Correlated> correlated;
};

// Throws InputError.
std::vector<Correlated> parse_correlations(const Setup& setup);
// Of a final state, by the names of their files.
Arrays correlations_in(const Setup& setup, const Arrays& outputs);

// Takes the steps by either library's evolve_tebd.
std::unique_ptr<Runner> make_evolver(const Setup& setup, const Bindings& bindings,
                                     std::function<void(tebd::Steps)> evolve,
                                     tebd::Method method = tebd::Method::plain);

void declare_checks(const Setup& setup, Problem& problem);
Review review_evolution(const Setup& setup, const Specimen& specimen);

}  // namespace reprise::harness::tebd_adapter
