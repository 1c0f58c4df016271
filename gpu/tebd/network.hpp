// Real tensors on the device, whose axes are named by letters. Contractions follow the strides, so
// nothing is ever transposed.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reprise::gpu::tebd_kernels {

struct Axis {
  char name;
  std::int64_t size;
  std::int64_t stride = 0;
};

// Copies, parts and renamed tensors share their elements. All work goes to the stream.
class Tensor {
 public:
  // In C order, from the stream's pool of memory. Without `values` it is uninitialised.
  Tensor(std::vector<Axis> axes, cudaStream_t stream, std::span<const double> values = {});

  // Those that have these names, in their order.
  std::vector<Axis> axes(std::string_view names) const;
  std::string names() const;
  std::int64_t size(std::string_view names) const;
  double* data() const { return data_; }

  Tensor renamed(std::string_view from, std::string_view to) const;
  Tensor part(char axis, std::int64_t first, std::int64_t count) const;
  // With its first axes, which are these and are whole, as one.
  Tensor merged(std::string_view names, char into) const;

  // This becomes factor a b, summed over the axes that the two share, plus `own` times itself.
  void assign_product(const Tensor& a, const Tensor& b, double factor = 1, double own = 0) const;
  // The same as a new tensor, with the other axes of a and then those of b.
  friend Tensor product(const Tensor& a, const Tensor& b, double factor);
  friend Tensor operator*(const Tensor& a, const Tensor& b) { return product(a, b, 1); }

 private:
  std::vector<Axis> axes_;
  cudaStream_t stream_;
  std::shared_ptr<void> memory_;
  double* data_;
};

}  // namespace reprise::gpu::tebd_kernels
