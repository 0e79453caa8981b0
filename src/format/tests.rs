//! Properties that hold for every format, tried on random ones.

use fastrand::Rng;

use super::{Format, Scale};

/// `N` and `M` stand for earlier counts.
const LINES: &[&str] = &[
    "x -5..N, y x..2*N+9",
    "x -1.50..N",
    "a[N] -10^18..1e18 sorted",
    "a[N] 1..N+3 distinct",
    "a[N-1] 0.1..0.9, k 0..min(N, M)",
    "p[N] permutation from 0",
    "a[N][M] 0..1",
    "g[N][M] chars .#",
    "s word 1..4 of a-c, w[M] word 2..3 of \"x,-\" sorted distinct",
    "k 0..3 total 40, a[k] 1..9",
    "s text 1..9 of a-z",
    "a[1..5] 7",
    "tree N, w 1..9",
    "e 0..30\n  graph N e simple connected",
    "e 0..30\n  graph N e from 0",
    "repeat M: \"add\", x 1..N | op one of pop top",
];

fn random_text(rng: &mut Rng) -> String {
    let lines = (0..rng.usize(1..4)).map(|_| format!("  {}\n", LINES[rng.usize(..LINES.len())]));
    format!("t 1..5\nrepeat t:\n  N 1..8, M 1..6\n{}", String::from_iter(lines))
}

fn each_format(count: u64, test: impl Fn(&Format, u64)) {
    for seed in 0..count {
        let text = random_text(&mut Rng::with_seed(seed));
        test(&Format::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}")), seed);
    }
}

fn input(format: &Format, seed: u64, scale: Scale) -> String {
    format.generate(seed, scale).unwrap_or_else(|error| panic!("{error}\n{format}"))
}

#[test]
fn what_is_generated_fits_the_format_as_it_is_printed() {
    each_format(600, |format, seed| {
        let printed = Format::parse(&format.to_string()).unwrap();
        assert_eq!(&printed, format, "{format}");
        for scale in [Scale::Growing, Scale::Largest] {
            let input = input(format, seed, scale);
            printed.check(input.as_bytes()).unwrap();
            assert!(printed.check((input + "1\n").as_bytes()).is_err());
        }
    });
}

#[test]
fn shrinking_stays_valid_and_ends_at_the_smallest_counts() {
    each_format(120, |format, seed| {
        let mut best = input(format, 100 + seed, Scale::Growing);
        loop {
            let smaller = format
                .simpler(&best)
                .unwrap()
                .find(|text| (text.len(), text) < (best.len(), &best));
            let Some(smaller) = smaller else { break };
            format.check(smaller.as_bytes()).unwrap();
            best = smaller;
        }
        // A vertex cannot go from two graphs at once.
        let graphs = format.repeats.iter().filter(|repeat| repeat.graph.is_some()).count();
        assert!(best.starts_with(if graphs < 2 { "1\n1 1\n" } else { "1\n" }), "{format}\n{best}");
    });
}

#[test]
fn a_guess_holds_its_samples_and_can_be_read_back() {
    each_format(40, |format, seed| {
        let inputs = [50, 60, 70].map(|more| input(format, seed + more, Scale::Growing));
        let guess = Format::guess(&inputs.each_ref().map(String::as_bytes)).unwrap().to_string();
        let guess = Format::parse(&guess).unwrap_or_else(|error| panic!("{error}\n{guess}"));
        for input in &inputs {
            guess
                .check(input.as_bytes())
                .unwrap_or_else(|error| panic!("{error}\n{guess}\n{input}"));
        }
    });
}

#[test]
fn no_text_makes_a_panic() {
    let pieces = Vec::from_iter("( ) [ ] .. , : | \" - ^ * / 0 -1 1.5 N é \n \t repeat total chars 99999999999999999999999999999999999999".split(' '));
    let damaged = |text: &str, rng: &mut Rng| {
        let mut letters = Vec::from_iter(text.chars());
        let at = rng.usize(..letters.len());
        let end = (at + rng.usize(..3)).min(letters.len());
        letters.splice(at..end, pieces[rng.usize(..pieces.len())].chars());
        String::from_iter(letters)
    };
    let mut parsed = 0;
    for seed in 0..6000 {
        let rng = &mut Rng::with_seed(seed);
        let Ok(format) = Format::parse(&damaged(&random_text(rng), rng)) else { continue };
        parsed += 1;
        let Ok(input) = format.generate(seed % 50, Scale::Growing) else { continue };
        let input = damaged(&(input + " "), rng);
        format.simpler(&input).into_iter().flatten().take(20).for_each(drop);
        if let Ok(wider) = format.widened(&[input.as_bytes()]) {
            wider
                .check(input.as_bytes())
                .unwrap_or_else(|error| panic!("{error}\n{wider}\n{input}"));
        }
    }
    assert!((100..5000).contains(&parsed), "{parsed}");
}
