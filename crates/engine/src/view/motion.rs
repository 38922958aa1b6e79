//! What has happened since a scene, as far as its viewer could tell, and what a move would do.

use super::scene::{Handle, Scene};
use crate::log::Trace;
use crate::{Chance, LogKind, LogLine, Move, Program, Rng, State, Viewer, World};
use cardwright_ir::value::{Place, Tag};
use serde::Serialize;

/// How many deals of the hidden cards a preview tries.
const PREVIEW_SAMPLES: usize = 4;

/// One thing that happened. Its handles are those of the scene from before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Motion {
    /// A move picked this card.
    Named { card: Handle },
    /// A card changed place. The zones are positions among a scene's, and there is none outside the game.
    Moved { id: Option<String>, card: Option<Handle>, owner: Option<usize>, from: Option<usize>, to: Option<usize> },
    /// A number changed.
    Added { tracker: String, holder: Handle, amount: i64 },
}

/// What a move does whatever the hidden cards are, up to the first thing that depends on them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Preview {
    pub lines: Vec<String>,
    pub motions: Vec<Motion>,
}

impl Scene {
    /// What the viewer could see of these lines, which follow on from this scene once `skipped` traces are left out.
    pub fn motions(&self, program: &Program, lines: &[LogLine], skipped: usize) -> Vec<Motion> {
        // A card is followed only while it stays in sight, or its handle would say where a hidden card has been.
        let mut handles = self.handles.clone();
        handles.retain(|_, handle| matches!(*handle, Handle::Card(zone, _) if self.zones[zone].in_sight));
        let zone = |place: Place| (place != Place::NOWHERE).then_some(usize::from(place.instance));
        let mut motion = |trace: &Trace| match *trace {
            Trace::Named { card, seen_by } => {
                Some(Motion::Named { card: *handles.get(&card).filter(|_| self.viewer.is_in(seen_by, program))? })
            }
            Trace::Moved { card, kind, seen_by, from, to } => {
                let is_seen = self.viewer.is_in(seen_by, program);
                let stays_in_sight = zone(to).is_some_and(|zone| self.zones[zone].in_sight);
                let card = if stays_in_sight { handles.get(&card).copied() } else { handles.remove(&card) };
                let owner = match zone(from).map(|zone| self.zones[zone].holder) {
                    Some(Handle::Seat(seat)) => Some(seat),
                    _ => None,
                };
                let id = is_seen.then(|| program.symbols[usize::from(kind)].clone());
                Some(Motion::Moved { id, card: card.filter(|_| is_seen), owner, from: zone(from), to: zone(to) })
            }
            Trace::Added { readers, .. } if !self.viewer.is_in(readers, program) => None,
            Trace::Added { ref tracker, subject, amount, .. } => {
                let holder = match Tag::Card.is(subject) {
                    true => *handles.get(&crate::value::index(subject))?,
                    false => self.handle(subject).unwrap_or(Handle::Game),
                };
                Some(Motion::Added { tracker: tracker.clone(), holder, amount })
            }
        };
        lines.iter().flat_map(|line| &line.traces).skip(skipped).filter_map(&mut motion).collect()
    }
}

impl State {
    /// Tries a move on samples, so that the answer holds nothing that the seat does not know. `scene` is of this state.
    pub fn preview(&self, seat: usize, complete: &Move, scene: &Scene, language: &str) -> Preview {
        // One seed for the decision, so that asking again tells nothing new.
        let mut rng = Rng::new(self.decisions(), seat as u64);
        let mut logs = Vec::new();
        for _ in 0..PREVIEW_SAMPLES {
            let mut world = World { log: Some(Vec::new()), ..World::new(Chance::seeded(rng.next_word())) };
            let Ok(mut sample) = self.sample(seat, &mut rng) else { return Preview::default() };
            // A move that fails has still done what is in its log.
            let _ = sample.apply(seat, complete, &mut world);
            let lines = world.log.unwrap_or_default().into_iter();
            logs.push(lines.filter(|line| line.is_for(Viewer::Seat(seat))).collect::<Vec<_>>());
        }
        let text = |line: &LogLine| line.text(Viewer::Seat(seat), language);
        let is_hidden = |card: usize| {
            let viewers = self.knowledge.as_ref().and_then(|knowledge| knowledge.known.get(card));
            viewers.is_some_and(|&viewers| !Viewer::Seat(seat).is_in(viewers, &self.program))
        };
        let turns_up_a_card = |trace: &Trace| match *trace {
            Trace::Moved { card, seen_by, .. } => is_hidden(card) && Viewer::Seat(seat).is_in(seen_by, &self.program),
            _ => false,
        };
        let mut certain = 0;
        while let Some(line) = logs[0].get(certain)
            && matches!(line.kind, LogKind::Effect | LogKind::End) == (certain > 0)
            && logs.iter().all(|log| log.get(certain).is_some_and(|other| text(other) == text(line)))
        {
            // A card's line comes after the one that holds its trace, so this line is sound but the next is not.
            certain += 1;
            if line.traces.iter().any(turns_up_a_card) {
                break;
            }
        }
        let motions = |log: &Vec<LogLine>| scene.motions(&self.program, &log[..certain], 0);
        let mut motions: Vec<_> = logs.iter().map(motions).collect();
        let mut agreed = motions.swap_remove(0);
        agreed.retain(|motion| matches!(motion, Motion::Added { .. } | Motion::Moved { card: Some(_), .. }));
        agreed.retain(|motion| motions.iter().all(|others| others.contains(motion)));
        Preview { lines: logs[0][..certain].iter().skip(1).map(text).collect(), motions: agreed }
    }
}
