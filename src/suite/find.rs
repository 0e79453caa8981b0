//! From the paths that the user typed to a [`Suite`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use foldhash::{HashMap, HashSet};
use rayon::slice::ParallelSliceMut;

use super::pairing::Partner;
use super::walk::{Found, Kind, Reach, Walk};
use super::{Case, FileKind, Rules, Secrets, Suite, Worth, archive, package};
use crate::settings::{Config, Settings, normalized};
use crate::text::{natural_key, plural, shown_path};

pub const DEFAULT_FOLDERS: [&str; 3] = ["cases", "test", "tests"];

impl Suite {
    /// A suite with no cases yet, under the settings of the working folder.
    pub fn empty(config: &mut Config) -> Result<Suite> {
        let here = config.project.current().to_owned();
        Ok(Suite {
            settings: config.at(&here).map_err(anyhow::Error::msg)?,
            ..Suite::blank(config)
        })
    }

    fn blank(config: &Config) -> Suite {
        Suite {
            cases: Vec::new(),
            programs: Vec::new(),
            expectations: HashMap::default(),
            groups: Vec::new(),
            packages: Vec::new(),
            warnings: Vec::new(),
            settings: config.base.clone(),
            project: config.project.clone(),
            secrets: Secrets::default(),
            roots: Vec::new(),
            shallow_roots: Vec::new(),
            settings_files: Vec::new(),
            unpacked: Vec::new(),
        }
    }

    pub fn find(paths: &[PathBuf], mut config: Config) -> Result<Suite> {
        let (mut suite, mut walk) = (Suite::blank(&config), Walk::default());
        for path in paths {
            let before = walk.found.len();
            suite
                .search(&normalized(path), &mut walk, &mut config)
                .with_context(|| shown_path(path))?;
            ensure!(
                walk.found.len() > before,
                "no cases found in {}{}",
                shown_path(path),
                files_seen(&walk)
            );
        }
        if paths.is_empty() {
            suite.search_by_default(&mut walk, &mut config)?;
        }
        suite.project = config.project.clone();
        suite.settings = config.at(&walk.folders[0]).unwrap_or_else(|_| config.base.clone());
        walk.warnings.sort_by_cached_key(|warning| natural_key(warning.as_bytes()));
        walk.warnings.dedup();
        suite.warnings = std::mem::take(&mut walk.warnings);
        suite.fill(walk, &mut config)?;
        suite.share_points();
        super::hide::mark_hidden(&mut suite, &mut config)?;
        suite.settings_files = config.files;
        Ok(suite)
    }

    fn search(&mut self, path: &Path, walk: &mut Walk, config: &mut Config) -> Result<()> {
        if archive::is_archive(path) {
            let folder = archive::unpack(path)?;
            config.project.add_archive(folder.path(), path);
            self.secrets.add_file(path.canonicalize()?);
            self.search(folder.path(), walk, config)?;
            self.roots.pop();
            self.roots.push(path.to_owned());
            self.unpacked.push(folder);
            return Ok(());
        }
        let (folder, name) = match path.is_dir() {
            true => (path.to_owned(), None),
            false => (normalized(path.parent().unwrap_or(path)), path.file_name()),
        };
        let real = folder.canonicalize().context("no such file or folder")?;
        let in_project =
            real.ancestors().take_while(|above| *above == real || config.project.contains(above));
        let package = in_project.into_iter().find(|above| package::is_package(above));
        let named = name.map_or(real.clone(), |name| real.join(name));
        if let Some(root) = package.filter(|root| package::keeps_cases_at(root, &named)) {
            let typed = if root == real { folder } else { config.project.relative(root) };
            walk.add(
                &typed,
                root.to_owned(),
                Kind::Package { only: (root != named).then_some(named) },
            );
            self.roots.push(typed);
            return Ok(());
        }
        let Some(name) = name else {
            self.walk(path, Reach::Everything, walk, config);
            return Ok(());
        };
        // One case, named by its input, its answer or its name.
        let (found, warnings) = (walk.found.len(), walk.warnings.len());
        self.walk(&folder, Reach::Beside, walk, config);
        let is_named = |found: &Found| {
            let is_answer =
                matches!(&found.kind, Kind::Case(Partner::Answer(answer)) if answer == path);
            found.path == path || is_answer || found.name() == path.as_os_str().as_encoded_bytes()
        };
        let chosen: Vec<Found> = walk.found.drain(found..).filter(is_named).collect();
        let stem = Path::new(name).file_stem().unwrap_or(name).to_string_lossy() + ".";
        let relevant: Vec<_> =
            walk.warnings.drain(warnings..).filter(|warning| warning.contains(&*stem)).collect();
        walk.warnings.extend(relevant);
        match (chosen.is_empty(), path.exists()) {
            (true, true) => {
                bail!(
                    "this is neither a case nor a source file of a known language; name a solution with -s, or see --layout"
                )
            }
            (true, false) => bail!("no such file or folder"),
            (false, _) => walk.found.extend(chosen),
        }
        Ok(())
    }

