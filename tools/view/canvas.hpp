#pragma once

#include "harness/workloads/geodesic/setup.hpp"

namespace reprise::harness::geodesic_adapter {

// Renders frame after frame, and keeps its memory between them.
class Canvas {
 public:
  virtual ~Canvas() = default;

  // Returns at least the outputs `image` and `fate`, which the next call may overwrite.
  virtual Arrays draw(const Picture& picture, const geodesic::Integrator& integrator) = 0;

  std::string name;
  bool is_gpu = false;
};

// Uses all cores.
std::unique_ptr<Canvas> make_host_canvas();
// That GPU must be the selected one.
std::unique_ptr<Canvas> make_device_canvas(int device);

}  // namespace reprise::harness::geodesic_adapter
