// The update of wide bonds, and of bonds in Sz blocks. For a group of a layer's bonds:
//   1. C = G B_i B_(i+1).
//   2. C's blocks are found from its zeros. Without Method::blocks it is one block.
//   3. The host sorts the blocks by size, and each size is one batch of decompositions.
//   4. Each bond's values are merged and cut, and its two tensors written.
// The products ignore the blocks, as the decompositions should take far longer.
#include <bit>
#include <climits>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "gpu/support/warp.cuh"
#include "gpu/tebd/solver.hpp"
#include "gpu/tebd/wide.cuh"

namespace reprise::gpu::tebd_kernels {
namespace {

// Blocks up to this size share a batch. Above it, those between two powers of two do.
constexpr int smallest_batch_side = 16;
// Up to this size the tuned SVD is as fast as cuSOLVER's way through A^H A.
constexpr int widest_without_gram = 256;

enum class Routine { tuned_svd, gram, vendor_svd };

// A bond's rows and columns are counted here in the order of their blocks. Each column has one of
// these, which is empty unless a block starts there.
struct Outline {
  std::uint16_t first_row;
  std::uint16_t rows;
  std::uint16_t columns;
  std::uint16_t suits_gram;
};

struct Block {
  int bond;  // In the group.
  int first_column;
  Outline outline;
};

// Blocks that are decomposed together, each padded to side x side.
struct Batch {
  const Block* blocks;
  std::int64_t count;
  int side;
  Routine routine;

  constexpr Extent extent() const { return {side, side}; }
  constexpr std::int64_t offset(std::int64_t matrix) const { return matrix * side * side; }
};

template <class T>
struct BlockSpace {
  using Host = typename Decompositions<T>::Host;

  BlockSpace(const tebd::ChainShape& shape, Arena& arena)
      : side(shape.d * shape.chi),
        lines(bonds_in_group(shape) * side),
        joined(arena.take<T>(lines * side)),
        gated(arena.take<T>(lines * side)),
        row_labels(arena.take<int>(lines)),
        column_labels(arena.take<int>(lines)),
        row_order(arena.take<int>(lines)),
        column_order(arena.take<int>(lines)),
        outlines(arena.take<Outline>(lines)),
        values(arena.take<double>(lines)),
        sorted(arena.take<double>(lines)),
        sources(arena.take<int>(lines)),
        inverse_norms(arena.take<double>(lines / side)),
        blocks(arena.take<Block>(lines)),
        a(arena.take<T>(lines * side)),
        v(arena.take<T>(lines * side)),
        s(arena.take<double>(lines * smallest_batch_side)),
        sizes(arena.take<std::int32_t>(2 * lines)),
        outcomes(arena.take<std::int32_t>(lines)),
        svd_bytes(bytes_for_svd(std::min(side, svd::max_short_side))),
        svd_scratch(arena.take<char>(svd_bytes)) {}

  // How many matrices of this size fit in `a`.
  std::int64_t room_for(int n) const { return lines * side / n / n; }
  std::int64_t bytes_for_svd(int n) const { return svd_scratch_bytes<Host>({room_for(n), n, n}); }

  // Element `i` of a bond's part of an array with `side` for each bond, or else its row `i`.
  __device__ std::int64_t line(std::int64_t bond, int i = 0) const { return bond * side + i; }
  __device__ T* row(T* matrices, std::int64_t bond, int i) const {
    return matrices + line(bond, i) * side;
  }
  // The rows of V^H take the place of B_i B_(i+1): a block's start at its first column.
  __device__ T* vector(std::int64_t bond, int i) const { return row(joined, bond, i); }

  int side;
  std::int64_t lines;
  T* joined;
  T* gated;
  int* row_labels;  // The least column of its block.
  int* column_labels;
  int* row_order;
  int* column_order;
  Outline* outlines;
  double* values;  // Of each vector, or NaN if its decomposition failed.
  double* sorted;
  int* sources;  // The vector of each sorted value.
  double* inverse_norms;
  Block* blocks;

