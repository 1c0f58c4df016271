#include "tools/scan/chunks.hpp"

#include <algorithm>
#include <future>

#include "reference/support/threads.hpp"

namespace reprise::harness::motif_adapter {

void each_chunk(const Path& path, std::uint8_t* room,
                const std::function<void(const Chunk&)>& visit) {
  FastaReader reader(path);
  bool has_ended = false;
  const auto read_after = [&, count = thread_count()](const motif::Fragment& last) {
    const Threads threads(count);
    std::uint8_t* bases = last.bases == room ? room + Chunk::room / 2 : room;
    const std::int64_t kept = std::min(last.size, Chunk::overlap);
    std::copy_n(last.bases + last.size - kept, kept, bases);
    const std::int64_t fresh = reader.read({bases + kept, Chunk::fresh_bases});
    const std::int64_t read = last.first + last.size + fresh;
    has_ended = fresh < Chunk::fresh_bases;
    std::vector<FastaRecord>& records = reader.records;
    records.erase(records.begin(),
                  std::ranges::upper_bound(records, last.end, {}, &FastaRecord::start) - 1);
    return Chunk{{bases, read - fresh - kept, kept + fresh, last.end,
                  has_ended ? read : read - motif::max_width},
                 records};
  };
  Chunk chunk = read_after({});
  while (!has_ended) {
    auto next = std::async(std::launch::async, read_after, chunk.fragment);
    visit(chunk);
    chunk = next.get();
  }
  visit(chunk);
}

}  // namespace reprise::harness::motif_adapter
