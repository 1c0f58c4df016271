"""How a study is shown. One real run gives the report, and the tests set its times."""

import copy
import hashlib
import json
import shlex
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from support.programs import REPRISE, Program, output_of, runs_of
from support.results import save

WRITE = "sh -c 'echo $1 > $0' {outputs}/u.txt "
STUDY = {
    "name": "heat",  # One of our workloads has that name too.
    "build": "echo built",
    "sizes": {"n": [4, 8, 16]},
    "reference": WRITE + "1",
    "implementations": {
        "paper": WRITE + "1.0",
        "euler": {"command": WRITE + "{u}", "sweep": {"u": [1.01, 1.000001]}},
    },
    "outputs": {"u": {"shape": [1], "format": "text"}},
}
FASTER = {"name": "faster", "figure": 100, "variant": "paper", "scope": "kernel"}
SPEC = "--spec=study.json"


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    program = Program(REPRISE, tmp_path_factory.mktemp("study"), with_gpu=False)
    save(program, "study.json", STUDY)
    result = program("run", "--suite=study.json", "--repeat=1")
    assert result.status == 0, result.out + result.err
    return result.report


def set_times(run, wall, **scopes):
    def timing(seconds):
        ends = {"median": seconds, "low": 0.99 * seconds, "high": 1.01 * seconds, "cpu": seconds}
        return run["seconds"] | ends

    run |= {"seconds": timing(wall), "scopes": {key: timing(s) for key, s in scopes.items()}}


@pytest.fixture
def report(measured):
    """At n=16 the paper gains 4x in wall time, 40x over its span and 160x in its kernels."""
    report = copy.deepcopy(measured)
    for case in report["cases"]:
        part, runs = case["params"]["n"] / 16, runs_of(case)
        set_times(runs["reference"], 2, printed=1.6 * part**2)
        set_times(runs["paper"], 0.5, span=0.04, kernel=0.01 * part, copy=0.02)
        set_times(runs["euler[u=1.01]"], 1, printed=0.001 * part)
        set_times(runs["euler[u=1.000001]"], 1, printed=0.1 * part)
        kernels = [
            {"name": "copy to the host", "launches": 1, "seconds": 0.02, "share": 2 / 3},
            {"name": "void step<float>(int)", "launches": 50, "seconds": 0.01, "share": 1 / 3},
        ]
        trace = {"busy_seconds": 0.03, "wall_seconds": 0.5, "kernels": kernels}
        runs["paper"] |= {"processor": "gpu", "trace": trace}
    return report


def judging(reprise, reports, *claims, **more):
    save(reprise, "study.json", STUDY | {"claims": list(claims)} | more)
    files = [save(reprise, f"{name}.json", one) for name, one in zip("ab", reports, strict=False)]
    return ["reproduce", SPEC, *(f"--from={file}" for file in files)]


def words(text):
    return " ".join(text.split())


def test_a_verdict_has_its_scope_the_others_and_what_it_leaves_out(reprise, report):
    command = judging(reprise, [report], FASTER)
    result = reprise(*command)
    assert result.status == 0, result.out + result.err
    text = words(result.out)
    assert "faster holds here kernel at least 100x 160x (157-163)" in text
    assert "claim judged at wall span kernel faster kernel 4.00x 40.0x 160x" in text
    for form in ("text", "markdown", "html", "json", "junit"):
        shown = words(reprise(*command, f"--format={form}").out).split("</style>")[-1]
        assert "Copies: paper spends 20.0 ms on them" in shown
        assert [w for w in ("tuned", "peaks", "says little", " our ") if w in shown] == []
    (verdict,) = json.loads(reprise(*command, "--format=json").out)["claims"]
    figures = {scope: figure["value"] for scope, figure in verdict["by_scope"].items()}
    assert figures == pytest.approx({"wall": 4, "span": 40, "kernel": 160})
    assert (verdict["scope"], verdict["scaled"], verdict["outputs_checked"]) == ("kernel", None, 1)


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ({"quantity": "exponent", "figure": 1.5}, "at most n^1.5 n^1.00 (0.99 to 1.01)"),
        ({"quantity": "speedup_growth", "figure": 1.5}, "1.5x per doubling 2.00x (1.96-2.04)"),
        ({"quantity": "speedup_growth", "kind": "faster_than", "figure": None}, "scales better"),
        ({"variant": "euler", "error": 1e-4}, "kernel, at error 0.0001 at least 100x 160x"),
        ({"hardware": "Tesla V100"}, "The verdict says little: there is no GPU"),
    ],
)
def test_each_quantity_has_its_words(reprise, report, claim, shown):
    claim = {key: value for key, value in (FASTER | claim).items() if value is not None}
    result = reprise(*judging(reprise, [report], claim))
    assert (result.status, shown in words(result.out)) == (0, True), result.out + result.err


