"""Installs the peers, and times commands whose results it checks."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "bench" / "programs"
PEERS = Path(os.environ.get("GAVEL_PEERS", ROOT / "target" / "peers"))
CRATES = {"toster": "1.2.2", "quicktest": "1.0.10"}
PACKAGES = ["online-judge-tools-ng==12.0.1", "problemtools==1.20260907", "bapctools==2026.10.0"]
ROUNDS = 5
# Past this many seconds, three rounds are enough.
SLOW = 3.0


@dataclass
class Command:
    """A shell command, and the exit code and output that show that it did the work."""

    line: str
    prints: str
    # None allows any exit code.
    code: int | None = 0
    before: Callable[[], object] = lambda: None


@dataclass
class Timing:
    seconds: float
    mib: float


@dataclass
class Row:
    work: str
    gavel: Timing
    peer_name: str = ""
    peer: Timing | None = None


def install() -> list[Path]:
    """Builds gavel, installs what is missing, and returns the folders that hold the tools."""

    def call(*words: str | Path) -> None:
        subprocess.run(words, check=True, cwd=ROOT, stdout=sys.stderr)

    if not shutil.which("time"):
        sys.exit("the benchmark needs GNU time (Debian: apt install time)")
    call("cargo", "build", "--release", "--locked", "--quiet")
    for name, version in CRATES.items():
        if not (PEERS / "bin" / name).exists():
            call("cargo", "install", "--root", PEERS, f"{name}@{version}")
    if not (PEERS / "py" / "bin" / "bt").exists():
        call(sys.executable, "-m", "venv", PEERS / "py")
        call(PEERS / "py" / "bin" / "pip", "install", *PACKAGES)
    support = next(PEERS.glob("py/lib/*/site-packages/problemtools/support"))
    # The real interpreter comes first, so that no peer pays for a version manager's shim.
    python = Path(sys.executable).resolve().parent
    return [ROOT / "target" / "release", python, PEERS / "bin", PEERS / "py" / "bin", support]


class Bench:
    """A scratch folder with a home and a build cache of its own."""

    def __init__(self, folder: Path, tools: list[Path]) -> None:
        self.folder = folder / "work"
        self.cache = folder / "cache"
        self.usage = folder / "usage"
        shutil.copytree(PROGRAMS, self.folder)
        self.environment = {
            "PATH": os.pathsep.join([*map(str, tools), os.environ["PATH"]]),
            "HOME": str(folder),
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            "XDG_CACHE_HOME": str(self.cache),
            "LANG": "C.UTF-8",
        }

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def shell(self, line: str) -> None:
        subprocess.run(["bash", "-ec", line], check=True, cwd=self.folder, env=self.environment)

    def once(self, command: Command) -> Timing:
        command.before()
        words = ["time", "-f", "%M", "-o", str(self.usage), "bash", "-c", command.line]
        started = time.perf_counter()
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        seconds = time.perf_counter() - started
        said = done.stdout[-100_000:].decode(errors="replace")
        if command.code not in (None, done.returncode) or not re.search(command.prints, said):
            sys.exit(f"wrong result (exit {done.returncode}) of {command.line}:\n{said[-2000:]}")
        return Timing(seconds, int(self.usage.read_text().split()[-1]) / 1024)

    def time(self, *commands: Command) -> list[Timing]:
        """The median of each command, after a warm-up. They take turns, to share any noise."""
        os.sync()
        warm_up = max(self.once(command).seconds for command in commands)
        rounds = range(3 if warm_up > SLOW else ROUNDS)
        runs = zip(*[[self.once(command) for command in commands] for _ in rounds], strict=True)
        return [
            Timing(statistics.median(run.seconds for run in own), max(run.mib for run in own))
            for own in runs
        ]

    def alone(self, work: str, ours: Command) -> Row:
        return Row(work, self.time(ours)[0])

    def race(self, work: str, ours: Command, name: str, theirs: Command) -> Row:
        gavel, peer = self.time(ours, theirs)
        return Row(work, gavel, name, peer)
