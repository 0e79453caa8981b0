"""What the benchmark measures. Each workload makes its own seeded inputs and expected answers."""

import math
import random
import shutil
from collections.abc import Callable, Iterator

import packages
from harness import Bench, Command, Row
from packages import Contest

Rows = Iterator[Row]
ALL: list[Callable[[Bench], Rows]] = []
STATIC = "g++ -O2 -static"
REPORTS = "--json r.json --junit r.xml --html r.html --markdown r.md --csv r.csv"


def workload(function: Callable[[Bench], Rows]) -> Callable[[Bench], Rows]:
    ALL.append(function)
    return function


def gavel(arguments: str, passes: int) -> Command:
    return Command(f"gavel -j2 {arguments}", rf"PASSED .*: {passes} AC")


def toster(program: str, passes: int) -> Command:
    return Command(f"RAYON_NUM_THREADS=2 toster --io cases {program}", rf"\b{passes} correct")


def oj(command: str, passes: int, flags: str = "") -> Command:
    return Command(f"oj t -j2 -d cases -c '{command}' {flags}", rf"test success: {passes} cases")


def web(rng: random.Random, lines: int, count: int) -> tuple[str, int]:
    """A web with distinct heights, and where its spider leaves."""
    rungs = [(y, rng.randrange(1, lines)) for y in rng.sample(range(1, 10**9), count)]
    spider = start = rng.randint(1, lines)
    for _, left in sorted(rungs, reverse=True):
        spider += (spider == left) - (spider == left + 1)
    body = "".join(f"{left} {left + 1} {y}\n" for y, left in rungs)
    return f"{lines} {count} {start}\n{body}", spider


def webs(bench: Bench, count: int) -> None:
    rng = random.Random(1)
    for index in range(count):
        text, answer = web(rng, rng.randint(2, 10), rng.randint(0, 20))
        bench.write(f"cases/{index}.in", text)
        bench.write(f"cases/{index}.out", f"{answer}\n")


def sums(bench: Bench, count: int) -> None:
    rng = random.Random(2)
    for index in range(count):
        a, b = rng.randrange(10**9), rng.randrange(10**9)
        bench.write(f"cases/{index}.in", f"{a} {b}\n")
        bench.write(f"cases/{index}.out", f"{a + b}\n")


def numbers(megabytes: int, seed: int) -> str:
    rng = random.Random(seed)
    return "".join(f"{rng.randrange(10**8, 10**9)}\n" for _ in range(100_000)) * megabytes


def diagonal_grid(bench: Bench, side: int, query: str) -> None:
    rows = "".join(" ".join(map(str, range(row, row + side))) + "\n" for row in range(side))
    phrase = " ".join(map(str, range(2 * side - 1)))
    bench.write("grid.in", f"{side} {side}\n{rows}{phrase}\n{query}\n")


@workload
def small_spiders(bench: Bench) -> Rows:
    webs(bench, 20_000)
    bench.shell(f"{STATIC} spider.cpp -o spider")
    plain = gavel("", 20_000)
    yield bench.race("20,000 small spider cases", plain, "toster", toster("./spider", 20_000))
    every = gavel(REPORTS, 20_000)
    yield bench.race("The same with all five reports", every, "no reports", plain)


@workload
def large_spider(bench: Bench) -> Rows:
    bench.shell(f"{STATIC} spider.cpp -o spider")
    for power in (6, 7):
        text, answer = web(random.Random(3), 100_000, 10**power)
        bench.write("web.in", text)
        ours, theirs = (
            Command(c, f"^{answer}$") for c in ("gavel solve spider web.in", "./spider <web.in")
        )
        yield bench.race(f"A web of 10^{power} horizontal lines", ours, "C++", theirs)


@workload
def large_grid(bench: Bench) -> Rows:
    solve = "gavel solve grid grid.in"
    diagonal_grid(bench, 1000, "count")
    answer = f"^{math.comb(1998, 999)}$"
    peer = Command("python3 grid.py <grid.in", answer)
    yield bench.race("`count` on 1000×1000", Command(solve, answer), "Python", peer)
    diagonal_grid(bench, 5000, "count")
    yield bench.alone("`count` on 5000×5000", Command(solve, f"^{math.comb(9998, 4999)}$"))
    diagonal_grid(bench, 5000, f"route {math.comb(9998, 4999)}")
    yield bench.alone("The last `route` on 5000×5000", Command(solve, "^D{4999}R{4999}$"))
    bench.write("grid.in", f"1 2\nab\n{'ab' * 500_000}\nlist\nroute 1\ncount\n")
    yield bench.alone("A phrase of 10^6 symbols", Command(solve, r"LR\n1$"))


