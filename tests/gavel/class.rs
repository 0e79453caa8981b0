use crate::support::{Project, fixture};

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn each_student_is_scored_and_none_affects_another() {
    needs!("gcc", "python3");
    let project = Project::new();
    project.file("cases/easy/gavel.toml", "points = 10").case("cases/easy/1", "1 2", "3").case(
        "cases/easy/2",
        "2 1",
        "3",
    );
    project.file("cases/hard/gavel.toml", "points = 90").case("cases/hard/1", "5 5", "10");
    let good = project.path("class/1-good.c");
    project
        .file("class/1-good.c", fixture("sum/sum.c"))
        .file("class/2-folder/calculate.py", fixture("sum/sum.py"))
        .file("class/2-folder/notes.txt", "");
    project
        .file("class/3-partial/main.py", "import helper")
        .file("class/3-partial/helper.py", "print(3)");
    project.file("class/3-partial/gavel.toml", "points = 1000").case(
        "class/3-partial/own",
        "",
        "3",
    );
    project
        .file("class/4-broken.c", "int main(")
        .file("class/5-empty/.keep", "")
        .file("class/6-essay.docx", "PK");
    project
        .file("class/7-includes/a.c", "#include \"../1-good.c\"")
        .file("class/8-reads.py", format!("open({good:?})\n{}", fixture("sum/sum.py")));
    project
        .link("class/9-links/a.c", &good)
        .link("class/10-link.c", &good)
        .file("class/11-two/a.py", "")
        .file("class/11-two/b.py", "");
    let said = project.judge(". --solutions class --csv marks.csv").exits(2);
    assert_eq!(said.standings("verdict").join(" "), "AC AC WA CE CE JE CE RE CE CE JE");
    assert_eq!(said.standings("score")[..4], ["100.0", "100.0", "10.0", "0.0"]);
    assert_eq!(said.standings("max_score"), ["100.0"; 11]);
    assert!(
        project.read("marks.csv").contains("\n3-partial,WA,false,10,100,3,2,1,"),
        "{}",
        project.read("marks.csv")
    );
    assert!(project.read("marks.csv").contains("\n11-two,JE,false,,100,"));
    project.shell("rm -r class/11-two class/6*; gavel --solutions class --exit-zero").exits(0);
}

#[test]
fn a_large_class_fits_the_screen() {
    let project = Project::new();
    (0..100).for_each(|number| {
        _ = project.case(&format!("cases/{number}"), number.to_string(), number.to_string())
    });
    (0..60).for_each(|number| {
        _ = project.script(
            &format!("class/student-{number}.sh"),
            &format!("read n; echo $((n == {number} ? -1 : n))"),
        )
    });
    let said = project.gavel("--solutions class").exits(1).says("5940 AC, 60 WA");
    assert_eq!(
        said.stdout
            .lines()
            .filter(|line| line.starts_with("student-") && line.contains("99/100"))
            .count(),
        60
    );
    assert!(
        said.stdout.lines().all(|line| line.chars().count() <= 120)
            && said.stdout.lines().count() < 300,
        "{}",
        said.stdout
    );
}

#[test]
fn a_students_rerun_command_confines_it_in_the_same_way() {
    needs!("python3");
    let project = Project::with_sum();
    project.file("class/alice.py", fixture("sum/sum.py")).file("class/-bob.py", "import alice");
    let said = project.judge("--solutions class").gives("RE AC");
    let rerun = said.json()["results"][0]["details"]["rerun"].as_str().unwrap().to_owned();
    project.shell(&format!("{rerun} --json -")).gives("RE");
    project.gavel("--solutions class --only carol").exits(2).says("no solution has this name");
}

const DOUBLE: &str = "print(2 * int(input()))";
const TRIPLE: &str = "print(3 * int(input()))";

fn two_exercises() -> Project {
    let project = Project::new();
    project.case("ex1/1", "2", "4").case("ex2/1", "2", "6");
    project
}

/// The CSV's columns from `name` on, after the score.
fn marks(project: &Project, arguments: &str) -> Vec<String> {
    let table = project.gavel(&format!("{arguments} --csv -")).stdout;
    let row = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        [&cells[3..4], &cells[22..]].concat().join(",")
    };
    table.lines().map(row).collect()
}

