#include "formats/geometry_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::numbers::pi;

// Degrees pass a turn, and are round numbers. Radians that pass two turns end on a half turn, or a
// step short of one.
bool can_be_radians(const std::vector<double>& angles) {
  const auto is_near_whole = [](double x) { return std::abs(x - std::round(x)) < 1e-4; };
  const auto [least, most] = std::ranges::minmax(angles);
  const double reach = std::max(most, -least);
  if (reach < 2 * pi + 0.02) return true;
  if (std::ranges::all_of(angles, [&](double angle) { return is_near_whole(100 * angle); }))
    return false;
  const double step = (most - least) / std::max(1.0, static_cast<double>(angles.size()) - 1);
  return reach <= 4 * pi ||
         (!is_near_whole(100 * reach) &&
          (is_near_whole((most - least) / pi) || is_near_whole((most - least + step) / pi)));
}

}  // namespace

void add_vector_columns(std::vector<TableColumn>& columns, const std::string& name,
                        const char* synonyms, PhysicalQuantity quantity, const std::string& unit) {
  for (const char axis : {'x', 'y', 'z'}) {
    TableColumn& column = columns.emplace_back(TableColumn{name + axis, "", quantity, unit});
    column.excluded = "yaw pitch roll";
    for (const std::string_view word : words_of(synonyms))
      column.synonyms += fmt::format("{0}{1} {1}{0} ", word, axis);
  }
}

std::vector<double> angles_in(const InputTable& table, std::size_t column, const std::string& path,
                              const std::string& angle_unit) {
  std::vector<double> angles(table.rows());
  for (std::int64_t row = 0; row < table.rows(); ++row) angles[row] = table[row][column];
  if (!table.stated_unit(column).empty()) return angles;
  const bool is_imods = same_name(Path(path).extension().string(), ".tlt");
  if (angle_unit.empty() && !is_imods && !can_be_radians(angles)) {
    throw InputError(fmt::format(
        "'{}' has angles from {:g} to {:g}, which can hardly be radians; write (deg) or (rad) in "
        "its header, or set angle_unit",
        path, std::ranges::min(angles), std::ranges::max(angles)));
  }
  if (angle_unit.empty() ? is_imods : angle_unit == "deg")
    for (double& angle : angles) angle *= pi / 180;
  return angles;
}

}  // namespace reprise::harness
