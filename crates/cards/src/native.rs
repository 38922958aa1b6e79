//! Turns rows of any origin into native cards, losing no field.

use crate::card::{Card, at_path};
use crate::numbers::read_thousands;
use crate::plan::{Plan, apply_mapping};
use crate::roles::is_name;
use crate::text::{and_more, key_of, listed, put, slug};
use cardwright_format::definition::CardFile;
use cardwright_format::{Fault, Members, Name, Node, SheetReading, Span};
use indexmap::IndexSet;
use std::collections::{HashMap, HashSet};

/// One card as its file has it.
pub struct Row {
    /// Its key, in a dictionary of cards.
    pub key: Option<Name>,
    pub fields: Members,
    pub span: Span,
    /// In a table, the last heading above it.
    pub heading: Option<String>,
}

impl Row {
    pub fn new(fields: Members, span: Span) -> Self {
        Row { key: None, fields, span, heading: None }
    }
}

/// A sheet, or one list of a JSON file.
#[derive(Default)]
pub struct Group {
    pub label: String,
    /// A table's header. Empty for JSON, whose columns are the keys of its rows.
    pub columns: Vec<Name>,
    pub rows: Vec<Row>,
    /// Whether it comes from where one thousand is written `1.000`.
    pub has_decimal_comma: bool,
    /// What was not read, and why. A sheet that is left out whole has no columns.
    pub left_out: Vec<String>,
}

/// `group_key` is the field that tells from which of several groups a card came.
pub fn cards(
    groups: Vec<Group>,
    group_key: &str,
    settings: &CardFile,
    faults: &mut Vec<Fault>,
) -> (Vec<Card>, Vec<SheetReading>) {
    check_mapping(&groups, settings, faults);
    let is_one_of_several = groups.iter().filter(|group| !group.rows.is_empty()).count() > 1;
    let (mut cards, mut readings) = (Vec::new(), Vec::new());
    for mut group in groups {
        let is_ignored = |column: &str| settings.ignore.iter().any(|ignored| key_of(ignored) == key_of(column));
        let (ignored, written): (Vec<Name>, Vec<Name>) =
            columns_of(&group).into_iter().cloned().partition(|column| is_ignored(column));
        group.left_out.extend(ignored.iter().map(|column| format!("the column `{column}`, which is ignored")));
        group.columns.retain(|column| !ignored.contains(column));
        for row in &mut group.rows {
            ignored.iter().for_each(|column| drop(row.fields.shift_remove(column)));
            apply_mapping(row, settings);
        }
        let plan = Plan::of(&group, settings, faults);
        read_thousands(&mut group, |column| !plan.is_text(column));
        let (before, source) = (cards.len(), group.rows.first().map_or(0, |row| row.span.file));
        for mut row in group.rows {
            if is_one_of_several && !group.label.is_empty() && !row.fields.contains_key(group_key) {
                put(&mut row.fields, group_key, Node::text(group.label.as_str(), row.span));
            }
            cards.extend(plan.card(row, settings, faults));
        }
        readings.push(SheetReading {
            file: String::new(),
            sheet: group.label,
            source,
            cards: cards.len() - before,
            columns: written.iter().flat_map(|column| plan.readings(column, settings)).collect(),
            left_out: group.left_out,
        });
    }
    give_ids(&mut cards, faults);
    link_backs(&mut cards);
    (cards.into_iter().map(Card::new).collect(), readings)
}

/// A column `back` that names only other cards of the file gives their other faces. It may also name pictures.
fn link_backs(cards: &mut [Node]) {
    let ids: HashSet<&str> = cards.iter().filter_map(|card| card.get("id")?.as_str()).collect();
    let names_another = |card: &Node| match card.get("data").and_then(|data| data.get("back")) {
        Some(back) => {
            back.as_str().is_some_and(|id| ids.contains(id) && card.get("id").and_then(Node::as_str) != Some(id))
        }
        None => true,
    };
    if !cards.iter().all(names_another) {
        return;
    }
    for card in cards {
        let Some(back) = card.get_mut("data").and_then(|data| data.take("back")) else { continue };
        card.members_mut().into_iter().for_each(|card| put(card, "back", back.clone()));
    }
}

