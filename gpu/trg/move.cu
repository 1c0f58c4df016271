// Indices: the upper site is T[a, c, u, m], the lower one T[b, e, m, d], and q_a is a's charge.
// A dense tensor has one sector, and then every loop over charges runs once.
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "gpu/trg/move.cuh"
#include "gpu/trg/strided.hpp"

namespace reprise::gpu::trg_kernels {
namespace {

using std::int64_t;

enum Axis { left, right, up, down };

// Slices are batched up to this size, which fills the card at small D.
constexpr double batch_bytes = 1 << 30;

// A dense solver's own error is a few epsilon. A product with Q cannot show much less than this.
template <class T>
constexpr double residual_tolerance =
    256 * std::numeric_limits<double>::epsilon() + 2 * std::numeric_limits<T>::epsilon();

// cuBLAS is slower on columns that are not aligned to 16 bytes, as at any odd D. A few zeros on the
// legs u and m align all three matrices of the D^7 product. On short legs they cost more than that.
int64_t padded(int64_t size, int element_bytes) {
  constexpr int64_t least_size_per_zero = 16;
  const int64_t aligned = ceil_div(size * element_bytes, 16) * 16 / element_bytes;
  return (aligned - size) * least_size_per_zero <= size ? aligned : size;
}

// Of Q[a, b, a', b']. The rows of its sectors are also those of U.
MatrixLayout q_layout(const Legs& legs) {
  const Leg& leg = legs.leg[left];
  return {{{leg, leg, leg, leg}, {1, 1, -1, -1}}, {0, 1, 2, 3}};
}

// U is a column-major matrix [(a, b), i] for each charge of i.
struct IsometryLayout {
  MatrixLayout q;
  Leg columns;

  int64_t start(int sector) const {
    return sector == 0 ? 0 : start(sector - 1) + q.rows(sector - 1) * columns[sector - 1];
  }
  int64_t offset(int sector, int q_a) const { return start(sector) + q.first_row(sector, q_a); }
};

// new[u, d, i, j] = sum U[a, b, i] upper[a, c, u, m] lower[b, e, m, d] U[c, e, j], for a few i at a
// time. The sites are regrouped so that each product leaves its result as the next one reads it:
//   X[u, c, m, b, i] = upper[u, c, m, a] U[a, b, i]       2 D^6 operations for all i
//   Y[u, c, e, d, i] = X[u, c, m, b, i] lower[m, b, e, d]  2 D^7
//   O[u, d, i, j]    = Y[u, c, e, d, i] U[c, e, j]         2 D^6
template <class T>
struct Contraction {
  // The values of i in one batch. They have one charge.
  struct Slices {
    int charge;
    int64_t first;
    int64_t count;
  };

  const Workspace<T>& space;
  const Blas& blas;
  const Leg& horizontal;
  const Leg& vertical;
  const Leg& padded_vertical;
  MatrixLayout upper;
  MatrixLayout lower;
  IsometryLayout isometry;
  DenseLayout next_layout;

  int sectors() const { return upper.legs.sectors(); }
  int wrap(int charge) const { return upper.legs.wrap(charge); }

  void run(T* next) const {
    for (int q_i = 0; q_i < sectors(); ++q_i) {
      const int64_t total = isometry.columns[q_i];
      if (total == 0) continue;
      const int64_t batch = ceil_div(total, ceil_div(total, most_slices(q_i)));
      for (int64_t first = 0; first < total; first += batch) {
        const Slices slices{q_i, first, std::min(batch, total - first)};
        for (int sector = 0; sector < sectors(); ++sector) {
          enter(slices, sector);
          for (int q_u = 0; q_u < sectors(); ++q_u) {
            for (int q_e = 0; q_e < sectors(); ++q_e)
              cross_and_leave(slices, sector, q_u, q_e, next);
          }
        }
      }
    }
  }

  int64_t most_slices(int q_i) const {
    double each = 1;
    for (int sector = 0; sector < sectors(); ++sector)
      each = std::max(each, 1.0 * upper.rows(sector) * lower.rows(wrap(q_i + sector)));
    const double result_each =
        std::pow(std::ranges::max(padded_vertical), 2) * std::ranges::max(isometry.columns);
    return std::min(space.capacities.slices / each, space.capacities.result / result_each);
  }

