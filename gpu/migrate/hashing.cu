#include <stdexcept>
#include <utility>

#include "gpu/migrate/hashing.hpp"
#include "gpu/migrate/sha256.cuh"
#include "gpu/support/kernel.cuh"

namespace reprise::gpu {
namespace {

using namespace migrate_kernels;
using migrate::Digest;
using migrate::Header;
using migrate::Messages;
using migrate::Prefix;

constexpr int threads = 128;

Grid grid_for(int64_t count) {
  return {ceil_div(count, threads), threads};
}

// In a tree's level, a last message of one digest has no partner, and moves up as it is.
template <bool Tuned>
__global__ void __launch_bounds__(threads)
    hash_each(Messages messages, Prefix prefix, bool is_level, Words* digests, uint32_t one) {
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i >= messages.count) return;
  const uint8_t* message = messages.bytes + i * messages.length;
  const int64_t length = min(messages.length, messages.total - i * messages.length);
  digests[i] = is_level && length == sizeof(Words) ? *reinterpret_cast<const Words*>(message)
                                                   : hash<Tuned>(message, length, prefix, one);
}

template <bool Tuned>
__global__ void __launch_bounds__(threads)
    check_links(const Header* headers, int64_t count, uint8_t* linked,
                unsigned long long* first_bad, uint32_t one) {
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i >= count) return;
  Words before{};
  if (i > 0)
    before = hash<Tuned>(reinterpret_cast<const uint8_t*>(headers + i - 1), sizeof(Header),
                         Prefix::none, one);
  const auto* claimed = reinterpret_cast<const uint32_t*>(&headers[i].previous);
  bool good = headers[i].height == static_cast<std::uint64_t>(i);
#pragma unroll
  for (int word = 0; word < 8; ++word) good &= claimed[word] == before.at[word];
  linked[i] = good;
  if (!good) atomicMin(first_bad, static_cast<unsigned long long>(i));
}

void hash_all(const Messages& messages, Prefix prefix, bool is_level, Digest* digests,
              HashDesign design, cudaStream_t stream) {
  launch(design == HashDesign::tuned ? hash_each<true> : hash_each<false>, grid_for(messages.count),
         stream, messages, prefix, is_level, reinterpret_cast<Words*>(digests), 1U);
}

}  // namespace

void sha256(const Messages& messages, std::span<Digest> digests, Prefix prefix, HashDesign design,
            cudaStream_t stream) {
  if (std::ssize(digests) != messages.count)
    throw std::invalid_argument("digests needs an element for each message");
  hash_all(messages, prefix, false, digests.data(), design, stream);
}

std::int64_t merkle_root_scratch_bytes(std::int64_t leaves) {
  return (ceil_div(leaves, 2) + ceil_div(leaves, 4)) * sizeof(Digest);
}

void merkle_root(std::span<const Digest> leaves, Digest* root, HashDesign design, void* scratch,
                 cudaStream_t stream) {
  if (leaves.empty()) return hash_all({.count = 1}, Prefix::none, false, root, design, stream);
  auto* level = static_cast<Digest*>(scratch);
  Digest* spare = level + ceil_div(std::ssize(leaves), 2);
  do {
    const auto pairs = Messages::cut(
        {reinterpret_cast<const uint8_t*>(leaves.data()), leaves.size_bytes()}, 2 * sizeof(Digest));
    hash_all(pairs, Prefix::node, true, pairs.count == 1 ? root : level, design, stream);
    leaves = std::span(level, pairs.count);
    std::swap(level, spare);
  } while (leaves.size() > 1);
}

void verify_chain(std::span<const Header> headers, std::span<std::uint8_t> linked,
                  std::int64_t* first_bad, HashDesign design, cudaStream_t stream) {
  if (linked.size() != headers.size())
    throw std::invalid_argument("linked needs an element for each header");
  const std::int64_t count = std::ssize(headers);
  // All bits set is -1, and also the largest unsigned number.
  check(cudaMemsetAsync(first_bad, 0xff, sizeof *first_bad, stream));
  launch(design == HashDesign::tuned ? check_links<true> : check_links<false>, grid_for(count),
         stream, headers.data(), count, linked.data(),
         reinterpret_cast<unsigned long long*>(first_bad), 1U);
}

}  // namespace reprise::gpu
