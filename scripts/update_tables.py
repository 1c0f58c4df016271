"""Rewrites the tables in the README and the docs that come from the reports in results/.

Each stands between a marker and `<!-- end -->`:

    <!-- claims -->                   every claim, with its verdict
    <!-- study: NAME -->              the same for that study of examples/studies
    <!-- ratios -->                   every case, with its ratios, energy, coverage and error
    <!-- apart -->                    the programs that were timed apart
    <!-- coverage -->                 how many cases were compared in each way
    <!-- corruptions -->              how many of each kind were caught, and which were not
    <!-- results: CASE... -->         the README's headlines
    <!-- figures: WORKLOAD COLUMN... -->
        A table of the page's own, whose rows start with `CASE`. Each COLUMN after that one is
        IMPL:FIELD, or a dot for text that stays. FIELD is one of FIELDS, or an observable.
"""

import argparse
import csv
import itertools
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "results" / "h100"
STUDIES = ROOT / "results" / "studies"
CORRUPTED = ROOT / "results" / "h100-apart" / "corruptions.json"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REGION = re.compile(
    r"^(<!-- (\w+)(?![\w.]):?(.*?) -->\n)(.*?)(<!-- end -->)", re.DOTALL | re.MULTILINE
)
PREFIXES = {-9: "n", -6: "u", -3: "m", 0: "", 3: "k", 6: "M", 9: "G", 12: "T"}

WHOLE, WITNESSED, PART = "Whole, with the reference", "Whole, with a witness", "In part"

Run = dict[str, str]
Cases = dict[str, dict[str, Run]]


def output_of(*command: str | Path) -> list[str]:
    # `reproduce` exits with 1 when a claim does not hold.
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.returncode)
    return done.stdout.splitlines()


def quantity(text: str, unit: str) -> str:
    if not text:
        return "-"
    exponent = int(f"{float(text):.2e}".split("e")[1]) // 3 * 3
    return f"{float(text) / 10**exponent:#.3g}".rstrip(".") + f" {PREFIXES[exponent]}{unit}"


def number(text: str, digits: int = 3) -> str:
    if not text:
        return "-"
    if float(text) == 0:
        return "0"
    form = f".{digits - 1}e" if abs(float(text)) < 1e-3 else f"#.{digits}g"
    return re.sub(r"e\+?(-?)0?", r"e\1", format(float(text), form)).rstrip(".")


def ratio(run: Run, name: str) -> str:
    if not run[name]:
        return "-"
    value = float(run[name])
    digits = f"{value:.0f}" if value >= 100 else number(run[name])
    text = f"{'~' if run[name + '_extrapolated'] == 'true' else ''}{digits}x"
    return f"**{text}**" if value < 1 else text


def both_ratios(run: Run, name: str) -> str:
    return f"{ratio(run, name)} / {ratio(run, 'end_to_end_' + name)}" if run[name] else "-"


def baseline(run: Run, name: str) -> str:
    impl, timed = run[name + "_baseline"], run[name + "_timed"]
    if timed == "apart":
        return f"{impl}, timed apart"
    return f"`{impl}` {timed}".strip() if impl else "-"


def best_peer(run: Run) -> str:
    resident, end_to_end = baseline(run, "over_peer"), baseline(run, "end_to_end_over_peer")
    text = resident if end_to_end in (resident, "-") else f"{resident} / {end_to_end}"
    if run["over_timed_apart"] and run["over_peer_timed"] != "apart":
        text += f" ({ratio(run, 'over_timed_apart')} over {baseline(run, 'over_timed_apart')})"
    return text


def has_copies(run: Run) -> bool:
    return run["processor"] == "gpu" and bool(run["end_to_end_seconds"])


def times(run: Run) -> str:
    text = quantity(run["seconds"], "s")
    return f"{text} / {quantity(run['end_to_end_seconds'], 's')}" if has_copies(run) else text


