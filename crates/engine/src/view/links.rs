//! What ties the things on a table together: the trackers that hold cards, and the effects that last.

use super::ViewBuilder;
use super::scene::{Handle, Scene};
use cardwright_ir::instr::{Duration, SELF};
use cardwright_ir::program::Storage;
use cardwright_ir::value::{Tag, Value, index};
use serde::Serialize;

/// A shown tracker, and one of the cards or players that it holds.
#[derive(Debug, Clone, Serialize)]
pub struct Link {
    pub tracker: String,
    pub holder: Handle,
    pub held: Handle,
}

/// A rule that a card has put on a card or a player.
#[derive(Debug, Clone, Serialize)]
pub struct Lasting {
    pub host: Handle,
    pub source: Handle,
    pub until: &'static str,
}

impl Scene {
    /// A remembered card has none, as that would tell which of the hidden cards it is.
    pub(super) fn handle_in_sight(&self, value: Value) -> Option<Handle> {
        self.handle(value).filter(|handle| !matches!(*handle, Handle::Card(zone, _) if !self.zones[zone].in_sight))
    }
}

impl ViewBuilder<'_> {
    /// The cards and players in sight that a value is, or lists.
    pub(super) fn handles_in(&self, value: Value, scene: &Scene) -> Vec<Handle> {
        let members = if Tag::List.is(value) { self.eval.core.members(value) } else { std::slice::from_ref(&value) };
        let each = |&member: &Value| match Tag::List.is(member) {
            true => self.handles_in(member, scene),
            false => Vec::from_iter(scene.handle_in_sight(member)),
        };
        members.iter().flat_map(each).collect()
    }

    pub(super) fn links(&mut self, scene: &Scene) -> Vec<Link> {
        use cardwright_ir::expr::Type::{Card, List, Player, Target};
        let (program, mut links) = (self.eval.program, Vec::new());
        for (id, property) in program.properties.iter_enumerated().filter(|(_, property)| property.shown) {
            let holders: Vec<Value> = match (property.storage, &property.ty) {
                (Storage::Card(_), Card | Target | Player | List(_)) => {
                    scene.handles.keys().map(|&card| Tag::Card.of(card)).collect()
                }
                (storage, Card | Target | List(_)) => program.holders(storage).collect(),
                _ => continue,
            };
            for subject in holders {
                if !self.is_shown(id, subject) {
                    continue;
                }
                let is_game = matches!(property.storage, Storage::Game(_));
                let Some(holder) = scene.handle_in_sight(subject).or(is_game.then_some(Handle::Game)) else { continue };
                let value = self.read(id, subject);
                let link = |held| Link { tracker: property.id.clone(), holder, held };
                links.extend(self.handles_in(value, scene).into_iter().map(link));
            }
        }
        links
    }

    /// One whose card is out of sight may be a secret, and is left out.
    pub(super) fn lasting(&self, scene: &Scene) -> Vec<Lasting> {
        let core = &*self.eval.core;
        let marks = core.attachments.iter().filter_map(|attached| {
            let source = *core.members(attached.slots).get(SELF).filter(|&&source| Tag::Card.is(source))?;
            let has_moved =
                Tag::Card.is(attached.host) && u64::from(core.cards[index(attached.host)].stamp) > attached.stamp;
            let until = match Duration::ALL[attached.until] {
                Duration::Phase => "phase",
                Duration::Turn => "turn",
                Duration::Round => "round",
                Duration::OwnNextTurn => "next_turn",
                Duration::Game => "game",
            };
            let host = scene.handle_in_sight(attached.host).filter(|_| !has_moved)?;
            Some(Lasting { host, source: scene.handle_in_sight(source)?, until })
        });
        marks.collect()
    }
}
