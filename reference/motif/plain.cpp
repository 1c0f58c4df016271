#include <algorithm>

#include "reference/motif/sampler.hpp"

namespace reprise::reference::plain {

using namespace motif;

void weigh_windows(const Peaks& peaks, const Sampling& sampling, const Motif& motif,
                   View<double, 2> weights) {
  weights.require("weights", {peaks.starts[peaks.count], 2});
  std::ranges::fill(weights.flat(), 0);
  for (std::int64_t start = 0; start < weights.extent(0); ++start) {
    for (int strand = 0; strand < sampling.strands && peaks.odds[start] > 0; ++strand) {
      // x(j) is the window's base j, or on the minus strand the complement of base width - 1 - j.
      const auto x = [&](int j) {
        return strand == 0 ? peaks.bases[start + j]
                           : 3 - peaks.bases[start + sampling.width - 1 - j];
      };
      // weight = prior(place) / background(word) * product over groups g of theta_g(x in g)
      double weight = peaks.odds[start];
      for (int leader = 0; leader < sampling.width; ++leader) {
        if (motif.leaders[leader] != leader) continue;
        // A group's cell has its columns' bases as digits in base 4, the leader's lowest.
        int cell = 0;
        for (int j = sampling.width - 1; j >= leader; --j) {
          if (motif.leaders[j] == leader) cell = 4 * cell + x(j);
        }
        weight *= motif.cells[leader][cell];
      }
      weights[start][strand] = weight;
    }
  }
}

}  // namespace reprise::reference::plain
