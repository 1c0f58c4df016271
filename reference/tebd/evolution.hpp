// A whole evolution: its model, lattice, start and steps, and the arrays that it works on.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reference/support/view.hpp"
#include "reference/tebd/models.hpp"
#include "reference/tebd/saved.hpp"
#include "reference/tebd/schedule.hpp"
#include "reference/tebd/state.hpp"

namespace reprise::tebd {

inline constexpr int max_square_chi = 8;

enum class Model { xxz, ising, custom };

// A product state. `automatic` is `up` for a ferromagnet, and otherwise `neel`.
enum class Start { neel, up, domain_wall, plus, random, automatic };

// A coupling or a field along a chain.
struct Profile {
  std::vector<double> values;  // (rows, width). One row serves all sets.
  int width = 1;               // One for each bond or site, or one for all.

  bool empty() const { return values.empty(); }
  std::int64_t rows() const { return std::ssize(values) / width; }
  double at(std::int64_t set, int place, double if_empty) const {
    return empty() ? if_empty : values[set % rows() * width + place % width];
  }
};

struct Evolution {
  Model model = Model::xxz;
  std::vector<double> couplings{1};  // jz or g of each set.
  std::vector<Term> own_terms;       // In their place, each set's Hermitian term for Model::custom.
  int lx = 32;
  int ly = 1;  // A chain is one row. A square takes only imaginary time, and xxz or a real term.
  int chi = 32;
  double cutoff = 1e-12;
  int boundary_chi = 0;  // For contracting a square. With zero, the contraction is exact.
  Start start = Start::neel;
  bool real_time = false;
  Schedule schedule{{{0.05, 20}}, 2};
  std::int64_t head_start = 0;  // Steps of the first dt that a chain takes before the schedule.
  // In place of `start`. It has one set or all. A square's bonds are cut to chi.
  std::shared_ptr<const SavedState> saved;

  // These five are for a chain.
  Profile own_couplings;  // In place of the values of `couplings`: jz by bond, or g by site.
  Profile j;              // By bond: the factor of Sx Sx + Sy Sy, of -Z Z, or of your own term.
  Profile hz;             // By site: adds -hz Sz, or for Model::ising -hz Z.
  Profile hx;             // By site: adds -hx Sx. Not for Model::ising.
  int own_bonds = 1;      // How many of `own_terms` a set has: one, or one for each bond.

  Method method = Method::plain;  // Of a chain. Method::blocks needs obstacle_to_blocks() empty.
  // Whether a square's measurements contract it there and then, on the run's own processor. That
  // needs a boundary_chi.
  bool contracts_in_run = false;

  // Throws std::invalid_argument.
  void validate() const;

  bool is_square() const { return ly > 1; }
  // Whether the tensors are std::complex<double>, and not double.
  bool is_complex() const;
  // Calls action(T{}) with that type.
  template <class Action>
  decltype(auto) with_scalar(const Action& action) const {
    return is_complex() ? action(std::complex<double>()) : action(0.0);
  }

  std::int64_t sets() const {
    return model == Model::custom ? std::ssize(own_terms) / own_bonds : std::ssize(couplings);
  }
  int d() const;
  int sites() const { return lx * ly; }
  int bonds() const { return 2 * sites() - lx - ly; }
  ChainShape chain_shape() const {
    return {sets(), lx, d(), chi, cutoff, has_term_by_bond(), method};
  }
  SquareShape square_shape() const { return {sets(), lx, ly, d(), chi, cutoff}; }
  // Of State::tensors.
  std::vector<std::int64_t> tensor_extents() const;
  // Of State::losses and State::dims. State::weights has chi values for each.
  std::vector<std::int64_t> bond_extents() const;

  std::vector<Layer> layers(std::int64_t step) const {
    return is_square() ? schedule.square_layers(step) : schedule.chain_layers(step);
  }
  // Of one bond each, over all steps and sets.
  double updates() const;
  double longest_step() const { return std::ranges::max(schedule.stages(), {}, &Stage::dt).dt; }
  double time_of_row(std::int64_t row) const;

  // Whether one coupling or one term is all that a set has.
  bool is_plain() const;
  // Whether a set has more than three terms.
  bool has_term_by_bond() const;
  int terms_in_set() const { return has_term_by_bond() ? lx - 1 : 3; }
  Terms terms(std::int64_t set) const;
  // jz of a bond, or g of a site.
  double coupling(std::int64_t set, int place) const {
    return own_couplings.at(set, place, couplings[set]);
  }
  // Of the largest bond term, in all sets or in one.
  double strength() const;
  double strength(std::int64_t set) const;
  bool is_ferromagnet(std::int64_t set) const {
    return model == Model::xxz && is_plain() && couplings[set] < -1;
  }
  // Of Model::xxz: a field, or a ferromagnetic bond, may put the ground state at any total Sz.
  bool has_unknown_sector() const;
  // Why the state does not fall into blocks of definite Sz, or nothing if it does.
  std::string obstacle_to_blocks() const;
  // These three are of `start`, and not of `saved`. This is never `automatic`.
  Start start_of(std::int64_t set) const;
  // Each site's d amplitudes in turn.
  std::vector<double> start_amplitudes(std::int64_t set) const;
  // The total, for spins of one half.
  double start_sz(std::int64_t set) const;
};

// `count` values, evenly spaced.
std::vector<double> sweep(double first, double last, std::int64_t count);

// Replaces h with (h + h^H) / 2. Returns the first element, if any, that differs from its mirror
// image by more than `roundoff` times the term's strength.
std::optional<std::int64_t> make_hermitian(Term& h, double roundoff);

// The arrays of a Chain or a Square, for all sets.
template <class T>
struct State {
  std::span<T> tensors;
  std::span<double> weights;
  std::span<std::int32_t> dims;  // Of a chain only.
  std::span<Loss> losses;

