#include "harness/workloads/motif/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/host.hpp"
#include "harness/core/support/text.hpp"
#include "harness/core/workload/lists.hpp"
#include "harness/workloads/motif/generate.hpp"
#include "reference/motif/filter.hpp"
#include "reference/motif/peaks.hpp"
#include "reference/motif/significance.hpp"

namespace reprise::harness::motif_adapter {
namespace {

constexpr double default_p_value = 1e-4;

std::vector<Parameter> scan_parameters() {
  return {real_parameter("threshold", "", -1000, 1000, "The least score of a hit, in bits"),
          real_parameter("pvalue", "", 1e-40, 1, "In place of `threshold`. With neither: 1e-4"),
          integer_parameter("motifs", "", 1, motif::max_matrices,
                            "Without `matrices`: how many to generate. Unset: 20"),
          integer_parameter("fragment", "", 1, 1 << 30,
                            "The bases that go to the GPU at a time. Unset: by their number"),
          integer_parameter("seed_length", "", motif::min_seed_length, motif::max_seed_length,
                            "The lookahead's columns. Unset: by the size of the case")};
}

std::vector<Parameter> discovery_parameters() {
  return {
      integer_parameter("width", "", 1, motif::max_discovered_width,
                        "Of the motif. Unset: that of `matrix`, or 19"),
      integer_parameter("peaks", "", 1, 1e6,
                        "Without `sequences`: how many to generate. Unset: 200"),
      integer_parameter("chains", "8", 1, 1e6, "The best is kept"),
      integer_parameter("sweeps", "200", 1, 1e6, "Of each chain"),
      choice_parameter("strands", {"both", "plus"}, "Where a site may lie"),
      real_parameter("pseudocount", "0.25", 0.01, 1000, "For each base of a column"),
      real_parameter("site_share", "0.9", 0.001, 1,
                     "The prior probability that a sequence has a site"),
      real_parameter("sampled_share", "0.8", 0, 1,
                     "Of the sequences in a sweep. The rest take their best sites"),
      real_parameter("dependence", "0.2", 0, 2, "Columns that depend more are grouped. 2 is never"),
      integer_parameter("period", "10", 0, 1e6,
                        "Sweeps between shifts and regroupings. 0 is never"),
      choice_parameter("prior", {"flat", "summit"}, "Of a site's place. The next two imply summit"),
      file_parameter("summits",
                     "Each sequence's, as an offset from 0. Without it, or with -1, the middle"),
      real_parameter("summit_step", "25", 1, 1e6, "The prior's scale, in bases")};
}

}  // namespace

const std::vector<Parameter>& parameters() {
  static const std::vector<Parameter> all = [] {
    std::vector<Parameter> list{
        choice_parameter("mode", {"scan", "discover"}, "Find known motifs, or an unknown one"),
        file_parameter("sequences", "FASTA, plain or gzipped. Unset: generated"),
        integer_parameter("length", "", 1, 0x1p36,
                          "Without `sequences`. Unset: 10^6 to scan, or 200 for each peak"),
        file_parameter("matrices",
                       "In JASPAR's or MEME's format. Discovery compares its motif with them"),
        {.name = "matrix", .help = "The id or the name of just one of them"},
        {.name = "background",
         .help = "uniform; an order from 0 to 5, learnt from the sequences; `matrices`, for their "
                 "file's; the frequencies of A, C, G and T; or a file in MEME's format. Unset: "
                 "their file's, or else 0",
         .may_be_file = true}};
    std::ranges::copy(scan_parameters(), std::back_inserter(list));
    std::ranges::copy(discovery_parameters(), std::back_inserter(list));
    return list;
  }();
  return all;
}

bool settle_mode(Parameters& parameters) {
  const bool scans = parameters.text("mode") == "scan";
  for (const std::string& name : names_of(scans ? discovery_parameters() : scan_parameters())) {
    if (parameters.given(name))
      throw InputError(fmt::format("{} is for mode={}", name, scans ? "discover" : "scan"));
    parameters.resolve(name, {});
  }
  parameters.require_exclusive("sequences", {"length", "peaks"});
  parameters.require_exclusive("matrices", {"motifs"});
  parameters.require_exclusive("threshold", {"pvalue"});
  const auto suggest = [&](const char* name, const Value& value, bool applies) {
    if (applies && !parameters.has(name)) parameters.resolve(name, value);
  };
  suggest("background", scans ? "uniform" : "0", true);
  suggest("length", scans ? 1'000'000 : 200, !parameters.has("sequences"));
  suggest("peaks", 200, !scans && !parameters.has("sequences"));
  suggest("motifs", 20, scans && !parameters.has("matrices"));
  suggest("pvalue", default_p_value, scans && !parameters.has("threshold"));
  return scans;
}

std::vector<Matrix> matrices_of(const Parameters& parameters, std::uint64_t seed) {
  std::vector<Matrix> matrices;
  if (parameters.has("matrices"))
    matrices = read_motifs(parameters.text("matrices"), motif::max_matrices, motif::max_width);
  if (parameters.has("motifs"))
    matrices = generate_matrices(seed, static_cast<int>(parameters.integer("motifs")));
  if (!parameters.has("matrix")) return matrices;

  const std::string& wanted = parameters.text("matrix");
  const auto matching = [&](auto is_match) {
    std::vector<Matrix> found;
    std::ranges::copy_if(matrices, std::back_inserter(found), is_match);
    return found;
  };
  std::vector<Matrix> found = matching([&](const Matrix& matrix) { return matrix.id == wanted; });
  if (found.empty())
    found = matching([&](const Matrix& matrix) {
      return same_name(matrix.id, wanted) || same_name(matrix.name, wanted);
    });
  if (found.size() == 1) return found;
  if (found.empty())
    found = matching([&](const Matrix& matrix) {
      return matrix.id.starts_with(wanted.substr(0, wanted.find('.')));
    });
  std::string hint = parameters.has("matrices") ? "" : "; set `matrices` to a file";
  for (std::size_t i = 0; i < std::min<std::size_t>(found.size(), 5); ++i)
    hint += (i == 0 ? "; did you mean " : " or ") + found[i].id;
  throw InputError(
      fmt::format("matrix '{}' is not the id or the name of exactly one matrix{}", wanted, hint));
}

BackgroundSource::BackgroundSource(Parameters& parameters, const std::vector<Matrix>& matrices) {
  const bool is_in_file = !matrices.empty() && matrices.front().background;
  if (parameters.text("mode") == "scan" && (is_in_file || parameters.has("sequences")))
    parameters.choose("background", is_in_file ? "matrices" : "0");
  const std::string text = parameters.text("background");
  if (parameters.is_file("background")) {
    stated = motif::background_from(read_word_frequencies(text, motif::max_order + 1));
  } else if (words_of(text, " ,;").size() > 1) {
    const std::vector<double> shares = parse_reals("background", text, 1e-9, 100);
    if (shares.size() != 4) throw InputError("background needs four frequencies: of A, C, G and T");
    stated = motif::background_from({shares});
  } else {
    const std::vector<std::string> names{"0", "1", "2", "3", "4", "5", "uniform", "matrices"};
    order = static_cast<int>(index_of_name("background", trimmed(text), names));
    parameters.resolve("background", names[order]);
    if (names[order] == "uniform") stated.emplace();
    if (names[order] == "matrices") {
      if (!is_in_file) throw InputError("background=matrices needs a MEME file that states one");
      const BaseCounts& shares = matrices.front().background.value();
      stated = motif::background_from({{shares.begin(), shares.end()}});
    }
  }
  if (stated) order = stated->order;
}

motif::Model model_of(const Parameters& parameters, const std::vector<Matrix>& matrices,
                      const motif::Background& background) {
  std::vector<double> thresholds(matrices.size());
  parallel_for(std::ssize(matrices), [&](std::int64_t i) {
    thresholds[i] = parameters.has("threshold")
                        ? parameters.real("threshold")
                        : motif::ScoreTail::threshold(motif::log_probabilities(matrices[i].counts),
                                                      background, parameters.real("pvalue"));
  });
  motif::Model model{background};
  for (std::size_t i = 0; i < matrices.size(); ++i) model.add(matrices[i].counts, thresholds[i]);
  return model;
}

std::vector<std::string> warnings_of(const motif::Model& model,
                                     const std::vector<Matrix>& matrices) {
  std::vector<std::string> ids;
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    const motif::Pattern& pattern = model.patterns[2 * i];
    if (motif::best_score(model.columns_of(pattern), model.background) < pattern.threshold)
      ids.push_back(matrices[i].id);
  }
  if (ids.empty()) return {};
  return {fmt::format("no word reaches the threshold for {} of the {} matrices, such as {}",
                      ids.size(), matrices.size(), ids.front())};
}

std::int64_t fragment_for(const Parameters& parameters, std::int64_t bases) {
  return parameters.has("fragment") ? parameters.integer("fragment")
                                    : std::clamp<std::int64_t>(bases / 4, 1 << 21, 1 << 24);
}

int seed_length_for(const Parameters& parameters, std::uint64_t bases, std::size_t matrices) {
  if (parameters.has("seed_length")) return static_cast<int>(parameters.integer("seed_length"));
  const auto log4 = [](std::uint64_t count) { return static_cast<int>(std::bit_width(count)) / 2; };
  // Some hundreds of positions for each word; and few matrices need no table beyond the cache.
  return std::clamp(std::min(log4(bases) - 4, log4(matrices) + 6), motif::min_seed_length, 11);
}

}  // namespace reprise::harness::motif_adapter
