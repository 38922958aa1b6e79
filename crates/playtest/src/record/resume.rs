//! Going on from a saved game, whose moves a corrected rule may no longer allow.

use super::playback::{Playback, play_back};
use super::read::{Record, RecordFile};
use crate::Rulebook;
use cardwright_format::{Diagnostic, Severity};

/// As `play_back`, but a game that no longer goes as it was written is played up to the move at which it differs, and
/// the reason is a warning. What a test claims or arranges must still hold.
pub fn resume(rulebook: &Rulebook, file: &RecordFile, mut record: Record) -> Playback {
    let whole = play_back(rulebook, file, &record, true);
    let sound_steps = whole.failed_step.map_or(record.steps.len(), |number| number - 1);
    let is_a_test = record.steps.get(sound_steps).is_some_and(|step| {
        step.arrange.is_some()
            || step.legal.is_some()
            || step.illegal.len() + step.allowed.len() + step.expect.len() > 0
    });
    if whole.passed() || whole.state.is_none() || is_a_test {
        return whole;
    }
    record.steps.truncate(sound_steps);
    record.result = None;
    // The outcomes that the later moves used would not fit other moves.
    let trial = play_back(rulebook, file, &record, false).transcript;
    record.chance.truncate(trial.map_or(0, |transcript| transcript.outcomes()));
    let mut shortened = play_back(rulebook, file, &record, true);
    let warn = |mut diagnostic: Diagnostic| {
        diagnostic.severity = Severity::Warning;
        diagnostic
    };
    shortened.diagnostics.extend(whole.diagnostics.into_iter().map(warn));
    Playback { failed_step: whole.failed_step, ..shortened }
}
