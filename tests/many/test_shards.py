"""Sweeps, shards, `merge` and several devices."""

import json

import pytest

from support.checkpoints import results_of

pytestmark = pytest.mark.workload("reduce")

SWEEP = ["reduce", "--sweep=n=10,20,30", "--sweep=dtype=f16,f32", "--once"]


def shards(reprise, count, *words):
    for index in range(count):
        result = reprise("run", *words, f"--shard={index}/{count}", f"-o{index}.json")
        assert result.status == (4 if "no case to run" in result.out else 0)
    return [f"{index}.json" for index in range(count)]


def edit(reprise, name, change):
    report = json.loads((reprise.folder / name).read_text())
    change(report)
    (reprise.folder / name).write_text(json.dumps(report))


def test_a_sweep_names_its_points_and_a_suite_can_hold_one(reprise):
    names = list(reprise("run", *SWEEP).cases)
    assert names[:3] == [f"custom[n={n},dtype=f{t}]" for n, t in [(10, 16), (10, 32), (20, 16)]]
    suite = reprise.write_suite(
        [
            {"workload": "reduce", "case": "a", "params": {"n": 1}, "sweep": {"N": [5, "2^3"]}},
            {"workload": "reduce", "case": "b", "params": {"n": 1}},
        ]
    )
    cases = reprise("run", suite, "--once", "--case=a").cases
    assert {name: case["params"]["n"] for name, case in cases.items()} == {
        "a[n=5]": 5,
        "a[n=2^3]": 8,
    }
    assert reprise("run", suite, "--once", "--case=a[n=5]").case["seed"] == cases["a[n=5]"]["seed"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--sweep=n="], "n"),
        (["--sweep=n=1,1"], "twice"),
        (["--sweep=n=1,x"], "'x'"),
        (["--sweep=n=1", "--sweep=N=2"], "swept twice"),
        (["--sweep=n=1", "--set=n=2"], "both"),
        ([f"--sweep={key}={','.join(map(str, range(101)))}" for key in ["n", "f"]], "10000 cases"),
        (["--devices=0,0"], "--once"),
    ],
)
def test_bad_sweeps_are_named(reprise, words, message):
    result = reprise("run", "reduce", *words)
    assert (result.status, message in result.err) == (2, True), result.err


@pytest.mark.parametrize("count", [1, 4, 7])
def test_merged_shards_are_the_one_run(reprise, count):
    whole = reprise("run", *SWEEP, "--repeat=2").report
    merged = reprise("merge", *reversed(shards(reprise, count, *SWEEP, "--repeat=2")))
    assert (merged.status, merged.report["complete"]) == (0, True)
    assert results_of(merged.report) == results_of(whole)


def test_the_context_is_that_of_the_machine_that_measured(reprise):
    files = shards(reprise, 2, "reduce", "--sweep=n=10,20", "--no-energy")
    edit(reprise, files[0], lambda report: report["context"].update(host_name="node7"))
    merged = reprise("merge", *files).report
    assert merged["context"]["host_name"] == merged["merged_from"][0]["host_name"] == "node7"
    assert len(merged["benchmarks"]) == 2


def test_shards_from_before_the_shard_field_are_merged(reprise):
    files = shards(reprise, 2, *SWEEP)
    for name in files:
        edit(reprise, name, lambda report: report.pop("shard"))
    assert "missing shard 1/2" in reprise("merge", files[0]).err
    assert results_of(reprise("merge", *files).report) == results_of(reprise("run", *SWEEP).report)


def test_what_is_missing_doubled_or_mixed_is_named(reprise):
    files = shards(reprise, 4, *SWEEP)

    def refusal(*names):
        result = reprise("merge", *names)
        assert (result.status, (reprise.folder / "reprise-report.json").exists()) == (2, False)
        return result.err

    assert "missing shards 1/4, 3/4" in refusal(files[0], files[2])
    (reprise.folder / "copy.json").write_text((reprise.folder / files[1]).read_text())
    assert "duplicate shard 1/4: in 1.json and copy.json" in refusal(*files, "copy.json")
    reprise("run", *SWEEP, "--seed=9", "--shard=0/4", "-oother.json")
    assert "different runs" in refusal("other.json", *files[1:])
    assert "overwrite" in refusal(*files, "-o", files[0])
    edit(reprise, files[3], lambda report: report["context"].update(cpu="Z80"))
    assert "mixed hardware" in refusal(*files) and "3.json has no GPU with Z80" in refusal(*files)

    result = reprise("merge", *files[1:], "--mixed", "--partial")
    assert (result.status, result.report["complete"], len(result.cases)) == (4, False, 4)


def test_two_workers_give_the_cases_in_order(reprise):
    both = reprise("run", *SWEEP, "--devices=0,0")
    assert results_of(both.report) == results_of(reprise("run", *SWEEP).report)
    assert reprise("run", *SWEEP, "--devices=0,99").status == 3
