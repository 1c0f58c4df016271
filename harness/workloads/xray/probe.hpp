// Single pixels, for the checks.
#pragma once

#include "harness/workloads/xray/setup.hpp"
#include "reference/xray/mixing.hpp"
#include "reference/xray/shot.hpp"
#include "reference/xray/tracer.hpp"

namespace reprise::harness::xray_adapter {

struct Pixel {
  std::int64_t view;
  int row;
  int col;
};

// How far a correct result may be from the exact one.
struct Accuracy {
  double shift;  // Of a ray, in pixels.
  Tolerance value;
};

class Probe {
 public:
  Probe(const Setup& setup, const xray::Bvh& bvh, const Arrays& inputs)
      : setup_(setup), inputs_(inputs_in(views_of(inputs))), tracer_(bvh, inputs_.vertices) {}

  struct Paths {
    std::vector<reference::Path> rays;
    bool leaks = false;
  };
  Paths paths(const Pixel& pixel, double col_shift = 0, double row_shift = 0) const;

  // How far `value` lies from what the pixel can be when each ray moves by up to `shift`. Infinite
  // if no such move makes it leak, or not leak, as claimed.
  double distance(const Pixel& pixel, double shift, double value, bool leaks) const;

 private:
  void widen_by_crossings(const Pixel& pixel, std::span<reference::Path> shortest,
                          std::span<reference::Path> longest) const;

  const Setup& setup_;
  xray::Inputs inputs_;
  reference::Tracer tracer_;
};

// Of a sample of the vertices, from the run's own projections of these views.
Check check_gradient(const Setup& setup, const Evidence& evidence, const Units& views,
                     const Accuracy& accuracy);

}  // namespace reprise::harness::xray_adapter
