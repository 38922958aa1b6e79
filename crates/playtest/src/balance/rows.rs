//! Results as CSV, for spreadsheets.

use super::{Comparison, GameRow, SweepResults};
use serde::Serialize;
use serde_json::Value;

/// Keys that name an entry of a list, rather than measure it.
const NAMING_KEYS: [&str; 6] = ["id", "reason", "measure", "holder", "code", "name"];

/// Every figure of the JSON in a row of its own: its section, what it is about, what it measures, and its interval.
pub(super) fn by_figure(report: &impl Serialize) -> Vec<u8> {
    let mut sheet = Sheet::new(["section", "subject", "measure", "value", "low", "high"]);
    for Figure { section, subject, measure, values } in figures(report) {
        sheet.row([section, subject, measure].map(Value::from).into_iter().chain(values));
    }
    sheet.finish()
}

pub fn games_as_csv(games: &[GameRow]) -> Vec<u8> {
    let mut sheet = Sheet::new(games.first().into_iter().flat_map(|game| game.keys()).map(String::as_str));
    games.iter().for_each(|game| sheet.row(game.values().cloned()));
    sheet.finish()
}

/// As JSON Lines.
pub fn games_as_lines(games: &[GameRow]) -> Vec<u8> {
    games.iter().flat_map(|game| format!("{}\n", Value::from(game.clone())).into_bytes()).collect()
}

pub(super) fn comparison(comparison: &Comparison) -> Vec<u8> {
    let mut sheet =
        Sheet::new(["section", "measure", "a", "b", "difference", "low", "high", "is_clear", "games", "bots"]);
    for (section, changes) in
        [("changes", &comparison.changes), ("cards", &comparison.cards), ("card_edges", &comparison.card_edges)]
    {
        for change in changes {
            let figures = [change.a, change.b, change.difference.value, change.difference.low, change.difference.high];
            let start = [section.into(), change.measure.as_str().into()].into_iter().chain(figures.map(Value::from));
            sheet.row(start.chain([
                change.is_clear.into(),
                comparison.games.into(),
                comparison.conditions[0].bots.join(" ").into(),
            ]));
        }
    }
    sheet.finish()
}

/// A row for each point, and a column for each figure.
pub(super) fn sweep(results: &SweepResults) -> Vec<u8> {
    let mut columns = indexmap::IndexSet::new();
    let mut rows = Vec::new();
    for point in &results.points {
        let mut row: Vec<(String, Value)> = Vec::new();
        for (name, value) in &point.values {
            row.push((name.clone(), value.parse::<i64>().map_or_else(|_| value.as_str().into(), Value::from)));
        }
        row.push(("bots".into(), results.conditions.bots.join(" ").into()));
        for Figure { section, subject, measure, values } in
            figures(point).into_iter().filter(|figure| figure.section != "values")
        {
            let name =
                [section, subject, measure].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
            let present = ["", " low", " high"].into_iter().zip(values).filter(|(_, value)| !value.is_null());
            row.extend(present.map(|(end, value)| (format!("{name}{end}"), value)));
        }
        columns.extend(row.iter().map(|(name, _)| name.clone()));
        rows.push(row.into_iter().collect::<std::collections::BTreeMap<_, _>>());
    }
    let mut sheet = Sheet::new(columns.iter().map(String::as_str));
    for mut row in rows {
        sheet.row(columns.iter().map(|name| row.remove(name).unwrap_or_default()));
    }
    sheet.finish()
}

#[derive(Clone, Default)]
struct Figure {
    section: String,
    subject: String,
    measure: String,
    /// With the ends of its interval, if it has one.
    values: [Value; 3],
}

fn figures(results: &impl Serialize) -> Vec<Figure> {
    let mut found = Vec::new();
    let document = serde_json::to_value(results).unwrap_or_default();
    for (key, value) in document.as_object().into_iter().flatten() {
        let is_section = value.is_array() || value.is_object() && value.get("low").is_none();
        let (section, measure) = if is_section { (key.clone(), String::new()) } else { (String::new(), key.clone()) };
        collect(value, Figure { section, measure, ..Figure::default() }, &mut found);
    }
    found
}

fn collect(value: &Value, at: Figure, found: &mut Vec<Figure>) {
    let joined = |start: &str, word: &str| if start.is_empty() { word.to_owned() } else { format!("{start} {word}") };
    let measure = |word: &str| Figure { measure: joined(&at.measure, word), ..at.clone() };
    match value {
        Value::Null => {}
        Value::Object(_) if value.get("low").is_some() && value.get("value").is_some() => {
            found.push(Figure { values: ["value", "low", "high"].map(|key| value[key].clone()), ..at });
        }
        Value::Object(members) => {
            let naming =
                NAMING_KEYS.into_iter().find(|key| members.contains_key(*key)).filter(|_| !at.subject.is_empty());
            let figures = members.iter().filter(|(key, _)| Some(key.as_str()) != naming);
            figures.for_each(|(key, member)| collect(member, measure(key), found));
        }
        Value::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                let name = NAMING_KEYS.into_iter().find_map(|key| item.get(key)?.as_str());
                match (item, name) {
                    // A value and how often it occurred.
                    (Value::Array(pair), _) if pair.len() == 2 => {
                        collect(&pair[1], measure(&pair[0].to_string()), found)
                    }
                    // Two bots or decks may have one name.
                    (_, Some(name)) if item.get("wins").is_some() => {
                        collect(item, Figure { subject: format!("{position} {name}"), ..at.clone() }, found)
                    }
                    (_, Some(name)) => collect(
                        item,
                        Figure { subject: joined(&at.subject, name), measure: String::new(), ..at.clone() },
                        found,
                    ),
                    _ if at.measure.is_empty() => {
                        collect(item, Figure { subject: position.to_string(), ..at.clone() }, found)
                    }
                    _ => collect(item, measure(&position.to_string()), found),
                }
            }
        }
        _ => found.push(Figure { values: [value.clone(), Value::Null, Value::Null], ..at }),
    }
}

struct Sheet(csv::Writer<Vec<u8>>);

impl Sheet {
    fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        // Without a byte order mark, Excel does not read the file as UTF-8.
        let mut sheet = Self(csv::Writer::from_writer("\u{feff}".into()));
        sheet.row(headings.into_iter().map(Value::from));
        sheet
    }

    fn row(&mut self, cells: impl IntoIterator<Item = Value>) {
        let text = |cell: Value| match cell {
            Value::Null => String::new(),
            // A spreadsheet would run these as formulas.
            Value::String(text)
                if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) =>
            {
                format!("'{text}")
            }
            Value::String(text) => text,
            number => number.to_string(),
        };
        self.0.write_record(cells.into_iter().map(text)).expect("rows are of one length, and go to memory");
    }

    fn finish(self) -> Vec<u8> {
        self.0.into_inner().expect("writing to memory cannot fail")
    }
}
