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

namespace reprise::harness::geodesic_adapter {
namespace {

constexpr int default_side = 1280;
constexpr int longest_gpu_side = 3840;
constexpr int longest_separated_cpu_side = 384;
constexpr int longest_other_cpu_side = 160;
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

Options Studio::options_with(const std::vector<Setting>& changes) const {
  std::vector<Setting> all = changes;
  std::ranges::copy_if(settings_, std::back_inserter(all), [&](const Setting& setting) {
    return std::ranges::none_of(
        changes, [&](const Setting& change) { return replaces(change.key, setting.key); });
  });
  Options options(Request(Parameters(parameters(), all), seed_));
  options.require(options.mode == Mode::image && !options.given(options.impact),
                  "only mode=image can be viewed");
  return options;
}

Array Studio::render(const Options& options) {
  Picture picture(options);
  if (2 * total_bytes(picture.output_specs()) > usable_memory_bytes())
    throw InputError("a frame would not fit in memory: lower width, height or supersample");
  const std::string name = options.sky + options.panorama;
  if (name != backdrop_name_) backdrop_ = picture.make_backdrop();
  backdrop_name_ = name;
  picture.complete(backdrop_);
  const Arrays drawn = canvas_->draw(picture, picture.integrator(Design::taylor));
  const auto unfinished = std::ranges::count(output::fate(drawn), geodesic::Fate::unfinished);
  options.require(unfinished == 0,
                  fmt::format("{} rays ran out of steps: raise max_steps", unfinished),
                  options.max_steps);
  return picture.frame_of(output::image.in(drawn), 0);
}

Frame Studio::preview(const std::vector<Setting>& changes) {
  const Stopwatch clock;
  Options options = options_with(changes);
  const int side = std::max(options.width, options.height);
  const int longest = canvas_->is_gpu                            ? longest_gpu_side
                      : geodesic::as_kerr_newman(options.metric) ? longest_separated_cpu_side
                                                                 : longest_other_cpu_side;
  const bool keeps_size =
      canvas_->is_gpu ? options.given(options.width) : options.is_set(options.width);
  const int wanted = std::min(longest, keeps_size ? side : std::max(side, default_side));
  for (int* pixels : {&options.width, &options.height})
    options.resolve(*pixels, std::max(1, *pixels * wanted / side));
  if (!canvas_->is_gpu) options.resolve(options.supersample, 1);
  if (!options.is_set(options.accuracy)) options.resolve(options.accuracy, preview_accuracy);
  options.resolve(options.frames, 1);

  Array pixels = render(options);
  Params shown = options.at_time(options.time);
  shown.omit(shown.is_parallel ? shown.fov : shown.span);
  return {std::move(pixels), shown.by_name().values(),
          options.script ? options.script->variables : std::vector<scenes::Variable>(),
          clock.seconds()};
}

void Studio::record(const Path& folder) {
  const Picture whole(options_with({}));  // A bad frame shows now.
  for (const std::string& warning : whole.idle_settings())
    fmt::print(stderr, "warning: {}\n", warning);
  const std::vector<geodesic::Camera>& cameras = whole.cameras;
  if (whole.has(whole.panorama)) note_input(whole.panorama);
  const SaveFolder film(folder, {});
  film.begin();
  make_folder(film.draft());
  const auto name_of_frame = [](int frame) { return fmt::format("frame_{:04}.png", frame); };
  int frame = 0;
  for (const geodesic::Camera& camera : cameras) {
    Options options = options_with({});
    options.resolve(options.frames, 1);
    options.resolve(options.time, camera.time);
    const std::string name = name_of_frame(frame++);
    write_atomically(film.draft() / name, {encode_png(render(options))});
    fmt::print(stderr, "{} of {}: {}\n", frame, cameras.size(), printable(folder / name));
  }
  film.accept();
  // Frames that are on no list would still seem part of this film.
  for (Path rest; std::filesystem::exists(rest = folder / name_of_frame(frame)); ++frame)
    std::filesystem::rename(rest, name_for_earlier(rest));
}

}  // namespace reprise::harness::geodesic_adapter
