// Cases of paths that between them use every method, generator and kind of formula.
#pragma once

#include "tests/support/judged.hpp"

namespace reprise::test {

// None is chaotic, so paths can be compared to the end.
inline const std::vector<Settings> models{
    {{"amplitude", "1"}, {"omega", "3"}, {"gamma", "3"}, {"force", "6"}},
    {{"model", "overdamped"},
     {"potential", "unit"},
     {"method", "euler"},
     {"dt", "1e-3"},
     {"generator", "xorshift"}},
    {{"model", "formula"},
     {"drift_x", "y - x"},
     {"noise_x", "sin(x)/3"},
     {"drift_y", "sin(t) - y"},
     {"noise_y", "k*drive"},
     {"x0", "u"},
     {"scan", "k:0:1:3"}},
    {{"model", "formula"},
     {"drift_x", "-x"},
     {"noise_x", "t + drive"},
     {"noise_z", "1"},
     {"generator", "xorshift"}},
    {{"model", "formula"},
     {"drift_x", "1 - x"},
     {"noise_x", "sqrt(1 + x^2)/3"},
     {"convention", "stratonovich"}},
    {{"model", "formula"},
     {"noise_x", "sqrt(2*k)"},
     {"drift_v", "x - v"},
     {"noise_y", "1"},
     {"noise_z", "k"},
     {"correlation", "xy=k,xz=-k"},
     {"scan", "k:0:0.7:3"},
     {"generator", "xorshift"}},
    {{"model", "formula"},
     {"drift_x", "-x"},
     {"noise_x", "sqrt(2 + sin(z))/3"},
     {"noise_v", "cos(x + v)/4"},
     {"noise_y", "0"},
     {"noise_z", "0.5"},
     {"correlation", "0.6"},
     {"convention", "stratonovich"}}};

// With each method, and with all four variables beside the clock.
inline const std::vector<Settings> stopped_models{
    {{"model", "overdamped"}, {"x0", "0"}, {"stop_when", "abs(x) > 1"}},
    {{"model", "ou"}, {"method", "euler"}, {"stop_when", "x > 1 + drive/2"}},
    {{"model", "formula"},
     {"noise_x", "1 + x/4"},
     {"noise_v", "1"},
     {"drift_y", "v"},
     {"noise_z", "2"},
     {"convention", "stratonovich"},
     {"stop_when", "hypot(x, z) >= r || y > 1 && v > 0"},
     {"scan", "r:1:3:2"}},
    {{"model", "formula"},
     {"noise_x", "1"},
     {"noise_v", "1"},
     {"noise_y", "2"},
     {"correlation", "xy=-1"},
     {"stop_when", "v + y > 1"}}};

inline Settings with(Settings settings, const Settings& more) {
  settings.insert(settings.end(), more.begin(), more.end());
  return settings;
}

}  // namespace reprise::test
