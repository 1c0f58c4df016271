// The workload's modes, each a Problem.
#pragma once

#include <memory>

#include "harness/core/workload/workload.hpp"

namespace reprise::harness::migrate_adapter {

// `merkle` and `sha256`.
std::unique_ptr<Problem> prepare_hashes(Parameters& parameters, std::uint64_t seed);
std::unique_ptr<Problem> prepare_chain(Parameters& parameters, std::uint64_t seed);
std::unique_ptr<Problem> prepare_places(Parameters& parameters, std::uint64_t seed);

// Shifts and logical operations for each 64 bytes. They issue at the rate of integer multiply-adds.
inline constexpr double operations_per_block = 1024;

// Those rows of an array, along its first axis.
inline Array rows_of(const Array& array, const Units& units) {
  ArraySpec spec = array.spec();
  if (units.size() == spec.shape[0]) return array;
  const std::int64_t bytes = spec.bytes() / spec.shape[0];
  spec.shape[0] = units.size();
  Array rows(spec);
  for (std::int64_t i = 0; i < units.size(); ++i)
    std::copy_n(array.data() + units[i] * bytes, bytes, rows.data() + i * bytes);
  return rows;
}

// The rows that the reference computed.
inline Check check_rows(const std::string& name, const Evidence& evidence) {
  return check_exact(name, Against::reference, rows_of(evidence.outputs.at(name), evidence.units),
                     rows_of(evidence.expected->at(name), evidence.units));
}

// Serial code does only a sample of a large case.
inline Units units_done(const Evidence& evidence, std::int64_t all) {
  const Implementation& implementation = evidence.implementation;
  const bool is_serial =
      implementation.processor == Processor::cpu &&
      (implementation.role == Role::reference || implementation.role == Role::peer);
  return is_serial ? evidence.units : Units(all);
}

}  // namespace reprise::harness::migrate_adapter