@workload
def compare(bench: Bench) -> Rows:
    rng = random.Random(4)

    def race(work: str, flags: str, theirs: str) -> Row:
        ours = Command(f"gavel compare answer output --compare tokens {flags}", "^AC")
        peer = Command(f"default_validator answer answer . {theirs} <output", "", code=42)
        return bench.race(work, ours, "default_validator", peer)

    tokens = [str(rng.randrange(10**9)) for _ in range(2_000_000)]
    bench.write("answer", "\n".join(tokens) + "\n")
    bench.write("output", " ".join(tokens))
    yield race("`compare`: 2 million tokens", "", "")
    values = [rng.uniform(-1000, 1000) for _ in range(1_500_000)]
    bench.write("answer", "".join(f"{value:.9f}\n" for value in values))
    bench.write("output", "".join(f"{value + 1e-8:.8f}\n" for value in values))
    yield race("`compare`: 1.5 million decimals", "-e 1e-6", "float_tolerance 1e-6")


@workload
def tiny_cases(bench: Bench) -> Rows:
    sums(bench, 2000)
    bench.shell(f"{STATIC} sum.cpp -o sum; gcc -O2 floor.c -o floor")
    ready = gavel("./sum", 2000)
    yield bench.race("2,000 cases, a static executable", ready, "toster", toster("./sum", 2000))
    yield bench.race("The same", ready, "the floor", Command("./floor ./sum cases 2000", ""))
    source = gavel("sum.cpp", 2000)
    yield bench.race("The same from unchanged C++", source, "toster", toster("sum.cpp", 2000))


@workload
def large_outputs(bench: Bench) -> Rows:
    for index in range(8):
        bench.write(f"cases/{index}.in", numbers(20, index))
        bench.write(f"cases/{index}.out", numbers(20, index))
    yield bench.race("8 outputs of 20 MB", gavel("-c cat", 8), "oj", oj("cat", 8))
    bench.shell("rm cases/[1-7].*; cp /bin/cat cat")
    bench.write("cases/0.out", numbers(20, 9))
    ours = Command("gavel -j2 ./cat", "line 1: expected", code=1)
    theirs = Command("toster --io cases ./cat", "1 wrong answer")
    yield bench.race("20 MB, wrong from the first line", ours, "toster", theirs)
    bench.write("cases/0.in", numbers(200, 0))
    bench.write("cases/0.out", numbers(200, 0))
    yield bench.race("An output of 200 MB", gavel("./cat", 1), "toster", toster("./cat", 1))


@workload
def contest(bench: Bench) -> Rows:
    made = [packages.pass_fail(bench, name, seed) for seed, name in enumerate("abc")]
    yield from Contest(bench, made, 1, must_pass=True).pass_fail_rows("A contest of 3 packages")


@workload
def olympiad(bench: Bench) -> Rows:
    task = Contest(bench, [packages.olympiad(bench)], 1, must_pass=True)
    yield task.scored_row("An olympiad task with 4 groups")


@workload
def many_cases(bench: Bench) -> Rows:
    webs(bench, 100_000)
    ours, theirs = Command("gavel list", "100000 cases in all"), Command("find cases", "cases/")
    yield bench.race("`list` on 100,000 cases", ours, "find", theirs)
    bench.shell("mkdir all; mv cases all/a; cp -r all/a all/b; mv all cases")
    yield bench.alone("200,000 small spider cases", gavel("", 200_000))


@workload
def stress(bench: Bench) -> Rows:
    bench.shell(
        "sed -i 's/bits.stdc++.h/iostream/' sum.cpp; sed 's/a + b/b + a/' sum.cpp >other.cpp;"
        "for name in generate sum other; do g++ -O2 $name.cpp -o $name; done"
    )
    programs = "sum.cpp --generator generate.cpp --reference other.cpp"
    ours = Command(f"gavel stress -j2 {programs} --count 1000", "1000 inputs passed")
    loop = "./generate $i >in; ./sum <in >x; ./other <in >y; cmp x y || exit"
    theirs = Command(f"for i in {{1..1000}}; do {loop}; done", "^$")
    yield bench.race("`stress`, 1,000 rounds", ours, "a shell loop", theirs)
    peer = Command("quicktest cmp -t sum.cpp -c other.cpp -g generate.cpp --tc 1000", r"\b1000\b")
    yield bench.race("The same", ours, "quicktest", peer)
    bench.write("sum.format", "a 0..999, b 0..999\n")
    line = ours.line.replace("--generator generate.cpp", "--format sum.format")
    described = Command(line, "1000 inputs passed")
    yield bench.race("The same from a format", described, "a C++ generator", ours)


