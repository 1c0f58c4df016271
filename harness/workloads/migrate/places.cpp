#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <tuple>

#include "harness/workloads/migrate/modes.hpp"
#include "harness/workloads/migrate/table.hpp"
#include "reference/migrate/placement.hpp"

#ifdef REPRISE_CUDA
#include "gpu/migrate/placement.hpp"
#endif

namespace reprise::harness::migrate_adapter {
namespace {

using namespace migrate;

const Column x{"x", max_coordinate, 20000, "length"};
const Column y{"y", max_coordinate, 20000, "length"};

class Places : public Problem {
 public:
  Places(Parameters& parameters, std::uint64_t seed)
      : nodes_(parameters, "nodes", "node_table",
               {x,
                y,
                {"range", max_coordinate, 5000, "length"},
                {"gpu", max_amount, 100},
                {"memory", max_amount, 8192},
                {"bandwidth", max_amount, 1000},
                {"age", max_amount, 40}},
               units_),
        clients_(parameters, "clients", "client_table",
                 {x, y, {"gpu", max_amount, 100}, {"memory", max_amount, 8192}}, units_),
        seed_(seed) {
    const auto value = [&](const char* name) {
      return static_cast<std::int32_t>(parameters.integer(name));
    };
    policy_ = {value("gpu_weight"), value("memory_weight"), value("bandwidth_weight"),
               value("nearness_weight"), value("max_age")};
  }

  Specs input_specs() const override {
    return {{"nodes", nodes_.spec}, {"clients", clients_.spec}};
  }
  Arrays make_inputs() override {
    return {{"nodes", nodes_.values(seed_)}, {"clients", clients_.values(~seed_)}};
  }
  Division division() const override { return {Division::Kind::units, clients(), "clients"}; }

  Plan plan(const Implementation& implementation) const override {
    if (implementation.name == "openssl" || implementation.name == "plain")
      return {.unsupported = "it only hashes"};
    // A pair takes two differences, three products, a shift and four comparisons, on two units.
    const double pairs = static_cast<double>(clients()) * static_cast<double>(nodes());
    return {.outputs = {{"destinations", {DType::i32, {clients()}}}},
            .work = {pairs, "pairs/s", {{resource::integer, 5 * pairs}}},
            .repeatable = true,
            .set_up = std::bind_front(&Places::set_up, this, implementation.processor)};
  }

  Verdict judge(const Evidence& evidence) const override {
    const Units done = units_done(evidence, clients());
    const auto chosen = evidence.outputs.at("destinations").values<std::int32_t>();
    std::vector<std::int32_t> got;
    std::vector<std::int32_t> ranked;
    constexpr std::int64_t most_ranked = 256;
    for (std::int64_t i = 0; i < done.size(); i += (done.size() + most_ranked - 1) / most_ranked) {
      got.push_back(chosen[done[i]]);
      ranked.push_back(by_ranking(evidence.inputs, done[i]));
    }
    Verdict verdict{
        {check_exact("the head of the ranking", Against::oracle, Array::of({std::ssize(got)}, got),
                     Array::of({std::ssize(got)}, ranked))}};
    if (evidence.expected != nullptr)
      verdict.checks.push_back(check_rows("destinations", evidence));
    if (done.size() == clients())
      verdict.observables["unplaced"] = {static_cast<double>(std::ranges::count(chosen, nowhere))};
    return verdict;
  }

  std::map<std::string, std::string> tables(const Arrays& /*inputs*/,
                                            const Arrays& outputs) const override {
    return {{"destinations.csv",
             fmt::format("node\n{}\n",
                         fmt::join(outputs.at("destinations").values<std::int32_t>(), "\n"))}};
  }

 private:
  std::int64_t clients() const { return clients_.spec.shape[0]; }
  std::int32_t nodes() const { return static_cast<std::int32_t>(nodes_.spec.shape[0]); }

  // The definition, in FP64, where nothing can overflow.
  std::int32_t by_ranking(const Arrays& inputs, std::int64_t index) const {
    const Client& client = reinterpret_cast<const Client*>(inputs.at("clients").data())[index];
    std::vector<std::pair<double, std::int32_t>> ranking{{INFINITY, nowhere}};
    for (std::int32_t id = 0; id < nodes(); ++id) {
      const Node& node = reinterpret_cast<const Node*>(inputs.at("nodes").data())[id];
      const double apart = std::pow(node.x - client.x, 2) + std::pow(node.y - client.y, 2);
      const double merit = 1.0 * policy_.gpu * node.free_gpu +
                           1.0 * policy_.memory * node.free_memory +
                           1.0 * policy_.bandwidth * node.bandwidth;
      if (node.age <= policy_.max_age && node.free_gpu >= client.gpu &&
          node.free_memory >= client.memory && std::sqrt(apart) <= node.range)
        ranking.emplace_back(policy_.nearness * std::floor(apart / 1024) - merit, id);
    }
    return std::ranges::min(ranking).second;
  }

  std::unique_ptr<Runner> set_up([[maybe_unused]] Processor processor,
                                 const Bindings& bindings) const {
    const auto* all_nodes = data_of<Node>(bindings.inputs, "nodes");
    const auto* all_clients = data_of<Client>(bindings.inputs, "clients");
    auto* chosen = data_of<std::int32_t>(bindings.outputs, "destinations");
#ifdef REPRISE_CUDA
    if (processor == Processor::gpu)
      return make_runner([=, this] {
        gpu::destinations(all_nodes, nodes(), all_clients, clients(), policy_, chosen,
                          bindings.stream);
      });
#endif
    return make_runner([=, this] {
      for (std::int64_t i = 0; i < bindings.units.size(); ++i)
        chosen[bindings.units[i]] = reference::destination(std::span(all_nodes, nodes()),
                                                           all_clients[bindings.units[i]], policy_);
    });
  }

  StatedUnits units_;
  Table nodes_;
  Table clients_;
  std::uint64_t seed_;
  Policy policy_;
};

}  // namespace

std::unique_ptr<Problem> prepare_places(Parameters& parameters, std::uint64_t seed) {
  return std::make_unique<Places>(parameters, seed);
}

}  // namespace reprise::harness::migrate_adapter