  // X, for the rows (u, c) of one sector of the upper site.
  void enter(const Slices& slices, int sector) const {
    const int bridge = wrap(slices.charge + sector);  // q_m + q_b
    const int64_t rows = upper.rows(sector);
    const int64_t pairs = isometry.q.rows(slices.charge);
    for (int q_m = 0; q_m < sectors(); ++q_m) {
      const int q_a = wrap(q_m - sector);
      const int64_t height = rows * padded_vertical[q_m];
      blas.multiply<T>(
          {height, horizontal[wrap(bridge - q_m)], horizontal[q_a], slices.count},
          {space.upper + upper.start(sector) + rows * upper.first_column(sector, q_m), height},
          {space.isometry + isometry.offset(slices.charge, q_a) + slices.first * pairs,
           horizontal[q_a], pairs},
          {space.x + rows * lower.first_row(bridge, q_m), height, rows * lower.rows(bridge)});
    }
  }

  // One block of Y, and what it adds to the new tensor.
  void cross_and_leave(const Slices& slices, int sector, int q_u, int q_e, T* next) const {
    const int bridge = wrap(slices.charge + sector);
    const int q_c = wrap(q_u - sector);
    const int q_d = wrap(bridge - q_e);
    const int q_j = wrap(q_c + q_e);
    const int64_t u = padded_vertical[q_u];
    const int64_t c = horizontal[q_c];
    const int64_t e = horizontal[q_e];
    const int64_t d = vertical[q_d];
    const int64_t i = slices.count;
    const int64_t j = isometry.columns[q_j];
    const int64_t rows = upper.rows(sector);
    const int64_t depth = lower.rows(bridge);
    if (u * c * e * d * j == 0 || depth == 0) return;

    blas.multiply<T>(
        {u * c, e * d, depth, i}, {space.x + upper.first_row(sector, q_u), rows, rows * depth},
        {space.lower + lower.start(bridge) + depth * lower.first_column(bridge, q_e), depth},
        {space.y, u * c, u * c * e * d});
    blas.multiply<T>({u, j, c * e, d * i}, {space.y, u, u * c * e},
                     {space.isometry + isometry.offset(q_j, q_c), isometry.q.rows(q_j)},
                     {space.result, u * d * i, u});

    const Place place = next_layout.place(Charges{q_u, q_d, slices.charge, q_j});
    copy_block<T, T>({vertical[q_u], d, i, j}, {space.result, {1, u, u * d, u * d * i}},
                     {next + place.offset + slices.first * place.strides[2], place.strides},
                     Write::add, blas.stream());
  }
};

}  // namespace

Capacities::Capacities(const HotrgPlan& plan, int element_bytes) {
  const trg::Schedule& schedule = plan.schedule;
  const auto squared = [](double value) { return value * value; };
  for (int move = 0; move <= schedule.moves(); ++move) {
    trg::Shape shape = schedule.after(move);
    if (plan.sectors == 1) shape.vertical = padded(shape.vertical, element_bytes);
    const double count = squared(shape.side());
    pairs = std::max<double>(pairs, shape.pairs());
    tensor = std::max({tensor, count, squared(pairs)});  // Q, or a ring of the closing torus.
    slices = std::max(slices, tensor);
    if (move == schedule.moves()) break;

    const double kept = schedule.kept(shape);
    const double batch =
        plan.design == HotrgDesign::tuned
            ? std::clamp(std::floor(batch_bytes / element_bytes / count), 1.0, kept)
            : kept;
    slices = std::max(slices, batch * count);
    result = std::max(result, batch * squared(shape.vertical) * kept);
    isometry = std::max(isometry, shape.pairs() * kept);
  }
  slices = std::ceil(slices / 32) * 32;  // Keeps y aligned.
}

template <class T>
Workspace<T>::Workspace(const HotrgPlan& plan, Arena& arena)
    : capacities(plan, sizeof(T)),
      upper(arena.take<T>(capacities.tensor)),
      lower(arena.take<T>(capacities.tensor)),
      x(arena.take<T>(2 * capacities.slices)),
      y(x == nullptr ? nullptr : x + static_cast<int64_t>(capacities.slices)),
      result(arena.take<T>(capacities.result)),
      isometry(arena.take<T>(capacities.isometry)),
      partials(arena.take<double>(capacities.pairs)),
      subspace(plan.schedule, plan.sectors, arena) {}

template <class T>
Mover<T>::Mover(const HotrgPlan& plan, const Workspace<T>& space, const Blas& blas)
    : design_(plan.design), space_(space), blas_(blas) {}

// The upper site's P[a, m, a', m'] = sum over c, u of T[a, c, u, m] T[a', c, u, m'], as a matrix
// [(a, a'), (m, m')]. Or the lower site's R[b, m, b', m'], as [(m, m'), (b, b')].
template <class T>
MatrixLayout Mover<T>::half_environment(const T* tensor, const Legs& legs, bool is_upper,
                                        T* half) const {
  const Axis inner = is_upper ? down : up;
  const MatrixLayout site{legs, {left, inner, right, is_upper ? up : down}};
  regroup(tensor, DenseLayout{legs}, space_.upper, site, blas_.stream());
  for (int sector = 0; sector < legs.sectors(); ++sector) {
    T* square = space_.lower + site.start(sector);
    blas_.outer_square(site.rows(sector), space_.upper + site.start(sector), square);
    mirror(square, site.rows(sector), blas_.stream());
  }
  const int sign = legs.signs[inner];
  const Legs squared{{legs.leg[left], legs.leg[up], legs.leg[left], legs.leg[up]},
                     {1, sign, -1, -sign}};
  const MatrixLayout layout{squared, is_upper ? std::array{0, 2, 1, 3} : std::array{1, 3, 0, 2}};
  regroup(space_.lower, MatrixLayout{squared, {0, 1, 2, 3}}, half, layout, blas_.stream());
  return layout;
}

// Q[a, b, a', b'] = sum over m, m' of P R.
template <class T>
std::vector<Sector> Mover<T>::environment(const T* tensor, const Legs& legs) const {
  const MatrixLayout p = half_environment(tensor, legs, true, space_.x);
  const MatrixLayout r = half_environment(tensor, legs, false, space_.y);
  const MatrixLayout q = q_layout(legs);
  const MatrixLayout product{q.legs, {0, 2, 1, 3}};
  for (int sector = 0; sector < legs.sectors(); ++sector) {
    const int64_t size = p.rows(sector);
    blas_.multiply<T>({size, size, r.rows(sector)}, {space_.x + p.start(sector), size},
                      {space_.y + r.start(sector), r.rows(sector)},
                      {space_.upper + product.start(sector), size});
  }
  auto* matrices = reinterpret_cast<double*>(space_.x);
  regroup(space_.upper, product, matrices, q, blas_.stream());

  std::vector<Sector> sectors;
  for (int sector = 0; sector < legs.sectors(); ++sector) {
    if (q.rows(sector) == 0) continue;
    sectors.push_back({matrices + q.start(sector), q.rows(sector), sector});
    mirror(sectors.back().matrix, q.rows(sector), blas_.stream());
  }
  return sectors;
}

template <class T>
std::vector<Eigenpairs> Mover<T>::solve(const std::vector<Sector>& sectors, double trace,
                                        int64_t kept) {
  if (design_ == HotrgDesign::tuned) {
    auto found = space_.subspace.solve(blas_, sectors, trace, kept, residual_tolerance<T>);
    if (found) return *found;
  }
  if (!dense_) dense_.emplace(blas_.stream());
  std::vector<Eigenpairs> found;
  found.reserve(sectors.size());
  for (const Sector& sector : sectors) {
    found.push_back(design_ == HotrgDesign::whole_svd
                        ? dense_->by_svd(sector.matrix, sector.size)
                        : dense_->by_eigendecomposition(sector.matrix, sector.size));
  }
  return found;
}

template <class T>
Truncation Mover<T>::truncate(const T* tensor, const Legs& legs, int64_t kept) {
  const std::vector<Sector> sectors = environment(tensor, legs);
  double trace = 0;
  for (const Sector& sector : sectors) {
    trace += sums_of_products<double>({1, 1, 1, sector.size},
                                      {sector.matrix, {0, 0, 0, sector.size + 1}}, {},
                                      space_.partials, blas_.stream())[0];
  }
  if (!(trace > 0 && std::isfinite(trace))) throw std::runtime_error(trg::no_partition_function);

  const std::vector<Eigenpairs> found = solve(sectors, trace, kept);
  const Leg counts = share_out(found, kept);
  Truncation truncation{Leg(legs.sectors())};
  T* columns = space_.isometry;
  for (std::size_t at = 0; at < sectors.size(); ++at) {
    const int64_t size = sectors[at].size;
    copy_block<double, T>({size, counts[at], 1, 1}, {found[at].vectors, {1, found[at].stride}},
                          {columns, {1, size}}, Write::replace, blas_.stream());
    columns += size * counts[at];
    truncation.leg[sectors[at].charge] = counts[at];
    std::copy_n(found[at].values.begin(), counts[at], std::back_inserter(truncation.spectrum));
  }
  if (kept < std::pow(size_of(legs.leg[left]), 2)) {
    const double sum = std::accumulate(truncation.spectrum.begin(), truncation.spectrum.end(), 0.0);
    truncation.discarded = std::max(0.0, 1 - sum / trace);
  }
  return truncation;
}

template <class T>
void Mover<T>::contract(const T* tensors, int count, const Legs& legs, const Leg& new_leg,
                        T* next) const {
  const Leg& horizontal = legs.leg[left];
  const Leg& vertical = legs.leg[up];
  const Leg longer = legs.sectors() == 1 ? Leg{padded(vertical[0], sizeof(T))} : vertical;
  const Legs upper_legs = site_legs(horizontal, longer);
  const Legs lower_legs{{horizontal, horizontal, longer, vertical}, legs.signs};
  const Contraction<T> contraction{.space = space_,
                                   .blas = blas_,
                                   .horizontal = horizontal,
                                   .vertical = vertical,
                                   .padded_vertical = longer,
                                   .upper = {upper_legs, {up, right, down, left}},
                                   .lower = {lower_legs, {up, left, right, down}},
                                   .isometry = {q_layout(legs), new_leg},
                                   .next_layout = {site_legs(vertical, new_leg)}};
  const int64_t old_size = shape_of(legs).count();
  const int64_t new_size = shape_of(contraction.next_layout.legs).count();
  const auto clear = [&](T* array, int64_t size) {
    check(cudaMemsetAsync(array, 0, size * sizeof(T), blas_.stream()));
  };
  clear(next, count * new_size);
  if (longer != vertical) {
    clear(space_.upper, contraction.upper.start(legs.sectors()));
    clear(space_.lower, contraction.lower.start(legs.sectors()));
  }
  regroup(tensors, DenseLayout{legs}, space_.lower, contraction.lower, blas_.stream());
  for (int which = 0; which < count; ++which) {
    regroup(tensors + which * old_size, DenseLayout{legs}, space_.upper, contraction.upper,
            blas_.stream());
    contraction.run(next + which * new_size);
  }
}

template <class T>
void Mover<T>::write_isometry(const Legs& legs, const Leg& new_leg, T* isometry) const {
  const Leg& leg = legs.leg[left];
  const IsometryLayout layout{q_layout(legs), new_leg};
  const DenseLayout dense{{{Leg{1}, leg, leg, new_leg}}};
  check(cudaMemsetAsync(isometry, 0, shape_of(legs).pairs() * size_of(new_leg) * sizeof(T),
                        blas_.stream()));
  for (int q_i = 0; q_i < legs.sectors(); ++q_i) {
    for (int q_a = 0; q_a < legs.sectors(); ++q_a) {
      const Charges block{0, q_a, legs.wrap(q_i - q_a), q_i};
      const Place place = dense.place(block);
      copy_block<T, T>(
          dense.legs.extents(block),
          {space_.isometry + layout.offset(q_i, q_a), {0, 1, leg[q_a], layout.q.rows(q_i)}},
          {isometry + place.offset, place.strides}, Write::replace, blas_.stream());
    }
  }
}

template struct Workspace<float>;
template struct Workspace<double>;
template class Mover<float>;
template class Mover<double>;

}  // namespace reprise::gpu::trg_kernels
