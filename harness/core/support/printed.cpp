#include "harness/core/support/printed.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace reprise::harness {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

class Places {
 public:
  void add(std::string_view word) {
    const auto mark =
        std::ranges::find_if(word, [](char letter) { return letter == '.' || letter == ','; });
    const auto start = mark == word.end() ? std::ranges::find_if(word, is_digit) : mark + 1;
    if (start == word.end() && mark == word.end()) return;
    auto end = std::find_if_not(start, word.end(), is_digit);
    const int written = mark == word.end() ? 0 : static_cast<int>(end - start);
    const int digits = printed_digits(word);
    ++count_;
    with_most_digits_ = digits > digits_ ? 1 : with_most_digits_ + (digits == digits_ ? 1 : 0);
    digits_ = std::max(digits_, digits);
    if (end == word.end())
      with_most_decimals_ = written > fixed_decimals_
                                ? 1
                                : with_most_decimals_ + (written == fixed_decimals_ ? 1 : 0);
    has_fraction_ |= !is_printed_integer(word);
    if (end == word.end()) fixed_decimals_ = std::max(fixed_decimals_, written);
    if (end != word.end() && digits == 0) return;  // 0.00e+00 is exact.
    end = std::find_if(end, word.end(),
                       [](char letter) { return letter == '-' || is_digit(letter); });
    std::int16_t exponent = 0;
    std::from_chars(end, word.end(), exponent);
    decimals_ = std::max(decimals_.value_or(written - exponent), written - exponent);
  }

  Resolution resolution(int least_digits) const {
    // Many numbers of one length come from a format, however short.
    if (count_ >= 8 && 4 * std::max(with_most_digits_, with_most_decimals_) >= 3 * count_)
      least_digits = std::min(least_digits, 4);
    if (!has_fraction_ || !decimals_ || std::max(digits_, fixed_decimals_) < least_digits)
      return {};
    return {digits_ < least_digits ? 0 : digits_, std::pow(10.0, -*decimals_)};
  }

 private:
  std::int64_t count_ = 0;
  std::int64_t with_most_digits_ = 0;
  std::int64_t with_most_decimals_ = 0;
  int digits_ = 0;
  int fixed_decimals_ = 0;
  std::optional<int> decimals_;
  bool has_fraction_ = false;
};

}  // namespace

std::optional<double> printed_number(std::string_view word) {
  double value = 0;
  if (const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
      error == std::errc() && end == word.end())
    return value;
  if (word.empty() || word.ends_with(',') || word.find_first_of("xX") != std::string::npos)
    return std::nullopt;
  std::string plain(word);
  for (const std::string_view minus : {"−", "–"}) boost::replace_all(plain, minus, "-");
  for (char& letter : plain)
    letter = letter == 'd' || letter == 'D' ? 'e' : letter == ',' ? '.' : letter;
  // Fortran drops the letter from an exponent of three digits.
  if (plain.size() > 5 && plain.find_last_of("+-") == plain.size() - 4 &&
      plain.find_first_of("eE") == std::string::npos && plain.find('.') != std::string::npos)
    plain.insert(plain.size() - 4, "e");
  char* end = nullptr;
  value = std::strtod(plain.c_str(), &end);
  return end == plain.data() + plain.size() ? std::optional(value) : std::nullopt;
}

bool is_printed_integer(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  return !word.empty() && std::ranges::all_of(word, is_digit);
}

int printed_digits(std::string_view word) {
  int digits = 0;
  bool has_begun = false;
  for (const char letter : word) {
    if (is_digit(letter)) {
      has_begun = true;
      digits += digits > 0 || letter != '0' ? 1 : 0;
    } else if (has_begun && letter != '.' && letter != ',') {
      break;
    }
  }
  return digits;
}

double Resolution::at(double magnitude) const {
  if (digits == 0 || magnitude == 0) return step;
  return std::max(step, std::pow(10.0, std::floor(std::log10(magnitude)) + 1 - digits));
}

Resolution resolution_of(std::span<const std::string_view> words, int least_digits) {
  Places places;
  for (const std::string_view word : words) places.add(word);
  return places.resolution(least_digits);
}

template <std::floating_point Real>
Resolution resolution_of(std::span<const Real> values, int least_digits) {
  Places places;
  std::array<char, 32> word{};
  for (const Real value : values)
    places.add({word.data(), std::to_chars(word.begin(), word.end(), value).ptr});
  return places.resolution(least_digits);
}
template Resolution resolution_of(std::span<const float>, int);
template Resolution resolution_of(std::span<const double>, int);

}  // namespace reprise::harness
