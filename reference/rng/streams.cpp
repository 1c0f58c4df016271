#include "reference/rng/streams.hpp"

#include <stdexcept>
#include <string>

#include "reference/rng/serial.hpp"

namespace reprise::rng {
namespace {

constexpr std::array<std::uint32_t, 4> mrg_stride{1029448176, 1712288060, 2074794764, 1914833239};

// This many strides are about 2^64.
constexpr int gm61_streams_per_carry = 892447987;

std::string name_of(Generator generator) {
  return std::string(generator_names.at(static_cast<int>(generator)));
}

Offset times_ten_to(int factor, unsigned exponent) {
  return factor * pow(Offset(10), exponent);
}

// By kind. One that is missing has no streams.
std::array<Streams, 3> table_of(Generator generator) {
  const auto three_kinds = [](int factor) {
    return std::array<Streams, 3>{{{82927047, times_ten_to(factor, 8)},
                                   {8799201913, times_ten_to(factor, 6)},
                                   {828317697521, times_ten_to(factor, 4)}}};
  };
  const auto two_kinds = [](const Offset& short_count, int long_stride) {
    return std::array<Streams, 3>{{{20669825409, short_count},
                                   {},
                                   {(Offset(long_stride) << 64) + 2699204111, times_ten_to(4, 9)}}};
  };
  switch (generator) {
    case Generator::mt19937: return {{{Offset(1) << 440, times_ten_to(1, 19)}}};
    case Generator::mrg32k3a: {
      Offset stride = 0;
      for (int i = 0; i < 4; ++i) stride += Offset(mrg_stride[i]) << 32 * i;
      return {{{stride, times_ten_to(1, 19)}}};
    }
    case Generator::lfsr113: return two_kinds(times_ten_to(38, 17), 100000);
    case Generator::gm19: return {{{6927047, 1000}}};
    case Generator::gm31: return three_kinds(10);
    case Generator::gm55: return two_kinds(times_ten_to(1, 18), 8);
    case Generator::gm61: return two_kinds(times_ten_to(18, 18), 2000000);
    case Generator::gq58x3: return three_kinds(2);
    case Generator::gq58x4: return three_kinds(3);
    default: return three_kinds(1);
  }
}

// What PRAND's own multiplication adds to number * stride. Its results depend on both slips.
Offset quirk(Generator generator, StreamKind kind, std::uint64_t number) {
  if (generator == Generator::mrg32k3a) {
    const auto high = static_cast<std::uint32_t>(number >> 32);
    const auto low = static_cast<std::uint32_t>(number);
    const auto flipped = [&](int i) {
      return Offset(~0U) - 2 * Offset(high * mrg_stride[i] + low * mrg_stride[i + 1]);
    };
    return flipped(0) * (Offset(1) << 32) + flipped(2) * (Offset(1) << 96);
  }
  if (generator == Generator::gm61 && kind == StreamKind::short_streams)
    return -((Offset(number / gm61_streams_per_carry) * 4193950067 >> 64) << 64);
  return 0;
}

}  // namespace

Streams streams_of(Generator generator, StreamKind kind) {
  Streams streams = table_of(generator).at(static_cast<int>(kind));
  if (streams.count > 0) return streams;
  throw std::invalid_argument(name_of(generator) + " has no " +
                              (kind == StreamKind::medium_streams ? "medium" : "long") +
                              " streams");
}

Offset stream_offset(Generator generator, StreamKind kind, const Offset& number) {
  const Streams streams = streams_of(generator, kind);
  if (number < 0 || number >= streams.count) {
    throw std::invalid_argument("stream must be below " + streams.count.str() + " for " +
                                name_of(generator) + " and this kind, not " + number.str());
  }
  return number * streams.stride + quirk(generator, kind, static_cast<std::uint64_t>(number));
}

State stream_state(Generator generator, StreamKind kind, const Offset& number) {
  return jump(default_state(generator), stream_offset(generator, kind, number));
}

// MRG32k3a's streams lie under three strides from their places. GM61's fall back by 2^64.
Offset stream_room(Generator generator, StreamKind kind, const Offset& number) {
  const Streams streams = streams_of(generator, kind);
  const Offset start = stream_offset(generator, kind, number);
  Offset room = streams.stride;
  for (const int carry : {-gm61_streams_per_carry, 0, gm61_streams_per_carry}) {
    for (Offset other = number + carry - 6; other <= number + carry + 6; ++other) {
      if (other < 0 || other >= streams.count || other == number) continue;
      const Offset distance = stream_offset(generator, kind, other) - start;
      if (distance >= 0 && distance < room) room = distance;
    }
  }
  return room;
}

}  // namespace reprise::rng
