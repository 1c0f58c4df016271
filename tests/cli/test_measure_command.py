"""`measure`, and what is seen inside any program. A stand-in CUPTI feeds the real injection."""

import json
import re
import shlex
import signal
import sys

import pytest

from support.ports import BUILT, said
from support.programs import BUILD, output_of, runs_of
from support.waiting import wait_for

STAND_IN = BUILT / "stand_in"
INJECTION = BUILD / "harness" / "core" / "injection.so"
WORK = "upload 200 kernel _Z4stepPf 3000 skip -1000 kernel f 500 skip 1500 download 100"


@pytest.fixture
def traced(reprise):
    """reprise on a machine with a driver."""
    if not INJECTION.exists():
        pytest.skip("this build has no CUDA")
    reprise.environment |= {"LD_LIBRARY_PATH": str(STAND_IN), "CUDA_VISIBLE_DEVICES": "0"}
    return reprise


def acting(steps):
    return f"{shlex.quote(str(STAND_IN / 'program'))} {steps}"


def measure(program, script, *flags):
    return program("measure", *flags, "--", "sh", "-c", script)


def times_of(run):
    return {name: timing["median"] for name, timing in run["scopes"].items()}


def runs_counted(program):
    return (program.folder / "count").read_text().split()


COUNT = 'echo "${CUDA_INJECTION64_PATH:+traced-}run" >> count; '


def write_spec(program, reference, port):
    spec = {"name": "own", "sizes": {"n": [1]}, "outputs": {"said": {"format": "stdout"}}}
    for role, script in {"reference": reference, "port": port}.items():
        (program.folder / f"{role}.sh").write_text(f"{script}\necho answer 42\n")
        spec[role] = f"sh {role}.sh"
    (program.folder / "spec.json").write_text(json.dumps(spec))
    return program.write_suite([{"case": "one", "spec": "spec.json", "params": {"n": 1}}])


def test_each_scope_and_kernel_is_reported(traced):
    result = measure(traced, acting(f"{WORK} memset 50"))
    assert result.status == 0, said(result)
    run = result.runs["port"]
    assert run["processor"] == "gpu"
    assert times_of(run) == pytest.approx({"span": 4350e-6, "kernel": 3050e-6, "copy": 300e-6})
    trace = run["trace"]
    assert trace["copy_bytes"] == 300_000
    assert trace["wall_seconds"] == run["seconds"]["median"]
    assert trace["traced_wall_seconds"] > 0
    names = ["step(float*)", "f", "copy to the device", "copy to the host", "memset"]
    assert [kernel["name"] for kernel in trace["kernels"]] == names
    step, _, upload, *_ = trace["kernels"]
    assert step["share"] == pytest.approx(3000 / 3850)
    assert step["launch"] == {
        "grid": [3000, 2, 1],
        "block": [128, 1, 1],
        "registers": 40,
        "local_bytes": 16,
        "shared_bytes": 1536,
    }
    assert (upload["bytes"], upload["launch"], step["bytes"]) == (200_000, None, None)
    assert "78% 3.00 ms 1 40 16 B 1536 B step(float*)" in said(result)
    assert "nothing was checked" in said(result)


def test_the_wall_time_comes_from_untraced_runs(traced):
    run = measure(traced, COUNT + acting(WORK)).runs["port"]
    assert runs_counted(traced).count("run") == 1 + len(run["seconds"]["samples"])
    assert runs_counted(traced).count("traced-run") == len(run["scopes"]["kernel"]["samples"]) >= 3


@pytest.mark.parametrize(
    ("script", "microseconds"),
    [
        (acting("many 5001"), 5001),
        (acting("kernel a 100 late"), 800),
        (acting("kernel a 100 reset kernel a 20"), 120),
        (acting("kernel a 100 fork kernel a 20"), 120),
        (acting("many 3000 close many 3000"), 6000),
        (f"{acting('kernel a 100')}; sleep 0.01; cd /; {acting('kernel b 20')}", 120),
    ],
    ids=["several buffers", "at exit", "reset", "fork", "closed files", "two processes"],
)
def test_all_work_is_counted_once(traced, script, microseconds):
    run = measure(traced, script).runs["port"]
    assert times_of(run)["kernel"] == pytest.approx(microseconds * 1e-6)
    assert all(kernel["name"] for kernel in run["trace"]["kernels"])


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (acting("many 3000 _exit"), "did not hand over all its records"),
        (f"{acting('kernel a 9')}; {acting('many 3000 kill')}; true", "did not hand over"),
        (f"{acting('kernel a 9')}; {acting('kernel a 9 term')}; true", "did not hand over"),
        (acting("kernel a 9 worker kernel a 9"), "did not hand over"),
        (acting("kernel a 9 late-_exit"), "did not hand over"),
        (acting("kernel a 9 unfinished"), "no times for some work"),
        (acting("kernel a 9 incomplete kernel a 9"), "lost some of its records"),
        (acting("kernel a 9 drop"), "lost some of its records"),
        (acting("kernel a 9 fail-if-traced"), "it fails when it is traced"),
        ("STAND_IN_REFUSES=1 " + acting("kernel a 9"), "INSUFFICIENT_PRIVILEGES"),
    ],
    ids=[
        *("_exit", "killed child", "terminated child", "forked worker", "work after the flush"),
        *("unfinished", "incomplete", "dropped", "fails", "refused"),
    ],
)
def test_a_lost_record_gives_no_time(traced, script, cause):
    result = measure(traced, script)
    run = result.runs["port"]
    assert (result.status, run["scopes"], run["trace"]) == (4, {}, None)
    assert run["seconds"]["median"] > 0
    assert cause in said(result)


