//! What a viewer can tell of the cards that they do not know: where each lies, and what clues have said of it.

use super::ViewBuilder;
use crate::Viewer;
use crate::knowledge::Clue;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::program::{Spots, Storage};
use cardwright_ir::value::{self, NONE, Place, Tag, Value};
use serde::Serialize;

/// A card that the viewer does not know, but that has a slot or cell, or that they have been told something of.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct UnseenView {
    /// The number of its slot.
    pub slot: Option<usize>,
    /// The column and row of its cell.
    pub cell: Option<(usize, usize)>,
    /// How many cards lie above it, if it is in a hidden stack.
    pub depth: Option<usize>,
    /// What the viewer has been told, in words, such as "colour jade" and "number not 1 or 5".
    pub clues: Vec<String>,
}

impl ViewBuilder<'_> {
    pub(super) fn unseen_cards(&self, instance: usize) -> Vec<UnseenView> {
        let (program, core) = (self.eval.program, &*self.eval.core);
        let zone = &program.zones[program.instances[instance].zone];
        let viewer = if let Viewer::Seat(seat) = self.viewer { seat.min(program.players) } else { program.players };
        let is_unknown = |card: usize| !self.knows(card);
        let mut unseen = Vec::new();
        for (depth, card) in core.cards_in(Place::whole(instance)).enumerate() {
            let clue = self.knowledge.and_then(|knowledge| knowledge.clue(viewer, card));
            let has_spot = matches!(zone.spots, Spots::Slots(_) | Spots::Grid(..));
            if (has_spot || clue.is_some()) && is_unknown(card) {
                unseen.push(UnseenView {
                    slot: matches!(zone.spots, Spots::Slots(_)).then_some(core.cards[card].place.spot.into()),
                    cell: Some(self.eval.reader().cell_of(card)).filter(|&cell| cell != NONE).map(value::coordinates),
                    depth: (zone.positional && !has_spot).then_some(depth),
                    clues: clue
                        .iter()
                        .flat_map(|clue| clue.fields.iter().filter_map(|&field| self.told(clue, field)))
                        .collect(),
                });
            }
        }
        // The order of a hand is a secret.
        unseen.sort_unstable();
        let unknown = || core.cards_in(Place::whole(instance)).filter(|&card| is_unknown(card)).count();
        for clue in self.knowledge.iter().flat_map(|knowledge| knowledge.holdings(core, viewer, instance)) {
            let told = clue.fields.iter().filter_map(|&field| self.told(clue, field));
            // Each entry stands for a card, so there cannot be more of them.
            if unseen.len() < unknown() {
                unseen.insert(0, UnseenView { slot: None, cell: None, depth: None, clues: Vec::new() });
            }
            if let Some(first) = unseen.first_mut() {
                first.clues.extend(told.map(|told| format!("at least one with {told}")));
            }
        }
        unseen
    }

    /// The values that a field may have, or those that it may not if they are fewer. None if it may have any.
    fn told(&self, clue: &Clue, field: Option<PropertyId>) -> Option<String> {
        let program = self.eval.program;
        let printed = |kind: usize| match field.map(|field| program.properties[field].storage) {
            Some(Storage::Field(column)) => program.fields[column][kind],
            _ => Tag::Symbol.of(kind),
        };
        let values = |wanted: &dyn Fn(usize) -> bool| {
            let kinds = self.eval.core.cards.iter().map(|card| usize::from(card.kind));
            kinds.filter(|&kind| wanted(kind)).map(printed).collect::<std::collections::BTreeSet<Value>>()
        };
        let possible = values(&|kind| clue.could_be[kind]);
        let ruled_out = &values(&|_| true) - &possible;
        let (not, named) = if ruled_out.len() < possible.len() { ("not ", ruled_out) } else { ("", possible) };
        let word = |&value: &Value| match field {
            Some(field) => self.property(field, value).value,
            None => {
                let kind = value::index(value);
                program.kinds[kind].name.get(self.language).unwrap_or(&program.symbols[kind]).to_owned()
            }
        };
        let words: Vec<String> = named.iter().map(word).collect();
        let name = field.map_or(String::new(), |field| format!("{} ", program.properties[field].name));
        (!words.is_empty()).then(|| format!("{name}{not}{}", words.join(" or ")))
    }
}