    fn walk(&mut self, root: &Path, reach: Reach, walk: &mut Walk, config: &mut Config) {
        let known = walk.folders.len();
        walk.search(root, reach, config, &mut self.secrets);
        if reach == Reach::Everything {
            self.roots.push(root.to_owned());
        }
        // Answers may lie in a folder beside the root.
        let walked = &walk.folders[known..];
        self.shallow_roots.extend(
            walked
                .iter()
                .filter(|folder| reach == Reach::Beside || !folder.starts_with(&walked[0]))
                .cloned(),
        );
    }

    /// Takes the first place that has cases, and says if a later one has some too.
    fn search_by_default(&mut self, walk: &mut Walk, config: &mut Config) -> Result<()> {
        if package::is_package(Path::new(".")) {
            return self.search(Path::new("."), walk, config);
        }
        let defaults = DefaultPlaces::new(&Suite::empty(config)?.settings);
        for (index, (folder, reach)) in defaults.places.iter().enumerate() {
            if *reach == Reach::Beside {
                self.walk(folder, Reach::Beside, walk, config);
                leave_out_other_problems(walk, &defaults.solutions);
            } else {
                if folder.is_symlink() {
                    config.project.resolve(folder).map_err(anyhow::Error::msg)?;
                }
                config.project.add(folder);
                self.search(folder, walk, config)?;
            }
            if !walk.found.is_empty() {
                walk.warnings.extend(defaults.unused_after(index, config));
                return Ok(());
            }
        }
        let elsewhere = if defaults.solutions.is_empty() { "" } else { ", or beside the solution" };
        bail!(
            "no cases found in cases, test or tests{elsewhere}; a case is a pair such as cases/1.in and cases/1.out{}",
            files_seen(walk)
        )
    }

    fn fill(&mut self, Walk { mut found, folders, .. }: Walk, config: &mut Config) -> Result<()> {
        found.par_sort_by_cached_key(|found| {
            let mut key = natural_key(found.name());
            key.push(0);
            key.extend(&found.path.as_os_str().as_encoded_bytes()[found.name().len()..]);
            key
        });
        // Paths that overlap name a case twice. Named parts of one package add up.
        let mut parts: HashMap<PathBuf, Vec<PathBuf>> = HashMap::default();
        for found in &found {
            if let Kind::Package { only } = &found.kind {
                parts.entry(found.path.clone()).or_default().push(only.clone().unwrap_or_default());
            }
        }
        found.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
        // Where two inputs differ only in their extensions, they keep them.
        for twins in found.chunk_by_mut(|a, b| a.name() == b.name()).filter(|twins| twins.len() > 1)
        {
            twins.iter_mut().for_each(|found| found.suffix_len = 0);
        }
        let base = config.base.clone();
        let mut by_files: HashMap<usize, Result<Arc<Rules>, String>> = HashMap::default();
        let mut by_folder = vec![None; folders.len()];
        let mut fallback = None;
        self.cases.reserve(found.len());
        for found in found {
            let name: Arc<str> =
                self.project.shown(Path::new(crate::os::os_str(found.name()))).into();
            let folder = &folders[found.folder];
            let mut rules = || {
                let of_folder = by_folder[found.folder].get_or_insert_with(|| {
                    let settings = config.at(folder)?;
                    by_files
                        .entry(settings.identity())
                        .or_insert_with(|| self.rules(&settings, None).map(Arc::new))
                        .clone()
                });
                of_folder.clone()
            };
            let mut missing_answer = None;
            let (rules, answer, fault) = match found.kind {
                Kind::Case(Partner::Answer(answer)) => (rules(), Some(answer), None),
                Kind::Case(Partner::Missing(missing)) => {
                    missing_answer = Some(missing);
                    (rules(), None, None)
                }
                Kind::Case(Partner::Fault(cause)) => (rules(), None, Some(cause)),
                Kind::Package { .. } => match config.at(folder).and_then(|settings| {
                    self.add_package(&found.path, &parts[&found.path], &settings)
                }) {
                    Ok(()) => continue,
                    Err(cause) => (Err(cause), None, None),
                },
            };
            let (rules, fault) = match rules {
                Ok(rules) => (rules, fault),
                Err(cause) => match &fallback {
                    Some(rules) => (Arc::clone(rules), Some(cause)),
                    None => (
                        fallback
                            .insert(Arc::new(
                                self.rules(&base, None)
                                    .map_err(|_| anyhow::Error::msg(cause.clone()))?,
                            ))
                            .clone(),
                        Some(cause),
                    ),
                },
            };
            self.cases.push(Case {
                name,
                input: found.path,
                answer,
                missing_answer,
                fault,
                rules,
                group: None,
                worth: Worth::Unscored,
                is_named: true,
                is_hidden: false,
            });
        }
        Ok(())
    }

