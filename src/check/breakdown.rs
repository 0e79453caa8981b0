//! Tells a checker that broke down from one that gave a verdict.
//!
//! An uncaught error or a syntax error exits with 1 or 2 in most languages, and testlib uses those
//! codes for WA and PE. Only the runtime's own complaint on stderr shows the difference.

use bstr::ByteSlice;

use super::reply::Reply;

/// How runtimes start the line.
const COMPLAINTS: [&str; 12] = [
    "Traceback (most recent call last)",
    "SyntaxError: ",
    "IndentationError: ",
    "TabError: ",
    "Fatal Python error",
    "Exception in thread ",
    "Terminating due to java.",
    "Error: Could not find or load main class",
    "Error occurred during initialization of ",
    "Node.js v",
    "goroutine 1 [",
    "usage: ",
];
/// Shells and other interpreters put these on a line that names the script. In lower case.
const COMPLAINTS_ABOUT_A_SCRIPT: [&str; 9] = [
    "syntax error",
    "unexpected eof",
    "bad substitution",
    "not found",
    "permission denied",
    "illegal option",
    "invalid option",
    "unbound variable",
    ":in ",
];

/// The line that says what went wrong, if the checker broke down.
pub(super) fn cause<'a>(reply: &Reply<'a>) -> Option<&'a [u8]> {
    let complaint = reply.stderr.lines().find(|line| is_complaint(line, reply))?;
    let names_an_error =
        |line: &&[u8]| ["Error", "Exception", "panic"].iter().any(|word| line.contains_str(word));
    Some(reply.stderr.lines().rfind(names_an_error).unwrap_or(complaint))
}

fn is_complaint(line: &[u8], reply: &Reply) -> bool {
    // A checker may echo the contestant, who must not be able to turn a WA into a JE.
    let starts_with =
        |start: &&str| line.starts_with_str(start) && !reply.is_in_output(start.trim_end());
    let names_script =
        reply.own_files.iter().any(|file| line.contains_str(file.as_os_str().as_encoded_bytes()));
    let lower = line.to_ascii_lowercase();
    COMPLAINTS.iter().any(starts_with)
        || names_script
            && COMPLAINTS_ABOUT_A_SCRIPT.iter().any(|complaint| lower.contains_str(complaint))
}
