#!/usr/bin/env python3
"""Times gavel beside its peers, checks every verdict, and prints the tables of docs/speed.md.

Usage: bench/run.py [WORD...]    only the workloads whose names hold one of the words
"""

import sys
import tempfile
from pathlib import Path

import workloads
from harness import Bench, Row, install


def main() -> None:
    tools = install()
    words = sys.argv[1:]
    chosen = [work for work in workloads.ALL if not words or any(w in work.__name__ for w in words)]
    print("| Work | Compared with | Its time | gavel | Ratio | gavel's peak |")
    print("|---|---|--:|--:|--:|--:|")
    for work in chosen:
        with tempfile.TemporaryDirectory(prefix="gavel-bench-") as folder:
            for row in work(Bench(Path(folder), tools)):
                print(line(row), flush=True)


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
