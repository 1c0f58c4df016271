// The program `reprise-slowed` is reprise with a regression, which the gate must catch.
#include "harness/cli/cli.hpp"
#include "tests/gate/slowing.hpp"

int main(int argc, char** argv) {
  return reprise::harness::run_cli(argc, argv, {}, slow_down);
}
