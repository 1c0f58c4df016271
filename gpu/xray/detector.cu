// From the layers' sums to projections.
#include "gpu/xray/batch.cuh"
#include "gpu/xray/volume.cuh"

namespace reprise::gpu::xray_kernels {
namespace {

constexpr int plain_threads = 256;
constexpr int plain_rows = 8;

__device__ bool is_leak(Sum sum) {
  return (sum - empty_sum) % windings != 0;
}

__device__ float chord_of(Sum sum, const Layer& layer, int row, int col) {
  const auto depth = static_cast<float>(static_cast<int>(sum - empty_sum)) / windings;
  return is_leak(sum) ? 0 : depth * layer.stretch(row, col);
}

__device__ void write_pixel(const Batch& batch, int64_t index, float p, bool leaks) {
  if (batch.outputs.leaks != nullptr) batch.outputs.leaks[index] = leaks;
  batch.outputs.projections[index] = leaks && batch.outputs.leaks == nullptr ? NAN : p;
}

// One ray a pixel at one energy. It is bound by memory, so a thread has several rows in flight.
template <bool has_gradient>
__global__ __launch_bounds__(plain_threads, 6) void detect_plain(Batch batch) {
  const int col = blockIdx.x * plain_threads + threadIdx.x;
  const int first_row = blockIdx.y * plain_rows;
  const int first_layer = blockIdx.z * batch.parts;
  if (col >= batch.cols) return;
  const int rows = min(plain_rows, batch.rows - first_row);
  const int64_t first = batch.output_index(blockIdx.z, first_row, col);
  const int64_t stride = batch.all_views * batch.cols;
  const auto is_near = [&](const Window& window) {
    return col >= window.left && col <= window.right && first_row <= window.top &&
           first_row + rows > window.bottom;
  };

  std::array<float, plain_rows> p{};
  unsigned leaks = 0;
  for (int part = 0; part < batch.parts; ++part) {
    const Layer& layer = batch.layers[first_layer + part];
    if (!is_near(layer.window)) continue;
    Sum* column = batch.sums + batch.pixel(first_layer + part, first_row, col);
    std::array<Sum, plain_rows> sums;
#pragma unroll
    for (int i = 0; i < plain_rows; ++i) sums[i] = i < rows ? column[i * batch.pitch] : empty_sum;
    const Layer copy = layer;
    const auto mu = static_cast<float>(batch.spectrum->mu[part]);
#pragma unroll
    for (int i = 0; i < plain_rows; ++i) {
      if (sums[i] == empty_sum) continue;
      column[i * batch.pitch] = empty_sum;
      p[i] = fmaf(mu, chord_of(sums[i], copy, first_row + i, col), p[i]);
      leaks |= is_leak(sums[i]) << i;
    }
  }
#pragma unroll
  for (int i = 0; i < plain_rows; ++i) {
    if (i < rows) write_pixel(batch, first + i * stride, p[i], leaks >> i & 1);
  }

  for (int part = 0; has_gradient && part < batch.parts; ++part) {
    if (!is_near(batch.layers[first_layer + part].window)) continue;
    float* column = batch.slopes + batch.pixel(first_layer + part, first_row, col);
    const auto mu = static_cast<float>(batch.spectrum->mu[part]);
    const float* measured = batch.inputs.measured;
#pragma unroll
    for (int i = 0; i < plain_rows; ++i) {
      if (i < rows)
        column[i * batch.pitch] = mu * (p[i] - (measured ? measured[first + i * stride] : 0));
    }
  }
}

// What one ray has been through.
struct Path {
  __device__ Path(const Batch& batch, const Tiled& at, int sample, bool clears)
      : first_layer((at.image * batch.samples + sample) * batch.parts) {
#pragma unroll
    for (int part = 0; part < xray::max_parts; ++part) {
      if (part == batch.parts) break;
      const Layer& layer = batch.layers[first_layer + part];
      if (!layer.window.holds(at.row, at.col)) continue;
      Sum& stored = batch.sums[batch.pixel(first_layer + part, at.row, at.col)];
      const Sum sum = stored;
      if (sum == empty_sum) continue;
      if (clears) stored = empty_sum;
      chords[part] = chord_of(sum, layer, at.row, at.col);
      leaks = leaks || is_leak(sum);
      is_empty = false;
    }
    if (batch.inputs.voxels == nullptr) return;
    const Ray ray = batch.shots[at.image * batch.samples + sample].ray(at.col, at.row);
    voxels = through_voxels(batch.volume, batch.inputs.voxels, ray);
    is_empty = is_empty && voxels == 0;
  }

