//! Lets a Go solution have any file name.

use std::path::Path;

use super::definition::Driver;

pub struct Go;

impl Driver for Go {
    fn required_name(&self, unit: &Path, _text: &[u8], index: usize) -> Option<String> {
        let name = unit.file_name()?.to_string_lossy();
        let is_ignored = name.starts_with(['_', '-']) || name.ends_with("_test.go");
        (is_ignored || !name.ends_with(".go")).then(|| format!("main{index}.go"))
    }
}
