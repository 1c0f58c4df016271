"""Reports, saved outputs and inputs outlive whatever fails."""

import json
import shutil
import signal
import sys

import numpy as np
import pytest

from support.programs import ROOT, Program, load_report, needs_cost
from support.results import FIXTURE, save
from support.waiting import wait_for

SAMPLES = ROOT / "tests" / "formats" / "samples"
EARLIER = FIXTURE.read_text()
on_reduce = pytest.mark.workload("reduce")


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def squares(name, impl):
    return {"workload": "squares", "case": name, "impls": [impl]}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_keeps_its_finished_cases_and_the_earlier_report(planted, stop):
    path = planted.folder / save(planted, "report.json", EARLIER)
    suite = planted.write_suite(
        [squares("a", "correct"), squares("b", "correct"), squares("c", "hangs")]
    )

    def statuses():
        return [case["status"] for case in load_report(path.read_text())["cases"]]

    for kept in ["report.json.earlier", "report.json.earlier-2"]:
        before = path.read_text()
        process = planted.start("run", suite, "--once", "-o", path)
        wait_for((planted.folder / kept).exists, "the first case")
        wait_for(lambda before=before: path.read_text() != before, "its report")
        wait_for(lambda: statuses() == ["pass", "pass", "skipped"], "two cases")
        process.send_signal(stop)
        process.communicate()
        assert statuses() == ["pass", "pass", "skipped"]
        assert not load_report(path.read_text())["complete"]
        assert (planted.folder / kept).read_text() == before


@pytest.mark.parametrize(("impl", "status"), [("correct", 0), ("wrong-last", 1)])
def test_a_verdict_replaces_the_report_and_leaves_nothing_beside_it(planted, impl, status):
    save(planted, "reprise-report.json", EARLIER)
    result = planted("run", planted.write_suite([squares("a", impl), squares("b", impl)]), "--once")
    assert (result.status, list(result.cases)) == (status, ["a", "b"])
    assert set(contents(planted.folder)) == {"reprise-report.json", "suite.json"}


@on_reduce
def test_a_run_with_no_case_writes_nothing_over_a_report(reprise):
    save(reprise, "report.json", EARLIER)
    result = reprise.case("reduce", "--once", "--shard=5/9", "-o", "report.json", n=100)
    assert (result.status, contents(reprise.folder)) == (4, {"report.json": EARLIER.encode()})


@on_reduce
def test_merge_replaces_an_earlier_merge_but_no_input(reprise):
    (reprise.folder / "all").mkdir()
    for n in (1, 2):
        assert reprise("run", "reduce", f"--sweep=n={n}", "--once", f"-oall/{n}.json").status == 0
    before = contents(reprise.folder)
    result = reprise("merge", "all", "-o", "all/1.json")
    assert (result.status, "would overwrite" in result.err) == (2, True)
    assert contents(reprise.folder) == before
    assert [reprise("merge", "all", "-o", "all/both.json").status for _ in range(2)] == [0, 0]
    (reprise.folder / "all/1.json").unlink()
    assert reprise("merge", "all", "-o", "all/both.json").status == 2


def test_a_report_of_any_size_can_be_read(reprise):
    with (reprise.folder / "large.json").open("w") as file:
        file.writelines([EARLIER.rstrip()[:-1], *[" " * 2**20] * 257, "}\n"])
    assert reprise("render", "large.json").status == 0
    (reprise.folder / "large.json").unlink()


PORT = f"--port={sys.executable} port.py"
CLASHES = [
    ("reduce", ["validate", "reduce", PORT], "port.py"),
    ("reduce", ["validate", "reduce", PORT], "link.json"),
    ("reduce", ["validate", "reduce", PORT], "helper.h"),
    ("reduce", ["validate", "reduce", f"{PORT} --settings=settings.json"], "settings.json"),
    ("reduce", ["validate", "--spec=spec.json", PORT, "--reference=true"], "data.json"),
    ("reduce", ["validate", "--expected=expected", "--got=got"], "expected/deep/facts.json"),
    ("reduce", ["validate", "--expected=expected", "--got=got"], "got/a.txt"),
    ("reduce", ["run", "reduce", "--set=n=5", "--checkpoint=kept"], "kept/run.reprise"),
    ("heat", ["run", "heat", "--set=volume=volume.mhd", "--set=conductivity=1,2"], "volume.raw"),
    (
        "xray",
        ["run", "xray", "--set=material=attenuation.csv", "--set=density=1"],
        "attenuation.csv",
    ),
    ("kernel-cost", ["cost", "k.cu"], "helper.h"),
]


@pytest.mark.parametrize(
    ("words", "output"),
    [pytest.param(*row[1:], marks=pytest.mark.workload(row[0])) for row in CLASHES],
)
def test_no_output_replaces_a_file_that_the_run_needs(reprise, words, output):
    if words[0] == "cost":
        needs_cost()
    for name in ["volume.mhd", "volume.raw", "attenuation.csv"]:
        shutil.copy(SAMPLES / name, reprise.folder)
    array = {"shape": [1], "format": "raw"}
    files = {
        "port.py": "import sys",
        "helper.h": "#define N 1",
        "k.cu": '#include "helper.h"\n__global__ void k(float* a) { a[0] = N; }',
        "spec.json": {"inputs": {"a": array | {"file": "data.json"}}, "outputs": {"b": array}},
        "expected/a.txt": "1",
        "got/a.txt": "1",
    }
    files |= dict.fromkeys(["settings.json", "data.json", "expected/deep/facts.json"], '{"a":12}')
    for name, content in files.items():
        save(reprise, name, content)
    (reprise.folder / "link.json").symlink_to("port.py")
    (reprise.folder / "kept").mkdir()
    before = contents(reprise.folder)
    result = reprise(*words, "-o", output)
    assert (result.status, "would overwrite" in result.err) == (2, True), result.err
    assert contents(reprise.folder).items() >= before.items()


