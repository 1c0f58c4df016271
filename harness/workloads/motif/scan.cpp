#include "reference/motif/scan.hpp"

#include <fmt/format.h>

#include "harness/core/agreement/warnings.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/host.hpp"
#include "harness/workloads/motif/hit_text.hpp"
#include "harness/workloads/motif/problems.hpp"
#include "harness/workloads/motif/request.hpp"

namespace reprise::harness::motif_adapter {
namespace {

using namespace motif;
using std::int64_t;

constexpr int64_t bases_per_unit = 4096;
// A large file's size is not known when the harness asks for the units.
constexpr int64_t units_of_a_large_file = 1 << 16;
constexpr double windows_of_a_pilot = 1e7;
constexpr int64_t windows_between_reports = 1 << 24;

template <class T>
Array list(const std::vector<T>& values) {
  return Array::of<T>({std::ssize(values)}, values);
}

Array table(const std::vector<Column>& columns) {
  return Array::copy_of(
      {{DType::f64, {std::ssize(columns), 4}}, const_cast<Column*>(columns.data())});
}

Hits hits_in(const Arrays& outputs, const std::vector<std::pair<int64_t, int64_t>>& ranges) {
  const auto keys = outputs.at("keys").values<Key>();
  const auto scores = outputs.at("scores").values<double>();
  Hits hits;
  for (const auto& [begin, end] : ranges) {
    const auto first = std::ranges::lower_bound(keys, key_of(begin, 0)) - keys.begin();
    const auto last =
        std::max(first, std::ranges::lower_bound(keys, key_of(end, 0)) - keys.begin());
    hits.keys.insert(hits.keys.end(), keys.begin() + first, keys.begin() + last);
    hits.scores.insert(hits.scores.end(), scores.begin() + first, scores.begin() + last);
  }
  return hits;
}

Check compare(const std::string& name, Against against, const Hits& got, const Hits& expected) {
  std::size_t same = 0;
  while (same < std::min(got.keys.size(), expected.keys.size()) &&
         got.keys[same] == expected.keys[same] && got.scores[same] == expected.scores[same]) {
    ++same;
  }
  const auto describe = [same](const Hits& hits) {
    if (same == hits.keys.size()) return std::string("nothing");
    const int pattern = pattern_of(hits.keys[same]);
    return fmt::format("matrix {}{} at {} with {}", pattern / 2, "+-"[pattern % 2],
                       motif::start_of(hits.keys[same]), hits.scores[same]);
  };
  const auto differing =
      static_cast<double>(std::max(got.keys.size(), expected.keys.size()) - same);
  Check check = check_bound(
      name, against, differing, {0, 1, "every hit, in order, and every bit of its score"},
      fmt::format("hit {} is {}, and should be {}", same, describe(got), describe(expected)));
  check.kind = CheckKind::exact;
  return check;
}

class Scanning : public Problem {
 public:
  Scanning(Parameters& parameters, std::uint64_t seed)
      : parameters_(parameters),
        matrices_(matrices_of(parameters, seed)),
        background_(parameters, matrices_),
        sequence_(parameters, seed),
        units_(sequence_.is_resident() ? (sequence_.size() + bases_per_unit - 1) / bases_per_unit
                                       : units_of_a_large_file) {}

  Specs input_specs() const override {
    int64_t columns = 0;
    for (const Matrix& matrix : matrices_) columns += std::ssize(matrix.counts);
    Specs specs = sequence_.specs();
    specs.insert({{"log_theta", {DType::f64, {columns, 4}}},
                  {"widths", {DType::i32, {std::ssize(matrices_)}}},
                  {"thresholds", {DType::f64, {std::ssize(matrices_)}}},
                  {"log_p", {DType::f64, {2 << 2 * background_.order, 4}}}});
    return specs;
  }

  Arrays make_inputs() override {
    Arrays inputs = sequence_.load();
    model_ = model_of(parameters_, matrices_, sequence_.background(background_));
    refuse_a_flood();
    std::vector<Column> log_theta;
    std::vector<std::int32_t> widths;
    std::vector<double> thresholds;
    for (std::size_t i = 0; i < model_.patterns.size(); i += 2) {
      std::ranges::copy(model_.columns_of(model_.patterns[i]), std::back_inserter(log_theta));
      widths.push_back(model_.patterns[i].width);
      thresholds.push_back(model_.patterns[i].threshold);
    }
    inputs.insert({{"log_theta", table(log_theta)},
                   {"widths", list(widths)},
                   {"thresholds", list(thresholds)},
                   {"log_p", table(model_.background.log_p)}});
    return inputs;
  }

