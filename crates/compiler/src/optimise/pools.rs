//! Splits the candidates of picks into what is cheap to list and what a random player can test after drawing.

use crate::emit::{and, substitute};
use crate::shortcuts::add;
use cardwright_engine::Program;
use cardwright_engine::instr::{ExprId, ME};
use cardwright_engine::ir::{Comparison, Expr, Op, Temp, Type};
use cardwright_engine::program::{Ownership, Pick, Size, Spots, Storage};
use cardwright_engine::shortcuts::{Bound, Check, Rough, Whose, ZonePool};
use cardwright_engine::value::{Place, Tag};

pub fn split(program: &mut Program) {
    let picks: Vec<Pick> = program.actions.iter().flat_map(|action| action.picks.clone()).collect();
    program.shortcuts.rough_pools.resize_with(program.exprs.len(), || None);
    for pick in picks.iter().filter(|pick| matches!(pick.size, Size::One { .. })) {
        program.shortcuts.rough_pools[pick.candidates] = rough(program, pick.candidates);
    }
    program.shortcuts.zone_pools = (0..program.actions.len()).map(|action| zone_pool(program, action)).collect();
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
fn rough(program: &mut Program, candidates: ExprId) -> Option<Rough> {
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
    let mut pool =
        if !ty.is_cards() && has_no_repeats(program, &pool) { pool } else { pool.then(Op::AnyOrder, [], ty) };
    if let (Op::Concat, [cards, _]) = (pool.op, &mut pool.args[..]) {
        *cards = cards.clone().then(Op::AnyOrder, [], Type::Card.list());
    }
    let test = tests.into_iter().rev().reduce(and);
    Some(Rough { pool: add(program, pool), test: test.map(|test| add(program, test)) })
}

fn has_no_repeats(program: &Program, list: &Expr) -> bool {
    match list.op {
        Op::ConstList(list) => {
            let mut members = program.lists[list].clone();
            members.sort_unstable();
            members.windows(2).all(|pair| pair[0] != pair[1])
        }
        Op::Filter(_) => has_no_repeats(program, &list.args[0]),
        Op::ListOf => list.args.len() == 1,
        Op::Concat if let [cards, others] = &list.args[..] => {
            lists_only(cards, &Type::Card)
                && lists_only(others, &Type::Player)
                && list.args.iter().all(|part| has_no_repeats(program, part))
        }
        op => matches!(op, Op::Cards | Op::Range | Op::Reach(_) | Op::Players | Op::Opponents),
    }
}

/// A part of a list of targets has that type too, whatever it holds.
fn lists_only(list: &Expr, member: &Type) -> bool {
    match list.op {
        Op::Filter(_) => lists_only(&list.args[0], member),
        Op::ListOf => list.args.iter().all(|item| item.ty == *member),
        _ => crate::emit::member_type(list) == *member,
    }
}

/// The shape of an action's first pick, if it takes a card from one zone.
fn zone_pool(program: &mut Program, action: usize) -> Option<ZonePool> {
    let action = Some(&program.actions[action]).filter(|action| action.routine.is_some())?;
    let pick = action.picks.first().filter(|pick| matches!(pick.size, Size::One { optional: false }))?;
    let rough = program.shortcuts.rough_pools[pick.candidates].as_ref()?;
    let mut cards = program.exprs[rough.pool].args.first()?;
    let mut masks = Vec::new();
    while let (Op::Filter(_), [inner, test]) = (cards.op, &cards.args[..]) {
        let Op::InMask(mask) = test.op else { return None };
        masks.push(program.zone_sets + mask);
        cards = inner;
    }
    let zone = cards.args.first().filter(|_| cards.op == Op::Cards)?;
    let (first_instance, whose) = match (zone.op, zone.args.first()) {
        (Op::Const(zone), _) if Tag::Zone.is(zone) && Place::from_value(zone).spot == Place::WHOLE => {
            (Place::from_value(zone).instance.into(), Whose::Fixed)
        }
        (Op::ZoneOf(zone), Some(holder)) if program.zones[zone].ownership == Ownership::Player => {
            let is_duel = (program.players, program.sides) == (2, 2);
            let whose = match holder.op {
                Op::Local(ME) => Whose::Own,
                Op::Opponent if is_duel && holder.args[0].op == Op::Local(ME) => Whose::Opponents,
                _ => return None,
            };
            (program.zones[zone].instances.start, whose)
        }
        _ => return None,
    };
    let zone = program.instances[first_instance].zone;
    let is_piled = matches!(program.zones[zone].spots, Spots::Piles(_));
    // A sample moves hidden cards about with no thought for what else is in their piles.
    if is_piled && !program.is_public(zone) {
        return None;
    }
    let (mut tests, mut checks) = (Vec::new(), Vec::new());
    rough.test.into_iter().for_each(|test| conjuncts(&program.exprs[test], &mut tests));
    tests.retain(|test| check(program, test).map(|check| checks.push(check)).is_none());
    let test = tests.into_iter().reduce(and).map(|test| add(program, test));
    let may_hold_copies = program.zones[zone].spots == Spots::None || program.zones[zone].capacity != Some(1);
    Some(ZonePool { first_instance, whose, masks, may_hold_copies, is_piled, checks, test })
}

/// A test of temp 0 as a check, if it is one.
fn check(program: &Program, test: &Expr) -> Option<Check> {
    let unmodified = |read: &Expr, of: Op| match read.op {
        Op::Read(property) if read.args[0].op == of && program.properties[property].modifiers.is_empty() => {
            Some(program.properties[property].storage)
        }
        _ => None,
    };
    let of_card =
        |read| unmodified(read, Op::Temp(0)).filter(|read| matches!(read, Storage::Field(_) | Storage::Card(_)));
    let bound = |bound: &Expr| match (bound.op, unmodified(bound, Op::Local(ME))) {
        (Op::Const(value), _) => Some(Bound::Const(value)),
        (Op::Local(ME), _) => Some(Bound::Me),
        (_, Some(Storage::Player(offset))) => Some(Bound::OwnVariable(offset)),
        _ => None,
    };
    match (test.op, &test.args[..]) {
        (Op::Compare(comparison), [left, right]) => match of_card(left) {
            Some(read) => Some(Check { read, comparison, bound: bound(right)? }),
            None => Some(Check { read: of_card(right)?, comparison: comparison.mirrored(), bound: bound(left)? }),
        },
        (Op::Not, [test]) => {
            check(program, test).map(|check| Check { comparison: check.comparison.negated(), ..check })
        }
        _ => Some(Check { read: of_card(test)?, comparison: Comparison::Unequal, bound: Bound::Const(0) }),
    }
}