def test_long_names_keep_to_the_width_of_a_terminal(reprise, report):
    result = reprise(*judging(reprise, [report], FASTER | {"name": "long" * 15}))
    assert "verdict: holds here" in words(result.out)
    assert max(map(len, result.out.splitlines())) <= 100


def test_a_wrong_program_is_diagnosed_and_fails_the_junit_file(reprise):
    programs = {"paper": WRITE + "1.5"}
    claims = [{"name": "faster", "figure": 1}]
    save(reprise, "study.json", STUDY | {"implementations": programs, "claims": claims})
    result = reprise("reproduce", SPEC, "--repeat=1")
    assert result.status == 1
    assert "paper fail n=4, n=8, n=16" in words(result.out)
    assert (result.out + result.err).count("is 1.5, expected 1") == 2  # And why it is untestable.
    assert "Wrong or failed: paper." in result.out
    assert len(result.out.splitlines()) < 35
    again = next(line for line in result.out.splitlines() if " run --suite" in line)
    junit = reprise("reproduce", SPEC, "--from=reprise-report.json", "--format=junit").out
    assert ElementTree.fromstring(junit).get("failures") == "3"
    assert reprise(*shlex.split(again)[1:], "--once").status == 1


def test_no_outputs_is_said_beside_the_verdict_in_every_format(reprise):
    programs = {"slow": "sleep 0.01", "fast": "true"}
    claims = [{"name": "c", "figure": 1e-3}]
    save(reprise, "study.json", {"name": "bare", "implementations": programs, "claims": claims})
    assert reprise("reproduce", SPEC, "--repeat=1").status == 4
    command = ["reproduce", SPEC, "--from=reprise-report.json"]
    for form in ("text", "markdown", "html", "junit"):
        result = reprise(*command, f"--format={form}")
        assert (result.status, "holds here; no output was checked" in result.out) == (4, True)
        assert "nconclusive: no output was checked" in result.out
    assert ElementTree.fromstring(result.out).find(".//testcase[@name='c']/skipped") is not None
    verdicts = json.loads(reprise(*command, "--format=json").out)
    assert verdicts["claims"][0]["outputs_checked"] is False
    assert "no output was checked" in verdicts["machines"][0]["inconclusive"][0]


def test_a_study_with_no_claims_shows_its_times_and_is_no_pass(reprise, report):
    result = reprise(*judging(reprise, [report]))
    assert (result.status, result.out.count("Times at n=")) == (4, 3)
    assert "paper pass 500 ms 40.0 ms 10.0 ms - 20.0 ms 4.00x" in words(result.out)
    assert "Inconclusive: the study makes no claim." in result.out


def test_the_wall_speedup_of_a_library_has_its_copies_in_it(reprise, report):
    runs = runs_of(report["cases"][-1])
    for name in ("reference", "paper"):
        del runs[name]["observables"]["wall_seconds"]
    runs["paper"] |= {"end_to_end_seconds": 1.6, "scopes": {}}
    text = words(reprise(*judging(reprise, [report])).out)
    assert "paper pass 1.60 s 500 ms 500 ms - 1.25x" in text


def test_a_report_of_other_commands_is_no_pass(reprise, report):
    programs = STUDY["implementations"] | {"paper": WRITE + "1.00"}
    result = reprise(*judging(reprise, [report], FASTER, implementations=programs))
    assert (result.status, "another command than the report for paper" in result.out) == (4, True)


def test_a_report_that_lacks_an_output_of_the_study_is_no_pass(reprise, report):
    outputs = STUDY["outputs"] | {"v": {"shape": [1]}}
    result = reprise(*judging(reprise, [report], FASTER, outputs=outputs))
    assert (result.status, "the report has no check of v" in result.out) == (4, True)


