#include "gpu/support/resources.hpp"
#include "gpu/xray/fan.cuh"
#include "gpu/xray/projector.hpp"

namespace reprise::gpu {
namespace {

using namespace xray_kernels;

// The pixels of all the layers of a batch, unless one view has more.
constexpr int64_t batch_pixels = 1 << 26;

bool rasterises(XrayKernel kernel) {
  return kernel == XrayKernel::rasteriser || kernel == XrayKernel::thread_per_face;
}

int pitch_of(const xray::Scan& scan) {
  return scan.cols + scan.cols % 2;
}

int64_t pixels_per_view(const xray::Scan& scan, int parts, XrayKernel kernel) {
  return int64_t{scan.rows} * pitch_of(scan) *
         (kernel == XrayKernel::refracting ? 1 : std::ssize(scan.samples) * parts);
}

int64_t views_per_batch(const xray::Scan& scan, int parts) {
  // A small image still takes whole blocks.
  const int64_t pixels =
      std::max<int64_t>(scan.pixels(), 1 << 14) * std::ssize(scan.samples) * parts;
  return std::clamp<int64_t>(batch_pixels / pixels, 1, std::ssize(scan.views));
}

int64_t columns_per_batch(const xray::Scan& scan, int parts) {
  return views_per_batch(scan, parts) * std::ssize(scan.samples) * scan.cols;
}

// A rasteriser gets a camera for every layer if it can, and else a fan for every layer.
struct Tables {
  Tables(const xray::Scan& scan, std::span<const xray::Part> parts, XrayKernel kernel)
      : lines(scan.spectrum) {
    xray::Line& opposite = lines.emplace_back(scan.spectrum.front());
    for (double& mu : opposite.mu) mu = -mu;
    for (int64_t view = 0; view < std::ssize(scan.views); ++view) {
      for (int part = 0; part < std::ssize(parts); ++part) poses.push_back(scan.pose(view, part));
      for (const xray::Sample& sample : scan.samples)
        shots.emplace_back(scan, scan.views[view], sample);
    }
    const auto shot_of = [&](std::size_t layer) -> const Shot& {
      return shots[layer / parts.size()];
    };
    const auto pose_of = [&](std::size_t layer) -> const xray::Pose& {
      return poses[layer / parts.size() / scan.samples.size() * parts.size() +
                   layer % parts.size()];
    };
    const std::size_t count = shots.size() * parts.size();
    for (std::size_t layer = 0; rasterises(kernel) && layer < count; ++layer) {
      const auto framing =
          frame(scan, shot_of(layer), pose_of(layer), parts[layer % parts.size()].box);
      if (!framing) break;
      layers.push_back(framing->layer);
      cameras.push_back(framing->camera);
    }
    if (cameras.size() == count) return;

    layers.clear();
    cameras.clear();
    for (std::size_t layer = 0; layer < count; ++layer) {
      const xray::Box& box = parts[layer % parts.size()].box;
      layers.push_back(
          {{0, scan.cols - 1, 0, scan.rows - 1}, static_cast<float>(box.diameter() / depth_range)});
      if (rasterises(kernel)) fans.emplace_back(scan, shot_of(layer), pose_of(layer), box);
    }
  }

  std::vector<xray::Line> lines;  // The spectrum, and then its first line with each mu negated.
  std::vector<Shot> shots;
  std::vector<xray::Pose> poses;
  std::vector<Layer> layers;
  std::vector<Camera> cameras;
  std::vector<Fan> fans;
};

// The values are in pageable memory, so CUDA has read them when the call returns.
template <class T>
void overwrite(const DeviceBuffer<T>& buffer, const std::vector<T>& values, cudaStream_t stream) {
  if (values.empty()) return;
  check(cudaMemcpyAsync(buffer.data(), values.data(), values.size() * sizeof(T),
                        cudaMemcpyHostToDevice, stream));
}

}  // namespace

struct XrayProjector::Memory {
  void run(Batch next, bool finds_depths, cudaStream_t stream) const;

