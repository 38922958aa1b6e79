//! Stepping through a record. Each step is played again from the start, so any record that `replay` takes will do.

use crate::display::Looks;
use crate::lock;
use crate::picture::Picture;
use crate::refusal::{Refusal, rendered};
use cardwright_engine::Viewer;
use cardwright_playtest::{Document, Error, Playback, RecordFile, Rulebook, play_back};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// How many are kept in memory.
const MOST_REPLAYS: usize = 16;

pub struct Replay {
    /// The id of the game whose images it uses.
    game: String,
    rulebook: Arc<Rulebook>,
    /// Without its game, its result and its steps.
    record: Value,
    /// As many as can be played.
    steps: Vec<Value>,
    names: Vec<String>,
    /// What is wrong with the record, or with the game at its last step.
    diagnostics: Vec<String>,
}

impl Replay {
    /// `number` picks one of a file's records, from 1. One that does not carry its game is played in `fallback`.
    pub fn read(
        document: &Document,
        number: Option<usize>,
        fallback: Option<(String, Arc<Rulebook>)>,
    ) -> Result<Self, Refusal> {
        let mut file = RecordFile::read(document).map_err(Error::Faults)?;
        let count = file.records.len();
        let Some(index) = number.or((count == 1).then_some(1)).and_then(|n| n.checked_sub(1)).filter(|&n| n < count)
        else {
            return Err(Refusal::bad(format!("the file holds {count} records"), format!("pick one from 1 to {count}")));
        };
        let parsed = file.records.swap_remove(index).map_err(Error::Faults)?;
        let root = cardwright_format::read_json(&document.name, &document.bytes).0.map(|root| root.to_json());
        let mut record = match root.unwrap_or_default() {
            Value::Array(mut records) => records.swap_remove(index),
            record => record,
        };
        let Some(keys) = record.as_object_mut() else {
            return Err(Refusal::bad("this is not a record", "a record is an object, with `steps`"));
        };
        let mut take = |key| keys.remove(key);
        let (carried, steps, _) = (take("game"), take("steps"), take("result"));
        let (game, rulebook) = match (fallback, carried) {
            (Some(fallback), None) => fallback,
            (fallback, _) => {
                let rulebook = Arc::new(file.carried_game(&parsed)?);
                (fallback.filter(|(_, other)| other.name() == rulebook.name()).unzip().0.unwrap_or_default(), rulebook)
            }
        };
        let whole = play_back(&rulebook, &file, &parsed, false);
        if whole.state.is_none() {
            return Err(Error::Faults(whole.diagnostics).into());
        }
        let mut steps = if let Some(Value::Array(steps)) = steps { steps } else { Vec::new() };
        steps.truncate(whole.failed_step.unwrap_or(usize::MAX));
        Ok(Self {
            game,
            rulebook,
            record,
            steps,
            names: parsed.people.names,
            diagnostics: rendered(&whole.diagnostics),
        })
    }

    fn play(&self, steps: usize) -> Option<Playback> {
        let mut record = self.record.clone();
        record["steps"] = self.steps.get(..steps)?.into();
        let file = RecordFile::read(&Document { name: String::new(), bytes: record.to_string().into_bytes() }).ok()?;
        Some(play_back(&self.rulebook, &file, file.records.first()?.as_ref().ok()?, true))
    }

    /// The game after a number of steps, with what the last of them moved.
    pub fn frame(&self, step: usize, seat: Option<usize>, language: &str) -> Result<Value, Refusal> {
        let viewer = seat.map_or(Viewer::Omniscient, Viewer::Seat);
        let draw = |step: usize, before| {
            let Playback { state, transcript, .. } = self.play(step)?;
            let (state, transcript) = (state?, transcript?);
            let looks = Looks::new(&self.game, &self.rulebook, state.program(), language);
            let picture = Picture { looks, state: &state, log: transcript.log(), viewer };
            Some((picture.draw(before, true), state.program().players))
        };
        let before = step.checked_sub(1).and_then(|step| draw(step, None)).map(|((_, seen), _)| seen);
        let hint = format!("use a step from 0 to {}", self.steps.len());
        let ((picture, _), players) =
            draw(step, before.as_ref()).ok_or_else(|| Refusal::missing(format!("there is no step {step}"), hint))?;
        let name = |seat: usize| self.names.get(seat).cloned().unwrap_or_else(|| format!("Seat {seat}"));
        Ok(json!({
            "picture": picture,
            "seats": (0..players).map(|seat| json!({ "name": name(seat), "bot": null, "present": true })).collect::<Value>(),
            "step": step,
            "steps": self.steps.len(),
            "diagnostics": self.diagnostics,
        }))
    }
}

/// The latest replays, by their tokens.
#[derive(Default)]
pub struct Replays(Mutex<VecDeque<(String, Arc<Replay>)>>);

impl Replays {
    pub fn get(&self, token: &str) -> Option<Arc<Replay>> {
        let replays = lock(&self.0);
        replays.iter().find(|(known, _)| crate::guard::same_secret(token, known)).map(|(_, replay)| Arc::clone(replay))
    }

    pub fn add(&self, token: String, replay: Replay) -> Arc<Replay> {
        let (mut replays, replay) = (lock(&self.0), Arc::new(replay));
        replays.truncate(MOST_REPLAYS - 1);
        replays.push_front((token, Arc::clone(&replay)));
        replay
    }
}
