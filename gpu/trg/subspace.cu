#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "gpu/support/warp.cuh"
#include "gpu/svd/svd.hpp"
#include "gpu/trg/cholesky.cuh"
#include "gpu/trg/subspace.cuh"
#include "reference/support/splitmix.hpp"

namespace reprise::gpu::trg_kernels {
namespace {

using std::int64_t;

constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr int threads = 256;

// A product gains the ratio of the last value kept to the first one outside the subspace. With
// twice the vectors, that is 10 to 1000 for the spin models, so one round is usually enough.
constexpr int first_round_products = 10;
constexpr int max_products = 400;
constexpr int max_polishing_passes = 8;

// Among several sectors, one rarely keeps over half of the vectors, and may keep them all.
int64_t width_for(int64_t size, int64_t kept, int sectors) {
  return std::min(size, std::max<int64_t>(16, sectors == 1 ? 2 * kept : kept));
}

__global__ void start_kernel(Sector sector, int64_t width, double shift, double* vectors) {
  const int64_t at = blockIdx.x * int64_t{threads} + threadIdx.x;
  if (at < sector.size * width) vectors[at] = SplitMix(sector.size).signed_uniform(at);
  if (at < sector.size) sector.matrix[at * (sector.size + 1)] += shift;
}

// One block for each vector.
__global__ void __launch_bounds__(threads)
    residual_kernel(const double* vectors, const double* products, const double* values,
                    int64_t size, double* residuals) {
  double squares = 0;
  for (int64_t row = threadIdx.x; row < size; row += threads) {
    const int64_t at = blockIdx.x * size + row;
    const double difference = products[at] - values[blockIdx.x] * vectors[at];
    squares += difference * difference;
  }
  squares = block_sum(squares);
  if (threadIdx.x == 0) residuals[blockIdx.x] = sqrt(squares);
}

}  // namespace

Leg share_out(const std::vector<Eigenpairs>& sectors, int64_t kept) {
  Leg counts(sectors.size());
  const auto next = [&](std::size_t sector) {
    const std::vector<double>& values = sectors[sector].values;
    return counts[sector] < std::ssize(values) ? values[counts[sector]] : -HUGE_VAL;
  };
  for (int64_t taken = 0; taken < kept; ++taken) {
    std::size_t best = 0;
    for (std::size_t sector = 1; sector < sectors.size(); ++sector)
      best = next(sector) > next(best) ? sector : best;
    ++counts[best];
  }
  return counts;
}

// The products are made sector by sector. The two small factorisations, which are bound by latency,
// take all sectors at once.
class SubspaceSolver::Iteration {
 public:
  Iteration(const SubspaceSolver& memory, const Blas& blas, const std::vector<Sector>& sectors,
            int64_t kept, int leading, double shift)
      : memory_(memory),
        blas_(blas),
        leading_(leading),
        shift_(shift),
        vectors_(memory.panels_[0]),
        products_(memory.panels_[1]),
        spare_(memory.panels_[2]) {
    std::vector<std::int32_t> widths;
    int64_t panel = 0;
    for (const Sector& sector : sectors) {
      const int64_t width = width_for(sector.size, kept, memory.sectors_);
      parts_.push_back({sector, width, panel, std::ssize(parts_) * leading});
      widths.insert(widths.end(), 2, static_cast<std::int32_t>(width));
      launch(start_kernel, {ceil_div(sector.size * width, threads), threads}, blas.stream(), sector,
             width, shift, vectors_ + panel);
      panel += sector.size * width;
    }
    check(cudaMemcpyAsync(memory.widths_, widths.data(), widths.size() * sizeof(widths[0]),
                          cudaMemcpyHostToDevice, blas.stream()));
  }

  bool spans_everything() const {
    return std::ranges::all_of(parts_, [](const Part& part) { return part.width == part.size; });
  }

  // V = Q V.
  void advance() {
    apply_matrix();
    std::swap(vectors_, products_);
  }

  void cholesky_qr() {
    project(vectors_);
    invert_cholesky_factors(
        {memory_.squares_[0], memory_.squares_[1], memory_.widths_, leading_, memory_.overlaps_},
        std::ssize(parts_), blas_.stream());
    rotate(vectors_);
  }

  bool orthonormalise() {
    for (int pass = 0; pass < max_polishing_passes; ++pass) {
      cholesky_qr();
      const auto overlaps = download(memory_.overlaps_, std::ssize(parts_), blas_.stream());
      if (std::ranges::all_of(overlaps, [](double overlap) { return overlap < small_overlap; }))
        return true;
    }
    return false;
  }

  // Rayleigh-Ritz: V becomes the best eigenvectors that it spans. V^T Q V is positive semidefinite,
  // so its SVD is its eigendecomposition.
  bool extract_pairs() {
    apply_matrix();
    project(products_);
    const svd::Shape shape{std::ssize(parts_), leading_, leading_};
    batched_svd<double>(
        {.shape = shape,
         .a = svd::column_major<const double>(memory_.squares_[0], leading_, leading_),
         .sizes = memory_.widths_,
         .s = memory_.values_,
         .v = svd::column_major(memory_.squares_[1], leading_, leading_),
         .sweeps = memory_.sweeps_},
        {.keeps_tiny_values = false}, memory_.svd_scratch_, blas_.stream());
    rotate(vectors_);
    rotate(products_);
    for (const Part& part : parts_) {
      launch(residual_kernel, {part.width, threads}, blas_.stream(), vectors_ + part.panel,
             products_ + part.panel, memory_.values_ + part.list, part.size,
             memory_.residuals_ + part.list);
    }
    return std::ranges::min(download(memory_.sweeps_, shape.batch, blas_.stream())) >= 0;
  }

