//! What bots are told: the game's own evaluation, its aims and measures, its resources, and the actions that pass.

use crate::context::{Compiler, Scope};
use crate::declare::all_phases;
use cardwright_engine::search::{Advice, Measure};
use cardwright_format::definition::{self, Role};
use cardwright_ir::expr::Type;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::Instr;
use cardwright_ir::program::{Action, Storage};

impl Compiler<'_> {
    pub fn advise_bots(&mut self) {
        let advice = self.in_scope(Scope::new(self.game_span()), |this| {
            let declared = this.optional(&this.definition.bots.evaluation, &Type::Integer).flatten();
            let evaluation = declared.map(|evaluation| this.expr_id(evaluation));
            let measures =
                this.definition.measures.iter().filter_map(|(id, declared)| this.measure(id, declared)).collect();
            // After a fault the tables below may be incomplete, and the program is never run.
            let is_sound = !this.faults.iter().any(cardwright_format::Fault::is_error);
            if !is_sound {
                return Advice::default();
            }
            let passes = this.program.actions.iter().map(|action| this.only_passes(action)).collect();
            Advice { evaluation, measures, passes, resources: this.resources(), aims: this.aims() }
        });
        self.program.advice = advice;
    }

    fn measure(&mut self, id: &str, declared: &definition::Measure) -> Option<Measure> {
        let when = self.optional(&declared.when, &Type::Bool);
        let [value, by] =
            [&declared.value, &declared.by].map(|given| given.as_ref().map(|given| self.expression(given)));
        let by = by.map(|by| match by? {
            zone if matches!(zone.ty, Type::Zone(_)) => self.coerce(zone, &Type::Card.list()),
            other => Some(other),
        });
        let is_rate = value.iter().flatten().all(|value| value.ty == Type::Bool);
        let value = value.map(|value| self.coerce(value?, if is_rate { &Type::Bool } else { &Type::Integer }));
        let [value, by, when] = [value, by, when?.map(Some)].map(|expr| expr.flatten().map(|expr| self.expr_id(expr)));
        let name = declared.name.clone().unwrap_or_else(|| id.replace('_', " "));
        Some(Measure { id: id.to_owned(), name, value, is_rate, by, when, won: declared.won })
    }

    /// The players' and teams' numbers that have the role `resource`, or that an action's `cost_in` names.
    fn resources(&self) -> Vec<PropertyId> {
        let definition = self.definition;
        let actions = all_phases(&definition.flow.phases).into_iter().flat_map(|phase| &phase.allowed_actions);
        let paying: Vec<_> = actions.filter_map(|action| self.with_template(action).cost_in).collect();
        let trackers = definition.economy.trackers.iter().filter(|tracker| {
            tracker.role == Some(Role::Resource) || tracker.role.is_none() && paying.contains(&tracker.id)
        });
        let trackers = trackers.filter_map(|tracker| self.trackers.get(tracker.id.as_str()).copied());
        trackers.filter(|&tracker| self.is_number_of_a_side(tracker)).collect()
    }

    pub(super) fn is_number_of_a_side(&self, tracker: PropertyId) -> bool {
        let tracker = &self.program.properties[tracker];
        tracker.ty == Type::Integer && matches!(tracker.storage, Storage::Player(_) | Storage::Team(_))
    }

    /// Whether an action is named as a pass, or does nothing but end something.
    fn only_passes(&self, action: &Action) -> bool {
        let is_idle =
            |instr: &Instr| matches!(instr, Instr::Reach(_) | Instr::Log(..) | Instr::End(_) | Instr::Return(_));
        let Some(routine) = action.routine.filter(|_| action.picks.is_empty() && !action.is_choice) else {
            return false;
        };
        matches!(action.name.split('_').next(), Some("pass" | "end"))
            || self.program.routines[routine].code.iter().all(is_idle)
    }
}
