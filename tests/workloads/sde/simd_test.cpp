#include "reference/support/threads.hpp"
#include "tests/workloads/sde/models.hpp"

namespace reprise::test {
namespace {

void expect_paths_together(const Settings& settings) {
  for (const auto& [dtype, limit] : {std::pair("f64", 1e-11), {"f32", 2e-3}}) {
    const auto outputs = expect_pass("sde", with(settings, {{"dtype", dtype}}), {"simd"});
    for (const auto& [name, array] : outputs[1])
      EXPECT_LT(distance(array, outputs[0].at(name)), limit) << name << ", " << dtype;
  }
}

TEST(SdeSimd, PathsAgreeToTheEnd) {
  for (const Settings& model : models) {
    for (const char* paths : {"1", "17", "291"})
      expect_paths_together(with(model, {{"paths", paths}, {"steps", "331"}, {"frames", "3"}}));
  }
}

TEST(SdeSimd, StoppedPathsAgree) {
  for (const Settings& model : stopped_models)
    expect_paths_together(with(model, {{"paths", "291"}, {"steps", "331"}}));
}

TEST(SdeSimd, FormulasOfEveryKindAgree) {
  for (const char* drift :
       {"drive", "t", "1 - x + x*x/9 - x*x*x - 2*x + t*x - drive",
        "f(a) = a*a; f(x - 1) - f(x + 1) - (x - 1)",
        "exp(-x*x) - log(2 + x*x)*x + cos(3*x) - tanh(x)", "(t < 0.5 ? 1 : -1) - max(x, -x/2)",
        "sin(1e9*floor(t*4)) + exp(-1000*t) - x", "(t > 0.3) + (t > 0.6) - x"}) {
    expect_paths_together({{"model", "formula"},
                           {"drift_x", drift},
                           {"noise_x", "0.3"},
                           {"paths", "33"},
                           {"steps", "99"}});
  }
}

TEST(SdeSimd, OscillatorsAgree) {
  for (int i = 0; const char* count : {"1", "3", "16", "127", "129", "33001"}) {
    Settings settings{{"model", "kuramoto"}, {"paths", count}, {"steps", "9"}, {"frames", "2"}};
    if (i % 2 == 0)
      settings = with(settings, {{"scan", "coupling:0:4:3"}, {"frequency", "4*u - 1"}});
    if (i++ % 3 == 2) settings.push_back({"method", "euler"});
    for (const char* dtype : {"f32", "f64"})
      expect_pass("sde", with(settings, {{"dtype", dtype}}), {"simd"});
  }
}

TEST(SdeThreads, LeaveEveryBitAlone) {
  for (const Settings& settings :
       {Settings{{"paths", "1100"}, {"steps", "300"}, {"scan", "force:0:1:2"}},
        Settings{{"model", "kuramoto"}, {"paths", "70001"}, {"steps", "3"}},
        Settings{
            {"model", "kuramoto"}, {"paths", "999"}, {"steps", "40"}, {"scan", "noise:0:1:5"}}}) {
    const auto alone = expect_pass("sde", settings, {"simd"});
    const Threads three(3);
    const auto shared = expect_pass("sde", settings, {"simd"});
    for (const int which : {0, 1}) {
      for (const auto& [name, array] : alone[which])
        EXPECT_TRUE(array.bytes() == shared[which].at(name).bytes()) << name;
    }
  }
}

}  // namespace
}  // namespace reprise::test
