use dashu_int::UBig;

use crate::support::{Project, savings, survives_damage};

type Route = (String, Vec<(usize, usize)>);

/// Tries every move at every step.
fn naive(grid: &[Vec<char>], phrase: &[char], route: Route) -> Vec<Route> {
    let (row, col) = route.1[route.1.len() - 1];
    if grid.get(row).and_then(|cells| cells.get(col)) != Some(&phrase[0]) {
        return Vec::new();
    }
    if phrase.len() == 1 {
        return vec![route];
    }
    let moves = [
        ('R', row, col + 1),
        ('D', row + 1, col),
        ('L', row, col.wrapping_sub(1)),
        ('U', row.wrapping_sub(1), col),
    ];
    let step = |(letter, row, col)| {
        naive(
            grid,
            &phrase[1..],
            (format!("{}{letter}", route.0), [&route.1[..], &[(row, col)]].concat()),
        )
    };
    moves.into_iter().flat_map(step).collect()
}

#[test]
fn every_query_agrees_with_a_naive_twin() {
    let (project, mut rng) = (Project::new(), fastrand::Rng::with_seed(2));
    for index in 0..600 {
        let (rows, cols, letters) =
            (rng.usize(1..5), rng.usize(1..5), &['a', '从', 'c'][..rng.usize(1..4)]);
        let mut symbols =
            |count| (0..count).map(|_| letters[rng.usize(..letters.len())]).collect::<Vec<_>>();
        let grid: Vec<_> = (0..rows).map(|_| symbols(cols)).collect();
        let phrase = symbols(1 + index % 7);
        let routes = naive(&grid, &phrase, (String::new(), vec![(0, 0)]));
        let written = |route: &Route| {
            if route.0.is_empty() { "-\n".to_owned() } else { format!("{}\n", route.0) }
        };
        let map = |route: &Route| -> String {
            let line = |row| {
                (0..cols)
                    .map(|col| if route.1.contains(&(row, col)) { "#" } else { "^" })
                    .collect::<Vec<_>>()
                    .join(" ")
                    + "\n"
            };
            (0..rows).map(line).collect()
        };
        let gap = if index % 2 == 0 { " " } else { "" };
        let mut input = format!("{rows} {cols}\n");
        input.extend(
            grid.iter()
                .chain([&phrase])
                .map(|row| row.iter().map(char::to_string).collect::<Vec<_>>().join(gap) + "\n"),
        );
        input += "count\nlist\ndraw all\n";
        let mut answer = format!("{}\n", routes.len());
        answer.extend(routes.iter().map(written));
        answer.extend(
            routes
                .iter()
                .enumerate()
                .map(|(index, route)| format!("No.{}:\n{}", index + 1, map(route))),
        );
        for rank in [0, 1, rng.usize(..=routes.len()), routes.len(), routes.len() + 1] {
            let route = routes.get(rank.wrapping_sub(1));
            let moves = route.map_or_else(|| "L".repeat(phrase.len()), written);
            input += &format!("route {rank}\ndraw {moves}\n");
            answer +=
                &route.map_or("no such route\n".repeat(2), |route| written(route) + &map(route));
        }
        project.case(&format!("cases/grid/{index}"), input, answer);
    }
    project.gavel("--compare exact").exits(0).says("600 AC");
}

fn solve(input: &str) -> String {
    Project::new().file("grid", input).gavel("solve grid grid").exits(0).stdout
}

fn diagonal(side: usize) -> String {
    let numbers = |range: std::ops::Range<usize>| {
        range.map(|number| number.to_string()).collect::<Vec<_>>().join(" ") + "\n"
    };
    format!(
        "{side} {side}\n{}{}",
        (0..side).map(|row| numbers(row..row + side)).collect::<String>(),
        numbers(0..2 * side - 1)
    )
}

#[test]
fn large_counts_and_ranks_follow_the_binomial_formula() {
    let choose = |n: u32, k: u32| (1..=k).fold(UBig::ONE, |product, i| product * (n - k + i) / i);
    let (all, starting_right) = (choose(398, 199), choose(397, 198));
    let queries =
        format!("count\nroute {all}\nroute {}\nroute {}\n", starting_right + 1u8, &all + 1u8);
    let (right, down) = ("R".repeat(199), "D".repeat(199));
    assert_eq!(
        solve(&(diagonal(200) + &queries)),
        format!("{all}\n{down}{right}\nD{right}{}\nno such route\n", &down[1..])
    );
}

