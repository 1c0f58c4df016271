#include "tools/view/studio.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/arrays/picture.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/file_roles.hpp"
#include "harness/core/support/host.hpp"
#include "harness/core/support/save_folder.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/core/support/text.hpp"
#include "harness/workloads/geodesic/backdrop.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

constexpr std::int64_t default_side = 1280;
constexpr std::int64_t longest_gpu_side = 3840;
constexpr std::int64_t longest_kerr_cpu_side = 384;
constexpr std::int64_t longest_other_cpu_side = 160;
constexpr double preview_accuracy = 1e-4;

}  // namespace

Studio::Studio(std::vector<Setting> settings, std::uint64_t seed, std::unique_ptr<Canvas> canvas)
    : settings_(std::move(settings)), seed_(seed), canvas_(std::move(canvas)) {
  for (Setting& setting : settings_) setting.key = find_parameter(parameters(), setting).name;
}

std::string Studio::scene_version() const {
  const Parameters given(parameters(), settings_);
  std::error_code absent;
  if (!given.has("scene")) return "";
  return std::to_string(
      std::filesystem::last_write_time(given.text("scene"), absent).time_since_epoch().count());
}

Request Studio::request_with(const std::vector<Setting>& changes) const {
  std::vector<Setting> all = changes;
  std::ranges::copy_if(settings_, std::back_inserter(all), [&](const Setting& setting) {
    return std::ranges::none_of(
        changes, [&](const Setting& change) { return replaces(change.key, setting.key); });
  });
  Request request(Parameters(parameters(), all), seed_);
  request.options.require(
      request.options.text("mode") == "image" && !request.options.given("impact"), {},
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
  const Arrays drawn = canvas_->draw(
      setup, Accuracy(options, setup.sensitivity).of_implementation("tuned", setup.metric), inputs);
  const auto unfinished =
      std::ranges::count(drawn.at("fate").values<std::uint8_t>(), geodesic::Fate::unfinished);
  options.require(unfinished == 0, {"max_steps"},
                  fmt::format("{} rays ran out of steps: raise max_steps", unfinished));
  return frame_of(drawn.at("image"), 0, options.integer("supersample"));
}

Frame Studio::preview(const std::vector<Setting>& changes) {
  const Stopwatch clock;
  Request request = request_with(changes);
  Options& options = request.options;
  const std::int64_t side = std::max(options.integer("width"), options.integer("height"));
  const std::int64_t longest = canvas_->is_gpu                       ? longest_gpu_side
                               : geodesic::kerr_spin(request.metric) ? longest_kerr_cpu_side
                                                                     : longest_other_cpu_side;
  const bool keeps_size = canvas_->is_gpu ? options.given("width") : options.is_set("width");
  const std::int64_t wanted = std::min(longest, keeps_size ? side : std::max(side, default_side));
  for (const char* name : {"width", "height"})
    options.resolve(name, std::max<std::int64_t>(1, options.integer(name) * wanted / side));
  if (!canvas_->is_gpu) options.resolve("supersample", 1);
  if (!options.is_set("accuracy")) options.resolve("accuracy", preview_accuracy);
  options.resolve("frames", 1);

  Array pixels = render(request);
  if (const auto moved =
          request.script ? request.script->camera_at(options.real("time")) : std::nullopt)
    options.declare(*moved);
  options.resolve(options.text("projection") == "pinhole" ? "span" : "fov", {});
  return {std::move(pixels), options.values(),
          request.script ? request.script->variables : std::vector<Variable>(), clock.seconds()};
}

void Studio::record(const Path& folder) {
  const Request whole = request_with({});
  for (const std::string& warning : idle_settings(whole.options))
    fmt::print(stderr, "warning: {}\n", warning);
  const std::vector<geodesic::Camera> cameras = Setup(whole).cameras;  // A bad frame shows now.
  if (whole.options.has("panorama")) note_input(whole.options.text("panorama"));
  const SaveFolder film(folder, {});
  film.begin();
  make_folder(film.draft());
  const auto name_of_frame = [](int frame) { return fmt::format("frame_{:04}.png", frame); };
  int frame = 0;
  for (const geodesic::Camera& camera : cameras) {
    Request request = request_with({});
    request.options.resolve("frames", 1);
    request.options.resolve("time", camera.time);
    const std::string name = name_of_frame(frame++);
    write_atomically(film.draft() / name, {encode_png(render(request))});
    fmt::print(stderr, "{} of {}: {}\n", frame, cameras.size(), printable(folder / name));
  }
  film.accept();
  // Frames that are on no list would still seem part of this film.
  for (Path rest; std::filesystem::exists(rest = folder / name_of_frame(frame)); ++frame)
    std::filesystem::rename(rest, name_for_earlier(rest));
}

}  // namespace reprise::harness::geodesic_adapter
