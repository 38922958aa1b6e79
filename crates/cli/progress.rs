//! Progress through a series of games, on standard error.

use crate::console::{grouped, note};
use cardwright_playtest::{Control, Error, Lineup};
use indicatif::{ProgressBar, ProgressStyle};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// The gap between lines of progress where there is no terminal to draw a bar on.
const SECONDS_BETWEEN_LINES: u64 = 2;

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;
/// Signals this close together count as one, since programs such as `timeout` send theirs twice.
const ONE_INTERRUPT: Duration = Duration::from_secs(1);

static IS_STOPPED: AtomicBool = AtomicBool::new(false);

pub struct Meter {
    bar: ProgressBar,
    began: Instant,
    lines_due: AtomicU64,
}

impl Meter {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {human_pos} of {human_len} {msg}, {eta} left");
        let bar = ProgressBar::new(0).with_style(style.expect("the template is valid"));
        Self { bar, began: Instant::now(), lines_due: AtomicU64::new(0) }
    }

    /// Trains bots with a bar, for a command that Ctrl-C simply ends.
    pub fn train(lineup: &Lineup) -> Result<(), Error> {
        let meter = Self::new();
        lineup.prepare(Control {
            begin: &|what, total| meter.begin(what, total),
            progress: &|done| meter.advance(done),
            ..Control::NONE
        })
    }

    /// Shows the progress of some games. Ctrl-C asks `play` to stop with what it has, and a second one ends the program.
    pub fn run<T>(play: impl FnOnce(Control<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let mut first = None;
        let on_interrupt = move || {
            IS_STOPPED.store(true, Ordering::Relaxed);
            if first.get_or_insert_with(Instant::now).elapsed() > ONE_INTERRUPT {
                std::process::exit(INTERRUPTED);
            }
        };
        if let Err(error) = ctrlc::set_handler(on_interrupt) {
            note(format_args!("Ctrl-C will not keep the results so far: {error}"));
        }
        let meter = Self::new();
        let results = play(Control {
            begin: &|what, total| meter.begin(what, total),
            progress: &|done| meter.advance(done),
            stop: &IS_STOPPED,
            sharing: None,
        })?;
        let seconds = meter.began.elapsed().as_secs_f64();
        drop(meter);
        // The time goes to standard error, so that standard output is the same from run to run.
        match IS_STOPPED.load(Ordering::Relaxed) {
            true => note(format_args!("stopped after {seconds:.1} s")),
            false => note(format_args!("done in {seconds:.1} s")),
        }
        Ok(results)
    }

    fn begin(&self, what: &str, total: u64) {
        self.bar.set_message(what.to_owned());
        self.bar.set_length(total);
        self.bar.reset();
    }

    fn advance(&self, done: u64) {
        self.bar.inc(done);
        if self.bar.is_hidden() {
            let due = self.began.elapsed().as_secs() / SECONDS_BETWEEN_LINES;
            if self.lines_due.fetch_max(due, Ordering::Relaxed) < due {
                let [done, total] = [self.bar.position(), self.bar.length().unwrap_or(0)].map(grouped);
                note(format_args!("{done} of {total} {}", self.bar.message()));
            }
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