  Chain<T> chain(const Evolution& evolution) const {
    return {evolution.chain_shape(), tensors.data(), weights.data(), dims.data(), losses.data()};
  }
  Square square(const Evolution& evolution) const {
    return {evolution.square_shape(), tensors.data(), weights.data(), losses.data()};
  }
  // One of `count` states of a square, which lie one after another.
  State row(std::int64_t index, std::int64_t count) const {
    const auto part = [&](auto all) {
      return all.subspan(all.size() / count * index, all.size() / count);
    };
    return {part(tensors), part(weights), {}, part(losses)};
  }
};

// All that the steps read and write: the host's memory in a call of reprise::reference, and the
// device's in one of reprise::gpu.
template <class T>
struct Run {
  std::span<const T> terms;  // (sets, terms_in_set, d^2, d^2)
  std::span<const T> gates;  // (stages, 2, sets, terms_in_set, d^2, d^2)
  State<T> state;
  // Each measurement of a chain writes a row of these two. With contracts_in_run a square has a
  // history too, and spins of no sites.
  View<Reading, 2> history;  // (rows, sets)
  View<Spin, 3> spins;       // (rows, sets, sites)
  // Each measurement of a square copies its state to a row of this, for history_of to contract.
  State<T> past;

  const T* gates_of(const Layer& layer) const { return gates.data() + layer.gate() * terms.size(); }
};

// How many elements each array of a Run has.
struct Counts {
  explicit Counts(const Evolution& evolution);

  // Whether that is so many states, apart from `dims`.
  template <class T>
  bool fit(const State<T>& state, std::int64_t rows) const {
    return std::ssize(state.tensors) == rows * tensors &&
           std::ssize(state.losses) == rows * bonds &&
           std::ssize(state.weights) == rows * bonds * width;
  }
  // Throws std::invalid_argument unless the run's arrays have these.
  template <class T>
  void require(const Run<T>& run) const {
    if (std::ssize(run.terms) != terms || std::ssize(run.gates) != gates || !fit(run.state, 1) ||
        std::ssize(run.state.dims) != dims || !fit(run.past, past_rows) ||
        (past_rows > 0 && !std::is_same_v<T, double>))
      throw std::invalid_argument("the run's arrays do not fit its evolution");
    if (spins[0] == 0) return;
    run.history.require("history", {spins[0], spins[1]});
    run.spins.require("spins", spins);
  }

  std::int64_t terms;
  std::int64_t gates;
  std::int64_t tensors;
  std::int64_t bonds;
  int width;  // A bond's weights.
  std::int64_t dims;
  std::int64_t past_rows;
  View<Spin, 3>::Extents spins;
};

// A part of the schedule.
struct Steps {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

// Calls update(layer) and measure(row) in their order. From step 0, it measures the start too.
void walk(const Evolution& evolution, Steps steps, const std::function<void(const Layer&)>& update,
          const std::function<void(std::int64_t row)>& measure);

// Writes the terms, the gates and the state before step 0, on the host.
template <class T>
void prepare(std::span<T> terms, std::span<T> gates, const State<T>& state,
             const Evolution& evolution);

// Owns the arrays of a Run, as Memory<Element>: std::vector, or a buffer on the device.
template <class T, template <class...> class Memory = std::vector>
struct Storage {
  explicit Storage(const Evolution& evolution) : counts(evolution) {}

  template <class Element>
  static std::span<Element> all(Memory<Element>& memory) {
    return {memory.data(), static_cast<std::size_t>(memory.size())};
  }
  Run<T> run() {
    return {all(terms),
            all(gates),
            {all(tensors), all(weights), all(dims), all(losses)},
            {all(history), {counts.spins[0], counts.spins[1]}},
            {all(spins), counts.spins},
            {all(past_tensors), all(past_weights), {}, all(past_losses)}};
  }

  Counts counts;
  Memory<T> terms = Memory<T>(counts.terms);
  Memory<T> gates = Memory<T>(counts.gates);
  Memory<T> tensors = Memory<T>(counts.tensors);
  Memory<double> weights = Memory<double>(counts.bonds * counts.width);
  Memory<std::int32_t> dims = Memory<std::int32_t>(counts.dims);
  Memory<Loss> losses = Memory<Loss>(counts.bonds);
  Memory<Reading> history = Memory<Reading>(counts.spins[0] * counts.spins[1]);
  Memory<Spin> spins = Memory<Spin>(counts.spins[0] * counts.spins[1] * counts.spins[2]);
  Memory<T> past_tensors = Memory<T>(counts.past_rows * counts.tensors);
  Memory<double> past_weights = Memory<double>(counts.past_rows * counts.bonds * counts.width);
  Memory<Loss> past_losses = Memory<Loss>(counts.past_rows * counts.bonds);
};

}  // namespace reprise::tebd
