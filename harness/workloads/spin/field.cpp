// The coefficients and their names become the model's field, and its inputs.
#include <fmt/format.h>

#include "harness/workloads/spin/noises.hpp"
#include "harness/workloads/spin/setup.hpp"

namespace reprise::harness::spin_adapter {
namespace {

// A coefficient that is a file or a noise is the waveform or the noise of its own name.
bool is_formula(const Params& params, const std::string& coefficient) {
  return params.has(coefficient) && !params.is_file(coefficient) && !is_noise(coefficient);
}

// The columns of `channels` that the coefficients are, or that they name.
Waveforms channels_of(const Setup& setup) {
  if (!setup.has(setup.channels)) return {};
  const Parameters& values = setup.by_name();
  std::map<std::string, Channel> wanted;
  for (const std::string* one : setup.coefficients()) {
    if (!setup.has(*one)) wanted[setup.key_of(*one)] = Channel::coefficient;
    if (!is_formula(setup, *one)) continue;
    const auto formula =
        formula_reader::naming(setup.key_of(*one), [&] { return jit::parse(*one); });
    for (const jit::Node& node : formula.free_names()) {
      const std::string& name = node.name;
      const auto is_it = [&](const std::string* other) {
        return setup.key_of(*other) == name && (!setup.has(*other) || is_formula(setup, *other));
      };
      if (std::ranges::any_of(setup.coefficients(), is_it)) {
        wanted[name] = Channel::coefficient;
      } else if (name != "t" && setup.sweep.find(name) == nullptr &&
                 !(values.values().contains(name) && values.has(name))) {
        wanted[name] = Channel::name;
      }
    }
  }
  return read_channels(wanted, setup);
}

}  // namespace

void Setup::read_field() {
  fall_back(benchmark, !has(channels) && std::ranges::none_of(
                                             coefficients(), [&](auto* one) { return has(*one); }));
  if (benchmark) {
    // The paper's. Its pulse starts at 23.3 ms, which is our reading.
    require_exclusive(benchmark, wx, wz);
    resolve(wx, "2*dressing*cos(bias*t)");
    resolve(wz,
            "bias + (t >= onset && t < onset + 2*pi/dressing ? "
            "pulse*sin(dressing*(t - onset)) : 0)");
    for (const auto& [name, value] :
         {Setting{"bias", "2*pi*700e3"}, Setting{"dressing", "2*pi*1e3"},
          Setting{"pulse", "2*pi*70"}, Setting{"onset", "0.0233"}})
      by_name().suggest(name, value);
  }
  Waveforms waveforms = channels_of(*this);
  std::set<std::string> supplied = sweep.names();
  for (const auto& [name, waveform] : waveforms) supplied.insert(name);
  formula_reader::Names names(by_name(), supplied);
  std::map<std::string, jit::Formula> formulas;
  for (const std::string* one : coefficients()) {
    const std::string& name = key_of(*one);
    if (is_formula(*this, *one)) require_no_noise_within(name, *one);
    const std::string otherwise = has(*one) || waveforms.contains(name) ? name : "0";
    formulas[name] = names.read(name, is_formula(*this, *one) ? *one : otherwise, {"t"});
  }

  std::vector<NamedNoise> named_noises;
  std::vector<std::string> fixed;
  // A noise's arguments may add names.
  for (std::size_t i = 0; i < names.all().size(); ++i) {
    const std::string name = names.all()[i];
    if (waveforms.contains(name)) continue;
    if (by_name().is_file(name)) {
      waveforms[name] = read_waveform(names.text(name), formulas.contains(name), *this);
    } else if (!supplied.contains(name) && is_noise(names.text(name))) {
      named_noises.push_back(read_noise(name, names));
    } else {
      if (!supplied.contains(name)) require_no_noise_within(name, names.text(name));
      fixed.push_back(name);
    }
  }
  names.require_all_used();
  sweep.check(names, fixed);

  jit::Scope scope;
  scope.add_scalar("t");
  std::vector<spin::Piece> all;
  for (const std::string& name : names.all()) {
    if (!waveforms.contains(name)) continue;
    scope.add_scalar(name);
    std::ranges::copy(waveforms.at(name), std::back_inserter(all));
    model.waveform_ends.push_back(std::ssize(all));
  }
  if (!all.empty())
    inputs_.emplace(pieces.name, Array::copy_of({{DType::f64, {std::ssize(all), 5}}, all.data()}));
  for (const std::string& name : {key_of(interpolation), key_of(holds_ends), key_of(sample_step)}) {
    if (by_name().given(name) && all.empty()) throw InputError(name + " needs a waveform");
  }
  for (const NamedNoise& noise : named_noises) {
    scope.add_scalar(noise.name);
    noise_names.push_back(noise.name);
    model.ensemble.noises.push_back(noise.kind);
  }
  for (const std::string& name : fixed) scope.add_scalar(name);
  const Array table = sweep.table(names, fixed);
  if (!fixed.empty()) inputs_.emplace(constants.name, table);
  if (model.has_noise()) inputs_.emplace(noises.name, noise_table(named_noises, fixed, table));

  jit::Functions field(scope);
  for (const std::string* one : coefficients())
    formula_reader::naming(key_of(*one), [&] { field.add(formulas.at(key_of(*one))); });
  model.field = field.program(jit::Precision::f64);
}

}  // namespace reprise::harness::spin_adapter
