//! Rewrites expressions so that they cost less.

mod connectives;
mod gates;
mod idle;
mod indexes;
mod pools;
mod reads;
mod rules;
mod set_outlooks;
mod tables;
mod targets;

pub use indexes::is_or_shows_one_of;
pub use reads::derive_reads;

use crate::emit::{not, substitute};
use cardwright_engine::{Program, evaluate_constant};
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Temp, Type};
use cardwright_ir::ids::ExprId;
use cardwright_ir::instr::{Instr, ME, Operand};
use cardwright_ir::program::Storage;
use cardwright_ir::value::{NONE, Place, Tag};

/// Every mask takes room in every state, and time whenever a card is created.
const MAX_MASKS: usize = 200;
const MAX_MASKED_VALUES: usize = 16;

pub fn optimise(program: &mut Program) {
    set_outlooks::derive(program);
    tables::work_out(program);
    let mut masks = Vec::new();
    indexes::draw_up(program, &mut masks);
    tables::add_masks(program, &mut masks);
    let mut exprs = std::mem::take(&mut program.exprs);
    exprs.iter_mut().for_each(targets::split);
    let mut instrs = program.routines.iter().flat_map(|routine| &routine.code);
    if !instrs.any(|instr| matches!(instr, Instr::Eliminate { .. })) {
        exprs.iter_mut().for_each(keep_everyone_in);
    }
    exprs.iter_mut().for_each(|expr| rewrite(program, expr, &mut masks));
    program.masks = masks.into_iter().map(|mask| exprs.push_and_get_key(mask)).collect();
    program.exprs = exprs;
    for instr in program.routines.iter_mut().flat_map(|routine| &mut routine.code) {
        if let Instr::Set { property, silent, .. } = instr {
            let property = &program.properties[*property];
            *silent |=
                !property.logged && property.event.is_none() && (property.min, property.max) == (i64::MIN, i64::MAX);
        }
        let operand = match instr {
            Instr::Store { value, .. } | Instr::Set { value, .. } | Instr::Add { amount: value, .. } => value,
            Instr::JumpUnless { condition, .. } => condition,
            _ => continue,
        };
        if let Operand::Expr(expr) = *operand
            && let Some(value) = program.exprs[expr].constant()
        {
            *operand = Operand::Const(value);
        }
    }
    rules::speed_up(program);
    gates::derive(program);
    pools::split(program);
    crate::peephole::drop_idle_scopes(program);
    idle::drop_instructions(program);
}

/// In a game that eliminates nobody, a round of the table leaves no seat out.
fn keep_everyone_in(expr: &mut Expr) {
    expr.args.iter_mut().for_each(keep_everyone_in);
    if let (Op::Filter(temp), [seats, test]) = (expr.op, &expr.args[..])
        && matches!(seats.op, Op::Map(_))
        && seats.args[1].op == Op::Seat
        && test.op == Op::Not
        && test.args[0].op == Op::IsOut
        && test.args[0].args[0].op == Op::Temp(temp)
    {
        *expr = expr.args.swap_remove(0);
    }
}

fn rewrite(program: &Program, expr: &mut Expr, masks: &mut Vec<Expr>) {
    test_only_the_member(expr);
    expr.args.iter_mut().for_each(|arg| rewrite(program, arg, masks));
    // Whose zone it is makes no difference to `every`.
    if let (Op::Every, [zone]) = (expr.op, &mut expr.args[..])
        && let Op::ZoneOf(id) = zone.op
        && zone.args[0].op == Op::Local(ME)
    {
        *zone =
            Expr::leaf(Op::Const(Place::whole(program.zones[id].instances.start).value()), zone.ty.clone(), zone.span);
    }
    simplify(program, expr);
    let kept = match (expr.op, expr.args.first().and_then(Expr::constant), expr.args.get(1).and_then(Expr::constant)) {
        (Op::If, Some(condition), _) => Some(if condition != 0 { 1 } else { 2 }),
        (Op::And, Some(0), _) | (Op::Or, Some(1), _) | (Op::And, _, Some(1)) | (Op::Or, _, Some(0)) => Some(0),
        (Op::And | Op::Or, Some(_), _) => Some(1),
        (Op::Filter(_), _, Some(1)) | (Op::Prefer(_), _, Some(_)) => Some(0),
        _ => None,
    };
    if let Some(kept) = kept {
        *expr = Expr { ty: expr.ty.clone(), ..expr.args.swap_remove(kept) };
        return;
    }
    let is_fixed = |arg: &Expr| matches!(arg.op, Op::Const(_) | Op::ConstList(_));
    let is_zone = matches!(expr.op, Op::ZoneOf(_) | Op::At);
    if !expr.args.is_empty()
        && !expr.ty.is_list()
        && (expr.op.is_stateless() || is_zone)
        && expr.args.iter().all(is_fixed)
    {
        // One that fails is left to fail in play, if play ever gets there.
        if let Ok(value) = evaluate_constant(program, expr) {
            *expr = Expr::leaf(Op::Const(value), expr.ty.clone(), expr.span);
        }
    } else if let Op::Filter(temp) | Op::Prefer(temp) | Op::Any(temp) = expr.op
        && expr.args[0].ty.is_cards()
    {
        use_masks(program, &mut expr.args[1], temp, masks);
    }
}

/// `card in list.filter(test)` becomes `card in list && test(card)`. An aura asks this for each pair of cards.
fn test_only_the_member(expr: &mut Expr) {
    let (Op::Contains, [list, member]) = (expr.op, &mut expr.args[..]) else { return };
    let Op::Filter(temp) = list.op else { return };
    // The test's own lambdas take higher temps, so they cannot hide a lower one.
    let is_named = matches!(member.op, Op::Local(_)) || matches!(member.op, Op::Temp(outer) if outer <= temp);
    if is_named && list.ty == Type::Card.list() && member.ty == Type::Card {
        let mut test = list.args.swap_remove(1);
        substitute(&mut test, Op::Temp(temp), member.op);
        *list = list.args.swap_remove(0);
        *expr = Expr::new(Op::And, vec![expr.clone(), test], Type::Bool, expr.span);
    }
}

