use crate::support::{Project, fixture};

#[test]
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
    assert_eq!(said.standings("verdict").join(" "), "AC AC WA CE CE CE CE RE CE CE JE");
    assert_eq!(said.standings("score")[..4], ["100.0", "100.0", "10.0", "0.0"]);
    assert_eq!(said.standings("max_score"), ["100.0"; 11]);
    assert!(
        project.read("marks.csv").contains("\n3-partial,WA,false,10,100,3,2,1,"),
        "{}",
        project.read("marks.csv")
    );
    assert!(project.read("marks.csv").contains("\n11-two,JE,false,,100,"));
    project.shell("rm -r class/11-two; gavel --solutions class --exit-zero").exits(0);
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
