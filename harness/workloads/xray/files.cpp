#include <fmt/format.h>

#include "formats/images/tiff_writer.hpp"
#include "harness/core/arrays/picture.hpp"
#include "harness/workloads/xray/setup.hpp"

namespace reprise::harness::xray_adapter {
namespace {

using std::int64_t;

constexpr int64_t most_pictures = 36;

// As (views, rows, cols).
Array pages_of(const Setup& setup, const Array& all) {
  const xray::Scan& scan = setup.scan;
  Array pages({DType::f32, {setup.views, scan.rows, scan.cols}});
  float* next = pages.values<float>().data();
  for (int64_t view = 0; view < setup.views; ++view) {
    for (int row = 0; row < scan.rows; ++row)
      next = std::copy_n(&all.values<float>()[scan.index(view, row, 0)], scan.cols, next);
  }
  return pages;
}

}  // namespace

Problem::Files files_of(const Setup& setup, const Arrays& inputs, const Arrays& outputs) {
  const xray::Scan& scan = setup.scan;
  const Array all = projections.in(outputs).converted(DType::f32);
  Problem::Files files;
  if (auto tiff = encode_tiff(pages_of(setup, all))) files["projections.tif"] = std::move(*tiff);
  if (setup.mode == Mode::gradient) {
    files["vertices.npy"] = npy_of(input::vertices.in(inputs));
    files["faces.npy"] = npy_of(input::faces.in(inputs));
  }

  // All pictures have one scale. A pixel that no ray reached would stretch it.
  const auto values = all.values<float>();
  const auto dark = static_cast<float>(-std::log(xray::least_intensity));
  float low = INFINITY;
  float high = -INFINITY;
  for (const float p : values) {
    if (std::isfinite(p) && p != dark)
      std::tie(low, high) = std::pair(std::min(low, p), std::max(high, p));
  }
  const auto leaking = leaks(outputs);
  for (int64_t view = 0; view < setup.views; view += 1 + (setup.views - 1) / most_pictures) {
    const double aspect = length(scan.views[view].up) / length(scan.views[view].across);
    const std::string picture = paint_png(scan.rows, scan.cols, aspect, [&](int64_t y, int64_t x) {
      const int64_t index =
          scan.index(view, scan.rows - 1 - static_cast<int>(y), static_cast<int>(x));
      const float share = high > low ? (values[index] - low) / (high - low) : 0;
      if (std::isnan(share) || (!leaking.empty() && leaking[index] != 0)) return Rgb{255, 0, 0};
      const auto grey = static_cast<std::uint8_t>(255 * std::clamp(share, 0.0F, 1.0F));
      return Rgb{grey, grey, grey};
    });
    files[fmt::format("views/{:07}.png", view)] = picture;
    if (view == 0) files["projection.png"] = picture;
  }
  return files;
}

}  // namespace reprise::harness::xray_adapter