def test_the_page_is_written_beside_the_report_and_over_nothing_else(reprise):
    study = {"name": "bare", "implementations": {"a": "true", "b": "true"}}
    save(reprise, "study.json", study)
    page, command = reprise.folder / "out.html", ["reproduce", SPEC, "--repeat=1", "-o", "out.json"]
    assert "Page: out.html" in reprise(*command).out
    first = page.read_text()
    assert first == reprise("reproduce", SPEC, "--from=out.json", "--format=html").out.replace(
        json.loads((reprise.folder / "out.json").read_text())["context"]["date"],
        first.split("written on ")[1].split()[2].rstrip("."),
    )
    save(reprise, "study.json", study | {"name": "renamed"})
    reprise(*command)
    assert "renamed" in page.read_text()

    page.write_text("<!DOCTYPE html><title>mine</title>")
    result = reprise(*command)
    assert (result.status, page.read_text()) == (4, "<!DOCTYPE html><title>mine</title>")
    assert "'out.html' is a file of another kind" in result.out
    for output in ("-", "/dev/null"):
        assert "Page" not in (result := reprise(*command[:-1], output)).out + result.err


@pytest.mark.parametrize("width", [1280, 1060, 360])
def test_the_page_has_what_an_evaluator_needs(reprise, show, report, width):
    accurate = FASTER | {"name": "accurate", "variant": "euler", "error": 1e-4}
    page = show(*judging(reprise, [report], FASTER, accurate), width=width)
    assert page.locator("h2").all_inner_texts() == (
        ["Verdicts", "Scopes", "Charts", "Times", "Kernels", "Checks", "What ran", "Repeat it"]
    )
    assert page.locator("svg").last.locator("polyline").count() == 1  # Time against error.
    assert page.locator("svg .rule").count() == 1
    assert page.locator("#s0 [role=listitem] .measured.good").count() == 2
    text = words(page.locator("main").inner_text())
    hashing, again = page.locator("pre").all_inner_texts()
    digest = output_of("sh", "-c", hashing.replace("FILE", '"$0"'), reprise.folder / "study.json")[
        :64
    ]
    code = runs_of(report["cases"][0])["paper"]["code"]
    facts = [digest, *code["files"].values(), code["command"], "echo built", "33.3%"]
    facts += ["void step<float>(int)", report["context"]["cpu"], report["context"]["compiler"]]
    assert [fact for fact in facts if words(fact) not in text] == []
    assert again == "reprise reproduce --spec=study.json --repeat=1"


@pytest.fixture
def elsewhere(report):
    other = copy.deepcopy(report)
    other["context"]["cpu"] = "Another CPU"
    for case in other["cases"]:
        set_times(runs_of(case)["reference"], 1, printed=0.4)
    return other


def test_two_machines_stand_side_by_side(reprise, report, elsewhere):
    command = judging(reprise, [report, elsewhere], FASTER)
    result = reprise(*command)
    assert result.status == 1, result.out + result.err
    assert "faster at least 100x holds here: 160x does not hold here: 40.0x" in words(result.out)
    assert "faster kernel * 160x (157-163) 40.0x (39.2-40.8)" in words(result.out)
    assert "All ran the same programs, sizes and inputs." in result.out
    verdicts = json.loads(reprise(*command, "--format=json").out)
    assert [m["reports"] for m in verdicts["machines"]] == [["a.json"], ["b.json"]]
    assert [(c["machine"], c["verdict"]) for c in verdicts["claims"]] == [
        ("machine 1", "holds here"),
        ("machine 2", "does not hold here"),
    ]
    junit = ElementTree.fromstring(reprise(*command, "--format=junit").out)
    assert junit.find(".//failure/..").get("classname") == "claims.heat on machine 2"


def test_what_differs_between_machines_is_named(reprise, report, elsewhere):
    del elsewhere["cases"][0]
    elsewhere["cases"][0]["input_hash"] = "1" * 64
    for case in elsewhere["cases"]:
        runs_of(case)["paper"]["code"]["files"] = {"/other/sh": "0" * 64}
        runs_of(case)["reference"]["code"]["command"] += " --fast"
    text = words(reprise(*judging(reprise, [report, elsewhere], FASTER)).out)
    assert "Sizes that machine 1 ran and machine 2 did not: n=4." in text
    assert "Inputs differ between machine 1 and machine 2: n=8." in text
    assert "Commands differ between machine 1 and machine 2: reference." in text
    assert "as they may if each built its own: paper." in text


