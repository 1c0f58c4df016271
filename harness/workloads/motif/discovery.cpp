#include <fmt/format.h>

#include <ranges>

#include "formats/table.hpp"
#include "harness/core/agreement/warnings.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/workloads/motif/generate.hpp"
#include "harness/workloads/motif/logo.hpp"
#include "harness/workloads/motif/problems.hpp"
#include "harness/workloads/motif/request.hpp"
#include "reference/motif/alignment.hpp"
#include "reference/motif/sampler.hpp"

namespace reprise::harness::motif_adapter {
namespace {

using namespace motif;
using std::int64_t;

constexpr int default_width = 19;

// Of the probabilities, whose mean is a quarter. It is 0 if either is flat.
double pearson(std::span<const Column> log_x, std::span<const Column> log_y) {
  double xy = 0, xx = 0, yy = 0;
  for (std::size_t i = 0; i < 4 * log_x.size(); ++i) {
    const double x = std::exp2(log_x[i / 4][i % 4]) - 0.25;
    const double y = std::exp2(log_y[i / 4][i % 4]) - 0.25;
    xy += x * y;
    xx += x * x;
    yy += y * y;
  }
  return xx * yy > 0 ? xy / std::sqrt(xx * yy) : 0;
}

// On the better strand and at the best offset that leaves out no more than a shift.
double correlation(const Counts& found, const Counts& known) {
  Model both;
  both.add(found, 0);
  both.add(known, 0);
  const int width = both.patterns[0].width, known_width = both.patterns[2].width;
  const int least = std::max(1, std::min(width, known_width) - max_shift);
  double best = -1;
  for (const int strand : {0, 1}) {
    for (int offset = least - width; offset <= known_width - least; ++offset) {
      const int first = std::max(0, -offset);
      const int overlap = std::min(width, known_width - offset) - first;
      best = std::max(best,
                      pearson(both.columns_of(both.patterns[strand]).subspan(first, overlap),
                              both.columns_of(both.patterns[2]).subspan(first + offset, overlap)));
    }
  }
  return best;
}

class Discovering : public Problem {
 public:
  Discovering(Parameters& parameters, std::uint64_t seed)
      : known_(matrices_of(parameters, seed)),
        sequence_(parameters, seed),
        is_generated_(!parameters.has("sequences")),
        background_(parameters, known_),
        chains_(parameters.integer("chains")),
        summit_step_(parameters.real("summit_step")) {
    if (sequence_.size() > Sequence::most_resident)
      throw InputError("discovery takes up to 2^24 bases: give it the best peaks, and no genome");
    if (!parameters.has("width")) {
      const int64_t width = parameters.has("matrix") ? std::ssize(known_[0].counts) : default_width;
      parameters.resolve("width", std::min<int64_t>(width, max_discovered_width));
    }
    const auto whole = [&](const char* name) { return static_cast<int>(parameters.integer(name)); };
    sampling_ = {.width = whole("width"),
                 .strands = parameters.text("strands") == "both" ? 2 : 1,
                 .sweeps = whole("sweeps"),
                 .period = whole("period"),
                 .pseudocount = parameters.real("pseudocount"),
                 .site_share = parameters.real("site_share"),
                 .sampled_share = parameters.real("sampled_share"),
                 .dependence = parameters.real("dependence"),
                 .seed = seed};
    if (is_generated_ && known_.empty()) known_ = {generate_matrix(seed, 0, sampling_.width)};
    for (const FastaRecord& record : sequence_.records()) starts_.push_back(record.start);
    starts_.push_back(sequence_.size());
    read_summits(parameters);
  }

  Specs input_specs() const override {
    return {{"bases", {DType::u8, {sequence_.size()}}},
            {"starts", {DType::i64, {std::ssize(starts_)}}},
            {"odds", {DType::f64, {sequence_.size()}}}};
  }

  Arrays make_inputs() override {
    inputs_ = sequence_.load();
    const auto bases = inputs_.at("bases").values<std::uint8_t>();
    for (int64_t peak = 0; is_generated_ && peak < peak_count(); ++peak)
      plant_site(sampling_.seed, peak, known_[0].counts,
                 bases.subspan(starts_[peak], length_of(peak)));
    const Background background = sequence_.background(background_);
    std::ranges::transform(background.log_p[no_context], sampling_.log_p,
                           [](double bits) { return bits * std::log(2); });
    const std::vector<double> odds =
        window_odds(bases, starts_, background, {summits_, summit_step_}, sampling_);
    if (std::ranges::max(odds) == 0)
      throw InputError(fmt::format("no sequence has {} bases in a row, which is the motif's width",
                                   sampling_.width));
    inputs_.insert({{"starts", Array::of({std::ssize(starts_)}, starts_)},
                    {"odds", Array::of({std::ssize(odds)}, odds)}});
    return inputs_;
  }

