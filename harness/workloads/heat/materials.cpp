#include "harness/workloads/heat/materials.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "formats/table.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/workload/lists.hpp"
#include "reference/heat/model.hpp"

namespace reprise::harness::heat_adapter {
namespace {

constexpr double largest_property = 1e15;

namespace column {
enum : std::size_t { label, temperature, conductivity, capacity, density, specific_heat };
}

InputTable open_table(const Path& path) {
  std::vector<TableColumn> columns{
      {"label", "phase id phaseid materialid"},
      {"temperature", "t temp", PhysicalQuantity::temperature, "K"},
      {"conductivity", "k thermalconductivity lambda λ kappa κ", PhysicalQuantity::conductivity,
       "W/mK"},
      {"capacity", "heatcapacity volumetricheatcapacity rhocp", PhysicalQuantity::heat_capacity,
       "J/m3K"},
      {"density", "rho ρ", PhysicalQuantity::density, "kg/m3"},
      {"specific_heat",
       "specificheat cp specificheatcapacity heatcapacity heatcapacityatconstantpressure",
       PhysicalQuantity::specific_heat, "J/kgK"}};
  for (TableColumn& each : columns) {
    each.is_optional = each.name != "conductivity";
    each.needs_name = true;
  }
  return {path, columns};
}

std::optional<double> capacity_in(const InputTable& table, std::int64_t row) {
  using namespace column;
  const auto has = [&](std::size_t each) { return !std::isnan(table[row][each]); };
  table.require(has(specific_heat) || !has(density) || !has(capacity), row,
                "with a density, name the heat capacity per kilogram specific_heat");
  const bool is_pore = table[row][conductivity] == 0;
  table.require(has(specific_heat) ? has(density) && !has(capacity) : !has(density) || is_pore, row,
                "give either capacity, or density and specific_heat");
  if (has(specific_heat)) return table[row][density] * table[row][specific_heat];
  return has(capacity) ? std::optional(table[row][capacity]) : std::nullopt;
}

std::vector<Phase> read_table(const Path& path, bool needs_capacity) {
  using namespace column;
  const InputTable table = open_table(path);
  if (!table.has(label)) table.require_no_stand_in("label");
  if (needs_capacity && !table.has(capacity) && !table.has(specific_heat))
    table.require_no_stand_in("capacity, density or specific_heat");
  std::vector<Phase> phases;
  std::set<double> constant;
  for (std::int64_t row = 0; row < table.rows() && phases.size() <= heat::max_labels; ++row) {
    const std::span<const double> values = table[row];
    for (const double property : values.subspan(conductivity))
      table.require(!(property < 0 || property > largest_property), row,
                    "a property is not from 0 to 1e15");
    const bool has_temperature = !std::isnan(values[temperature]);
    table.require(!std::isnan(values[label]) || (!table.has(label) && !has_temperature), row,
                  "it has no label");
    const Phase own{.capacity = needs_capacity ? capacity_in(table, row) : std::nullopt,
                    .label = table.has(label) ? std::optional(values[label]) : std::nullopt,
                    .was_converted_to_kelvin =
                        unit_named(PhysicalQuantity::temperature, table.stated_unit(temperature))
                            .value_or(PhysicalUnit()) != PhysicalUnit()};
    auto phase = own.label ? std::ranges::find(phases, own.label, &Phase::label) : phases.end();
    if (phase == phases.end()) {
      phase = phases.insert(phase, own);
    } else {
      table.require(has_temperature && !phase->conductivities.contains(values[temperature]) &&
                        !constant.contains(*own.label),
                    row, fmt::format("label {} is repeated without a new temperature", *own.label));
      table.require(!own.capacity || own.capacity == phase->capacity, row,
                    "a phase's heat capacity cannot depend on temperature");
    }
    if (own.label && !has_temperature) constant.insert(*own.label);
    phase->conductivities[has_temperature ? values[temperature] : 0] = values[conductivity];
  }
  std::ranges::stable_sort(phases, {}, &Phase::label);
  return phases;
}

std::vector<Phase> read_lists(Parameters& parameters) {
  if (!parameters.has("conductivity")) {
    if (parameters.has("volume")) throw InputError("a volume needs conductivity or materials");
    parameters.resolve("conductivity", parameters.text("sample") == "uniform" ? "1" : "1,10");
  }
  std::vector<Phase> phases;
  for (const double k :
       parse_reals("conductivity", parameters.text("conductivity"), 0, largest_property))
    phases.push_back({{{0, k}}});
  if (!parameters.has("capacity")) return phases;
  const auto capacities = parse_reals("capacity", parameters.text("capacity"), 0, largest_property);
  if (capacities.size() != phases.size()) {
    throw InputError(fmt::format("conductivity has {} values, and capacity has {}", phases.size(),
                                 capacities.size()));
  }
  for (std::size_t i = 0; i < phases.size(); ++i) phases[i].capacity = capacities[i];
  return phases;
}

}  // namespace

double Phase::conductivity_at(double temperature) const {
  const auto above = conductivities.upper_bound(temperature);
  if (above == conductivities.begin()) return above->second;
  const auto below = std::prev(above);
  if (above == conductivities.end()) return below->second;
  return std::lerp(below->second, above->second,
                   (temperature - below->first) / (above->first - below->first));
}

std::vector<Phase> read_phases(Parameters& parameters) {
  parameters.require_exclusive("materials", {"conductivity", "capacity"});
  std::vector<Phase> phases =
      parameters.has("materials")
          ? read_table(parameters.text("materials"), parameters.text("mode") == "transient")
          : read_lists(parameters);
  if (phases.size() > heat::max_labels)
    throw InputError(fmt::format("over {} phases are given", heat::max_labels));
  return phases;
}

}  // namespace reprise::harness::heat_adapter
