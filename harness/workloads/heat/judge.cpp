// The checks, observables and doubts of a walk.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "harness/core/agreement/statistical.hpp"
#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "harness/workloads/heat/setup.hpp"
#include "reference/heat/finite_volume.hpp"

namespace reprise::harness::heat_adapter {
namespace {

using lattice_adapter::check_exact_values;
using lattice_adapter::observed;
using std::int64_t;

// Of a finite-volume solution that is not asked for: a few seconds for each axis, or in all.
constexpr int64_t usual_solved_voxels = 1 << 22;
constexpr int64_t usual_voxels = 1 << 19;
constexpr int64_t usual_work = 400'000'000;
constexpr double usual_coupled_work = 2.5e8;
constexpr int64_t most_iterations = 6000;
constexpr double solver_tolerance = 1e-7;
constexpr double solver_accuracy = 1e-5;

constexpr int64_t least_walkers = 64;
constexpr double negligible_bias = 0.005;
constexpr double significant = 4;
constexpr int64_t lengthening = 4;
// A wall that no walker has met yet may have been due this many.
constexpr double unseen_events = 3;
// A logarithm of k's ratio between neighbouring layers of cells, past which one k a cell is crude.
constexpr double coarse_step = 0.3;
constexpr double few_walkers_per_cell = 32;

// Of those arrays that have one or more rows for each walker, the rows of a sample.
Arrays sample_of(const Arrays& arrays, const Units& sample, int64_t walkers) {
  if (sample.size() == walkers) return arrays;
  Arrays sampled;
  for (const char* name :
       {first_positions.name, first_carried.name, positions.name, carried.name, path.name}) {
    if (!arrays.contains(name)) continue;
    const Array& array = arrays.at(name);
    const ArraySpec& spec = array.spec();
    const int64_t layers = spec.shape.size() == 3 ? spec.shape[0] : 1;
    const int64_t width = spec.count() / (layers * walkers);
    const int64_t bytes = width * element_bytes(spec.dtype);
    const Array rows({spec.dtype, {layers, sample.size(), width}});
    for (int64_t i = 0; i < layers * sample.size(); ++i) {
      const int64_t row = i / sample.size() * walkers + sample[i % sample.size()];
      std::memcpy(rows.data() + i * bytes, array.data() + row * bytes, bytes);
    }
    sampled.emplace(name, rows);
  }
  return sampled;
}

// The finite-volume answers, which are kept from one implementation to the next.
struct Solutions {
  bool was_tried = false;
  std::optional<heat::Tensor> k;
  std::array<std::optional<double>, 3> excess;  // Of a walk of this length, by axis.
  std::optional<heat::ExpectedTransient> transient;
};

// Of the walkers that a run moved.
class Judge {
 public:
  Judge(const Setup& setup, Solutions& solved, const Arrays& inputs, const Arrays& outputs,
        const Units& moved, Verdict& verdict)
      : setup_(setup),
        solved_(solved),
        phases_(phases(inputs)),
        outputs_(outputs),
        walkers_(moved.size()),
        before_(sample_of(inputs, moved, setup.walkers)),
        after_(sample_of(outputs, moved, setup.walkers)),
        verdict_(verdict) {}

  void judge() {
    check_spread();
    if (setup_.is_transient) {
      judge_transient();
    } else {
      judge_conductivity();
    }
    verdict_.add(tests_.checks());
    std::vector<Check>& checks = verdict_.checks;
    const auto passed = std::ranges::find(checks, true, &Check::passed);
    if (passed != checks.end()) add_warnings(*passed, warnings_);
    const auto silent = std::ranges::find_if(
        checks, [](const Check& check) { return check.passed && check.detail.empty(); });
    if (setup_.has(setup_.volume) && silent != checks.end())
      silent->detail = setup_.phases_text(phases_, experiment_.conduction.materials);
  }

