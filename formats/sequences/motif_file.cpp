#include "formats/sequences/motif_file.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "formats/gzip_file.hpp"
#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/printed.hpp"
#include "harness/core/support/text.hpp"

namespace reprise::harness {
namespace {

using std::size_t;
using std::string_view;
using Numbers = std::vector<double>;
using Counts = std::vector<BaseCounts>;

constexpr std::uintmax_t max_file_bytes = 64 << 20;
constexpr std::uintmax_t max_background_bytes = 1 << 20;
constexpr size_t longest_line = 10'000;
constexpr double default_sites = 20;  // MEME's.
constexpr double share_tolerance = 0.05;

double total(std::span<const double> numbers) {
  return std::reduce(numbers.begin(), numbers.end());
}

bool is_shares(const BaseCounts& position) {
  return std::abs(total(position) - 1) <= share_tolerance;
}

// As they are if each position counts the same sites.
bool has_even_totals(const Counts& counts) {
  return std::ranges::all_of(counts, [&](const BaseCounts& position) {
    return std::abs(total(position) - total(counts[0])) <= 0.011 * total(counts[0]);
  });
}

std::optional<size_t> base_named(string_view word) {
  const size_t at = word.size() == 1 ? string_view("ACGTacgtUu").find(word[0]) : string_view::npos;
  return at == string_view::npos ? std::nullopt : std::optional(at < 8 ? at % 4 : 3);
}

// Beside blanks, a comma within a number is a decimal one, and is refused.
Cells fields_in(string_view line) {
  Cells words = words_of(line, words_of(line, " \t[];").size() > 2 ? " \t[]|:;\"" : " \t[]|:;\",");
  for (string_view& word : words) word = trimmed(word, ",");
  std::erase(words, "");
  return words;
}

bool resembles_row(string_view line) {
  const Cells words = fields_in(line);
  const auto numbers = std::ranges::count_if(words, resembles_number);
  return !line.starts_with('>') && numbers > 0 &&
         (base_named(words[0]) || 2 * numbers > std::ssize(words));
}

// "A C G T", which may follow a word such as TRANSFAC's P0.
std::vector<size_t> bases_heading(string_view line) {
  Cells words = fields_in(line);
  if (words.size() > 5 && (words[0] == "P0" || words[0] == "PO")) words.resize(5);
  std::vector<size_t> bases;
  for (size_t i = words.size() == 5 ? 1 : 0; i < words.size() && base_named(words[i]); ++i)
    bases.push_back(*base_named(words[i]));
  return std::ranges::is_permutation(bases, std::array<size_t, 4>{0, 1, 2, 3})
             ? bases
             : std::vector<size_t>();
}

double count_in(string_view word) {
  const std::optional<double> number = printed_number(word);
  if (!number) throw InputError(why_no_number(word));
  if (word.find(',') != string_view::npos)
    throw InputError(
        fmt::format("write '{:.40}' with a decimal point, and no thousands separator", word));
  if (!(*number >= 0 && *number <= 1e15))
    throw InputError(
        fmt::format("{:.40} is no count or frequency; a matrix of log odds cannot be used", word));
  return *number;
}

class Parser {
 public:
  Parser(const Path& path, size_t most_matrices, size_t most_positions)
      : path_(path),
        text_(read_text(path, max_file_bytes)),
        lines_(lines_of(text_)),
        most_matrices_(most_matrices),
        most_positions_(most_positions) {
    for (TextLine& line : lines_) {
      const bool is_heading = line.is_comment() && !bases_heading(line.text.substr(1, 100)).empty();
      line.text = trimmed(line.text.substr(is_heading ? 1 : 0));
    }
    std::erase_if(lines_, [](const TextLine& line) {
      return line.is_comment() || trimmed(line.text, ",;\t").empty();
    });
  }

  std::vector<MotifMatrix> parse() {
    const auto has_line = [&](const auto& holds) {
      return std::ranges::any_of(lines_, holds, &TextLine::text);
    };
    try {
      if (has_line([](string_view line) {
            return starts_meme_matrix(line) || line.starts_with("MEME version");
          })) {
        read_meme();
      } else if (has_line([](string_view line) { return line.starts_with('>'); })) {
        read_named();
      } else {
        read_records(has_line(
            [](string_view line) { return line.size() < 100 && !bases_heading(line).empty(); }));
      }
    } catch (const InputError& error) {
      throw InputError(
          printable(fmt::format("'{}', line {}: {}", path_.string(),
                                lines_[std::max<size_t>(next_, 1) - 1].number, error.what())));
    }
    if (matrices_.empty())
      throw InputError(fmt::format("'{}' holds no matrix. {}", path_.string(), known_formats));
    return std::move(matrices_);
  }

