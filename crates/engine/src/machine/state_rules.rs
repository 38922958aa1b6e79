//! Rules with `on_state`. All are judged before any acts, and those that are due then act as one: see `Moment` in `codegen`.

use super::Machine;
use crate::failure::Fallible;
use crate::failure::too_costly;
use cardwright_codegen::Entry;
use cardwright_codegen::state::{Acting, Batch, Firing, Flag, Reading, Readings};
use cardwright_ir::expr::{Expr, Type};
use cardwright_ir::ids::ZoneId;
use cardwright_ir::instr::{EVENT_CANCELLED, EVENT_PLAYER, Instr};
use cardwright_ir::program::{Program, Storage, Watched, Watcher, dirty};
use cardwright_ir::value::{NONE, Place, Tag, Value, index};
use zerocopy::FromZeros;

/// Whether a state rule is about the cards of a zone.
fn looks_at(program: &Program, watcher: &Watcher, zone: ZoneId) -> bool {
    let cards = if let Watched::Cards(cards) = watcher.subjects { Some(cards) } else { None };
    let is_zone = |part: &Expr| part.ty == Type::Zone(Some(zone));
    cards.into_iter().chain([watcher.condition]).any(|expr| program.exprs[expr].any(&is_zone))
}

impl Machine<'_> {
    /// Starts the first of the rules that have just been judged due.
    #[inline(never)]
    pub(super) fn begin_state_rules(&mut self) -> Fallible<()> {
        if self.core.moment.due.len() > 1 {
            // Those that move cards go last, so that the others find the cards where they were judged.
            let (program, due) = (self.eval.program, &mut self.eval.core.moment.due);
            let code = |firing: &Firing| &program.routines[program.watchers[firing.watcher].routine].code;
            due.sort_by_key(|firing| code(firing).iter().any(Instr::moves_cards));
            due.reverse();
            self.core.regs.batch = Batch { is_open: Flag::YES, since: self.core.regs.clock, ..Batch::new_zeroed() };
            self.call_rules(Entry::AddAllWitnesses, [0; 4])?;
            self.take_readings()?;
        }
        self.next_state_rule().map(drop)
    }

    /// Notes the modified values of the cards that the due rules are about.
    fn take_readings(&mut self) -> Fallible<()> {
        let (program, mut readings) = (self.program, smallvec::SmallVec::<[Reading; 64]>::new());
        // A value that is only noted has not been used, so its modifiers are not yet reached.
        let is_watched = std::mem::take(&mut self.eval.is_watched);
        let modified = || {
            let properties =
                program.properties.iter_enumerated().filter(|(_, property)| !property.modifiers.is_empty());
            properties.filter(|(_, property)| matches!(property.storage, Storage::Field(_) | Storage::Card(_)))
        };
        for (zone, declared) in program.zones.iter_enumerated().take_while(|_| modified().next().is_some()) {
            let mut watchers = self.core.moment.due.chunk_by(|a, b| a.watcher == b.watcher);
            if !watchers.any(|firings| looks_at(program, &program.watchers[firings[0].watcher], zone)) {
                continue;
            }
            let cards = declared.instances.clone().flat_map(|instance| self.core.cards_in(Place::whole(instance)));
            for number in cards.collect::<smallvec::SmallVec<[usize; 32]>>() {
                let (card, instance) = (Tag::Card.of(number), self.core.cards[number].place.instance.into());
                for (property, declared) in modified() {
                    // A modifier that fails for this card is reported if a rule does read it.
                    if let Ok(modified) = self.read(property, card) {
                        let stored = self.stored(declared.storage, card)?;
                        readings.push(Reading { card, instance, property, stored, modified });
                    }
                }
            }
        }
        self.core.moment.readings.assign(&readings);
        self.eval.is_watched = is_watched;
        if readings.len() > Readings::CAPACITY { Err(too_costly()) } else { Ok(()) }
    }

    /// Goes on from the rule that has acted. False if all have, and the game goes on.
    #[inline(never)]
    pub(super) fn next_state_rule(&mut self) -> Fallible<bool> {
        let core = &mut *self.eval.core;
        if let Some(acted) = std::mem::replace(&mut core.regs.acting, Acting::new_zeroed()).get() {
            if core.moment.removals.iter().any(|&event| core.members(event)[EVENT_CANCELLED] != 0) {
                core.moment.thwarted.push(acted.firing);
            }
            core.moment.removals.clear();
        }
        let Some(firing) = core.moment.due.pop() else { return self.close_batch() };
        let card = if Tag::Card.is(firing.subject) { firing.subject } else { NONE };
        let is_late = card != NONE && usize::from(core.cards[index(card)].place.instance) != firing.instance;
        core.regs.acting = Acting { firing, depth: core.frames.len(), gone: if is_late { card } else { 0 } };
        self.repeat_step();
        self.call_routine(self.program.watchers[firing.watcher].routine, [firing.me, card, NONE]);
        Ok(true)
    }

    /// True if the game is over.
    fn close_batch(&mut self) -> Fallible<bool> {
        let batch = std::mem::replace(&mut self.core.regs.batch, Batch::new_zeroed());
        if !batch.is_open.get() {
            return Ok(false);
        }
        self.core.moment.readings.clear();
        for position in 0..self.core.moment.untold.len() {
            self.call_rules(Entry::TellOfMove, [self.core.moment.untold[position], 0, 0, 0])?;
        }
        self.core.moment.untold.clear();
        self.core.moment.witnesses.clear();
        match batch {
            Batch { ending: reason @ 1.., winners, .. } => self.end_game(winners, reason, false)?,
            Batch { elimination: reason @ 1.., .. } => self.go_on_without_losers(reason)?,
            _ => {}
        }
        Ok(self.core.rest().ending.is_some())
    }

    /// An effect ends the game. Rules that are due together with its own may add winners first.
    pub(super) fn declare_winners(&mut self, winners: u32, reason: Value, capped: bool) -> Fallible<()> {
        let core = &mut *self.eval.core;
        let Some(acting) = core.regs.acting.get().filter(|_| core.regs.batch.is_open.get()) else {
            return self.end_game(winners, reason, capped);
        };
        let batch = &mut core.regs.batch;
        (batch.ending, batch.winners) =
            (if batch.ending == 0 { reason } else { batch.ending }, batch.winners | winners);
        if let Some(frame) = core.frames.get(acting.depth) {
            core.locals.truncate(frame.base);
            core.frames.truncate(acting.depth);
        }
        Ok(())
    }

    /// Notes an event that would move cards, if the acting state rule is about one of them.
    #[inline]
    pub(super) fn note_removal(&mut self, details: Value) {
        let Some(Acting { firing, .. }) = self.core.regs.acting.get() else { return };
        let (program, watcher) = (self.program, &self.program.watchers[firing.watcher]);
        let is_its_own = |card: Value| match program.instances.get(self.core.cards[index(card)].place.instance as usize)
        {
            _ if Tag::Card.is(firing.subject) => card == firing.subject,
            instance => instance.is_some_and(|instance| looks_at(program, watcher, instance.zone)),
        };
        if self.core.members(details)[EVENT_PLAYER..].iter().any(|part| self.core.cards_of(part).any(is_its_own)) {
            self.core.moment.removals.push(details);
        }
    }

    /// Lets the rules whose removal of a card was cancelled fire again, if their conditions still hold.
    pub(super) fn retry_thwarted(&mut self) -> Fallible<()> {
        while let Some(Firing { watcher, subject, .. }) = self.core.moment.thwarted.pop() {
            if let Some(latch) = self.program.watchers[watcher].latch {
                *self.eval.variable(self.eval.program.properties[latch].storage, subject)? = 0;
            }
            self.core.regs.dirty = dirty::ALL;
        }
        Ok(())
    }
}
