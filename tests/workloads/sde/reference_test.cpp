#include "reference/sde/noise.hpp"
#include "tests/support/judged.hpp"

namespace reprise::test {
namespace {

TEST(SdeNoise, XorshiftIsThePapers) {
  std::uint32_t state = 1;
  for (const std::uint32_t next : {135169U, 555815057U, 310544725U, 692067755U})
    EXPECT_EQ(sde::xorshift(state), next);
}

TEST(SdeNoise, TheExtremeWordsGiveFiniteNormals) {
  const auto normals = sde::normals_of<float>({0, 0, ~0U, 0});
  EXPECT_NEAR(normals[0], 6.7637, 1e-4);
  EXPECT_EQ(normals[2], 0);
}

TEST(SdeReference, FramesAndTheWarmUpLeaveThePathsAlone) {
  for (const char* generator : {"philox", "xorshift"}) {
    const auto last = [&](const char* frames, const char* warmup) {
      return expect_pass("sde",
                         {{"generator", generator},
                          {"paths", "257"},
                          {"steps", "99"},
                          {"frames", frames},
                          {"warmup", warmup}},
                         {})[0]
          .at("final");
    };
    EXPECT_EQ(last("1", "0").bytes(), last("7", "33").bytes());
  }
}

}  // namespace
}  // namespace reprise::test
