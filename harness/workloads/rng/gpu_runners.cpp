#include "harness/workloads/rng/gpu_runners.hpp"

#include <curand.h>
#include <fmt/format.h>

#include "gpu/rng/fill.hpp"

namespace reprise::harness::rng_adapter {
namespace {

void check(curandStatus_t status) {
  if (status == CURAND_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuRAND returned status {}", static_cast<int>(status)));
}

// cuRAND has its own seeding and order, and each call goes on where the last one stopped.
std::unique_ptr<Runner> make_curand_runner(const rng::State& state, const Bindings& bindings) {
  curandGenerator_t handle = nullptr;
  check(curandCreateGenerator(&handle, state.generator == rng::Generator::mt19937
                                           ? CURAND_RNG_PSEUDO_MT19937
                                           : CURAND_RNG_PSEUDO_MRG32K3A));
  const std::shared_ptr<curandGenerator_st> generator(handle, curandDestroyGenerator);
  check(curandSetStream(handle, bindings.stream));
  check(curandSetGeneratorOrdering(handle, CURAND_ORDERING_PSEUDO_BEST));
  check(curandSetPseudoRandomGeneratorSeed(handle, state.words.front()));
  check(curandGenerateSeeds(handle));
  return make_runner([generator, values = bindings.outputs.at("values").values<std::uint32_t>()] {
    check(curandGenerate(generator.get(), values.data(), values.size()));
  });
}

}  // namespace

std::unique_ptr<Runner> make_gpu_runner(const std::string& implementation, const rng::State& state,
                                        const Bindings& bindings) {
  if (implementation == "curand") return make_curand_runner(state, bindings);
  const ArrayView& output = bindings.outputs.at("values");
  return with_output_type(output.spec.dtype, [&]<class T>(T) {
    T* values = output.values<T>().data();
    const std::int64_t count = output.spec.count();
    cudaStream_t stream = bindings.stream;
    if (implementation == "paper")
      return make_runner([=] { gpu::paper_random_fill(state, count, values, stream); });
    void* scratch = bindings.scratch(gpu::RandomFill::scratch_bytes(state.generator, count));
    return make_runner(
        [fill = gpu::RandomFill(state, count, scratch, stream), values] { fill(values); });
  });
}

}  // namespace reprise::harness::rng_adapter
