#include "harness/workloads/motif/sequence.hpp"

#include <fmt/format.h>

#include "harness/core/arrays/lent_files.hpp"
#include "reference/motif/background.hpp"
#include "reference/motif/generate.hpp"

namespace reprise::harness::motif_adapter {

using std::int64_t;

Sequence::Sequence(const Params& params, std::uint64_t seed)
    : path_(params.sequences), seed_(seed) {
  if (!path_) {
    for (int64_t i = 0; i < params.peaks.value_or(1); ++i, size_ += params.length + 1)
      records_.push_back({fmt::format("generated_{}", i + 1), size_});
    return;
  }
  FastaReader reader(*path_);
  // A text that is in memory already needs no spool, and is longer than its bases.
  const int64_t room = LentFiles::find(*path_) != nullptr
                           ? static_cast<int64_t>(stored_bytes(*path_))
                           : most_resident;
  const Array start({DType::u8, {room + 1}});
  size_ = reader.read(start.values<std::uint8_t>());
  if (size_ > room) return;
  bases_ = Array::copy_of({{DType::u8, {size_}}, start.data()});
  records_ = std::move(reader.records);
}

std::pair<std::string, ArraySpec> Sequence::spec() const {
  return is_resident() ? input::bases.shaped({size_})
                       : input::digest.shaped({SpooledFasta::digest_size});
}

Array Sequence::load() {
  if (!is_resident()) return Array::copy_of({spec().second, spool_.emplace(*path_).digest.data()});
  if (path_) return *bases_;
  const auto bases = bases_.emplace(spec().second).values<std::uint8_t>();
  motif::generate_bases(seed_, bases);
  for (const FastaRecord& record : records_)
    bases[(record.start + size_ - 1) % size_] = motif::no_base;
  return *bases_;
}

void Sequence::each_piece(int64_t begin, int64_t end,
                          const std::function<void(const motif::Fragment&)>& visit) const {
  constexpr int64_t piece_bases = 1 << 23;
  std::vector<std::uint8_t> buffer;
  for (; begin < end; begin += piece_bases) {
    const int64_t stop = std::min(begin + piece_bases, end);
    if (is_resident()) {
      visit(motif::Fragment{bases_->values<std::uint8_t>().data(), 0, size_}.part(begin, stop));
      continue;
    }
    const int64_t first = std::max<int64_t>(0, begin - motif::max_order);
    buffer.resize(std::min(stop + motif::max_width, size()) - first);
    spool_->read(first, buffer);
    visit({buffer.data(), first, std::ssize(buffer), begin, stop});
  }
}

motif::Background Sequence::background(const BackgroundSource& source) const {
  if (source.stated) return *source.stated;
  motif::WordCounter counter(source.order);
  each_piece(0, size(), [&](const motif::Fragment& piece) { counter.count(piece.starts()); });
  return counter.background(source.strands);
}

}  // namespace reprise::harness::motif_adapter