@pytest.mark.parametrize("script", ["true", acting("")], ids=["no CUDA", "no work"])
def test_a_program_without_gpu_work_is_traced_once(traced, script):
    run = measure(traced, COUNT + script).runs["port"]
    assert (run["processor"], run["scopes"], run["trace"]) == ("cpu", {}, None)
    assert runs_counted(traced).count("traced-run") == 1


def test_nothing_is_traced_without_a_driver(reprise):
    assert measure(reprise, COUNT).status == 0
    assert set(runs_counted(reprise)) == {"run"}


@pytest.mark.usefixtures("traced")
def test_the_injection_brings_only_the_c_library_and_one_symbol():
    needed = re.findall(r"NEEDED.*\[(\w+)", output_of("readelf", "-d", INJECTION))
    assert set(needed) <= {"libc", "libdl", "ld"}
    symbols = output_of("nm", "-D", "--defined-only", "--format=just-symbols", INJECTION)
    assert symbols.split() == ["InitializeInjection"]


def test_validate_traces_the_port_and_the_reference(traced):
    # Slow enough that it is not called a thousand times.
    port = f"{acting(WORK)}; sleep 0.02; echo took 2 us >&2"
    write_spec(traced, acting("kernel slow 9000"), port)
    result = traced("validate", "--spec=spec.json", "--no-sanitizer", r"--time=took (\d+)")
    assert result.status == 0, said(result)
    timed = result.report["cases"][-1]
    reference, port = timed["runs"]
    assert times_of(reference)["kernel"] == pytest.approx(9e-3)
    assert times_of(port)["printed"] == pytest.approx(2e-6)
    assert (reference["processor"], port["processor"]) == ("gpu", "gpu")
    assert port["speedup"]["over_reference"]["timed"] is None
    assert "kernels 3.00 ms, copies 300 us, 300 kB copied" in said(result)
    assert "--time=took" in timed["repeat"]


def test_a_right_port_that_cannot_be_traced_still_passes(traced):
    result = traced("run", write_spec(traced, "true", acting("kernel a 9 _exit")))
    assert (result.status, result.runs["port"]["scopes"]) == (0, {})
    assert "no kernel times: a process" in said(result)


def test_scopes_are_pooled_over_repetitions(traced):
    slower_each_turn = "echo >> turns; " + acting('kernel a "$(wc -l < turns)"000')
    result = traced("run", write_spec(traced, "true", slower_each_turn), "--repeat=3")
    kernels = [times_of(runs_of(case)["port"])["kernel"] for case in result.report["cases"]]
    assert kernels[0] < kernels[1] < kernels[2]
    shown = re.search(r"kernels ([\d.]+) ms", said(result))
    assert float(shown[1]) == pytest.approx(1e3 * kernels[1])


def test_a_slow_program_runs_once_in_each_turn(reprise):
    result = reprise("run", write_spec(reprise, "true", COUNT + "sleep 1"), "--repeat=2")
    assert result.status == 0, said(result)
    assert runs_counted(reprise) == ["run", "run"]
    assert all(runs_of(case)["port"]["seconds"]["median"] >= 1 for case in result.report["cases"])


def measure_script(program, name, script, *flags):
    (program.folder / "job.sh").write_text(script)
    program("measure", "-o", name, *flags, "--", "sh", "job.sh")


def findings(program, *reports):
    result = program("compare", *reports, "--format=json")
    found = json.loads(result.out)["findings"]
    return result.status, {each["benchmark"].split("/")[-1]: each["verdict"] for each in found}


