//! Asks work in progress to end: on Ctrl-C, or when a watched file changes.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

#[derive(Clone, Default)]
pub struct Stop {
    interrupted: Arc<AtomicBool>,
    cancelled: Arc<AtomicBool>,
    /// Until work starts there is nothing to report, and no loop that would look at a flag.
    exits_at_once: Arc<AtomicBool>,
}

impl Stop {
    pub fn on_interrupt() -> io::Result<Stop> {
        let stop = Stop { exits_at_once: Arc::new(true.into()), ..Stop::default() };
        // `timeout` and CI runners send their signal twice, so a second one must not cut the
        // reports short.
        let hangup = (!ignores_hangups()).then_some(SIGHUP);
        for signal in [SIGINT, SIGTERM].into_iter().chain(hangup) {
            signal_hook::flag::register_conditional_shutdown(
                signal,
                130,
                stop.exits_at_once.clone(),
            )?;
            signal_hook::flag::register(signal, stop.interrupted.clone())?;
        }
        // Under `ulimit -f`, a write must fail with an error, and not kill us.
        signal_hook::flag::register(SIGXFSZ, Arc::default())?;
        Ok(stop)
    }

    /// One that can be cancelled alone, and still sees Ctrl-C.
    pub fn child(&self) -> Stop {
        Stop { cancelled: Arc::default(), ..self.clone() }
    }

    /// From now on, Ctrl-C is a request.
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
        self.is_interrupted() || self.cancelled.load(Ordering::Relaxed)
    }
}

/// Whether gavel was started with `nohup`, to go on after its terminal closes.
fn ignores_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 1)
}
