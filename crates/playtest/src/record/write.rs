//! Writing a transcript as a record that stands alone.

use super::{RecordFile, VERSION, carried, play_back};
use crate::session::Happening;
use crate::{Document, Rulebook, Transcript, private};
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
    pub people: super::People,
}

impl Transcript {
    /// The text of a record with every param, deck and outcome of chance, and the game itself.
    /// That has only the cards that can appear in this game.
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

        // A saved game's strategies are rules too, which may read a column or name a card.
        let bots = json!(notes.bots).to_string();
        let is_unread = |field: &&String| !bots.contains(&format!(".{field}"));
        let private = Vec::from_iter(rulebook.private_fields.iter().filter(is_unread).cloned());
        let whole = private::without(&rulebook.loaded, &private);
        let with_all_cards = || assemble(&whole, notes, &members);
        let Some(trimmed) = carried::without_absent_cards(&whole, rulebook, self, &bots) else {
            return with_all_cards();
        };
        let trimmed = assemble(&trimmed, notes, &members);
        // A card may matter by merely being declared, as when only it runs an ability of the others.
        let replayed = replay(&trimmed);
        if replayed == Some((self.steps.len(), json!(outcomes), Vec::new())) {
            return trimmed;
        }
        let whole = with_all_cards();
        if replayed == replay(&whole) { trimmed } else { whole }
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

/// What a record's own game makes of it: how many steps it takes, what chance it draws, and the codes of its faults.
fn replay(text: &str) -> Option<(usize, Value, Vec<String>)> {
    let file = RecordFile::read(&Document { name: String::new(), bytes: text.into() }).ok()?;
    let record = file.records.first()?.as_ref().ok()?;
    let playback = play_back(&file.carried_game(record).ok()?, &file, record, false);
    let (transcript, faults) = (playback.transcript?, playback.diagnostics.into_iter().map(|found| found.code));
    Some((transcript.steps.len(), json!(transcript.world.chance.recorded()), faults.collect()))
}

/// The record of a game that does not compile with these settings.
pub(crate) fn record_of_settings(rulebook: &Rulebook, settings: &Settings, notes: &Notes<'_>) -> String {
    let params = settings.params.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let players = settings.players.map(|players| ("players", players.to_string()));
    let members = Vec::from_iter(players.into_iter().chain([("params", one_line(&Value::Object(params)))]));
    assemble(&rulebook.to_shared_json(), notes, &members)
}

/// Puts the notes around the members that tell what happened. The game is long, so it comes last.
fn assemble(game: &Value, notes: &Notes<'_>, happened: &[(&str, String)]) -> String {
    let mut members = vec![("record_version", format!("\"{VERSION}\"")), ("name", json!(notes.name).to_string())];
    if let Some(failure) = notes.failure {
        members.push(("failure", one_line(&json!({ "code": failure.code, "message": failure.message }))));
    }
    members.extend(notes.human_seat.map(|seat| ("human_seat", seat.to_string())));
    members.extend((!notes.people.names.is_empty()).then(|| ("names", one_line(&json!(notes.people.names)))));
    members.extend(notes.people.concession.as_ref().map(|conceded| ("concession", one_line(&json!(conceded)))));
    members.extend((!notes.bots.is_empty()).then(|| ("bots", laid_out(&json!(notes.bots), 1))));
    members.extend_from_slice(happened);
    if let Some(ending) = notes.ending {
        members.push(("result", one_line(&json!({ "winners": ending.winners, "payoffs": ending.payoffs }))));
    }
    members.push(("game", laid_out(game, 1)));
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
