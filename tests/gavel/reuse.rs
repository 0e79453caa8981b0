//! `--reuse` keeps a result only while nothing that it depends on has changed.

use crate::packages::{TWO, acts, kattis};
use crate::support::{Project, Said, fixture};

fn marks(said: &Said) -> String {
    said.column("reused").iter().map(|mark| if mark == "true" { 'R' } else { '-' }).collect()
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn only_what_has_changed_is_judged_again() {
    needs!("python3");
    let project = Project::with_sum().with_own_cache();
    project
        .case("cases/2", "2 2", "5")
        .file("class/a.py", fixture("sum/sum.py"))
        .file("class/b/b.py", "print(open('n').read())");
    project.file("class/b/n", "3");
    let judge = |flags: &str| project.judge(&format!("--solutions class {flags}"));
    let first = judge("");
    assert_eq!(marks(&judge("")), "----");
    let again = judge("--reuse").says("4 results reused").says("rerun: gavel");
    assert_eq!((marks(&again), again.json()["reused"].as_u64()), ("RRRR".to_owned(), Some(4)));
    for field in ["verdict", "message", "reason", "details", "score"] {
        assert_eq!(again.column(field), first.column(field), "{field}");
    }
    project.file("class/b/n", "5");
    assert_eq!(marks(&judge("--reuse").gives("AC WA WA AC")), "RR--");
    project.shell("cp -p cases/2.out old; printf 4 >cases/2.out; touch -r old cases/2.out");
    assert_eq!(marks(&judge("--reuse").gives("AC AC WA WA")), "R-R-");
    project.file("class/c.py", "print(3)").shell("touch cases/*");
    assert_eq!(marks(&judge("--reuse")), "RRRR--");
    for flags in
        ["-t 3", "-m 300", "-e 0.5", "--env A=1", "--no-sandbox", "--keep kept", "--language pypy"]
    {
        assert_eq!(marks(&judge(&format!("--reuse {flags}"))), "------", "{flags}");
    }
    judge("--reuse --hide 1").omits("expected 3");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_checker_a_library_and_an_allowed_file_all_count() {
    needs!("python3");
    let project = Project::with_sum().with_own_cache();
    let data = project.file("../data/n", "1").path("../data/n");
    let uses_both = format!(
        "import sys\nsys.path.append(sys.path[0] + '/lib')\nprint(__import__('m').n + int(open({data:?}).read()))"
    );
    project.file("a.py", uses_both).file("lib/m.py", "n = 2").script("check.sh", "cmp -s $2 $3");
    let judge = || project.judge("a.py --checker check.sh --allow ../data --reuse");
    judge().gives("AC");
    assert_eq!(marks(&judge()), "R");
    project.file("lib/m.py", "n = 3");
    judge().gives("WA");
    project.file("../data/n", "0");
    judge().gives("AC");
    project.script("check.sh", "exit 1");
    judge().gives("WA");
    // A failure of the judge's own is never kept.
    project.script("check.sh", "exit 99");
    judge().gives("JE");
    assert_eq!(marks(&judge()), "-");
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn a_package_keeps_its_derived_limit_and_its_skips() {
    needs!("gcc");
    let project = kattis("", TWO, &[("accepted", "AA"), ("wrong_answer", "WA")]).with_own_cache();
    project.judge("p").exits(0);
    assert_eq!(
        marks(&project.judge("p --reuse").exits(0).gives("AC AC WA SKIP").says("time limit: 1 s")),
        "RRR-"
    );
    project.file("p/submissions/wrong_answer/WA.c", acts("AA"));
    assert_eq!(marks(&project.judge("p --reuse").exits(1)), "RR--");
}

#[test]
fn a_built_in_solvers_results_are_kept_too() {
    let project = Project::new().with_own_cache();
    project.case("cases/1", crate::terminal::WEB, "3").judge("--reuse").gives("AC");
    assert_eq!(marks(&project.judge("--reuse").says("spider")), "R");
    project.file("cases/1.out", "4").judge("--reuse").gives("WA");
}
