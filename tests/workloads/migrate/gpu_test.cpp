#include "tests/support/gpu_test.hpp"

#include <random>

#include "gpu/migrate/hashing.hpp"
#include "gpu/migrate/placement.hpp"
#include "gpu/support/resources.hpp"
#include "reference/migrate/placement.hpp"
#include "reference/migrate/sha256.hpp"

namespace reprise {
namespace {

using GpuMigrate = test::GpuTest;
using GpuMigrateLarge = test::GpuTest;
using namespace migrate;
using gpu::DeviceBuffer;

constexpr std::array designs{gpu::HashDesign::tuned, gpu::HashDesign::plain};

template <class T>
std::span<T> all_of(const DeviceBuffer<T>& buffer) {
  return std::span(buffer.data(), buffer.size());
}

TEST_F(GpuMigrate, HashesAgreeAtEveryLengthAndAlignment) {
  std::vector<std::uint8_t> bytes(1009);
  std::ranges::generate(
      bytes, [random = std::mt19937(1)]() mutable { return static_cast<std::uint8_t>(random()); });
  const DeviceBuffer<std::uint8_t> data{std::span<const std::uint8_t>(bytes)};
  for (std::int64_t length = 1; length <= 200; ++length) {
    const auto on_host = Messages::cut(bytes, length);
    const DeviceBuffer<Digest> digests(on_host.count);
    for (const Prefix prefix : {Prefix::none, Prefix::leaf, Prefix::node}) {
      std::vector<Digest> expected(on_host.count);
      for (std::int64_t i = 0; i < on_host.count; ++i)
        expected[i] = reference::sha256(on_host, i, prefix);
      for (const auto design : designs) {
        gpu::sha256(Messages::cut(all_of(data), length), all_of(digests), prefix, design, nullptr);
        ASSERT_EQ(digests.download(), expected) << length;
      }
    }
  }
}

TEST_F(GpuMigrate, RootsAgreeForOddTrees) {
  for (const std::int64_t count : {0, 1, 2, 3, 5, 6, 7, 255, 256, 257, 1021}) {
    std::vector<Digest> leaves(count + 1);
    for (std::int64_t i = 0; i < count; ++i) leaves[i + 1] = reference::sha256(leaves[i]);
    const DeviceBuffer<Digest> on_device{std::span<const Digest>(leaves)};
    const DeviceBuffer<char> scratch(gpu::merkle_root_scratch_bytes(count));
    const DeviceBuffer<Digest> root(1);
    gpu::merkle_root(all_of(on_device).first(count), root.data(), designs[0], scratch.data(),
                     nullptr);
    leaves.pop_back();
    EXPECT_EQ(root.download()[0], reference::merkle_root(leaves)) << count;
  }
}

TEST_F(GpuMigrate, AChangeOfAnyByteOfAHeaderBreaksTheChainWhereTheReferenceSays) {
  std::vector<Header> sound(131);
  for (std::size_t i = 1; i < sound.size(); ++i)
    sound[i] = {.height = i,
                .previous = reference::sha256(
                    {reinterpret_cast<const std::uint8_t*>(&sound[i - 1]), sizeof(Header)})};
  const DeviceBuffer<std::uint8_t> linked(std::ssize(sound));
  const DeviceBuffer<std::int64_t> first_bad(1);
  for (std::size_t at = 0; at <= sizeof(Header); ++at) {
    std::vector<Header> headers = sound;
    if (at < sizeof(Header)) reinterpret_cast<std::uint8_t*>(&headers[at % 2 * 127])[at] ^= 1;
    const DeviceBuffer<Header> on_device{std::span<const Header>(headers)};
    gpu::verify_chain(all_of(on_device), all_of(linked), first_bad.data(), designs[0], nullptr);
    std::int64_t expected = 0;
    while (expected < on_device.size() && reference::is_linked(headers, expected)) ++expected;
    EXPECT_EQ(first_bad.download()[0], at < sizeof(Header) ? expected : -1);
  }
}

TEST_F(GpuMigrate, DestinationsAgreeWithTiesAndAtTheLimits) {
  std::mt19937 random(2);
  const auto one_of = [&](std::int32_t most) {
    return std::array{0, most / 2, most}[random() % 3];
  };
  const Policy policy{max_weight, max_weight, max_weight, max_weight, 1};
  for (const auto& [node_count, client_count] :
       {std::pair(1, 1), {255, 1023}, {256, 1024}, {257, 1025}, {1021, 3001}}) {
    std::vector<Node> nodes(node_count);
    std::vector<Client> clients(client_count);
    for (Node& node : nodes)
      node = {one_of(max_coordinate),
              one_of(max_coordinate),
              one_of(max_coordinate),
              one_of(max_amount),
              one_of(max_amount),
              one_of(max_amount),
              one_of(2)};
    std::vector<std::int32_t> expected;
    for (Client& client : clients) {
      client = {one_of(max_coordinate), one_of(max_coordinate), one_of(max_amount),
                one_of(max_amount)};
      expected.push_back(reference::destination(nodes, client, policy));
    }
    const DeviceBuffer<Node> all_nodes{std::span<const Node>(nodes)};
    const DeviceBuffer<Client> all_clients{std::span<const Client>(clients)};
    const DeviceBuffer<std::int32_t> chosen(client_count);
    gpu::destinations(all_of(all_nodes), all_of(all_clients), all_of(chosen), policy, nullptr);
    EXPECT_EQ(chosen.download(), expected);
  }
}

TEST_F(GpuMigrateLarge, LeavesPast2To32BytesAreTheirOwn) {
  constexpr std::int64_t leaf = 1 << 16;
  const DeviceBuffer<std::uint8_t> data((std::int64_t{1} << 32) + leaf + 5);
  gpu::check(cudaMemset(data.data(), 0, data.size()));
  gpu::check(cudaMemset(data.data() + (std::int64_t{1} << 32), 7, leaf + 5));
  const auto messages = Messages::cut(all_of(data), leaf);
  const DeviceBuffer<Digest> digests(messages.count);
  gpu::sha256(messages, all_of(digests), Prefix::leaf, designs[0], nullptr);
  const std::vector<Digest> got = digests.download();
  EXPECT_EQ(got.end()[-2], reference::sha256(std::vector<std::uint8_t>(leaf, 7), Prefix::leaf));
  EXPECT_EQ(got.end()[-1], reference::sha256(std::vector<std::uint8_t>(5, 7), Prefix::leaf));
}

}  // namespace
}  // namespace reprise
