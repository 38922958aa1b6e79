//! The checks that `smoke` makes at every decision.

mod table;

use crate::chance::{Chance, Rng};
use crate::eval::Eval;
use crate::failure::{Failure, Fallible, MoveError, failure};
use crate::snapshot::Snapshot;
use crate::{Move, State, View, Viewer, World};
use cardwright_codegen::state::StateData;
use cardwright_ir::expr::Type;
use cardwright_ir::program::{Program, Spots, Storage};
use cardwright_ir::value::{NONE, Place, Tag, bits};

/// A seat with more complete moves than this has as many random ones tried.
const MOVES_TRIED: usize = 300;
/// Whole views are costly, so they are compared once in this many decisions. What they are built from is always checked.
const VIEW_INTERVAL: u64 = 251;
const OUR_FAULT: &str = "this is a fault in Cardwright, not in the game: please report it with the saved record";

#[derive(Debug, Clone)]
pub struct AuditFailure {
    pub failure: Failure,
    /// The offered or played move that failed. The state is then as before it.
    pub culprit: Option<(usize, Box<Move>)>,
}

impl From<Box<Failure>> for AuditFailure {
    fn from(failure: Box<Failure>) -> AuditFailure {
        AuditFailure { failure: *failure, culprit: None }
    }
}

/// Holds scratch space, so keep one for each thread.
pub struct Auditor {
    twin: Snapshot,
    twin_world: World,
    moves: Vec<Move>,
}

impl Default for Auditor {
    fn default() -> Auditor {
        Auditor::new()
    }
}

impl Auditor {
    pub fn new() -> Auditor {
        Auditor { twin: Snapshot::default(), twin_world: World::checking_texts(Chance::seeded(0)), moves: Vec::new() }
    }

    /// Checks the state, tries every offered move on a clone, and plays a random one on both.
    pub fn step(&mut self, state: &mut State, rng: &mut Rng, world: &mut World) -> Result<(usize, Move), AuditFailure> {
        check_state(state)?;
        let first = state.deciders().next().unwrap_or_default();
        let played = state.random_move(first, rng).map_err(Box::new)?;
        let culprit = |failure| AuditFailure { failure, culprit: Some((first, Box::new(played.clone()))) };
        let mut is_wide = false;
        for seat in state.deciders() {
            if !list_moves(state, seat, &mut self.moves)? {
                is_wide = true;
                let mut rng = Rng::new(state.decisions(), seat as u64);
                let tried = (0..MOVES_TRIED).map(|_| state.random_move(seat, &mut rng));
                self.moves = tried.collect::<Result<_, _>>().map_err(Box::new)?;
            }
            let moves = std::mem::take(&mut self.moves);
            self.try_moves(state, seat, moves.iter().filter(|&offered| (seat, offered) != (first, &played)), world)?;
            self.moves = moves;
        }
        self.inspect_table(state).map_err(Box::new)?;
        // Listing all the moves has done as much, unless it stopped early or took a set's members in one order only.
        if is_wide || played.picks.len() > 2 {
            Auditor::inspect_menus(state, first, &played).map_err(culprit)?;
        }
        self.try_moves(state, first, [&played], world)?.save(&mut self.twin);
        state.apply(first, &played, world).map_err(|error| culprit(refusal(error)))?;
        check_twins(&state.core, &self.twin)?;
        Ok((first, played))
    }

