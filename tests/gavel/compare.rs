use crate::support::{Project, savings};

fn is_space(byte: &u8) -> bool {
    b" \t\n\r\x0b\x0c".contains(byte)
}

/// The rules as the manual states them, with no thought for speed.
fn model(mode: &str, ignore_case: bool, expected: &[u8], actual: &[u8]) -> &'static str {
    let fold = |text: &[u8]| if ignore_case { text.to_ascii_lowercase() } else { text.to_vec() };
    let tokens = |text: &[u8]| {
        text.split(is_space).filter(|token| !token.is_empty()).map(fold).collect::<Vec<_>>()
    };
    let lines = |text: &[u8]| {
        let trimmed = |line: &[u8]| {
            fold(&line[..line.iter().rposition(|byte| !is_space(byte)).map_or(0, |at| at + 1)])
        };
        trimmed(text).split(|&byte| byte == b'\n').map(trimmed).collect::<Vec<_>>()
    };
    match mode {
        _ if tokens(expected) != tokens(actual) => "WA",
        "lines" if lines(expected) != lines(actual) => "PE",
        "exact" if fold(expected) != fold(actual) => "PE",
        _ => "AC",
    }
}

#[test]
#[cfg(unix)]
fn agrees_with_a_simple_model() {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(3));
    let mut pairs = Vec::new();
    for index in 0..500 {
        let alphabet = b"aA1\0\x01\xfe  \t\r\x0b\n\n";
        // Some differ where one window of a large file ends and the next begins.
        let len = if index % 25 == 0 { (128 << 10) + rng.usize(..40) } else { rng.usize(..14) };
        let mut expected: Vec<u8> = (0..len).map(|_| *rng.choice(alphabet).unwrap()).collect();
        expected.iter_mut().take(1).filter(|byte| **byte == 0xfe).for_each(|byte| *byte = b'a');
        let mut actual = expected.clone();
        for _ in 0..rng.usize(..3) {
            let at = if rng.bool() {
                rng.usize(..=actual.len())
            } else {
                actual.len() - rng.usize(..=actual.len().min(40))
            };
            let end = actual.len().min(at + rng.usize(..2));
            actual.splice(at..end, rng.bool().then(|| *rng.choice(alphabet).unwrap()));
        }
        project.case(&format!("cases/{index}"), &actual, &expected);
        pairs.push((expected, actual));
    }
    for (mode, flag) in [
        ("lines", ""),
        ("tokens", ""),
        ("exact", ""),
        ("lines", "--ignore-case"),
        ("exact", "--ignore-case"),
    ] {
        let verdicts =
            project.judge(&format!("-c cat --raw-input --compare {mode} {flag}")).column("verdict");
        assert_eq!(verdicts.len(), pairs.len());
        for (index, (verdict, (expected, actual))) in verdicts.iter().zip(&pairs).enumerate() {
            assert_eq!(
                verdict,
                model(mode, !flag.is_empty(), expected, actual),
                "case {index} under {mode} {flag}"
            );
        }
    }
}

fn compare(
    expected: impl AsRef<[u8]>,
    actual: impl AsRef<[u8]>,
    flags: &str,
) -> crate::support::Said {
    Project::new()
        .file("expected", expected)
        .file("actual", actual)
        .gavel(&format!("compare expected actual {flags}"))
}

#[test]
fn tolerances_hold_exactly_at_their_edges() {
    for (expected, actual, flags, code) in [
        ("1", "1.0", "", 1),
        ("0.0314", "3.14e-2", "-e 0", 0),
        ("1.0", "1.1", "--abs-tolerance 0.1", 0),
        ("1.0", "1.10000000000000001", "--abs-tolerance 0.1", 1),
        ("1000000000000000000", "1000000000000000001", "--abs-tolerance 1e-6", 1),
        ("100", "101", "--rel-tolerance 0.01", 0),
        ("100", "98.99", "--rel-tolerance 0.01", 1),
        ("99", "100", "--rel-tolerance 0.01", 1),
        ("0", "1e-9", "--rel-tolerance 0.5", 1),
        ("0", "-0.0", "--rel-tolerance 0.5", 0),
        ("-.5", "-5.e-1", "-e 1e-9", 0),
        ("1e6", "+1000000.5", "-e 1e-6", 0),
        ("1", "nan", "--abs-tolerance 1e300", 1),
        ("nan", "nan", "--abs-tolerance 1", 0),
        ("inf", "infinity", "--abs-tolerance 1", 1),
        ("16", "0x10", "--abs-tolerance 1", 1),
        ("1e999", "2e999", "--abs-tolerance 1", 1),
        ("0", "1e-999", "--abs-tolerance 1", 1),
        ("1", "1e", "--abs-tolerance 1", 1),
        ("0", ".", "--abs-tolerance 1", 1),
        ("1", "1\0", "--abs-tolerance 1", 1),
    ] {
        assert_eq!(
            compare(expected, actual, flags).code,
            Some(code),
            "{expected} {actual} {flags}"
        );
    }
}

#[test]
fn a_difference_is_placed_and_shown() {
    compare("a\n1 2 3\n", "a\n1 2 4\n", "")
        .exits(1)
        .says("WA   line 2, token 3: expected 3, got 4")
        .says("-   2 │ 1 2 3");
    compare("1\n2\n", "1\n", "").says("line 2: expected 2, got the end of the output");
    compare("1\n", "1\n2\n", "").says("line 2: expected the end of the output, got 2");
    compare("1\n", "", "").says("got no output");
    compare("a\n", b"a\xff\x1b[2J\n", "").says(r"got a\xff\x1b[2J");
    compare("YES", "yes", "").says("--ignore-case");
    compare("1 2\n", "1\n2\n", "").exits(1).says("PE").says("--compare tokens would accept it");
    compare("1\n", "1 \n", "--compare exact")
        .exits(1)
        .says("--compare lines would accept it")
        .says("1·");
    compare("1\n", "1", "--compare exact").exits(1).says("PE");
}

#[test]
fn a_huge_line_shows_only_where_it_differs() {
    let half = "x".repeat(3 << 20);
    let said = compare(format!("{half}A{half}"), format!("{half}B{half}"), "")
        .exits(1)
        .says("xxAxx")
        .says("xxBxx");
    assert!(said.stdout.len() < 1000, "{}", said.stdout);
}

#[test]
fn an_answer_may_be_saved_in_any_way_but_an_output_may_not() {
    for saved in savings("é 1\n2\n") {
        compare(&saved, "é 1\n2\n", "").exits(0);
        compare(&saved, &saved, "--compare exact").exits(0);
    }
    compare("1\n", "\u{feff}1\n", "").exits(1).says(r"\u{feff}");
}

#[cfg(target_os = "linux")]
#[test]
fn trouble_is_exit_2() {
    Project::new().gavel("compare missing also-missing").exits(2).says("missing: No such file");
    compare("", "", "-e -1").exits(2);
    Project::new().shell("gavel compare <(echo 1) - <<<1").exits(0);
}