#[test]
fn a_long_phrase_overflows_nothing() {
    let moves = "RL".repeat(150_000);
    assert_eq!(
        solve(&format!("1 2\nab\n{}a\ncount\nlist\nroute 1\n", "ab".repeat(150_000))),
        format!("1\n{moves}\n{moves}\n")
    );
}

#[test]
fn list_walks_no_dead_ends() {
    // There are 2^200 ways to fail at the last symbol.
    assert_eq!(solve(&format!("2 2\naa\naa\n{}b\nlist\ncount\n", "a".repeat(200))), "0\n");
}

#[cfg(target_os = "linux")]
#[test]
fn limits_end_an_endless_list() {
    let project = Project::new();
    project.case("cases/grid/1", diagonal(40) + "list\n", "");
    project.judge("--output-limit 1").exits(1).gives("OLE");
    project.judge("--output-limit 10G -t 50ms").exits(1).gives("TLE");
    project
        .shell("gavel solve grid cases/grid/1.in | head -1; echo ${PIPESTATUS[0]}")
        .says(&format!("{}\n0\n", "D".repeat(39)))
        .omits("error");
}

#[test]
fn symbols_are_what_a_reader_sees() {
    assert_eq!(solve("1 3\n👩‍🚀e\u{301}🇸🇪\n👩‍🚀é🇸🇪\nLIST\n"), "RR\n");
    assert_eq!(solve("1 2\n从\u{3000}我\n\n  从我从  \nDraw rl\n"), "# #\n");
    // With a longer symbol in the grid, the phrase is one symbol and not two.
    assert_eq!(solve("1 2\nab b\nab\nlist\n"), "-\n");
    assert_eq!(solve("2 1\n10\n11\n10 11\nlist\n"), "D\n");
}

#[test]
fn any_saving_gives_the_same_answer() {
    let text = "2 2\n从我\n我做\n从我做\nlist\n";
    for input in savings(text).into_iter().chain([text.replace('\n', "\r").into()]) {
        assert_eq!(Project::new().file("grid", input).gavel("solve grid grid").stdout, "RD\nDR\n");
    }
}

#[test]
fn every_invalid_input_is_named_by_line() {
    for (input, complaint) in [
        ("5001 1\n", "line 1: expected `rows cols`"),
        ("5000 5000\n", "line 1: the input ends before row 1"),
        ("2 2\nab\n\nabc\n", "line 4: a row must have 2 symbols"),
        ("1 2\nab\n", "line 2: the input ends before the phrase"),
        ("1 1\na\na\ncuont\n", "line 4: `cuont` is not a query"),
        ("1 1\na\na\nroute -1\n", "line 4: `route` takes"),
        ("1 1\na\na\ndraw RX\n", "line 4: `draw` takes"),
        (&format!("1 1\na\n{}\n", "a".repeat(1_000_001)), "line 3: the phrase has more than"),
    ] {
        Project::new().file("grid", input).gavel("solve grid grid").exits(2).says(complaint);
    }
}

#[test]
fn explain_aligns_wide_symbols() {
    let said =
        Project::new().file("grid", "2 2\n从 a\nb 我\n从a我\n").gavel("solve grid grid --explain");
    said.says("route: RD\n[从]→[a ]\n      ↓\n b   [我]\n");
}

#[test]
fn damaged_inputs_never_panic() {
    survives_damage(
        "grid",
        "2 3\n从 b c\nb从b\n从b从b\ncount\nlist\nroute 2\ndraw RDR\ndraw all\n",
    );
}

#[test]
fn the_picture_is_of_the_query_that_failed() {
    let project = Project::new();
    let input = "2 2\nab\nbc\nabc\nroute 1\nlist\ndraw DR\nroute 3\n";
    let answer = ["RD", "RD", "DR", "# ^", "# #", "no such route"];
    let pictured = [
        ("route 1", "RD"),
        ("list", "RD"),
        ("list", "DR"),
        ("draw DR", "DR"),
        ("draw DR", "DR"),
        ("route 3", ""),
    ];
    for (wrong, (query, route)) in pictured.into_iter().enumerate() {
        let mut lines = answer;
        lines[wrong] = "x";
        let report = project.case("cases/grid", input, lines.join("\n")).judge("").json();
        let picture = &report["results"][0]["details"]["picture"];
        assert_eq!(
            (picture["query"].as_str().unwrap(), picture["route"].as_str().unwrap_or("")),
            (query, route)
        );
    }
}
