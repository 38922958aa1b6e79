//! Rounds, turns and phases, as the program's main routine.

use crate::actions::Offer;
use crate::context::Compiler;
use crate::declare::all_phases;
use crate::emit::{Hole, and, arithmetic, choice, compare, equal, is_empty, len, not, or};
use cardwright_engine::LogKind;
use cardwright_format::Name;
use cardwright_format::definition::{Check, Cycle, Period, Phase, Repeat, TurnOrder};
use cardwright_ir::explain::Topic;
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Type};
use cardwright_ir::ids::{ActionId, MenuId, PropertyId};
use cardwright_ir::instr::{
    Duration, Instr, ME, Operand, PHASE_SCOPE, ROUND_SCOPE, Scope, TURN_SCOPE, Template, TemplatePart,
};
use cardwright_ir::program::{self, ACTIVE, Menu, NEXT_PLAYER, PHASE, ROUND, Storage, Watched, Watcher};
use cardwright_ir::value::{NONE, Tag, Value};
use indexmap::IndexMap;

/// What the phases need to know of each other.
struct Plan {
    /// By phase id.
    menus: IndexMap<String, MenuId>,
    /// The flags of the phases that happen once a round, by phase id.
    happened: IndexMap<String, PropertyId>,
    order: TurnOrder,
}

impl Plan {
    fn order(&self, phase: &Phase) -> TurnOrder {
        let inherited = if self.order == TurnOrder::Simultaneous && phase.allowed_actions.is_empty() {
            TurnOrder::Clockwise
        } else {
            self.order
        };
        phase.turn_order.map_or(inherited, |order| *order)
    }

    fn repeat(&self, phase: &Phase) -> Repeat {
        let default = if self.order(phase) == TurnOrder::Simultaneous { Repeat::OncePerPlayer } else { Repeat::Once };
        phase.repeat.map_or(default, |repeat| *repeat)
    }

    /// Whether each player takes a whole turn of it in secret.
    fn is_planned(&self, phase: &Phase) -> bool {
        self.order(phase) == TurnOrder::Simultaneous && self.repeat(phase) == Repeat::UntilEndedByPlayer
    }
    fn goes_round(&self, phase: &Phase) -> bool {
        self.order(phase) == TurnOrder::Simultaneous
            || matches!(self.repeat(phase), Repeat::OncePerPlayer | Repeat::UntilHandsEmpty | Repeat::InTurns)
    }
}

fn direction(order: TurnOrder) -> i64 {
    if order == TurnOrder::CounterClockwise { -1 } else { 1 }
}

