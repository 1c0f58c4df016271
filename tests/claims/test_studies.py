"""Studies of CPU programs. They sleep or print a time, so no verdict rests on the machine."""

import json
import shlex
import sys

import pytest

from support.programs import has_python_package, runs_of

# usage: program N OUTPUT [sleep=SECONDS] [print=SECONDS] [power=P] [error=E] [order=P steps=K]
PROGRAM = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  double nap = 0, printed = 0, power = 0, error = 0, order = 0, steps = 1;
  const int n = atoi(argv[1]);
  for (int i = 3; i < argc; ++i) {
    sscanf(argv[i], "sleep=%lf", &nap), sscanf(argv[i], "print=%lf", &printed);
    sscanf(argv[i], "power=%lf", &power), sscanf(argv[i], "error=%lf", &error);
    sscanf(argv[i], "order=%lf", &order), sscanf(argv[i], "steps=%lf", &steps);
  }
  if (order > 0) error = pow(steps, -order);
  FILE* log = fopen("calls", "a");
  fprintf(log, "%s\n", argv[argc - 1]);
  usleep(nap * 1e6);
  FILE* out = fopen(argv[2], "wb");
  for (int i = 1; i <= n; ++i) fwrite(&(double){sqrt(i) * (1 + error)}, 8, 1, out);
  printf("took %.6g s\n", printed * steps * pow(n, power));
}
"""


def command(*words):
    return " ".join(["./program {n} {outputs}/u.bin", *words])


@pytest.fixture
def study(reprise):
    (reprise.folder / "paper").mkdir()
    (reprise.folder / "paper/program.c").write_text(PROGRAM)

    def write(implementations, *claims, **more):
        spec = {
            "name": "roots",
            "build": "test -x program || cc -o program program.c -lm",
            "sizes": {"n": [4, 8, 16]},
            "reference": command("print=8e-6"),
            "implementations": implementations,
            "outputs": {"u": {"shape": ["n"], "format": "raw"}},
            "claims": [{"name": f"c{i}"} | claim for i, claim in enumerate(claims)],
        }
        spec = {key: value for key, value in (spec | more).items() if value is not None}
        (reprise.folder / "paper/study.json").write_text(json.dumps(spec))
        return "--spec=paper/study.json"

    return write


def judge(reprise, spec, *flags):
    result = reprise("reproduce", spec, "--format=json", *(flags or ["--repeat=1"]))
    assert result.out, result.err
    return result.status, json.loads(result.out)["claims"]


PRINTED = {"time": r"took (\S+) s"}


def test_the_programs_take_turns_and_a_claim_is_on_wall_time_at_the_last_size(reprise, study):
    programs = {"baseline": command("sleep=0.1"), "paper": command("sleep=0")}
    claim = {"quantity": "speedup", "figure": 1.5, "variant": "paper", "baseline": "baseline"}
    result = reprise("reproduce", study(programs, claim, sizes={"n": [1, 4]}))
    assert result.status == 0, result.out + result.err
    assert "holds here" in result.out
    assert [case["case"] for case in result.report["cases"]] == ["n=1", "n=4"] * 5
    calls = (reprise.folder / "paper/calls").read_text().split()
    turns = [call for call, before in zip(calls, ["", *calls], strict=False) if call != before]
    assert turns == ["print=8e-6", "sleep=0.1", "sleep=0"] * 10
    code = runs_of(result.report["cases"][0])["paper"]["code"]
    assert (code["command"], list(code["files"])) == (programs["paper"], ["paper/program"])

    status, (verdict,) = judge(reprise, "--spec=paper/study.json", "--from=reprise-report.json")
    assert (status, verdict["case"], verdict["kind"]) == (0, "n=4", "at_least")
    assert verdict["measured"]["low"] < verdict["measured"]["high"]


def test_each_kind_of_claim_gets_its_verdict(reprise, study):
    # The speedups are 2, 4 and 8.
    programs = {"paper": command("print=16e-6 power=-1")}
    claims = [
        ({"figure": 8}, "holds here"),
        ({"figure": 8.1}, "does not hold here"),
        ({"figure": 3, "cases": "all"}, "does not hold here"),
        ({"figure": 3, "cases": [8, "n=16"]}, "holds here"),
        ({"figure": 8, "kind": "up_to"}, "holds here"),
        ({"figure": 9, "kind": "about"}, "does not hold here"),
        ({"figure": 2, "figure_to": 8, "kind": "range", "cases": "all"}, "holds here"),
        (
            {"kind": "faster_than", "variant": "reference", "baseline": "paper"},
            "does not hold here",
        ),
        ({"quantity": "throughput", "figure": 3.1e7}, "holds here"),
        ({"quantity": "throughput", "figure": 3.3e7}, "does not hold here"),
        ({"quantity": "error_percent", "figure": 1e-9}, "holds here"),
        ({"quantity": "speedup_growth", "figure": 1.99}, "holds here"),
        ({"quantity": "speedup_growth", "figure": 2.1}, "does not hold here"),
        ({"quantity": "energy_ratio", "figure": 2}, "not testable"),
    ]
    spec = study(programs, *({"scope": "printed"} | c for c, _ in claims), **PRINTED, work="2*n")
    status, verdicts = judge(reprise, spec)
    assert (status, [v["verdict"] for v in verdicts]) == (1, [ruling for _, ruling in claims])


def test_a_fast_but_wrong_implementation_gets_no_speedup(reprise, study):
    spec = study({"paper": command("error=1e-3")}, {"figure": 1e-3})
    status, (verdict,) = judge(reprise, spec)
    assert (status, verdict["verdict"], verdict["measured"]) == (1, "not testable", None)
    assert "paper did not pass" in verdict["reason"]
    report = json.loads((reprise.folder / "reprise-report.json").read_text())
    assert runs_of(report["cases"][-1])["paper"]["speedup"]["over_reference"] is None


def test_a_program_that_is_wrong_at_one_size_gets_no_speedup_at_another(reprise, study):
    errors = {"e": [1e-3, 0, 0]}
    spec = study({"paper": command("error={e}")}, {"figure": 1e-3}, parameters=errors)
    status, (verdict,) = judge(reprise, spec)
    assert (status, verdict["measured"], verdict["reason"]) == (1, None, "paper is wrong at n=4")


def test_a_claim_names_the_program_that_cannot_start(reprise, study):
    status, (verdict,) = judge(reprise, study({"paper": "./absent {n}"}, {"figure": 1}))
    assert (status, "cannot start './absent'" in verdict["reason"]) == (2, True)


def test_a_study_with_no_outputs_says_so_and_is_no_pass(reprise, study):
    bare = {"slow": "sleep 0.1", "fast": "sh -c 'exit $#'"}
    spec = study(bare, {"figure": 1.5}, outputs=None, reference=None, sizes=None)
    result = reprise("reproduce", spec, "--repeat=1")
    assert result.status == 4, result.out + result.err
    assert "no output was checked" in " ".join(result.out.split())
    _, (verdict,) = judge(reprise, spec, "--from=reprise-report.json")
    assert (verdict["baseline"], verdict["verdict"]) == ("slow", "holds here")


def test_a_kernels_time_is_never_set_against_a_processs(reprise, study):
    spec = study({"paper": command()}, {"figure": 1e-3, "scope": "kernel"})
    status, (verdict,) = judge(reprise, spec)
    assert (status, verdict["verdict"]) == (4, "not testable")
    assert '"time" pattern' in verdict["reason"]


def test_what_a_claim_leaves_out_is_named(reprise, study):
    paper = {"command": command("print=1e-6 sleep=0.01 error=1e-7"), "precision": "f32"}
    spec = study({"paper": paper}, {"figure": 8, "scope": "printed"}, **PRINTED)
    result = reprise("reproduce", spec, "--repeat=1")
    assert result.status == 0, result.out + result.err
    text = " ".join(result.out.split())
    assert "Set-up: paper spends" in text
    assert "Precision: paper works in f32" in text


def test_times_are_compared_at_equal_accuracy(reprise, study):
    def method(order, steps):
        words = f"order={order} print=1e-10 steps={{steps}}"
        return {"command": command(words), "sweep": {"steps": steps}}

    # For an error of 1e-4, one needs 10000 steps and the other 100.
    programs = {"first": method(1, [100, 3000, 1e5]), "second": method(2, [10, 30, 1000])}
    sides = {"variant": "second", "baseline": "first", "scope": "printed", "figure": 99}
    claims = [
        sides | {"error": 1e-4},
        sides | {"error": 1e-7},
        sides | {"error": 0.02},
        {"quantity": "exponent", "variant": "second", "scope": "printed", "figure": 1.01},
    ]
    status, verdicts = judge(reprise, study(programs, *claims, **PRINTED, sizes={"n": 4}))
    assert verdicts[0]["measured"]["value"] == pytest.approx(100, rel=1e-4)
    assert "second does not reach an error of 1e-07" in verdicts[1]["reason"]
    assert "add a coarser one" in verdicts[2]["reason"]
    assert verdicts[3]["measured"]["value"] == pytest.approx(1)
    assert (status, verdicts[3]["verdict"]) == (4, "holds here")


@pytest.mark.skipif(not has_python_package(), reason="this build has no Python package")
def test_functions_may_be_the_implementations(reprise, study):
    (reprise.folder / "paper/roots.py").write_text(
        "import time, numpy as np\n"
        "def exact(n): return time.sleep(0.05) or np.sqrt(np.arange(1, n + 1))\n"
        "def rough(n, digits): return np.sqrt(np.arange(1, n + 1)).round(digits)\n"
    )
    reprise.environment["REPRISE_PYTHON"] = sys.executable
    programs = {"rough": {"command": "roots.py:rough", "sweep": {"digits": [2, 8]}}, "c": command()}
    claims = [{"variant": "rough", "figure": 1.5, "error": 1e-6}, {"variant": "c", "figure": 1}]
    spec = study(programs, *claims, reference="roots.py:exact", sizes={"n": 5})
    status, (functions, mixed) = judge(reprise, spec)
    assert (status, functions["verdict"], mixed["verdict"]) == (4, "holds here", "not testable")
    assert "a whole process" in mixed["reason"]


@pytest.mark.skipif(not has_python_package(), reason="this build has no Python package")
def test_a_slow_function_is_timed_once_in_each_turn(reprise, study):
    (reprise.folder / "paper/roots.py").write_text(
        "import time, numpy as np\n"
        "def exact(n): return np.sqrt(np.arange(1, n + 1))\n"
        "def slow(n): return time.sleep(1) or exact(n)\n"
    )
    reprise.environment["REPRISE_PYTHON"] = sys.executable
    claim = {"variant": "slow", "figure": 1}
    spec = study({"slow": "roots.py:slow"}, claim, reference="roots.py:exact", sizes={"n": 5})
    cases = reprise("reproduce", spec, "--repeat=2").report["cases"]
    assert [len(runs_of(case)["slow"]["seconds"]["samples"]) for case in cases] == [1, 1]


def test_shards_build_once_and_merge_into_a_verdict(reprise, study):
    build = "echo >> builds; sleep 0.2; cc -o program program.c -lm"
    spec = study(
        {"paper": command("print=1e-6")}, {"figure": 8, "scope": "printed"}, **PRINTED, build=build
    )
    shards = [
        reprise.start("run", "--suite=paper/study.json", f"--shard={i}/2", f"--output={i}.json")
        for i in range(2)
    ]
    assert [reprise.finish(shard).status for shard in shards] == [0, 0]
    assert (reprise.folder / "paper/builds").read_text() == "\n"
    assert judge(reprise, spec, "--from=1.json")[0] == 4
    merged = reprise("merge", "0.json", "1.json")
    assert len(merged.report["cases"]) == 15
    assert judge(reprise, spec, "--from=reprise-report.json")[0] == 0

    again = reprise(*shlex.split(merged.report["cases"][0]["repeat"])[1:], "--once")
    assert (again.status, again.case["params"]) == (0, {"n": 4})


def test_a_claim_without_a_baseline_is_not_set_against_a_slow_reference(reprise, study):
    programs = {"baseline": command("print=2e-6"), "paper": command("print=1e-6")}
    claim = {"variant": "paper", "figure": 8, "scope": "kernel"}
    _, (verdict,) = judge(reprise, study(programs, claim, **PRINTED, sizes={"n": 4}))
    assert (verdict["baseline"], verdict["verdict"]) == ("baseline", "does not hold here")
    remarks = " ".join(verdict["remarks"])
    assert "GPU: no work of paper was seen" in remarks
    assert "rounded to one digit" in remarks


def test_a_wrong_program_gets_no_exponent_along_its_sweep(reprise, study):
    words = "error=0.01 print=1e-9 steps={steps}"
    programs = {"paper": {"command": command(words), "sweep": {"steps": [1, 2, 4]}}}
    claim = {"quantity": "exponent", "figure": 2, "scope": "printed"}
    status, (verdict,) = judge(reprise, study(programs, claim, **PRINTED, sizes={"n": 4}))
    assert (status, verdict["verdict"]) == (4, "not testable")
    assert "does not fall below 0.01" in verdict["reason"]


@pytest.mark.parametrize(
    ("printed", "status", "words"),
    [
        (["n = {n}, sum = {n}7"] * 2, 0, "holds here"),
        (["a grid of {n} by {n}"] * 2, 4, "no result was compared"),
        (["serial 7", "parallel 7"], 1, '"ignore": ["PATTERN"] leaves out'),
        (["0.333333333333333", "0.333333"], 4, 'with "rtol": 2e-12, "atol": '),
    ],
)
def test_printed_results_are_checked_and_advice_names_keys(reprise, study, printed, status, words):
    programs = {"a": f"echo {printed[0]}", "b": f"OMP_NUM_THREADS=2 echo {printed[1]}"}
    spec = study(
        programs,
        {"figure": 1e-6},
        reference=None,
        build=None,
        sizes={"n": 4},
        outputs={"results": {"format": "stdout"}},
    )
    result = reprise("reproduce", spec, "--repeat=1")
    assert (result.status, words in " ".join(result.out.split())) == (status, True), result.out


def printing(study, script, output=None, **more):
    """Both sides run this script, with the size as $0 and the folder of outputs as $1."""
    program = f"sh -c {shlex.quote(script)} {{n}} {{outputs}}"
    return study(
        {"paper": program},
        {"figure": 1e-6},
        reference=program,
        build=None,
        outputs={"u": output or {"format": "stdout"}},
        **more,
    )


@pytest.mark.parametrize("sizes", [[64], [64, 256]], ids=["one size", "two sizes"])
@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("true", None),
        ("echo Jacobi solver; echo done", None),
        ("echo Solver 2.1 of 2019, dt = 0.125; echo a grid of $0x$0, or $0 by $0.0", None),
        ("yes Permission is granted under clause 7 | head -200", None),
        ("echo result = nan", None),
        ("echo n = $0; echo took 1$0 ns", None),
        (": > $1/u.txt", {"file": "u.txt"}),
        (": > $1/u.bin", {"format": "raw", "shape": ["?"]}),
        (": > $1/u.bin", {"format": "raw", "shape": ["?"], "dtype": "i32"}),
        ("echo -99 -99 > $1/u.txt", {"format": "text", "shape": [2], "fill_value": -99}),
        ("true", {"format": "stdout", "constant": True}),
        ("echo 0 0 > $1/u.txt", {"format": "text", "shape": [2]}),
        ("yes 0.0 | head -$0", None),
    ],
)
def test_outputs_that_hold_no_result_earn_no_speedup(reprise, study, script, output, sizes):
    timed = {"time": r"took (\d+)"} if "took" in script else {}
    spec = printing(study, script, output, sizes={"n": sizes}, **timed)
    status, (verdict,) = judge(reprise, spec)
    assert (status, verdict["verdict"], verdict["measured"]) == (4, "not testable", None)
    assert "was compared" in verdict["reason"]


@pytest.mark.parametrize(
    ("script", "output", "size", "status"),
    [
        ("echo Solver 2.1; echo sum = $(($0 * 3))", None, 64, 0),
        ("echo $0 | tr 0-9 a-j", None, 64, 0),
        ("echo pi = 3.14159", None, 64, 4),
        ("echo pi = 3.14159", {"format": "stdout", "constant": True}, 64, 0),
        ("seq 8", None, 64, 0),
        ("echo 0 0", {"format": "stdout", "shape": [2], "constant": True}, 64, 0),
        # No other size can be tried.
        ("test $0 = 64 && echo pi = 3.14159", None, 64, 0),
        ("echo pi = 3.14159", None, 1, 0),
        ("echo Solver, version 2.1; echo on 8 threads", None, 1, 4),
    ],
)
def test_a_log_counts_if_it_follows_the_case(reprise, study, script, output, size, status):
    found, (verdict,) = judge(reprise, printing(study, script, output, sizes={"n": size}))
    assert found == status, verdict
    assert status == 0 or '"constant": true' in verdict["reason"]


def test_an_empty_output_has_no_error_along_a_sweep(reprise, study):
    empty = "touch {outputs}/u.bin"
    programs = {"paper": {"command": empty, "sweep": {"steps": [1, 2]}}}
    arrays = {"u": {"format": "raw", "shape": ["?"]}}
    spec = study(programs, {"figure": 1e-6, "error": 1e-3}, reference=empty, outputs=arrays)
    status, (verdict,) = judge(reprise, spec)
    assert (status, verdict["verdict"]) == (4, "not testable")


def test_compare_holds_each_point_of_a_sweep_to_its_time_and_error(reprise, study):
    def run(name, words):
        (reprise.folder / "paper/words").write_text(words)
        program = "sh -c '$0 $1 $2 $3 $(cat words)' ./program {n} {outputs}/u.bin steps={steps}"
        programs = {"paper": {"command": program, "sweep": {"steps": [10, 100]}}}
        reprise("reproduce", study(programs, **PRINTED, sizes={"n": 4}), "--repeat=2", "-o", name)
        result = reprise("compare", "old.json", name, "--filter=printed|]$", "--format=json")
        found = json.loads(result.out)["findings"]
        return {(one["benchmark"], one["aspect"], one["verdict"]) for one in found}

    point = "roots/n=4/paper[steps=100]"
    assert (point, "error", "same") in run("old.json", "order=2 print=1e-10")
    assert (point + "/printed", "time", "slower") in run("slow.json", "order=2 print=1e-9")
    assert (point, "error", "worse") in run("rough.json", "order=1 print=1e-10")


def test_a_command_may_redirect_its_input_and_output(reprise, study):
    (reprise.folder / "paper/in put.txt").write_text("1.5 2.5\n")
    redirected = "<'in put.txt' > {outputs}/u.txt"
    programs = {"same": f"sed 's/ > / < /' {redirected}", "other": f"sed s/2/3/ {redirected}"}
    arrays = {"u": {"shape": [2], "format": "text"}}
    spec = study(programs, reference=f"cat {redirected}", outputs=arrays, sizes=None)
    runs = reprise("reproduce", spec, "--repeat=1").runs
    assert [run["status"] for run in runs.values()] == ["pass", "pass", "fail"]
    assert "paper/in put.txt" in runs["same"]["code"]["files"]


SWEPT = {"paper": {"command": command(), "sweep": {"k": [1, 2]}}}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"build": "echo no compiler >&2; false"}, "the build of roots failed"),
        ({"implementations": {}}, "must name each command"),
        ({"implementations": {"a b": "true"}}, "a name must be"),
        ({"implementations": {"Reference": "true"}}, "two implementations named"),
        ({"implementations": {"a": {"comand": "true"}}}, "command"),
        ({"implementations": {"a": "true", "b": "true"}}, '"variant"'),
        ({"implementations": SWEPT}, 'needs the "error"'),
        (
            {
                "implementations": SWEPT | {"slow": SWEPT["paper"]},
                "claims": [{"name": "a", "figure": 2, "variant": "paper", "error": 1e-3}],
            },
            'needs a "baseline", such as slow',
        ),
        ({"implementations": SWEPT, "outputs": None}, "a sweep measures errors"),
        (
            {"implementations": SWEPT, "outputs": {"u": {"shape": "n", "fill_value": 1e20}}},
            "no fill value",
        ),
        ({"outputs": {"u": {"shape": "n", "constant": "yes"}}}, "true or false"),
        ({"reference": "A=1 B=2"}, "the command is empty"),
        ({"implementations": None, "claims": None, "port": "true"}, "is no study"),
        ({"claims": [{"name": "a"}]}, 'claim 1: it needs a "figure"'),
        ({"claims": [{"name": "a", "figure": 2, "baseline": "papr"}]}, "paper"),
        ({"claims": [{"name": "a", "figure": 2, "baseline": "paper"}]}, "is its baseline"),
        ({"claims": [{"name": "a", "figure": 2, "case": 5}]}, "n=4"),
        ({"claims": [{"name": "a", "figure": 2, "scope": "gpu"}]}, "kernel"),
        ({"claims": {"name": "a"}}, "must be a list"),
        ({"work": "n - 16"}, '"work" must be more than 0'),
        ({"reference": "false"}, "the reference failed"),
        ({"reference": "sh -c 'echo no mesh; false'", "time": "(.+) s"}, "output:\nno mesh"),
        ({"reference": "cat < absent"}, "cannot read 'absent'"),
        ({"reference": "cat <"}, "one < and one >"),
        ({"reference": " > out"}, "the command is empty"),
        ({"reference": "true 2> errors"}, "needs a shell"),
    ],
)
def test_a_bad_study_is_refused_with_its_cause(reprise, study, change, words):
    arguments = {"implementations": {"paper": command()}} | change
    result = reprise(
        "reproduce", study(arguments.pop("implementations"), {"figure": 2}, **arguments)
    )
    assert result.status == 2, result.out
    assert words in result.err
