#include "tests/support/gpu_test.hpp"

#include "gpu/jit/map.hpp"
#include "harness/workloads/jit/setup.hpp"
#include "tests/workloads/jit/formulas.hpp"

namespace reprise::test {
namespace {

using namespace harness;

std::string source_of(const Settings& settings) {
  const jit_adapter::Setup setup(request_for<jit_adapter::Params>(settings));
  return gpu::map_source(setup.program(), setup.sides());
}

TEST(JitSource, CompilesWithoutAGpu) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    const std::string source =
        source_of(random_case(seed, std::array{"9", "4,8", "3,5"}[seed / 8]));
    EXPECT_TRUE(gpu::compile_cubin(source, seed % 2 == 0 ? 75 : 90).starts_with("\177ELF"));
  }
}

TEST(JitSource, TheCacheKnowsWhereAKernelCameFrom) {
  using Origin = gpu::KernelCache::Origin;
  const TemporaryFolder folder;
  const std::string source = source_of({});
  gpu::KernelCache first(folder.path());
  gpu::KernelCache second(folder.path());
  const std::string cubin = first.cubin(source, 90);
  EXPECT_EQ(first.last_origin(), Origin::compiler);
  for (const Origin origin : {Origin::disk, Origin::memory}) {
    EXPECT_EQ(second.cubin(source, 90), cubin);
    EXPECT_EQ(second.last_origin(), origin);
  }
  EXPECT_NE(second.cubin(source, 80), cubin);
}

using GpuJit = GpuTest;
using GpuJitLarge = GpuTest;

TEST_F(GpuJit, AgreesAroundEveryEdge) {
  for (const char* example : {"reduction", "map", "pathfinder"}) {
    for (const char* size : {"1", "2", "3", "4", "5", "127", "1023", "1024", "1027", "10007"})
      expect_pass("jit", {{"example", example}, {"shape", size}}, {"tuned"});
  }
  for (const char* shape : {"1,1", "1,6", "7,1", "3,4", "5,252", "4,256", "9,260", "13,67"})
    expect_pass("jit", {{"example", "hotspot"}, {"shape", shape}}, {"tuned"});
  for (const char* shape : {"3,5,8", "2,3,7"}) {
    expect_pass("jit",
                {{"formula", "sum(a[1,-1,2]*index(0))"},
                 {"a", "random"},
                 {"shape", shape},
                 {"boundary", "zero"}},
                {"tuned"});
  }
}

TEST_F(GpuJit, HandWrittenKernelsAndPassesAgree) {
  for (const char* example : {"reduction", "map", "hotspot", "nn", "pathfinder"}) {
    for (const std::string side : {"4", "1028"})
      expect_pass("jit", {{"example", example}, {"shape", example[0] == 'h' ? "5," + side : side}},
                  {"cuda-c"});
  }
  expect_pass("jit", {{"shape", "1028"}}, {"unfused", "cub"});
}

TEST_F(GpuJit, StoresEveryType) {
  for (const char* formula :
       {"a > 0.5", "sum(a > 0.5)", "dual(a, 2)*1i", "sum(dual(a, 2)^2*1i)", "sqrt(a - 1i)"})
    expect_pass("jit", {{"formula", formula}, {"a", "random"}, {"shape", "1031"}}, {"tuned"});
}

TEST_F(GpuJitLarge, AgreesOnRandomFormulas) {
  for (unsigned seed = 0; seed < 48; ++seed)
    expect_pass("jit", random_case(seed, std::array{"5003", "9,264", "31,33"}[seed / 16]),
                {"tuned"});
  expect_pass("jit", {{"shape", "4195331"}}, {"tuned"});
  expect_pass("jit", {{"example", "hotspot"}, {"shape", "300001,256"}}, {"tuned"});
}

TEST_F(GpuJitLarge, ReachesPastTwoToThe31) {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 7;
  const gpu::DeviceBuffer<char> flags(count);
  const gpu::DeviceBuffer<std::int64_t> total(1);
  const gpu::DeviceBuffer<char> scratch(gpu::Map::scratch_bytes);
  jit::Scope scope{.rank = 1};
  scope.add_array("flag", {jit::Element::boolean});
  const jit::Data data{{1, 1, count}, {flags.data()}};
  gpu::KernelCache cache;
  const auto run = [&](const char* formula, void* result) {
    gpu::Map(cache, compile(jit::parse(formula), scope, jit::Precision::f32).program, data.sides)(
        data, result, scratch.data(), nullptr);
  };
  run("index(0) >= 2^31 - 1", flags.data());
  run("sum(flag*index(0))", total.data());
  EXPECT_EQ(total.download()[0], 8 * (count - 8) + 28);
}

}  // namespace
}  // namespace reprise::test
