#include "harness/workloads/motif/matrices.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include "harness/support/errors.hpp"
#include "harness/support/lines.hpp"
#include "harness/support/text.hpp"
#include "harness/workload/parameters.hpp"

namespace reprise::harness::motifs {
namespace {

using Words = std::vector<std::string>;

constexpr std::uintmax_t max_file_bytes = 64 << 20;
constexpr std::size_t longest_line = 10'000;
constexpr double default_sites = 20;  // MEME's.
constexpr std::string_view letters = "ACGT";

Words words_of(const std::string& line, const char* separators) {
  Words words;
  boost::split(words, line, boost::is_any_of(separators), boost::token_compress_on);
  std::erase(words, "");
  return words;
}

double total(const motif::Column& column) {
  return std::reduce(column.begin(), column.end());
}

bool has_jaspar_header(LineReader lines) {
  while (const auto line = lines.next()) {
    if (boost::trim_left_copy(*line).starts_with('>')) return true;
  }
  return false;
}

class Parser {
 public:
  explicit Parser(const Path& path) : path_(path), lines_(path, max_file_bytes) {}

  std::vector<Matrix> parse() {
    std::vector<Matrix> matrices;
    std::set<std::string> ids;
    const bool is_jaspar = has_jaspar_header(lines_);
    try {
      while (const auto line = next_line()) {
        if (!(is_jaspar ? line->starts_with('>') : starts_motif(*line))) {
          if (is_jaspar && !matrices.empty())
            throw InputError("a fifth row, where a line like >ID should be");
          if (boost::istarts_with(*line, "ALPHABET=") && !boost::iends_with(*line, "ACGT") &&
              !boost::iends_with(*line, "ACGU"))
            throw InputError("the alphabet must be ACGT");
          continue;
        }
        Words names = words_of(line->substr(is_jaspar ? 1 : 5), " \t");
        if (names.empty()) throw InputError("a matrix needs an id");
        names.resize(2);
        if (!ids.insert(names[0]).second)
          throw InputError(fmt::format("the id {:.100} is used twice", names[0]));
        if (std::ssize(ids) > motif::max_matrices)
          throw InputError(fmt::format("there may be {} matrices", motif::max_matrices));
        matrices.push_back(
            {printable(names[0]), printable(names[1]), is_jaspar ? jaspar_rows() : meme_rows()});
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("'{}', line {}: {}", path_.string(), last_read_, error.what()));
    }
    if (matrices.empty()) {
      throw InputError(
          fmt::format("'{}' holds no matrix. JASPAR's start with >ID, and MEME's with MOTIF ID",
                      path_.string()));
    }
    return matrices;
  }

 private:
  static bool starts_motif(const std::string& line) {
    return boost::istarts_with(line, "MOTIF ") || boost::istarts_with(line, "MOTIF\t");
  }

  std::optional<std::string> next_line() {
    if (put_back_) return std::exchange(put_back_, std::nullopt);
    while (const auto whole = lines_.next()) {
      std::string line = boost::trim_copy(*whole);
      if (line.empty() || line.starts_with('#')) continue;
      last_read_ = lines_.number();
      if (line.size() > longest_line) throw InputError("it is too long");
      return line;
    }
    return std::nullopt;
  }

  static double number(const std::string& what, const std::string& word, double min, double max) {
    return std::get<double>(parse_value(real_parameter(what.c_str(), "", min, max, ""), word));
  }

  static void require_width(std::size_t width) {
    if (width < 1 || width > motif::max_width)
      throw InputError(
          fmt::format("a matrix must have from 1 to {} columns, not {}", motif::max_width, width));
  }

