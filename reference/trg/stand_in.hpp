// A late tensor would take one core hours to reach, and the speed of a move does not depend on the
// values. So a part of a move on random arrays can stand in for a whole run.
#pragma once

#include "reference/support/splitmix.hpp"
#include "reference/trg/cost.hpp"
#include "reference/trg/probes.hpp"
#include "reference/trg/serial.hpp"

namespace reprise::trg {

// The part is of the schedule's last move: i = 0, and u below `height`.
template <class T>
struct StandIn {
  StandIn(const Schedule& schedule, std::uint64_t seed)
      : shape(schedule.after(schedule.moves() - 1)),
        kept(schedule.kept(shape)),
        height(reference::Contraction<double>::part_height(shape)),
        share(Operations(schedule, shape).slice * static_cast<double>(height) /
              static_cast<double>(shape.vertical) / contraction_operations(schedule)),
        tensor(random(shape.count(), seed)),
        isometry(random(shape.pairs() * kept, ~seed)) {}

  // Of that part of `result`, as contraction_error has it.
  double error(const double* result, std::uint64_t seed) const {
    const std::vector<double> site(tensor.begin(), tensor.end());
    const std::vector<double> u(isometry.begin(), isometry.end());
    return contraction_error({shape, kept, site.data(), site.data(), u.data()}, result, 1, height,
                             1, seed);
  }

  Shape shape;
  std::int64_t kept;
  std::int64_t height;
  double share;  // Of the contractions of one tensor in one run.
  std::vector<T> tensor;
  std::vector<T> isometry;

 private:
  static std::vector<T> random(std::int64_t count, std::uint64_t seed) {
    std::vector<T> values(count);
    for (std::uint64_t draw = 0; T & value : values)
      value = static_cast<T>(SplitMix(seed).signed_uniform(draw++));
    return values;
  }
};

}  // namespace reprise::trg
