//! Finding who has a rule. Triggers, replacements and modifiers all apply through this.

use crate::expr::{Env, is_set};
use crate::generator::Generator;
use crate::interface::Hook;
use crate::memory::{
    copy_words, each_member, field, heap, instance_of, len_of, list, make_list, member, members_of, part, stamp_of,
    variable, word_after, zero_words,
};
use crate::wasm::{Field, Label, Val, Var, block, both, for_range, leave_if, stack_words, when};
use cardwright_ir::expr::Op;
use cardwright_ir::ids::{ExprId, RuleId};
use cardwright_ir::instr::{EVENT, EVENT_PLAYER, ME, MOVED_CARD, MOVED_FROM, MOVED_TO, SELF};
use cardwright_ir::program::{Crossing, Source, var};
use cardwright_ir::value::{NONE, Place, Tag};

/// One who has a rule, and for whom its condition holds.
pub struct Holder {
    pub env: Env,
    /// Its age.
    pub stamp: Val,
    /// For an attached rule, the list of its slots.
    captured: Option<Val>,
}

/// A holder on the stack is its card or its slots, its controller, and its age.
const WORDS: usize = 3;

impl<'p> Generator<'p> {
    /// For a modifier, whose subject is temp 0. The holders come in no order.
    pub fn each_holder_of_modifier(&self, id: RuleId, subject: Val, visit: impl FnOnce(&Holder)) {
        let (rule, active) = (&self.program.rules[id], variable(var::ACTIVE).get());
        let env = Env::about(active).with_temp(0, subject);
        match rule.source {
            Source::Game => self.if_it_applies(id, Holder { env, stamp: Val::ZERO, captured: None }, visit),
            Source::Cards(cards) => self.scratch(|| {
                let (cards, test) = (&self.program.exprs[cards], rule.condition.map(|test| &self.program.exprs[test]));
                let holders = match test {
                    Some(test) if is_set(cards) => {
                        self.stream_of_set(self.near_enough(self.set(cards, &env), Op::Local(SELF), test, &env))
                    }
                    _ => self.unordered(cards, &env),
                };
                when(holders.most, || {
                    let varying = [Op::Local(ME), Op::Local(SELF)];
                    let env = test.map_or(env.clone(), |test| env.hoisting(test, &varying));
                    self.each(holders, |card, _| {
                        let controller = self.controller(card.index());
                        let is_own = || {
                            subject.eq(controller)
                                | both(subject.is(Tag::Card), || self.controller(subject.index()).eq(controller))
                        };
                        let env =
                            env.with_slot(ME, controller.eq(NONE).select(active, controller)).with_slot(SELF, card);
                        let holder = Holder { env, stamp: stamp_of(card.index()), captured: None };
                        block(|skip| {
                            when(self.is_silenced(controller), || skip.jump_if(is_own().is_zero()));
                            self.if_it_applies(id, holder, visit);
                        });
                    });
                });
            }),
            Source::Attached => list!(attachments).each(|attached, _| {
                when(part!(attached, Attachment.rule).get().eq(id), || {
                    self.spend(2);
                    let slots = part!(attached, Attachment.slots).get();
                    let env = Env::in_slots(members_of(slots)).with_temp(0, subject);
                    let stamp = part!(attached, Attachment.stamp).get();
                    self.if_it_applies(id, Holder { env, stamp, captured: Some(slots) }, visit);
                });
            }),
        }
    }

    fn if_it_applies(&self, id: RuleId, holder: Holder, visit: impl FnOnce(&Holder)) {
        let rule = &self.program.rules[id];
        block(|skip| {
            rule.condition.into_iter().for_each(|test| self.jump_unless(&self.program.exprs[test], &holder.env, skip));
            rule.goal.into_iter().for_each(|goal| self.reach_goal(goal));
            visit(&holder);
        });
    }