  // Of one batch.
  T* a;  // Row-major, which cuSOLVER takes for A^T.
  T* v;  // Column-major: V from the tuned SVD, and its conjugate from cuSOLVER.
  double* s;
  std::int32_t* sizes;
  std::int32_t* outcomes;
  std::int64_t svd_bytes;
  void* svd_scratch;
};

template <class T>
__global__ void __launch_bounds__(threads)
    join_sites_kernel(tebd::Chain<T> chain, Group group, T* joined) {
  const Tile tile(two_sites_of(chain.shape));
  const Bond<T> bond = group.bond(chain, tile.matrix);
  const int right = bond.columns / bond.d;
  T* out = joined + tile.matrix * bond.side * bond.side;
  tile.product(
      {bond.rows, bond.columns}, chain.dim(bond.set, bond.site + 1), Fastest::summed,
      [&](int row, int b) { return bond.first[row * bond.chi + b]; }, Fastest::kept,
      [&](int b, int tc) {
        return bond.second[b * bond.side + tc / right * bond.chi + tc % right];
      },
      [&](int row, int tc, T sum) { out[row * bond.side + tc] = sum; });
}

template <class T>
__global__ void __launch_bounds__(threads)
    gate_kernel(tebd::Chain<T> chain, const T* gates, Group group, BlockSpace<T> space) {
  const Tile tile(two_sites_of(chain.shape));
  const Bond<T> bond = group.bond(chain, tile.matrix);
  const int d = bond.d;
  const int right = bond.columns / d;
  const bool keeps_sz = chain.shape.method == tebd::Method::blocks;
  const T* gate = gates + chain.shape.term_offset(bond.set, bond.site);
  tile.for_each({bond.rows, bond.columns}, [&](int row, int column) {
    const T* entries = gate + (row % d * d + column / right) * d * d;
    T sum{};
    for (int s = 0; s < d; ++s) {
      const T* from = space.row(space.joined, tile.matrix, row / d * d + s) + column % right;
      for (int t = 0; t < d; ++t) {
        // The gate's rounding would join the blocks.
        if (!keeps_sz || s + t == row % d + column / right)
          sum = multiply_add(entries[s * d + t], from[t * right], sum);
      }
    }
    space.row(space.gated, tile.matrix, row)[column] = sum;
  });
}

// Gives each row and column the least column that entries other than zero connect it with. A block
// without zeros takes one round, and another to see that. A row of zeros keeps INT_MAX.
template <class T>
__device__ void spread_labels(const T* c, const Bond<T>& bond, int* of_rows, int* of_columns) {
  const auto connects = [&](int row, int column) {
    return squared(c[row * bond.side + column]) != 0;
  };
  for (bool has_changed = true; has_changed;) {
    for (int row = warp_index(); row < bond.rows; row += threads / warp_size) {
      int least = INT_MAX;
      for (int column = lane_index(); column < bond.columns; column += warp_size)
        least = min(least, connects(row, column) ? of_columns[column] : INT_MAX);
      for (int mask = warp_size / 2; mask > 0; mask /= 2) least = min(least, exchange(least, mask));
      if (lane_index() == 0) of_rows[row] = least;
    }
    __syncthreads();
    bool fell = false;
    for (int column = threadIdx.x; column < bond.columns; column += threads) {
      int least = of_columns[column];
      for (int row = 0; row < bond.rows; ++row)
        least = min(least, connects(row, column) ? of_rows[row] : INT_MAX);
      fell |= least != of_columns[column];
      of_columns[column] = least;
    }
    has_changed = __syncthreads_or(fell) != 0;
  }
}

// Where a key at `index` stands after a stable sort of `count` keys. That is quadratic, but a
// decomposition is cubic.
struct Standing {
  template <class Key, class KeyAt>
  __device__ Standing(Key key, int index, int count, const KeyAt& key_at) {
    for (int i = 0; i < count; ++i) {
      const Key other = key_at(i);
      place += other < key || (other == key && i < index) ? 1 : 0;
      equals += other == key ? 1 : 0;
    }
  }

