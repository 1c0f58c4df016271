#include "harness/core/support/host_facts.hpp"
#include "tests/support/helpers.hpp"

namespace reprise::harness {
namespace {

TEST(Cgroups, Version2TakesTheTightestLimitAboveATask) {
  const test::TemporaryFolder root;
  root.write("proc/self/cgroup", "0::/system.slice/slurmstepd.scope/job_7/step_0\n");
  const std::string scope = "sys/fs/cgroup/system.slice/slurmstepd.scope/";
  root.write(scope + "memory.max", "9000\n");
  root.write(scope + "job_7/memory.max", "4000\n");
  root.write(scope + "job_7/cpu.max", "250000 100000\n");
  root.write(scope + "job_7/step_0/memory.max", "max\n");
  root.write(scope + "job_7/step_0/cpu.max", "max 100000\n");
  root.write(scope + "job_8/memory.max", "1\n");
  EXPECT_EQ(cgroup_limits(root.path()).memory_bytes, 4000);
  EXPECT_EQ(cgroup_limits(root.path()).cores, 2.5);
}

TEST(Cgroups, Version1HasAHierarchyForEachController) {
  const test::TemporaryFolder root;
  root.write("proc/self/cgroup", "9:memory:/slurm/job_7\n4:cpu,cpuacct:/docker/unseen\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "4000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroup_limits(root.path()).memory_bytes, 4000);
  EXPECT_EQ(cgroup_limits(root.path()).cores, INFINITY);
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(cgroup_limits(root.path()).cores, 3);
}

TEST(CpuModel, TellsArmChipsApartByTheirParts) {
  const test::TemporaryFolder root;
  root.write("proc/cpuinfo", "processor\t: 0\ncpu family\t: 6\nmodel name\t: Example 9\n");
  EXPECT_EQ(cpu_model(root.path()), "Example 9");
  root.write("proc/cpuinfo",
             "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd87\n\n"
             "processor\t: 1\nCPU implementer\t: 0x41\nCPU part\t: 0xd85\n");
  EXPECT_EQ(cpu_model(root.path()), "Arm (implementer 0x41, part 0xd85 and 0xd87)");
}

}  // namespace
}  // namespace reprise::harness
