//! The manual says what the program does.

use crate::listen::{Listener, problem};
use crate::support::{Project, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository(name)).unwrap()
}

#[test]
#[cfg_attr(feature = "portable", ignore = "it needs the sandbox")]
fn the_walk_through_can_be_followed() {
    needs!("g++", "python3");
    let project = Project::new();
    project.shell(&format!("cp -r {}/. .", repository("docs/walk-through").display())).exits(0);
    let text = page("docs/walk-through.md");
    let blocks = text.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap());
    let steps: Vec<_> = blocks
        .flat_map(|block| block.split("$ ").skip(1))
        .map(|step| step.split_once('\n').unwrap())
        .collect();
    assert!(steps.len() >= 4);
    // Times, sizes in memory and rates vary.
    let stable = |text: &str| -> Vec<String> {
        let words: Vec<_> = text.split_whitespace().chain([""]).collect();
        let is_unit = |word: &str| {
            ["ms", "s", "MiB", "KiB", "a"].contains(&word.trim_end_matches([',', ';', ':']))
        };
        words
            .windows(2)
            .filter(|pair| !is_unit(pair[0]) && !is_unit(pair[1]))
            .map(|pair| pair[0].to_owned())
            .collect()
    };
    let without_slowest = |text: &str| {
        text.lines().filter(|line| !line.starts_with("slowest:")).collect::<Vec<_>>().join("\n")
    };
    for (command, shown) in steps {
        let said = project.shell(&format!("{command} 2>&1"));
        assert_eq!(
            stable(&without_slowest(&said.stdout)),
            stable(&without_slowest(shown)),
            "{command}:\n{}",
            said.stdout
        );
    }
}

#[test]
fn every_flag_is_in_the_reference() {
    let reference = page("docs/commands.md");
    for command in [
        "run", "listen", "add", "exec", "record", "stress", "format", "generate", "merge",
        "compare", "solve",
    ] {
        let help = Project::new().gavel(&format!("{command} -h")).exits(0).stdout;
        let flags = help
            .split(|character: char| !character.is_ascii_lowercase() && character != '-')
            .filter(|word| word.starts_with("--"));
        let missing: Vec<_> =
            flags.filter(|flag| *flag != "--help" && !reference.contains(flag)).collect();
        assert!(missing.is_empty(), "{command}: {missing:?}");
    }
}

#[test]
fn every_link_leads_somewhere() {
    let pages = std::fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([repository("README.md")]);
    for path in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&path).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            assert!(
                link.is_empty() || path.with_file_name(link).exists(),
                "{}: {link}",
                path.display()
            );
        }
    }
}

/// Saves each program on the page under the name in its first line, and runs each command.
#[test]
fn the_contest_page_can_be_followed() {
    needs!("python3");
    let project = Project::new();
    let listener = Listener::start(&project, "");
    listener.send(&problem("B. Two parts", &[("10\n", "3 7\n")]));
    let mut guess = problem("C. Guess", &[("<\n", "50\n")]);
    guess["interactive"] = true.into();
    listener.send(&guess);
    project.file("b.py", "print(1, int(input()) - 1)");
    let search = "low, high = 1, 100\nwhile True:\n  mid = (low + high) // 2\n  print(mid, flush=True)\n  \
                  said = input()\n  if said == '=': break\n  \
                  low, high = (low, mid - 1) if said == '<' else (mid + 1, high)";
    project.file("c.py", search).judge("b.py").gives("WA");
    let text = page("docs/contest.md");
    let blocks =
        |kind| text.split(kind).skip(1).map(|block: &str| block.split("```").next().unwrap());
    for program in blocks("```python\n") {
        assert!(program.lines().filter(|line| !line.is_empty()).count() <= 5, "{program}");
        project.file(program.lines().next().unwrap().rsplit(' ').next().unwrap(), program);
    }
    let steps = Vec::from_iter(blocks("```console\n").flat_map(|block| block.split("$ ").skip(1)));
    assert!(steps.len() >= 5);
    for (command, shown) in steps.iter().map(|step| step.split_once('\n').unwrap()) {
        let said = project.shell(&format!("{command} 2>&1")).exits(0);
        let first_words = |text: &str| {
            Vec::from_iter(
                text.lines().filter_map(|line| line.split(' ').next().map(str::to_owned)),
            )
        };
        assert_eq!(first_words(said.stdout.trim_end()), first_words(shown), "{command}");
    }
    project.file("b.py", "print(0, input())").judge("b.py").gives("WA");
    project.file("b.py", "print('x')").judge("b.py").gives("WA");
    project.file("c.py", "while print(1, flush=True) or input(): pass").judge("c.py").gives("WA");
    project.shell("echo 5 | gavel exec cases/c/1.in").exits(1).says("WA");
}