  XrayKernel kernel;
  Batch batch;  // The first.
  Raster raster;
  xray::Scoring scoring;
  double touching;
  DeviceBuffer<Shot> shots;
  DeviceBuffer<xray::Pose> poses;
  DeviceBuffer<Layer> layers;
  DeviceBuffer<Camera> cameras;
  DeviceBuffer<Fan> fans;
  DeviceBuffer<double2> columns;
  DeviceBuffer<xray::Line> spectrum;
  DeviceBuffer<xray::Node> nodes;
  DeviceBuffer<xray::Face> leaf_faces;
  DeviceBuffer<Sum> sums;
  DeviceBuffer<float> slopes;
  DeviceBuffer<double> intensities;
  DeviceBuffer<Band> bands;
  DeviceBuffer<unsigned long long> band_count;
};

bool XrayProjector::suits_thread_per_face(const xray::Scan& scan,
                                          std::span<const xray::Part> parts) {
  return Tables(scan, parts, XrayKernel::thread_per_face).fans.empty();
}

int64_t XrayProjector::batches(const xray::Scan& scan, int parts) {
  return ceil_div(std::ssize(scan.views), views_per_batch(scan, parts));
}

int64_t XrayProjector::device_bytes(const xray::Scan& scan, int parts, XrayKernel kernel) {
  const int64_t layers = std::ssize(scan.views) * std::ssize(scan.samples) * parts;
  return views_per_batch(scan, parts) * pixels_per_view(scan, parts, kernel) *
             int64_t{sizeof(Sum) + sizeof(float)} +
         layers * int64_t{sizeof(Shot) + sizeof(Layer) + std::max(sizeof(Camera), sizeof(Fan))} +
         columns_per_batch(scan, parts) * int64_t{sizeof(double2)} +
         most_bands * int64_t{sizeof(Band)};
}

XrayProjector::XrayProjector(const xray::Scan& scan, std::span<const xray::Part> parts,
                             XrayKernel kernel, const xray::Bvh& bvh)
    : memory_(std::make_unique<Memory>()) {
  const Tables tables(scan, parts, kernel);
  if (kernel == XrayKernel::thread_per_face && !tables.fans.empty())
    throw std::invalid_argument(
        "thread_per_face needs a flat detector, and parts clear of the source");
  if (!rasterises(kernel) && bvh.nodes.empty()) throw std::invalid_argument("a tracer needs a Bvh");
  const auto part_count = static_cast<int>(parts.size());
  const int64_t views = views_per_batch(scan, part_count);

  Memory& m = *memory_;
  m.kernel = kernel;
  m.scoring = scan.scoring;
  m.shots = DeviceBuffer<Shot>(tables.shots);
  m.poses = DeviceBuffer<xray::Pose>(tables.poses);
  m.layers = DeviceBuffer<Layer>(tables.layers);
  m.spectrum = DeviceBuffer<xray::Line>(tables.lines);
  const int64_t pixels = views * pixels_per_view(scan, part_count, kernel);
  if (kernel == XrayKernel::refracting) {
    m.intensities = DeviceBuffer<double>(pixels);
    check(cudaMemset(m.intensities.data(), 0, pixels * sizeof(double)));
  } else {
    m.sums = DeviceBuffer<Sum>(pixels);
    m.slopes = DeviceBuffer<float>(pixels);
    check(cudaMemset(m.sums.data(), empty_byte, pixels * sizeof(Sum)));
  }
  if (!tables.fans.empty()) {
    m.fans = DeviceBuffer<Fan>(tables.fans);
    m.columns = DeviceBuffer<double2>(columns_per_batch(scan, part_count));
  } else if (rasterises(kernel)) {
    m.cameras = DeviceBuffer<Camera>(tables.cameras);
  } else {
    m.nodes = DeviceBuffer<xray::Node>(bvh.nodes);
    m.leaf_faces = DeviceBuffer<xray::Face>(bvh.faces);
  }
  if (kernel == XrayKernel::rasteriser) {
    m.bands = DeviceBuffer<Band>(most_bands);
    m.band_count = DeviceBuffer<unsigned long long>(1);
  }
  check(cudaDeviceSynchronize());

  m.raster = {.bands = m.bands.data(), .band_count = m.band_count.data()};
  for (int part = 0; part < part_count; ++part) {
    m.raster.faces = m.raster.ends[part] =
        static_cast<int>(parts[part].first_face + parts[part].faces);
    m.touching = std::max(m.touching, xray::touching_share * parts[part].box.diameter());
  }
  m.batch = {.rows = scan.rows,
             .cols = scan.cols,
             .pitch = pitch_of(scan),
             .samples = static_cast<int>(scan.samples.size()),
             .parts = part_count,
             .lines = static_cast<int>(scan.spectrum.size()),
             .views = static_cast<int>(views),
             .all_views = std::ssize(scan.views),
             .spectrum = m.spectrum.data(),
             .volume = scan.volume,
             .sums = m.sums.data(),
             .intensities = m.intensities.data(),
             .slopes = m.slopes.data()};
}

XrayProjector::~XrayProjector() = default;

bool XrayProjector::update(const xray::Scan& scan, std::span<const xray::Part> parts,
                           cudaStream_t stream) {
  Memory& m = *memory_;
  const Batch& batch = m.batch;
  if (!rasterises(m.kernel) || scan.rows != batch.rows || scan.cols != batch.cols ||
      std::ssize(scan.views) != batch.all_views || std::ssize(scan.samples) != batch.samples ||
      std::ssize(scan.spectrum) != batch.lines || std::ssize(parts) != batch.parts)
    return false;
  for (int part = 0; part < batch.parts; ++part) {
    if (parts[part].first_face + parts[part].faces != m.raster.ends[part]) return false;
  }
  const Tables tables(scan, parts, m.kernel);
  if (tables.fans.empty() != (m.fans.data() == nullptr)) return false;
  m.batch.volume = scan.volume;
  overwrite(m.shots, tables.shots, stream);
  overwrite(m.poses, tables.poses, stream);
  overwrite(m.layers, tables.layers, stream);
  overwrite(m.cameras, tables.cameras, stream);
  overwrite(m.fans, tables.fans, stream);
  overwrite(m.spectrum, tables.lines, stream);
  return true;
}

void XrayProjector::project(const xray::Inputs& inputs, const xray::Outputs& outputs,
                            cudaStream_t stream) {
  Batch batch = memory_->batch;
  batch.inputs = inputs;
  batch.outputs = outputs;
  memory_->run(batch, /*finds_depths=*/true, stream);
}

// With no depths every p is 0, so the slope -mu (p - weight) is exactly mu weight.
void XrayProjector::backproject(const xray::Inputs& inputs, const float* weights,
                                xray::Vec* gradient, float* scratch, cudaStream_t stream) {
  Batch batch = memory_->batch;
  if (memory_->kernel == XrayKernel::refracting || batch.samples > 1 || batch.lines > 1 ||
      batch.volume.voxels() > 0)
    throw std::invalid_argument("only straight rays in a plain scan can be backprojected");
  batch.inputs = {.vertices = inputs.vertices, .faces = inputs.faces, .measured = weights};
  batch.outputs = {.projections = scratch, .gradient = gradient};
  batch.spectrum += batch.lines;
  memory_->run(batch, /*finds_depths=*/false, stream);
}

void XrayProjector::Memory::run(Batch next, bool finds_depths, cudaStream_t stream) const {
  const Tree tree{nodes.data(), leaf_faces.data()};
  for (; next.first_view < next.all_views; next.first_view += next.views) {
    next.views = static_cast<int>(std::min<int64_t>(next.views, next.all_views - next.first_view));
    const int64_t first_layer = next.first_view * next.samples * next.parts;
    next.shots = shots.data() + next.first_view * next.samples;
    next.poses = poses.data() + next.first_view * next.parts;
    next.layers = layers.data() + first_layer;
    if (kernel == XrayKernel::refracting) {
      refract(next, tree, scoring, touching, stream);
      continue;
    }
    const auto cast = [&](Pass pass) {
      if (kernel == XrayKernel::all_hits) return trace(next, tree, pass, stream);
      if (fans.data() != nullptr)
        return slice(next, raster, {fans.data() + first_layer, columns.data()}, pass, stream);
      Raster framed = raster;
      framed.cameras = cameras.data() + first_layer;
      rasterise(next, framed, pass, stream);
    };
    if (finds_depths) cast(Pass::depths);
    detect(next, stream);
    if (next.outputs.gradient != nullptr) cast(Pass::gradient);
  }
}

}  // namespace reprise::gpu
