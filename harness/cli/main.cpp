#include "harness/cli/cli.hpp"

int main(int argc, char** argv) {
  return reprise::harness::run_cli(argc, argv);
}
