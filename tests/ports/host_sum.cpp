// A library port of reduce for FP64, on the host. FAULT in the environment names what it does
// wrong.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <thread>

#include "reprise_port.h"

namespace {

const char* const chosen = std::getenv("FAULT");
const std::string fault = chosen == nullptr ? "" : chosen;

struct State {
  int calls = 0;
  double last = 0;
  std::map<double, double> by_first_value;
  std::future<void> straggler;
};

int set_up(const reprise_call* call, void** state) {
  if (std::string(reprise_input(call, "values")->dtype) != "f64") return REPRISE_UNSUPPORTED;
  *state = new State;
  return REPRISE_OK;
}

int run(const reprise_call* call, void* opaque) {
  State& state = *static_cast<State*>(opaque);
  const reprise_array* input = reprise_input(call, "values");
  const std::span values(static_cast<double*>(input->data), input->count);
  auto* sum = static_cast<double*>(reprise_output(call, "sum")->data);
  const auto add_up = [values] { return std::accumulate(values.begin(), values.end(), 0.0); };
  ++state.calls;

  if (fault == "writes-nothing") return REPRISE_OK;
  if (fault == "returns-an-error") return 5;
  if (fault == "crashes") {
    std::fputs("about to crash\n", stderr);
    std::raise(SIGABRT);
  }
  if (fault == "hangs") std::this_thread::sleep_for(std::chrono::hours(1));
  if (fault == "other-thread") {
    state.straggler = std::async(std::launch::async, [=] {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      *sum = add_up();
    });
    return REPRISE_OK;
  }
  if (fault == "batches" && state.calls > 1 && state.calls % 1000 != 0) return REPRISE_OK;

  if (fault == "caches") {
    const auto [entry, is_new] = state.by_first_value.try_emplace(values[0]);
    if (is_new) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));  // Stands for real work.
      entry->second = add_up();
    }
    state.last = entry->second;
  } else if (fault != "replays" || state.calls == 1) {
    state.last = add_up() + (fault == "wrong-later" && state.calls > 5 ? state.last : 0);
  }
  *sum = state.last;
  if (fault == "overwrites-input") values[0] = 0;
  if (fault == "overruns") sum[1] = 0;
  if (fault == "prints") std::puts("hello");
  return REPRISE_OK;
}

void tear_down(void* state) {
  delete static_cast<State*>(state);
}

}  // namespace

const reprise_port* reprise_get_port() {
  static const reprise_port port{REPRISE_PORT_VERSION + (fault == "from-the-future" ? 1U : 0U),
                                 REPRISE_HOST,
                                 0,
                                 set_up,
                                 run,
                                 tear_down};
  return &port;
}
