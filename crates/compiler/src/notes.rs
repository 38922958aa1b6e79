//! Keeps the author's names beside the instructions, for `explain`.

use crate::context::{Binding, Compiler};
use crate::rules::Holder;
use cardwright_format::definition::Rule;
use cardwright_ir::explain::{self, Notes, Section, Topic, Variable};
use cardwright_ir::expr::{Expr, Op};
use cardwright_ir::ids::{PropertyId, RoutineId};

impl Compiler<'_> {
    /// The position of the next instruction.
    pub fn position(&self) -> usize {
        self.builder.routine.code.len()
    }

    /// The notes that an inner routine begins with, if it is given this one's first slots.
    pub fn inherited_notes(&self, slots: usize) -> Notes {
        let current = |slot| self.builder.notes.variables.iter().rfind(|variable| variable.slot == slot);
        let variables = (0..slots).filter_map(current).map(|variable| Variable { start: 0, ..variable.clone() });
        Notes { variables: variables.collect(), sections: Vec::new() }
    }

    /// A slot keeps the first name that it is given.
    pub fn note_name(&mut self, name: &str, binding: &Binding) {
        if let Binding::Value(Expr { op: Op::Local(slot), .. }) = binding
            && let Some(variable) = self.builder.notes.variables.iter_mut().rfind(|variable| variable.slot == *slot)
        {
            variable.name.get_or_insert_with(|| name.to_owned());
        }
    }

    /// Names the instructions from `start` to here.
    pub fn note_section(&mut self, topic: Topic, id: &str, start: usize) {
        let code = start..self.position();
        if !code.is_empty() {
            self.builder.notes.sections.push(Section { topic, id: id.to_owned(), code });
        }
    }

    /// Says that the routines from `first` on are those of this rule.
    pub fn note_rule(&mut self, rule: &Rule, holder: Holder<'_>, first: RoutineId) {
        let (holder, id) = match holder {
            Holder::Zone(zone) => (explain::Holder::Zone, self.program.zones[zone].id.as_str()),
            Holder::Type(id) => (explain::Holder::Type, id.as_str()),
            Holder::Behaviour(id) => (explain::Holder::Behaviour, id.as_str()),
            Holder::Card(kind) => (explain::Holder::Card, self.cards[kind].id.as_str()),
            Holder::Game | Holder::Effect(..) => (explain::Holder::Game, rule.id.as_ref().map_or("", |id| id.as_str())),
        };
        self.program.outline.rules.push((holder, id.to_owned(), first..self.program.routines.next_key()));
    }

    pub fn note_events_and_abilities(&mut self) {
        let name = |key: &str| match key.trim_start().parse().map(PropertyId::new) {
            Ok(tracker) if key.starts_with(' ') => format!("change of {}", self.program.properties[tracker].id),
            _ => key.trim_start().to_owned(),
        };
        let events = self.events.iter().map(|(key, it)| (name(key), it.params.iter().map(|it| it.0.clone()).collect()));
        self.program.outline.events = events.collect();
        self.program.outline.ability_flags = self.ability_slots.clone().into_iter().collect();
    }
}
