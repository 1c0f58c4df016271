// The published labellings, with a thread for each site.
#include "gpu/cluster/forest.cuh"

namespace reprise::gpu::cluster_kernels {
namespace {

constexpr int threads = 512;

// One thread's site and its bonds.
class Stencil {
 public:
  __device__ Stencil(const Forest& forest, unsigned share) : forest_(forest), block_(share) {
    site = block_.index * threads + threadIdx.x;
    labels = forest.labels_of(block_.chain);
    const Site row = site / forest.lattice.lx;
    at_ = {site % forest.lattice.lx, row % forest.lattice.ly, row / forest.lattice.ly};
  }

  __device__ bool exists() const { return site < forest_.lattice.sites(); }
  __device__ Site* own_part(Site* all) const {
    return all + block_.chain * forest_.lattice.sites();
  }

  // Calls visit(axis, neighbour) for the open bonds to the neighbours below, or above.
  template <int Step, class Visit>
  __device__ void for_open_bonds(const Visit& visit) const {
    const Lattice& lattice = forest_.lattice;
    const std::array<int, 3> sides{lattice.lx, lattice.ly, lattice.lz};
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == lattice.dimensions) break;
      std::array<Site, 3> next = at_;
      const Site last = sides[axis] - 1;
      next[axis] = Step > 0 ? (at_[axis] == last ? 0 : at_[axis] + 1)
                            : (at_[axis] == 0 ? last : at_[axis] - 1);
      const auto [x, y, z] = Step > 0 ? at_ : next;
      const std::uint32_t word =
          forest_.bonds_of(block_.chain, axis)[(z * lattice.ly + y) * lattice.row_words() + x / 32];
      if ((word >> x % 32 & 1) != 0)
        visit(axis, (next[2] * lattice.ly + next[1]) * lattice.lx + next[0]);
    }
  }

  Site site;
  Site* labels;

 private:
  const Forest& forest_;
  Block block_;
  std::array<Site, 3> at_{};
};

template <class... Parameters, class... Arguments>
void for_each_site(void (*kernel)(Forest, unsigned, Parameters...), const Forest& forest,
                   cudaStream_t stream, Arguments... arguments) {
  const std::int64_t share = ceil_div(forest.lattice.sites(), threads);
  launch(kernel, {share * forest.chains, threads}, stream, forest, static_cast<unsigned>(share),
         arguments...);
}

__global__ void point_at_roots(Forest forest, unsigned share) {
  const Stencil self(forest, share);
  if (self.exists()) self.labels[self.site] = root_of(self.labels, self.site);
}

__global__ void point_at_least_below(Forest forest, unsigned share) {
  const Stencil self(forest, share);
  if (!self.exists()) return;
  Site least = self.site;
  self.for_open_bonds<-1>([&](int, Site below) { least = min(least, below); });
  self.labels[self.site] = least;
}

// The slowest axis has the least neighbour, so its bonds are in the forest unless they wrap.
__global__ void join_missed_bonds(Forest forest, unsigned share) {
  const Stencil self(forest, share);
  if (!self.exists()) return;
  self.for_open_bonds<-1>([&](int axis, Site below) {
    if (axis == forest.lattice.dimensions - 1 && below < self.site) return;
    link_roots(self.labels, root_of(self.labels, self.site), root_of(self.labels, below));
  });
}

__global__ void point_at_self(Forest forest, unsigned share, Site* references) {
  const Stencil self(forest, share);
  if (!self.exists()) return;
  self.labels[self.site] = self.site;
  if (references != nullptr) self.own_part(references)[self.site] = self.site;
}

// Without references, a store may lose a race. A later round repairs that.
__global__ void scan_neighbours(Forest forest, unsigned share, Site* references, int* changed) {
  const Stencil self(forest, share);
  if (!self.exists()) return;
  const Site own = self.labels[self.site];
  Site least = own;
  const auto look = [&](int, Site neighbour) { least = min(least, self.labels[neighbour]); };
  self.for_open_bonds<-1>(look);
  self.for_open_bonds<1>(look);
  if (least == own) return;
  if (references != nullptr) {
    atomicMin(self.own_part(references) + own, least);
  } else {
    self.labels[own] = min(self.labels[own], least);
  }
  *changed = 1;
}

__global__ void resolve_references(Forest forest, unsigned share, Site* references) {
  const Stencil self(forest, share);
  if (!self.exists() || self.labels[self.site] != self.site) return;
  self.own_part(references)[self.site] = root_of(self.own_part(references), self.site);
}

__global__ void relabel(Forest forest, unsigned share, Site* references) {
  const Stencil self(forest, share);
  if (self.exists()) self.labels[self.site] = self.own_part(references)[self.labels[self.site]];
}

bool scan_changes_labels(const Forest& forest, Site* references, int* changed,
                         cudaStream_t stream) {
  check(cudaMemsetAsync(changed, 0, sizeof(int), stream));
  for_each_site(scan_neighbours, forest, stream, references, changed);
  int flag = 0;
  check(cudaMemcpyAsync(&flag, changed, sizeof flag, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  return flag != 0;
}

}  // namespace

void flatten(const Forest& forest, cudaStream_t stream) {
  for_each_site(point_at_roots, forest, stream);
}

void grow_by_komura(const Forest& forest, cudaStream_t stream) {
  for_each_site(point_at_least_below, forest, stream);
  flatten(forest, stream);
  for_each_site(join_missed_bonds, forest, stream);
  flatten(forest, stream);
}

void grow_by_kalentev(const Forest& forest, int* changed, cudaStream_t stream) {
  for_each_site(point_at_self, forest, stream, nullptr);
  while (scan_changes_labels(forest, nullptr, changed, stream)) flatten(forest, stream);
}

void grow_by_hawick(const Forest& forest, Site* references, int* changed, cudaStream_t stream) {
  for_each_site(point_at_self, forest, stream, references);
  while (scan_changes_labels(forest, references, changed, stream)) {
    for_each_site(resolve_references, forest, stream, references);
    for_each_site(relabel, forest, stream, references);
  }
}

}  // namespace reprise::gpu::cluster_kernels
