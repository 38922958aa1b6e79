//! Deals the cards that a seat does not know afresh, each among those that the seat could confuse it with.
//!
//! Nothing here may depend on which unknown card is where: positions are listed in an order that the seat can see,
//! and cards in the order of their kinds.

use crate::chance::Rng;
use crate::core::Core;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::instr::Instr;
use crate::knowledge::Knowledge;
use crate::program::Program;
use crate::value::{Place, Tag, index};

/// Random swaps for each card, to even out the bias left by making a deal fit the known voids.
const MIXING_SWAPS: usize = 12;

pub(crate) fn resample(
    program: &Program,
    core: &mut Core,
    knowledge: &mut Knowledge,
    seat: usize,
    rng: &mut Rng,
) -> Fallible<()> {
    let layout = visible_layout(program, core, knowledge, seat);
    let pinned = read_by_paused_scripts(program, core);
    let mut groups: Vec<(u32, Vec<usize>)> = Vec::new();
    for &card in layout.iter().filter(|card| !pinned.contains(card)) {
        let Some(group) = knowledge.group(seat, card) else { continue };
        match groups.iter_mut().find(|(known, _)| *known == group) {
            Some((_, positions)) => positions.push(card),
            None => groups.push((group, vec![card])),
        }
    }
    // The card that takes each card's place.
    let mut successor: Vec<usize> = (0..core.cards.len()).collect();
    for (_, positions) in &groups {
        let fits = |position: usize, card: usize| {
            let (place, kind) = (core.cards[positions[position]].place, core.cards[card].kind);
            knowledge.voids.binary_search(&(place.instance, kind)).is_err() && could_hold(program, place, kind)
        };
        let mut cards = positions.clone();
        cards.sort_by_key(|&card| core.cards[card].kind);
        if let Some(dealt) = deal(cards, &fits, rng) {
            positions.iter().zip(dealt).for_each(|(&old, new)| successor[old] = new);
        }
    }
    rearrange(program, core, &layout, &successor);
    knowledge.permute(&knowledge.clone(), successor.iter().copied().enumerate());

    for position in 0..core.sealed.len() {
        let other = core.sealed[position].0;
        if other != seat {
            core.sealed[position].1 =
                Eval::new(program, core).walk(|eval, mark| eval.pick_at_random(other, rng, mark))?.0;
        }
    }
    Ok(())
}

fn could_hold(program: &Program, place: Place, kind: u16) -> bool {
    use crate::program::{Spots, Storage, TYPE};
    if place == Place::NOWHERE {
        return true;
    }
    let (zone, card_type) = (program.zone_at(place), &program.properties[TYPE]);
    let is_accepted = match (&zone.accepts, card_type.storage) {
        (Some(types), Storage::Field(column)) if card_type.modifiers.is_empty() => {
            types.contains(&program.fields[column][kind as usize])
        }
        _ => true,
    };
    is_accepted && (!matches!(zone.spots, Spots::Piles(_)) || place.spot == kind)
}

/// All cards, zone by zone and top first. Where the seat cannot see the order, the cards that it knows come first.
fn visible_layout(program: &Program, core: &Core, knowledge: &Knowledge, seat: usize) -> Vec<usize> {
    let mut layout = Vec::with_capacity(core.cards.len());
    let unordered = |card: &usize| {
        let group = knowledge.group(seat, *card);
        (core.cards[*card].place.spot, group, group.is_none().then_some(core.cards[*card].kind))
    };
    for (number, instance) in program.instances.iter().enumerate() {
        let start = layout.len();
        layout.extend(core.cards_in(Place::whole(number)));
        if instance.viewers >> seat & 1 == 0 && !program.zones[instance.zone].positional {
            layout[start..].sort_by_key(unordered);
        }
    }
    let start = layout.len();
    layout.extend((0..core.cards.len()).filter(|&card| core.cards[card].place == Place::NOWHERE));
    layout[start..].sort_by_key(unordered);
    layout
}

