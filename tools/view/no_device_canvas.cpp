#include "tools/view/canvas.hpp"

namespace reprise::harness::geodesic_adapter {

std::unique_ptr<Canvas> make_device_canvas(int /*device*/) {
  throw EnvironmentError("this build has no CUDA");
}

}  // namespace reprise::harness::geodesic_adapter