  __device__ double exponent(const xray::Line& line, int parts) const {
    double sum = line.volume_mu * voxels;
#pragma unroll
    for (int part = 0; part < xray::max_parts; ++part) {
      if (part == parts) break;
      sum = fma(line.mu[part], chords[part], sum);
    }
    return sum;
  }

  int first_layer;
  std::array<double, xray::max_parts> chords{};
  double voxels = 0;
  bool leaks = false;
  bool is_empty = true;
};

__device__ double decay(double exponent) {
  return expf(-static_cast<float>(exponent));
}

// The intensity is exp(-least) * sum, so that it cannot underflow.
__global__ __launch_bounds__(Tiled::threads) void detect_mixed(Batch batch) {
  const Tiled at(batch);
  if (at.is_outside) return;
  const bool has_gradient = batch.outputs.gradient != nullptr;
  double least = xray::infinity;
  double sum = 0;
  const auto add = [&](double weight, double exponent) {
    const double ratio = decay(fabs(exponent - least));
    sum = exponent < least ? fma(sum, ratio, weight) : fma(weight, ratio, sum);
    least = fmin(least, exponent);
  };
  bool leaks = false;
  for (int sample = 0; sample < batch.samples; ++sample) {
    const Path path(batch, at, sample, !has_gradient);
    leaks = leaks || path.leaks;
    if (path.is_empty) add(1, 0);
    for (int e = 0; !path.is_empty && e < batch.lines; ++e)
      add(batch.spectrum[e].weight, path.exponent(batch.spectrum[e], batch.parts));
  }
  const double p = sum == batch.samples ? least : least - log(sum / batch.samples);
  const int64_t index = batch.output_index(at.image, at.row, at.col);
  write_pixel(batch, index, static_cast<float>(p), leaks);
  if (!has_gradient) return;

  const double residual = p - (batch.inputs.measured != nullptr ? batch.inputs.measured[index] : 0);
  for (int sample = 0; sample < batch.samples; ++sample) {
    const Path path(batch, at, sample, true);
    for (int part = 0; part < batch.parts; ++part) {
      if (!batch.layers[path.first_layer + part].window.holds(at.row, at.col)) continue;
      double slope = 0;
      for (int e = 0; e < batch.lines; ++e) {
        const xray::Line& line = batch.spectrum[e];
        slope += line.weight * decay(path.exponent(line, batch.parts) - p) * line.mu[part];
      }
      batch.slopes[batch.pixel(path.first_layer + part, at.row, at.col)] =
          static_cast<float>(residual * slope / batch.samples);
    }
  }
}

}  // namespace

void detect(const Batch& batch, cudaStream_t stream) {
  if (batch.samples > 1 || batch.lines > 1 || batch.inputs.voxels != nullptr)
    return launch(detect_mixed, Tiled::grid(batch, batch.views), stream, batch);
  const dim3 blocks(ceil_div(batch.cols, plain_threads), ceil_div(batch.rows, plain_rows),
                    batch.views);
  const auto kernel = batch.outputs.gradient != nullptr ? detect_plain<true> : detect_plain<false>;
  kernel<<<blocks, plain_threads, 0, stream>>>(batch);
  check_launch();
}

}  // namespace reprise::gpu::xray_kernels
