//! What the compiler has worked out so that play costs less. A program with none of it plays just the same.

use crate::core::Core;
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::instr::{End, ExprId, Operand, Slot};
use crate::ir::{Comparison, DomainId};
use crate::program::{Program, Storage};
use crate::value::{Tag, Value, bits, index};
use smallvec::SmallVec;

/// Each list is by the id of what it is about, and may be empty.
#[derive(Debug, Default)]
pub struct Shortcuts {
    /// By expression: the zone's first instance, if it asks whether `me` has any card there.
    pub own_zone_tests: Vec<Option<usize>>,
    /// By instance.
    pub plain_zones: Vec<Option<PlainZone>>,
    pub direct_menus: Vec<Option<Direct>>,
    /// By the expression of a pick's candidates.
    pub rough_pools: Vec<Option<Rough>>,
    /// By action, for its first pick.
    pub zone_pools: Vec<Option<ZonePool>>,
    pub tabled_fields: Vec<Option<Tabled>>,
    /// The watchers that count cards, and all that the others read.
    pub thresholds: Vec<Threshold>,
    pub uncounted: u64,
    /// By rule: a test of the event alone, without which it applies to no holder.
    pub event_tests: Vec<Option<ExprId>>,
    /// By watcher: a test of all its cards at once, without which none of them has anything new to tell.
    pub alarms: Vec<Option<ExprId>>,
    pub action_rosters: Vec<Option<Roster>>,
    pub trigger_rosters: Vec<Option<Roster>>,
    pub modifier_rosters: Vec<Option<Roster>>,
}

/// One owner's zone that takes any card, has no spots, is not shuffled and keeps no owner, and moves to or from which no
/// rule cares about. It holds all that such a move needs to know.
#[derive(Debug)]
pub struct PlainZone {
    pub instance: usize,
    /// By kind, if it is sorted.
    pub ranks: Option<Vec<u16>>,
    pub in_kind_order: bool,
    pub fills_from_top: bool,
    /// The player who comes to own its cards, or none.
    pub owner: Value,
    pub dirty: u64,
    /// The variables that cards forget, as `Registers::written_card_vars` has them.
    pub fleeting: u64,
}

/// A watcher of the game that cannot hold while a zone has fewer than `least` cards.
#[derive(Debug)]
pub struct Threshold {
    pub instance: usize,
    pub least: u16,
    /// Its condition, unless that always holds with so many.
    pub test: Option<ExprId>,
    /// The variable that says whether it held when last tested.
    pub latch: usize,
}

/// A menu whose one action only moves a card between plain zones. Its expressions read no slot but `me`.
#[derive(Debug)]
pub struct Direct {
    /// The candidates, as one word.
    pub candidates: ExprId,
    pub to: Operand,
    pub end: Option<End>,
}

/// A pick's candidates as a list that is cheap to make, and the test (of temp 0) that a random player can put off until
/// it has drawn one.
#[derive(Debug)]
pub struct Rough {
    pub pool: ExprId,
    pub test: Option<ExprId>,
}

/// A rough pool that is the cards of one zone which are in some masks, so that they can be counted with no list.
#[derive(Debug)]
pub struct ZonePool {
    pub first_instance: usize,
    pub whose: Whose,
    /// By the numbers of their sets.
    pub masks: Vec<usize>,
    /// False if each of its cards has a cell or slot to itself.
    pub may_hold_copies: bool,
    pub is_piled: bool,
    /// The parts of the rough pool's test that are made as the cards are listed, and the rest of it.
    pub checks: Vec<Check>,
    pub test: Option<ExprId>,
}

/// Compares a card's field or tracker, which nothing modifies, with a bound.
#[derive(Debug)]
pub struct Check {
    pub read: Storage,
    pub comparison: Comparison,
    pub bound: Bound,
}

#[derive(Debug, Clone, Copy)]
pub enum Bound {
    Const(Value),
    Me,
    /// A tracker of `me` that nothing modifies.
    OwnVariable(usize),
}

