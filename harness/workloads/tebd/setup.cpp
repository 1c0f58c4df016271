#include "harness/workloads/tebd/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "harness/core/arrays/array_file.hpp"
#include "harness/core/support/errors.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/svd/batch.hpp"
#include "reference/tebd/exact.hpp"
#include "reference/tebd/peps.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

constexpr double max_steps = 1e7;
constexpr int max_sets = 10000;
constexpr int max_square_chi = 8;
constexpr std::size_t max_stages = 32;
// exp(-dt h) would span more than FP64 can resolve.
constexpr double max_gate_exponent = 16;
constexpr double shortest_usual_step = 0.01;

const Parameter dt_parameter =
    real_parameter("dt", "0.05", 1e-12, 100, "The time step. Unset: it follows the couplings");
const Parameter steps_parameter = integer_parameter(
    "steps", "20", 1, max_steps, "How many steps. Unset: in imaginary time, until it converges");

std::vector<tebd::Stage> parse_stages(std::string text) {
  const std::string typed = text;
  std::ranges::replace(text, ';', ',');
  std::istringstream items(text);
  std::vector<tebd::Stage> stages;
  try {
    for (std::string item; std::getline(items, item, ',');) {
      const std::size_t colon = item.find(':');
      if (colon == std::string::npos) throw InputError(fmt::format("'{}' has no colon", item));
      stages.push_back(
          {std::get<double>(parse_value(dt_parameter, item.substr(0, colon))),
           std::get<std::int64_t>(parse_value(steps_parameter, item.substr(colon + 1)))});
    }
    if (stages.empty() || stages.size() > max_stages) throw InputError("it needs 1 to 32 stages");
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("schedule must be like 0.1:200,0.01:500, not '{}': {}", typed, error.what()));
  }
  return stages;
}

tebd::Schedule read_schedule(Parameters& parameters) {
  parameters.require_exclusive("schedule", {"dt", "steps"});
  std::vector<tebd::Stage> stages{{parameters.real("dt"), parameters.integer("steps")}};
  if (parameters.has("schedule")) {
    stages = parse_stages(parameters.text("schedule"));
    parameters.resolve("dt", {});
  }
  const std::int64_t steps = tebd::Schedule(stages, 1).steps();
  parameters.resolve("steps", steps);
  if (!parameters.has("measure_every")) {
    parameters.resolve("measure_every",
                       parameters.text("lattice") == "square" ? steps : (steps + 9) / 10);
  }
  return {stages, parameters.integer("measure_every")};
}

// Refuses parameters that would have no effect, and keeps them out of the report.
void forbid(Parameters& parameters, const std::vector<std::string>& names,
            const std::string& setting) {
  for (const std::string& name : names) {
    if (parameters.given(name))
      throw InputError(fmt::format("parameter '{}' does not apply to {}", name, setting));
    parameters.resolve(name, {});
  }
}

void read_own_terms(const std::string& path, Setup& setup) {
  const ArrayFile file(path);
  const Shape& shape = file.spec().shape;
  const std::int64_t side = shape.empty() ? 0 : shape.back();
  setup.d = static_cast<int>(std::lround(std::sqrt(side)));
  if (shape.size() < 2 || shape.size() > 3 || shape[shape.size() - 2] != side ||
      setup.d * setup.d != side || setup.d < 2 || setup.d > tebd::max_local_dimension ||
      (shape.size() == 3 && (shape[0] < 1 || shape[0] > max_sets))) {
    throw InputError(fmt::format(
        "'{}' holds {}, and bond needs a 4 x 4, 9 x 9 or 16 x 16 matrix, or up to {} of them", path,
        file.spec().text(), max_sets));
  }
  const Array matrices = file.read_finite().converted(DType::c128);
  const auto values = matrices.values<std::complex<double>>();
  const double roundoff =
      element_bytes(file.spec().dtype) < (is_complex(file.spec().dtype) ? 16 : 8) ? 1e-6 : 1e-13;
  for (std::int64_t first = 0; first < std::ssize(values); first += side * side) {
    tebd::Term term(&values[first], values.data() + first + side * side);
    const double allowed = roundoff * tebd::strength(term);
    for (std::int64_t n = 0; n < side * side; ++n) {
      const std::complex<double> mirror = std::conj(values[first + n % side * side + n / side]);
      if (std::abs(term[n] - mirror) > allowed) {
        throw InputError(fmt::format("'{}' is not Hermitian at index {}", path,
                                     file.spec().index_text(first + n)));
      }
      term[n] = (term[n] + mirror) / 2.0;
      if (term[n].imag() != 0) setup.dtype = DType::c128;
    }
    setup.terms.push_back({term, term, term});
  }
}

