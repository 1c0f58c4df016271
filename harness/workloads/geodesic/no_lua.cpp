#include "harness/core/support/errors.hpp"
#include "harness/workloads/geodesic/script.hpp"

namespace reprise::harness::geodesic_adapter {

std::unique_ptr<Script> run_script(const Path& /*path*/,
                                   const std::map<std::string, double>& /*values*/,
                                   std::uint64_t /*seed*/) {
  throw EnvironmentError(
      "this build has no Lua to read scenes. Install liblua5.4-dev and build again");
}

}  // namespace reprise::harness::geodesic_adapter