pub fn columns_of(group: &Group) -> IndexSet<&Name> {
    group.columns.iter().chain(group.rows.iter().flat_map(|row| row.fields.keys())).collect()
}

fn check_mapping(groups: &[Group], settings: &CardFile, faults: &mut Vec<Fault>) {
    if settings.columns.is_empty() && settings.ignore.is_empty() {
        return;
    }
    let columns: IndexSet<&Name> = groups.iter().flat_map(columns_of).collect();
    let rows = groups.iter().flat_map(|group| &group.rows);
    for wanted in settings.columns.values().chain(&settings.ignore) {
        let is_there = columns.iter().any(|column| key_of(column) == key_of(wanted))
            || rows.clone().any(|row| at_path(&row.fields, wanted).is_some());
        if !is_there {
            let span = place_of_setting(wanted, columns.first().map(|first| first.span));
            let fault = Fault::error("unknown-column", span, format!("the card file has no column `{wanted}`"));
            faults.push(fault.suggest(wanted, &columns));
        }
    }
}

/// A setting from the command line has no place of its own.
pub fn place_of_setting(setting: &Name, otherwise: Option<Span>) -> Span {
    otherwise.filter(|_| setting.span == Span::default()).unwrap_or(setting.span)
}

/// Makes an id from the name where there is none, and makes every id differ.
fn give_ids(cards: &mut [Node], faults: &mut Vec<Fault>) {
    let text_of = |card: &Node, key| card.get(key).and_then(Node::to_name);
    let mut taken: HashSet<String> = cards.iter().filter_map(|card| Some(text_of(card, "id")?.value)).collect();
    taken.extend(["none", "done", ""].map(String::from));
    let reported: HashSet<Span> =
        faults.iter().filter(|fault| fault.code == "duplicate-id").map(|fault| fault.span).collect();
    let (mut seen, mut next_number, mut repeated) = (HashSet::new(), HashMap::new(), Vec::new());
    for card in cards {
        let given = text_of(card, "id");
        let Some(Name { value: written, span }) = given.clone().or_else(|| text_of(card, "name")) else { continue };
        let stem = given.as_ref().map_or_else(|| slug(&written), |id| id.value.clone());
        let stem = if stem.is_empty() { written.clone() } else { stem };
        let is_first = seen.insert(stem.clone());
        if given.is_some() && is_first {
            continue;
        }
        let mut id = stem.clone();
        while !taken.insert(id.clone()) {
            id = format!("{stem}_{}", next_number.entry(stem.clone()).and_modify(|number| *number += 1).or_insert(2));
        }
        if given.is_some() {
            let fault = Fault::warning("duplicate-id", span, format!("an earlier card also has the id `{stem}`"));
            let fault = fault.hint(format!("give each card its own id; until then this one is `{id}`"));
            faults.extend((!reported.contains(&span)).then_some(fault));
        } else if !is_first {
            repeated.push((Name::new(written, span), id.clone()));
        }
        if let Some(members) = card.members_mut() {
            members.shift_insert(0, Name::new("id".to_owned(), span), Node::text(id, span));
        }
    }
    if let Some((name, id)) = repeated.first() {
        let more = and_more(repeated.len() - 1);
        let message = format!("the name `{name}`{more} came before, so this card's id is `{id}`");
        let hint = "add an `id` column, so that ids stay the same when rows move";
        faults.push(Fault::warning("repeated-name", name.span, message).hint(hint));
    }
}

/// The fault of a file in which nothing names a card.
pub fn no_name_column(span: Span, columns: &[Name]) -> Fault {
    let hint = "call a column `name`, or say which it is: `--column name=COLUMN`, or in a game, `columns`";
    Fault::error("no-name-column", span, format!("no column holds the cards' names among {}", listed(columns)))
        .hint(hint)
}

/// Whether cards can be told apart by this column.
pub fn identifies(column: &str, settings: &CardFile) -> bool {
    let mapped = ["name", "id"].into_iter().filter_map(|role| settings.columns.get(role));
    let mut roots = mapped.flat_map(|path| [path.as_str(), path.split('.').next().unwrap_or_default()]);
    is_name(column)
        || ["id", "cardid", "cardno"].contains(&&*key_of(column))
        || roots.any(|root| key_of(root) == key_of(column))
}
