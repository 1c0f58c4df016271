// Random inputs, which are the same on every machine.
#pragma once

#include <cstdint>
#include <span>

#include "reference/migrate/types.hpp"

namespace reprise::migrate {

// The bytes of one stream from `first` on, which is a multiple of 8.
void fill_bytes(std::span<std::uint8_t> bytes, std::int64_t first, std::uint64_t seed);

// A sound chain, with random roots.
void fill_chain(std::span<Header> headers, std::uint64_t seed);

// Rows of a table, in which column c is uniform from 0 to most[c].
void fill_rows(std::span<std::int32_t> rows, std::span<const std::int32_t> most,
               std::uint64_t seed);

}  // namespace reprise::migrate
