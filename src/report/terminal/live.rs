//! Chooses which results to print as they come, so that no run floods the screen.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use unicode_width::UnicodeWidthStr;

use super::console::{Console, DIM, style_of};
use super::progress::Progress;
use super::{contest, screen, table};
use crate::judge::Event;
use crate::report::summary::{Summary, compares_solutions, shortfalls, shown_memory};
use crate::report::{annotations, wording};
use crate::results::{
    CaseResult, Exit, Expectation, Explanation, ReasonCode, Report, Standing, Verdict,
};
use crate::settings::ReportOptions;
use crate::text::{pad, plural, show_duration, visible};

/// Up to this many results, each pass gets a line.
const SHORT_RUN: usize = 60;
const IN_FULL: usize = 8;
const IN_BRIEF: usize = 30;
/// Where several solutions are compared.
const OF_EACH_SOLUTION: usize = 3;
const CLOSE_CALLS: usize = 10;
const WARNINGS: usize = 20;
const WIDEST_NAME: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Volume {
    Quiet,
    Normal,
    Verbose,
    /// Nothing until the end, and then as much as fits on the screen.
    Screen,
}

impl Volume {
    pub fn of(options: &ReportOptions) -> Volume {
        match options {
            ReportOptions { verbose: true, .. } => Volume::Verbose,
            ReportOptions { quiet: true, .. } => Volume::Quiet,
            _ => Volume::Normal,
        }
    }
}

pub struct Terminal {
    progress: Progress,
    printer: Mutex<Printer>,
}

struct Printer {
    console: Console,
    volume: Volume,
    expectations: HashMap<Arc<str>, Expectation>,
    compares_solutions: bool,
    is_short: bool,
    widths: (usize, usize),
    /// How many failures of each solution have been printed, and why the last one failed.
    failures: HashMap<Arc<str>, (usize, Option<Box<Explanation>>)>,
    printed_failures: usize,
    close_calls: usize,
    left_out: usize,
    /// Lines have been printed since the last blank one.
    needs_gap: bool,
    /// The packages of a contest have been printed, each as it ended.
    has_shown_packages: bool,
    /// The solutions whose compile errors have been shown, each with its exercise.
    unbuilt: HashSet<(Arc<str>, Option<Arc<str>>)>,
    /// The cases whose bad data has been reported.
    bad_cases: HashSet<Arc<str>>,
}

enum Extent {
    Line,
    Full,
}

