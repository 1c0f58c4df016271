// The two kinds of case, and their arrays.
#pragma once

#include "harness/core/workload/workload.hpp"
#include "harness/workloads/motif/sequence.hpp"
#include "reference/support/view.hpp"

namespace reprise::harness::motif_adapter {

namespace input {
inline constexpr Input<motif::Column, double> log_theta{
    "log_theta", "The columns of all matrices, as log2 probabilities"};
inline constexpr Input<std::int32_t> widths{"widths", "Of the matrices"};
inline constexpr Input<double> thresholds{"thresholds", "Of the matrices, in bits"};
inline constexpr Input<motif::Column, double> log_p{
    "log_p", "The background, by context: see reference/motif/model.hpp"};
inline constexpr Input<std::int64_t> starts{
    "starts", "Discovery: of the sequences in `bases`, and then their end"};
inline constexpr Input<double> odds{
    "odds", "Discovery: each window's prior, over its probability in the background"};
}  // namespace input

namespace output {
inline constexpr Output<std::int64_t> scanned{"scanned", "The positions that a scan covered"};
inline constexpr Output<motif::Key> keys{"keys", "For each: 2^16 position + 2 matrix + strand"};
inline constexpr Output<double> scores{"scores", "For each, in bits"};
inline constexpr Output<std::int64_t> counts{"counts", "A scan's hits, for each matrix and strand"};
inline constexpr Output<std::int64_t> start_sums{"start_sums",
                                                 "The sums of their positions in `bases`"};
inline constexpr Output<motif::Site> sites{
    "sites", "Discovery: 2 start + strand, or -1, for each chain and sequence"};
inline constexpr Output<std::int32_t> leaders{"leaders",
                                              "Discovery: the first column of each column's group"};
}  // namespace output

// Each implementation's tag.
struct Design {
  // Of a scan on the GPU: the bases are there already, or come from the host in pieces or whole.
  enum class Upload { none, pieces, whole };

  bool looks_ahead = false;
  Upload upload = Upload::none;
  bool only_scans = false;
  bool is_simd = false;
};

// The hits of a run, which no array of a fixed size could hold. They stay in the parts in which
// they came, so none is copied twice, and the next run finds its memory there.
class HitList {
 public:
  void clear() { used_ = count_ = 0; }
  // Throws InputError past the most that a run holds.
  void take(std::span<const motif::Key> keys, std::span<const double> scores);
  motif::Hits joined() const;

 private:
  struct Part {
    motif::Unwritten<motif::Key> keys;
    motif::Unwritten<double> scores;
  };

  std::vector<Part> parts_;
  std::size_t used_ = 0;
  std::size_t count_ = 0;
};

struct Scan : Params {
  Scan(const Params& settled, std::uint64_t seed);
  void declare(Problem& problem);

  motif::Filter filter_of(const Design& design) const {
    return {model, design.looks_ahead ? seed_length_for(model, sequence.size()) : 0};
  }
  // Binds each implementation on that processor. Its hits become outputs after the timed run.
  using SetUp = std::unique_ptr<Runner> (*)(const Scan&, Design, HitList&, const Bindings&);
  static void bind_all(Workload& workload, Processor processor, SetUp set_up);

  Matrices matrices;
  BackgroundSource source;
  Sequence sequence;
  std::int64_t stretches;
  motif::Model model;  // Made with the inputs.
};

struct Discovery : Params {
  Discovery(const Params& settled, std::uint64_t seed);
  void declare(Problem& problem);

  std::int64_t peak_count() const { return std::ssize(starts) - 1; }
  std::int64_t length_of(std::int64_t peak) const { return starts[peak + 1] - starts[peak] - 1; }
  // These three take Arrays, Bindings or Evidence.
  motif::Peaks peaks_in(const auto& holder) const {
    return {static_cast<int>(peak_count()), input::starts(holder).data(),
            input::bases(holder).data(), input::odds(holder).data()};
  }
  View<motif::Site, 2> sites_in(const auto& holder) const {
    return {output::sites(holder), {chains, peak_count()}};
  }
  View<std::int32_t, 2> leaders_in(const auto& holder) const {
    return {output::leaders(holder), {chains, width}};
  }

  Matrices known;
  Sequence sequence;
  BackgroundSource source;
  motif::Sampling sampling;
  std::vector<std::int64_t> starts;
  std::vector<double> summits;
  Arrays on_host;  // The inputs.
};

std::unique_ptr<Runner> scan_on_cpu(const Scan& scan, Design design, HitList& hits,
                                    const Bindings& bindings);
std::unique_ptr<Runner> discover_on_cpu(const Discovery& setup, const Bindings& bindings);

}  // namespace reprise::harness::motif_adapter
