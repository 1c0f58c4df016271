// Single pixels, and how far moving their rays could change them.
#pragma once

#include "reference/xray/mixing.hpp"
#include "reference/xray/shot.hpp"
#include "reference/xray/tracer.hpp"

namespace reprise::xray {

struct Pixel {
  std::int64_t view;
  int row;
  int col;
};

// It refers to its arguments, which must outlive it.
class Probe {
 public:
  Probe(const Scan& scan, std::span<const Part> parts, const Bvh& bvh, const Inputs& inputs)
      : scan_(scan), parts_(parts), inputs_(inputs), tracer_(bvh, inputs.vertices) {}

  struct Paths {
    std::vector<Path> rays;
    bool leaks = false;
  };
  Paths paths(const Pixel& pixel, double col_shift = 0, double row_shift = 0) const;

  // How far `value` lies from what the pixel can be when each ray moves by up to `shift`. Infinite
  // if no such move makes it leak, or not leak, as claimed.
  double distance(const Pixel& pixel, double shift, double value, bool leaks) const;

 private:
  void widen_by_crossings(const Pixel& pixel, std::span<Path> shortest,
                          std::span<Path> longest) const;

  const Scan& scan_;
  std::span<const Part> parts_;
  Inputs inputs_;
  Tracer tracer_;
};

}  // namespace reprise::xray