def rates(run: Run) -> str:
    text = number(run["throughput"])
    if not has_copies(run) or not run["throughput"]:
        return text
    work = float(run["throughput"]) * float(run["seconds"])
    return f"{text} / {number(str(work / float(run['end_to_end_seconds'])))}"


def heavy_setup(run: Run) -> str:
    is_heavy = run["seconds"] and float(run["setup_seconds"] or 0) > float(run["seconds"])
    return quantity(run["setup_seconds"], "s") if is_heavy else ""


def coverage_class(run: Run) -> str:
    if not run["units_count"]:
        return WHOLE if run["checked"] == "the whole case" else PART
    if int(run["units_with_reference"]) >= int(run["units_count"]):
        return WHOLE
    return WITNESSED if run["witness"] else PART


def percent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):.10f}".rstrip("0").rstrip(".") + "%"


def compared(run: Run) -> str:
    if coverage_class(run) == WHOLE:
        return "all with the reference"
    if not run["units_count"]:
        return run["checked"].split(",")[0]
    count, sample = int(run["units_count"]), int(run["units_with_reference"])
    part = f"{sample:,} of {count:,} {run['units']} ({percent(sample / count)}) with the reference"
    return f"all with `{run['witness']}`; {part}" if run["witness"] else part


def catches(run: Run) -> str:
    if not run["catches"]:
        return "-"
    share, count = float(run["catches"]), int(run["units_count"])
    if round(share * count) > 1:
        return percent(share)
    return f"1 in {count:,}" if count > 1 else "any"


FIELDS: dict[str, Callable[[Run], str]] = {
    "time": times,
    "rate": rates,
    "energy": lambda run: quantity(run["joules"], "J"),
    "memory": lambda run: quantity(run["peak_memory_bytes"], "B"),
    "ceiling": lambda run: f"{float(run['ceiling_share']):.1%}" if run["ceiling_share"] else "-",
}

# Each column has its heading, its alignment and its cell.
Columns = list[tuple[str, str, Callable[[Run], str]]]
SPEED: Columns = [
    ("Over the best peer", "--:", lambda run: both_ratios(run, "over_peer")),
    ("That peer", "---", best_peer),
    ("Over all cores", "--:", lambda run: both_ratios(run, "over_all_cores")),
    ("That code", "---", lambda run: baseline(run, "over_all_cores")),
    ("Time", "--:", times),
    ("Set-up", "--:", heavy_setup),
]
ONE_CORE: Columns = [("Over one core", "--:", lambda run: ratio(run, "over_reference"))]
EVIDENCE: Columns = [
    ("Of the ceiling", "--:", FIELDS["ceiling"]),
    ("Energy", "--:", FIELDS["energy"]),
    ("Compared", "---", compared),
    ("Catches", "--:", catches),
    ("Check", "---", lambda run: run["check"] or "-"),
    ("Error", "--:", lambda run: number(run["error"], 2)),
    ("Limit", "--:", lambda run: number(run["limit"], 2)),
]


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def table_of(columns: Columns, runs: dict[str, Run]) -> list[str]:
    """`runs` has each row's run under its label."""
    headings, alignments, cells = zip(*columns, strict=True)
    rows = (row(label, *(cell(run) for cell in cells)) for label, run in runs.items())
    return [row("Case", *headings), f"|---|{'|'.join(alignments)}|", *rows]


def stored_cases(reports: Iterable[Path]) -> list[dict[str, Any]]:
    return [case for report in sorted(reports) for case in json.loads(report.read_text())["cases"]]


def read_cases(program: Path) -> Cases:
    """By `workload/case` and implementation, with the observables."""
    cases: Cases = {}
    for run in csv.DictReader(output_of(program, "render", RESULTS, "--format", "csv")):
        cases.setdefault(f"{run['workload']}/{run['case']}", {})[run["impl"]] = run
    for case in stored_cases(RESULTS.glob("*.json")):
        for found in case["runs"]:
            run = cases[f"{case['workload']}/{case['case']}"][found["impl"]]
            for name, observable in found["observables"].items():
                run.setdefault(name, str(observable["value"]))
    return cases


