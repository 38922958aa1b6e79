//! The stack: effects that wait, targets that are checked again, and phases with priority.

use crate::context::Compiler;
use crate::declare::all_phases;
use crate::emit::{Hole, and, arithmetic, choice, compare, concat, is_empty, len, member_type, not, or};
use crate::picks::{Draft, PickText};
use cardwright_engine::LogKind;
use cardwright_format::Spanned;
use cardwright_format::definition::{InterruptRules, Phase, Pick, Repeat};
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Type};
use cardwright_ir::ids::{ActionId, MenuId, RoutineId};
use cardwright_ir::instr::{Instr, ME, Operand, SELF, Slot, Template, TemplatePart};
use cardwright_ir::program::{self, Storage};

/// A pick that is checked again as its effect resolves.
pub struct Target {
    slot: Slot,
    value: Expr,
    candidates: Expr,
}

/// What players are shown of an effect that waits.
pub struct Waiting<'t> {
    pub card: Option<Expr>,
    pub targets: &'t [Target],
    /// Where the picks of the card's ability are.
    pub ability: Option<Slot>,
    /// What the log calls it, after the card's name if there is a card.
    pub words: String,
}

fn has_moved(card: Expr) -> Expr {
    card.then(Op::HasMoved, [], Type::Bool)
}

