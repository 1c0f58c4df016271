#include <utility>

#include "harness/workloads/svd/setup.hpp"
#include "reference/svd/serial.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {
namespace {

using Batch = svd::Batch<double>;

// A correct result, and then damage to its last matrix.
template <class Damage>
Bug spoil(const char* name, Damage damage) {
  return {name, [damage](const svd_adapter::Setup& setup, const Bindings& bindings) {
            const Batch batch = setup.batch_of<double>(bindings, bindings);
            reference::batched_svd(batch);
            const std::int64_t last = batch.shape.batch - 1;
            damage(batch, last, batch.s + last * batch.shape.values());
          }};
}

void scale_column(const svd::Matrices<double>& vectors, std::int64_t matrix, int rows, int j,
                  double factor) {
  for (int i = 0; i < rows; ++i) vectors(matrix, i, j) *= factor;
}

}  // namespace

extern "C" void reprise_plant(Workload& workload) {
  using B = const Batch&;
  using I = std::int64_t;
  plant(workload,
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