fn zip(project: &Project, archive: &str, folder: &str) {
    let command =
        format!("cd '{folder}' && python3 -m zipfile -c \"$OLDPWD/{archive}\" * && rm -r \"$PWD\"");
    project.shell(&command).exits(0);
}

#[test]
fn downloads_open_as_moodle_canvas_and_github_classroom_give_them() {
    needs!("python3");
    let project = Project::new();
    project.case("cases/1", "2", "4");
    project
        .file("m/Anna Bērziņa_51_assignsubmission_file/a.py", DOUBLE)
        .file("m/Anna Bērziņa_51_assignsubmission_onlinetext/onlinetext.html", "hello")
        .file("m/Bo Li_52_assignsubmission_file_/b.py", TRIPLE)
        .file("m/Cy_53_assignsubmission_file_main.py", "import helper")
        .file("m/Cy_53_assignsubmission_file_helper.py", DOUBLE)
        .file("m/Di_54_assignsubmission_onlinetext_onlinetext.html", DOUBLE)
        .file("m/Ed_55_assignsubmission_file/work.zip", "PK broken")
        .file("own/work/x.py", DOUBLE);
    zip(&project, "m/Fay_56_assignsubmission_file_work.zip", "own");
    let expected = [
        "score,name,id",
        "1,Anna Bērziņa,51",
        "0,Bo Li,52",
        "1,Cy,53",
        ",Di,54",
        ",Ed,55",
        "1,Fay,56",
    ];
    assert_eq!(marks(&project, "--solutions m"), expected);
    zip(&project, "m.zip", "m");
    assert_eq!(marks(&project, "--solutions m.zip"), expected);
    let said = project.gavel("--solutions m.zip --exit-zero").exits(2);
    said.says("needs a look: Di_54: ").says("needs a look: Ed_55: work.zip");
    project.judge("--solutions m.zip --only 'Bo Li_52'").gives("WA");

    project
        .file("c/doejo_3401_90001_main-1.py", "import my_helper")
        .file("c/doejo_3401_90002_my_helper-1.py", DOUBLE)
        .file("c/roeal_LATE_3402_90003_2_a.py", "")
        .file("c/smith_3403_text.html", "");
    assert_eq!(
        marks(&project, "--solutions c")[1..],
        ["1,doejo,3401", "0,roeal,3402", "0,smith,3403"]
    );
    project.file("hw-1-submissions/hw-1-some-login/a.py", DOUBLE);
    assert_eq!(marks(&project, "--solutions hw-1-submissions")[1], "1,some-login,some-login");
}

#[test]
fn every_entry_is_a_row_or_a_warning_and_a_report_is_neither() {
    needs!("python3");
    let project = Project::new();
    project.case("cases/1", "2", "4").case("class/1", "2", "4").file("class/bob.py~", DOUBLE);
    project
        .file("class/20231234", DOUBLE)
        .file("class/#17 x.py", DOUBLE)
        .file("class/Ann_s123456.py", "\n");
    for _ in 0..2 {
        let said = project.judge("--solutions class --csv class/marks.csv --feedback class/pages");
        assert_eq!(said.standings("name"), ["#17 x.py", "20231234", "Ann_s123456.py"]);
        assert_eq!(said.json()["warnings"].as_array().unwrap().len(), 3);
        said.gives("AC JE CE").says("class/bob.py~ was not taken").says("the file is empty");
    }
    assert_eq!(
        marks(&project, "--solutions class")[1..],
        ["1,#17 x,", ",,20231234", "0,Ann,s123456"]
    );
}

