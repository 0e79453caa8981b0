//! A program that is forked from a warm start must behave as after a cold one.

use crate::support::Project;

const CASES: usize = 20;

/// Equal cases in turn: the first 16 start cold, and the later ones warm.
fn project() -> Project {
    let project = Project::new();
    (0..CASES).for_each(|index| _ = project.file(&format!("cases/{index}.in"), "1 2\n"));
    project
}

/// A warm fork is not the leader of its process group.
const MARK: &str =
    "import os as _os; _os.write(2, b'cold\\n' if _os.getpid() == _os.getpgrp() else b'warm\\n')\n";

/// The same test, as a Python expression.
const START: &str = "('cold' if os.getpid() == os.getpgrp() else 'warm')";

/// Takes the first word, which is [`START`], off each output. Several must be from warm forks.
#[track_caller]
fn partly_warm(outputs: &[String]) -> Vec<&str> {
    let (starts, rest): (Vec<_>, Vec<_>) =
        outputs.iter().map(|output| output.split_once(' ').unwrap()).unzip();
    assert!(starts.iter().filter(|&&start| start == "warm").count() >= 2, "{starts:?}");
    rest
}

#[test]
fn python_behaves_the_same() {
    needs!("python3");
    let programs = [
        "print(open(0).read())",
        "import sys; print(sys.stdin.buffer.read(), sys.stdin.seekable(), sys.stdout.line_buffering, sys.stdin.encoding)",
        "import sys, threading\nthreading.stack_size(1 << 26); sys.setrecursionlimit(10**5)\n\
         def f(n): return n and f(n - 1) + 1\nthreading.Thread(target=lambda: print(f(20000))).start()",
        "import atexit; atexit.register(print, 'last'); print('first')",
        "print(1); exit(); print(2)",
        "import sys; sys.stdout.write('never flushed'); out = open(1, 'w', closefd=False); out.write('!')",
        "import helper; print(helper.__name__, __name__, __file__, sorted(globals()))",
        "import sys; print(sys.path, sys.argv, sorted(sys.modules), sys.flags, sys._getframe().f_back)",
        "import os; print(sorted(os.environ), os.listdir()); print(os.open('file', os.O_CREAT))",
        "def f(n):\n try: return f(n + 1)\n except RecursionError: return n\nprint(f(0))",
    ];
    for program in programs {
        let project = project();
        project.file("a.py", format!("{MARK}{program}")).file("helper.py", "");
        // A command always starts cold.
        project.gavel("record -c 'python3 a.py' --env PYTHONDONTWRITEBYTECODE=1").exits(0);
        let said =
            project.judge("a.py -j1 -v --compare exact").gives(["AC"; CASES].join(" ").as_str());
        assert!(
            said.stderr.contains("│ cold") && said.stderr.contains("│ warm"),
            "{}",
            said.stderr
        );
    }
}

#[test]
fn python_forks_share_no_random_state() {
    needs!("python3");
    let outputs =
        outputs(&format!("import os, random; print({START}, random.getrandbits(64))"), "-j1");
    let numbers: std::collections::HashSet<_> = partly_warm(&outputs).into_iter().collect();
    assert_eq!(numbers.len(), outputs.len());
}

/// The inputs say `pass`, except for one that runs warm.
fn with_one_odd_case() -> Project {
    let project = Project::new();
    for index in 0..CASES {
        project.case(
            &format!("cases/{index}"),
            if index == CASES - 2 { "fail" } else { "pass" },
            "",
        );
    }
    project
}

fn only_the_odd_case_gets(verdict: &str) -> String {
    format!("{}{verdict} AC", "AC ".repeat(CASES - 2))
}

#[test]
fn a_failure_stands_even_if_only_the_warm_run_has_it() {
    needs!("python3");
    for (action, verdict) in [
        ("print(4)", "WA"),
        ("1 / 0", "RE"),
        ("os.kill(0, 9)", "RE"),
        ("os.fork() or time.sleep(9); print(4)", "WA"),
        ("x = b'x' * (200 << 20); print(4)", "WA"),
        ("any(time.process_time() > 0.5 for _ in range(10**9)); print(4)", "WA"),
        ("any(time.process_time() > 9 for _ in range(10**9))", "TLE"),
        ("x = b'x' * (300 << 20)", "MLE"),
    ] {
        let project = with_one_odd_case();
        let source = format!(
            "import os, time\nif input() == 'fail' and os.getpid() != os.getpgrp(): {action}"
        );
        let said = project
            .file("a.py", source)
            .judge("a.py -j1 -t 1 -m 256")
            .gives(&only_the_odd_case_gets(verdict));
        assert_eq!(
            said.stderr.contains("not deterministic"),
            matches!(verdict, "WA" | "RE"),
            "{action}"
        );
    }
}

#[test]
fn a_warm_pass_near_a_limit_must_pass_cold_too() {
    needs!("python3");
    let project = with_one_odd_case();
    let log = project.file("../marks/starts", "").path("../marks/starts");
    let source = format!(
        "import os\nif input() == 'fail':\n start = {START}\n\
         \x20with open({log:?}, 'a') as log: print(start, file=log)\n\
         \x20x = b'x' * ((200 if start == 'warm' else 300) << 20)"
    );
    project
        .file("a.py", source)
        .judge("a.py -j1 -m 256 --allow-write ../marks")
        .gives(&only_the_odd_case_gets("MLE"));
    assert_eq!(project.read("../marks/starts"), "warm\ncold\n");
}

