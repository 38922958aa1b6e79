//! Cards' abilities, and the slots that they fill.

use crate::context::{Compiler, Scope, names};
use crate::emit::{and, equal};
use crate::picks::Signature;
use cardwright_format::definition::{Ability, Effect};
use cardwright_format::{Expression, Fault, Name, OneOrMany};
use cardwright_ir::expr::{Expr, Type};
use cardwright_ir::ids::{MenuId, PropertyId};
use cardwright_ir::instr::Instr;
use cardwright_ir::program::{self, Menu, Storage};

fn speaks_of_paid(effect: &Effect) -> bool {
    let conditions = effect.when.iter().chain(&effect.for_players).map(|it| &it.0);
    conditions.chain(effect.args.values()).any(|node| node.to_json().to_string().contains("paid"))
}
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

    /// A test that also needs a card not to have lost its abilities.
    pub fn while_it_has_abilities(&self, card: Expr, test: Expr) -> Expr {
        self.program.has_abilities.map(|tracker| self.read(tracker, card)).into_iter().fold(test, and)
    }

    /// Hands what was paid to the ability that is about to run, if any ability reads it.
    pub fn tell_ability_what_was_paid(&mut self, paid: Expr) {
        if let Some(&tracker) = self.bookkeeping.get("paid") {
            self.set_global(tracker, paid);
        }
    }

    /// The effect `run_ability`. A slot's own name comes before an expression.
    pub fn run_ability(&mut self, card: &Expression, ability: &Name, paid: &Option<Expression>) -> Option<()> {
        let is_worked_out = !self.ability_slots.contains_key(ability.as_str())
            && (self.is_name(ability) || ability.contains(['.', '[', '(', '{', '\'']));
        let slot = (!is_worked_out).then(|| self.use_ability_slot(ability, false).0);
        let (card, paid) = (self.typed(card, &Type::Card), self.typed_or(paid, self.integer(0)));
        let card = self.operand(card?);
        self.tell_ability_what_was_paid(paid?);
        if let Some(slot) = slot {
            self.emit(Instr::RunAbility { card, slot, picks: None });
            return Some(());
        }
        let named = self.text(ability, crate::check::Origin { string: ability.span, offset: 0 })?;
        let named = self.coerce(named, &Type::Symbol(None))?;
        let may_name = |slot: &&String| match named.ty {
            Type::Symbol(Some(domain)) => self.position_in(domain, slot).is_some(),
            _ => true,
        };
        let slots = names(self.ability_slots.keys().filter(may_name));
        let named = self.hold(named);
        for name in slots {
            let (slot, word) =
                (self.use_ability_slot(&Name::new(name.clone(), ability.span), true).0, self.word(&name));
            self.only_if(Some(equal(named.clone(), word)), |this| {
                this.emit(Instr::RunAbility { card, slot, picks: None })
            });
        }
        Some(())
    }
    pub fn abilities(&mut self) {
        let abilities = self.cards.iter().flat_map(|card| card.card.abilities.values());
        if self.mentioned.contains("paid") && abilities.flat_map(|it| it.effect.iter()).any(speaks_of_paid) {
            self.bookkeeping("paid", Type::Integer, Storage::Game);
        }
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
    fn ability(&mut self, card: &Name, slot: &Name, ability: &Ability) -> MenuId {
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
            if let Some(&tracker) = this.bookkeeping.get("paid")
                && !this.is_name("paid")
                && ability.effect.iter().any(speaks_of_paid)
            {
                let paid = this.hold(this.global(tracker));
                this.bind("paid", Some(paid));
            }
            this.effects(&ability.effect);
            (program::Action { log, ..this.finish_signature(signature) }, targets)
        });
        let rechecked = self.rechecked(routine, &targets);
        let action = self.program.actions.push_and_get_key(program::Action {
            name: "choose".into(),
            is_choice: true,
            routine: Some(routine),
            rechecked,
            ..action
        });
        self.menu(Menu { actions: vec![action], prompt: None, span: self.here() })
    }
}
