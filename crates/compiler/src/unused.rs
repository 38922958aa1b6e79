//! Checks what nothing uses, and so nothing has checked yet.

use crate::context::{Binding, Compiler, Scope, names};
use cardwright_format::{Fault, Name};

impl Compiler<'_> {
    pub fn check_unused(&mut self) {
        let definition = self.definition;
        for named in &definition.schema.effects {
            if self.is_authored(named.id.span) && !self.used.contains(named.id.as_str()) {
                let scope = Scope { has_self: true, in_reaction: true, ..Scope::new(named.id.span) };
                self.in_scope(scope, |this| {
                    this.routine(String::new(), 0, |this| {
                        for (name, param) in &named.params {
                            let slot = this.slot();
                            let value = this.param_type(name, param).map(|ty| this.local(slot, ty));
                            this.bind(name, value);
                        }
                        named.effect.iter().for_each(|effect| this.effect(effect));
                        named.returns.as_ref().map(|returns| this.expression(returns));
                    })
                });
            }
        }
        for name in names(self.defs.keys()) {
            let (params, body) = (self.defs[&name].params.clone(), self.defs[&name].body);
            if self.is_authored(body.span()) && !self.used.contains(&name) {
                // Its parameters have no types until it is used, so only the rest can be checked.
                let params = params.into_iter().map(|param| (param, Binding::Broken)).collect();
                let scope = Scope { has_self: true, ..Scope::new(body.span()) };
                self.in_scope(scope, |this| this.inline(&name, params, |this| this.expression(body)));
            }
        }
        // A fault elsewhere may be why nothing runs an ability.
        let is_sound = !self.faults.iter().chain(&self.loaded.faults).any(Fault::is_error);
        for slot in definition.content.cards.iter().flat_map(|card| card.abilities.keys()) {
            let fault = Fault::error("unknown-ability", slot.span, format!("nothing ever runs the ability `{slot}`"));
            let suggested = fault.clone().suggest(slot, self.used_ability_slots.keys());
            let is_slip = suggested.hint.as_ref().is_some_and(|hint| hint.starts_with("did you mean"));
            if self.used_ability_slots.contains_key(slot.as_str()) {
                continue;
            }
            if let Some(fault) = self.slip_in_running(slot, &suggested) {
                self.faults.retain(|earlier| (earlier.code, earlier.span) != (fault.code, fault.span));
                self.report::<()>(fault);
            } else if is_sound || is_slip {
                self.report::<()>(if is_slip {
                    suggested
                } else {
                    fault.hint(format!("give an action \"ability\": \"{slot}\", or use `run_ability`"))
                });
            }
        }
    }

    /// If several cards agree on a slot's name and no card has the one that is run, that one is the slip.
    fn slip_in_running(&self, held: &Name, suggested: &Fault) -> Option<Fault> {
        let guess = suggested.hint.as_ref()?.strip_prefix("did you mean `")?.split('`').next()?;
        let span = *self.used_ability_slots.get(guess).filter(|span| self.is_authored(**span))?;
        let holders =
            |slot: &str| self.cards.iter().filter(|card| card.card.abilities.contains_key(slot)).take(2).count();
        let fault = Fault::error("unknown-ability", span, format!("no card has the ability `{guess}`"));
        (holders(held) == 2 && holders(guess) == 0).then(|| fault.suggest(guess, [held]))
    }
}
