//! Writing a transcript as a record that stands alone.

use super::VERSION;
use crate::session::Happening;
use crate::{Rulebook, Transcript};
use cardwright_compiler::Settings;
use cardwright_engine::{DeckChoice, Ending, Rng};
use cardwright_format::Diagnostic;
use serde_json::{Value, json};

/// Values that fit in this many characters stay on one line.
const LINE_WIDTH: usize = 120;

/// What a record says besides what happened.
#[derive(Default)]
pub struct Notes<'a> {
    pub name: &'a str,
    pub ending: Option<&'a Ending>,
    pub failure: Option<&'a Diagnostic>,
    pub human_seat: Option<usize>,
    pub bots: &'a [Value],
}

impl Transcript {
    /// The text of a record with every param, deck and outcome of chance, and the game itself.
    pub fn to_record(&self, rulebook: &Rulebook, notes: &Notes<'_>) -> String {
        let outcomes = self.world.chance.recorded();
        // A game that is resumed must not get its first shuffles again, so the seed moves on. It is cut to the 53
        // bits that every JSON reader keeps.
        let seed = Rng::new(self.seed, u64::MAX - outcomes.len() as u64).next_word() >> 11;
        let params = self.program.params.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        let steps = self.steps.iter().map(|(seat, happening)| match happening {
            Happening::Move(text) => json!({ "seat": seat, "move": text }),
            Happening::Arrange(arrange) => json!({ "seat": seat, "arrange": arrange }),
        });

        let mut members = vec![("players", self.program.players.to_string())];
        members.push(("params", one_line(&Value::Object(params))));
        if let Some(decks) = self.decks_used() {
            members.push(("decks", one_a_line(decks)));
        }
        members.push(("chance", one_a_line(outcomes.iter().map(|outcome| json!(outcome)))));
        members.push(("seed", seed.to_string()));
        members.push(("steps", one_a_line(steps)));
        assemble(rulebook, notes, members)
    }

    fn decks_used(&self) -> Option<Vec<Value>> {
        if self.decks.is_empty() {
            return self.program.deck_ids().first().map(|default| vec![json!(default)]);
        }
        let decks = self.decks.iter().map(|deck| match deck {
            DeckChoice::Named(id) => json!(id),
            DeckChoice::Cards(cards) => json!(cards),
        });
        Some(decks.collect())
    }
}

/// The record of a game that does not compile with these settings.
pub(crate) fn record_of_settings(rulebook: &Rulebook, settings: &Settings, notes: &Notes<'_>) -> String {
    let params = settings.params.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let players = settings.players.map(|players| ("players", players.to_string()));
    assemble(rulebook, notes, players.into_iter().chain([("params", one_line(&Value::Object(params)))]).collect())
}

/// Puts the notes around the members that tell what happened. The game is long, so it comes last.
fn assemble(rulebook: &Rulebook, notes: &Notes<'_>, happened: Vec<(&str, String)>) -> String {
    let mut members = vec![("record_version", format!("\"{VERSION}\"")), ("name", json!(notes.name).to_string())];
    if let Some(failure) = notes.failure {
        members.push(("failure", one_line(&json!({ "code": failure.code, "message": failure.message }))));
    }
    members.extend(notes.human_seat.map(|seat| ("human_seat", seat.to_string())));
    members.extend((!notes.bots.is_empty()).then(|| ("bots", laid_out(&json!(notes.bots), 1))));
    members.extend(happened);
    if let Some(ending) = notes.ending {
        members.push(("result", one_line(&json!({ "winners": ending.winners, "payoffs": ending.payoffs }))));
    }
    members.push(("game", laid_out(&rulebook.loaded.to_standalone_json(), 1)));
    block('{', members.iter().map(|(key, value)| format!("\"{key}\": {value}")), '}', 0) + "\n"
}

fn one_a_line(values: impl IntoIterator<Item = Value>) -> String {
    block('[', values.into_iter().map(|value| one_line(&value)), ']', 1)
}

fn laid_out(value: &Value, depth: usize) -> String {
    let line = one_line(value);
    match value {
        _ if line.len() + 2 * depth <= LINE_WIDTH => line,
        Value::Array(items) => block('[', items.iter().map(|item| laid_out(item, depth + 1)), ']', depth),
        Value::Object(members) => {
            let members = members.iter().map(|(key, value)| format!("{}: {}", json!(key), laid_out(value, depth + 1)));
            block('{', members, '}', depth)
        }
        _ => line,
    }
}

fn block(open: char, lines: impl Iterator<Item = String>, close: char, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let lines: Vec<_> = lines.map(|line| format!("{indent}  {line}")).collect();
    if lines.is_empty() { format!("{open}{close}") } else { format!("{open}\n{}\n{indent}{close}", lines.join(",\n")) }
}

fn one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(members) if !members.is_empty() => {
            let members = members.iter().map(|(key, value)| format!("{}: {}", json!(key), one_line(value)));
            format!("{{ {} }}", members.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
