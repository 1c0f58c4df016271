#include "gpu/support/resources.hpp"
#include "harness/core/device/device.hpp"
#include "tools/view/canvas.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

class DeviceCanvas : public Canvas {
 public:
  explicit DeviceCanvas(int device) : device_(device) {
    name = describe_device().name;
    is_gpu = true;
  }

  Arrays draw(const Picture& picture, const geodesic::Integrator& integrator) override {
    gpu::check(cudaSetDevice(device_));  // Each request may come on another thread.
    Bindings on_device;
    for (const auto& [key, array] : picture.inputs) {
      void* data = (on_device.inputs[key] = reserve(key, array.spec())).data;
      if (!uploaded_.contains(key) || uploaded_.at(key).data() != array.data())
        gpu::check(cudaMemcpy(data, array.data(), array.bytes().size(), cudaMemcpyHostToDevice));
    }
    uploaded_ = picture.inputs;
    for (const auto& [key, spec] : picture.output_specs())
      on_device.outputs[key] = reserve(key, spec);
    render_on_gpu(picture, integrator, on_device);

    for (auto& [key, array] : downloaded_) {
      const ArrayView& drawn = on_device.outputs.at(key);
      if (array.spec() != drawn.spec) array = Array(drawn.spec);
      gpu::check(
          cudaMemcpy(array.data(), drawn.data, array.bytes().size(), cudaMemcpyDeviceToHost));
    }
    return downloaded_;
  }

 private:
  ArrayView reserve(const std::string& key, const ArraySpec& spec) {
    gpu::DeviceBuffer<char>& buffer = buffers_[key];
    if (buffer.size() < spec.bytes()) buffer = gpu::DeviceBuffer<char>(spec.bytes());
    return {spec, buffer.data()};
  }

  int device_;
  std::map<std::string, gpu::DeviceBuffer<char>> buffers_;
  Arrays uploaded_;  // Held, so that no other array can have the same address.
  Arrays downloaded_ = allocate({{output::image.name, {}}, {output::fate.name, {}}});
};

}  // namespace

std::unique_ptr<Canvas> make_device_canvas(int device) {
  return std::make_unique<DeviceCanvas>(device);
}

}  // namespace reprise::harness::geodesic_adapter
