#include <fmt/format.h>

#include "reference/support/threads.hpp"
#include "tests/workloads/spin/fields.hpp"

namespace reprise::test {
namespace {

TEST(SpinSimd, AgreesAroundEveryEdge) {
  for (const int kind : {1, 3}) {
    for (const auto& [intervals, steps] :
         {std::pair(1, 1), {1, 67}, {7, 4}, {64, 1}, {65, 3}, {8193, 1}, {16519, 1}}) {
      expect_pass("spin",
                  field(kind, {{"output_step", fmt::to_string(1.0 / intervals)},
                               {"step", fmt::to_string(1.0 / intervals / steps)}}),
                  {"simd"});
    }
  }
}

TEST(SpinSimd, EveryMethodAgreesInEitherFrame) {
  for (int kind = 0; kind < 4; ++kind) {
    for (const char* method : {"cf4", "euler", "heun"}) {
      for (const auto& [frame, step] : {std::pair("lab", "0.1"), {"rotating", "0.007"}}) {
        expect_pass("spin", field(kind, {{"method", method}, {"step", step}, {"frame", frame}}),
                    {"simd"});
      }
    }
  }
}

Settings pulses(const char* step, const char* sweep) {
  return {{"wx", "t > T && t < 1.3*T ? 9 : abs(sin(40*t))"},
          {"wz", "5"},
          {"duration", "1"},
          {"step", step},
          {"keep", "all"},
          {"sweep", sweep}};
}

TEST(SpinSimd, StepsAreSplitAlikeAtEachMembersEdges) {
  expect_pass("spin", pulses("0.01", "T:0:0.77:4"), {"simd"});
}

TEST(SpinSimd, EnsemblesAgreeAroundEveryEdge) {
  expect_ensembles_to_agree("simd");
}

TEST(SpinThreads, LeaveEveryBitAlone) {
  for (const Settings& settings : {pulses("2e-5", "T:0.1:0.7:2"), pulses("1e-3", "T:0:0.77:70"),
                                   noisy_field(0, {{"ensemble", "300"}, {"step", "0.1"}})}) {
    const auto alone = expect_pass("spin", settings, {"simd"});
    const Threads three(3);
    const auto shared = expect_pass("spin", settings, {"simd"});
    for (const int which : {0, 1}) {
      for (const auto& [name, array] : alone[which])
        EXPECT_TRUE(array.bytes() == shared[which].at(name).bytes()) << name;
    }
  }
}

}  // namespace
}  // namespace reprise::test
