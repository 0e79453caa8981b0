//! Each language's real toolchain, under the limits and inside the sandbox.

use crate::support::{Project, fixture, repository, skip};

/// `broken` is a source that does not compile.
fn keeps_to_the_rules(extension: &str, broken: &str) {
    let project = Project::new();
    let acts =
        [("recurse", "1000000"), ("churn", "100"), ("judge", "true"), ("hoard", ""), ("crash", "")];
    for (number, (act, answer)) in acts.iter().enumerate() {
        project.case(&format!("cases/{number}"), act, answer);
    }
    project.file(&format!("class/acts.{extension}"), fixture(&format!("acts/acts.{extension}")));
    project.file(&format!("broken.{extension}"), broken).case("slow/1", "sleep", "");
    project.judge("--solutions class -m 256 -t 10").gives("AC AC AC MLE RE").says("asked to");
    project.judge("--solutions class slow -t 0.3").gives("TLE");
    project
        .judge(&format!("broken.{extension} slow"))
        .gives("CE")
        .says(&format!("broken.{extension}"));
}

macro_rules! runtimes {
    ($($name:ident: $tool:literal, $extension:literal, $broken:literal;)+) => {$(
        #[test]
        fn $name() {
            needs!($tool);
            keeps_to_the_rules($extension, $broken);
        }
    )+};
}

runtimes! {
    kotlin: "kotlinc", "kt", "fun main() { val x: Int = \"\" }";
    csharp: "mcs", "cs", "class A { static void Main() { int x = \"\"; } }";
    haskell: "ghc", "hs", "main = putStrLn True";
    pascal: "fpc", "pas", "begin nothing end.";
    ruby: "ruby", "rb", "def a(";
    php: "php", "php", "<?php echo (;";
}

/// With a toolchain that `.ci/run` installs first in the path.
fn with_toolchain(name: &str) -> Option<Project> {
    let bin = repository("target/tools").join(name).join("bin");
    if !bin.exists() {
        assert!(std::env::var_os("CI").is_none(), "{name} is not installed");
        skip(&format!("{name} is not installed; .ci/run installs it"));
        return None;
    }
    Some(
        Project::with_sum()
            .env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap())),
    )
}

#[test]
fn java_25_starts_any_main_that_its_launcher_starts() {
    let Some(project) = with_toolchain("jdk25") else { return };
    project.file("1-a.java", "class Helper {}\npublic void main() { IO.println(3); }");
    project.file("B.java", "class B { void main(String[] a) { System.out.println(3); } }");
    project.file("C.java", "class C { private static void main() { System.out.println(3); } }");
    project.judge("1-a.java B.java C.java -t 10").gives("AC AC CE");
}

#[test]
fn node_24_keeps_its_garbage_under_the_limit() {
    let Some(project) = with_toolchain("node24") else { return };
    let churn = "for (let t = 0; t < 60; t++) { const a = []; for (let i = 0; i < 3e5; i++) a.push({ x: i, y: [i] }) }";
    project.file("a.js", format!("{churn}\nconsole.log(3)")).judge("a.js -m 256 -t 20").gives("AC");
    project.file("b.js", "import fs from 'fs'; console.log((").judge("b.js").gives("CE");
}

#[test]
fn a_syntax_error_in_an_es_module_does_not_compile() {
    needs!("node");
    let project = Project::with_sum();
    project.file("a.js", "import fs from 'fs'; console.log((").judge("a.js").gives("CE");
    // A module could not use `with`, and this only speaks of importing.
    project
        .file("b.js", "/*\nimport a */ const text = `\nimport b`; with (Math) console.log(abs(3))");
    project.judge("b.js").gives("AC");
}

#[test]
fn online_judge_is_set_for_solutions() {
    needs!("javac", "rustc", "cargo");
    let project = Project::with_sum();
    let rust = "fn main() { print!(\"{}\", if cfg!(ONLINE_JUDGE) { 3 } else { 0 }) }";
    project.file("a.rs", rust).file("b/src/main.rs", rust);
    project.file("b/Cargo.toml", "[package]\nname = 'b'\nversion = '0.1.0'");
    project.file("A.java", java("System.getProperty(\"ONLINE_JUDGE\") == null ? 0 : 3"));
    project.judge("a.rs -s b A.java -t 10").gives("AC AC AC");
}

