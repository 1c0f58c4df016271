#include "harness/workloads/gpe/setup.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "formats/key_file.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

using std::int64_t;

constexpr double bohr_radius = 5.2917720859e-11;  // The published programs' value, in metres.
constexpr int least_side = 8;
constexpr double most_points = 0x1p36;
constexpr int64_t most_records = 10'000'000;
constexpr std::size_t longest_name = 200;

// The power of two that goes furthest towards this factor without passing it.
double octaves_towards(double factor) {
  return std::exp2(std::trunc(std::log2(factor)));
}

// The least that a step can do: read and write psi once, and with dipoles a field too, which takes
// two real transforms.
Work work_of(const Setup& setup) {
  const auto count = static_cast<double>(setup.schedule.total());
  const auto points = static_cast<double>(setup.model.points());
  const bool has_dipoles = setup.schedule.held.dipolar != 0 && setup.schedule.last.dipolar != 0;
  const double bytes =
      static_cast<double>(setup.state_spec().bytes()) + (has_dipoles ? points * sizeof(double) : 0);
  Work work{count, "steps/s"};
  if (has_dipoles) work.demands[resource::fp64] = count * 5 * points * std::log2(points);
  work.demands[resource::read] = work.demands[resource::write] = count * bytes;
  return work;
}

}  // namespace

Setup::Setup(const Request& request) : Params(request), is_timed(request.is_timed) {
  const Params sample(request_for<Params>());
  is_sample = std::ranges::all_of(sample.by_name().values(), [&](const auto& key) {
    const auto& [name, value] = key;
    const bool is_about_output =
        name.find("out") != std::string::npos || name == "potmem" || name == "device";
    return is_about_output || by_name().values().at(name) == value;
  });
  if (has(input)) read_input_file();
  if (has(start)) choose(steps[0], 0);
  follow_the_trap(sample);
  make_model();
  make_schedule();
  if (tolerance && is_real_time) throw InputError("tolerance applies only to evolution=imaginary");
  record_stride = has(outstpt) ? outstpt : has(dynaout) ? 1 : 0;
  if (protocol().records() > most_records)
    throw InputError(fmt::format("over {} sizes would be recorded; raise outstpt", most_records));
  name_files();

  if (has(start)) {
    open_start();
  } else if (is_real_time && schedule.end_of(1) == 0) {
    throw InputError(
        "in real time, nstp=0 continues an imaginary-time run: set start to the psi.npy or the "
        "density (.bin) that it saved");
  }
}

// It gives each parameter that --set left alone, and must not lack one that the run needs.
void Setup::read_input_file() {
  const Values found = read_key_file(input, parameters_of<Params>());
  for (const auto& [name, value] : found) {
    if (!by_name().given(name)) by_name().resolve(name, value);
  }
  reread();

  std::vector<std::string> missing;
  const auto need_if = [&](bool needed, const auto&... members) {
    for (const std::string& key : {key_of(members)...}) {
      if (needed && !found.contains(key) && !by_name().given(key))
        missing.push_back(boost::to_upper_copy(key));
    }
  };
  need_if(true, option, dt, steps[0], steps[1], steps[2]);
  for (int axis = 0; axis < 3; ++axis) {
    need_if(is_free(axis), points[axis], spacings[axis]);
    need_if(is_free(axis) || !has(axis == 1 ? d_y : d_z), frequencies[axis]);
  }
  need_if(geometry == "3d", cutoff);
  need_if(!has(g0) || !has(gdd0), natoms, aho);
  need_if(!has(g0), as);
  need_if(!has(gdd0), add);
  if (!missing.empty())
    throw InputError(fmt::format("{} lacks {}, which geometry={} needs", input,
                                 fmt::join(missing, ", "), geometry));
  for (const char* key :
       {"dt", "nstp", "npas", "nrun", "nx", "ny", "nz", "dx", "dy", "dz", "cutoff"})
    by_name().count_as_given(key);
}

// The sample's grid and step suit the sample's trap. Lengths go as one over the root of a
// frequency, and times as one over the frequency.
void Setup::follow_the_trap(const Params& sample) {
  double fastest = 0;
  double finest = INFINITY;
  for (int a = 0; a < 3; ++a) {
    if (!is_free(a)) continue;
    if (frequencies[a] > 0 && !has(start))
      choose(spacings[a], sample.spacings[a] *
                              octaves_towards(std::sqrt(sample.frequencies[a] / frequencies[a])));
    fastest = std::max(fastest, frequencies[a]);
    finest = std::min(finest, spacings[a]);
  }
  if (fastest == 0) return;
  // A cloud may be far smaller than a weak trap, so a longer step must also suit the grid.
  const double by_grid = std::max(1.0, std::pow(finest / sample.spacings[0], 2));
  choose(dt, sample.dt * octaves_towards(std::min(sample.frequencies[2] / fastest, by_grid)));
}

void Setup::make_model() {
  model = {.time_step = option * dt, .cutoff = cutoff};
  for (int a = 0; a < 3; ++a) {
    const auto name = static_cast<char>('x' + a);
    if (is_free(a)) {
      if (points[a] % 2 != 0 || points[a] < least_side)
        throw InputError(
            fmt::format("n{} must be even and at least {}, not {}", name, least_side, points[a]));
      model.axes[a] = {name, points[a], spacings[a], frequencies[a]};
      continue;
    }
    double& width = a == 1 ? d_y : d_z;
    if (!has(width) && frequencies[a] == 0)
      throw InputError(fmt::format("{}=0 cannot freeze {}; raise it, or set {}",
                                   key_of(frequencies[a]), name, key_of(width)));
    fall_back(width, 1 / std::sqrt(frequencies[a]));
    model.axes[a] = {name};
    model.frozen_width = width;
    omit(points[a], spacings[a], cutoff);
  }
  std::ranges::stable_partition(model.axes, &gpe::Axis::is_frozen);
  if (static_cast<double>(model.points()) > most_points)
    throw InputError("nx, ny and nz give more than 2^36 points");
}

