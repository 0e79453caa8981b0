use crate::support::{Project, Said, find_tool};

const PRINTS_N: &str = "#include <stdio.h>\n#include \"n.h\"\nint main() { printf(\"%d\", N); }";

fn entries(project: &Project) -> usize {
    std::fs::read_dir(project.path("../cache/gavel"))
        .unwrap()
        .filter(|entry| entry.as_ref().unwrap().path().join("program").exists())
        .count()
}

#[test]
fn a_build_is_reused_until_anything_that_it_read_changes() {
    needs!("gcc");
    let project = Project::with_sum().with_own_cache();
    project
        .file("a.c", PRINTS_N)
        .file("lib/n.h", "#ifndef N\n#define N 3\n#endif")
        .file("gavel.toml", "[language.c]\ninclude = ['lib']");
    project.judge("a.c").gives("AC");
    project.file("unrelated.c", "").judge("a.c").gives("AC");
    assert_eq!(entries(&project), 1);
    // The same size, and the same modification time.
    project.shell("cp -p lib/n.h old; sed -i s/3/4/ lib/n.h; touch -r old lib/n.h").exits(0);
    project.judge("a.c").gives("WA");
    project.file("gavel.toml", "[language.c]\ninclude = ['lib']\nflags = '-DN=3'").judge("a.c").gives("AC");
    project.file("n.h", "#undef N\n#define N 5").judge("a.c").gives("WA").says("got 5");
}

#[test]
fn a_header_that_only_the_compiler_knows_of_counts_too() {
    needs!("gcc");
    let project = Project::with_sum();
    project.file("a.c", PRINTS_N.replace("n.h", "../far/n.txt")).file("../far/n.txt", "#define N 3");
    project.judge("a.c").gives("CE").says("--allow");
    project.judge("a.c --allow ../far").gives("AC");
    project.file("../far/n.txt", "#define N 4").judge("a.c --allow ../far").gives("WA");
    project.judge("a.c").gives("CE");
}

#[test]
fn a_new_compiler_builds_again() {
    needs!("gcc");
    let project = Project::with_sum();
    let compiler = |n| {
        _ = project
            .script("tools/cc", &format!("exec {} -DN={n} \"$@\"", find_tool("gcc").unwrap().display()))
    };
    project.file("a.c", PRINTS_N).file("n.h", "").file("gavel.toml", "[language.c]\ncompiler = 'tools/cc'");
    compiler(3);
    project.judge("a.c").gives("AC");
    compiler(4);
    project.judge("a.c").gives("WA");
}

#[test]
fn runs_at_once_share_a_cache_that_stays_bounded() {
    needs!("gcc");
    let project = Project::with_sum().with_own_cache().env("GAVEL_CACHE_LIMIT", "2M");
    (0..6).for_each(|index| _ = project.file(&format!("{index}.c"), format!("int v{index};\n{PRINTS_N}")));
    project.file("n.h", "#define N 3");
    let runs: Vec<_> =
        (0..12).map(|index| project.command(&format!("{}.c", index % 6)).spawn().unwrap()).collect();
    runs.into_iter().for_each(|run| _ = Said::from(run.wait_with_output().unwrap()).exits(0));
    project.file("n.h", "#define N (3)").gavel("0.c").exits(0);
    // Each static program is some 700 KB.
    assert!((1..=3).contains(&entries(&project)), "{}", entries(&project));
}

#[test]
fn a_compile_error_is_shown_once_and_fails_every_case() {
    needs!("gcc", "python3");
    let project = Project::with_sum();
    project.case("cases/2", "", "").file("a.c", "#error my own words").file("a.py", "print(3");
    assert_eq!(
        project.judge("a.c").exits(1).gives("CE CE").stderr.matches("error: #error my own words").count(),
        1
    );
    project.judge("a.py").gives("CE CE").says("SyntaxError");
}

#[test]
fn a_build_has_limits() {
    let project = Project::with_sum();
    project.script("chatty", "head -c 50000000 /dev/zero; sleep 20").file("a.x", "");
    project.file("gavel.toml", "[language.x]\nextensions = ['x']\ncompiler = './chatty'");
    project.judge("a.x").gives("CE").says("the compiler wrote more than 16 MiB");
}

#[test]
fn what_stands_above_a_precompiled_header_takes_effect() {
    needs!("g++");
    let mut project = Project::with_sum().with_own_cache();
    project.variables.push(("CI".to_owned(), "true".to_owned()));
    let source = |above: &str, edit: u8| {
        format!("{above}\n#include <bits/stdc++.h>\nint main() {{ assert({edit} == 0); std::cout << BODY; }}")
    };
    let headers = || project.shell("find ../cache -name '*.gch'").stdout.lines().count();
    // The header is made when it is needed for the second time.
    project.file("a.cpp", source("#define NDEBUG\n#define BODY 3", 1)).judge("a.cpp").gives("AC");
    assert_eq!(headers(), 0);
    project.file("a.cpp", source("// note\n#define NDEBUG\n#define BODY 3", 2)).judge("a.cpp").gives("AC");
    assert_eq!(headers(), 1);
    project.file("a.cpp", source("#define NDEBUG\n#define BODY 3", 3)).judge("a.cpp").gives("AC");
    project.file("a.cpp", source("#define BODY 3", 4)).judge("a.cpp").gives("RE").says("Assertion");
    project
        .file("a.cpp", source("#define NDEBUG\n#define BODY 3\n#pragma GCC poison printf", 5))
        .judge("a.cpp")
        .gives("CE")
        .says("poisoned");
}
