// The all-hits ray tracer: a thread for each pixel of each layer.
#include "gpu/xray/crossings.cuh"

namespace reprise::gpu::xray_kernels {
namespace {

// The whole line is searched, so that a ray may start or end inside.
__global__ __launch_bounds__(Tiled::threads) void trace_depths(Batch batch, Tree tree) {
  const Tiled at(batch);
  if (at.is_outside) return;
  const Ray ray = batch.own_ray(at.image, at.row, at.col);
  double chord = 0;
  int winding = 0;
  const double end = xray::infinity;
  Walker(tree, batch.inputs.vertices, at.image % batch.parts, ray)
      .walk(-end, end, [&](const Crossing& crossing) {
        const double t = fmin(fmax(crossing.t, ray.start), ray.end);
        chord += crossing.leaves ? t : -t;
        winding += crossing.leaves ? 1 : -1;
      });
  if (chord == 0 && winding == 0) return;
  const auto depth = static_cast<Sum>(__double2int_rn(chord / batch.layers[at.image].unit));
  batch.sums[batch.pixel(at.image, at.row, at.col)] =
      empty_sum + (winding != 0 ? 1 : depth * windings);
}

__global__ __launch_bounds__(Tiled::threads) void trace_gradient(Batch batch, Tree tree) {
  const Tiled at(batch);
  if (at.is_outside) return;
  const double slope = batch.slopes[batch.pixel(at.image, at.row, at.col)];
  if (slope == 0) return;
  const Ray ray = batch.own_ray(at.image, at.row, at.col);
  Walker(tree, batch.inputs.vertices, at.image % batch.parts, ray)
      .walk(ray.start, ray.end, [&](const Crossing& crossing) {
        const Vec normal = normal_of(batch.inputs.vertices, crossing.face);
        const Vec push =
            slope / fmax(fabs(dot(normal, ray.direction)), xray::least_cosine) * normal;
#pragma unroll
        for (int k = 0; k < 3; ++k)
          add_atomically(batch.outputs.gradient[crossing.face[k]], crossing.weights[k] * push);
      });
}

}  // namespace

void trace(const Batch& batch, Tree tree, Pass pass, cudaStream_t stream) {
  launch(pass == Pass::depths ? trace_depths : trace_gradient,
         Tiled::grid(batch, batch.layer_count()), stream, batch, tree);
}

}  // namespace reprise::gpu::xray_kernels