    /// Splits each `points` evenly among its cases. In a class with none, each case is worth one.
    fn share_points(&mut self) {
        let mut counts: HashMap<String, f64> = HashMap::default();
        for (_, origin) in self.cases.iter().filter_map(|case| case.rules.points.as_ref()) {
            *counts.entry(origin.clone()).or_default() += 1.0;
        }
        let is_scored =
            |case: &Case| case.group.is_some_and(|group| self.groups[group].aggregate.is_some());
        for case in self.cases.iter_mut().filter(|case| !is_scored(case)) {
            case.worth = match &case.rules.points {
                Some((points, origin)) => Worth::Share(points / counts[origin]),
                None if !counts.is_empty() => Worth::Share(0.0),
                None if case.rules.is_class => Worth::Share(1.0),
                None => continue,
            };
            case.group = None;
        }
    }
}

impl Found {
    fn name(&self) -> &[u8] {
        let path = self.path.as_os_str().as_encoded_bytes();
        &path[..path.len() - self.suffix_len]
    }
}

/// Where cases are looked for when no path is given.
struct DefaultPlaces {
    solutions: Vec<PathBuf>,
    /// In order of preference.
    places: Vec<(PathBuf, Reach)>,
}

impl DefaultPlaces {
    fn new(settings: &Settings) -> DefaultPlaces {
        let named = settings.get(|o| o.solution.names_a_solution().then_some(&o.solution));
        let mut solutions = Vec::new();
        if let Some(named) = named {
            solutions.extend(named.solution.iter().map(|path| normalized(path)));
            solutions.extend(
                named
                    .command
                    .iter()
                    .filter_map(|command| Some(normalized(&command.paths().last()?))),
            );
        }
        let folder_of = |file: &PathBuf| {
            if file.is_dir() { file.clone() } else { normalized(file.parent().unwrap_or(file)) }
        };
        let usual = |folder: &Path| {
            DEFAULT_FOLDERS.map(|name| (normalized(&folder.join(name)), Reach::Everything))
        };
        let mut places = usual(Path::new(".")).to_vec();
        for folder in solutions.iter().map(folder_of).chain(named.map(|_| ".".into())) {
            places.extend(usual(&folder));
            places.push((folder, Reach::Beside));
        }
        let mut seen = HashSet::default();
        places.retain(|(folder, _)| folder.is_dir() && seen.insert(folder.canonicalize().ok()));
        DefaultPlaces { solutions, places }
    }

    /// Looks into one place without adding it to a suite.
    fn peek(&self, (folder, reach): &(PathBuf, Reach), config: &mut Config) -> Walk {
        let mut walk = Walk::default();
        if !folder.is_symlink() || config.project.resolve(folder).is_ok() {
            walk.search(folder, *reach, config, &mut Secrets::default());
        }
        if *reach == Reach::Beside {
            leave_out_other_problems(&mut walk, &self.solutions);
        }
        walk
    }

