// Parallel streams by block splitting: stream n is the default state, jumped by n strides.
#pragma once

#include "reference/rng/jump.hpp"

namespace reprise::rng {

// Every generator has short streams, which PRAND calls the default kind where there is no medium.
enum class StreamKind { short_streams, medium_streams, long_streams };

struct Streams {
  Offset stride;
  Offset count;
};

// These throw std::invalid_argument for a kind that the generator lacks, or
// a number past the count.
Streams streams_of(Generator generator, StreamKind kind);
Offset stream_offset(Generator generator, StreamKind kind, const Offset& number);
State stream_state(Generator generator, StreamKind kind, const Offset& number);
// The outputs before another stream starts: a stride, or less where PRAND's offsets are uneven.
Offset stream_room(Generator generator, StreamKind kind, const Offset& number);

}  // namespace reprise::rng
