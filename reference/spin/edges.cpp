#include "reference/spin/edges.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <list>
#include <utility>

#include "reference/jit/enclosure.hpp"
#include "reference/spin/noise.hpp"
#include "reference/support/threads.hpp"

namespace reprise::spin {
namespace {

using jit::Interval;
using jit::Op;
using std::int64_t;

constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr int64_t most_evaluations = 1 << 22;  // For one switch of one member: some 40,000 edges.
constexpr std::size_t most_places = 1 << 25;
constexpr int most_cuts = 32;
constexpr int64_t most_cells = 512;  // Of the run, each of which is searched for a quick change.
constexpr int64_t cells_in_a_part = 128;
constexpr double negligible_angle = 1e-6;

double end_time(const Model& model) {
  return model.start_time + static_cast<double>(model.steps()) * model.step;
}

// Times that are closer are one.
double resolution_of(const Model& model) {
  return 4 * epsilon * std::max(std::abs(model.start_time), std::abs(end_time(model)));
}

Interval range_of(std::span<const Piece> pieces, double from, double to) {
  Interval range{INFINITY, -INFINITY};
  auto piece = std::ranges::upper_bound(pieces.subspan(1), from, {}, &Piece::start) - 1;
  for (; piece != pieces.end() && piece->start <= to; ++piece) {
    const double end = piece + 1 == pieces.end() ? to : std::min(to, piece[1].start);
    const long double near = std::max(from, piece->start) - piece->start;
    const long double far = end - piece->start;
    Interval value;
    for (int power = 3; power >= 0; --power) {
      value = {std::min(value.low * near, value.low * far) + piece->terms[power],
               std::max(value.high * near, value.high * far) + piece->terms[power]};
    }
    range = {std::min(range.low, value.low), std::max(range.high, value.high)};
  }
  return range;
}

// Some values of the field's program, over a stretch of time.
template <class Wide>
class Probe {
 public:
  Probe(const Model& model, const Inputs& inputs, std::vector<jit::Id> values)
      : model_(model),
        inputs_(inputs),
        program_(part_of(model.field, std::move(values))),
        scalars_(model.field.scalars) {
    for (int i = 0; i < model.field.scalars; ++i) is_used_.push_back(program_.uses_scalar(i));
  }

  bool varies() const {
    return std::ranges::count(is_used_.begin(), is_used_.begin() + model_.first_noise(), true) > 0;
  }

  bool uses_noise() const {
    return std::ranges::count(is_used_.begin() + model_.first_noise(),
                              is_used_.begin() + model_.variables(), true) > 0;
  }

  bool uses_time() const { return is_used_[0]; }

  // Returns whether any constant that it uses has changed. A noise stands at a typical value.
  bool bind(int64_t member) {
    for (std::size_t i = 0; i < model_.ensemble.noises.size(); ++i) {
      const double value = typical_value(model_, inputs_, member, i);
      scalars_[model_.first_noise() + i] = {value, value};
    }
    bool has_changed = false;
    for (int i = model_.variables(); i < std::ssize(scalars_); ++i) {
      const double value = inputs_.constants[member * model_.constants() + i - model_.variables()];
      has_changed |= is_used_[i] && scalars_[i].low != value;
      scalars_[i] = {value, value};
    }
    return has_changed;
  }

  void bind_waveforms(double from, double to, bool to_their_peaks = false) {
    for (int64_t first = 0, i = 1; const int64_t end : model_.waveform_ends) {
      if (is_used_[i]) {
        auto [low, high] = range_of({inputs_.pieces + first, inputs_.pieces + end}, from, to);
        if (to_their_peaks) low = high = -low > high ? low : high;
        scalars_[i] = {static_cast<Wide>(low), static_cast<Wide>(high)};
      }
      ++i;
      first = end;
    }
  }

  std::span<const jit::IntervalOf<Wide>> over(double from, double to) {
    scalars_[0] = {from, to};
    return enclosure_.over(scalars_);
  }

 private:
  static jit::Program part_of(jit::Program program, std::vector<jit::Id> values) {
    program.results = std::move(values);
    program.prune();
    return program;
  }