void Setup::make_schedule() {
  const auto replace = [&](const auto& member, const char* winners) {
    if (given(member))
      throw InputError(
          fmt::format("{} has no effect beside {}; set that instead", key_of(member), winners));
    omit(member);
  };
  if (has(g0) && has(gdd0)) {
    replace(natoms, "g0 and gdd0");
    replace(aho, "g0 and gdd0");
  }
  if (has(g0)) replace(as, "g0");
  if (has(gdd0)) replace(add, "gdd0");
  const double scale = static_cast<double>(natoms) * bohr_radius / aho;
  fall_back(g0, 4 * std::numbers::pi * as * scale);
  fall_back(gdd0, 3 * add * scale);
  schedule = {steps, {g0, gdd0}, {g0, gdd0}};
  if (is_real_time) schedule.last = {g0 * gpar, gdd0 * gddpar};
  if (schedule.total() == 0) throw InputError("nstp, npas and nrun are all 0");
}

// Every file goes into the folder that --save names, so a name loses its own folders.
void Setup::name_files() {
  std::map<std::string, std::string> key_by_name;
  const auto name = [&](const std::string& member, std::string stem) {
    const std::string& key = key_of(member);
    if (has(member)) {
      const Path path = member;
      stem = path.extension() == ".txt" ? path.stem() : path.filename();
      if (stem.empty() || stem.size() > longest_name || stem != printable(stem))
        throw InputError(fmt::format("{} must name a file, in up to {} bytes", key, longest_name));
    }
    const auto [other, is_new] = key_by_name.emplace(stem, key);
    if (!is_new && !stem.empty())
      throw InputError(fmt::format("{} and {} both name '{}'", other->second, key, stem));
    return stem;
  };
  names = {name(output, "stages"), name(rmsout, "rms"),
           name(dynaout, record_stride > 0 ? "dyna" : "")};
  for (int row = 0; row < rows; ++row)
    names.densities[row] = name(densityout[row], row + 1 == rows ? "density" : "");
}

void Setup::open_start() {
  start_file_.emplace(start, DType::f64);
  const ArraySpec& spec = start_file_->spec();
  start_is_raw_ = spec.shape == Shape{model.points()} && Path(start).extension() != ".npy";
  if (spec.shape != shape() && !start_is_raw_) {
    throw InputError(fmt::format("'{}' holds {}, and the grid is {}", start, spec.text(),
                                 fmt::join(shape(), " x ")));
  }
  if (is_complex(spec.dtype) && !is_real_time)
    throw InputError(fmt::format("'{}' is complex, which needs evolution=real", start));
}

Shape Setup::shape() const {
  Shape sides;
  for (const gpe::Axis& axis : model.free_axes()) sides.push_back(axis.points);
  return sides;
}

Array Setup::make_start() const {
  if (made_start) return *made_start;
  if (!start_file_) {
    Array state(state_spec());
    with_state(state, [&](auto values) { gpe::fill_gaussian(values, model); });
    return state;
  }
  Array stored = start_file_->read_as_floating_point().reshaped(shape());
  if (!is_complex(stored.spec().dtype)) {
    stored = stored.converted(DType::f64);
    Array root = stored.clone();
    for (double& value : root.values<double>()) value = std::sqrt(value);
    const double root_norm = gpe::norm_of(state_of(root), model);
    if (start_is_raw_ && std::isnan(root_norm))
      throw InputError(fmt::format("'{}' has a negative value, so it is no density", start));
    // A saved density sums to 1, where a saved psi's square does.
    if (start_is_raw_ || std::abs(root_norm - 1) < 1e-6) stored = root;
  }
  Array state = stored.converted(state_spec().dtype);
  const double norm = gpe::norm_of(state_of(state), model);
  if (!std::isnormal(norm))
    throw InputError(fmt::format("'{}' cannot be normalised: its norm is {}", start, norm));
  return state;
}

void Setup::declare(Problem& problem) const {
  problem.input({first_psi.name, state_spec()}, [this] { return make_start(); });
  problem.port.outputs = {{psi.name, state_spec()}};
  problem.outputs(
      {{psi.name, state_spec()}, stages.shaped({rows, sizeof(gpe::Row) / sizeof(double)})});
  if (protocol().records() > 0) problem.outputs({squares.shaped({protocol().records(), 3})});
  if (tolerance) problem.outputs({converged_at.shaped({})});
  for (int row = 0; row + 1 < rows; ++row) {
    if (!names.densities[row].empty()) problem.outputs({densities[row].shaped(shape())});
  }

  problem.steps(schedule.total(), "steps");
  problem.common.work = work_of(*this);
  problem.has_floor = false;  // An FFT takes several passes, and a small grid stays in the cache.
  problem.common.repeatable = true;
  // Phi, its spectrum, and the kernel on half of that.
  problem.common.working_bytes = 2.5 * sizeof(double) * static_cast<double>(model.points());
  declare_checks(*this, problem);
  problem.review = std::bind_front(review_run, std::cref(*this));
  problem.files = [this](const Arrays& /*inputs*/, const Arrays& outputs) {
    return files_of(*this, outputs);
  };
  problem.port.from_reference = [](const Arrays& /*inputs*/, const Arrays& outputs) {
    return Arrays{{psi.name, psi.in(outputs)}};
  };
}

}  // namespace reprise::harness::gpe_adapter
