"""`run --repeat`, `interleave`, and the CI recipe that is built on them."""

import json
import shlex

import pytest

from support.programs import PLANTED, REPRISE, ROOT, SLOWED, Program, runs_of
from support.results import answer, save

RECIPES = ROOT / "examples" / "ci"
SQUARES = [{"workload": "squares", "case": name, "impls": ["correct"]} for name in "ab"]


def test_cases_take_turns_and_each_repetition_is_a_process_run(planted):
    result = planted("run", planted.write_suite(SQUARES), "--repeat=3", "--no-energy")
    order = [(case["case"], case["repetition"]) for case in result.report["cases"]]
    assert order == [(name, i) for i in range(3) for name in "ab"]
    assert result.out.count("squares/a: pass") == 1
    assert "Cases: 2 passed" in result.out
    rows = [row for row in result.report["benchmarks"] if row["name"] == "squares/a/correct"]
    assert [(r["repetition_index"], r["repetitions"]) for r in rows] == [(0, 3), (1, 3), (2, 3)]

    _, comparison = answer(planted, "compare", "reprise-report.json", "reprise-report.json")
    assert {finding["old_runs"] for finding in comparison["findings"]} == {3}
    times = json.loads(planted("render", "reprise-report.json", "--format=bencher").out)
    assert times["squares/a/correct"]["latency"]["value"] == pytest.approx(
        sorted(row["real_time"] for row in rows)[1]
    )


def test_the_builds_alternate_and_a_path_stays_text(reprise):
    folder = "a b'$(touch hacked)"
    commands = [
        f"echo {name} >> order; echo noise; echo result > {form}"
        for name, form in (("old", "{}"), ("new", "'{}'"))
    ]
    result = reprise("interleave", *commands, "--repeat=3", "-o", folder)
    assert (reprise.folder / "order").read_text().split() == [
        "old",
        "new",
        "new",
        "old",
        "old",
        "new",
    ]
    files = sorted(path.name for path in (reprise.folder / folder / "new").iterdir())
    assert (result.status, files) == (0, ["1.json", "2.json", "3.json"])
    assert not (reprise.folder / "hacked").exists()
    assert shlex.split(result.out)[-2:] == [f"{folder}/old", f"{folder}/new"]


def test_the_placeholder_can_stand_inside_a_longer_quoted_word(reprise):
    command = "sh -c 'echo result > {}'"
    assert reprise("interleave", command, command, "--repeat=1", "-o", "runs").status == 0
    assert (reprise.folder / "runs/new/1.json").read_text() == "result\n"


def test_without_baselines_the_reference_still_judges(planted):
    arguments = ["--impl=correct", "--impl=wrong-last", "--no-baselines", "--no-energy"]
    result = planted.case("squares", *arguments, n=9)
    runs = runs_of(result.case)
    assert (runs["correct"]["status"], runs["wrong-last"]["status"]) == ("pass", "fail")
    assert runs["reference"]["seconds"] is None
    assert runs["correct"]["seconds"]["median"] > 0
    assert runs["correct"]["speedup"]["over_reference"] is None
    assert "--no-baselines" in result.case["repeat"]


def test_a_failing_build_is_left_for_compare_to_judge(planted):
    commands = [
        f"{shlex.quote(str(PLANTED))} run squares --set n=9 --once --impl {impl} -o {{}}"
        for impl in ("correct", "correct --impl wrong-last")
    ]
    assert planted("interleave", *commands, "--repeat=1", "-o", "runs").status == 1
    result = planted("compare", "runs/old", "runs/new")
    assert result.status == 1
    assert "squares/custom/wrong-last (check)  fails" in result.out


@pytest.mark.parametrize(
    ("command", "folder", "status", "cause"),
    [
        ("true", "runs", 2, "must have {}"),
        ("no-such-program {}", "runs", 2, "not found"),
        ("echo no GPU; exit 3; {}", "runs", 3, "no GPU"),
        (": > {}", "runs", 2, "no whole result"),
        ("echo half > {}; kill -SEGV $$", "runs", 2, "status 139"),
        (": > {}", "used", 2, "is not empty"),
    ],
)
def test_interleave_stops_and_says_why(reprise, command, folder, status, cause):
    save(reprise, "used/new/1.json", "kept")
    result = reprise("interleave", command, ": > {}", "-o", folder)
    assert result.status == status
    assert cause in result.err
    assert (reprise.folder / "used/new/1.json").read_text() == "kept"


@pytest.mark.workload("reduce")
def test_the_slowed_build_does_more_work_than_it_states(tmp_path):
    case = (
        Program(SLOWED, tmp_path, False)
        .case("reduce", "--once", n=1000, distribution="constant")
        .case
    )
    honest = (
        Program(REPRISE, tmp_path, False)
        .case("reduce", "--once", n=1050, distribution="constant")
        .case
    )
    assert case["params"]["n"] == 1000
    assert runs_of(case)["reference"]["observables"] == runs_of(honest)["reference"]["observables"]