void read_model(Parameters& parameters, Setup& setup) {
  if (parameters.has("bond") && !parameters.given("model")) setup.model = "custom";
  parameters.resolve("model", setup.model);
  const std::string setting = "model=" + setup.model;
  if (setup.model == "custom") {
    if (!parameters.has("bond")) throw InputError("model=custom needs bond=FILE.npy");
    forbid(parameters, {"jz", "g", "sets", "sweep_to"}, setting);
    read_own_terms(parameters.text("bond"), setup);
    return parameters.resolve("sets", setup.sets());
  }
  const bool ising = setup.model == "ising";
  forbid(parameters, {"bond", ising ? "jz" : "g"}, setting);
  const std::int64_t sets = parameters.integer("sets");
  if (parameters.has("sweep_to") && sets < 2) throw InputError("sweep_to needs sets of 2 or more");
  const double first = parameters.real(ising ? "g" : "jz");
  const double last = parameters.has("sweep_to") ? parameters.real("sweep_to") : first;
  for (std::int64_t set = 0; set < sets; ++set) {
    const double coupling = std::lerp(
        first, last, set == 0 ? 0 : static_cast<double>(set) / static_cast<double>(sets - 1));
    setup.couplings.push_back(coupling);
    setup.terms.push_back(ising ? tebd::ising_terms(coupling, setup.lx)
                                : tebd::xxz_terms(coupling));
  }
}

void fit_square(Parameters& parameters, Setup& setup) {
  forbid(parameters, {"sites", "head_start"}, "lattice=square");
  if (setup.model == "ising" || setup.dtype != DType::f64) {
    throw InputError(
        "lattice=square takes only imaginary time, with model=xxz or a real bond matrix");
  }
  if (setup.chi > max_square_chi)
    throw InputError("parameter 'chi' must be at most 8 for lattice=square");
  if (!parameters.has("boundary_chi") && !reference::contracts_exactly(setup.square_shape())) {
    parameters.resolve("boundary_chi", std::int64_t{std::max(8, setup.chi * setup.chi)});
  }
  if (parameters.has("boundary_chi"))
    setup.boundary_chi = static_cast<int>(parameters.integer("boundary_chi"));
}

void fit_chain(Parameters& parameters, Setup& setup) {
  forbid(parameters, {"lx", "ly", "boundary_chi"}, "lattice=chain");
  // No cut of a short chain can need more.
  setup.chi =
      static_cast<int>(std::min<double>(setup.chi, std::pow(setup.d, std::min(setup.lx / 2, 10))));
  if (setup.d * setup.chi > svd::max_short_side) {
    throw InputError(
        fmt::format("parameter 'chi' must be at most {} here", svd::max_short_side / setup.d));
  }
}

// Imaginary time keeps the total Sz, so it must start in the ground state's sector.
void aim_at_ground_state(Parameters& parameters, Setup& setup) {
  int ferromagnets = 0;
  for (std::int64_t set = 0; set < setup.sets(); ++set)
    ferromagnets += setup.is_ferromagnet(set) ? 1 : 0;
  if (ferromagnets > 0) parameters.choose("start", ferromagnets == setup.sets() ? "up" : "auto");
  setup.start = parameters.text("start");

  if (parameters.has("schedule") || setup.strength() == 0) return;
  double dt = parameters.real("dt");
  while (dt * setup.strength() > longest_usual_step) dt /= 2;
  while (dt * setup.strength() < shortest_usual_step && 2 * dt < dt_parameter.max) dt *= 2;
  parameters.choose("dt", dt);
  setup.schedule = read_schedule(parameters);
}

}  // namespace

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {
      choice_parameter("model", {"xxz", "ising", "custom"},
                       "The XXZ model, the transverse-field Ising chain, or your own bond matrix"),
      choice_parameter("lattice", {"chain", "square"},
                       "A matrix product state by TEBD, or a PEPS by the simple update"),
      integer_parameter("sites", "32", 2, 1e6, "The length of the chain"),
      integer_parameter("lx", "4", 2, 64, "The width of the square lattice"),
      integer_parameter("ly", "4", 2, 64, "Its height"),
      real_parameter("jz", "1", -1e6, 1e6, "The XXZ model's anisotropy: 1 is Heisenberg, 0 is XX"),
      real_parameter("g", "1", -1e6, 1e6, "The Ising model's field"),
      {.name = "bond",
       .type = file,
       .help = "Your own Hermitian bond term: .npy of shape (d^2, d^2) or (sets, d^2, d^2), with d "
               "from 2 to 4"},
      integer_parameter("sets", "1", 1, max_sets, "How many parameter sets run as one batch")
          .also("points"),
      real_parameter("sweep_to", "", -1e6, 1e6,
                     "The last set's jz or g; the others are evenly spaced"),
      choice_parameter("start", {"neel", "up", "domain-wall", "plus", "random", "auto"},
                       "The product state to start from; plus is the even superposition. Unset: in "
                       "imaginary time, one that can reach the ground state"),
      choice_parameter("evolution", {"imaginary", "real"}, "The kind of time"),
      dt_parameter,
      steps_parameter,
      {.name = "schedule",
       .type = text,
       .help = "Several stages in place of dt and steps, as in 0.1:200,0.01:500"},
      integer_parameter(
          "head_start", "0", 0, max_steps,
          "Steps of the first dt that are made beforehand and not timed, so that the bonds have "
          "grown"),
      integer_parameter(
          "measure_every", "", 1, max_steps * max_stages,
          "Steps between rows of the history. Unset: a tenth of them for a chain, all for a "
          "square"),
      integer_parameter(
          "chi", "", 1, 1e6,
          "The largest bond dimension: up to 1024 / d for a chain and 8 for a square. Unset: 32 "
          "and 3, or more if that drops too much"),
      real_parameter(
          "cutoff", "", 1e-14, 0.5,
          "Weights below this times the largest are dropped. Unset: 1e-12 for a chain, 1e-10 "
          "for a square"),
      integer_parameter(
          "boundary_chi", "", 1, 256,
          "The bond dimension for contracting a square. Unset: exact if small, else chi^2 and "
          "at least 8")};
}

