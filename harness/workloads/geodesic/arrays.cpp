#include "harness/workloads/geodesic/arrays.hpp"

#include <algorithm>
#include <cmath>

#include "reference/geodesic/shading.hpp"
#include "reference/geodesic/tracer.hpp"

namespace reprise::harness::geodesic_adapter {

using namespace geodesic;

Arrays inputs_of(Setup& setup, Arrays backdrop) {
  if (backdrop.contains("panorama")) {
    const Shape& shape = backdrop.at("panorama").spec().shape;
    setup.scene.sky.panorama_height = static_cast<int>(shape[0]);
    setup.scene.sky.panorama_width = static_cast<int>(shape[1]);
  }
  backdrop.emplace("cameras", as_array<double>(setup.cameras));
  if (!setup.worldlines.empty()) backdrop.emplace("worldlines", as_array<double>(setup.worldlines));
  return backdrop;
}

Specs output_specs(const Scene& scene) {
  const Shape shape{scene.frames, scene.height, scene.width};
  Specs specs{{"fate", {DType::u8, shape}},
              {"steps", {DType::i32, shape}},
              {"image", {DType::u8, {scene.frames, scene.height, scene.width, 3}}}};
  for (const char* name : {"theta", "phi", "radius", "redshift"}) specs[name] = {DType::f64, shape};
  if (scene.keeps_time) specs["delay"] = {DType::f64, shape};
  return specs;
}

Tables tables_in(const Views& inputs) {
  return {data_of<Camera>(inputs, "cameras"), data_of<Pose>(inputs, "worldlines"),
          data_of<Star>(inputs, "stars"), data_of<std::uint8_t>(inputs, "panorama")};
}

Maps maps_in(const Views& outputs) {
  const auto map = [&](const char* name) { return data_of<double>(outputs, name); };
  return {.fate = data_of<std::uint8_t>(outputs, "fate"),
          .steps = data_of<std::int32_t>(outputs, "steps"),
          .theta = map("theta"),
          .phi = map("phi"),
          .radius = map("radius"),
          .redshift = map("redshift"),
          .delay = map("delay")};
}

void render_pixel(const Setup& setup, const Integrator& integrator, const Tables& tables,
                  const Maps& maps, std::uint8_t* image, std::int64_t pixel) {
  const Hit hit = trace(setup.metric, setup.scene, tables, integrator, pixel);
  maps.store(pixel, hit);
  std::ranges::copy(shade(setup.scene, tables, hit), image + 3 * pixel);
}

Array frame_of(const Array& image, std::int64_t frame, std::int64_t supersample) {
  const Shape& shape = image.spec().shape;
  const std::int64_t pitch = 3 * shape[2];
  const std::uint8_t* rays = image.values<std::uint8_t>().data() + frame * shape[1] * pitch;
  const Array pixels({DType::u8, {shape[1] / supersample, shape[2] / supersample, 3}});
  std::uint8_t* next = pixels.values<std::uint8_t>().data();
  if (supersample == 1) {
    std::copy_n(rays, shape[1] * pitch, next);
    return pixels;
  }
  // Squares are close to intensities, which are what adds.
  const auto count = static_cast<double>(supersample * supersample);
  for (std::int64_t y = 0; y < shape[1]; y += supersample) {
    for (std::int64_t x = 0; x < shape[2]; x += supersample) {
      for (int colour = 0; colour < 3; ++colour) {
        double sum = 0;
        for (std::int64_t i = 0; i < supersample * supersample; ++i) {
          const int level =
              rays[(y + i / supersample) * pitch + 3 * (x + i % supersample) + colour];
          sum += level * level;
        }
        *next++ = static_cast<std::uint8_t>(std::lround(std::sqrt(sum / count)));
      }
    }
  }
  return pixels;
}

}  // namespace reprise::harness::geodesic_adapter
