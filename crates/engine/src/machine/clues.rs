//! The line that says whether a zone holds a card of some sort.

use super::Machine;
use crate::log::{MOST_NAMED, Mention, Part, plain_words, text};
use cardwright_ir::expr::Type;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::LogKind;
use cardwright_ir::program::{Program, Storage};
use cardwright_ir::value::{Place, Value, index};
use std::collections::BTreeSet;

impl Machine<'_> {
    /// Tells only `seats` whether any of a zone's `cards` passes a test of these `fields`. `by_result` has the kinds
    /// that fail it, and those that pass. An empty zone gets no line, as its size says it all.
    pub(super) fn log_holding(
        &mut self,
        cards: Value,
        seats: u32,
        holds: bool,
        by_result: &[Vec<bool>; 2],
        fields: &[Option<PropertyId>],
    ) {
        let Some(first) = self.core.cards_of(&cards).next() else { return };
        let spot = self.core.cards[index(first)].place;
        let whole = Place::whole(spot.instance.into());
        let is_whole = self.core.cards_in(whole).count() == self.core.members(cards).len();
        let zone = self.place_in_words(if is_whole { whole } else { spot });
        let mut parts = vec![text(format!("{}{} holds ", zone[..1].to_uppercase(), &zone[1..]))];

        let [failing, passing] = by_result.each_ref().map(|is| Vec::from_iter((0..is.len()).filter(|&kind| is[kind])));
        let amount = if holds { "at least one" } else { "no" };
        let can_be_named = (1..=MOST_NAMED).contains(&passing.len()) && !passing.iter().any(|&it| by_result[0][it]);
        match by_fields(self.program, fields, &failing, &passing) {
            Some(values) => parts.push(text(format!("{amount} card with {values}"))),
            None if can_be_named => {
                let lead = if passing.len() == 1 {
                    amount
                } else if holds {
                    "at least one of"
                } else {
                    "none of"
                };
                let named = passing.iter().map(|&kind| Mention { card: None, kind: kind as u16, seen_by: !0 });
                parts.extend([text(format!("{lead} ")), Part::Cards(named.collect())]);
            }
            None => parts.push(text(format!("{amount} such card"))),
        }
        self.write_line_for(seats, LogKind::Effect, parts);
    }
}

/// As in "colour red and power 6 or 7". None unless that is true of the kinds that pass, and of no others.
fn by_fields(program: &Program, fields: &[Option<PropertyId>], failing: &[usize], passing: &[usize]) -> Option<String> {
    let (mut phrases, mut look_alike) = (Vec::new(), failing.to_vec());
    for field in BTreeSet::from_iter(fields) {
        let property = &program.properties[(*field)?];
        let Storage::Field(column) = property.storage else { return None };
        let printed = &program.fields[column];
        let values = BTreeSet::from_iter(passing.iter().map(|&kind| printed[kind]));
        if !(1..=MOST_NAMED).contains(&values.len()) || matches!(property.ty, Type::SymbolSet(_) | Type::List(_)) {
            return None;
        }
        look_alike.retain(|&kind| values.contains(&printed[kind]));
        let word = |&value: &Value| plain_words(program, value, &property.ty, "en");
        phrases.push(format!("{} {}", property.name, Vec::from_iter(values.iter().map(word)).join(" or ")));
    }
    (look_alike.is_empty() && !phrases.is_empty()).then(|| phrases.join(" and "))
}
