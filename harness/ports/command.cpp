#include "harness/ports/command.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <cstring>

#include "harness/agreement/estimate.hpp"
#include "harness/arrays/array_file.hpp"
#include "harness/arrays/hash.hpp"
#include "harness/ports/exchange.hpp"
#include "harness/ports/program.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/json.hpp"
#include "include/reprise_port.h"

namespace reprise::harness {
namespace {

namespace fs = std::filesystem;

constexpr auto reported_seconds = "seconds";
// A seed then fits Fortran's default integer.
constexpr std::uint64_t seed_mask = 0x7fffffff;

// A key on each line, for programs that have no JSON parser.
std::string params_json(const PortCall& call) {
  std::string text = fmt::format("{{\n  \"workload\": {},\n  \"seed\": {}", to_text(call.workload),
                                 call.seed & seed_mask);
  for (const auto& [name, value] : call.parameters) {
    std::visit(
        [&, key = name]<class T>(const T& held) {
          if constexpr (!std::is_same_v<T, std::monostate>)
            text += fmt::format(",\n  {}: {}", to_text(key), to_text(held));
        },
        value);
  }
  for (const auto& [name, spec] : call.outputs)
    text += fmt::format(",\n  {}: {}", to_text("shape." + name), to_text(spec.shape));
  return text + "\n}\n";
}

std::string params_namelist(const PortCall& call) {
  std::string text = fmt::format("&params\n  seed = {}\n", call.seed & seed_mask);
  for (const auto& [name, value] : call.parameters) {
    const auto* word = std::get_if<std::string>(&value);
    text +=
        fmt::format("  {} = {}\n", name,
                    word != nullptr ? fmt::format("'{}'", boost::replace_all_copy(*word, "'", "''"))
                                    : to_string(value));
  }
  return text + "/\n";
}

class CommandRunner : public Runner {
 public:
  CommandRunner(Port port, PortCall call, Porting porting, double least_seconds,
                const Bindings& bindings)
      : port_(std::move(port)),
        call_(std::move(call)),
        porting_(std::move(porting)),
        least_seconds_(least_seconds),
        outputs_(bindings.outputs) {
    Arrays inputs;
    for (const auto& [name, view] : bindings.inputs) inputs.emplace(name, Array::copy_of(view));
    lay_out_folder(folder_, call_, porting_, inputs);
    input_hashes_ = hash_inputs();
  }

  void run() override {
    fs::remove_all(folder_ / "outputs");
    make_folder(folder_ / "outputs");
    const ProgramEnd end = run_program(port_.program, folder_, port_.directory, port_.time_limit);
    if (end.status == REPRISE_UNSUPPORTED) throw PortDeclined();
    try {
      if (!end.mishap.empty()) throw InputError(end.mishap);
      if (hash_inputs() != input_hashes_) throw InputError("it wrote to its input");
      for (const auto& [name, view] : outputs_)
        std::memcpy(view.data, read_output(name, view.spec).data(), view.spec.bytes());
      observables_ = {{"wall_seconds", end.seconds}};
      read_reported_time(end.seconds);
    } catch (const InputError& error) {
      throw PortFailure(
          boost::replace_all_copy(std::string(error.what()), (folder_ / "").string(), "") +
          (end.last_words.empty() ? "" : "\nThe end of its standard error:\n" + end.last_words));
    }
  }

  std::map<std::string, double> timings() const override { return observables_; }

 private:
  std::map<Path, std::string> hash_inputs() const {
    std::map<Path, std::string> hashes;
    std::error_code gone;
    for (const auto& entry : fs::directory_iterator(folder_ / "inputs", gone)) {
      if (input_hashes_.empty() || input_hashes_.contains(entry.path()))
        hashes[entry.path()] = sha256(read_file(entry.path(), UINTMAX_MAX));
    }
    return hashes;
  }

  Array read_output(const std::string& name, const ArraySpec& spec) const {
    const FileFormat format = porting_.format_of(name);
    const Path path = folder_ / "outputs" / file_name(name, format);
    if (!fs::exists(path))
      throw InputError(fmt::format("it did not write outputs/{}", path.filename().string()));
    // An average may be given as its samples.
    if (porting_.estimate(name) != nullptr && spec.shape.empty() && format == FileFormat::npy) {
      const Array samples = ArrayFile(path).read();
      const std::int64_t count = samples.spec().count();
      if (count > 1)
        return conform(
            Array::of<double>(
                {}, {mean_of(conform(samples, {DType::f64, {count}}).values<double>()).value}),
            spec);
    }
    return read_array(path, spec, format);
  }

  void read_reported_time(double wall_seconds) {
    if (outputs_.contains(reported_seconds)) return;
    for (const FileFormat format : {FileFormat::npy, FileFormat::text}) {
      const Path path = folder_ / "outputs" / file_name(reported_seconds, format);
      if (!fs::exists(path)) continue;
      const double seconds = read_array(path, {DType::f64, {}}, format).at(0).real();
      if (!(seconds <= wall_seconds)) {
        throw InputError(fmt::format("it reports a time of {:.3g} s, but ran for only {:.3g} s",
                                     seconds, wall_seconds));
      }
      // A coarse clock reads zero for a small case.
      if (seconds < least_seconds_ && (seconds < 0 || least_seconds_ > 1e-7)) {
        throw InputError(fmt::format(
            "it reports a time of {:.3g} s, which is above any hardware's peak for this much data",
            seconds));
      }
      observables_["self_reported_seconds"] = seconds;
    }
  }

  Port port_;
  PortCall call_;
  Porting porting_;
  double least_seconds_;
  Views outputs_;
  std::optional<TemporaryFolder> temporary_;
  Path folder_ = port_.folder.empty() ? temporary_.emplace().path() : fs::absolute(port_.folder);
  std::map<Path, std::string> input_hashes_;
  std::map<std::string, double> observables_;
};

}  // namespace

void lay_out_folder(const Path& folder, const PortCall& call, const Porting& porting,
                    const Arrays& inputs) {
  make_folder(folder / "inputs");
  make_folder(folder / "outputs");
  write_atomically(folder / "params.json", {params_json(call)});
  if (!porting.formats.empty()) write_atomically(folder / "params.nml", {params_namelist(call)});
  for (const auto& [name, array] : inputs) {
    write_array(folder / "inputs" / file_name(name, porting.format_of(name)), array,
                porting.format_of(name));
  }
}

std::unique_ptr<Runner> make_command_runner(const Port& port, const PortCall& call,
                                            const Porting& porting, double least_seconds,
                                            const Bindings& bindings) {
  return std::make_unique<CommandRunner>(port, call, porting, least_seconds, bindings);
}

}  // namespace reprise::harness
