#include "gpu/migrate/hashing.hpp"
#include "gpu/migrate/placement.hpp"
#include "harness/workloads/migrate/setup.hpp"

namespace reprise::harness::migrate_adapter {
namespace {

void bind_hashing(Workload& workload, const char* name, gpu::HashDesign design) {
  workload.bind(name, [design](const Hashes& setup, const Bindings& bindings) {
    void* scratch = bindings.scratch(gpu::merkle_root_scratch_bytes(setup.count() + 1));
    return [=, messages = setup.messages(bindings), prefix = setup.prefix(),
            all = digests(bindings), top = root(bindings), stream = bindings.stream] {
      gpu::sha256(messages, all, prefix, design, stream);
      if (!top.empty()) gpu::merkle_root(all, top.data(), design, scratch, stream);
    };
  });
  workload.bind(name, [design](const Chain& /*setup*/, const Bindings& bindings) {
    return std::bind_front(gpu::verify_chain, headers(bindings), linked(bindings),
                           first_bad(bindings).data(), design, bindings.stream);
  });
}

}  // namespace

extern "C" void reprise_define_gpu(Workload& workload) {
  bind_hashing(workload, "tuned", gpu::HashDesign::tuned);
  bind_hashing(workload, "plain", gpu::HashDesign::plain);
  workload.bind("tuned", [](const Places& setup, const Bindings& bindings) {
    return std::bind_front(gpu::destinations, nodes(bindings), clients(bindings),
                           destinations(bindings), setup.policy, bindings.stream);
  });
}

}  // namespace reprise::harness::migrate_adapter
