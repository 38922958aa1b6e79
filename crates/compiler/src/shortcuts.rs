//! Finds the shapes of zone, menu and field that the engine has a shortcut for.

use cardwright_engine::Program;
use cardwright_engine::instr::{ExprId, Instr, ME, Operand};
use cardwright_engine::ir::{Expr, Op, PropertyId, Type, ZoneId};
use cardwright_engine::program::{Layer, Menu, Order, Ownership, Pick, Size, Source, Spots, Storage, Zone, dirty};
use cardwright_engine::shortcuts::{Direct, PlainZone, Tabled};
use cardwright_engine::value::{NONE, Place, Tag, Value};

const MOST_TABLED_VALUES: usize = 1_024;
const MOST_TABLED_MASKS: usize = 48;

/// While fields are still read as the designer wrote them, which masks then hide.
pub fn before_rewriting(program: &mut Program) {
    program.shortcuts.tabled_fields = (0..program.properties.len()).map(|field| tabled(program, field)).collect();
}

/// Gives each tabled field of few values a mask for each value in each row, so that following suit needs no loop.
pub fn mask_tabled_fields(program: &mut Program, masks: &mut Vec<Expr>) {
    let mut fields = std::mem::take(&mut program.shortcuts.tabled_fields);
    for (field, table) in fields.iter_mut().enumerate() {
        let (Some(table), Type::Symbol(Some(domain))) = (table, &program.properties[field].ty) else { continue };
        let symbols = program.domains[*domain].values.iter().map(|&symbol| Tag::Symbol.of(symbol));
        let values: Vec<Value> = symbols.chain([NONE]).collect();
        if masks.len() + values.len() * table.values.len() > MOST_TABLED_MASKS {
            continue;
        }
        table.masks = Some((masks.len(), *domain));
        for row in &table.values {
            for &value in &values {
                let kinds = (0..row.len()).filter(|&kind| row[kind] == value);
                masks.push(crate::optimise::is_or_shows_one_of(program, kinds));
            }
        }
    }
    program.shortcuts.tabled_fields = fields;
}

pub fn after_rewriting(program: &mut Program) {
    program.shortcuts.plain_zones = (0..program.instances.len()).map(|number| plain_zone(program, number)).collect();
    program.shortcuts.direct_menus = program.menus.clone().iter().map(|menu| direct(program, menu)).collect();
    program.shortcuts.own_zone_tests = program.exprs.iter().map(|test| own_zone_test(program, test)).collect();
}

fn own_zone_test(program: &Program, test: &Expr) -> Option<usize> {
    let zone = [Op::Not, Op::IsEmpty, Op::Cards]
        .iter()
        .try_fold(test, |expr, op| expr.args.first().filter(|_| expr.op == *op))?;
    let Op::ZoneOf(id) = zone.op else { return None };
    let is_own = zone.args[0].op == Op::Local(ME) && program.zones[id].ownership == Ownership::Player;
    is_own.then_some(program.zones[id].instances.start)
}

pub fn add(program: &mut Program, expr: Expr) -> ExprId {
    program.exprs.push(expr);
    program.exprs.len() - 1
}

fn plain_zone(program: &Program, number: usize) -> Option<PlainZone> {
    let instance = &program.instances[number];
    let zone = &program.zones[instance.zone];
    let moves_are_replaced = program.move_event.is_some_and(|event| !program.events[event].replacements.is_empty());
    let is_heeded = zone.announces || moves_are_replaced || !program.stale_trackers.is_empty();
    let is_plain = takes_anything(zone) && !is_heeded && !zone.keeps_owner && zone.order != Order::Random;
    is_plain.then(|| PlainZone {
        instance: number,
        ranks: if let Order::Sorted(ranks) = &zone.order { Some(ranks.clone()) } else { None },
        in_kind_order: zone.in_kind_order,
        fills_from_top: zone.order != Order::Queue,
        owner: if Tag::Player.is(instance.holder) { instance.holder } else { NONE },
        dirty: dirty::zone(instance.zone),
        fleeting: program.fleeting_card_vars.iter().fold(0, |all, offset| all | 1 << (offset % 64)),
    })
}

pub fn takes_anything(zone: &Zone) -> bool {
    zone.accepts.is_none() && zone.capacity.is_none() && zone.phases.is_none() && zone.spots == Spots::None
}

