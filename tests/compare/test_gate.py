"""What `compare` lets through, and what it stops."""

import xml.etree.ElementTree as ET

import pytest

from support.results import answer, google_file, save, slow_down, stored_case, verdicts

TUNED = "reduce/f16/tuned"


def side(reprise, folder, **series):
    for index, times in enumerate(zip(*series.values(), strict=True)):
        file = google_file(dict(zip(series, times, strict=True)), date=f"{folder} {index}")
        save(reprise, f"{folder}/{index}.json", file)
    return folder


def around(level, noise):
    return [level * (1 + noise * k) for k in (-1, 0.5, 0, 1, -0.5)]


def after_change(reprise, change, *options):
    """Compares a recorded report with a changed copy."""
    report, runs = stored_case("reduce", "f16")
    old = save(reprise, "old.json", report)
    change(report, runs)
    return answer(reprise, "compare", old, save(reprise, "new.json", report), *options)


def test_each_verdict_and_its_exit_status(reprise):
    quiet = around(100, 0.002)
    old = side(reprise, "old", a=quiet, b=quiet, c=quiet, d=quiet)
    new = side(
        reprise, "new", a=around(105, 0.002), b=around(90, 0.002), c=quiet, d=around(103, 0.1)
    )
    status, comparison = answer(reprise, "compare", old, new)
    assert verdicts(comparison) == {"a": "slower", "b": "faster", "c": "same", "d": "inconclusive"}
    first = comparison["findings"][0]
    assert first["low"] < first["ratio"] == pytest.approx(1.05)
    assert (status, first["old_runs"], first["margin"]) == (1, 5, 0.02)

    assert reprise("compare", old, new, "--strict").status == 1
    unsure = reprise("compare", old, new, "--filter=^[bcd]")
    assert (unsure.status, unsure.out.split(":")[0]) == (0, "Inconclusive")
    assert reprise("compare", old, new, "--filter=^[bcd]", "--strict").status == 4
    for margin in ("6%", "0.06"):
        assert reprise("compare", old, new, "--margin", margin).status == 0


def test_holm_asks_more_of_one_benchmark_among_many(reprise):
    others = {f"other{i}": around(100, 0.02) for i in range(50)}
    old = side(reprise, "old", a=around(100, 0.02), **others)
    new = side(reprise, "new", a=around(104.5, 0.02), **others)
    assert verdicts(answer(reprise, "compare", old, new, "--filter=^a$")[1])["a"] == "slower"
    assert verdicts(answer(reprise, "compare", old, new)[1])["a"] == "inconclusive"


def test_copies_of_a_file_do_not_pass_for_more_runs(reprise):
    old = [save(reprise, f"old{i}.json", google_file({"a": 100})) for i in range(3)]
    new = [save(reprise, f"new{i}.json", google_file({"a": 110})) for i in range(3)]
    status, comparison = answer(reprise, "compare", "--old", *old, "--new", *new)
    assert (status, comparison["findings"][0]["old_runs"]) == (0, 1)
    assert "old1.json is a copy of old0.json" in comparison["warnings"][0]


@pytest.mark.parametrize(
    ("aspect", "verdict", "change"),
    [
        ("time", "slower", lambda run: slow_down(run, 2)),
        ("energy", "worse", lambda run: run["energy"].update(joules=2 * run["energy"]["joules"])),
        ("memory", "worse", lambda run: run.update(peak_memory_bytes=2_600_000_000)),
        ("error", "worse", lambda run: run["checks"][0].update(error=1e-6)),
        ("check", "fails", lambda run: run.update(status="fail", reason="the sum is wrong")),
        ("check", "fails", lambda run: run.update(status="error", seconds=None)),
    ],
)
def test_each_kind_of_regression_fails_the_gate(reprise, aspect, verdict, change):
    status, comparison = after_change(reprise, lambda _, runs: change(runs["tuned"]))
    found = [f for f in comparison["findings"] if f["verdict"] != "same"]
    assert [(f["benchmark"], f["aspect"], f["verdict"]) for f in found] == [
        (TUNED, aspect, verdict)
    ]
    assert status == 1


def test_rounding_luck_far_under_the_limit_is_no_regression(reprise):
    def change(_, runs):
        check = runs["reference"]["checks"][0]
        assert check["error"] == 0
        check["error"] = check["limit"] / 500

    assert after_change(reprise, change)[0] == 0


def test_a_case_that_dies_before_any_run_fails(reprise):
    def change(report, runs):
        report["cases"][0].update(status="error", reason="crashed with SIGSEGV")
        for run in runs.values():
            run.update(status="skipped", seconds=None, checks=[])

    status, comparison = after_change(reprise, change)
    assert (status, verdicts(comparison, "check")[TUNED]) == (1, "fails")


def test_a_peer_that_always_failed_does_not_fail_the_gate(reprise):
    report, runs = stored_case("svd", "32")
    assert runs["gesvda"]["status"] == "fail"
    new = save(reprise, "new.json", report)
    report["cases"][0]["runs"].remove(runs["gesvda"])
    for old in (new, save(reprise, "old.json", report)):
        assert reprise("compare", old, new).status == 0


def test_a_lost_gpu_is_inconclusive(reprise):
    def change(report, runs):
        report["context"]["gpu"] = None
        runs["tuned"].update(status="skipped", reason="no GPU", seconds=None, checks=[])

    status, comparison = after_change(reprise, change, "--strict")
    assert (status, verdicts(comparison, "check")) == (4, {TUNED: "inconclusive"})


def test_one_call_writes_several_formats_and_still_prints(reprise):
    old = save(reprise, "old.json", google_file({"a": 1, "b": 1}))
    new = save(reprise, "new.json", google_file({"a": 3, "b": 1}))
    result = reprise("compare", old, new, "-o", "pr.md", "-o", "tests.XML")
    assert (result.status, result.out.splitlines()[0]) == (1, "Regression: 1 slower, 1 same.")
    assert (
        "| a | **slower** | 1.00 ns | 3.00 ns | 3.00x |" in (reprise.folder / "pr.md").read_text()
    )
    tests = ET.parse(reprise.folder / "tests.XML").getroot()
    assert (tests.get("tests"), tests.get("failures")) == ("2", "1")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.json"], "needs OLD and NEW"),
        (["a.json", "a.json", "a.json"], "--old FILE..."),
        (["a.json", "missing.json"], "missing.json"),
        (["a.json", "empty"], "holds no .json file"),
        (["a.json", "a.json", "--margin=5"], "write 5%"),
        (["a.json", "a.json", "--margin=-1%"], "--margin"),
        (["a.json", "a.json", "--filter=("], "regular expression"),
        (["a.json", "a.json", "--filter=z"], "matches nothing"),
        (["a.json", "a.json", "--format=markdwn"], "did you mean 'markdown'"),
        (["a.json", "a.json", "-o", "out.pdf"], "does not tell a format"),
        (["a.json", "a.json", "-o", "a.json"], "overwrite"),
    ],
)
def test_bad_usage(reprise, arguments, cause):
    save(reprise, "a.json", google_file({"a": 1}))
    (reprise.folder / "empty").mkdir()
    result = reprise("compare", *arguments)
    assert result.status == 2
    assert cause in result.err