/// A script will be replayed from its journal, so the cards that it has looked at must stay what they are.
fn read_by_paused_scripts(program: &Program, core: &Core) -> Vec<usize> {
    let ends = core.frames.iter().skip(1).map(|frame| frame.base).chain([core.locals.len()]);
    let journals = core.frames.iter().zip(ends).filter_map(|(frame, end)| {
        let routine = &program.routines[frame.routine];
        matches!(routine.code[0], Instr::Script(_)).then(|| &core.locals[frame.base + routine.slots..end])
    });
    journals.flatten().filter(|&&value| Tag::Card.is(value)).map(|&card| index(card)).collect()
}

/// A random card for each position that fits it. None if there is no such deal.
fn deal(mut cards: Vec<usize>, fits: &impl Fn(usize, usize) -> bool, rng: &mut Rng) -> Option<Vec<usize>> {
    rng.shuffle(&mut cards);
    let mut dealt: Vec<Option<usize>> =
        (0..).zip(&cards).map(|(position, &card)| fits(position, card).then_some(card)).collect();
    let misfits: Vec<usize> =
        cards.iter().zip(&dealt).filter(|(_, dealt)| dealt.is_none()).map(|(&card, _)| card).collect();
    if misfits.is_empty() {
        return Some(cards);
    }
    for card in misfits {
        find_place(card, &mut dealt, fits)?;
    }
    cards = dealt.into_iter().flatten().collect();
    for _ in 0..MIXING_SWAPS * cards.len() {
        let (a, b) = (rng.below(cards.len()), rng.below(cards.len()));
        if fits(a, cards[b]) && fits(b, cards[a]) {
            cards.swap(a, b);
        }
    }
    Some(cards)
}

/// Places a card by the shortest chain of others that make way for it: an augmenting path.
fn find_place(card: usize, dealt: &mut [Option<usize>], fits: &impl Fn(usize, usize) -> bool) -> Option<()> {
    // Each card that could move, with the position that it leaves and the entry of the card that would take that.
    let mut movers: Vec<(usize, Option<(usize, usize)>)> = vec![(card, None)];
    let mut visited = vec![false; dealt.len()];
    for entry in 0.. {
        let &(mover, _) = movers.get(entry)?;
        for position in (0..dealt.len()).filter(|&position| fits(position, mover)) {
            match dealt[position] {
                _ if std::mem::replace(&mut visited[position], true) => {}
                Some(occupant) => movers.push((occupant, Some((position, entry)))),
                None => {
                    let mut link = Some((position, entry));
                    while let Some((position, entry)) = link {
                        dealt[position] = Some(movers[entry].0);
                        link = movers[entry].1;
                    }
                    return Some(());
                }
            }
        }
    }
    None
}

/// Puts each card's successor in its place, with its trackers, and makes all that referred to it refer to that.
fn rearrange(program: &Program, core: &mut Core, layout: &[usize], successor: &[usize]) {
    let (cards, card_vars) = (core.cards.clone(), core.card_vars.clone());
    let stride = program.initial_card_vars.len();
    layout.iter().for_each(|&card| core.unlink(program, card));
    for zone in layout.chunk_by(|&a, &b| cards[a].place.instance == cards[b].place.instance) {
        let is_redealt = zone.iter().any(|&card| successor[card] != card)
            || !zone.windows(2).all(|pair| cards[pair[0]].below as usize == pair[1]);
        let mut stamps: Vec<u32> = zone.iter().map(|&card| cards[card].stamp).collect();
        if is_redealt
            && program
                .instances
                .get(cards[zone[0]].place.instance as usize)
                .is_some_and(|at| !program.zones[at.zone].positional)
        {
            stamps.sort_unstable();
        }
        for (&old, stamp) in zone.iter().zip(stamps) {
            let new = successor[old];
            core.cards[new].stamp = stamp;
            core.card_vars[new * stride..][..stride].copy_from_slice(&card_vars[old * stride..][..stride]);
            if cards[old].place != Place::NOWHERE {
                core.link(program, new, cards[old].place, false);
            }
        }
    }
    let rename = |value: &mut i64| {
        if Tag::Card.is(*value) {
            *value = Tag::Card.of(successor[index(*value)]);
        }
    };
    core.visit_roots(|root, _| rename(root));
    core.heap.iter_mut().for_each(rename);
}
