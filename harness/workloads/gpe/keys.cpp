#include "harness/workloads/gpe/keys.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness::gpe_adapter {
namespace {

constexpr std::uintmax_t max_file_bytes = 1 << 20;
constexpr double max_side = 1 << 20;
constexpr double max_steps = 1e12;

Parameter name_parameter(const char* name, const char* help) {
  return {.name = name, .help = help};
}

class InputFile {
 public:
  InputFile() {
    std::erase_if(keys_, [](const Parameter& key) { return key.type == ParameterType::file; });
    for (const Parameter& key : keys_) names_.push_back(boost::to_upper_copy(key.name));
  }

  void add(const std::string& line, std::size_t number) {
    const std::string text = boost::trim_copy(line.substr(0, line.find('#')));
    if (text.empty()) return;
    const std::optional<Setting> setting = setting_in(text);
    if (!setting && entries_.empty()) return;  // A title.
    if (!setting) throw InputError(fmt::format("expected KEY = value, not '{}'", text));

    const std::size_t index = index_of_name("key", setting->key, names_);
    const Entry entry{value_of(keys_[index], setting->value), number};
    if (const auto [first, is_new] = entries_.emplace(keys_[index].name, entry); !is_new) {
      throw InputError(
          fmt::format("{} is repeated; it is also on line {}", names_[index], first->second.line));
    }
  }

  void fill(Parameters& parameters) const {
    for (const auto& [name, entry] : entries_) {
      if (!parameters.given(name)) parameters.resolve(name, entry.value);
    }
  }

  bool has(const std::string& name) const { return entries_.contains(name); }

 private:
  struct Entry {
    Value value;
    std::size_t line;
  };

  // Without an equals sign, a line is a setting if it has two words: a key or else a number.
  std::optional<Setting> setting_in(const std::string& text) const {
    const std::size_t equals = text.find('=');
    const std::size_t split = equals != std::string::npos ? equals : text.find_first_of(" \t:");
    if (split == std::string::npos || split == 0) return std::nullopt;
    Setting setting{boost::trim_copy(text.substr(0, split)),
                    boost::trim_copy_if(text.substr(split), boost::is_any_of(" \t=:;,\"'"))};
    if (equals != std::string::npos) return setting;
    const bool is_key = std::ranges::count(names_, boost::to_upper_copy(setting.key)) > 0;
    const bool is_number = setting.value.find_first_not_of("0123456789+-.eE") == std::string::npos;
    const bool is_word =
        !setting.value.empty() && setting.value.find_first_of(" \t") == std::string::npos;
    return is_word && (is_key || is_number) ? std::optional(setting) : std::nullopt;
  }

  static Value value_of(const Parameter& key, std::string text) {
    const std::size_t exponent = text.find_first_not_of("0123456789+-.");
    const bool is_fortran = key.type != ParameterType::text && exponent != std::string::npos &&
                            exponent > 0 && (text[exponent] == 'd' || text[exponent] == 'D');
    if (is_fortran) text[exponent] = 'e';
    return parse_value(key, text);
  }

  std::vector<Parameter> keys_ = parameters();
  std::vector<std::string> names_;
  std::map<std::string, Entry> entries_;
};

std::vector<std::string> needed_keys(const Parameters& parameters) {
  std::vector<std::string> keys{"option", "dt", "nstp", "npas", "nrun", "nx", "dx", "gamma"};
  const auto add_if = [&](bool needed, std::initializer_list<std::string> more) {
    if (needed) keys.insert(keys.end(), more);
  };
  const std::string& geometry = parameters.text("geometry");
  add_if(geometry != "xz", {"ny", "dy"});
  add_if(geometry != "xz" || !parameters.has("d_y"), {"nu"});
  add_if(geometry != "xy", {"nz", "dz"});
  add_if(geometry != "xy" || !parameters.has("d_z"), {"lambda"});
  add_if(geometry == "3d", {"cutoff"});
  add_if(!parameters.has("g0") || !parameters.has("gdd0"), {"natoms", "aho"});
  add_if(!parameters.has("g0"), {"as"});
  add_if(!parameters.has("gdd0"), {"add"});
  return keys;
}

}  // namespace

