// Whether the bonds are wide enough, and imaginary time has reached the ground state.
#include <fmt/format.h>

#include <cmath>

#include "harness/workloads/tebd/setup.hpp"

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

using Reading = tebd::Reading;

struct History {
  const Reading& at(int64_t row, int64_t set) const {
    return reinterpret_cast<const Reading*>(readings.data())[row * readings.spec().shape[1] + set];
  }
  const Reading& last(int64_t set) const { return at(rows() - 1, set); }
  int64_t rows() const { return readings.spec().shape[0]; }

  // What is left of a change, if it goes on shrinking as it did in the last two fifths of the run.
  double remainder(int64_t set, double Reading::* column) const {
    const int64_t stride = std::max<int64_t>(1, (rows() - 1) / 5);
    const auto change = [&](int64_t row) {
      return std::abs(at(row, set).*column - at(row - stride, set).*column);
    };
    const double latest = change(rows() - 1);
    const double ratio = std::min(latest / change(rows() - 1 - stride), 0.9);
    return latest == 0 ? 0 : latest * std::max(1.0, ratio / (1 - ratio));
  }

  Array readings;
};

class Reviewer {
 public:
  Reviewer(const Setup& setup, const Specimen& specimen, const EvolutionVariant& problem_of)
      : setup_(setup), specimen_(specimen), problem_of_(problem_of) {}

  Review review() {
    if (history_.readings.first_non_finite()) return {};
    if (setup_.real_time) doubt_dt();
    if (!setup_.square) doubt_chain_bonds();
    if (setup_.real_time) return review_;
    const bool has_converged = doubt_convergence();
    if (has_converged) doubt_start();
    if (setup_.square && !is_given("chi")) doubt_square_bonds();
    for (int64_t set = 0; set < setup_.sets(); ++set) {
      if (!setup_.is_ferromagnet(set) || setup_.start_of(set) == "up") continue;
      review_.warnings.push_back(name_sector(set));
      break;
    }
    return review_;
  }

 private:
  bool is_given(const std::string& name) const { return setup_.given.contains(name); }
  double energy_size(int64_t set) const {
    return std::max(std::abs(history_.last(set).energy),
                    0.1 * tebd::strength(setup_.terms[set][0]) * setup_.bonds());
  }
  std::string of_set(int64_t set) const {
    return setup_.sets() > 1 ? fmt::format(" of set {}", set) : "";
  }

  std::optional<History> history_with(const Setup& variant, double cost) const {
    const std::unique_ptr<Problem> problem = problem_of_(variant);
    const std::optional<Arrays> outputs = specimen_.rerun(*problem, cost);
    if (!outputs) return std::nullopt;
    return History{history_of(variant, specimen_.inputs, *outputs)};
  }

  std::string name_sector(int64_t set) const {
    double total = 0;
    const std::vector<double> amplitudes = setup_.start_amplitudes(set);
    for (std::size_t i = 0; i < amplitudes.size(); ++i)
      total += (i % 2 == 0 ? 0.5 : -0.5) * amplitudes[i] * amplitudes[i];
    return fmt::format(
        "the start{} has the total Sz {:.3g}, and the ground state is in the sector of Sz = {:g}; "
        "start=up reaches it",
        of_set(set), total, setup_.sites() / 2.0);
  }

  void doubt_dt() {
    const double dt = std::ranges::max(setup_.schedule.stages(), {}, &tebd::Stage::dt).dt;
    const double excess =
        std::ceil(dt * setup_.strength() / longest_usual_step / (is_given("dt") ? 2 : 1));
    if (excess <= 1) return;
    review_.doubts.push_back(
        {"a step is long beside the couplings, so the Trotter error is large; lower dt, and raise "
         "steps to match",
         "dt",
         {{"dt", fmt::to_string(dt / excess)},
          {"steps", fmt::to_string(std::llround(excess) * setup_.schedule.steps())}},
         excess});
  }

  // Imaginary time heals what it dropped early on.
  void doubt_chain_bonds() {
    double lost = 0;
    for (int64_t set = 0; set < setup_.sets(); ++set) {
      const double healed =
          setup_.real_time ? 0 : history_.at((history_.rows() - 1) * 9 / 10, set).discarded_weight;
      lost = std::max(lost, history_.last(set).discarded_weight - healed);
    }
    if (lost <= noticed_loss) return;
    const bool is_full =
        std::ranges::max(specimen_.outputs.at("dims").values<std::int32_t>()) == setup_.chi &&
        setup_.chi < std::pow(setup_.d, setup_.lx / 2);
    review_.doubts.push_back({fmt::format("truncation has discarded {:.2g}% of the weight; {}",
                                          100 * lost, is_full ? "raise chi" : "lower cutoff"),
                              is_full ? "chi" : "cutoff",
                              {{"chi", fmt::to_string(2 * setup_.chi)}},
                              6});
  }