  Division division() const override { return {Division::Kind::units, units_, "stretches"}; }

  Plan plan(const Implementation& implementation) const override {
    const auto hits = std::make_shared<HitList>();
    const auto bases = static_cast<double>(sequence_.size() - std::ssize(sequence_.records()));
    Plan plan{
        .work = {std::max(1.0, bases) * 2 * static_cast<double>(matrices_.size()),
                 "scores/s",
                 {{implementation.name == "tuned" && sequence_.is_resident() ? resource::read
                                                                             : resource::upload,
                   bases}}},
        .synchronises = true,
        .repeatable = true,
        .can_finish = implementation.name == "lookahead"};
    if (!sequence_.is_resident() && implementation.name.find('-') != std::string::npos)
      plan.unsupported =
          "a file this large always reaches the GPU in pieces, as in `tuned` and `paper`";
    plan.outputs = {{"scanned", {DType::i64, {}}}};
    plan.convert_outputs = [this, hits](Arrays& outputs) {
      outputs.insert({{"keys", list(hits->keys)}, {"scores", list(hits->scores)}});
      outputs.merge(tally(hits->keys));
    };
    plan.set_up = [this, hits, implementation](const Bindings& bindings) {
      const ScanJob job{
          sequence_, model_, seed_length(),
          fragment_for(parameters_,
                       sequence_.is_resident() ? sequence_.size() : Sequence::most_resident),
          *hits};
      if constexpr (built_with_cuda) {
        if (implementation.processor == Processor::gpu)
          return scan_on_gpu(implementation.name, job, bindings);
      }
      return serial_runner(implementation.name == "lookahead", job, bindings);
    };
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    const bool is_whole = evidence.implementation.role != Role::reference ||
                          evidence.outputs.at("scanned").values<int64_t>()[0] == sequence_.size();
    const auto ranges = ranges_of(evidence.units);
    const Hits got = hits_in(evidence.outputs, ranges);
    Verdict verdict;
    if (evidence.expected == nullptr) {
      verdict.checks = {compare("hits", Against::oracle, got, look_ahead(ranges))};
    } else {
      verdict.checks = {
          compare("hits", Against::reference, got, hits_in(*evidence.expected, ranges))};
    }
    if (!is_whole) return verdict;
    if (evidence.units.size() < units_ && evidence.implementation.role != Role::reference) {
      const auto all = ranges_of(Units(units_));
      if (!all_hits_) all_hits_ = look_ahead(all);
      verdict.checks.push_back(compare("all hits, by `lookahead`", Against::reference,
                                       hits_in(evidence.outputs, all), *all_hits_));
    }
    add_warnings(verdict.checks.front(), warnings_of(model_, matrices_));
    verdict.observables = {{"hits", {evidence.outputs.at("keys").spec().count()}},
                           {"bases", {sequence_.size() - std::ssize(sequence_.records())}},
                           {"records", {std::ssize(sequence_.records())}}};
    return verdict;
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    std::map<std::string, std::string> files;
    if (!outputs.contains("keys")) return files;
    for (const auto& [name, format] :
         {std::pair{"hits.bed", HitFormat::bed}, {"hits.tsv", HitFormat::tsv}}) {
      const HitWriter writer(format, model_, matrices_);
      std::string& text = files[name] = writer.heading();
      sequence_.each_piece(0, sequence_.size(), [&](const Fragment& piece) {
        const Hits hits = hits_in(outputs, {{piece.begin, piece.end}});
        text += writer.lines(hits.keys, hits.scores, sequence_.records(), piece);
      });
    }
    return files;
  }

  Specs port_outputs() const override {
    if (!sequence_.is_resident())
      throw InputError("a port can be given a file of up to 2^24 bases");
    const ArraySpec by_pattern{DType::i64, {std::ssize(matrices_), 2}};
    return {{"counts", by_pattern}, {"start_sums", by_pattern}};
  }

  Verdict judge_port(const Evidence& evidence, std::optional<DType> /*precision*/) const override {
    Verdict verdict;
    for (const auto& [name, expected] : tally(look_ahead(ranges_of(Units(units_))).keys))
      verdict.checks.push_back(
          check_exact(name, Against::reference, evidence.outputs.at(name), expected));
    return verdict;
  }

 private:
  using Ranges = std::vector<std::pair<int64_t, int64_t>>;

  int seed_length() const {
    return seed_length_for(parameters_, sequence_.size(), matrices_.size());
  }

