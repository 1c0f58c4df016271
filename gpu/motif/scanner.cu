#include <cub/device/device_radix_sort.cuh>

#include <algorithm>
#include <bit>
#include <cmath>

#include "gpu/motif/kernels.cuh"
#include "gpu/motif/scanner.hpp"
#include "gpu/support/kernel.cuh"
#include "gpu/support/resources.hpp"

namespace reprise::gpu {
namespace {

using namespace motif_kernels;
using std::int64_t;

constexpr int64_t least_capacity = 1 << 12;
// A piece with more candidates is cut up.
constexpr int64_t most_capacity = 1 << 23;
constexpr int rescoring_threads = 256;

class DeviceTables {
 public:
  DeviceTables(const Model& model, const Filter& filter) {
    tables = {.order = model.background.order,
              .patterns = static_cast<int>(model.patterns.size()),
              .seed_length = filter.seed_length,
              .pattern_list = upload<Pattern>(model.patterns),
              .log_theta = upload<double>(model.log_theta),
              .log_p = upload<double>(model.background.log_p),
              .rules = upload<Filter::Rule>(filter.rules),
              .costs = upload<uint4>(filter.costs),
              .surprises = upload<std::int32_t>(filter.surprises),
              .lists = upload<std::uint32_t>(filter.lists),
              .candidates = upload<std::uint16_t>(filter.candidates)};
  }

  Tables tables;

 private:
  template <class Read, class Vector>
  const Read* upload(const Vector& values) {
    return reinterpret_cast<const Read*>(
        buffers_.emplace_back(std::as_bytes(std::span(values))).data());
  }

  std::vector<DeviceBuffer<std::byte>> buffers_;
};

// Room for what a piece is likely to pass, as one that overflows is scanned again. A random window
// reaches t bits with a probability of at most 2^-t, and few users ask for a p-value over 2^-12.
int64_t likely_capacity(const Model& model, int64_t bases) {
  double share = 0;
  for (const Pattern& pattern : model.patterns)
    share += std::exp2(-std::max(pattern.threshold, 12.0));
  return static_cast<int64_t>(
      std::clamp<double>(share * static_cast<double>(bases), least_capacity, most_capacity));
}

// Hits reach the host a slice at a time, as pinning memory takes far longer than filling it.
class Slices {
 public:
  void deliver(const Key* keys, const double* scores, int64_t hits, cudaStream_t stream,
               const MotifScanner::Sink& sink) {
    if (size_ < std::min(hits, most_hits)) {
      size_ = std::min(2 * hits + least_capacity, most_hits);
      keys_ = make_pinned<Key>(size_);
      scores_ = make_pinned<double>(size_);
    }
    for (int64_t first = 0; first < hits; first += size_) {
      const int64_t count = std::min(size_, hits - first);
      check(cudaMemcpyAsync(keys_.get(), keys + first, count * sizeof(Key), cudaMemcpyDeviceToHost,
                            stream));
      check(cudaMemcpyAsync(scores_.get(), scores + first, count * sizeof(double),
                            cudaMemcpyDeviceToHost, stream));
      check(cudaStreamSynchronize(stream));
      sink(std::span(keys_.get(), count), std::span(scores_.get(), count));
    }
  }

 private:
  static constexpr int64_t most_hits = 1 << 18;

  int64_t size_ = 0;
  Pinned<Key> keys_;
  Pinned<double> scores_;
};

// A stream, and the buffers of the piece that is on it.
class Lane {
 public:
  Lane(const Tables& tables, int64_t capacity, Slices& slices) : tables_(tables), slices_(slices) {
    reserve(capacity);
  }

  void start(Fragment piece, bool is_on_host) {
    if (is_on_host) {
      if (bases_.size() < piece.size) bases_ = DeviceBuffer<std::uint8_t>(piece.size + max_order);
      check(cudaMemcpyAsync(bases_.data(), piece.bases, piece.size, cudaMemcpyHostToDevice,
                            stream_.get()));
      piece.bases = bases_.data();
    }
    piece_ = piece;
    queue_search(piece);
  }

  void finish(const MotifScanner::Sink& sink) { collect(piece_, sink); }

 private:
  void reserve(int64_t capacity) {
    passed_ = DeviceBuffer<Key>(capacity);
    keys_ = DeviceBuffer<Key>(capacity);
    scores_ = DeviceBuffer<double>(2 * capacity);
  }

