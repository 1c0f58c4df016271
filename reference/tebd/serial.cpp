#include "reference/tebd/serial.hpp"

#include "reference/support/threads.hpp"
#include "reference/tebd/chain.hpp"
#include "reference/tebd/peps.hpp"

namespace reprise::reference {

template <class T>
void update_layer(const tebd::Run<T>& run, const tebd::Evolution& evolution,
                  const tebd::Layer& layer) {
  if constexpr (std::is_same_v<T, double>) {
    if (evolution.is_square())
      return update_layer(run.state.square(evolution), run.gates_of(layer), layer.bonds);
  }
  update_layer(run.state.chain(evolution), run.gates_of(layer), layer.bonds);
}

template <class T>
void measure_row(const tebd::Run<T>& run, const tebd::Evolution& evolution, std::int64_t row) {
  if (evolution.is_square()) {
    const tebd::State<T> kept = run.past.row(row, evolution.schedule.rows());
    std::ranges::copy(run.state.tensors, kept.tensors.begin());
    std::ranges::copy(run.state.weights, kept.weights.begin());
    std::ranges::copy(run.state.losses, kept.losses.begin());
    if constexpr (std::is_same_v<T, double>) {
      parallel_for(evolution.contracts_in_run ? evolution.sets() : 0, [&](std::int64_t set) {
        run.history[row][set] = measure_square(run.state.square(evolution), run.terms.data(), set,
                                               evolution.boundary_chi);
      });
    }
    return;
  }
  const tebd::Chain<T> chain = run.state.chain(evolution);
  parallel_for(chain.shape.sets, [&](std::int64_t set) {
    run.history[row][set] =
        measure_chain(chain, run.terms.data(), set, &run.spins[row][set * chain.shape.sites]);
  });
}

template <class T>
void evolve_tebd(const tebd::Run<T>& run, const tebd::Evolution& evolution, tebd::Steps steps) {
  tebd::Counts(evolution).require(run);
  tebd::walk(
      evolution, steps, [&](const tebd::Layer& layer) { update_layer(run, evolution, layer); },
      [&](std::int64_t row) { measure_row(run, evolution, row); });
}

tebd::History evolve_tebd(const tebd::Evolution& evolution) {
  evolution.validate();
  return evolution.with_scalar([&]<class T>(T) {
    tebd::Storage<T> storage(evolution);
    const tebd::Run<T> run = storage.run();
    tebd::prepare<T>(storage.terms, storage.gates, run.state, evolution);
    evolve_tebd(run, evolution, {0, evolution.schedule.steps()});
    tebd::History history = tebd::history_of(run, evolution);
    tebd::refine_entropy(history, run, evolution, evolution.sets());
    return history;
  });
}

#define REPRISE_INSTANTIATE(T)                                                                 \
  template void evolve_tebd(const tebd::Run<T>&, const tebd::Evolution&, tebd::Steps);         \
  template void update_layer(const tebd::Run<T>&, const tebd::Evolution&, const tebd::Layer&); \
  template void measure_row(const tebd::Run<T>&, const tebd::Evolution&, std::int64_t);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(std::complex<double>)

}  // namespace reprise::reference