  motif::Counts jaspar_rows() {
    motif::Counts counts;
    std::set<std::size_t> seen;
    for (std::size_t row = 0; row < 4; ++row) {
      const auto line = next_line();
      if (!line || line->starts_with('>'))
        throw InputError(fmt::format("a matrix ends after {} of its 4 rows", row));
      if (line->find('[') != std::string::npos && !line->ends_with(']'))
        throw InputError("the row is cut off before its ]");
      // Beside blanks, a comma within a number is a decimal one, and is refused.
      const bool has_blanks = words_of(*line, " \t[]").size() > 2;
      Words words = words_of(boost::replace_all_copy(*line, ", ", " "),
                             has_blanks ? " \t[]|:;" : " \t[]|:;,");
      const std::size_t label = words.empty() || words[0].size() > 1
                                    ? std::string::npos
                                    : letters.find(boost::to_upper_copy(words[0]));
      if (label != std::string::npos) words.erase(words.begin());
      const std::size_t base = label != std::string::npos ? label : row;
      if (!seen.insert(base).second)
        throw InputError(fmt::format("a second row for {}", letters[base]));
      require_width(words.size());
      if (row > 0 && words.size() != counts.size())
        throw InputError(fmt::format("the row has {} counts, and the first has {}", words.size(),
                                     counts.size()));
      counts.resize(words.size());
      for (std::size_t j = 0; j < words.size(); ++j)
        counts[j][base] = number("count", words[j], 0, 1e15);
    }
    // The pseudocount would weigh as much as all of them.
    const auto is_share = [](const motif::Column& column) {
      return std::abs(total(column) - 1) < 0.02;
    };
    if (std::ranges::all_of(counts, is_share))
      throw InputError(
          "each column sums to 1, but counts are needed. Multiply them by the number of sites");
    return counts;
  }

  motif::Counts meme_rows() {
    std::optional<std::string> line;
    do {
      line = next_line();
      if (!line || starts_motif(*line))
        throw InputError("a motif has no letter-probability matrix");
    } while (!boost::istarts_with(*line, "letter-probability"));
    const Words fields = words_of(boost::to_lower_copy(*line), " \t=:");
    const auto field = [&](const std::string& key) -> std::optional<double> {
      const auto found = std::ranges::find(fields, key);
      if (found == fields.end() || found + 1 == fields.end()) return std::nullopt;
      return number(key, found[1], 0, 1e15);
    };
    if (field("alength").value_or(4) != 4) throw InputError("the alphabet must have 4 letters");
    const double sites = field("nsites").value_or(0) > 0 ? *field("nsites") : default_sites;
    const std::optional<double> width = field("w");

    motif::Counts counts;
    while ((line = next_line())) {
      if (std::isdigit(static_cast<unsigned char>(line->front())) == 0 && !line->starts_with('.')) {
        put_back_ = line;
        break;
      }
      const Words words = words_of(*line, " \t");
      if (words.size() != 4)
        throw InputError(fmt::format("a row needs 4 probabilities, not {}", words.size()));
      motif::Column& column = counts.emplace_back();
      std::ranges::transform(words, column.begin(), [&](const std::string& word) {
        return sites * number("probability", word, 0, 1);
      });
      if (std::abs(total(column) / sites - 1) > 0.05)
        throw InputError("the row's probabilities do not sum to 1");
    }
    if (width && *width != static_cast<double>(counts.size()))
      throw InputError(fmt::format("the matrix has {} rows, but w= {}", counts.size(), *width));
    require_width(counts.size());
    return counts;
  }

  Path path_;
  LineReader lines_;
  std::optional<std::string> put_back_;
  std::size_t last_read_ = 0;
};

}  // namespace

std::vector<Matrix> read_matrices(const Path& path) {
  return Parser(path).parse();
}

std::string meme_text(const Matrix& matrix, const motif::Column& frequencies, int strands) {
  const double sites = total(matrix.counts.front());
  std::string text = fmt::format(
      "MEME version 4\n\nALPHABET= ACGT\n\nstrands: {}\n\nBackground letter frequencies\n"
      "A {:.6f} C {:.6f} G {:.6f} T {:.6f}\n\nMOTIF {} {}\n"
      "letter-probability matrix: alength= 4 w= {} nsites= {}\n",
      strands == 2 ? "+ -" : "+", frequencies[0], frequencies[1], frequencies[2], frequencies[3],
      matrix.id, matrix.name, matrix.counts.size(), sites);
  for (motif::Column column : matrix.counts) {
    for (double& entry : column) entry /= sites;
    text += fmt::format("{:.6f}\n", fmt::join(column, " "));
  }
  return text;
}

}  // namespace reprise::harness::motifs