  int place = 0;
  int equals = 0;
};

template <class T>
__global__ void __launch_bounds__(threads)
    outline_kernel(tebd::Chain<T> chain, Group group, BlockSpace<T> space) {
  const Bond<T> bond = group.bond(chain, blockIdx.x);
  const std::int64_t own = space.line(blockIdx.x);
  int* of_rows = space.row_labels + own;
  int* of_columns = space.column_labels + own;
  const bool keeps_sz = chain.shape.method == tebd::Method::blocks;
  for (int i = threadIdx.x; i < bond.side; i += threads) {
    of_rows[i] = 0;
    of_columns[i] = keeps_sz ? i : 0;
    space.outlines[own + i] = {};
    space.values[own + i] = 0;
  }
  __syncthreads();
  if (keeps_sz) spread_labels(space.row(space.gated, blockIdx.x, 0), bond, of_rows, of_columns);

  const auto row_label = [&](int i) { return of_rows[i]; };
  for (int i = threadIdx.x; i < bond.rows; i += threads)
    space.row_order[own + Standing(of_rows[i], i, bond.rows, row_label).place] = i;
  for (int i = threadIdx.x; i < bond.columns; i += threads) {
    const Standing columns(of_columns[i], i, bond.columns, [&](int j) { return of_columns[j]; });
    space.column_order[own + columns.place] = i;
    if (of_columns[i] != i) continue;
    const Standing rows(i, 0, bond.rows, row_label);
    space.outlines[own + columns.place] = {
        static_cast<std::uint16_t>(rows.place), static_cast<std::uint16_t>(rows.equals),
        static_cast<std::uint16_t>(columns.equals), chain.suits_gram(bond.set, bond.site + 1)};
  }
}

// A = the block of theta = L_i C.
template <class T>
__global__ void __launch_bounds__(threads)
    gather_kernel(tebd::Chain<T> chain, Group group, Batch batch, BlockSpace<T> space) {
  const Tile tile(batch.extent());
  const Block block = batch.blocks[tile.matrix];
  const Bond<T> bond = group.bond(chain, block.bond);
  const double* weights = chain.values(bond.set, bond.site);
  tile.for_each(batch.extent(), [&](int i, int j) {
    T value{};
    if (i < block.outline.rows && j < block.outline.columns) {
      const int row = space.row_order[space.line(block.bond, block.outline.first_row + i)];
      const int column = space.column_order[space.line(block.bond, block.first_column + j)];
      value = space.row(space.gated, block.bond, row)[column] * weights[row / bond.d];
    }
    space.a[batch.offset(tile.matrix) + i * batch.side + j] = value;
    if (i > 0 || j > 0) return;
    space.sizes[2 * tile.matrix] = block.outline.rows;
    space.sizes[2 * tile.matrix + 1] = block.outline.columns;
  });
}

// Row-major -A^H A, whose eigenvalues ascend as the singular values descend.
template <class T>
__global__ void __launch_bounds__(threads) gram_matrix_kernel(Batch batch, BlockSpace<T> space) {
  const Tile tile(batch.extent());
  const T* a = space.a + batch.offset(tile.matrix);
  T* gram = space.v + batch.offset(tile.matrix);
  tile.product(
      batch.extent(), batch.blocks[tile.matrix].outline.rows, Fastest::kept,
      [&](int i, int k) { return conjugate(a[k * batch.side + i]); }, Fastest::kept,
      [&](int k, int j) { return a[k * batch.side + j]; },
      [&](int i, int j, T sum) { gram[i * batch.side + j] = -sum; });
}

template <class T>
__global__ void __launch_bounds__(threads) scatter_kernel(Batch batch, BlockSpace<T> space) {
  const Tile tile(batch.extent());
  const Block block = batch.blocks[tile.matrix];
  const int rows = block.outline.rows;
  const int columns = block.outline.columns;
  const bool is_tuned = batch.routine == Routine::tuned_svd;
  tile.for_each({min(rows, columns), columns}, [&](int k, int j) {
    const T element = space.v[batch.offset(tile.matrix) + k * batch.side + j];
    const int column = space.column_order[space.line(block.bond, block.first_column + j)];
    space.vector(block.bond, block.first_column + k)[column] =
        is_tuned ? conjugate(element) : element;
    if (j > 0) return;
    double value = space.s[tile.matrix * batch.side + k];
    if (batch.routine == Routine::gram) value = value > 0 ? 0 : sqrt(-value);
    const int outcome = space.outcomes[tile.matrix];
    space.values[space.line(block.bond, block.first_column + k)] =
        (is_tuned ? outcome > 0 : outcome == 0) ? value : NAN;
  });
}

// A cut between equal values keeps whole vectors of some blocks, so Sz stays definite.
template <class T>
__global__ void __launch_bounds__(threads)
    merge_kernel(tebd::Chain<T> chain, Group group, BlockSpace<T> space) {
  const Bond<T> bond = group.bond(chain, blockIdx.x);
  const std::int64_t own = space.line(blockIdx.x);
  const double* values = space.values + own;
  const double least = chain.suits_gram(bond.set, bond.site + 1) ? tebd::gram_cutoff : 0;
  const auto key_at = [&](int i) { return isnan(values[i]) ? 0 : -values[i]; };
  bool has_failed = false;
  for (int i = threadIdx.x; i < bond.columns; i += threads) {
    const int place = Standing(key_at(i), i, bond.columns, key_at).place;
    space.sorted[own + place] = -key_at(i);
    space.sources[own + place] = i;
    has_failed |= isnan(values[i]);
  }
  const bool solved = __syncthreads_or(has_failed) == 0;

  const Cut cut(space.sorted + own, bond.columns, bond.chi, fmax(chain.shape.cutoff, least));
  const std::int64_t middle = chain.cut(bond.set, bond.site + 1);
  cut.record(space.sorted + own, solved, bond.chi, chain.values(bond.set, bond.site + 1),
             chain.losses[middle]);
  if (threadIdx.x != 0) return;
  chain.dims[middle] = cut.kept;
  space.inverse_norms[blockIdx.x] = cut.inverse_norm;
}

// B_i = C V / nu and B_(i+1) = V^H. Both are tiled as d chi x chi.
template <class T>
__global__ void __launch_bounds__(threads)
    split_sites_kernel(tebd::Chain<T> chain, Group group, BlockSpace<T> space) {
  const Extent whole{space.side, chain.shape.chi};
  const Tile tile(whole);
  const Bond<T> bond = group.bond(chain, tile.matrix);
  const int d = bond.d;
  const int kept = chain.dim(bond.set, bond.site + 1);
  const int right = bond.columns / d;
  const auto vector = [&](int j) {
    return space.vector(tile.matrix, space.sources[space.line(tile.matrix, j)]);
  };
  tile.for_each(whole, [&](int row, int c) {
    bond.second[row * bond.chi + c] =
        row / d < kept && c < right ? vector(row / d)[row % d * right + c] : T{};
    if (row >= bond.rows || c >= kept) bond.first[row * bond.chi + c] = T{};
  });
  const double inverse_norm = space.inverse_norms[tile.matrix];
  tile.product(
      {bond.rows, kept}, bond.columns, Fastest::summed,
      [&](int row, int k) { return space.row(space.gated, tile.matrix, row)[k]; }, Fastest::summed,
      [&](int k, int j) { return conjugate(vector(j)[k]); },
      [&](int row, int j, T sum) { bond.first[row * bond.chi + j] = sum * inverse_norm; });
}

template <class T>
class BlockUpdate {
 public:
  BlockUpdate(const tebd::Chain<T>& chain, Arena arena, cudaStream_t stream)
      : chain_(chain), space_(chain.shape, arena), stream_(stream) {}

