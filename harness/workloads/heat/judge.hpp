// The checks and observables of a walk.
#pragma once

#include "harness/core/agreement/statistical.hpp"
#include "harness/workloads/heat/setup.hpp"
#include "reference/heat/finite_volume.hpp"

namespace reprise::harness::heat_adapter {

// The walkers that a run moved, and where its findings go.
struct Hearing {
  std::span<const std::uint8_t> phases() const {
    return evidence.inputs.at("phases").values<const std::uint8_t>();
  }

  const Setup& setup;
  const Evidence& evidence;
  Units walkers;
  Verdict verdict;
  StatisticalTests tests;
  std::vector<std::string> warnings;
  std::vector<Doubt> doubts;
};

inline const heat::Position* positions_in(const Array& array) {
  return reinterpret_cast<const heat::Position*>(array.data());
}

// It keeps the finite-volume answers from one implementation to the next.
class Judge {
 public:
  explicit Judge(const Setup& setup) : setup_(setup) {}

  Verdict operator()(const Evidence& evidence);
  Review review(const Specimen& specimen);

 private:
  void judge_conductivity(Hearing& hearing);
  void judge_transient(Hearing& hearing);

  const Setup& setup_;
  std::vector<std::optional<heat::Effective>> effective_;  // By axis.
  std::vector<double> last_field_;                         // By voxel.
  std::vector<double> finest_field_;  // The same with a k for each voxel, in place of each cell.
};

// Where k depends on temperature, whether the cells give it the right one.
void doubt_cells(Hearing& hearing);

// After each window, the mean square displacement along each axis in voxels^2.
Array mean_squares(const Setup& setup, const Arrays& inputs, const Arrays& outputs);

// Of a frame's cells, weighted by their walkers: all of them, or those that `keep` accepts.
double mean_temperature(const Setup& setup, const Arrays& outputs, std::int64_t frame,
                        const std::function<bool(std::int64_t cell)>& keep = nullptr);

// What --save writes beside the arrays.
std::map<std::string, std::string> files_of(const Setup& setup, const Arrays& inputs,
                                            const Arrays& outputs);

}  // namespace reprise::harness::heat_adapter
