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
        Self { bar: ProgressBar::new(0).with_style(style("")), began: Instant::now(), lines_due: AtomicU64::new(0) }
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
        self.bar.set_style(style(what));
        self.bar.set_message(what.to_owned());
        self.bar.set_length(total);
        self.bar.reset();
    }

    fn advance(&self, done: u64) {
        self.bar.inc(done);
        if self.bar.is_hidden() {
            let due = self.began.elapsed().as_secs() / SECONDS_BETWEEN_LINES;
            if self.lines_due.fetch_max(due, Ordering::Relaxed) < due {
                note(in_words(&self.bar.message(), self.bar.position(), self.bar.length().unwrap_or(0)));
            }
        }
    }
}

fn style(what: &str) -> ProgressStyle {
    let template = match what {
        Control::TRAINING => "{bar:30} {msg}: {pos}% done, {eta} left",
        _ => "{bar:30} {human_pos} of {human_len} {msg}, {eta} left",
    };
    ProgressStyle::with_template(template).expect("the template is valid")
}

fn in_words(what: &str, done: u64, total: u64) -> String {
    match what {
        Control::TRAINING => format!("{what}: {done}% done"),
        _ => format!("{} of {} {what}", grouped(done), grouped(total)),
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn training_is_told_as_a_share_and_all_else_as_a_count() {
        assert_eq!(in_words(Control::TRAINING, 10, 100), "training the bots: 10% done");
        assert_eq!(in_words("games", 10, 2_000), "10 of 2,000 games");
    }
}
