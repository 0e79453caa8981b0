//! Asks work in progress to end: on Ctrl-C, or when a watched file changes.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::os;

const EXIT_CODE: i32 = 130;

#[derive(Clone, Default)]
pub struct Stop {
    interrupted: Arc<AtomicBool>,
    cancelled: Arc<AtomicBool>,
    /// Only the one task that it was made for is no longer needed.
    abandoned: Option<Arc<AtomicBool>>,
    /// Until work starts there is nothing to report, and no loop that would look at a flag.
    exits_at_once: Arc<AtomicBool>,
}

impl Stop {
    /// Installs the handlers for Ctrl-C. A second signal does no more than the first, because
    /// `timeout` and CI runners send theirs twice and the reports must still be written.
    pub fn catch_interrupts() -> io::Result<Stop> {
        let stop = Stop { exits_at_once: Arc::new(true.into()), ..Stop::default() };
        os::catch_interrupts(&stop.interrupted, &stop.exits_at_once, EXIT_CODE)?;
        Ok(stop)
    }

    /// One that can be cancelled alone, and still sees Ctrl-C.
    pub fn child(&self) -> Stop {
        Stop { cancelled: Arc::default(), ..self.clone() }
    }

    /// One for a single task, which can be abandoned, and still sees all else.
    pub fn for_task(&self) -> Stop {
        Stop { abandoned: Some(Arc::default()), ..self.clone() }
    }

    pub fn abandon(&self) {
        self.abandoned.iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
    }

    /// From now on, Ctrl-C lets gavel report what has finished.
    pub fn begin_work(&self) {
        self.exits_at_once.store(false, Ordering::Relaxed);
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn is_requested(&self) -> bool {
        let is_abandoned = self.abandoned.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        is_abandoned || self.is_interrupted() || self.cancelled.load(Ordering::Relaxed)
    }
}
