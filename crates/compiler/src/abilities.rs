//! Cards' abilities, and the slots that they fill.

use crate::context::{Compiler, Scope, names};
use crate::picks::Signature;
use cardwright_engine::instr::Instr;
use cardwright_engine::ir::PropertyId;
use cardwright_engine::program::{self, Menu};
use cardwright_format::definition::Ability;
use cardwright_format::{Expression, Fault, Name, OneOrMany};

impl Compiler<'_> {
    /// Notes that something runs an ability slot. It gives the slot's number and its field.
    pub fn use_ability_slot(&mut self, name: &Name, is_optional: bool) -> (usize, PropertyId) {
        let is_held = |slot: &str| self.cards.iter().any(|card| card.card.abilities.contains_key(slot));
        if !is_optional && self.is_authored(name.span) && !is_held(name) && !self.cards.is_empty() {
            let fault = Fault::warning("unknown-ability", name.span, format!("no card has the ability `{name}`"))
                .hint("give it to a card");
            let held = names(self.ability_slots.keys().filter(|slot| is_held(slot)));
            self.report::<()>(fault.suggest(name, held));
        }
        self.note_as(crate::recorder::Kind::Ability, name);
        self.used_ability_slots.entry(name.value.clone()).or_insert(name.span);
        self.ability_slot(name)
    }

    pub fn abilities(&mut self) {
        for kind in 0..self.cards.len() {
            let (card, id) = (self.cards[kind].card, self.cards[kind].id.clone());
            for (name, ability) in &card.abilities {
                if self.budget.is_spent() {
                    return;
                }
                let scope = Scope { has_self: true, on_card: true, kind: Some(kind), ..Scope::new(name.span) };
                let (menu, slot) =
                    (self.in_scope(scope, |this| this.ability(&id, name, ability)), self.ability_slot(name).0);
                self.program.abilities[slot][kind] = Some(menu);
            }
        }
    }

    /// An ability is an action in a menu of its own, for when an effect runs it and its targets must be asked for.
    fn ability(&mut self, card: &Name, slot: &Name, ability: &Ability) -> usize {
        let (routine, (action, targets)) = self.routine(format!("the ability `{slot}` of `{card}`"), 0, |this| {
            let mut signature = Signature::default();
            this.add_picks(&mut signature, &ability.choose);
            this.add_conditions(
                &mut signature,
                ability.when.iter().flat_map(|when: &OneOrMany<Expression>| when.iter()),
            );
            if let Some(goal) = this.goal(format!("ability {slot} of {card}"), slot.span) {
                this.emit(Instr::Reach(goal));
            }
            let (log, targets) =
                (ability.log.as_ref().and_then(|log| this.template(log)), std::mem::take(&mut signature.targets));
            this.effects(&ability.effect);
            (program::Action { log, ..this.finish_signature(signature) }, targets)
        });
        let rechecked = self.rechecked(routine, &targets);
        self.program.actions.push(program::Action {
            name: "choose".into(),
            is_choice: true,
            routine: Some(routine),
            rechecked,
            ..action
        });
        self.menu(Menu { actions: vec![self.program.actions.len() - 1], prompt: None, span: self.here() })
    }
}
