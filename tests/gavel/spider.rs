use crate::support::{Project, repository, savings, survives_damage};

/// Crawls down one height at a time.
fn naive(input: &str) -> u64 {
    let numbers: Vec<u64> = input
        .trim_start_matches('\u{feff}')
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    let (mut line, mut height) = (numbers[2], u64::MAX);
    while let Some(rung) = numbers[3..]
        .chunks(3)
        .filter(|rung| rung[2] < height && rung[..2].contains(&line))
        .max_by_key(|rung| rung[2])
    {
        (line, height) = (rung[0] + rung[1] - line, rung[2]);
    }
    line
}

#[test]
fn agrees_with_a_naive_twin() {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(1));
    for index in 0..1000 {
        let lines = rng.u64(2..9);
        let mut rungs: Vec<(u64, u64)> = Vec::new();
        for _ in 0..rng.usize(..25) {
            let (left, height) = (rng.u64(1..lines), rng.u64(1..10));
            if rungs.iter().all(|other| other.1 != height || other.0.abs_diff(left) > 1) {
                rungs.push((left, height));
            }
        }
        let gap = *rng.choice(&[" ", "\n", "\t ", "\r\n\r\n"]).unwrap();
        let body: String = rungs
            .iter()
            .map(|(left, height)| format!("{left} {}{gap}{height}\n", left + 1))
            .collect();
        let input = format!("{lines} {} {}\n{body}", rungs.len(), rng.u64(1..=lines));
        project.case(&format!("cases/{index}"), &input, format!("{}\n", naive(&input)));
    }
    project.gavel("--compare exact").exits(0).says("1000 AC");
}

#[test]
fn the_shipped_answers_are_the_naive_twins() {
    let inputs =
        std::fs::read_dir(repository("cases/spider")).unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> = inputs.filter(|path| path.extension().unwrap() == "in").collect();
    assert!(inputs.len() > 5);
    for input in inputs {
        let answer = std::fs::read_to_string(input.with_extension("out")).unwrap();
        assert_eq!(
            naive(&std::fs::read_to_string(&input).unwrap()).to_string(),
            answer.trim_start_matches('\u{feff}').trim(),
            "{input:?}"
        );
    }
}

#[test]
fn a_web_larger_than_the_read_buffer_is_a_staircase() {
    let steps: String =
        (1..=50_000).map(|left| format!("{left} {} {}\n", left + 1, 1_000_000 - left)).collect();
    let project = Project::new();
    project.file("web", format!("60000 50000 1\n{steps}"));
    assert_eq!(project.gavel("solve spider web").exits(0).stdout, "50001\n");
    project.file("web", format!("60000 50001 1\n{steps}8 9 999993\n"));
    project
        .gavel("solve spider web")
        .exits(2)
        .says("line 50002: this horizontal line and the one on line 8 both touch vertical line 8");
}

#[test]
fn every_invalid_input_is_named_by_line() {
    for (input, complaint) in [
        ("", "line 1: too few numbers"),
        ("3 1 4\n1 2 5\n", "line 1: k must be a whole number in 1..3, not `4`"),
        ("1000000001 0 1\n", "line 1: n must be"),
        ("3 10000001 1\n", "line 1: m must be"),
        ("3 10000000 1\n1 2 5\n", "line 2: too few numbers"),
        ("3 1 1\n\n1 3 5\n", "line 3: xr must be xl + 1"),
        ("3 1 1\n3 4 5\n", "line 2: xr must be a whole number in 1..3"),
        ("3 1 1\n0 1 5\n", "line 2: xl must be"),
        ("3 1 1\n1 2 0\n", "line 2: y must be"),
        ("3 1 1\n1 2 -5\n", "line 2: y must be"),
        ("3 1 1\n1 2 4294967301\n", "line 2: y must be"),
        ("3 1 1\n1 2 5.0\n", "line 2: y must be"),
        ("3 1 1\n1 2 5\n7\n", "line 3: too many numbers"),
        ("3 3 1\n2 3 5\n1 2 6\n1 2 5\n", "line 4: this horizontal line and the one on line 2"),
        ("3 2 1\n1 2 5\n1 2 5\n", "line 3: this horizontal line and the one on line 2"),
    ] {
        Project::new()
            .file("web", input)
            .gavel("solve spider web")
            .exits(2)
            .says(&format!("web: {complaint}"));
    }
}

#[test]
fn any_saving_gives_the_same_verdict() {
    let project = Project::new();
    for (index, (input, answer)) in
        savings("3 2 1\n1 2 9\n2 3 4\n").into_iter().zip(savings("3\n")).enumerate()
    {
        project.case(&format!("cases/{index}"), input, answer);
    }
    project.judge("").gives("AC AC AC AC AC AC");
}

#[cfg(target_os = "linux")]
#[test]
fn explains_the_way_from_standard_input() {
    let said = Project::new().shell(&format!(
        "gavel solve spider --explain <{}",
        repository("cases/spider/sample.in").display()
    ));
    said.exits(0).says("8  ┡━━━┪   │   │   │\n").says("way: 1-2-3-4-3-2\n");
}

#[test]
fn damaged_inputs_never_panic() {
    survives_damage("spider", "5 4 1\n1 2 8\n1 2 5\n2 3 7\n3 4 5\n");
}
