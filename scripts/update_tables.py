"""Rewrites the tables in the README and the docs that come from results/h100.

Each stands between a marker and `<!-- end -->`:

    <!-- claims -->                   every claim, with its verdict
    <!-- ratios -->                   every case, with its ratios, energy and error
    <!-- results: CASE... -->         the README's headlines
    <!-- figures: WORKLOAD COLUMN... -->
        A table of the page's own, whose rows start with `CASE`. Each COLUMN after that one is
        IMPL:FIELD, or a dot for text that stays. FIELD is one of FIELDS, or an observable.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "results" / "h100"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REGION = re.compile(r"^(<!-- (\w+):?(.*?) -->\n)(.*?)(<!-- end -->)", re.DOTALL | re.MULTILINE)
PREFIXES = {-6: "u", -3: "m", 0: "", 3: "k", 6: "M", 9: "G", 12: "T"}

Run = dict[str, str]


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


def over_peer(run: Run) -> str:
    peer = run["over_peer_baseline"]
    return f"{ratio(run, 'over_peer')} `{peer}`" if peer else "-"


FIELDS: dict[str, Callable[[Run], str]] = {
    "time": lambda run: quantity(run["seconds"], "s"),
    "rate": lambda run: number(run["throughput"]),
    "energy": lambda run: quantity(run["joules"], "J"),
    "memory": lambda run: quantity(run["peak_memory_bytes"], "B"),
    "ceiling": lambda run: f"{float(run['ceiling_share']):.1%}" if run["ceiling_share"] else "-",
}


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def read_cases(program: Path) -> dict[str, dict[str, Run]]:
    """By `workload/case` and implementation, with the observables."""
    cases: dict[str, dict[str, Run]] = {}
    for run in csv.DictReader(output_of(program, "render", RESULTS, "--format", "csv")):
        cases.setdefault(f"{run['workload']}/{run['case']}", {})[run["impl"]] = run
    for report in RESULTS.glob("*.json"):
        for case in json.loads(report.read_text())["cases"]:
            for found in case["runs"]:
                run = cases[f"{case['workload']}/{case['case']}"][found["impl"]]
                for name, observable in found["observables"].items():
                    run.setdefault(name, str(observable["value"]))
    return cases


def ours(runs: dict[str, Run]) -> Run:
    """`tuned`, or where it does not apply, the first of our GPU versions that does."""
    return next(run for run in runs.values() if run["role"] == "gpu" and run["status"] != "skipped")


def headline_table(cases: dict[str, dict[str, Run]], names: list[str]) -> list[str]:
    lines = [
        "| Case | Rate | Over one core | Over all cores | Over the best peer |",
        "|---|--:|--:|--:|---|",
    ]
    for name in names:
        run = ours(cases[name])
        link = f"[{name}](docs/workloads/{run['workload']}.md#results)"
        rate = f"{quantity(run['throughput'], '').strip()} {run['throughput_unit']}"
        over_cpu = ratio(run, "over_reference"), ratio(run, "over_all_cores")
        lines.append(row(link, rate, *over_cpu, over_peer(run)))
    return lines


def ratio_tables(cases: dict[str, dict[str, Run]]) -> list[str]:
    lines: list[str] = []
    for name, runs in cases.items():
        run = ours(runs)
        heading = f"### [{run['workload']}](workloads/{run['workload']}.md#results)"
        if heading not in lines:
            columns = "Over one core", "Over all cores", "Over the best peer", "Of the ceiling"
            header = row("Case", *columns, "Energy", "Check", "Error", "Limit")
            lines += ["", heading, "", header, "|---|--:|--:|---|--:|--:|---|--:|--:|"]
        label = f"`{name.partition('/')[2]}`"
        label += "" if run["impl"] == "tuned" else f", by `{run['impl']}`"
        label += "" if run["status"] == "pass" else f": **{run['status']}**"
        over_cpu = ratio(run, "over_reference"), ratio(run, "over_all_cores")
        costs = FIELDS["ceiling"](run), FIELDS["energy"](run)
        check = run["check"] or "-", number(run["error"], 2), number(run["limit"], 2)
        lines.append(row(label, *over_cpu, over_peer(run), *costs, *check))
    return [*lines, ""]


def figure(runs: dict[str, Run], column: str) -> str:
    impl, field = column.split(":")
    run = ours(runs) if impl == "ours" else runs.get(impl)
    if run is None or not run["seconds"]:
        return ""
    text = FIELDS[field](run) if field in FIELDS else number(run.get(field, ""), 2)
    text = "~" + text if run["extrapolated_by"] and field in FIELDS else text
    return text if run["status"] == "pass" else f"({text})"


def own_table(cases: dict[str, dict[str, Run]], words: list[str], table: str) -> list[str]:
    workload, *columns = words
    header, rule, *rows = table.splitlines()
    lines = [header, rule]
    for line in rows:
        label, *cells = (cell.strip() for cell in line.split("|")[1:-1])
        runs = cases[f"{workload}/{label.split('`')[1]}"]
        pairs = zip(cells, columns, strict=True)
        lines.append(row(label, *(old if new == "." else figure(runs, new) for old, new in pairs)))
    return lines


def claims_table(program: Path) -> list[str]:
    lines = output_of(program, "reproduce", "--from", RESULTS, "--format", "markdown")
    return [line for line in lines if line.startswith("|")]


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

    def fill(region: re.Match[str]) -> str:
        start, kind, words, table, end = region.groups()
        makers: dict[str, Callable[[], list[str]]] = {
            "claims": lambda: claims_table(arguments.program),
            "ratios": lambda: ratio_tables(cases),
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
