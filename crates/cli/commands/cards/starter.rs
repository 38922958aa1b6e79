//! The game that `new --cards` writes around a designer's own card file.

use super::open::Layout;
use crate::files::Findings;
use cardwright_cards::{Card, CardSet, Found, cards_of, is_note, load, may_be_cost, may_be_count, read_cards};
use cardwright_format::{ColumnReading, Document, MemoryFiles, Node, NodeKind, SheetReading};
use cardwright_playtest::{Error, Rulebook};
use serde_json::{Map, Value, json};
use std::path::Path;

const TEMPLATE: &str = include_str!("starter.template");
/// The fields that the game scores by and shows, likeliest first.
const STATS: [&str; 14] = [
    "points",
    "vp",
    "victory_points",
    "power",
    "attack",
    "atk",
    "strength",
    "damage",
    "value",
    "health",
    "hp",
    "toughness",
    "defense",
    "defence",
];
/// With more copies than this, each player gets a deck of the first cards.
const MOST_DEALT: i64 = 1000;
const SAMPLE_DECK: usize = 60;

pub struct Starter {
    /// The card file, under the name that it has in the game's folder.
    pub cards: Document,
    pub game: String,
}

/// Fails if the file has a fault that would keep the game from being played.
pub fn start(path: &Path, layout: &Layout) -> Result<Starter, Error> {
    let mut findings = Findings::default();
    let document = findings.read(path, "a card file")?;
    let found = read_cards(&document, &layout.settings(), &mut findings.report()).filter(|_| !findings.has_errors());
    let Found::Cards(set) = found.ok_or_else(|| findings.failure())? else {
        return Err(Error::call("this is a game, not a card file", "give a spreadsheet, or another program's JSON"));
    };
    if set.cards.is_empty() {
        return Err(findings.failure());
    }
    let ending = path.extension().map(|ending| ending.to_string_lossy().to_lowercase());
    let ending = ending.filter(|ending| ending.chars().all(char::is_alphanumeric)).unwrap_or("txt".to_owned());
    let cards = Document { name: format!("cards.{ending}"), bytes: document.bytes };
    let entry = card_file(&cards.name, &set, layout);

    // A game of nothing else has its types and fields declared for it.
    let draft = json!({ "content": { "card_files": [entry] } }).to_string();
    let loaded =
        load(&MemoryFiles::from_iter([("game.json", draft.as_bytes()), (&cards.name, &cards.bytes)]), "game.json");
    let Some(tree) = loaded.tree().filter(|_| loaded.definition.is_some()) else {
        return Err(Error::Faults(loaded.sources.locate_all(&loaded.faults)));
    };
    let game = fill_in(&entry, tree.entries("schema", "types"), &cards_of(tree));
    let files = MemoryFiles::from_iter([("game.json", game.as_bytes()), (&cards.name, &cards.bytes)]);
    Rulebook::load(&files, "game.json")?;
    Ok(Starter { cards, game })
}

/// The entry of `card_files`, with all that was found written out.
fn card_file(name: &str, set: &CardSet, layout: &Layout) -> Value {
    let sheets: Vec<&SheetReading> = set.sheets.iter().filter(|sheet| sheet.cards > 0).collect();
    let readings = || sheets.iter().flat_map(|sheet| &sheet.columns);
    let mut columns: Map<String, Value> =
        layout.settings().columns.into_iter().map(|(field, column)| (field.value, column.value.into())).collect();
    let holds_numbers = |reading: &ColumnReading| {
        set.cards
            .iter()
            .filter_map(|card| card.get(&reading.column))
            .all(|value| matches!(value.kind, NodeKind::Integer(0..=65535)))
    };
    for (key, may_be) in [("cost", may_be_cost as fn(&str) -> bool), ("count", may_be_count)] {
        let likely = readings().find(|reading| reading.is_field && may_be(&reading.column) && holds_numbers(reading));
        if let Some(likely) = likely.filter(|_| readings().all(|reading| reading.key != key)) {
            columns.insert(key.to_owned(), likely.column.as_str().into());
        }
    }
    // One mapping serves all the sheets, and in JSON a key may hold faces, languages or a list of abilities.
    for reading in readings()
        .filter(|_| !set.format.contains("Arena") && !set.format.starts_with("Lovecasim") && set.format != "FF")
    {
        let is_plain =
            set.cards.iter().filter_map(|card| card.get(&reading.column)).all(|value| value.members().is_none());
        let is_alone = readings().all(|other| other.key != reading.key || other.column == reading.column);
        let is_free = !columns.contains_key(&reading.key) && !columns.values().any(|column| *column == reading.column);
        let is_name = !reading.key.is_empty() && !reading.key.contains('(');
        if is_plain
            && is_alone
            && is_free
            && is_name
            && (!reading.is_field
                || !["type", "cost", "count", "text", "token", "tokens", "subtype"].contains(&&*reading.key))
        {
            columns.insert(reading.key.clone(), reading.column.as_str().into());
        }
    }
    // A cost such as `$3` or `X` cannot be charged until `values` says what it is.
    let is_odd = |cost: &Node| cost.as_str().is_some_and(|text| !text.starts_with('{') && !["", "-"].contains(&text));
    if set.cards.iter().filter_map(|card| card.get("cost")).any(is_odd)
        && let Some(cost) = readings().find(|reading| reading.key == "cost")
    {
        columns.shift_remove("cost");
        columns.insert("printed_cost".to_owned(), cost.column.as_str().into());
    }
    let mut entry = json!({ "file": name, "columns": columns });
    if set.sheets.len() > 1 {
        entry["sheets"] = sheets.iter().map(|sheet| sheet.sheet.as_str()).collect();
    }
    entry
}

