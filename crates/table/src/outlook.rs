//! What kind of move each offer is, so that a page can make safe ones quickly and ask before costly ones.
//!
//! Each is tried on a sample of what the seat cannot see, so the answer gives nothing away.

use crate::display::Looks;
use cardwright_engine::view::motion::Motion;
use cardwright_engine::view::offer::Offer;
use cardwright_engine::view::scene::{Handle, Scene, SceneCard, Shown};
use cardwright_engine::{Chance, Move, Rng, State, Viewer, World};
use cardwright_format::definition::{Layout, Role};
use serde::Serialize;

/// Later offers have no outlook.
const MOST_TRIED: usize = 64;
const MOST_PICKS: usize = 16;

#[derive(Default, Serialize)]
pub struct Outlook {
    /// The moves that it can be made together with.
    batch: Option<Batch>,
    /// What is passed up by ending the turn without it.
    chance: Option<Opportunity>,
    ends_turn: bool,
    /// The seat's resources that go unspent, if it ends the turn.
    unspent: Vec<(String, i64)>,
    /// It takes the picked card, which is the seat's, out of play.
    destroys: bool,
    /// The position of the zone that the picked cards go to.
    to: Option<usize>,
}

/// Moves that cost nothing, ask nothing, and rule out no other of their kind.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Batch {
    /// Of cards from the hand.
    Play,
    Gain,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Opportunity {
    FreeCard,
    Gain,
    Attack,
}

pub struct Forecaster<'a> {
    pub looks: &'a Looks<'a>,
    pub state: &'a State,
    pub seat: usize,
}

/// A move that has been made on a sample.
struct Trial {
    state: State,
    scene: Scene,
    motions: Vec<Motion>,
}

