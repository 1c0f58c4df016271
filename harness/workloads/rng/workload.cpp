#include "harness/core/workload/workload.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "formats/text.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/workloads/rng/gpu_runners.hpp"
#include "harness/workloads/rng/request.hpp"
#include "reference/rng/serial.hpp"
#include "reference/rng/simd.hpp"

namespace reprise::harness {
namespace rng_adapter {
namespace {

using std::int64_t;

// The reference can jump to any chunk, and do it alone.
constexpr int64_t chunk = 1 << 20;
constexpr int64_t jumped_words = 16;
constexpr std::uintmax_t max_state_bytes = 1 << 16;

template <class T>
void serial_fill(const rng::State& state, std::span<T> values) {
  rng::with_generator(state.generator, [&]<rng::Generator Which>(rng::Named<Which>) {
    rng::Engine<Which> engine(state);
    for (T& value : values) value = rng::output_as<T>(engine());
  });
}

Array part_of(const Array& values, int64_t first, int64_t count) {
  const DType dtype = values.spec().dtype;
  return Array::copy_of({{dtype, {count}}, values.data() + first * element_bytes(dtype)});
}

// Another library's words cannot be compared, so this only shows that they were written. An
// unwritten word has all its bits set.
Check check_uniform(const Array& values) {
  const std::span<std::uint32_t> words = values.values<std::uint32_t>();
  const auto count = static_cast<double>(words.size());
  const double mean = std::accumulate(words.begin(), words.end(), 0.0) * 0x1p-32 / count;
  return check_bound("mean", Against::oracle, std::abs(mean - 0.5),
                     {6 / std::sqrt(12 * count), 1, "six standard errors of a uniform mean"},
                     fmt::format("the mean is {}", mean));
}

std::vector<std::uint64_t> state_words(const Parameters& parameters) {
  std::string text = parameters.text("state");
  std::vector<std::uint64_t> words;
  if (parameters.is_file("state") && same_name(Path(text).extension().string(), ".npy")) {
    const Array array = ArrayFile(text).read();
    const DType dtype = array.spec().dtype;
    if (dtype == DType::u32)
      return {array.values<std::uint32_t>().begin(), array.values<std::uint32_t>().end()};
    if (dtype != DType::u64 && dtype != DType::i64)
      throw InputError(fmt::format("'{}' holds {}, and a state is of u32, u64 or i64", text,
                                   array.spec().text()));
    const auto* first = reinterpret_cast<const std::uint64_t*>(array.data());
    return {first, first + array.spec().count()};
  }
  if (parameters.is_file("state")) text = read_text(text, max_state_bytes);
  for (const std::string_view word : words_of(text, " \t\r\n,;[]()")) {
    const rng::Offset number = parse_count("a word of state", word);
    if (number >> 64 != 0)
      throw InputError(fmt::format("{} is too large for a word of state", word));
    words.push_back(static_cast<std::uint64_t>(number));
  }
  return words;
}

class Fill : public Problem {
 public:
  explicit Fill(Parameters& parameters)
      : request_(parameters.text("generator"), parameters.text("stream_kind"),
                 parameters.has("stream") ? std::optional(parameters.text("stream")) : std::nullopt,
                 parameters.text("offset")),
        count_(parameters.integer("n")),
        dtype_(dtype_named(parameters.text("dtype"))) {
    if (parameters.has("seed") && same_name(parameters.text("seed"), "none"))
      parameters.resolve("seed", {});
    if (parameters.has("seed") && parameters.has("state"))
      throw InputError("give a seed or a state, not both");
    if (parameters.has("seed")) request_.seed(parse_seed(parameters.text("seed")));
    if (parameters.has("state")) request_.start_from(state_words(parameters));
  }

  Specs input_specs() const override {
    return {{"state", {DType::u64, {std::ssize(rng::default_state(request_.generator()).words)}}}};
  }
  Arrays make_inputs() override {
    const std::vector<std::uint64_t> words = request_.state().words;
    return {{"state", Array::of<std::uint64_t>({std::ssize(words)}, words)}};
  }
  Division division() const override { return {Division::Kind::units, chunks(), "chunks"}; }

  Plan plan(const Implementation& implementation) const override {
    const bool is_curand = implementation.name == "curand";
    const rng::Generator generator = request_.generator();
    if (is_curand && (generator > rng::Generator::mrg32k3a || dtype_ != DType::u32))
      return {.unsupported = "cuRAND is timed on the words of mt19937 and mrg32k3a alone"};
    if (implementation.from_paper && generator == rng::Generator::mt19937)
      return {.unsupported = "PRAND's layout for mt19937 is unknown to us"};

    const ArraySpec values{dtype_, {count_}};
    Plan plan{.outputs = {{"values", values}},
              .work = {static_cast<double>(count_),
                       "words/s",
                       {{resource::write, static_cast<double>(values.bytes())}}},
              .synchronises = is_curand,
              .repeatable = !is_curand};
    if (implementation.processor == Processor::cpu) {
      plan.set_up = std::bind_front(&Fill::make_cpu_runner, this, implementation.name == "simd");
    } else if constexpr (built_with_cuda) {
      plan.set_up = [this, name = implementation.name](const Bindings& bindings) {
        return make_gpu_runner(name, state_in(bindings), bindings);
      };
    }
    return plan;
  }