impl Compiler<'_> {
    pub fn has_stack(&self) -> bool {
        self.definition.flow.interrupt_rules == Some(InterruptRules::Stack)
    }

    /// Whether something says that it uses the stack, which the game must then have.
    pub fn uses_stack(&mut self, flag: Option<Spanned<bool>>) -> bool {
        let Some(flag) = flag.filter(|flag| **flag) else { return false };
        let phases = all_phases(&self.definition.flow.phases);
        if !self.has_stack() {
            self.complain(
                "not-enabled",
                flag.span,
                "the game has no stack",
                "give the flow \"interrupt_rules\": \"stack\"",
            );
        } else if !phases.iter().any(|phase| phase.repeat.as_deref() == Some(&Repeat::Priority)) {
            self.complain(
                "missing-key",
                flag.span,
                "nothing on the stack would ever resolve",
                "give a phase \"repeat\": \"priority\"",
            );
        }
        true
    }

    pub fn target(&self, draft: &Draft) -> Target {
        Target { slot: draft.slot, value: self.picked_value(draft), candidates: draft.candidates.clone() }
    }

    fn log_about(&mut self, waiting: &Waiting<'_>, what: &str, targets: Option<Expr>) {
        let card = waiting.card.clone().map(|card| TemplatePart::Value(self.expr_id(card)));
        let targets = targets.map(|targets| TemplatePart::Value(self.expr_id(targets)));
        let words = TemplatePart::Text(format!("{} {what}", waiting.words));
        self.emit(Instr::Log(LogKind::Effect, Template(card.into_iter().chain([words]).chain(targets).collect())));
    }

    /// Puts `resolution` on the stack. It has the names that are set now.
    pub fn push_on_stack(&mut self, waiting: &Waiting<'_>, resolution: impl FnOnce(&mut Self)) {
        let (captured, name) = (self.builder.slots, self.builder.routine.name.clone());
        let (routine, ()) = self.routine(name, captured, resolution);
        let targets = self.list_of(waiting.targets.iter().map(|target| target.value.clone()).collect(), Type::Target);
        let (card, targets) = (self.operand(waiting.card.clone().unwrap_or(self.none())), self.operand(targets));
        self.emit(Instr::Push { routine, captured, card, targets, ability: waiting.ability });
    }

    /// Drops the targets that are gone, and runs `effect` unless all are.
    pub fn resolve(&mut self, waiting: &Waiting<'_>, effect: impl FnOnce(&mut Self)) {
        self.log_about(waiting, "resolves", None);
        self.if_any_target_is_left(waiting.targets, effect);
    }

    fn if_any_target_is_left(&mut self, targets: &[Target], effect: impl FnOnce(&mut Self)) {
        let has_any = |this: &Self| {
            let is_set = |value: Expr| not(if value.ty.is_list() { is_empty(value) } else { this.is_none(value) });
            targets.iter().map(|target| is_set(target.value.clone())).reduce(or)
        };
        let Some(had_any) = has_any(self).map(|had_any| self.hold(had_any)) else { return effect(self) };
        // A later pick's candidates may read an earlier one, so all are tested before any is dropped.
        let left: Vec<Option<Expr>> =
            targets.iter().map(|target| self.still_targeted(target).map(|left| self.hold(left))).collect();
        targets
            .iter()
            .zip(left)
            .filter_map(|(target, left)| Some((target.slot, left?)))
            .for_each(|(slot, left)| self.store(slot, left));
        let fizzles = self.jump_unless(has_any(self).map(|has_any| or(has_any, not(had_any))));
        effect(self);
        let done = self.emit_open(Instr::Jump(0));
        self.land(fizzles);
        self.emit(Instr::Log(LogKind::Effect, Template::plain("Its targets are gone, so nothing happens".into())));
        self.land([done]);
    }

    fn still_targeted(&mut self, target: &Target) -> Option<Expr> {
        let holds = |one: Expr| {
            and(not(has_moved(one.clone())), target.candidates.clone().then(Op::Contains, [one], Type::Bool))
        };
        match &target.value.ty {
            Type::List(_) => self.filter(target.value.clone(), |_, one| Some(holds(one))),
            // A number or a truth is a choice, and has no `none` to become.
            ty if ty.blank() == 0 => None,
            _ => Some(choice(holds(target.value.clone()), target.value.clone(), self.none())),
        }
    }

    /// The routine that runs an ability from the stack, given the one that runs it at once.
    pub fn rechecked(&mut self, routine: RoutineId, targets: &[Target]) -> Option<RoutineId> {
        let copied = targets.iter().map(|target| target.slot + 1).max().filter(|_| self.has_stack())?;
        let name = self.program.routines[routine].name.clone();
        let call = |this: &mut Self| this.emit(Instr::Call { routine, copied });
        Some(self.routine(name, copied, |this| this.if_any_target_is_left(targets, call)).0)
    }

    /// A trigger's picks, and then its effect, now or from the stack.
    pub fn targeted_trigger(
        &mut self,
        picks: &[Spanned<Pick>],
        waits: bool,
        name: &str,
        effect: impl FnOnce(&mut Self),
    ) {
        let (mut targets, mut dropped) = (Vec::new(), Vec::new());
        for pick in picks {
            let draft = self.draft_pick(&PickText::from(&pick.value), Some(self.me()));
            self.bind(&pick.name, draft.as_ref().map(|draft| self.picked_value(draft)));
            let Some(draft) = draft else { continue };
            let has_enough = compare(Comparison::AtLeast, len(draft.candidates.clone()), self.least_of(&draft));
            dropped.extend(self.jump_unless(Some(has_enough)));
            targets.push(self.target(&draft));
            let prompt = if self.scope.has_self { "Choose the target of {self}" } else { "Choose the target" };
            let prompt = Some(cardwright_format::Name::new(prompt.into(), self.scope.site));
            let pick = self.finish_pick(draft, true);
            self.emit_choice("choose", pick, Some(self.me()), false, &prompt);
        }
        if waits {
            let card = self.scope.has_self.then(|| self.local(SELF, Type::Card));
            let words = if card.is_some() { "'s ability".into() } else { format!("The {}", name.replace('`', "")) };
            let waiting = Waiting { card, targets: &targets, ability: None, words };
            let shown = targets
                .iter()
                .filter(|target| matches!(member_type(&target.value), Type::Card | Type::Player | Type::Target));
            let shown: Vec<Expr> = shown.map(|target| target.value.clone()).collect();
            let shown = shown.into_iter().filter_map(|value| self.listed(value)).reduce(concat);
            self.log_about(
                &waiting,
                if shown.is_some() { "goes on the stack, aimed at " } else { "goes on the stack" },
                shown,
            );
            self.push_on_stack(&waiting, |this| this.resolve(&waiting, effect));
        } else {
            effect(self);
        }
        self.land(dropped);
    }

    /// Runs `resolution` and sends the card on, unless it has been taken from where it waited.
    pub fn resolve_card(&mut self, card: Expr, to: Expr, resolution: impl FnOnce(&mut Self)) {
        let is_there = not(has_moved(card.clone()));
        self.only_if(Some(is_there.clone()), |this| {
            this.block(resolution);
            this.only_if(Some(is_there), |this| this.emit_move(card, to, None, None, true));
        });
    }

    /// The action by which a player gives up priority. It leaves no line in the log, which it would drown.
    pub fn pass_priority(&mut self, phase: &Phase) -> ActionId {
        if !self.has_stack() {
            let message = format!("the phase `{}` has priority, but the game has no stack", phase.id);
            self.complain("not-enabled", phase.id.span, message, "give the flow \"interrupt_rules\": \"stack\"");
        }
        if let Some(own) = phase.allowed_actions.iter().find(|action| *action.id == "pass") {
            self.complain(
                "duplicate-id",
                own.id.span,
                "a phase with priority already has `pass`",
                "remove or rename this action",
            );
        }
        let passed = self.passed.unwrap_or_else(|| self.add_tracker("passed", Type::Bool, Storage::Game, 0));
        self.passed = Some(passed);
        let (routine, ()) =
            self.routine("passing priority".into(), 0, |this| this.set_global(passed, this.truth(true)));
        self.program.actions.push_and_get_key(program::Action {
            name: "pass".into(),
            description: Some("Do nothing now".into()),
            log: Some(Template::default()),
            routine: Some(routine),
            ..program::Action::default()
        })
    }

    /// Passes priority round, beginning with `me`. Gives the jumps that leave the phase.
    pub fn priority(&mut self, menu: MenuId, by: Option<Operand>, goes_on: Option<Expr>, direction: i64) -> Vec<Hole> {
        let Some(passed) = self.passed else { return Vec::new() };
        let (first, passes) = (self.hold(self.me()), self.slot());
        let afresh = self.label();
        self.store(ME, first);
        let after_action = self.label();
        self.store(passes, self.integer(0));

        let ask = self.label();
        let mut exits: Vec<Hole> = self.jump_unless(goes_on).into_iter().collect();
        self.set_global(passed, self.truth(false));
        let is_out = self.emit_open(Instr::Ask { menu, may_skip: false, skipped: 0, by });
        self.only_if(Some(not(self.global(passed))), |this| {
            this.settle();
            this.emit(Instr::Jump(after_action));
        });
        let count = self.local(passes, Type::Integer);
        self.store(passes, arithmetic(Arithmetic::Add, count.clone(), self.integer(1)));
        self.land([is_out]);
        self.only_if(Some(compare(Comparison::Less, count, len(self.players()))), |this| {
            this.store(ME, this.me().then(Op::Left, [this.integer(direction)], Type::Player));
            this.emit(Instr::Jump(ask));
        });

        let size = Expr::leaf(Op::StackSize, Type::Integer, self.here());
        exits.extend(self.jump_unless(Some(compare(Comparison::More, size, self.integer(0)))));
        self.emit(Instr::Resolve);
        self.emit(Instr::Resolved);
        self.settle();
        self.emit(Instr::Jump(afresh));
        exits
    }
}
