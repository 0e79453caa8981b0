use std::io::Write;

use zip::write::SimpleFileOptions;

use crate::support::Project;

/// Each input holds its own answer, so only the right pairing passes under `cat`.
fn pairs(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    for (input, answer) in files {
        project.file(&format!("cases/{input}"), input).file(&format!("cases/{answer}"), input);
    }
    project
}

pub fn zip(project: &Project, name: &str, entries: &[(&str, &[u8])]) {
    let mut archive = zip::ZipWriter::new(std::fs::File::create(project.path(name)).unwrap());
    for (name, contents) in entries {
        match name.strip_prefix("link:") {
            Some(name) => archive
                .add_symlink(name, str::from_utf8(contents).unwrap(), SimpleFileOptions::default())
                .unwrap(),
            None => archive
                .start_file(*name, SimpleFileOptions::default())
                .map(|()| archive.write_all(contents).unwrap())
                .unwrap(),
        }
    }
    archive.finish().unwrap();
}

const LAYOUTS: [(&str, &str); 15] = [
    ("a/x.in", "a/x.out"),
    ("b/x.in", "b/x.ans"),
    ("c/in/x.in", "c/out/x.out"),
    ("d/in/x.txt", "d/out/x.txt"),
    ("e/in/x", "e/out/x"),
    ("f/input/input00.txt", "f/output/output00.txt"),
    ("g/input1.txt", "g/output1.txt"),
    ("h/in1.txt", "h/out1.txt"),
    ("i/x.in", "i/x.out"),
    ("i/x.in2", "i/x.out2"),
    ("j k/X 1.IN", "j k/X 1.OUT"),
    ("l/01", "l/01.a"),
    ("m/in/sub/1.5.in", "m/out/sub/1.5.out"),
    ("n/input.txt", "n/output.txt"),
    ("o/input1.in", "o/input1.out"),
];

#[test]
fn every_layout_is_paired() {
    let project = pairs(&LAYOUTS);
    let names = project.judge("-c cat").exits(0).omits("warning:").column("case");
    assert_eq!(names.len(), LAYOUTS.len());
    assert_eq!(
        [&names[2], &names[8], &names[9], &names[12]],
        ["cases/c/in/x", "cases/i/x", "cases/i/x.in2", "cases/m/in/sub/1.5"]
    );
    for ((input, _), name) in LAYOUTS.iter().zip(&names) {
        project.judge(&format!("-c cat 'cases/{input}'")).gives("AC");
        project.judge(&format!("-c cat './{name}'")).gives("AC");
    }
    project.judge("-c cat cases/c/in cases/c/in/x.in").gives("AC");
}

#[test]
fn record_names_answers_as_the_layout_does() {
    let project = Project::new();
    let layouts = || LAYOUTS.iter().filter(|(input, _)| !input.starts_with(['b', 'l', 'm']));
    layouts().for_each(|(input, _)| _ = project.file(&format!("cases/{input}"), input));
    project.gavel("record -c cat").exits(0);
    let written: Vec<_> = layouts()
        .filter(|(_, answer)| !project.path(&format!("cases/{answer}")).exists())
        .collect();
    assert!(
        written.is_empty(),
        "{written:?} not in {}",
        project.shell("find cases -type f").stdout
    );
    project.gavel("-c cat").exits(0).omits("warning:");
}

#[test]
fn litter_is_not_a_case() {
    let project = pairs(&[("a.in", "a.ans")]);
    for name in [
        "a.in~",
        "#a.in#",
        "._a.in",
        "__MACOSX/a.in",
        ".git/b.in",
        "README.txt",
        "statement.pdf",
        "generate.py",
        "input.cpp",
        "output.cpp",
        "zoom-in.png",
        "zoom-out.png",
        "login.html",
        "logout.html",
        "a.in.bak",
        "a.out.bak",
        "report.json",
        "Makefile",
        "Thumbs.db",
        "kept/a.output",
    ] {
        project.file(&format!("cases/{name}"), "litter");
    }
    project.link("cases/.#a.in", "nowhere").file("cases/a.out", b"\x7fELF").link("cases/loop", ".");
    project.judge("-c cat").gives("AC").omits("warning:");
    project
        .file("alone/a.in", "1")
        .file("alone/a.out", b"\x7fELF")
        .judge("-c cat alone")
        .gives("NA");
}

