#include "reference/motif/scan.hpp"

#include <fmt/format.h>

#include <atomic>

#include "harness/core/agreement/warnings.hpp"
#include "harness/workloads/motif/hit_files.hpp"
#include "reference/motif/simd.hpp"
#include "reference/support/threads.hpp"

namespace reprise::harness::motif_adapter {
namespace {

using namespace motif;
using std::int64_t;
using Ranges = std::vector<std::pair<int64_t, int64_t>>;

constexpr int64_t most_hits = 1 << 24;
constexpr int64_t least_stretch = 4096;
constexpr int64_t scores_of_a_part = 1 << 22;
constexpr int64_t scores_of_a_sample = 600'000'000;
// A large file's size is not known when the harness asks for the units.
constexpr int64_t units_of_a_large_file = 1 << 16;
constexpr double windows_of_a_pilot = 1e7;
constexpr int64_t windows_per_glanced = 1024;

void require_room(double hits) {
  if (hits <= most_hits) return;
  throw InputError(
      fmt::format("there would be {:.2g} hits or more, and a run holds {}. Raise the threshold, or "
                  "stream them with scripts/scan",
                  hits, most_hits));
}

// Before any long work, from a sample. A glance at far fewer windows clears most scans.
void refuse_a_flood(const Scan& scan) {
  constexpr int64_t samples = 64;
  const int64_t pitch = scan.sequence.size() / samples;
  const auto count_hits = [&](int64_t length) {
    Hits sample;
    for (int64_t i = 0; i < samples; ++i) {
      scan.sequence.each_piece(i * pitch, i * pitch + length, [&](const Fragment& piece) {
        scan_every_window(scan.model, piece, sample);
      });
    }
    return static_cast<double>(sample.keys.size());
  };
  const auto length = std::min(
      pitch, static_cast<int64_t>(windows_of_a_pilot) / samples / std::ssize(scan.model.patterns));
  const int64_t glance = pitch / windows_per_glanced + 1;
  if (glance < length && count_hits(glance) * windows_per_glanced < most_hits / 8.0) return;
  const double hits = count_hits(length);
  if (hits < 100) return;
  const double estimate = hits * static_cast<double>(pitch) / static_cast<double>(length);
  if (estimate > 1.5 * most_hits) require_room(estimate);
}

// A few matrices scan so fast that a short stretch would mostly time the jump to it.
int64_t stretches_of(const Scan& scan) {
  if (!scan.sequence.is_resident()) return units_of_a_large_file;
  const int64_t size = scan.sequence.size();
  const int64_t length = std::max(
      least_stretch, std::min(size >> 14, scores_of_a_part / (2 * std::ssize(scan.matrices))));
  return (size + length - 1) / length;
}

// The parts of a scan. Neighbouring units are joined until they are worth a thread.
Ranges ranges_of(const Scan& scan, const Units& units) {
  const int64_t longest =
      std::max(2 * least_stretch, scores_of_a_part / std::ssize(scan.model.patterns));
  const auto edge = [&, size = scan.sequence.size()](int64_t unit) {
    return std::min(unit * ((size + scan.stretches - 1) / scan.stretches), size);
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

void scan_ranges(const Scan& scan, const auto& scanner, const Ranges& ranges, HitList& hits,
                 const Progress& progress = {}) {
  std::vector<Hits> parts(ranges.size());
  std::atomic<std::size_t> found = 0;
  const auto scan_range = [&](int64_t i) {
    scan.sequence.each_piece(ranges[i].first, ranges[i].second, [&](const Fragment& piece) {
      scanner.scan(piece, std::bind_front(&Hits::append, &parts[i]));
      require_room(static_cast<double>(found + parts[i].keys.size()));
    });
    found += parts[i].keys.size();
  };
  parallel_for(std::ssize(ranges), scan_range, progress);
  hits.clear();
  for (const Hits& part : parts) hits.take(part.keys, part.scores);
}

Hits look_ahead(const Scan& scan, const Units& units) {
  HitList hits;
  const reference::MotifScanner scanner(scan.model, scan.filter_of({.looks_ahead = true}));
  scan_ranges(scan, scanner, ranges_of(scan, units), hits);
  return hits.joined();
}

int64_t length_of(const Ranges& ranges) {
  int64_t length = 0;
  for (const auto& [begin, end] : ranges) length += end - begin;
  return length;
}

Hits hits_in(const Arrays& outputs, const Ranges& ranges) {
  const std::span<Key> keys = output::keys(outputs);
  Hits hits;
  for (const auto& [begin, end] : ranges) {
    const auto first = std::ranges::lower_bound(keys, key_of(begin, 0)) - keys.begin();
    const auto last = std::ranges::lower_bound(keys, key_of(end, 0)) - keys.begin();
    const auto count = std::max(first, last) - first;
    hits.append(keys.subspan(first, count), output::scores(outputs).subspan(first, count));
  }
  return hits;
}

// Of the whole case, even a hit that lies past its end.
Hits hits_in(const Scan& scan, const Arrays& outputs, const Units& units) {
  if (units.size() < scan.stretches) return hits_in(outputs, ranges_of(scan, units));
  Hits hits;
  hits.append(output::keys(outputs), output::scores(outputs));
  return hits;
}

Arrays tally(const Scan& scan, std::span<const Key> keys) {
  std::vector<int64_t> counts(2 * scan.matrices.size()), start_sums(counts.size());
  for (const Key key : keys) {
    if (pattern_of(key) >= std::ssize(counts)) continue;
    ++counts[pattern_of(key)];
    start_sums[pattern_of(key)] += motif::start_of(key);
  }
  const Shape shape{std::ssize(scan.matrices), 2};
  return {{output::counts.name, Array::of(shape, counts)},
          {output::start_sums.name, Array::of(shape, start_sums)}};
}

Check compare_hits(Against against, const Hits& got, const Hits& expected) {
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
      "hits", against, differing, {0, 1, "every hit, in order, and every bit of its score"},
      fmt::format("hit {} is {}, and should be {}", same, describe(got), describe(expected)));
  check.kind = CheckKind::exact;
  return check;
}

void check_totals(const Scan& scan, const Evidence& run, Verdict& verdict) {
  Arrays totals = tally(scan, output::keys(run));
  totals.emplace(output::scanned.name,
                 Array::of<int64_t>({}, {length_of(ranges_of(scan, run.computed))}));
  for (const auto& [name, total] : totals)
    verdict.add(check_exact(name, Against::oracle, run.outputs.at(name), total));
  if (run.computed.size() < scan.stretches) return;
  std::vector<std::string> warnings = scan.warnings_of(scan.model, scan.matrices);
  const int64_t records = std::ssize(scan.sequence.records());
  verdict.observables = {{"hits", {output::keys(run).size()}},
                         {"bases", {scan.sequence.size() - records}},
                         {"records", {records}}};
  if (scan.q_value) {
    const Listed listed = listed_hits(scan, run.outputs);
    verdict.observables["listed"] = {listed.hits};
    warnings.insert(warnings.end(), listed.warnings.begin(), listed.warnings.end());
  }
  add_warnings(verdict.checks.front(), warnings);
}

void plan_scan(const Scan& scan, const Implementation& implementation, Plan& plan) {
  const auto design = implementation.tag<Design>();
  const Sequence& sequence = scan.sequence;
  const bool is_on_gpu = implementation.processor == Processor::gpu;
  const bool is_there =
      is_on_gpu && design.upload == Design::Upload::none && sequence.is_resident();
  const auto bases = static_cast<double>(sequence.size() - std::ssize(sequence.records()));
  plan.work = {std::max(1.0, bases) * scan.strands * static_cast<double>(scan.matrices.size()),
               "scores/s",
               {{is_there ? resource::read : resource::upload, bases}}};
  plan.synchronises = plan.repeatable = true;
  plan.can_finish = !is_on_gpu && (design.looks_ahead || design.is_simd);
  if (!sequence.is_resident() && is_on_gpu && design.only_scans)
    plan.unsupported =
        "a file this large always reaches the GPU in pieces, as in `tuned` and `paper`";
}

}  // namespace

void HitList::take(std::span<const Key> keys, std::span<const double> scores) {
  require_room(static_cast<double>(count_ += keys.size()));
  if (used_ == parts_.size()) parts_.emplace_back();
  Part& part = parts_[used_++];
  part.keys.resize(keys.size());
  part.scores.resize(keys.size());
  parallel_ranges(std::ssize(keys), 1 << 14, [&](int64_t first, int64_t end) {
    std::copy(keys.begin() + first, keys.begin() + end, &part.keys[first]);
    std::copy(scores.begin() + first, scores.begin() + end, &part.scores[first]);
  });
}

Hits HitList::joined() const {
  Hits hits;
  hits.keys.reserve(count_);
  hits.scores.reserve(count_);
  for (const Part& part : std::span(parts_).first(used_)) hits.append(part.keys, part.scores);
  return hits;
}

Scan::Scan(const Params& settled, std::uint64_t seed)
    : Params(settled),
      matrices(chosen_matrices(seed)),
      source(background_source(matrices)),
      sequence(*this, seed),
      stretches(stretches_of(*this)) {}

void Scan::declare(Problem& problem) {
  const int64_t count = std::ssize(matrices);
  int64_t columns = 0;
  for (const MotifMatrix& one : matrices) columns += std::ssize(one.counts);
  problem.input(sequence.spec(), [this] { return sequence.load(); });
  const Specs of_the_model{input::log_theta.shaped({columns, 4}), input::widths.shaped({count}),
                           input::thresholds.shaped({count}),
                           input::log_p.shaped({2 << 2 * source.order, 4})};
  problem.inputs(of_the_model, [=, this] {
    model = model_of(matrices, sequence.background(source));
    refuse_a_flood(*this);
    Arrays made = allocate(of_the_model);
    auto next_column = input::log_theta(made).begin();
    for (int64_t i = 0; i < count; ++i) {
      const Pattern& plus = model.patterns[2 * i];
      next_column = std::ranges::copy(model.columns_of(plus), next_column).out;
      input::widths(made)[i] = plus.width;
      input::thresholds(made)[i] = plus.threshold;
    }
    std::ranges::copy(model.background.log_p, input::log_p(made).begin());
    return made;
  });
  problem.outputs({output::scanned.shaped({})});
  problem.units(stretches, "stretches");
  const int64_t scores_of_a_stretch = (sequence.size() / stretches + 1) * (2 * count + 2);
  if (sequence.is_resident())
    problem.division.least_sample = std::max<int64_t>(32, scores_of_a_sample / scores_of_a_stretch);
  problem.has_floor = false;  // Reading the bases is a small part of any scan.
  problem.adjust = std::bind_front(plan_scan, std::cref(*this));

  problem.oracle([this](const Evidence& run, Verdict& verdict) {
    verdict.add(compare_hits(Against::oracle, hits_in(*this, run.outputs, run.units),
                             look_ahead(*this, run.units)));
  });
  problem.compare([this](const Pairing& run, Verdict& verdict) {
    verdict.add(compare_hits(Against::reference, hits_in(*this, run.outputs, run.units),
                             hits_in(*this, run.expected, run.units)));
  });
  problem.check(std::bind_front(check_totals, std::cref(*this)));
  problem.files = std::bind_front(hit_files, std::cref(*this));

  problem.port.outputs = {output::counts.shaped({count, 2}), output::start_sums.shaped({count, 2})};
  if (!sequence.is_resident())
    problem.port.refusal = "a port can be given a file of up to 2^24 bases";
  problem.port.judge = [this](const Pairing& run, std::optional<DType> /*precision*/) {
    Verdict verdict;
    for (const auto& [name, expected] : tally(*this, look_ahead(*this, Units(stretches)).keys))
      verdict.add(check_exact(name, Against::reference, run.outputs.at(name), expected));
    return verdict;
  };
}

void Scan::bind_all(Workload& workload, Processor processor, SetUp set_up) {
  for (const Implementation& implementation : workload.implementations) {
    if (implementation.processor != processor) continue;
    const auto design = implementation.tag<Design>();
    workload.bind(implementation.name, [=](const Scan& scan, Plan& plan) {
      const auto hits = std::make_shared<HitList>();
      plan.set_up = [=, &scan](const Bindings& bound) {
        return set_up(scan, design, *hits, bound);
      };
      plan.convert_outputs = [hits, &scan](Arrays& outputs) {
        const auto [keys, scores] = hits->joined();
        const Shape shape{std::ssize(keys)};
        outputs.insert({{output::keys.name, Array::of(shape, keys)},
                        {output::scores.name, Array::of(shape, scores)}});
        outputs.merge(tally(scan, keys));
      };
    });
  }
}

std::unique_ptr<Runner> scan_on_cpu(const Scan& scan, Design design, HitList& hits,
                                    const Bindings& bindings) {
  const auto runner_of = [&](auto made) {
    return make_reporting_runner([&scan, &hits, scanner = std::move(made),
                                  ranges = ranges_of(scan, bindings.units),
                                  scanned = output::scanned(bindings)](const Progress& progress) {
      scan_ranges(scan, scanner, ranges, hits, progress);
      scanned[0] = length_of(ranges);
    });
  };
  if (!design.is_simd)
    return runner_of(reference::MotifScanner(scan.model, scan.filter_of(design)));
  return runner_of(reference::SimdMotifScanner(
      scan.model, scan.seed_length_for(scan.model, scan.sequence.size())));
}

}  // namespace reprise::harness::motif_adapter