  void queue_search(const Fragment& piece) {
    cudaStream_t stream = stream_.get();
    const List passed{passed_.data(), counts_.data(), passed_.size()};
    const List hits{keys_.data(), counts_.data() + 1, keys_.size()};
    check(cudaMemsetAsync(counts_.data(), 0, 2 * sizeof(Count), stream));
    const Grid tiles{ceil_div(piece.end - piece.begin + max_width, Tile::owned), Tile::threads};
    launch(tables_.seed_length > 0 ? filter_by_seeds : filter_every_window, tiles, stream, tables_,
           piece, passed);
    launch(rescore,
           {std::min(wave_, ceil_div(passed.capacity, rescoring_threads)), rescoring_threads},
           stream, tables_, piece, passed, hits, scores_.data());
    check(cudaMemcpyAsync(host_counts_.get(), counts_.data(), 2 * sizeof(Count),
                          cudaMemcpyDeviceToHost, stream));
  }

  void collect(const Fragment& piece, const MotifScanner::Sink& sink) {
    check(cudaStreamSynchronize(stream_.get()));
    const auto passed = static_cast<int64_t>(host_counts_.get()[0]);
    if (passed <= passed_.size())
      return deliver(static_cast<int64_t>(host_counts_.get()[1]), piece, sink);

    const int64_t parts = ceil_div(passed, most_capacity);
    const int64_t capacity = std::min(passed + passed / 4, most_capacity);
    if (capacity > passed_.size()) reserve(capacity);
    const int64_t length = ceil_div(piece.end - piece.begin, parts == 1 ? 1 : 2 * parts);
    for (int64_t begin = piece.begin; begin < piece.end; begin += length) {
      const Fragment part = piece.part(begin, std::min(begin + length, piece.end));
      queue_search(part);
      collect(part, sink);
    }
  }

  void deliver(int64_t hits, const Fragment& piece, const MotifScanner::Sink& sink) {
    if (hits == 0) return;
    cudaStream_t stream = stream_.get();
    cub::DoubleBuffer<Key> keys(keys_.data(), passed_.data());
    cub::DoubleBuffer<double> scores(scores_.data(), scores_.data() + keys_.size());
    const auto bits = static_cast<int>(std::bit_width(key_of(piece.end, 0)));
    std::size_t bytes = 0;
    check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, scores, hits, 0, bits, stream));
    if (sorting_.size() < static_cast<int64_t>(bytes)) sorting_ = DeviceBuffer<char>(2 * bytes);
    check(cub::DeviceRadixSort::SortPairs(sorting_.data(), bytes, keys, scores, hits, 0, bits,
                                          stream));
    slices_.deliver(keys.Current(), scores.Current(), hits, stream, sink);
  }

  using Count = unsigned long long;

  Tables tables_;
  Slices& slices_;
  int64_t wave_ = blocks_per_wave(rescoring_threads);
  Stream stream_ = make_stream();
  Fragment piece_;
  DeviceBuffer<std::uint8_t> bases_;
  DeviceBuffer<Count> counts_{2};  // Of the candidates and of the hits.
  DeviceBuffer<Key> passed_, keys_;
  DeviceBuffer<double> scores_;
  DeviceBuffer<char> sorting_;
  Pinned<Count> host_counts_ = make_pinned<Count>(2);
};

}  // namespace

struct MotifScanner::State {
  DeviceTables on_device;
  int64_t piece_bases;
  Slices slices;
  std::vector<Lane> lanes;
};

MotifScanner::MotifScanner(const Model& model, const Filter& filter, Fragmentation fragmentation)
    : state_(std::make_unique<State>(State{{model, filter}, fragmentation.bases})) {
  if (fragmentation.bases < 1 || fragmentation.streams < 1)
    throw std::invalid_argument("a scan needs a stream, and a base in each piece");
  const int64_t capacity = likely_capacity(model, fragmentation.bases);
  for (int i = 0; i < fragmentation.streams; ++i)
    state_->lanes.emplace_back(state_->on_device.tables, capacity, state_->slices);
}

MotifScanner::~MotifScanner() = default;

void MotifScanner::scan(const Fragment& fragment, const Sink& sink) {
  cudaPointerAttributes memory{};
  check(cudaPointerGetAttributes(&memory, fragment.bases));
  auto& [tables, length, slices, lanes] = *state_;
  const int64_t pieces = ceil_div(fragment.end - fragment.begin, length);
  const int64_t ahead = std::ssize(lanes) - 1;
  for (int64_t piece = 0; piece < pieces + ahead; ++piece) {
    const int64_t begin = fragment.begin + piece * length;
    if (piece < pieces) {
      lanes[piece % lanes.size()].start(
          fragment.part(begin, std::min(begin + length, fragment.end)),
          memory.type != cudaMemoryTypeDevice);
    }
    if (piece >= ahead) lanes[(piece - ahead) % lanes.size()].finish(sink);
  }
}

}  // namespace reprise::gpu
