//! Lets the affected player put competing replacements in order, and a controller their triggers.

use crate::context::{Compiler, Scope};
use crate::emit::{choice, is_empty, not};
use crate::picks::Draft;
use cardwright_format::Name;
use cardwright_format::definition::{ReplacementOrder, TriggerOrder};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{EventId, RuleId};
use cardwright_ir::instr::{DUE, EVENT, Instr, PARTICULARS, Template};
use cardwright_ir::value::{Tag, index};

impl Compiler<'_> {
    pub fn order_replacements(&mut self) {
        if self.definition.flow.replacement_order != Some(ReplacementOrder::AffectedPlayer) {
            return;
        }
        for event in self.program.events.keys() {
            if self.program.events[event].replacements.len() > 1 {
                self.label_apart(self.program.events[event].replacements.clone());
                let (routine, _) = self.in_scope(Scope::new(self.game_span()), |this| {
                    this.routine("the choice among replacements".into(), PARTICULARS + 1, |this| {
                        this.competition(event)
                    })
                });
                self.program.events[event].ordering = Some(routine);
            }
        }
    }

    pub fn order_triggers(&mut self) {
        if self.definition.flow.trigger_order != Some(TriggerOrder::Controller) {
            return;
        }
        self.label_apart(self.program.events.iter().flat_map(|event| event.triggers.clone()).collect());
        let ask = |this: &mut Self| {
            let (chosen, due) = (this.slot(), this.local(DUE, Type::Symbol(None).list()));
            let pick = this.finish_pick(Draft { is_secret: Some(true), ..Draft::one("trigger", chosen, due) }, true);
            let prompt = Some(Name::new("Which of your triggers comes first?".into(), this.scope.site));
            this.emit_choice("trigger", pick, Some(this.me()), false, &prompt);
            // Each trigger tells of itself as it runs.
            this.program.actions.last_mut().into_iter().for_each(|action| action.log = Some(Template::default()));
            this.emit(Instr::RunTrigger(chosen));
        };
        let scope = Scope::new(self.game_span());
        let (routine, ()) = self.in_scope(scope, |this| this.routine("the choice among triggers".into(), DUE + 1, ask));
        self.program.trigger_ordering = Some(routine);
    }

    /// Numbers the rules that would go by one name.
    fn label_apart(&mut self, rules: Vec<RuleId>) {
        let mut taken = indexmap::IndexSet::new();
        for rule in rules {
            let plain = self.program.symbols[index(self.program.rules[rule].label)].clone();
            let numbered = (2..).map(|number| format!("{plain}_{number}"));
            let label = [plain.clone()].into_iter().chain(numbered).find(|label| taken.insert(label.clone()));
            self.program.rules[rule].label = self.symbol(&label.unwrap_or_default());
        }
    }

    fn competition(&mut self, event: EventId) -> Option<()> {
        let (chosen, rivals) = (self.slot(), self.slot());
        self.store(chosen, self.none());
        let top = self.label();
        self.emit(Instr::Compete { event, chosen, rivals });
        let (rivals, affected) = (self.local(rivals, Type::Symbol(None).list()), self.affected(event)?);
        self.only_if(Some(not(is_empty(rivals.clone()))), |this| {
            let pick = this.finish_pick(Draft::one("replacement", chosen, rivals), true);
            let prompt = Some(Name::new("Which of these applies first?".into(), this.scope.site));
            this.emit_choice("apply", pick, Some(affected), false, &prompt);
            this.emit(Instr::Jump(top));
        });
        // A named effect or an action goes on in the routine that it is part of.
        let tracker = self.program.properties.position(|property| property.event == Some(event));
        if tracker.is_some() || self.program.move_event == Some(event) {
            self.emit(Instr::Conclude(tracker));
        }
        Some(())
    }

    fn affected(&mut self, event: EventId) -> Option<Expr> {
        let params = self.event_declaration(event).params.iter();
        let names_someone = |(name, ty): &&(String, Type)| {
            ["target", "who"].contains(&name.as_str()) && matches!(ty, Type::Card | Type::Player | Type::Target)
        };
        let subject = params.filter(names_someone).map(|(name, _)| name.clone()).next();
        let mut part = |name: String| self.event_part(EVENT, event, &Name::new(name, self.scope.site));
        let player = part("player".into())?;
        let Some(subject) = subject.and_then(part) else { return Some(player) };
        let is = |tag, value: &Expr| value.clone().then(Op::HasTag(tag), [], Type::Bool);
        let holder = choice(is(Tag::Card, &subject), subject.clone().then(Op::Controller, [], Type::Player), subject);
        Some(choice(is(Tag::Player, &holder), holder, player))
    }
}
