#include "harness/core/report/record_json.hpp"

#include <fmt/format.h>

#include "harness/core/report/names.hpp"
#include "harness/core/report/ratios.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/text.hpp"

namespace {

using reprise::harness::Json;

template <class Integer>
Json number_or_digits(Integer value) {
  constexpr std::int64_t exact_in_double = std::int64_t{1} << 53;
  const bool fits =
      std::cmp_less_equal(value, exact_in_double) && std::cmp_less_equal(-exact_in_double, value);
  return fits ? Json(value) : Json(std::to_string(value));
}

}  // namespace

template <reprise::harness::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum> {
  static void to_json(Json& json, Enum value) { json = name_of(value); }
  static void from_json(const Json& json, Enum& value) {
    const auto words = words_for(value);
    value = static_cast<Enum>(reprise::harness::index_of_name("value", json.get<std::string>(),
                                                              {words.begin(), words.end()}));
  }
};

template <>
struct nlohmann::adl_serializer<reprise::harness::Value> {
  static void to_json(Json& json, const reprise::harness::Value& value) {
    json = nullptr;
    if (const auto* flag = std::get_if<bool>(&value)) json = *flag;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) json = number_or_digits(*integer);
    if (const auto* real = std::get_if<double>(&value)) json = *real;
    if (const auto* text = std::get_if<std::string>(&value)) json = *text;
  }
  static void from_json(const Json& json, reprise::harness::Value& value) {
    if (json.is_boolean()) value = json.get<bool>();
    if (json.is_number_integer()) value = json.get<std::int64_t>();
    if (json.is_number_float()) value = json.get<double>();
    if (json.is_string()) value = json.get<std::string>();
  }
};

namespace reprise::harness {

void to_json(Json& json, const Seed& seed) {
  json = number_or_digits(seed.value);
}
void from_json(const Json& json, Seed& seed) {
  seed.value = json.is_string() ? std::stoull(json.get<std::string>()) : json.get<std::uint64_t>();
}

REPRISE_JSON_FIELDS(Timing, median, low, high, noise, cpu, stopped, method, calls_per_sample,
                    throttled_samples, sm_clock_hz, extrapolated_by, samples)
REPRISE_JSON_FIELDS(AllCores, copies, threads, seconds)
REPRISE_JSON_FIELDS(KernelLaunch, grid, block, registers, local_bytes, shared_bytes)
REPRISE_JSON_FIELDS(KernelTime, name, launches, seconds, share, launch, bytes)
REPRISE_JSON_FIELDS(Trace, busy_seconds, wall_seconds, kernels, copy_bytes, traced_wall_seconds)
REPRISE_JSON_FIELDS(Energy, joules, source, reason, watts, idle_watts, window_seconds, calls,
                    counter_step_seconds, low, high)
REPRISE_JSON_FIELDS(Throughput, value, unit)
REPRISE_JSON_FIELDS(Ratio, value, low, high, extrapolated, baseline, timed)
REPRISE_JSON_FIELDS(Speedup, over_reference, over_all_cores, over_peer, over_timed_apart,
                    end_to_end_over_all_cores, end_to_end_over_peer)
REPRISE_JSON_FIELDS(TimedApart, name, seconds, card, date, source, scope)
REPRISE_JSON_FIELDS(CostModel, model, baseline, predicted_speedup, measured_speedup)
REPRISE_JSON_FIELDS(Observable, value, error)
REPRISE_JSON_FIELDS(Sensitivity, false_alarm_rate, detectable_bias, margin)
REPRISE_JSON_FIELDS(Check, name, against, kind, error, limit, passed, reason, detail, sensitivity,
                    undecided)
REPRISE_JSON_FIELDS(Safeguard, name, passed, detail)
REPRISE_JSON_FIELDS(Compared, noun, count, with_reference, witness, catches)
REPRISE_JSON_FIELDS(Code, command, files, precision)
REPRISE_JSON_FIELDS(RunRecord, impl, role, processor, from_paper, status, reason, missing,
                    setup_seconds, end_to_end_seconds, throughput, ceiling_share, ceiling,
                    peak_memory_bytes, energy, speedup, cost_model, clock_events, observables,
                    checks, compared, corruptions, safeguards, diagnosis, unmeasured, seconds,
                    all_cores, trace, scopes, code, pictures)
REPRISE_JSON_FIELDS(GpuInfo, name, device, compute_capability, multiprocessors, memory_bytes,
                    l2_bytes, sm_clock_hz, driver, driver_cuda_version, ceilings, peaks, busy)
REPRISE_JSON_FIELDS(EnergySource, source, reason, idle_watts)
REPRISE_JSON_FIELDS(Machine, gpu, no_gpu_reason, cpu, cores, gpu_energy, cpu_energy)
REPRISE_JSON_FIELDS(Shard, index, count, selection, files)
REPRISE_JSON_FIELDS(Origin, date, host_name, commit, reprise_commit, build_type, compiler, toolkit)

// Written out because "case" is a keyword.
template <class Record, class Visit>
void for_each_field(Record& record, const Visit& visit) {
  visit("workload", record.workload);
  visit("case", record.name);
  visit("repetition", record.repetition);
  visit("params", record.params);
  visit("seed", record.seed);
  visit("random_stream", record.random_stream);
  visit("input_hash", record.input_hash);
  visit("source_hash", record.source_hash);
  visit("program_hash", record.program_hash);
  visit("spec_hash", record.spec_hash);
  visit("status", record.status);
  visit("reason", record.reason);
  visit("checked", record.checked);
  visit("repeat", record.repeat);
  visit("runs", record.runs);
  visit("timed_apart", record.timed_apart);
}

void to_json(Json& json, const CaseRecord& record) {
  for_each_field(record, [&](const char* key, const auto& field) { json[key] = field; });
}

void from_json(const Json& json, CaseRecord& record) {
  for_each_field(record, [&](const char* key, auto& field) { field = json.value(key, field); });
  drop_mixed_ratios(record);  // Release 1.0 stored them.
}

Report report_from(const Json& json) {
  const auto refuse = [](std::string_view cause) {
    return InputError(fmt::format("not a {} file: {}", report_schema, cause));
  };
  if (!json.contains("schema")) throw refuse("it has no \"schema\"");
  if (json["schema"] != report_schema) throw refuse("its schema is " + to_text(json["schema"]));
  try {
    const Json& context = json.at("context");
    return {.machine = context.get<Machine>(),
            .executable = context.at("executable"),
            .command = context.at("command"),
            .interrupted = json.at("interrupted").get<std::optional<std::string>>(),
            .cases = json.at("cases").get<std::vector<CaseRecord>>(),
            .origin = context.get<Origin>(),
            .shard = json.value("shard", Json()).get<std::optional<Shard>>()};
  } catch (const std::exception& error) {
    throw refuse(cause_of(error));
  }
}

}  // namespace reprise::harness