 private:
  static constexpr const char* known_formats =
      "The known formats are JASPAR, .pfm, MEME, HOMER, TRANSFAC, HOCOMOCO and CIS-BP";

  static bool starts_meme_matrix(string_view line) {
    return boost::istarts_with(line, "letter-probability");
  }

  bool has_next() const { return next_ < lines_.size(); }
  bool is_at_row() const {
    return has_next() && resembles_row(lines_[next_].text.substr(0, longest_line));
  }
  string_view take() {
    if (lines_[next_++].text.size() > longest_line) throw InputError("it is too long");
    return lines_[next_ - 1].text;
  }

  void add(string_view id, string_view name, Counts counts, double sites = default_sites) {
    if (counts.empty() || counts.size() > most_positions_)
      throw InputError(fmt::format("a matrix must have from 1 to {} positions, not {}",
                                   most_positions_, counts.size()));
    if (id.empty()) throw InputError("a matrix needs an id");
    if (!ids_.emplace(id).second) throw InputError(fmt::format("the id {:.100} is used twice", id));
    if (ids_.size() > most_matrices_)
      throw InputError(fmt::format("there may be {} matrices", most_matrices_));
    const auto odd = std::ranges::find_if_not(counts, is_shares);
    if (odd != counts.end() && 2 * std::ranges::count_if(counts, is_shares) >= std::ssize(counts))
      throw InputError(
          fmt::format("the frequencies of position {} do not sum to 1", odd - counts.begin() + 1));
    if (odd == counts.end()) {
      for (BaseCounts& position : counts)
        for (double& share : position) share *= sites;
    }
    matrices_.push_back(
        {printable(std::string(id)), printable(std::string(name)), std::move(counts), background_});
  }

  // The full output repeats a motif's name in the headings of its sections, under a rule.
  void read_meme() {
    Cells names;
    for (string_view line, before; has_next(); before = line) {
      line = take();
      if (boost::istarts_with(line, "ALPHABET=") && !boost::iends_with(line, "ACGT") &&
          !boost::iends_with(line, "ACGU"))
        throw InputError("the alphabet must be ACGT");
      if (boost::istarts_with(line, "Background letter frequencies")) read_meme_background();
      if (const Cells words = words_of(line); boost::iequals(words[0], "MOTIF") &&
                                              (words[0] == "MOTIF" || !before.starts_with("---"))) {
        if (!names.empty() && names[0] == "MOTIF") break;
        names = {words.begin(), std::ranges::find(words, "width")};
      } else if (starts_meme_matrix(line)) {
        names.resize(3);
        read_meme_matrix(line, names[1], names[2]);
        names.clear();
      }
    }
    if (!names.empty() && names[0] == "MOTIF")
      throw InputError("a motif has no letter-probability matrix");
  }

  // Letters and their frequencies in turn, on any number of lines.
  void read_meme_background() {
    BaseCounts shares{};
    while (has_next() &&
           base_named(lines_[next_].text.substr(0, lines_[next_].text.find_first_of(" \t:=,;")))) {
      const Cells words = words_of(take(), " \t:=,;");
      for (size_t i = 0; i < words.size(); i += 2) {
        if (!base_named(words[i]) || i + 1 == words.size())
          throw InputError("the background needs letters and frequencies in turn");
        shares[*base_named(words[i])] = count_in(words[i + 1]);
      }
    }
    if (!is_shares(shares) || std::ranges::min(shares) == 0)
      throw InputError(
          "the background needs a frequency above 0 for each base, and they must sum to 1");
    background_ = shares;
  }

  void read_meme_matrix(string_view heading, string_view id, string_view name) {
    const Cells fields = words_of(heading, " \t=:");
    const auto field = [&](const char* key, double unset) {
      const auto found =
          std::ranges::find_if(fields, [&](string_view word) { return boost::iequals(word, key); });
      return fields.end() - found > 1 ? count_in(found[1]) : unset;
    };
    if (field("alength", 4) != 4) throw InputError("the alphabet must have 4 letters");
    Counts shares;
    while (is_at_row() && !starts_meme_matrix(lines_[next_].text) &&
           !lines_[next_].text.starts_with("--")) {
      shares.push_back(position_in(fields_in(take())));
      if (!is_shares(shares.back())) throw InputError("the row's probabilities do not sum to 1");
    }
    if (const auto rows = static_cast<double>(shares.size()); field("w", rows) != rows)
      throw InputError(fmt::format("the matrix has {} rows, but w= {}", rows, field("w", rows)));
    add(id, name, shares, field("nsites", 0) > 0 ? field("nsites", 0) : default_sites);
  }