    /// For a trigger or a replacement. `visit` is also given the label that stops.
    pub fn each_holder(&self, id: RuleId, event: Val, visit: impl FnOnce(&Holder, Label)) {
        let (rule, player) = (&self.program.rules[id], member(event, EVENT_PLAYER).get());
        let (env, witnesses) = (Env::about(player).with_slot(EVENT, event), list!(moment.witnesses).count());
        block(|end| {
            let (room, count) = match rule.source {
                Source::Game => {
                    return self
                        .if_it_applies(id, Holder { env, stamp: Val::ZERO, captured: None }, |it| visit(it, end));
                }
                Source::Cards(cards) => {
                    if let Some(&Some(test)) = self.program.hints.event_tests.get(id) {
                        end.jump_if(self.expression(test, &env).is_zero());
                    }
                    let mark = heap().count();
                    let cards = self.expression(cards, &env);
                    // They are copied to the stack before the heap is next used.
                    heap().len.set(mark);
                    end.jump_if((len_of(cards) | witnesses).is_zero());
                    let leaves = matches!(rule.crossing, Some(Crossing::Leaves(_)));
                    let room = self.stack_room((len_of(cards) + witnesses) * WORDS);
                    let args = [room.address(), id.into(), event, leaves.into(), cards];
                    (room, self.shared(("holding cards", []), args, Generator::gather_cards))
                }
                Source::Attached => {
                    let most = list!(attachments).count() + witnesses;
                    end.jump_if(most.is_zero());
                    let room = self.stack_room(most * WORDS);
                    (
                        room,
                        self.shared(("attached holders", []), [room.address(), id.into()], Generator::gather_attached),
                    )
                }
            };
            for_range(0, count, |position, end| {
                let [held, controller, stamp] = [0, 1, 2].map(|word| word_after(room.at(position * WORDS), word).get());
                let holder = match rule.source {
                    Source::Attached => Holder {
                        env: Env::in_slots(members_of(held)).with_slot(EVENT, event),
                        stamp,
                        captured: Some(held),
                    },
                    _ => {
                        let env =
                            env.with_slot(ME, controller.eq(NONE).select(player, controller)).with_slot(SELF, held);
                        Holder { env, stamp, captured: None }
                    }
                };
                self.if_it_applies(id, holder, |holder| visit(holder, end));
            });
        });
        if let Source::Attached = rule.source {
            when(field!(scratch.has_used_up).get(), || _ = self.hook(Hook::DropUsedUp, &[]));
        }
    }

    /// Puts on the stack the witnesses who hear of an event, and then the other cards that have the rule now.
    fn gather_cards(&self, [room, rule, event, leaves, cards]: [Val; 5]) -> Val {
        let (count, visited) = (Var::new(0), Field::word(stack_words(self.width), 0));
        zero_words(visited, self.width.into());
        let add = |card: Val, controller: &dyn Fn() -> Val, stamp: Val| {
            let word = visited.at(self.word_of(card.index()));
            when(word.get().bit(card).is_zero(), || {
                word.set_bits(Val::ONE << card);
                let controller = controller();
                when(self.is_silenced(controller).is_zero(), || add_holder(room, count, [card, controller, stamp]));
            });
        };
        // For a rule about its own card's leaving: that card, and the zones that it goes from and to.
        let crossing = |part: usize| leaves.select(member(event, part).get(), NONE);
        let instance = |zone: Val| zone.eq(NONE).select(Place::NOWHERE.instance, zone & 0xffff);
        let (moved, from, to) = (crossing(MOVED_CARD), instance(crossing(MOVED_FROM)), instance(crossing(MOVED_TO)));
        let acting = field!(regs.batch.is_open).get().select(field!(regs.acting.firing.subject).get(), NONE);
        self.spend((list!(moment.witnesses).count() >> 4) + (len_of(cards) >> 2));
        list!(moment.witnesses).each(|witness, _| {
            when(part!(witness, Witness.rule).get().eq(rule), || {
                let (holder, was_in) = (part!(witness, Witness.holder).get(), part!(witness, Witness.instance).get());
                // What a card's own state rule does after it has left is no more its business than if it were alone.
                let is_its_business = holder.ne(acting) | instance_of(holder.index()).eq(was_in);
                let hears = is_its_business & (leaves.is_zero() | (holder.eq(moved) & was_in.eq(from) & from.ne(to)));
                let controller = || part!(witness, Witness.controller).get();
                when(hears, || add(holder, &controller, part!(witness, Witness.stamp).get()));
            });
        });
        // Once a card has left, only a witness knows what rules it had.
        leave_if(both(leaves, || instance_of(moved.index()).ne(from)), count.get());
        each_member(cards, |card, _| add(card, &|| self.controller(card.index()), stamp_of(card.index())));
        count.get()
    }

    fn gather_attached(&self, [room, rule]: [Val; 2]) -> Val {
        let count = Var::new(0);
        list!(attachments).each(|attached, _| {
            let holder =
                [part!(attached, Attachment.slots).get(), NONE.into(), part!(attached, Attachment.stamp).get()];
            when(part!(attached, Attachment.rule).get().eq(rule), || add_holder(room, count, holder));
        });
        list!(moment.witnesses).each(|witness, _| {
            when(part!(witness, Witness.rule).get().eq(rule), || {
                let stamp = part!(witness, Witness.stamp).get();
                let remains = self.finds(|found| {
                    list!(attachments)
                        .each(|attached, end| found(part!(attached, Attachment.stamp).get().eq(stamp), end));
                });
                let holder = [part!(witness, Witness.holder).get(), NONE.into(), stamp];
                when(remains.is_zero(), || add_holder(room, count, holder));
            });
        });
        self.spend(count.get() * 2);
        count.get()
    }

