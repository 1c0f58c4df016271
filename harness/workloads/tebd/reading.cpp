#include "harness/workloads/tebd/reading.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/number_list.hpp"
#include "harness/core/arrays/array_file.hpp"
#include "harness/core/support/text.hpp"
#include "harness/core/workload/lists.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

using Complex = std::complex<double>;

constexpr double max_coupling = 1e6;

// A size that the user may set, and that lists and files must agree on.
template <class Count>
class Size {
 public:
  Size(Setup& setup, Count& member, std::int64_t least, std::int64_t most)
      : setup_(setup), member_(member), least_(least), most_(most) {
    if (setup.given(member)) source_ = fmt::format("{}={}", setup.key_of(member), member);
  }

  // `fact` is why it must be so, as in "g has 5 values, one for each site".
  void demand(std::int64_t count, const std::string& fact) {
    const std::string need =
        fmt::format("{}, which needs {}={}", fact, setup_.key_of(member_), count);
    if (count < least_ || count > most_)
      throw InputError(fmt::format("{}; that must be from {} to {}", need, least_, most_));
    if (!source_.empty() && count != member_)
      throw InputError(fmt::format("{}; but {}", need, source_));
    if (source_.empty()) source_ = need;
    setup_.resolve(member_, static_cast<Count>(count));
  }

  bool is_decided() const { return !source_.empty(); }

 private:
  Setup& setup_;
  Count& member_;
  std::int64_t least_;
  std::int64_t most_;
  std::string source_;
};

template <class T>
std::vector<T> elements_of(const Array& array) {
  const Array converted = array.converted(dtype_of<T>());
  return {converted.values<T>().begin(), converted.values<T>().end()};
}

std::vector<double> reals_of(const Array& array, const std::string& path) {
  if (is_complex(array.spec().dtype))
    throw InputError(fmt::format("'{}' holds {}, and must be real", path, array.spec().text()));
  return elements_of<double>(array);
}

bool is_npy(const Path& path) {
  return same_name(path.extension().string(), ".npy");
}

// A folder stands for what --save wrote there, or in its one folder of an implementation.
Path tensors_file(const Path& start) {
  const Path name = std::string(tensors.name) + ".npy";
  std::error_code absent;
  if (!std::filesystem::is_directory(start, absent)) return start;
  if (std::filesystem::exists(start / name, absent)) return start / name;
  for (const char* impl : {"symmetric", "blocks", "tuned", "fused", "gram", "reference"}) {
    if (std::filesystem::exists(start / impl / name, absent)) return start / impl / name;
  }
  throw InputError(fmt::format("start must be a folder that --save wrote, and '{}' has no {}",
                               start.string(), name.string()));
}

class Reader {
 public:
  explicit Reader(Setup& setup) : setup_(setup) {}

  void read() {
    if (setup_.is_file(setup_.start)) read_start();
    if (!evolution_.saved || !setup_.square)
      forbid(setup_, "anything but the saved start of a square", setup_.start_weights);
    if (setup_.square) forbid(setup_, "lattice=square", setup_.j, setup_.hz, setup_.hx);
    if (setup_.has(setup_.bond) && !setup_.given(setup_.model))
      setup_.resolve(setup_.model, Model::custom);
    evolution_.model = setup_.model;
    evolution_.j = profile(setup_.j, Places::bonds);
    evolution_.hz = profile(setup_.hz, Places::sites);
    if (setup_.model == Model::ising) forbid(setup_, "model=ising, which has g", setup_.hx);
    evolution_.hx = profile(setup_.hx, Places::sites);
    setup_.model == Model::custom ? read_own_terms() : read_couplings();
    if (evolution_.saved && evolution_.saved->d != evolution_.d()) {
      throw InputError(fmt::format("a site has {} states in the start, and {} in the model",
                                   evolution_.saved->d, evolution_.d()));
    }
  }

 private:
  enum class Places { sites, bonds };

  void demand_sets(std::int64_t count, const std::string& owner) {
    if (count != 1) sets_.demand(count, fmt::format("{} is for {} sets", owner, count));
  }

  void demand_length(std::int64_t count, Places places, const std::string& owner) {
    if (count == 1) return;
    if (setup_.square)
      throw InputError(owner + " varies along the lattice, which needs lattice=chain");
    sites_.demand(places == Places::bonds ? count + 1 : count,
                  fmt::format("{} has {} values, one for each {}", owner, count,
                              places == Places::bonds ? "bond" : "site"));
  }

