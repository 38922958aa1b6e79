//! The numbers that tuning may change, and the steps that each can take.

use crate::balance::Axis;
use crate::balance::versions::{Knob, Values, Versions};
use crate::{Error, Plan, Series};
use cardwright_engine::ir::{Op, Type};
use cardwright_engine::program::Storage;
use cardwright_engine::value::{NONE, index};
use cardwright_engine::{DeckChoice, Scalar};
use std::collections::BTreeSet;

/// How far a number may go each way, in steps.
const REACH: i64 = 6;

/// A param or a value of a card, with the values that it may take, in order.
pub struct Dial {
    pub name: String,
    /// The card's id.
    pub card: Option<String>,
    pub values: Vec<String>,
    /// The position of the game's own value.
    pub start: usize,
}

/// Where each dial stands.
pub type Setting = Vec<usize>;

pub fn values(dials: &[Dial], setting: &Setting) -> Values {
    let changed = dials.iter().zip(setting).filter(|(dial, at)| dial.start != **at);
    changed.map(|(dial, &at)| (dial.name.clone(), dial.values[at].clone())).collect()
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// Steps are of the `unit`, or for a large number of about an eighth of it. A number does not change its sign.
fn around(name: String, card: Option<String>, now: i64, unit: i64) -> Dial {
    let step = unit.max(1) * (now.abs() / unit.max(1) / 8).max(1);
    let values: Vec<i64> =
        (-REACH..=REACH).map(|steps| now + steps * step).filter(|&value| now < 0 || value >= 0).collect();
    let start = values.iter().position(|&value| value == now).unwrap_or(0);
    Dial { name, card, values: values.iter().map(ToString::to_string).collect(), start }
}

/// The dials that the user named. The game's own value joins each one's.
pub fn named(versions: &Versions<'_>, series: &Series<'_>, axes: &[Axis]) -> Result<Vec<Dial>, Error> {
    let dial = |axis: &Axis| {
        let card = if let Knob::Field { id, .. } = versions.knob(&axis.name)? { Some(id) } else { None };
        let param =
            series.program.params.iter().find(|(name, _)| *name == axis.name).map(|(_, value)| value.to_string());
        let written = || {
            versions.value_of(&axis.name).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let own =
            param.or_else(written).unwrap_or_else(|| if axis.name.ends_with(".count") { "1" } else { "0" }.into());
        let mut values = axis.values.clone();
        values.extend((!values.contains(&own)).then(|| own.clone()));
        values.sort_by_key(|value| value.parse::<i64>().ok());
        let start = values.iter().position(|value| *value == own).unwrap_or(0);
        Ok(Dial { name: axis.name.clone(), card, values, start })
    };
    axes.iter().map(dial).collect()
}

/// The params that are numbers and that the user has not set, and each number that the rules read on a card in play.
pub fn all(versions: &Versions<'_>, series: &Series<'_>, plan: &Plan) -> Vec<Dial> {
    let program = &series.program;
    let is_set = |name: &String| plan.setup.settings.params.iter().any(|(set, _)| set == name);
    let number = |(name, value): &(String, Scalar)| match *value {
        Scalar::Integer(now) if !is_set(name) => Some(around(name.clone(), None, now, 1)),
        _ => None,
    };
    let mut dials: Vec<Dial> = program.params.iter().filter_map(number).collect();

    let of_deck = |id: Option<&String>| {
        let deck = program.decks.iter().find(|deck| deck.selectable && id.is_none_or(|id| deck.id == *id));
        deck.into_iter()
            .flat_map(|deck| &program.lists[deck.list])
            .map(|&card| program.symbols[index(card)].clone())
            .collect()
    };
    let cards_of = |choice: &DeckChoice| match choice {
        DeckChoice::Named(id) => of_deck(Some(id)),
        DeckChoice::Cards(ids) => ids.clone(),
    };
    let in_decks: BTreeSet<String> = match &series.decks.choices[..] {
        [] => of_deck(None).into_iter().collect(),
        choices => choices.iter().flat_map(cards_of).collect(),
    };
    let is_read = |property| {
        program
            .exprs
            .iter()
            .any(|expr| expr.any(&|part| part.op == Op::Read(property) || part.op == Op::Printed(property)))
    };
    for (property, field) in program.properties.iter_enumerated().filter(|(_, field)| field.ty == Type::Integer) {
        let Storage::Field(column) = field.storage else { continue };
        let printed = &program.fields[column];
        let unit = printed.iter().filter(|&&value| value != NONE).fold(0, |unit, &value| gcd(unit, value));
        for (id, &now) in program.symbols.iter().zip(printed).filter(|_| is_read(property)) {
            let name = format!("{id}.{}", field.id);
            if (!program.reads_chosen_deck || in_decks.contains(id))
                && versions.value_of(&name).is_some_and(|value| *value == now)
            {
                dials.push(around(name, Some(id.clone()), now, unit));
            }
        }
    }
    dials
}
