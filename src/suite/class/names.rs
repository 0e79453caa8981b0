//! Reads a student's name and ID from the names that Moodle, Canvas and GitHub Classroom give.

/// What the name of one entry of a class says.
#[derive(Debug, PartialEq)]
pub(super) struct Named<'a> {
    /// The same for all of one student's entries.
    pub row: &'a str,
    pub name: String,
    pub id: Option<&'a str>,
    /// What the student called it. Empty for a folder that is all of the work.
    pub own_name: &'a str,
}

fn is_number(text: &str, least_digits: usize) -> bool {
    text.len() >= least_digits && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `NAME_ID_assignsubmission_PLUGIN` is a folder, and with `_FILE` after it, a loose file.
pub(super) fn of_moodle(entry: &str) -> Option<Named<'_>> {
    let (row, rest) = entry.split_once("_assignsubmission_")?;
    let (plugin, file) = rest.split_once('_').unwrap_or((rest, ""));
    // The default team has no ID.
    let numbered = row.rsplit_once('_').filter(|(_, id)| is_number(id, 1));
    Some(Named {
        row,
        name: numbered.map_or(row, |(name, _)| name).to_owned(),
        id: numbered.map(|(_, id)| id),
        own_name: if file.is_empty() && plugin != "file" { plugin } else { file },
    })
}

/// `NAME_ID_UPLOAD_FILE` or `NAME_ID_text.html`, with `LATE` before the ID of late work. Under
/// anonymous grading, `anon` and a code stand for the name and the ID.
pub(super) fn of_canvas(entry: &str) -> Option<Named<'_>> {
    entry.match_indices('_').find_map(|(at, _)| {
        let (row, rest) = (&entry[..at], &entry[at + 1..]);
        let (name, id) = row.rsplit_once('_')?;
        let name =
            name.trim_end_matches("_LATE").trim_end_matches("_late").trim_start_matches("LATE_");
        let upload =
            rest.split_once('_').filter(|(upload, file)| is_number(upload, 3) && !file.is_empty());
        let typed = ["text.html", "link.html"].contains(&rest).then_some(rest);
        let own_name = upload.map(|(_, file)| file).or(typed)?;
        (is_number(id, 3) || name == "anon").then(|| Named {
            row,
            name: name.to_owned(),
            id: Some(id),
            own_name,
        })
    })
}

/// `gh classroom` clones each repository as `ASSIGNMENT-LOGIN`.
pub(super) fn of_classroom<'a>(entry: &'a str, assignment: &str) -> Option<Named<'a>> {
    let login = entry.strip_prefix(assignment)?.strip_prefix('-')?;
    Some(Named { row: entry, name: login.to_owned(), id: Some(login), own_name: "" })
}

/// Any other entry is one student. A long number in its name is the ID.
pub(super) fn of_plain(entry: &str, is_folder: bool) -> Named<'_> {
    let stem = entry.rsplit_once('.').filter(|_| !is_folder).map_or(entry, |(stem, _)| stem);
    let id = stem
        .split(|letter: char| !letter.is_alphanumeric())
        .find(|word| is_number(word.strip_prefix(char::is_alphabetic).unwrap_or(word), 5));
    let name = id.map_or(stem.to_owned(), |id| stem.replacen(id, "", 1));
    let name = name.trim_matches([' ', '_', '-', '.']).to_owned();
    Named { row: entry, name, id, own_name: if is_folder { "" } else { entry } }
}
