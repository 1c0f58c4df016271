#include "harness/workloads/migrate/setup.hpp"
#include "reference/migrate/sha256.hpp"
#include "tests/planted/plant.hpp"

namespace reprise::harness::migrate_adapter {

extern "C" void reprise_plant(Workload& workload) {
  struct Tree {
    Messages messages;
    Prefix prefix = Prefix::leaf;
    bool repeats_last = false;
  };
  const auto bug = [](const char* name, void (*spoil)(Tree&)) {
    return Bug(name, [spoil](const Hashes& setup, const Bindings& bindings) {
      Tree tree{setup.messages(bindings)};
      spoil(tree);
      std::vector<Digest> leaves(tree.messages.count);
      reference::sha256(tree.messages, leaves, tree.prefix);
      std::ranges::copy(leaves, digests(bindings).begin());
      if (tree.repeats_last && leaves.size() % 2 == 1) leaves.push_back(leaves.back());
      root(bindings)[0] = reference::merkle_root(leaves);
    });
  };
  plant(workload, {bug("no-bug", [](Tree&) {}),
                   bug("no-prefix", [](Tree& tree) { tree.prefix = Prefix::none; }),
                   bug("last-byte-lost", [](Tree& tree) { --tree.messages.total; }),
                   bug("odd-node-repeated", [](Tree& tree) { tree.repeats_last = true; })});
}

}  // namespace reprise::harness::migrate_adapter