#[test]
fn each_exercise_is_judged_with_the_work_that_is_named_after_it() {
    needs!("python3");
    let project = two_exercises();
    project.file("class/a/ex1/main.py", DOUBLE).file("class/a/ex2/main.py", TRIPLE);
    project.file("class/b/lab/Ex_01.py", DOUBLE).file("class/b/lab/b_ex2.py", DOUBLE);
    project.file("class/c/ex1.py", DOUBLE).file("class/c/README.md", "");
    project.file("class/d/ex1.py", DOUBLE).file("class/d/second.py", TRIPLE);
    project.file("class/e/ex1.py", DOUBLE).file("own/main.py", TRIPLE);
    zip(&project, "class/e/ex2.zip", "own");
    project.file("class/f/ex1.py", "print(").file("class/f/ex2.py", "print)");
    project.file("class/g/ex1.py", DOUBLE).file("class/g/test_ex2.py", "print(6)");
    let expected = [
        "score,name,id,score ex1,score ex2",
        "2,a,,1,1",
        "1,b,,1,0",
        "1,c,,1,0",
        ",d,,1,",
        "2,e,,1,1",
        "0,f,,0,0",
        ",g,,1,",
    ];
    assert_eq!(marks(&project, "ex1 ex2 --solutions class"), expected);
    let said = project.gavel("ex1 ex2 --solutions class").says("needs a look: d (ex2)");
    said.says("ex1.py\", line 1").says("ex2.py\", line 1");
    project.judge("ex2/1.in --solutions class --only a").gives("AC");
    project.shell(
        "for i in 1 2 3; do gavel ex1 ex2 --solutions class --shard $i/3 --json $i.json; done",
    );
    assert_eq!(marks(&project, "merge 1.json 2.json 3.json"), expected);
}

#[test]
fn groups_of_cases_are_no_exercises_and_a_pattern_names_any_arrangement() {
    needs!("python3");
    let project = Project::new();
    project.case("cases/easy/1", "1", "2").case("cases/hard/1", "2", "4");
    project
        .file("class/a/main.py", "import hard")
        .file("class/a/hard.py", DOUBLE)
        .file("class/b.py", DOUBLE);
    project.judge("--solutions class").gives("AC AC AC AC");

    let project = two_exercises();
    project.file("class/a/first/x.py", DOUBLE).file("class/a/second.py", TRIPLE);
    project.file("class/b/wrap/First/y.py", DOUBLE).file("class/b/other.py", TRIPLE);
    project.judge("ex1 --solutions 'class/*/first'").gives("AC AC");
    project.file("ex1/gavel.toml", "solutions = '../class/*/first'");
    project.file("ex2/gavel.toml", "solutions = '../class/*/second.*'");
    assert_eq!(marks(&project, "ex1 ex2")[1..], ["2,a,,1,1", ",b,,1,"]);
}

