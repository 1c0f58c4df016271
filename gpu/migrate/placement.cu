#include <climits>
#include <stdexcept>

#include "gpu/migrate/placement.hpp"
#include "gpu/support/kernel.cuh"

namespace reprise::gpu {
namespace {

using migrate::Client;
using migrate::Node;
using migrate::Policy;

constexpr int threads = 256;
// Each node that is read from shared memory serves so many clients.
constexpr int clients_per_thread = 4;
// The score has distance^2 / 1024, which is a shift as the square is never negative.
constexpr int nearness_shift = 10;

// What depends on the node alone is worked out once. A stale node reaches nobody.
struct alignas(16) Offer {
  int x, y, reach, merit, gpu, memory;
};

__global__ void __launch_bounds__(threads)
    choose(const Node* nodes, int node_count, const Client* clients, std::int64_t client_count,
           Policy policy, std::int32_t* chosen) {
  __shared__ Offer offers[threads];
  const std::int64_t first = std::int64_t{blockIdx.x} * threads * clients_per_thread + threadIdx.x;
  Client own[clients_per_thread];
  int best[clients_per_thread];
  int where[clients_per_thread];
#pragma unroll
  for (int c = 0; c < clients_per_thread; ++c) {
    own[c] = clients[min(first + c * threads, client_count - 1)];
    best[c] = INT_MIN;
    where[c] = migrate::nowhere;
  }
  for (int tile = 0; tile < node_count; tile += threads) {
    const int count = min(threads, node_count - tile);
    __syncthreads();
    if (static_cast<int>(threadIdx.x) < count) {
      const Node node = nodes[tile + threadIdx.x];
      offers[threadIdx.x] = {node.x,
                             node.y,
                             node.age > policy.max_age ? -1 : node.range * node.range,
                             policy.gpu * node.free_gpu + policy.memory * node.free_memory +
                                 policy.bandwidth * node.bandwidth,
                             node.free_gpu,
                             node.free_memory};
    }
    __syncthreads();
#pragma unroll 4
    for (int i = 0; i < count; ++i) {
      const Offer offer = offers[i];
#pragma unroll
      for (int c = 0; c < clients_per_thread; ++c) {
        const int dx = offer.x - own[c].x;
        const int dy = offer.y - own[c].y;
        const int apart = dx * dx + dy * dy;
        const int score = offer.merit - policy.nearness * (apart >> nearness_shift);
        if ((apart <= offer.reach) & (offer.gpu >= own[c].gpu) & (offer.memory >= own[c].memory) &
            (score > best[c])) {
          best[c] = score;
          where[c] = tile + i;
        }
      }
    }
  }
#pragma unroll
  for (int c = 0; c < clients_per_thread; ++c) {
    if (first + c * threads < client_count) chosen[first + c * threads] = where[c];
  }
}

}  // namespace

void destinations(std::span<const Node> nodes, std::span<const Client> clients,
                  std::span<std::int32_t> chosen, const Policy& policy, cudaStream_t stream) {
  if (chosen.size() != clients.size())
    throw std::invalid_argument("chosen needs an element for each client");
  if (nodes.size() > INT_MAX) throw std::invalid_argument("a node's number must fit 32 bits");
  const std::int64_t client_count = std::ssize(clients);
  launch(choose, {ceil_div(client_count, threads * clients_per_thread), threads}, stream,
         nodes.data(), static_cast<int>(nodes.size()), clients.data(), client_count, policy,
         chosen.data());
}

}  // namespace reprise::gpu
