#include "harness/runner/checkpoint/state_file.hpp"

#include <fmt/format.h>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/json.hpp"
#include "harness/core/support/stopwatch.hpp"
#include "harness/runner/cases/job_json.hpp"

namespace reprise::harness {

REPRISE_JSON_FIELDS(StateLabel, workload, problem, impl, source_hash, random_stream, step, steps,
                    late_steps, side_inputs, chosen)

namespace {

constexpr std::string_view family = "reprise.checkpoint/";
constexpr std::string_view format = "reprise.checkpoint/1";
constexpr std::int64_t leaf_bytes = 4096;
constexpr std::size_t max_header_bytes = 1 << 20;

// The header is the first leaf, and each array starts a new one.
Digest root_of(std::string_view header, const Arrays& arrays) {
  std::vector<Digest> leaves{leaf_digest(header)};
  for (const auto& [name, array] : arrays)
    std::ranges::copy(leaf_digests(array.bytes(), leaf_bytes), std::back_inserter(leaves));
  return merkle_root(std::move(leaves));
}

struct Header {
  std::string text;
  StateLabel label;
  Specs specs;
};

Header read_header(std::istream& file) {
  const auto next_line = [&] {
    std::string line(max_header_bytes, '\0');
    file.getline(line.data(), max_header_bytes);
    line.resize(file ? file.gcount() - 1 : 0);
    return line;
  };
  const std::string first = next_line();
  if (!first.starts_with(family)) throw InputError("it is no checkpoint, or is cut off");
  if (first != format)
    throw InputError(fmt::format("its format is {:.40}, and this version reads {}", first, format));
  const std::string second = next_line();
  const Json json = parse_output("its header", second);
  Header header{first + "\n" + second + "\n", json.at("state")};
  for (const auto& [name, spec] : json.at("arrays").items())
    header.specs[name] = {dtype_named(spec.at("dtype").get<std::string>()), spec.at("shape")};
  return header;
}

template <class Read>
auto naming_the_file(const Path& path, const Read& read) {
  std::ifstream file = open_input(path);
  try {
    return read(file);
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("the checkpoint {} is refused: {}", path.string(), cause_of(error)));
  }
}

}  // namespace

StateLabel label_of(const CaseRecord& record, const std::string& inputs_hash,
                    const std::string& impl) {
  std::string problem = fmt::format("{} {}\n", record.seed.value, inputs_hash);
  for (const auto& [name, value] : record.params) {
    if (value.index() != 0) problem += fmt::format("{}={}\n", name, to_string(value));
  }
  return {record.workload, sha256(problem), impl, record.source_hash.value_or(""),
          record.random_stream.value_or("")};
}

Written write_state(const Path& path, const StateLabel& label, const Arrays& arrays) {
  Json json{{"state", label}, {"arrays", Json::object()}};
  for (const auto& [name, array] : arrays)
    json["arrays"][name] = {{"dtype", name_of(array.spec().dtype)}, {"shape", array.spec().shape}};
  const std::string header = fmt::format("{}\n{}\n", format, to_text(json));
  const Stopwatch clock;
  const Written written{root_of(header, arrays), clock.seconds()};
  stream_atomically(path, [&](const Append& append) {
    append(header);
    for (const auto& [name, array] : arrays) append(array.bytes());
    append(bytes_in(written.root));
  });
  return written;
}

State read_state(const Path& path) {
  return naming_the_file(path, [&](std::istream& file) {
    const Header header = read_header(file);
    const double expected =
        total_bytes(header.specs) + static_cast<double>(header.text.size() + sizeof(Digest));
    const auto found = static_cast<double>(std::filesystem::file_size(path));
    if (found != expected)
      throw InputError(fmt::format("it has {} bytes, and its header says {}", found, expected));
    State state{header.label, allocate(header.specs)};
    for (const auto& [name, array] : state.arrays) file.read(array.data(), array.spec().bytes());
    file.read(reinterpret_cast<char*>(state.root.data()), sizeof state.root);
    if (!file || state.root != root_of(header.text, state.arrays))
      throw InputError("its contents do not match its Merkle root");
    return state;
  });
}

StateLabel read_label(const Path& path) {
  return naming_the_file(path, [](std::istream& file) { return read_header(file).label; });
}

}  // namespace reprise::harness
