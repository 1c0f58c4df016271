#include "harness/workloads/motif/problems.hpp"
#include "harness/workloads/motif/request.hpp"

namespace reprise::harness {

Workload motif_workload() {
  const std::vector<ArrayHelp> of_a_port{
      {"counts", "A scan's hits, for each matrix and strand"},
      {"start_sums", "The sums of their positions in `bases`"},
      {"sites", "Discovery: 2 start + strand, or -1, for each chain and sequence"},
      {"leaders", "Discovery: the first column of each column's group"}};
  std::vector<ArrayHelp> outputs{
      {"hits.bed", "A scan's hits, with starts from 0"},
      {"hits.tsv", "The same in FIMO's columns, with starts from 1"},
      {"motif.meme", "Discovery: the best chain's motif. Also sites.bed and logo.png"},
      {"scanned", "The positions that a scan covered"},
      {"keys", "For each: 2^16 position + 2 matrix + strand"},
      {"scores", "For each, in bits"}};
  outputs.insert(outputs.end(), of_a_port.begin(), of_a_port.end());
  return {
      .name = "motif",
      .summary = "DNA motifs: scanning a genome for known ones, and discovering one in peaks",
      .paper = "Zandevakili, Hu and Qin, PLoS ONE 7 (2012) e36865",
      .parameters = motif_adapter::parameters(),
      .inputs = {{"bases",
                  "A, C, G and T as 0 to 3. Any other letter, and each record's end, is 4"},
                 {"digest", "In their place, for a file of over 2^24 bases"},
                 {"log_theta", "The columns of all matrices, as log2 probabilities"},
                 {"widths", "Of the matrices"},
                 {"thresholds", "Of the matrices, in bits"},
                 {"log_p", "The background, by context: see reference/motif/model.hpp"},
                 {"starts", "Discovery: of the sequences in `bases`, and then their end"},
                 {"odds",
                  "Discovery: each window's prior, over its probability in the background"}},
      .outputs = outputs,
      .observables = {{"hits", "Of a scan, or the sites of the best chain"},
                      {"bases", "In all records"},
                      {"records", "Empty ones included"},
                      {"correlation",
                       "Of the discovered motif with the nearest known or planted one"},
                      {"log_posterior",
                       "Of the best chain's sites, over that of there being no motif"},
                      {"dependent_columns", "Those that joined another in the best chain"}},
      .implementations =
          {{"reference", Role::reference, Processor::cpu, false,
            "Scores every window; or the serial sampler"},
           {"lookahead", Role::reference, Processor::cpu, false,
            "Scores only the windows whose seeds allow a hit"},
           {.name = "tuned",
            .summary = "The lookahead, with the bases on the GPU; or a block for each chain"},
           {.name = "tuned-pieces", .summary = "From the host, with copies and kernels overlapped"},
           {.name = "tuned-whole", .summary = "From the host, in one piece"},
           {.name = "paper",
            .from_paper = true,
            .summary = "Every window, from the host in overlapped pieces; or a sampler whose scan "
                       "alone is on the GPU"},
           {.name = "paper-whole", .from_paper = true, .summary = "The same scan in one piece"}},
      .prepare =
          [](Parameters& parameters, std::uint64_t seed) {
            return motif_adapter::settle_mode(parameters)
                       ? motif_adapter::prepare_scan(parameters, seed)
                       : motif_adapter::prepare_discovery(parameters, seed);
          },
      .porting = {.outputs = of_a_port, .sizes = {"motifs", "length"}},
      .capacity_parameter = "length",
      .also_shown = {"correlation"}};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::motif_workload();
}
