#pragma once

#include "tests/support/judged.hpp"

namespace reprise::test {

// Spin-1/2, and spin-1 with 3, 4 and 8 coefficients.
inline Settings field(int kind, Settings settings) {
  settings.insert(settings.end(), {{"wx", "3*cos(8*t) + (t >= 0.5)"},
                                   {"wy", "t"},
                                   {"wz", "9 + sin(t)"},
                                   {"spin", kind == 0 ? "0.5" : "1"},
                                   {"state", kind == 0 ? "1,2i" : "1,2i,-1"},
                                   {"duration", "1"}});
  if (kind >= 2) settings.push_back({"wq", "4*t"});
  if (kind == 3)
    settings.insert(settings.end(), {{"wu1", "t"}, {"wu2", "2"}, {"wv1", "cos(t)"}, {"wv2", "-1"}});
  return settings;
}

// The same with each kind of noise, of which one is gated and one multiplies another.
inline Settings noisy_field(int kind, Settings settings) {
  settings = field(kind, std::move(settings));
  for (auto& [name, value] : settings) {
    if (name == "wx") value = "(1 + a)*(3 + b) + (t > 0.314 ? c : 0)";
    if (name == "wz") value += " + w + d";
  }
  settings.insert(settings.end(), {{"a", "ou(0.3, tau)"},
                                   {"b", "telegraph(2, tau)"},
                                   {"c", "white(0.5)"},
                                   {"d", "ou(1, 1e9)"},
                                   {"sweep", "tau:0.003:0.7:2,w:1:1:1"}});
  return settings;
}

inline void expect_ensembles_to_agree(const std::string& implementation) {
  for (int kind = 0; const char* ensemble : {"2", "33", "128", "131"}) {
    for (const auto& [keep, method] :
         {std::pair("final", "euler"), {"means", "heun"}, {"states", "cf4"}}) {
      expect_pass("spin",
                  noisy_field(kind, {{"ensemble", ensemble},
                                     {"keep", keep},
                                     {"method", method},
                                     {"step", "0.05"},
                                     {"output_step", "0.35"}}),
                  {implementation});
    }
    ++kind;
  }
}

}  // namespace reprise::test
