//! Turns the parts of one ability into what a card has: a slot, an action or another rule.

use super::parts::{CARD_KEYS, Parts, items, object};
use super::reading::{Reading, Trouble};
use crate::decode::names_of;
use crate::definition::{AbilityRule, Action, Rule};
use crate::{Name, Node, Span};

const RULE_KINDS: [&str; 4] = ["on", "on_state", "instead_of", "modify"];

impl Reading<'_> {
    /// Adds an ability to the card. Every part must find a place, so that nothing the card says is lost.
    pub fn assemble(&mut self, mut parts: Parts, wording: &str) -> Result<(), Trouble> {
        self.logic.extend(parts.split(|key| CARD_KEYS.contains(&key)), &mut self.sources.1)?;
        let defaults = parts.take("defaults");
        let variants = parts.take("each_of").map(items).unwrap_or_default();
        if variants.is_empty() {
            return self.one(parts, defaults.as_ref(), wording);
        }
        for variant in variants {
            let own = variant.members().ok_or_else(|| Trouble::Text("`each_of` takes objects".to_owned()))?;
            let mut whole = parts.clone();
            self.size_left = self.size_left.checked_sub(size(&whole)).ok_or(Trouble::TooComplex)?;
            whole.extend(Parts(own.clone()), &mut self.sources.1)?;
            self.one(whole, defaults.as_ref(), wording)?;
        }
        Ok(())
    }

    fn one(&mut self, mut parts: Parts, defaults: Option<&Node>, wording: &str) -> Result<(), Trouble> {
        let Some(span) = parts.0.values().next().map(|part| part.span) else { return Ok(()) };
        if !parts.has("ability") {
            for (key, value) in defaults.and_then(Node::members).into_iter().flatten() {
                parts.0.entry(key.clone()).or_insert_with(|| value.clone());
            }
        }
        gather_costs(&mut parts);
        let (key, made) = if let Some(action) = parts.take("action") {
            // The part `prompt` words a `may`, and is not the action's key of that name.
            parts.take("prompt");
            let action = self.action(action, &mut parts, wording)?;
            let mut rule = parts.split(|key| matches!(key, "in" | "phases" | "react_to"));
            rule.set("action", action);
            ("rules", Node::object(rule.0, span))
        } else if let Some(slot) = parts.take("ability") {
            ask_for_costs(&mut parts);
            let ability = Node::object(parts.split(|key| names_of::<AbilityRule>().contains(&key)).0, span);
            let name = slot.to_name().ok_or_else(|| Trouble::Text("`ability` takes a slot's name".to_owned()))?;
            ("abilities", Node::object([(name, ability)].into(), span))
        } else if RULE_KINDS.iter().any(|kind| parts.has(kind)) {
            ask_for_costs(&mut parts);
            let mut rule = parts.split(|key| names_of::<Rule>().contains(&key));
            describe(&mut rule, wording, span);
            ("rules", Node::object(rule.0, span))
        } else {
            let reason = "nothing says when it happens: no pattern gives `ability`, `action`, `on` or `modify`";
            return Err(Trouble::Text(reason.to_owned()));
        };
        // Where no question is asked, its wording is not missed.
        parts.take("prompt");
        if let Some(key) = parts.0.keys().next() {
            return Err(Trouble::Text(format!("such an ability has no place for `{key}`")));
        }
        Ok(self.logic.add(Name::new(key.to_owned(), span), made, &mut self.sources.1)?)
    }

    fn action(&mut self, given: Node, parts: &mut Parts, wording: &str) -> Result<Node, Trouble> {
        let span = given.span;
        let given = if given.members().is_some() { given } else { object(span, [("id", given)]) };
        let mut action = Parts::default();
        action.extend(Parts(given.members().cloned().unwrap_or_default()), &mut self.sources.1)?;
        action.extend(parts.split(|key| names_of::<Action>().contains(&key)), &mut self.sources.1)?;
        // A move must tell a card's actions apart.
        if let Some(id) = action.0.get("id").and_then(Node::to_name) {
            let earlier = self.actions.iter().filter(|other| **other == id.value).count();
            if earlier > 0 {
                action.set("id", Node::text(format!("{id}_{}", earlier + 1), id.span));
            }
            self.actions.push(id.value);
        }
        describe(&mut action, wording, span);
        Ok(Node::object(action.0, span))
    }
}

fn size(parts: &Parts) -> usize {
    parts.0.values().map(|part| part.to_json().to_string().len()).sum()
}

fn describe(parts: &mut Parts, wording: &str, span: Span) {
    if !wording.is_empty() && !parts.has("description") {
        parts.set("description", Node::text(wording, span));
    }
}

/// Makes the symbols of `mana` the first of the `costs`, so that they are paid together.
pub(super) fn gather_costs(parts: &mut Parts) {
    if let Some(mana) = parts.take("mana") {
        let span = mana.span;
        let rest = parts.take("costs").map(items).unwrap_or_default();
        parts.set("costs", Node::array(std::iter::once(object(span, [("mana", mana)])).chain(rest).collect(), span));
    }
}

/// Only an action has costs of its own. Anything else offers its effect to a player who pays them.
pub(super) fn ask_for_costs(parts: &mut Parts) {
    if let Some(costs) = parts.take("costs") {
        let span = costs.span;
        let effect = parts.take("effect").unwrap_or(Node::array(Vec::new(), span));
        let prompt = parts.take("prompt").unwrap_or(Node::text("Pay for the ability of {self}?", span));
        let offer =
            object(span, [("do", Node::text("may", span)), ("prompt", prompt), ("costs", costs), ("effect", effect)]);
        parts.set("effect", Node::array(vec![offer], span));
    }
}