  std::vector<Doubt> judge_conductivity() {
    solve();
    const heat::Conductivity found =
        heat::conductivity_of(paths_of(before_, after_), phases_, experiment_);
    const heat::Means means = heat::means_of(phases_, experiment_.conduction);

    std::vector<std::string> too_high;
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      const std::string name = fmt::format("k_{}", axis_names[axis]);
      const Estimate k = found.k[axis][axis];
      verdict_.observables[name] = observed(k);
      for (int other = axis + 1; other < box_.dimensions; ++other)
        verdict_.observables[name + axis_names[other]] = observed(found.k[axis][other]);
      if (k.value > significant * k.error) {
        const double tortuosity = heat::tortuosity(means.arithmetic, k.value);
        verdict_.observables[fmt::format("tortuosity_{}", axis_names[axis])] = {
            tortuosity, tortuosity * k.error / k.value};
      }

      const double least = solved_.k ? (*solved_.k)[axis][axis] : means.harmonic;
      if (solved_.k) verdict_.observables[name + "_finite_volume"] = {least};
      const double noticed = negligible_bias * least + solver_accuracy * means.arithmetic;
      if (const std::optional<double> bias = solved_.excess[axis]) {
        test(name, k, least + *bias);
        if (*bias > noticed)
          too_high.push_back(fmt::format("{} is too high by {:.2g}", name, *bias));
        continue;
      }
      if (setup_.finite_volume == "always")
        warnings_.push_back("the finite-volume expectation did not converge for " + name);
      test(name + (solved_.k ? " from the solver's to the mean k" : " within Wiener's bounds"), k,
           std::max(least, std::min(k.value, means.arithmetic)));
      const heat::Texture texture = heat::texture_along(phases_, experiment_.conduction, axis);
      const Estimate change = found.change[axis];
      const double reach = found.reach[axis];
      if (-change.value > std::max(significant * change.error, negligible_bias * k.value)) {
        too_high.push_back(name + " is still falling");
      } else if (solved_.k && k.value - least > significant * k.error + noticed) {
        too_high.push_back(fmt::format("{} is too high by {:.2g}", name, k.value - least));
      } else if (reach < texture.longest_chord && k.value < significant * k.error &&
                 means.conducting < 1) {
        warnings_.push_back(name + " is zero within its error: no path may cross the pores");
      } else if (reach < texture.longest_chord) {
        too_high.push_back(
            fmt::format("a window moves {:.2g} voxels along {} through features of {:.2g}", reach,
                        axis_names[axis], texture.longest_chord));
      }
    }
    std::ranges::move(setup_.seam_warning(phases_, experiment_.conduction),
                      std::back_inserter(warnings_));
    if (too_high.empty()) return {};
    return {{fmt::format("the walk is too short to be diffusive ({}); raise steps",
                         fmt::join(too_high, "; ")),
             "steps",
             {{"steps", fmt::to_string(lengthening * experiment_.steps())}},
             lengthening}};
  }

 private:
  void check_spread() {
    const auto [strays, in_largest, share] =
        heat::spread_of(positions(after_), phases_, experiment_);
    verdict_.add(check_exact_values<double>("walkers in a pore or past a wall", Against::oracle,
                                            {strays}, {0}));
    const double expected = share * static_cast<double>(walkers_);
    if (share < 1) {
      tests_.score({"walkers in the largest phase"},
                   {in_largest - expected, expected * (1 - share), 1, expected,
                    "a relative error in its capacity"});
    }
  }

  void solve() {
    const bool is_asked_for = setup_.finite_volume == "always";
    const int64_t most_voxels = is_asked_for ? heat::max_solver_voxels : usual_solved_voxels;
    if (std::exchange(solved_.was_tried, true) || setup_.finite_volume == "never" ||
        box_.voxels() > most_voxels)
      return;
    const heat::Solution exact =
        reference::solve_conductivity(phases_, heat::Medium(setup_.body, {solver_tolerance}));
    if (!exact.has_converged) return;
    solved_.k = exact.k;
    if (!is_asked_for && box_.voxels() > usual_voxels) return;
    parallel_for(box_.dimensions, [&](int64_t axis) {
      solved_.excess[axis] = heat::excess_of_walk(
          experiment_.conduction, phases_, static_cast<int>(axis), exact.k[axis][axis],
          experiment_.frame_steps,
          is_asked_for ? most_iterations : std::min(most_iterations, usual_work / box_.voxels()));
    });
  }

  // A sample that has missed the long tail also shows too small an error.
  void test(const std::string& name, Estimate found, double expected) {
    const Subject subject{name, Against::oracle,
                          walkers_ == setup_.walkers ? setup_.margin : std::nullopt};
    if (walkers_ < least_walkers) return tests_.too_short(subject);
    found.error = std::max(found.error, expected * heat::gaussian_error(walkers_));
    tests_.means(subject, found, {expected, solver_accuracy * expected + 1e-12 * experiment_.rate});
  }

  void judge_transient() {
    using Kind = heat::Face::Kind;
    check_frames();
    const auto& faces = experiment_.conduction.faces;
    for (int face = 0; face < 2 * box_.dimensions; ++face) {
      if (faces[face].kind == Kind::insulated) continue;
      const double pores = heat::share_of_pores(phases_, experiment_, face);
      if (pores == 1 || (pores > 0 && faces[face].kind == Kind::flux))
        warnings_.push_back(fmt::format("{:.3g}% of {} is pores, which take no heat", 100 * pores,
                                        face_names[face]));
    }
    if (std::ranges::count(faces, Kind::insulated, &heat::Face::kind) == std::ssize(faces)) {
      verdict_.add(check_exact("heat of each insulated walker", Against::oracle, carried.in(after_),
                               first_carried.in(before_)));
    }
    verdict_.observables["mean_temperature"] =
        observed(heat::mean_temperature(carried(after_), experiment_.scale));

    const double work =
        static_cast<double>(box_.voxels()) * static_cast<double>(experiment_.steps());
    const double allowed = experiment_.is_coupled() ? usual_coupled_work : usual_work;
    if (setup_.finite_volume == "never" || (setup_.finite_volume == "auto" && work > allowed))
      return;
    if (!solved_.transient) solved_.transient = heat::expected_transient(phases_, experiment_);
    for (int axis = 0; axis < box_.dimensions; ++axis) test_quarters(axis);
    verdict_.observables["mean_temperature_finite_volume"] = {solved_.transient->mean_temperature};
  }