impl Bound {
    #[inline(always)]
    pub(crate) fn value(self, vars: &[Value], seat: usize) -> Value {
        match self {
            Bound::Const(value) => value,
            Bound::Me => Tag::Player.of(seat),
            Bound::OwnVariable(offset) => vars[offset + seat],
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Whose {
    Fixed,
    Own,
    /// Of two players.
    Opponents,
}

impl ZonePool {
    #[inline(always)]
    pub(crate) fn instance(&self, seat: usize) -> usize {
        match self.whose {
            Whose::Fixed => self.first_instance,
            Whose::Own => self.first_instance + seat,
            Whose::Opponents => self.first_instance + (seat ^ 1),
        }
    }

    /// One word of its set.
    #[inline(always)]
    pub(crate) fn word(&self, core: &Core, instance: usize, word: usize) -> u64 {
        let of_set = |set: usize| core.sets[set * core.regs.width + word];
        match of_set(instance) {
            0 => 0,
            cards => self.masks.iter().fold(cards, |cards, &mask| cards & of_set(mask)),
        }
    }
}

/// A field whose modifiers depend only on what is printed and on one symbol that the game tracks, such as trump.
#[derive(Debug)]
pub struct Tabled {
    pub variable: usize,
    pub domain: DomainId,
    /// By the symbol's position, with none last, and then by kind.
    pub values: Vec<Vec<Value>>,
    /// The first mask, and the field's own domain. Each row has a run of masks, as `Op::InMaskOf` reads them.
    pub masks: Option<(usize, DomainId)>,
}

/// Finds which of a list of rules or actions are worth trying, when most belong to one kind of card each. So a game
/// pays for the cards in play, and not for those in its pool.
#[derive(Debug, Default)]
pub struct Roster {
    /// Positions in the list.
    pub always: Vec<u32>,
    /// The zones to look in, and the set of the cards that are worth looking at there.
    pub instances: Vec<u16>,
    pub holders: usize,
    /// By kind: the positions to try if such a card is in one of those zones.
    pub held: Vec<SmallVec<[u32; 2]>>,
    /// By kind: the positions to try if such a card is the subject, which moves or whose property is read.
    pub own: Vec<SmallVec<[u32; 2]>>,
    /// By rule: the position to try while it is attached, and the slot of its only subject if it has one.
    pub attached: Vec<Option<(u32, Option<Slot>)>>,
}

pub(crate) type Positions = SmallVec<[u32; 32]>;

impl Roster {
    /// Visits the positions that are due besides those that always are, in no order, and some perhaps twice.
    #[inline(always)]
    fn each_due(&self, core: &Core, subject: Value, mut visit: impl FnMut(u32)) {
        let mut visit_card = |by_kind: &[SmallVec<[u32; 2]>], card: usize| {
            let card = &core.cards[card];
            by_kind[card.kind as usize].iter().copied().for_each(&mut visit);
            if card.face != card.kind {
                by_kind[card.face as usize].iter().copied().for_each(&mut visit);
            }
        };
        if Tag::Card.is(subject) && !self.own.is_empty() {
            visit_card(&self.own, index(subject));
        }
        if !self.instances.is_empty() {
            let width = core.regs.width;
            for (word, &holders) in core.set(self.holders).iter().enumerate().filter(|&(_, &holders)| holders != 0) {
                for &instance in &self.instances {
                    let there = core.sets[usize::from(instance) * width + word] & holders;
                    bits(there).for_each(|bit| visit_card(&self.held, word * 64 + bit));
                }
            }
        }
        for attached in &core.attachments {
            if let Some(&Some((position, slot))) = self.attached.get(attached.rule)
                && slot.is_none_or(|slot| core.members(attached.slots).get(slot) == Some(&subject))
            {
                visit(position);
            }
        }
    }

    #[inline]
    pub(crate) fn finds_none(&self, core: &Core, subject: Value) -> bool {
        let mut found = !self.always.is_empty();
        self.each_due(core, subject, |_| found = true);
        !found
    }

    /// In order.
    pub(crate) fn due(&self, core: &Core, subject: Value) -> Positions {
        let mut due = Positions::from_slice(&self.always);
        self.each_due(core, subject, |position| due.push(position));
        if due.len() > 1 {
            due.sort_unstable();
            due.dedup();
        }
        due
    }
}

/// Visits the members of a list that its roster finds due, or all of them if it has none.
#[inline(always)]
pub(crate) fn each_due<'l, 'a, T>(
    eval: &mut Eval<'a>,
    list: &'l [T],
    roster: Option<&Option<Roster>>,
    subject: Value,
    mut visit: impl FnMut(&mut Eval<'a>, &'l T) -> Fallible<()>,
) -> Fallible<()> {
    let due;
    let positions = match roster {
        Some(Some(roster)) => {
            due = roster.due(eval.core, subject);
            Some(&due[..])
        }
        _ => None,
    };
    for number in 0..positions.map_or(list.len(), <[u32]>::len) {
        visit(eval, &list[positions.map_or(number, |positions| positions[number] as usize)])?;
    }
    Ok(())
}

impl Tabled {
    #[inline(always)]
    pub(crate) fn row(&self, program: &Program, core: &Core) -> usize {
        program.domains[self.domain].position(core.vars[self.variable]).unwrap_or(self.values.len() - 1)
    }

    #[inline(always)]
    pub(crate) fn mask(&self, program: &Program, row: usize, value: Value) -> Option<usize> {
        let (first, domain) = self.masks?;
        program.mask_of(first + row * (program.domains[domain].values.len() + 1), domain, value)
    }
}
