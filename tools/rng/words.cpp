// The program `reprise-rng` writes raw words to standard output, for a test battery.
#include <cstdio>
#include <iostream>

#include "harness/core/workload/parameters.hpp"
#include "harness/workloads/rng/selection.hpp"
#include "reference/rng/simd.hpp"
#include "tools/common/small_program.hpp"

namespace {

using namespace reprise;
using namespace reprise::harness;
using namespace reprise::harness::rng_adapter;

constexpr std::size_t buffer_words = 1 << 20;
constexpr int max_interleaved = 1024;

struct Options {
  std::string generator;
  std::string kind = "default";
  std::optional<std::string> stream;
  std::optional<std::string> seed;
  std::string offset = "0";
  std::optional<std::string> count;
  int interleaved = 1;
};

std::vector<Selection> selections_of(const Options& options) {
  if (options.interleaved == 1)
    return {Selection(options.generator, options.kind, options.stream, options.offset)};
  std::vector<Selection> selections;
  selections.reserve(options.interleaved);
  for (int i = 0; i < options.interleaved; ++i) {
    const rng::Offset number = parse_count("stream", options.stream.value_or("0")) + i;
    selections.emplace_back(options.generator, options.kind, number.str(), options.offset);
  }
  return selections;
}

void write_words(const Options& options) {
  std::vector<Selection> selections = selections_of(options);
  for (Selection& selection : selections) {
    if (options.seed) selection.seed(parse_seed(*options.seed));
  }
  const auto total =
      options.count ? std::optional(parse_count("-n", *options.count)) : std::nullopt;
  const std::size_t streams = selections.size();
  std::vector<rng::State> states(streams);
  std::ranges::transform(selections, states.begin(), &Selection::state);

  std::vector<std::uint32_t> column(buffer_words / streams);
  std::vector<std::uint32_t> buffer(column.size() * streams);
  bool warned = false;
  for (rng::Offset written = 0; !total || written < *total; written += buffer.size()) {
    for (std::size_t stream = 0; stream < streams; ++stream) {
      states[stream] = rng::simd_fill(states[stream], std::span(column));
      for (std::size_t i = 0; i < column.size(); ++i) buffer[i * streams + stream] = column[i];
    }
    if (total && *total - written < buffer.size())
      buffer.resize(static_cast<std::size_t>(*total - written));
    const std::string overlap =
        selections.back().overlap((written + buffer.size() + streams - 1) / streams);
    if (!overlap.empty() && !std::exchange(warned, true))
      std::cerr << "reprise-rng: warning: " << overlap << "\n";
    if (std::fwrite(buffer.data(), sizeof buffer[0], buffer.size(), stdout) != buffer.size() ||
        std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write");
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  CLI::App app(
      "Writes a generator's 32-bit words to standard output, in this machine's byte order.");
  app.add_option("GENERATOR", options.generator, "mt19937, mrg32k3a, lfsr113, gm19 ... gq58x4")
      ->required();
  app.add_option("--seed", options.seed, "From 0 to 2^64 - 1 (default: the default state)");
  app.add_option("--stream", options.stream, "Its number (default: no jump)");
  app.add_option("--stream-kind", options.kind, "default, short, medium or long");
  app.add_option("--offset", options.offset, "Outputs to skip in each stream");
  app.add_option("--interleave", options.interleaved, "Take a word from this many streams in turn")
      ->check(CLI::Range(1, max_interleaved));
  app.add_option("-n", options.count, "Words to write (default: until the reader stops)");
  return run_small_program(app, "reprise-rng", argc, argv, [&] { write_words(options); });
}
