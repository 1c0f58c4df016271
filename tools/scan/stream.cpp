// One thread reads ahead and one writes behind. All cores share the reading, the scan unless the
// GPU does it, and the making of text.
#include "tools/scan/stream.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>

#include "harness/core/support/host.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/workloads/motif/hit_writer.hpp"
#include "reference/motif/background.hpp"
#include "reference/motif/simd.hpp"
#include "reference/support/threads.hpp"
#include "tools/scan/chunks.hpp"
#include "tools/scan/on_gpu.hpp"
#include "tools/scan/ordered_text.hpp"

namespace reprise::harness::motif_adapter {
namespace {

using namespace motif;
using std::int64_t;

constexpr double seconds_between_reports = 5;

// Is given each batch of hits on some thread, and may make text of it.
using Take = std::function<void(fmt::memory_buffer&, const HitBatch&)>;

struct ChunkScanner {
  std::shared_ptr<std::uint8_t> room;  // For each_chunk.
  std::function<void(const Chunk&, OrderedText&, const Take&)> scan;
};

std::shared_ptr<std::uint8_t> plain_room() {
  const auto bases = std::make_shared<Unwritten<std::uint8_t>>(Chunk::room);
  return {bases, bases->data()};
}

// The window starts of a part. A random window reaches t bits with a probability of at most 2^-t,
// and one in a repeat may be a hit of many patterns.
int64_t part_length(const Model& model) {
  double hits_per_start = 0;
  for (const Pattern& pattern : model.patterns)
    hits_per_start += std::clamp(std::exp2(-pattern.threshold), 1.0 / 64, 1.0);
  return static_cast<int64_t>(0x1p18 / std::max(hits_per_start, 1.0));
}

ChunkScanner on_all_cores(const Model& model, int seed_length) {
  return {plain_room(),
          [scanner = reference::SimdMotifScanner(model, seed_length), length = part_length(model)](
              const Chunk& chunk, OrderedText& text, const Take& take) {
            const Fragment& whole = chunk.fragment;
            text.add((whole.end - whole.begin + length - 1) / length, [&](int64_t i, auto& out) {
              const int64_t begin = whole.begin + i * length;
              scanner.scan(
                  whole.part(begin, std::min(begin + length, whole.end)),
                  [&](auto keys, auto scores) { take(out, {keys, scores, chunk.records, whole}); });
            });
          }};
}

ChunkScanner on_the_gpu(const Model& model, int seed_length, int64_t fragment) {
  return {pinned_bytes(Chunk::room), [scan = gpu_scan(model, Filter(model, seed_length), fragment)](
                                         const Chunk& chunk, OrderedText& text, const Take& take) {
            scan(chunk.fragment, [&](auto keys, auto scores) {
              constexpr int64_t size = HitBatch::usual_size;
              const HitBatch all{keys, scores, chunk.records, chunk.fragment};
              text.add((std::ssize(keys) + size - 1) / size, [&](int64_t i, auto& out) {
                take(out, all.part(i * size, std::min((i + 1) * size, std::ssize(keys))));
              });
            });
          }};
}

Model make_model(const Params& params, const Matrices& matrices, const BackgroundSource& source) {
  const Threads all(usable_cores());
  if (source.stated) return params.model_of(matrices, *source.stated);
  WordCounter counter(source.order);
  each_chunk(params.sequences.value(), plain_room().get(),
             [&](const Chunk& chunk) { counter.count(chunk.fragment.starts()); });
  return params.model_of(matrices, counter.background(source.strands));
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

// Calls `visit` for each chunk, and returns the number of bases.
int64_t pass_over(const Path& path, std::uint8_t* room, const char* doing,
                  const std::function<void(const Chunk&)>& visit) {
  int64_t bases = 0;
  Stopwatch since_report;
  each_chunk(path, room, [&](const Chunk& chunk) {
    visit(chunk);
    const Fragment& done = chunk.fragment;
    const auto begins_here = [&](const FastaRecord& record) {
      return record.start >= done.begin && record.start < done.end;
    };
    bases += done.end - done.begin - std::ranges::count_if(chunk.records, begins_here);
    if (since_report.seconds() < seconds_between_reports) return;
    fmt::print(stderr, "{} bases {}\n", bases, doing);
    since_report = {};
  });
  return bases;
}

}  // namespace

StreamTotals stream_hits(Params& params, const Listing& listing,
                         const std::function<bool()>& select_gpu, const Append& append) {
  const Threads all(usable_cores());
  const Path path = params.sequences.value();
  const Matrices matrices = params.chosen_matrices(0);
  const BackgroundSource source = params.background_source(matrices);
  // CUDA takes about as long to start as a genome's background does to learn.
  auto making =
      std::async(std::launch::async, [&] { return make_model(params, matrices, source); });
  const bool on_gpu = select_gpu();
  const Model model = making.get();
  warn(params.warnings_of(model, matrices));

  open_input(path);
  const int seed_length = params.seed_length_for(model, stored_bytes(path));
  const ChunkScanner scanner =
      on_gpu ? on_the_gpu(model, seed_length, params.fragment_for(Chunk::fresh_bases))
             : on_all_cores(model, seed_length);
  OrderedText text(append, std::max(16, 4 * thread_count()));

  const bool is_tsv = listing.format == HitFormat::tsv;
  std::optional<Significance> significance;
  if (is_tsv || params.q_value) significance.emplace(model, params.strands);
  if (params.q_value || (is_tsv && listing.has_q_values)) {
    pass_over(path, scanner.room.get(), "counted for q-values", [&](const Chunk& chunk) {
      significance->count_windows(chunk.fragment);
      scanner.scan(chunk, text, [&](fmt::memory_buffer& /*out*/, const HitBatch& hits) {
        significance->count_hits(hits.keys, hits.scores);
      });
    });
    significance->rank();
    warn(params.warnings_of(*significance, matrices));
  }

  const HitWriter writer{listing.format, matrices, significance ? &*significance : nullptr,
                         params.q_value};
  std::atomic<int64_t> lines = 0;
  text.add(1, [&](int64_t /*part*/, auto& out) { out.append(hit_heading(listing.format)); });
  const int64_t bases = pass_over(path, scanner.room.get(), "scanned", [&](const Chunk& chunk) {
    scanner.scan(chunk, text, [&](fmt::memory_buffer& out, const HitBatch& hits) {
      lines += writer.append(out, hits);
    });
  });
  text.finish();
  return {bases, lines};
}

}  // namespace reprise::harness::motif_adapter
