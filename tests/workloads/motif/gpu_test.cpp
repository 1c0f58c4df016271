#include "tests/support/gpu_test.hpp"

#include <fmt/format.h>

#include "gpu/motif/scanner.hpp"
#include "gpu/support/resources.hpp"
#include "harness/core/support/files.hpp"
#include "tests/support/judged.hpp"
#include "tests/workloads/motif/cases.hpp"

namespace reprise::test {
namespace {

using namespace motif;
using gpu::MotifScanner;

class GpuMotif : public GpuTest {};
class GpuMotifLarge : public GpuTest {};

Hits scanned(const Model& model, int seed_length, MotifScanner::Fragmentation pieces,
             const Fragment& fragment) {
  Hits hits;
  MotifScanner(model, Filter(model, seed_length), pieces)
      .scan(fragment, [&](auto keys, auto scores) {
        hits.keys.insert(hits.keys.end(), keys.begin(), keys.end());
        hits.scores.insert(hits.scores.end(), scores.begin(), scores.end());
      });
  return hits;
}

TEST_F(GpuMotif, SizesAroundATileAndEveryBackground) {
  for (int order = -1; const int length : {1, 63, 3872, 3873, 3936, 3937, 9001}) {
    const AwkwardScan scan(length, order++);
    for (const int seed_length : {0, 6, 9})
      scan.expect_found(scanned(scan.model, seed_length, {}, scan.whole()));
  }
}

TEST_F(GpuMotif, PiecesOfAnySizeFromTheHostOrTheDevice) {
  const AwkwardScan scan(300, 3);
  const gpu::DeviceBuffer<std::uint8_t> resident{std::span(scan.bases)};
  for (const std::uint8_t* bases :
       {scan.bases.data(), static_cast<const std::uint8_t*>(resident.data())}) {
    for (const auto pieces : {MotifScanner::Fragmentation{7, 1}, {13, 3}, {299, 4}})
      scan.expect_found(scanned(scan.model, 7, pieces, {bases, 0, 300, 0, 300}));
  }
}

TEST_F(GpuMotif, AFullBufferGrows) {
  expect_pass("motif", {{"length", "2000"}, {"motifs", "3"}, {"threshold", "-1000"}},
              {"tuned", "tuned-pieces", "tuned-whole", "paper"});
}

TEST_F(GpuMotif, HitsOfSeveralSlicesAndOfOneStrand) {
  expect_pass("motif",
              {{"length", "30000"}, {"motifs", "10"}, {"threshold", "-1000"}, {"strands", "plus"}},
              {"tuned", "paper"});
}

TEST_F(GpuMotif, ChainsTakeTheReferencesSteps) {
  for (const auto& [width, length] :
       {std::pair{"1", "1"}, {"7", "38"}, {"7", "39"}, {"32", "100"}}) {
    expect_pass("motif",
                {{"mode", "discover"},
                 {"width", width},
                 {"length", length},
                 {"peaks", "17"},
                 {"chains", "2"},
                 {"sweeps", "9"},
                 {"period", "2"}},
                {"tuned", "paper"});
  }
}

TEST_F(GpuMotif, ChainsWithDependentColumnsGapsAndEmptySequences) {
  const SplitMix stream(5);
  std::string fasta = ">empty\n>short\nAC\n";
  for (int i = 0; i < 150; ++i) {
    std::string text;
    for (int j = 0; j < 14 + i % 5; ++j) text += "ACGT"[stream.bits(32 * i + j) % 4];
    text.replace(2, 10, fmt::format("GA{0}{1}T{0}{1}{1}CC", text[0], text[1]));
    text[0] = text[1] = i % 7 == 0 ? 'N' : "ACGT"[i % 4];
    fasta += fmt::format(">{}\n{}\n", i, text);
  }
  const harness::TemporaryFolder folder;
  harness::write_atomically(folder.path() / "peaks.fa", {fasta});
  for (const char* strands : {"both", "plus"}) {
    const auto outputs = expect_pass("motif",
                                     {{"mode", "discover"},
                                      {"sequences", folder.path() / "peaks.fa"},
                                      {"width", "10"},
                                      {"strands", strands},
                                      {"chains", "2"},
                                      {"sweeps", "40"},
                                      {"period", "4"},
                                      {"prior", "summit"},
                                      {"background", "1"}},
                                     {"tuned", "paper"});
    const auto leaders = outputs[1].at("leaders").values<std::int32_t>();
    EXPECT_FALSE(std::ranges::is_sorted(leaders.first(10)) &&
                 std::ranges::is_sorted(leaders.last(10)));
  }
}

TEST_F(GpuMotifLarge, APieceWithTooManyCandidatesIsCutUp) {
  expect_pass("motif", {{"length", "2500000"}, {"motifs", "2"}, {"threshold", "-1000"}},
              {"tuned", "paper-whole"});
}

TEST_F(GpuMotifLarge, PastTwoToThe32Bases) {
  const AwkwardScan scan(5000, 2);
  constexpr std::int64_t offset = (std::int64_t{1} << 32) - 2500;
  constexpr std::int64_t size = offset + 5000;
  if (harness::describe_device().memory_bytes < 2 * size) GTEST_SKIP() << "too little memory";
  const gpu::DeviceBuffer<std::uint8_t> bases(size);
  gpu::check(cudaMemset(bases.data(), no_base, offset));
  gpu::check(cudaMemcpy(bases.data() + offset, scan.bases.data(), 5000, cudaMemcpyHostToDevice));
  for (const std::int64_t piece : {std::int64_t{1} << 28, size}) {
    Hits got = scanned(scan.model, 8, {piece}, {bases.data(), 0, size, 0, size});
    for (Key& key : got.keys) key -= key_of(offset, 0);
    scan.expect_found(got);
  }
}

}  // namespace
}  // namespace reprise::test