  // A square drops weight in every step at any chi, so only a second run shows what that costs.
  void doubt_square_bonds() {
    Setup narrower = setup_;
    --narrower.chi;
    const std::optional<History> other = history_with(narrower, 0.5);
    if (!other)
      return review_.doubts.push_back(
          {"there is no run at a smaller chi to compare with; set chi", "chi"});
    double share = 0;
    for (int64_t set = 0; set < setup_.sets(); ++set)
      share = std::max(
          share, std::abs(other->last(set).energy - history_.last(set).energy) / energy_size(set));
    double& error = review_.errors["energy"];
    error = std::hypot(error, other->last(0).energy - history_.last(0).energy);
    if (share <= noticed_square_energy) return;
    review_.doubts.push_back(
        {fmt::format("the last step in chi moved the energy by {:.2g}%; raise chi", 100 * share),
         "chi",
         {{"chi", fmt::to_string(setup_.chi + 1)}},
         4});
  }

  // The history, or if that has too few rows, the one of a second run.
  std::optional<History> full_history() const {
    const int64_t steps = setup_.schedule.steps();
    if (setup_.schedule.stages().size() > 1 || steps < least_rows) return std::nullopt;
    if (history_.rows() >= least_rows) return history_;
    if (is_given("steps")) return std::nullopt;
    Setup measured = setup_;
    measured.schedule = {setup_.schedule.stages(), steps / (least_rows - 1)};
    return history_with(measured, 1);
  }

  // Returns whether it is seen to have converged.
  bool doubt_convergence() {
    const std::optional<History> full = full_history();
    double excess =
        full || is_given("steps") ? 0 : INFINITY;  // Of the worst remainder, over its limit.
    for (int64_t set = 0; full && set < setup_.sets(); ++set) {
      const double energy = full->remainder(set, &Reading::energy);
      const double order = full->remainder(set, &Reading::staggered_sz);
      const double entropy = full->remainder(set, &Reading::entropy);
      excess = std::max({excess, energy / energy_size(set) / converged_energy,
                         order / converged_order, entropy / converged_order});
      if (set == 0)
        review_.errors = {{"energy", energy}, {"staggered_sz", order}, {"entropy", entropy}};
    }
    if (const auto ground = setup_.ground_energy(0))
      review_.errors["energy"] = std::abs(history_.last(0).energy - *ground);
    if (excess <= 1) return full.has_value();
    const int64_t factor = excess > 30 ? 4 : 2;
    review_.doubts.push_back({"imaginary time has not converged; raise steps",
                              "steps",
                              {{"steps", fmt::to_string(factor * setup_.schedule.steps())}},
                              static_cast<double>(factor)});
    return false;
  }

  // A start may lack the ground state by a symmetry. For xxz that is known beforehand.
  void doubt_start() {
    if (is_given("start") || setup_.model == "xxz") return;
    const auto is_above = [&](int64_t set, double energy) {
      return history_.last(set).energy - energy > noticed_energy * energy_size(set);
    };
    std::optional<int64_t> stuck;
    for (int64_t set = 0; set < setup_.sets() && setup_.model == "ising"; ++set) {
      if (is_above(set, setup_.ground_energy(set).value_or(INFINITY))) stuck = set;
    }
    if (setup_.model == "ising" && !stuck) return;
    for (const char* start : {"random", "up", "plus"}) {
      Setup other = setup_;
      other.start = start;
      const std::optional<History> theirs =
          start == setup_.start ? std::nullopt : history_with(other, 1);
      for (int64_t set = 0; theirs && set < setup_.sets(); ++set) {
        if (!is_above(set, theirs->last(set).energy)) continue;
        return review_.doubts.push_back(
            {fmt::format("the energy{} is not the ground state's: start={} reaches {:.6g}",
                         of_set(set), start, theirs->last(set).energy),
             "start",
             {{"start", start}}});
      }
    }
    if (stuck)
      review_.doubts.push_back(
          {fmt::format(
               "the energy{} has converged above the ground state's; raise chi, or lower dt",
               of_set(*stuck)),
           is_given("dt") ? "dt" : "chi"});
  }

  const Setup& setup_;
  const Specimen& specimen_;
  const EvolutionVariant& problem_of_;
  History history_{history_of(setup_, specimen_.inputs, specimen_.outputs)};
  Review review_;
};

}  // namespace

Review review_evolution(const Setup& setup, const Specimen& specimen,
                        const EvolutionVariant& problem_of) {
  return Reviewer(setup, specimen, problem_of).review();
}

}  // namespace reprise::harness::tebd_adapter
