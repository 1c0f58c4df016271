#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <regex>

#include "harness/workloads/tebd/setup.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

using tebd::Component;

constexpr std::size_t max_text_length = 1000;
constexpr double max_correlations = 0x1p26;

const std::map<char, Component> components{{'x', Component::x},
                                           {'y', Component::y},
                                           {'z', Component::z},
                                           {'p', Component::raising},
                                           {'m', Component::lowering}};

Correlated parse_pair(const std::string& typed, int d) {
  static const std::regex pair("(s[xyzpm]|[xyz])(s[xyzpm]|[xyz])");
  Correlated found{boost::to_lower_copy(typed)};
  std::ranges::replace(found.name, '+', 'p');
  std::ranges::replace(found.name, '-', 'm');
  std::smatch match;
  if (!std::regex_match(found.name, match, pair)) {
    throw InputError(fmt::format(
        "correlations needs pairs of Sx, Sy, Sz, S+, S-, X, Y and Z, as in SzSz,S+S-, not '{}'",
        typed));
  }
  found.operators = {components.at(match.str(1).back()), components.at(match.str(2).back())};
  for (const int side : {1, 2}) found.factor *= match.length(side) == 1 ? 2 : 1;
  if (found.factor > 1 && d != 2) {
    throw InputError(fmt::format(
        "the correlation {} has a Pauli matrix, and a site has {} states; use Sx, Sy and Sz", typed,
        d));
  }
  return found;
}

}  // namespace

std::vector<Correlated> parse_correlations(const Setup& setup) {
  const std::string& text = setup.correlations.value();
  if (text.size() > max_text_length)
    throw InputError(fmt::format("correlations is longer than {} characters", max_text_length));
  static const std::regex word(R"([^,;\s]+)");
  std::vector<Correlated> all;
  for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at) {
    const Correlated pair = parse_pair(at->str(), setup.evolution.d());
    if (std::ranges::count(all, pair.name, &Correlated::name) == 0) all.push_back(pair);
  }
  if (static_cast<double>(std::ssize(all) * setup.sets) * setup.sites * setup.sites >
      max_correlations)
    throw InputError("correlations may have 2^26 entries: pairs times sets times sites squared");
  return all;
}

Arrays correlations_in(const Setup& setup, const Arrays& outputs) {
  if (setup.correlated.empty()) return {};
  std::vector<tebd::OperatorPair> pairs(setup.correlated.size());
  std::ranges::transform(setup.correlated, pairs.begin(), &Correlated::operators);
  const std::vector<tebd::Correlations> found = setup.evolution.with_scalar([&]<class T>(T) {
    return tebd::correlations_of(state_in<T>(outputs).chain(setup.evolution), pairs);
  });
  Arrays arrays;
  for (std::size_t n = 0; n < pairs.size(); ++n) {
    const auto [first, second] = pairs[n];
    const bool is_real =
        first == second && first != Component::raising && first != Component::lowering;
    const auto add = [&](const char* kind, const std::vector<std::complex<double>>& values) {
      const Array array = Array::of({setup.sets, setup.sites, setup.sites}, values);
      for (auto& value : array.values<std::complex<double>>()) value *= setup.correlated[n].factor;
      arrays.emplace(kind + setup.correlated[n].name, is_real ? real_parts(array) : array);
    };
    add("correlation_", found[n].plain);
    add("connected_", found[n].connected);
  }
  return arrays;
}

}  // namespace reprise::harness::tebd_adapter
