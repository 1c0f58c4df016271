#include "reference/anneal/annealing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

namespace reprise::anneal {
namespace {

constexpr double overlap_window = 0.02;
// A last step shorter than this share of dbeta is only rounding.
constexpr double rounding = 1e-9;

double size_of(std::span<const std::uint32_t> histogram) {
  return std::accumulate(histogram.begin(), histogram.end(), 0.0);
}

// Q = mean of exp(-dbeta E), and each level's expected copies (R / R_i) exp(-dbeta E) / Q.
struct Reweighting {
  Reweighting(const Settings& settings, std::span<const std::uint32_t> levels, double dbeta)
      : copies(levels.size()) {
    const auto lowest =
        std::ranges::find_if(levels, [](auto count) { return count > 0; }) - levels.begin();
    double sum = 0;
    for (std::int64_t k = lowest; k < std::ssize(levels); ++k) {
      if (levels[k] == 0) continue;
      copies[k] = std::exp(-4 * dbeta * static_cast<double>(k - lowest));
      sum += levels[k] * copies[k];
    }
    for (double& expected : copies) expected *= static_cast<double>(settings.replicas) / sum;
    ln_q = std::log(sum / size_of(levels)) -
           dbeta * static_cast<double>(settings.lattice().energy_of(lowest));
  }

