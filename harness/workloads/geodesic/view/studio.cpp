#include "harness/workloads/geodesic/view/studio.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/arrays/picture.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/host.hpp"
#include "harness/support/stopwatch.hpp"
#include "harness/support/text.hpp"
#include "harness/workloads/geodesic/backdrop.hpp"

namespace reprise::harness::lensing {
namespace {

constexpr std::int64_t default_side = 1280;
constexpr std::int64_t longest_gpu_side = 3840;
constexpr std::int64_t longest_kerr_cpu_side = 384;
constexpr std::int64_t longest_other_cpu_side = 160;
constexpr double preview_accuracy = 1e-4;

// Whether a change makes an earlier setting meaningless.
bool replaces(const std::string& changed, const std::string& name) {
  return changed == name || (changed == "sky" && name == "panorama") ||
         (changed == "observer" && name == "velocity") ||
         (changed == "metric" &&
          std::ranges::count(metric_parameters(), name, &Parameter::name) > 0);
}

}  // namespace

Studio::Studio(std::vector<Setting> settings, std::uint64_t seed, std::unique_ptr<Canvas> canvas)
    : settings_(std::move(settings)), seed_(seed), canvas_(std::move(canvas)) {
  for (Setting& setting : settings_) setting.key = find_parameter(parameters(), setting).name;
}

Request Studio::request_with(const std::vector<Setting>& changes) const {
  std::vector<Setting> all = changes;
  std::ranges::copy_if(settings_, std::back_inserter(all), [&](const Setting& setting) {
    return std::ranges::none_of(
        changes, [&](const Setting& change) { return replaces(change.key, setting.key); });
  });
  Request request(Parameters(parameters(), all), seed_);
  request.options.require(request.options.text("mode") == "image", {},
                          "only mode=image can be viewed");
  return request;
}

Array Studio::render(const Request& request) {
  const Options& options = request.options;
  Setup setup(request);
  if (2 * total_bytes(output_specs(setup.scene)) > usable_memory_bytes())
    throw InputError("a frame would not fit in memory: lower width, height or supersample");
  const std::string name = options.text("sky") + to_string(options.values().at("panorama"));
  if (name != backdrop_name_) backdrop_ = make_backdrop(options, seed_);
  backdrop_name_ = name;
  const Arrays inputs = inputs_of(setup, backdrop_);
  const Array image =
      canvas_->draw(setup, Accuracy(options).of_implementation("tuned", setup.metric), inputs);
  return frame_of(image, 0, options.integer("supersample"));
}

Frame Studio::preview(const std::vector<Setting>& changes) {
  const Stopwatch clock;
  Request request = request_with(changes);
  Options& options = request.options;
  const std::int64_t side = std::max(options.integer("width"), options.integer("height"));
  const std::int64_t longest = canvas_->is_gpu                       ? longest_gpu_side
                               : geodesic::kerr_spin(request.metric) ? longest_kerr_cpu_side
                                                                     : longest_other_cpu_side;
  const std::int64_t wanted = std::min(longest, options.is_set("width") ? side : default_side);
  for (const char* name : {"width", "height"})
    options.resolve(name, std::max<std::int64_t>(1, options.integer(name) * wanted / side));
  if (!canvas_->is_gpu) options.resolve("supersample", 1);
  if (!options.is_set("accuracy")) options.resolve("accuracy", preview_accuracy);
  options.resolve("frames", 1);

  Array pixels = render(request);
  if (const auto moved =
          request.script ? request.script->camera_at(options.real("time")) : std::nullopt)
    options.declare(*moved);
  return {std::move(pixels), options.values(),
          request.script ? request.script->variables : std::vector<Variable>(), clock.seconds()};
}

void Studio::record(const Path& folder) {
  const Request whole = request_with({});
  const std::vector<geodesic::Camera> cameras = Setup(whole).cameras;  // A bad frame shows now.
  make_folder(folder);
  for (int frame = 0; const geodesic::Camera& camera : cameras) {
    Request request = request_with({});
    request.options.resolve("frames", 1);
    request.options.resolve("time", camera.time);
    const Path path = folder / fmt::format("frame_{:04}.png", frame++);
    require_writable(path);
    write_atomically(path, {encode_png(render(request))});
    fmt::print(stderr, "{} of {}: {}\n", frame, cameras.size(), printable(path));
  }
}

}  // namespace reprise::harness::lensing
