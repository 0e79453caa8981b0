//! What a student's or a package's submission has, and what it cannot find out.

use crate::packages::kattis;
use crate::support::{GAVEL, Project, fixture, skip};

#[test]
fn a_classmates_name_hides_no_standard_module() {
    needs!("python3", "javac");
    let project = Project::with_sum();
    project
        .file("class/queue.py", "print(3)")
        .file("class/a.py", "import queue\nqueue.Queue()\nprint(3)");
    let java = |printed| format!("import java.util.*; {}", crate::runtimes::java(printed));
    project
        .file("class/Stack.java", java("3"))
        .file("class/b.java", java("new Stack<Integer>().push(3)"));
    project.judge("--solutions class -t 10").gives("AC AC AC AC");
}

#[test]
fn its_data_files_are_in_its_working_folder_afresh_for_each_case() {
    needs!("python3");
    let project = Project::new();
    (0..24).for_each(|number| _ = project.case(&format!("cases/{number}"), "", "3 2000000"));
    let reads = "n = open('data/n.txt').read()\nopen('data/n.txt', 'w').write('4')\nprint(n, len(open('large').read()))";
    project.file("class/a/src/a.py", reads).file("class/a/data/n.txt", "3");
    project.file("class/a/src/large", "x".repeat(2_000_000));
    project.judge("--solutions class").exits(0);
    assert_eq!(project.read("class/a/data/n.txt"), "3");
}

#[test]
fn an_output_file_that_was_handed_in_does_not_pass() {
    needs!("python3");
    let project = Project::with_sum();
    project
        .file("class/a/a.py", "print()")
        .file("class/a/out.txt", "3")
        .file("class/a/in.txt", "0 0");
    project.file(
        "class/b/b.py",
        "print(sum(map(int, open('in.txt').read().split())), file=open('out.txt', 'w'))",
    );
    project.file("class/b/in.txt", "0 0");
    project.judge("--solutions class --file-io in.txt out.txt").gives("WA AC");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_package_adds_its_data_and_nothing_else() {
    needs!("python3");
    let project = kattis("", &["secret/1"], &[]);
    project
        .file("p/include/default/zero.txt", "0")
        .file("mine.py", "print(open('zero.txt').read())");
    project.file("p/submissions/accepted/a.py", project.read("mine.py"));
    project.link("p/submissions/accepted/b.py", "a.py");
    project.file(
        "p/submissions/run_time_error/c.py",
        format!("exec(open({:?}).read())", project.path("mine.py")),
    );
    project.judge("p -t 5").gives("AC AC RE");
    project.judge("p -t 5 -s mine.py -s p/submissions/run_time_error/c.py").gives("AC RE");
}

#[test]
fn a_link_out_of_its_folder_is_refused() {
    needs!("python3");
    let project = Project::with_sum();
    project.add("sum/sum.py").link("class/a.py", "../sum.py").link("class/b/b.py", "../../sum.py");
    project.file("class/c/c.py", "print(open('x/1.out').read())").link("class/c/x", "../../cases");
    project.file("class/d/d.py", "print(open('n').read())").file("class/d/three", "3");
    project.link("class/d/n", "three").link("class/d/broken", "nowhere").link("class/d/loop", ".");
    project.judge("--solutions class").gives("CE CE CE AC").says("x is a link");
}

#[test]
fn a_students_zip_is_opened() {
    needs!("python3");
    let project = Project::with_sum();
    project
        .file("hw/sum.py", fixture("sum/sum.py"))
        .file("class/b/notes.txt", "")
        .file("class/c.zip", "PK");
    project.shell("python3 -m zipfile -c class/a.zip hw && cp class/a.zip class/b/").exits(0);
    let said = project.judge("--solutions class").gives("AC AC JE");
    assert_eq!(said.standings("entry")[..2], ["class/a.zip/hw/sum.py", "class/b/a.zip/hw/sum.py"]);
}

#[test]
fn a_submission_past_the_limits_is_not_marked() {
    let project = Project::with_sum();
    project.script("class/a/a.py", "").shell("truncate -s 300M class/a/film").exits(0);
    project.judge("--solutions class").gives("JE").says("more than 256 MiB");
}

/// Prints `3` unless it finds the project's name, in its own surroundings or among the mounts.
const LOOKS_AROUND: &str = "import os, sys\n\
    seen = [__file__, os.getcwd(), *sys.argv, *sys.path, *os.environ.values(), os.readlink('/proc/self/fd/0')]\n\
    for name in os.listdir('/proc/self') + [f'task/{os.getpid()}/mountinfo']:\n\
    \x20   try: seen.append('' if name in ('mem', 'pagemap') else open('/proc/self/' + name).read())\n\
    \x20   except (OSError, ValueError): pass\n\
    print([text for text in seen if 'pro' + 'ject' in text] or 3)";

#[test]
fn nothing_that_it_sees_names_the_cases() {
    needs!("python3");
    let project = Project::with_sum().with_own_cache();
    project.file("class/a.py", LOOKS_AROUND).judge("--solutions class").gives("AC");
    project.judge("class/a.py").gives("WA");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_guessed_path_shows_nothing_where_the_kernel_allows_that() {
    needs!("python3", "gcc", "unshare");
    let project = Project::with_sum().with_own_cache();
    if project.shell("unshare -Urm true").code != Some(0) {
        return skip("this kernel allows no private mount namespace");
    }
    let answer = project.path("cases/1.out");
    project.file("class/a.py", format!("import os\nprint(os.path.getsize({answer:?}) + 1)"));
    project.file(
        "class/b.py",
        format!("import os\nos.stat({:?})\nprint(3)", project.path("class/a.py")),
    );
    // The library lies among the cases, and stays in sight.
    project
        .file("cases/lib/n.h", "#define N 3")
        .file("cases/gavel.toml", "[language.c]\ninclude = 'lib'");
    project
        .file("class/c.c", "#include <n.h>\n#include <stdio.h>\nint main() { printf(\"%d\", N); }");
    let line = format!("{GAVEL} --solutions class --json -");
    project.shell(&line).gives("RE RE AC");
    // With no capabilities, as an ordinary user, it needs a user namespace too.
    project.shell(&format!("unshare -U --map-user=1000 --map-group=1000 {line}")).gives("RE RE AC");
    let forbid = "echo 0 >/proc/sys/user/max_mnt_namespaces";
    project.shell(&format!("unshare -Ur sh -c '{forbid}; {line}'")).gives("AC AC AC");
    assert_eq!(project.read("cases/1.out"), "3\n");
}

const GRADER_C: &str = "#include <stdio.h>\n#include \"task.h\"\n\
    int main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", add(a, b)); }";

