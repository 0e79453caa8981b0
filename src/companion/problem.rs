//! One message of the extension. All of it comes from a web page.

use serde::Deserialize;

use crate::text::{Size, parse_duration, quote, visible};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub name: String,
    #[serde(default)]
    pub url: String,
    #[serde(default)]
    pub interactive: bool,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In MiB.
    memory_limit: Option<f64>,
    pub tests: Vec<Sample>,
    #[serde(default)]
    input: Stream,
    #[serde(default)]
    output: Stream,
}

#[derive(Deserialize)]
pub struct Sample {
    pub input: String,
    #[serde(default)]
    pub output: String,
}

#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum Stream {
    File {
        file_name: String,
    },
    /// The contestant downloads an input, and uploads the output.
    Regex {},
    #[default]
    #[serde(other)]
    Standard,
}

impl Problem {
    pub(super) fn parse(json: &[u8]) -> serde_json::Result<Problem> {
        let mut problem: Problem = serde_json::from_slice(json)?;
        for sample in &mut problem.tests {
            sample.input = sample.input.replace("\r\n", "\n");
        }
        Ok(problem)
    }

    /// The comment that starts its settings, by which it is known again.
    pub(super) fn heading(&self) -> [String; 2] {
        [format!("# Problem: {}", visible(&self.name)), format!("# From: {}", visible(&self.url))]
    }

    /// Its `gavel.toml`, and a remark for whatever that cannot say.
    pub(super) fn settings(&self) -> (String, Vec<String>) {
        let mut lines = Vec::from(self.heading());
        let mut remarks = Vec::new();
        let time = self.time_limit.map(|ms| format!("{ms}ms"));
        let memory = self.memory_limit.map(|mib| format!("{mib}M"));
        for (key, value) in [
            ("time-limit", time.filter(|time| parse_duration(time).is_ok())),
            ("memory-limit", memory.filter(|memory| memory.parse::<Size>().is_ok())),
        ] {
            match value {
                Some(value) => lines.push(format!("{key} = \"{value}\"")),
                None => remarks.push(format!("it states no usable {key}, so the default holds")),
            }
        }
        match self.file_names() {
            Ok(["-", "-"]) => {}
            Ok(names) => lines.push(format!("file-io = {}", toml::Value::from(names.to_vec()))),
            Err(remark) => remarks.push(remark),
        }
        if self.interactive {
            remarks.push("it is interactive, so its samples are no cases; see `gavel exec`".into());
        }
        (lines.join("\n") + "\n", remarks)
    }

    fn file_names(&self) -> Result<[&str; 2], String> {
        Ok([self.input.name()?, self.output.name()?])
    }
}

impl Stream {
    fn name(&self) -> Result<&str, String> {
        let is_plain = |name: &str| {
            let is_allowed = |letter: char| letter.is_alphanumeric() || "._- ".contains(letter);
            (1..100).contains(&name.len())
                && !name.starts_with(['.', '-'])
                && name.chars().all(is_allowed)
        };
        let why = match self {
            Stream::Standard => return Ok("-"),
            Stream::File { file_name }
                if is_plain(file_name) && !crate::os::is_reserved(file_name) =>
            {
                return Ok(file_name);
            }
            Stream::File { file_name } => format!("`{}` is no file's name", quote(file_name)),
            Stream::Regex {} => "its input is a file that you download".to_owned(),
        };
        Err(format!("{why}, so standard input and output are used"))
    }
}
