"""No command passes what it did not run, test or deliver."""

import shlex
import subprocess
import sys

import pytest

from support.ports import said, validate
from support.programs import REPRISE, needs_cost
from support.results import H100, answer, save, stored_case

pytestmark = pytest.mark.workload("reduce")

PORT = """
import sys, numpy as np
x = np.load(sys.argv[-1] + "/inputs/values.npy")
if {declines}:
    sys.exit(77)
np.save(sys.argv[-1] + "/outputs/sum.npy", x.astype("f8").sum())
"""


def port(reprise, declines, name="port.py"):
    return shlex.join([sys.executable, save(reprise, name, PORT.format(declines=declines))])


@pytest.mark.parametrize(
    ("declines", "options", "status"),
    [
        ("x.size > 1", [], 4),
        ("x.size > 99", [], 4),
        ("1 < x.size < 4e6", [], 4),
        ("x.size > 1 and x.dtype == 'f4'", [], 4),
        ("x.size > 99", ["--supports=n=1..99"], 0),
        ("x.dtype != 'f2'", [], 0),
    ],
)
def test_a_port_may_decline_a_type_but_not_the_large_cases(reprise, declines, options, status):
    result = validate(reprise, "reduce", port(reprise, declines), "--once", *options)
    assert result.status == status, result.out
    assert ("say so with --supports" in said(result)) == (status == 4)


def test_a_case_of_a_suite_that_its_port_declines_is_no_pass(reprise):
    case = {"workload": "reduce", "port": port(reprise, "x.size > 5")}
    suite = reprise.write_suite([case | {"case": str(n), "params": {"n": n}} for n in (5, 6)])
    result = reprise("run", suite, "--once")
    assert [case["status"] for case in result.report["cases"]] == ["pass", "skipped"]
    assert (result.status, "reduce/6: port: the port declined" in said(result)) == (4, True)


def test_reproduce_needs_each_claim_that_can_be_tested(reprise):
    result = reprise("reproduce", "reduce")
    assert (result.status, "no claim was tested" in result.out) == (4, True)
    report, _ = stored_case("reduce", "f16-2p16")
    assert answer(reprise, "reproduce", "--from", save(reprise, "part.json", report))[0] == 4


def test_a_folder_without_reports_is_not_current(reprise):
    result = reprise("doctor", "--results", ".")
    assert (result.status, "holds no report" in result.out) == (4, True)


@pytest.mark.parametrize(
    "words",
    [
        ["list"],
        ["render", H100 / "reduce.json"],
        ["run", "reduce", "--set=n=5", "--once"],
        pytest.param(["cost", "k.cu"], marks=pytest.mark.workload("kernel-cost")),
        pytest.param(["cost", "k.cu", "-o-"], marks=pytest.mark.workload("kernel-cost")),
    ],
)
def test_output_that_cannot_be_written_is_an_error(reprise, words):
    if words[0] == "cost":
        needs_cost()
    save(reprise, "k.cu", "__global__ void k(float* a) { a[threadIdx.x] = 0; }")
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [REPRISE, *words], stdout=full, stderr=subprocess.PIPE, cwd=reprise.folder, check=False
        )
    assert (done.returncode, b"cannot write" in done.stderr) == (2, True)


@pytest.mark.parametrize(("old", "new", "status"), [(1, 0, 0), (0, 1, 1), (0, 4, 4), (0, 9, 1)])
def test_interleave_tells_that_the_new_command_failed(reprise, old, new, status):
    commands = [f"echo 1 > {{}}; exit {code}" for code in (old, new)]
    assert reprise("interleave", "-o", "runs", "--repeat=2", *commands).status == status
    assert len(list(reprise.folder.glob("runs/*/*.json"))) == 4


@pytest.mark.parametrize(("got", "status"), [("\0", 0), ("\1", 4), (None, 1)])
def test_an_output_that_is_not_read_must_have_the_same_bytes(reprise, got, status):
    for side, text in [("expected", "\0"), ("got", got)]:
        save(reprise, f"{side}/grid.txt", "1 2")
        if text:
            save(reprise, f"{side}/deep/state.xyz", text)
    assert reprise("validate", "--expected=expected", "--got=got").status == status


def test_a_report_of_a_port_names_the_ports_commit(reprise):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        command = ["git", "-C", reprise.folder / "mine", *identity, *words]
        return subprocess.check_output(command, text=True).strip()

    def context():
        return validate(reprise, "reduce", command, "--once", n=5).report["context"]

    command = port(reprise, "False", "mine/port.py")
    ours = reprise.case("reduce", "--once", n=5).report["context"]["commit"]
    assert (context()["commit"], context()["reprise_commit"]) == (None, ours)
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "a port")
    assert context()["commit"] == git("rev-parse", "HEAD")
    port(reprise, "0", "mine/port.py")
    assert context()["commit"] == git("rev-parse", "HEAD") + "-dirty"
