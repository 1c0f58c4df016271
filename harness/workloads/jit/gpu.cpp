#include "gpu/jit/by_hand.hpp"
#include "gpu/jit/map.hpp"
#include "harness/core/measure/sampling.hpp"
#include "harness/core/support/files.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/workloads/jit/cub_peer.hpp"
#include "harness/workloads/jit/setup.hpp"
#include "reference/jit/unfused.hpp"

namespace reprise::harness::jit_adapter {
namespace {

using Timings = std::map<std::string, double>;

constexpr int start_samples = 5;
// Fewer than the driver queues, so that no launch waits for the GPU.
constexpr int queued_launches = 200;

double seconds_of(const auto& call) {
  const Stopwatch clock;
  call();
  return clock.seconds();
}

// With `startup`, it also times the launches.
struct Queueing : Runner {
  Queueing(const Setup& setup, std::function<void()> call, cudaStream_t stream, Timings start = {})
      : queue(std::move(call)), measured(std::move(start)) {
    if (!setup.startup) return;
    std::vector<double> samples(queued_launches);
    for (double& seconds : samples) seconds = seconds_of(queue);
    gpu::check(cudaStreamSynchronize(stream));
    measured["launch_seconds"] = median_of(samples);
  }
  void run() override { queue(); }
  Timings timings() const override { return measured; }

  std::function<void()> queue;
  Timings measured;
};

Timings time_start(const Setup& setup) {
  std::map<std::string, std::vector<double>> samples;
  const auto load = [&](gpu::KernelCache& cache) {
    return seconds_of([&] { const gpu::Map map(cache, setup.program(), setup.sides()); });
  };
  for (int sample = 0; setup.startup && sample < start_samples; ++sample) {
    const TemporaryFolder folder;
    gpu::KernelCache first(folder.path());
    gpu::KernelCache second(folder.path());
    samples["cold_compile_seconds"].push_back(load(first));
    samples["disk_hit_seconds"].push_back(load(second));
    samples["memory_hit_seconds"].push_back(load(second));
  }
  Timings timings;
  for (const auto& [name, seconds] : samples) timings[name] = median_of(seconds);
  return timings;
}

std::function<void()> queue_passes(const jit::Unfused& unfused, const Setup& setup,
                                   const Bindings& bindings) {
  jit::Data data = setup.data(bindings.inputs);
  void* scratch = bindings.scratch(gpu::Map::scratch_bytes);
  std::vector<void*> temporaries;
  for (const jit::Element element : unfused.temporaries) {
    temporaries.push_back(bindings.scratch(data.count() * setup.program().bytes_of(element)));
    data.arrays.push_back(temporaries.back());
  }
  gpu::KernelCache cache(gpu::KernelCache::usual_folder());
  std::vector<std::pair<gpu::Map, void*>> passes;
  passes.reserve(unfused.passes.size());
  for (const auto& [program, target] : unfused.passes)
    passes.emplace_back(gpu::Map(cache, program, data.sides),
                        target < 0 ? result.in(bindings).data : temporaries[target]);
  return [=, stream = bindings.stream] {
    for (const auto& [map, target] : passes) map(data, target, scratch, stream);
  };
}

}  // namespace

extern "C" void reprise_define_gpu(Workload& workload) {
  workload.bind("tuned", [](const Setup& setup, const Bindings& bindings) {
    const auto queue = queue_passes(jit::Unfused{{{setup.program()}}}, setup, bindings);
    return std::make_unique<Queueing>(setup, queue, bindings.stream, time_start(setup));
  });
  workload.bind("unfused", [](const Setup& setup, const Bindings& bindings) {
    return queue_passes(unfuse(setup.program()), setup, bindings);
  });
  workload.bind("cuda-c", [](const Setup& setup, const Bindings& bindings) {
    const auto queue = std::bind_front(gpu::run_by_hand, setup.example, setup.data(bindings.inputs),
                                       result.in(bindings).data,
                                       bindings.scratch(gpu::Map::scratch_bytes), bindings.stream);
    return std::make_unique<Queueing>(setup, queue, bindings.stream);
  });
  workload.bind("cub", [](const Setup& setup, Plan& plan) {
    if (setup.example != Example::reduction && !cub_can_map())
      plan.unsupported = "this CUB has no DeviceTransform";
    plan.set_up = [&setup](const Bindings& bindings) {
      return set_up_cub(setup.example, setup.data(bindings.inputs), result.in(bindings).data,
                        bindings);
    };
  });
}

}  // namespace reprise::harness::jit_adapter