  // JASPAR, HOMER and HOCOMOCO. HOMER's heading has a consensus, which may recur, a name and a
  // score.
  void read_named() {
    for (size_t rows = 0; !lines_[next_].text.starts_with('>');) {
      if (resembles_row(take()) && ++rows > 1)
        throw InputError("a matrix needs a line like >ID above it");
    }
    while (has_next()) {
      const string_view heading = take();
      if (!heading.starts_with('>'))
        throw InputError("it is no row of counts, and no line like >ID");
      Cells names = words_of(heading.substr(1));
      const bool is_homer = words_of(heading, "\t").size() > 2 && names.size() > 2 &&
                            printed_number(words_of(heading, "\t")[2]);
      names.resize(2);
      if (is_homer && ids_.contains(std::string(names[0]))) std::swap(names[0], names[1]);
      add(names[0], names[1], read_counts(is_homer));
    }
  }

  // TRANSFAC and CIS-BP have keys above each matrix. A .pfm has nothing, and is named by its file.
  void read_records(bool has_headings) {
    const std::string stem = without_gz(path_).stem();
    for (string_view accession, name; has_next();) {
      if (has_headings ? !bases_heading(lines_[next_].text.substr(0, 100)).empty() : is_at_row()) {
        const string_view id = !accession.empty() ? accession : !name.empty() ? name : stem;
        // CIS-BP lists factors whose motif it may not pass on.
        if (Counts counts = read_counts(false); !counts.empty())
          add(id, id == name ? "" : name, std::move(counts));
        accession = name = {};
        continue;
      }
      const Cells words = words_of(take());
      if (!has_headings && !matrices_.empty())
        throw InputError("it is no row of counts; each of several matrices needs a line like >ID");
      if (!has_headings || words.size() < 2) continue;
      if (words[0] == "AC" || words[0] == "Motif") accession = words[1];
      if (words[0] == "NA" || (name.empty() && (words[0] == "ID" || words[0] == "DE")))
        name = words[1];
    }
  }

  static BaseCounts position_in(std::span<const string_view> words,
                                std::span<const size_t> bases = std::array<size_t, 4>{0, 1, 2, 3}) {
    if (words.size() != 4)
      throw InputError(fmt::format("a row needs 4 numbers, not {}", words.size()));
    BaseCounts position{};
    for (size_t i = 0; i < 4; ++i) position[bases[i]] = count_in(words[i]);
    return position;
  }

  // A row may start with its number, and end with a letter of the consensus.
  Counts read_under_heading(const std::vector<size_t>& bases) {
    Counts counts;
    for (double last = NAN; is_at_row();) {
      Cells words = fields_in(take());
      if (words.size() > 5 && !resembles_number(words[5])) words.resize(5);
      if (!resembles_number(words.back())) words.pop_back();
      if (words.size() == 5) {
        if (std::abs(count_in(words[0]) - last - 1) > 0)
          throw InputError("a row is missing above this one");
        last = count_in(words[0]);
        words.erase(words.begin());
      } else if (!std::isnan(last)) {
        throw InputError("a row needs its number and 4 counts");
      }
      counts.push_back(position_in(words, bases));
    }
    return counts;
  }

  // A row for each letter, or else one for each position.
  Counts read_counts(bool is_homer) {
    if (has_next() && !bases_heading(lines_[next_].text.substr(0, 100)).empty())
      return read_under_heading(bases_heading(take()));
    std::vector<Numbers> rows;
    std::vector<size_t> bases;
    while (is_at_row() && rows.size() <= most_positions_) {
      const string_view line = take();
      if (line.find('[') != string_view::npos && !line.ends_with(']'))
        throw InputError("the row is cut off before its ]");
      const auto gap = [&](size_t back) {
        return lines_[next_ - back].number - lines_[next_ - back - 1].number;
      };
      if (bases.empty() && rows.size() > 1 && gap(1) > gap(2))
        throw InputError(
            "a second matrix seems to start here; each of several needs a line like >ID");
      Cells words = fields_in(line);
      if (const std::optional<size_t> base = base_named(words[0])) {
        if (std::ranges::count(bases, *base) > 0)
          throw InputError(fmt::format("a second row for {}", words[0]));
        if (bases.empty() && rows.size() == 1 &&
            rows[0].back() == static_cast<double>(rows[0].size()))
          rows.clear();  // Positions.
        bases.push_back(*base);
        words.erase(words.begin());
      }
      std::ranges::transform(words, std::back_inserter(rows.emplace_back()), count_in);
      if (words.size() != rows[0].size())
        throw InputError(fmt::format("the row has {} counts, and the first has {}", words.size(),
                                     rows[0].size()));
    }
    Counts by_rows;
    if (bases.empty() && !rows.empty() && rows[0].size() == 4)
      for (const Numbers& row : rows) by_rows.push_back({row[0], row[1], row[2], row[3]});
    // Three or five rows may also be those of the letters, with one lost or repeated.
    if (!by_rows.empty() &&
        (is_homer || rows.size() > 5 || (rows.size() != 4 && has_even_totals(by_rows))))
      return by_rows;
    if (rows.size() != 4 || (!bases.empty() && bases.size() != 4))
      throw InputError(fmt::format(
          "a matrix has {} rows, and needs one for each of A, C, G and T, or rows of 4 numbers. {}",
          rows.size(), known_formats));
    Counts by_columns(rows[0].size());
    for (size_t row = 0; row < 4; ++row)
      for (size_t i = 0; i < by_columns.size(); ++i)
        by_columns[i][bases.empty() ? row : bases[row]] = rows[row][i];
    if (by_rows.empty() || by_rows == by_columns || !has_even_totals(by_rows)) return by_columns;
    if (!has_even_totals(by_columns)) return by_rows;
    const std::string extension = without_gz(path_).extension();
    if (same_name(extension, ".pcm")) return by_rows;
    if (same_name(extension, ".jaspar") || same_name(extension, ".pfm")) return by_columns;
    throw InputError(
        "4 rows of 4 could be letters or positions; start the rows with A, C, G and T, or put "
        "those above them");
  }

