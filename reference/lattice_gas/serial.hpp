// The immiscible lattice gas on one core.
#pragma once

#include "reference/lattice_gas/model.hpp"

namespace reprise::reference {

// What a site becomes in a colour field, given its random word.
lattice_gas::Candidate collide(const lattice_gas::Model& model, unsigned red, unsigned blue,
                               lattice_gas::Vector field, std::uint32_t word);

class LatticeGas {
 public:
  // `solid` has a 0 or 1 for each site, or is null. Both arguments must outlast this.
  LatticeGas(const lattice_gas::Model& model, const std::uint8_t* solid);

  // Collides and then streams. Returns how many particles the force turned.
  std::int64_t step(std::uint8_t* state, std::int64_t time);

 private:
  bool is_solid(std::int64_t site) const { return solid_ != nullptr && solid_[site] != 0; }
  void find_colours(const std::uint8_t* state);
  lattice_gas::Vector field_at(int x, int y) const;
  std::int64_t collide_row(const std::uint8_t* state, int y, std::uint32_t time);
  void stream_plane(const std::uint8_t* from, std::uint8_t* to) const;

  const lattice_gas::Model& model_;
  const std::uint8_t* solid_;
  std::vector<std::int8_t> colours_;  // Reds less blues.
  std::vector<std::uint8_t> collided_;
};

}  // namespace reprise::reference
