#include "tests/support/gpu_test.hpp"

#include <cstring>
#include <list>
#include <sstream>

#include "gpu/support/resources.hpp"
#include "gpu/tebd/evolve.hpp"
#include "harness/workloads/tebd/setup.hpp"
#include "reference/support/splitmix.hpp"
#include "reference/tebd/serial.hpp"

namespace reprise::harness::tebd_adapter {
namespace {

using GpuTebd = test::GpuTest;
using GpuTebdLarge = test::GpuTest;

constexpr std::array columns{&tebd::Reading::energy, &tebd::Reading::staggered_sz,
                             &tebd::Reading::entropy, &tebd::Reading::discarded_weight};

Arrays evolve_on_gpu(const Plan& plan, const Arrays& inputs) {
  std::list<gpu::DeviceBuffer<char>> memory;
  const auto upload = [&](const Arrays& arrays) {
    Views views;
    for (const auto& [name, array] : arrays)
      views[name] = {array.spec(), memory.emplace_back(std::span(array.bytes())).data()};
    return views;
  };
  Arrays outputs = allocate(plan.outputs);
  poison(outputs);
  const Bindings bindings{upload(inputs),
                          upload(outputs),
                          Units(),
                          nullptr,
                          [&](std::int64_t bytes) { return memory.emplace_back(bytes).data(); },
                          [](void* to, const void* from, std::int64_t bytes) {
                            gpu::check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
                          }};
  plan.set_up(bindings)->run();
  for (const auto& [name, array] : outputs) {
    gpu::check(cudaMemcpy(array.data(), bindings.outputs.at(name).data, array.bytes().size(),
                          cudaMemcpyDeviceToHost));
  }
  return outputs;
}

// Settings are separated by spaces.
Verdict expect_agreement(const std::string& text, const char* impl = "tuned") {
  std::istringstream words(text);
  std::vector<Setting> settings;
  for (std::string word; words >> word;) settings.push_back(parse_setting(word));
  Workload workload;
  reprise_define(workload);
  reprise_define_gpu(workload);
  const Problem problem = workload.prepare(request_for<Params>(settings));
  const Arrays inputs = problem.make_inputs();
  const Plan serially = problem.plan(workload.implementations.front());
  const Arrays expected = allocate(serially.outputs);
  serially
      .set_up({.inputs = views_of(inputs),
               .outputs = views_of(expected),
               .units = Units(),
               .copy = [](void* to, const void* from,
                          std::int64_t bytes) { std::memcpy(to, from, bytes); }})
      ->run();

  const Implementation& ours = workload.implementations[index_of_name(
      "implementation", impl, names_of(workload.implementations))];
  const Plan plan = problem.plan(ours);
  const Arrays outputs =
      evolve_on_gpu(plan, plan.convert_inputs ? plan.convert_inputs(inputs) : inputs);
  Verdict verdict = problem.judge({ours, inputs, outputs, Units(), {}}, &expected);
  EXPECT_GE(verdict.checks.size(), 5);
  for (const Check& check : verdict.checks)
    EXPECT_TRUE(check.passed) << text << ": " << check.detail;
  return verdict;
}

TEST_F(GpuTebd, ShortChainsAgreeInBothKindsOfTime) {
  for (const std::string sites : {"2", "3", "7"}) {
    expect_agreement("steps=3 measure_every=2 chi=5 model=ising sets=2 sweep_to=2 sites=" + sites);
    expect_agreement("steps=2 dt=0.3 evolution=real jz=0.5 sites=" + sites);
  }
  expect_agreement("steps=2 sites=6 evolution=real", "fused");
}

TEST_F(GpuTebd, ShortChainsAgreeInSzBlocks) {
  expect_agreement("steps=2 sites=2", "symmetric");
  expect_agreement("steps=2 sites=7 dt=0.3 evolution=real sets=2 sweep_to=2", "symmetric");
  expect_agreement("steps=2 sites=8 chi=5 dt=0.1 head_start=9", "symmetric");
}

TEST_F(GpuTebd, AShortChainAgreesWithTheWideKernels) {
  const tebd::Evolution evolution{
      .lx = 5, .chi = 129, .real_time = true, .schedule = {{{0.3, 2}}, 2}};
  const tebd::History got = gpu::evolve_tebd(evolution);
  const tebd::History expected = reference::evolve_tebd(evolution);
  for (const tebd::Column column : columns)
    EXPECT_NEAR(got.last(0).*column, expected.last(0).*column, 1e-12);
}

TEST_F(GpuTebd, SmallSquaresAgree) {
  expect_agreement("lattice=square lx=3 ly=2 chi=2 steps=2 dt=0.2 sets=2 sweep_to=2");
  expect_agreement("lattice=square lx=2 ly=3 chi=1 steps=1", "fused");
}

// The host contracts the GPU's own states, so only rounding may differ.
void expect_the_hosts_contraction(tebd::Evolution evolution) {
  const tebd::History expected = gpu::evolve_tebd(evolution);
  evolution.contracts_in_run = true;
  const tebd::History got = gpu::evolve_tebd(evolution);
  ASSERT_EQ(got.readings.size(), expected.readings.size());
  for (const tebd::Column column : columns) {
    for (std::size_t i = 0; i < got.readings.size(); ++i)
      EXPECT_NEAR(got.readings[i].*column, expected.readings[i].*column, 1e-9);
  }
}

TEST_F(GpuTebd, ASmallSquareIsContractedAsOnTheHost) {
  expect_the_hosts_contraction({.couplings = {0.5, 1},
                                .lx = 3,
                                .ly = 2,
                                .chi = 2,
                                .boundary_chi = 3,
                                .start = Start::random,
                                .schedule = {{{0.3, 1}}, 1}});
}

TEST_F(GpuTebdLarge, SquaresAreContractedAsOnTheHost) {
  for (const auto& [lx, ly, chi, boundary_chi] :
       {std::array{4, 5, 2, 3}, {5, 4, 3, 9}, {4, 4, 3, 40}}) {
    expect_the_hosts_contraction({.lx = lx,
                                  .ly = ly,
                                  .chi = chi,
                                  .boundary_chi = boundary_chi,
                                  .start = Start::random,
                                  .schedule = {{{0.3, 3}}, 3}});
  }
  expect_agreement("lattice=square lx=4 ly=3 chi=2 dt=0.1 steps=4 contraction=during");
}

TEST_F(GpuTebd, OneCallGivesTheReferencesHistory) {
  const tebd::Schedule schedule({{0.1, 2}}, 1);
  for (const tebd::Evolution& evolution :
       {tebd::Evolution{
            .couplings = {0.5, 1}, .lx = 4, .chi = 4, .real_time = true, .schedule = schedule},
        tebd::Evolution{.lx = 2, .ly = 2, .chi = 1, .schedule = schedule}}) {
    const tebd::History got = gpu::evolve_tebd(evolution);
    const tebd::History expected = reference::evolve_tebd(evolution);
    ASSERT_EQ(got.readings.size(), expected.readings.size());
    for (std::size_t i = 0; i < got.readings.size(); ++i)
      EXPECT_NEAR(got.readings[i].energy, expected.readings[i].energy, 1e-9);
  }
}

TEST_F(GpuTebdLarge, ChainsAgreeWithAndWithoutTruncation) {
  expect_agreement("sites=12 chi=64 evolution=real dt=0.05 steps=40");
  expect_agreement("sites=21 chi=33 evolution=real jz=0 dt=0.1 steps=10");
  expect_agreement("sites=16 chi=7 evolution=real dt=0.1 steps=80");
  expect_agreement("sites=14 chi=6 evolution=real model=ising start=up dt=0.1 steps=80");
  expect_agreement("sites=16 chi=10 schedule=0.2:150,0.02:30");
  expect_agreement("sites=300 chi=4 steps=5 start=domain-wall head_start=3");
  expect_agreement("sites=16 chi=16 dt=0.1 steps=20", "fused");
}

TEST_F(GpuTebdLarge, ChainsAgreeInSzBlocks) {
  expect_agreement("sites=21 chi=33 evolution=real jz=0 dt=0.1 steps=10", "symmetric");
  expect_agreement("sites=300 chi=32 dt=0.1 head_start=40 steps=3", "symmetric");
  expect_agreement("sites=18 chi=150 evolution=real dt=0.7 jz=0.6 steps=9", "symmetric");
}

// Every bond is as wide as it can be, with no small Schmidt value.
std::shared_ptr<const tebd::SavedState> random_chain(const tebd::ChainShape& shape) {
  const auto dim = [&](int cut) { return std::pow(shape.d, std::min(cut, shape.sites - cut)); };
  std::vector<std::complex<double>> entries(shape.sites * shape.tensor_size());
  for (std::int64_t n = 0; n < std::ssize(entries); ++n) {
    const auto site = static_cast<int>(n / shape.tensor_size());
    const auto left = static_cast<int>(n / shape.chi / shape.d % shape.chi);
    if (left < dim(site) && static_cast<int>(n % shape.chi) < dim(site + 1))
      entries[n] = SplitMix(1).signed_uniform(n);
  }
  return std::make_shared<tebd::SavedState>(tebd::SavedState::of_chain(shape, entries));
}

// A bond that is not full takes an SVD, and a full one the Gram matrix. Past 1024, the SVD is
// cuSOLVER's.
TEST_F(GpuTebdLarge, WideChainsAgreeByEachRoutine) {
  for (const auto& [sites, d, chi] : {std::array{17, 2, 131}, {11, 3, 97}, {10, 4, 260}}) {
    tebd::Term term(d * d * d * d);
    for (int n = 0; n < std::ssize(term); ++n) term[n] = SplitMix(2).signed_uniform(n);
    tebd::make_hermitian(term, INFINITY);
    for (const bool real_time : {false, true}) {
      const tebd::Evolution evolution{.model = Model::custom,
                                      .own_terms = {term},
                                      .lx = sites,
                                      .chi = chi + 2,
                                      .real_time = real_time,
                                      .schedule = {{{0.1, 1}}, 1},
                                      .saved = random_chain({1, sites, d, chi})};
      const tebd::History got = gpu::evolve_tebd(evolution);
      const tebd::History expected = reference::evolve_tebd(evolution);
      EXPECT_GT(expected.last(0).discarded_weight, 1e-8);
      for (const tebd::Column column : columns)
        EXPECT_NEAR(got.last(0).*column, expected.last(0).*column, 1e-9) << d;
    }
  }
}

// These take several groups of bonds, and fill little of their padding.
TEST_F(GpuTebdLarge, ChiMayBe2048) {
  for (const tebd::Method method : {tebd::Method::plain, tebd::Method::blocks}) {
    const tebd::Evolution evolution{
        .lx = 12, .chi = 2048, .real_time = true, .schedule = {{{0.05, 40}}, 40}, .method = method};
    EXPECT_NEAR(gpu::evolve_tebd(evolution).last(0).entropy, 1.0549337917215584, 1e-9);
  }
}

// The limit allows for a long run's growth of rounding errors, which a few steps do not have.
TEST_F(GpuTebdLarge, AFewStepsWithHeavyTruncationAgreeToRounding) {
  for (const std::string evolution : {"real", "imaginary"}) {
    const Verdict verdict =
        expect_agreement("sites=15 chi=3 dt=0.4 steps=6 jz=0.7 evolution=" + evolution);
    EXPECT_GT(verdict.observables.at("discarded_weight").value, 1e-3);
    for (const Check& check : verdict.checks) EXPECT_LT(check.error.value(), 1e-12) << check.name;
  }
}

TEST_F(GpuTebdLarge, SquaresAgreeAtEachBondDimension) {
  for (const std::string chi : {"2", "3", "4"}) {
    expect_agreement("lattice=square schedule=0.1:20,0.01:5 chi=" + chi);
  }
  expect_agreement("lattice=square lx=5 ly=6 chi=2 dt=0.1 steps=10 measure_every=4");
  expect_agreement("lattice=square lx=3 ly=3 chi=3 dt=0.1 steps=10", "fused");
}

}  // namespace
}  // namespace reprise::harness::tebd_adapter
