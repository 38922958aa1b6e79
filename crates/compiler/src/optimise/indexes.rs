//! Finds which kind of card each action, trigger and modifier belongs to, so that play can skip those of absent cards.

use cardwright_ir::Program;
use cardwright_ir::expr::{Comparison, Expr, Op, Type};
use cardwright_ir::hints::RuleIndex;
use cardwright_ir::ids::{ActionId, ExprId, RuleId, ZoneId};
use cardwright_ir::instr::{EVENT, SELF, Slot};
use cardwright_ir::program::{Source, Storage, Table};
use cardwright_ir::value::Tag;

/// With fewer actions or triggers, trying each costs less than looking through the zones.
const FEWEST_IN_AN_INDEX: usize = 3;

/// When a member of a list may be due.
enum Due {
    Always,
    /// While a card of the kind is in one of the zones, none standing for the subject.
    Held(usize, Vec<Option<ZoneId>>),
    /// With the slot of its only subject.
    Attached(RuleId, Option<Slot>),
}

/// Must run while rules still say which kind of card has them, which masks then hide. Adds a mask for each index.
pub fn draw_up(program: &mut Program, masks: &mut Vec<Expr>) {
    let mut indexes = |program: &mut Program, lists: Vec<Vec<Due>>, fewest: usize| -> Vec<Option<RuleIndex>> {
        lists.into_iter().map(|list| index(program, list, fewest, masks)).collect()
    };
    let of_action = |&action: &ActionId| match program.actions[action].picks.first() {
        Some(pick) if pick.slot == SELF => held(program, pick.candidates),
        _ => Due::Always,
    };
    let actions = program.menus.iter().map(|menu| menu.actions.iter().map(of_action).collect()).collect();
    let of_trigger = |&rule: &RuleId| of_rule(program, rule, None);
    let triggers = program.events.iter().map(|event| event.triggers.iter().map(of_trigger).collect()).collect();
    let modifiers = program.properties.iter().map(|property| {
        // A team's modifier is given the team, where the reader may name a player.
        let is_of_team = matches!(property.storage, Storage::Team(_));
        let subject = |rule| only_subject(program, rule).filter(|_| !is_of_team);
        property.modifiers.iter().map(|modifier| of_rule(program, modifier.rule, subject(modifier.rule))).collect()
    });
    let modifiers = modifiers.collect();
    program.hints.action_indexes = indexes(program, actions, FEWEST_IN_AN_INDEX).into();
    program.hints.trigger_indexes = indexes(program, triggers, FEWEST_IN_AN_INDEX).into();
    program.hints.modifier_indexes = indexes(program, modifiers, 1).into();
}

fn held(program: &Program, holders: ExprId) -> Due {
    let mut zones = Vec::new();
    only_kind(&program.exprs[holders], &mut zones).map_or(Due::Always, |kind| Due::Held(kind, zones))
}

fn of_rule(program: &Program, rule: RuleId, only_subject: Option<Slot>) -> Due {
    match program.rules[rule].source {
        Source::Game => Due::Always,
        Source::Attached => Due::Attached(rule, only_subject),
        Source::Cards(holders) => match held(program, holders) {
            Due::Held(kind, _) if only_subject == Some(SELF) => Due::Held(kind, vec![None]),
            due => due,
        },
    }
}

/// The slot of the one thing that a modifier can apply to.
fn only_subject(program: &Program, rule: RuleId) -> Option<Slot> {
    let mut test = &program.exprs[program.rules[rule].condition?];
    while test.op == Op::And {
        test = &test.args[0];
    }
    let [only, Expr { op: Op::Temp(0), .. }] = &test.args[..] else { return None };
    match (test.op, only.op, &only.args[..]) {
        (Op::Compare(Comparison::Equal), Op::Local(slot), _)
        | (Op::Contains, Op::ListOf | Op::AsList, &[Expr { op: Op::Local(slot), .. }]) => Some(slot),
        _ => None,
    }
}

/// The one kind that a list of holders can hold. Adds the zones that they are in, none standing for a moving card.
fn only_kind(holders: &Expr, zones: &mut Vec<Option<ZoneId>>) -> Option<usize> {
    match (holders.op, &holders.args[..]) {
        (Op::Filter(temp), [cards, test])
            if let Op::ActsAs(kind) = test.op
                && test.args[0].op == Op::Temp(temp) =>
        {
            zones.push(match (cards.op, cards.args.first()?) {
                (Op::Cards | Op::Every, Expr { ty: Type::Zone(zone), .. }) => Some((*zone)?),
                (Op::AsList, card) if card.op == Op::Index && card.args[0].op == Op::Local(EVENT) => None,
                _ => return None,
            });
            Some(kind)
        }
        (Op::Filter(_) | Op::AnyOrder, [cards, ..]) => only_kind(cards, zones),
        (Op::Concat, [a, b]) => only_kind(a, zones).filter(|&kind| only_kind(b, zones) == Some(kind)),
        (Op::If, [_, cards, nothing]) if nothing.constant().is_some() => only_kind(cards, zones),
        _ => None,
    }
}

fn index(program: &mut Program, list: Vec<Due>, fewest: usize, masks: &mut Vec<Expr>) -> Option<RuleIndex> {
    if list.iter().filter(|due| !matches!(due, Due::Always)).count() < fewest {
        return None;
    }
    let mut index = RuleIndex::default();
    for (position, due) in (0..).zip(list) {
        match due {
            Due::Attached(rule, slot) if index.attached.get(rule).is_none_or(Option::is_none) => {
                index.attached.resize(index.attached.len().max(rule.index() + 1), None);
                index.attached[rule] = Some((position, slot));
            }
            Due::Always | Due::Attached(..) => index.always.push(position),
            Due::Held(kind, zones) => {
                for zone in zones {
                    let by_kind = if zone.is_some() { &mut index.held } else { &mut index.own };
                    by_kind.resize(program.kinds.len(), Default::default());
                    by_kind[kind].push(position);
                    let instances = zone.into_iter().flat_map(|zone| program.zones[zone].instances.clone());
                    index.instances.extend(instances.map(|instance| instance as u16));
                }
            }
        }
    }
    index.instances.sort_unstable();
    index.instances.dedup();
    if !index.held.is_empty() {
        index.holders = program.zone_sets + masks.len();
        let kinds = index.held.iter().enumerate().filter(|(_, held)| !held.is_empty()).map(|(kind, _)| kind);
        masks.push(is_or_shows_one_of(program, kinds));
    }
    Some(index)
}

/// A test of the card in temp 0. The kinds must be in order.
pub fn is_or_shows_one_of(program: &mut Program, kinds: impl Iterator<Item = usize>) -> Expr {
    let entries = kinds.map(|kind| (Tag::Symbol.of(kind), 1)).collect();
    program.tables.push(Table { name: String::new(), entries, otherwise: Some(0) });
    let leaf = |op, ty| Expr::leaf(op, ty, Default::default());
    let table = leaf(Op::Const(program.tables.len() as i64 - 1), Type::Table(Box::new(Type::Bool)));
    let [kind, face] = [Op::Kind, Op::Face].map(|id| {
        let id = leaf(Op::Temp(0), Type::Card).then(id, [], Type::Symbol(None));
        table.clone().then(Op::Lookup, [id], Type::Bool)
    });
    crate::emit::or(kind, face)
}
