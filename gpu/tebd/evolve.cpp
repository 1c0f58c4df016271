#include "gpu/tebd/evolve.hpp"

#include "gpu/support/resources.hpp"

namespace reprise::gpu {
namespace {

// Between any two of the host's memory and the device's.
template <class From, class To>
void queue_copy(std::span<From> from, std::span<To> to, cudaStream_t stream) {
  if (from.empty()) return;
  check(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDefault, stream));
}

template <class T>
void queue_copy(const tebd::State<T>& from, const tebd::State<T>& to, cudaStream_t stream) {
  queue_copy(from.tensors, to.tensors, stream);
  queue_copy(from.weights, to.weights, stream);
  queue_copy(from.dims, to.dims, stream);
  queue_copy(from.losses, to.losses, stream);
}

}  // namespace

std::int64_t tebd_scratch_bytes(const tebd::Evolution& evolution, SvdChoice choice) {
  if (evolution.is_square()) return square_scratch_bytes(evolution.square_shape(), choice);
  return evolution.with_scalar(
      [&]<class T>(T) { return chain_scratch_bytes<T>(evolution.chain_shape(), choice); });
}

template <class T>
void evolve_tebd(const tebd::Run<T>& run, const tebd::Evolution& evolution, tebd::Steps steps,
                 SvdChoice choice, void* scratch, cudaStream_t stream) {
  tebd::Counts(evolution).require(run);
  if constexpr (std::is_same_v<T, double>) {
    if (evolution.is_square()) {
      const tebd::Square square = run.state.square(evolution);
      return tebd::walk(
          evolution, steps,
          [&](const tebd::Layer& layer) {
            update_layer(square, run.gates_of(layer), layer.bonds, choice, scratch, stream);
          },
          [&](std::int64_t row) {
            queue_copy(run.state, run.past.row(row, evolution.schedule.rows()), stream);
            if (!evolution.contracts_in_run) return;
            measure_square(square, run.terms.data(), evolution.boundary_chi,
                           run.history[row].data(), stream);
          });
    }
  }
  const tebd::Chain<T> chain = run.state.chain(evolution);
  tebd::walk(
      evolution, steps,
      [&](const tebd::Layer& layer) {
        update_layer(chain, run.gates_of(layer), layer.bonds, choice, scratch, stream);
      },
      [&](std::int64_t row) {
        measure_chain(chain, run.terms.data(), run.history[row].data(), run.spins[row].data(),
                      scratch, stream);
      });
}

tebd::History evolve_tebd(const tebd::Evolution& evolution, SvdChoice choice, cudaStream_t stream) {
  evolution.validate();
  return evolution.with_scalar([&]<class T>(T) {
    tebd::Storage<T> host(evolution);
    tebd::Storage<T, DeviceBuffer> device(evolution);
    const DeviceBuffer<char> scratch(tebd_scratch_bytes(evolution, choice));
    const tebd::Run<T> here = host.run();
    const tebd::Run<T> there = device.run();
    tebd::prepare<T>(host.terms, host.gates, here.state, evolution);
    queue_copy(here.terms, device.all(device.terms), stream);
    queue_copy(here.gates, device.all(device.gates), stream);
    queue_copy(here.state, there.state, stream);

    evolve_tebd(there, evolution, {0, evolution.schedule.steps()}, choice, scratch.data(), stream);

    queue_copy(there.state, here.state, stream);
    queue_copy(there.past, here.past, stream);
    queue_copy(there.history.flat(), here.history.flat(), stream);
    queue_copy(there.spins.flat(), here.spins.flat(), stream);
    check(cudaStreamSynchronize(stream));
    tebd::History history = tebd::history_of(here, evolution);
    tebd::refine_entropy(history, here, evolution, evolution.sets());
    return history;
  });
}

#define REPRISE_INSTANTIATE(T)                                                                   \
  template void evolve_tebd(const tebd::Run<T>&, const tebd::Evolution&, tebd::Steps, SvdChoice, \
                            void*, cudaStream_t);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(std::complex<double>)

}  // namespace reprise::gpu
