#include "tools/migrate/node.hpp"

#include <unistd.h>

#include <cmath>
#include <iostream>

#include "harness/core/arrays/hash.hpp"
#include "harness/core/device/device.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/runner/cases/job_json.hpp"
#include "harness/runner/cases/prepared_case.hpp"
#include "harness/runner/checkpoint/state_file.hpp"
#include "harness/runner/run/coverage.hpp"
#include "harness/runner/run/stepping.hpp"
#include "tools/migrate/ledger.hpp"

namespace reprise::harness::migrate_tool {

REPRISE_JSON_FIELDS(NodeOrder, folder, impl, device, stops_halfway, ledger, key_file)
REPRISE_JSON_FIELDS(NodeResult, seconds, moments, digest, root)

namespace {

constexpr std::uintmax_t max_request_bytes = 1 << 20;
constexpr std::size_t least_key_bytes = 16;

// The plan must outlive the rig.
std::unique_ptr<Rig> mount(const PreparedCase& prepared, const Plan& plan, const NodeOrder& order,
                           const Arrays& inputs) {
  const Implementation& implementation = prepared.implementations().back();
  const Units units = cover_all(prepared.problem().division).units;
  if (implementation.processor == Processor::gpu) select_device(order.device);
  return make_rig(implementation.processor, plan, inputs, units, limits_for(0));
}

NodeResult work(const NodeOrder& order, const Workloads& workloads) {
  NodeResult result;
  Stopwatch clock;
  const auto stage = [&](const char* name) {
    result.seconds[name] = std::exchange(clock, {}).seconds();
  };
  const Path folder = order.folder;
  std::optional<State> state;
  if (!order.ledger.empty()) {
    const std::vector<Migration> moves =
        verify_ledger(order.ledger, read_key(order.key_file)).migrations;
    if (moves.empty()) throw BadLedger("the ledger has no migration");
    if (moves.back().mechanism == Mechanism::running_job) state = read_state(folder / state_file);
    if (moves.back().root != (state ? state->root : root_of_request(folder / request_file)))
      throw BadLedger("what arrived is not what the ledger names");
    stage("verify");
  }
  Case task = read_json(folder / request_file, max_request_bytes);
  task.impls = {order.impl};
  const PreparedCase prepared(workloads, task);
  const Arrays inputs = prepared.problem().make_inputs();
  StateLabel label = label_of(prepared.blank_record(), "", order.impl);
  if (state && state->label.problem != label.problem)
    throw BadLedger("the checkpoint is of another request");
  const Plan plan = prepared.problem().plan(prepared.implementations().back());
  const std::unique_ptr<Rig> rig = mount(prepared, plan, order, inputs);
  Stepper& stepper = stepper_of(*rig);
  stage("set_up");
  state ? stepper.load(state->arrays) : stepper.initialise();
  rig->wait();
  stage("restore");
  result.moments["running"] = steady_seconds();

  label.steps = stepper.steps();
  label.step = order.stops_halfway ? label.steps / 2 : label.steps;
  stepper.advance(label.step - (state ? state->label.step : 0));
  if (!order.stops_halfway) stepper.finish();
  rig->wait();
  stage("run");
  if (!order.stops_halfway) {
    result.digest = hash_arrays(rig->outputs());
    return result;
  }
  result.moments["stopped"] = steady_seconds();
  const Written written = write_state(folder / state_file, label, stepper.save());
  stage("save");
  result.seconds["save"] -= result.seconds["hash"] = written.hash_seconds;
  result.root = written.root;
  return result;
}

}  // namespace

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void write_request(const Path& path, const Case& task) {
  write_atomically(path, {to_text(task)});
}

Digest root_of_request(const Path& path) {
  return leaf_digest(read_file(path, max_request_bytes));
}

std::string read_key(const Path& path) {
  std::string key = read_file(path, 4096);
  key.erase(key.find_last_not_of("\r\n") + 1);
  if (key.size() < least_key_bytes)
    throw InputError(path.string() + ": a key needs at least 16 bytes");
  return key;
}

NodeResult employ_node(const NodeOrder& order) {
  std::optional<NodeResult> result;
  const ChildEnd end =
      run_child({.program = "/proc/self/exe",
                 .arguments = {"reprise", "migrate", "--as-node"},
                 .input = to_text(order),
                 .line_descriptor = STDOUT_FILENO,
                 .on_line = [&](std::string_view line) { result = Json::parse(line); },
                 .time_limit = INFINITY},
                Interrupts());
  if (end.kind == ChildEnd::Kind::interrupted) std::raise(end.code);
  if (!result) throw EnvironmentError("the node in " + order.folder + " failed");
  return *result;
}

int serve_as_node(const Workloads& workloads) {
  std::cout << to_text(work(Json::parse(std::cin), workloads)) << "\n";
  return 0;
}

}  // namespace reprise::harness::migrate_tool
