#include "formats/scenes/script.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::harness::scenes {

std::unique_ptr<Script> run_script(const Path& /*path*/, const Vocabulary& /*vocabulary*/,
                                   const std::map<std::string, double>& /*values*/,
                                   std::uint64_t /*seed*/) {
  throw EnvironmentError(
      "this build has no Lua to read scenes. Install liblua5.4-dev and build again");
}

}  // namespace reprise::harness::scenes