  const Model& model_;
  const Inputs& inputs_;
  jit::Program program_;
  jit::Data no_arrays_;
  jit::EnclosureOf<Wide> enclosure_{program_, no_arrays_, epsilon / 2};
  std::vector<jit::IntervalOf<Wide>> scalars_;
  std::vector<bool> is_used_;
};

bool is_rounding(Op op) {
  return op == Op::floor || op == Op::rint;
}

bool is_switch(Op op) {
  return is_rounding(op) || op == Op::abs || op == Op::min || op == Op::max ||
         jit::operation_of(op).signature == jit::Signature::comparison;
}

// The times at which one instruction changes its branch, by bisection.
class Switch {
 public:
  Switch(const Model& model, const Inputs& inputs, jit::Id id)
      : model_(model),
        op_(model.field.code[id].op),
        probe_(model, inputs, is_rounding(op_) ? std::vector{id} : model.field.code[id].operands) {}

  bool varies() const { return probe_.varies(); }
  bool uses_noise() const { return probe_.uses_noise(); }
  bool has_given_up() const { return evaluations_ > most_evaluations; }

  const std::vector<double>& times_of(int64_t member) {
    if ((!probe_.bind(member) && member > 0) || has_given_up()) return times_;
    times_.clear();
    evaluations_ = leaves_ = 0;
    search(model_.start_time, end_time(model_));
    close_band();
    if (has_given_up()) times_.clear();
    return times_;
  }

 private:
  bool is_decided(double from, double to) {
    ++evaluations_;
    probe_.bind_waveforms(from, to);
    const std::span<const Interval> values = probe_.over(from, to);
    const Interval a = values.front();
    const Interval b = values.size() == 2 ? values.back() : Interval();
    const bool are_points = a.low == a.high && b.low == b.high;
    return are_points || (!is_rounding(op_) && (a.high < b.low || b.high < a.low));
  }

  void search(double from, double to) {
    if (has_given_up()) return;
    if (is_decided(from, to)) return close_band();
    // Two sides that touch leave a wide band undecided, which is crossed in growing strides.
    if (to - from > std::ldexp(resolution_, static_cast<int>(leaves_ / 8))) {
      const double middle = from + (to - from) / 2;
      search(from, middle);
      return search(middle, to);
    }
    if (leaves_++ == 0) band_start_ = from;
    band_end_ = to;
  }

  void close_band() {
    if (leaves_ > 8) times_.insert(times_.end(), {band_start_, band_end_});
    if (leaves_ > 0 && leaves_ <= 8) times_.push_back((band_start_ + band_end_) / 2);
    leaves_ = 0;
  }

