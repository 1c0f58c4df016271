#include <fmt/format.h>

#include "harness/workloads/migrate/setup.hpp"
#include "reference/migrate/generators.hpp"
#include "reference/migrate/sha256.hpp"

namespace reprise::harness::migrate_adapter {
namespace {

bool is_linked_by_openssl(std::span<const Header> chain, std::int64_t height) {
  return chain[height].height == static_cast<std::uint64_t>(height) &&
         chain[height].previous ==
             (height == 0 ? Digest() : digest_of(bytes_in(chain[height - 1])));
}

auto verify_serially(decltype(&reference::is_linked) is_linked) {
  return [is_linked](const Chain& /*setup*/, const Bindings& bindings) {
    return [is_linked, units = bindings.units, chain = headers(bindings), links = linked(bindings),
            first = first_bad(bindings).data()] {
      *first = -1;
      for (std::int64_t i = 0; i < units.size(); ++i) {
        links[units[i]] = is_linked(chain, units[i]) ? 1 : 0;
        if (links[units[i]] == 0 && *first < 0) *first = units[i];
      }
    };
  };
}

}  // namespace

void Chain::declare(Problem& problem) const {
  if (damaged >= blocks)
    throw InputError(fmt::format("damaged is {}, and the last block is {}", *damaged, blocks - 1));
  problem.input(headers, {blocks, sizeof(Header)}, [this](std::span<Header> chain) {
    fill_chain(chain, request().seed);
    if (damaged) chain[*damaged].previous[request().seed % sizeof(Digest)] ^= 1;
  });
  problem.outputs({linked.shaped({blocks}), first_bad.shaped({})});
  problem.units(blocks, "blocks");
  const auto count = static_cast<double>(blocks);
  problem.common.work = {count,
                         "blocks/s",
                         {{resource::read, count * sizeof(Header)},
                          {resource::integer, 2 * count * operations_per_block}}};
  problem.common.repeatable = problem.common.can_finish = true;
  problem.check(first_bad, [this](const Evidence& run, Verdict& verdict) {
    const Units done = units_done(run, blocks);
    // A damaged header breaks its own link, and the next one's.
    std::vector<std::uint8_t> links(blocks, 1);
    if (damaged) links[*damaged] = links[std::min(*damaged + 1, blocks - 1)] = 0;
    verdict.add(check_exact("the links that were broken", Against::oracle,
                            rows_of(linked.in(run), done),
                            rows_of(Array::of({blocks}, links), done)));
    if (done.size() < blocks) return;
    verdict.add(check_exact(first_bad.name, Against::oracle, first_bad.in(run),
                            Array::of<std::int64_t>({}, {damaged.value_or(-1)})));
    verdict.observables["first_bad"] = {first_bad.in(run).at(0).real()};
  });
  problem.agree(linked, exactly);
}

void bind_chain(Workload& workload) {
  workload.bind("reference", verify_serially(reference::is_linked));
  workload.bind("openssl", verify_serially(is_linked_by_openssl));
}

}  // namespace reprise::harness::migrate_adapter