#[test]
fn an_unclear_pairing_is_never_guessed_silently() {
    pairs(&[("x.in", "x.ans")])
        .file("cases/x.out", "stray")
        .judge("-c cat")
        .gives("AC")
        .says("cases/x.out beside it is ignored");
    pairs(&[("in/x.in", "out/x.out")])
        .file("cases/out/x.txt", "")
        .judge("-c cat")
        .exits(2)
        .gives("JE")
        .says("ambiguous");
    let said = pairs(&[("in/x.in", "out/x.out")])
        .file("cases/in/x.txt", "")
        .judge("-c cat")
        .gives("JE JE");
    assert_eq!(said.column("case"), ["cases/in/x.in", "cases/in/x.txt"]);
    pairs(&[("in/x.in", "out/x.out"), ("in/x.txt", "out/x.txt")]).judge("-c cat").gives("AC AC");
}

#[test]
fn one_unreadable_case_does_not_stop_the_others() {
    let project = pairs(&[("1.in", "1.out")]);
    project.link("cases/2.in", "nowhere").shell("mkfifo cases/3.in").exits(0);
    project
        .file("cases/4.in", "")
        .link("cases/4.out", "nowhere")
        .link("cases/5.in", "1.in")
        .link("cases/5.out", "1.out");
    project.judge("-c cat").exits(2).gives("AC JE JE JE AC");
}

#[test]
fn a_link_may_not_leave_the_project() {
    let project = Project::new();
    project
        .case("../far/x", "private", "private")
        .link("cases/1.in", "../../far/x.in")
        .file("cases/1.out", "private")
        .link("cases/more", "../../far");
    project.judge("-c cat").exits(2).gives("JE JE").says("--allow").omits("private");
    project.judge("-c cat --allow ../far").gives("AC AC");
    let project = Project::new();
    project
        .case("../far/x", "private", "")
        .link("cases", "../far")
        .gavel("-c cat")
        .exits(2)
        .says("--allow");
}

#[test]
fn the_default_place_is_cases_then_test_then_beside_the_solution() {
    let project = Project::new();
    project.script("round/a.sh", "cat").script("round/b.sh", "").file("tests/unit.rs", "");
    project
        .file("round/a.in1", "1")
        .file("round/a.out1", "1")
        .file("round/b.in1", "1")
        .file("round/b.out1", "other");
    assert_eq!(project.judge("round/a.sh").says("left out 1 case").column("case"), ["round/a.in1"]);
    assert_eq!(project.case("test/t", "", "").judge("round/a.sh").column("case"), ["test/t"]);
    assert_eq!(project.case("cases/c", "", "").judge("round/a.sh").column("case"), ["cases/c"]);
}

#[test]
fn a_name_that_is_not_utf8_is_still_judged() {
    let project = Project::new();
    project
        .shell(r"mkdir cases; echo 1 | tee cases/$'\xe9'.{in,out} cases/$'\xe8'.{in,out}")
        .exits(0);
    assert_eq!(
        project.judge("-c cat").gives("AC AC").column("case"),
        [r"cases/\xe8", r"cases/\xe9"]
    );
}

#[test]
fn a_zip_is_judged_like_its_folder() {
    let project = Project::new();
    zip(
        &project,
        "t.zip",
        &[
            ("/", b""),
            ("t/1.in", b"1"),
            ("t/1.out", b"1"),
            ("t\\2.in", b"2"),
            ("link:t/2.out", b"1.out"),
            ("__MACOSX/t/._1.in", b"?"),
        ],
    );
    let said = project.judge("t.zip -c cat").gives("AC WA");
    assert_eq!(said.column("case"), ["t.zip/t/1", "t.zip/t/2"]);
    project
        .shell(said.json()["results"][1]["details"]["rerun"].as_str().unwrap())
        .says("FAILED 1 case");
}

#[test]
fn a_hostile_zip_is_refused() {
    let project = Project::new();
    let outside = project.file("../private", "secret").path("../private").display().to_string();
    zip(&project, "slip.zip", &[("../escaped.in", b"")]);
    project.gavel("slip.zip -c cat").exits(2).says("leads outside the archive");
    zip(&project, "link.zip", &[("link:1.in", outside.as_bytes()), ("1.out", b"")]);
    project.judge("link.zip -c cat").gives("JE").says("--allow").omits("secret");
    zip(
        &project,
        "through.zip",
        &[("link:up", project.scratch.path().to_str().unwrap().as_bytes()), ("up/planted.in", b"")],
    );
    project.gavel("through.zip -c cat").exits(2);
    assert!(!project.path("../planted.in").exists());
    project.file("broken.zip", "PK").gavel("broken.zip").exits(2).says("broken.zip");
    // The central directory says that the one entry is 3 GB.
    zip(&project, "bomb.zip", &[("1.in", b"0")]);
    let mut bytes = std::fs::read(project.path("bomb.zip")).unwrap();
    let size = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap() + 24;
    bytes[size..size + 4].copy_from_slice(&3_000_000_000u32.to_le_bytes());
    project
        .file("bomb.zip", bytes)
        .gavel("bomb.zip")
        .exits(2)
        .says("expands past the limit of 512 MiB");
}

