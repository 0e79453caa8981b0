//! The name of a problem's folder and source.

use crate::os::is_reserved_on_windows;

const LONGEST: usize = 40;
const USUAL_FOLDERS: [&str; 3] = ["cases", "test", "tests"];

/// The names to try in turn: the problem's letter if it has one, then its whole name.
pub(super) fn candidates(name: &str) -> impl Iterator<Item = String> {
    let whole = slug(name);
    let numbered = (2..).map({
        let whole = whole.clone();
        move |number| format!("{whole}-{number}")
    });
    label(name).into_iter().chain([whole]).chain(numbered)
}

/// The `b` of `B. Name`, `B - Name`, `Problem B: Name` or `#B. Name`.
fn label(name: &str) -> Option<String> {
    let name = name.trim().to_lowercase();
    let name = name.strip_prefix("problem ").or(name.strip_prefix("task ")).unwrap_or(&name);
    let name = name.trim_start_matches(['#', ' ']);
    let end = name.find(|letter: char| !letter.is_ascii_alphanumeric())?;
    let (label, rest) = name.split_at(end);
    let letters = label.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_set_off = [". ", " - ", ":", "：", ") "].iter().any(|mark| rest.starts_with(mark));
    let is_label = (1..=8).contains(&label.len()) && (letters <= 1 || label == "ex");
    (is_set_off && is_label).then(|| usable(label.to_owned()))
}

fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let words =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String = Vec::from_iter(words).join("-").chars().take(LONGEST).collect();
    usable(joined.trim_end_matches('-').to_owned())
}

/// A number alone would be taken for a case's.
fn usable(name: String) -> String {
    let is_word = crate::suite::looks_like_case(&std::path::Path::new(&name).join("1.txt"));
    match &*name {
        "" => "problem".to_owned(),
        _ if name.bytes().all(|byte| byte.is_ascii_digit()) => format!("p{name}"),
        _ if is_word || USUAL_FOLDERS.contains(&&*name) || is_reserved_on_windows(&name) => {
            format!("{name}-problem")
        }
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_gives_its_letter_or_its_words() {
        for (name, expected) in [
            ("B. Name", "b"),
            ("E2. Trees (Hard Version)", "e2"),
            ("Ex - Walk", "ex"),
            ("Problem C - Oktaeder", "c"),
            ("A: Leapfrog: Ch. 1", "a"),
            ("#H1000. A + B", "h1000"),
            ("1006：A+B问题", "p1006"),
            ("A + B", "a-b"),
            ("Mr. Kitayuta", "mr-kitayuta"),
            ("逼死强迫症", "逼死强迫症"),
            ("../../.ssh/x\n", "ssh-x"),
            ("Output", "output-problem"),
            ("CON", "con-problem"),
            ("", "problem"),
        ] {
            assert_eq!(super::candidates(name).next().unwrap(), expected);
        }
    }
}
