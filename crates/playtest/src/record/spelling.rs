//! Finds the moves under `illegal` that name something the game lacks. Any position refuses them, so they test nothing.

use super::read::{Record, Step};
use cardwright_engine::{MoveError, PLAIN_PICKS, Program, is_plain_pick, split_move};
use cardwright_format::{Fault, Name, Severity};
use indexmap::IndexSet;
use std::cell::LazyCell;

/// The first misspelt move with the number of its step, or else the first warning.
pub(super) fn misspelling(program: &Program, record: &Record) -> Option<(usize, Fault)> {
    let words = LazyCell::new(|| Words::of(program));
    let moves =
        record.steps.iter().zip(1..).flat_map(|(step, number)| step.illegal.iter().map(move |it| (number, step, it)));
    let mut warning = None;
    for (number, step, text) in moves {
        match words.check(step, text) {
            Some(fault) if fault.is_error() => return Some((number, fault)),
            fault => warning = warning.or(fault.map(|fault| (number, fault))),
        }
    }
    warning
}

struct Words<'a> {
    actions: IndexSet<&'a str>,
    zones: IndexSet<&'a str>,
    /// Card ids come first.
    symbols: IndexSet<&'a str>,
}

impl<'a> Words<'a> {
    fn of(program: &'a Program) -> Self {
        Self {
            actions: program.actions.iter().map(|action| action.name.as_str()).collect(),
            zones: program.zones.iter().map(|zone| zone.id.as_str()).collect(),
            symbols: program.symbols.iter().map(String::as_str).chain(PLAIN_PICKS).collect(),
        }
    }

    fn check(&self, step: &Step, text: &Name) -> Option<Fault> {
        let refused = |why: String| format!("{why}, so this move is refused whatever the rules say");
        let unreadable =
            |why| Some(Fault::error("illegal-move", text.span, refused(why)).hint("write an action and its picks"));
        let words = match split_move(text) {
            Ok(words) => words,
            Err(MoveError::Illegal { reason }) => return unreadable(reason),
            Err(MoveError::Failed(failure)) => return unreadable(failure.message),
        };
        let Some((action, picks)) = words.split_first() else { return unreadable("the move is empty".into()) };
        if !self.actions.contains(action.as_str()) {
            let message = refused(format!("the game has no action `{action}`"));
            let fault = Fault::error("unknown-action", text.span, message).suggest(action, &self.actions);
            // One word that is like no action may be meant: a record may well say that there is no `pass`. Beside
            // `legal`, which has said so already, nothing rests on it.
            return match picks.is_empty() && fault.replacement().is_none() {
                true => step.legal.is_none().then_some(Fault { severity: Severity::Warning, ..fault }),
                false => Some(fault),
            };
        }
        let (what, word, known) = picks.iter().find_map(|pick| self.unknown_part(pick))?;
        let message = refused(format!("the game has no {what} `{word}`"));
        Some(Fault::error("unknown-value", text.span, message).suggest(word, known))
    }

    /// A pick is a symbol, a number, a cell, a seat, a team, a place, or a card such as `imp@seat1.yard#2`.
    fn unknown_part<'w>(&self, pick: &'w str) -> Option<(&'static str, &'w str, &IndexSet<&'a str>)> {
        let is_number = |text: &str| text.parse::<i64>().is_ok();
        let is_numeric = |text: &str| text.splitn(2, ',').all(is_number);
        let is_holder = |text: &str| text.strip_prefix("seat").or(text.strip_prefix("team")).is_some_and(is_number);
        let zone_of = |place: &'w str| {
            let place = place.split_once('.').filter(|(holder, _)| is_holder(holder)).map_or(place, |parts| parts.1);
            place.rsplit_once('.').filter(|(_, spot)| is_numeric(spot)).map_or(place, |parts| parts.0)
        };
        if self.symbols.contains(pick) || is_plain_pick(pick) || self.zones.contains(zone_of(pick)) {
            return None;
        }
        let card = pick.rsplit_once('#').filter(|(_, copy)| is_number(copy)).map_or(pick, |parts| parts.0);
        match card.rsplit_once('@').map_or((card, None), |(id, place)| (id, Some(place))) {
            (id, _) if !self.symbols.contains(id) => Some(("card or other value", id, &self.symbols)),
            (_, Some(place)) if !is_numeric(place) && !self.zones.contains(zone_of(place)) => {
                Some(("zone", zone_of(place), &self.zones))
            }
            _ => None,
        }
    }
}
