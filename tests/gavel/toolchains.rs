//! Compilers and interpreters that are installed outside `/usr`.
//!
//! The JDKs, mise and rbenv are real. The other managers are stand-ins with the real layouts.

use std::path::PathBuf;

use crate::support::{Project, Said, repository, skip};

/// A tool that `.ci/run` installs.
fn installed(name: &str) -> Option<PathBuf> {
    let folder = std::fs::canonicalize(repository("target/tools").join(name)).ok();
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

/// An interpreter that prints `version` whatever it is given. It reads that from its `lib`.
fn install(project: &Project, prefix: &str, name: &str, version: &str) {
    project.file(&format!("{prefix}/lib/version"), version);
    project.script(&format!("{prefix}/bin/{name}"), r#"cat "${0%/*}/../lib/version""#);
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

/// Chooses a version as asdf does.
const ASDF: &str = r#"chosen=$ASDF_NODE_VERSION
for folder in . .. "$HOME"; do
    file=$folder/${ASDF_TOOL_VERSIONS_FILENAME:-.tool-versions}
    test -z "$chosen" && test -e "$file" && read -r _ chosen <"$file"
done
program=$HOME/.asdf/installs/node/$chosen/bin/$2
test -x "$program" || { echo "No version is set for command $2"; exit 1; }
test "$1" = which && echo "$program" || exec "$program""#;

/// `call` is how the shim names the manager.
fn with_asdf(call: &str) -> Project {
    let project = user_with(&[".asdf/shims", "bin"]);
    let call = call.replace('~', project.path("../home").to_str().unwrap());
    project.script("../home/bin/asdf", ASDF);
    let shim = format!("# asdf-plugin: node 1\nexec {call} exec \"node\" \"$@\" # ' asdf '");
    project.script("../home/.asdf/shims/node", &shim);
    for version in ["1", "2", "3"] {
        install(&project, &format!("../home/.asdf/installs/node/{version}"), "node", version);
    }
    project
}

#[test]
fn asdf_is_followed_whatever_changes_its_choice() {
    // Before its rewrite in Go, a shim had the manager's whole path.
    for call in ["asdf", "~/bin/asdf"] {
        let project = with_asdf(call);
        for (file, version) in [("../home/", "1"), ("../", "2"), ("", "3"), ("", "1")] {
            project.file(&format!("{file}.tool-versions"), format!("node {version}\n"));
            uses(&project, "node", version);
        }
        let project = project.env("ASDF_TOOL_VERSIONS_FILENAME", "tools");
        for version in ["2", "3"] {
            uses(project.file("tools", format!("node {version}\n")), "node", version);
        }
        let project = project.env("ASDF_NODE_VERSION", "1");
        uses(&project, "node", "1");
        let project = project.env("ASDF_NODE_VERSION", "4");
        project.add("sum/sum.js").judge("sum.js").gives("JE").says("your version manager");
    }
}

#[test]
fn a_manager_is_asked_once_and_can_change_nothing() {
    let project = with_asdf("asdf").env("ASDF_NODE_VERSION", "3");
    // Neither of these is a file that chooses a version.
    let (broken, mark) = (project.path("../broken/now"), project.path("../broken/mark"));
    let first = format!("touch {}; test -e {} && exit 1", mark.display(), broken.display());
    project.file("../broken/.keep", "").script("../home/bin/asdf", &format!("{first}\n{ASDF}"));
    project.judge("-c node").gives("AC");
    assert!(!mark.exists());
    project.file("../broken/now", "").judge("-c node").gives("AC");
    run(&project, "node").exits(1);
    assert!(mark.exists());
}

#[test]
fn a_shim_with_nothing_behind_it_gives_way_to_the_next_program() {
    needs!("/usr/bin/gcc");
    let project = user_with(&["manager/shims"]);
    let manager = project.path("../home/manager/bin/manager");
    project.script("../home/manager/bin/manager", "exit 127");
    project.script("../home/manager/shims/gcc", &format!("exec {} exec gcc", manager.display()));
    project.add("sum/sum.c").judge("sum.c").gives("AC");
}

#[test]
fn rbenv_is_followed_from_a_root_that_only_its_shim_names() {
    needs!("/usr/bin/rbenv");
    let project = user_with(&["rubies/shims"]);
    for version in ["1", "2"] {
        install(&project, &format!("../home/rubies/versions/{version}"), "ruby", version);
    }
    run(&project, "export RBENV_ROOT=~/rubies; rbenv rehash && rbenv global 1").exits(0);
    uses(&project, "ruby", "1");
    run(&project, "RBENV_ROOT=~/rubies rbenv global 2").exits(0);
    uses(&project, "ruby", "2");
    uses(project.file(".ruby-version", "1\n"), "ruby", "1");
    project.file(".ruby-version", "9\n").judge("-c ruby").gives("JE").says("your version manager");
}

/// With versions 1 to 3 of `node`. Mise stays offline, also when the test itself runs it.
fn with_mise() -> Option<Project> {
    let mise = installed("mise")?.join("bin/mise");
    let project = user_with(&[".local/share/mise/shims", "bin"]).env("MISE_OFFLINE", 1);
    let config = project.path("../home/.config");
    let data = project.path("../home/.local/share");
    let state = project.path("../home/.local/state");
    let project = project
        .env("XDG_CONFIG_HOME", config.display())
        .env("XDG_DATA_HOME", data.display())
        .env("XDG_STATE_HOME", state.display());
    project.link("../home/bin/mise", mise);
    for version in ["1.0.0", "2.0.0", "3.0.0"] {
        let prefix = format!("../home/.local/share/mise/installs/node/{version}");
        install(&project, &prefix, "node", version);
    }
    run(&project, "mise reshim").exits(0);
    Some(project)
}

#[test]
fn mise_is_followed_whatever_changes_its_choice() {
    let Some(project) = with_mise() else { return };
    let choose = |file: &str, version: &str| {
        project.file(file, format!("[tools]\nnode = '{version}'\n"));
        run(&project, "mise trust --all").exits(0);
    };
    // With no version chosen, the shim runs the next program in `PATH`.
    project.script("../home/bin/node", "printf 0");
    uses(&project, "node", "0");
    for (file, version) in [
        ("../home/.config/mise/config.toml", "1.0.0"),
        ("../home/.config/mise/config.toml", "2.0.0"),
        (".config/mise.toml", "3.0.0"),
        ("mise.toml", "1.0.0"),
        ("mise.local.toml", "2.0.0"),
    ] {
        choose(file, version);
        uses(&project, "node", version);
    }
    choose("mise.local.toml", "3");
    uses(&project, "node", "3.0.0");
    install(&project, "../home/.local/share/mise/installs/node/3.1.0", "node", "3.1.0");
    run(&project, "mise reshim").exits(0);
    uses(&project, "node", "3.1.0");
    choose("mise.local.toml", "4.0.0");
    project.judge("-c node").gives("JE").says("your version manager");
    uses(&project.env("MISE_NODE_VERSION", "1.0.0"), "node", "1.0.0");
}

#[test]
fn a_command_in_a_projects_mise_settings_stays_in_the_sandbox() {
    let Some(project) = with_mise() else { return };
    // On CI, mise trusts every project.
    let project = project.env("CI", "true");
    let template = r#"{{ exec(command="touch ran; echo 1.0.0") }}"#;
    project.file("mise.toml", format!("[tools]\nnode = '{template}'\n"));
    project.judge("-c node");
    assert!(!project.path("ran").exists());
    // The control: the user's shell does run it.
    run(&project, "node").exits(0);
    assert!(project.path("ran").exists());
}
