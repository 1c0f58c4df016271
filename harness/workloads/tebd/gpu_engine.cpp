#include "gpu/support/error.hpp"
#include "gpu/tebd/tebd.hpp"
#include "harness/workloads/tebd/evolver.hpp"

namespace reprise::harness::tebd_adapter {

Engine gpu_engine(const Setup& setup, bool papers_svd, const Bindings& bindings) {
  const gpu::SvdChoice choice = papers_svd ? gpu::SvdChoice(gpu::SvdDesign::fused) : std::nullopt;
  cudaStream_t stream = bindings.stream;
  Engine engine{.copy =
                    [stream](void* to, const void* from, std::int64_t bytes) {
                      gpu::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
                    },
                .wait = [stream] { gpu::check(cudaStreamSynchronize(stream)); }};
  if (setup.square) {
    void* scratch = bindings.scratch(gpu::square_scratch_bytes(setup.square_shape(), choice));
    engine.update = [=, square = square_of(setup, bindings.outputs),
                     inputs = bindings.inputs](const tebd::Layer& layer) {
      gpu::update_layer(square, gates_of<double>(inputs, layer), layer.bonds, choice, scratch,
                        stream);
    };
    return engine;
  }
  setup.with_scalar([&]<class T>(T) {
    const tebd::Chain<T> chain = chain_of<T>(setup, bindings.outputs);
    void* scratch = bindings.scratch(gpu::chain_scratch_bytes<T>(chain.shape, choice));
    engine.update = [=, inputs = bindings.inputs](const tebd::Layer& layer) {
      gpu::update_layer(chain, gates_of<T>(inputs, layer), layer.bonds, choice, scratch, stream);
    };
    engine.measure = [=, terms = bindings.inputs.at("terms").values<T>().data()](
                         tebd::Reading* readings, tebd::Spin* spins) {
      gpu::measure_chain(chain, terms, readings, spins, scratch, stream);
    };
  });
  return engine;
}

}  // namespace reprise::harness::tebd_adapter
