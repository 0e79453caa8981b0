//! Pairs the files of one walk into cases, and accounts for every file that is left over.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::error::CaseError;
use super::file_kind::FileKind;
use super::layout::{self, Name, Rule, Side, Word};
use crate::os;
use crate::results::Warning;
use crate::settings::{PathError, Pattern, Project};

/// How many unpaired files are named to an input that has no answer.
const NEAREST: usize = 3;

pub(super) struct Folder {
    /// An index into the walk's folders.
    pub index: usize,
    pub absolute: PathBuf,
    /// Its path from the root, with a mark in place of each name such as `in` or `out`.
    pub key: Vec<u8>,
    pub word: Option<&'static Word>,
    /// The patterns of `--layout` that are in force here.
    pub patterns: Option<[Pattern; 2]>,
}

pub(super) struct File {
    pub path: PathBuf,
    /// An index into [`Pairing::folders`].
    pub folder: usize,
    pub kind: FileKind,
    /// Why it cannot be read.
    pub error: Option<Box<PathError>>,
    pub is_paired: bool,
}

/// What an input is judged against.
pub(super) enum Partner {
    Answer(PathBuf),
    Missing(Box<MissingAnswer>),
    Error(Box<CaseError>),
}

impl From<CaseError> for Partner {
    fn from(error: CaseError) -> Partner {
        Partner::Error(Box::new(error))
    }
}

#[derive(Default)]
pub struct MissingAnswer {
    /// Where it should be, if the input's name does not say.
    pub path: Option<PathBuf>,
    /// The unpaired files whose names are most like the input's.
    pub nearest: Vec<String>,
}

pub(super) struct Pair {
    pub input: PathBuf,
    /// How many bytes at the end of `input` are not part of the case's name.
    pub suffix_len: usize,
    pub folder: usize,
    pub partner: Partner,
}

#[derive(Default)]
pub(super) struct Paired {
    pub pairs: Vec<Pair>,
    pub warnings: Vec<Warning>,
    /// The files that are in no case, and are no source, setting, document or litter.
    pub unpaired: Vec<String>,
    /// The files of cases whose names alone do not show that they are.
    pub unmarked: Vec<PathBuf>,
}

/// One way in which a rule could pair a file.
#[derive(Clone, Copy)]
struct Candidate {
    file: usize,
    word: &'static Word,
    /// The candidate with the same key that came before this one.
    previous: Option<usize>,
}

pub(super) struct Pairing<'a> {
    project: &'a Project,
    folders: Vec<Folder>,
    files: Vec<File>,
    /// The folder and shape of each unmarked input that has an answer.
    shapes: HashSet<(usize, Vec<u8>)>,
    paired: Paired,
}

pub(super) fn pair(folders: Vec<Folder>, files: Vec<File>, project: &Project) -> Paired {
    let mut pairing =
        Pairing { project, folders, files, shapes: HashSet::default(), paired: Paired::default() };
    if pairing.folders.iter().any(|folder| folder.patterns.is_some()) {
        pairing.pair_by_patterns();
    }
    for rule in Rule::ALL {
        pairing.pair_by(rule);
        if rule == Rule::ExtensionOrFolder {
            pairing.set_programs_aside();
        }
    }
    pairing.account_for_the_rest();
    pairing.paired
}

pub(super) fn file_name(path: &Path) -> &[u8] {
    let bytes = path.as_os_str().as_encoded_bytes();
    &bytes[memchr::memrchr2(b'/', std::path::MAIN_SEPARATOR as u8, bytes)
        .map_or(0, |slash| slash + 1)..]
}

/// A name with each number taken out, which the cases of one series share.
fn shape(path: &Path) -> Vec<u8> {
    let mut shape: Vec<u8> = file_name(path)
        .iter()
        .map(|&byte| if byte.is_ascii_digit() { b'0' } else { byte })
        .collect();
    shape.dedup_by(|a, b| (*a, *b) == (b'0', b'0'));
    shape
}