  std::vector<Eigenpairs> pairs() const {
    std::vector<Eigenpairs> found;
    for (const Part& part : parts_) {
      found.push_back({download(memory_.values_ + part.list, part.width, blas_.stream()),
                       vectors_ + part.panel, part.size});
      for (double& value : found.back().values) value -= shift_;
    }
    return found;
  }

  // How many more products the slowest of the kept vectors should need: 0 once all have converged.
  double products_needed(const std::vector<Eigenpairs>& found, int64_t kept,
                         double tolerance) const {
    const Leg counts = share_out(found, kept);
    double largest = 0;
    double cut = HUGE_VAL;
    for (std::size_t at = 0; at < found.size(); ++at) {
      largest = std::max(largest, found[at].values.front());
      if (counts[at] > 0) cut = std::min(cut, found[at].values[counts[at] - 1]);
    }
    double needed = 0;
    for (std::size_t at = 0; at < found.size(); ++at) {
      const std::vector<double>& values = found[at].values;
      // A value grows as it converges, so each sector's first one below the cut must stay there.
      const int64_t count = std::min(counts[at] + 1, parts_[at].width);
      const auto residuals = download(memory_.residuals_ + parts_[at].list, count, blas_.stream());
      for (int64_t j = 0; j < count; ++j) {
        const double allowed = tolerance * largest + std::max(0.0, cut - values[j]);
        if (residuals[j] <= allowed) continue;
        const double gain = (values[j] + shift_) / (values.back() + shift_);
        needed = std::max({needed, 1.0, std::log(residuals[j] / allowed) / std::log(gain)});
      }
    }
    return needed;
  }

 private:
  struct Part : Sector {
    int64_t width;
    int64_t panel;  // Where its vectors start.
    int64_t list;   // Where its values start. Its small matrix starts `leading_` times as far on.
  };

  void apply_matrix() const {
    for (const Part& part : parts_) {
      blas_.multiply<double>({part.size, part.width, part.size}, {part.matrix, part.size},
                             {vectors_ + part.panel, part.size},
                             {products_ + part.panel, part.size});
    }
  }

  // V^T times the panel, into the first small matrix.
  void project(const double* panel) const {
    for (const Part& part : parts_) {
      blas_.multiply<double>(
          {part.width, part.width, part.size}, {vectors_ + part.panel, part.size, 0, true},
          {panel + part.panel, part.size}, {memory_.squares_[0] + part.list * leading_, leading_});
    }
  }

  // Multiplies the panel by the second small matrix.
  void rotate(double*& panel) {
    for (const Part& part : parts_) {
      blas_.multiply<double>({part.size, part.width, part.width}, {panel + part.panel, part.size},
                             {memory_.squares_[1] + part.list * leading_, leading_},
                             {spare_ + part.panel, part.size});
    }
    std::swap(panel, spare_);
  }

  const SubspaceSolver& memory_;
  const Blas& blas_;
  int leading_;
  double shift_;
  std::vector<Part> parts_;
  double* vectors_;
  double* products_;
  double* spare_;
};

SubspaceSolver::SubspaceSolver(const trg::Schedule& schedule, int sectors, Arena& arena)
    : sectors_(sectors) {
  int64_t panel = 0;
  int64_t widest = 0;
  int64_t svd_bytes = 0;
  for (int move = 0; move < schedule.moves(); ++move) {
    const trg::Shape shape = schedule.after(move);
    const int64_t width = width_for(shape.pairs(), schedule.kept(shape), sectors);
    if (width > max_cholesky_width) continue;
    panel = std::max(panel, shape.pairs() * width);
    widest = std::max(widest, width);
    for (int batch = 1; batch <= sectors; ++batch) {
      const auto side = static_cast<int>(width);
      svd_bytes = std::max(svd_bytes, svd_scratch_bytes<double>({batch, side, side}));
    }
  }
  for (double*& start : panels_) start = arena.take<double>(panel);
  for (double*& start : squares_) start = arena.take<double>(sectors * widest * widest);
  values_ = arena.take<double>(sectors * widest);
  residuals_ = arena.take<double>(sectors * widest);
  overlaps_ = arena.take<double>(sectors);
  widths_ = arena.take<std::int32_t>(2 * sectors);
  sweeps_ = arena.take<std::int32_t>(sectors);
  svd_scratch_ = arena.take<char>(svd_bytes);
}

std::optional<std::vector<Eigenpairs>> SubspaceSolver::solve(const Blas& blas,
                                                             const std::vector<Sector>& sectors,
                                                             double trace, int64_t kept,
                                                             double tolerance) const {
  int64_t size = 0;
  for (const Sector& sector : sectors) size += sector.size;
  const int64_t widest = width_for(size, kept, sectors_);
  if (widest > max_cholesky_width) return std::nullopt;

  // Away from a critical point Q has a low rank. The shift keeps Q V at full rank all the same.
  Iteration iteration(*this, blas, sectors, kept, static_cast<int>(widest), 4 * epsilon * trace);
  int products = iteration.spans_everything() ? 0 : first_round_products;
  for (int made = 0; made < max_products; made += products) {
    for (int product = 0; product < products; ++product) {
      iteration.advance();
      iteration.cholesky_qr();
    }
    if (!iteration.orthonormalise() || !iteration.extract_pairs()) break;
    std::vector<Eigenpairs> found = iteration.pairs();
    const double needed = iteration.products_needed(found, kept, tolerance);
    if (needed == 0) return found;
    products = static_cast<int>(std::min(needed + 1, max_products / 4.0));
  }
  return std::nullopt;
}

}  // namespace reprise::gpu::trg_kernels
