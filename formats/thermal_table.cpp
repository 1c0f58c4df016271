#include "formats/thermal_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/table.hpp"

namespace reprise::harness {
namespace {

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

}  // namespace

std::vector<ThermalMaterial> read_thermal_table(const Path& path, bool needs_capacity,
                                                std::size_t most) {
  using namespace column;
  const InputTable table = open_table(path);
  if (!table.has(label)) table.require_no_stand_in("label");
  if (needs_capacity && !table.has(capacity) && !table.has(specific_heat))
    table.require_no_stand_in("capacity, density or specific_heat");
  std::vector<ThermalMaterial> phases;
  std::set<double> constant;
  for (std::int64_t row = 0; row < table.rows() && phases.size() <= most; ++row) {
    const std::span<const double> values = table[row];
    for (const double property : values.subspan(conductivity))
      table.require(!(property < 0 || property > largest_property), row,
                    "a property is not from 0 to 1e15");
    const bool has_temperature = !std::isnan(values[temperature]);
    table.require(!std::isnan(values[label]) || (!table.has(label) && !has_temperature), row,
                  "it has no label");
    const ThermalMaterial own{
        .capacity = needs_capacity ? capacity_in(table, row) : std::nullopt,
        .label = table.has(label) ? std::optional(values[label]) : std::nullopt,
        .was_converted_to_kelvin =
            unit_named(PhysicalQuantity::temperature, table.stated_unit(temperature))
                .value_or(PhysicalUnit()) != PhysicalUnit()};
    auto phase =
        own.label ? std::ranges::find(phases, own.label, &ThermalMaterial::label) : phases.end();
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
  std::ranges::stable_sort(phases, {}, &ThermalMaterial::label);
  return phases;
}

}  // namespace reprise::harness