def test_a_report_has_the_hash_of_the_file_that_was_run(reprise, report):
    save(reprise, "study.json", STUDY)
    inner = hashlib.sha256((reprise.folder / "study.json").read_bytes()).hexdigest()
    digest = hashlib.sha256(inner.encode()).hexdigest()
    assert {case["spec_hash"] for case in report["cases"]} == {digest}
    save(reprise, "a.json", report)
    for command in (["render", "a.json"], ["reproduce", SPEC, "--from=a.json"]):
        page = reprise(*command, "--format=html").out
        assert (digest in page, "as it was run" in page, "version of" in page) == (
            True,
            True,
            False,
        )

    command = judging(reprise, [report], FASTER)
    edited = reprise(*command)
    assert edited.status == 0
    assert f"another version of the study's file, with the hash {digest[:12]}" in words(edited.out)
    page = reprise(*command, "--format=html").out
    assert digest in page
    assert "as it was judged" in page


def test_reports_of_two_study_files_are_told_apart(reprise, report):
    other = copy.deepcopy(report)
    for case in other["cases"]:
        case["spec_hash"] = "1" * 64
    command = judging(reprise, [report, other], FASTER)
    for shown in (command, ["render", "a.json", "b.json"]):
        assert "The study's file differs between machine 1 and machine 2" in words(
            reprise(*shown).out
        )
    assert "different files of a study" in words(reprise("compare", "a.json", "b.json").out)
    assert "different files" not in words(reprise("compare", "a.json", "a.json").out)


@pytest.mark.parametrize(("change", "machines"), [({"date": "later"}, 1), ({"host_name": "b"}, 2)])
def test_only_the_runs_of_one_host_are_pooled(reprise, report, change, machines):
    again = report | {"context": report["context"] | change}
    result = reprise(*judging(reprise, [report, again], FASTER), "--format=json")
    assert (result.status, len(json.loads(result.out)["machines"])) == (0, machines)


def test_render_shows_the_times_and_none_of_our_claims(reprise, report, elsewhere):
    judging(reprise, [report, elsewhere])
    alone, both = reprise("render", "a.json"), reprise("render", "a.json", "b.json")
    assert (alone.status, both.status) == (0, 0)
    assert "Times at n=16" in alone.out
    assert "verdict" not in alone.out.lower()
    assert "n=16 reference 2.00 s 1.00 s" in words(both.out)
    assert reprise("render", "a.json", "b.json", "--format=csv").status == 2
    assert "--spec" in reprise("reproduce", "--from=a.json").err


def test_compare_points_to_the_verdicts_of_two_machines(reprise, report, elsewhere):
    judging(reprise, [report, elsewhere])
    assert "reproduce --spec" in words(reprise("compare", "a.json", "b.json").out)
    assert "reproduce --spec" not in words(reprise("compare", "a.json", "a.json").out)


@pytest.mark.parametrize("machines", [1, 2])
def test_users_text_stays_text(reprise, show, report, hostile_name, machines):
    text = hostile_name.replace("\x00", "") + " ``` </code></pre>"
    report["context"] |= dict.fromkeys(("command", "commit", "cpu", "date", "host_name"), text)
    for case in report["cases"]:
        runs = runs_of(case)
        runs["paper"]["code"] |= {"command": text, "files": {text: text}, "precision": text}
        runs["paper"]["trace"]["kernels"][0]["name"] = runs["paper"]["checks"][0]["name"] = text
        runs["euler[u=1.01]"] |= {"status": "fail", "reason": text, "diagnosis": [text]}
        case["repeat"] = text
    other = report | {"context": report["context"] | {"cores": 999}}
    claim = FASTER | dict.fromkeys(("statement", "source", "reading", "size"), text)
    command = judging(reprise, [report, other][:machines], claim, build=text)

    page = show(*command)
    assert page.locator("script, img, main a").count() == 0
    assert "<script>alert(1)</script>" in page.locator("pre").first.inner_text()
    markdown = reprise(*command, "--format=markdown").out
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    assert "alert(1)" in html
    assert [tag for tag in ("<script", "<img", "<a ", "<em>", "<s>") if tag in html] == []
    assert "\x1b" not in reprise(*command).out
    ElementTree.fromstring(reprise(*command, "--format=junit").out)


def test_the_command_that_repeats_it_is_quoted(reprise, show, report):
    report["context"]["command"] += " --time-limit 2000 -o a.json"
    *_, source = judging(reprise, [report], FASTER)
    name = "it's $(a) study.json"
    (reprise.folder / "study.json").rename(reprise.folder / name)
    command = show("reproduce", f"--spec={name}", source).locator("pre").last.inner_text()
    assert shlex.split(command)[2:] == [f"--spec={name}", "--repeat=1", "--time-limit=2000"]