#[test]
fn signals_act_as_after_a_cold_start_at_every_abi() {
    needs!("gcc");
    for (action, verdict) in
        [("raise(SIGSEGV)", "RE"), ("signal(SIGTERM, SIG_IGN), kill(0, SIGTERM)", "AC")]
    {
        let source = format!(
            "#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\nint main() {{ if (getchar() != 'f') return 0;\n\
             fputs(getpid() == getpgrp() ? \"cold\" : \"warm\", stderr); {action}; }}"
        );
        for abi in [1, 4, 99] {
            let project = with_one_odd_case().env("GAVEL_LANDLOCK_ABI", abi);
            project
                .file("a.c", &source)
                .judge("a.c -j1 -v")
                .gives(&only_the_odd_case_gets(verdict))
                .says("│ warm")
                .omits("not deterministic");
        }
    }
}

/// What `source` prints on each of 64 cases.
fn outputs(source: &str, flags: &str) -> Vec<String> {
    let project = Project::new();
    (0..64).for_each(|index| _ = project.file(&format!("cases/{index}.in"), ""));
    project.file("a.py", source).gavel(&format!("record a.py {flags}")).exits(0);
    (0..64).map(|index| project.read(&format!("cases/{index}.out"))).collect()
}

#[test]
fn the_first_cases_and_each_new_parent_have_a_hash_seed_of_their_own() {
    needs!("python3");
    let mut seeds = outputs("print(hash('a'))", "-j1");
    seeds.dedup();
    assert_eq!(seeds.len(), 16 + 2);
}

#[test]
fn a_program_sees_every_core_at_any_number_of_jobs() {
    needs!("python3");
    let cores = "sorted(os.sched_getaffinity(0))";
    let plain = Project::new().shell(&format!("python3 -c 'import os; print({cores})'")).stdout;
    let source = format!("import os; print({START}, {cores})");
    for flags in ["", "-j1", "-j3"] {
        assert_eq!(partly_warm(&outputs(&source, flags)), [plain.as_str(); 64]);
    }
}

#[test]
fn an_interpreter_that_ignores_the_hook_starts_cold() {
    needs!("python3");
    let project = with_one_odd_case();
    project.file("a.py", format!("{MARK}assert input() == 'pass'"));
    // The control: only the flag keeps it cold.
    project.judge("a.py -j1 -v").gives(&only_the_odd_case_gets("RE")).says("│ warm");
    project
        .file("gavel.toml", "[language.python]\nflags = '-E'")
        .judge("a.py -j1 -v")
        .gives(&only_the_odd_case_gets("RE"))
        .omits("│ warm");
}

#[test]
fn cpp_constructors_run_for_each_case_and_leftovers_are_ended() {
    needs!("g++");
    // Each case takes a lock, which it cannot while the child that case 17 leaves is alive.
    let source = "#include <fcntl.h>\n#include <iostream>\n#include <sys/file.h>\n#include <unistd.h>\nextern char** environ;\n\
        int runs, first = [] { int n; std::cin >> n; return n; }();\n\
        struct Last { ~Last() { std::cout << \"bye\"; } } last;\n\
        int main() { int variables = 0; while (environ[variables]) variables++;\n\
        std::cerr << (getpid() == getpgrp() ? \"cold\" : \"warm\");\n\
        std::cout << first << ' ' << ++runs << ' ' << variables << ' ' << dup(0) << ' ';\n\
        if (flock(open(LOCK, O_RDONLY), LOCK_EX | LOCK_NB)) std::cout << \"locked \";\n\
        if (first == 17 && !fork()) { sleep(30); std::cout << \"late\"; } }";
    let project = project();
    let lock = project.file("../marks/lock", "").path("../marks/lock");
    (0..CASES).for_each(|index| {
        _ = project.case(&format!("cases/{index}"), index.to_string(), format!("{index} 1 6 3 bye"))
    });
    project
        .file("a.cpp", format!("#define LOCK {lock:?}\n{source}"))
        .judge("a.cpp -j1 -v --allow ../marks")
        .gives(["AC"; CASES].join(" ").as_str())
        .says("│ cold")
        .says("│ warm");
}

#[test]
fn c_may_define_the_names_of_system_calls() {
    needs!("gcc");
    let project = project();
    // The hook needs `syscall`, so a program that takes that name starts cold.
    for (names, starts_warm) in [("fork[9], close", true), ("fork[9], syscall", false)] {
        let read = "int read(void) { int n; scanf(\"%d\", &n); return n; }";
        let main = "int getpid(void), getpgrp(void);\n\
            int main() { fputs(getpid() == getpgrp() ? \"cold\" : \"warm\", stderr);\n\
            printf(\"%d\", read() + read() + fork[0]); }";
        let said = project
            .file("a.c", format!("#include <stdio.h>\nint {names};\n{read}\n{main}"))
            .script("three.sh", "echo 3")
            .judge("a.c -j1 -v --reference three.sh")
            .gives(["AC"; CASES].join(" ").as_str());
        assert_eq!(said.stderr.contains("│ warm"), starts_warm, "{names}: {}", said.stderr);
    }
}

#[test]
fn a_fork_starts_with_no_error_number() {
    needs!("gcc");
    let source = "#include <errno.h>\n#include <stdio.h>\n#include <unistd.h>\n\
        int main() { printf(\"%d\", errno); fputs(getpid() == getpgrp() ? \"cold\" : \"warm\", stderr); }";
    let project = project();
    project.file("a.c", source).script("zero.sh", "echo 0");
    project.judge("a.c -j1 -v --reference zero.sh").gives(&["AC"; CASES].join(" ")).says("│ warm");
}
