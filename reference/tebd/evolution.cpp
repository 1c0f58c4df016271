#include "reference/tebd/evolution.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "reference/support/scalar.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/tebd/chain.hpp"
#include "reference/tebd/sectors.hpp"

namespace reprise::tebd {
namespace {

std::int64_t product(const std::vector<std::int64_t>& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

template <class T>
T narrowed(std::complex<double> value) {
  if constexpr (is_complex_v<T>) {
    return value;
  } else {
    return value.real();
  }
}

template <class T>
T* put(const Term& term, T* out) {
  return std::ranges::transform(term, out, narrowed<T>).out;
}

// Each site's field is shared among its bonds. A Pauli matrix is twice the spin.
Term term_of_bond(const Evolution& evolution, std::int64_t set, int bond) {
  const bool ising = evolution.model == Model::ising;
  const double j = evolution.j.at(set, bond, 1);
  Term h;
  if (evolution.model == Model::custom) {
    h = evolution.own_terms[set * evolution.own_bonds + bond % evolution.own_bonds];
    for (std::complex<double>& entry : h) entry *= j;
  } else {
    h = ising ? exchange_term(0, -4 * j) : exchange_term(j, evolution.coupling(set, bond));
  }
  for (const int site : {bond, bond + 1}) {
    const double share = (ising ? 2 : 1) * (site == 0 || site == evolution.lx - 1 ? 1 : 0.5);
    const double hx = ising ? evolution.coupling(set, site) : evolution.hx.at(set, site, 0);
    add_field(h, evolution.d(), site != bond, share * hx, share * evolution.hz.at(set, site, 0));
  }
  return h;
}

template <class T>
void write_terms_and_gates(const Evolution& evolution, T* terms, T* gates) {
  for (std::int64_t set = 0; set < evolution.sets(); ++set) {
    for (const Term& term : evolution.terms(set)) terms = put(term, terms);
  }
  for (const Stage& stage : evolution.schedule.stages()) {
    for (const double dt : {stage.dt / 2, stage.dt}) {
      const auto z = evolution.real_time ? std::complex(0.0, dt) : dt;
      for (std::int64_t set = 0; set < evolution.sets(); ++set) {
        for (const Term& term : evolution.terms(set)) gates = put(gate(term, z), gates);
      }
    }
  }
}

// Every bond has dimension 1.
template <class T>
void write_product_state(const Evolution& evolution, const State<T>& state) {
  std::ranges::fill(state.tensors, T{});
  std::ranges::fill(state.weights, 0);
  std::ranges::fill(state.dims, 1);
  std::ranges::fill(state.losses, Loss{});
  for (std::size_t i = 0; i < state.weights.size(); i += evolution.chi) state.weights[i] = 1;

  const int d = evolution.d();
  const std::int64_t size = std::ssize(state.tensors) / (evolution.sets() * evolution.sites());
  const std::int64_t state_stride = evolution.is_square() ? size / d : evolution.chi;
  T* tensor = state.tensors.data();
  for (std::int64_t set = 0; set < evolution.sets(); ++set) {
    const std::vector<double> amplitudes = evolution.start_amplitudes(set);
    for (int site = 0; site < evolution.sites(); ++site, tensor += size) {
      for (int s = 0; s < d; ++s) tensor[s * state_stride] = amplitudes[site * d + s];
    }
  }
}

// From its own padding to that of chi.
template <class T>
void write_saved_state(const Evolution& evolution, const State<T>& state) {
  const SavedState& saved = *evolution.saved;
  const int chi = evolution.chi;
  std::ranges::fill(state.tensors, T{});
  std::ranges::fill(state.weights, 0);
  std::ranges::fill(state.losses, Loss{});
  const std::int64_t saved_bonds = std::ssize(saved.weights) / saved.chi;
  for (std::int64_t bond = 0; bond < std::ssize(state.losses); ++bond) {
    const auto kept =
        std::span(saved.weights).subspan(bond % saved_bonds * saved.chi, std::min(chi, saved.chi));
    const double norm = std::sqrt(std::inner_product(kept.begin(), kept.end(), kept.begin(), 0.0));
    std::ranges::transform(kept, &state.weights[bond * chi],
                           [&](double weight) { return weight / norm; });
    if (!state.dims.empty())
      state.dims[bond] =
          static_cast<std::int32_t>(std::ssize(kept) - std::ranges::count(kept, 0.0));
  }

  // A line runs along a tensor's last bond. The indices before it are a chain's bond and state, or
  // a square's three bonds.
  const std::array<int, 3> from = evolution.is_square()
                                      ? std::array{saved.chi, saved.chi, saved.chi}
                                      : std::array{1, saved.chi, saved.d};
  const std::array<int, 3> to =
      evolution.is_square() ? std::array{chi, chi, chi} : std::array{1, chi, saved.d};
  const std::int64_t saved_lines = std::ssize(saved.tensors) / saved.chi;
  for (std::int64_t line = 0; line < std::ssize(state.tensors) / chi; ++line) {
    const std::array index{line / (to[2] * to[1]) % to[0], line / to[2] % to[1], line % to[2]};
    if (index[0] >= from[0] || index[1] >= from[1] || index[2] >= from[2]) continue;
    std::int64_t source = line / (to[2] * to[1] * to[0]);
    for (int axis = 0; axis < 3; ++axis) source = source * from[axis] + index[axis];
    const auto entries = std::span(saved.tensors).subspan(source % saved_lines * saved.chi);
    std::ranges::transform(entries.first(std::min(chi, saved.chi)), &state.tensors[line * chi],
                           narrowed<T>);
  }
}

template <class T>
void make_head_start(const Evolution& evolution, const Run<T>& run) {
  const Chain<T> chain = run.state.chain(evolution);
  const std::int64_t steps = evolution.head_start;
  const Schedule schedule({{evolution.schedule.stages().front().dt, steps}}, steps);
  for (std::int64_t step = 0; step < steps; ++step) {
    for (const Layer& layer : schedule.chain_layers(step))
      reference::update_layer(chain, run.gates_of(layer), layer.bonds);
  }
}

bool conserves_sz(const Term& h, int d) {
  const double rounding = 1e-15 * strength(h);
  for (int n = 0; n < std::ssize(h); ++n) {
    const int to = n / (d * d);
    const int from = n % (d * d);
    if (to / d + to % d != from / d + from % d && std::abs(h[n]) > rounding) return false;
  }
  return true;
}

bool has_definite_sz(SavedState saved) {
  std::vector<std::int32_t> dims(saved.sets * (saved.lx + 1));
  for (std::int64_t n = 0; n < std::ssize(saved.weights); ++n)
    dims[n / saved.chi] += saved.weights[n] != 0 ? 1 : 0;
  return sort_into_sectors<std::complex<double>>({{saved.sets, saved.lx, saved.d, saved.chi},
                                                  saved.tensors.data(),
                                                  saved.weights.data(),
                                                  dims.data()});
}

}  // namespace

void Evolution::validate() const {
  const auto require = [](bool holds, const char* demand) {
    if (!holds) throw std::invalid_argument(std::string("an evolution needs ") + demand);
  };
  require(
      own_bonds == 1 || (own_bonds > 1 && own_bonds == lx - 1 && own_terms.size() % own_bonds == 0),
      "one term of your own for each set, or for each of its bonds");
  require(sets() > 0 && lx > 1 && ly > 0, "a set, and two sites in a row");
  require(schedule.steps() > 0 && head_start >= 0, "a step");
  const int states = d();
  require(states >= 2 && states <= max_local_dimension &&
              std::ranges::all_of(own_terms,
                                  [&](const Term& term) {
                                    return std::ssize(term) == states * states * states * states;
                                  }),
          "terms of one size: 4 x 4, 9 x 9 or 16 x 16");
  require(chi > 0 && boundary_chi >= 0 && chi <= (is_square() ? max_square_chi : max_chain_chi),
          "a chi from 1 to 2048 for a chain, and to 8 for a square");
  require(!is_square() || (model != Model::ising && !is_complex() && head_start == 0),
          "imaginary time on a square, with xxz or a real term, and no head start");
  require(!contracts_in_run || (is_square() && boundary_chi > 0),
          "a square and a boundary_chi for contracts_in_run");
  const auto fits = [&](const Profile& profile, int places) {
    return (profile.width == 1 || profile.width == places) &&
           (profile.empty() || std::ssize(profile.values) == profile.width ||
            std::ssize(profile.values) == sets() * profile.width);
  };
  require(fits(own_couplings, model == Model::ising ? lx : lx - 1) && fits(j, lx - 1) &&
              fits(hz, lx) && fits(hx, lx),
          "profiles with one value or one for each bond or site, in one row or one for each set");
  require(is_plain() || !is_square(), "a chain for its profiles");
  require(model != Model::ising || hx.empty(), "g in place of hx for the Ising model");
  require(!saved || (saved->lx == lx && saved->ly == ly && saved->d == states &&
                     (saved->sets == 1 || saved->sets == sets()) &&
                     (is_square() || saved->widest <= chi)),
          "a saved state of its own lattice, d and sets, with bonds of at most chi");
}

std::string Evolution::obstacle_to_blocks() const {
  if (is_square()) return "Sz blocks need a chain";
  for (std::int64_t set = 0; set < sets(); ++set) {
    if (!std::ranges::all_of(terms(set), [&](const Term& h) { return conserves_sz(h, d()); }))
      return "Sz blocks need terms that conserve Sz, and these do not";
  }
  if (saved ? has_definite_sz(*saved) : start != Start::plus && start != Start::random) return "";
  return "Sz blocks need a start of definite total Sz, and this one has none";
}

bool Evolution::is_complex() const {
  const auto has_imaginary_part = [](const Term& term) {
    return std::ranges::any_of(term, [](std::complex<double> value) { return value.imag() != 0; });
  };
  return real_time || (saved && saved->is_complex) ||
         std::ranges::any_of(own_terms, has_imaginary_part);
}

int Evolution::d() const {
  if (model != Model::custom) return 2;
  return static_cast<int>(std::lround(std::sqrt(std::sqrt(own_terms.front().size()))));
}

std::vector<std::int64_t> Evolution::tensor_extents() const {
  if (is_square()) return {sets(), ly, lx, d(), chi, chi, chi, chi};
  return {sets(), lx, chi, d(), chi};
}

std::vector<std::int64_t> Evolution::bond_extents() const {
  if (is_square()) return {sets(), ly, lx, 2};
  return {sets(), lx + 1};
}

double Evolution::updates() const {
  const ChainShape chain = chain_shape();
  const SquareShape square = square_shape();
  double sum = 0;
  for (std::int64_t step = 0; step < schedule.steps(); ++step) {
    for (const Layer& layer : layers(step))
      sum += is_square() ? square.bonds_in_layer(layer.bonds) : chain.bonds_in_layer(layer.bonds);
  }
  return sum * static_cast<double>(sets());
}

double Evolution::time_of_row(std::int64_t row) const {
  return static_cast<double>(head_start) * schedule.stages().front().dt + schedule.time_of_row(row);
}

bool Evolution::is_plain() const {
  return own_couplings.empty() && j.empty() && hz.empty() && hx.empty() && own_bonds == 1;
}

bool Evolution::has_term_by_bond() const {
  return lx > 4 && std::max({own_couplings.width, j.width, hz.width, hx.width, own_bonds}) > 1;
}

Terms Evolution::terms(std::int64_t set) const {
  if (!is_plain()) {
    Terms all(terms_in_set());
    for (int i = 0; i < terms_in_set(); ++i)
      all[i] = term_of_bond(*this, set, i + 1 == terms_in_set() ? lx - 2 : std::min(i, lx - 2));
    return all;
  }
  if (model == Model::custom) return {own_terms[set], own_terms[set], own_terms[set]};
  return model == Model::ising ? ising_terms(couplings[set], lx) : xxz_terms(couplings[set]);
}

double Evolution::strength() const {
  double most = 0;
  for (std::int64_t set = 0; set < sets(); ++set) most = std::max(most, strength(set));
  return most;
}

double Evolution::strength(std::int64_t set) const {
  double most = 0;
  for (const Term& term : terms(set)) most = std::max(most, tebd::strength(term));
  return most;
}

bool Evolution::has_unknown_sector() const {
  if (model != Model::xxz || is_plain()) return false;
  return !hz.empty() || !hx.empty() ||
         std::ranges::min(own_couplings.empty() ? couplings : own_couplings.values) < 0;
}

Start Evolution::start_of(std::int64_t set) const {
  if (start != Start::automatic) return start;
  return is_ferromagnet(set) ? Start::up : Start::neel;
}

std::vector<double> Evolution::start_amplitudes(std::int64_t set) const {
  const Start kind = start_of(set);
  const std::int64_t states = d();
  std::vector<double> amplitudes(sites() * states);
  for (int site = 0; site < sites(); ++site) {
    const std::span own = std::span(amplitudes).subspan(site * states, states);
    const bool is_down = kind == Start::neel ? (site % lx + site / lx) % 2 == 1
                                             : kind == Start::domain_wall && site % lx >= lx / 2;
    own[is_down ? states - 1 : 0] = 1;
    if (kind != Start::plus && kind != Start::random) continue;
    for (int s = 0; s < states; ++s)
      own[s] = kind == Start::plus ? 1 : SplitMix(site).signed_uniform(s);
    const double length = std::sqrt(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
    for (double& amplitude : own) amplitude /= length;
  }
  return amplitudes;
}

double Evolution::start_sz(std::int64_t set) const {
  const std::vector<double> amplitudes = start_amplitudes(set);
  double total = 0;
  for (std::size_t i = 0; i < amplitudes.size(); ++i)
    total += (i % 2 == 0 ? 0.5 : -0.5) * amplitudes[i] * amplitudes[i];
  return total;
}

std::vector<double> sweep(double first, double last, std::int64_t count) {
  std::vector<double> values(count);
  for (std::int64_t i = 0; i < count; ++i)
    values[i] = std::lerp(first, last,
                          i == 0 ? 0 : static_cast<double>(i) / static_cast<double>(count - 1));
  return values;
}

std::optional<std::int64_t> make_hermitian(Term& h, double roundoff) {
  const Term given = h;
  const std::int64_t side = std::lround(std::sqrt(h.size()));
  const double allowed = roundoff * strength(given);
  for (std::int64_t n = 0; n < side * side; ++n) {
    const std::complex<double> mirror = std::conj(given[n % side * side + n / side]);
    if (std::abs(given[n] - mirror) > allowed) return n;
    h[n] = (given[n] + mirror) / 2.0;
  }
  return std::nullopt;
}

Counts::Counts(const Evolution& evolution)
    : terms(evolution.terms_in_set() * evolution.sets() * evolution.chain_shape().term_size()),
      gates(2 * std::ssize(evolution.schedule.stages()) * terms),
      tensors(product(evolution.tensor_extents())),
      bonds(product(evolution.bond_extents())),
      width(evolution.chi),
      dims(evolution.is_square() ? 0 : bonds),
      past_rows(evolution.is_square() ? evolution.schedule.rows() : 0),
      spins{evolution.schedule.rows() - past_rows, evolution.sets(), evolution.lx} {
  if (evolution.contracts_in_run) spins = {past_rows, evolution.sets(), 0};
}

void walk(const Evolution& evolution, Steps steps, const std::function<void(const Layer&)>& update,
          const std::function<void(std::int64_t row)>& measure) {
  const Schedule& schedule = evolution.schedule;
  if (steps.first < 0 || steps.first + steps.count > schedule.steps())
    throw std::invalid_argument("those steps are not in the schedule");
  if (steps.first == 0) measure(0);
  for (std::int64_t step = steps.first; step < steps.first + steps.count; ++step) {
    for (const Layer& layer : evolution.layers(step)) update(layer);
    if (schedule.measured_after(step + 1)) measure(schedule.row_after(step + 1));
  }
}

template <class T>
void prepare(std::span<T> terms, std::span<T> gates, const State<T>& state,
             const Evolution& evolution) {
  evolution.validate();
  const Counts counts(evolution);
  if (is_complex_v<T> != evolution.is_complex() || std::ssize(terms) != counts.terms ||
      std::ssize(gates) != counts.gates || !counts.fit(state, 1) ||
      std::ssize(state.dims) != counts.dims)
    throw std::invalid_argument("the arrays do not fit their evolution");
  write_terms_and_gates(evolution, terms.data(), gates.data());
  evolution.saved ? write_saved_state(evolution, state) : write_product_state(evolution, state);
  if (evolution.method == Method::blocks) {
    if (const std::string obstacle = evolution.obstacle_to_blocks(); !obstacle.empty())
      throw std::invalid_argument(obstacle);
    sort_into_sectors(state.chain(evolution));
  }
  if (evolution.head_start > 0) make_head_start<T>(evolution, {terms, gates, state});
}

#define REPRISE_INSTANTIATE(T) \
  template void prepare(std::span<T>, std::span<T>, const State<T>&, const Evolution&);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(std::complex<double>)

}  // namespace reprise::tebd