#[test]
fn a_grader_and_its_headers_are_added_to_every_solution() {
    needs!("g++", "python3", "javac", "node");
    let project = Project::with_sum();
    project.file("g/grader.cpp", GRADER_C).file("g/task.h", "int add(int, int);");
    project.file("g/grader.py", "import sys, task\nprint(task.add(*map(int, input().split())))");
    project.file("g/grader.java", crate::runtimes::java("task.add(1, 2)"));
    for (folder, sign) in [("right", '+'), ("wrong", '-')] {
        let cpp = format!("#include \"task.h\"\nint add(int a, int b) {{ return a {sign} b; }}");
        project.file(&format!("class/{folder}-1.cpp"), &cpp);
        project.file(&format!("class/{folder}-2.py"), format!("def add(a, b): return a {sign} b"));
        project.file(
            &format!("class/{folder}-3.java"),
            format!(
                "public class task {{ static int add(int a, int b) {{ return a {sign} b; }} }}"
            ),
        );
        // The sample grader that was handed out comes back with the solution.
        project
            .file(&format!("class/{folder}-4/task.cpp"), cpp)
            .file(&format!("class/{folder}-4/grader.cpp"), "int main() {}");
    }
    project.file("class/x.js", "console.log(3)");
    let said =
        project.judge("--solutions class --grader g -t 10").gives("AC AC AC AC WA WA WA WA JE");
    assert_eq!(said.says("no grader in its language").standings("entry")[0], "g/grader.cpp");
    project
        .judge("class/right-1.cpp class/wrong-2.py --grader g/grader.cpp --grader g/grader.py")
        .gives("AC WA");
    project
        .file("g/task.h", "#error changed")
        .judge("class/right-1.cpp --grader g/grader.cpp")
        .gives("CE");
}

#[test]
fn a_model_solution_beside_the_grader_passes_for_nobody() {
    needs!("python3");
    let project = Project::with_sum();
    project
        .file("g/grader.py", "import task\nprint(task.add(1, 2))")
        .file("g/task.py", "def add(a, b): return a + b");
    let wrong = "def add(a, b): return 0";
    project.file("class/a.py", wrong).file("class/b/task.py", wrong).file("class/grader.py", wrong);
    project.judge("--solutions class --grader g/grader.py").gives("WA WA WA");
    project.judge("--solutions class --grader g").gives("JE WA JE");
}

#[test]
fn under_a_grader_the_solution_is_the_one_source_with_no_main() {
    needs!("g++", "python3");
    let project = Project::with_sum();
    project.file("g/grader.cpp", GRADER_C).file("g/task.h", "int add(int, int);");
    project.file("g/grader.py", "import task\nprint(task.add(1, 2))");
    let right = "int add(int a, int b) { return a + b; }";
    project.file("class/a/task.cpp", right).file("class/a/generate.py", "print(1, 2)");
    project
        .file("class/b/cpp/task.cpp", "int add(int, int) { return 0; }")
        .file("class/b/py/task.py", "def add(a, b): return a + b");
    project.file("class/c/task.cpp", right).file("class/c/brute.cpp", right);
    project
        .file("class/d/task.py", "def add(a, b): pass")
        .file("class/d/mine.py", "def add(a, b): return a + b");
    project.judge("--solutions class --grader g").gives("AC JE JE JE").says("brute.cpp, task.cpp");
}
