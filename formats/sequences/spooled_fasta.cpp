#include "formats/sequences/spooled_fasta.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/support/descriptor.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {

SpooledFasta::SpooledFasta(const Path& path) {
  constexpr std::size_t digested_at_a_time = 1 << 23;
  const TemporaryFolder folder;  // The file outlives its name, so nothing is left after a crash.
  file_.reset(std::fopen((folder.path() / "bases").c_str(), "w+be"));
  FastaReader reader(path);
  std::vector<std::uint8_t> piece(digested_at_a_time);
  while (const std::int64_t count = reader.read(piece)) {
    if (!file_ || std::fwrite(piece.data(), count, 1, file_.get()) != 1 ||
        std::fflush(file_.get()) != 0)
      throw InputError(fmt::format("no room for the bases in '{}': set TMPDIR",
                                   folder.path().parent_path().string()));
    digest +=
        sha256({reinterpret_cast<const char*>(piece.data()), static_cast<std::size_t>(count)});
    digest = sha256(digest);
    size += count;
  }
  records = std::move(reader.records);
}

void SpooledFasta::read(std::int64_t first, std::span<std::uint8_t> bases) const {
  if (check_errno(pread(fileno(file_.get()), bases.data(), bases.size(), first)) !=
      std::ssize(bases))
    throw std::runtime_error("the temporary file of bases is cut off");
}

}  // namespace reprise::harness
