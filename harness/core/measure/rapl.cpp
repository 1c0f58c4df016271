#include "harness/core/measure/rapl.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

std::int64_t read_microjoules(const Path& file) {
  if (std::int64_t value = 0; std::ifstream(file) >> value) return value;
  throw EnvironmentError(
      fmt::format("cannot read {} (Linux lets only root read RAPL by default)", file.string()));
}

class Zone {
 public:
  explicit Zone(const Path& folder)
      : counter_(folder / "energy_uj"),
        range_(read_microjoules(folder / "max_energy_range_uj")),
        last_(read_microjoules(counter_)) {}

  std::int64_t microjoules_since_opening() {
    const std::int64_t now = read_microjoules(counter_);
    const std::int64_t change = now - std::exchange(last_, now);
    return total_ += change < 0 ? change + range_ : change;
  }

 private:
  Path counter_;
  std::int64_t range_;
  std::int64_t last_;
  std::int64_t total_ = 0;
};

// "core" lies inside a package, "psys" contains it, and intel-rapl-mmio repeats it.
bool is_package(const Path& folder) {
  std::string name;
  std::ifstream(folder / "name") >> name;
  return folder.filename().string().starts_with("intel-rapl:") && name.starts_with("package-");
}

}  // namespace

EnergyCounter open_rapl(const Path& powercap) {
  std::vector<Zone> zones;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(powercap, missing)) {
    if (is_package(entry)) zones.emplace_back(entry);
  }
  if (zones.empty()) throw EnvironmentError("this machine exposes no RAPL counter");
  return {"RAPL package counter", [zones]() mutable {
            std::int64_t total = 0;
            for (Zone& zone : zones) total += zone.microjoules_since_opening();
            return static_cast<double>(total) * 1e-6;
          }};
}

}  // namespace reprise::harness
