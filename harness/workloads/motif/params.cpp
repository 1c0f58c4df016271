#include "harness/workloads/motif/params.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/host.hpp"
#include "harness/core/support/text.hpp"
#include "harness/core/workload/lists.hpp"
#include "reference/motif/background.hpp"
#include "reference/motif/generate.hpp"
#include "reference/motif/significance.hpp"

namespace reprise::harness::motif_adapter {
namespace {

std::vector<std::string> warning_for(const Matrices& matrices, const char* finding,
                                     const char* advice, const std::function<bool(int)>& applies) {
  std::vector<std::string> ids;
  for (int i = 0; i < std::ssize(matrices); ++i) {
    if (applies(i)) ids.push_back(matrices[i].id);
  }
  if (ids.empty()) return {};
  return {fmt::format("{} for {} of the {} matrices, such as {}{}", finding, ids.size(),
                      matrices.size(), ids.front(), advice)};
}

}  // namespace

void Params::settle_mode() {
  const auto refuse = [this](const auto& member) {
    if (!given(member)) return omit(member);
    throw InputError(fmt::format("{} is for mode={}", key_of(member), scans ? "discover" : "scan"));
  };
  const auto refuse_all = [&](const auto&... members) { (refuse(members), ...); };
  if (scans) {
    refuse_all(width, peaks, chains, sweeps, site_share, sampled_share, dependence, period,
               favours_summits, summit_file, summit_step);
    // Left alone, they are not in the report, so it compares with those of 1.0.
    const auto omit_unless_given = [this](const auto&... members) {
      ((given(members) ? void() : omit(members)), ...);
    };
    omit_unless_given(strands, pseudocount, spreads_by_background);
  } else {
    refuse_all(threshold, p_value, q_value, spreads_by_background, motifs, fragment, seed_length);
    if (pseudocount < 0.01) throw InputError("discovery needs a pseudocount of 0.01 or more");
  }
  require_exclusive(sequences, length, peaks);
  require_exclusive(matrix_file, motifs);
  require_exclusive(threshold, p_value);
  fall_back(background, scans ? "uniform" : "0");
  if (!sequences) fall_back(length, scans ? 1'000'000 : 200);
  if (!scans && !sequences) fall_back(peaks, 200);
  if (scans && !matrix_file) fall_back(motifs, 20);
  if (scans && !threshold) fall_back(p_value, 1e-4);
}

Matrices Params::chosen_matrices(std::uint64_t seed) const {
  Matrices all;
  if (matrix_file) all = read_motifs(*matrix_file, motif::max_matrices, motif::max_width);
  for (const motif::Counts& counts : motif::generate_matrices(seed, motifs))
    all.push_back({fmt::format("M{:04}", all.size() + 1), "", counts});
  if (!matrix) return all;

  const std::string& wanted = *matrix;
  const auto matching = [&](auto is_match) {
    Matrices found;
    std::ranges::copy_if(all, std::back_inserter(found), is_match);
    return found;
  };
  Matrices found = matching([&](const MotifMatrix& one) { return one.id == wanted; });
  if (found.empty())
    found = matching([&](const MotifMatrix& one) {
      return same_name(one.id, wanted) || same_name(one.name, wanted);
    });
  if (found.size() == 1) return found;
  const std::string unversioned = wanted.substr(0, wanted.find('.'));
  if (found.empty())
    found = matching([&](const MotifMatrix& one) { return one.id.starts_with(unversioned); });
  std::string hint = matrix_file ? "" : "; set `matrices` to a file";
  for (std::size_t i = 0; i < std::min<std::size_t>(found.size(), 5); ++i)
    hint += (i == 0 ? "; did you mean " : " or ") + found[i].id;
  throw InputError(
      fmt::format("matrix '{}' is not the id or the name of exactly one matrix{}", wanted, hint));
}

BackgroundSource Params::background_source(const Matrices& matrices) {
  const int counted_strands = scans ? strands : 2;
  const auto stated = [=](const std::vector<std::vector<double>>& frequencies) {
    const motif::Background model = motif::background_from(frequencies, counted_strands);
    return BackgroundSource{model, model.order};
  };
  const auto in_file = matrices.empty() ? std::nullopt : matrices.front().background;
  if (scans && (in_file || sequences)) choose(background, in_file ? "matrices" : "0");
  if (is_file(background)) return stated(read_word_frequencies(background, motif::max_order + 1));
  if (words_of(background, " ,;").size() > 1) {
    const std::vector<double> shares = parse_reals("background", background, 1e-9, 100);
    if (shares.size() != 4) throw InputError("background needs four frequencies: of A, C, G and T");
    return stated({shares});
  }
  const std::vector<std::string> names{"0", "1", "2", "3", "4", "5", "uniform", "matrices"};
  const auto index = static_cast<int>(index_of_name("background", trimmed(background), names));
  resolve(background, names[index]);
  if (index <= motif::max_order) return {.order = index, .strands = counted_strands};
  if (background == "uniform") return {motif::Background()};
  if (!in_file) throw InputError("background=matrices needs a MEME file that states one");
  return stated({std::vector(in_file->begin(), in_file->end())});
}

motif::Model Params::model_of(const Matrices& matrices, const motif::Background& against) const {
  motif::Column pseudocounts{};
  for (int base = 0; base < 4; ++base) {
    const double share = std::exp2(against.log_p[motif::no_context][base]);
    pseudocounts[base] = spreads_by_background ? 4 * pseudocount * share : pseudocount;
  }
  std::vector<double> thresholds(matrices.size());
  on_all_cores(std::ssize(matrices), [&](std::int64_t i) {
    thresholds[i] = threshold ? *threshold
                              : motif::ScoreTail::threshold(
                                    motif::log_probabilities(matrices[i].counts, pseudocounts),
                                    against, p_value, strands);
  });
  motif::Model model{against};
  for (std::size_t i = 0; i < matrices.size(); ++i)
    model.add(matrices[i].counts, thresholds[i], pseudocounts, strands);
  return model;
}

std::vector<std::string> Params::warnings_of(const motif::Model& model,
                                             const Matrices& matrices) const {
  return warning_for(matrices, "no word reaches the threshold", "", [&](int matrix) {
    const motif::Pattern& plus = model.patterns[2L * matrix];
    return motif::best_score(model.columns_of(plus), model.background, strands) < plus.threshold;
  });
}

std::vector<std::string> Params::warnings_of(const motif::Significance& significance,
                                             const Matrices& matrices) const {
  if (!q_value) return {};
  return warning_for(
      matrices, "all hits are within qvalue",
      threshold ? ": a lower threshold may add more" : ": a higher pvalue may add more",
      [&](int matrix) { return significance.is_cut_short(matrix, *q_value); });
}

}  // namespace reprise::harness::motif_adapter
