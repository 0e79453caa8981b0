use crate::support::{GAVEL, Project, Said, repository};

/// The input that a run saved.
fn saved(project: &Project, said: Said) -> String {
    let said = said.exits(1);
    project.read(said.stdout.split("\nsaved ").nth(1).unwrap().split_whitespace().next().unwrap())
}

fn spider(change: (&str, &str)) -> Project {
    let project = Project::new();
    project.file(
        "a.cpp",
        std::fs::read_to_string(repository("bench/programs/spider.cpp"))
            .unwrap()
            .replace(change.0, change.1),
    );
    project
}

#[test]
fn a_right_solution_survives() {
    needs!("g++");
    let project = spider(("", ""));
    project.gavel("stress a.cpp --problem spider --count 300").exits(0).says("300 inputs passed");
    project.gavel(&format!("stress -c '{GAVEL} solve grid' --problem grid --count 150")).exits(0);
    project
        .gavel("stress a.cpp --problem spider --duration 2000ms")
        .exits(0)
        .says("no failure found");
    assert!(!project.path("cases").exists());
}

#[test]
fn climbing_from_the_bottom_shrinks_to_a_tiny_web() {
    needs!("g++");
    let project = spider(("rungs.rbegin(), rungs.rend()", "rungs.begin(), rungs.end()"));
    for seed in [1, 333, 777, 12_990] {
        let input =
            saved(&project, project.gavel(&format!("stress a.cpp --problem spider --seed {seed}")));
        let header: Vec<u32> =
            input.split_whitespace().take(2).map(|word| word.parse().unwrap()).collect();
        assert!(header[0] <= 4 && header[1] <= 4, "{input}");
    }
    project.judge("").gives("AC AC AC AC");
    project.judge("a.cpp").gives("WA WA WA WA");
}

#[test]
fn the_seed_reproduces_it_and_no_file_is_replaced() {
    needs!("g++");
    let project = spider(("rungs.rbegin(), rungs.rend()", "rungs.begin(), rungs.end()"));
    let first = project
        .gavel("stress a.cpp --problem spider -j 5")
        .says("WA")
        .says("diff (")
        .says("rerun: gavel a.cpp cases/spider-stress-");
    let command =
        first.stdout.split("reproduces it: ").nth(1).unwrap().lines().next().unwrap().to_owned();
    let input = saved(&project, first);
    assert_eq!(
        saved(&project, project.shell(&command).says("0 inputs passed").says("-2.in")),
        input
    );
    assert_eq!(project.path("cases").read_dir().unwrap().count(), 4);
}

#[test]
fn the_generators_reach_the_awkward_shapes() {
    // Each solution is right except on the shape.
    for (problem, is_awkward) in [
        ("spider", "head -1 input | grep -q '^[0-9]* 0 '"),
        ("spider", "tail -n +2 input | cut -d' ' -f3 | sort | uniq -d | grep -q ."),
        ("grid", "grep -q '^[RDLU]*L[RDL]*U[RDLU]*$' output"),
        ("grid", "grep -q '^[0-9]\\{21,\\}' output"),
    ] {
        let project = Project::new();
        project.script(
            "a.sh",
            &format!(
                "cat >input; {GAVEL} solve {problem} input >output; {is_awkward} || cat output"
            ),
        );
        project
            .gavel(&format!("stress a.sh --problem {problem} --count 300 --allow {GAVEL}"))
            .exits(1)
            .says("got no output");
    }
}

/// Shrinks what `generator` prints for a solution that crashes where the awk program `bug` says.
fn shrunk(generator: &str, valid: &str, bug: &str) -> String {
    let project = Project::new();
    project
        .script("generate.sh", &format!("printf '{generator}'"))
        .script("valid.sh", &format!("awk '{valid}'"))
        .script("a.sh", &format!("awk '{bug}'"));
    saved(
        &project,
        project.gavel("stress a.sh --generator generate.sh --validator valid.sh --save found"),
    )
}

#[test]
fn a_count_shrinks_with_the_items_that_it_counts() {
    let on_a_line = "NR == 1 { n = $1 } NR == 2 { k = NF } END { exit !(NR == 2 && n == k) }";
    assert_eq!(
        shrunk(
            "6\\n5 81 3 700 2 9\\n",
            on_a_line,
            "NR == 2 { for (i = 1; i <= NF; i++) if ($i > 99) exit 1 }"
        ),
        "1\n100\n"
    );
    let a_line_each = "NR == 1 { m = $2; ok = NF == 2 } NR > 1 && NF != 2 { ok = 0 } END { exit !(ok && NR == m + 1) }";
    assert_eq!(
        shrunk("9 4\\n1 2\\n3 4\\n7 7\\n5 6\\n", a_line_each, "NR > 1 && $1 == $2 { exit 1 }"),
        "0 1\n1 1\n"
    );
    let in_a_string =
        "NR == 1 { n = $1 } NR == 2 { k = length($0) } END { exit !(NR == 2 && n == k) }";
    assert_eq!(shrunk("8\\nbcbxxcbc\\n", in_a_string, "/xx/ { exit 1 }"), "2\nxx\n");
    let parallel = "NR == 1 { n = $1; ok = NF == 1 } NR > 1 && NF != n { ok = 0 } END { exit !(ok && NR == 3) }";
    assert_eq!(shrunk("4\\n1 2 3 4\\n5 6 -7 8\\n", parallel, "/-[1-9]/ { exit 1 }"), "1\n0\n-1\n");
}

#[test]
fn without_a_validator_only_generated_inputs_are_kept() {
    let project = Project::new();
    project
        .script("generate.sh", "seq $(($2 * $1 % 50 + 1))")
        .script("a.sh", "test $(wc -l) -lt 5");
    let said = project.gavel("stress a.sh --generator './generate.sh 37'");
    assert_eq!(saved(&project, said), "1\n2\n3\n4\n5\n");
}

#[test]
fn a_failing_helper_is_not_a_finding() {
    needs!("gcc");
    let project = Project::new();
    project.script("fails.sh", "exit 1").script("a.sh", "cat").file("broken.c", "?");
    for flags in [
        "--generator fails.sh",
        "--generator broken.c",
        "--generator echo --reference fails.sh",
        "--generator echo --validator fails.sh",
    ] {
        project.gavel(&format!("stress a.sh {flags}")).exits(2).says("JE").says("seed 1");
    }
    project.gavel("stress broken.c --generator echo").exits(1).says("CE");
    project.gavel("stress a.sh").exits(2).says("--generator");
    project
        .gavel("stress a.sh --generator echo --count 5")
        .exits(0)
        .says("only limits and crashes were tested");
    assert!(!project.path("cases").exists());
}

#[test]
fn a_finding_joins_the_cases_that_the_solution_has() {
    let stress = "stress round/a.sh --generator echo";
    let project = Project::new();
    project.script("round/a.sh", "test $(cat) = sample").script("round/b.sh", "");
    project.case("round/a", "sample", "").case("round/b", "", "");
    project.gavel(stress).exits(1).says("saved round/a-stress-1.in");
    assert_eq!(project.judge("round/a.sh").column("case"), ["round/a", "round/a-stress-1"]);
    assert_eq!(project.judge("round/b.sh").column("case"), ["round/b"]);
    project.case("round/tests/1", "", "").gavel(stress).says("saved round/tests/stress-1.in");
    assert!(!project.path("cases").exists());
}