std::vector<Parameter> parameters() {
  return {
      file_parameter("input", "A file of KEY = value lines. The keys are the names below"),
      file_parameter("start", "A saved psi.npy or density. Unset: the trap's ground state"),
      choice_parameter("evolution", {"imaginary", "real"}, "The kind of time"),
      choice_parameter("geometry", {"3d", "xy", "xz"}, "The axes along which the cloud moves"),
      integer_parameter("option", "2", 1, 2, "A step lasts option * dt"),
      integer_parameter("natoms", "5000", 1, 1e15, "Atoms"),
      real_parameter("aho", "1e-6", 1e-12, 1, "The unit of length, in metres"),
      real_parameter("as", "100", -1e6, 1e6, "The scattering length, in Bohr radii"),
      real_parameter("add", "132.7", -1e6, 1e6, "The dipolar length, in Bohr radii"),
      real_parameter("g0", "", -1e12, 1e12, "The contact coupling. Unset: 4 pi natoms as / aho"),
      real_parameter("gdd0", "", -1e12, 1e12, "The dipolar coupling. Unset: 3 natoms add / aho"),
      integer_parameter("nx", "128", 1, max_side, "Points along x: even, and at least 8"),
      integer_parameter("ny", "96", 1, max_side, "The same along y"),
      integer_parameter("nz", "80", 1, max_side, "The same along z"),
      real_parameter("dx", "0.2", 1e-6, 1e6,
                     "The spacing along x. Unset: it follows the trap and the cloud"),
      real_parameter("dy", "0.2", 1e-6, 1e6, "The same along y"),
      real_parameter("dz", "0.2", 1e-6, 1e6, "The same along z"),
      real_parameter("dt", "0.005", 1e-12, 1e3, "The time step. Unset: it follows the trap"),
      real_parameter("gamma", "0.5", 0, 1e6, "The trap's frequency along x"),
      real_parameter("nu", "1", 0, 1e6, "The same along y"),
      real_parameter("lambda", "1.5", 0, 1e6, "The same along z"),
      real_parameter("d_y", "", 1e-6, 1e6, "In xz, the width along y. Unset: 1 / sqrt(nu)"),
      real_parameter("d_z", "", 1e-6, 1e6, "In xy, the width along z. Unset: 1 / sqrt(lambda)"),
      real_parameter("cutoff", "10", 1e-6, 1e9,
                     "In 3d, the range of the dipolar force. Unset: it follows the cloud"),
      integer_parameter("nstp", "100", 0, max_steps,
                        "Steps in which the couplings grow from 0. Unset: none, with start"),
      integer_parameter(
          "npas", "800", 0, max_steps,
          "Steps in which they are held. Unset: in imaginary time, until it converges"),
      integer_parameter("nrun", "100", 0, max_steps, "Last steps"),
      real_parameter("gpar", "1", -1e6, 1e6, "In real time, multiplies g0 for the last steps"),
      real_parameter("gddpar", "1", -1e6, 1e6, "The same for gdd0"),
      real_parameter("tolerance", "", 1e-14, 1,
                     "Stop once mu changes by less than this share in a unit of imaginary time"),
      name_parameter("output", "The name of the table of stages. Unset: stages"),
      name_parameter("rmsout", "The name of the table of sizes. Unset: rms"),
      name_parameter("dynaout", "The name of the sizes against time. Unset: dyna, with outstpt"),
      name_parameter("initout", "The name of the density at the start. Unset: not saved"),
      name_parameter("nstpout", "The same after nstp"),
      name_parameter("npasout", "The same after npas"),
      name_parameter("nrunout", "The name of the final density. Unset: density"),
      integer_parameter("outstpx", "1", 1, max_side, "Text files have every this many points of x"),
      integer_parameter("outstpy", "1", 1, max_side, "The same of y"),
      integer_parameter("outstpz", "1", 1, max_side, "The same of z"),
      integer_parameter("outstpt", "", 1, max_steps, "Steps between sizes. Unset: 1, with dynaout"),
      integer_parameter("potmem", "", 0, 2, "Accepted, and not used"),
      integer_parameter("device", "", 0, 1 << 16, "Accepted, and not used: see --device")};
}

void read_input_file(Parameters& parameters) {
  if (!parameters.has("input")) return;
  const std::string& path = parameters.text("input");
  InputFile file;
  const std::string text = read_text(path, max_file_bytes);
  for (const auto& [line, number] : lines_of(text)) {
    try {
      file.add(std::string(line), number);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, line {}: {}", path, number, error.what()));
    }
  }
  file.fill(parameters);

  std::vector<std::string> missing;
  for (const std::string& key : needed_keys(parameters)) {
    if (!file.has(key) && !parameters.given(key)) missing.push_back(boost::to_upper_copy(key));
  }
  if (!missing.empty()) {
    throw InputError(fmt::format("{} lacks {}, which geometry={} needs", path,
                                 fmt::join(missing, ", "), parameters.text("geometry")));
  }
}

}  // namespace reprise::harness::gpe_adapter
