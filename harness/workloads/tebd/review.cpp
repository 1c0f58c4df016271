// Whether the bonds are wide enough, and imaginary time has reached the ground state.
#include <fmt/format.h>

#include <atomic>
#include <cmath>

#include "harness/workloads/tebd/setup.hpp"
#include "reference/support/threads.hpp"
#include "reference/tebd/relax.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

using std::int64_t;

constexpr double noticed_loss = 1e-4;
// Of the energy's size. The spins and the entropy converge as its root.
constexpr double converged_energy = 1e-4;
constexpr double converged_order = 0.01;
constexpr double noticed_energy = 2e-3;
constexpr double noticed_square_energy = 0.01;
constexpr int64_t least_rows = 6;
// A smaller share of a lower state may have grown out of rounding, where the start lacks it.
constexpr double least_overlap = 1e-3;
// A longer chain whose energy is known to be right is not relaxed for its spins alone.
constexpr int short_chain = 24;

using tebd::History;
using tebd::Reading;

// The final states of all sets, lowered by DMRG.
struct Lowered {
  std::vector<tebd::Relaxed> sets;
  std::vector<std::complex<double>> tensors;
};

class Reviewer {
 public:
  Reviewer(const Setup& setup, const Specimen& specimen) : setup_(setup), specimen_(specimen) {}

  Review review() {
    if (!history_.is_finite()) return {};
    if (setup_.real_time) doubt_dt();
    if (!setup_.square) doubt_chain_bonds();
    if (setup_.real_time) return review_;
    const bool has_converged = doubt_convergence();
    if (has_converged && !doubt_plateau()) doubt_start();
    if (lacked_) review_.doubts.push_back(*lacked_);
    if (setup_.square && !setup_.given(setup_.chi)) doubt_square_bonds();
    for (int64_t set = 0; set < setup_.sets && !evolution_.saved; ++set) {
      if (!evolution_.is_ferromagnet(set) || evolution_.start_of(set) == Start::up) continue;
      review_.warnings.push_back(
          fmt::format("the start{} has the total Sz {:.3g}, and the ground state is in the sector "
                      "of Sz = {:g}; "
                      "start=up reaches it",
                      of_set(set), evolution_.start_sz(set), evolution_.sites() / 2.0));
      break;
    }
    return review_;
  }

 private:
  double energy_size(int64_t set) const {
    return std::max(std::abs(history_.last(set).energy),
                    0.1 * evolution_.strength(set) * evolution_.bonds());
  }
  std::string of_set(int64_t set) const {
    return setup_.sets > 1 ? fmt::format(" of set {}", set) : "";
  }

  std::optional<History> history_with(const Setup& variant, double cost) const {
    const std::optional<Arrays> outputs = specimen_.rerun(variant, cost);
    if (!outputs) return std::nullopt;
    return variant.history(specimen_.inputs, *outputs);
  }

  void doubt_dt() {
    const double dt = evolution_.longest_step();
    const double excess = std::ceil(dt * evolution_.strength() / longest_usual_step /
                                    (setup_.given(setup_.dt) ? 2 : 1));
    if (excess <= 1) return;
    review_.doubts.push_back(
        {"a step is long beside the couplings, so the Trotter error is large; lower dt, and raise "
         "steps to match",
         "dt",
         {{"dt", fmt::to_string(dt / excess)},
          {"steps", fmt::to_string(std::llround(excess) * setup_.steps)}},
         excess});
  }

  // Imaginary time heals what it dropped early on.
  void doubt_chain_bonds() {
    double lost = 0;
    for (int64_t set = 0; set < setup_.sets; ++set) {
      const double healed =
          setup_.real_time ? 0 : history_.at((history_.rows() - 1) * 9 / 10, set).discarded_weight;
      lost = std::max(lost, history_.last(set).discarded_weight - healed);
    }
    if (lost <= noticed_loss) return;
    const bool is_full = std::ranges::max(dims(specimen_)) == evolution_.chi &&
                         evolution_.chi < std::pow(evolution_.d(), evolution_.lx / 2);
    review_.doubts.push_back({fmt::format("truncation has discarded {:.2g}% of the weight; {}",
                                          100 * lost, is_full ? "raise chi" : "lower cutoff"),
                              is_full ? "chi" : "cutoff",
                              {{"chi", fmt::to_string(2 * evolution_.chi)}},
                              6});
  }