fn fill_in(entry: &Value, types: &[Node], cards: &[Card]) -> String {
    let fields_of =
        |of: &Node| of.get("fields").map_or(Value::Null, Node::to_json).as_array().cloned().unwrap_or_default();
    let is_stat = |field: &Value| {
        field["type"] == "integer"
            && STATS.iter().any(|stat| field["id"] == *stat)
            && !is_note(&field["name"].to_string())
    };
    let declare = |of: &Node| {
        let field = |mut field: Value| {
            let column = field["id"].as_str().and_then(|id| entry["columns"].get(id)).cloned();
            field["name"] = column.unwrap_or(field["name"].take());
            field["show"] = is_stat(&field).into();
            format!("\n        {}", spaced(&field))
        };
        let fields = Vec::from_iter(fields_of(of).into_iter().map(field)).join(",");
        format!("\n      {{ \"id\": {}, \"fields\": [{fields}] }}", of.get("id").map_or(Value::Null, Node::to_json))
    };
    let stats: Vec<Value> = types.iter().flat_map(fields_of).filter(is_stat).collect();
    let stat = STATS.iter().find(|stat| stats.iter().any(|field| field["id"] == **stat));
    let number = |card: &Card, key| card.node().get(key).and_then(|value| value.to_json().as_i64());
    let highest_cost = cards.iter().filter_map(|card| number(card, "cost")).max().filter(|&cost| cost > 0);
    let playable = || cards.iter().filter(|card| !card.is_token() && number(card, "count") != Some(0));
    let is_small = playable().map(|card| number(card, "count").unwrap_or(1)).sum::<i64>() <= MOST_DEALT;
    let sample = Map::from_iter(playable().take(SAMPLE_DECK).map(|card| (card.id().to_owned(), json!(1))));
    let decks = format!(",\n    \"decks\": [{}]", spaced(&json!({ "id": "sample", "cards": sample })));
    let funds = highest_cost.map(|cost| {
        format!(",\n      {}", spaced(&json!({ "id": "funds", "role": "resource", "gain_per_turn": (cost + 3) / 4 })))
    });
    let values = [
        ("CARD_FILE", format!("{entry:#}").replace('\n', "\n    ")),
        ("DECKS", if is_small { String::new() } else { decks }),
        ("DEALT", if is_small { "all_cards" } else { "chosen_deck" }.to_owned()),
        ("TYPES", Vec::from_iter(types.iter().map(declare)).join(",")),
        ("COST_IN", funds.as_ref().map(|_| " \"cost_in\": \"funds\",".to_owned()).unwrap_or_default()),
        ("FUNDS", funds.unwrap_or_default()),
        (
            "WORTH",
            stat.map_or(if highest_cost.is_some() { "1 + card.cost" } else { "1" }.to_owned(), |stat| {
                format!("card.{stat}")
            }),
        ),
    ];
    // In one pass, as a column's name may look like a placeholder.
    let filling = |piece| values.iter().find(|(name, _)| *name == piece).map_or(piece, |(_, value)| value.as_str());
    TEMPLATE.split('@').map(filling).collect()
}

/// On one line, as people write it.
fn spaced(value: &Value) -> String {
    Vec::from_iter(format!("{value:#}").lines().map(str::trim_start)).join(" ")
}
