#include "harness/runner/ports/banner.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/line_filter.hpp"
#include "formats/text_output.hpp"
#include "harness/core/support/printed.hpp"
#include "harness/runner/ports/spec_judge.hpp"

namespace reprise::harness {
namespace {

constexpr std::size_t most_other_cases = 4;
constexpr std::size_t least_numbers_of_a_table = 8;
// A setting may be printed with fewer digits than it has.
constexpr double printed_precision = 1e-3;
constexpr auto all_empty =
    "nothing was compared: the reference's outputs are empty, or hold only fill values and lines "
    "that are ignored";
constexpr auto or_all_zeros =
    R"(, or zeros. If zeros are the result, give that output "constant": true)";
constexpr auto ways_out =
    R"(. If its results are in a file, name that under "outputs". If they are in this log, give )"
    R"(that output "constant": true)";

bool is_all_zeros(std::string_view text) {
  return std::ranges::all_of(lines_of(text), [](const TextLine& line) {
    const Sentence sentence(line.text);
    return sentence.is_all_numbers() &&
           std::ranges::all_of(sentence.numbers,
                               [](std::string_view number) { return printed_number(number) == 0; });
  });
}

// Apart from NaN and its fill value. A log's lines that are ignored are blank by now.
bool holds_a_value(const SpecArray& output, const Array& array, bool may_be_zero) {
  if (output.layout.format == FileFormat::verbatim)
    return may_be_zero ? !trimmed(array.bytes()).empty() : !is_all_zeros(array.bytes());
  Variable marked = in_memory("", array);
  add_fill(output, marked);
  for (std::int64_t i = 0; i < array.spec().count(); ++i) {
    const std::complex<double> value = array.at(i);
    if (!std::isnan(value.real()) && std::ranges::count(marked.fills, value.real()) == 0 &&
        (may_be_zero || value != 0.0))
      return true;
  }
  return false;
}

std::vector<std::string> outputs_with_values(const Spec& spec, const Arrays& outputs) {
  std::vector<std::string> names;
  for (const auto& [name, output] : spec.outputs) {
    // Two programs that both fail to reach their GPU write the same zeros, and fast.
    const bool may_be_zero = spec.implementations.empty() || output.is_constant;
    if (holds_a_value(output, outputs.at(name), may_be_zero)) names.push_back(name);
  }
  return names;
}

struct Log {
  std::string text;  // Without the lines of its time.
  Values settings;
};

Log log_of(const Array& printed, const Port& reference, const PortCall& call) {
  Log log{std::string(printed.bytes()), call.parameters};
  log.settings["seed"] = static_cast<std::int64_t>(call.short_seed());
  if (!reference.time_pattern.empty())
    log.text = LineFilter({reference.time_pattern}).blanked(log.text);
  return log;
}

bool repeats(std::string_view printed, const Value& setting) {
  const std::optional<double> number = printed_number(printed);
  const std::optional<double> value = printed_number(to_string(setting));
  const double slack = std::holds_alternative<double>(setting) ? printed_precision : 0;
  return number && value && std::abs(*number - *value) <= slack * std::abs(*value);
}

// No banner has lines of bare numbers, so many of them different.
bool holds_a_table(const Log& log) {
  std::set<std::string_view> numbers;
  for (const TextLine& line : lines_of(log.text)) {
    const Sentence sentence(line.text);
    if (sentence.is_all_numbers()) numbers.insert(sentence.numbers.begin(), sentence.numbers.end());
    if (numbers.size() >= least_numbers_of_a_table) return true;
  }
  return false;
}

bool has_a_number_of_its_own(const Log& log) {
  static const LineFilter is_about_the_program(
      {R"([Vv]ersion|VERSION|[Cc]opyright|\([Cc]\)|\b[Bb]uil[dt]\b|[Tt]hreads|\d\.\d+\.\d)"});
  for (const TextLine& line : lines_of(log.text)) {
    if (is_about_the_program(line.text)) continue;
    for (const std::string_view number : Sentence(line.text).numbers) {
      const auto is_its_value = [&](const auto& one) { return repeats(number, one.second); };
      if (std::isfinite(printed_number(number).value_or(NAN)) &&
          std::ranges::none_of(log.settings, is_its_value))
        return true;
    }
  }
  return false;
}

bool differ_beyond_settings(const Log& ours, const Log& theirs) {
  const auto is_one_setting = [&](std::string_view here, std::string_view there) {
    return here == there || std::ranges::any_of(ours.settings, [&](const auto& one) {
             return repeats(here, one.second) && repeats(there, theirs.settings.at(one.first));
           });
  };
  // A setting may also be a word, or a part of one, as in 64x64 or out_64.bin.
  const auto without_settings = [&](std::string words, const Log& own, const Log& other) {
    for (const auto& [name, value] : own.settings) {
      if (value != other.settings.at(name)) boost::replace_all(words, to_string(value), "\2");
    }
    return words;
  };
  return !std::ranges::equal(
      lines_of(ours.text), lines_of(theirs.text), [&](const TextLine& a, const TextLine& b) {
        if (a.text == b.text) return true;
        const Sentence here(a.text);
        const Sentence there(b.text);
        return (here.words == there.words || without_settings(here.words, ours, theirs) ==
                                                 without_settings(there.words, theirs, ours)) &&
               std::ranges::equal(here.numbers, there.numbers, is_one_setting);
      });
}

// The first of the spec's, which are the quickest. Without any, this one at half its sizes.
std::vector<Values> other_cases(const Spec& spec, const Port& reference, const Values& ours) {
  std::vector<Values> others;
  for (const std::vector<Setting>& settings : spec.cases) {
    const Values values = Parameters(spec.parameters, settings).values();
    if (values != ours && others.size() < most_other_cases) others.push_back(values);
  }
  if (!others.empty()) return others;
  Values halved = ours;
  for (const std::string& size : spec.sizes)
    halved[size] = (std::get<std::int64_t>(ours.at(size)) + 1) / 2;
  if (halved != ours) others.push_back(halved);
  const auto is_drawn = [](const auto& input) { return !input.second.file; };
  if (!spec.make_inputs.empty() || std::ranges::any_of(spec.inputs, is_drawn) ||
      reference.program.find("{seed}") != std::string::npos)
    others.push_back(ours);
  return others;
}

}  // namespace

std::string why_no_result(const Spec& spec, const Port& reference, const PortCall& call,
                          const Arrays& outputs, const RunReference& run) {
  std::map<std::string, Log> logs;
  for (const std::string& name : outputs_with_values(spec, outputs)) {
    const SpecArray& output = spec.outputs.at(name);
    if (output.layout.format != FileFormat::verbatim || output.is_constant) return "";
    logs[name] = log_of(outputs.at(name), reference, call);
    if (holds_a_table(logs[name])) return "";
  }
  if (logs.empty() && !spec.implementations.empty()) return std::string(all_empty) + or_all_zeros;
  bool ran_another = false;
  PortCall other = call;
  for (const Values& values : other_cases(spec, reference, call.parameters)) {
    other.parameters = values;
    ++other.seed;
    const std::optional<Arrays> theirs = run(values, other.seed);
    if (!theirs) continue;
    ran_another = true;
    // A search may rightly find nothing in a small case, though no claim can rest on that.
    if (logs.empty() && !outputs_with_values(spec, *theirs).empty()) return "";
    for (const auto& [name, log] : logs) {
      if (differ_beyond_settings(log, log_of(theirs->at(name), reference, other))) return "";
    }
  }
  if (logs.empty()) return all_empty;
  if (ran_another) {
    return std::string(
               "no result was compared: but for its settings and its time, the reference prints "
               "the same at other sizes or seeds") +
           ways_out;
  }
  if (std::ranges::any_of(logs,
                          [](const auto& log) { return has_a_number_of_its_own(log.second); }))
    return "";
  return std::string(
             "no result was compared: the reference prints no number but its settings, its "
             "version and its time") +
         ways_out;
}

}  // namespace reprise::harness
