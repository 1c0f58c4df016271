#pragma once

#include "formats/sequences/spooled_fasta.hpp"
#include "harness/core/workload/named_array.hpp"
#include "harness/workloads/motif/params.hpp"

namespace reprise::harness::motif_adapter {

static_assert(other_letter == motif::no_base);

namespace input {
inline constexpr Input<std::uint8_t> bases{
    "bases", "A, C, G and T as 0 to 3. Any other letter, and each record's end, is 4"};
inline constexpr Input<std::uint8_t> digest{"digest",
                                            "In their place, for a file of over 2^24 bases"};
}  // namespace input

// The bases of a case: generated, from a small file, or spooled from a large one.
class Sequence {
 public:
  static constexpr std::int64_t most_resident = 1 << 24;  // Of a file.

  // Reads a small file, and the start of a large one. Throws InputError.
  Sequence(const Params& params, std::uint64_t seed);

  bool is_resident() const { return !path_ || bases_; }
  // With a no_base after each record. That of a large file is known once it is loaded.
  std::int64_t size() const { return spool_ ? spool_->size : size_; }
  const std::vector<FastaRecord>& records() const { return spool_ ? spool_->records : records_; }

  // Of the bases, or for a large file, of their digest.
  std::pair<std::string, ArraySpec> spec() const;
  Array load();

  // Covers the window starts from `begin` to before `end`.
  void each_piece(std::int64_t begin, std::int64_t end,
                  const std::function<void(const motif::Fragment&)>& visit) const;
  motif::Background background(const BackgroundSource& source) const;

 private:
  std::optional<std::string> path_;
  std::uint64_t seed_;
  std::int64_t size_ = 0;
  std::vector<FastaRecord> records_;
  std::optional<Array> bases_;
  std::optional<SpooledFasta> spool_;
};

}  // namespace reprise::harness::motif_adapter
