// The pixels of a heat map, and of its colour scale.
#pragma once

#include "formats/chart.hpp"
#include "harness/core/arrays/picture.hpp"

namespace reprise::harness::render {

// Values of both signs run from blue through white at zero to red. Others run from pale to dark
// blue. NaN and infinities are grey.
class ColourScale {
 public:
  explicit ColourScale(const std::vector<double>& values);

  const Axis& axis() const { return axis_; }
  Rgb colour(double value) const;
  // An upright bar, with the axis's end at the top.
  std::string png() const;

 private:
  std::vector<double> ends_;
  Axis axis_;
};

// From the outer edge of the first cell to that of the last.
Axis axis_of_cells(const std::vector<double>& centres);

// With x to the right and y upwards. A pixel that holds several cells shows their mean.
std::string heat_map_png(const HeatMap& map, const ColourScale& scale, std::int64_t width,
                         std::int64_t height);

}  // namespace reprise::harness::render
