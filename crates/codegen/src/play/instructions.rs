//! Every instruction has its one arm here.

use super::routines::Step;
use crate::generator::Generator;
use crate::interface::{Hook, exit};
use crate::memory::{copy_words, field, heap, len_of, list, make_list, member, slots_at, variable};
use crate::wasm::{Val, leave, leave_if, when};
use cardwright_ir::instr::{EVENT, EVENT_CANCELLED, Instr, ME, Operand, PARTICULARS};
use cardwright_ir::program::{ACTIVE, TURN, dirty, var};
use cardwright_ir::value::{EMPTY_LIST, NONE, Tag};

impl Generator<'_> {
    pub(super) fn instruction(&self, instr: &Instr, step: &Step<'_>) {
        let env = step.env;
        let get = |operand: Operand| self.operand(operand, env);
        // The engine carries it out, and says whether play goes on elsewhere.
        let execute = |operands: &[Operand]| {
            let args = Vec::from_iter(operands.iter().copied().map(get));
            leave_if(self.hook(Hook::Execute(step.routine, step.position), &args), exit::STOPPED);
        };
        // The same for one that may widen the card sets, and so need another module.
        let hand_over = |operands: &[Operand]| {
            let args = Vec::from_iter(operands.iter().copied().map(get));
            args.into_iter().enumerate().for_each(|(position, arg)| argument(position).set(arg));
            leave(exit::EXECUTE);
        };
        match *instr {
            Instr::Store { slot, value } => env.slot_field(slot).set(get(value)),
            Instr::StoreInEvent { event, position, value } => {
                let (value, details) = (get(value), env.slot(event));
                when(len_of(details).gt(position), || member(details, position).set(value));
            }
            Instr::Jump(to) => step.jump(to),
            Instr::JumpUnless { condition, to } => step.jump_if(get(condition).is_zero(), to),
            Instr::Next { list, member, done } => {
                let rest = env.slot(list);
                step.jump_if(len_of(rest).is_zero(), done);
                env.slot_field(member).set(heap().at(rest.index()).get());
                env.slot_field(list).set(make_list(rest.index() + 1, len_of(rest) - 1));
            }
            Instr::Call { routine, copied } => {
                let base = list!(locals).count();
                copy_words(slots_at(base), slots_at(step.base), copied.into());
                self.enter(routine.into(), base, copied.into());
                self.note_ability(routine.into(), crate::interface::ABSENT.into());
                leave(exit::STOPPED);
            }
            Instr::Return(result) => {
                let result = result.map(get);
                list!(frames).len.add(-1);
                result.into_iter().for_each(|result| env.slot_field(0).set(result));
                list!(locals).len.set(step.base + result.is_some());
                leave(exit::RETURNED);
            }

            Instr::Set { property, subject, value, silent } => {
                self.set_tracker(property, get(subject), get(value), silent)
            }
            Instr::Add { property, subject, amount, reason } => {
                self.add_to_tracker(property, get(subject), get(amount), reason)
            }
            Instr::Reset { property, value } => self.reset_tracker(property, value),

            Instr::Move(ref movement) => self.move_cards(movement, step.routine, env),
            Instr::Draw { from, to, count, deal, moved } => self.draw([from, to, count], deal, moved, env),
            Instr::Swap(a, b) => {
                let (a, b) = (get(a), get(b));
                self.swap(self.expect(Tag::Card, a), self.expect(Tag::Card, b));
                self.wrap_up();
            }

            Instr::Ask { menu, may_skip, skipped, by } => {
                let me = self.expect(Tag::Player, env.slot(ME));
                step.jump_if(self.ask(menu, me, [NONE.into(); 2], may_skip).is_zero(), skipped);
                by.into_iter().for_each(|by| self.delegate(me, get(by)));
                // A random player's move is made from here, which saves leaving the routine and finding its place again.
                // Only the flow does that, so that calls cannot nest without bound.
                let is_left_alone = field!(regs.decisions).get().ge(field!(scratch.most_decisions).get());
                leave_if(is_left_alone | !self.program.routines[step.routine].is_flow, exit::STOPPED);
                let outcome = self.answer_at_random(
                    menu.into(),
                    if by.is_some() { field!(regs.waiting).get().lowest_bit() } else { me },
                );
                leave_if(outcome.ne(exit::RETURNED), outcome);
            }
            Instr::AskAll { menu, players, may_skip } => self.ask_all(menu, players, may_skip, env),
            Instr::Poll { menu, by, .. } => {
                leave_if(self.ask(menu, self.expect(Tag::Player, get(by)), [NONE.into(); 2], true), exit::STOPPED);
            }
            Instr::AskReaction { menu, event, ref hidden_zones } => self.ask_reaction(menu, event, hidden_zones, env),
            Instr::Choose { menu, by, look, ask_if_hidden } => self.choose(menu, by, look, ask_if_hidden, step),
            Instr::RunAbility { picks: Some(picks), .. } => self.run_picked_ability(env.slot(picks)),
            Instr::RunAbility { card, slot, picks: None } => self.run_ability(get(card), slot, env),

            Instr::Replace { event, slot } => {
                let details = env.slot(slot);
                if self.program.events[event].moves_cards {
                    self.note_removal(details);
                }
                self.replace(event, details, NONE.into());
                self.wrap_up();
            }
            Instr::Compete { event, chosen, rivals } => {
                self.compete(event, chosen, rivals, env);
                self.wrap_up();
            }
            Instr::Conclude(tracker) => {
                let (details, particulars) = (env.slot(EVENT), env.slot(PARTICULARS));
                when(member(details, EVENT_CANCELLED).get().is_zero(), || match tracker {
                    Some(tracker) => self.conclude_change(tracker, details, particulars),
                    None => self.conclude_move(details, particulars),
                });
                self.touch(dirty::ALL);
                self.wrap_up();
            }
            Instr::Emit { event, details } => self.queue_triggers(event, get(details)),
            Instr::Settle => self.settle(),
            Instr::BeginTurn { logged } => self.begin_turn(env.slot(ME), logged),
            Instr::Advance(places) => {
                env.slot_field(ME).set(self.next_player(env.slot(ME), places).tagged(Tag::Player))
            }
            Instr::Reach(goal) => self.reach_goal(goal),

            Instr::Log(_, ref text) => when(self.needs_text(text.may_fail(self.program)), || execute(&[])),
            Instr::Expire(_) => when(list!(attachments).count(), || execute(&[])),
            Instr::ResumeEnd(slot) => when(env.slot(slot), || execute(&[])),
            Instr::End(_) | Instr::Resolve | Instr::Resolved | Instr::RunTrigger(_) | Instr::Counter(None) => {
                execute(&[])
            }
            Instr::SetVisibility { .. } | Instr::RevealTracker { .. } => execute(&[]),
            Instr::Shuffle(one) | Instr::Flip(one) | Instr::Remove(one) => execute(&[one]),
            Instr::Counter(Some(one)) | Instr::Attach { host: one, .. } => execute(&[one]),
            Instr::Reveal { cards, to, .. } => when(self.needs_texts() | self.is_watched, || execute(&[cards, to])),
            Instr::Copy { card: a, of: b } | Instr::Push { card: a, targets: b, .. } => execute(&[a, b]),
            Instr::Eliminate { players, reason } | Instr::EndGame { winners: players, reason, .. } => {
                let seats = self.scratch(|| self.seats_of(get(players)));
                self.hook(Hook::Execute(step.routine, step.position), &[seats, get(reason)]);
                leave(exit::STOPPED);
            }
            Instr::Create { kinds, to, .. } => hand_over(&[kinds, to]),
            Instr::Script(_) | Instr::Arrange { .. } | Instr::AskPlans { .. } | Instr::FollowPlan { .. } => {
                hand_over(&[])
            }
        }
    }

    fn begin_turn(&self, me: Val, logged: bool) {
        variable(var::TURN).add(1);
        variable(var::ACTIVE).set(me);
        let mut changed = dirty::property(ACTIVE) | dirty::property(TURN);
        for &history in &self.program.histories {
            self.address(self.program.properties[history].storage, NONE.into()).set(EMPTY_LIST);
            changed |= dirty::property(history);
        }
        self.touch(changed);
        when(self.keeps_log() & logged, || _ = self.hook(Hook::LogTurn, &[]));
    }

    /// Whoever was named, else the one this many seats on.
    fn next_player(&self, me: Val, places: i64) -> Val {
        let after = |seat: Val| self.left(seat, places.into());
        if !self.facts.names_next_player {
            return after(self.expect(Tag::Player, me));
        }
        let named = variable(var::NEXT_PLAYER).get();
        variable(var::NEXT_PLAYER).set(NONE);
        let seat = self.expect(Tag::Player, named.eq(NONE).select(me, named));
        crate::wasm::choose(named.eq(NONE) | self.out().bit(seat), || after(seat), || seat)
    }
}

pub fn argument(position: usize) -> crate::wasm::Field {
    crate::wasm::Field { size: 8, ..field!(scratch.arguments) }.at(position)
}