def ours(runs: dict[str, Run]) -> Run:
    """`tuned`, or where it does not apply, the first of our GPU versions that does."""
    return next(run for run in runs.values() if run["role"] == "gpu" and run["status"] != "skipped")


def losses(cases: Cases, name: str) -> str:
    counts = []
    for column in (name, "end_to_end_" + name):
        values = [float(run[column]) for run in map(ours, cases.values()) if run[column]]
        counts.append(f"{sum(value < 1 for value in values)} of {len(values)}")
    return "{} cases on resident data, and in {} end to end".format(*counts)


def headline_table(cases: Cases, names: list[str]) -> list[str]:
    link = "[{0}](docs/workloads/{1}.md#results)"
    runs = {link.format(name, name.partition("/")[0]): ours(cases[name]) for name in names}
    return [
        *table_of(SPEED, runs),
        "",
        f"Over the whole `full` suites, we lose to the best peer in {losses(cases, 'over_peer')}.",
        f"We lose to all cores in {losses(cases, 'over_all_cores')}.",
    ]


def ratio_tables(cases: Cases) -> list[str]:
    workloads: dict[str, dict[str, Run]] = defaultdict(dict)
    for run in map(ours, cases.values()):
        label = f"`{run['case']}`"
        label += "" if run["impl"] == "tuned" else f", by `{run['impl']}`"
        label += "" if run["status"] == "pass" else f": **{run['status']}**"
        workloads[run["workload"]][label] = run
    lines: list[str] = []
    for name, runs in workloads.items():
        lines += ["", f"### [{name}](workloads/{name}.md#results)", ""]
        lines += [*table_of(SPEED + ONE_CORE, runs), "", *table_of(EVIDENCE, runs)]
    return [*lines, ""]


def apart_table(cases: Cases) -> list[str]:
    lines = [row("Program", "Our ratio over it", "Scope", "Source", "Timed on"), "|---" * 5 + "|"]
    for path in sorted(ROOT.glob("datasets/*/peers.json")):
        for program in json.loads(path.read_text())["peers"]:
            ratios = [
                f"`{name}` {ratio(run, 'over_timed_apart')}"
                for name, run in zip(cases, map(ours, cases.values()), strict=True)
                if run["over_timed_apart_baseline"] == program["name"]
            ]
            name = f"[{program['name']}](../{path.relative_to(ROOT).as_posix()})"
            facts = (program[key] for key in ("scope", "source", "date"))
            lines.append(row(name, ", ".join(ratios) or "-", *facts))
    return lines


def coverage_table(cases: Cases) -> list[str]:
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in (WHOLE, WITNESSED, PART)}
    for run in map(ours, cases.values()):
        counts[coverage_class(run)][run["workload"]] += 1
    lines = [row("Compared", "Cases", "By workload"), "|---|--:|---|"]
    for kind, by_workload in counts.items():
        listed = ", ".join(f"{name} {count}" for name, count in by_workload.items())
        lines.append(row(kind, str(by_workload.total()), listed))
    return lines


def kind_of(corruption: str) -> str:
    """Its name without that of the output."""
    return corruption.partition(" of ")[0]


def corruptions_table(cases: list[dict[str, Any]]) -> list[str]:
    """A corruption that was tried on a run more than once must have been caught each time."""
    caught: dict[tuple[str, str], bool] = {}
    for case in cases:
        for run in case["runs"]:
            for name, found in run.get("corruptions", {}).items():
                key = f"{case['workload']}/{case['case']}/{run['impl']}", name
                caught[key] = caught.get(key, True) and found
    if not caught:
        return ["No report here was made with `--corrupt`."]
    tried = Counter(kind_of(name) for _, name in caught)
    missed = [key for key, found in caught.items() if not found]
    missed_of_kind = Counter(kind_of(name) for _, name in missed)
    lines = [row("Corruption", "Tried", "Caught"), "|---|--:|--:|"]
    lines += [row(kind, str(n), str(n - missed_of_kind[kind])) for kind, n in tried.items()]
    covered = len({run.rpartition("/")[0] for run, _ in caught})
    lines += [row(f"All, in {covered} cases", str(len(caught)), str(len(caught) - len(missed))), ""]
    if not missed:
        return [*lines, "None was missed."]
    return [*lines, "These were missed:", "", *(f"- **`{run}`**: {name}" for run, name in missed)]


