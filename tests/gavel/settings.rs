use crate::support::{Project, savings};

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn each_key_comes_from_the_strongest_place_that_has_it() {
    let project = Project::new();
    project
        .user_settings("time-limit = 9\nmemory-limit = '1G'\noutput-limit = 7\ncompare = 'tokens'");
    project
        .file(
            "gavel.toml",
            "time-limit = 5\nmemory-limit = 100\nignore-case = true\nsolution = 'a.sh'",
        )
        .script("a.sh", "cat");
    project
        .file("cases/strict/gavel.toml", "time-limit = 1.5\nignore-case = false")
        .case("cases/strict/1", "a", "A")
        .case("cases/1", "a", "A");
    crate::terminal::snapshot("list.txt", &project.gavel("list -e 1e-6").exits(0).stdout);
    let said = project.judge("-m 200").gives("AC WA");
    assert_eq!(said.column("time_limit_ms"), ["5000.0", "1500.0"]);
    assert_eq!(said.column("memory_limit_kib"), ["204800", "204800"]);
}

#[test]
fn paths_are_relative_to_the_file_and_searches_stop_at_the_top() {
    let project = Project::new();
    project
        .file("../gavel.toml", "broken")
        .file(".git/HEAD", "")
        .file("gavel.toml", "time-limit = 7");
    project.file("a/gavel.toml", "solution = 'x.sh'").script("a/x.sh", "echo a").case(
        "a/cases/1",
        "",
        "a",
    );
    project
        .file("b/gavel.toml", "command = 'sh x.sh'")
        .script("b/x.sh", "echo b")
        .case("b/1", "", "b");
    assert_eq!(project.judge(".").gives("AC AC").column("solution"), ["a/x.sh", "sh x.sh"]);
    assert_eq!(
        project.shell("cd a && gavel --json -").gives("AC").column("time_limit_ms"),
        ["7000.0"]
    );
    project.shell("cd b && gavel --json -").gives("AC");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, complaint) in [
        (
            "\n\ntimelimit = 1",
            "gavel.toml: line 3: unknown key `timelimit`; did you mean `time-limit`?",
        ),
        ("Time_Limit = 1", "did you mean `time-limit`?"),
        ("[language.cpp]\nflag = '-O0'", "line 2: unknown key `flag`; did you mean `flags`?"),
        ("time-limit = 'fast'", "line 1: time-limit: invalid value 'fast'"),
        ("compare = 'loose'", "possible values: lines, tokens, exact"),
        ("ignore-case = 'yes'", "must be true or false"),
        ("points = -1", "points must be a number"),
        ("solution = 'gone.cpp'", "line 1: solution: gone.cpp: No such file"),
        ("a = 1\nb = ", "gavel.toml: line 2"),
        ("file-io = ['../in', 'out']", "without a folder"),
    ] {
        Project::with_sum().file("gavel.toml", text).gavel("-c cat").exits(2).says(complaint);
    }
    let project = Project::with_sum();
    project
        .file("cases/z/gavel.toml", "nonsense = 1")
        .case("cases/z/1", "", "")
        .judge("-c 'echo 3'")
        .gives("AC JE");
}

#[test]
fn any_saving_gives_the_same_settings() {
    for text in savings("# é\ncompare = \"Tokens\"\ntime-limit = \"500 MS\"\n") {
        let said =
            Project::with_sum().file("gavel.toml", text).judge("-c 'echo \" 3\"'").gives("AC");
        assert_eq!(said.column("time_limit_ms"), ["500.0"]);
    }
}

#[test]
fn a_file_in_the_project_cannot_reach_out_but_the_users_own_can() {
    for text in [
        "no-sandbox = true",
        "allow = ['..']",
        "allow-write = ['..']",
        "env = ['HOME']",
        "json = 'report.json'",
        "keep = 'kept'",
        "solution = '../far/a.sh'",
        "checker = 'link.sh'",
        "command = 'cat ../far/three'",
        "[language.c]\ninclude = ['../far']",
        "[language.c]\nflags = '-I ../far'",
        "[language.c]\ncompiler = '../far/a.sh'",
    ] {
        let project = Project::with_sum();
        project
            .script("../far/a.sh", "echo 3")
            .file("../far/three", "3")
            .link("link.sh", "../far/a.sh");
        project.link("cases/link.sh", "../link.sh");
        project
            .file("cases/gavel.toml", text.replace("../far", "../../far"))
            .judge("")
            .exits(2)
            .gives("JE")
            .says("--allow");
    }
    let project = Project::with_sum().env("THREE", 3);
    project
        .user_settings("env = 'THREE'\ncsv = 'marks.csv'")
        .script("../far/a.sh", "echo $THREE")
        .file("gavel.toml", "solution = '../far/a.sh'");
    project.gavel("--allow ../far").exits(0);
    assert!(project.read("../config/gavel/marks.csv").contains("a.sh"));
}