  Division division() const override { return {Division::Kind::units, chains_, "chains"}; }
  std::string random_stream() const override { return sampler_stream; }

  Plan plan(const Implementation& implementation) const override {
    const std::string name = implementation.name;
    double scores = 0;
    for (int64_t peak = 0; peak < peak_count(); ++peak)
      scores += static_cast<double>(std::max<int64_t>(0, length_of(peak) - sampling_.width + 1));
    scores *= static_cast<double>(chains_) * sampling_.sweeps * sampling_.strands;
    Plan plan{.unsupported =
                  name == "reference" || name == "tuned" || name == "paper" ? "" : "it only scans",
              .outputs = {{"sites", {DType::i32, {chains_, peak_count()}}},
                          {"leaders", {DType::i32, {chains_, sampling_.width}}}},
              .work = {scores, "scores/s", {{resource::fp64, scores * sampling_.width / 2}}},
              .synchronises = name == "paper",
              .repeatable = true};
    plan.set_up = [this, name](const Bindings& bindings) {
      if constexpr (built_with_cuda) {
        if (name != "reference")
          return discover_on_gpu(name, sampling_, peaks_in(views_of(inputs_)), bindings);
      }
      return make_reporting_runner([this, bindings](const Progress& progress) {
        for (int64_t i = 0; i < bindings.units.size(); ++i) {
          const Chain chain = chain_in(bindings.outputs, bindings.units[i]);
          run_chain(peaks_in(bindings.inputs), sampling_, static_cast<int>(bindings.units[i]),
                    chain.sites, chain.leaders);
          progress(static_cast<double>(i + 1) / static_cast<double>(bindings.units.size()));
        }
      });
    };
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    const Views outputs = views_of(evidence.outputs);
    const Units run =
        evidence.implementation.role == Role::reference ? evidence.units : Units(chains_);
    Verdict verdict{
        {check_bound("sites fit", Against::oracle, count_misfits(outputs, run),
                     {0, 1, "a count of sites that are no window, and of columns in no group"},
                     "a site or a leader is impossible")}};
    if (evidence.expected != nullptr) {
      double differing = 0;
      const Views reference = views_of(*evidence.expected);
      for (int64_t i = 0; i < evidence.units.size(); ++i) {
        const Chain got = chain_in(outputs, evidence.units[i]),
                    expected = chain_in(reference, evidence.units[i]);
        differing += std::ranges::equal(got.sites, expected.sites) &&
                             std::ranges::equal(got.leaders, expected.leaders)
                         ? 0
                         : 1;
      }
      verdict.checks.push_back(
          check_bound("chains", Against::reference, differing,
                      {0, 1, "a count of chains that end on other sites or groups"},
                      "a chain went another way"));
      verdict.checks.back().kind = CheckKind::exact;
    }
    if (!verdict.checks.front().passed || run.size() < chains_) return verdict;

    const Peaks peaks = peaks_in(views_of(inputs_));
    const Chain best = best_chain(outputs);
    const Alignment alignment(peaks, sampling_, best.sites);
    const int64_t sites = peak_count() - std::ranges::count(best.sites, no_site);
    const auto is_led = [&](int column) { return best.leaders[column] != column; };
    verdict.observables = {{"hits", {sites}},
                           {"log_posterior", {alignment.log_posterior(best.leaders)}},
                           {"dependent_columns",
                            {std::ranges::count_if(std::views::iota(0, sampling_.width), is_led)}}};
    for (const Matrix& known : known_) {
      std::optional<double>& most = verdict.observables["correlation"].value;
      most = std::max(most.value_or(-1), correlation(alignment.matrix(), known.counts));
    }
    if (sites == 0 || verdict.observables["log_posterior"].value < 0)
      add_warnings(verdict.checks.front(),
                   {"the best sites are less likely than no motif at all, so they may be noise"});
    return verdict;
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    const Views views = views_of(outputs);
    if (count_misfits(views, Units(chains_)) > 0) return {};
    const Peaks peaks = peaks_in(views_of(inputs_));
    const Chain best = best_chain(views);
    Matrix found{"", "discovered", Alignment(peaks, sampling_, best.sites).matrix()};
    for (const Column& column : found.counts)
      found.id += "ACGT"[std::ranges::max_element(column) - column.begin()];
    std::string bed;
    for (int64_t peak = 0; peak < peak_count(); ++peak) {
      if (const Site site = best.sites[peak]; site != no_site)
        bed += fmt::format("{}\t{}\t{}\t{}\t0\t{}\n", sequence_.records()[peak].name, site / 2,
                           site / 2 + sampling_.width, found.id, "+-"[site % 2]);
    }
    if (bed.empty()) return {{"sites.bed", bed}};
    Column frequencies{};
    std::ranges::transform(sampling_.log_p, frequencies.begin(),
                           [](double x) { return std::exp(x); });
    return {{"sites.bed", bed},
            {"motif.meme", meme_text(found, frequencies, sampling_.strands)},
            {"logo.png", draw_logo(found.counts)}};
  }