  void check_frames() {
    int64_t miscounted = 0;
    for (int64_t i = 0; i < setup_.frames; ++i)
      miscounted += std::abs(heat::walkers_in(setup_.frame_in(outputs_, i)) - walkers_);
    verdict_.add(check_exact_values<int64_t>("walkers that the frames miscount", Against::oracle,
                                             {miscounted}, {0}));
    reference::Census census(box_, experiment_.cells());
    census.add(positions(after_), carried(after_));
    const Shape shape = shape_of(box_.dimensions, experiment_.cells().sides);
    const Arrays expected = allocate({temperatures.shaped(shape), counts.shaped(shape)});
    census.write(experiment_.scale, temperatures(expected), counts(expected));
    for (const auto& [name, array] : expected) {
      char* last = outputs_.at(name).data() + (setup_.frames - 1) * array.spec().bytes();
      verdict_.add(check_exact("last " + name, Against::reference,
                               Array::copy_of({array.spec(), last}), array));
    }
  }

  // Errors are added to 1, so that the test's relative biases are shares of the span too.
  void test_quarters(int axis) {
    const Rows quarters = heat::differences_by_slab(positions(after_), carried(after_),
                                                    solved_.transient->field, experiment_, axis, 4);
    for (std::size_t i = 0; i < quarters.size(); ++i) {
      if (std::ssize(quarters[i]) < least_walkers) continue;
      const Estimate mean = mean_of(quarters[i]);
      const double unseen = unseen_events / static_cast<double>(quarters[i].size());
      tests_.means({fmt::format("1 + the temperature's error over its span, in quarter {} along {}",
                                i + 1, axis_names[axis])},
                   {1 + mean.value, mean.error + unseen, mean.freedom},
                   {1, heat::coupling_error(experiment_)});
    }
  }

  const Setup& setup_;
  const heat::Experiment& experiment_ = setup_.experiment;
  const heat::Box& box_ = experiment_.box();
  Solutions& solved_;
  std::span<const std::uint8_t> phases_;
  const Arrays& outputs_;
  int64_t walkers_;
  Arrays before_;
  Arrays after_;
  Verdict& verdict_;
  StatisticalTests tests_;
  std::vector<std::string> warnings_;
};

// Where k depends on temperature, whether the cells give it the right one.
std::vector<Doubt> doubt_cells(const Setup& setup, const Arrays& outputs) {
  const heat::Experiment& experiment = setup.experiment;
  if (!experiment.is_coupled()) return {};
  const auto walkers = static_cast<double>(setup.walkers);
  std::vector<Doubt> doubts;
  const auto add = [&](const std::string& cause, const char* blamed, double factor) {
    doubts.push_back(
        {cause, blamed, {{"walkers", fmt::to_string(std::llround(factor * walkers))}}, factor});
  };
  const double lacking =
      few_walkers_per_cell * static_cast<double>(experiment.cells().count()) / walkers;
  if (lacking > 1)
    add("a cell has too few walkers to give k its temperature; raise walkers", "walkers",
        2 * lacking);
  const double step =
      heat::steepest_change_of_k(setup.frame_in(outputs, setup.frames - 1), experiment);
  if (experiment.bin > 1 && step > coarse_step) {
    // An unset bin follows the walkers.
    add(fmt::format("k changes {:.2g}-fold from one cell to the next, which "
                    "biases the result; lower bin and raise walkers",
                    std::exp(step)),
        setup.given(setup.bin) ? "bin" : "walkers", std::exp2(experiment.box().dimensions));
  }
  return doubts;
}

}  // namespace

void declare_checks(const Setup& setup, Problem& problem) {
  const auto solved = std::make_shared<Solutions>();
  problem.compare([&setup](const Pairing& run, Verdict& verdict) {
    if (setup.experiment.is_coupled() || run.units.size() == setup.walkers)
      return lattice_adapter::check_all_exact(run, verdict);
    const Arrays expected = sample_of(run.expected, run.units, setup.walkers);
    for (const auto& [name, rows] : sample_of(run.outputs, run.units, setup.walkers))
      verdict.add(check_exact(name, Against::reference, rows, expected.at(name)));
  });
  problem.check([=, &setup](const Evidence& run, Verdict& verdict) {
    const Units moved = setup.experiment.is_coupled() ? Units(setup.walkers) : run.computed;
    Judge(setup, *solved, run.inputs, run.outputs, moved, verdict).judge();
  });
  problem.review = [=, &setup](const Specimen& run) {
    if (setup.is_transient) return Review{doubt_cells(setup, run.outputs)};
    Verdict unused;
    return Review{Judge(setup, *solved, run.inputs, run.outputs, Units(setup.walkers), unused)
                      .judge_conductivity()};
  };
}

}  // namespace reprise::harness::heat_adapter