impl Compiler<'_> {
    pub fn flow(&mut self) {
        let flow = &self.definition.flow;
        let order = flow.turn_order.map_or(TurnOrder::Clockwise, |order| *order);
        let mut plan = Plan { menus: IndexMap::new(), happened: IndexMap::new(), order };
        let phases = all_phases(&flow.phases);
        // Actions come first, since a turn must know every limit that it resets.
        phases.iter().for_each(|phase| self.scoped(|this| this.plan_phase(phase, &mut plan)));
        phases.iter().for_each(|phase| self.scoped(|this| this.triggered_phase(phase, &plan)));
        self.endings();
        if flow.setup.is_empty() && !self.creates {
            let hint = "add `flow.setup`, beginning with { \"do\": \"create\", \"cards\": \"all_cards\", \"to\": … }";
            self.complain("no-setup", self.game_span(), "the game has no setup, so no card ever enters it", hint);
        }
        let sequence = || flow.phases.iter().filter(|phase| phase.trigger.is_none());
        if sequence().next().is_none() {
            self.complain(
                "no-phases",
                self.game_span(),
                "the game has no phases to play",
                "list them in `flow.phases`",
            );
        }
        // With no phase that goes round the table, a cycle of rounds would give only one player any turn.
        let is_round = sequence().any(|phase| {
            plan.goes_round(phase) || phase.one_time_per_round && phases.iter().any(|any| plan.goes_round(any))
        });
        let cycle = flow.cycle.unwrap_or(if is_round { Cycle::Round } else { Cycle::Turn });
        self.program.direction = direction(order);
        self.program.main = self.routine("the flow".into(), 0, |this| this.rounds(cycle, &plan)).0;
        self.program.routines[self.program.main].is_flow = true;
    }

    fn plan_phase(&mut self, phase: &Phase, plan: &mut Plan) {
        self.visit(phase.id.span);
        self.check_phase(phase, plan);
        if phase.one_time_per_round {
            plan.happened.insert(phase.id.value.clone(), self.add_tracker("happened", Type::Bool, Storage::Game, 0));
        }
        let (id, ends_itself) = (self.symbol(&phase.id), plan.repeat(phase) == Repeat::UntilEndedByPlayer);
        let offer = || Offer { whose: format!(" in phase {}", phase.id), ..Offer::default() };
        let mut actions: Vec<ActionId> =
            phase.allowed_actions.iter().map(|action| self.scoped(|this| this.action(action, offer()))).collect();
        let has_priority = plan.repeat(phase) == Repeat::Priority;
        let is_open = !actions.is_empty() || ends_itself || has_priority;
        let offered = self.rule_actions.iter().filter(|(_, phases)| {
            phases.as_ref().map_or(is_open, |phases| phases.contains(&id) && (is_open || phase.phases.is_empty()))
        });
        actions.extend(offered.map(|(action, _)| *action));
        if has_priority {
            actions.push(self.pass_priority(phase));
        }
        let is_planned = plan.is_planned(phase);
        if ends_itself
            && (is_planned || phase.allowed_actions.iter().all(|action| self.with_template(action).ends.is_none()))
        {
            // The engine itself ends a plan.
            let end = |this: &mut Self| (!is_planned).then(|| this.emit(Instr::End(id)));
            let routine = Some(self.routine("the action `end_phase`".into(), 0, end).0);
            let name = phase.name.clone().unwrap_or_else(|| phase.id.replace('_', " "));
            let (description, log) =
                (Some(format!("End the {name} phase")), Some(Template::plain(format!("ends the {name} phase"))));
            let end_phase = self.program.actions.push_and_get_key(program::Action {
                name: "end_phase".into(),
                description,
                log,
                routine,
                ..program::Action::default()
            });
            actions.push(end_phase);
        }
        if !actions.is_empty() {
            plan.menus.insert(phase.id.value.clone(), self.menu(Menu { actions, prompt: None, span: self.here() }));
        }
    }

    fn check_phase(&mut self, phase: &Phase, plan: &Plan) {
        let (repeat, at_once) = (plan.repeat(phase), plan.order(phase) == TurnOrder::Simultaneous);
        let steers = phase.allowed_actions.iter().any(|action| action.again == Some(true) || action.ends.is_some());
        let clashes = [
            (
                phase.automatic.is_some_and(|is| *is) && !phase.allowed_actions.is_empty(),
                "is automatic, but has `allowed_actions`",
                "remove one of the two",
            ),
            (repeat == Repeat::Priority && at_once, "is simultaneous, so nobody has priority", "use another `repeat`"),
            (
                phase.decided_by.is_some() && at_once,
                "is simultaneous, so each player decides alone",
                "remove `decided_by`",
            ),
            (
                phase.resolve_order.is_some() && !plan.is_planned(phase),
                "has `resolve_order`, but no secret turns",
                "give it \"turn_order\": \"simultaneous\" and \"repeat\": \"until_ended_by_player\"",
            ),
            (
                matches!(repeat, Repeat::UntilEndedByPlayer | Repeat::Priority) && !phase.phases.is_empty(),
                "would end before its inner phases",
                "put its actions in an inner phase too",
            ),
            (at_once && steers, "is simultaneous, so its actions cannot have `again` or `ends`", "end it with `until`"),
            (
                repeat == Repeat::Once && phase.until.is_some(),
                "has `until`, but does not repeat",
                "add \"repeat\": \"in_turns\" or \"loop\"",
            ),
            (
                phase.skip.is_some() && !plan.goes_round(phase),
                "has `skip`, but does not go round the table",
                "use `when` instead",
            ),
            (
                phase.card_count.is_some() && phase.trigger.is_none(),
                "has `N`, but no `trigger`",
                "add a trigger, or remove `N`",
            ),
        ];
        for (_, fault, hint) in clashes.into_iter().filter(|clash| clash.0) {
            self.complain("contradiction", phase.id.span, format!("the phase `{}` {fault}", phase.id), hint);
        }
    }

    fn triggered_phase(&mut self, phase: &Phase, plan: &Plan) {
        let Some(trigger) = &phase.trigger else { return };
        self.visit(trigger.span);
        let condition = match (trigger.strip_suffix("_has_N_cards"), &phase.card_count) {
            (Some(zone), Some(count)) => {
                let (zone, count) =
                    (self.zone(&Name::new(zone.to_owned(), trigger.span)), self.typed(count, &Type::Integer));
                zone.zip(count).map(|(zone, count)| compare(Comparison::AtLeast, len(self.own_cards(zone)), count))
            }
            (Some(_), None) => {
                self.error("missing-key", trigger.span, "it is not said how many cards", "add `N` to the phase")
            }
            (None, _) => {
                let origin = crate::check::Origin { string: trigger.span, offset: 0 };
                self.text(trigger, origin).and_then(|condition| self.coerce(condition, &Type::Bool))
            }
        };
        let (routine, ()) = self.routine(format!("the phase `{}`", phase.id), 0, |this| this.phase(phase, plan, true));
        self.program.routines[routine].is_flow = true;
        let Some(condition) = condition else { return };
        let is_personal = condition.any(&|part| part.op == Op::Local(ME));
        let (subjects, latch): (_, fn(usize) -> Storage) =
            if is_personal { (Watched::Players, Storage::Player) } else { (Watched::Game, Storage::Game) };
        let (condition, latch) = (self.expr_id(condition), Some(self.add_tracker("held", Type::Bool, latch, 0)));
        self.program.watchers.push(Watcher { subjects, condition, reads: 0, latch, routine });
    }

    /// Emits a stretch that `end` can leave. `me` is put back, and `closing` runs, however it ends.
    fn scope(&mut self, kind: Value, name: Value, body: impl FnOnce(&mut Self), closing: impl FnOnce(&mut Self)) {
        self.block(|this| {
            // A turn that runs its course gives `me` back by itself.
            let can_be_left = this.ends_early || this.can_eliminate();
            let me = (can_be_left || kind != TURN_SCOPE).then(|| this.hold(this.me()));
            let pending = can_be_left.then(|| this.slot());
            pending.into_iter().for_each(|pending| this.store(pending, this.integer(0)));
            let start = this.builder.routine.code.len();
            this.block(body);
            if let Some(pending) = pending {
                let end = this.label();
                this.builder.routine.scopes.push(Scope { start, end, kind, name, pending });
            }
            me.into_iter().for_each(|me| this.store(ME, me));
            this.settle();
            this.block(closing);
            this.settle();
            pending.into_iter().for_each(|pending| this.emit(Instr::ResumeEnd(pending)));
        });
    }

    fn open(&mut self, event: &str, values: &[Expr]) {
        self.announce(event, values);
        self.settle();
    }

    pub fn expire(&mut self, duration: Duration) {
        if self.has_attachments {
            self.emit(Instr::Expire(duration));
        }
    }

    fn reset_limits(&mut self, period: Period, among: Option<&[ActionId]>) {
        for (action, _, property) in self.limits.clone().into_iter().filter(|limit| limit.1 == period) {
            if among.is_none_or(|among| {
                among.contains(&action)
                    || !self.program.menus.iter().any(|menu| menu.prompt.is_none() && menu.actions.contains(&action))
            }) {
                self.emit(Instr::Reset { property, value: 0 });
            }
        }
    }

    fn rounds(&mut self, cycle: Cycle, plan: &Plan) {
        let flow = &self.definition.flow;
        self.effects(&flow.setup);
        self.settle();
        // Who was due next when the last round ran out, which is who begins unless the flow says.
        let due = self.slot();
        self.store(due, self.none());
        let top = self.label();
        self.stop_at_cap(Period::Round);
        self.set_global(ROUND, arithmetic(Arithmetic::Add, self.global(ROUND), self.integer(1)));
        let seat_zero = self.constant(Tag::Player.of(0), Type::Player);
        let origin = self.typed_or(&flow.first_player, seat_zero.clone()).unwrap_or(seat_zero);
        let origin = self.hold(origin);
        let carried = self.local(due, Type::Player);
        let first = if flow.first_player.is_some() {
            origin.clone()
        } else {
            choice(self.is_none(carried.clone()), origin.clone(), carried)
        };
        let step = direction(plan.order);
        self.store(ME, first);
        self.store(due, self.none());
        let is_out = self.me().then(Op::IsOut, [], Type::Bool);
        self.store(ME, choice(is_out, self.me().then(Op::Left, [self.integer(step)], Type::Player), self.me()));
        self.set_global(ACTIVE, self.me());
        if cycle == Cycle::Round {
            let round = self.expr_id(self.global(ROUND));
            self.emit(Instr::Log(
                LogKind::Round,
                Template(vec![TemplatePart::Text("Round ".into()), TemplatePart::Value(round)]),
            ));
        }
        self.reset_limits(Period::Round, None);
        plan.happened.values().for_each(|&property| self.emit(Instr::Reset { property, value: 0 }));
        let body = |this: &mut Self| {
            this.open("round_start", &[]);
            if cycle == Cycle::Round {
                return this.phases(&flow.phases, plan, false);
            }
            let next_turn = this.label();
            this.with_queued_turns(None, None, |this| this.turn(true, |this| this.phases(&flow.phases, plan, true)));
            let (last, named) = (this.hold(this.me()), this.hold(this.global(NEXT_PLAYER)));
            this.emit(Instr::Advance(step));
            let places_on = |this: &Self, player: Expr| {
                let [a, b] = [player, origin.clone()].map(|player| player.then(Op::SeatNumber, [], Type::Integer));
                let apart = if step > 0 {
                    arithmetic(Arithmetic::Subtract, a, b)
                } else {
                    arithmetic(Arithmetic::Subtract, b, a)
                };
                apart.then(Op::Seat, [], Type::Player).then(Op::SeatNumber, [], this.integer(0).ty)
            };
            let goes_on = or(
                equal(named, last.clone()),
                compare(Comparison::More, places_on(this, this.me()), places_on(this, last)),
            );
            this.only_if(Some(goes_on), |this| this.emit(Instr::Jump(next_turn)));
            this.store(due, this.me());
        };
        self.scope(ROUND_SCOPE, NONE, body, |this| {
            this.open("round_end", &[]);
            this.check_endings(Check::EndOfRound);
            this.regenerate(Period::Round);
            this.expire(Duration::Round);
        });
        self.emit(Instr::Jump(top));
    }

    /// A turn of `me`.
    fn turn(&mut self, logged: bool, body: impl FnOnce(&mut Self)) {
        self.stop_at_cap(Period::Turn);
        self.emit(Instr::BeginTurn { logged });
        self.reset_limits(Period::Turn, None);
        self.expire(Duration::OwnNextTurn);
        let opened = |this: &mut Self| {
            this.gain_per_turn();
            this.open("turn_start", &[]);
            body(this);
        };
        self.scope(TURN_SCOPE, NONE, opened, |this| {
            this.open("turn_end", &[]);
            this.discard_down();
            this.check_endings(Check::EndOfTurn);
            this.regenerate(Period::Turn);
            this.expire(Duration::Turn);
        });
    }

    fn phases(&mut self, phases: &[Phase], plan: &Plan, in_turn: bool) {
        phases
            .iter()
            .filter(|phase| phase.trigger.is_none())
            .for_each(|phase| self.block(|this| this.phase(phase, plan, in_turn)));
    }

    fn phase(&mut self, phase: &Phase, plan: &Plan, in_turn: bool) {
        self.visit(phase.id.span);
        let start = self.position();
        let happened = plan.happened.get(phase.id.as_str()).copied();
        let is_due =
            happened.map(|flag| not(self.global(flag))).into_iter().chain(self.condition(&phase.when)).reduce(and);
        let skip = self.jump_unless(is_due);
        happened.into_iter().for_each(|flag| self.set_global(flag, self.truth(true)));
        let (outer, id) = (self.hold(self.global(PHASE)), self.symbol(&phase.id));
        self.set_global(PHASE, self.constant(id, Type::Symbol(None)));
        self.goal(format!("phase {}", phase.id), phase.id.span)
            .into_iter()
            .for_each(|goal| self.emit(Instr::Reach(goal)));
        if !in_turn {
            self.emit(Instr::Log(
                LogKind::Phase,
                Template::plain(phase.name.clone().unwrap_or_else(|| phase.id.replace('_', " "))),
            ));
        }
        if let Some(&menu) = plan.menus.get(phase.id.as_str()) {
            self.reset_limits(Period::Phase, Some(&self.program.menus[menu].actions.clone()));
        }
        // Inside a turn, a player who was named to go next is still to have the next turn.
        let named = (in_turn && plan.goes_round(phase)).then(|| self.hold(self.global(NEXT_PLAYER)));
        let body = |this: &mut Self| {
            if plan.goes_round(phase) {
                this.set_global(NEXT_PLAYER, this.none());
            }
            this.open("phase_start", &[this.constant(id, Type::Symbol(None))]);
            this.steps(&phase.on_start);
            if let Some(Some(first)) = this.optional(&phase.first, &Type::Player) {
                this.store(ME, first);
            }
            this.repetitions(phase, plan, in_turn);
        };
        self.scope(PHASE_SCOPE, id, body, |this| {
            named.into_iter().for_each(|named| this.set_global(NEXT_PLAYER, named));
            this.steps(&phase.on_end);
            this.open("phase_end", &[this.constant(id, Type::Symbol(None))]);
            for property in phase.tracker_resets.iter().filter_map(|tracker| this.tracker(tracker)).collect::<Vec<_>>()
            {
                this.emit(Instr::Reset { property, value: this.program.properties[property].initial });
            }
            this.expire(Duration::Phase);
            this.set_global(PHASE, outer);
        });
        self.land(skip);
        self.note_section(Topic::Phase, &phase.id, start);
    }

    fn repetitions(&mut self, phase: &Phase, plan: &Plan, in_turn: bool) {
        let (repeat, order) = (plan.repeat(phase), plan.order(phase));
        let hand = (repeat == Repeat::UntilHandsEmpty)
            .then(|| self.zone(&Name::new("hand".into(), self.scope.site)))
            .flatten();
        let has_cards = |this: &Self, zone| not(is_empty(this.own_cards(zone)));
        let takes_part = |this: &mut Self| {
            hand.map(|hand| has_cards(this, hand)).into_iter().chain(this.condition(&phase.skip).map(not)).reduce(and)
        };
        let cards_left = hand.and_then(|hand| match phase.skip.is_some() || self.can_eliminate() {
            true => self.any(self.players(), |this, player| this.with_me(player, takes_part)),
            false => Some(not(is_empty(self.every(hand)))),
        });
        // In turns, the other hands need looking at only when this one is empty.
        let (now, when_skipped) =
            if order == TurnOrder::Simultaneous { (cards_left, None) } else { (None, cards_left) };
        let goes_on = self.condition(&phase.until).map(not).into_iter().chain(now).reduce(and);
        let extras_go_on = goes_on.clone();
        let as_turn = |this: &mut Self, players: Option<Expr>| match players {
            _ if in_turn => this.repetition(phase, plan, true, players),
            Some(_) => this.turn(false, |this| this.repetition(phase, plan, true, players)),
            None => {
                let takes_part = takes_part(this);
                this.with_queued_turns(extras_go_on.clone(), takes_part, |this| {
                    this.turn(!phase.phases.is_empty(), |this| this.repetition(phase, plan, true, None));
                });
            }
        };
        if !plan.goes_round(phase) && !in_turn {
            self.set_global(ACTIVE, self.me());
        } else if plan.goes_round(phase) {
            self.emit(Instr::Advance(0));
        }
        if matches!(repeat, Repeat::UntilEndedByPlayer | Repeat::Priority) && !plan.is_planned(phase) {
            self.steps(&phase.mandatory_actions);
        }
        if repeat == Repeat::Priority {
            let by = self.decider(phase);
            let exits = self.priority(plan.menus[phase.id.as_str()], by, goes_on, direction(order));
            return self.land(exits);
        }
        if repeat == Repeat::OncePerPlayer && order != TurnOrder::Simultaneous {
            let Some(players) = self.round_the_table(self.me(), direction(order)) else { return };
            let exit = self.for_each(players, |this, player| {
                this.store(ME, player);
                let exit = this.jump_unless(goes_on);
                let still_in = not(this.me().then(Op::IsOut, [], Type::Bool));
                let takes_part = [still_in].into_iter().chain(takes_part(this)).reduce(and);
                this.only_if(takes_part, |this| as_turn(this, None));
                exit
            });
            return self.land(exit);
        }
        let top = self.label();
        let mut exits: Vec<Hole> = self.jump_unless(goes_on).into_iter().collect();
        match repeat {
            _ if order == TurnOrder::Simultaneous => {
                let players = self.filter(self.players(), |this, player| {
                    this.with_me(player, |this| takes_part(this).or(Some(this.truth(true))))
                });
                as_turn(self, players);
            }
            Repeat::UntilEndedByPlayer => exits.extend(self.ask(phase, plan)),
            Repeat::UntilHandsEmpty | Repeat::InTurns => {
                let takes_part = takes_part(self);
                let skipped = self.jump_unless(takes_part);
                as_turn(self, None);
                self.emit(Instr::Advance(direction(order)));
                self.emit(Instr::Jump(top));
                self.land(skipped);
                exits.extend(self.jump_unless(when_skipped));
                self.emit(Instr::Advance(direction(order)));
            }
            _ => self.repetition(phase, plan, in_turn, None),
        }
        if !matches!(repeat, Repeat::Once | Repeat::OncePerPlayer) && !plan.is_planned(phase) {
            self.emit(Instr::Jump(top));
        }
        self.land(exits);
    }

    fn can_eliminate(&self) -> bool {
        !self.definition.flow.loss_conditions.is_empty() || self.eliminates
    }

    /// One pass through a phase, for `me` or for several players at once.
    fn repetition(&mut self, phase: &Phase, plan: &Plan, in_turn: bool, at_once: Option<Expr>) {
        self.steps(&phase.mandatory_actions);
        match (at_once, plan.menus.get(phase.id.as_str()), self.again) {
            (_, None, _) => {}
            (Some(players), Some(&menu), _) if plan.is_planned(phase) => {
                self.block(|this| this.secret_turns(menu, players, &phase.resolve_order, direction(plan.order)));
            }
            (Some(players), Some(&menu), _) => {
                let players = self.operand(players);
                self.emit(Instr::AskAll { menu, players, may_skip: phase.skip_if_no_action });
                self.settle();
            }
            (None, Some(_), None) if !phase.skip_if_no_action && !self.can_eliminate() => {
                // Nobody is ever passed over, so the jump has nothing to skip.
                let menu = plan.menus[phase.id.as_str()];
                let by = self.decider(phase);
                self.emit(Instr::Ask { menu, may_skip: false, skipped: self.builder.routine.code.len() + 1, by });
                self.settle();
            }
            (None, Some(_), None) => {
                let skipped = self.ask(phase, plan);
                self.land(skipped);
            }
            (None, Some(&menu), Some(again)) => self.block(|this| {
                let top = this.label();
                this.set_global(again, this.truth(false));
                let by = this.decider(phase);
                let skipped = this.emit_open(Instr::Ask { menu, may_skip: phase.skip_if_no_action, skipped: 0, by });
                // Read before settling, in which a triggered phase may ask for actions of its own.
                let again = this.hold(this.global(again));
                this.settle();
                this.only_if(Some(again), |this| this.emit(Instr::Jump(top)));
                this.land([skipped]);
            }),
        }
        self.phases(&phase.phases, plan, in_turn);
    }

    fn decider(&mut self, phase: &Phase) -> Option<Operand> {
        self.optional(&phase.decided_by, &Type::Player).flatten().map(|player| self.operand(player))
    }
    /// Gives the jump that is taken if the player is not asked.
    fn ask(&mut self, phase: &Phase, plan: &Plan) -> Option<Hole> {
        let menu = *plan.menus.get(phase.id.as_str())?;
        let by = self.decider(phase);
        let skipped = self.emit_open(Instr::Ask { menu, may_skip: phase.skip_if_no_action, skipped: 0, by });
        self.settle();
        Some(skipped)
    }
}