  std::vector<double> copies;
  double ln_q = 0;
};

// Grows the last step by tenths, then bisects.
double adapt_step(const Settings& settings, std::span<const std::uint32_t> levels, double dbeta,
                  double room) {
  const double least = *settings.overlap;
  // At the population's own size. One above its target would lose overlap however short the step.
  Settings steady = settings;
  steady.replicas = static_cast<std::int64_t>(size_of(levels));
  const auto overlap = [&](double step) { return overlap_of(steady, levels, step); };
  while (overlap(dbeta) >= least + overlap_window && dbeta < room) dbeta *= 1.1;
  if (overlap(dbeta) >= least) return dbeta;
  for (double low = 0, high = dbeta;;) {
    dbeta = std::midpoint(low, high);
    const double found = overlap(dbeta);
    if (found >= least && found < least + overlap_window) return dbeta;
    (found < least ? high : low) = dbeta;
  }
}

double next_beta(const Settings& settings, const Table& table,
                 std::span<const std::uint32_t> levels) {
  const std::int64_t step = std::ssize(table);
  if (!settings.overlap) {
    return step == settings.max_steps() ? settings.beta
                                        : static_cast<double>(step) * settings.dbeta;
  }
  const double beta = table.back().beta;
  const double dbeta =
      step == 1 ? settings.dbeta
                : adapt_step(settings, levels, beta - table[step - 2].beta, settings.beta - beta);
  return std::min(beta + dbeta, settings.beta);
}

Row measure(const Settings& settings, const Census& census, double beta, double ln_q,
            double beta_f_before) {
  const lattice::Lattice lattice = settings.lattice();
  const auto sites = static_cast<double>(lattice.sites());
  Row row{.beta = beta,
          .beta_f = beta_f_before - ln_q / sites,
          .replicas = size_of(census.levels),
          .ln_q = ln_q};
  if (row.replicas == 0) throw std::runtime_error("the population died out: use more replicas");
  if (row.replicas == static_cast<double>(settings.capacity())) {
    throw std::runtime_error("the population outgrew its slots");
  }
  const auto mean = [&](std::span<const std::uint32_t> histogram, const auto& value) {
    double sum = 0;
    for (std::int64_t k = 0; k < std::ssize(histogram); ++k) {
      if (histogram[k] != 0) sum += histogram[k] * value(k);
    }
    return sum / row.replicas;
  };
  const auto energy = [&](std::int64_t k) {
    return static_cast<double>(lattice.energy_of(k)) / sites;
  };
  const auto moment = [&](int power) {
    return mean(census.magnetisations, [&](std::int64_t k) {
      const double m = 2 * static_cast<double>(k) / sites;
      return power == 1 ? m : power == 2 ? m * m : m * m * m * m;
    });
  };
  row.energy = mean(census.levels, energy);
  row.specific_heat = beta * beta * sites * mean(census.levels, [&](std::int64_t k) {
                        return std::pow(energy(k) - row.energy, 2);
                      });
  row.abs_m = moment(1);
  row.m2 = moment(2);
  row.m4 = moment(4);
  row.entropy = beta * row.energy - row.beta_f;
  return row;
}

}  // namespace

std::int64_t Settings::capacity() const {
  const auto spare = static_cast<std::int64_t>(6 * std::sqrt(static_cast<double>(replicas)));
  return (replicas + spare) / 32 * 32 + 32;
}

// A step costs an overlap of at most 0.4 dbeta sigma_E, and sigma_E integrates to under 1.4 size.
std::int64_t Settings::max_steps() const {
  if (overlap) return 32 + static_cast<std::int64_t>(0.7 * size / (1 - *overlap - overlap_window));
  return static_cast<std::int64_t>(std::ceil(beta / dbeta * (1 - rounding)));
}

Thresholds thresholds_at(double beta) {
  return {lattice::threshold_of(std::exp(-8 * beta)), lattice::threshold_of(std::exp(-4 * beta))};
}

Step plan_step(const Settings& settings, int run, std::int64_t index,
               std::span<const std::uint32_t> levels, double beta, double next_beta) {
  const Reweighting reweighting(settings, levels, next_beta - beta);
  Step step{run, index, thresholds_at(next_beta), std::vector<std::uint64_t>(levels.size()),
            reweighting.ln_q};
  std::ranges::transform(reweighting.copies, step.copies.begin(), [](double expected) {
    return static_cast<std::uint64_t>(expected * 0x1p32);
  });
  return step;
}

double overlap_of(const Settings& settings, std::span<const std::uint32_t> levels, double dbeta) {
  const Reweighting reweighting(settings, levels, dbeta);
  double survivors = 0;
  for (std::size_t k = 0; k < levels.size(); ++k)
    survivors += levels[k] * std::min(1.0, reweighting.copies[k]);
  return survivors / size_of(levels);
}

double Course::share_done(const Settings& settings) const {
  if (tables.empty()) return 0;
  return (static_cast<double>(tables.size() - 1) + tables.back().back().beta / settings.beta) /
         settings.runs;
}

bool Course::is_over(const Settings& settings) const {
  return std::ssize(tables) == settings.runs && tables.back().back().beta >= settings.beta;
}

void take_step(const Settings& settings, Population& population, Course& course) {
  std::vector<Table>& tables = course.tables;
  Census census;
  if (tables.empty() || tables.back().back().beta >= settings.beta) {
    census = population.take({.run = static_cast<int>(tables.size())});
    tables.push_back({measure(settings, census, 0, 0, -std::numbers::ln2)});
  } else {
    const int run = static_cast<int>(tables.size()) - 1;
    Table& table = tables.back();
    const std::int64_t index = std::ssize(table);
    if (index > settings.max_steps())
      throw std::runtime_error("too many adaptive steps: use more replicas");
    const Row last = table.back();
    const double beta =
        run == 0 ? next_beta(settings, table, course.levels) : tables[0][index].beta;
    const Step step = plan_step(settings, run, index, course.levels, last.beta, beta);
    census = population.take(step);
    table.push_back(measure(settings, census, beta, step.ln_q, last.beta_f));
  }
  course.levels = std::move(census.levels);
}

std::vector<Table> run_annealing(const Settings& settings, Population& population,
                                 const std::function<void(double)>& progress) {
  Course course;
  population.clear();
  while (!course.is_over(settings)) {
    take_step(settings, population, course);
    if (course.tables.back().size() > 1) progress(course.share_done(settings));
  }
  population.finish();
  return course.tables;
}

}  // namespace reprise::anneal
