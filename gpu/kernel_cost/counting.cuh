// What an instrumented kernel calls. Its threads branch and touch memory as the original's do, and
// count by comparing their conditions and addresses across the warp. Compiled at run time.
#pragma once

using Word = unsigned long long;

template <class T>
__device__ T as(Word bits) {
  T value;
  memcpy(&value, &bits, sizeof(T));
  return value;
}

template <class T>
__device__ Word word(T value) {
  return static_cast<Word>(value);
}
__device__ inline Word word(float value) {
  return __float_as_uint(value);
}
__device__ inline Word word(double value) {
  return __double_as_longlong(value);
}

struct Tally {
  unsigned active = 0;  // The lanes that are with this one.
  int leaving = 0;      // The block that this lane is on its way out of.
  int lane = 0;
  Word sectors = 0;
  Word conflicts = 0;
  Word divergences = 0;
  Word steps = 0;
  Word* counts = nullptr;

  __device__ explicit Tally(Word* all_counts) {
    const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const Word block = (Word{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    lane = thread % 32;
    const unsigned in_warp = threads - (thread - lane);
    active = in_warp >= 32 ? ~0U : (1U << in_warp) - 1;
    counts = all_counts + 4 * (block * ((threads + 31) / 32) + thread / 32);
  }

  __device__ int rank_in(unsigned lanes) const { return __popc(lanes & ((1U << lane) - 1)); }

  // The first active lane counts for all.
  __device__ void add(Word& counter, int amount) const {
    if (rank_in(active) == 0) counter += amount;
  }

  __device__ bool branch(bool condition, bool counted) {
    const unsigned ayes = __ballot_sync(active, condition);
    add(divergences, counted && ayes != 0 && ayes != active);
    active &= condition ? ayes : ~ayes;
    return condition;
  }

  // The GPU need not bring lanes together after a branch. The model does, so they wait here.
  __device__ void rejoin(unsigned entered) { active = __ballot_sync(entered, leaving == 0); }

  // How many lanes before this one take part and have its key.
  __device__ int rank_by(Word key, bool takes_part) const {
    return rank_in(__match_any_sync(active, key) & __ballot_sync(active, takes_part));
  }
  __device__ int distinct(Word key, bool takes_part) const {
    const int rank = rank_by(key, takes_part);
    return __popc(__ballot_sync(active, takes_part && rank == 0));
  }

  __device__ void access(Word address, int bytes) {
    __syncwarp(active);
    const void* pointer = reinterpret_cast<const void*>(address);
    const bool global = __isGlobal(pointer);
    const bool shared = __isShared(pointer);
    int touched = 0;
    int ways = 0;
    if (__any_sync(active, global)) touched = distinct(address / 32, global);
    if (__any_sync(active, shared)) {
      // A bank serves its distinct words in turn, so a phase takes as many turns as it has ranks.
      const Word phase = bytes <= 4 ? 0 : lane * bytes / 128;
      const bool own_word = rank_by(address / 4 * 4 + phase, shared) == 0 && shared;
      const int turn = rank_by(address / 4 % 32 * 4 + phase, own_word);
      ways = distinct(turn * 4 + phase, own_word);
      add(conflicts, ways - distinct(phase, shared));
    }
    add(sectors, touched);
    add(steps, max(touched + ways, 1));
  }

  __device__ void report() const {
    if (sectors != 0) atomicAdd(counts, sectors);
    if (conflicts != 0) atomicAdd(counts + 1, conflicts);
    if (divergences != 0) atomicAdd(counts + 2, divergences);
    if (steps != 0) atomicAdd(counts + 3, steps);
  }
};

// The simulator's shared memory starts as zeros.
__device__ inline void clear_shared(char* memory, int bytes) {
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (int i = thread; i < bytes; i += blockDim.x * blockDim.y * blockDim.z) memory[i] = 0;
  __syncthreads();
}