const MORE_LAYOUTS: [(&str, &str); 28] = [
    ("new.in.txt", "new.out.txt"),
    ("half.in", "half.out.txt"),
    ("x.input", "x.output"),
    ("x_in.txt", "x_out.txt"),
    ("x-input.txt", "x-output.txt"),
    ("inputA.txt", "outputA.txt"),
    ("a_input0.txt", "a_output0.txt"),
    ("t.in2a", "t.out2a"),
    ("t.in.1a", "t.out.1a"),
    ("grader.in.1", "grader.out.1"),
    ("A.INP", "A.OUT"),
    ("I.1", "O.1"),
    ("001.dat", "001.ans"),
    ("p.in", "p.ok"),
    ("q.in", "q.sol"),
    ("r.in", "r.expected"),
    ("input7.txt", "expected_output7.txt"),
    ("samplein.txt", "sampleout.txt"),
    ("testinput1.txt", "testoutput1.txt"),
    ("Mixed.IN", "mixed.out"),
    ("#1.in", "#1.out"),
    ("input_no_answer.txt", "output_no_answer.txt"),
    ("time_out.in", "time_out.ans"),
    ("input8.in", "output8.out"),
    ("input9.txt", "input9.out"),
    ("input1.json", "output1.json"),
    ("in/1.csv", "out/1.csv"),
    ("in/y_in.txt", "out/y_out.txt"),
];

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn names_that_differ_in_one_word_are_paired_together_and_alone() {
    let project = pairs(&MORE_LAYOUTS);
    project.judge("-c cat").omits("warning:").gives(&["AC"; MORE_LAYOUTS.len()].join(" "));
    for (input, answer) in MORE_LAYOUTS {
        project.judge(&format!("-c cat 'cases/{input}'")).gives("AC");
        // No solution may read the answer, even if its folder is allowed.
        project.script(
            "peek.sh",
            &format!("cat '{}'", project.path(&format!("cases/{answer}")).display()),
        );
        project.judge(&format!("peek.sh 'cases/{input}' --allow cases")).gives("RE");
    }
}

#[test]
fn an_input_of_any_layout_is_not_passed_without_its_answer_and_record_writes_one() {
    let project = pairs(&[("I.1", "O.1"), ("001.dat", "001.ans")]);
    let lone =
        [&MORE_LAYOUTS[2..11], &[MORE_LAYOUTS[0], ("I.2", "O.2"), ("002.dat", "002.ans")]].concat();
    lone.iter().for_each(|(input, _)| _ = project.file(&format!("cases/{input}"), input));
    let verdicts = project.judge("-c cat").exits(2).column("verdict");
    assert_eq!(verdicts.iter().filter(|verdict| *verdict == "NA").count(), lone.len());
    project.gavel("record -c cat").exits(0);
    lone.iter().for_each(|(_, answer)| {
        assert!(project.path(&format!("cases/{answer}")).exists(), "{answer}")
    });
    project.gavel("-c cat").exits(0).omits("warning:");
}

#[test]
fn every_file_is_judged_or_named() {
    let parts = ["in", "out", "input", "ans", "x", "1", "2", "I", "O", "dat", "ok", "A", "txt"];
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let project = pairs(&[("z.in", "z.out")]);
        let mut names = Vec::new();
        for _ in 0..40 {
            let mut name = ["", "", "in/", "out/"][rng.usize(..4)].to_owned() + "f";
            for _ in 0..rng.usize(1..4) {
                name += [".", "_", ""][rng.usize(..3)];
                name += parts[rng.usize(..parts.len())];
            }
            // An object file or a settings file is passed over.
            if !name.ends_with(".O") && !name.ends_with(".inI") {
                project.file(&format!("cases/{name}"), "");
                names.push(format!("cases/{name}"));
            }
        }
        let listing = project.gavel("list -c cat").stdout;
        let inputs = project.judge("-c false").column("file").join(" ");
        for name in names {
            let is_named = |text: &str| text.split([' ', '\n', ';']).any(|word| word == name);
            assert!(is_named(&listing) || is_named(&inputs), "{name} is not in:\n{listing}");
        }
    }
}

