#include "harness/core/agreement/tally.hpp"

#include <cmath>
#include <mutex>
#include <tuple>

#include "harness/core/agreement/pieces.hpp"

namespace reprise::harness {
namespace {

// Of an element's own size.
constexpr double far_off = 0.1;

void keep_worse(Tally::Element& worst, const Tally::Element& other) {
  const auto rank = [](const Tally::Element& element) {
    return std::tuple(element.zone, element.strain, element.error, -element.position);
  };
  if (rank(other) > rank(worst)) worst = other;
}

void add(Tally& all, const Tally& part) {
  keep_worse(all.worst, part.worst);
  all.largest_beyond = std::max(all.largest_beyond, part.largest_beyond);
  for (const auto sum :
       {&Tally::beyond, &Tally::outward, &Tally::unpredictable, &Tally::excused, &Tally::responsive,
        &Tally::sizes, &Tally::errors, &Tally::last_digits_on_balance, &Tally::sheltered,
        &Tally::sheltered_multiples_on_balance})
    all.*sum += part.*sum;
}

struct Counter {
  void count_run(const Piece& piece, std::int64_t i, std::int64_t end, std::int64_t step) {
    const Scale scale = scales.at(piece.first + i);
    double sizes = 0;
    double errors = 0;
    for (const bool may_skip = !accuracy.measured; i < end; i += step) {
      const double size = std::abs(piece.values[i]);
      const double error = std::abs(piece.errors[i]);
      sizes += size <= scale.largest ? size : 0;
      errors += size <= scale.largest ? piece.errors[i] : 0;
      const bool is_unremarkable =
          error <= std::min(1.0, tally.worst.strain) * rule.least_at(scale, size) &&
          error <= far_off * size && size < INFINITY;
      if (!may_skip || !is_unremarkable || tally.worst.strain < 0)
        count(scale, piece.first + i, piece.values[i], piece.errors[i]);
    }
    tally.sizes += sizes;
    tally.errors += errors;
  }

  void count(const Scale& scale, std::int64_t position, double value, double signed_error) {
    const double size = std::abs(value);
    const double error = std::abs(signed_error);
    Limits limits = rule.at(scale, position, value);
    if (!limits.is_predictable) {
      ++tally.unpredictable;
      // No run, however far it strays, lands exactly on zero.
      if (size > 0 && signed_error == -size) limits = {rule.least_at(scale, size)};
      tally.excused += error > rule.least_at(scale, size) ? 1 : 0;
      if (error <= limits.pass) return;
    } else if (accuracy.measured && accuracy.measured->at(position).gain > 0) {
      ++tally.responsive;
    }
    const Zone zone = error <= limits.pass          ? Zone::pass
                      : error <= limits.doubt       ? Zone::doubt
                      : error <= limits.accumulated ? Zone::accumulated
                                                    : Zone::fail;
    keep_worse(tally.worst,
               {zone, error == 0 ? 0 : error / limits.pass, position, error, limits.pass, size});
    if (zone == Zone::pass) return count_passed(rule.least_at(scale, size), size, signed_error);
    ++tally.beyond;
    tally.outward += signed_error > 0 ? 1 : 0;
    tally.largest_beyond = std::max(tally.largest_beyond, error);
  }

  void count_passed(double least_limit, double size, double signed_error) {
    const double error = std::abs(signed_error);
    const double side = std::copysign(1.0, signed_error);
    if (error > least_limit) {
      tally.last_digits_on_balance += error > 0.9 * accuracy.printed.at(size) ? side : 0;
    } else if (error > far_off * size && size > 0) {
      ++tally.sheltered;
      tally.sheltered_multiples_on_balance +=
          signed_error > -0.9 * size && signed_error < 10 * size ? side : 0;
    }
  }

  const Accuracy& accuracy;
  const Scales& scales;
  const Rule& rule;
  Tally tally;
};

}  // namespace

Tally tally_of(const Variable& got, const Variable& expected, const Accuracy& accuracy,
               const Scales& scales, const Rule& rule) {
  Tally all;
  std::mutex mutex;
  for_pieces(&got, expected, Order::any, [&](const Piece& piece) {
    Counter counter{accuracy, scales, rule};
    scales.axis().for_runs(piece.first, std::ssize(piece.values),
                           [&](std::int64_t /*part*/, std::int64_t i, std::int64_t end,
                               std::int64_t step) { counter.count_run(piece, i, end, step); });
    const std::scoped_lock lock(mutex);
    add(all, counter.tally);
  });
  return all;
}

}  // namespace reprise::harness