  void update(const T* gates, Group group) {
    join_sites(chain_, group, space_.joined, stream_);
    launch(gate_kernel<T>, Tile::grid(group.count, two_sites_of(chain_.shape)), stream_, chain_,
           gates, group, space_);
    launch(outline_kernel<T>, {group.count, threads}, stream_, chain_, group, space_);
    check(cudaMemsetAsync(space_.joined, 0, group.count * space_.side * space_.side * sizeof(T),
                          stream_));
    for (const auto& [kind, blocks] : blocks_by_kind(group))
      decompose_all(group, blocks, kind.second);
    launch(merge_kernel<T>, {group.count, threads}, stream_, chain_, group, space_);
    launch(split_sites_kernel<T>, Tile::grid(group.count, Extent{space_.side, chain_.shape.chi}),
           stream_, chain_, group, space_);
  }

 private:
  using Host = typename BlockSpace<T>::Host;

  static int side_of(const Block& block) {
    return std::max(block.outline.rows, block.outline.columns);
  }

  auto blocks_by_kind(Group group) const {
    std::vector<Outline> outlines(group.count * space_.side);
    check(cudaMemcpyAsync(outlines.data(), space_.outlines, std::span(outlines).size_bytes(),
                          cudaMemcpyDeviceToHost, stream_));
    check(cudaStreamSynchronize(stream_));
    std::map<std::pair<unsigned, Routine>, std::vector<Block>> kinds;
    for (int line = 0; line < std::ssize(outlines); ++line) {
      if (outlines[line].rows == 0) continue;
      const Block block{line / space_.side, line % space_.side, outlines[line]};
      const int side = side_of(block);
      Routine routine = side > svd::max_short_side ? Routine::vendor_svd : Routine::tuned_svd;
      if (side > widest_without_gram && block.outline.suits_gram != 0) routine = Routine::gram;
      kinds[{std::bit_ceil<unsigned>(std::max(side, smallest_batch_side)), routine}].push_back(
          block);
    }
    return kinds;
  }

