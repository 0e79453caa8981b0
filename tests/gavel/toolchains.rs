//! Compilers and interpreters that are installed outside `/usr`.

use std::path::PathBuf;

use crate::support::{Project, Said, repository, skip};

/// A tool that `.ci/run` installs.
fn installed(name: &str) -> Option<PathBuf> {
    let folder = repository("target/tools").join(name).canonicalize().ok();
    if folder.is_none() {
        assert!(std::env::var_os("CI").is_none(), "{name} is not in target/tools");
        skip(&format!("{name} is not in target/tools; .ci/run installs it"));
    }
    folder
}

/// A project whose user has an empty home folder, `../home`, and `folders` of it in `PATH`.
fn user_with(folders: &[&str]) -> Project {
    let project = Project::with_sum().with_own_cache();
    let home = project.file("../home/.ssh/key", "3\n").path("../home");
    let own = folders.iter().map(|folder| format!("{}:", home.join(folder).display()));
    let path = own.collect::<String>() + "/usr/bin:/bin";
    project.env("HOME", home.display()).env("PATH", path)
}

/// Runs a command with the `PATH` of the project's user.
fn run(project: &Project, line: &str) -> Said {
    let mut shell = project.prepare(std::process::Command::new("/bin/sh"));
    shell.args(["-c", line]).output().unwrap().into()
}

/// Gavel must use `version` of the interpreter `name`, as the user's shell does.
#[track_caller]
fn uses(project: &Project, name: &str, version: &str) {
    assert_eq!(run(project, name).exits(0).stdout, version, "in the shell");
    project.file("cases/1.out", version).judge(&format!("-c {name} -t 20")).gives("AC");
}

fn prints_java_version(project: &Project) -> &Project {
    let main = r#"public class Main { public static void main(String[] arguments) {
        System.out.println(System.getProperty("java.specification.version")); } }"#;
    project.file("Main.java", main)
}

#[test]
fn sdkmans_current_link_chooses_between_jdk_8_and_25() {
    let (Some(old), Some(new)) = (installed("jdk8"), installed("jdk25")) else { return };
    let project = user_with(&[".sdkman/candidates/java/current/bin"]);
    let candidates = "../home/.sdkman/candidates/java";
    project.link(&format!("{candidates}/8"), old);
    project.link(&format!("{candidates}/25"), new.join("lib/jvm"));
    for (candidate, version) in [("8", "1.8"), ("25", "25")] {
        run(&project, &format!("ln -sfn {candidate} {candidates}/current")).exits(0);
        prints_java_version(&project).file("cases/1.out", version);
        project.judge("Main.java -t 20").gives("AC");
    }
}

#[test]
fn kotlin_reads_the_file_at_the_top_of_its_distribution() {
    let project = user_with(&[".sdkman/candidates/kotlin/current/bin"]);
    let candidates = "../home/.sdkman/candidates/kotlin";
    project.script(&format!("{candidates}/2.0/bin/kotlinc"), r#"cat "${0%/*}/../build.txt""#);
    project.file(&format!("{candidates}/2.0/build.txt"), "2.0");
    project.link(&format!("{candidates}/current"), "2.0");
    uses(&project, "kotlinc", "2.0");
}

#[test]
fn a_homebrew_program_loads_other_formulas_but_no_settings() {
    needs!("gcc");
    // `tool` is linked into `bin`. `lonely` is keg-only, and so is the library `two`.
    let project = user_with(&["brew/opt/lonely/bin", "brew/bin"]);
    project.file("../one.c", "int one() { return 1; }").file("../two.c", "int two() { return 2; }");
    let tool = r#"#include <stdio.h>
        int one(), two();
        int main(int count, char** paths) {
            if (count > 1 && !fopen(paths[1] + 5, "r")) return 1;
            printf("%d", one() + two()); }"#;
    project.file("../tool.c", tool);
    let pour = r#"set -e; mkdir ~/brew; cd ~/brew
        mkdir -p bin lib opt etc var Cellar/one/1/lib Cellar/two/1/lib Cellar/tool/1/bin
        gcc -shared ../../one.c -o Cellar/one/1/lib/libone.so
        gcc -shared ../../two.c -o Cellar/two/1/lib/libtwo.so
        ln -s ../Cellar/one/1/lib/libone.so lib/
        ln -s ../Cellar/two/1 opt/two
        gcc ../../tool.c -o Cellar/tool/1/bin/tool -Llib -Lopt/two/lib -lone -ltwo \
            -Wl,-rpath,$PWD/lib:$PWD/opt/two/lib
        ln -s ../Cellar/tool/1/bin/tool bin/
        mkdir -p Cellar/lonely/1/bin Cellar/lonely/1/libexec/bin
        cp bin/tool Cellar/lonely/1/libexec/bin/lonely
        ln -s ../libexec/bin/lonely Cellar/lonely/1/bin/
        ln -s ../Cellar/lonely/1 opt/lonely
        touch etc/key var/database"#;
    run(&project, pour).exits(0);
    uses(&project, "tool", "3");
    uses(&project, "lonely", "3");
    for (file, verdict) in [("lib/libone.so", "AC"), ("etc/key", "RE"), ("var/database", "RE")] {
        let path = project.path("../home/brew").join(file);
        project.judge(&format!("-c 'tool open:{}'", path.display())).gives(verdict);
    }
}

#[test]
fn only_the_code_of_an_installation_can_be_read() {
    let project = user_with(&[".local/bin"]);
    project.script("../home/.local/bin/show", r#"read -r file; cat "${0%/*}/../$file""#);
    let private = ["conf/settings.xml", "library/diary", "my-linux-keys/key", "share/keyring"];
    for (index, file) in ["lib/module"].into_iter().chain(private).enumerate() {
        project.file(&format!("../home/.local/{file}"), "3");
        project.case(&format!("cases/{index}"), file, "3");
    }
    project.judge("-c show").gives("AC RE RE RE RE");
}
