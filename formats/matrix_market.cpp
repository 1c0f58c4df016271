#include "formats/matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <optional>
#include <sstream>
#include <utility>

#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using Words = std::vector<std::string>;

constexpr std::streamsize max_line_bytes = 65536;
constexpr std::int64_t max_side = std::int64_t{1} << 30;

// It may follow a byte-order mark, and some programs write only one '%'.
bool is_banner(std::string_view word) {
  const std::size_t mark = word.rfind('%');
  return mark != std::string_view::npos && same_name(word.substr(mark + 1), "MatrixMarket");
}

double parse_number(std::string word) {
  std::ranges::replace_if(word, [](char c) { return c == 'D' || c == 'd'; }, 'e');  // Fortran's.
  char* end = nullptr;
  const double number = std::strtod(word.c_str(), &end);
  if (*end != '\0') {
    const bool has_comma = word.find(',') != std::string::npos;
    throw InputError(
        fmt::format("'{:.40}' is not a number{}", word,
                    has_comma ? " (use a decimal point, and spaces between numbers)" : ""));
  }
  if (!std::isfinite(number)) throw InputError(fmt::format("'{:.40}' is NaN or Inf", word));
  return number;
}

std::int64_t parse_count(const std::string& word, const char* what, std::int64_t min,
                         std::int64_t max) {
  const double number = parse_number(word);
  if (number != std::trunc(number) || number < static_cast<double>(min) ||
      number > static_cast<double>(max)) {
    throw InputError(
        fmt::format("the {} must be an integer from {} to {}, not {:.40}", what, min, max, word));
  }
  return static_cast<std::int64_t>(number);
}

void require_words(const Words& words, std::size_t count, const char* what) {
  if (words.empty()) throw InputError(fmt::format("the file is cut off: {} is missing", what));
  if (words.size() != count) {
    throw InputError(fmt::format("{} should have {} fields, separated by spaces, and has {}", what,
                                 count, words.size()));
  }
}

}  // namespace

class MatrixMarketFile::Lines {
 public:
  explicit Lines(const Path& path) : path_(path), file_(open_input(path)) {}

  // The next line that is neither blank nor, after the banner, a comment. Empty at the end.
  Words next() {
    while (file_.getline(line_.data(), max_line_bytes)) {
      ++number_;
      if (line_.front() == '\0') continue;
      std::istringstream text(line_.data());
      Words words(std::istream_iterator<std::string>(text), {});
      if (words.empty() || (started_ && words.front().starts_with('%'))) continue;
      started_ = true;
      return words;
    }
    if (!file_.eof()) throw InputError("the next line is over 64 KiB long");
    return {};
  }

  template <class Action>
  void naming_the_line(const Action& action) {
    try {
      action();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, line {}: {}", path_.string(),
                                   std::max<std::int64_t>(number_, 1), error.what()));
    }
  }

 private:
  Path path_;
  std::ifstream file_;
  std::vector<char> line_ = std::vector<char>(max_line_bytes);
  std::int64_t number_ = 0;
  bool started_ = false;
};

bool MatrixMarketFile::recognises(const Path& path) {
  std::string first;
  std::ifstream file = open_input(path);
  file.width(32);
  file >> first;
  return is_banner(first) || same_name(path.extension().string(), ".mtx");
}

MatrixMarketFile::MatrixMarketFile(Path path) : path_(std::move(path)) {
  Lines lines(path_);
  lines.naming_the_line([&] { read_header(lines); });
}

void MatrixMarketFile::read_header(Lines& lines) {
  const Words banner = lines.next();
  if (banner.empty()) throw InputError("the file is empty");
  if (banner.size() != 5 || !is_banner(banner[0]) || !same_name(banner[1], "matrix")) {
    throw InputError(
        "it must start, in plain text, with a line such as '%%MatrixMarket matrix array real "
        "general'");
  }
  sparse_ = index_of_name("format", banner[2], {"array", "coordinate"}) == 1;
  constexpr std::array numbers{1, 1, 1, 2, 0};
  numbers_per_value_ = numbers.at(
      index_of_name("field", banner[3], {"real", "double", "integer", "complex", "pattern"}));
  symmetry_ = static_cast<Symmetry>(index_of_name(
      "symmetry", banner[4], {"general", "symmetric", "skew-symmetric", "hermitian"}));
  if (numbers_per_value_ == 0 && !sparse_)
    throw InputError("a pattern needs the coordinate format");

  const Words sizes = lines.next();
  require_words(sizes, sparse_ ? 3 : 2, "the line of sizes");
  const std::int64_t rows = parse_count(sizes[0], "number of rows", 1, max_side);
  const std::int64_t columns = parse_count(sizes[1], "number of columns", 1, max_side);
  if (symmetry_ != Symmetry::general && rows != columns) {
    throw InputError(fmt::format("a {} matrix must be square", banner[4]));
  }
  spec_ = {numbers_per_value_ == 2 ? DType::c128 : DType::f64, {rows, columns}};
  entries_ = sparse_ ? parse_count(sizes[2], "number of entries", 0, max_side * max_side)
             : symmetry_ == Symmetry::general
                 ? rows * columns
                 : rows * (rows + (symmetry_ == Symmetry::skew ? -1 : 1)) / 2;
}

void MatrixMarketFile::read_entries(Lines& lines, const Array& matrix) const {
  const std::int64_t rows = spec_.shape[0];
  const std::int64_t columns = spec_.shape[1];
  const auto add = [&](std::int64_t i, std::int64_t j, std::complex<double> value) {
    if (numbers_per_value_ == 2) {
      matrix.values<std::complex<double>>()[i * columns + j] += value;
    } else {
      matrix.values<double>()[i * columns + j] += value.real();
    }
  };
  // A dense file goes down each column, from the diagonal if it has a symmetry.
  const auto top_of = [&](std::int64_t j) {
    return symmetry_ == Symmetry::general ? 0 : symmetry_ == Symmetry::skew ? j + 1 : j;
  };
  const std::size_t first = sparse_ ? 2 : 0;
  std::optional<bool> lower_triangle;
  for (std::int64_t entry = 0, j = 0, i = top_of(0); entry < entries_; ++entry) {
    const Words words = lines.next();
    require_words(words, first + numbers_per_value_, "an entry");
    if (sparse_) {
      i = parse_count(words[0], "row", 1, rows) - 1;
      j = parse_count(words[1], "column", 1, columns) - 1;
    }
    const std::complex<double> value(numbers_per_value_ > 0 ? parse_number(words[first]) : 1,
                                     numbers_per_value_ > 1 ? parse_number(words[first + 1]) : 0);
    add(i, j, value);
    if (i != j && symmetry_ != Symmetry::general) {
      if (std::exchange(lower_triangle, i > j) == (i < j)) {
        throw InputError(
            "entries lie on both sides of the diagonal: list one, or call it 'general'");
      }
      add(j, i,
          symmetry_ == Symmetry::skew        ? -value
          : symmetry_ == Symmetry::hermitian ? std::conj(value)
                                             : value);
    }
    if (++i == rows) i = top_of(++j);
  }
  if (!lines.next().empty())
    throw InputError(fmt::format("there are more than the {} entries declared", entries_));
}

Array MatrixMarketFile::read() const {
  Array matrix(spec_);
  std::memset(matrix.data(), 0, spec_.bytes());
  Lines lines(path_);
  lines.naming_the_line([&] {
    lines.next();  // The banner and the sizes.
    lines.next();
    read_entries(lines, matrix);
  });
  return matrix;
}

}  // namespace reprise::harness
