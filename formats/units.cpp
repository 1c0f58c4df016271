#include "formats/units.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

#include <map>
#include <numbers>
#include <string>

#include "formats/text.hpp"

namespace reprise::harness {
namespace {

constexpr long double turn = 2 * std::numbers::pi_v<long double>;

struct UnitTable {
  const char* usual;
  bool m_is_mega;  // Where the letter case says nothing, as in MEV.
  std::vector<std::pair<std::string_view, PhysicalUnit>> spellings;  // Each may take a prefix.
};

const UnitTable& units_of(PhysicalQuantity quantity) {
  using enum PhysicalQuantity;
  static const std::map<PhysicalQuantity, UnitTable> all{
      {none, {}},
      {length,
       {"m, mm, um or inch",
        false,
        {{"m metre metres meter meters", {1}},
         {"micron microns", {1e-6L}},
         {"Å angstrom", {1e-10L}},
         {"in inch inches", {0.0254L}}}}},
      {time,
       {"s, ms, us or ns",
        false,
        {{"s sec secs second seconds", {1}}, {"min minutes", {60}}, {"h hours", {3600}}}}},
      {angle,
       {"rad, mrad or deg",
        false,
        {{"rad rads radian radians", {1}},
         {"° deg degs degree degrees", {turn / 360}},
         {"turn turns rev", {turn}}}}},
      {angular_frequency,
       {"rad/s, Hz or kHz",
        true,
        {{"rads radsec", {1}}, {"radms", {1e3}}, {"radus", {1e6}}, {"Hz", {turn}}}}},
      {energy, {"eV, keV or MeV", true, {{"eV", {1}}}}},
      {mass_attenuation,
       {"cm2/g or m2/kg", false, {{"cm2g", {0.1L}}, {"mm2g", {1e-3L}}, {"m2kg", {1}}}}},
      {density,
       {"kg/m3 or g/cm3",
        false,
        {{"gm3", {1e-3L}}, {"gL gdm3", {1}}, {"gcm3 gcc gmL", {1e3}}, {"gmm3", {1e6}}}}},
      {conductivity,
       {"W/mK or W/cmK", false, {{"WmK WKm", {1}}, {"WcmK", {100}}, {"WmmK", {1e3}}}}},
      {heat_capacity, {"J/m3K or MJ/m3K", true, {{"Jm3K JKm3", {1}}, {"Jcm3K", {1e6}}}}},
      {specific_heat, {"J/kgK, kJ/kgK or J/gK", true, {{"JkgK JKkg", {1}}, {"JgK", {1e3}}}}},
      {temperature,
       {"K, °C or °F",
        false,
        {{"K °K kelvin", {1}},
         {"C °C ℃ oC degC celsius", {1, 273.15L}},
         {"F °F degF fahrenheit", {5.0L / 9, 459.67L * 5 / 9}}}}}};
  return all.at(quantity);
}

// Within one quantity, the order of the symbols says which of them divide.
std::string symbols_in(std::string_view text, PhysicalQuantity quantity) {
  using Change = std::pair<const char*, const char*>;
  std::string symbols(text);
  for (const auto& [from, to] : std::initializer_list<Change>{{"µ", "u"},
                                                              {"μ", "u"},
                                                              {"Μ", "u"},
                                                              {"º", "°"},
                                                              {"²", "2"},
                                                              {"³", "3"},
                                                              {"⁻", "-"},
                                                              {"−", "-"},
                                                              {"¹", "1"},
                                                              {"-1", ""},
                                                              {"·", ""},
                                                              {"⋅", ""},
                                                              {"per", ""}})
    boost::replace_all(symbols, from, to);
  std::erase_if(symbols, [](char letter) {
    return std::string_view(" ()[]{}^*./_-").find(letter) != std::string_view::npos;
  });
  // A step of 1 °C is one of 1 K.
  if (quantity >= PhysicalQuantity::conductivity && quantity < PhysicalQuantity::temperature) {
    for (const char* step : {"°C", "degC"}) boost::replace_all(symbols, step, "K");
    if (symbols.ends_with('C')) symbols.back() = 'K';
  }
  return symbols;
}

std::optional<long double> prefix_named(std::string_view text, bool m_is_mega) {
  if (text == "G" && m_is_mega) return 1e9;  // A Grad is no gigaradian.
  for (const auto& [names, factor] :
       std::initializer_list<std::pair<std::string_view, long double>>{
           {m_is_mega ? "M mega" : "mega", 1e6},
           {"k kilo", 1e3},
           {"c centi", 1e-2L},
           {"m milli", 1e-3L},
           {"u micro", 1e-6L},
           {"n nano", 1e-9L},
           {"p pico", 1e-12L}}) {
    for (const std::string_view name : words_of(names))
      if (boost::iequals(text, name)) return factor;
  }
  return std::nullopt;
}

}  // namespace

std::optional<PhysicalUnit> unit_named(PhysicalQuantity quantity, std::string_view text) {
  const UnitTable& units = units_of(quantity);
  const std::string symbols = symbols_in(text, quantity);
  std::optional<PhysicalUnit> prefixed;
  for (const auto& [spellings, unit] : units.spellings) {
    for (const std::string_view spelling : words_of(spellings)) {
      if (!boost::iends_with(symbols, spelling)) continue;
      const std::string prefix = symbols.substr(0, symbols.size() - spelling.size());
      if (prefix.empty()) return unit;
      // Nobody counts megaseconds: timeMs is in milliseconds.
      const auto factor =
          prefix_named(prefix, symbols.ends_with(spelling) && boost::iequals(prefix, "m") &&
                                       quantity > PhysicalQuantity::angle
                                   ? prefix == "M"
                                   : units.m_is_mega);
      if (factor && quantity != PhysicalQuantity::temperature)
        prefixed = PhysicalUnit{*factor * unit.factor};
    }
  }
  return prefixed;
}

std::string_view usual_units(PhysicalQuantity quantity) {
  return units_of(quantity).usual;
}

}  // namespace reprise::harness