impl Pairing<'_> {
    fn name(&self, file: usize) -> Name<'_> {
        let File { path, folder, .. } = &self.files[file];
        Name::new(file_name(path), self.folders[*folder].word)
    }

    fn absolute(&self, file: usize) -> PathBuf {
        let File { path, folder, .. } = &self.files[file];
        self.folders[*folder].absolute.join(path.file_name().unwrap_or_default())
    }

    fn shown(&self, file: usize) -> String {
        self.project.shown(&self.files[file].path)
    }

    fn names(&self, candidates: &[Candidate]) -> Vec<String> {
        let mut names =
            Vec::from_iter(candidates.iter().map(|candidate| self.shown(candidate.file)));
        names.sort();
        names.dedup();
        names
    }

    fn unpaired(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len())
            .filter(|&file| !self.files[file].is_paired && self.files[file].kind.may_be_case())
    }

    fn mark_paired(&mut self, file: usize) {
        self.files[file].is_paired = true;
        if self.name(file).side().is_none() {
            self.shapes.insert((self.files[file].folder, shape(&self.files[file].path)));
            self.paired.unmarked.push(self.absolute(file));
        }
    }

    fn add_case(&mut self, input: usize, partner: Partner) {
        let File { path, folder, error, .. } = &self.files[input];
        self.paired.pairs.push(Pair {
            input: path.clone(),
            suffix_len: self.name(input).suffix_len(),
            folder: self.folders[*folder].index,
            partner: error.clone().map_or(partner, |error| CaseError::Path(*error).into()),
        });
    }

    fn partner(&self, answer: usize) -> Partner {
        let File { path, error, .. } = &self.files[answer];
        error
            .clone()
            .map_or_else(|| Partner::Answer(path.clone()), |error| CaseError::Path(*error).into())
    }

    fn pair_by_patterns(&mut self) {
        let by_path: HashMap<PathBuf, usize> =
            (0..self.files.len()).map(|file| (self.absolute(file), file)).collect();
        for input in 0..self.files.len() {
            let Some(wanted) = self.answer_by_pattern(input) else { continue };
            let partner = match by_path.get(&wanted) {
                Some(&answer) if answer == input => CaseError::SamePatterns.into(),
                Some(&answer) => {
                    self.mark_paired(answer);
                    self.partner(answer)
                }
                // The walk has not been there, if a single case was named.
                None if wanted.symlink_metadata().is_ok() => match self.project.resolve(&wanted) {
                    Ok(real) => {
                        self.paired.unmarked.push(real);
                        Partner::Answer(self.project.relative(&wanted))
                    }
                    Err(error) => CaseError::Path(error).into(),
                },
                None => {
                    let path = Some(self.project.relative(&wanted));
                    Partner::Missing(Box::new(MissingAnswer { path, nearest: Vec::new() }))
                }
            };
            self.mark_paired(input);
            self.add_case(input, partner);
        }
    }

    /// Where `--layout` puts the answer of `file`, if it takes that for an input.
    fn answer_by_pattern(&self, file: usize) -> Option<PathBuf> {
        let [inputs, answers] = self.folders[self.files[file].folder].patterns.as_ref()?;
        let path = self.absolute(file);
        let wanted = answers.fill(&inputs.find_in(&path)?);
        // Under `{}.txt` and `{}-a.txt`, an answer fits both.
        let is_answer =
            answers.fixed_len() > inputs.fixed_len() && answers.find_in(&path).is_some();
        // `{}` alone fits every file.
        let is_plausible = inputs.fixed_len() > 0
            || wanted.exists()
            || FileKind::of(&path) == FileKind::Data && self.name(file).side().is_none();
        (!is_answer && is_plausible).then_some(wanted)
    }

    /// Looking inside is slow, so it waits until most files are paired.
    fn set_programs_aside(&mut self) {
        for file in Vec::from_iter(self.unpaired()) {
            let path = &self.files[file].path;
            let is_program = match self.name(file).side() {
                Some(Side::Input) => false,
                Some(Side::Answer) => os::is_compiled(path),
                None => FileKind::of(path) == FileKind::Code,
            };
            if is_program {
                self.files[file].kind = FileKind::Code;
            }
        }
    }

    fn pair_by(&mut self, rule: Rule) {
        let groups = self.groups(rule);
        let mut groups_of_file = vec![0u8; self.files.len()];
        for candidate in groups.iter().flatten() {
            groups_of_file[candidate.file] = groups_of_file[candidate.file].saturating_add(1);
        }
        for group in &groups {
            let is_contested = group.iter().any(|candidate| groups_of_file[candidate.file] > 1);
            for input in group.iter().filter(|candidate| candidate.word.side == Side::Input) {
                let partner = if is_contested {
                    CaseError::SeveralPairings(self.names(group)).into()
                } else {
                    self.choose(input.file, group)
                };
                self.add_case(input.file, partner);
            }
            group.iter().for_each(|candidate| self.mark_paired(candidate.file));
        }
    }

    /// The unpaired files to which `rule` gives one key, where both sides are among them.
    fn groups(&self, rule: Rule) -> Vec<Vec<Candidate>> {
        let mut candidates: Vec<Candidate> = Vec::new();
        let mut last_of_key: HashMap<Vec<u8>, usize> = HashMap::default();
        for file in self.unpaired() {
            let File { path, folder, kind, .. } = &self.files[file];
            let is_default_executable = file_name(path) == b"a.out" && os::is_compiled(path);
            // `login.html` and `logout.html` are no case.
            if is_default_executable || rule == Rule::PartOfWord && *kind != FileKind::Data {
                continue;
            }
            self.name(file).readings(rule, |word, [before, mark, after]| {
                let mut key = [&self.folders[*folder].key, before, mark, after].concat();
                // Names that differ only in letter case are first given the chance to be two cases.
                if rule == Rule::PartOfWord || rule == Rule::SameStem {
                    key.make_ascii_lowercase();
                }
                let previous = last_of_key.insert(key, candidates.len());
                candidates.push(Candidate { file, word, previous });
            });
        }
        let mut lasts: Vec<usize> = last_of_key.into_values().collect();
        lasts.sort_unstable();
        let group = |last: usize| -> Vec<Candidate> {
            std::iter::successors(Some(candidates[last]), |candidate| {
                Some(candidates[candidate.previous?])
            })
            .collect()
        };
        let has_both_sides = |group: &Vec<Candidate>| {
            group.iter().any(|candidate| candidate.word.side != group[0].word.side)
        };
        let mut groups: Vec<_> = lasts.into_iter().map(group).filter(has_both_sides).collect();
        if rule == Rule::PartOfWord {
            // `testinput` and `testoutput` differ in `input`, and also in `in`.
            let mut seen = HashSet::default();
            groups.retain(|group| {
                seen.insert(Vec::from_iter(group.iter().map(|candidate| candidate.file)))
            });
        }
        groups
    }

    /// The answer of `input` among the files of one key. Anything unclear is said.
    fn choose(&mut self, input: usize, group: &[Candidate]) -> Partner {
        if let [one, other] = group {
            return self.partner(if one.file == input { other.file } else { one.file });
        }
        let (inputs, mut answers): (Vec<Candidate>, Vec<Candidate>) =
            group.iter().partition(|candidate| candidate.word.side == Side::Input);
        if inputs.len() > 1 {
            // Each input may still have an answer that is plainly its own.
            let is_own = |input: usize, answer: &Candidate| {
                let expected = layout::answer_path(&self.files[input].path);
                self.files[answer.file].path.as_os_str().eq_ignore_ascii_case(expected)
            };
            let has_one_owner =
                |answer| inputs.iter().filter(|input| is_own(input.file, answer)).count() == 1;
            if answers.len() < inputs.len() || !answers.iter().all(has_one_owner) {
                return CaseError::SeveralInputs {
                    inputs: self.names(&inputs),
                    answers: self.names(&answers),
                }
                .into();
            }
            answers.retain(|answer| is_own(input, answer));
        }
        let (outputs, others): (Vec<Candidate>, Vec<Candidate>) =
            answers.iter().partition(|answer| answer.word.may_name_an_output());
        match (&answers[..], &others[..]) {
            ([], _) => Partner::Missing(Box::default()),
            ([only], _) => self.partner(only.file),
            (_, [answer]) => {
                let warning = Warning::AnswerPreferred {
                    file: self.shown(answer.file),
                    ignored: self.names(&outputs),
                };
                self.paired.warnings.push(warning);
                self.partner(answer.file)
            }
            _ => CaseError::SeveralAnswers(self.names(&answers)).into(),
        }
    }

    fn account_for_the_rest(&mut self) {
        let folders_with_cases: HashSet<usize> =
            self.paired.pairs.iter().map(|pair| pair.folder).collect();
        let mut inputs = Vec::new();
        let mut leftovers = Vec::new();
        for file in Vec::from_iter(self.unpaired()) {
            let File { path, folder, kind, .. } = &self.files[file];
            let side = self.name(file).side();
            let is_kept_output = file_name(path).ends_with(b".output")
                && !folders_with_cases.contains(&self.folders[*folder].index);
            let is_in_a_series = self.shapes.contains(&(*folder, shape(path)));
            match side {
                Some(Side::Input) => inputs.push(file),
                None if is_in_a_series && self.may_be_input(file) => inputs.push(file),
                _ if is_kept_output || *kind == FileKind::Structured && !is_in_a_series => {}
                Some(Side::Answer) => {
                    self.paired
                        .warnings
                        .push(Warning::AnswerWithoutInput { file: self.shown(file) });
                    leftovers.push(file);
                }
                None => {
                    self.paired.warnings.push(Warning::StrayFile { file: self.shown(file) });
                    self.paired.unpaired.push(self.shown(file));
                    leftovers.push(file);
                }
            }
        }

        let mut leftovers: Vec<(Vec<u8>, usize)> =
            leftovers.into_iter().map(|file| (self.sort_key(file), file)).collect();
        leftovers.sort();
        for input in inputs {
            let nearest = self.nearest(input, &leftovers);
            self.mark_paired(input);
            self.add_case(input, Partner::Missing(Box::new(MissingAnswer { path: None, nearest })));
        }
    }

    fn may_be_input(&self, file: usize) -> bool {
        let mut may_be = false;
        for rule in Rule::ALL {
            self.name(file).readings(rule, |word, _| may_be |= word.side == Side::Input);
        }
        may_be
    }

    fn sort_key(&self, file: usize) -> Vec<u8> {
        let File { path, folder, .. } = &self.files[file];
        [&self.folders[*folder].key, file_name(path)].concat().to_ascii_lowercase()
    }

    /// Of the sorted `leftovers`, those whose paths start most like that of `input`.
    fn nearest(&self, input: usize, leftovers: &[(Vec<u8>, usize)]) -> Vec<String> {
        let key = self.sort_key(input);
        let at = leftovers.partition_point(|(other, _)| *other < key);
        let mut around = Vec::from_iter(
            &leftovers[at.saturating_sub(NEAREST)..leftovers.len().min(at + NEAREST)],
        );
        let shared = |other: &[u8]| other.iter().zip(&key).take_while(|(a, b)| a == b).count();
        around.sort_by_key(|(other, _)| std::cmp::Reverse(shared(other)));
        around.iter().take(NEAREST).map(|(_, file)| self.shown(*file)).collect()
    }
}
