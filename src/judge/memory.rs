//! The results of earlier runs, for `--reuse`.
//!
//! A result is kept under a key that covers its programs, its settings and its case. The case
//! counts by its files' stamps, which cost next to nothing, and under `--reuse` also by their
//! contents.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::session::Session;
use super::task::Task;
use crate::os::FileStamp;
use crate::program::{Cache, Key};
use crate::results::{CaseResult, Verdict};
use crate::suite::{Case, ProgramId, Rules};
use crate::text::Blob;

/// A file that changes twice within one tick of its file system's clock keeps its stamp.
const COARSEST_TICK: Duration = Duration::from_secs(2);

/// Only `-v` makes a larger one, which is not kept.
const LARGEST_RESULT: usize = 256 << 10;

/// What a command asks of the memory.
#[derive(Clone, Copy)]
pub struct Remembering {
    /// If not, results are only kept for a later run.
    pub reuses: bool,
    /// A result as one line of JSON.
    pub encode: fn(&CaseResult) -> Vec<u8>,
}

pub(super) struct Memory<'a> {
    session: &'a Session<'a>,
    wanted: Remembering,
    /// Built-in solvers have no machine, and so no cache but this.
    own_cache: Option<Cache>,
    /// The key of each set of rules, by its address.
    settings: HashMap<usize, Key>,
    books: HashMap<Option<ProgramId>, Book>,
}

/// One solution's results. A line is their keys and the JSON, with a tab between the two.
#[derive(Default)]
struct Book {
    earlier: OnceLock<HashMap<String, Arc<[u8]>>>,
    lines: Mutex<Vec<u8>>,
}

/// The keys of one task, taken before it runs.
pub(super) struct Keys {
    programs_and_settings: Key,
    stamps: Vec<FileStamp>,
    by_stamps: String,
    is_young: bool,
    by_contents: Option<String>,
}

