#include "harness/workloads/rng/selection.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"
#include "reference/rng/serial.hpp"

namespace reprise::harness::rng_adapter {
namespace {

constexpr unsigned max_bits = 512;
constexpr std::size_t max_typed_length = 1000;

// The papers write GQ58.1.
rng::Generator parse_generator(std::string_view text) {
  std::string name(text);
  std::ranges::replace(name, '.', 'x');
  return static_cast<rng::Generator>(index_of_name("generator", name, generator_names));
}

}  // namespace

rng::Offset parse_count(std::string_view what, std::string_view text) {
  std::string typed = boost::trim_copy(std::string(text));
  std::erase(typed, '_');
  // Leading zeros are left out, as Boost would take them to mean octal. 1e+20 is refused: it is
  // what JSON makes of any number near it.
  static const std::regex form(R"(\+?0*(\d+)(?:(\^|\*\*|[eE])(\d{1,3}))?)");
  if (std::smatch parts; typed.size() <= max_typed_length && std::regex_match(typed, parts, form)) {
    rng::Offset number(parts.str(1));
    if (parts[2].matched) {
      const auto exponent = static_cast<unsigned>(std::stoi(parts[3]));
      const bool is_power = parts[2] == "^" || parts[2] == "**";
      number = is_power ? pow(number, exponent) : number * pow(rng::Offset(10), exponent);
    }
    if (number <= rng::Offset(1) << max_bits) return number;
  }
  throw InputError(fmt::format(
      "{} must be a whole number from 0 to 2^{}, such as 12345, 2^100 or 1e19 (in JSON, put a long "
      "one in quotes), not '{:.200}'",
      what, max_bits, text));
}

Selection::Selection(std::string_view generator, std::string_view kind,
                     const std::optional<std::string>& stream, std::string_view offset)
    : generator_(parse_generator(generator)), offset_(parse_count("offset", offset)) {
  const std::size_t named = index_of_name("stream_kind", kind, kind_names);
  if (!stream && named > 0) throw InputError("stream_kind needs a stream");
  if (!stream) return;
  try {
    const auto length = static_cast<rng::StreamKind>(std::max<std::size_t>(named, 1) - 1);
    const rng::Offset number = parse_count("stream", *stream);
    stream_start_ = rng::stream_offset(generator_, length, number);
    room_ = rng::stream_room(generator_, length, number);
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
}

void Selection::seed(std::uint64_t seed) {
  origin_ = rng::seeded_state(generator_, seed);
}

void Selection::start_from(std::vector<std::uint64_t> words) {
  // NumPy, Python and libstdc++ keep the twister's block, and then how much of it is used.
  std::uint64_t used = 0;
  if (generator_ == rng::Generator::mt19937 && words.size() == rng::twister::words + 1 &&
      words.back() <= rng::twister::words) {
    used = words.back();
    words.pop_back();
  }
  origin_ = {generator_, words};
  if (!rng::is_valid(*origin_)) {
    throw InputError(fmt::format(
        "state needs {} words that are in range for {}, and no recurrence at zero; it has {}",
        rng::default_state(generator_).words.size(), generator_names[static_cast<int>(generator_)],
        words.size()));
  }
  if (used == 0) return;
  rng::Mt19937 engine(*origin_);
  for (; used > 0; --used) engine();
  origin_ = engine.state();
}

rng::State Selection::state() const {
  return rng::jump(origin_ ? *origin_ : rng::default_state(generator_), stream_start_ + offset_);
}

std::string Selection::overlap(const rng::Offset& count) const {
  if (room_ && offset_ + count > *room_)
    return fmt::format("the stream overlaps the next, which starts {} outputs on", room_->str());
  const auto spacing = rng::lane_spacing(generator_);
  if (!spacing || stream_start_ + offset_ + count <= *spacing) return "";
  return fmt::format("past output {}, each lane overlaps the earlier digits of another",
                     spacing->str());
}

}  // namespace reprise::harness::rng_adapter
