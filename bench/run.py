#!/usr/bin/env python3
"""Times gavel beside its peers, checks every verdict, and prints the tables of docs/speed.md."""

import argparse
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import workloads
from harness import Bench, Row, install
from packages import Contest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the workloads whose names hold one of these")
    parser.add_argument(
        "--packages", nargs="+", type=Path, help="time these as one contest instead"
    )
    parser.add_argument("--limit", type=int, default=1, help="their time limit, in seconds")
    asked = parser.parse_args()
    if asked.packages:
        chosen = [given([path.resolve() for path in asked.packages], asked.limit)]
    else:
        words = asked.words or [""]
        chosen = [work for work in workloads.ALL if any(word in work.__name__ for word in words)]
    tools = install()
    print("| Work | Compared with | Its time | gavel | Ratio | gavel's peak |")
    print("|---|---|--:|--:|--:|--:|")
    for work in chosen:
        with tempfile.TemporaryDirectory(prefix="gavel-bench-") as folder:
            for row in work(Bench(Path(folder), tools)):
                print(line(row), flush=True)


def given(packages: list[Path], limit: int) -> Callable[[Bench], workloads.Rows]:
    """The workload for the user's own Kattis packages."""

    def work(bench: Bench) -> workloads.Rows:
        contest = Contest(bench, packages, limit, must_pass=False)
        names = ", ".join(package.name for package in packages)
        settings = "\n".join((package / "problem.yaml").read_text() for package in packages)
        if re.search(r"^type:.*scoring", settings, re.MULTILINE):
            yield contest.scored_row(names)
        else:
            yield from contest.pass_fail_rows(names)

    return work


def line(row: Row) -> str:
    ours = row.gavel
    cells = [row.work, row.peer_name, "", f"{ours.seconds:.3f} s", "", f"{ours.mib:.0f} MiB"]
    if row.peer:
        ratio = row.peer.seconds / ours.seconds
        cells[2] = f"{row.peer.seconds:.3f} s"
        cells[4] = f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.0f}×"
    return "| " + " | ".join(cells) + " |"


if __name__ == "__main__":
    main()
