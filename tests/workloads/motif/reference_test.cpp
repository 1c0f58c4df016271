#include <numeric>

#include "reference/motif/alignment.hpp"
#include "reference/motif/discovery.hpp"
#include "reference/motif/q_values.hpp"
#include "reference/motif/sampler.hpp"
#include "reference/motif/significance.hpp"
#include "reference/motif/simd.hpp"
#include "reference/support/threads.hpp"
#include "tests/support/oracles.hpp"
#include "tests/workloads/motif/cases.hpp"

namespace reprise::test {
namespace {

using namespace motif;

struct PeakSet {
  PeakSet(const std::vector<std::string>& sequences, const Sampling& sampling,
          const SummitPrior& prior = {}) {
    for (const std::string& sequence : sequences) {
      for (const char letter : sequence + "N")
        bases.push_back(static_cast<std::uint8_t>(std::string("ACGTN").find(letter)));
      starts.push_back(std::ssize(bases));
    }
    odds = window_odds(bases, starts, {}, prior, sampling);
    peaks = {static_cast<int>(sequences.size()), starts.data(), bases.data(), odds.data()};
  }

  std::vector<std::uint8_t> bases;
  std::vector<std::int64_t> starts{0};
  std::vector<double> odds;
  Peaks peaks;
};

TEST(Motif, TheLookaheadLosesNoHitInPiecesOfAnySize) {
  for (int order = -1; order <= max_order; ++order) {
    const AwkwardScan scan(4500, order);
    ASSERT_GT(scan.expected.keys.size(), 200);
    const Filter filter(scan.model, 6 + (order + 1) % 3);
    for (const std::int64_t piece : {37, 2049, 4500}) {
      Hits got;
      for (std::int64_t begin = 0; begin < 4500; begin += piece)
        scan_with_lookahead(scan.model, filter,
                            scan.whole().part(begin, std::min<std::int64_t>(begin + piece, 4500)),
                            got);
      scan.expect_found(got);
    }
  }
}

void expect_simd_finds(const Model& model, int seed_length, const Fragment& whole) {
  Hits expected;
  scan_every_window(model, whole, expected);
  ASSERT_FALSE(expected.keys.empty());
  const reference::SimdMotifScanner scanner(model, seed_length);
  for (const std::int64_t piece : {37, 2049, 4500}) {
    Hits got;
    for (std::int64_t begin = 0; begin < whole.end; begin += piece)
      scanner.scan(whole.part(begin, std::min(begin + piece, whole.end)),
                   [&](auto keys, auto scores) { got.append(keys, scores); });
    EXPECT_EQ(got.keys, expected.keys);
    EXPECT_EQ(got.scores, expected.scores);
  }
}

// Up to order 0, so few matrices are summed for all windows. Above it they go by their seeds.
TEST(Motif, TheSimdScanLosesNoHitByEitherWay) {
  for (int order = -1; order <= max_order; ++order) {
    const AwkwardScan scan(4500, order);
    expect_simd_finds(scan.model, 6 + (order + 1) % 3, scan.whole());
  }
}

TEST(Motif, NorWhenItsMatricesGoDifferentWays) {
  AwkwardScan scan(4500, 0);
  for (const Counts& matrix : generate_matrices(3, 600)) scan.model.add(matrix, 11);
  expect_simd_finds(scan.model, 8, scan.whole());
}

TEST(Motif, TheTableListsJustTheWordsThatCanPassOnAnyNumberOfThreads) {
  constexpr int width = 8;
  Model model;
  for (int i = 0; i < 70; ++i) model.add(generate_matrix(4, i, width), 6);
  const Threads three(3);
  const Filter filter(model, width);
  ASSERT_GT(filter.lists.back(), 10'000);
  for (int word = 0; word < 1 << 2 * width; ++word) {
    std::span listed(&filter.candidates[filter.lists[word]],
                     &filter.candidates[filter.lists[word + 1]]);
    for (int pattern = 0; pattern < std::ssize(model.patterns); ++pattern) {
      double score = 2 * width;
      for (int j = 0; j < width; ++j)
        score += model.log_theta[pattern * width + j][word >> 2 * j & 3];
      const bool is_listed = !listed.empty() && listed.front() == pattern;
      listed = listed.subspan(is_listed ? 1 : 0);
      ASSERT_TRUE(is_listed ? score > 6 - 0.01 : score < 6) << word << " " << pattern;
    }
    ASSERT_TRUE(listed.empty());
  }
}

// Long enough to be divided among threads.
std::vector<std::uint8_t> long_sequence_with_gaps() {
  std::vector<std::uint8_t> bases((1 << 20) + 77);
  generate_bases(5, bases);
  for (const int gap : {0, 9, 10, 75, (1 << 19) - 2, (1 << 19) + 3, (1 << 20) + 30})
    bases[gap] = no_base;
  return bases;
}

TEST(Motif, WordsAreCountedAlikeInPartsOfAnySize) {
  const std::vector<std::uint8_t> bases = long_sequence_with_gaps();
  for (const int order : {0, 1, max_order}) {
    WordCounter whole(order), in_parts(order);
    const Threads three(3);
    whole.count(bases);
    for (std::size_t first = 0; first < bases.size(); first += 61)
      in_parts.count(
          std::span(bases).subspan(first, std::min<std::size_t>(61, bases.size() - first)));
    EXPECT_EQ(whole.background().log_p, in_parts.background().log_p);
    const auto count_of_c = static_cast<double>(std::ranges::count(bases, 1));
    EXPECT_DOUBLE_EQ(whole.background(1).log_p[no_context][1],
                     std::log2((count_of_c + 1) / static_cast<double>(bases.size() - 7 + 4)));
  }
}

// Every window is a hit with p = 1, so q is the windows over the hits.
TEST(Motif, QValuesCountTheWindowsThatHaveAScore) {
  const std::vector<std::uint8_t> bases = long_sequence_with_gaps();
  const Fragment whole{bases.data(), 0, std::ssize(bases), 0, std::ssize(bases)};
  for (const int width : {1, 9, max_width}) {
    Model model;
    model.add(Counts(width, {1, 1, 1, 1}), -1, usual_pseudocounts, 1);
    Hits hits;
    scan_every_window(model, whole, hits);
    Significance significance(model, 1);
    significance.count_windows(whole.part(0, 40));
    significance.count_windows(whole.part(40, whole.end));
    // Twice the hits halve q, which would else be cut off at 1.
    for (int round = 0; round < 2; ++round) significance.count_hits(hits.keys, hits.scores);
    significance.rank();
    EXPECT_DOUBLE_EQ(significance.of(hits.keys, hits.scores).front().q, 0.5);
  }
}

TEST(Motif, TheBackgroundCountsBothStrandsAndSkipsGaps) {
  WordCounter counter(1);
  counter.count(std::vector<std::uint8_t>{0, 0});
  counter.count(std::vector<std::uint8_t>{1, no_base, 0});
  const Background background = counter.background();
  EXPECT_DOUBLE_EQ(background.log_p[no_context][3], std::log2(4.0 / 12));
  EXPECT_DOUBLE_EQ(background.log_p[background.after(no_context, 0)][1], std::log2(2.0 / 6));
  EXPECT_DOUBLE_EQ(background.log_p[background.after(no_context, 2)][3], std::log2(2.0 / 5));
}

// Of the seven bases of a window, and those that are its context.
void expect_p_values_of_all_words(const Background& background) {
  const auto columns = log_probabilities(generate_matrix(2, 0, 7));
  const auto exact = [&](double threshold) {
    double share = 0;
    for (int word = 0; word < 1 << 2 * (7 + background.order); ++word) {
      double plus = 0, minus = 0, log_chance = 0, log_context = 0;
      Context context = no_context;
      for (int j = -background.order; j < 7; ++j) {
        const auto base = static_cast<std::uint8_t>(word >> 2 * (j + background.order) & 3);
        (j < 0 ? log_context : log_chance) += background.log_p[context][base];
        context = background.after(context, base);
        if (j < 0) continue;
        plus += columns[j][base];
        minus += columns[6 - j][3 - base];
      }
      for (const double log_motif : {plus, minus})
        share += log_motif - log_chance >= threshold ? std::exp2(log_context + log_chance) / 2 : 0;
    }
    return share;
  };
  const double grid = 8 / ScoreTail::steps_per_bit(background);
  EXPECT_EQ(ScoreTail::threshold(columns, background, 1e-9), INFINITY);
  for (const double p : {1e-3, 0.05, 1.0}) {
    const double threshold = ScoreTail::threshold(columns, background, p);
    EXPECT_LE(exact(threshold), p * (1 + 1e-9));
    EXPECT_GE(exact(threshold - grid), p * (1 - 1e-9));
  }
  const ScoreTail tail(columns, background, -5);
  for (const double score : {-5.0, 0.0, 6.0}) {
    EXPECT_GE(tail.p_value(score), exact(score) * (1 - 1e-9));
    EXPECT_LE(tail.p_value(score), exact(score - grid) * (1 + 1e-9));
  }
}

TEST(Motif, PValuesAreThoseOfAllWords) {
  expect_p_values_of_all_words(background_from({{0.3, 0.2, 0.2, 0.3}}));
}

TEST(Motif, PValuesFollowAMarkovBackground) {
  WordCounter counter(2);
  counter.count(
      std::vector<std::uint8_t>{0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 2, 2, 0, 0, 0, 3, 3, 1, 0, 0, 0});
  expect_p_values_of_all_words(counter.background());
}

void weigh(const PeakSet& set, const Sampling& sampling, const Motif& motif,
           std::vector<double>& weights) {
  reference::plain::weigh_windows(set.peaks, sampling, motif,
                                  {weights, {std::ssize(set.bases), 2}});
}

// The probability of each site of each sequence, with no site first.
using Marginals = std::vector<std::vector<double>>;

// One long chain, watched through its weigher. It changes register only every hundred sweeps or so,
// so the errors come from the means of long batches.
void expect_sampled(const PeakSet& set, Sampling sampling, const Marginals& exact) {
  constexpr int batches = 100;
  constexpr int batch = 4000;
  sampling.sweeps = batches * batch + 1;
  std::vector<Marginals> shares(batches, Marginals(3, std::vector<double>(exact[0].size())));
  std::vector<Site> sites(3);
  std::vector<std::int32_t> leaders(sampling.width);
  std::vector<double> weights(2 * set.bases.size());
  int sweep = -1;
  run_chain(set.peaks, sampling, 0, sites, leaders, [&](const Motif& motif) {
    for (int peak = 0; peak < 3 && sweep >= 0; ++peak)
      shares[sweep / batch][peak].at(sites[peak] + 1) += 1.0 / batch;
    ++sweep;
    weigh(set, sampling, motif, weights);
    return weights.data();
  });
  for (int peak = 0; peak < 3; ++peak) {
    for (std::size_t site = 0; site < exact[peak].size(); ++site) {
      double sum = 0, squares = 0;
      for (const Marginals& got : shares) {
        sum += got[peak][site] - exact[peak][site];
        squares += std::pow(got[peak][site] - exact[peak][site], 2);
      }
      EXPECT_LE(std::abs(sum), 4 * std::sqrt(squares - sum * sum / batches)) << peak << " " << site;
      EXPECT_LT(std::abs(sum) / batches, 0.025);
    }
  }
}

Marginals enumerate(const PeakSet& set, const Sampling& sampling) {
  constexpr int outcomes = 13;
  Marginals exact(3, std::vector<double>(outcomes));
  double total = 0;
  for (int i = 0; i < outcomes * outcomes * outcomes; ++i) {
    const std::array<Site, 3> sites{i % outcomes - 1, i / outcomes % outcomes - 1,
                                    i / outcomes / outcomes - 1};
    const auto is_impossible = [&](Site site) {
      return site == no_site ? sampling.site_share == 1 : site % 2 >= sampling.strands;
    };
    if (std::ranges::any_of(sites, is_impossible)) continue;
    const double weight =
        std::exp(Alignment(set.peaks, sampling, sites).log_posterior(std::array{0, 1, 2}));
    total += weight;
    for (int peak = 0; peak < 3; ++peak) exact[peak][sites[peak] + 1] += weight;
  }
  for (auto& row : exact) std::ranges::for_each(row, [&](double& p) { p /= total; });
  return exact;
}

TEST(Motif, ChainsSampleTheExactPosterior) {
  const auto entry = oracles("motif", "gibbs_posterior")[0];
  const Sampling sampling{
      .width = 3, .strands = 1, .period = 0, .site_share = 1, .sampled_share = 1};
  const PeakSet set(entry["parameters"]["sequences"], sampling);
  const Marginals exact = enumerate(set, sampling);
  for (int peak = 0; peak < 3; ++peak) {
    for (int start = 0; start < 6; ++start)
      EXPECT_NEAR(exact[peak][2 * start + 1], entry["values"]["start_marginals"][peak][start],
                  1e-8);
  }
  expect_sampled(set, sampling, exact);
}

TEST(Motif, AlsoWithBothStrandsSummitsAndSequencesWithoutASite) {
  const Sampling sampling{.width = 3, .period = 0, .site_share = 0.6, .sampled_share = 1};
  const std::array summits{1.0, 3.0, 7.0};
  const PeakSet set({"ACGTTGCA", "TTACGTAG", "GGCACGAT"}, sampling, {summits, 2});
  EXPECT_DOUBLE_EQ(set.odds[0] / set.odds[4], std::pow(1 + 4.0 / 3, 2));
  expect_sampled(set, sampling, enumerate(set, sampling));
}

TEST(Motif, AChainsOwnScanIsThePlainOne) {
  const Sampling sampling{.width = 5, .sweeps = 50, .period = 0};
  const PeakSet set({"ACGTTGCANACGGTAC", "TTACGTAGGA", "GGC", "GGCACGAT"}, sampling);
  std::vector<double> weights(2 * set.bases.size());
  std::vector<Site> own(4), plain(4);
  std::vector<std::int32_t> leaders(5);
  for (int chain = 0; chain < 20; ++chain) {
    run_chain(set.peaks, sampling, chain, own, leaders);
    run_chain(set.peaks, sampling, chain, plain, leaders, [&](const Motif& motif) {
      weigh(set, sampling, motif, weights);
      return weights.data();
    });
    EXPECT_EQ(own, plain);
  }
}

TEST(Motif, AlsoWithDependentColumns) {
  std::vector<std::string> sequences(200);
  const SplitMix stream(4);
  for (int i = 0; std::string & text : sequences) {
    for (int j = 0; j < 12; ++j) text += "ACGT"[stream.bits(i++) % 4];
    text.replace(2, 8, {'G', 'A', text[4], 'T', 'T', text[4], 'C', 'C'});
  }
  Sampling sampling{.width = 8, .sweeps = 60, .period = 4};
  std::ranges::fill(sampling.log_p, std::log(0.25));
  const PeakSet set(sequences, sampling);
  std::vector<double> weights(2 * set.bases.size());
  std::vector<Site> own(sequences.size()), plain(own);
  std::vector<std::int32_t> leaders(8);
  run_chain(set.peaks, sampling, 0, own, leaders);
  run_chain(set.peaks, sampling, 0, plain, leaders, [&](const Motif& motif) {
    weigh(set, sampling, motif, weights);
    return weights.data();
  });
  EXPECT_EQ(own, plain);
  EXPECT_NE(leaders, (std::vector{0, 1, 2, 3, 4, 5, 6, 7}));
}

TEST(Motif, TheLibraryAloneFindsAPlantedMotif) {
  constexpr int count = 100, length = 50, chains = 4;
  Sampling sampling{.width = 10, .sweeps = 60};
  std::ranges::fill(sampling.log_p, std::log(0.25));
  const Counts planted = generate_matrix(1, 0, sampling.width);
  std::vector<std::uint8_t> bases(count * (length + 1));
  std::vector<std::int64_t> starts{0};
  generate_bases(1, bases);
  for (int peak = 0; peak < count; ++peak) {
    plant_site(1, peak, planted, std::span(bases).subspan(starts.back(), length));
    starts.push_back(starts.back() + length + 1);
    bases[starts.back() - 1] = no_base;
  }
  const std::vector<double> odds = window_odds(bases, starts, {}, {}, sampling);
  const Peaks peaks{count, starts.data(), bases.data(), odds.data()};
  std::vector<Site> sites(chains * count);
  std::vector<std::int32_t> leaders(chains * sampling.width);
  reference::sample_motifs(peaks, sampling, chains, sites.data(), leaders.data());
  const BestChain best = best_chain(peaks, sampling, {sites.data(), {chains, count}},
                                    {leaders.data(), {chains, sampling.width}});
  EXPECT_GT(best.log_posterior, 0);
  EXPECT_GT(correlation(best.matrix, planted), 0.95);

  const Threads three(3);
  std::vector<Site> again(sites.size());
  reference::sample_motifs(peaks, sampling, chains, again.data(), leaders.data());
  EXPECT_EQ(again, sites);
}

TEST(Motif, ShiftsAndGroupsFollowTheSites) {
  std::vector<std::string> sequences;
  const SplitMix stream(3);
  for (int i = 0; i < 400; ++i) {
    std::string& text = sequences.emplace_back();
    for (int j = 0; j < 16; ++j) text += "ACGT"[stream.bits(16 * i + j) % 4];
    text[6] = 'G';
    text[13] = 'T';
    text[9] = text[7];
    text[11] = text[12] = text[8];
  }
  Sampling sampling{.width = 8};
  std::ranges::fill(sampling.log_p, std::log(0.25));
  const PeakSet set(sequences, sampling);
  EXPECT_EQ(Alignment(set.peaks, sampling, std::vector<Site>(400, 2 * 4)).best_shift(), 2);
  EXPECT_EQ(Alignment(set.peaks, sampling, std::vector<Site>(400, 2 * 4 + 1)).best_shift(), -2);
  std::vector<std::int32_t> leaders(8);
  Alignment(set.peaks, sampling, std::vector<Site>(400, 2 * 6)).group(leaders);
  EXPECT_EQ(leaders, (std::vector{0, 1, 2, 1, 4, 2, 2, 7}));
}

}  // namespace
}  // namespace reprise::test
