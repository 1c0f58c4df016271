#include "gpu/tebd/varying.hpp"

#include <algorithm>
#include <complex>
#include <vector>

#include "gpu/support/resources.hpp"

namespace reprise::gpu {
namespace {

// A layer's bonds, each as a set of its own with two sites. They are still one batch of the SVD.
template <class T>
class Pairs {
 public:
  Pairs(const tebd::ChainShape& shape, int parity, void* memory)
      : memory_(static_cast<char*>(memory)) {
    const std::int64_t count = shape.sets * shape.bonds_in_layer(parity);
    chain = {{count, 2, shape.d, shape.chi, shape.cutoff},
             take<T>(2 * count * shape.tensor_size()),
             take<double>(3 * count * shape.chi),
             take<std::int32_t>(3 * count),
             take<tebd::Loss>(3 * count)};
    gates = take<T>(3 * count * shape.term_size());
  }

  std::int64_t bytes() const { return used_; }
  void* end() const { return memory_ + used_; }

  tebd::Chain<T> chain;
  T* gates;

 private:
  template <class Element>
  Element* take(std::int64_t count) {
    char* start = memory_ == nullptr ? nullptr : memory_ + used_;
    used_ += (count * static_cast<std::int64_t>(sizeof(Element)) + 255) / 256 * 256;
    return reinterpret_cast<Element*>(start);
  }

  char* memory_;
  std::int64_t used_ = 0;
};

// Where something of a layer's first bond is, and the elements from there to the next bond's and
// to the next set's.
template <class Element>
struct Places {
  Element* first;
  std::int64_t next_bond;
  std::int64_t next_set;
};

// Moves `width` elements for each bond of a layer, in as few calls as there are sets or bonds.
struct Mover {
  template <class From, class To>
  void operator()(Places<From> from, Places<To> to, std::int64_t width) const {
    if (sets > bonds) {
      std::swap(from.next_bond, from.next_set);
      std::swap(to.next_bond, to.next_set);
    }
    for (std::int64_t i = 0; i < std::min(sets, bonds); ++i) {
      check(cudaMemcpy2DAsync(to.first + i * to.next_set, to.next_bond * sizeof(To),
                              from.first + i * from.next_set, from.next_bond * sizeof(To),
                              width * sizeof(To), std::max(sets, bonds), cudaMemcpyDeviceToDevice,
                              stream));
    }
  }

