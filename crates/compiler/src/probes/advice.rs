//! What bots are told: the game's own evaluation, and what its resources, cards and actions seem to be for.

use crate::context::{Compiler, Scope};
use crate::declare::all_phases;
use cardwright_engine::instr::Instr;
use cardwright_engine::ir::{PropertyId, Type};
use cardwright_engine::program::{Action, Ownership, Spots, Storage, Zone};
use cardwright_engine::search::{Advice, Worth};
use cardwright_format::definition::Role;

/// Costs are scaled to this mean, so that the weights below suit any game.
const MEAN_COST: f64 = 3.0;
/// The points for as much of a resource as pays for 1 of scaled cost.
const RESOURCE: f64 = 0.25;
const IN_HAND: Worth = Worth { each: 0.2, per_cost: 0.2 };
const IN_PLAY: Worth = Worth { each: 1.5, per_cost: 1.5 };
/// Where a player's cards come round again, owning one is what counts, and a free one dilutes the rest. One
/// that costs a quarter of the mean must still be worth buying, or reports would call every cheap card dead.
const IN_CYCLE: Worth = Worth { each: -0.4, per_cost: 0.7 };
const IN_CYCLE_AND_HAND: Worth = Worth { each: -0.2, ..IN_CYCLE };
const IN_CYCLE_AND_PLAY: Worth = Worth { each: -0.1, per_cost: 0.9 };
/// Words in the ids of public zones whose cards are spent or waiting, for zones that have no `type`.
const OUT_OF_PLAY: [&str; 10] =
    ["discard", "grave", "trash", "scrap", "exile", "banish", "removed", "stack", "market", "supply"];

impl Compiler<'_> {
    pub fn advise_bots(&mut self) {
        let advice = self.in_scope(Scope::new(self.game_span()), |this| {
            let declared = this.optional(&this.definition.bots.evaluation, &Type::Integer).flatten();
            let evaluation = declared.map(|evaluation| this.expr_id(evaluation));
            // After a fault the tables below may be incomplete, and the program is never run.
            let is_sound = !this.faults.iter().any(cardwright_format::Fault::is_error);
            if is_sound { Advice { evaluation, ..this.derived_advice() } } else { Advice::default() }
        });
        self.program.advice = advice;
    }

    fn derived_advice(&mut self) -> Advice {
        let printed = match self.program.properties[self.cost_field].storage {
            Storage::Field(column) => &self.program.fields[column][..],
            _ => &[],
        };
        let priced = || printed.iter().filter(|&&cost| cost > 0).map(|&cost| cost as f64);
        let has_costs = priced().count() > 0;
        let scale = if has_costs { MEAN_COST * priced().count() as f64 / priced().sum::<f64>() } else { 1.0 };
        let costs = printed.iter().map(|&cost| if has_costs { cost.max(0) as f64 * scale } else { 1.0 }).collect();
        let cards_have_worth = !printed.is_empty() && (has_costs || self.roles.contains_key("life"));
        let zones = self.program.zones.iter().enumerate().filter(|_| cards_have_worth);
        Advice {
            evaluation: None,
            worth: zones.map(|(id, zone)| self.worth_in(zone, self.program.is_public(id))).collect(),
            costs,
            resources: self.resources(),
            resource_weight: RESOURCE * scale,
            passes: self.program.actions.iter().map(|action| self.only_passes(action)).collect(),
            aims: self.aims(),
        }
    }

    fn worth_in(&self, zone: &Zone, is_public: bool) -> Worth {
        let is_own = |zone: &Zone| zone.ownership != Ownership::Shared;
        let is_refilled = |zone: &&Zone| is_own(zone) && zone.reshuffle_from.is_some();
        let cycle: Vec<&Zone> = self.program.zones.iter().filter(is_refilled).collect();
        let refills = |deck: &&Zone| deck.reshuffle_from.is_some_and(|from| self.program.zones[from].id == zone.id);
        let is_hand = is_own(zone) && !is_public && self.program.instances[zone.instances.start].viewers != 0;
        let is_in_play = match zone.display.as_deref() {
            _ if zone.id == "hand" => false,
            _ if matches!(zone.spots, Spots::Grid(..)) => true,
            Some("battlefield" | "area") => true,
            None | Some("custom") => {
                is_public && !cycle.iter().any(refills) && !OUT_OF_PLAY.iter().any(|word| zone.id.contains(word))
            }
            Some(_) => false,
        };
        match (cycle.is_empty(), is_in_play, is_hand || zone.id == "hand") {
            (true, true, _) => IN_PLAY,
            (true, _, true) => IN_HAND,
            (false, true, _) => IN_CYCLE_AND_PLAY,
            (false, _, true) => IN_CYCLE_AND_HAND,
            (false, ..) if is_own(zone) => IN_CYCLE,
            _ => Worth::default(),
        }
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
