// The rasteriser for any detector and source. The rays of a column lie in one plane, which cuts two
// of a face's edges. A ray crosses the face if its line passes above one cut and not the other. A
// vertex is on one side of the plane in all its faces, and an edge's cut has the same bits in both
// of its faces, so no ray leaks.
#include "reference/support/threads.hpp"
#include "reference/xray/straight.hpp"

namespace reprise::xray {
namespace {

using std::int64_t;

constexpr int band_cols = 16;
constexpr int64_t items_per_part = 8192;

// Columns or rows, without the end.
struct Range {
  int first;
  int end;
};

// The explicit fma gives a vertex the same bits in each of its faces.
double coordinate(const Pose& map, Vec point, int axis) {
  return std::fma(
      map.x[axis], point[0],
      std::fma(map.y[axis], point[1], std::fma(map.z[axis], point[2], map.shift[axis])));
}

// A NaN becomes 0.
double clamped(double x, double most) {
  return std::min(x > 0 ? x : 0, most);
}

// Where a column's plane cuts the edge between two corners.
struct Cut {
  Vec weights() const {
    Vec all;
    all[left] = 1 - share;
    all[right] = share;
    return all;
  }

  int left;
  int right;
  double share;
  double height;  // The row, times the divisor.
  double depth;
  double divisor;  // Of the perspective. It is negative behind the source, and never 0.
  int row;         // The first at or past it.
};

// The rows in which a column's lines cross a face in one sense.
struct Span {
  // How far the crossing is from one cut to the other.
  double share(int row) const {
    const double over_one = row * one.divisor - one.height;
    return clamped(over_one / (over_one - (row * other.divisor - other.height)), 1);
  }
  double depth(double share) const { return one.depth + share * (other.depth - one.depth); }

  const Cut& one;
  const Cut& other;
  int col;
  Range rows;
  int sign;  // 1 if they leave.
};

class SlicingCaster : public Caster {
 public:
  SlicingCaster(const Scan& scan, std::span<const Part> parts, const Inputs& inputs)
      : scan_(scan), parts_(parts), inputs_(inputs), columns_(scan.cols) {
    for (const Part& part : parts) {
      const auto [first, end] = vertices_of(part, inputs.faces);
      vertex_ranges_.push_back({first, std::max(first, end)});
      passings_.resize(std::max<std::size_t>(passings_.size(), end));
    }
  }

  void find_chords(const Layer& layer, const TakeRow& take) override {
    chords_.resize(scan_.pixels());
    sums_.resize(thread_count());
    for_each_sector(layer, [&](Range sector) {
      bands_.resize((sector.end - sector.first + band_cols - 1) / band_cols);
      for (std::vector<Face>& band : bands_) band.clear();
      for (const Face& face : faces_of(layer)) {
        const auto [first, end] = columns_of(face, sector);
        for (int band = (first - sector.first) / band_cols;
             first < end && sector.first + band * band_cols < end; ++band)
          bands_[band].push_back(face);
      }
      parallel_for(std::ssize(bands_), [&](int64_t band) {
        const int first = sector.first + static_cast<int>(band) * band_cols;
        draw(bands_[band], {first, std::min(first + band_cols, sector.end)});
      });
    });
    parallel_ranges(scan_.rows, items_per_part / scan_.cols + 1, [&](int64_t first, int64_t end) {
      for (int64_t row = first; row < end; ++row)
        take(static_cast<int>(row), std::span(chords_).subspan(row * scan_.cols, scan_.cols));
    });
  }

  // The pushes are added in the mesh's order.
  void add_gradient(const Layer& layer, std::span<const double> weights, Vec* gradient) override {
    const std::span<const Face> faces = faces_of(layer);
    pushes_.resize(faces.size());
    for_each_sector(layer, [&](Range sector) {
      const int64_t grain = std::ssize(faces) / (8 * int64_t{thread_count()}) + 1;
      parallel_ranges(std::ssize(faces), grain, [&](int64_t first, int64_t end) {
        for (int64_t i = first; i < end; ++i) pushes_[i] = push(layer, faces[i], sector, weights);
      });
      for (std::size_t i = 0; i < faces.size(); ++i) {
        for (int k = 0; k < 3; ++k)
          gradient[faces[i][k]] = gradient[faces[i][k]] + pushes_[i].sums[k] * pushes_[i].normal;
      }
    });
  }