#[test]
fn a_contestant_has_a_library_and_flags_of_their_own() {
    needs!("g++");
    let project = Project::with_sum();
    project.user_settings(
        "[language.cpp]\ninclude = ['../../library']\nflags = ['-DLOCAL', '-std=c++17']\ntime-factor = 3",
    );
    project
        .file("../library/atcoder/dsu", "#include \"atcoder/dsu.hpp\"")
        .file("../library/atcoder/dsu.hpp", "int three = 3;");
    project.file("a.cpp", "#include <cstdio>\n#include <atcoder/dsu>\nint main() {\n#if defined LOCAL && __cplusplus == 201703\nprintf(\"%d\", three);\n#endif\n}");
    assert_eq!(project.judge("a.cpp").gives("AC").column("time_limit_ms"), ["6000.0"]);
    project
        .gavel("list a.cpp")
        .says("build: ")
        .says("-DLOCAL")
        .says("language.cpp.flags")
        .says("config.toml)");
}

#[test]
fn python_files_can_go_to_pypy() {
    needs!("pypy3");
    for text in [
        "[language.pypy]\nextensions = ['.py']",
        "[language.python]\ncompiler = 'pypy3'",
        "[language.python]\nrun = 'pypy3 {source}'",
    ] {
        Project::with_sum()
            .file("gavel.toml", text)
            .file("a.py", "import __pypy__\nprint(3)")
            .judge("a.py")
            .gives("AC");
    }
}

#[test]
fn a_language_can_be_added() {
    let project = Project::with_sum();
    project
        .file("a.awk", "{ print $1 + $2 }")
        .file("b.rev", "3 ohce")
        .script("backwards", "rev \"$1\" >\"$3\"");
    project.file("gavel.toml", "[language.awk]\nextensions = 'awk'\nrun = 'awk -f'\n[language.rev]\nextensions = ['rev']\ncompiler = './backwards'\nrun = 'sh'");
    project.judge("a.awk b.rev").gives("AC AC");
}

#[test]
fn a_relative_tolerance_of_one_or_more_is_refused() {
    let project = Project::with_sum();
    for (flags, advice) in
        [("-e 1e6", "1e-6"), ("-e 1", "--abs-tolerance 1"), ("--rel-tolerance 9", "1e-9")]
    {
        project.gavel(&format!("-c 'echo 0' {flags}")).exits(2).says(advice);
        project.gavel(&format!("compare cases/1.out cases/1.in {flags}")).exits(2).says(advice);
    }
    project.judge("-c 'echo 4' --abs-tolerance 1").gives("AC");
    project
        .file("gavel.toml", "tolerance = 1e6")
        .gavel("-c 'echo 0'")
        .exits(2)
        .says("line 1")
        .says("1e-6");
}

#[test]
fn a_conflict_between_keys_is_blamed_on_one_of_their_lines() {
    let project = Project::with_sum();
    project.file("gavel.toml", "jobs = 1\nquiet = true\nverbose = true");
    project.gavel("-c cat").exits(2).says("gavel.toml: line 3");
}

#[test]
fn a_tilde_after_the_include_flag_is_the_home_folder() {
    needs!("gcc");
    let project = Project::with_sum();
    let home = project.path("../home");
    project
        .file("../home/lib/three.h", "#define THREE \"3\"")
        .user_settings("[language.c]\nflags = '-I~/lib'");
    project.file("a.c", "#include <stdio.h>\n#include <three.h>\nint main() { puts(THREE); }");
    project.env("HOME", home.display()).judge("a.c").gives("AC");
}

#[test]
fn a_projects_include_adds_to_the_users() {
    needs!("gcc");
    let project = Project::with_sum();
    project.user_settings("[language.c]\ninclude = ['mine']");
    project.file("../config/gavel/mine/one.h", "#define ONE 1");
    project.file("../config/gavel/mine/two.h", "#error the nearer file comes first");
    project
        .file("gavel.toml", "[language.c]\ninclude = ['lib']")
        .file("lib/two.h", "#define TWO 2");
    let includes = "#include <stdio.h>\n#include <one.h>\n#include <two.h>\n";
    project.file("a.c", format!("{includes}int main() {{ printf(\"%d\", ONE + TWO); }}"));
    project.judge("a.c").gives("AC");
}

#[test]
fn the_working_folders_file_holds_for_cases_elsewhere_below_their_own() {
    for is_in_git in [false, true] {
        let project = Project::new();
        if is_in_git {
            project.file(".git/HEAD", "");
        }
        project.file("sol/gavel.toml", "tolerance = 0.1\ntime-limit = 7\npoints = 5\nhide = 'x'");
        project.script("sol/a.sh", "echo 1.01").case("downloads/1", "", "1");
        let judge = || project.shell("cd sol && gavel a.sh ../downloads --json -");
        assert_eq!(judge().gives("AC").column("max_score"), ["null"]);
        project.file("downloads/gavel.toml", "tolerance = 0.001");
        assert_eq!(judge().gives("WA").column("time_limit_ms"), ["7000.0"]);
    }
}
