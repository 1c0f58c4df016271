// A contraction is a product of matrices, whose rows, columns and summed index each stand for some
// axes. One launch tabulates where those lie in the tensors, and a second multiplies.
#include <algorithm>
#include <stdexcept>

#include "gpu/support/pooled.hpp"
#include "gpu/tebd/network.hpp"
#include "gpu/tebd/tiles.cuh"

namespace reprise::gpu::tebd_kernels {
namespace {

constexpr int max_axes = 8;

// In each of the two tensors that have an index.
struct Offsets {
  std::int64_t first;
  std::int64_t second;
};

// Some axes as one index, with the last of them running fastest.
struct Index {
  Index(const std::string& names, const Tensor& first, const Tensor& second) {
    if (names.size() > max_axes || first.size(names) != second.size(names) ||
        first.size(names) > std::numeric_limits<int>::max() / 2)
      throw std::logic_error("the axes " + names + " cannot be contracted");
    count = static_cast<int>(first.size(names));
    const std::vector<Axis> others = second.axes(names);
    for (const Axis& axis : first.axes(names)) {
      sizes[axes] = static_cast<int>(axis.size);
      strides[axes] = {axis.stride, others[axes].stride};
      ++axes;
    }
  }

  __device__ void tabulate(int position) const {
    if (position >= count) return;
    Offsets sum{};
    for (int axis = axes - 1, rest = position; axis >= 0; rest /= sizes[axis--]) {
      sum.first += rest % sizes[axis] * strides[axis].first;
      sum.second += rest % sizes[axis] * strides[axis].second;
    }
    offsets[position] = sum;
  }

  int count;
  int axes = 0;
  int sizes[max_axes] = {};
  Offsets strides[max_axes] = {};
  Offsets* offsets = nullptr;
};

// C = factor A B + own C
struct Contraction {
  Index rows;     // Of A and C.
  Index columns;  // Of B and C.
  Index summed;   // Of A and B.
  const double* a;
  const double* b;
  double* c;
  Fastest in_a;
  Fastest in_b;
  double factor;
  double own;

  constexpr Extent extent() const { return {rows.count, columns.count}; }
};

__global__ void __launch_bounds__(threads)
    tabulate_kernel(const __grid_constant__ Contraction job) {
  const int position = blockIdx.x * threads + threadIdx.x;
  job.rows.tabulate(position);
  job.columns.tabulate(position);
  job.summed.tabulate(position);
}

__global__ void __launch_bounds__(threads)
    contract_kernel(const __grid_constant__ Contraction job) {
  const Offsets* rows = job.rows.offsets;
  const Offsets* columns = job.columns.offsets;
  const Offsets* summed = job.summed.offsets;
  Tile(job.extent())
      .product(
          job.extent(), job.summed.count, job.in_a,
          [&](int i, int k) { return job.a[rows[i].first + summed[k].first]; }, job.in_b,
          [&](int k, int j) { return job.b[summed[k].second + columns[j].first]; },
          [&](int i, int j, double sum) {
            double& c = job.c[rows[i].second + columns[j].second];
            c = job.factor * sum + (job.own == 0 ? 0 : job.own * c);
          });
}

// Those of `names` that are in `others`, or those that are not.
std::string chosen(std::string names, const std::string& others, bool are_shared) {
  std::erase_if(names,
                [&](char name) { return (others.find(name) != std::string::npos) != are_shared; });
  return names;
}

Fastest fastest_in(const Tensor& tensor, const std::string& summed) {
  return summed.find(tensor.names().back()) == std::string::npos ? Fastest::kept : Fastest::summed;
}

}  // namespace

Tensor::Tensor(std::vector<Axis> axes, cudaStream_t stream, std::span<const double> values)
    : axes_(std::move(axes)), stream_(stream) {
  std::int64_t count = 1;
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
    axis->stride = count;
    count *= axis->size;
  }
  memory_ = make_pooled(std::max<std::int64_t>(count, 1) * sizeof(double), stream);
  data_ = static_cast<double*>(memory_.get());
  if (values.empty()) return;
  // From pageable memory, the copy has read its source when it returns.
  check(cudaMemcpyAsync(data_, values.data(), values.size_bytes(), cudaMemcpyHostToDevice, stream));
}

std::vector<Axis> Tensor::axes(std::string_view names) const {
  std::vector<Axis> found;
  for (const char name : names) found.push_back(axes_.at(this->names().find(name)));
  return found;
}

std::string Tensor::names() const {
  std::string all;
  for (const Axis& axis : axes_) all += axis.name;
  return all;
}

std::int64_t Tensor::size(std::string_view names) const {
  std::int64_t count = 1;
  for (const Axis& axis : axes(names)) count *= axis.size;
  return count;
}

Tensor Tensor::renamed(std::string_view from, std::string_view to) const {
  Tensor other = *this;
  for (Axis& axis : other.axes_) {
    if (const std::size_t at = from.find(axis.name); at != std::string_view::npos)
      axis.name = to[at];
  }
  return other;
}

Tensor Tensor::part(char axis, std::int64_t first, std::int64_t count) const {
  Tensor other = *this;
  Axis& own = other.axes_.at(names().find(axis));
  own.size = count;
  other.data_ += first * own.stride;
  return other;
}

Tensor Tensor::merged(std::string_view names, char into) const {
  Tensor other = *this;
  other.axes_.erase(other.axes_.begin(), other.axes_.begin() + std::ssize(names) - 1);
  other.axes_.front() = {into, size(names), other.axes_.front().stride};
  return other;
}

void Tensor::assign_product(const Tensor& a, const Tensor& b, double factor, double own) const {
  const std::string shared = chosen(a.names(), b.names(), true);
  Contraction job{Index(chosen(a.names(), shared, false), a, *this),
                  Index(chosen(b.names(), shared, false), b, *this),
                  Index(shared, a, b),
                  a.data_,
                  b.data_,
                  data_,
                  fastest_in(a, shared),
                  fastest_in(b, shared),
                  factor,
                  own};
  const std::int64_t entries = std::int64_t{job.rows.count} + job.columns.count + job.summed.count;
  const Pooled tables = make_pooled(entries * sizeof(Offsets), stream_);
  job.rows.offsets = static_cast<Offsets*>(tables.get());
  job.columns.offsets = job.rows.offsets + job.rows.count;
  job.summed.offsets = job.columns.offsets + job.columns.count;
  const int longest = std::max(std::max(job.rows.count, job.columns.count), job.summed.count);
  launch(tabulate_kernel, Grid{ceil_div(longest, threads), threads}, stream_, job);
  launch(contract_kernel, Tile::grid(1, job.extent()), stream_, job);
}

Tensor product(const Tensor& a, const Tensor& b, double factor) {
  std::vector<Axis> axes = a.axes(chosen(a.names(), b.names(), false));
  for (const Axis& axis : b.axes(chosen(b.names(), a.names(), false))) axes.push_back(axis);
  Tensor result(std::move(axes), a.stream_);
  result.assign_product(a, b, factor);
  return result;
}

}  // namespace reprise::gpu::tebd_kernels
