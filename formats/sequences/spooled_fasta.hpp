#pragma once

#include <cstdio>
#include <memory>

#include "formats/sequences/fasta.hpp"

namespace reprise::harness {

// A FASTA file that is decoded once into a temporary one, a byte for each base, so that any part
// can be read and memory does not grow with it.
class SpooledFasta {
 public:
  static constexpr std::int64_t digest_size = 64;

  // Throws InputError.
  explicit SpooledFasta(const Path& path);

  // Several threads may call this.
  void read(std::int64_t first, std::span<std::uint8_t> bases) const;

  std::int64_t size = 0;  // With the mark after each record.
  std::vector<FastaRecord> records;
  std::string digest;  // Of the bases.

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace reprise::harness
