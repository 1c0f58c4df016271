// Projection along straight rays, with the gradient of a loss. A view divides among threads.
#pragma once

#include <memory>

#include "reference/xray/mixing.hpp"
#include "reference/xray/shot.hpp"
#include "reference/xray/tracer.hpp"

namespace reprise::xray {

// One part, as one shot sees it.
struct Layer {
  Shot shot;
  int part = 0;
  Pose pose;
};

// Finds a layer's chords. Images are in rows.
class Caster {
 public:
  virtual ~Caster() = default;

  // It is given each row once, on any thread. A chord is NaN where a ray leaks.
  using TakeRow = std::function<void(int row, std::span<const double> chords)>;
  virtual void find_chords(const Layer& layer, const TakeRow& take) = 0;
  // Adds the gradient of the sum of weights * chords. A crossing with barycentric weight b, on a
  // face with the unit normal n, gives a corner b n / |n . direction|.
  virtual void add_gradient(const Layer& layer, std::span<const double> weights, Vec* gradient) = 0;
};

std::unique_ptr<Caster> make_tracing_caster(const Scan& scan, const Tracer& tracer);

std::unique_ptr<Caster> make_slicing_caster(const Scan& scan, std::span<const Part> parts,
                                            const Inputs& inputs);

// The next two are faster. They round each vertex's image to integers, so they need a flat detector
// and parts that lie well in front of the source.
bool can_snap(const Scan& scan, std::span<const Part> parts);
std::unique_ptr<Caster> make_rasterising_caster(const Scan& scan, std::span<const Part> parts,
                                                const Inputs& inputs);
std::unique_ptr<Caster> make_lane_caster(const Scan& scan, std::span<const Part> parts,
                                         const Inputs& inputs);

// The first vertex that the part uses, and the one after its last.
std::pair<std::int32_t, std::int32_t> vertices_of(const Part& part, const Face* faces);

class Projector {
 public:
  Projector(const Scan& scan, int parts, const Inputs& inputs, std::unique_ptr<Caster> caster);

  // Writes the view's pixels, and adds its share of the gradient if there is one.
  void project(std::int64_t view, const Outputs& outputs);
  // Adds the view's share of the gradient of the sum of weights * projections, in a plain scan.
  void backproject(std::int64_t view, const float* weights, Vec* gradient);

 private:
  std::span<double> image(std::size_t layer);
  void scale_row(std::int64_t view, int row, std::span<const double> chords,
                 const Outputs& outputs);
  void finish_pixel(std::int64_t view, int row, int col, std::span<Path> paths,
                    const Outputs& outputs);

  const Scan& scan_;
  int parts_;
  Inputs inputs_;
  std::unique_ptr<Caster> caster_;
  std::vector<Layer> layers_;
  std::vector<double> images_;  // For each layer its chords, and then the loss's slopes by them.
};

}  // namespace reprise::xray
