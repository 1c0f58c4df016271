#include "harness/runner/ports/spec_inputs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/core/support/errors.hpp"
#include "harness/runner/ports/command.hpp"
#include "harness/runner/ports/exchange.hpp"
#include "reference/support/splitmix.hpp"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

// The `wide` fill's magnitudes span twice this many powers of two.
constexpr double wide_octaves = 20;

// All 53 bits, or a port that rounds its input to FP32 would lose nothing.
double draw(const SpecArray& input, std::pair<double, double> range, const SplitMix& stream,
            std::uint64_t k) {
  const double uniform = static_cast<double>(stream.bits(2 * k) >> 11) * 0x1p-53;
  const bool whole = is_integer(input.dtype);
  const auto [least, most] = range;
  switch (input.fill.value_or(Fill::uniform)) {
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

Array generate(const SpecArray& input, const ArraySpec& spec, std::pair<double, double> range,
               const SplitMix& stream) {
  const bool complex = is_complex(spec.dtype);
  const Array values({complex ? DType::c128 : DType::f64, spec.shape});
  auto* numbers = reinterpret_cast<double*>(values.data());
  for (std::int64_t i = 0; i < spec.count() * (complex ? 2 : 1); ++i) {
    numbers[i] =
        complex && i % 2 == 1 && input.fill == Fill::ones ? 0 : draw(input, range, stream, i);
  }
  return conform(values, spec);
}

}  // namespace

Arrays make_spec_inputs(const Spec& spec, const Specs& shapes, const Port& maker,
                        const PortCall& call, const Porting& porting) {
  std::optional<TemporaryFolder> folder;
  if (!maker.program.empty()) run_input_maker(maker, folder.emplace().path(), call, porting);
  const Path made = folder ? folder->path() / "inputs" : Path();
  Arrays inputs;
  for (const auto& [name, input] : spec.inputs) {
    const ArraySpec& shape = shapes.at(name);
    try {
      if (input.file) {
        inputs.emplace(name, read_array(*input.file, name, shape, input.source));
      } else if (folder && !input.fill) {
        const Path file = made / file_name(name, input.layout);
        if (!fs::exists(file))
          throw InputError(
              fmt::format("make_inputs did not write inputs/{}, and it has no \"fill\"",
                          file.filename().string()));
        inputs.emplace(name, read_array(file, name, shape, input.layout));
        fs::remove(file);
      } else {
        inputs.emplace(name, generate(input, shape, range_of(input, call.parameters),
                                      SplitMix(SplitMix(call.seed).bits(inputs.size()))));
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("the input '{}': {}", name, error.what()));
    }
  }
  if (!folder) return inputs;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(made)) {
    if (!entry.is_regular_file()) continue;
    const std::string name = entry.path().lexically_relative(made);
    if (porting.layouts.contains(name))
      throw InputError(fmt::format("make_inputs wrote '{}', which is the name of an array", name));
    inputs.emplace(name, read_whole(of_text(name, read_file(entry, UINTMAX_MAX))));
  }
  return inputs;
}

}  // namespace reprise::harness