    /// Makes each move on a copy of the state, and gives the last copy.
    fn try_moves<'s, 'm>(
        &mut self,
        state: &'s State,
        seat: usize,
        moves: impl IntoIterator<Item = &'m Move>,
        world: &World,
    ) -> Result<Eval<'s>, AuditFailure> {
        let mut twin = Eval::new(&state.program, &state.core)?;
        twin.drive(&mut None, &mut self.twin_world, |machine| {
            moves.into_iter().enumerate().try_for_each(|(number, offered)| {
                if number > 0 {
                    machine.load(&state.core);
                }
                machine.outside.world.chance.follow(&world.chance);
                let culprit = || Some((seat, Box::new(offered.clone())));
                machine
                    .answer(seat, offered)
                    .map_err(|error| AuditFailure { failure: refusal(error), culprit: culprit() })
            })
        })?;
        Ok(twin)
    }

    /// For each zone, the ids of the cards that a seat has been shown since they were last shuffled, in order if it sees
    /// the zone, and at their depths in a stack. Tests of secrecy compare these to learn whether the seat could tell two games apart.
    pub fn sightings(state: &State, seat: usize) -> Vec<Vec<&str>> {
        let (program, core) = (&state.program, state.as_seen_by(Viewer::Omniscient).0.core);
        let was_shown =
            |card: &usize| state.knowledge.as_ref().is_some_and(|known| known.witnessed[*card] >> seat & 1 != 0);
        let in_zone = |(number, instance): (usize, &crate::program::Instance)| {
            let id = |card: usize| {
                if was_shown(&card) { program.symbols[core.cards[card].kind as usize].as_str() } else { "" }
            };
            let mut ids: Vec<&str> = core.cards_in(Place::whole(number)).map(id).collect();
            if !core.sees(program, seat, number) && !program.zones[instance.zone].positional {
                ids.sort_unstable();
            }
            ids
        };
        program.instances.iter().enumerate().map(in_zone).collect()
    }

    /// For each card that a seat has been told something of: its place, and by kind, what it could be.
    pub fn clues(state: &State, seat: usize) -> Vec<(Place, Vec<bool>)> {
        let told = |(card, at): (usize, &cardwright_codegen::state::Card)| {
            Some((at.place, state.knowledge.as_ref()?.clue(seat, card)?.could_be.clone()))
        };
        let mut clues: Vec<_> = state.core.image.cards().iter().enumerate().filter_map(told).collect();
        clues.sort_unstable();
        clues
    }

    /// Checks the state as it stands, with no move tried.
    pub fn inspect(&mut self, state: &State) -> Result<(), Failure> {
        check_state(state).map_err(|failure| *failure)?;
        state
            .deciders()
            .try_for_each(|seat| list_moves(state, seat, &mut self.moves).map(drop))
            .map_err(|failure| *failure)
    }
}

fn refusal(error: MoveError) -> Failure {
    match error {
        MoveError::Failed(failure) => failure,
        MoveError::Illegal { .. } => *failure("move-refused", "a move was offered and then refused", OUR_FAULT),
    }
}

fn list_moves(state: &State, seat: usize, moves: &mut Vec<Move>) -> Fallible<bool> {
    moves.clear();
    let mut eval = Eval::look(&state.program, &state.core)?;
    let is_whole = eval.list_moves(seat, moves, MOVES_TRIED, Some(state.known()))?;
    if moves.is_empty() { Err(eval.stuck(seat)) } else { Ok(is_whole) }
}

fn check_twins(original: &Snapshot, clone: &Snapshot) -> Fallible<()> {
    if original == clone { Ok(()) } else { Err(failure("clone-diverged", "a clone played on differently", OUR_FAULT)) }
}

fn check_state(state: &State) -> Fallible<()> {
    let mut eval = Eval::look(&state.program, &state.core)?;
    check_cards(state, &eval.core)?;
    check_rules(&mut eval)?;
    drop(eval);
    if state.decisions() % VIEW_INTERVAL == 7 && state.knowledge.is_some() { check_view(state) } else { Ok(()) }
}

