#include "gpu/trg/blocks.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "reference/support/splitmix.hpp"

namespace reprise::gpu::trg_kernels {
namespace {

template <class Layout>
std::vector<std::int64_t> sorted_addresses(const Layout& layout) {
  std::vector<std::int64_t> addresses;
  for (const Charges& block : layout.legs.blocks()) {
    const Extents sizes = layout.legs.extents(block);
    const Place place = layout.place(block);
    for (std::int64_t at = 0; at < sizes[0] * sizes[1] * sizes[2] * sizes[3]; ++at) {
      std::int64_t address = place.offset;
      std::int64_t rest = at;
      for (int axis = 0; axis < 4; rest /= sizes[axis++])
        address += rest % sizes[axis] * place.strides[axis];
      addresses.push_back(address);
    }
  }
  std::ranges::sort(addresses);
  return addresses;
}

TEST(TrgBlocks, FillTheirMatricesWithoutGapsOrOverlaps) {
  std::uint64_t draw = 0;
  for (int sectors = 1; sectors <= 5; ++sectors) {
    std::array<Leg, 2> legs{Leg(sectors), Leg(sectors)};
    for (Leg& leg : legs) {
      for (std::int64_t& size : leg) size = static_cast<std::int64_t>(SplitMix(5).bits(draw++) % 4);
      ++leg[0];
    }
    const Legs site = site_legs(legs[0], legs[1]);
    std::vector<std::int64_t> dense = sorted_addresses(DenseLayout{site});
    EXPECT_EQ(std::ranges::adjacent_find(dense), dense.end());
    EXPECT_LT(dense.back(), shape_of(site).count());

    std::iota(dense.begin(), dense.end(), 0);
    std::array<int, 4> order{0, 1, 2, 3};
    do {
      EXPECT_EQ(sorted_addresses(MatrixLayout{site, order}), dense);
    } while (std::ranges::next_permutation(order).found);
  }
}

}  // namespace
}  // namespace reprise::gpu::trg_kernels
