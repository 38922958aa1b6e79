//! The game says what it needs, and its card files must be seen to supply it.

use super::attributes::fields_of;
use super::fields::values;
use super::id_of;
use super::uses::Uses;
use crate::numbers::whole_number;
use crate::roles::{Role, is_note, is_part_of_text, may_be_cost, may_be_count, split_list};
use crate::text::{and_more, did_you_mean, field_id, has_word, in_english, is_no_number, key_of};
use cardwright_format::{Fault, Node, Report, Severity, SheetReading, Span};
use indexmap::IndexMap;
use std::collections::HashSet;

/// The cards that come from one file, or one sheet of a workbook.
#[derive(Default)]
struct Sheet<'a> {
    cards: Vec<&'a Node>,
    /// The columns that the game has no use for, by their fields' ids.
    spare: IndexMap<String, Column<'a>>,
}

struct Column<'a> {
    label: String,
    /// Each with its card.
    values: Vec<(&'a Node, Node)>,
}

impl Column<'_> {
    fn holds_numbers(&self) -> bool {
        self.values.iter().filter(|(_, value)| whole_number(value).is_some()).count() * 2 >= self.values.len()
    }

    /// The fault of not reading it as `key`.
    fn unread(&self, message: &str, key: &str) -> Fault {
        let label = serde_json::Value::from(self.label.as_str());
        let hint = format!(
            "in the file's entry of `card_files`, write \"columns\": {{ \"{key}\": {label} }}, or if it is something else, \"ignore\": [{label}]"
        );
        Fault::error(
            "unread-column",
            self.values[0].1.span,
            format!("{message}, and nothing reads the column `{}`", self.label),
        )
        .hint(hint)
    }
}

fn sheets_of<'a>(game: &'a Node, uses: &Uses) -> Vec<Sheet<'a>> {
    let mut sheets: IndexMap<u32, Sheet<'_>> = IndexMap::new();
    for (card, data) in game.entries("content", "cards").iter().filter_map(|card| Some((card, card.get("data")?))) {
        let sheet = sheets.entry(data.span.file).or_default();
        sheet.cards.push(card);
        for value in values(data).into_iter().filter(|value| !uses.needs(&value.id) && !is_no_number(&value.node)) {
            let column =
                sheet.spare.entry(value.id).or_insert_with(|| Column { label: value.label, values: Vec::new() });
            column.values.push((card, value.node));
        }
    }
    sheets.into_values().collect()
}

pub fn check(game: &Node, uses: &Uses, report: &mut Report<'_>) {
    let sheets = sheets_of(game, uses);
    for sheet in &sheets {
        if let Some(tracker) = &uses.charged {
            report.faults.extend(check_costs(sheet, tracker, game));
        }
        if uses.deals_all_cards
            && !sheet.cards.iter().any(|card| {
                is_from_row(card, "count") && card.get("data").is_some_and(|data| data.get("front").is_none())
            })
        {
            let likely = sheet.spare.values().find(|column| may_be_count(&column.label) && column.holds_numbers());
            report
                .faults
                .extend(likely.map(|column| column.unread("`all_cards` would hold one copy of each card", "count")));
        }
        if uses.reads_text {
            report.faults.extend(check_prose(sheet, game));
        } else {
            report.faults.extend(check_behaviours(sheet, game));
        }
    }
    check_fields(game, &sheets, uses, report);
}

fn is_from_row(card: &Node, key: &str) -> bool {
    card.get(key).zip(card.get("data")).is_some_and(|(value, row)| value.span.file == row.span.file)
}

fn type_of(card: &Node) -> &str {
    card.get("type").and_then(Node::as_str).unwrap_or_default()
}

