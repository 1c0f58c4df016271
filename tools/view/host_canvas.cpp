#include "harness/core/support/host.hpp"
#include "tools/view/canvas.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

class HostCanvas : public Canvas {
 public:
  HostCanvas() { name = "CPU"; }

  Arrays draw(const Setup& setup, const geodesic::Integrator& integrator,
              const Arrays& inputs) override {
    Arrays outputs = allocate(output_specs(setup.scene));
    const geodesic::Tables tables = tables_in(views_of(inputs));
    const geodesic::Maps maps = maps_in(views_of(outputs));
    std::uint8_t* image = outputs.at("image").values<std::uint8_t>().data();
    const std::int64_t width = setup.scene.width;
    parallel_for(setup.scene.pixels() / width, [&](std::int64_t row) {
      for (std::int64_t pixel = row * width; pixel < (row + 1) * width; ++pixel)
        render_pixel(setup, integrator, tables, maps, image, pixel);
    });
    return outputs;
  }
};

}  // namespace

std::unique_ptr<Canvas> make_host_canvas() {
  return std::make_unique<HostCanvas>();
}

}  // namespace reprise::harness::geodesic_adapter
