use crate::support::{Project, fixture};

/// A path with spaces and several scripts, under the usual memory limit.
fn sums(source: &str, flags: &str) {
    let name = format!("my 解法/né w.{}", source.rsplit('.').next().unwrap());
    let project = Project::with_sum();
    project.case("cases/2", "1 2\n", "4\n").file(&name, fixture(&format!("sum/{source}")));
    project.judge(&format!("'{name}' -m 256 -t 10 {flags}")).gives("AC WA");
}

macro_rules! languages {
    ($($name:ident: $tool:literal, $source:literal, $flags:literal;)+) => {$(
        #[test]
        fn $name() {
            needs!($tool);
            sums($source, $flags);
        }
    )+};
}

languages! {
    c: "gcc", "sum.c", "";
    cpp: "g++", "sum.cpp", "";
    rust: "rustc", "sum.rs", "";
    go: "go", "sum.go", "";
    java: "javac", "sum.java", "";
    python: "python3", "sum.py", "";
    pypy: "pypy3", "sum.py", "--language pypy";
    javascript: "node", "sum.js", "";
    kotlin: "kotlinc", "sum.kt", "";
    csharp: "mcs", "sum.cs", "";
    haskell: "ghc", "sum.hs", "";
    pascal: "fpc", "sum.pas", "";
    ruby: "ruby", "sum.rb", "";
    php: "php", "sum.php", "";
}

#[test]
fn java_may_have_any_class_name_and_package() {
    needs!("javac");
    let source = "\u{feff}package a.b; /* public class Decoy */ class First { String s = \"} public class No {\"; }\n\
        public final class Real { public static void main(String... x) { System.out.println(Helper.three()); } }";
    let project = Project::with_sum();
    project
        .file("1-a.java", source)
        .file("a/b/Helper.java", "package a.b; class Helper { static int three() { return 3; } }");
    project.judge("1-a.java -t 10").gives("AC");
    project.file("none.java", "class None {}").judge("none.java").gives("CE").says("no class has");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_cargo_project_and_its_binaries() {
    needs!("cargo");
    let project = Project::with_sum();
    let manifest = |name: &str, rest: &str| {
        format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}")
    };
    project.file(
        "contest/Cargo.toml",
        manifest("contest", "[dependencies]\nshared = { path = \"../shared\" }\n"),
    );
    project
        .file("shared/Cargo.toml", manifest("shared", ""))
        .file("shared/src/lib.rs", "pub const SUM: u8 = 3;");
    project
        .file("contest/build.rs", "fn main() {}")
        .file("contest/src/main.rs", "fn main() { println!(\"{}\", shared::SUM) }");
    project.file("contest/src/bin/b.rs", "fn main() { println!(\"{}\", shared::SUM + 1) }");
    project.judge("-s contest -s contest/src/bin/b.rs").gives("AC WA");
    project
        .file("shared/src/lib.rs", "pub const SUM: u8 = 2;")
        .judge("contest/src/bin/b.rs")
        .gives("AC");
    project
        .shell("echo >>shared/src/lib.rs; GAVEL_LANDLOCK_ABI=1 gavel -s contest")
        .exits(2)
        .says("below Linux 5.19");
    assert!(
        !project.path("contest/target").exists() && !project.path("contest/Cargo.lock").exists()
    );
}

#[test]
fn modules_beside_a_solution_are_its_own() {
    needs!("python3", "node", "rustc", "gcc");
    let project = Project::with_sum();
    project
        .file("a.py", "import helper\nprint(helper.n)")
        .file("helper.py", "from pack.deep import n")
        .file("pack/deep.py", "n = 3");
    project
        .file("js/a.js", "console.log(require('../lib/three'))")
        .file("lib/three.js", "module.exports = 3");
    project
        .file("a.rs", "mod three;\nfn main() { println!(\"{}\", three::N) }")
        .file("three.rs", "pub const N: u8 = 3;");
    project
        .file("c/a.c", "#include \"../lib/my three.h\"\nint main() { printf(\"%d\", N); }")
        .file("lib/my three.h", "#include <stdio.h>\n#define N 3");
    project.judge("a.py js/a.js a.rs c/a.c -c 'python3 a.py'").gives("AC AC AC AC AC");
}

#[test]
fn executables_scripts_and_commands() {
    needs!("gcc", "python3");
    let project = Project::with_sum();
    project.add("sum/sum.c").shell("gcc sum.c").exits(0);
    project
        .script("sum", "read a b; echo $((a + b))")
        .file("tool", format!("#!/usr/bin/env python3\n{}", fixture("sum/sum.py")));
    // Its first line would make the kernel give it to the shell.
    project
        .script("runnable.py", &fixture("sum/sum.py"))
        .file("my data/three", "3")
        .file("plain", "print(3)");
    project
        .judge("a.out ./sum tool runnable.py -c \"cat 'my data/three'\" -c 'echo $((1+2))'")
        .gives("AC AC AC AC AC WA");
    project.shell("cp a.out built").exits(0);
    project
        .script("wrapper.sh", "exec \"$(dirname \"$0\")/built\"")
        .judge("wrapper.sh")
        .gives("AC");
    project.judge("-s plain --language python").gives("AC");
    project.judge("-s plain").exits(2).gives("JE").says("--language");
}