  // Neighbours are joined, while that leaves the windows few enough to report progress between.
  Ranges ranges_of(const Units& units) const {
    const int64_t longest = windows_between_reports / std::ssize(model_.patterns);
    const auto edge = [&](int64_t unit) {
      return std::min(unit * ((sequence_.size() + units_ - 1) / units_), sequence_.size());
    };
    Ranges ranges;
    for (int64_t i = 0; i < units.size(); ++i) {
      if (ranges.empty() || ranges.back().second != edge(units[i]) ||
          ranges.back().second - ranges.back().first >= longest)
        ranges.emplace_back(edge(units[i]), 0);
      ranges.back().second = edge(units[i] + 1);
    }
    return ranges;
  }

  // Before any long work, from a sample.
  void refuse_a_flood() const {
    constexpr int64_t stretches = 64;
    const int64_t pitch = sequence_.size() / stretches;
    const auto length = std::min(
        pitch, static_cast<int64_t>(windows_of_a_pilot) / stretches / std::ssize(model_.patterns));
    Hits sample;
    for (int64_t i = 0; i < stretches; ++i) {
      sequence_.each_piece(i * pitch, i * pitch + length, [&](const Fragment& piece) {
        scan_every_window(model_, piece, sample);
      });
    }
    if (sample.keys.size() < 100) return;
    const double estimate = static_cast<double>(sample.keys.size()) * static_cast<double>(pitch) /
                            static_cast<double>(length);
    if (estimate > 1.5 * HitList::most) HitList::require_room(estimate);
  }

  std::unique_ptr<Runner> serial_runner(bool looks_ahead, const ScanJob& job,
                                        const Bindings& bindings) const {
    return make_reporting_runner(
        [job, looks_ahead, filter = Filter(job.model, looks_ahead ? job.seed_length : 0),
         ranges = ranges_of(bindings.units),
         scanned = data_of<int64_t>(bindings.outputs, "scanned")](const Progress& progress) {
          job.hits.clear();
          *scanned = 0;
          for (double done = 0; const auto& [begin, end] : ranges) {
            job.sequence.each_piece(begin, end, [&](const Fragment& piece) {
              if (looks_ahead) return scan_with_lookahead(job.model, filter, piece, job.hits);
              scan_every_window(job.model, piece, job.hits);
            });
            *scanned += end - begin;
            HitList::require_room(static_cast<double>(job.hits.keys.size()));
            progress(++done / static_cast<double>(ranges.size()));
          }
        });
  }

  // On all cores, for judging.
  Hits look_ahead(const Ranges& ranges) const {
    const Filter filter(model_, seed_length());
    std::vector<Hits> parts(ranges.size());
    parallel_for(std::ssize(ranges), [&](int64_t i) {
      sequence_.each_piece(ranges[i].first, ranges[i].second, [&](const Fragment& piece) {
        scan_with_lookahead(model_, filter, piece, parts[i]);
      });
    });
    HitList all;
    for (const Hits& part : parts) all.append(part.keys, part.scores);
    return all;
  }

  Arrays tally(const std::vector<Key>& keys) const {
    std::vector<int64_t> counts(2 * matrices_.size()), start_sums(counts.size());
    for (const Key key : keys) {
      ++counts.at(pattern_of(key));
      start_sums[pattern_of(key)] += motif::start_of(key);
    }
    const Shape shape{std::ssize(matrices_), 2};
    return {{"counts", Array::of(shape, counts)}, {"start_sums", Array::of(shape, start_sums)}};
  }

  Parameters parameters_;
  std::vector<Matrix> matrices_;
  BackgroundSource background_;
  Sequence sequence_;
  int64_t units_;
  Model model_;
  mutable std::optional<Hits> all_hits_;
};

}  // namespace

void HitList::require_room(double count) {
  if (count <= most) return;
  throw InputError(
      fmt::format("there would be {:.2g} hits or more, and a run holds {}. Raise the threshold, or "
                  "stream them with scripts/scan",
                  count, most));
}

void HitList::clear() {
  keys.clear();
  scores.clear();
}

void HitList::append(std::span<const Key> more_keys, std::span<const double> more_scores) {
  require_room(static_cast<double>(keys.size() + more_keys.size()));
  keys.insert(keys.end(), more_keys.begin(), more_keys.end());
  scores.insert(scores.end(), more_scores.begin(), more_scores.end());
}

std::unique_ptr<Problem> prepare_scan(Parameters& parameters, std::uint64_t seed) {
  return std::make_unique<Scanning>(parameters, seed);
}

}  // namespace reprise::harness::motif_adapter