    /// A list of the slots that a holder's routine begins with.
    pub fn captured_slots(&self, holder: &Holder) -> Val {
        let Some(captured) = holder.captured else {
            self.spend(4);
            return self.new_list(&[ME, SELF, EVENT].map(|slot| holder.env.slot(slot)));
        };
        let len = len_of(captured);
        self.spend(len);
        let start = self.reserve(len);
        copy_words(heap().at(start), members_of(captured), len);
        word_after(heap().at(start), EVENT).set(holder.env.slot(EVENT));
        make_list(start, len)
    }

    /// Ends an attached rule that has just applied, if it lasts for one use.
    pub fn use_up(&self, holder: &Holder) {
        if holder.captured.is_some() {
            self.hook(Hook::UseUp, &[holder.stamp]);
        }
    }

    /// Notes who has a trigger or a replacement now, for when they have left.
    pub fn add_witnesses(&self, id: Val, ids: &[RuleId]) {
        let is_needless = |id: RuleId| {
            matches!(
                (self.program.rules[id].source, self.program.rules[id].crossing),
                (Source::Game, _) | (_, Some(Crossing::Enters))
            )
        };
        let rules = &self.program.rules;
        when(self.lookup_by_id(("rules with witnesses", 0), rules, id, |id| (!is_needless(id)).into()), || {
            self.late_one_of(
                ("witnesses", []),
                id,
                ids.iter().copied().filter(|&id| !is_needless(id)),
                [],
                |this, id, []| match (this.program.rules[id].source, this.program.rules[id].crossing) {
                    (_, Some(Crossing::Leaves(cards))) | (Source::Cards(cards), _) => {
                        this.add_cards_as_witnesses(id, cards)
                    }
                    _ => this.shared(("attached witnesses", []), [id.into()], Generator::add_attached_witnesses),
                },
            );
        });
    }

    /// For every rule, as several state rules begin to act.
    pub fn add_all_witnesses(&self) -> Val {
        for (id, event) in self.program.events.iter_enumerated().filter(|_| self.facts.has_state_rules) {
            let due = self.due(super::Listed::Triggers(id), NONE.into());
            // A rule about its own card's leaving is due only for that card.
            if due.is_indexed() && self.program.move_event == Some(id) {
                for_range(0, list!(cards).count(), |card, _| self.add_own(due, card));
            }
            self.each_due_of(due, &event.triggers, |rule, _| self.add_witnesses(rule, &event.triggers));
            event.replacements.iter().for_each(|&rule| self.add_witnesses(rule.into(), &[rule]));
        }
        Val::ZERO
    }

    fn add_cards_as_witnesses(&self, id: RuleId, cards: ExprId) -> Val {
        self.scratch(|| {
            let cards = self.expression(cards, &Env::about(variable(var::ACTIVE).get()));
            when(len_of(cards), || {
                self.shared(("add witnesses", []), [id.into(), cards], |this, [rule, cards]| {
                    each_member(cards, |holder, _| {
                        let card = holder.index();
                        this.add_witness(
                            rule,
                            [stamp_of(card), holder, this.controller(card), instance_of(card), Val::ZERO],
                        );
                    });
                    this.spend(list!(moment.witnesses).count() >> 6);
                    Val::ZERO
                });
            });
        });
        Val::ZERO
    }

    fn add_attached_witnesses(&self, [rule]: [Val; 1]) -> Val {
        list!(attachments).each(|attached, _| {
            when(
                part!(attached, Attachment.rule).get().eq(rule) & part!(attached, Attachment.host).get().is(Tag::Card),
                || {
                    let stamp = part!(attached, Attachment.stamp).get();
                    let is_known = self.finds(|found| {
                        list!(moment.witnesses)
                            .each(|witness, end| found(part!(witness, Witness.stamp).get().eq(stamp), end));
                    });
                    let (slots, once) =
                        (part!(attached, Attachment.slots).get(), part!(attached, Attachment.once).get());
                    when(is_known.is_zero(), || self.add_witness(rule, [stamp, slots, NONE.into(), Val::ZERO, once]));
                },
            );
        });
        Val::ZERO
    }

    fn add_witness(&self, rule: Val, [stamp, holder, controller, instance, once]: [Val; 5]) {
        let witness = self.push(list!(moment.witnesses));
        part!(witness, Witness.rule).set(rule);
        part!(witness, Witness.stamp).set(stamp);
        part!(witness, Witness.holder).set(holder);
        part!(witness, Witness.controller).set(controller);
        part!(witness, Witness.instance).set(instance);
        part!(witness, Witness.once).set(once);
    }
}

fn add_holder(room: Val, count: Var, holder: [Val; WORDS]) {
    let first = Field::word(room, 0).at(count.get() * WORDS);
    holder.into_iter().enumerate().for_each(|(word, value)| word_after(first, word).set(value));
    count.add(1);
}