impl Terminal {
    /// `names` are the case and solution of each result to come.
    pub fn new<'a>(
        console: Console,
        volume: Volume,
        names: impl ExactSizeIterator<Item = (&'a str, &'a str)>,
        compares_solutions: bool,
        expectations: &HashMap<Arc<str>, Expectation>,
    ) -> Terminal {
        let total = names.len();
        let width = |name: &str| visible(name).width().min(WIDEST_NAME);
        let widths = names.take(1000).fold((0, 0), |widths, (case, solution)| {
            (width(case).max(widths.0), width(solution).max(widths.1))
        });
        let printer = Printer {
            console,
            volume,
            expectations: expectations.clone(),
            compares_solutions: compares_solutions || !expectations.is_empty(),
            is_short: total <= SHORT_RUN,
            widths,
            failures: HashMap::default(),
            printed_failures: 0,
            close_calls: 0,
            left_out: 0,
            needs_gap: false,
            has_shown_packages: false,
            unbuilt: HashSet::default(),
            bad_cases: HashSet::default(),
        };
        Terminal {
            progress: if volume == Volume::Quiet {
                Progress::hidden()
            } else {
                Progress::new(Some(total))
            },
            printer: Mutex::new(printer),
        }
    }

    pub fn follow(&self, event: Event) {
        self.progress.follow(&event);
        if let Event::Result(result) = event {
            let mut printer = self.printer.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(extent) = printer.choose(result) {
                self.progress.above(|| printer.print(result, extent));
            }
        }
        if let Event::Package(report) = event {
            let mut printer = self.printer.lock().unwrap_or_else(PoisonError::into_inner);
            self.progress.above(|| printer.print_package(report));
        }
    }

    /// Prints one result that is of no run.
    pub fn show(console: Console, result: &CaseResult) {
        let names = [(&*result.case, &*result.solution)].into_iter();
        let terminal = Terminal::new(console, Volume::Normal, names, false, &Default::default());
        terminal.follow(Event::Result(result));
        terminal.into_console();
    }

    /// Prints a report whose results were not seen as they came.
    pub fn replay(console: Console, volume: Volume, report: &Report) {
        let names = report.results.iter().map(|result| (&*result.case, &*result.solution));
        let terminal = Terminal::new(
            console,
            volume,
            names,
            compares_solutions(report),
            &report.expectations(),
        );
        report.results.iter().for_each(|result| terminal.follow(Event::Result(result)));
        terminal.finish(report);
    }

    /// Ends the progress bar, and hands back the console.
    pub fn into_console(self) -> Console {
        drop(self.progress);
        let Printer { mut console, left_out, needs_gap, .. } =
            self.printer.into_inner().unwrap_or_else(PoisonError::into_inner);
        if left_out > 0 {
            console.line(
                console.paint(
                    DIM,
                    format!("… and {} (-v shows all)", plural(left_out, "more failure")),
                ),
            );
        }
        if needs_gap || left_out > 0 {
            console.line("");
        }
        console
    }

    pub fn finish(self, report: &Report) {
        let state = self.printer.lock().map(|printer| (printer.volume, printer.has_shown_packages));
        let (volume, has_shown_packages) = state.unwrap_or((Volume::Normal, false));
        let mut console = self.into_console();
        if volume == Volume::Screen {
            return screen::print(&mut console, report);
        }
        if volume != Volume::Quiet && compares_solutions(report) && !has_shown_packages {
            table::print(&mut console, report);
        }
        if volume == Volume::Verbose {
            print_entries(&mut console, report);
        }
        let shown = if volume == Volume::Verbose { usize::MAX } else { WARNINGS };
        report.warnings.iter().take(shown).for_each(|warning| console.warning(warning));
        if report.warnings.len() > shown {
            console.line(console.paint(
                DIM,
                format!(
                    "… and {} (-v shows all)",
                    plural(report.warnings.len() - shown, "more warning")
                ),
            ));
        }
        annotations::lines(report).iter().for_each(|line| console.line(line));
        let summary = Summary::of(report);
        let is_contest =
            report.packages.len() > 1 && report.solutions.iter().any(Standing::is_submission);
        if has_shown_packages {
            shortfalls(report).for_each(|note| console.line(visible(&note)));
        } else {
            summary.notes.iter().for_each(|note| console.line(note));
        }
        if is_contest && report.shard.is_none() {
            console.line("");
            contest::print(&mut console, report);
        }
        console.line(outcome_line(&console, report));
    }
}

pub(super) fn outcome_line(console: &Console, report: &Report) -> String {
    let style = style_of(match report.outcome() {
        Exit::Passed => Verdict::Ac,
        Exit::Failed => Verdict::Wa,
        Exit::Unjudged => Verdict::Je,
        Exit::Interrupted => Verdict::Tle,
    });
    let (outcome, counts) = Summary::headline(report);
    format!("{} {counts}", console.paint(style, outcome))
}

/// A result's first line. `widths` are those of the columns of the case and the solution.
pub(super) fn heading_of(console: &Console, result: &CaseResult, widths: (usize, usize)) -> String {
    let figures = format!(
        "{:>8} {:>9}{}",
        result.cpu.map(show_duration).unwrap_or_default(),
        shown_memory(result.memory_kib),
        if result.reused { "  reused" } else { "" }
    );
    let names = match result.verdict {
        Verdict::Ce => visible(&*result.solution).into_owned(),
        _ => format!(
            "{}  {}",
            pad(&visible(&*result.case), widths.0),
            pad(&visible(&*result.solution), widths.1)
        ),
    };
    let figures = Some(figures.trim_end())
        .filter(|figures| !figures.is_empty())
        .map(|figures| console.paint(DIM, figures));
    format!("{} {names} {}", console.verdict(result.verdict), figures.unwrap_or_default())
        .trim_end()
        .to_owned()
}

