#pragma once

namespace reprise::gpu {

// The tuned design keeps a row of the lattice in one word.
inline constexpr int max_tuned_muca_side = 64;

}  // namespace reprise::gpu
