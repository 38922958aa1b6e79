//! Effects: what all of them share, and the verbs of control.

mod cards;
mod choices;
mod named;
mod polls;
mod trackers;

use crate::context::{Binding, Compiler, names};
use crate::emit::{and, arithmetic, compare};
use cardwright_engine::LogKind;
use cardwright_format::definition::{Effect, Verb};
use cardwright_format::{Expression, Name};
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Type};
use cardwright_ir::instr::{Instr, PHASE_SCOPE, ROUND_SCOPE, TURN_SCOPE};
use cardwright_ir::program::NEXT_PLAYER;
use cardwright_ir::value::Value;

/// The verbs that only steer other effects, so that `effects_enabled` need not list them.
const STEERING: [&str; 10] =
    ["poll", "if", "for_each", "repeat", "let", "choose", "choose_one", "may", "log", "script"];

/// The most instructions that run without counting as a step.
const LONGEST_RUN: usize = 64;
/// Each call in play takes room for all of them, and calls may be nested deep.
const MAX_SLOTS: usize = 200;

impl Compiler<'_> {
    /// Effects whose names end with the list.
    pub fn effects(&mut self, effects: &[Effect]) {
        self.block(|this| effects.iter().for_each(|effect| this.effect(effect)));
    }

    /// Effects with a settle point after each.
    pub fn steps(&mut self, effects: &[Effect]) {
        self.block(|this| {
            for effect in effects {
                this.effect(effect);
                this.settle();
            }
        });
    }

    /// One effect. A name that it sets stays in scope.
    pub fn effect(&mut self, effect: &Effect) {
        let site = self.scope.site;
        self.visit(effect.verb.span);
        self.count_step();
        self.nested(|this| {
            this.check_slots()?;
            match &effect.for_players {
                None => this.guarded(effect),
                Some(players) => this.block(|this| {
                    let players = this.one_or_list(players, Type::Player).unwrap_or(this.me());
                    if let Some((key, _)) = effect.args.get_key_value("as").filter(|_| *effect.verb != "for_each") {
                        let hint = "put this and the effects that use the name in one `for_each`, or in an `if` that has the `for`";
                        this.complain("contradiction", key.span, "with `for`, this name would end before anything could use it", hint);
                    }
                    this.as_player(players, |this| this.guarded(effect));
                }),
            }
            Some(())
        });
        if let Some(name) = effect.for_players.as_ref().and(effect.args.get("as")).and_then(|name| name.as_str())
            && *effect.verb != "for_each"
        {
            self.bind(name, None);
        }
        self.scope.site = site;
    }

    /// The engine counts only jumps and calls, so a long run of effects gets a jump now and then.
    fn count_step(&mut self) {
        let code = &self.builder.routine.code;
        let is_jump = |instr: &Instr| matches!(instr, Instr::Jump(_));
        if code.len() > LONGEST_RUN && !code.iter().rev().take(LONGEST_RUN).any(is_jump) {
            let jump = self.emit_open(Instr::Jump(0));
            self.land([jump]);
        }
    }

    fn check_slots(&mut self) -> Option<()> {
        if self.builder.slots <= MAX_SLOTS {
            return Some(());
        }
        let message = format!("more than {MAX_SLOTS} names and picks are in use at once here");
        self.error("too-complex", self.scope.site, message, "move some of the effects into named effects")
    }

    fn guarded(&mut self, effect: &Effect) {
        let condition = self.condition(&effect.when);
        let (skip, first_name) = (self.jump_unless(condition), self.scope.names.len());
        if self.verb(effect).is_none()
            && let Some(name) = effect.args.get("as").and_then(|name| name.as_str())
        {
            self.bind(name, None);
        }
        // A name that was skipped must still hold something of its type.
        if let Some((_, Binding::Value(Expr { op: Op::Local(slot), ty, .. }))) =
            self.scope.names.get(first_name).cloned()
            && skip.is_some()
        {
            let done = self.emit_open(Instr::Jump(0));
            self.land(skip);
            self.store(slot, self.constant(ty.blank(), ty));
            return self.land([done]);
        }
        self.land(skip);
    }

    /// Names what an effect has put in a slot.
    fn name_slot(&mut self, name: &Name, slot: usize, ty: Type) {
        self.bind(name, Some(self.local(slot, ty)));
    }

    pub fn check_enabled(&mut self, verb: &Name) {
        let Some(enabled) = self.definition.schema.effects_enabled.as_ref().filter(|_| self.scope.on_card) else {
            return;
        };
        let renamed = self.named_effect(verb).map_or(&None, |named| &named.replaces);
        if !crate::declare::lists(enabled, verb, renamed) && (enabled.is_empty() || !STEERING.contains(&verb.as_str()))
        {
            let message = format!("a card uses the effect `{verb}`, which is not enabled");
            self.complain("not-enabled", verb.span, message, "add it to `schema.effects_enabled`");
        }
    }

    pub fn effect_names(&self) -> Vec<String> {
        let named =
            self.definition.schema.effects.iter().map(|named| &named.id).filter(|id| !id.starts_with("script:"));
        [names(named), names(Verb::names())].concat()
    }

    fn verb(&mut self, effect: &Effect) -> Option<()> {
        let named = self.named_effect(&effect.verb);
        if named.is_none() && !Verb::names().contains(&effect.verb.as_str()) {
            return self.unknown(
                "unknown-effect",
                "effect",
                &effect.verb,
                self.effect_names(),
                "declare it in `schema.effects`",
            );
        }
        self.note_verb(&effect.verb);
        self.check_enabled(&effect.verb);
        if let Some(named) = named {
            return self.use_named(named, effect);
        }
        let mut faults = Vec::new();
        let verb = effect.builtin(&mut faults);
        for fault in faults {
            self.report::<()>(fault);
        }
        match verb? {
            Verb::If { condition, then, otherwise } => {
                let condition = self.typed(&condition, &Type::Bool);
                self.branch(condition, |this| this.effects(&then), &otherwise);
            }
            Verb::ForEach { list, name, effect } => {
                let name = name.as_ref().map_or("it", |name| name.as_str());
                let body = |this: &mut Self, member| {
                    this.bind(name, member);
                    this.effects(&effect);
                };
                match self.expression(&list).and_then(|list| self.listed(list)) {
                    Some(list) => self.for_each(list, |this, member| body(this, Some(member))),
                    None => self.block(|this| body(this, None)),
                }
            }
            Verb::Repeat { times, condition, effect } => self.block(|this| this.repeat(&times, &condition, &effect)),
            Verb::Let { name, value } => {
                let value = self.expression(&value)?;
                // A name stands for the cards as they are now, unless it is a zone.
                let (slot, ty) = (self.slot(), value.ty.clone());
                self.store(slot, value);
                self.name_slot(&name, slot, ty);
            }
            Verb::RunAbility { card, ability, paid } => self.block(|this| this.run_ability(&card, &ability, &paid))?,
            Verb::Poll { who, name, options, otherwise, prompt } => {
                self.poll(&who, &name, &options, &otherwise, &prompt)?
            }
            Verb::ExtraTurn { who } => self.queue_turns(&who, true)?,
            Verb::SkipTurn { who } => self.queue_turns(&who, false)?,
            Verb::Counter { card } => {
                if !self.has_stack() {
                    let hint = "give the flow \"interrupt_rules\": \"stack\"";
                    return self.error("not-enabled", effect.verb.span, "the game has no stack", hint);
                }
                let card = self.optional(&card, &Type::Card)?.map(|card| self.operand(card));
                self.emit(Instr::Counter(card));
            }
            Verb::RevealTracker { tracker, who, to } => self.block(|this| this.reveal_tracker(&tracker, &who, &to))?,
            Verb::Attach { rule, to, until, once } => self.block(|this| this.attach(&rule, &to, until, once))?,
            Verb::Cancel {} => self.alter_event(None)?,
            Verb::Change { event } => self.alter_event(Some(&event))?,
            Verb::SetNextPlayer { who } => {
                let who = self.typed(&who, &Type::Player)?;
                self.set_global(NEXT_PLAYER, who);
            }
            Verb::Eliminate { who } => {
                let players = if let Some(who) = &who { self.sides(who)? } else { self.listed(self.me())? };
                let reason = self.word("last_one_in");
                let (players, reason) = (self.operand(players), self.operand(reason));
                self.emit(Instr::Eliminate { players, reason });
            }
            Verb::End { scope, winner } => self.end(&scope, &winner)?,
            Verb::Log { text } => {
                let template = self.template(&text)?;
                self.emit(Instr::Log(LogKind::Effect, template));
            }
            Verb::Script { code, .. } => match code {
                Some(code) => self.script(&code)?,
                // The reader has put a file's text in `code`, or has reported why not.
                None if self.loaded.faults.iter().any(|fault| fault.is_error()) => return None,
                None => {
                    return self.error(
                        "missing-key",
                        effect.verb.span,
                        "the script has no code",
                        "give it `code` or a `file`",
                    );
                }
            },
            verb @ (Verb::Choose { .. } | Verb::ChooseOne { .. } | Verb::May { .. }) => self.choice_verb(verb)?,
            Verb::SetTracker { tracker, to, who } => self.block(|this| this.set_tracker(&tracker, &to, &who))?,
            Verb::IncrementTracker(change) => self.block(|this| this.change_tracker(&change, 1))?,
            Verb::ReduceTracker(change) => self.block(|this| this.change_tracker(&change, -1))?,
            verb => self.card_verb(verb)?,
        }
        Some(())
    }

    fn branch(&mut self, condition: Option<Expr>, then: impl FnOnce(&mut Self), otherwise: &[Effect]) {
        let skip = self.jump_unless(condition);
        then(self);
        let done = (!otherwise.is_empty()).then(|| self.emit_open(Instr::Jump(0)));
        self.land(skip);
        self.effects(otherwise);
        self.land(done);
    }

    fn repeat(&mut self, times: &Option<Expression>, condition: &Option<Expression>, body: &[Effect]) {
        if times.is_none() && condition.is_none() {
            self.complain("missing-key", self.scope.site, "this would repeat for ever", "give it `times` or `while`");
        }
        let left = self.optional(times, &Type::Integer).flatten().map(|times| {
            let slot = self.slot();
            self.store(slot, times);
            (slot, self.local(slot, Type::Integer))
        });
        let top = self.label();
        let has_times = left.clone().map(|(_, left)| compare(Comparison::More, left, self.integer(0)));
        let goes_on = has_times.into_iter().chain(self.condition(condition)).reduce(and);
        self.only_if(goes_on, |this| {
            if let Some((slot, left)) = left {
                this.store(slot, arithmetic(Arithmetic::Subtract, left, this.integer(1)));
            }
            this.effects(body);
            this.emit(Instr::Jump(top));
        });
    }

    /// A list of players or of teams.
    pub fn sides(&mut self, expression: &Expression) -> Option<Expr> {
        let sides = self.expression(expression)?;
        let is_teams = crate::emit::member_type(&sides) == Type::Team;
        self.coerce(sides, &if is_teams { Type::Team } else { Type::Player }.list())
    }

    fn end(&mut self, scope: &Name, winner: &Option<Expression>) -> Option<()> {
        if **scope != "game" {
            if let Some(winner) = winner {
                return self.error(
                    "contradiction",
                    winner.span(),
                    "only the game has a winner",
                    "write \"scope\": \"game\"",
                );
            }
            let scope = self.scope_named(scope)?;
            self.emit(Instr::End(scope));
            return Some(());
        }
        let winners =
            if let Some(winner) = winner { self.sides(winner)? } else { self.list_of(Vec::new(), Type::Player) };
        let winners = self.with_their_sides(winners, winner.as_ref())?;
        let reason = self.word("game_over");
        let (winners, reason) = (self.operand(winners), self.operand(reason));
        self.emit(Instr::EndGame { winners, reason, capped: false });
        Some(())
    }

    pub fn scope_named(&mut self, name: &Name) -> Option<Value> {
        match name.as_str() {
            _ if self.position_in(self.phase_domain, name).is_some() => Some(self.symbol(name)),
            "phase" => Some(PHASE_SCOPE),
            "turn" => Some(TURN_SCOPE),
            "round" => Some(ROUND_SCOPE),
            _ => {
                let phases = crate::declare::all_phases(&self.definition.flow.phases);
                let known = [names(&["phase", "turn", "round"]), names(phases.iter().map(|phase| &phase.id))].concat();
                self.unknown("unknown-scope", "scope or phase", name, known, "name what is to end")
            }
        }
    }
}
