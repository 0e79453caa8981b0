use crate::support::{Project, Said, repository};
use crate::terminal::WEB;

fn ten_cases() -> Project {
    let project = Project::new();
    (1..=10).for_each(|number| {
        _ = project.case(&format!("cases/{number}"), WEB, if number == 5 { "1" } else { "3" })
    });
    project
}

/// Runs each shard into `shard-I.json`, and returns their exit codes.
fn shard(project: &Project, arguments: &str, count: usize) -> Vec<i32> {
    (1..=count)
        .map(|index| {
            project
                .gavel(&format!("{arguments} --shard {index}/{count} --json shard-{index}.json"))
                .code
                .unwrap()
        })
        .collect()
}

fn assert_same(merged: &Said, whole: &Said) {
    assert_eq!(merged.code, whole.code);
    ["case", "solution", "verdict", "score"]
        .into_iter()
        .for_each(|field| assert_eq!(merged.column(field), whole.column(field)));
    ["name", "passed", "score", "max_score", "groups"]
        .into_iter()
        .for_each(|field| assert_eq!(merged.standings(field), whole.standings(field)));
}

#[test]
fn shards_are_balanced_and_merge_into_the_whole_run() {
    for (flags, count) in [("", 3), ("--fail-fast", 3), ("--exit-zero", 2), ("", 12)] {
        let project = ten_cases();
        shard(&project, flags, count);
        let sizes: Vec<_> = (1..=count)
            .map(|index| project.read(&format!("shard-{index}.json")).matches("\"case\"").count())
            .collect();
        assert!(
            sizes.iter().all(|size| (10 / count..=10usize.div_ceil(count)).contains(size)),
            "{sizes:?}"
        );
        assert_same(&project.shell("gavel merge $(ls -r shard-*) --json -"), &project.judge(flags));
    }
}

#[test]
fn a_packages_scores_and_expectations_are_left_to_merge() {
    needs!("gcc");
    let project = crate::packages::scored();
    for code in [0, 1] {
        assert_eq!(shard(&project, "p", 3), [0, 0, 0]);
        assert_same(
            &project.shell("gavel merge shard-* --json -").exits(code),
            &project.judge("p"),
        );
        project.shell("cp p/submissions/accepted/* p/submissions/wrong_answer").exits(0);
    }
}

#[test]
fn a_missing_repeated_foreign_or_newer_shard_is_refused() {
    let project = ten_cases();
    shard(&project, "", 2);
    project.gavel("merge shard-2.json").exits(2).says("shard 1/2 is missing");
    project
        .gavel("merge shard-1.json shard-2.json shard-1.json")
        .exits(2)
        .says("shard 1/2 is repeated");
    project.gavel("--json whole.json");
    project.gavel("merge shard-1.json shard-2.json whole.json").exits(2).says("not a shard");
    for flags in
        ["--shard 2/3", "--shard 2/2 -t 5", "--shard 2/2 --filter '1*'", "--shard 2/2 -c cat"]
    {
        project.gavel(&format!("{flags} --json other.json"));
        project.gavel("merge shard-1.json other.json").exits(2).says("another run");
    }
    project.file("cases/5.out", "3").gavel("--shard 2/2 --json other.json");
    project.gavel("merge shard-1.json other.json").exits(2).says("another run");
    project
        .file("newer.json", r#"{"version": 2, "results": 5}"#)
        .gavel("merge newer.json")
        .exits(2)
        .says("format version is 2");
    project
        .file("cut.json", &project.read("shard-2.json")[..100])
        .gavel("merge shard-1.json cut.json")
        .exits(2)
        .says("cut.json");
    project.gavel("--shard 0/2").exits(2);
}

#[test]
fn the_manuals_gnu_parallel_recipe_works() {
    needs!("parallel");
    let manual = std::fs::read_to_string(repository("docs/ci.md")).unwrap();
    let recipe = manual
        .split("```sh\n")
        .find(|block| block.starts_with("parallel"))
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let project = ten_cases().env("PARALLEL_HOME", "../parallel");
    project
        .file("solution.py", "print(3)")
        .shell(recipe)
        .exits(1)
        .says("FAILED 10 cases")
        .says("9 AC, 1 WA");
}

#[test]
fn shards_whose_solutions_differ_in_any_file_are_refused() {
    needs!("python3");
    for (solution, file) in [
        ("-s sol", "sol/main.py"),
        ("a.py", "lib.py"),
        ("-c 'python3 a.py'", "lib.py"),
        ("a.py", "a.py"),
    ] {
        let project = Project::with_sum();
        let source = format!("import lib #{}", " ".repeat(70_000));
        project
            .file("a.py", &source)
            .file("lib.py", "print(3) #")
            .file("sol/main.py", "print(3) #");
        let original = project.read(file);
        // The second shard has no case, and still answers for its solution.
        for (end, code) in [("a", 0), ("b", 2)] {
            project
                .file(file, format!("{original}a"))
                .gavel(&format!("{solution} --shard 1/2 --json s1.json"));
            project
                .file(file, format!("{original}{end}"))
                .gavel(&format!("{solution} --shard 2/2 --json s2.json"));
            project.gavel("merge s1.json s2.json").exits(code);
        }
    }
}

#[test]
fn shards_agree_on_compiler_flags_and_variables() {
    let project = Project::with_sum();
    project.case("cases/2", "1 2", "3").script("a.sh", "echo 3");
    let merged = |settings: &str, flags: &str| {
        project.file("gavel.toml", "").gavel("a.sh --shard 1/2 --json 1.json");
        project
            .file("gavel.toml", settings)
            .gavel(&format!("a.sh --shard 2/2 --json 2.json {flags}"));
        project.gavel("merge 1.json 2.json")
    };
    merged("", "--env MODE=fast").exits(2).says("another run");
    merged("[language.cpp]\nflags = '-DFAST'", "").exits(2).says("another run");
    merged("[language.cpp]\ntime-factor = 2", "").exits(2).says("another run");
    merged("[language.cpp]\ncompiler = 'clang++'", "--env HOME").exits(0);
}
