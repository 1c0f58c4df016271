#include <fmt/format.h>
#include <nanobind/stl/optional.h>

#include "harness/workloads/svd/setup.hpp"
#include "python/_reprise/kernels/call.hpp"
#include "reference/svd/batches.hpp"
#include "reference/svd/serial.hpp"

#ifdef REPRISE_HAS_CUDA
#include "gpu/svd/svd.hpp"
#include "python/_reprise/kernels/layouts.hpp"
#endif

namespace reprise::python {
namespace {

using harness::InputError;

// The GPU gives each matrix one block, and the copies must be repaid.
constexpr std::int64_t least_gpu_batch = 32;
constexpr double least_gpu_operations = 1e8;
constexpr std::int64_t elements_per_part = 2048;

svd::Shape shape_of(const Operand& a) {
  const harness::Shape& extents = a.shape();
  const std::int64_t rows = extents.at(extents.size() - 2);
  const std::int64_t columns = extents.back();
  if (std::max(rows, columns) >= std::numeric_limits<int>::max())
    throw InputError(fmt::format("m x n is {} x {}, and a side must be under 2^31", rows, columns));
  return {a.view.spec.count() / (rows * columns), static_cast<int>(rows),
          static_cast<int>(columns)};
}

bool is_worth_gpu(const svd::Shape& shape, bool vectors) {
  return shape.values() <= svd::max_short_side &&
         std::max(shape.rows, shape.columns) <= svd::max_long_side &&
         shape.batch >= least_gpu_batch &&
         static_cast<double>(shape.batch) * svd::textbook_operations(shape, vectors) >=
             least_gpu_operations;
}

template <class T>
void decompose_on_host(const svd::Batch<T>& batch, std::int64_t matrix) {
  reference::gram_svd(batch, matrix);
  if constexpr (is_complex_v<T>) {
    if (batch.v.data == nullptr) return;
    for (T& value : std::span(&batch.v(matrix, 0, 0), batch.v.matrix_stride))
      value = std::conj(value);
  }
}

// It leaves the conjugate of V.
template <class T>
void decompose(Call& call, const svd::Batch<T>& batch) {
#ifdef REPRISE_HAS_CUDA
  if (call.is_on_gpu()) {
    gpu::batched_svd(batch, {}, call.scratch(gpu::svd_scratch_bytes<T>(batch.shape)),
                     call.stream());
    if constexpr (is_complex_v<T>) {
      if (batch.v.data == nullptr) return;
      conjugate_on_device(std::span<T>(batch.v.data, batch.shape.batch * batch.v.matrix_stride),
                          call.stream());
    }
    return;
  }
#endif
  parallel_ranges(
      batch.shape.batch, 1 + elements_per_part / (batch.a.matrix_stride + 16),
      [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t matrix = first; matrix < end; ++matrix) decompose_on_host(batch, matrix);
      },
      call.progress);
}

void require_results(const Operand& a, std::span<const std::int32_t> sweeps) {
  const auto fault = std::ranges::find_if(sweeps, [](std::int32_t taken) { return taken < 0; });
  if (fault == sweeps.end()) return;
  const harness::ArraySpec batch{a.dtype(), {a.shape().begin(), a.shape().end() - 2}};
  throw InputError(fmt::format("the matrix a{} {}", batch.index_text(fault - sweeps.begin()),
                               harness::svd_adapter::fault_text(*fault)));
}

// `a` is not empty.
void decompose_all(const Place& place, const Operand& a, const Operand& s,
                   const std::optional<Operand>& u, const std::optional<Operand>& vh, bool checks) {
  const svd::Shape shape = shape_of(a);
  run(place, is_worth_gpu(shape, u.has_value()), [&](Call& call) {
    const bool reads_sweeps = checks || !call.is_on_gpu() || !a.is_on_device;
    std::vector<std::int32_t> sweeps(reads_sweeps ? shape.batch : 0);
    harness::svd_adapter::with_scalar(a.dtype(), [&]<class T>(T) {
      const auto output = [&](const std::optional<Operand>& side) {
        return side ? call.write(*side).values<T>().data() : nullptr;
      };
      const svd::Batch<T> batch{
          .shape = shape,
          .a = svd::row_major(call.read(a).values<const T>().data(), shape.rows, shape.columns),
          .s = call.write(s).values<Real<T>>().data(),
          .u = svd::row_major(output(u), shape.rows, shape.values()),
          .v = svd::column_major(output(vh), shape.columns, shape.values()),
          .sweeps =
              call.is_on_gpu() ? call.scratch_of<std::int32_t>(shape.batch).data() : sweeps.data()};
      decompose(call, batch);
      if (call.is_on_gpu())
        call.copy(sweeps.data(), batch.sweeps, std::ssize(sweeps) * sizeof(std::int32_t));
    });
    require_results(a, sweeps);
  });
}

}  // namespace
}  // namespace reprise::python

NB_MODULE(svd, module) {
  using namespace nanobind::literals;
  reprise::python::define(module, "svd", reprise::python::decompose_all, "place"_a, "a"_a, "s"_a,
                          "u"_a.none(), "vh"_a.none(), "checks"_a);
}
