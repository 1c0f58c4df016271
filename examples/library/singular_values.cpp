// Prints the singular values of a 2 x 2 matrix, from the GPU: 6.7082 and 2.23607.
#include <iostream>

#include "gpu/svd/svd.hpp"

int main() try {
  using namespace reprise;
  const gpu::DeviceBuffer<double> a(std::vector{3.0, 0.0, 4.0, 5.0});
  const gpu::DeviceBuffer<double> s(2);
  const gpu::DeviceBuffer<std::int32_t> sweeps(1);
  gpu::svd<double>({.shape = {.batch = 1, .rows = 2, .columns = 2},
                    .a = svd::row_major<const double>(a.data(), 2, 2),
                    .s = s.data(),
                    .sweeps = sweeps.data()});
  for (const double value : s.download()) std::cout << value << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
