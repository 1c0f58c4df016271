// The program `reprise-scan` writes the hits of known motifs in a genome of any size.
#include <fmt/format.h>

#include "harness/core/support/file_roles.hpp"
#include "harness/core/support/host.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/workloads/motif/params.hpp"
#include "tools/common/gpu_choice.hpp"
#include "tools/common/small_program.hpp"
#include "tools/scan/stream.hpp"

namespace {

using namespace reprise::harness;
using namespace reprise::harness::motif_adapter;

struct Arguments {
  std::string sequences;
  std::string matrices;
  std::vector<std::string> settings;
  std::string output = "-";
  std::string format;
  bool omits_q_values = false;
  GpuChoice gpu;
};

void scan(const Arguments& arguments) {
  const Stopwatch clock;
  std::vector<Setting> settings{{"sequences", arguments.sequences},
                                {"matrices", arguments.matrices}};
  std::ranges::transform(arguments.settings, std::back_inserter(settings), parse_setting);
  Params params(request_for<Params>(settings));
  params.settle_mode();
  if (!params.scans) throw InputError("for mode=discover, use `reprise run motif`");
  if (params.q_value && arguments.omits_q_values)
    throw InputError("qvalue and --no-qvalue cannot be set together");
  const Path output = arguments.output;
  const bool is_tsv = arguments.format.empty()
                          ? same_name(output.extension().string(), ".tsv")
                          : index_of_name("format", arguments.format, {"bed", "tsv"}) == 1;
  if (same_name(output.extension().string(), ".gz"))
    throw InputError("the output is plain text: pipe `-o -` through gzip");
  for (const auto& input : {params.sequences, params.matrix_file}) note_input(input.value());

  StreamTotals totals;
  const auto produce = [&](const Append& append) {
    totals = stream_hits(
        params, {is_tsv ? HitFormat::tsv : HitFormat::bed, !arguments.omits_q_values},
        [&] { return arguments.gpu.select("reprise-scan"); }, append);
  };
  if (output == "-") {
    produce([](std::string_view text) {
      std::cout << text;
      require_output_delivered();
    });
  } else {
    claim_output(output);
    stream_atomically(output, produce);
  }
  fmt::print(stderr, "{} hits in {} bases, after {}, with at most {} of host memory\n", totals.hits,
             totals.bases, format_quantity(clock.seconds(), "s"),
             format_quantity(static_cast<double>(peak_resident_bytes()), "B"));
}

}  // namespace

int main(int argc, char** argv) {
  Arguments arguments;
  CLI::App app(
      "Scans a genome of any size for known motifs. Nothing is checked: `reprise run motif` does "
      "that.");
  app.add_option("SEQUENCES", arguments.sequences, "FASTA, plain or gzipped")->required();
  app.add_option("MATRICES", arguments.matrices, "In JASPAR's or MEME's format")->required();
  app.add_option(
         "--set", arguments.settings,
         "KEY=VALUE: threshold, pvalue, qvalue, background, strands, pseudocount, spread, matrix")
      ->allow_extra_args(false);
  app.add_option("-o,--output", arguments.output,
                 "A file, which appears when it is whole (default: standard output)");
  app.add_option("--format", arguments.format,
                 "bed, or tsv as FIMO's (default: tsv for a .tsv file, else bed)");
  app.add_flag("--no-qvalue", arguments.omits_q_values,
               "Leave the q-values of tsv empty, which saves a second scan");
  arguments.gpu.add_to(app);
  return run_small_program(app, "reprise-scan", argc, argv, [&] { scan(arguments); });
}
