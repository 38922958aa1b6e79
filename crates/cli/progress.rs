//! Progress through a series of games, on standard error.

use crate::console::{grouped, note};
use indicatif::{ProgressBar, ProgressStyle};
use std::sync::atomic::{AtomicU64, Ordering};

/// The gap between lines of progress where there is no terminal to draw a bar on.
const SECONDS_BETWEEN_LINES: u64 = 2;

pub struct Meter {
    bar: ProgressBar,
    games: u64,
    lines_due: AtomicU64,
}

impl Meter {
    pub fn new(games: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {human_pos} of {human_len} games, {eta} left");
        let bar = ProgressBar::new(games).with_style(style.expect("the template is valid"));
        Self { bar, games, lines_due: AtomicU64::new(0) }
    }

    pub fn advance(&self, games: u64) {
        self.bar.inc(games);
        if self.bar.is_hidden() {
            let due = self.bar.elapsed().as_secs() / SECONDS_BETWEEN_LINES;
            if self.lines_due.fetch_max(due, Ordering::Relaxed) < due {
                note(format_args!("{} of {} games", grouped(self.bar.position()), grouped(self.games)));
            }
        }
    }

    pub fn seconds(&self) -> f64 {
        self.bar.elapsed().as_secs_f64()
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