def save_squares(planted, *impls, n):
    return planted.case("squares", "--once", "--save=out", impls=impls, n=n)


def test_a_failed_run_leaves_what_was_saved(planted):
    assert save_squares(planted, "correct", n=3).status == 0
    before = contents(planted.folder / "out")
    result = save_squares(planted, "correct", "wrong-last", n=4)
    assert (result.status, "out/reprise-draft" in result.err) == (1, True)
    assert contents(planted.folder / "out").items() >= before.items()
    assert np.load(planted.folder / "out/reprise-draft/wrong-last/squares.npy").size == 4


def test_a_failed_run_is_saved_where_it_replaces_nothing(planted):
    assert save_squares(planted, "wrong-last", n=4).status == 1
    assert np.load(planted.folder / "out/wrong-last/squares.npy").size == 4


def test_a_second_save_replaces_the_first_and_nothing_else(planted):
    save_squares(planted, "correct", "prints", n=3)
    mine = {save(planted, f"out/{name}", "mine")[4:] for name in ["notes", "correct/plot.png"]}
    assert save_squares(planted, "reference", n=4).status == 0
    assert (
        set(contents(planted.folder / "out")) == {".reprise-saved", "reference/squares.npy"} | mine
    )
    assert not (planted.folder / "out/prints").exists()


def test_a_save_of_release_1_is_kept_apart(planted):
    earlier = {"squares.npy": b"old", "table.csv": b"old"}
    for name in earlier:
        save(planted, f"out/reference/{name}", "old")
    assert save_squares(planted, "reference", n=4).status == 0
    assert list(contents(planted.folder / "out/reference")) == ["squares.npy"]
    assert contents(planted.folder / "out/reference.earlier") == earlier


@on_reduce
def test_a_save_does_not_replace_its_own_input(reprise):
    assert reprise.case("reduce", "--once", "--save=out", n=3).status == 0
    before = contents(reprise.folder)
    result = reprise.case("reduce", "--once", "--save=out", input="out/reference/sum.npy")
    assert (result.status, "would replace the input" in result.err) == (2, True)
    assert contents(reprise.folder) == before


@pytest.mark.workload("gpe")
def test_a_collapse_does_not_overwrite_a_ground_state(reprise):
    grid = dict.fromkeys(["nx", "ny", "nz"], 16) | dict.fromkeys(["dx", "dy", "dz"], 0.6)
    steps = {"gdd0": 0, "nstp": 20, "npas": 100, "nrun": 20}
    for g0, status in [(50, 0), (-1e7, 1)]:
        assert reprise.case("gpe", "--once", "--save=out", g0=g0, **grid, **steps).status == status
        assert np.isfinite(np.load(reprise.folder / "out/reference/psi.npy")).all()


@on_reduce
def test_shards_of_other_core_counts_are_not_joined_in_silence(reprise):
    for index in range(2):
        reprise("run", "reduce", "--sweep=n=1,2", "--once", f"--shard={index}/2", f"-o{index}.json")
    report = json.loads((reprise.folder / "1.json").read_text())
    report["context"]["cores"] += 1
    save(reprise, "1.json", report)
    result = reprise("merge", "0.json", "1.json")
    assert (result.status, "counts of cores" in result.err) == (2, True)
    merged = reprise("merge", "0.json", "1.json", "--mixed").report
    assert len({shard["cores"] for shard in merged["merged_from"]}) == 2


@on_reduce
def test_shards_of_two_versions_of_a_file_are_not_joined_in_silence(reprise):
    case = {"workload": "reduce", "params": {"input": "values.npy"}}
    suite = reprise.write_suite([case | {"case": name} for name in "ab"])
    for index in range(2):
        np.save(reprise.folder / "values.npy", np.full(4, 1.0 + index))
        reprise("run", suite, "--once", f"--shard={index}/2", f"-o{index}.json")
    result = reprise("merge", "0.json", "1.json")
    assert (result.status, "of values.npy" in result.err) == (2, True)


@on_reduce
def test_a_report_does_not_replace_what_a_port_opened(reprise):
    save(reprise, "settings.json", "{}")
    port = f"--port=sh {save(reprise, 'port.sh', 'cat settings.json')}"
    result = reprise("validate", "reduce", port, "--set=n=5", "--once", "-o", "settings.json")
    assert (result.status, (reprise.folder / "settings.json").read_text()) == (2, "{}")


@on_reduce
def test_the_report_may_lie_among_the_saved_files(reprise):
    for _ in range(2):
        assert reprise.case("reduce", "--once", "--save=out", "-oout/report.json", n=3).status == 0
    assert "report.json" in contents(reprise.folder / "out")


@pytest.mark.workload("anneal")
def test_resume_spares_the_files_of_other_runs(reprise):
    (reprise.folder / "there").mkdir()
    there = Program(reprise.path, reprise.folder / "there", False)
    there.case(
        "anneal",
        "--once",
        "--checkpoint=kept",
        "--stop-at=3",
        "--save=out",
        size=4,
        impls=["reference"],
    )
    assert there("resume", "kept", "--stop-at=4").status == 128 + signal.SIGTERM
    assert not list(there.folder.glob("*.earlier"))
    save(reprise, "reprise-report.json", EARLIER)
    assert reprise("resume", "there/kept").status == 0
    assert (reprise.folder / "reprise-report.json").read_text() == EARLIER
    assert load_report((there.folder / "reprise-report.json").read_text())["complete"]
    assert [(folder / "out").exists() for folder in (reprise.folder, there.folder)] == [False, True]