def test_a_slower_kernel_does_not_hide_in_the_start_up(traced):
    for name, steps in {"old": "kernel a 10", "new": "kernel a 100", "lost": "_exit"}.items():
        script = f"{acting(steps)}; echo took {len(steps)}00 ns"
        measure_script(traced, f"{name}.json", script, r"--time=took (\d+)", "--repeat=2")
    status, verdicts = findings(traced, "old.json", "new.json")
    assert (status, verdicts["kernel"], verdicts["printed"]) == (1, "slower", "slower")
    lost = traced("compare", "old.json", "lost.json", "--filter=kernel")
    assert (lost.status, "left by _exit" in said(lost)) == (4, True)
    assert "has no kernel times" in said(traced("compare", "lost.json", "lost.json"))


def test_records_lost_in_one_turn_leave_no_kernel_time_of_the_others(traced):
    # Each turn has a folder of its own.
    script = 'echo "$1" >> turns; test "$(uniq turns | wc -l)" = 2 && end=_exit\n'
    (traced.folder / "paper.sh").write_text(script + acting("kernel a 9 $end"))
    study = {
        "reference": acting("kernel a 90"),
        "implementations": {"paper": "sh paper.sh {folder}"},
        "claims": [{"name": "faster", "figure": 2, "scope": "kernel"}],
    }
    (traced.folder / "study.json").write_text(json.dumps(study))
    result = traced("reproduce", "--spec=study.json", "--repeat=3", "--format=json")
    assert result.status == 4, said(result)
    turns = json.loads((traced.folder / "reprise-report.json").read_text())["cases"]
    has_kernels = ["kernel" in runs_of(case)["paper"]["scopes"] for case in turns]
    assert has_kernels == [True, False, True]
    (verdict,) = json.loads(result.out)["claims"]
    assert (verdict["verdict"], verdict["measured"]) == ("not testable", None)
    assert "left by _exit" in verdict["reason"]
    assert "no kernel times: a process" in said(traced("render", "reprise-report.json"))


def test_history_follows_the_kernel_time(traced):
    (traced.folder / "nights").mkdir()
    for night in range(10):
        steps = f"kernel a {(1000 if night < 5 else 10000) + night % 2}"
        measure_script(traced, f"nights/{night}.json", acting(steps))
    result = traced("history", "nights", "--by-name", "--filter=kernel")
    assert result.status == 1, said(result)
    assert "measure/command/port/kernel" in result.out


@pytest.mark.parametrize(
    ("printed", "pattern", "seconds"),
    [
        ("took 0.00025", r"took (\S+)", 250e-6),
        ("took 0.25ms.", r"took (\S+)", 250e-6),
        ("took 250 µs\r", r"took (\d+) µs$", 250e-6),
        ("\ufefftook 250 Microseconds", r"^took (\d+)", 250e-6),
        ("took 2.5e5 [ns]", r"took (\S+)", 250e-6),
        (" TIME =   0.25D-03 sec", r"TIME =(.*)", 250e-6),
        ("Zeit: 0,25 ms", r"Zeit: (\S+)", 250e-6),
        ("250 in all, us", r"(\d+) in all, (\w+)", 250e-6),
        ("Time (ms): 0.25", r"Time \((\w+)\): (\S+)", 250e-6),
        ("100,0.00025,7", r"^\d+,([\d.]+),", 250e-6),
        ("mean 0.00025 min: 0.0001", r"mean (\S+)", 250e-6),
        ("step 100 us\nstep 100 us, step 50 us", r"step (\d+)", 250e-6),
    ],
)
def test_a_printed_time_is_read_in_its_unit(reprise, printed, pattern, seconds):
    result = reprise("measure", "--time", pattern, "--", "printf", r"%s\n", printed)
    assert times_of(result.runs["port"]) == pytest.approx({"printed": seconds}), said(result)
    assert ("the sum of 3 matches" in said(result)) == printed.startswith("step")


@pytest.mark.parametrize(
    ("printed", "pattern", "status", "cause"),
    [
        ("done", r"took (\S+)", 1, r"matches the time's pattern 'took (\S+)'; its last is 'done'"),
        ("took 900 s", r"took (\S+)", 1, "reports a time of 900 s, but ran for only"),
        ("took -1", r"took (\S+)", 1, "reports a time of -1 s"),
        ("took NaN", r"took (\S+)", 1, "takes no number"),
        ("took 0.5 ms", r"took (\d+)", 1, "only a part"),
        ("took 10.5 us", r".*(\d\.\d)", 1, "only a part"),
        ("took 0m9s", r"took (\S+)", 1, "only a part"),
        ("took 0:09", r"took (\S+)", 1, "only a part"),
        ("took 1,234 ns", r"took (\S+)", 1, "decimals or thousands"),
        ("took 0 cycles", r"took (\d+) (\w+)", 1, "takes 'cycles' for a unit"),
        ("took 0", "took", 2, "needs one group"),
        ("took 0", "took (", 2, "no regular expression"),
    ],
)
def test_a_time_that_cannot_be_read_is_named(reprise, printed, pattern, status, cause):
    result = reprise("measure", "--time", pattern, "--", "echo", printed)
    assert (result.status, cause in said(result)) == (status, True), said(result)


