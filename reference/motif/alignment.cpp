#include "reference/motif/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reprise::motif {

Cells Alignment::count(std::span<const int> columns) const {
  Cells cells(1 << 2 * columns.size());
  for (int peak = 0; peak < peaks_.count; ++peak) {
    const Site site = sites_[peak];
    if (site == no_site) continue;
    const bool is_minus = site % 2 == 1;
    int cell = 0;
    for (int shift = 0; const int column : columns) {
      const std::int64_t position =
          peaks_.starts[peak] + site / 2 + (is_minus ? sampling_.width - 1 - column : column);
      const bool is_inside = position >= peaks_.starts[peak] && position < peaks_.starts[peak + 1];
      const int base = is_inside ? peaks_.bases[position] : no_base;
      cell |= base == no_base ? -1 : (is_minus ? 3 - base : base) << shift;
      shift += 2;
    }
    if (cell >= 0) ++cells[cell];
  }
  return cells;
}

Cells Alignment::count_group(std::span<const std::int32_t> leaders, int leader) const {
  std::vector<int> columns;
  for (int column = leader; column < sampling_.width; ++column) {
    if (leaders[column] == leader) columns.push_back(column);
  }
  return count(columns);
}

Counts Alignment::matrix() const {
  Counts counts(sampling_.width);
  for (int column = 0; column < sampling_.width; ++column)
    std::ranges::copy(count({&column, 1}), counts[column].begin());
  return counts;
}

// Dirichlet-multinomial. A group has as many pseudocounts in all as one column.
double Alignment::log_evidence(const Cells& cells) const {
  const double all = 4 * sampling_.pseudocount;
  const double each = all / static_cast<double>(cells.size());
  double sum = std::lgamma(all) - std::lgamma(all + std::reduce(cells.begin(), cells.end()));
  for (const int count : cells) sum += std::lgamma(count + each) - std::lgamma(each);
  return sum;
}

int Alignment::best_shift() const {
  std::vector<double> gains;
  for (int column = -max_shift; column < sampling_.width + max_shift; ++column) {
    const Cells cells = count({&column, 1});
    gains.push_back(log_evidence(cells) -
                    std::inner_product(cells.begin(), cells.end(), sampling_.log_p, 0.0));
  }
  const auto gain = [&](int shift) {
    const auto first = gains.begin() + max_shift + shift;
    return std::accumulate(first, first + sampling_.width, 0.0);
  };
  int best = 0;
  for (int shift = -max_shift; shift <= max_shift; ++shift) {
    if (gain(shift) > gain(best) + 1e-3) best = shift;  // Rounding must not break a tie.
  }
  return best;
}

void Alignment::group(std::span<std::int32_t> leaders) const {
  const int width = sampling_.width;
  const std::int64_t n = peaks_.count - std::ranges::count(sites_, no_site);
  // n^2 times the sum of |f(x, y) - f(x) f(y)|. Chance alone makes that sum about 2.4 / sqrt n.
  std::vector<std::vector<std::int64_t>> strength(width, std::vector<std::int64_t>(width));
  const auto sites = static_cast<double>(n);
  const auto least = static_cast<std::int64_t>(
      sites * std::max(sampling_.dependence * sites, 4 * std::sqrt(sites)));
  const Counts single = matrix();
  for (int i = 0; i < width; ++i) {
    for (int j = i + 1; j < width; ++j) {
      const Cells pair = count(std::array{i, j});
      for (int cell = 0; cell < 16; ++cell)
        strength[i][j] +=
            std::abs(n * pair[cell] - std::llround(single[i][cell % 4] * single[j][cell / 4]));
      strength[j][i] = strength[i][j];
    }
  }

  std::iota(leaders.begin(), leaders.begin() + width, 0);
  for (;;) {
    std::vector<int> members;
    std::int64_t strongest = least;
    for (int i = 0; i < width; ++i) {
      for (int j = i + 1; j < width; ++j) {
        if (strength[i][j] <= strongest) continue;
        strongest = strength[i][j];
        members = {i, j};
      }
    }
    if (members.empty()) return;
    const auto depends_on_both = [&](const auto& row) {
      return std::min(row[members[0]], row[members[1]]) > least;
    };
    if (const auto third = std::ranges::find_if(strength, depends_on_both); third != strength.end())
      members.push_back(static_cast<int>(third - strength.begin()));
    for (const int member : members) {
      leaders[member] = std::ranges::min(members);
      for (int other = 0; other < width; ++other)
        strength[member][other] = strength[other][member] = 0;
    }
  }
}

double Alignment::log_posterior(std::span<const std::int32_t> leaders) const {
  double sum = 0;
  for (int column = 0; column < sampling_.width; ++column) {
    if (leaders[column] == column) sum += log_evidence(count_group(leaders, column));
  }
  for (int peak = 0; peak < peaks_.count; ++peak) {
    if (sites_[peak] != no_site) {
      sum += std::log(peaks_.odds[peaks_.starts[peak] + sites_[peak] / 2]);
    } else if (sampling_.site_share < 1) {
      sum += std::log(1 - sampling_.site_share);
    }
  }
  return sum;
}

}  // namespace reprise::motif
