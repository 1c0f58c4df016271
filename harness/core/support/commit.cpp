#include "harness/core/support/commit.hpp"

#include <array>
#include <cstdio>
#include <memory>

#include "harness/core/support/text.hpp"

namespace reprise::harness {

std::string commit_of(const std::vector<Path>& folders) {
  for (const Path& folder : folders) {
    const std::string command =
        shell_command({"git", "--no-optional-locks", "-C", folder, "describe", "--always",
                       "--dirty", "--abbrev=64", "--exclude=*"}) +
        " 2>/dev/null";
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> git(popen(command.c_str(), "re"), pclose);
    std::array<char, 81> commit{};
    if (git && std::fscanf(git.get(), "%80s", commit.data()) == 1) return commit.data();
  }
  return "";
}

}  // namespace reprise::harness
