// Which part of which sequence a user asks for, as typed. Everything here throws InputError.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference/rng/streams.hpp"

namespace reprise::harness::rng_adapter {

inline const std::vector<std::string> generator_names(rng::generator_names.begin(),
                                                      rng::generator_names.end());
inline const std::vector<std::string> kind_names{"default", "short", "medium", "long"};

// A whole number up to 2^512, in decimal or as a power: 2^100, 1e19.
rng::Offset parse_count(std::string_view what, std::string_view text);

class Selection {
 public:
  // With no stream, the offset counts from the default state.
  Selection(std::string_view generator, std::string_view kind,
            const std::optional<std::string>& stream, std::string_view offset);

  // Streams and offsets then count from there, and not from the default state.
  void seed(std::uint64_t seed);
  void start_from(std::vector<std::uint64_t> words);

  rng::Generator generator() const { return generator_; }
  rng::State state() const;
  // Why this many outputs are not independent of those of other streams, or nothing.
  std::string overlap(const rng::Offset& count) const;

 private:
  rng::Generator generator_;
  std::optional<rng::State> origin_;
  rng::Offset offset_;
  rng::Offset stream_start_ = 0;
  std::optional<rng::Offset> room_;
};

}  // namespace reprise::harness::rng_adapter