  // In as few batches as the memory allows.
  void decompose_all(Group group, std::span<const Block> blocks, Routine routine) {
    // From pageable memory, the copy has read its source when it returns.
    check(cudaMemcpyAsync(space_.blocks, blocks.data(), blocks.size_bytes(), cudaMemcpyHostToDevice,
                          stream_));
    const int side = side_of(std::ranges::max(blocks, {}, side_of));
    std::int64_t most = std::min(std::ssize(blocks), space_.room_for(side));
    while (routine == Routine::tuned_svd &&
           svd_scratch_bytes<Host>({most, side, side}) > space_.svd_bytes) {
      if (most == 1) throw std::logic_error("the SVD of a block has no room");
      most = ceil_div(most, 2);
    }
    for (std::int64_t first = 0; first < std::ssize(blocks); first += most) {
      const Batch batch{space_.blocks + first, std::min(most, std::ssize(blocks) - first), side,
                        routine};
      const Grid grid = Tile::grid(batch.count, batch.extent());
      launch(gather_kernel<T>, grid, stream_, chain_, group, batch, space_);
      if (routine == Routine::gram) launch(gram_matrix_kernel<T>, grid, stream_, batch, space_);
      routine == Routine::tuned_svd ? by_tuned_svd(batch) : by_cusolver(batch);
      launch(scatter_kernel<T>, grid, stream_, batch, space_);
    }
  }

  void by_tuned_svd(const Batch& batch) const {
    const int n = batch.side;
    decompose<Host>({.shape = {batch.count, n, n},
                     .a = svd::row_major(reinterpret_cast<const Host*>(space_.a), n, n),
                     .sizes = space_.sizes,
                     .s = space_.s,
                     .v = svd::column_major(reinterpret_cast<Host*>(space_.v), n, n),
                     .sweeps = space_.outcomes},
                    {.cutoff = chain_.shape.cutoff / 100}, {}, space_.svd_scratch, stream_);
  }

  void by_cusolver(const Batch& batch) {
    if (!solver_) solver_.emplace(stream_);
    const bool by_gram = batch.routine == Routine::gram;
    const Squares squares{batch.count,     batch.side,
                          is_complex_v<T>, by_gram ? space_.v : space_.a,
                          space_.s,        space_.outcomes};
    by_gram ? solver_->eigenpairs(squares) : solver_->left_singular_pairs(squares, space_.v);
  }

  tebd::Chain<T> chain_;
  BlockSpace<T> space_;
  cudaStream_t stream_;
  std::optional<Solver> solver_;
};

}  // namespace

template <class T>
void join_sites(const tebd::Chain<T>& chain, Group group, T* joined, cudaStream_t stream) {
  launch(join_sites_kernel<T>, Tile::grid(group.count, two_sites_of(chain.shape)), stream, chain,
         group, joined);
}

template <class T>
std::int64_t block_scratch_bytes(const tebd::ChainShape& shape) {
  Arena arena;
  const BlockSpace<T> counted(shape, arena);
  return arena.used();
}

template <class T>
void update_in_blocks(const tebd::Chain<T>& chain, const T* gates, int parity, void* scratch,
                      cudaStream_t stream) {
  BlockUpdate<T> update(chain, Arena(scratch), stream);
  for_each_group(chain.shape, parity, [&](Group group) { update.update(gates, group); });
}

#define REPRISE_INSTANTIATE(T)                                                                 \
  template void join_sites(const tebd::Chain<T>&, Group, std::add_pointer_t<T>, cudaStream_t); \
  template std::int64_t block_scratch_bytes<T>(const tebd::ChainShape&);                       \
  template void update_in_blocks(const tebd::Chain<T>&, const T*, int, void*, cudaStream_t);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(Complex<double>)

}  // namespace reprise::gpu::tebd_kernels