  Path path_;
  std::string text_;
  std::vector<TextLine> lines_;
  size_t most_matrices_;
  size_t most_positions_;
  size_t next_ = 0;
  std::optional<BaseCounts> background_;
  std::set<std::string> ids_;
  std::vector<MotifMatrix> matrices_;
};

}  // namespace

std::vector<MotifMatrix> read_motifs(const Path& path, size_t most_matrices,
                                     size_t most_positions) {
  return Parser(path, most_matrices, most_positions).parse();
}

std::vector<std::vector<double>> read_word_frequencies(const Path& path, size_t longest_word) {
  const std::string text = read_text(path, max_background_bytes);
  std::vector<std::vector<double>> frequencies;
  for (const TextLine& line : lines_of(text)) {
    const Cells words = fields_in(line.text);
    const bool is_entry =
        !words.empty() && words[0].find_first_not_of("ACGTUacgtu") == string_view::npos;
    const bool is_title =
        frequencies.empty() && !(is_entry && words.size() > 1 && resembles_number(words[1]));
    if (line.is_comment() || words.empty() || is_title) continue;
    try {
      if (!is_entry || words.size() != 2)
        throw InputError("it needs a word of A, C, G and T, and its frequency");
      if (words[0].size() > longest_word)
        throw InputError(fmt::format("a word may have {} letters", longest_word));
      while (frequencies.size() < words[0].size())
        frequencies.emplace_back(4 << 2 * frequencies.size(), NAN);
      size_t index = 0;
      for (const char& letter : words[0]) index = 4 * index + base_named({&letter, 1}).value();
      if (!std::isnan(std::exchange(frequencies[words[0].size() - 1][index], count_in(words[1]))))
        throw InputError(fmt::format("{} is repeated", words[0]));
    } catch (const InputError& error) {
      throw InputError(
          printable(fmt::format("'{}', line {}: {}", path.string(), line.number, error.what())));
    }
  }
  const auto is_whole = [](const Numbers& all) {
    return std::ranges::all_of(all, [](double share) { return share > 0; });
  };
  if (frequencies.empty() || !std::ranges::all_of(frequencies, is_whole)) {
    throw InputError(
        fmt::format("'{}' needs a line like `AC 0.05` for every word up to its longest, each with "
                    "a frequency above 0",
                    path.string()));
  }
  return frequencies;
}

std::string meme_text(const MotifMatrix& matrix, const BaseCounts& frequencies, int strands) {
  const double sites = total(matrix.counts.front());
  std::string text = fmt::format(
      "MEME version 4\n\nALPHABET= ACGT\n\nstrands: {}\n\nBackground letter frequencies\n"
      "A {:.6f} C {:.6f} G {:.6f} T {:.6f}\n\nMOTIF {} {}\n"
      "letter-probability matrix: alength= 4 w= {} nsites= {}\n",
      strands == 2 ? "+ -" : "+", frequencies[0], frequencies[1], frequencies[2], frequencies[3],
      matrix.id, matrix.name, matrix.counts.size(), sites);
  for (BaseCounts column : matrix.counts) {
    for (double& entry : column) entry /= sites;
    text += fmt::format("{:.6f}\n", fmt::join(column, " "));
  }
  return text;
}

}  // namespace reprise::harness
