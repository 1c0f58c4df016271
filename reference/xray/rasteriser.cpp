// The fastest way that we know to project a mesh on one core: each face adds its signed depth to
// the pixels that it covers. Vertices are rounded to integers, so that coverage is exact.
#include "reference/xray/straight.hpp"

namespace reprise::xray {
namespace {

using std::int64_t;

constexpr int coordinate_bits = 29;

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

int64_t floor_divide(int64_t a, int64_t positive) {
  return a / positive - (a % positive < 0 ? 1 : 0);
}

struct Corner {
  int64_t x;
  int64_t y;
  double nearness;  // What is linear across the image: 1 / depth, or in a parallel beam the depth.
};

// The pixels that a face covers in one row.
struct Span {
  int row;
  int first;
  int last;
  Vec weights;  // Of the corners, at the first pixel.
  Vec step;
};

class RasterisingCaster : public Caster {
 public:
  RasterisingCaster(const Scan& scan, std::span<const Part> parts, const Inputs& inputs)
      : scan_(scan), parts_(parts), inputs_(inputs), windings_(scan.pixels()) {
    for (const Part& part : parts) {
      auto& [first, end] = vertex_ranges_.emplace_back(INT32_MAX, 0);
      for (const Face& face : faces_of(part)) {
        first = std::min(first, std::ranges::min(face));
        end = std::max(end, std::ranges::max(face) + 1);
      }
      corners_.resize(std::max<std::size_t>(corners_.size(), end));
    }
  }

  void find_chords(const Layer& layer, std::span<double> chords) override {
    std::ranges::fill(chords, 0);
    std::ranges::fill(windings_, 0);
    const bool is_parallel = scan_.is_parallel;
    for_each_span(layer, [&](const Face& face, int sign, const Span& span) {
      const double first = dot(span.weights, nearness_of(face));
      const double step = dot(span.step, nearness_of(face));
      const int64_t start = int64_t{span.row} * scan_.cols + span.first;
      for (int i = 0; i <= span.last - span.first; ++i) {
        const double nearness = first + i * step;
        chords[start + i] += sign * (is_parallel ? nearness : 1 / std::max(nearness, 1.0));
        windings_[start + i] += sign;
      }
    });
    int64_t pixel = 0;
    for (int row = 0; row < scan_.rows; ++row) {
      for (int col = 0; col < scan_.cols; ++col, ++pixel) {
        if (chords[pixel] != 0) chords[pixel] *= layer.shot.depth_length(col, row);
        if (windings_[pixel] != 0) chords[pixel] = std::nan("");
      }
    }
  }

  void add_gradient(const Layer& layer, std::span<const double> weights, Vec* gradient) override {
    for_each_span(layer, [&](const Face& face, int /*sign*/, const Span& span) {
      const auto corner = [&](int k) { return inputs_.vertices[face[k]]; };
      const Vec area = cross(corner(1) - corner(0), corner(2) - corner(0));
      if (dot(area, area) == 0) return;
      const Vec normal = unit(area);
      const Vec turned = layer.pose.turn(normal);
      Vec sums;
      for (int col = span.first; col <= span.last; ++col) {
        Vec shares = span.weights + (col - span.first) * span.step;
        if (!scan_.is_parallel) {
          const double nearness = dot(shares, nearness_of(face));
          if (nearness < 1) continue;  // Behind the detector.
          for (int k = 0; k < 3; ++k) shares[k] *= nearness_of(face)[k] / nearness;
        }
        const double cosine = std::abs(dot(turned, layer.shot.ray(col, span.row).direction));
        sums = sums + weights[int64_t{span.row} * scan_.cols + col] /
                          std::max(cosine, least_cosine) * shares;
      }
      for (int k = 0; k < 3; ++k) gradient[face[k]] = gradient[face[k]] + sums[k] * normal;
    });
  }

 private:
  std::span<const Face> faces_of(const Part& part) const {
    return {inputs_.faces + part.first_face, static_cast<std::size_t>(part.faces)};
  }

