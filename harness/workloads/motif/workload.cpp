#include "harness/workloads/motif/setup.hpp"

namespace reprise::harness::motif_adapter {

extern "C" void reprise_define(Workload& workload) {
  workload.summary = "DNA motifs: scanning a genome for known ones, and discovering one in peaks";
  workload.paper = "Zandevakili, Hu and Qin, PLoS ONE 7 (2012) e36865";
  workload.parameters = parameters_of<Params>();
  workload.prepare = [](const Request& request) {
    Params params(request);
    params.settle_mode();
    return params.scans ? Problem::of<Scan>(params, request.seed)
                        : Problem::of<Discovery>(params, request.seed);
  };
  workload.inputs = {input::bases,      input::digest, input::log_theta, input::widths,
                     input::thresholds, input::log_p,  input::starts,    input::odds};
  workload.outputs = {
      {"hits.bed", "A scan's hits, with starts from 0"},
      {"hits.tsv", "The same in FIMO's columns, with starts from 1"},
      {"significance.npy", "The score, p-value and q-value of each of their lines"},
      {"motif.meme", "Discovery: the best chain's motif. Also sites.bed and logo.png"},
      output::scanned,
      output::keys,
      output::scores,
      output::counts,
      output::start_sums,
      output::sites,
      output::leaders};
  workload.observables = {
      {"hits", "Of a scan, or the sites of the best chain"},
      {"listed", "With `qvalue`: the hits that are within it"},
      {"bases", "In all records"},
      {"records", "Empty ones included"},
      {"correlation", "Of the discovered motif with the nearest known or planted one"},
      {"log_posterior", "Of the best chain's sites, over that of there being no motif"},
      {"dependent_columns", "Those that joined another in the best chain"}};
  using enum Design::Upload;
  workload.implementations = {
      serial("reference", "Scores every window; or the serial sampler").tagged(Design()),
      serial("lookahead", "Scores only the windows whose seeds allow a hit")
          .tagged(Design{.looks_ahead = true, .only_scans = true}),
      serial("simd", "Sums bytes on the vector units: of all windows, or of the seeds' candidates")
          .tagged(Design{.only_scans = true, .is_simd = true}),
      on_gpu("tuned", "The lookahead, with the bases on the GPU; or a block for each chain")
          .tagged(Design{.looks_ahead = true}),
      on_gpu("tuned-pieces", "From the host, with copies and kernels overlapped")
          .tagged(Design{.looks_ahead = true, .upload = pieces, .only_scans = true}),
      on_gpu("tuned-whole", "From the host, in one piece")
          .tagged(Design{.looks_ahead = true, .upload = whole, .only_scans = true}),
      paper_design("paper",
                   "Every window, from the host in overlapped pieces; or a sampler whose scan "
                   "alone is on the GPU")
          .tagged(Design{.upload = pieces}),
      paper_design("paper-whole", "The same scan in one piece")
          .tagged(Design{.upload = whole, .only_scans = true})};
  Scan::bind_all(workload, Processor::cpu, scan_on_cpu);
  workload.bind("reference", discover_on_cpu);
  workload.porting = {
      .outputs = {output::counts, output::start_sums, output::sites, output::leaders},
      .sizes = {"motifs", "length"}};
  workload.capacity_parameter = "length";
  workload.also_shown = {"correlation", "listed"};
}

}  // namespace reprise::harness::motif_adapter
