#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "formats/images/formats.hpp"
#include "formats/text.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness {
namespace {

using std::int64_t;

// A file's name, as the words before each number.
struct SliceName {
  explicit SliceName(const Path& file) : path(file) {
    static const std::regex number(R"((^-|_-)?\d{1,15})");
    const std::string name = boost::to_lower_copy(file.filename().string());
    for (std::sregex_iterator found(name.begin(), name.end(), number), end; found != end; ++found) {
      words.push_back(found->prefix());
      numbers.push_back(std::stoll(found->str().substr(found->str().starts_with('_') ? 1 : 0)));
    }
    pattern = std::regex_replace(name, number, "#");
    std::erase(pattern, '_');
  }

  Path path;
  std::string pattern;
  std::vector<std::string> words;
  std::vector<int64_t> numbers;
};

// Their names may differ in one number, which has no gaps. A file with no number is a preview, say.
std::vector<SliceName> slices_in(const Path& folder) {
  const Cells extensions = words_of(".tif .tiff .png .pgm .pbm .pnm .npy");
  std::vector<SliceName> slices;
  std::error_code unreadable;
  for (const Path& file : std::filesystem::directory_iterator(folder, unreadable)) {
    const SliceName name(file);
    if (!name.numbers.empty() && !name.pattern.starts_with('.') &&
        std::ranges::count(extensions, boost::to_lower_copy(file.extension().string())) > 0)
      slices.push_back(name);
  }
  if (slices.empty())
    throw InputError(fmt::format("it is a directory without numbered slices in {}",
                                 fmt::join(extensions, ", ")));
  std::ranges::sort(slices, {},
                    [](const SliceName& name) { return std::tie(name.numbers, name.path); });
  const SliceName& first = slices[0];
  for (const SliceName& slice : slices) {
    if (slice.pattern == first.pattern && slice.numbers.size() == first.numbers.size()) continue;
    throw InputError(fmt::format("{} and {} are slices of two series; give each a folder",
                                 first.path.filename().string(), slice.path.filename().string()));
  }
  const std::size_t varying = std::min<std::size_t>(
      std::ranges::mismatch(first.numbers, slices.back().numbers).in1 - first.numbers.begin(),
      first.numbers.size() - 1);
  static const std::regex another_axis("(^|[^a-z])(c|ch|channel|t|time)$");
  if (slices.size() > 1 && std::regex_search(first.words[varying], another_axis))
    throw InputError(
        "the names of its files count channels or frames; if they are slices, name them so");
  for (std::vector<int64_t> next = first.numbers; const SliceName& slice : slices) {
    if (const int64_t number = slice.numbers[varying]; number != next[varying]) {
      throw InputError(fmt::format(
          "slice {} is {}", std::min(number, next[varying]),
          number < next[varying] ? "there twice; give each series a folder" : "missing"));
    }
    if (slice.numbers != next)
      throw InputError("its files' names differ in two numbers; give each series a folder");
    ++next[varying];
  }
  return slices;
}

}  // namespace

ImageFile open_slices(const Path& folder, const ImageChoice& choice) {
  std::vector<ImageFile> slices;
  for (const SliceName& name : slices_in(folder)) {
    const Path& file = name.path;
    const ArraySpec& spec = slices.emplace_back(open_image(file, choice)).spec;
    if (spec.shape.size() == 2 && spec == slices[0].spec) continue;
    throw InputError(fmt::format("{} is {}, and each slice must be flat and like the first, {}",
                                 file.filename().string(), spec.text(), slices[0].spec.text()));
  }
  ArraySpec spec = slices[0].spec;
  spec.shape.insert(spec.shape.begin(), std::ssize(slices));
  const auto read = [=] {
    Array values(spec);
    for (char* next = values.data(); const ImageFile& slice : slices)
      next = std::ranges::copy(slice.read().bytes(), next).out;
    return values;
  };
  return {spec, read, std::ranges::any_of(slices, &ImageFile::has_colours), slices[0].spacing};
}

}  // namespace reprise::harness
