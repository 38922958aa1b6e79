//! Works out a table for each modified field that depends only on what is printed and on one symbol, such as trump.

use cardwright_engine::{Program, evaluate_constant};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::hints::Tabled;
use cardwright_ir::ids::{DomainId, PropertyId};
use cardwright_ir::program::{Layer, Source, Storage};
use cardwright_ir::value::{NONE, Tag, Value};

const MOST_TABLED_VALUES: usize = 1_024;
const MOST_TABLED_MASKS: usize = 48;

/// While fields are still read as the designer wrote them, which masks then hide.
pub fn work_out(program: &mut Program) {
    program.hints.tabled_fields = program.properties.keys().map(|field| tabled(program, field)).collect();
}

/// Gives each tabled field of few values a mask for each value in each row, so that following suit needs no loop.
pub fn add_masks(program: &mut Program, masks: &mut Vec<Expr>) {
    let mut fields = std::mem::take(&mut program.hints.tabled_fields);
    for (field, table) in fields.iter_mut_enumerated() {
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
    program.hints.tabled_fields = fields;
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
        op if op == Op::Temp(0) || !op.is_stateless() => None,
        op => {
            let args = expr.args.iter().map(|arg| specialise(program, arg, kind, tracker)).collect::<Option<_>>()?;
            Some(Expr::new(op, args, expr.ty.clone(), expr.span))
        }
    }
}

fn first_game_symbol(program: &Program, expr: &Expr) -> Option<(PropertyId, usize, DomainId)> {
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
        let evaluate = |expr| {
            evaluate_constant(program, &specialise(program, expr, Tag::Symbol.of(kind), (tracker, symbol))?).ok()
        };
        let set =
            |earlier, &(condition, value)| if evaluate(condition)? == 0 { Some(earlier) } else { evaluate(value) };
        settings.iter().try_fold(program.fields[column][kind], set)
    };
    let row = |symbol| (0..program.kinds.len()).map(|kind| value_for(symbol, kind)).collect();
    let values = symbols.iter().map(|&symbol| Tag::Symbol.of(symbol)).chain([NONE]).map(row).collect::<Option<_>>()?;
    Some(Tabled { variable, domain, values, masks: None })
}