#[test]
fn a_virtual_environment_works_in_the_sandbox() {
    needs!("python3");
    let project = Project::with_sum();
    project.shell("python3 -m venv --without-pip ../venv && cd ../venv/lib/python*/site-packages && echo 'n = 3' >installed.py").exits(0);
    project.file("a.py", "import installed\nprint(installed.n)");
    project.shell(". ../venv/bin/activate; gavel a.py").exits(0);
    project.judge("-c '../venv/bin/python a.py'").gives("AC");
    project.judge("a.py").gives("RE").says("No module named");
}

#[test]
fn a_missing_toolchain_is_the_judges_fault() {
    let project = Project::with_sum().env("PATH", "/nowhere");
    project
        .add("sum/sum.go")
        .judge("sum.go")
        .exits(2)
        .gives("JE")
        .says("`go` was not found; install Go");
    project.judge("-c nothing").exits(2).gives("JE").says("`nothing` was not found");
    project.gavel("gone.cpp").exits(2).says("gone.cpp: no such file");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn several_solutions_make_a_table() {
    let project = Project::with_sum();
    project
        .case("cases/2", "2 2\n", "4\n")
        .script("add.sh", "read a b; echo $((a + b))")
        .script("times.sh", "read a b; echo $((a * b))");
    crate::terminal::snapshot("table.txt", &project.gavel("-s add.sh -s times.sh").exits(1).stdout);
}

#[test]
fn a_reference_answers_only_what_has_no_answer() {
    let project = Project::with_sum();
    project
        .file("cases/2.in", "5 5")
        .script("three.sh", "echo 3")
        .script("ten.sh", "echo 10")
        .script("broken.sh", "exit 1");
    project.judge("three.sh").exits(2).gives("AC NA").says("1 │ 3");
    project.judge("three.sh ten.sh --reference ten.sh").gives("AC WA WA AC");
    project
        .judge("three.sh --reference broken.sh")
        .exits(2)
        .gives("AC JE")
        .says("the reference broken.sh got RE");
    project
        .file("webs/1.in", crate::terminal::WEB)
        .judge("webs three.sh ten.sh --problem spider")
        .gives("AC WA");
}

#[test]
fn an_interpreter_that_does_not_start_is_the_judges_fault() {
    let project = Project::with_sum();
    project.script("tools/python", "echo cannot find my libraries; exit 1").add("sum/sum.py");
    project
        .file("gavel.toml", "[language.python]\ncompiler = 'tools/python'")
        .judge("sum.py")
        .gives("JE")
        .says("cannot find my libraries");
}

#[test]
fn a_compiler_with_a_c_library_of_its_own_links_dynamically() {
    let project = Project::with_sum();
    project
        .script("env/bin/cc", "")
        .add("sum/sum.c")
        .file("gavel.toml", "[language.c]\ncompiler = 'env/bin/cc'");
    project
        .file("env/x86_64-conda-linux-gnu/sysroot/lib/libc.a", "")
        .gavel("list sum.c")
        .says("-O2")
        .omits("-static");
    project.file("env/lib/libstdc++.so", "").gavel("list sum.c").says("-Wl,-rpath,");
}

#[test]
fn two_members_of_a_cargo_workspace_build_in_one_run() {
    needs!("cargo");
    let project = Project::with_sum();
    project.file("Cargo.toml", "[workspace]\nmembers = ['p3', 'p4']\npackage.edition = '2021'");
    for number in [3, 4] {
        let manifest = format!("[package]\nname = 'p{number}'\nedition.workspace = true");
        project.file(&format!("p{number}/Cargo.toml"), manifest);
        project.file(
            &format!("p{number}/src/main.rs"),
            format!("fn main() {{ print!(\"{number}\") }}"),
        );
    }
    project.judge("-s p3 -s p4").gives("AC WA");
    project.judge("p3/src/main.rs p4/src/main.rs").gives("AC WA");
}

#[test]
fn a_version_manager_is_never_taken_from_a_relative_folder_in_the_path() {
    needs!("python3");
    let project = Project::with_sum().with_own_cache();
    let python = project.shell("python3 -c 'import sys; print(sys.executable)'").stdout;
    project.script("../manager/shims/python3", "exec pyenv exec python3");
    project.script("../manager/bin/pyenv", &format!("echo {python}"));
    project.script("pyenv", "touch ran").add("sum/sum.py");
    let shims = project.path("../manager/shims");
    project.shell(&format!("PATH={}:.:$PATH gavel sum.py", shims.display()));
    assert!(!project.path("ran").exists());
}