  // A square drops weight in every step at any chi, so only a second run shows what that costs.
  void doubt_square_bonds() {
    Setup narrower = setup_;
    --narrower.evolution.chi;
    const std::optional<History> other = history_with(narrower, 0.5);
    if (!other)
      return review_.doubts.push_back(
          {"there is no run at a smaller chi to compare with; set chi", "chi"});
    double share = 0;
    for (int64_t set = 0; set < setup_.sets; ++set)
      share = std::max(
          share, std::abs(other->last(set).energy - history_.last(set).energy) / energy_size(set));
    double& error = review_.errors["energy"];
    error = std::hypot(error, other->last(0).energy - history_.last(0).energy);
    if (share <= noticed_square_energy) return;
    review_.doubts.push_back(
        {fmt::format("the last step in chi moved the energy by {:.2g}%; raise chi", 100 * share),
         "chi",
         {{"chi", fmt::to_string(evolution_.chi + 1)}},
         4});
  }

  // The history, or if that has too few rows, the one of a second run.
  std::optional<History> full_history() const {
    if (evolution_.schedule.stages().size() > 1 || setup_.steps < least_rows) return std::nullopt;
    if (history_.rows() >= least_rows) return history_;
    if (setup_.given(setup_.steps)) return std::nullopt;
    Setup measured = setup_;
    measured.evolution.schedule = {evolution_.schedule.stages(), setup_.steps / (least_rows - 1)};
    return history_with(measured, 1);
  }

  // Returns whether it is seen to have converged.
  bool doubt_convergence() {
    const std::optional<History> full = full_history();
    double excess = full || setup_.given(setup_.steps)
                        ? 0
                        : INFINITY;  // Of the worst remainder, over its limit.
    for (int64_t set = 0; full && set < setup_.sets; ++set) {
      const double energy = full->remainder(set, &Reading::energy);
      const double order = full->remainder(set, &Reading::staggered_sz);
      const double entropy = full->remainder(set, &Reading::entropy);
      excess = std::max({excess, energy / energy_size(set) / converged_energy,
                         order / converged_order, entropy / converged_order});
      if (set == 0)
        review_.errors = {{"energy", energy}, {"staggered_sz", order}, {"entropy", entropy}};
    }
    if (const auto ground = tebd::ground_energy(evolution_, 0))
      review_.errors["energy"] = std::abs(history_.last(0).energy - *ground);
    if (excess <= 1) return full.has_value();
    const int64_t factor = excess > 30 ? 4 : 2;
    review_.doubts.push_back({"imaginary time has not converged; raise steps",
                              "steps",
                              {{"steps", fmt::to_string(factor * setup_.steps)}},
                              static_cast<double>(factor)});
    return false;
  }

  // Empty if time runs out. Beside the CPU's own steps, the sweeps cost little.
  template <class T>
  std::optional<Lowered> lower() const {
    const auto copy = [](auto span) { return std::vector(span.begin(), span.end()); };
    const tebd::Run<T> run = setup_.run_of<T>(specimen_.inputs, specimen_.outputs);
    auto own_tensors = copy(run.state.tensors);
    auto own_weights = copy(run.state.weights);
    auto own_dims = copy(run.state.dims);
    const tebd::State<T> state{own_tensors, own_weights, own_dims, run.state.losses};
    std::vector<tebd::Relaxed> sets(setup_.sets);
    std::atomic<bool> is_late = false;
    parallel_for(setup_.sets, [&](int64_t set) {
      if (specimen_.implementation.processor != Processor::cpu && !specimen_.affords(1))
        is_late = true;
      if (is_late) return;
      sets[set] = tebd::relax(state.chain(evolution_), run.terms.data(), set,
                              converged_energy * energy_size(set) / 100);
    });
    if (is_late) return std::nullopt;
    return Lowered{sets, {own_tensors.begin(), own_tensors.end()}};
  }

  // As a multiple of what counts as converged.
  double excess_over(int64_t set, double energy) const {
    return (history_.last(set).energy - energy) / energy_size(set) / converged_energy;
  }

  bool is_known_to_be_lowest() const {
    for (int64_t set = 0; set < setup_.sets; ++set) {
      if (excess_over(set, tebd::ground_energy(evolution_, set).value_or(-INFINITY)) > 1)
        return false;
    }
    return true;
  }

  void widen_errors(const tebd::Relaxed& lower) {
    const Reading last = setup_.history(specimen_.inputs, specimen_.outputs, 1).last(0);
    if (!tebd::ground_energy(evolution_, 0))
      review_.errors["energy"] += std::abs(last.energy - lower.reading.energy) + lower.last_fall;
    review_.errors["staggered_sz"] += std::abs(last.staggered_sz - lower.reading.staggered_sz);
    review_.errors["entropy"] += std::abs(last.entropy - lower.reading.entropy);
  }