#[test]
fn other_files_are_named_where_cases_are_missing_too() {
    let project = pairs(&[("1.in", "1.out")]);
    project.file("cases/q7.txt", "").file("cases/more/index.txt", "").file("cases/more.zip", "");
    let said = project.judge("-c cat").gives("AC");
    said.says("cases/q7.txt is not part of any case")
        .says("cases/more/index.txt is")
        .says("cases/more.zip is");
    project.file("cases/2.in", "").file("cases/2.result", "");
    let messages = project.judge("-c cat").gives("AC NA").column("message");
    assert!(messages[1].contains("the nearest files are cases/2.result, "), "{messages:?}");
    project.gavel("-c cat cases/more").exits(2).says("no cases found").says("cases/more/index.txt");
    project.case("tests/9", "", "").case("8", "", "");
    project
        .judge("-c cat")
        .says("left out 1 case such as tests/9.in")
        .says("left out 1 case such as 8.in");
}

#[test]
fn layout_pairs_any_other_names() {
    for (patterns, input, answer, lone, recorded) in [
        ("'q{}.txt' 'r{}.txt'", "q1.txt", "r1.txt", "q2.txt", "r2.txt"),
        ("{} {}-key", "one", "one-key", "two", "two-key"),
        ("ask/{}.c tell/{}.s", "ask/1.c", "tell/1.s", "ask/2.c", "tell/2.s"),
        ("{}/q {}/r", "1/q", "1/r", "2/q", "2/r"),
    ] {
        let project = pairs(&[(input, answer), ("z.in", "z.out")]);
        project.file(&format!("cases/{lone}"), "");
        project.judge(&format!("-c cat --layout {patterns}")).gives("AC NA AC").omits("warning:");
        project
            .gavel(&format!("record -c cat --layout {patterns}"))
            .says(&format!("wrote cases/{recorded}"));
        project
            .file("cases/gavel.toml", format!("layout = \"{patterns}\""))
            .judge("-c cat")
            .gives("AC AC AC");
    }
    let project = pairs(&[("ask/1", "tell/1")]);
    let said = project.judge("-c true --layout ask/{} tell/{}").gives("WA");
    project.shell(said.json()["results"][0]["details"]["rerun"].as_str().unwrap()).says("1 WA");
    project.judge("-c cat --layout ask/{} ask/{}").gives("JE");
    project.gavel("-c cat --layout q ../{}").exits(2).says("one {}");
}

#[test]
fn a_file_that_the_solution_writes_is_no_answer() {
    needs!("gcc");
    for (code, input, answer) in [
        (r#"freopen("output.txt", "w", stdout)"#, "input.txt", "output.txt"),
        (r#"freopen("C:\\work\\output.txt", "w", stdout)"#, "input.txt", "output.txt"),
        (r#"freopen("tests/1.out", "w", stdout)"#, "tests/1.in", "tests/1.out"),
        (r#"freopen("sum" ".out", "w", stdout)"#, "SUM.INP", "SUM.OUT"),
    ] {
        let project = Project::new();
        let source = format!(
            "#include <stdio.h>\nint main() {{\n#ifndef ONLINE_JUDGE\n{code};\n#endif\nputs(\"-1\"); }}"
        );
        project.file("a.c", source).file(input, "2 3").file(answer, "-1");
        project
            .judge("a.c")
            .exits(2)
            .gives("NA")
            .says(&format!("{answer} is no answer: the source of a.c names it"));
        project.script("five.sh", "echo 5").judge("a.c --reference five.sh").gives("WA");
        // In another folder, it is not the file that the source names.
        project.file("cases/input.txt", "").file("cases/output.txt", "-1").judge("a.c").gives("AC");
    }
}

#[test]
fn a_name_that_is_put_together_or_compiled_in_is_no_answer_either() {
    needs!("gcc", "python3");
    for name in ["f'{task}.out'", "'%s.out' % task", "'{}.out'.format(task)", "task + '.out'"] {
        let project = Project::new();
        project.file("a.py", format!("task = 'sum'\nif 0: open({name}, 'w')\nprint('1')"));
        project.case("sum", "", "1").case("1", "", "1").judge("a.py").gives("AC NA");
    }
    let project = Project::new();
    let source = "#include <stdio.h>\n#define file(x) freopen(#x\".out\", \"w\", stdout)\n\
        int main(int count, char** _) { if (count > 1) file(sum); puts(\"1\"); }";
    project.file("a.c", source).case("sum", "", "1").case("other", "", "1");
    project.judge("a.c").gives("AC NA");
    project.shell("gcc a.c -o compiled && gavel compiled --json -").gives("AC NA");
}

#[test]
fn cases_in_a_folder_beside_the_loose_ones_are_not_left_out_in_silence() {
    let project = Project::new();
    project.script("a.sh", "echo 1").case("1", "", "1").file("in/2.txt", "").file("out/2.txt", "1");
    project.judge("a.sh").gives("AC AC").omits("left out");
    project
        .case("more/3", "", "2")
        .judge("a.sh")
        .gives("AC AC")
        .says("left out 1 case such as more/3.in");
}
