"""`submit`, on a real Slurm in a network of its own."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.checkpoints import LONG_SWEEPS, results_of, wait_for_step
from support.programs import REPRISE, load_report, missing_tool
from support.results import save
from support.waiting import wait_for

pytestmark = pytest.mark.workload("anneal")

# A name and a value that a shell would take for commands.
ODD = 'it\'s $(touch ran) `touch ran`; "%a"'
LONG = {"size": 32, "replicas": 1024, "sweeps": 2 * LONG_SWEEPS, "dbeta": 0.01}


@pytest.fixture(scope="module")
def cluster():
    """The words that run a command on its login node."""
    unshare = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--fork", "--kill-child"]
    if os.geteuid() != 0 or subprocess.run([*unshare, "true"], check=False).returncode != 0:
        pytest.skip("a Slurm of our own needs root, and namespaces")
    for tool in ["slurmctld", "slurmd", "sbatch", "munged", "ip"]:
        shutil.which(tool) or missing_tool(tool)
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/log", "w") as log:
        script = Path(__file__).with_name("start_slurm.sh")
        daemons = subprocess.Popen([*unshare, script, folder], stdout=log, stderr=log)
        login = ["nsenter", f"--net=/proc/{daemons.pid}/ns/net", "env", "CUDA_VISIBLE_DEVICES="]
        login.append(f"SLURM_CONF={folder}/slurm.conf")

        def both_idle():
            assert daemons.poll() is None, Path(log.name).read_text()
            started = Path(folder, "node2.log").exists()
            return started and call(login, "sinfo", "-h", "-o", "%D %t").stdout == "2 idle\n"

        try:
            wait_for(both_idle, "two idle nodes")
            yield login
        finally:
            daemons.kill()
            daemons.wait()


def call(login, *words, folder=None):
    command = [*login, *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_a_job_array_survives_a_requeue_and_a_lost_task(reprise, cluster):
    def on_cluster(*words):
        return call(cluster, *words, folder=reprise.folder)

    def wait_for_empty_queue():
        wait_for(lambda: not on_cluster("squeue", "-h").stdout, "an empty queue", 600)

    suite = reprise.write_suite(
        [
            {"workload": "anneal", "case": "requeued", "params": LONG},
            {"workload": "anneal", "case": "cancelled", "params": LONG},
            {"workload": "anneal", "case": ODD, "params": {"size": 4}, "sweep": {"sweeps": [1, 2]}},
        ]
    )
    cases = [suite, "--once", "--impl=reference"]
    cases += [f"--case={name}" for name in ["requeued", "cancelled", ODD]]
    job = reprise.folder / ODD
    submitted = on_cluster(
        *[REPRISE, "submit", *cases, "--shards=3", "--checkpoint-every=0.05", "--folder", ODD],
        *["--sbatch=--time=20", f"--sbatch=--comment={ODD}", "-o", "whole.json"],
    )
    assert submitted.returncode == 0, submitted.stderr
    number = submitted.stdout.split()[1]
    assert f"Comment={ODD}" in on_cluster("scontrol", "show", "job", number).stdout
    assert "still in the queue" in on_cluster(REPRISE, "submit", "--resubmit", ODD).stderr

    for shard, command in enumerate([["scontrol", "requeue"], ["scancel"]]):
        wait_for_step(job / f"checkpoints/{shard}/case-0/reference.checkpoint")
        assert on_cluster(*command, f"{number}_{shard}").returncode == 0
    wait_for_empty_queue()
    assert not (reprise.folder / "whole.json").exists()
    assert "shard 1/3" in (job / "logs/merge.log").read_text()

    again = on_cluster(REPRISE, "submit", "--resubmit", ODD)
    assert "runs the shards 1 of 3" in again.stdout, again.stderr
    wait_for_empty_queue()
    merged = load_report((reprise.folder / "whole.json").read_text())
    assert results_of(merged) == results_of(reprise("run", *cases).report)
    for case in merged["cases"][:2]:
        assert case["runs"][0]["diagnosis"][0].startswith("resumed at step")
    assert not list(reprise.folder.rglob("ran"))


def test_a_dry_run_shows_the_job_and_changes_nothing(reprise):
    result = reprise(
        *["submit", "anneal", "--sweep=size=4,6,8", "--once", "--dry-run", "--at-once=2"],
        *["--sbatch=--gres=gpu:1", "--merge-sbatch=--partition=small"],
    )
    array, merge = [line for line in result.out.splitlines() if line.startswith("sbatch")]
    assert "--gres=gpu:1" in array and "--array=0-2%2" in array
    assert "--partition=small" in merge and "afterany" in merge and "gres" not in merge
    assert (result.status, list(reprise.folder.iterdir())) == (0, [])


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["anneal", "--set=size=5"], 2, "even"),
        (["anneal", "--sbatch=partition"], 2, "no option of sbatch"),
        (["--resubmit=nowhere"], 2, "nowhere"),
        (["anneal"], 3, "sbatch is not on PATH"),
    ],
)
def test_what_cannot_be_submitted_is_named(reprise, words, status, message):
    reprise.environment["PATH"] = str(reprise.folder)
    result = reprise("submit", *words)
    assert (result.status, message in result.err) == (status, True), result.err
    assert not list(reprise.folder.rglob("job.reprise"))


@pytest.mark.parametrize(
    ("words", "asked", "requires_gpu"),
    [
        ([], ["--cpus-per-task=4", "--gres=gpu:1"], True),
        (["--no-gpu"], ["--cpus-per-task=4"], False),
        (
            ["--sbatch=--gres=tmp:9"],
            ["--gres=tmp:9", "--cpus-per-task=4", "--gres=tmp:9,gpu:1"],
            True,
        ),
        (["--impl=reference"], ["--cpus-per-task=4"], False),
        (["--sbatch=--gpus=a100:1", "--sbatch=--cpus-per-gpu=9"], [], True),
    ],
)
def test_a_task_asks_for_cores_and_a_gpu_unless_told_otherwise(reprise, words, asked, requires_gpu):
    out = reprise("submit", "anneal", "--dry-run", *words).out
    array, merge = [line.split() for line in out.splitlines() if line.startswith("sbatch")]
    assert [word for word in array if word.startswith(("--gres", "--cpus-per-task"))] == asked
    assert not any("gpu:1" in word or "per-task" in word for word in merge)
    assert ("--require-gpu" in out) == requires_gpu


@pytest.mark.parametrize("of_release_1", [False, True])
def test_a_job_on_another_cluster_is_looked_for_there(reprise, of_release_1):
    scripts = {
        "sbatch": 'echo "$@" >> submitted; echo "41;far"',
        "squeue": 'case "$*" in *--clusters=*far*) echo "CLUSTER: far"; echo 41;; esac',
    }
    for name, text in scripts.items():
        (reprise.folder / save(reprise, f"bin/{name}", f"#!/bin/sh\n{text}")).chmod(0o755)
    reprise.environment["PATH"] = f"{reprise.folder}/bin:{os.environ['PATH']}"
    options = ["--sbatch=--clusters=near,far", "--merge-sbatch=--time=5"]
    assert reprise("submit", "anneal", *options).status == 0
    _, merge = (reprise.folder / "submitted").read_text().splitlines()
    assert "afterany:41 --clusters=far" in merge
    if of_release_1:
        job = {
            "schema": "reprise.job/1",
            "shards": 2,
            "at_once": None,
            "sbatch": ["--clusters=far"],
        }
        job |= {"merge_sbatch": [], "array_job": "41", "merge_job": "42"}
        save(reprise, "reprise-job/job.reprise", job)
    result = reprise("submit", "--resubmit=reprise-job", "--sbatch=--time=9")
    assert (result.status, "scancel --clusters=far 41" in result.err) == (2, True)
