//! A progress bar that appears only once a run has proved long, and only on a terminal.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::judge::Event;
use crate::text::{clip, visible};

const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Dropping the sender ends the thread that redraws the bar.
pub struct Progress(Option<(ProgressBar, Sender<()>, JoinHandle<()>)>);

impl Progress {
    pub fn hidden() -> Progress {
        Progress(None)
    }

    /// With no total, it shows a count and a rate.
    pub fn new(total: Option<usize>) -> Progress {
        let template = if total.is_some() {
            "{bar:30} {pos}/{len}  {elapsed}  {msg}"
        } else {
            "{human_pos} inputs, {per_sec:0}  {elapsed}  {msg}"
        };
        Progress::with_template(total, template)
    }

    /// It shows only what is being built.
    pub fn of_builds() -> Progress {
        Progress::with_template(None, "{msg}")
    }

    fn with_template(total: Option<usize>, template: &str) -> Progress {
        if !std::io::stderr().is_terminal() {
            return Progress::hidden();
        }
        let bar = ProgressBar::with_draw_target(
            total.map(|total| total as u64),
            ProgressDrawTarget::hidden(),
        );
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        let (alive, ended) = mpsc::channel();
        let shared = bar.clone();
        let redraw = std::thread::spawn(move || {
            let is_running = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if is_running(DELAY) {
                shared.set_draw_target(ProgressDrawTarget::stderr());
                while is_running(TICK) {
                    shared.tick();
                }
            }
        });
        Progress(Some((bar, alive, redraw)))
    }

    pub fn follow(&self, event: &Event) {
        match (&self.0, event) {
            (Some((bar, ..)), Event::Status(status)) => {
                bar.set_message(clip(&visible(*status), 30))
            }
            (Some((bar, ..)), Event::Progress) => bar.inc(1),
            _ => {}
        }
    }

    /// Prints above the bar.
    pub fn above(&self, print: impl FnOnce()) {
        match &self.0 {
            Some((bar, ..)) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((bar, alive, redraw)) = self.0.take() {
            drop(alive);
            _ = redraw.join();
            bar.finish_and_clear();
        }
    }
}
