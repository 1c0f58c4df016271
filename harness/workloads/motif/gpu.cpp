#include "gpu/motif/sampler.hpp"
#include "gpu/motif/scanner.hpp"
#include "gpu/support/resources.hpp"
#include "harness/workloads/motif/setup.hpp"
#include "reference/motif/sampler.hpp"

namespace reprise::harness::motif_adapter {
namespace {

using namespace motif;
using std::int64_t;

std::unique_ptr<Runner> scan_on_gpu(const Scan& scan, Design design, HitList& hits,
                                    const Bindings& bindings) {
  const Sequence& sequence = scan.sequence;
  const int64_t size = sequence.size();
  gpu::MotifScanner::Fragmentation fragmentation{
      scan.fragment_for(sequence.is_resident() ? size : Sequence::most_resident)};
  if (design.upload == Design::Upload::whole) fragmentation = {size, 1};
  auto scanner =
      std::make_unique<gpu::MotifScanner>(scan.model, scan.filter_of(design), fragmentation);

  const std::uint8_t* bases = input::bases(bindings).data();  // Null for a large file.
  gpu::Pinned<std::uint8_t> on_host;
  if (bases != nullptr && design.upload != Design::Upload::none) {
    on_host = gpu::make_pinned<std::uint8_t>(size);
    bindings.copy(on_host.get(), bases, size);
    bases = on_host.get();
  }
  return make_runner(
      [=, &sequence, &hits, scanner = std::move(scanner), on_host = std::move(on_host)] {
        gpu::check(cudaStreamSynchronize(bindings.stream));  // The scanner has streams of its own.
        hits.clear();
        const auto scan_piece = [&](const Fragment& piece) {
          scanner->scan(piece, std::bind_front(&HitList::take, &hits));
        };
        if (bases != nullptr) {
          scan_piece({bases, 0, size, 0, size});
        } else {
          sequence.each_piece(0, size, scan_piece);
        }
        bindings.copy(output::scanned(bindings).data(), &size, sizeof size);
      });
}

auto discover_on_gpu(const Discovery& setup, const Bindings& bindings) {
  return [&setup, peaks = setup.peaks_in(bindings), sites = output::sites(bindings).data(),
          leaders = output::leaders(bindings).data(), stream = bindings.stream] {
    gpu::sample_motifs(peaks, setup.sampling, setup.chains, sites, leaders, stream);
  };
}

// The GPU weighs the windows, and the host samples.
auto discover_as_the_paper(const Discovery& setup, const Bindings& bindings) {
  const Peaks peaks = setup.peaks_in(bindings);
  const int64_t positions = setup.sequence.size();
  const auto bytes = static_cast<int64_t>(2 * positions * sizeof(double));
  Motif* motif = bindings.scratch_of<Motif>(1).data();
  double* weights = bindings.scratch_of<double>(2 * positions).data();
  return [=, &setup, host_weights = gpu::make_pinned<double>(2 * positions)] {
    const auto weigh = [&](const Motif& drawn) {
      gpu::check(
          cudaMemcpyAsync(motif, &drawn, sizeof drawn, cudaMemcpyHostToDevice, bindings.stream));
      gpu::weigh_windows(peaks, positions, setup.sampling, motif, weights, bindings.stream);
      bindings.copy(host_weights.get(), weights, bytes);
      return host_weights.get();
    };
    std::vector<Site> sites(peaks.count);
    std::vector<std::int32_t> leaders(setup.width);
    for (int chain = 0; chain < setup.chains; ++chain) {
      run_chain(setup.peaks_in(setup.on_host), setup.sampling, chain, sites, leaders, weigh);
      bindings.copy(setup.sites_in(bindings)[chain].data(), sites.data(),
                    std::span(sites).size_bytes());
      bindings.copy(setup.leaders_in(bindings)[chain].data(), leaders.data(),
                    std::span(leaders).size_bytes());
    }
  };
}

}  // namespace

extern "C" void reprise_define_gpu(Workload& workload) {
  Scan::bind_all(workload, Processor::gpu, scan_on_gpu);
  workload.bind("tuned", discover_on_gpu);
  workload.bind("paper", discover_as_the_paper, synchronising);
}

}  // namespace reprise::harness::motif_adapter
