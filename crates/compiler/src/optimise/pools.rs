//! Splits the candidates of picks into what is cheap to list and what a random player can test after drawing.

use super::add;
use crate::emit::{and, substitute};
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Temp, Type};
use cardwright_ir::hints::{DeferredFilter, ZonePool};
use cardwright_ir::ids::{ActionId, ExprId};
use cardwright_ir::instr::ME;
use cardwright_ir::program::{Ownership, Pick, Size, Spots, Storage};
use cardwright_ir::value::{Place, Tag};

pub fn split(program: &mut Program) {
    let picks: Vec<Pick> = program.actions.iter().flat_map(|action| action.picks.clone()).collect();
    program.hints.deferred_filters.resize_with(program.exprs.len(), || None);
    for pick in picks.iter().filter(|pick| matches!(pick.size, Size::One { .. })) {
        program.hints.deferred_filters[pick.candidates] = rough(program, pick.candidates);
    }
    program.hints.zone_pools = program.actions.keys().map(|action| zone_pool(program, action)).collect();
}

/// Whether a test gives the same answer for identical copies: it looks at the card, and never at which one it is.
fn is_blind_to_copies(test: &Expr, card: Temp) -> bool {
    use Op::*;
    let looks_at_it = matches!(
        test.op,
        Read(_)
            | Kind
            | ActsAs(_)
            | Face
            | Controller
            | CardZone
            | CardCell
            | CardSlot
            | InMask(_)
            | InMaskOf(..)
            | HasTag(_)
            | At
            | Accepts
            | Accessible
            | Let(0)
    );
    // Leaving out one copy or another leaves the same cards.
    let is_left_out = |position: usize, list: &Expr| {
        let lists_it = |list: &Expr| list.op == AsList && list.args[0].op == Temp(card);
        matches!((test.op, position), (Without, 1) | (Payment(_), 0)) && lists_it(list)
    };
    let is_blind = |(position, arg): (usize, &Expr)| {
        if arg.op == Temp(card) { looks_at_it } else { is_left_out(position, arg) || is_blind_to_copies(arg, card) }
    };
    test.op != Temp(card) && test.args.iter().enumerate().all(is_blind)
}

fn is_mask(test: &Expr) -> bool {
    match test.op {
        Op::InMask(_) | Op::InMaskOf(..) => matches!(test.args[0].op, Op::Temp(_)),
        op => op == Op::Or && test.args.iter().all(is_mask),
    }
}

pub fn conjuncts(test: &Expr, parts: &mut Vec<Expr>) {
    if test.op == Op::And { test.args.iter().for_each(|part| conjuncts(part, parts)) } else { parts.push(test.clone()) }
}

/// Takes the outer filters off a pick's candidates, but for masks, which cost next to nothing.
fn rough(program: &mut Program, candidates: ExprId) -> Option<DeferredFilter> {
    let whole = &program.exprs[candidates];
    let mut pool = whole.args.first().filter(|_| whole.op == Op::AnyOrder)?;
    let holds_cards = matches!(crate::emit::member_type(whole), Type::Card | Type::Target);
    let (mut masks, mut tests) = (Vec::new(), Vec::new());
    while let Op::Filter(temp) = pool.op
        && (!holds_cards || is_blind_to_copies(&pool.args[1], temp))
    {
        let mut parts = Vec::new();
        conjuncts(&pool.args[1], &mut parts);
        for mut part in parts.into_iter().rev() {
            if is_mask(&part) {
                masks.push((temp, part));
            } else {
                substitute(&mut part, Op::Temp(temp), Op::Temp(0));
                tests.push(part);
            }
        }
        pool = &pool.args[0];
    }
    let ty = whole.ty.clone();
    let pool =
        masks.into_iter().fold(pool.clone(), |pool, (temp, mask)| pool.then(Op::Filter(temp), [mask], ty.clone()));
    let mut pool = if !ty.is_cards() && pool.has_no_repeats(program) { pool } else { pool.then(Op::AnyOrder, [], ty) };
    if let (Op::Concat, [cards, _]) = (pool.op, &mut pool.args[..]) {
        *cards = cards.clone().then(Op::AnyOrder, [], Type::Card.list());
    }
    let test = tests.into_iter().rev().reduce(and);
    Some(DeferredFilter { pool: add(program, pool), test: test.map(|test| add(program, test)) })
}

/// The shape of an action's first pick, if it takes a card from one zone.
fn zone_pool(program: &mut Program, action: ActionId) -> Option<ZonePool> {
    let action = Some(&program.actions[action]).filter(|action| action.routine.is_some())?;
    let pick = action.picks.first().filter(|pick| matches!(pick.size, Size::One { optional: false }))?;
    let rough = program.hints.deferred_filters[pick.candidates].as_ref()?;
    let all = program.exprs[rough.pool].args.first()?.clone();
    let mut cards = &all;
    while let (Op::Filter(_), [inner, Expr { op: Op::InMask(_), .. }]) = (cards.op, &cards.args[..]) {
        cards = inner;
    }
    let place = cards.args.first().filter(|_| cards.op == Op::Cards)?.clone();
    let zone = match (place.op, place.args.first()) {
        (Op::Const(zone), _) if Tag::Zone.is(zone) && Place::from_value(zone).spot == Place::WHOLE => {
            program.instances[usize::from(Place::from_value(zone).instance)].zone
        }
        (Op::ZoneOf(zone), Some(holder)) if program.zones[zone].ownership == Ownership::Player => {
            let is_duel = (program.players, program.sides) == (2, 2);
            let player = if is_duel && holder.op == Op::Opponent { &holder.args[0] } else { holder };
            Some(zone).filter(|_| player.op == Op::Local(ME))?
        }
        _ => return None,
    };
    let is_piled = matches!(program.zones[zone].spots, Spots::Piles(_));
    // A sample moves hidden cards about with no thought for what else is in their piles.
    if is_piled && !program.is_public(zone) {
        return None;
    }
    let mut tests = Vec::new();
    rough.test.into_iter().for_each(|test| conjuncts(&program.exprs[test], &mut tests));
    let (checks, tests): (Vec<Expr>, Vec<Expr>) = tests.into_iter().partition(|test| is_check(program, test));
    let [check, test] = [checks, tests].map(|parts| parts.into_iter().reduce(and).map(|test| add(program, test)));
    let may_hold_copies = program.zones[zone].spots == Spots::None || program.zones[zone].capacity != Some(1);
    Some(ZonePool { zone: add(program, place), cards: add(program, all), may_hold_copies, is_piled, check, test })
}

/// Whether a test only compares what is stored for the card in temp 0 with a number or with what `me` has.
fn is_check(program: &Program, test: &Expr) -> bool {
    let unmodified = |read: &Expr, of: Op| match read.op {
        Op::Read(property) if read.args[0].op == of && program.properties[property].modifiers.is_empty() => {
            Some(program.properties[property].storage)
        }
        _ => None,
    };
    let is_of_card = |read| matches!(unmodified(read, Op::Temp(0)), Some(Storage::Field(_) | Storage::Card(_)));
    let is_bound = |bound: &Expr| {
        matches!(bound.op, Op::Const(_) | Op::Local(ME))
            || matches!(unmodified(bound, Op::Local(ME)), Some(Storage::Player(_)))
    };
    match (test.op, &test.args[..]) {
        (Op::Compare(_), [left, right]) => is_of_card(left) && is_bound(right) || is_of_card(right) && is_bound(left),
        (Op::Not, [test]) => is_check(program, test),
        _ => is_of_card(test),
    }
}