    /// A warning for each place after the `chosen` one that has cases too.
    fn unused_after(&self, chosen: usize, config: &mut Config) -> Vec<String> {
        let (used, reach) = &self.places[chosen];
        let mut warnings = Vec::new();
        for place in &self.places[chosen + 1..] {
            let mut others = self.peek(place, config).found;
            others.retain(|found| matches!(found.kind, Kind::Case(Partner::Answer(_))));
            others.retain(|found| *reach == Reach::Beside || !found.path.starts_with(used));
            if let Some(example) = others.iter().map(|found| &found.path).min() {
                warnings.push(format!(
                    "left out {} such as {}, because the cases in {} come first; name both folders to judge them all",
                    plural(others.len(), "case"),
                    shown_path(example),
                    shown_path(used)
                ));
            }
        }
        warnings
    }
}

/// Where `gavel stress` saves a finding so that it joins the solution's cases, and how its name
/// starts. Beside the sources, it is named after its own, which tells it from another problem's.
pub fn stress_place(settings: &Settings, config: &mut Config) -> (PathBuf, String) {
    let defaults = DefaultPlaces::new(settings);
    let with_cases =
        defaults.places.iter().find(|place| !defaults.peek(place, config).found.is_empty());
    match with_cases {
        Some((folder, Reach::Beside)) => {
            let stem = defaults.solutions.first().and_then(|solution| solution.file_stem());
            (folder.clone(), stem.map(|stem| format!("{}-", stem.display())).unwrap_or_default())
        }
        Some((folder, Reach::Everything)) => (folder.clone(), String::new()),
        None => {
            let existing = DEFAULT_FOLDERS.iter().find(|folder| Path::new(folder).is_dir());
            (existing.unwrap_or(&DEFAULT_FOLDERS[0]).into(), String::new())
        }
    }
}

/// A practice folder holds `a.cpp` with `a.in1`, and `b.cpp` with `b.in1`. If the solution has
/// cases of its own name, those named after another source file are not its own.
fn leave_out_other_problems(walk: &mut Walk, solutions: &[PathBuf]) {
    let stems: HashSet<_> = solutions.iter().filter_map(|solution| solution.file_stem()).collect();
    let is_own = |found: &Found| found.path.file_stem().is_some_and(|stem| stems.contains(stem));
    let has_source = |found: &Found| {
        let mut extensions = solutions.iter().filter_map(|solution| solution.extension());
        extensions.any(|extension| found.path.with_extension(extension).exists())
    };
    let is_finding_of_another = |found: &Found| {
        let name = found.path.file_name().unwrap_or_default().to_string_lossy();
        let Some((owner, _)) = name.split_once("-stress-") else { return false };
        let is_its_source = |path: PathBuf| {
            path.file_stem() == Some(owner.as_ref()) && FileKind::of(&path) == FileKind::Code
        };
        let entries =
            std::fs::read_dir(found.path.with_file_name(".")).into_iter().flatten().flatten();
        !stems.contains(std::ffi::OsStr::new(owner))
            && entries.map(|entry| entry.path()).any(is_its_source)
    };
    if walk.found.iter().any(is_own) {
        let before = walk.found.len();
        walk.found
            .retain(|found| is_own(found) || !has_source(found) && !is_finding_of_another(found));
        if walk.found.len() < before {
            let left_out = plural(before - walk.found.len(), "case");
            walk.warnings.push(format!(
                "left out {left_out} named after another source file; name the folder to judge them all"
            ));
        }
    }
}

/// The end of a message that no cases were found.
fn files_seen(walk: &Walk) -> String {
    const NAMED: usize = 6;
    let mut strays = Vec::from_iter(walk.strays.iter().map(String::as_str));
    strays.sort_by_cached_key(|name| natural_key(name.as_bytes()));
    match strays.len() {
        0 => walk.warnings.iter().min().map_or(String::new(), |warning| format!(" ({warning})")),
        1..=NAMED => format!("; the nearest files are {} (see --layout)", strays.join(", ")),
        count => format!(
            "; the nearest files are {} and {} more (see --layout)",
            strays[..NAMED].join(", "),
            count - NAMED
        ),
    }
}
