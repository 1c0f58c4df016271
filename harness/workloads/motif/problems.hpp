#pragma once

#include "harness/core/workload/workload.hpp"
#include "harness/workloads/motif/sequence.hpp"
#include "reference/motif/peaks.hpp"

namespace reprise::harness::motif_adapter {

std::unique_ptr<Problem> prepare_scan(Parameters& parameters, std::uint64_t seed);
std::unique_ptr<Problem> prepare_discovery(Parameters& parameters, std::uint64_t seed);

// The hits of a run, which no array of a fixed size could hold.
struct HitList : motif::Hits {
  static constexpr std::int64_t most = 1 << 24;

  // Throws InputError past `most`.
  static void require_room(double count);
  void clear();
  void append(std::span<const motif::Key> more_keys, std::span<const double> more_scores);
};

// What a scan's runner works from. All of it outlives the runner.
struct ScanJob {
  const Sequence& sequence;
  const motif::Model& model;
  int seed_length;
  std::int64_t fragment;
  HitList& hits;
};

motif::Peaks peaks_in(const Views& inputs);

// Defined only in a build with CUDA.
std::unique_ptr<Runner> scan_on_gpu(const std::string& name, const ScanJob& job,
                                    const Bindings& bindings);
// `on_host` is for the paper's design, which samples there.
std::unique_ptr<Runner> discover_on_gpu(const std::string& name, const motif::Sampling& sampling,
                                        const motif::Peaks& on_host, const Bindings& bindings);

}  // namespace reprise::harness::motif_adapter
