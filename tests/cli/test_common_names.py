"""One idea has one name in every workload."""

import pytest

from support.programs import built_workloads

SCAN = {"mode": "deflection", "impact": 8}


@pytest.mark.parametrize(
    ("workload", "common", "own", "others"),
    [
        ("trg", "chi", "bond", {"iterations": 2}),
        ("cluster", "points", "temperatures", {"dims": "4,4", "beta_to": 0.5, "sweeps": 200}),
        ("tebd", "Points", "sets", {"sites": 4, "sweep_to": 2, "steps": 2}),
        ("heat", "duration", "time", {"dims": "2,2,2", "voxel": 1}),
        ("geodesic", "rows", "height", {"width": 2}),
        ("geodesic", "cols", "width", {"height": 2}),
        ("geodesic", "impact-to", "last_impact", SCAN),
        ("geodesic", "points", "rays", SCAN | {"last_impact": 9}),
    ],
)
def test_a_common_name_sets_the_workloads_own(reprise, workload, common, own, others):
    if workload not in built_workloads():
        pytest.skip(f"this build leaves out {workload}")
    assert reprise.case(workload, "--once", **others, **{common: 6}).case["params"][own] == 6
    both = reprise.case(workload, "--once", **others, **{common: 6, own: 7})
    assert (both.status, "set twice" in both.err) == (2, True)
