#include "gpu/gpe/evolution.hpp"

#include <algorithm>

#include "gpu/support/resources.hpp"

namespace reprise::gpu {
namespace {

template <class T>
constexpr bool is_real_time = !std::is_same_v<T, double>;

template <class T>
gpe::History evolve_whole(std::span<T> psi, const gpe::Protocol& protocol, CondensateKernel kernel,
                          cudaStream_t stream) {
  const auto records = static_cast<std::size_t>(protocol.records());
  const DeviceBuffer<gpe::Row> stages(gpe::rows);
  const DeviceBuffer<gpe::Squares> squares(std::max<std::int64_t>(1, protocol.records()));
  const DeviceBuffer<char> scratch(condensate_scratch_bytes());
  CondensateRun<T> run(psi, {{stages.data(), gpe::rows}, {squares.data(), records}}, protocol,
                       kernel, scratch.data(), stream);
  // Tables are filled on the default stream, for which this one may not wait.
  check(cudaStreamSynchronize(nullptr));
  run.start();
  run.advance(protocol.schedule.total());
  check(cudaStreamSynchronize(stream));

  std::vector<gpe::Row> rows = stages.download();
  std::vector<gpe::Squares> sizes = records > 0 ? squares.download() : std::vector<gpe::Squares>();
  gpe::History history = gpe::history_of({rows, sizes}, protocol, is_real_time<T>);
  history.converged_at = run.converged_at();
  return history;
}

}  // namespace

template <class T>
CondensateRun<T>::CondensateRun(std::span<T> psi, const gpe::Records& records,
                                const gpe::Protocol& protocol, CondensateKernel kernel,
                                void* scratch, cudaStream_t stream)
    : Evolver(psi.size(), is_real_time<T>, records, protocol, static_cast<gpe::Row*>(scratch)),
      stream_(stream),
      condensate_(protocol.model, protocol.schedule, kernel, psi.data(), stream) {}

template <class T>
void CondensateRun<T>::copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  check(cudaStreamSynchronize(stream_));
}

template class CondensateRun<double>;
template class CondensateRun<std::complex<double>>;

gpe::History evolve_condensate(std::span<double> psi, const gpe::Protocol& protocol,
                               CondensateKernel kernel, cudaStream_t stream) {
  return evolve_whole(psi, protocol, kernel, stream);
}

gpe::History evolve_condensate(std::span<std::complex<double>> psi, const gpe::Protocol& protocol,
                               CondensateKernel kernel, cudaStream_t stream) {
  return evolve_whole(psi, protocol, kernel, stream);
}

}  // namespace reprise::gpu