def test_processor_time_counts_children_and_not_sleep(reprise):
    burn = "import time\nwhile time.process_time() < 0.05: pass"
    busy = measure(reprise, shlex.join([sys.executable, "-Sc", burn]) + "; true")
    assert busy.runs["port"]["seconds"]["cpu"] >= 0.04
    idle = measure(reprise, "sleep 0.1").runs["port"]["seconds"]
    assert idle["cpu"] < idle["median"] / 2


def test_arguments_reach_the_command_as_they_are(reprise):
    words = ["[1,2]", "", "--help", "{n} $HOME *", "--", "run"]
    script = 'printf "%s\\n" "$@" > words'
    assert reprise("measure", "--", "sh", "-c", script, "sh", *words).status == 0
    assert (reprise.folder / "words").read_text().splitlines() == words


def test_variables_may_come_before_a_command(reprise):
    (reprise.folder / "bin").mkdir()
    tool = reprise.folder / "bin/tool"
    tool.write_text('#!/bin/sh\necho "$A $b $1" > seen\n')
    tool.chmod(0o755)
    result = reprise("measure", "--", "A=0", "A=1 2", "b=", "PATH=bin", "tool", "c=3")
    assert result.status == 0, said(result)
    assert (reprise.folder / "seen").read_text() == "1 2  c=3\n"
    assert list(result.runs["port"]["code"]["files"]) == ["bin/tool"]
    assert reprise("measure", "--", "A=1").status == 2

    write_spec(reprise, "true", 'test "$A" = "1 2" || exit 1')
    checking = ["validate", "--spec=spec.json", "--no-sanitizer"]
    assert reprise(*checking, "--port=A='1 2' sh port.sh").status == 0
    assert reprise(*checking, "--port=A=1 sh port.sh").status == 1


def test_a_command_that_fails_has_no_time(reprise):
    result = measure(reprise, "echo no input >&2; exit 3")
    assert (result.status, result.runs["port"]["seconds"]) == (1, None)
    assert "status 3" in result.out
    assert "no input" in result.out
    assert "timed out" in measure(reprise, "sleep 60", "--time-limit=0.1").out
    assert reprise("measure", "--", "./absent").status == 2
    assert reprise("measure").status == 2


def test_an_interrupt_ends_the_command(reprise):
    process = reprise.start("measure", "--", "sh", "-c", "touch began; sleep 500")
    wait_for((reprise.folder / "began").exists, "its start")
    process.send_signal(signal.SIGTERM)
    assert reprise.finish(process).status == 128 + signal.SIGTERM


@pytest.mark.gpu
@pytest.mark.parametrize("ending", [[], ["reset"]], ids=["exit", "reset"])
def test_a_real_program_is_traced(reprise, ending):
    result = reprise("measure", "--", BUILT / "traced", 20, *ending)
    assert result.status == 0, said(result)
    run = result.runs["port"]
    assert result.report["context"]["gpu"] is not None
    times = times_of(run)
    assert 0.019 < times["kernel"] < times["span"] < run["trace"]["traced_wall_seconds"]
    assert run["trace"]["copy_bytes"] == 2 << 20
    kernel = run["trace"]["kernels"][0]
    assert (kernel["name"], kernel["launches"]) == ("wait_then_add(char*, long long)", 1)
    launch = kernel["launch"]
    assert (launch["grid"], launch["block"]) == ([3, 1, 1], [64, 1, 1])
    assert launch["shared_bytes"] >= 256
    assert launch["registers"] > 0


@pytest.mark.gpu
def test_a_real_port_has_energy_over_its_span(reprise):
    program = shlex.quote(str(BUILT / "traced"))
    result = reprise("run", write_spec(reprise, "echo first 1", f"{program} 800"))
    assert result.status == 0, said(result)
    if result.report["context"]["gpu_energy"]["source"] is None:
        pytest.skip("this card has no energy counter")
    energy = result.runs["port"]["energy"]
    assert 0 < energy["low"] <= energy["joules"] <= energy["high"]
    assert energy["window_seconds"] >= 0.79


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("framework", "script"),
    [
        ("cupy", "import cupy; print(cupy.arange(999).sum())"),
        ("torch", "import torch; print(torch.arange(999, device='cuda').sum())"),
        ("jax", "import jax.numpy as np; print(np.arange(999).sum())"),
    ],
)
def test_a_frameworks_program_is_traced(reprise, framework, script):
    pytest.importorskip(framework)
    result = reprise("measure", "--", sys.executable, "-c", script)
    assert result.status == 0, said(result)
    assert times_of(result.runs["port"])["kernel"] > 0