/// An expression about temp 0 as it would be for a card of this kind, with this value in the tracker.
fn specialise(program: &Program, expr: &Expr, kind: Value, tracker: (PropertyId, Value)) -> Option<Expr> {
    let constant = |value| Some(Expr::leaf(Op::Const(value), expr.ty.clone(), expr.span));
    let is_of_subject = expr.args.first().is_some_and(|card| card.op == Op::Temp(0));
    match expr.op {
        Op::Read(property) if !program.properties[property].modifiers.is_empty() => None,
        Op::Read(property) if property == tracker.0 => constant(tracker.1),
        Op::Read(field) if is_of_subject && matches!(program.properties[field].storage, Storage::Field(_)) => {
            Some(constant(kind)?.then(Op::Printed(field), [], expr.ty.clone()))
        }
        Op::Kind if is_of_subject => constant(kind),
        op if op == Op::Temp(0) || !crate::optimise::is_stateless(op) => None,
        op => {
            let args = expr.args.iter().map(|arg| specialise(program, arg, kind, tracker)).collect::<Option<_>>()?;
            Some(Expr::new(op, args, expr.ty.clone(), expr.span))
        }
    }
}

fn first_game_symbol(program: &Program, expr: &Expr) -> Option<(PropertyId, usize, usize)> {
    match expr.op {
        Op::Read(id)
            if let (Storage::Game(offset), Type::Symbol(Some(domain))) =
                (program.properties[id].storage, &program.properties[id].ty) =>
        {
            Some((id, offset, *domain))
        }
        _ => expr.args.iter().find_map(|arg| first_game_symbol(program, arg)),
    }
}

fn tabled(program: &Program, field: PropertyId) -> Option<Tabled> {
    let property = &program.properties[field];
    let Storage::Field(column) = property.storage else { return None };
    let mut settings = Vec::new();
    for modifier in &property.modifiers {
        let rule = &program.rules[modifier.rule];
        let (Source::Game, [(Layer::Set, value)], false) =
            (rule.source, &modifier.steps[..], property.ty == Type::Bool)
        else {
            return None;
        };
        settings.push((&program.exprs[rule.condition?], &program.exprs[*value]));
    }
    let (tracker, variable, domain) = first_game_symbol(program, settings.first()?.0)?;
    let symbols = &program.domains[domain].values;
    if (symbols.len() + 1) * program.kinds.len() > MOST_TABLED_VALUES {
        return None;
    }
    let value_for = |symbol: Value, kind: usize| {
        let evaluate =
            |expr| program.evaluate_constant(&specialise(program, expr, Tag::Symbol.of(kind), (tracker, symbol))?).ok();
        let set =
            |earlier, &(condition, value)| if evaluate(condition)? == 0 { Some(earlier) } else { evaluate(value) };
        settings.iter().try_fold(program.fields[column][kind], set)
    };
    let row = |symbol| (0..program.kinds.len()).map(|kind| value_for(symbol, kind)).collect();
    let values = symbols.iter().map(|&symbol| Tag::Symbol.of(symbol)).chain([NONE]).map(row).collect::<Option<_>>()?;
    Some(Tabled { variable, domain, values, masks: None })
}

fn direct(program: &mut Program, menu: &Menu) -> Option<Direct> {
    let [action] = menu.actions[..] else { return None };
    let action = &program.actions[action];
    let [pick @ Pick { ty: Type::Card, size: Size::One { optional: false }, .. }] = &action.picks[..] else {
        return None;
    };
    let ([Instr::Reach(_), Instr::Move(movement), Instr::Return(None)] | [Instr::Move(movement), Instr::Return(None)]) =
        program.routines[action.routine?].code[..]
    else {
        return None;
    };
    let reads_only_me = |expr: &Expr| !expr.any(&|part| matches!(part.op, Op::Local(slot) if slot != ME));
    let to = match movement.to {
        Operand::Const(zone) if Tag::Zone.is(zone) => program.instances[Place::from_value(zone).instance as usize].zone,
        Operand::Expr(to)
            if let Op::ZoneOf(zone) = program.exprs[to].op
                && reads_only_me(&program.exprs[to]) =>
        {
            zone
        }
        _ => return None,
    };
    let whole = &program.exprs[pick.candidates];
    let mut from = whole;
    while let Op::AnyOrder | Op::Filter(_) | Op::Prefer(_) = from.op {
        from = &from.args[0];
    }
    let (Op::Cards, Some(&Type::Zone(Some(from)))) = (from.op, from.args.first().map(|zone| &zone.ty)) else {
        return None;
    };
    let is_plain = |zone: ZoneId| program.shortcuts.plain_zones[program.zones[zone].instances.start].is_some();
    // The direct way works out no log text, so none may be able to fail.
    let cannot_fail = |expr: ExprId| program.exprs[expr].args.is_empty();
    let only_moves = action.conditions.is_empty()
        && action.log.iter().flat_map(|log| log.values()).all(cannot_fail)
        && pick.conditions.is_empty()
        && action.ability.is_none()
        && movement.cards == Operand::Local(pick.slot)
        && !movement.to_each;
    if !(only_moves && reads_only_me(whole) && from != to && is_plain(from) && is_plain(to)) {
        return None;
    }
    let bits = Expr { op: Op::Bits, ty: Type::Integer, ..whole.clone() };
    Some(Direct { candidates: add(program, bits), to: movement.to, end: movement.end })
}