impl Forecaster<'_> {
    /// One for each of the first offers of a decision. Their handles are those of `shown`.
    pub fn outlooks(&self, offers: &[Offer], shown: &Scene) -> Vec<Outlook> {
        // One seed for the decision, so that asking again tells nothing new.
        let mut rng = Rng::new(self.state.decisions(), self.seat as u64);
        let Ok(sample) = self.state.sample(self.seat, &mut rng) else { return Vec::new() };
        let before = self.state.scene(Viewer::Seat(self.seat), "en");
        let outlook = |offer: &Offer| {
            let (chosen, picked) = (self.completed(offer)?, offer.handles.first().copied());
            let trial = self.try_out(&sample, &chosen, &before, &mut rng.clone())?;
            Some(self.judge(offer, offers, picked.and_then(|handle| piece_at(shown, handle)), &before, &trial))
        };
        offers.iter().take(MOST_TRIED).map(|offer| outlook(offer).unwrap_or_default()).collect()
    }

    /// The offer's move, with the first option for each further pick.
    fn completed(&self, offer: &Offer) -> Option<Move> {
        let next = |option: &cardwright_engine::MoveOption| {
            self.state.options(self.seat, &option.so_far).ok()?.into_iter().next()
        };
        let mut options =
            std::iter::successors(Some(offer.option.clone()), |option| (!option.complete).then(|| next(option))?);
        options.by_ref().take(MOST_PICKS).find(|option| option.complete).map(|option| option.so_far)
    }

    fn try_out(&self, sample: &State, chosen: &Move, before: &Scene, rng: &mut Rng) -> Option<Trial> {
        let mut world = World { log: Some(Vec::new()), ..World::new(Chance::seeded(rng.next_word())) };
        let mut state = sample.clone();
        state.apply(self.seat, chosen, &mut world).ok()?;
        // A sealed move does nothing until the others have made theirs.
        for &other in before.deciders.iter().filter(|&&other| other != self.seat) {
            let answer = state.random_move(other, rng).ok()?;
            state.apply(other, &answer, &mut world).ok()?;
        }
        let motions = before.motions(state.program(), &world.log.unwrap_or_default(), 0);
        Some(Trial { scene: state.scene(Viewer::Seat(self.seat), "en"), state, motions })
    }

    fn judge(
        &self,
        offer: &Offer,
        offers: &[Offer],
        picked: Option<(usize, &SceneCard)>,
        before: &Scene,
        trial: &Trial,
    ) -> Outlook {
        let (after, me) = (&trial.scene, Handle::Seat(self.seat));
        let destination = picked.and_then(|(zone, piece)| {
            trial.motions.iter().find_map(|motion| match motion {
                Motion::Moved { id: Some(id), from, to, .. } if *id == piece.id && *from == Some(zone) => Some(*to),
                _ => None,
            })
        });
        let is_from_hand = picked.is_some_and(|(zone, _)| self.layout(zone) == Layout::Hand);
        let is_in_play = |zone: usize| matches!(self.layout(zone), Layout::Row | Layout::Trick);
        let is_own_in_play = picked.is_some_and(|(zone, piece)| {
            is_in_play(zone) && (before.zones[zone].holder == me || piece.owner == Some(self.seat))
        });
        let is_put_away =
            destination.is_some_and(|to| to.is_none_or(|to| matches!(self.layout(to), Layout::Pile | Layout::Hidden)));

        let ends_turn = (after.turn, after.round, after.active) != (before.turn, before.round, before.active);
        let next = trial.state.options(self.seat, &Move::default()).unwrap_or_default();
        let keeps_turn =
            !ends_turn && after.phase == before.phase && before.deciders.len() == 1 && after.stack.is_empty();
        let is_asked =
            after.prompt.is_some() || after.asker.is_some() || next.iter().any(|option| option.action == "choose");
        let is_paying = next.iter().any(|option| option.action == "autopay");
        let changes = self.changes(before, after);
        let is_free = keeps_turn
            && !is_paying
            && changes.iter().all(|(_, change)| *change > 0)
            && self.leaves_cards_alone(before, after);
        let is_simple = is_free && offer.option.complete && !is_asked && !next.is_empty();

        // Copies have one option, so cards are counted by their handles.
        let left = |offers: &[Offer]| {
            let same = offers.iter().filter(|other| other.option.action == offer.option.action);
            same.map(|other| other.handles.len().max(1)).sum::<usize>()
        };
        let (had, has) =
            (left(offers), left(&trial.state.offers(self.seat, &Move::default(), after).unwrap_or_default()));
        let hand = |scene: &Scene| {
            let zones = scene.zones.iter().enumerate();
            zones
                .filter(|(number, zone)| zone.holder == me && self.layout(*number) == Layout::Hand)
                .map(|(_, zone)| zone.count)
                .sum::<usize>()
        };
        let hurts =
            keeps_turn && !is_from_hand && trial.motions.iter().any(|motion| self.hurts_another(motion, before));
        let is_play = is_free && is_from_hand && destination.flatten().is_some_and(is_in_play);
        let gains = !changes.is_empty() || hand(after) > hand(before) || hurts;
        let is_gain = is_free && gains && destination.is_none() && hand(after) >= hand(before) && has + 1 == had;
        let batch = match () {
            () if is_play && is_simple && has + 1 >= had => Some(Batch::Play),
            () if is_gain && is_simple => Some(Batch::Gain),
            () => None,
        };
        let chance = match () {
            () if is_play => Some(Opportunity::FreeCard),
            () if is_gain => Some(Opportunity::Gain),
            () if hurts && destination.is_none_or(|_| !is_own_in_play) => Some(Opportunity::Attack),
            () => None,
        };
        let is_unspent =
            |(id, change): &(String, i64)| ends_turn && *change < 0 && self.looks.role(id) == Some(Role::Resource);
        let unspent = changes.into_iter().filter(is_unspent).map(|(id, change)| (id, -change)).collect();
        Outlook {
            batch,
            chance,
            ends_turn,
            unspent,
            destroys: is_own_in_play && is_put_away,
            to: destination.flatten(),
        }
    }

    fn layout(&self, zone: usize) -> Layout {
        let program = self.state.program();
        self.looks.zone_layout(&program.zones[program.instances[zone].zone])
    }

    /// By how much each of the seat's numbers has changed, if it has.
    fn changes(&self, before: &Scene, after: &Scene) -> Vec<(String, i64)> {
        let holders = [Handle::Seat(self.seat), Handle::Team(self.seat % self.state.program().sides)];
        let changes = before.trackers.iter().filter(|old| holders.contains(&old.holder)).filter_map(|old| {
            let new = after.trackers.iter().find(|new| new.id == old.id && new.holder == old.holder)?;
            let (Shown::Number(was), Shown::Number(is)) = (&old.value, &new.value) else { return None };
            (is != was).then(|| (old.id.clone(), is.saturating_sub(*was)))
        });
        changes.collect()
    }

    /// Whether every card that was laid out still lies as it did.
    fn leaves_cards_alone(&self, before: &Scene, after: &Scene) -> bool {
        (0..before.zones.len()).filter(|&zone| self.layout(zone) == Layout::Row).all(|zone| {
            let mut now: Vec<&SceneCard> = after.zones[zone].pieces.iter().collect();
            before.zones[zone].pieces.iter().all(|old| {
                let same =
                    now.iter().position(|new| (&new.id, new.cell, &new.changed) == (&old.id, old.cell, &old.changed));
                same.map(|position| now.swap_remove(position)).is_some()
            })
        })
    }

    fn hurts_another(&self, motion: &Motion, before: &Scene) -> bool {
        let sides = self.state.program().sides;
        let is_rival = |seat: usize| seat % sides != self.seat % sides;
        let is_rivals_card = |card: Handle| {
            piece_at(before, card)
                .is_some_and(|(zone, piece)| self.layout(zone) == Layout::Row && piece.owner.is_some_and(is_rival))
        };
        match *motion {
            Motion::Added { ref tracker, holder: Handle::Seat(seat), amount } => {
                amount < 0 && is_rival(seat) && self.looks.role(tracker) == Some(Role::Life)
            }
            Motion::Added { ref tracker, holder, amount } => {
                amount > 0 && self.looks.reduced_field(tracker).is_some() && is_rivals_card(holder)
            }
            Motion::Moved { card: Some(card), to, .. } => {
                is_rivals_card(card) && to.is_none_or(|to| self.layout(to) == Layout::Pile)
            }
            _ => false,
        }
    }
}

/// A card, with the position of its zone.
fn piece_at(scene: &Scene, handle: Handle) -> Option<(usize, &SceneCard)> {
    let Handle::Card(zone, position) = handle else { return None };
    Some((zone, scene.zones.get(zone)?.pieces.get(position)?))
}