fn check_costs(sheet: &Sheet<'_>, tracker: &str, game: &Node) -> Option<Fault> {
    const CHARGES: &str = "an action charges a card's `cost`, but no column gives one";
    let has_default = |card: &Node| {
        let types =
            game.entries("schema", "types").iter().filter(|of| type_of(card).is_empty() || id_of(of) == type_of(card));
        types.flat_map(fields_of).any(|field| id_of(field) == "cost" && field.get("default").is_some())
    };
    // A cell such as `-` says that the card is free, and one such as `X` has its own fault.
    let has_cost = |card: &&Node| {
        let inside = ["data", "computed_attributes"].into_iter().filter_map(|key| card.get(key));
        inside.chain([*card]).any(|holder| holder.get("cost").is_some()) || has_default(card)
    };
    let is_token = |card: &&Node| card.get("token").is_some_and(|token| token.to_json() == true);
    let lacking: Vec<&Node> = sheet.cards.iter().copied().filter(|card| !has_cost(card) && !is_token(card)).collect();
    let first_row = lacking.first()?.get("data")?.span;
    let all = game.entries("content", "cards");
    if !sheet
        .cards
        .iter()
        .any(|card| is_from_row(card, "cost") || card.get("data").is_some_and(|data| data.get("cost").is_some()))
    {
        let is_named = |(id, column): &(&String, &Column<'_>)| *id == tracker || may_be_cost(&column.label);
        let named = sheet
            .spare
            .iter()
            .filter(is_named)
            .max_by_key(|(_, column)| column.holds_numbers())
            .map(|(_, column)| column);
        let is_only_hope = !all.iter().any(|card| has_cost(&card));
        let numbers = || {
            sheet
                .spare
                .values()
                .find(|column| column.holds_numbers() && !may_be_count(&column.label) && !is_note(&column.label))
        };
        if let Some(column) = named.or_else(|| numbers().filter(|_| is_only_hope)) {
            return Some(column.unread(CHARGES, "cost"));
        }
        if is_only_hope {
            let hint = "add a column `Cost`, map one with \"columns\": { \"cost\": … }, or give the action an `amount`";
            return Some(Fault::error("missing-column", first_row, CHARGES).hint(hint));
        }
    }
    // A whole type, such as lands, may go without.
    let priced: HashSet<&str> = all.iter().filter(has_cost).map(type_of).collect();
    let mut empty = lacking.into_iter().filter(|card| priced.contains(type_of(card)));
    let first = empty.next()?;
    let message =
        format!("the cost of the card `{}`{} is empty, so it is free to play", id_of(first), and_more(empty.count()));
    Some(
        Fault::warning("empty-cost", first.get("data")?.span, message)
            .hint("write its cost, or `0` or `-` if it is free"),
    )
}

/// Whether a value reads like a card's rules. `is_eager` also takes a phrase with no full stop, such as `Draw 2`.
fn is_prose(value: &Node, is_eager: bool) -> bool {
    let lines =
        value.items().unwrap_or(std::slice::from_ref(value)).iter().filter_map(|line| in_english(line).as_str());
    lines.filter(|text| !text.contains("://")).any(|text| {
        let words = text.split_whitespace().count();
        let unspaced = text.chars().filter(|&letter| ('\u{3040}'..='\u{9fff}').contains(&letter)).count();
        let is_sentence = text.contains('。') || words >= 2 && text.trim_end_matches([')', '"']).ends_with(['.', '!']);
        // A name has a capital on each word.
        let is_phrase = words >= 2
            && text.split_whitespace().skip(1).any(|word| word.len() > 3 && word.starts_with(char::is_lowercase));
        is_sentence
            || words >= 6 && is_phrase
            || is_eager && (is_phrase || unspaced >= 5 && text.contains(['を', 'に', 'る']))
    })
}

fn check_prose(sheet: &Sheet<'_>, game: &Node) -> Vec<Fault> {
    let overrides = game.get("card_logic").and_then(|logic| logic.get("overrides"));
    let is_read = |card: &Node| {
        card.get("abilities").is_none()
            && card.get("rules").is_none()
            && overrides.is_none_or(|all| all.get(id_of(card)).is_none())
    };
    let text_of = |card: &'_ Node| card.get("rules_text").and_then(Node::as_str).unwrap_or_default().to_owned();
    let has_text = sheet.cards.iter().any(|card| is_from_row(card, "rules_text"));
    let mut faults = Vec::new();
    for (_, column) in
        sheet.spare.iter().filter(|(id, column)| !is_note(&column.label) && !["sheet", "group"].contains(&id.as_str()))
    {
        let is_like_text =
            is_part_of_text(&column.label) || has_word(&column.label, "text ability abilities effect effects");
        let is_missed = |(card, value): &&(&Node, Node)| {
            let lines = value.items().unwrap_or(std::slice::from_ref(value));
            is_read(card)
                && !lines.iter().filter_map(Node::as_str).all(|line| text_of(card).contains(line))
                && is_prose(value, is_like_text || !has_text)
        };
        let missed: Vec<_> = column.values.iter().filter(is_missed).collect();
        if let Some((_, first)) = missed.first().filter(|_| missed.len() * 4 >= column.values.len()) {
            let number = faults.len() + 1 + usize::from(has_text);
            let key = if number == 1 { Role::Text.key().to_owned() } else { format!("text_{number}") };
            faults.push(Fault {
                span: first.span,
                ..column.unread("the game takes its cards' logic from their text", &key)
            });
        }
    }
    faults
}

/// A column such as `Keywords`, all of whose values are the game's behaviours.
fn check_behaviours(sheet: &Sheet<'_>, game: &Node) -> Option<Fault> {
    let known: HashSet<String> =
        game.entries("schema", "behaviours").iter().map(|behaviour| key_of(id_of(behaviour))).collect();
    let lists_them = |(card, value): &(&Node, Node)| {
        let texts =
            value.items().unwrap_or(std::slice::from_ref(value)).iter().map(|item| item.as_str().unwrap_or("?"));
        card.get("behaviours").is_none() && texts.flat_map(split_list).all(|item| known.contains(&key_of(item)))
    };
    let is_filled = |column: &&Column<'_>| {
        column.values.iter().any(|(_, value)| value.items().is_none_or(|items| !items.is_empty()))
    };
    let column = sheet.spare.values().filter(is_filled).find(|column| column.values.iter().all(lists_them))?;
    Some(column.unread("these are the game's behaviours, but no card has them", Role::Behaviours.key()))
}

