// The simple update. An SVD of each site stands in for its QR, with Q = U and R = diag(s) V^T, so
// that one batched routine does all the factoring. Every tensor is taken at its padded size.
#include <algorithm>

#include "gpu/tebd/common.cuh"

namespace reprise::gpu {
namespace tebd_kernels {
namespace {

struct SquareSpace {
  SquareSpace(const tebd::SquareShape& shape, SvdChoice choice, Arena& arena)
      : sites({shape.sets * shape.sites(), shape.chi * shape.chi * shape.chi, shape.chi * shape.d},
              arena),
        bonds({shape.sets * shape.sites() / 2, sites.shape.values() * shape.d,
               sites.shape.values() * shape.d},
              arena),
        scratch(
            arena.take<char>(std::max(sites.scratch_bytes(choice), bonds.scratch_bytes(choice)))) {}

  Decompositions<double> sites;  // Two for each bond. Rows are the outer legs, columns k d + s.
  Decompositions<double> bonds;  // Rows are i d + s and columns j d + t.
  void* scratch;
};

// One end of a bond: end 2 b is the left or upper site of bond b, and 2 b + 1 the other.
class End {
 public:
  __device__ End(const tebd::Square& square, int layer, std::int64_t end) : square_(square) {
    const tebd::SquareShape& shape = square.shape;
    const int count = shape.bonds_in_layer(layer);
    const bool across = layer < 2;
    const int lines = across ? shape.ly : shape.lx;
    const int bond = end / 2 % count;
    const int along = layer % 2 + 2 * (bond / lines) + end % 2;
    set = end / 2 / count;
    site = across ? bond % lines * shape.lx + along : along * shape.lx + bond % lines;
    leg = (across ? tebd::right : tebd::down) - end % 2;
  }

  struct Element {
    int row;
    int k;  // Along the bond.
    int s;
    double outer_weight;
  };

  // Calls body(value, element) for each element of the site's tensor.
  template <class Body>
  __device__ void for_each(const Body& body) const {
    const int chi = square_.shape.chi;
    for (int n = threadIdx.x; n < square_.shape.tensor_size(); n += threads) {
      Element element{0, 0, n, 1};
      for (int other = tebd::down; other >= tebd::left; --other, element.s /= chi) {
        const int index = element.s % chi;
        if (other == leg) {
          element.k = index;
        } else {
          element.row = element.row * chi + index;
          element.outer_weight *= square_.weights_on(set, site, other)[index];
        }
      }
      body(square_.tensor(set, site)[n], element);
    }
  }

  std::int64_t set;
  int site;
  int leg;

 private:
  const tebd::Square& square_;
};

__global__ void __launch_bounds__(threads)
    weigh_kernel(tebd::Square square, int layer, SquareSpace space) {
  End(square, layer, blockIdx.x).for_each([&](double value, const End::Element& at) {
    space.sites.a(blockIdx.x, at.row, at.k * square.shape.d + at.s) = value * at.outer_weight;
  });
}

// theta = G R_a w R_b
__global__ void __launch_bounds__(threads)
    join_kernel(tebd::Square square, const double* gates, int layer, SquareSpace space) {
  const int d = square.shape.d;
  const int side = space.bonds.shape.rows;
  const std::int64_t first = 2 * std::int64_t{blockIdx.x};
  const End end(square, layer, first);
  const double* weights = square.weights_on(end.set, end.site, end.leg);
  for (int n = threadIdx.x; n < side * side; n += threads) {
    const int i = n / side / d;
    const int j = n % side / d;
    const double* gate = gates + ((3 * end.set * d + n / side % d) * d + n % d) * d * d;
    double sum = 0;
    for (int st = 0; st < d * d; ++st) {
      for (int k = 0; k < square.shape.chi; ++k) {
        sum += gate[st] * weights[k] * space.sites.v(first, k * d + st / d, i) *
               space.sites.v(first + 1, k * d + st % d, j);
      }
    }
    space.bonds.a(blockIdx.x, n / side, n % side) =
        sum * space.sites.values(first)[i] * space.sites.values(first + 1)[j];
  }
}

// Each site becomes Q U or Q V, with its outer weights divided out.
__global__ void __launch_bounds__(threads)
    split_kernel(tebd::Square square, int layer, SquareSpace space) {
  const tebd::SquareShape& shape = square.shape;
  const End end(square, layer, blockIdx.x);
  const std::int64_t bond = blockIdx.x / 2;
  const bool is_first = blockIdx.x % 2 == 0;
  const double* s = space.bonds.values(bond);
  const Cut cut(s, space.bonds.shape.rows, shape.chi, shape.cutoff);
  if (is_first) {
    const bool solved = space.bonds.sweeps[bond] > 0 && space.sites.sweeps[2 * bond] > 0 &&
                        space.sites.sweeps[2 * bond + 1] > 0;
    cut.record(s, solved, shape.chi, square.weights_on(end.set, end.site, end.leg),
               square.losses[square.bond(end.set, end.site, end.leg)]);
  }
  const svd::Matrices<double> factor = is_first ? space.bonds.u : space.bonds.v;
  end.for_each([&](double& value, const End::Element& at) {
    value = 0;
    if (at.k >= cut.kept || at.outer_weight == 0) return;
    double sum = 0;
    for (int i = 0; i < space.sites.shape.values(); ++i) {
      sum += space.sites.u(blockIdx.x, at.row, i) * factor(bond, i * shape.d + at.s, at.k);
    }
    value = sum / at.outer_weight;
  });
}

}  // namespace
}  // namespace tebd_kernels

std::int64_t square_scratch_bytes(const tebd::SquareShape& shape, SvdChoice choice) {
  Arena arena;
  const tebd_kernels::SquareSpace counted(shape, choice, arena);
  return arena.used();
}

void update_layer(const tebd::Square& square, const double* gates, int layer, SvdChoice choice,
                  void* scratch, cudaStream_t stream) {
  using namespace tebd_kernels;
  Arena arena(scratch);
  const SquareSpace space(square.shape, choice, arena);
  const std::int64_t bonds = square.shape.sets * square.shape.bonds_in_layer(layer);
  launch(weigh_kernel, {2 * bonds, threads}, stream, square, layer, space);
  decompose(space.sites.first(2 * bonds), {}, choice, space.scratch, stream);
  launch(join_kernel, {bonds, threads}, stream, square, gates, layer, space);
  decompose(space.bonds.first(bonds), {}, choice, space.scratch, stream);
  launch(split_kernel, {2 * bonds, threads}, stream, square, layer, space);
}

}  // namespace reprise::gpu