 private:
  struct Column {
    Vec beam(int row) const { return first_beam + row * by_row; }

    Pose map;
    Vec first_beam;
    Vec by_row;
  };

  // How a sector's planes pass a vertex.
  struct Passing {
    bool is_right(int of_col) const { return starts_right != (of_col >= col); }

    int col;  // The first on whose other side it is, or the sector's end.
    bool starts_right;
  };

  // Of a band, by column and row. A winding is the change from the row before.
  struct Sums {
    std::vector<double> depths;
    std::vector<int> windings;
  };

  struct Push {
    Vec normal;
    Vec sums;
  };

  std::span<const Face> faces_of(const Layer& layer) const {
    return {inputs_.faces + parts_[layer.part].first_face,
            static_cast<std::size_t>(parts_[layer.part].faces)};
  }

  // A sector's planes turn one way, by under half a turn, so they pass each vertex only once.
  // There is just one, unless the source is inside a cylinder's bowl or far to its side.
  void for_each_sector(const Layer& layer, const std::function<void(Range)>& visit) {
    const Shot& shot = layer.shot;
    for (int col = 0; col < scan_.cols; ++col) {
      const Vec beam = shot.beam(col, 0);
      columns_[col] = {shot.column_map(col, layer.pose), beam,
                       1.0 / scan_.rows * (shot.beam(col, scan_.rows) - beam)};
    }
    const auto turns_right = [&](int from, int to) {
      const Ray ray = shot.ray(to, 0).seen_from(layer.pose);
      return coordinate(columns_[from].map, ray.at(scan_.is_parallel ? 0 : ray.end), 0) > 0;
    };
    for (int first = 0, end = 0; first < scan_.cols; first = end) {
      const bool way = turns_right(first, first + 1);
      end = scan_.radius == 0 ? scan_.cols : first + 1;
      while (end < scan_.cols && turns_right(end - 1, end) == way && turns_right(first, end) == way)
        ++end;
      find_passings(vertex_ranges_[layer.part], {first, end});
      visit({first, end});
    }
  }

  void find_passings(Range vertices, Range sector) {
    parallel_ranges(vertices.end - vertices.first, items_per_part, [&](int64_t first, int64_t end) {
      for (int64_t i = vertices.first + first; i < vertices.first + end; ++i) {
        const auto is_right = [&](int col) {
          return coordinate(columns_[col].map, inputs_.vertices[i], 0) > 0;
        };
        const bool starts_right = is_right(sector.first);
        int last_alike = sector.first;
        for (int left = sector.end - sector.first; left > 1; left -= left / 2)
          last_alike += is_right(last_alike + left / 2) == starts_right ? left / 2 : 0;
        passings_[i] = {last_alike + 1, starts_right};
      }
    });
  }

  std::array<bool, 3> sides_of(const Face& face, int col) const {
    return {passings_[face[0]].is_right(col), passings_[face[1]].is_right(col),
            passings_[face[2]].is_right(col)};
  }

  static bool is_cut(std::array<bool, 3> sides) {
    return sides[0] != sides[1] || sides[0] != sides[2];
  }

  // Those that may cut the face.
  Range columns_of(const Face& face, Range within) const {
    Range range{within.end, within.first};
    for (const std::int32_t vertex : face) {
      const int col = passings_[vertex].col;
      if (col > within.first && col < within.end)
        range = {std::min(range.first, col), std::max(range.end, col)};
    }
    return {is_cut(sides_of(face, within.first)) ? within.first : range.first,
            is_cut(sides_of(face, within.end - 1)) ? within.end : range.end};
  }

  [[gnu::always_inline]] Cut cut(const Pose& map, const Face& face, int left, int right) const {
    constexpr double least_divisor = 1e-100;
    const auto at = [&](int k, int axis) {
      return coordinate(map, inputs_.vertices[face[k]], axis);
    };
    const double share = clamped(at(left, 0) / (at(left, 0) - at(right, 0)), 1);
    const auto between = [&](int axis) {
      return std::fma(share, at(right, axis) - at(left, axis), at(left, axis));
    };
    const double height = between(1);
    const double depth = between(2);
    const double away = std::abs(depth) < least_divisor ? least_divisor : depth;
    const double divisor = scan_.is_parallel ? 1 : away;
    const auto row = static_cast<int>(std::ceil(clamped(height / divisor, scan_.rows)));
    return {left, right, share, height, depth, divisor, row};
  }