  std::int64_t sets;
  std::int64_t bonds;
  cudaStream_t stream;
};

template <class T>
std::vector<T> queue_download(const T* from, std::int64_t count, cudaStream_t stream) {
  std::vector<T> values(count);
  check(cudaMemcpyAsync(values.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost, stream));
  return values;
}

}  // namespace

template <class T>
std::int64_t varying_scratch_bytes(const tebd::ChainShape& shape, SvdChoice choice) {
  std::int64_t most = chain_scratch_bytes<T>(shape, choice);
  for (const int parity : {0, 1}) {
    const Pairs<T> pairs(shape, parity, nullptr);
    most = std::max(most, pairs.bytes() + chain_scratch_bytes<T>(pairs.chain.shape, choice));
  }
  return most;
}

template <class T>
void update_varying_layer(const tebd::Chain<T>& chain, const T* gates, int parity, SvdChoice choice,
                          void* scratch, cudaStream_t stream) {
  const tebd::ChainShape& shape = chain.shape;
  const Pairs<T> pairs(shape, parity, scratch);
  const std::int64_t bonds = shape.bonds_in_layer(parity);
  const Mover move{shape.sets, bonds, stream};

  const std::int64_t size = shape.tensor_size();
  const Places<T> tensors{chain.tensor(0, parity), 2 * size, shape.sites * size};
  const Places<T> pair_tensors{pairs.chain.tensors, 2 * size, 2 * bonds * size};
  // Of the cut left of a bond (0), through it (1) or right of it (2).
  const auto in_chain = [&]<class Element>(Element* all, int cut, std::int64_t width) {
    return Places<Element>{all + (parity + cut) * width, 2 * width, (shape.sites + 1) * width};
  };
  const auto in_pairs = [&]<class Element>(Element* all, int cut, std::int64_t width) {
    return Places<Element>{all + cut * width, 3 * width, 3 * bonds * width};
  };
  const std::int64_t term = shape.term_size();

  move(Places<const T>{gates + parity * term, 2 * term, (shape.sites - 1) * term},
       in_pairs(pairs.gates, 0, term), term);
  move(tensors, pair_tensors, 2 * size);
  move(in_chain(chain.schmidt, 0, shape.chi), in_pairs(pairs.chain.schmidt, 0, shape.chi),
       shape.chi);
  move(in_chain(chain.dims, 0, 1), in_pairs(pairs.chain.dims, 0, 1), 2);
  move(in_chain(chain.dims, 2, 1), in_pairs(pairs.chain.dims, 2, 1), 1);
  move(in_chain(chain.losses, 1, 1), in_pairs(pairs.chain.losses, 1, 1), 1);

  update_layer(pairs.chain, pairs.gates, 0, choice, pairs.end(), stream);

  move(pair_tensors, tensors, 2 * size);
  move(in_pairs(pairs.chain.schmidt, 1, shape.chi), in_chain(chain.schmidt, 1, shape.chi),
       shape.chi);
  move(in_pairs(pairs.chain.dims, 1, 1), in_chain(chain.dims, 1, 1), 1);
  move(in_pairs(pairs.chain.losses, 1, 1), in_chain(chain.losses, 1, 1), 1);
}

template <class T>
void measure_varying_chain(const tebd::Chain<T>& chain, const T* terms, tebd::Reading* readings,
                           tebd::Spin* spins, void* scratch, cudaStream_t stream) {
  const tebd::ChainShape& shape = chain.shape;
  // All but the energy is independent of the terms.
  measure_chain(chain, terms, readings, spins, scratch, stream);
  const std::int64_t size = shape.term_size();
  const std::int64_t bonds = shape.sites - 1;
  const std::vector<T> h = queue_download(terms, shape.sets * bonds * size, stream);
  // The last site has none.
  const std::vector<T> densities = queue_download(measured_densities<T>(shape, scratch),
                                                  (shape.sets * shape.sites - 1) * size, stream);
  std::vector<tebd::Reading> mended = queue_download(readings, shape.sets, stream);
  check(cudaStreamSynchronize(stream));

  for (std::int64_t set = 0; set < shape.sets; ++set) {
    mended[set].energy = 0;
    for (std::int64_t bond = 0; bond < bonds; ++bond) {
      const T* rho = &densities[(set * shape.sites + bond) * size];
      double sum = 0;
      double trace = 0;
      for (std::int64_t n = 0; n < size; ++n) {
        sum += std::real(std::conj(h[(set * bonds + bond) * size + n]) * rho[n]);
        trace += n % (shape.d * shape.d + 1) == 0 ? std::real(rho[n]) : 0;
      }
      mended[set].energy += sum / trace;
    }
  }
  check(cudaMemcpyAsync(readings, mended.data(), mended.size() * sizeof(tebd::Reading),
                        cudaMemcpyHostToDevice, stream));
  check(cudaStreamSynchronize(stream));
}

#define REPRISE_INSTANTIATE(T)                                                               \
  template std::int64_t varying_scratch_bytes<T>(const tebd::ChainShape&, SvdChoice);        \
  template void update_varying_layer(const tebd::Chain<T>&, const T*, int, SvdChoice, void*, \
                                     cudaStream_t);                                          \
  template void measure_varying_chain(const tebd::Chain<T>&, const T*, tebd::Reading*,       \
                                      tebd::Spin*, void*, cudaStream_t);
REPRISE_INSTANTIATE(double)
REPRISE_INSTANTIATE(std::complex<double>)

}  // namespace reprise::gpu
