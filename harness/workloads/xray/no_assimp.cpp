#include "harness/support/errors.hpp"
#include "harness/workloads/xray/mesh_file.hpp"

namespace reprise::harness::radiography {

std::vector<xray::Vec> import_corners(std::string /*bytes*/, const std::string& format) {
  throw EnvironmentError("this build has no Assimp to read ." + format +
                         " files. Install libassimp-dev and build again");
}

}  // namespace reprise::harness::radiography
