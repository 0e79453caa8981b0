//! Writes styled lines: plain when piped or under `NO_COLOR`, and silently once nobody reads.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use terminal_size::{Height, Width, terminal_size_of};

use crate::report::evidence::{self, Tone};
use crate::report::wording;
use crate::results::{Details, Taken, Verdict, Warning};
use crate::text::visible;

pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const BOLD: Style = Style::new().bold();
const PIPED_WIDTH: usize = 120;

pub struct Console {
    out: BufWriter<Box<dyn Write + Send>>,
    has_colour: bool,
    pub(super) width: usize,
    /// 0 unless it is a terminal.
    pub(super) height: usize,
}

pub(super) fn style_of(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Ac => AnsiColor::Green,
        Verdict::Wa | Verdict::Pe => AnsiColor::Red,
        Verdict::Pc | Verdict::Tle | Verdict::Mle | Verdict::Ole => AnsiColor::Yellow,
        Verdict::Re | Verdict::Ce => AnsiColor::Magenta,
        Verdict::Na | Verdict::Je => AnsiColor::Cyan,
        Verdict::Skip => return DIM,
    };
    colour.on_default().bold()
}

impl Console {
    pub fn stdout() -> Console {
        Console::new(
            AutoStream::choice(&io::stdout()),
            terminal_size_of(io::stdout()),
            Box::new(io::stdout()),
        )
    }

    pub fn stderr() -> Console {
        Console::new(
            AutoStream::choice(&io::stderr()),
            terminal_size_of(io::stderr()),
            Box::new(io::stderr()),
        )
    }

    fn new(
        choice: ColorChoice,
        size: Option<(Width, Height)>,
        stream: Box<dyn Write + Send>,
    ) -> Console {
        Console {
            has_colour: choice != ColorChoice::Never,
            width: size.map_or(PIPED_WIDTH, |(Width(columns), _)| columns.into()),
            height: size.map_or(0, |(_, Height(rows))| rows.into()),
            out: BufWriter::with_capacity(1 << 16, stream),
        }
    }

    pub(super) fn paint(&self, style: Style, text: impl Display) -> String {
        if self.has_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    pub fn bold(&self, text: &str) -> String {
        self.paint(BOLD, visible(text))
    }

    pub fn faint(&self, text: &str) -> String {
        self.paint(DIM, visible(text))
    }

    pub fn verdict(&self, verdict: Verdict) -> String {
        self.paint(style_of(verdict), format_args!("{verdict:<4}"))
    }

    /// The caller has made users' text visible.
    pub fn line(&mut self, line: impl Display) {
        _ = writeln!(self.out, "{line}");
    }

    pub fn warning(&mut self, warning: &Warning) {
        self.caution(&wording::warning(warning));
    }

    pub fn caution(&mut self, text: &str) {
        self.line(self.caution_line(text));
    }

    pub(super) fn caution_line(&self, text: &str) -> String {
        format!(
            "{} {}",
            self.paint(AnsiColor::Yellow.on_default().bold(), "warning:"),
            visible(text)
        )
    }

    pub fn is_screen(&self) -> bool {
        self.height > 0
    }

    /// Empties a terminal's screen, and leaves its history.
    pub fn clear(&mut self) {
        _ = write!(self.out, "\x1b[H\x1b[2J");
        self.flush();
    }

    pub fn taken(&mut self, taken: Option<&Taken>) {
        taken.into_iter().for_each(|taken| self.line(visible(&wording::taken(taken))));
    }

    pub fn error(&mut self, text: &str) {
        self.line(format!("{} {}", self.paint(style_of(Verdict::Wa), "error:"), visible(text)));
    }

    pub fn details(&mut self, details: &Details) {
        self.detail_lines(details).iter().for_each(|line| self.line(line));
    }

    pub(super) fn detail_lines(&self, details: &Details) -> Vec<String> {
        let mut lines = Vec::new();
        for line in evidence::lines(details) {
            let (margin, text) = match line.tone {
                Tone::Label | Tone::Context => (DIM, Style::new()),
                Tone::Expected => (AnsiColor::Green.on_default(), AnsiColor::Green.on_default()),
                Tone::Actual => (AnsiColor::Red.on_default(), AnsiColor::Red.on_default()),
            };
            let text = line
                .coloured
                .filter(|_| self.has_colour)
                .unwrap_or_else(|| self.paint(text, line.text));
            lines.push(
                format!("     {}{text}", self.paint(margin, line.margin)).trim_end().to_owned(),
            );
        }
        lines
    }

    pub fn flush(&mut self) {
        _ = self.out.flush();
    }
}
