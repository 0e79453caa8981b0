//! Natural order: 2 before 10, and a folder's contents together.

/// A key whose byte order is the natural order of `name`. Made once a name, it lets a large
/// suite be sorted by `memcmp`.
pub fn natural_key(name: &[u8]) -> Vec<u8> {
    let mut key = Vec::with_capacity(2 * name.len() + 8);
    for run in name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', digits.len().min(255) as u8]);
            key.extend(digits);
        } else {
            key.extend(run.iter().map(|&byte| {
                if crate::os::is_separator(byte) { 1 } else { byte.to_ascii_lowercase() }
            }));
        }
    }
    // Names that differ only in case or leading zeros still get a fixed order.
    key.push(0);
    key.extend(name);
    key
}

#[cfg(test)]
mod tests {
    use super::natural_key;

    #[test]
    fn numbers_sort_by_value_and_folders_stay_together() {
        let sorted = [
            "0",
            "02",
            "2",
            "10",
            "99999999999999999999999",
            "A",
            "a",
            "a/2",
            "a/10",
            "a-1",
            "a2",
            "B",
        ];
        let mut names = sorted;
        names.reverse();
        names.sort_by_key(|name| natural_key(name.as_bytes()));
        assert_eq!(names, sorted);
    }
}
