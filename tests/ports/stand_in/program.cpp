// Acts as a CUDA program would, with no GPU. Its arguments are steps, such as `kernel NAME 500`.
// Times are in microseconds of a made-up clock, so tests know them exactly.
#include <cupti.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "stand_in.hpp"

extern "C" bool start_stand_in_driver();

namespace {

std::uint64_t now =
    std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
std::uint32_t device = 0;

template <class Activity>
void run_for(std::int64_t microseconds, Activity activity) {
  activity.deviceId = device;
  activity.start = now;
  activity.end = now += 1000 * microseconds;
  stand_in::record(&activity, sizeof(activity));
}

// A longer launch has more blocks.
void launch(const char* name, std::int64_t microseconds) {
  run_for(microseconds, CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                              .registersPerThread = 40,
                                              .gridX = static_cast<int>(microseconds),
                                              .gridY = 2,
                                              .gridZ = 1,
                                              .blockX = 128,
                                              .blockY = 1,
                                              .blockZ = 1,
                                              .staticSharedMemory = 1024,
                                              .dynamicSharedMemory = 512,
                                              .localMemoryPerThread = 16,
                                              .name = name});
}

// At a gigabyte a second.
void copy(CUpti_ActivityMemcpyKind kind, std::int64_t microseconds) {
  run_for(microseconds,
          CUpti_ActivityMemcpy5{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                .copyKind = static_cast<std::uint8_t>(kind),
                                .bytes = 1000 * static_cast<std::uint64_t>(microseconds)});
}

void record_without_times(CUpti_ActivityKind kind) {
  const CUpti_ActivityKernel9 kernel{.kind = kind, .name = "unfinished"};
  stand_in::record(&kernel, sizeof(kernel));
}

bool has_late_work = false;
bool leaves_after_it = false;

}  // namespace

int main(int /*count*/, char** words) {
  std::atexit([] {
    if (has_late_work) launch("late", 700);
    if (leaves_after_it) _exit(0);
  });
  const bool is_traced = start_stand_in_driver();
  const auto number = [&] { return std::stoll(*++words); };
  const std::map<std::string, std::function<void()>> steps{
      {"kernel",
       [&] {
         const char* name = *++words;
         launch(name, number());
       }},
      {"many",
       [&] {
         for (std::int64_t left = number(); left > 0; --left)
           launch(left % 2 == 0 ? "even" : "odd", 1);
       }},
      {"upload", [&] { copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, number()); }},
      {"download", [&] { copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, number()); }},
      {"memset",
       [&] {
         run_for(number(), CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 64});
       }},
      {"skip", [&] { now += 1000 * number(); }},
      {"sleep", [&] { std::this_thread::sleep_for(std::chrono::microseconds(number())); }},
      {"device", [&] { device = static_cast<std::uint32_t>(number()); }},
      {"late", [] { has_late_work = true; }},
      {"late-_exit", [] { has_late_work = leaves_after_it = true; }},
      {"reset", stand_in::reset_device},
      {"fork",
       [] {
         if (fork() == 0) std::exit(0);
         wait(nullptr);
       }},
      {"worker",
       [] {
         if (fork() == 0) {
           start_stand_in_driver();
           launch("in a worker", 500);
           _exit(0);
         }
         wait(nullptr);
       }},
      {"term", [] { raise(SIGTERM); }},
      {"close", [] { closefrom(3); }},
      {"unfinished", [] { record_without_times(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL); }},
      {"incomplete", [] { record_without_times(CUPTI_ACTIVITY_KIND_INVALID); }},
      {"drop", stand_in::drop_a_record},
      {"_exit", [] { _exit(0); }},
      {"kill", [] { raise(SIGKILL); }},
      {"fail-if-traced", [&] {
         if (is_traced) std::exit(9);
       }}};
  while (*++words != nullptr) steps.at (*words)();
}