  void read_start() {
    const Path path = tensors_file(setup_.start);
    const ArrayFile file(path);
    Shape shape = file.spec().shape;
    if (shape.size() == 4 || shape.size() == 7) shape.insert(shape.begin(), 1);
    const bool is_chain = shape.size() == 5 && shape[2] == shape[4];
    const bool is_square = shape.size() == 8 && std::count(&shape[4], &shape[7], shape[7]) == 3;
    if ((!is_chain && !is_square) || file.spec().count() == 0 ||
        shape[3] > tebd::max_local_dimension) {
      throw InputError(fmt::format(
          "'{}' holds {}, and start needs a chain's tensors, ([sets,] sites, chi, d, chi), or a "
          "square's, ([sets,] ly, lx, d, chi, chi, chi, chi), with d up to 4",
          path.string(), file.spec().text()));
    }
    if (!setup_.given(setup_.square)) setup_.resolve(setup_.square, is_square);
    if (setup_.square != is_square) {
      throw InputError(fmt::format("the start is the state of a {}, and the lattice is none",
                                   is_square ? "square" : "chain"));
    }
    demand_sets(shape[0], "the start");
    try {
      evolution_.saved = std::make_shared<tebd::SavedState>(
          is_square ? read_square(file, shape, path) : read_chain(file, shape));
    } catch (const std::invalid_argument& error) {
      throw InputError(fmt::format("cannot start from '{}': {}", path.string(), error.what()));
    }
  }

  tebd::SavedState read_chain(const ArrayFile& file, const Shape& shape) {
    sites_.demand(shape[1], fmt::format("the start has {} sites", shape[1]));
    return tebd::SavedState::of_chain(
        {shape[0], setup_.sites, static_cast<int>(shape[3]), static_cast<int>(shape[4])},
        elements_of<Complex>(file.read_as_floating_point()));
  }

  tebd::SavedState read_square(const ArrayFile& file, const Shape& shape, const Path& path) {
    const std::string fact = fmt::format("the start has {} x {} sites", shape[2], shape[1]);
    Size(setup_, setup_.lx, 2, max_side).demand(shape[2], fact);
    Size(setup_, setup_.ly, 2, max_side).demand(shape[1], fact);
    const Path beside = setup_.has(setup_.start_weights)
                            ? Path(setup_.start_weights)
                            : path.parent_path() / (std::string(weights.name) + ".npy");
    const Array values = ArrayFile(beside).read_as_floating_point();
    const ArraySpec wanted{DType::f64, {shape[0], shape[1], shape[2], 2, shape[7]}};
    const Shape& found = values.spec().shape;
    if (found != wanted.shape &&
        (shape[0] > 1 || found != Shape(&wanted.shape[1], &wanted.shape[4] + 1))) {
      throw InputError(fmt::format("'{}' holds {}, and the start's weights are {}", beside.string(),
                                   values.spec().text(), wanted.text()));
    }
    return tebd::SavedState::of_square(
        {shape[0], setup_.lx, setup_.ly, static_cast<int>(shape[3]), static_cast<int>(shape[7])},
        elements_of<Complex>(file.read_as_floating_point()), reals_of(values, beside));
  }

  Array numbers_in(const std::string& member) const {
    const std::string& name = setup_.key_of(member);
    // "2.e-3" looks like a file.
    if (!setup_.is_file(member) || member.find_first_not_of("0123456789+-.eE,; ") == member.npos) {
      const std::vector<double> values = parse_reals(name, member, -max_coupling, max_coupling);
      return Array::of({std::ssize(values)}, values);
    }
    const Array array = is_npy(member) ? ArrayFile(member).read_as_floating_point()
                                       : read_number_list(member, NumberedTitles::refused);
    if (array.spec().shape.size() > 2 || array.spec().count() == 0) {
      throw InputError(fmt::format("'{}' holds {}, and {} needs a list, or one for each set",
                                   member, array.spec().text(), name));
    }
    return array;
  }

