//! Rules with `on_state`. All are judged before any acts, and those that are due then act as one: see `moment.rs`.

use super::Machine;
use crate::failure::Fallible;
use crate::instr::{EVENT_PLAYER, ExprId, Instr, ME, SELF};
use crate::ir::{Expr, Type, ZoneId};
use crate::moment::{Acting, Batch, Firing, Reading};
use crate::program::{ACTIVE, Program, Storage, Watched, Watcher, dirty};
use crate::value::{NONE, Place, Tag, Value, index, members};

/// Whether a state rule is about the cards of a zone.
fn looks_at(program: &Program, watcher: &Watcher, zone: ZoneId) -> bool {
    let cards = if let Watched::Cards(cards) = watcher.subjects { Some(cards) } else { None };
    let is_zone = |part: &Expr| part.ty == Type::Zone(Some(zone));
    cards.into_iter().chain([watcher.condition]).any(|expr| program.exprs[expr].any(&is_zone))
}

impl Machine<'_> {
    /// Adds each subject for which a rule's condition has become true to those that are due.
    #[inline(never)]
    pub(super) fn judge(&mut self, number: usize) -> Fallible<()> {
        let watcher = &self.program.watchers[number];
        let Watched::Cards(cards) = watcher.subjects else {
            while let Some(me) = self.first_to_fire(watcher)? {
                let subject = if let Watched::Players = watcher.subjects { me } else { NONE };
                self.core.moment.due.push(Firing { watcher: number, subject, me, instance: 0 });
            }
            return Ok(());
        };
        self.scratch_frame(|this| {
            let alarm = this.program.shortcuts.alarms.get(number).copied().flatten();
            let is_calm = alarm.is_some_and(|alarm| matches!(this.test(alarm), Ok(false)));
            if is_calm { Ok(()) } else { this.judge_cards(number, cards) }
        })
    }

    fn scratch_frame<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, active) = (self.eval.mark(), self.active());
        self.base = mark.locals;
        self.core.locals.extend_from_slice(&[active, NONE, NONE]);
        let result = run(self);
        self.release(mark);
        result
    }

    /// All the cards take their turns in the current frame.
    fn judge_cards(&mut self, number: usize, cards: ExprId) -> Fallible<()> {
        let watcher = &self.program.watchers[number];
        let controller = |this: &mut Self, card| {
            this.controller(index(card)).map(|player| if player == NONE { this.active() } else { player })
        };
        for position in members(self.eval.eval(cards)?) {
            let card = self.core.heap[position];
            // A condition that reads `me` is said to read the active player.
            if watcher.reads & dirty::property(ACTIVE) != 0 {
                let me = controller(self, card)?;
                self.store(ME, me);
            }
            self.store(SELF, card);
            let holds = self.test(watcher.condition)?;
            if self.becomes_true(watcher, card, holds)?
                && let owner = self.controller(index(card))?
                && !self.is_silenced(owner)
            {
                let (me, instance) = (controller(self, card)?, self.core.cards[index(card)].place.instance);
                self.core.moment.due.push(Firing { watcher: number, subject: card, me, instance });
            }
        }
        Ok(())
    }

    /// Starts the first of the rules that have just been judged due.
    #[inline(never)]
    pub(super) fn begin_state_rules(&mut self) -> Fallible<()> {
        if self.core.moment.due.len() > 1 {
            // Those that move cards go last, so that the others find the cards where they were judged.
            let (program, due) = (self.program, &mut self.eval.core.moment.due);
            let code = |firing: &Firing| &program.routines[program.watchers[firing.watcher].routine].code;
            due.sort_by_key(|firing| code(firing).iter().any(Instr::moves_cards));
            due.reverse();
            self.core.moment.batch = Some(Batch { since: self.core.regs.clock, ending: None, elimination: None });
            for event in &self.program.events {
                event.triggers.iter().chain(&event.replacements).try_for_each(|&rule| self.add_witnesses(rule))?;
            }
            self.take_readings()?;
        }
        self.next_state_rule().map(drop)
    }

    /// Notes the modified values of the cards that the due rules are about.
    fn take_readings(&mut self) -> Fallible<()> {
        let (program, mut readings) = (self.program, std::mem::take(&mut self.core.moment.readings));
        // A value that is only noted has not been used, so its modifiers are not yet reached.
        let reached = self.eval.reached.take();
        let modified = || {
            let properties =
                program.properties.iter().enumerate().filter(|(_, property)| !property.modifiers.is_empty());
            properties.filter(|(_, property)| matches!(property.storage, Storage::Field(_) | Storage::Card(_)))
        };
        for (zone, declared) in program.zones.iter().enumerate().take_while(|_| modified().next().is_some()) {
            let mut watchers = self.core.moment.due.chunk_by(|a, b| a.watcher == b.watcher);
            if !watchers.any(|firings| looks_at(program, &program.watchers[firings[0].watcher], zone)) {
                continue;
            }
            let cards = declared.instances.clone().flat_map(|instance| self.core.cards_in(Place::whole(instance)));
            for number in cards.collect::<smallvec::SmallVec<[usize; 32]>>() {
                let (card, instance) = (Tag::Card.of(number), self.core.cards[number].place.instance);
                for (property, declared) in modified() {
                    // A modifier that fails for this card is reported if a rule does read it.
                    if let Ok(modified) = self.read(property, card) {
                        let stored = self.stored(declared.storage, card)?;
                        readings.push(Reading { card, instance, property, stored, modified });
                    }
                }
            }
        }
        (self.core.moment.readings, self.eval.reached) = (readings, reached);
        Ok(())
    }

    /// Goes on from the rule that has acted. False if all have, and the game goes on.
    #[inline(never)]
    pub(super) fn next_state_rule(&mut self) -> Fallible<bool> {
        if let Some(acted) = self.core.moment.acting.take() {
            if self.core.moment.removals.iter().any(|&event| self.is_cancelled(event)) {
                self.core.moment.thwarted.push(acted.firing);
            }
            self.core.moment.removals.clear();
        }
        let Some(firing) = self.core.moment.due.pop() else { return self.close_batch() };
        let card = if Tag::Card.is(firing.subject) { firing.subject } else { NONE };
        let is_late = card != NONE && self.core.cards[index(card)].place.instance != firing.instance;
        self.core.moment.acting = Some(Acting { firing, depth: self.core.frames.len(), is_late });
        self.repeat_step();
        self.call(self.program.watchers[firing.watcher].routine, [firing.me, card, NONE]);
        Ok(true)
    }

    /// True if the game is over.
    fn close_batch(&mut self) -> Fallible<bool> {
        let Some(batch) = self.core.moment.batch.take() else { return Ok(false) };
        self.core.moment.readings.clear();
        for position in 0..self.core.moment.untold.len() {
            self.tell_of_move(self.core.moment.untold[position])?;
        }
        self.core.moment.untold.clear();
        self.core.moment.witnesses.clear();
        match batch {
            Batch { ending: Some((winners, reason)), .. } => self.end_game(winners, reason, false)?,
            Batch { elimination: Some(reason), .. } => self.go_on_without_losers(reason)?,
            _ => {}
        }
        Ok(self.core.ending.is_some())
    }

    /// An effect ends the game. Rules that are due together with its own may add winners first.
    pub(super) fn declare_winners(&mut self, winners: u32, reason: Value, capped: bool) -> Fallible<()> {
        let core = &mut *self.eval.core;
        let (Some(batch), Some(acting)) = (&mut core.moment.batch, core.moment.acting) else {
            return self.end_game(winners, reason, capped);
        };
        batch.ending.get_or_insert((0, reason)).0 |= winners;
        if let Some(frame) = core.frames.get(acting.depth) {
            core.locals.truncate(frame.base);
            core.frames.truncate(acting.depth);
        }
        Ok(())
    }

    /// Notes an event that would move cards, if the acting state rule is about one of them.
    #[inline]
    pub(super) fn note_removal(&mut self, details: Value) {
        let Some(Acting { firing, .. }) = self.core.moment.acting else { return };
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
        while let Some(firing) = self.core.moment.thwarted.pop() {
            self.becomes_true(&self.program.watchers[firing.watcher], firing.subject, false)?;
            self.core.regs.dirty = dirty::ALL;
        }
        Ok(())
    }
}
