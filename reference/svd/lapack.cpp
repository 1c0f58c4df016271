#include "reference/support/lapack.hpp"

#include "reference/svd/serial.hpp"
#include "reference/svd/view.hpp"

namespace reprise::reference {

template <class T>
void lapack_svd(const svd::Batch<T>& batch, std::int64_t matrix) {
  const svd::Shape own = batch.shape_of(matrix);
  const bool vectors = wants_vectors(batch);
  const auto [u, s, v] = lapack::svd<T>(view(batch.a, matrix, own.rows, own.columns), vectors);
  svd::store(batch, matrix, u, s, v);
  batch.sweeps[matrix] = 0;
}

#define REPRISE_INSTANTIATE(T) template void lapack_svd(const svd::Batch<T>&, std::int64_t);
REPRISE_FOR_EACH_SCALAR(REPRISE_INSTANTIATE)

}  // namespace reprise::reference