@workload
def edit(bench: Bench) -> Rows:
    sums(bench, 10)
    template = (
        '#pragma GCC optimize("O3,unroll-loops")\n#pragma GCC target("popcnt")\n'
        "#include <cassert>\n"
    )
    bench.write("fast.cpp", template + (bench.folder / "sum.cpp").read_text())

    def race(work: str, source: str, change: str) -> Row:
        # The process that makes the header inherits the lock, so no round shares its cores.
        ours, theirs = gavel(source, 10), toster(source, 10)
        ours.line = f"exec 3>lock; flock 3; {ours.line}"
        ours.before = lambda: bench.shell(f"flock lock true; {change}")
        theirs.before = lambda: bench.shell("flock lock true")
        return bench.race(work, ours, "toster", theirs)

    addition = 'echo "int unused$RANDOM$RANDOM;" >>'
    yield race("Edit C++, then ten verdicts", "sum.cpp", addition + "sum.cpp")
    yield race("The same, with pragmas and another include", "fast.cpp", addition + "fast.cpp")
    yield race("The first C++ build on a machine", "sum.cpp", 'rm -r "$XDG_CACHE_HOME"')


@workload
def python(bench: Bench) -> Rows:
    sums(bench, 200)
    bench.shell('(echo "#!$(command -v python3)"; cat sum.py) >script; chmod +x script')
    yield bench.race("200 cases, Python", gavel("sum.py", 200), "toster", toster("./script", 200))


@workload
def languages(bench: Bench) -> Rows:
    sums(bench, 100)
    for name, source, build, run in (
        ("C", "sum.c", "gcc -O2 sum.c -o sum", "./sum"),
        ("Rust", "sum.rs", "rustc -O sum.rs -o sum", "./sum"),
        ("Go", "sum.go", "go build -o sum sum.go", "./sum"),
        ("Java", "Sum.java", "javac Sum.java", "java Sum"),
        ("JavaScript", "sum.js", "node --check sum.js", "node sum.js"),
        ("PyPy", "sum.py --language pypy", "pypy3 -V >/dev/null", "pypy3 sum.py"),
    ):
        if shutil.which(build.split()[0]):
            bench.shell(build)
            yield bench.race(f"100 cases, {name}", gavel(source, 100), "oj", oj(run, 100))


@workload
def classroom(bench: Bench) -> Rows:
    sums(bench, 100)
    source = (bench.folder / "sum.c").read_text()
    for index in range(60):
        bench.write(f"class/{index}.c", f"{source}int student{index};\n")
    ours = gavel("--solutions class", 6000)
    loop = "toster --io cases $source --compile-command 'gcc -O2 -static <IN> -o <OUT>'"
    theirs = Command(f"for source in class/*; do {loop}; done", "100 correct")
    ours.before = lambda: shutil.rmtree(bench.cache, ignore_errors=True)
    yield bench.race("60 C solutions on 100 cases, cold cache", ours, "toster", theirs)


@workload
def marking(bench: Bench) -> Rows:
    sums(bench, 50)
    source = (bench.folder / "sum.c").read_text()

    def mark(students: int) -> Command:
        """One student in three is wrong on every case."""
        for index in range(students):
            own = source.replace("+", "-") if index % 3 == 0 else source
            name = f"class{students}/Student {index}_{index}_assignsubmission_file/main.c"
            bench.write(name, f"{own}int student{index};\n")
        reports = "--csv marks.csv --html marks.html --feedback pages"
        line = f"gavel -j2 -q --solutions class{students} {reports}"
        return Command(line, rf"FAILED {50 * students} runs", code=1)

    few, many = bench.time(mark(30), mark(300))
    yield Row("30 students on 50 cases, built, with feedback", few)
    yield Row("300 students", many)


@workload
def interactive(bench: Bench) -> Rows:
    bench.write("cases/1.in", "100000\n")
    bench.shell("gcc -O2 echo.c -o echo; gcc -O2 ask.c -o ask; mkfifo pipe")
    ours = gavel("echo.c --interactor ask.c -t 10", 1)
    theirs = Command("set -o pipefail; ./echo <pipe | ./ask cases/1.in >pipe", "^$")
    yield bench.race("100,000 interactive exchanges", ours, "two bare pipes", theirs)