#[test]
fn each_student_gets_the_same_detail_and_nothing_of_the_others() {
    let project = Project::new();
    (10..35).for_each(|number| _ = project.case(&format!("cases/{number}"), "open", "right"));
    project.case("cases/secret/1", "hush", "hush-answer");
    (10..40).for_each(|number| _ = project.script(&format!("class/pupil{number}.sh"), "cat"));
    project.gavel("--solutions class --feedback pages --hide secret").exits(1);
    for number in 10..40 {
        let page = project.read(&format!("pages/pupil{number}.sh.html"));
        let data =
            page.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap();
        assert_eq!(data.matches("\"diff\"").count(), 20);
        assert_eq!(data.matches("pupil").count(), data.matches(&format!("pupil{number}")).count());
        assert!(
            ["hush", "gavel ", "digest", "students"].iter().all(|text| !data.contains(text)),
            "{data}"
        );
    }
    project
        .file("pages/pupil10.sh.html", "mine")
        .gavel("--solutions class --feedback pages")
        .exits(2);
    assert_eq!(project.read("pages/pupil10.sh.html"), "mine");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_part_of_the_runs_never_replaces_the_marks() {
    let project = Project::new();
    project.case("cases/1", "1", "1").case("cases/2", "2", "3");
    project.script("class/ann.sh", "cat").script("class/bob.sh", "tr 2 3");
    project.gavel("--solutions class --csv marks.csv").exits(1);
    let before = project.file("cases/2.out", "2").read("marks.csv");
    for flags in [
        "--failed --csv marks.csv",
        "--failed --feedback pages",
        "--only ann.sh --csv marks.csv",
        "--filter 1 --csv marks.csv",
        "--shard 1/2 --csv marks.csv",
        "--fail-fast --csv marks.csv",
    ] {
        project.gavel(&format!("--solutions class {flags}")).exits(2).says("--reuse");
    }
    assert_eq!(project.read("marks.csv"), before);
    let said = project.judge("--solutions class --csv marks.csv --reuse").says("2 results reused");
    assert_eq!(said.standings("score"), ["2.0", "1.0"]);
}

#[test]
fn prompts_and_a_doubtful_key_are_hinted_at_and_change_no_verdict() {
    let project = Project::new();
    project.case("cases/1", "1\n2\n", "1\n2\n").case("cases/2", "5", "6");
    for (name, script) in
        [("a", "cat"), ("b", "sed 's/$/ /'"), ("c", "cat"), ("d", "printf 'Enter n: '; cat")]
    {
        project.script(&format!("class/{name}.sh"), script);
    }
    project.script("class/e.sh", "sed 's/^/Next? /'");
    let said = project.judge("--solutions class").gives("AC WA AC WA AC WA WA WA WA WA");
    let has_hint =
        said.column("message").into_iter().map(|message| message.contains("after a prompt"));
    assert_eq!(Vec::from_iter(has_hint), [0, 0, 0, 0, 0, 0, 1, 0, 1, 0].map(|flag| flag == 1));
    said.says("check the answer of cases/2: 3 of 5 students").omits("answer of cases/1");
    project.judge("--solutions class --hide 2 --reuse").says("3 of 5 students");
    project.script("class/c.sh", "echo 7").judge("--solutions class").omits("check the answer");
}

#[test]
fn work_that_may_lie_in_another_file_is_never_a_zero() {
    needs!("python3");
    let project = two_exercises();
    project.file("class/a/ex1.py", DOUBLE).file("class/a/ex2.py", TRIPLE);
    project.file("class/b/ex1/ex1.py", DOUBLE).file("class/b/ex1/exercise2.py", TRIPLE);
    project.file("class/c/ex1/double.py", DOUBLE).file("class/c/ex1/triple.rar", "Rar!");
    project.file("class/d/ex1.py", DOUBLE).file("class/d/second.docx", "PK");
    project.file("class/e/ex1.py", DOUBLE).file("class/e/ex2/main.py", "print('Hello')");
    project.file("class/e/triple.py", TRIPLE);
    project
        .file("class/f/ex1.py", DOUBLE)
        .file("class/f/ex2.py", "")
        .file("class/f/triple.py", TRIPLE);
    project.file("class/g/ex1.py", DOUBLE).file("class/g/ex2.py", "print('Hello')");
    project.file("class/h_123456_ex1.py", DOUBLE).file("class/h_123456_ex2.py", TRIPLE);
    project
        .judge("ex2 --solutions class")
        .gives("AC JE JE JE JE JE WA JE AC")
        .says("have the same ID");

    let project = Project::new();
    project.case("cases/1", "2", "4");
    for (student, work) in
        [("a", "final.zip"), ("b", "double.ipynb"), ("c", "double.scala"), ("d", "task.pdf")]
    {
        project.file(&format!("class/{student}/main.py"), "print('Hello')");
        project.file(&format!("class/{student}/{work}"), "work");
    }
    project.judge("--solutions class").gives("JE JE JE WA").says("final.zip");
}

#[test]
fn an_exercise_that_nobody_did_is_not_judged_with_the_work_for_another() {
    needs!("python3");
    let project = Project::new();
    project.case("ex1/1", "0", "0").case("ex2/1", "0", "0");
    project.file("class/a/ex1.py", DOUBLE).file("class/b/ex1.py", DOUBLE);
    assert_eq!(marks(&project, "ex1 ex2 --solutions class")[1..], [",a,,1,", ",b,,1,"]);
}

#[test]
fn moodles_students_are_found_in_sections_and_an_old_page_is_named() {
    needs!("python3");
    let project = Project::new();
    project.case("cases/1", "2", "4");
    project.file("m/A/Ann_51_assignsubmission_file/a.py", DOUBLE);
    project.file("m/A/Bo_52_assignsubmission_file/a.pdf", "%PDF");
    project.file("m/B/Cy_53_assignsubmission_file/a.py", TRIPLE);
    assert_eq!(
        marks(&project, "--solutions m --feedback pages")[1..],
        ["1,Ann,51", ",Bo,52", "0,Cy,53"]
    );
    project.gavel("--solutions m --feedback pages").omits("earlier run");
    std::fs::remove_dir_all(project.path("m/B")).unwrap();
    project.gavel("--solutions m --feedback pages").says("Cy_53.html is from an earlier run");
}
