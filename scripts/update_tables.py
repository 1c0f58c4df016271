"""Rewrites the tables in the README and the docs that come from results/h100.

A table stands between `<!-- results: CASE... -->` or `<!-- claims -->`, and `<!-- end -->`.
"""

import argparse
import csv
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "results" / "h100"
PAGES = [ROOT / "README.md", ROOT / "docs" / "reproducing.md"]
REGION = re.compile(r"(<!-- (results|claims):?(.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
PREFIXES = {-6: "u", -3: "m", 0: "", 3: "k", 6: "M", 9: "G", 12: "T"}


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


def ratio(row: dict[str, str], name: str) -> str:
    if not row[name]:
        return "-"
    value = float(row[name])
    digits = f"{value:.0f}" if value >= 100 else f"{value:#.3g}"
    return f"{'~' if row[name + '_extrapolated'] == 'true' else ''}{digits}x"


def results_table(program: Path, cases: list[str]) -> list[str]:
    rows = csv.DictReader(output_of(program, "render", RESULTS, "--format", "csv"))
    tuned = {f"{row['workload']}/{row['case']}": row for row in rows if row["impl"] == "tuned"}
    lines = [
        "| Case | Time | Rate | Over one core | Over all cores | Over the best peer | Energy |",
        "|---|--:|--:|--:|--:|---|--:|",
    ]
    for case in cases:
        row = tuned[case]
        peer = row["over_peer_baseline"]
        cells = [
            f"[{case}](docs/workloads/{row['workload']}.md#results)",
            quantity(row["seconds"], "s"),
            f"{quantity(row['throughput'], '').strip()} {row['throughput_unit']}",
            ratio(row, "over_reference"),
            ratio(row, "over_all_cores"),
            f"{ratio(row, 'over_peer')} `{peer}`" if peer else "-",
            quantity(row["joules"], "J"),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def claims_table(program: Path) -> list[str]:
    lines = output_of(program, "reproduce", "--from", RESULTS, "--format", "markdown")
    return [line for line in lines if line.startswith("|")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if outdated")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "reprise")
    arguments = parser.parse_args()

    def fill(region: re.Match[str]) -> str:
        start, kind, cases, end = region.groups()
        program = arguments.program
        lines = claims_table(program) if kind == "claims" else results_table(program, cases.split())
        return start + "\n".join(lines) + "\n" + end

    texts = {page: REGION.sub(fill, page.read_text()) for page in PAGES}
    outdated = [page for page, text in texts.items() if text != page.read_text()]
    for page in outdated:
        print(f"{page.relative_to(ROOT)} {'is outdated' if arguments.check else 'was rewritten'}")
        if not arguments.check:
            page.write_text(texts[page])
    return 1 if outdated and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
