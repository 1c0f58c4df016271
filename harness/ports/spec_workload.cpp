#include "harness/ports/spec_workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/ports/command.hpp"
#include "harness/ports/exchange.hpp"
#include "harness/ports/with_port.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/file_roles.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

// The `wide` fill's magnitudes span twice this many powers of two.
constexpr double wide_octaves = 20;
constexpr std::pair<double, double> integer_range{0, 99};

// All 53 bits, or a port that rounds its input to FP32 would lose nothing.
double draw(const SpecArray& input, const SplitMix& stream, std::uint64_t k) {
  const double uniform = static_cast<double>(stream.bits(2 * k) >> 11) * 0x1p-53;
  const bool whole = is_integer(input.dtype);
  const auto [least, most] = input.range.value_or(whole ? integer_range : std::pair(0.0, 1.0));
  switch (input.fill) {
    case Fill::uniform:
      return whole ? std::floor(least + uniform * (most - least + 1))
                   : least + uniform * (most - least);
    case Fill::signed_uniform: return 2 * uniform - 1;
    case Fill::normal: return stream.normal(k);
    case Fill::wide:
      return (2 * uniform - 1) * std::exp2(wide_octaves * stream.signed_uniform(2 * k + 1));
    case Fill::zeros: return 0;
    case Fill::ones: break;
  }
  return 1;
}

Array generate(const SpecArray& input, const ArraySpec& spec, const SplitMix& stream) {
  const bool complex = is_complex(spec.dtype);
  const Array values({complex ? DType::c128 : DType::f64, spec.shape});
  auto* numbers = reinterpret_cast<double*>(values.data());
  for (std::int64_t i = 0; i < spec.count() * (complex ? 2 : 1); ++i) {
    numbers[i] = complex && i % 2 == 1 && input.fill == Fill::ones ? 0 : draw(input, stream, i);
  }
  return conform(values, spec);
}

// Its failures say nothing about the port.
class ReferenceRunner : public Runner {
 public:
  explicit ReferenceRunner(std::unique_ptr<Runner> command) : command_(std::move(command)) {}

  void run() override {
    try {
      command_->run();
    } catch (const PortFailure& failure) {
      throw InputError(fmt::format("the reference failed: {}", failure.what()));
    }
  }
  std::map<std::string, double> timings() const override { return command_->timings(); }

 private:
  std::unique_ptr<Runner> command_;
};

class OwnProblem : public Problem {
 public:
  OwnProblem(Spec spec, Port reference, Porting porting, const Parameters& parameters,
             std::uint64_t seed)
      : spec_(std::move(spec)),
        reference_(std::move(reference)),
        porting_(std::move(porting)),
        inputs_(specs_of(spec_.inputs, parameters)),
        call_{spec_.name, parameters.values(), seed, specs_of(spec_.outputs, parameters)} {
    for (const auto& [name, input] : spec_.inputs) {
      if (input.file) note_input(*input.file);
    }
    for (const Specs& specs : {inputs_, call_.outputs}) {
      for (const auto& [name, array] : specs)
        largest_ = std::max(largest_, static_cast<double>(array.count()));
    }
  }

  Specs input_specs() const override { return inputs_; }
  std::string random_stream() const override { return SplitMix::name; }

  Arrays make_inputs() override {
    Arrays inputs;
    for (const auto& [name, input] : spec_.inputs) {
      const ArraySpec& spec = inputs_.at(name);
      try {
        inputs.emplace(
            name,
            input.file
                ? read_array(*input.file, spec, format_of(*input.file).value_or(FileFormat::raw))
                : generate(input, spec, SplitMix(SplitMix(call_.seed).bits(inputs.size()))));
      } catch (const InputError& error) {
        throw InputError(fmt::format("the input '{}': {}", name, error.what()));
      }
    }
    return inputs;
  }

  Plan plan(const Implementation& /*reference*/) const override {
    return {.outputs = call_.outputs,
            .work = {largest_,
                     "elements/s",
                     {{resource::read, total_bytes(inputs_)},
                      {resource::write, total_bytes(call_.outputs)}}},
            .external = true,
            .set_up = [this](const Bindings& bindings) {
              return std::make_unique<ReferenceRunner>(make_command_runner(
                  reference_, call_, porting_, least_seconds_for(inputs_), bindings));
            }};
  }

  // The user's reference has no oracle.
  Verdict judge(const Evidence& evidence) const override {
    Verdict verdict;
    for (const auto& [name, array] : evidence.outputs) {
      double unknown = 0;
      for (std::int64_t i = 0; i < array.spec().count(); ++i)
        unknown += std::isnan(array.at(i).real()) ? 1 : 0;
      verdict.checks.push_back(check_bound(name, Against::oracle, unknown,
                                           {.reason = "the count of NaN"}, name + " holds NaN"));
    }
    return verdict;
  }

  Verdict judge_port(const Evidence& evidence, std::optional<DType> precision) const override {
    Verdict verdict;
    for (const auto& [name, output] : spec_.outputs) {
      const Array& got = evidence.outputs.at(name);
      const Array& expected = evidence.expected->at(name);
      if (output.check == SpecCheck::exact)
        verdict.checks.push_back(check_exact(name, Against::reference, got, expected));
      if (output.check != SpecCheck::tolerance) continue;
      verdict.checks.push_back(
          check_array(name, got, expected,
                      {precision.value_or(output.dtype), output.operations.value_or(largest_),
                       output.digits, output.tolerance, output.format == FileFormat::text}));
    }
    return verdict;
  }

 private:
  Spec spec_;
  Port reference_;
  Porting porting_;
  Specs inputs_;
  PortCall call_;
  double largest_ = 1;
};

}  // namespace

Workload spec_workload(const Spec& spec, const Port& reference) {
  Porting porting{.sizes = spec.sizes};
  for (const auto& [name, input] : spec.inputs) porting.formats[name] = input.format;
  for (const auto& [name, output] : spec.outputs) {
    porting.formats[name] = output.format;
    if (output.estimated()) {
      porting.estimates.push_back({name, output.margin, output.check == SpecCheck::histogram});
    }
  }
  return {.name = spec.name,
          .parameters = spec.parameters,
          .implementations = {{"reference", Role::reference, Processor::cpu, false, "Yours"}},
          .prepare =
              [=](Parameters& parameters, std::uint64_t seed) {
                return std::make_unique<OwnProblem>(spec, reference, porting, parameters, seed);
              },
          .porting = porting};
}

}  // namespace reprise::harness
