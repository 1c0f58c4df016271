#pragma once

#include <functional>
#include <optional>

#include "formats/sequences/fasta.hpp"
#include "harness/core/arrays/array.hpp"
#include "harness/core/workload/parameters.hpp"
#include "harness/workloads/motif/request.hpp"

namespace reprise::harness::motif_adapter {

// The bases of a case. A large file is decoded once into a temporary one, and read from there piece
// by piece, so that memory does not grow with it.
class Sequence {
 public:
  static constexpr std::int64_t most_resident = 1 << 24;  // Of a file.

  // Reads a small file, and the start of a large one. Throws InputError.
  Sequence(const Parameters& parameters, std::uint64_t seed);

  bool is_resident() const { return is_resident_; }
  // With a no_base after each record. That of a large file is known once it is loaded.
  std::int64_t size() const { return size_; }
  const std::vector<FastaRecord>& records() const { return records_; }

  // Returns the array `bases`, or for a large file, their `digest`.
  Arrays load();
  Specs specs() const;

  // Covers the window starts from `begin` to before `end`.
  void each_piece(std::int64_t begin, std::int64_t end,
                  const std::function<void(const motif::Fragment&)>& visit) const;

  motif::Background background(const BackgroundSource& source) const;

 private:
  Array spool();

  std::optional<Path> path_;
  std::uint64_t seed_;
  bool is_resident_ = true;
  std::int64_t size_ = 0;
  std::vector<FastaRecord> records_;
  std::optional<Array> bases_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_{nullptr, std::fclose};
};

}  // namespace reprise::harness::motif_adapter