/// A declared field whose column is called something else would be 0 on every card.
fn check_fields(game: &Node, sheets: &[Sheet<'_>], uses: &Uses, report: &mut Report<'_>) {
    let mut reported = HashSet::new();
    for sheet in sheets {
        let given = sheet
            .cards
            .iter()
            .flat_map(|card| ["attributes", "computed_attributes"].map(|key| card.get(key)?.members()));
        let given: HashSet<&str> = given.flatten().flat_map(|all| all.keys()).map(|key| key.as_str()).collect();
        let types: HashSet<&str> = sheet.cards.iter().map(|card| type_of(card)).collect();
        let types = game.entries("schema", "types").iter().filter(|of| types.contains(id_of(of)) || types.contains(""));
        for field in types.flat_map(fields_of).filter(|field| !given.contains(id_of(field)) && id_of(field) != "cost") {
            let Some(id) = field.get("id").and_then(Node::to_name).filter(|id| !sheet.spare.contains_key(id.as_str()))
            else {
                continue;
            };
            let name = field.get("name").and_then(Node::as_str).map(field_id);
            let is_likely = |spare: &str| {
                did_you_mean(&id, [spare]).is_some()
                    || name.as_deref() == Some(spare)
                    || abbreviates(&id, spare)
                    || abbreviates(spare, &id)
            };
            let Some((_, column)) = sheet.spare.iter().find(|(spare, _)| is_likely(spare)) else { continue };
            if !reported.insert((id.value.clone(), column.label.clone())) {
                continue;
            }
            let fault = column.unread(&format!("no column gives the field `{id}`"), &id);
            if uses.reads(&id) {
                report.faults.push(fault);
            } else if !report.sources.is_builtin(id.span) {
                report
                    .faults
                    .push(Fault { hint: fault.hint, ..Fault::warning("unfilled-field", id.span, fault.message) });
            }
        }
    }
}

/// As `atk` does `attack`, or `def` `defence`.
fn abbreviates(short: &str, long: &str) -> bool {
    let mut letters = long.chars();
    (2..=4).contains(&short.len())
        && !long.contains('_')
        && long.len() > short.len()
        && short.chars().next() == long.chars().next()
        && short.chars().all(|letter| letters.any(|other| other == letter))
}

/// A doubtful cell or sheet stops a game that would be played with it, and no other.
pub fn weigh_doubts(game: &Node, uses: &Uses, sheets: &[SheetReading], faults: &mut [Fault]) {
    let mut played: HashSet<Span> = HashSet::new();
    for (card, data) in game.entries("content", "cards").iter().filter_map(|card| Some((card, card.get("data")?))) {
        played.extend(
            card.members()
                .into_iter()
                .flatten()
                .filter(|(key, _)| !matches!(key.as_str(), "data" | "attributes"))
                .map(|(_, value)| value.span),
        );
        let is_needed = |id: &str| uses.needs(id) || id == "cost" || id == "count";
        played.extend(values(data).into_iter().filter(|value| is_needed(&value.id)).map(|value| value.node.span));
    }
    for fault in faults {
        let has_use = |sheet: &SheetReading| {
            sheet.source == fault.span.file && sheet.columns.iter().any(|column| column.is_field && !column.is_unused)
        };
        let stops = match fault.code {
            "error-cell" => played.contains(&fault.span),
            "doubtful-sheet" => !sheets.iter().any(has_use),
            _ => continue,
        };
        fault.severity = if stops { Severity::Error } else { Severity::Warning };
    }
}
