#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "python/_reprise/kernels/call.hpp"
#include "python/_reprise/kernels/xray_meshes.hpp"
#include "python/_reprise/kernels/xray_scan.hpp"
#include "reference/xray/projector.hpp"

#ifdef REPRISE_HAS_CUDA
#include "python/_reprise/kernels/xray_device.hpp"
#endif

namespace reprise::python {
namespace {

using ByMesh = std::map<int, Operand>;
using Warnings = std::vector<std::string>;

// Fewer do not pay for the GPU's set-up.
constexpr std::int64_t least_gpu_pixels = 1 << 24;

// What is kept between calls.
struct Meshes {
  MovingMeshes moving;
  std::vector<xray::Vec> arrivals;
  std::mutex guard;
#ifdef REPRISE_HAS_CUDA
  KeptProjector on_gpu;
#endif
};

template <class T>
T* records_in(const harness::ArrayView& array) {
  return static_cast<T*>(array.data);
}

std::unique_ptr<Meshes> meshes_of(const std::vector<Operand>& faces,
                                  const std::vector<std::int64_t>& vertex_counts) {
  const nb::gil_scoped_release without_gil;
  std::vector<std::span<const std::int64_t>> indices;
  indices.reserve(faces.size());
  for (const Operand& each : faces) indices.push_back(each.view.values<const std::int64_t>());
  return std::unique_ptr<Meshes>(new Meshes{MovingMeshes(indices, vertex_counts)});
}

xray::Scan scan_of(const std::map<std::string, std::string>& fields, const Operand& table) {
  return astra_scan(fields, table.view.values<const double>());
}

harness::Shape shape_of(const xray::Scan& scan) {
  return {scan.rows, std::ssize(scan.views), scan.cols};
}

// The host must see the vertices even for the GPU, whose rasteriser is framed on their boxes.
Warnings follow(Call& call, Meshes& meshes, const ByMesh& vertices, bool surveys) {
  std::vector<xray::Vec>& arrivals = meshes.arrivals;
  arrivals.clear();
  for (const auto& [part, own] : vertices) {
    const std::size_t first = arrivals.size();
    arrivals.resize(first + own.shape().front());
    call.copy(arrivals.data() + first, own.view.data, own.view.spec.bytes());
  }
  meshes.moving.move(arrivals);
  return surveys ? meshes.moving.survey() : Warnings();
}

Warnings survey(const Place& place, Meshes& meshes, const ByMesh& vertices) {
  Warnings warnings;
  run(place, /*is_worth_gpu=*/false, [&](Call& call) {
    const std::scoped_lock lock(meshes.guard);
    warnings = follow(call, meshes, vertices, /*surveys=*/true);
  });
  return warnings;
}

// Writes the projections, or with weights the gradient of the sum of weights * projections.
void cast_on_cpu(Call& call, MovingMeshes& meshes, const xray::Scan& scan, const float* weights,
                 const harness::ArrayView& result) {
  const xray::Scene& scene = meshes.scene();
  const reference::XrayProjector projector(scan, scene.parts, reference::XrayKernel::simd);
  const xray::Inputs inputs{scene.mesh.vertices.data(), scene.mesh.faces.data()};
  if (weights == nullptr)
    return projector.project(inputs, {records_in<float>(result)}, call.progress);
  std::ranges::fill(result.values<double>(), 0);
  projector.backproject(inputs, weights, records_in<xray::Vec>(result), call.progress);
}

#ifdef REPRISE_HAS_CUDA
const xray::Vec* joined_on_gpu(Call& call, Meshes& meshes, const ByMesh& vertices) {
  const harness::ArrayView joined{{harness::DType::f64, {std::ssize(meshes.arrivals), 3}},
                                  meshes.arrivals.data()};
  return records_in<xray::Vec>(vertices.size() == 1 ? call.read(vertices.at(0))
                                                    : call.read(joined));
}

void cast_on_gpu(Call& call, Meshes& meshes, const xray::Vec* vertices, const xray::Scan& scan,
                 const float* weights, const harness::ArrayView& result) {
  const auto work = [&](gpu::XrayProjector& projector, const xray::Face* faces) {
    if (weights == nullptr)
      return projector.project({vertices, faces}, {records_in<float>(result)}, call.stream());
    const auto scratch = call.scratch_of<float>(scan.pixels() * std::ssize(scan.views));
    gpu::check(cudaMemsetAsync(result.data, 0, result.spec.bytes(), call.stream()));
    projector.backproject({vertices, faces}, weights, records_in<xray::Vec>(result), scratch.data(),
                          call.stream());
  };
  meshes.on_gpu.use(meshes.moving, scan, call.stream(), work);
}
#endif

Warnings cast(const Place& place, Meshes& meshes, const ByMesh& vertices, bool surveys,
              const xray::Scan& geometry, const std::vector<double>& attenuations,
              const std::optional<Operand>& weights, const Operand& result) {
  Warnings warnings;
  const std::int64_t pixels = geometry.pixels() * std::ssize(geometry.views);
  run(place, pixels >= least_gpu_pixels, [&](Call& call) {
    const std::scoped_lock lock(meshes.guard);
    warnings = follow(call, meshes, vertices, surveys);
    if (weights) meshes.moving.require_closed();
    xray::Scan scan = geometry;
    scan.spectrum = {meshes.moving.line_of(attenuations)};
    move_detectors_behind(meshes.moving.scene().parts, scan);
    const float* by_pixel = weights ? records_in<float>(call.read(*weights)) : nullptr;
#ifdef REPRISE_HAS_CUDA
    if (call.is_on_gpu()) {
      return cast_on_gpu(call, meshes, joined_on_gpu(call, meshes, vertices), scan, by_pixel,
                         call.write(result));
    }
#endif
    cast_on_cpu(call, meshes.moving, scan, by_pixel, call.write(result));
  });
  return warnings;
}

}  // namespace
}  // namespace reprise::python

NB_MODULE(xray, module) {
  using namespace reprise::python;
  const nb::class_<Meshes> meshes(module, "Meshes");
  nb::class_<reprise::xray::Scan>(module, "Scan").def_prop_ro("shape", shape_of);
  define(module, "meshes_of", meshes_of);
  define(module, "scan_of", scan_of);
  define(module, "survey", survey);
  define(module, "cast", cast, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
         nb::arg().none(), nb::arg());
}
