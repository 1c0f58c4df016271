"""`reproduce`: its verdicts, on recorded reports and on the GPU."""

import json
import shutil

import pytest

from support.programs import ROOT, built_workloads, runs_of
from support.results import FIXTURE, H100, answer, save, slow_down, stored_case

pytestmark = pytest.mark.workload("reduce")


def by_name(verdicts):
    return {f"{claim['workload']}/{claim['name']}": claim for claim in verdicts["claims"]}


def judged(reprise, report):
    status, verdicts = answer(reprise, "reproduce", "--from", save(reprise, "in.json", report))
    return status, {claim["name"]: claim for claim in verdicts["claims"]}


def with_claims(reprise, claims):
    shutil.copytree(
        ROOT / "datasets" / "reduce", reprise.folder / "data" / "reduce", dirs_exist_ok=True
    )
    save(reprise, "data/reduce/claims.json", {"claims": claims})
    reprise.environment["REPRISE_DATASETS"] = str(reprise.folder / "data")


def own_claim(**fields):
    known = json.loads((ROOT / "datasets" / "reduce" / "claims.json").read_text())["claims"][0]
    return known | fields


def test_the_h100_reports_test_every_claim_that_can_be_tested(reprise):
    claims = by_name(answer(reprise, "reproduce", "--from", H100)[1])
    expected = {path.parent.name for path in ROOT.glob("datasets/*/claims.json")}
    expected &= set(built_workloads())
    assert {name.split("/")[0] for name in claims} == expected
    for name, claim in claims.items():
        # That machine's CPU has no energy counter.
        assert (claim["tuned"] is None) == (name == "motif/less-energy")
        if claim["verdict"] == "not testable":
            assert "unknown" in claim["reason"] or claim["published"] is None
        else:
            assert claim["verdict"] in ("holds here", "does not hold here")
        if claim["baseline"] == "reference":
            assert claim["stand_in"]


def test_the_verdict_is_on_the_papers_design_and_tuned_has_its_own_column(reprise):
    report, runs = stored_case("reduce", "paper-normal")
    slow_down(runs["single-pass"], 2)
    claim = judged(reprise, report)[1]["over-warp-shuffle"]
    seconds = {name: run["seconds"]["median"] for name, run in runs.items()}
    assert claim["measured"]["value"] == pytest.approx(
        seconds["warp-shuffle"] / seconds["single-pass"]
    )
    assert claim["tuned"]["value"] == pytest.approx(seconds["warp-shuffle"] / seconds["tuned"])
    assert claim["tuned"]["low"] > claim["published"]
    assert claim["verdict"] == "does not hold here"


def test_the_table_shows_the_like_for_like_ratio_beside_the_flattering_one(reprise):
    result = reprise("reproduce", "reduce", "--from", H100)
    row = next(line for line in result.out.splitlines() if "reduce/over-cub " in line).split()
    published, *_, like_for_like, _ = row[5:]
    assert (result.status, published) == (1, "2x")
    assert float(like_for_like.removesuffix("x")) < 1.1
    assert "Like for like it is 1.02x in the source" in result.out
    assert "GPU: Tesla V100 there, NVIDIA H100 80GB HBM3 here" in result.out


@pytest.mark.parametrize(
    ("gpu", "same_model"),
    [
        ("Tesla V100-SXM2-16GB", True),
        ("NVIDIA V100-PCIE-32GB", True),
        ("Tesla V100S-PCIE-32GB", False),
        ("Quadro GV100", False),
        ("Tesla V100 MIG 1g.5gb", False),
    ],
)
def test_only_the_papers_own_gpu_reproduces(reprise, gpu, same_model):
    report, _ = stored_case("reduce", "paper-normal")
    report["context"]["gpu"]["name"] = gpu
    claims = judged(reprise, report)[1]
    assert [claims[name]["verdict"] for name in ("over-warp-shuffle", "over-cub")] == (
        ["reproduced", "not reproduced"] if same_model else ["holds here", "does not hold here"]
    )


def test_a_claim_holds_when_the_interval_reaches_it(reprise):
    report, _ = stored_case("reduce", "paper-normal")
    measured = judged(reprise, report)[1]["over-warp-shuffle"]["measured"]
    value, high = measured["value"], measured["high"]
    for figure, expected in ((value, (0, False)), (high, (0, True)), (high * 1.0001, (1, False))):
        with_claims(reprise, [own_claim(figure=figure)])
        status, claims = judged(reprise, report)
        assert (status, claims["over-warp-shuffle"]["marginal"]) == expected


