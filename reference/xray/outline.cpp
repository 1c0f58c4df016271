#include "reference/xray/outline.hpp"

namespace reprise::xray {
namespace {

using std::int64_t;

constexpr int coordinate_bits = 29;
constexpr int64_t vertices_per_part = 32768;
constexpr int64_t most_batches = 128;
constexpr int64_t shared_band_pixels = 16384;

// The bits for a share of a pixel, or 0 if the part is too near the source.
int snap_bits(const Scan& scan, const Layer& layer, const Box& box) {
  double extent = std::max(scan.rows, scan.cols);
  for (int corner = 0; corner < 8; ++corner) {
    const ImagePoint seen = layer.shot.image_of(layer.pose.place(box.corner(corner)));
    if (!scan.is_parallel && seen.depth <= 0) return 0;
    extent = std::max({extent, std::abs(seen.col), std::abs(seen.row)});
  }
  return coordinate_bits - 1 - std::ilogb(extent);
}

template <bool is_parallel>
void snap_all(Pose map, double pixel, const Vec* vertices, std::span<Corner> corners) {
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec seen = map.place(vertices[i]);
    const double nearness = is_parallel ? seen[2] : 1 / seen[2];
    const double zoom = is_parallel ? pixel : pixel * nearness;
    corners[i].x = static_cast<std::int32_t>(std::rint(zoom * seen[0]));
    corners[i].y = static_cast<std::int32_t>(std::rint(zoom * seen[1]));
    corners[i].nearness = nearness;
  }
}

void sort_into_bands(Window whole, int row_bits, std::span<const Face> faces,
                     std::span<std::vector<Face>> bands) {
  for (std::vector<Face>& band : bands) band.clear();
  for (const Face& face : faces) {
    const Triangle triangle = whole.triangle_of(face);
    if (!triangle.has_pixels()) continue;
    const int last = triangle.rows.last >> row_bits;
    for (int band = triangle.rows.first >> row_bits; band <= last; ++band)
      bands[band].push_back(face);
  }
}

}  // namespace

bool can_snap(const Scan& scan, std::span<const Part> parts) {
  if (scan.radius != 0) return false;
  for (int64_t view = 0; view < std::ssize(scan.views); ++view) {
    for (const Sample& sample : scan.samples) {
      for (int part = 0; part < std::ssize(parts); ++part) {
        const Layer layer{Shot(scan, view, sample), part, scan.pose(view, part)};
        if (snap_bits(scan, layer, parts[part].box) < least_snap_bits) return false;
      }
    }
  }
  return true;
}

Outline::Outline(const Scan& scan, std::span<const Part> parts, const Inputs& inputs)
    : scan_(scan), parts_(parts), inputs_(inputs) {
  for (const Part& part : parts) {
    const auto [first, end] = vertex_ranges_.emplace_back(vertices_of(part, inputs.faces));
    corners_.resize(std::max<std::size_t>(corners_.size(), end));
  }
}

Window Outline::snap(const Layer& layer) {
  const int bits = snap_bits(scan_, layer, parts_[layer.part].box);
  const int64_t lowest = vertex_ranges_[layer.part].first;
  const int64_t count = std::max<int64_t>(0, vertex_ranges_[layer.part].second - lowest);
  parallel_ranges(count, vertices_per_part, [&](int64_t first, int64_t end) {
    (scan_.is_parallel ? snap_all<true>
                       : snap_all<false>)(layer.shot.image_map(layer.pose), std::ldexp(1, bits),
                                          inputs_.vertices + lowest + first,
                                          std::span(corners_).subspan(lowest + first, end - first));
  });
  return {corners_.data(), bits, {0, scan_.cols - 1}, {0, scan_.rows - 1}};
}

void Outline::for_each_batch(int part,
                             const std::function<void(Batch&, std::span<const Face>)>& body) {
  const int64_t faces = parts_[part].faces;
  const int64_t count = std::min((faces + scan_.pixels()) / shared_band_pixels + 1, most_batches);
  batches_.resize(count);
  parallel_for(count, [&](int64_t batch) {
    const Face* all = inputs_.faces + parts_[part].first_face;
    body(batches_[batch], {all + batch * faces / count, all + (batch + 1) * faces / count});
  });
}

// A pixel sums its faces in one order, however high the bands are.
void Outline::draw_bands(const Layer& layer, int64_t band_pixels,
                         const std::function<void(const Window&, Lists)>& draw) {
  const Window whole = snap(layer);
  if (thread_count() > 1) band_pixels = std::min(band_pixels, shared_band_pixels);
  if (band_pixels >= scan_.pixels()) {
    const Part& part = parts_[layer.part];
    const std::span<const Face> all(inputs_.faces + part.first_face, part.faces);
    // As a part, so that thread_index() is below thread_count() within a caller's threads too.
    return parallel_for(1, [&](int64_t /*band*/) { draw(whole, {&all, 1}); });
  }
  const int row_bits = std::ilogb(std::max<int64_t>(1, band_pixels / scan_.cols));
  for_each_batch(layer.part, [&](Batch& batch, std::span<const Face> faces) {
    batch.bands.resize(((scan_.rows - 1) >> row_bits) + 1);
    sort_into_bands(whole, row_bits, faces, batch.bands);
  });
  parallel_ranges(scan_.rows, 1 << row_bits, [&](int64_t first, int64_t end) {
    std::vector<std::span<const Face>> lists(batches_.size());
    for (std::size_t i = 0; i < lists.size(); ++i) lists[i] = batches_[i].bands[first >> row_bits];
    Window band = whole;
    band.rows = {static_cast<int>(first), static_cast<int>(end - 1)};
    draw(band, lists);
  });
}

void Outline::add_gradient(const Layer& layer,
                           const std::function<void(const Window&, std::span<FacePush>)>& find_sums,
                           Vec* gradient) {
  const Window whole = snap(layer);
  for_each_batch(layer.part, [&](Batch& batch, std::span<const Face> faces) {
    batch.pushes.clear();
    for (const Face& face : faces) {
      const Triangle triangle = whole.triangle_of(face);
      if (!triangle.has_pixels() || triangle.area() == 0) continue;
      const auto corner = [&](int k) { return inputs_.vertices[face[k]]; };
      const Vec area = cross(corner(1) - corner(0), corner(2) - corner(0));
      if (dot(area, area) != 0) batch.pushes.push_back({face, unit(area)});
    }
    find_sums(whole, batch.pushes);
  });
  for (const Batch& batch : batches_) {
    for (const auto& [face, normal, sums] : batch.pushes) {
      for (int k = 0; k < 3; ++k) gradient[face[k]] = gradient[face[k]] + sums[k] * normal;
    }
  }
}

}  // namespace reprise::xray