impl<'a> Memory<'a> {
    pub fn new(session: &'a Session, tasks: &[Task], wanted: Remembering) -> Memory<'a> {
        let own_cache =
            (wanted.reuses && session.machine.is_none()).then(Cache::open).and_then(Result::ok);
        let mut memory = Memory {
            session,
            wanted,
            own_cache,
            settings: HashMap::default(),
            books: HashMap::default(),
        };
        for rules in session.suite.cases.iter().map(|case| &case.rules) {
            memory
                .settings
                .entry(Arc::as_ptr(rules).addr())
                .or_insert_with(|| key_of_settings(rules, session));
        }
        let has_built_ins = wanted.reuses && tasks.iter().any(|task| task.solution.is_none());
        let solutions = session.program_ids().map(Some).chain(has_built_ins.then_some(None));
        memory.books = solutions.map(|solution| (solution, Book::default())).collect();
        memory
    }

    fn cache(&self) -> Option<&Cache> {
        self.session.machine.map(|machine| &machine.cache).or(self.own_cache.as_ref())
    }

    /// `None` if the result could depend on something that no key covers.
    pub fn keys(&self, task: &Task, time_limit: Duration) -> Option<Keys> {
        self.books.get(&task.solution)?;
        let case = task.case(self.session.suite);
        let mut key = self.settings[&Arc::as_ptr(&case.rules).addr()].clone();
        for id in task.solution.into_iter().chain(case.rules.helpers()) {
            key.add(self.session.prepared(id).program.as_ref().ok()?.identity?);
        }
        let problem =
            case.problem().filter(|_| task.solution.is_none() || self.session.evidence.pictures);
        key.add(format!(
            "{:?}",
            (
                time_limit,
                case.scoring,
                problem,
                problem.is_some() && self.session.evidence.pictures
            )
        ));
        // The margin says where a run is stopped.
        let expected = task.solution.and_then(|id| self.session.suite.expectation_of(id));
        key.add(format!("{:?}", expected.map(|filed| (filed.is_too_slow(), filed.margin))));
        self.session.expected_messages(task.solution).iter().for_each(|text| _ = key.add(text));
        let stamps = stamps(case);
        let is_young = stamps.iter().any(|stamp| stamp.is_younger_than(COARSEST_TICK));
        Some(Keys {
            by_stamps: by_stamps(&key, case, &stamps),
            stamps,
            is_young,
            by_contents: None,
            programs_and_settings: key,
        })
    }

    pub fn recall(&self, task: &Task, keys: &mut Keys) -> Option<CaseResult> {
        let case = task.case(self.session.suite);
        if keys.is_young || self.wanted.reuses {
            keys.by_contents = by_contents(&keys.programs_and_settings, case);
        }
        if !self.wanted.reuses {
            return None;
        }
        let earlier = self.books[&task.solution].earlier.get_or_init(|| self.load(task.solution));
        let json =
            keys.by_contents.iter().chain([&keys.by_stamps]).find_map(|key| earlier.get(key))?;
        Some(CaseResult { reused: true, ..serde_json::from_slice(json).ok()? })
    }

    /// Only a verdict of the solution's own is kept, and only if its case has not changed
    /// meanwhile.
    pub fn note(&self, task: &Task, keys: &Keys, result: &CaseResult) {
        let is_own = result.verdict == Verdict::Ac || result.verdict.is_failure();
        if !is_own || stamps(task.case(self.session.suite)) != keys.stamps {
            return;
        }
        let names = Vec::from_iter(
            keys.by_contents
                .as_deref()
                .into_iter()
                .chain((!keys.is_young).then_some(&*keys.by_stamps)),
        );
        let line =
            [names.join(" ").as_bytes(), b"\t", &(self.wanted.encode)(result), b"\n"].concat();
        if line.len() > LARGEST_RESULT {
            return;
        }
        self.books[&task.solution]
            .lines
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(line);
    }

    /// Puts this run's results before the earlier ones, which a filter may have left out.
    pub fn save(&self) {
        /// What is kept of a solution's earlier runs.
        const MOST_EARLIER_BYTES: usize = 1 << 20;
        let Some(cache) = self.cache() else { return };
        for (&solution, book) in &self.books {
            let mut lines =
                std::mem::take(&mut *book.lines.lock().unwrap_or_else(PoisonError::into_inner));
            if lines.is_empty() {
                continue;
            }
            let key = self.key_of_book(solution);
            let earlier = cache.note(&key).unwrap_or_default();
            let is_replaced =
                HashSet::from_iter(lines.lines().flat_map(keys_in).map(<[u8]>::to_vec));
            let kept = earlier
                .lines_with_terminator()
                .filter(|line| !keys_in(line).any(|key| is_replaced.contains(key)));
            let most = lines.len() + MOST_EARLIER_BYTES;
            for line in kept {
                if lines.len() + line.len() <= most {
                    lines.extend(line);
                }
            }
            cache.set_note(&key, &lines);
        }
    }

    fn load(&self, solution: Option<ProgramId>) -> HashMap<String, Arc<[u8]>> {
        let note = self
            .cache()
            .and_then(|cache| cache.note(&self.key_of_book(solution)))
            .unwrap_or_default();
        let mut earlier = HashMap::default();
        // The newest come first, and win.
        for line in note.lines().rev() {
            let json: Arc<[u8]> = line.split_once_str("\t").unwrap_or_default().1.into();
            earlier
                .extend(keys_in(line).map(|key| (key.to_str_lossy().into_owned(), json.clone())));
        }
        earlier
    }

    fn key_of_book(&self, solution: Option<ProgramId>) -> Key {
        let suite = self.session.suite;
        let mut key = Key::new("results");
        key.add(suite.project.current().as_os_str().as_encoded_bytes());
        if let Some(spec) = solution.map(|id| &suite.programs[id]) {
            key.add(&*spec.name).add(
                spec.exercise.as_ref().and_then(|own| own.name.as_deref()).unwrap_or_default(),
            );
        }
        key
    }
}

fn keys_in(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split_once_str("\t").unwrap_or_default().0.split_str(" ").filter(|key| !key.is_empty())
}

fn key_of_settings(rules: &Rules, session: &Session) -> Key {
    let mut key = Key::new("result");
    // Two builds of one version may judge differently.
    key.stamp(&std::env::current_exe().unwrap_or_default());
    for setting in rules.settings.describe(&session.suite.project) {
        if !setting.names_a_solution() && setting.key != "hide" {
            key.add(setting.key).add(setting.value);
        }
    }
    key.add(rules.format.as_ref().map(ToString::to_string).unwrap_or_default());
    key.add(format!(
        "{:?}",
        (&rules.arguments.solution, &rules.arguments.checker, rules.helper_limits, rules.passes)
    ));
    key.add(format!(
        "{:?}",
        (rules.package.is_some(), rules.output_limit(0), session.evidence.everything)
    ));
    key
}

fn files(case: &Case) -> impl Iterator<Item = &PathBuf> {
    case.files().chain(case.attachments.iter().map(|file| &file.path))
}

fn stamps(case: &Case) -> Vec<FileStamp> {
    files(case).map(|file| FileStamp::of(file)).collect()
}

fn by_stamps(key: &Key, case: &Case, stamps: &[FileStamp]) -> String {
    let mut key = key.clone();
    for (file, stamp) in files(case).zip(stamps) {
        key.add(file.as_os_str().as_encoded_bytes()).add(stamp.to_bytes());
    }
    key.name()
}

/// The name counts, so that a case that is a copy of another gets a run of its own.
fn by_contents(key: &Key, case: &Case) -> Option<String> {
    let mut key = key.clone();
    key.add(&*case.name);
    case.attachments.iter().for_each(|file| _ = key.add(file.name.as_os_str().as_encoded_bytes()));
    for file in files(case) {
        key.add_blob(&Blob::open(file).ok()?).ok()?;
    }
    Some(key.name())
}
