#include "gpu/motif/sampler.hpp"
#include "gpu/motif/scanner.hpp"
#include "gpu/support/resources.hpp"
#include "harness/workloads/motif/problems.hpp"
#include "reference/motif/sampler.hpp"

namespace reprise::harness::motif_adapter {

using namespace motif;
using std::int64_t;

std::unique_ptr<Runner> scan_on_gpu(const std::string& name, const ScanJob& job,
                                    const Bindings& bindings) {
  const int64_t size = job.sequence.size();
  gpu::MotifScanner::Fragmentation fragmentation{job.fragment};
  if (name.ends_with("-whole")) fragmentation = {size, 1};
  auto scanner = std::make_unique<gpu::MotifScanner>(
      job.model, Filter(job.model, name.starts_with("paper") ? 0 : job.seed_length), fragmentation);

  const std::uint8_t* bases = data_of<std::uint8_t>(bindings.inputs, "bases");
  gpu::Pinned<std::uint8_t> on_host;
  if (bases != nullptr && name != "tuned") {
    on_host = gpu::make_pinned<std::uint8_t>(size);
    bindings.copy(on_host.get(), bases, size);
    bases = on_host.get();
  }
  return make_runner([=, scanner = std::move(scanner), on_host = std::move(on_host)] {
    gpu::check(cudaStreamSynchronize(bindings.stream));  // The scanner has streams of its own.
    job.hits.clear();
    const auto scan = [&](const Fragment& piece) {
      scanner->scan(piece, std::bind_front(&HitList::append, &job.hits));
    };
    if (bases != nullptr) {
      scan({bases, 0, size, 0, size});
    } else {
      job.sequence.each_piece(0, size, scan);
    }
    bindings.copy(bindings.outputs.at("scanned").data, &size, sizeof size);
  });
}

std::unique_ptr<Runner> discover_on_gpu(const std::string& name, const Sampling& sampling,
                                        const Peaks& on_host, const Bindings& bindings) {
  const Peaks peaks = peaks_in(bindings.inputs);
  const auto chains = static_cast<int>(bindings.outputs.at("sites").spec.shape[0]);
  auto* sites = data_of<Site>(bindings.outputs, "sites");
  auto* leaders = data_of<std::int32_t>(bindings.outputs, "leaders");
  if (name == "tuned")
    return make_runner(
        [=] { gpu::sample_motifs(peaks, sampling, chains, sites, leaders, bindings.stream); });

  const int64_t positions = bindings.inputs.at("bases").spec.count();
  const auto bytes = static_cast<int64_t>(2 * positions * sizeof(double));
  auto* motif = static_cast<Motif*>(bindings.scratch(sizeof(Motif)));
  auto* weights = static_cast<double*>(bindings.scratch(bytes));
  return make_runner([=, host_weights = gpu::make_pinned<double>(2 * positions)] {
    const auto weigh = [&](const Motif& drawn) {
      gpu::check(
          cudaMemcpyAsync(motif, &drawn, sizeof drawn, cudaMemcpyHostToDevice, bindings.stream));
      gpu::weigh_windows(peaks, positions, sampling, motif, weights, bindings.stream);
      bindings.copy(host_weights.get(), weights, bytes);
      return host_weights.get();
    };
    std::vector<Site> own_sites(peaks.count);
    std::vector<std::int32_t> own_leaders(sampling.width);
    for (int64_t chain = 0; chain < chains; ++chain) {
      run_chain(on_host, sampling, static_cast<int>(chain), own_sites, own_leaders, weigh);
      bindings.copy(sites + chain * peaks.count, own_sites.data(),
                    std::span(own_sites).size_bytes());
      bindings.copy(leaders + chain * sampling.width, own_leaders.data(),
                    std::span(own_leaders).size_bytes());
    }
  });
}

}  // namespace reprise::harness::motif_adapter
