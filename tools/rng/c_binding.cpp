#include <functional>

#include "harness/core/support/errors.hpp"
#include "harness/workloads/rng/selection.hpp"
#include "reference/rng/serial.hpp"
#include "reference/rng/simd.hpp"
#include "tools/rng/device_fill.hpp"

#pragma GCC visibility push(default)
#include "include/reprise_rng.h"
#pragma GCC visibility pop

using namespace reprise;
using namespace reprise::harness;

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct reprise_rng {
  explicit reprise_rng(rng_adapter::Selection wanted) : selection(std::move(wanted)) {
    restart(selection.state());
  }

  void restart(const rng::State& start) {
    rng::with_generator(start.generator, [&]<rng::Generator Which>(rng::Named<Which>) {
      const auto engine = std::make_shared<rng::Engine<Which>>(start);
      next = [engine] { return (*engine)(); };
      state = [engine] { return engine->state(); };
    });
  }

  std::string overlap_within(int64_t count) const {
    return selection.overlap(jumped + drawn + count);
  }

  rng_adapter::Selection selection;
  rng::Offset jumped = 0;
  std::uint64_t drawn = 0;
  std::function<std::uint32_t()> next;
  std::function<rng::State()> state;
};

namespace {

thread_local std::string message;

int guarded(const std::function<void()>& action) {
  try {
    message.clear();
    action();
    return 0;
  } catch (const std::exception& error) {
    message = error.what();
    return 1;
  }
}

template <class T>
T* present(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string(name) + " is null");
  return pointer;
}

int fill(const reprise_rng* generator, void* values, int64_t count, int type, bool on_device) {
  return guarded([&] {
    if (count < 0) throw InputError("the count is negative");
    const rng::State state = present(generator, "the generator")->state();
    message = generator->overlap_within(count);
    const auto fill_as = [&]<class T>(T) {
      if (count == 0) return;
      const std::span<T> array(static_cast<T*>(present(values, "the array")), count);
      on_device ? rng_adapter::fill_on_device(state, array)
                : static_cast<void>(rng::simd_fill(state, array));
    };
    if (type == REPRISE_RNG_UINT32) return fill_as(std::uint32_t{});
    if (type == REPRISE_RNG_FLOAT) return fill_as(float{});
    if (type == REPRISE_RNG_DOUBLE) return fill_as(double{});
    throw InputError("the type is none of REPRISE_RNG_UINT32, _FLOAT and _DOUBLE");
  });
}

}  // namespace

reprise_rng* reprise_rng_create(const char* name, const char* stream_kind, const char* stream) {
  std::unique_ptr<reprise_rng> created;
  guarded([&] {
    const auto given = [](const char* text) { return text != nullptr && *text != '\0'; };
    const rng_adapter::Selection selection(
        present(name, "the name"), given(stream_kind) ? stream_kind : "default",
        given(stream) ? std::optional<std::string>(stream) : std::nullopt, "0");
    message = selection.overlap(1);
    created = std::make_unique<reprise_rng>(selection);
  });
  return created.release();
}

void reprise_rng_destroy(reprise_rng* generator) {
  delete generator;
}

const char* reprise_rng_message(void) {
  return message.c_str();
}

uint32_t reprise_rng_next(reprise_rng* generator) {
  ++generator->drawn;
  return generator->next();
}

double reprise_rng_uniform(reprise_rng* generator) {
  return rng::output_as<double>(reprise_rng_next(generator));
}

int reprise_rng_jump(reprise_rng* generator, const char* offset) {
  return guarded([&] {
    const rng::Offset outputs = rng_adapter::parse_count("offset", present(offset, "the offset"));
    const rng::State state = present(generator, "the generator")->state();
    generator->restart(rng::jump(state, outputs));
    generator->jumped += outputs;
    message = generator->overlap_within(0);
  });
}

int reprise_rng_skip(reprise_rng* generator, int64_t count) {
  if (count < 0) return guarded([] { throw InputError("the count is negative"); });
  return reprise_rng_jump(generator, std::to_string(count).c_str());
}

int reprise_rng_fill(const reprise_rng* generator, void* values, int64_t count, int type) {
  return fill(generator, values, count, type, false);
}

int reprise_rng_fill_device(const reprise_rng* generator, void* values, int64_t count, int type) {
  return fill(generator, values, count, type, true);
}
