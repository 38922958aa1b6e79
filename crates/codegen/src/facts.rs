//! What a program never does, so that no code is generated for it.

use cardwright_ir::Program;
use cardwright_ir::expr::Type;
use cardwright_ir::ids::{ActionId, MenuId, RoutineId};
use cardwright_ir::instr::{Instr, Slot};
use cardwright_ir::program::{NEXT_PLAYER, Order, Size, Spots, Watched};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Facts {
    pub eliminates: bool,
    pub changes_faces: bool,
    pub attaches: bool,
    pub plans: bool,
    pub delegates: bool,
    pub names_next_player: bool,
    pub has_spots: bool,
    pub has_state_rules: bool,
    pub has_state_rules_of_cards: bool,
    pub has_triggers: bool,
    pub has_ability_texts_that_may_fail: bool,
    /// Whether an instruction can leave work for when it is done: a call, or a shuffle.
    pub defers: bool,
    /// The menus that can be asked for, and those that several players can answer at once.
    pub asked: BTreeSet<MenuId>,
    pub sealed: BTreeSet<MenuId>,
    /// The menus of secret turns.
    pub planned: BTreeSet<MenuId>,
    /// The actions and abilities that can be part of a move.
    pub movable: BTreeSet<ActionId>,
    /// The slots of routines that only ever hold one picked card.
    pub single_picks: BTreeSet<(RoutineId, Slot)>,
}

impl Facts {
    pub fn of(program: &Program) -> Facts {
        let state_rules = &program.watchers[program.state_rules.clone()];
        let mut facts = Facts {
            has_spots: program.zones.iter().any(|zone| zone.spots != Spots::None),
            has_state_rules: !state_rules.is_empty(),
            has_state_rules_of_cards: state_rules.iter().any(|rule| matches!(rule.subjects, Watched::Cards(_))),
            has_triggers: program.events.iter().any(|event| !event.triggers.is_empty()),
            defers: program.zones.iter().any(|zone| zone.order == Order::Random)
                || program.events.iter().any(|event| !event.replacements.is_empty()),
            ..Facts::default()
        };
        let mut asked_slots = BTreeSet::new();
        for instr in program.routines.iter().flat_map(|routine| &routine.code) {
            match *instr {
                Instr::Eliminate { .. } => facts.eliminates = true,
                Instr::Flip(_) | Instr::Copy { .. } => facts.changes_faces = true,
                Instr::Attach { .. } => facts.attaches = true,
                Instr::AskPlans { menu, .. } | Instr::FollowPlan { menu, .. } => {
                    facts.plans = true;
                    facts.planned.insert(menu);
                }
                Instr::Set { property: NEXT_PLAYER, .. } => facts.names_next_player = true,
                Instr::Ask { by: Some(_), .. } => facts.delegates = true,
                Instr::AskAll { menu, .. } => _ = facts.sealed.insert(menu),
                Instr::RunAbility { slot, picks: None, .. } => _ = asked_slots.insert(slot),
                _ => {}
            }
            facts.asked.extend(instr.menu());
        }
        // An ability with no picks is run without being asked for.
        let has_picks = |menu: &&MenuId| !program.actions[program.menus[**menu].actions[0]].picks.is_empty();
        facts.asked.extend(
            asked_slots.into_iter().flat_map(|slot| program.abilities[slot].iter().flatten().filter(has_picks)),
        );
        let menus = facts.asked.iter().chain(program.abilities.iter().flatten().flatten());
        let mut abilities = program.abilities.iter().flatten().flatten().map(|&menu| program.menus[menu].actions[0]);
        facts.has_ability_texts_that_may_fail = abilities.any(|id| program.actions[id].log_may_fail(program));
        facts.movable = menus.flat_map(|&menu| &program.menus[menu].actions).copied().collect();
        for (action, routine) in program.actions.iter().filter_map(|action| Some((action, action.routine?))) {
            let is_written =
                |slot| program.routines[routine].code.iter().any(|it| it.written_slots(program).any(|it| it == slot));
            let singles =
                action.picks.iter().filter(|pick| pick.ty == Type::Card && matches!(pick.size, Size::One { .. }));
            facts.single_picks.extend(singles.filter(|pick| !is_written(pick.slot)).map(|pick| (routine, pick.slot)));
        }
        facts
    }
}
