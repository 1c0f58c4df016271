// A kernel as a user would write it, with nothing but the generators' header.
#include "gpu/rng/generators.cuh"

namespace reprise::test {

template <class Source>
__global__ void draw(Source source, std::uint32_t* words, int count) {
  for (int i = 0; i < count; ++i) words[i] = source();
}

void draw_in_one_thread(const rng::State& state, std::uint32_t* words, int count) {
  rng::with_generator(state.generator, [&]<rng::Generator Which>(rng::Named<Which>) {
    draw<<<1, 1>>>(gpu::random::DeviceGenerator<Which>(state), words, count);
  });
}

}  // namespace reprise::test
