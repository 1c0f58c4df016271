// Which phase each voxel is: from a scan, or a built-in sample.
#pragma once

#include "formats/images/image_file.hpp"
#include "harness/workloads/heat/materials.hpp"
#include "reference/heat/model.hpp"

namespace reprise::harness::heat_adapter {

// Both the constructor and phases() throw InputError.
class Volume {
 public:
  // Reads only a file's header.
  Volume(Parameters& parameters, const std::vector<Phase>& phases, std::uint64_t seed);

  // Periodic along every axis.
  const heat::Box& box() const { return box_; }
  bool is_scan() const { return file_.has_value(); }
  Array phases() const;

 private:
  void open(Parameters& parameters);
  Array by_threshold(const Array& values) const;
  Array by_label(const Array& values) const;
  Array sample() const;

  heat::Box box_;
  std::vector<Phase> phases_;
  std::optional<ImageFile> file_;
  std::string name_;  // Of the file or the sample.
  std::vector<double> thresholds_;
  double fraction_;
  std::uint64_t seed_;
};

// Slowest axis first.
Shape shape_of(int dimensions, const std::array<int, 3>& sides);

}  // namespace reprise::harness::heat_adapter