/// Every card is in exactly one zone, within its limit, and known only to those who have been shown it.
fn check_cards(state: &State, core: &StateData) -> Fallible<()> {
    let program: &Program = &state.program;
    if let Some((kind, span)) = state.core.rest.unconserved {
        let message = format!("the card `{}` is created or removed after setup", program.symbols[kind as usize]);
        return Err(failure(
            "cards-not-conserved",
            message,
            "move an existing card instead, or give it \"token\": true",
        )
        .at(span));
    }
    let mut found = 0;
    for (number, instance) in program.instances.iter().enumerate() {
        let (zone, whole) = (&program.zones[instance.zone], Place::whole(number));
        let (mut count, mut is_sound) = (0, true);
        for card in core.cards_in(whole).take(core.cards.len() + 1) {
            let place = core.cards[card].place;
            count += 1;
            is_sound &= place.instance == whole.instance && core.in_set(number, card);
            if let Some(most) = zone.capacity
                && (count == 1 || zone.spots != Spots::None)
                && let held = core.count(program, place)
                && held > most
            {
                let message = format!("`{}` holds {held} cards where its limit is {most}", zone.id);
                return Err(
                    failure("limit-broken", message, "put fewer cards there, or raise `max_cards`").at(zone.span)
                );
            }
            if let Some(knowledge) = &state.knowledge
                && let Some(viewer) = bits((knowledge.known[card] & !knowledge.witnessed[card]).into()).next()
            {
                let message = format!("viewer {viewer} is shown a card in `{}` that they have never seen", zone.id);
                return Err(failure("hidden-card-shown", message, OUR_FAULT));
            }
        }
        let in_set: u32 = core.set(number).iter().map(|word| word.count_ones()).sum();
        if !is_sound || count != in_set as usize || count != core.piles[number].len as usize {
            return Err(failure("cards-not-conserved", format!("the cards of `{}` do not add up", zone.id), OUR_FAULT));
        }
        found += count;
    }
    if found != core.regs.cards_in_game {
        let message = format!("the zones hold {found} cards of {}", core.regs.cards_in_game);
        return Err(failure("cards-not-conserved", message, OUR_FAULT));
    }
    Ok(())
}

/// Trackers are within their limits, after modifiers too, and the game's own invariants hold.
fn check_rules(eval: &mut Eval<'_>) -> Fallible<()> {
    let program = eval.program;
    for (id, property) in program.properties.iter_enumerated() {
        if property.ty != Type::Integer || (property.min, property.max) == (i64::MIN, i64::MAX) {
            continue;
        }
        let cards = if let Storage::Card(_) = property.storage { eval.core.cards.len() } else { 0 };
        for subject in program.holders(property.storage).chain((0..cards).map(|card| Tag::Card.of(card))) {
            let value = eval.read(id, subject)?;
            if !(property.min..=property.max).contains(&value) {
                let (side, limit) = if value < property.min { ("min", property.min) } else { ("max", property.max) };
                let message = format!("the tracker `{}` reads {value}, past its {side} of {limit}", property.id);
                let hint = "keep its modifiers within the limit, with `at_least` or `at_most`";
                return Err(failure("limit-broken", message, hint).at(property.span));
            }
        }
    }
    for (id, condition) in &program.invariants {
        if !eval.in_frame([eval.active(), NONE, NONE], |eval| eval.test(*condition))? {
            let hint = "replay the saved record to see the move that broke it";
            return Err(failure("invariant-broken", format!("the invariant `{id}` does not hold"), hint)
                .at(program.exprs[*condition].span));
        }
    }
    Ok(())
}

/// Dealing a seat's unknown cards afresh changes none of the cards in its view.
fn check_view(state: &State) -> Fallible<()> {
    let seat = (state.decisions() / VIEW_INTERVAL) as usize % state.program.players;
    let sample = state.sample(seat, &mut Rng::new(state.decisions(), 0))?;
    // A game may well let a secret change a number that all can see.
    let cards = |view: View| -> Vec<_> {
        let zones = view.zones.into_iter();
        zones
            .map(|zone| (zone.count, zone.cards.into_iter().map(|card| (card.id, card.depth)).collect::<Vec<_>>()))
            .collect()
    };
    if cards(state.view(Viewer::Seat(seat), "en")) == cards(sample.view(Viewer::Seat(seat), "en")) {
        return Ok(());
    }
    Err(failure("hidden-card-shown", format!("seat {seat}'s view depends on cards that they cannot see"), OUR_FAULT))
}

