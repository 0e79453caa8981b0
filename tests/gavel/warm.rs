//! A program that is forked from a warm start must behave as after a cold one.

use crate::support::Project;

const CASES: usize = 8;

/// Eight equal cases in turn: the first start cold, and the later ones warm.
fn project() -> Project {
    let project = Project::new();
    (0..CASES).for_each(|index| _ = project.file(&format!("cases/{index}.in"), "1 2\n"));
    project
}

/// A warm fork is not the leader of its process group.
const MARK: &str =
    "import os as _os; _os.write(2, b'cold\\n' if _os.getpid() == _os.getpgrp() else b'warm\\n')\n";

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
        let said = project.judge("a.py -j1 -v --compare exact").gives(["AC"; CASES].join(" ").as_str());
        assert!(said.stderr.contains("│ cold") && said.stderr.contains("│ warm"), "{}", said.stderr);
    }
}

#[test]
fn python_forks_share_no_random_state() {
    needs!("python3");
    let project = project();
    project.file("a.py", "import random; print(random.getrandbits(64))").gavel("record a.py -j1").exits(0);
    let outputs: std::collections::HashSet<_> =
        (0..CASES).map(|index| project.read(&format!("cases/{index}.out"))).collect();
    assert_eq!(outputs.len(), CASES);
}

#[test]
fn a_failure_after_a_warm_start_is_confirmed_cold() {
    needs!("python3");
    for (action, verdict) in [
        ("print(4)", "WA"),
        ("1 / 0", "RE"),
        ("import time; time.sleep(30)", "TLE"),
        ("x = b'x' * (300 << 20)", "MLE"),
    ] {
        let project = project();
        (0..CASES).for_each(|index| {
            _ = project.case(&format!("cases/{index}"), if index == 6 { "fail" } else { "pass" }, "")
        });
        project.file("a.py", format!("{MARK}if input() == 'fail': {action}"));
        let said = project
            .judge("a.py -j1 -t 1 -m 256")
            .gives(&format!("AC AC AC AC AC AC {verdict} AC"))
            .says("│ cold")
            .omits("│ warm");
        assert_eq!(said.stderr.contains("ZeroDivisionError"), verdict == "RE");
    }
}

#[test]
fn cpp_constructors_run_for_each_case_and_leftovers_are_ended() {
    needs!("g++");
    let source = "#include <iostream>\n#include <unistd.h>\nextern char** environ;\n\
        int runs, first = [] { int n; std::cin >> n; return n; }();\n\
        struct Last { ~Last() { std::cout << \"bye\"; } } last;\n\
        int main() { int variables = 0; while (environ[variables]) variables++;\n\
        std::cerr << (getpid() == getpgrp() ? \"cold\" : \"warm\");\n\
        if (first == 5 && !fork()) { usleep(100000); std::cout << \"late\"; return 0; }\n\
        std::cout << first << ' ' << ++runs << ' ' << variables << ' ' << dup(0) << ' '; }";
    let project = project();
    (0..CASES).for_each(|index| {
        _ = project.case(&format!("cases/{index}"), index.to_string(), format!("{index} 1 6 3 bye"))
    });
    project
        .file("a.cpp", source)
        .judge("a.cpp -j1 -v")
        .gives(["AC"; CASES].join(" ").as_str())
        .says("│ cold")
        .says("│ warm");
}

#[test]
fn c_may_define_the_names_of_system_calls() {
    needs!("gcc");
    let project = project();
    project.file("a.c", "#include <stdio.h>\nint fork[9], close;\nint read(void) { int n; scanf(\"%d\", &n); return n; }\nint main() { printf(\"%d\", read() + read() + fork[0]); }");
    project
        .script("three.sh", "echo 3")
        .judge("a.c -j1 --reference three.sh")
        .gives(["AC"; CASES].join(" ").as_str());
}
