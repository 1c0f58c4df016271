#include "harness/workloads/cluster/setup.hpp"

#include <algorithm>

#include "harness/core/workload/lists.hpp"
#include "harness/workloads/common/lattice.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness::cluster_adapter {
namespace {

using cluster::Kind;
using lattice::Lattice;

constexpr double max_beta = 100;
constexpr double max_sweeps = 1e9;
constexpr std::int64_t least_warmup = 200;

Lattice read_lattice(const std::string& dims) {
  const std::vector<int> sides = parse_sides(dims, cluster::max_sites);
  return {static_cast<int>(sides.size()), sides[0], sides[1], sides.size() == 3 ? sides[2] : 1};
}

cluster::Model read_model(Parameters& parameters) {
  const std::string& name = parameters.text("model");
  const Kind kind = name == "ising" ? Kind::ising : name == "potts" ? Kind::potts : Kind::clock;
  const std::int64_t usual = name == "ising"   ? 2
                             : name == "potts" ? 3
                             : name == "clock" ? 6
                                               : cluster::max_states;
  const std::int64_t q = parameters.has("q") ? parameters.integer("q") : usual;
  if (q != usual && (name == "ising" || name == "xy")) {
    throw InputError(fmt::format("q={} needs model=potts or model=clock, not {}", q, name));
  }
  parameters.resolve("q", q);
  return {kind, static_cast<int>(q)};
}

double known_critical_beta(const cluster::Model& model, int dimensions) {
  const double ising = dimensions == 2 ? lattice_adapter::critical_beta : 0.221654626;
  if (model.kind == Kind::potts && dimensions == 2) return std::log1p(std::sqrt(model.q));
  if (model.q == 2) return model.kind == Kind::potts ? 2 * ising : ising;
  if (model.kind == Kind::potts && model.q == 3) return 0.550565;
  if (model.kind == Kind::clock && model.q == cluster::max_states)
    return dimensions == 2 ? 1.1199 : 0.454165;
  throw InputError("set beta: no critical point is known for this model");
}

std::vector<double> read_betas(Parameters& parameters, const cluster::Model& model,
                               int dimensions) {
  if (!parameters.has("beta")) parameters.resolve("beta", known_critical_beta(model, dimensions));
  const std::int64_t count = parameters.integer("temperatures");
  if (parameters.has("beta_to") != (count > 1))
    throw InputError("a scan needs both beta_to and temperatures, of 2 or more");
  std::vector<double> betas{parameters.real("beta")};
  for (std::int64_t i = 1; i < count; ++i) {
    betas.push_back(std::lerp(betas[0], parameters.real("beta_to"),
                              static_cast<double>(i) / static_cast<double>(count - 1)));
  }
  return betas;
}

}  // namespace

std::vector<Parameter> parameters() {
  return {
      choice_parameter("model", {"ising", "potts", "clock", "xy"},
                       "The spins. xy is the clock with 256 angles"),
      integer_parameter("q", "", 2, cluster::max_states,
                        "States of a spin. Unset: 3 for potts, 6 for clock"),
      {.name = "dims",
       .default_value = "32,32",
       .help = "The periodic lattice's two or three sides"},
      real_parameter("beta", "", 0, max_beta,
                     "The inverse temperature. Unset: the critical one, where it is known"),
      real_parameter("beta_to", "", 0, max_beta, "The other end of a scan"),
      integer_parameter("temperatures", "1", 1, 1000,
                        "Evenly spaced values from beta to beta_to, run as one batch")
          .also("points"),
      integer_parameter("runs", "1", 1, 1e5, "Independent chains at each temperature"),
      integer_parameter("sweeps", "2000", 1, max_sweeps,
                        "Measured sweeps of each chain. Unset: more, until the errors are sound"),
      integer_parameter("warmup", "", 0, max_sweeps,
                        "Sweeps before those, from equal spins. Unset: a tenth as many, and at "
                        "least 200; or more"),
      lattice_adapter::margin_parameter()};
}

Setup::Setup(Parameters& parameters, std::uint64_t seed)
    : lattice(read_lattice(parameters.text("dims"))),
      model(read_model(parameters)),
      betas(read_betas(parameters, model, lattice.dimensions)),
      runs(static_cast<int>(parameters.integer("runs"))),
      sweeps(parameters.integer("sweeps")),
      warmup(parameters.has("warmup") ? parameters.integer("warmup")
                                      : std::max(least_warmup, sweeps / 10)),
      margin(lattice_adapter::margin_of(parameters)),
      seed(seed) {
  const std::array sides{lattice.lx, lattice.ly, lattice.lz};
  parameters.resolve("dims",
                     fmt::to_string(fmt::join(std::span(sides).first(lattice.dimensions), ",")));
  parameters.resolve("warmup", warmup);
}

Specs Setup::input_specs() const {
  return {{"start", output_specs().at("spins")},
          {"directions", {DType::i32, {model.q, 2}}},
          {"thresholds", {DType::u32, {std::ssize(betas), model.distances(), model.distances()}}}};
}

Specs Setup::output_specs() const {
  Shape spins{std::ssize(betas), runs, lattice.ly, lattice.lx};
  if (lattice.dimensions == 3) spins.insert(spins.begin() + 2, lattice.lz);
  return {{"spins", {DType::u8, spins}},
          {"tallies", {DType::i64, {steps(), std::ssize(betas), runs, 3}}}};
}

Arrays Setup::make_inputs() const {
  Arrays inputs = allocate(input_specs());
  const SplitMix random(seed);
  for (std::uint64_t site = 0; std::uint8_t& spin : inputs.at("start").values<std::uint8_t>())
    spin = static_cast<std::uint8_t>(starts_disordered ? random.bits(site++) % model.q : 0);
  std::ranges::copy(cluster::direction_table(model),
                    inputs.at("directions").values<std::int32_t>().begin());
  std::ranges::copy(cluster::threshold_table(model, betas),
                    inputs.at("thresholds").values<std::uint32_t>().begin());
  return inputs;
}

cluster::Ensemble Setup::ensemble(const Views& inputs) const {
  return {lattice,
          model,
          static_cast<int>(betas.size()),
          runs,
          lattice::Stream(seed),
          inputs.at("directions").values<std::int32_t>().data(),
          inputs.at("thresholds").values<std::uint32_t>().data()};
}

}  // namespace reprise::harness::cluster_adapter