/// Asks the same with less work.
fn simplify(program: &Program, expr: &mut Expr) {
    let span = expr.span;
    match (expr.op, &mut expr.args[..]) {
        (Op::IsEmpty, [list]) if let Op::Filter(temp) = list.op => {
            *expr = not(Expr::new(Op::Any(temp), std::mem::take(&mut list.args), Type::Bool, span));
        }
        (Op::Compare(_), [difference, zero])
            if difference.op == Op::Arithmetic(Arithmetic::Subtract) && zero.constant() == Some(0) =>
        {
            expr.args = std::mem::take(&mut difference.args);
        }
        // These take a card for its cell.
        (Op::Distance | Op::CellX | Op::CellY, cells) => {
            cells.iter_mut().filter(|cell| cell.op == Op::CardCell).for_each(|cell| *cell = cell.args.swap_remove(0));
        }
        // An ending names the player whom it is about, and few read that.
        (Op::Let(temp), [Expr { op: Op::First, ty: Type::Player, .. }, body]) if !body.reads_temp(temp) => {
            *expr = Expr { ty: expr.ty.clone(), ..expr.args.swap_remove(1) };
        }
        (Op::Not, [inner]) if inner.op == Op::Not => *expr = inner.args.swap_remove(0),
        (Op::Accepts, [zone, card]) if matches!(card.op, Op::Temp(_)) && never_refuses(program, zone) => {
            *expr = Expr::leaf(Op::Const(1), Type::Bool, span);
        }
        _ => {}
    }
}

fn add(program: &mut Program, expr: Expr) -> ExprId {
    program.exprs.push_and_get_key(expr)
}

fn never_refuses(program: &Program, zone: &Expr) -> bool {
    match zone.op {
        Op::If => zone.args[1..].iter().all(|zone| never_refuses(program, zone)),
        Op::ZoneOf(id) => zone.args[0].op == Op::Local(ME) && program.zones[id].takes_anything(),
        _ => false,
    }
}

/// Whether this is a field of the card in a temp that nothing modifies.
fn is_printed(program: &Program, expr: &Expr, card: Temp) -> bool {
    let is_fixed = match expr.op {
        Op::Read(field) => {
            matches!(program.properties[field].storage, Storage::Field(_))
                && program.properties[field].modifiers.is_empty()
        }
        op => matches!(op, Op::Kind | Op::ActsAs(_)),
    };
    is_fixed && expr.args[0].op == Op::Temp(card)
}

/// Whether it depends only on what is printed on the card, and cannot fail.
fn depends_only_on_print(program: &Program, expr: &Expr, card: Temp) -> bool {
    let cannot_fail = matches!(
        expr.op,
        Op::Const(_)
            | Op::Not
            | Op::And
            | Op::Or
            | Op::If
            | Op::Compare(_)
            | Op::Position(_)
            | Op::ListOf
            | Op::Contains
            | Op::Arithmetic(Arithmetic::BitAnd)
    );
    is_printed(program, expr, card)
        || cannot_fail && expr.args.iter().all(|arg| depends_only_on_print(program, arg, card))
}

fn use_masks(program: &Program, test: &mut Expr, card: Temp, masks: &mut Vec<Expr>) {
    if !test.reads_temp(card) || masks.len() >= MAX_MASKS {
        return;
    }
    let (span, subject) = (test.span, Expr::leaf(Op::Temp(card), Type::Card, test.span));
    let about_temp_zero = |expr: &Expr| {
        let mut expr = expr.clone();
        substitute(&mut expr, Op::Temp(card), Op::Temp(0));
        expr
    };
    if depends_only_on_print(program, test, card) {
        *test = subject.then(Op::InMask(find_or_add(masks, vec![about_temp_zero(test)])), [], Type::Bool);
        return;
    }
    match test.op {
        Op::Not | Op::And | Op::Or | Op::If => {
            test.args.iter_mut().for_each(|part| use_masks(program, part, card, masks))
        }
        Op::Compare(comparison @ (Comparison::Equal | Comparison::Unequal)) => {
            let Some(side) = (0..2)
                .find(|&side| is_printed(program, &test.args[side], card) && !test.args[1 - side].reads_temp(card))
            else {
                return;
            };
            let declared =
                if let Op::Read(field) = test.args[side].op { &program.properties[field].ty } else { return };
            let Type::Symbol(Some(domain)) = *declared else { return };
            let values = &program.domains[domain].values;
            if values.len() > MAX_MASKED_VALUES {
                return;
            }
            let is_value = |value| {
                crate::emit::equal(about_temp_zero(&test.args[side]), Expr::leaf(Op::Const(value), Type::Nothing, span))
            };
            let first = find_or_add(
                masks,
                values.iter().map(|&symbol| Tag::Symbol.of(symbol)).chain([NONE]).map(is_value).collect(),
            );
            let matches = subject.then(Op::InMaskOf(first, domain), [test.args[1 - side].clone()], Type::Bool);
            *test = if comparison == Comparison::Equal { matches } else { not(matches) };
        }
        _ => {}
    }
}

/// The position of a run of masks.
fn find_or_add(masks: &mut Vec<Expr>, mut run: Vec<Expr>) -> usize {
    masks.windows(run.len()).position(|known| known == run).unwrap_or_else(|| {
        let first = masks.len();
        masks.append(&mut run);
        first
    })
}