/// Names the file that was run, for each solution whose own name does not.
fn print_entries(console: &mut Console, report: &Report) {
    for standing in &report.solutions {
        if let Some(entry) = standing.entry.as_ref().filter(|entry| **entry != *standing.name) {
            console.line(format!("{}: the entry is {}", visible(&*standing.name), visible(entry)));
        }
    }
}

impl Printer {
    fn print_package(&mut self, report: &Report) {
        if self.volume == Volume::Quiet {
            return;
        }
        if std::mem::take(&mut self.needs_gap) {
            self.console.line("");
        }
        table::print(&mut self.console, report);
        Summary::of(report).notes.iter().for_each(|note| self.console.line(note));
        self.console.line("");
        self.console.flush();
        self.has_shown_packages = true;
    }

    fn choose(&mut self, result: &CaseResult) -> Option<Extent> {
        let is_expected = self.expectations.get(&result.solution).is_some_and(|expected| {
            expected.permits(result.verdict, &result.case) && !result.verdict.is_unjudged()
        });
        match (self.volume, result.verdict) {
            (Volume::Quiet | Volume::Screen, _) | (Volume::Normal, Verdict::Skip) => None,
            (_, Verdict::Ce)
                if !self.unbuilt.insert((result.solution.clone(), result.exercise.clone())) =>
            {
                None
            }
            (_, Verdict::Ce) if !is_expected || self.volume == Volume::Verbose => {
                Some(Extent::Full)
            }
            (Volume::Verbose, _) => Some(Extent::Full),
            (_, Verdict::Ac) => {
                let is_close = result.reason == Some(ReasonCode::CloseToLimit);
                self.close_calls += usize::from(is_close);
                let lists_every_case = self.is_short && !self.compares_solutions;
                let is_notable = is_close && self.close_calls <= CLOSE_CALLS;
                (lists_every_case || is_notable).then_some(Extent::Line)
            }
            _ if is_expected => None,
            _ if result.is_of_bad_data() && !self.bad_cases.insert(result.case.clone()) => None,
            _ => self.choose_failure(result),
        }
    }

    fn choose_failure(&mut self, result: &CaseResult) -> Option<Extent> {
        let (own, last_explanation) = self.failures.entry(result.solution.clone()).or_default();
        let is_first = *own == 0;
        // A missing compiler or a broken checker fails every case in the same way.
        let is_same = result.explanation.is_some() && *last_explanation == result.explanation;
        let is_repeat = result.verdict == Verdict::Je && is_same;
        let has_room = if self.compares_solutions {
            self.printed_failures < IN_BRIEF && *own < OF_EACH_SOLUTION
        } else {
            self.printed_failures < IN_BRIEF || self.is_short
        };
        if is_repeat || !is_first && !has_room {
            self.left_out += 1;
            return None;
        }
        let has_room_in_full =
            self.printed_failures < IN_FULL && (is_first || !self.compares_solutions);

        *own += 1;
        *last_explanation = result.explanation.clone();
        self.printed_failures += 1;
        Some(if has_room_in_full { Extent::Full } else { Extent::Line })
    }

    fn print(&mut self, result: &CaseResult, extent: Extent) {
        let console = &mut self.console;
        console.line(heading_of(console, result, self.widths));
        let is_routine =
            result.verdict == Verdict::Ac && result.reason != Some(ReasonCode::CloseToLimit);
        if (!is_routine || self.volume == Volume::Verbose)
            && let Some(message) = wording::message(result)
        {
            console.line(format!("     {}", visible(&message)));
        }
        self.needs_gap = true;
        if let (Extent::Full, Some(details)) = (extent, &result.details) {
            match self.volume {
                Volume::Verbose => console.details(details),
                _ => console.details(&details.with_short_input()),
            }
            console.line("");
            self.needs_gap = false;
        }
        console.flush();
    }
}
