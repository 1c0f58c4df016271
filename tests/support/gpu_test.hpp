#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "harness/core/device/device.hpp"
#include "harness/core/support/errors.hpp"

namespace reprise::test {

// Suites that use this have names that start with "Gpu"; compute-sanitizer is run on those.
class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    try {
      harness::select_device(0);
    } catch (const harness::EnvironmentError& error) {
      GTEST_SKIP() << "no GPU: " << error.what();
    }
  }
};

}  // namespace reprise::test