  Vec nearness_of(const Face& face) const {
    return {corners_[face[0]].nearness, corners_[face[1]].nearness, corners_[face[2]].nearness};
  }

  template <class Visit>
  void for_each_span(const Layer& layer, Visit visit) {
    const int bits = snap_bits(scan_, layer, parts_[layer.part].box);
    const int64_t pixel = int64_t{1} << bits;
    const auto snap = [&](double x) { return std::llrint(x * static_cast<double>(pixel)); };
    for (auto [vertex, end] = vertex_ranges_[layer.part]; vertex < end; ++vertex) {
      const ImagePoint seen = layer.shot.image_of(layer.pose.place(inputs_.vertices[vertex]));
      corners_[vertex] = {snap(seen.col), snap(seen.row),
                          scan_.is_parallel ? seen.depth : 1 / seen.depth};
    }
    const auto covered = [&](std::initializer_list<int64_t> places, int count) {
      return std::pair(std::max<int64_t>(0, (std::min(places) + pixel - 1) >> bits),
                       std::min<int64_t>(count - 1, std::max(places) >> bits));
    };

    for (Face face : faces_of(parts_[layer.part])) {
      std::array c{corners_[face[0]], corners_[face[1]], corners_[face[2]]};
      const auto [left, right] = covered({c[0].x, c[1].x, c[2].x}, scan_.cols);
      const auto [bottom, top] = covered({c[0].y, c[1].y, c[2].y}, scan_.rows);
      if (left > right || bottom > top) continue;
      const int64_t area =
          (c[1].x - c[0].x) * (c[2].y - c[0].y) - (c[1].y - c[0].y) * (c[2].x - c[0].x);
      if (area == 0) continue;
      const int turn = area > 0 ? 1 : -1;
      const double share = 1 / std::abs(static_cast<double>(area));

      for (int64_t row = bottom; row <= top; ++row) {
        // Edge k faces corner k. Its function is at_zero + slope * col, and positive inside.
        std::array<int64_t, 3> at_zero{};
        std::array<int64_t, 3> slope{};
        auto [first, last] = std::pair(left, right);
        for (int k = 0; k < 3; ++k) {
          const Corner& from = c[(k + 1) % 3];
          const int64_t dx = turn * (c[(k + 2) % 3].x - from.x);
          const int64_t dy = turn * (c[(k + 2) % 3].y - from.y);
          at_zero[k] = dx * (row * pixel - from.y) + dy * from.x;
          slope[k] = -dy * pixel;
          // A pixel on an edge belongs to the face on its right, or else above it.
          if (dy < 0) first = std::max(first, -floor_divide(at_zero[k], slope[k]));
          if (dy > 0) last = std::min(last, floor_divide(at_zero[k] - 1, -slope[k]));
          if (dy == 0 && at_zero[k] < (dx > 0 ? 0 : 1)) last = -1;
        }
        if (first > last) continue;
        Span span{static_cast<int>(row), static_cast<int>(first), static_cast<int>(last)};
        for (int k = 0; k < 3; ++k) {
          span.weights[k] = share * static_cast<double>(at_zero[k] + slope[k] * first);
          span.step[k] = share * static_cast<double>(slope[k]);
        }
        visit(face, layer.shot.is_right_handed() ? turn : -turn, span);
      }
    }
  }

  const Scan& scan_;
  std::span<const Part> parts_;
  Inputs inputs_;
  std::vector<std::pair<std::int32_t, std::int32_t>> vertex_ranges_;
  std::vector<Corner> corners_;
  std::vector<int> windings_;
};

}  // namespace

bool can_rasterise(const Scan& scan, std::span<const Part> parts) {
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

std::unique_ptr<Caster> make_rasterising_caster(const Scan& scan, std::span<const Part> parts,
                                                const Inputs& inputs) {
  return std::make_unique<RasterisingCaster>(scan, parts, inputs);
}

}  // namespace reprise::xray
