#include "reference/migrate/sha256.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness {

Workload migrate_with_bugs(Workload real) {
  using namespace migrate;
  struct Tree {
    Messages messages;
    Prefix prefix = Prefix::leaf;
    bool repeats_last = false;
  };
  const auto leaf = std::make_shared<std::int64_t>();
  const auto bug = [leaf](const char* name, void (*spoil)(Tree&)) {
    return Bug{name, [=](const Bindings& bindings) {
                 Tree tree{Messages::cut(data_of<std::uint8_t>(bindings.inputs, "data"),
                                         bindings.inputs.at("data").spec.count(), *leaf)};
                 spoil(tree);
                 std::vector<Digest> digests(tree.messages.count);
                 for (std::int64_t i = 0; i < tree.messages.count; ++i)
                   digests[i] = reference::sha256(tree.messages, i, tree.prefix);
                 std::ranges::copy(digests, data_of<Digest>(bindings.outputs, "digests"));
                 if (tree.repeats_last && digests.size() % 2 == 1)
                   digests.push_back(digests.back());
                 *data_of<Digest>(bindings.outputs, "root") = reference::merkle_root(digests);
               }};
  };
  return plant(std::move(real),
               {bug("no-bug", [](Tree&) {}),
                bug("no-prefix", [](Tree& tree) { tree.prefix = Prefix::none; }),
                bug("last-byte-lost", [](Tree& tree) { --tree.messages.total; }),
                bug("odd-node-repeated", [](Tree& tree) { tree.repeats_last = true; })},
               [leaf](Parameters& parameters, std::uint64_t) {
                 *leaf = parameters.has("leaf") ? parameters.integer("leaf") : 1;
               });
}

}  // namespace reprise::harness

void reprise_plant(reprise::harness::Workload& workload) {
  workload = reprise::harness::migrate_with_bugs(workload);
}