  Verdict judge(const Evidence& evidence) const override {
    const Array& values = evidence.outputs.at("values");
    if (evidence.implementation.name == "curand") return {{check_uniform(values)}};
    Verdict verdict{{evidence.expected == nullptr ? check_by_jump(evidence) : compare(evidence)}};
    if (const std::string overlap = request_.overlap(count_);
        verdict.checks[0].passed && !overlap.empty())
      verdict.checks[0].detail = "warning: " + overlap;

    const bool is_whole =
        evidence.units.size() == chunks() || evidence.implementation.role == Role::gpu;
    if (!is_whole || values.spec().dtype != DType::u32) return verdict;
    const std::span<std::uint32_t> words = values.values<std::uint32_t>();
    const double sum = std::accumulate(words.begin(), words.end(), std::uint32_t{0});
    verdict.observables["sum"] = {sum};
    if (evidence.known.contains("sum")) {
      verdict.checks.push_back(check_exact("known sum", Against::oracle,
                                           Array::of<double>({}, {sum}), evidence.known.at("sum")));
    }
    return verdict;
  }

 private:
  int64_t chunks() const { return (count_ + chunk - 1) / chunk; }
  int64_t length_of(int64_t unit) const { return std::min(chunk, count_ - unit * chunk); }

  rng::State state_in(const Bindings& bindings) const {
    const ArrayView& input = bindings.inputs.at("state");
    rng::State state{request_.generator(), std::vector<std::uint64_t>(input.spec.count())};
    bindings.copy(state.words.data(), input.data, input.spec.bytes());
    return state;
  }

  // The jumps to a sample's chunks are not timed: a whole run makes none.
  std::unique_ptr<Runner> make_cpu_runner(bool simd, const Bindings& bindings) const {
    return with_output_type(dtype_, [&]<class T>(T) {
      const std::span<T> values = bindings.outputs.at("values").values<T>();
      const rng::State start = state_in(bindings);
      std::vector<std::pair<rng::State, std::span<T>>> parts;
      if (bindings.units.size() == chunks()) {
        parts.emplace_back(start, values);
      } else {
        for (int64_t i = 0; i < bindings.units.size(); ++i) {
          const int64_t first = bindings.units[i] * chunk;
          parts.emplace_back(rng::skip(start, first),
                             values.subspan(first, length_of(bindings.units[i])));
        }
      }
      return make_runner([simd, parts] {
        for (const auto& [state, part] : parts)
          simd ? static_cast<void>(rng::simd_fill(state, part)) : serial_fill(state, part);
      });
    });
  }

  // Stepping and jumping are separate arithmetic.
  Check check_by_jump(const Evidence& evidence) const {
    const int64_t count = std::min(jumped_words, length_of(chunks() - 1));
    const Array expected({dtype_, {count}});
    with_output_type(dtype_, [&]<class T>(T) {
      serial_fill(rng::skip(request_.state(), count_ - count), expected.values<T>());
    });
    return check_exact("last values, by a jump", Against::oracle,
                       part_of(evidence.outputs.at("values"), count_ - count, count), expected);
  }

  Check compare(const Evidence& evidence) const {
    const Array& got = evidence.outputs.at("values");
    const Array& expected = evidence.expected->at("values");
    if (evidence.units.size() == chunks())
      return check_exact("values", Against::reference, got, expected);
    Check check;
    for (int64_t i = 0; i < evidence.units.size() && (i == 0 || check.passed); ++i) {
      const int64_t first = evidence.units[i] * chunk;
      const int64_t count = length_of(evidence.units[i]);
      check = check_exact("values", Against::reference, part_of(got, first, count),
                          part_of(expected, first, count));
      if (!check.passed) check.detail.insert(0, fmt::format("counting from value {}, ", first));
    }
    return check;
  }

  Request request_;
  int64_t count_;
  DType dtype_;
};

}  // namespace
}  // namespace rng_adapter

Workload rng_workload() {
  using namespace rng_adapter;
  return {
      .name = "rng",
      .summary = "Eleven random number generators, bit for bit, with jump-ahead and streams",
      .paper =
          "Barash and Shchur, \"PRAND: GPU accelerated parallel random number generation "
          "library\", Comput. Phys. Commun. 185, 1343, 2014",
      .parameters =
          {choice_parameter("generator", generator_names, "gq58x1 is the paper's GQ58.1"),
           integer_parameter("n", "1000000", 1, 0x1p48, "How many values"),
           {.name = "offset", .default_value = "0", .help = "Outputs to skip first, up to 2^512"},
           {.name = "seed",
            .help = "As --seed. mt19937 is then std::mt19937. Unset, or `none`: the default state"},
           {.name = "state",
            .help = "In place of a seed: the generator's words, as a list or a file",
            .may_be_file = true},
           {.name = "stream", .help = "A stream's number. Unset: no jump"},
           choice_parameter("stream_kind", kind_names, "default and short are the same"),
           choice_parameter("dtype", {"u32", "f32", "f64"}, "A real value is the word / 2^32")},
      .inputs = {{"state", "The generator's words, after the stream's jump and the offset's"}},
      .outputs = {{"values", "The next n outputs"}},
      .observables = {{"sum", "Of the words, modulo 2^32"}},
      .implementations =
          {{"reference", Role::reference, Processor::cpu, false,
            "The definition, a word at a time"},
           {"simd", Role::reference, Processor::cpu, false, "On one core's vector units"},
           {.name = "tuned", .summary = "A generator for each thread, or a block for mt19937"},
           {.name = "paper", .from_paper = true, .summary = "PRAND's layout of the fill"},
           {.name = "curand", .role = Role::peer, .summary = "cuRAND, in its own order"}},
      .prepare = [](Parameters& parameters,
                    std::uint64_t /*seed*/) { return std::make_unique<Fill>(parameters); },
      .porting = {.sizes = {"n"}},
      .capacity_parameter = "n",
      .has_seed_parameter = true};
}

}  // namespace reprise::harness

void reprise_define(reprise::harness::Workload& workload) {
  workload = reprise::harness::rng_workload();
}
