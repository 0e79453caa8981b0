"""Makes packages of the shape that real ones have, and times any package beside setters' tools."""

import itertools
import random
import shlex
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Command, Row

SMALL, MEDIUM, LARGE = 100, 5_000, 300_000


def write_case(bench: Bench, stem: str, size: int, seed: int) -> None:
    rng = random.Random(seed)
    values = [rng.randrange(3) for _ in range(size)]
    pairs = sum(count * (count - 1) // 2 for count in Counter(values).values())
    bench.write(f"{stem}.in", f"{size}\n{' '.join(map(str, values))}\n")
    bench.write(f"{stem}.ans", f"{pairs}\n")


def write_package(bench: Bench, folder: str, settings: str, slow_filed_under: str) -> None:
    """Everything but the secret cases: C++ and PyPy that pass, and two that are too slow."""
    bench.write(f"{folder}/problem.yaml", f"name: Pairs\n{settings}")
    bench.write(f"{folder}/problem_statement/problem.en.tex", "\\problemname{Pairs}\n")
    write_case(bench, f"{folder}/data/sample/1", 5, 0)
    fast, python, slow = (
        (bench.folder / name).read_text() for name in ("pairs.cpp", "pairs.py", "pairs_slow.cpp")
    )
    submissions = {
        "accepted/sort.cpp": fast,
        "accepted/count.py": python,
        f"{slow_filed_under}/scan.cpp": slow,
        f"{slow_filed_under}/ahead.cpp": slow.replace("values.begin(), at", "at + 1, values.end()"),
        "wrong_answer/square.cpp": fast.replace("pairs += run", "pairs += run + 1"),
    }
    for name, source in submissions.items():
        # No two problems share a build.
        mark = "#" if name.endswith(".py") else "//"
        bench.write(f"{folder}/submissions/{name}", f"{source}{mark} {folder}\n")


def pass_fail(bench: Bench, name: str, seed: int) -> Path:
    folder = f"made/{name}"
    write_package(bench, folder, "", "time_limit_exceeded")
    for index, size in enumerate([SMALL] * 10 + [MEDIUM] * 8 + [LARGE] * 7):
        write_case(bench, f"{folder}/data/secret/{index:02}", size, 100 * seed + index)
    return bench.folder / folder


def olympiad(bench: Bench) -> Path:
    """A task with scores, each of whose groups repeats the cases of those before it."""
    folder = "made/olympiad"
    write_package(bench, folder, "type: scoring\n", "partially_accepted")
    bench.write(
        f"{folder}/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample\n"
    )
    bench.write(f"{folder}/data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted\n")
    sizes: list[int] = []
    for group, size in enumerate((SMALL, MEDIUM, LARGE, LARGE), start=1):
        sizes += [size] * 10
        place = f"{folder}/data/secret/g{group}"
        rules = "on_reject: break\ngrader_flags: min\naccept_score: 25\n"
        bench.write(f"{place}/testdata.yaml", rules)
        for index, each in enumerate(sizes):
            write_case(bench, f"{place}/{index:02}", each, index)
    return bench.folder / folder


class Contest:
    """Copies of some packages, and the commands that judge them under one time limit."""

    def __init__(self, bench: Bench, packages: list[Path], limit: int, must_pass: bool) -> None:
        self.bench = bench
        for package in packages:
            shutil.copytree(package, bench.folder / "contest" / package.name)
        names = shlex.join(f"contest/{package.name}" for package in packages)
        # A published package may well fail under another limit, or on another machine.
        code, errors = (0, "0") if must_pass else (None, r"\d+")
        self.gavel = Command(f"gavel -j2 -t {limit} --no-validate contest", "PASSED|FAILED", code)
        self.verifyproblem = Command(
            f"verifyproblem {names} -p submissions -j 2 -t {limit}", f"tested: {errors} error", code
        )
        self.bt = Command(f"cd upgraded; TMPDIR=$HOME bt run -j2 -BGS -t {limit}", "CONTEST", code)

    def pass_fail_rows(self, work: str) -> Iterator[Row]:
        bench, ours = self.bench, self.gavel
        # BAPCtools reads only the newest format.
        bench.shell("cp -r contest upgraded; cd upgraded; bt upgrade -B </dev/null >/dev/null 2>&1")
        yield bench.race(f"{work}, builds cached", ours, "bt run", self.bt)
        cold = Command(ours.line, ours.prints, ours.code, lambda: shutil.rmtree(bench.cache))
        rebuilding = Command(f"{self.bt.line} --force-build", self.bt.prints, self.bt.code)
        gavel, bt, verifyproblem = bench.time(cold, rebuilding, self.verifyproblem)
        yield Row("The same, empty cache", gavel, "bt run", bt)
        yield Row("The same", gavel, "verifyproblem", verifyproblem)
        yield self.reuse_row()

    def reuse_row(self) -> Row:
        folder, edits = self.bench.folder, itertools.count()
        source = min((folder / "contest").glob("*/submissions/accepted/*.c[cp]*"))

        def after_edit(command: Command, flags: str, copy: str) -> Command:
            def edit() -> None:
                path = folder / copy / source.relative_to(folder / "contest")
                with path.open("a") as file:
                    file.write(f"\nint unused{next(edits)};\n")

            return Command(command.line + flags, command.prints, command.code, edit)

        ours = after_edit(self.gavel, " --reuse", "contest")
        theirs = after_edit(self.bt, "", "upgraded")
        return self.bench.race("One submission edited, `--reuse`", ours, "bt run", theirs)

    def scored_row(self, work: str) -> Row:
        return self.bench.race(work, self.gavel, "verifyproblem", self.verifyproblem)
