#pragma once

namespace reprise::harness {

// Set in a worker that measures nothing. A library that tunes itself by timing should then not, as
// its choice, and so its last bits, would differ between a run and its resumption.
inline bool nothing_is_timed = false;

}  // namespace reprise::harness