  template <class Visit>
  void for_each_span(const Face& face, Range within, const Visit& visit) const {
    const auto [first, end] = columns_of(face, within);
    for (int col = first; col < end; ++col) {
      const auto is_right = sides_of(face, col);
      if (!is_cut(is_right)) continue;
      // Going round the face, one edge crosses the plane to the right and the other to the left.
      const auto edge_to = [&](bool side) {
        return is_right[0] != side && is_right[1] == side   ? 0
               : is_right[1] != side && is_right[2] == side ? 1
                                                            : 2;
      };
      const Cut one = cut(columns_[col].map, face, edge_to(true), (edge_to(true) + 1) % 3);
      const Cut other = cut(columns_[col].map, face, (edge_to(false) + 1) % 3, edge_to(false));
      const auto visit_rows = [&](Range rows) {
        const bool is_above_one = (rows.first >= one.row) == (one.divisor > 0);
        if (rows.first < rows.end) visit(Span{one, other, col, rows, is_above_one ? 1 : -1});
      };
      const auto [low, high] = std::minmax(one.row, other.row);
      if ((one.divisor > 0) == (other.divisor > 0)) {
        visit_rows({low, high});
      } else {  // The slice passes the source.
        visit_rows({0, low});
        visit_rows({high, scan_.rows});
      }
    }
  }

  double within_ray(double depth) const { return scan_.is_parallel ? depth : clamped(depth, 1); }

  void draw(std::span<const Face> faces, Range band) {
    const int64_t stride = (scan_.rows + 1) | 8;  // Or a row would fill one cache set.
    auto& [depths, windings] = sums_[thread_index()];
    depths.assign(band_cols * stride, 0);
    windings.assign(band_cols * stride, 0);
    const auto add = [&, depths = depths.data(), windings = windings.data()](const Span& span) {
      const int64_t start = (span.col - band.first) * stride;
      windings[start + span.rows.first] += span.sign;
      windings[start + span.rows.end] -= span.sign;
      for (int row = span.rows.first; row < span.rows.end; ++row)
        depths[start + row] += span.sign * within_ray(span.depth(span.share(row)));
    };
    for (const Face& face : faces) for_each_span(face, band, add);

    std::array<int, band_cols> winding{};
    for (int row = 0; row < scan_.rows; ++row) {
      double* chords = &chords_[int64_t{row} * scan_.cols + band.first];
      for (int i = 0; i < band.end - band.first; ++i) {
        winding[i] += windings[i * stride + row];
        double chord = depths[i * stride + row];
        if (chord != 0) chord *= length(columns_[band.first + i].beam(row));
        chords[i] = winding[i] == 0 ? chord : std::nan("");
      }
    }
  }

  Push push(const Layer& layer, const Face& face, Range sector,
            std::span<const double> weights) const {
    const auto corner = [&](int k) { return inputs_.vertices[face[k]]; };
    const Vec area = cross(corner(1) - corner(0), corner(2) - corner(0));
    if (dot(area, area) == 0) return {};
    Push push{unit(area)};
    const Vec normal = layer.pose.turn(push.normal);
    for_each_span(face, sector, [&](const Span& span) {
      double on_one = 0;
      double on_other = 0;
      for (int row = span.rows.first; row < span.rows.end; ++row) {
        const double share = span.share(row);
        const double depth = span.depth(share);
        if (within_ray(depth) != depth) continue;
        const double cosine = std::abs(dot(normal, unit(columns_[span.col].beam(row))));
        const double term =
            weights[int64_t{row} * scan_.cols + span.col] / std::max(cosine, least_cosine);
        on_one += term * (1 - share);
        on_other += term * share;
      }
      push.sums = push.sums + on_one * span.one.weights() + on_other * span.other.weights();
    });
    return push;
  }

  const Scan& scan_;
  std::span<const Part> parts_;
  Inputs inputs_;
  std::vector<Range> vertex_ranges_;
  std::vector<Column> columns_;
  std::vector<Passing> passings_;
  std::vector<std::vector<Face>> bands_;
  std::vector<Sums> sums_;  // For each thread.
  std::vector<double> chords_;
  std::vector<Push> pushes_;
};

}  // namespace

std::unique_ptr<Caster> make_slicing_caster(const Scan& scan, std::span<const Part> parts,
                                            const Inputs& inputs) {
  return std::make_unique<SlicingCaster>(scan, parts, inputs);
}

}  // namespace reprise::xray