 private:
  struct Chain {
    std::span<Site> sites;
    std::span<std::int32_t> leaders;
  };

  int64_t peak_count() const { return std::ssize(starts_) - 1; }
  int64_t length_of(int64_t peak) const { return starts_[peak + 1] - starts_[peak] - 1; }

  Chain chain_in(const Views& outputs, int64_t chain) const {
    return {outputs.at("sites").values<Site>().subspan(chain * peak_count(), peak_count()),
            outputs.at("leaders").values<std::int32_t>().subspan(chain * sampling_.width,
                                                                 sampling_.width)};
  }

  void read_summits(Parameters& parameters) {
    if (parameters.has("summits") || parameters.given("summit_step")) {
      if (parameters.given("prior") && parameters.text("prior") == "flat")
        throw InputError("summits and summit_step need prior=summit");
      parameters.resolve("prior", "summit");
    }
    if (parameters.has("summits")) {
      const std::string& path = parameters.text("summits");
      const bool is_narrow_peak = same_name(without_gz(path).extension().string(), ".narrowPeak");
      const InputTable table(
          path, {{.name = "summit",
                  .synonyms = "summits offset position peak",
                  .excluded = "score length start end id abs",
                  .usual_cell = is_narrow_peak ? std::optional<std::size_t>(9) : std::nullopt}});
      for (std::int64_t row = 0; row < table.rows(); ++row) summits_.push_back(table[row][0]);
      if (std::ssize(summits_) != peak_count())
        throw InputError(fmt::format("'{}' has {} numbers, but needs one for each of {} sequences",
                                     path, summits_.size(), peak_count()));
    }
    if (parameters.text("prior") == "summit") summits_.resize(peak_count(), -1);
    for (int64_t peak = 0; peak < std::ssize(summits_); ++peak) {
      const auto length = static_cast<double>(length_of(peak));
      if (summits_[peak] == -1) summits_[peak] = std::max(0.0, (length - 1) / 2);
      if (summits_[peak] >= 0 && summits_[peak] <= length) continue;
      throw InputError(
          fmt::format("summit {} of '{}' is {}, which is no offset within its {} bases", peak + 1,
                      parameters.text("summits"), summits_[peak], length));
    }
  }

  double count_misfits(const Views& outputs, const Units& chains) const {
    const auto odds = inputs_.at("odds").values<double>();
    double misfits = 0;
    for (int64_t i = 0; i < chains.size(); ++i) {
      const auto [sites, leaders] = chain_in(outputs, chains[i]);
      for (int64_t peak = 0; peak < peak_count(); ++peak) {
        const Site site = sites[peak];
        const bool fits = site >= 0 && site / 2 < length_of(peak) && site % 2 < sampling_.strands &&
                          odds[starts_[peak] + site / 2] > 0;
        misfits += fits || site == no_site ? 0 : 1;
      }
      for (int column = 0; const int leader : leaders) {
        misfits += leader >= 0 && leader <= column && leaders[leader] == leader &&
                           std::ranges::count(leaders, leader) <= 3
                       ? 0
                       : 1;
        ++column;
      }
    }
    return misfits;
  }

  Chain best_chain(const Views& outputs) const {
    const Peaks peaks = peaks_in(views_of(inputs_));
    std::vector<double> scores(chains_);
    for (int64_t i = 0; i < chains_; ++i) {
      const Chain chain = chain_in(outputs, i);
      scores[i] = Alignment(peaks, sampling_, chain.sites).log_posterior(chain.leaders);
    }
    return chain_in(outputs, std::ranges::max_element(scores) - scores.begin());
  }

  std::vector<Matrix> known_;
  Sequence sequence_;
  bool is_generated_;
  BackgroundSource background_;
  int64_t chains_;
  double summit_step_;
  Sampling sampling_;
  std::vector<int64_t> starts_;
  std::vector<double> summits_;
  Arrays inputs_;
};

}  // namespace

Peaks peaks_in(const Views& inputs) {
  return {static_cast<int>(inputs.at("starts").spec.count() - 1),
          data_of<int64_t>(inputs, "starts"), data_of<std::uint8_t>(inputs, "bases"),
          data_of<double>(inputs, "odds")};
}

std::unique_ptr<Problem> prepare_discovery(Parameters& parameters, std::uint64_t seed) {
  return std::make_unique<Discovering>(parameters, seed);
}

}  // namespace reprise::harness::motif_adapter