  tebd::Profile profile(const std::string& member, Places places) {
    if (!setup_.has(member)) return {};
    const std::string& name = setup_.key_of(member);
    const Array array = numbers_in(member);
    const Shape& shape = array.spec().shape;
    // A column is one list, like a row.
    const std::int64_t rows = shape.size() == 2 && shape[1] > 1 ? shape[0] : 1;
    const std::int64_t width = array.spec().count() / rows;
    const bool was_decided = sites_.is_decided();
    demand_length(width, places, name);
    // "0,5" may have a decimal comma, and a word for a file's first number passes for a heading.
    const bool is_certain = is_npy(member) || (!setup_.is_file(member) && width > 2);
    if (width > 1 && !was_decided && !is_certain) {
      throw InputError(
          fmt::format("{}={} reads as {} values, so set sites={} if that is meant; a number takes "
                      "a decimal point",
                      name, member, width, setup_.sites));
    }
    demand_sets(rows, name);
    tebd::Profile found{reals_of(array, member), static_cast<int>(width)};
    for (const double value : found.values) {
      if (std::abs(value) <= max_coupling) continue;
      throw InputError(fmt::format("'{}' holds {}, and {} must be from -{} to {}", member, value,
                                   name, max_coupling, max_coupling));
    }
    // The report has one number as a number.
    if (found.values.size() == 1) setup_.by_name().resolve(name, found.values[0]);
    return found;
  }

  void read_couplings() {
    const bool ising = setup_.model == Model::ising;
    forbid(setup_, ising ? "model=ising" : "model=xxz", setup_.bond, ising ? setup_.jz : setup_.g);
    const tebd::Profile own =
        ising ? profile(setup_.g, Places::sites) : profile(setup_.jz, Places::bonds);
    if (setup_.sweep_to && setup_.sets < 2) throw InputError("sweep_to needs sets of 2 or more");
    const double first = own.values[0];
    evolution_.couplings = tebd::sweep(first, setup_.sweep_to.value_or(first), setup_.sets);
    if (own.values.size() == 1) return;
    forbid(setup_, "a list of couplings; give an array with a row for each set", setup_.sweep_to);
    evolution_.own_couplings = own;
  }

  void read_own_terms() {
    if (!setup_.has(setup_.bond)) throw InputError("model=custom needs bond=FILE.npy");
    forbid(setup_, "model=custom", setup_.jz, setup_.g, setup_.sweep_to);
    if (setup_.given(setup_.sets)) forbid(setup_, "model=custom", setup_.sets);
    const std::string& path = setup_.bond;
    const ArrayFile file(path);
    const Shape& shape = file.spec().shape;
    const std::int64_t side = shape.empty() ? 0 : shape.back();
    const std::int64_t d = std::lround(std::sqrt(side));
    if (shape.size() < 2 || shape.size() > 4 || shape[shape.size() - 2] != side || d * d != side ||
        d < 2 || d > tebd::max_local_dimension || file.spec().count() == 0) {
      throw InputError(fmt::format(
          "'{}' holds {}, and bond needs a 4 x 4, 9 x 9 or 16 x 16 matrix, or one for each set, or "
          "for each set and bond",
          path, file.spec().text()));
    }
    if (shape.size() > 2) demand_sets(shape[0], "bond");
    if (shape.size() > 3) {
      demand_length(shape[1], Places::bonds, "bond");
      evolution_.own_bonds = static_cast<int>(shape[1]);
    }
    const std::vector<Complex> values = elements_of<Complex>(file.read_finite());
    const double roundoff =
        element_bytes(file.spec().dtype) < (is_complex(file.spec().dtype) ? 16 : 8) ? 1e-6 : 1e-13;
    require_few_terms(setup_.sets * evolution_.own_bonds);
    for (std::int64_t n = 0; n < setup_.sets * evolution_.own_bonds; ++n) {
      const std::int64_t first = n * side * side % std::ssize(values);
      tebd::Term& term =
          evolution_.own_terms.emplace_back(&values[first], values.data() + first + side * side);
      if (const auto at = tebd::make_hermitian(term, roundoff)) {
        throw InputError(fmt::format("'{}' is not Hermitian at index {}", path,
                                     file.spec().index_text(first + *at)));
      }
    }
  }

  Setup& setup_;
  tebd::Evolution& evolution_ = setup_.evolution;
  Size<int> sites_{setup_, setup_.sites, 2, max_sites};
  Size<std::int64_t> sets_{setup_, setup_.sets, 1, max_sets};
};

}  // namespace

void require_few_terms(std::int64_t count) {
  constexpr std::int64_t most = 1000000;
  if (count <= most) return;
  throw InputError(fmt::format(
      "terms that vary along the chain are for at most {} bonds in all sets, not {}", most, count));
}

void read_start_and_model(Setup& setup) {
  Reader(setup).read();
}

}  // namespace reprise::harness::tebd_adapter
