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

  Arrays draw(const Setup& setup, const geodesic::Integrator& integrator,
              const Arrays& inputs) override {
    gpu::check(cudaSetDevice(device_));  // Each request may come on another thread.
    Views device_inputs, device_outputs;
    for (const auto& [key, array] : inputs) {
      void* data = (device_inputs[key] = reserve(key, array.spec())).data;
      if (!uploaded_.contains(key) || uploaded_.at(key).data() != array.data())
        gpu::check(cudaMemcpy(data, array.data(), array.bytes().size(), cudaMemcpyHostToDevice));
    }
    uploaded_ = inputs;
    for (const auto& [key, spec] : output_specs(setup.scene))
      device_outputs[key] = reserve(key, spec);
    render_on_gpu(setup, integrator, device_inputs, device_outputs, nullptr);

    for (auto& [key, array] : downloaded_) {
      const ArrayView& drawn = device_outputs.at(key);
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
  Arrays downloaded_ = allocate({{"image", {}}, {"fate", {}}});
};

}  // namespace

std::unique_ptr<Canvas> make_device_canvas(int device) {
  return std::make_unique<DeviceCanvas>(device);
}

}  // namespace reprise::harness::geodesic_adapter
