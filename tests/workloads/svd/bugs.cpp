#include <utility>

#include "harness/workloads/svd/binding.hpp"
#include "reference/svd/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

using Batch = svd::Batch<double>;

// A correct result, and then damage to its last matrix.
template <class Damage>
Bug spoil(const char* name, Damage damage) {
  return {name, [damage](const Bindings& bindings) {
            const Batch batch = svd_adapter::batch_of<double>(bindings.inputs, bindings.outputs);
            for (std::int64_t i = 0; i < batch.shape.batch; ++i) reference::jacobi_svd(batch, i);
            const std::int64_t last = batch.shape.batch - 1;
            damage(batch, last, batch.s + last * batch.shape.values());
          }};
}

void scale_column(const svd::Matrices<double>& vectors, std::int64_t matrix, int rows, int j,
                  double factor) {
  for (int i = 0; i < rows; ++i) vectors(matrix, i, j) *= factor;
}

}  // namespace

Workload svd_with_bugs(Workload real) {
  using B = const Batch&;
  using I = std::int64_t;
  return plant(
      std::move(real),
      {spoil("other-signs",
             [](B b, I last, double*) {
               scale_column(b.u, last, b.shape.rows, 0, -1);
               scale_column(b.v, last, b.shape.columns, 0, -1);
             }),
       spoil("one-sign",
             [](B b, I last, double*) { scale_column(b.u, last, b.shape.rows, 0, -1); }),
       spoil("unsorted", [](B, I, double* s) { std::swap(s[0], s[1]); }),
       spoil("fp32-value", [](B, I, double* s) { s[0] = static_cast<float>(s[0]); }),
       spoil("null-vector-left-zero",
             [](B b, I last, double*) {
               scale_column(b.u, last, b.shape.rows, b.shape.values() - 1, 0);
             }),
       spoil("gave-up", [](B b, I last, double*) { b.sweeps[last] = svd::not_converged; })});
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::svd_with_bugs(workload);
}
