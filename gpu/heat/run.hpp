// A whole experiment on the GPU, with the bits of reference/heat/run.hpp. Arrays are on the device,
// but for the body's initial_field.
#pragma once

#include "gpu/heat/walk.hpp"
#include "reference/heat/run.hpp"

namespace reprise::gpu {

// Both allocate their own memory, and wait for the stream.
heat::Conductivity heat_conductivity(std::span<const std::uint8_t> phases, const heat::Body& body,
                                     const heat::ConductivityOptions& options = {},
                                     HeatKernel kernel = HeatKernel::tuned,
                                     cudaStream_t stream = nullptr);
heat::Transient heat_transient(std::span<const std::uint8_t> phases, const heat::Body& body,
                               const heat::TransientOptions& options = {},
                               HeatKernel kernel = HeatKernel::tuned,
                               cudaStream_t stream = nullptr);

// 0 unless k depends on temperature.
std::int64_t heat_scratch_bytes(const heat::Experiment& experiment);

// Every call but the constructor only queues work.
class HeatRun : public heat::Run {
 public:
  HeatRun(const heat::RunArrays& arrays, const heat::Experiment& experiment, HeatKernel kernel,
          void* scratch, cudaStream_t stream);

 private:
  void copy_rows(void* to, const void* from, std::int64_t bytes) override;
  void label() override;
  void walk(std::int64_t first, std::int64_t count) override;
  void measure(std::span<float> temperatures, std::span<std::uint32_t> counts) override;

  cudaStream_t stream_;
  std::uint8_t* labels_;
  Walkers walkers_;
  HeatWalk walk_;
  std::optional<HeatCensus> census_;
};

}  // namespace reprise::gpu