pub fn java(printed: &str) -> String {
    format!(
        "class A {{ public static void main(String[] a) {{ System.out.println({printed}); }} }}"
    )
}

#[test]
fn flags_reach_both_the_java_compiler_and_the_virtual_machine() {
    needs!("javac");
    let project = Project::with_sum();
    project.file("A.java", java("new java.util.Date(0, 0, Integer.getInteger(\"N\")).getDate()"));
    let flags =
        |more: &str| format!("[language.java]\nflags = '-DN=3 -Xss8m -XX:+UseParallelGC {more}'");
    project.file("gavel.toml", flags("")).judge("A.java -t 10").gives("AC");
    project
        .file("gavel.toml", flags("-Xlint:all -Werror"))
        .judge("A.java")
        .gives("CE")
        .says("deprecat");
}

#[test]
fn a_first_line_that_names_pypy_is_honoured() {
    needs!("pypy3");
    let body = "import sys\nprint(3 if sys.implementation.name == 'pypy' else 0)";
    let project = Project::with_sum();
    project.file("a.py", format!("#!/usr/bin/env pypy3\n{body}")).file("b.py", body);
    project.judge("a.py b.py").gives("AC WA");
}

#[test]
fn char_is_signed_whatever_the_compiler_prefers() {
    needs!("gcc");
    let project = Project::with_sum();
    project.file("a.c", "#include <stdio.h>\nint main() { char c = -3; printf(\"%d\", -c); }");
    project
        .file("gavel.toml", "[language.c]\ncompiler = 'gcc -funsigned-char'")
        .judge("a.c")
        .gives("AC");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_language_that_the_user_adds_names_its_system_paths() {
    let project = Project::with_sum();
    let state = project.file("../state/three", "3").path("../state").display().to_string();
    project.file("a.x", format!("cat {state}/three"));
    project.gavel("a.x").exits(2).says("[language.NAME]");
    project.judge("-s a.x").gives("JE").says("[language.NAME]");
    let table = "[language.x]\nextensions = ['x']\nrun = 'sh'\n";
    let with_path = |path: &str| format!("{table}system-paths = ['{path}']");
    project.user_settings(table).judge("a.x").gives("RE");
    project.user_settings(&with_path(&state)).judge("a.x").gives("AC");
    for path in ["/etc", "/", "/etc/../etc/", "~"] {
        project
            .user_settings(&with_path(path))
            .gavel("a.x")
            .exits(2)
            .says("name only the toolchain's part");
    }
    project.user_settings(table).file("gavel.toml", with_path(&state));
    project.gavel("a.x").exits(2).says("only your own config.toml");
}

#[test]
fn a_command_gets_the_system_paths_of_its_runtime() {
    needs!("mcs");
    let project = Project::with_sum();
    project.add("sum/sum.cs").shell("mcs sum.cs").exits(0);
    project.judge("-c 'mono sum.exe'").gives("AC");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_new_compiler_may_write_beside_the_source() {
    let project = Project::with_sum();
    project
        .script("xc", "cp \"$1\" \"$1.o\" && cat \"$1.o\" >\"$3\"")
        .file("a.x", "#!/bin/sh\necho 3");
    project
        .file("gavel.toml", "[language.x]\nextensions = ['x']\ncompiler = './xc'")
        .judge("a.x")
        .gives("AC");
    assert!(!project.path("a.x.o").exists());
}

#[test]
fn a_wrapper_from_conda_finds_its_environment() {
    let project = Project::with_sum();
    project
        .script("../env/bin/x", "exec $CONDA_PREFIX/libexec/x")
        .script("../env/libexec/x", "echo 3");
    project.file("../env/conda-meta/history", "").judge("-c ../env/bin/x").gives("AC");
}