  // Over a small gap the energy falls too slowly for a history to show it, so a chain's state is
  // held to the one that DMRG reaches from it. Returns whether more steps are needed.
  bool doubt_plateau() {
    if (setup_.square || (setup_.sites > short_chain && is_known_to_be_lowest())) return false;
    std::optional<Lowered> lowered = evolution_.with_scalar([&]<class T>(T) { return lower<T>(); });
    if (!lowered) {
      review_.doubts.push_back(
          {"there was no time to look for a lower state; raise --time-limit", "steps"});
      return true;
    }
    const std::vector<tebd::Relaxed>& sets = lowered->sets;
    const bool may_lack =
        setup_.given(setup_.start) && (evolution_.saved || evolution_.start != Start::random);
    std::vector<int64_t> above;
    std::optional<int64_t> lacking;
    for (int64_t set = 0; set < setup_.sets; ++set) {
      const bool is_lacked = may_lack && sets[set].overlap < least_overlap;
      if (set == 0 && !is_lacked) widen_errors(sets[0]);
      if (excess_over(set, sets[set].reading.energy) <= 1) continue;
      if (!is_lacked) above.push_back(set);
      if (is_lacked && !tebd::ground_energy(evolution_, set)) lacking = set;
    }
    if (lacking) {
      review_.warnings.push_back(fmt::format("the start{} all but lacks a state of energy {:.6g}",
                                             of_set(*lacking), sets[*lacking].reading.energy));
    }
    if (above.empty()) return false;

    // What dt and chi cost, they cost from the lower state too, and more steps cannot mend it.
    Setup other = setup_;
    other.evolution.saved = std::make_shared<tebd::SavedState>(
        tebd::SavedState::of_chain(evolution_.chain_shape(), std::move(lowered->tensors)));
    const std::optional<History> theirs = history_with(other, 1);
    for (const int64_t set : above) {
      if (theirs && excess_over(set, theirs->last(set).energy) <= 0.5) continue;
      const Doubt doubt{
          fmt::format("the energy{} rests {:.2g} above a lower state's; raise steps", of_set(set),
                      history_.last(set).energy - sets[set].reading.energy),
          "steps",
          {{"steps", fmt::to_string(4 * setup_.steps)}},
          4};
      if (sets[set].overlap < least_overlap) {
        lacked_ = doubt;
        return false;
      }
      review_.doubts.push_back(doubt);
      return true;
    }
    return false;
  }

  // A start may lack the ground state by a symmetry. For plain xxz that is known beforehand.
  void doubt_start() {
    if (!evolution_.saved && (setup_.given(setup_.start) ||
                              (setup_.model == Model::xxz && !evolution_.has_unknown_sector())))
      return;
    const auto is_above = [&](int64_t set, double energy) {
      return history_.last(set).energy - energy > noticed_energy * energy_size(set);
    };
    std::optional<int64_t> stuck;
    for (int64_t set = 0; set < setup_.sets; ++set) {
      if (is_above(set, tebd::ground_energy(evolution_, set).value_or(INFINITY))) stuck = set;
    }
    if (stuck && evolution_.saved) {
      review_.warnings.push_back(fmt::format(
          "the energy{} has converged above the ground state's, which the saved start may lack",
          of_set(*stuck)));
    }
    if (evolution_.saved || (setup_.model == Model::ising && evolution_.hz.empty() && !stuck))
      return;
    for (const auto& [word, start] :
         {std::pair("random", Start::random), {"up", Start::up}, {"plus", Start::plus}}) {
      Setup other = setup_;
      other.evolution.start = start;
      const std::optional<History> theirs =
          start == evolution_.start ? std::nullopt : history_with(other, 1);
      for (int64_t set = 0; theirs && set < setup_.sets; ++set) {
        if (!is_above(set, theirs->last(set).energy)) continue;
        return review_.doubts.push_back(
            {fmt::format("the energy{} is not the ground state's: start={} reaches {:.6g}",
                         of_set(set), word, theirs->last(set).energy),
             "start",
             {{"start", word}}});
      }
    }
    if (stuck)
      review_.doubts.push_back(
          {fmt::format(
               "the energy{} has converged above the ground state's; raise chi, or lower dt",
               of_set(*stuck)),
           setup_.given(setup_.dt) ? "dt" : "chi"});
  }

  const Setup& setup_;
  const Specimen& specimen_;
  const tebd::Evolution& evolution_ = setup_.evolution;
  History history_ = setup_.history(specimen_.inputs, specimen_.outputs);
  Review review_;
  std::optional<Doubt> lacked_;  // A plateau for which another start is tried first.
};

}  // namespace

Review review_evolution(const Setup& setup, const Specimen& specimen) {
  return Reviewer(setup, specimen).review();
}

}  // namespace reprise::harness::tebd_adapter
