// From parameters to a model. All of it throws InputError.
#pragma once

#include <algorithm>

#include "formats/sequences/motif_file.hpp"
#include "harness/core/workload/parameter_set.hpp"
#include "reference/motif/filter.hpp"
#include "reference/motif/peaks.hpp"
#include "reference/motif/q_values.hpp"

namespace reprise::harness::motif_adapter {

using Matrices = std::vector<MotifMatrix>;

// A background that is stated, or else the order of one to be learnt from the sequences.
struct BackgroundSource {
  std::optional<motif::Background> stated;
  int order = 0;
  int strands = 2;  // Whose words it counts.
};

struct Params : ParameterSet {
  using ParameterSet::ParameterSet;
  using Text = std::optional<std::string>;

  bool scans = choice(&scans, "mode", {{"scan", true}, {"discover", false}},
                      "Find known motifs, or an unknown one");
  Text sequences = file(&sequences, "sequences", "FASTA, plain or gzipped. Unset: generated");
  std::int64_t length = number(&length, "length", unset, {1, 0x1p36},
                               "Without `sequences`. Unset: 10^6 to scan, or 200 for each peak");
  Text matrix_file = file(&matrix_file, "matrices",
                          "In JASPAR's or MEME's format. Discovery compares its motif with them");
  Text matrix = text(&matrix, "matrix", unset, "The id or the name of just one of them");
  std::string background =
      text(&background, "background", unset,
           "uniform; an order from 0 to 5, learnt from the sequences; `matrices`, for their "
           "file's; the frequencies of A, C, G and T; or a file in MEME's format. Unset: "
           "their file's, or else 0",
           {.may_be_file = true, .is_list = true});

  std::optional<double> threshold =
      number(&threshold, "threshold", unset, {-1000, 1000}, "The least score of a hit, in bits");
  double p_value =
      number(&p_value, "pvalue", unset, {1e-40, 1}, "In place of `threshold`. With neither: 1e-4");
  std::optional<double> q_value =
      number(&q_value, "qvalue", unset, {0, 1},
             "Lists only the hits whose q-value, their false discovery rate, is at most this");
  bool spreads_by_background =
      choice(&spreads_by_background, "spread", {{"even", false}, {"background", true}},
             "How a scan shares a column's four pseudocounts among the bases");
  int motifs = number(&motifs, "motifs", unset, {1, motif::max_matrices},
                      "Without `matrices`: how many to generate. Unset: 20");
  std::optional<std::int64_t> fragment =
      number(&fragment, "fragment", unset, {1, 1 << 30},
             "The bases that go to the GPU at a time. Unset: by their number");
  std::optional<int> seed_length =
      number(&seed_length, "seed_length", unset, {motif::min_seed_length, motif::max_seed_length},
             "The lookahead's columns. Unset: by the size of the case");

  int width = number(&width, "width", unset, {1, motif::max_discovered_width},
                     "Of the motif. Unset: that of `matrix`, or 19");
  std::optional<std::int64_t> peaks = number(
      &peaks, "peaks", unset, {1, 1e6}, "Without `sequences`: how many to generate. Unset: 200");
  int chains = number(&chains, "chains", "8", {1, 1e6}, "The best is kept");
  int sweeps = number(&sweeps, "sweeps", "200", {1, 1e6}, "Of each chain");
  int strands = choice(&strands, "strands", {{"both", 2}, {"plus", 1}}, "Where a site may lie");
  double pseudocount =
      number(&pseudocount, "pseudocount", "0.25", {1e-6, 1000}, "For each base of a column");
  double site_share = number(&site_share, "site_share", "0.9", {0.001, 1},
                             "The prior probability that a sequence has a site");
  double sampled_share = number(&sampled_share, "sampled_share", "0.8", {0, 1},
                                "Of the sequences in a sweep. The rest take their best sites");
  double dependence = number(&dependence, "dependence", "0.2", {0, 2},
                             "Columns that depend more are grouped. 2 is never");
  int period = number(&period, "period", "10", {0, 1e6},
                      "Sweeps between shifts and regroupings. 0 is never");
  bool favours_summits = choice(&favours_summits, "prior", {{"flat", false}, {"summit", true}},
                                "Of a site's place. The next two imply summit");
  Text summit_file =
      file(&summit_file, "summits",
           "Each sequence's, as an offset from 0. Without it, or with -1, the middle");
  double summit_step =
      number(&summit_step, "summit_step", "25", {1, 1e6}, "The prior's scale, in bases");

  // Refuses the other mode's parameters, leaves them out of the report, and sets this one's
  // defaults.
  void settle_mode();
  // Those of the file, or generated ones, of which `matrix` may choose one.
  Matrices chosen_matrices(std::uint64_t seed) const;
  // For a scan, an unset `background` is chosen here.
  BackgroundSource background_source(const Matrices& matrices);
  motif::Model model_of(const Matrices& matrices, const motif::Background& against) const;

  // Of the matrices that can have no hit.
  std::vector<std::string> warnings_of(const motif::Model& model, const Matrices& matrices) const;
  // Of those whose thresholds, and not `q_value`, end their lists.
  std::vector<std::string> warnings_of(const motif::Significance& significance,
                                       const Matrices& matrices) const;

  // Enough pieces to overlap, each large enough to fill the GPU.
  std::int64_t fragment_for(std::int64_t bases) const {
    return fragment.value_or(std::clamp<std::int64_t>(bases / 4, 1 << 21, 1 << 24));
  }
  int seed_length_for(const motif::Model& model, std::uint64_t bases) const {
    return seed_length.value_or(motif::suitable_seed_length(bases, model.patterns.size() / 2));
  }
};

}  // namespace reprise::harness::motif_adapter
