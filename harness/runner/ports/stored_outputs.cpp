#include "harness/runner/ports/stored_outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "formats/containers.hpp"
#include "formats/gzip_file.hpp"
#include "formats/number_list.hpp"
#include "formats/text_output.hpp"
#include "harness/core/arrays/hash.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/json.hpp"
#include "harness/core/support/text.hpp"
#include "harness/runner/ports/exchange.hpp"
#include "harness/runner/ports/spec_judge.hpp"
#include "harness/runner/text/table_check.hpp"
#include "harness/runner/text/text_check.hpp"

namespace reprise::harness {
namespace {

Accuracy accuracy_for(DType dtype, const Reading& reading) {
  return {.precision = is_integer(dtype) ? dtype : reading.precision.value_or(dtype),
          .allowance = dtype == DType::boolean ? Allowance() : reading.allowance};
}

// An error in the port's file is the port's.
Agreements blaming_the_port(const std::string& name, const std::function<Agreements()>& judge) {
  try {
    return judge();
  } catch (const InputError& error) {
    return {mismatch(name, error.what())};
  }
}

Agreement judge_variable(const std::string& name, const Variable& got, const Variable& expected,
                         const Reading& reading) {
  if (!expected.unreadable.empty() || !got.unreadable.empty()) {
    if (!expected.digest.empty() && got.digest == expected.digest)
      return {.check = {.name = name, .error = 0, .passed = true, .reason = same_bytes},
              .real_values = 1};
    return undecided(
        name, fmt::format("{} was not read, as {}; --ignore NAME leaves it out", name,
                          expected.unreadable.empty() ? got.unreadable : expected.unreadable));
  }
  if (got.is_text && expected.is_text) {
    const Array ours = read_whole(got);
    const Array theirs = read_whole(expected);
    if (ours.bytes() != theirs.bytes()) {
      const std::size_t at =
          std::ranges::mismatch(ours.bytes(), theirs.bytes()).in1 - ours.bytes().begin();
      const std::size_t start = ours.bytes().substr(0, at).rfind('\n') + 1;
      const auto string = [&](std::string_view text) {
        return text.substr(start, text.find('\n', start) - start);
      };
      return mismatch(name, fmt::format("{} has '{:.100}', expected '{:.100}'", name,
                                        string(ours.bytes()), string(theirs.bytes())));
    }
  }
  return judge_array(name, got, expected, accuracy_for(expected.spec.dtype, reading));
}

// An attribute may be a result, such as the time of a snapshot, or a remark on the run.
void add_attribute(const std::string& name, const Variable* got, const Variable& expected,
                   const Reading& reading, Agreements& all) {
  if (got == nullptr && expected.is_text) return;
  const Check check = got == nullptr ? Check{.detail = name + " is missing"}
                                     : judge_variable(name, *got, expected, reading).check;
  if (!check.passed)
    all.push_back(undecided(
        name, fmt::format("the attribute {}; --ignore NAME leaves it out", check.detail)));
}

Agreements judge_variables(const FilePair& files, const Variables& got, const Variables& expected,
                           const Reading& reading) {
  std::map<std::string, const Variable*> by_name;
  for (const Variable& variable : got) by_name[variable.name] = &variable;
  const auto arrays = [](const Variables& all) {
    return std::ssize(all) - std::ranges::count_if(all, &Variable::is_attribute);
  };
  // A file that holds one array alone does not name it.
  if (arrays(got) == 1 && arrays(expected) == 1 &&
      (got.back().name.empty() || expected.back().name.empty())) {
    const auto only = [](const Variables& all) {
      return *std::ranges::find_if_not(all, &Variable::is_attribute);
    };
    return {judge_variable(files.name, only(got), only(expected), reading)};
  }
  Agreements all;
  for (const Variable& variable : expected) {
    if (reading.is_ignored(variable.name)) continue;
    const std::string name =
        variable.name.empty() ? files.name : fmt::format("{}:{}", files.name, variable.name);
    const Variable* found =
        by_name[variable.name.empty() ? files.expected.stem().string() : variable.name];
    if (variable.is_attribute()) {
      add_attribute(name, found, variable, reading, all);
    } else if (found == nullptr) {
      all.push_back(
          mismatch(name, fmt::format("{} is missing from '{}'", name, files.got.string())));
    } else {
      all.push_back(judge_variable(name, *found, variable, reading));
    }
  }
  return all;
}

Variables open_described(const Path& path, FileFormat format, const ArraySpec& spec,
                         const Reading& reading) {
  if (format != FileFormat::raw && format != FileFormat::text) return open_variables(path, format);
  Variable only =
      open_array(path, "", spec, {.format = format, .is_column_major = reading.is_column_major});
  return {only};
}

// A value on each line.
std::optional<std::string> sorted_json(const Path& path) {
  try {
    if (!same_name(path.extension().string(), ".json")) return std::nullopt;
    return nlohmann::json(read_json(path, max_text_bytes)).dump(0);
  } catch (const InputError&) {
    return std::nullopt;  // Python writes NaN, which is no JSON. It is then a log.
  }
}

Agreements judge_with_text(const FilePair& files, FileFormat got_format, FileFormat expected_format,
                           const Reading& reading) {
  Accuracy accuracy = accuracy_for(DType::f64, reading);
  if (got_format == expected_format) {
    accuracy.may_be_single = !reading.precision;
    const std::optional<std::string> ours = sorted_json(files.got);
    const std::optional<std::string> theirs = ours ? sorted_json(files.expected) : std::nullopt;
    if (ours && theirs)
      return judge_text(files.name + ", with its keys sorted", *ours, *theirs, accuracy,
                        reading.is_ignored);
    return judge_text(files.name, read_unzipped(files.got, max_text_bytes),
                      read_unzipped(files.expected, max_text_bytes), accuracy, reading.is_ignored);
  }
  const Array expected =
      expected_format == FileFormat::text
          ? read_number_list(files.expected)
          : read_whole(open_array(files.expected, files.expected.stem(), {}, {expected_format}));
  accuracy = accuracy_for(expected.spec().dtype, reading);
  return blaming_the_port(files.name, [&]() -> Agreements {
    const ArraySpec wanted{is_complex(expected.spec().dtype) ? DType::c128 : DType::f64,
                           expected.spec().shape};
    const Array got =
        read_array(files.got, files.got.stem(), wanted,
                   {.format = got_format, .is_column_major = reading.is_column_major});
    if (expected_format == FileFormat::text)
      return judge_table(files.name, got, expected, accuracy);
    accuracy.printed_by_port =
        resolution_of(real_parts(got).values<const double>(), least_digits_in_a_table);
    return {judge_array(files.name, in_memory("", got), in_memory("", expected), accuracy)};
  });
}

Agreements judge_readable(const FilePair& files, const Reading& reading) {
  const auto format_of = [&](const Path& path) {
    const std::optional<FileFormat> format = format_in(path);
    return !format && reading.dtype ? FileFormat::raw : format;
  };
  const std::optional<FileFormat> expected_format = format_of(files.expected);
  if (!expected_format || (expected_format == FileFormat::raw && !reading.dtype))
    throw InputError("its type is not known: if it is raw, give that with --dtype or --spec");
  const FileFormat got_format = format_of(files.got).value_or(*expected_format);
  if (expected_format == FileFormat::text ||
      (got_format == FileFormat::text && expected_format != FileFormat::raw))
    return judge_with_text(files, got_format, *expected_format, reading);

  const ArraySpec raw{reading.dtype.value_or(DType::f64),
                      reading.shape.empty() ? Shape{unknown_length} : reading.shape};
  const Variables expected = open_described(files.expected, *expected_format, raw, reading);
  Variables got;
  Agreements trouble = blaming_the_port(files.name, [&] {
    ArraySpec like = expected.empty() ? raw : expected.front().spec;
    if (reading.dtype) {
      like.dtype = *reading.dtype;
    } else if (got_format == FileFormat::raw && !is_integer(like.dtype) &&
               raw_bytes(files.got) != like.bytes()) {
      like.dtype = is_complex(like.dtype) ? DType::c128 : DType::f64;
    }
    got = open_described(files.got, got_format, like, reading);
    return Agreements();
  });
  return trouble.empty() ? judge_variables(files, got, expected, reading) : trouble;
}

}  // namespace

Agreements judge_files(const FilePair& files, const Reading& reading) {
  try {
    return judge_readable(files, reading);
  } catch (const InputError& error) {
    return {judge_bytes(files, error.what())};
  }
}

Agreements judge_described(const FilePair& files, const Spec& spec, const ArraySpec& shape,
                           const Reading& reading) {
  const SpecArray& output = spec.outputs.at(files.name);
  const auto layout_of = [&](const Path& path) {
    Layout layout = output.layout;
    if (layout.file.empty() && layout.format != FileFormat::verbatim)
      layout.format = format_named(path).value_or(layout.format);
    return layout;
  };
  const Accuracy accuracy = accuracy_of(output, reading.precision);
  const Layout ours = layout_of(files.got);
  const Layout theirs = layout_of(files.expected);
  const auto is_printed = [](const Layout& layout) {
    return layout.format == FileFormat::text || layout.format == FileFormat::verbatim;
  };
  if (is_printed(ours) || is_printed(theirs) || output.digits || output.check == SpecCheck::exact) {
    const Array expected = read_array(files.expected, files.name, shape, theirs);
    Spec as_found = spec;
    as_found.outputs.at(files.name).layout = theirs;
    return blaming_the_port(files.name, [&] {
      return judge_output(as_found, files.name, read_array(files.got, files.name, shape, ours),
                          expected, accuracy);
    });
  }
  Variable expected = open_array(files.expected, files.name, shape, theirs);
  if (shape.is_known() && expected.spec.count() != shape.count())
    throw InputError(fmt::format("cannot use '{}': it is {}, and should have the shape of {}",
                                 files.expected.string(), expected.spec.text(), shape.text()));
  add_fill(output, expected);
  return blaming_the_port(files.name, [&]() -> Agreements {
    return {judge_array(files.name, open_array(files.got, files.name, shape, ours), expected,
                        accuracy)};
  });
}

Agreement judge_bytes(const FilePair& files, const std::string& why_unread) {
  const std::string digest = hash_file(files.expected);
  if (digest.empty() || digest != hash_file(files.got))
    return undecided(
        files.name,
        fmt::format("{} {}, and was not read: {}", files.name,
                    digest.empty() ? "cannot be opened" : "has other bytes", why_unread));
  return {.check = {.name = files.name, .error = 0, .passed = true, .reason = same_bytes},
          .real_values = static_cast<std::int64_t>(std::filesystem::file_size(files.expected))};
}

}  // namespace reprise::harness
