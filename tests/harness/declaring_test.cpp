// What the core does with an adapter's declarations.
#include <gmock/gmock.h>

#include "harness/core/support/build_info.hpp"
#include "harness/runner/cases/datasets.hpp"
#include "harness/runner/cases/prepared_case.hpp"

namespace reprise::harness {
namespace {

enum class Edge { open, periodic };

struct Rod : ParameterSet {
  using ParameterSet::ParameterSet;

  int cells = number(&cells, "cells", "8", {1, 100}, "");
  std::optional<double> dt = number(&dt, "dt", unset, {}, "", {.unit = "s"});
  Edge edge = choice(&edge, "edge", {{"periodic", Edge::periodic}, {"open", Edge::open}}, "");
};

TEST(ParameterSet, ListsItsMembersAndReadsThemTyped) {
  EXPECT_THAT(names_of(parameters_of<Rod>()), testing::ElementsAre("cells", "dt", "edge"));
  const Rod rod(request_for<Rod>({{"edge", "OPEN"}}));
  EXPECT_EQ(std::tuple(rod.cells, rod.dt, rod.edge),
            std::tuple(8, std::optional<double>(), Edge::open));
  EXPECT_TRUE(rod.given(rod.edge) && !rod.given(rod.cells));
  EXPECT_THROW(request_for<Rod>({{"cells", "0"}}), InputError);
}

TEST(ParameterSet, ChoosesOnlyWhatTheUserLeftAndTellsTheReport) {
  const Request request = request_for<Rod>({{"cells", "3"}});
  const Rod first(request);
  Rod copy = first;
  copy.choose(copy.cells, 50);
  copy.choose(copy.edge, Edge::open);
  copy.fall_back(copy.dt, 0.5);
  EXPECT_EQ(std::tuple(copy.cells, copy.edge), std::tuple(3, Edge::open));
  EXPECT_EQ(request.parameters->values(),
            (Values{{"cells", std::int64_t{3}}, {"dt", 0.5}, {"edge", std::string("open")}}));
  EXPECT_THROW(copy.given(first.cells), std::logic_error);
}

struct Careless : ParameterSet {
  using ParameterSet::ParameterSet;
  void declare(Problem& problem) const {
    problem.outputs({Output<int>{"x"}.shaped({n})});
    problem.agree({"X"}, exactly);
  }

  int n = number(&n, "n", "1", {1, 1e12}, "");
};

struct Repeating : Careless {
  using Careless::Careless;
  int m = number(&m, "n", "1", {}, "");
};

TEST(ParameterSet, RefusesAValueThatItsMemberCannotHoldAndARepeatedName) {
  EXPECT_THROW(request_for<Careless>({{"n", "4294967301"}}), InputError);
  EXPECT_THROW(parameters_of<Repeating>(), std::logic_error);
}

TEST(Problem, DoesNotPassAnOutputThatNothingCompares) {
  const Arrays same{{"x", Array::of<int>({1}, {7})}};
  const Verdict verdict =
      Problem::of<Careless>(request_for<Careless>()).judge({{}, {}, same, Units(), {}}, &same);
  EXPECT_THAT(verdict.checks, testing::ElementsAre(testing::Field(&Check::undecided, true)));
}

constexpr Output<int> rows{"rows"};

struct Table {
  void declare(Problem& problem) const {
    problem.require([](const Evidence& run, Verdict& verdict) {
      verdict.add(check_bound("first", Against::oracle, rows(run)[0], {1}, ""));
    });
    problem.agree(rows, exactly);
  }
};

TEST(Problem, ComparesTheSampledRowsUnlessARequirementFails) {
  const Problem problem = Problem::of<Table>();
  const Arrays expected{{rows.name, Array::of<int>({3, 1}, {0, 5, 6})}};
  const auto passes = [&](const std::vector<int>& got, const Units& units) {
    std::vector<bool> passed;
    for (const Check& check :
         problem.judge({{}, {}, {{rows.name, Array::of({3, 1}, got)}}, units, {}}, &expected)
             .checks)
      passed.push_back(check.passed);
    return passed;
  };
  const Units ends(std::vector<std::int64_t>{0, 2});
  EXPECT_THAT(passes({0, -1, 6}, ends), testing::ElementsAre(true, true));
  EXPECT_THAT(passes({0, 5, -1}, ends), testing::ElementsAre(true, false));
  EXPECT_THAT(passes({0, -1, 6}, Units(3)), testing::ElementsAre(true, false));
  EXPECT_THAT(passes({9, 5, 6}, Units(3)), testing::ElementsAre(false));
}

// Without a GPU, nothing else would show an implementation whose code was left out.
TEST(Workloads, BindCodeToEachImplementationOfEachOfTheirCases) {
  const Workloads workloads;
  for (const std::string& name : workloads.names()) {
    for (const char* suite : {"quick", "paper", "full"}) {
      for (Case task : read_builtin_suite(workloads.find(name), suite)) {
        task.seed = 1;
        const PreparedCase prepared(workloads, task);
        EXPECT_THAT(prepared.problem().uncompared(), testing::IsEmpty())
            << name << "/" << task.name;
        for (const Implementation& each : prepared.implementations()) {
          if (each.processor == Processor::gpu && build_info().cuda_compiler.empty()) continue;
          const Plan plan = prepared.problem().plan(each);
          EXPECT_TRUE(!plan.unsupported.empty() || plan.set_up.target<Unbound>() == nullptr)
              << name << "/" << task.name << "/" << each.name;
        }
      }
    }
  }
}

}  // namespace
}  // namespace reprise::harness