def figure(runs: dict[str, Run], column: str) -> str:
    impl, field = column.split(":")
    run = ours(runs) if impl == "ours" else runs.get(impl)
    if run is None or not run["seconds"]:
        return ""
    text = FIELDS[field](run) if field in FIELDS else number(run.get(field, ""), 2)
    text = "~" + text if run["extrapolated_by"] and field in FIELDS else text
    return text if run["status"] == "pass" else f"({text})"


def own_table(cases: Cases, words: list[str], table: str) -> list[str]:
    workload, *columns = words
    header, rule, *rows = (line for line in table.splitlines() if line.startswith("|"))
    lines = [header, rule]
    for line in rows:
        label, *cells = (cell.strip() for cell in line.split("|")[1:-1])
        runs = cases[f"{workload}/{label.split('`')[1]}"]
        pairs = zip(cells, columns, strict=True)
        lines.append(row(label, *(old if new == "." else figure(runs, new) for old, new in pairs)))
    return [
        *lines,
        "",
        "A pair is for resident data / end to end. "
        f"[The ratios](../results.md#{workload}) show the set-up, where it outweighs the call.",
    ]


def claims_table(program: Path, *sources: str) -> list[str]:
    lines = output_of(program, "reproduce", *sources, "--format", "markdown")
    from_the_table = itertools.dropwhile(lambda line: not line.startswith("| claim"), lines)
    return list(itertools.takewhile(lambda line: line.startswith("|"), from_the_table))


def study_table(program: Path, name: str) -> list[str]:
    study = ROOT / "examples" / "studies" / name / "study.json"
    return claims_table(program, f"--spec={study}", f"--from={STUDIES / name}.json")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if outdated")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "reprise")
    arguments = parser.parse_args()
    built = {line.split()[0] for line in output_of(arguments.program, "list")}
    if lacking := sorted({report.stem for report in RESULTS.glob("*.json")} - built):
        parser.error(f"the build lacks {', '.join(lacking)}, whose claims would be dropped")
    cases = read_cases(arguments.program)
    reports = [*RESULTS.glob("*.json"), *filter(Path.exists, [CORRUPTED])]

    def fill(region: re.Match[str]) -> str:
        start, kind, words, table, end = region.groups()
        makers: dict[str, Callable[[], list[str]]] = {
            "claims": lambda: claims_table(arguments.program, f"--from={RESULTS}"),
            "study": lambda: study_table(arguments.program, words.strip()),
            "ratios": lambda: ratio_tables(cases),
            "apart": lambda: apart_table(cases),
            "coverage": lambda: coverage_table(cases),
            "corruptions": lambda: corruptions_table(stored_cases(reports)),
            "results": lambda: headline_table(cases, words.split()),
            "figures": lambda: own_table(cases, words.split(), table),
        }
        # Two tildes would strike out what is between them.
        return start + re.sub(r"(?<!\\)~", r"\\~", "\n".join(makers[kind]())) + "\n" + end

    texts = {page: REGION.sub(fill, page.read_text()) for page in PAGES}
    outdated = [page for page, text in texts.items() if text != page.read_text()]
    for page in outdated:
        print(f"{page.relative_to(ROOT)} {'is outdated' if arguments.check else 'was rewritten'}")
        if not arguments.check:
            page.write_text(texts[page])
    return 1 if outdated and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