Setup::Setup(Parameters& parameters)
    : model(parameters.text("model")),
      start(parameters.text("start")),
      square(parameters.text("lattice") == "square"),
      real_time(parameters.text("evolution") == "real"),
      lx(static_cast<int>(parameters.integer(square ? "lx" : "sites"))),
      ly(square ? static_cast<int>(parameters.integer("ly")) : 1),
      cutoff(parameters.has("cutoff") ? parameters.real("cutoff")
             : square                 ? 1e-10
                                      : 1e-12),
      head_start(parameters.integer("head_start")),
      schedule(read_schedule(parameters)) {
  if (!parameters.has("chi")) parameters.resolve("chi", std::int64_t{square ? 3 : 32});
  parameters.resolve("cutoff", cutoff);
  chi = static_cast<int>(parameters.integer("chi"));
  if (real_time) dtype = DType::c128;
  read_model(parameters, *this);
  square ? fit_square(parameters, *this) : fit_chain(parameters, *this);
  if (!real_time) aim_at_ground_state(parameters, *this);
  if (parameters.has("schedule")) {
    for (const char* name : {"dt", "steps"}) parameters.count_as_given(name);
  }
  for (const auto& [name, value] : parameters.values()) {
    if (parameters.given(name)) given.insert(name);
  }

  const double dt = std::ranges::max(schedule.stages(), {}, &tebd::Stage::dt).dt;
  if (!real_time && dt * strength() > max_gate_exponent) {
    throw InputError(fmt::format("dt={} is too large: these couplings allow at most {:.3g}", dt,
                                 max_gate_exponent / strength()));
  }
}

double Setup::strength() const {
  double most = 0;
  for (const tebd::Terms& set : terms) most = std::max(most, tebd::strength(set[0]));
  return most;
}

std::optional<double> Setup::ground_energy(std::int64_t set) const {
  if (real_time) return std::nullopt;
  if (is_ferromagnet(set)) return couplings[set] * bonds() / 4;
  if (square || lx > max_oracle_sites) return std::nullopt;
  if (model == "ising") return tebd::ising_ground_energy(lx, couplings[set]);
  if (model == "xxz" && couplings[set] == 1 && lx % 2 == 0)
    return tebd::heisenberg_ground_energy(lx);
  return std::nullopt;
}

std::string Setup::start_of(std::int64_t set) const {
  return start != "auto" ? start : is_ferromagnet(set) ? "up" : "neel";
}

std::vector<double> Setup::start_amplitudes(std::int64_t set) const {
  const std::string kind = start_of(set);
  std::vector<double> amplitudes(sites() * d);
  for (int site = 0; site < sites(); ++site) {
    const std::span own = std::span(amplitudes).subspan(site * d, d);
    const bool is_down = kind == "neel" ? (site % lx + site / lx) % 2 == 1
                                        : kind == "domain-wall" && site % lx >= lx / 2;
    own[is_down ? d - 1 : 0] = 1;
    if (kind != "plus" && kind != "random") continue;
    for (int s = 0; s < d; ++s) own[s] = kind == "plus" ? 1 : SplitMix(site).signed_uniform(s);
    const double length = std::sqrt(std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
    for (double& amplitude : own) amplitude /= length;
  }
  return amplitudes;
}

}  // namespace reprise::harness::tebd_adapter