@pytest.mark.workload("cluster")
def test_a_ratio_over_one_core_has_that_over_all_cores_beside_it(reprise):
    result = reprise("reproduce", "cluster", "--from", H100)
    row = next(line for line in result.out.splitlines() if "cluster/potts-over-one-core " in line)
    assert "x all cores" in row


def test_a_copy_counts_once_and_another_cpu_is_not_pooled(reprise):
    report, _ = stored_case("reduce", "paper-normal")
    alone = judged(reprise, report)[1]
    copies = ["--from", "in.json", "--from", save(reprise, "copy.json", report)]
    assert answer(reprise, "reproduce", *copies)[1]["claims"] == list(alone.values())
    report["context"]["cpu"] = "another"
    save(reprise, "copy.json", report)
    result = reprise("reproduce", *copies)
    assert result.status == 2
    assert "another CPU" in result.err


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda case: runs_of(case)["single-pass"].update(status="fail"), "did not pass (fail)"),
        (
            lambda case: runs_of(case)["warp-shuffle"].update(status="skipped"),
            "warp-shuffle did not",
        ),
        (lambda case: runs_of(case)["single-pass"]["checks"][0].update(passed=False), "a check"),
        (lambda case: runs_of(case)["single-pass"].update(seconds=None), "was not measured"),
        (lambda case: case["runs"].remove(runs_of(case)["warp-shuffle"]), "was not run"),
        (lambda case: case["params"].update(n=10), "no case was run with"),
    ],
)
def test_a_wrong_missing_or_other_run_tests_nothing(reprise, change, reason):
    report, _ = stored_case("reduce", "paper-normal")
    change(report["cases"][0])
    claim = judged(reprise, report)[1]["over-warp-shuffle"]
    assert (claim["verdict"], claim["measured"]) == ("not testable", None)
    assert reason in claim["reason"]


@pytest.mark.parametrize("field", ["figure", "baseline", "variant"])
def test_what_the_source_leaves_unknown_is_not_testable(reprise, field):
    with_claims(reprise, [own_claim(**{field: None}, shown_against="cub")])
    status, claims = judged(reprise, stored_case("reduce", "paper-normal")[0])
    assert (status, claims["over-warp-shuffle"]["verdict"]) == (4, "not testable")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"figure": "fast"}, "figure"),
        ({"variant": "single-pas"}, "did you mean 'single-pass'"),
        ({"case": "paper-nromal"}, "did you mean 'paper-normal'"),
        ({"like_for_like": "absent"}, "unknown claim"),
        ({"source": None}, '"source" is missing'),
        ({"hardwar": "V100"}, "did you mean 'hardware'"),
    ],
)
def test_a_bad_claim_is_named(reprise, fields, cause):
    with_claims(reprise, [own_claim(**fields)])
    result = reprise("reproduce", "--from", FIXTURE)
    assert result.status == 2
    assert "claims.json, claim" in result.err
    assert cause in result.err


def test_without_a_gpu_nothing_runs_and_an_older_report_stays(reprise):
    save(reprise, "reprise-report.json", "kept")
    result = reprise("reproduce", "--no-energy")
    assert result.status == 4
    assert "Not testable: no GPU" in result.out
    assert "no claim was tested" in result.out
    assert (reprise.folder / "reprise-report.json").read_text() == "kept"
    assert reprise("reproduce", "--require-gpu").status == 3


def test_bad_usage(reprise):
    assert "did you mean 'reduce'" in reprise("reproduce", "reduse").err
    assert reprise("reproduce", "--from", FIXTURE, "--repeat=2").status == 2


@pytest.mark.gpu
def test_it_runs_what_a_claim_needs_and_its_report_gives_the_same_verdict(reprise):
    with_claims(
        reprise,
        [
            own_claim(case="f16-2p22", figure=1e-3),
            own_claim(name="b", case="f16-2p22", baseline="cub", figure=1e3),
        ],
    )
    status, live = answer(
        reprise, "reproduce", "reduce", "--no-energy", "--repeat=2", "-o", "live.json"
    )
    cases = json.loads((reprise.folder / "live.json").read_text())["cases"]
    needed = {"reference", "tuned", "single-pass", "warp-shuffle", "cub"}
    assert [set(runs_of(case)) for case in cases] == [needed, needed]
    assert ["not" in claim["verdict"] for claim in live["claims"]] == [False, True]
    assert answer(reprise, "reproduce", "--from", "live.json") == (status, live)
