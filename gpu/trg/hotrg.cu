#include <cmath>
#include <stdexcept>

#include "gpu/trg/hotrg.hpp"
#include "gpu/trg/move.cuh"
#include "gpu/trg/strided.hpp"

namespace reprise::gpu {
namespace trg_kernels {
namespace {

using std::int64_t;

constexpr int threads = 256;

// Index n has charge n mod q.
Leg first_leg(int64_t size, int sectors) {
  Leg leg;
  for (int charge = 0; charge < sectors; ++charge) leg.push_back(ceil_div(size - charge, sectors));
  return leg;
}

// The index at a position on a leg that is sorted by charge.
__device__ int index_at(int position, int size, int sectors) {
  for (int charge = 0;; ++charge) {
    const int count = (size - charge + sectors - 1) / sectors;
    if (position < count) return charge + position * sectors;
    position -= count;
  }
}

// A trg::Network, as a kernel takes it.
template <class T>
struct NetworkPointers {
  int impurities;
  const T* tensors;
  const double* bond_weights;
  const double* site_weights;
};

// One block for each tensor, l and r.
template <class T>
__global__ void __launch_bounds__(threads)
    site_kernel(NetworkPointers<T> network, int size, int sectors, T* tensors) {
  const int pairs = size * size;
  const int64_t row = trg::site_weight_count(size);
  const double* site = network.site_weights + blockIdx.x / pairs * row + row / 2;
  const auto root = [&](int index) { return sqrt(network.bond_weights[index]); };
  const int l = index_at(blockIdx.x / size % size, size, sectors);
  const int r = index_at(blockIdx.x % size, size, sectors);
  for (int at = threadIdx.x; at < pairs; at += threads) {
    const int u = index_at(at / size, size, sectors);
    const int d = index_at(at % size, size, sectors);
    tensors[int64_t{pairs} * blockIdx.x + at] =
        root(l) * root(r) * root(u) * root(d) * site[l + u - r - d];
  }
}

// The tensors alternate between the caller's two arrays, so that the last move ends in `after`.
// Only a first tensor with legs above the bond dimension can be too large for them.
bool fits_callers_array(const trg::Schedule& schedule, int moves_made) {
  const int same_parity = schedule.moves() - (schedule.moves() - moves_made) % 2;
  return schedule.after(moves_made).count() <= schedule.after(same_parity).count();
}

int64_t spare_count(const HotrgPlan& plan, int parity) {
  int64_t count = 0;
  for (int made = parity; made <= plan.schedule.moves(); made += 2) {
    if (!fits_callers_array(plan.schedule, made))
      count = std::max(count, (1 + plan.impurities) * plan.schedule.after(made).count());
  }
  return count;
}

template <class T>
struct Scratch {
  Scratch(const HotrgPlan& plan, Arena arena)
      : space(plan, arena),
        spares{arena.take<T>(spare_count(plan, 0)), arena.take<T>(spare_count(plan, 1))},
        bytes(arena.used()) {}

  Workspace<T> space;
  std::array<T*, 2> spares;
  int64_t bytes;
};

}  // namespace
}  // namespace trg_kernels

using namespace trg_kernels;

template <class T>
class Hotrg<T>::Engine {
 public:
  Engine(const HotrgPlan& plan, void* scratch, cudaStream_t stream)
      : plan_(plan), scratch_(plan, Arena(scratch)), blas_(stream), mover_(plan, space(), blas_) {}

  trg::Outcome run(const trg::Network<T>& network, const trg::LastMove<T>& last,
                   const trg::Progress& progress) {
    if (network.impurities > plan_.impurities)
      throw std::invalid_argument("the network has more impurities than its plan");
    if (plan_.sectors > 1 && (!network.tensors.empty() || network.impurities > 0))
      throw std::invalid_argument("symmetry blocks need weights, and no impurities");
    const trg::Schedule& schedule = plan_.schedule;
    const int count = 1 + network.impurities;
    network.require(schedule.first);
    last.require(schedule, count);
    const auto home = [&](int made) {
      if (!fits_callers_array(schedule, made)) return scratch_.spares[made % 2];
      return made % 2 == 0 ? last.after.data() : last.before.data();
    };

    trg::Outcome outcome;
    write_first_tensors(network, home(0));
    outcome.norms.push_back(normalise(home(0), schedule.first, count));
    Legs legs = site_legs(first_leg(schedule.first.horizontal, plan_.sectors),
                          first_leg(schedule.first.vertical, plan_.sectors));
    for (int move = 0; move < schedule.moves(); ++move) {
      const Truncation truncation =
          mover_.truncate(home(move), legs, schedule.kept(shape_of(legs)));
      if (progress) progress(move);
      mover_.contract(home(move), count, legs, truncation.leg, home(move + 1));
      outcome.discarded.push_back(truncation.discarded);
      if (move + 1 == schedule.moves()) {
        mover_.write_isometry(legs, truncation.leg, last.isometry.data());
        outcome.spectrum = truncation.spectrum;
      }
      legs = site_legs(legs.leg[2], truncation.leg);
      if (move % 2 == 1) outcome.norms.push_back(normalise(home(move + 1), shape_of(legs), count));
    }

    const double torus = close_torus(last.after.data(), count, outcome);
    double sites = 1;
    for (const double norm : outcome.norms) {
      outcome.log_z += std::log(norm) / sites;
      sites *= 4;
    }
    const bool any_sign = schedule.iterations >= trg::signless_iterations;
    outcome.log_z += std::log(any_sign ? std::abs(torus) : torus) / sites;
    if (!std::isfinite(outcome.log_z)) throw std::runtime_error(trg::no_partition_function);
    return outcome;
  }