  const Model& model_;
  Op op_;
  Probe<long double> probe_;
  double resolution_ = resolution_of(model_);
  std::vector<double> times_;
  int64_t evaluations_ = 0;
  int64_t leaves_ = 0;  // Of the band that is open.
  double band_start_ = 0;
  double band_end_ = 0;
};

// Without those that a step ends on anyway.
std::vector<double> places_of(const Model& model, const std::vector<double>& times) {
  const double blur = 4 * resolution_of(model) / model.step;
  std::vector<double> places;
  for (const double time : times) {
    const double place = (time - model.start_time) / model.step;
    if (place > 0 && place < static_cast<double>(model.steps()) &&
        std::abs(place - std::rint(place)) > blur)
      places.push_back(place);
  }
  std::ranges::sort(places);
  places.erase(
      std::unique(places.begin(), places.end(), [=](double a, double b) { return b - a <= blur; }),
      places.end());
  return places;
}

// A formula's range over a stretch shrinks with that stretch only once that is as short as the
// formula's own time. A jump's never does, and its time is infinite.
double own_time_in_cell(const Model& model, Probe<double>& probe, double cell, int64_t index) {
  double from = model.start_time + static_cast<double>(index) * cell;
  double length = cell;
  const auto width_from = [&](double start) {
    const double radius = probe.over(start, start + length).front().radius();
    return radius < 1e100 ? radius : INFINITY;
  };
  probe.bind_waveforms(from, from + length, true);
  double first = width_from(from);
  for (double latest = first; latest > 0 && first * cell > negligible_angle;) {
    if (length <= resolution_of(model)) break;
    if (latest < first / 4) return length;
    length /= 2;
    const double left = width_from(from);
    const double right = width_from(from + length);
    if (right > left) from += length;
    latest = std::max(left, right);
    if (std::isinf(first)) first = latest;
  }
  return INFINITY;
}

// Even a straight line has an own time of an eighth of the cell, so only one far below both the
// cell and the step counts.
double quick_time(const Model& model, const Inputs& inputs, int64_t member,
                  std::span<const jit::Id> formulas, int64_t cells) {
  const double cell = (end_time(model) - model.start_time) / static_cast<double>(cells);
  std::vector<double> times(formulas.size() * cells);
  const int64_t grain = cells % cells_in_a_part == 0 ? cells_in_a_part : cells;
  parallel_ranges(std::ssize(times), grain, [&](int64_t first, int64_t end) {
    Probe<double> probe(model, inputs, {formulas[first / cells]});
    probe.bind(member);
    for (int64_t i = first; i < end; ++i)
      times[i] = own_time_in_cell(model, probe, cell, i % cells);
  });
  const double shortest = times.empty() ? INFINITY : std::ranges::min(times);
  return shortest < std::min(cell, model.step) / 32 ? shortest : INFINITY;
}

}  // namespace

FoundEdges find_edges(const Model& model, const Inputs& inputs, int64_t members) {
  std::vector<double> samples;
  for (int64_t i = 0; !model.waveform_ends.empty() && i < model.waveform_ends.back(); ++i)
    samples.push_back(inputs.pieces[i].start);
  const std::vector<double> shared = places_of(model, samples);

  std::list<Switch> switches;
  for (jit::Id id = 0; id < std::ssize(model.field.code); ++id) {
    if (is_switch(model.field.code[id].op) && !switches.emplace_back(model, inputs, id).varies())
      switches.pop_back();
  }
  const bool follow_noise = switches.remove_if(std::mem_fn(&Switch::uses_noise)) > 0;
  Edges own;
  bool are_alike = true;
  for (int64_t member = 0;
       member < (switches.empty() ? 1 : members) && own.places.size() < most_places; ++member) {
    std::vector<double> times;
    for (Switch& each : switches)
      std::ranges::copy(each.times_of(member), std::back_inserter(times));
    const std::vector<double> places = places_of(model, times);
    if (are_alike && member > 0 && places == own.places) continue;
    if (member > 0 && std::exchange(are_alike, false)) {
      const std::vector<double> first = own.places;
      for (int64_t earlier = 1; earlier < member && own.places.size() < most_places; ++earlier) {
        std::ranges::copy(first, std::back_inserter(own.places));
        own.ends.push_back(std::ssize(own.places));
      }
    }
    std::ranges::copy(places, std::back_inserter(own.places));
    own.ends.push_back(std::ssize(own.places));
  }

  FoundEdges found{.are_all = std::ranges::none_of(switches, &Switch::has_given_up),
                   .follow_noise = follow_noise};
  if (own.places.size() >= most_places ||
      (own.ends.size() > 1 && own.ends.size() * shared.size() > most_places)) {
    found.are_all = false;
    own = {.ends = {0}};
  }
  Edges& edges = found.edges;
  for (int64_t list = 0; list < std::ssize(own.ends); ++list) {
    std::ranges::merge(own.of(list), shared, std::back_inserter(edges.places));
    edges.ends.push_back(std::ssize(edges.places));
  }
  // The parts may be about as many as the steps.
  const int64_t each = std::ssize(edges.places) / std::ssize(edges.ends) + 1;
  edges.cuts = static_cast<int>(std::clamp<int64_t>(model.steps() / (2 * each), 1, most_cuts));
  return found;
}

std::optional<double> unresolved_time(const Model& model, const Inputs& inputs, int64_t member) {
  std::vector<jit::Id> formulas = model.field.results;
  std::erase_if(formulas,
                [&](jit::Id id) { return !Probe<double>(model, inputs, {id}).uses_time(); });
  // Cells grow until they are a step long.
  double shortest = INFINITY;
  for (int64_t cells = most_cells;; cells = std::max(cells / 4, model.steps())) {
    shortest = std::min(shortest, quick_time(model, inputs, member, formulas, cells));
    if (cells <= std::max<int64_t>(model.steps(), 1)) break;
  }
  return std::isfinite(shortest) ? std::optional(shortest) : std::nullopt;
}

}  // namespace reprise::spin