/// No definition can break these checks, so they are proved on states that have been tampered with.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::knowledge::Knowledge;
    use cardwright_codegen::state::{Card, NO_CARD};
    use cardwright_ir::instr::Manner;
    use cardwright_ir::program::{Instance, Order, Ownership, Zone};
    use std::sync::Arc;

    /// One player, and two cards shuffled in a hidden deck that holds no more.
    fn shuffled_deck() -> State {
        let zone = Zone {
            id: "deck".into(),
            symbol: NONE,
            name: "deck".into(),
            display: None,
            span: Default::default(),
            ownership: Ownership::Shared,
            instances: 0..1,
            order: Order::Stack,
            spots: Spots::None,
            positional: true,
            accepts: None,
            capacity: Some(2),
            phases: None,
            reshuffle_from: None,
            keeps_owner: false,
            keeps_face: false,
            in_kind_order: false,
            announces: false,
        };
        let instance =
            Instance { zone: Default::default(), holder: NONE, viewers: 0, sight: None, pickers: 0, first_spot_set: 1 };
        let program = Program {
            players: 1,
            zones: vec![zone].into(),
            instances: vec![instance],
            zone_sets: 1,
            ..Program::default()
        };
        let knowledge = Some(Box::new(Knowledge::new(&program)));
        let mut state = State { core: Snapshot::default(), knowledge, program: Arc::new(program) };
        tamper(&mut state, |core, program, knowledge| {
            core.reset(program);
            add_card(core, program, knowledge);
            add_card(core, program, knowledge);
            knowledge.shuffled(program, core, Place::whole(0));
        });
        assert_eq!(check(&state), Ok(()));
        state
    }

    fn tamper(state: &mut State, change: impl FnOnce(&mut StateData, &Program, &mut Knowledge)) {
        let mut eval = Eval::new(&state.program, &state.core).unwrap();
        change(&mut eval.core, &state.program, state.knowledge.as_mut().unwrap());
        eval.save(&mut state.core);
    }

    fn check(state: &State) -> Result<(), Failure> {
        state.look(|eval| check_cards(state, &eval.core))
    }

    fn add_card(core: &mut StateData, program: &Program, knowledge: &mut Knowledge) {
        let card = core.cards.len();
        core.cards.push(Card { kind: 0, face: 0, place: Place::NOWHERE, above: NO_CARD, below: NO_CARD, stamp: 0 });
        core.regs.cards_in_game += 1;
        knowledge.card_created(card, !0);
        knowledge.card_moves(program, core, card, Place::whole(0), Manner::Whole, 0);
        core.link(program, card, Place::whole(0), true);
    }

    fn code_after(change: impl FnOnce(&mut StateData, &Program, &mut Knowledge)) -> &'static str {
        let mut state = shuffled_deck();
        tamper(&mut state, change);
        check(&state).unwrap_err().code
    }

    #[test]
    fn a_lost_card_is_found() {
        assert_eq!(code_after(|core, program, _| core.unlink(program, 0)), "cards-not-conserved");
        assert_eq!(code_after(|core, _, _| core.sets[0] &= !0b10), "cards-not-conserved");
    }

    #[test]
    fn an_overfull_zone_is_found() {
        assert_eq!(code_after(add_card), "limit-broken");
    }

    #[test]
    fn a_leaked_card_is_found() {
        assert_eq!(code_after(|_, _, knowledge| knowledge.known[1] |= 1), "hidden-card-shown");
    }

    #[test]
    fn a_clone_that_differs_is_found() {
        let (state, mut clone) = (shuffled_deck(), shuffled_deck());
        assert_eq!(check_twins(&state.core, &clone.core), Ok(()));
        tamper(&mut clone, |core, _, _| _ = core.tick());
        assert_eq!(check_twins(&state.core, &clone.core).unwrap_err().code, "clone-diverged");
    }
}