 private:
  const Workspace<T>& space() const { return scratch_.space; }

  void write_first_tensors(const trg::Network<T>& network, T* tensors) const {
    const trg::Shape shape = plan_.schedule.first;
    const int count = 1 + network.impurities;
    if (!network.tensors.empty()) {
      return check(cudaMemcpyAsync(tensors, network.tensors.data(),
                                   count * shape.count() * sizeof(T), cudaMemcpyDeviceToDevice,
                                   blas_.stream()));
    }
    const NetworkPointers<T> pointers{network.impurities, nullptr, network.bond_weights.data(),
                                      network.site_weights.data()};
    launch(site_kernel<T>, {count * shape.pairs(), threads}, blas_.stream(), pointers,
           static_cast<int>(shape.horizontal), plan_.sectors, tensors);
  }

  double normalise(T* tensors, const trg::Shape& shape, int count) const {
    const double norm = blas_.largest_magnitude(tensors, shape.count());
    blas_.scale(tensors, count * shape.count(), 1 / norm);
    return norm;
  }

  // A ring of two sites, one above the other, is G[a, c, b, e], and two rings make the torus.
  double close_torus(const T* tensors, int count, trg::Outcome& outcome) const {
    const trg::Shape shape = plan_.schedule.last();
    const auto [h, v] = shape;
    const int64_t face = v * v;
    const auto sum = [&](const Extents& extents, Strided<const T> a, Strided<const T> b,
                         std::vector<double>* kept = nullptr) {
      const auto terms = sums_of_products(extents, a, b, space().partials, blas_.stream());
      if (kept != nullptr) kept->insert(kept->end(), terms.begin(), terms.end());
      return std::accumulate(terms.begin(), terms.end(), 0.0);
    };
    // The lower site, with u and d exchanged.
    copy_block<T, T>({h, h, v, v}, {tensors, {h * face, face, v, 1}},
                     {space().lower, {h * face, face, 1, v}}, Write::replace, blas_.stream());
    const auto ring = [&](int which, T* result) {
      blas_.multiply<T>({h * h, h * h, face}, {space().lower, face, 0, true},
                        {tensors + which * shape.count(), face}, {result, h * h});
      return Strided<const T>{result, {h * h * h, h * h, h, 1}};
    };
    const Strided<const T> plain = ring(0, space().x);
    const Strided<const T> facing{plain.data, {h * h, h * h * h, 1, h}};
    const double torus = sum({h, h, h, h}, plain, facing, &outcome.torus);
    for (int which = 1; which < count; ++which)
      outcome.orders.push_back(sum({h, h, h, h}, ring(which, space().y), facing, &outcome.torus) /
                               torus);

    // A stride of n + 1 walks the diagonal of a pair of legs.
    const int64_t across = (h + 1) * face;
    const double trace = sum({1, h, 1, v}, {tensors, {0, across, 0, v + 1}}, {});
    outcome.ratios = {
        trace * trace /
            sum({h, h, v, v}, {tensors, {h * face, face, v + 1, 0}},
                {tensors, {face, h * face, 0, v + 1}}),
        trace * trace /
            sum({h, h, v, v}, {tensors, {across, 0, v, 1}}, {tensors, {0, across, 1, v}})};
    return torus;
  }

  HotrgPlan plan_;
  Scratch<T> scratch_;
  Blas blas_;
  Mover<T> mover_;
};

template <class T>
double hotrg_memory_bytes(const HotrgPlan& plan) {
  constexpr double context_and_panels = 1.5e9;
  constexpr double dense_solver_matrices = 5;
  const Capacities capacities(plan, sizeof(T));
  const double spares = spare_count(plan, 0) + spare_count(plan, 1);
  const bool dense = plan.design != HotrgDesign::tuned;
  return (capacities.total() + spares) * sizeof(T) + context_and_panels +
         (dense ? dense_solver_matrices * std::pow(capacities.pairs, 2) * sizeof(double) : 0);
}

template <class T>
std::int64_t Hotrg<T>::scratch_bytes(const HotrgPlan& plan) {
  return Scratch<T>(plan, Arena()).bytes;
}

template <class T>
Hotrg<T>::Hotrg(const HotrgPlan& plan, void* scratch, cudaStream_t stream)
    : engine_(std::make_unique<Engine>(plan, scratch, stream)) {}

template <class T>
Hotrg<T>::~Hotrg() = default;

template <class T>
trg::Outcome Hotrg<T>::run(const trg::Network<T>& network, const trg::LastMove<T>& last,
                           const trg::Progress& progress) {
  return engine_->run(network, last, progress);
}

template double hotrg_memory_bytes<float>(const HotrgPlan&);
template double hotrg_memory_bytes<double>(const HotrgPlan&);
template class Hotrg<float>;
template class Hotrg<double>;

}  // namespace reprise::gpu
