//! Finds the cards in a JSON file of any shape.

pub mod arena;
mod arena_check;
mod ff;

use crate::native::{Group, Row, identifies, no_name_column};
use crate::read::choose_sheets;
use crate::roles::Role;
use crate::text::{key_of, listed, member, put};
use cardwright_format::definition::CardFile;
use cardwright_format::{Fault, Name, Node, NodeKind};
use indexmap::IndexSet;

/// How far below the root a list of cards is looked for.
const DEEPEST_LIST: usize = 5;
/// The keys under which a file that holds other lists too keeps its cards.
const CARD_LISTS: [&str; 3] = ["cards", "cardlist", "carddata"];
const COMPILED_LISTS: [&str; 3] = ["member_db", "live_db", "energy_db"];

/// Whether this is in Cardwright's own format.
pub fn is_native(root: &Node) -> bool {
    let holds =
        |key, inner: &[&str]| root.get(key).is_some_and(|value| inner.iter().any(|key| value.get(key).is_some()));
    holds("content", &["cards", "card_files", "decks", "deck_files", "deck_rules"])
        || holds("briefing", &["game_name", "mechanic"])
        || holds("flow", &["phases", "setup"])
        || root.get("include").is_some_and(|include| include.items().is_some())
}

/// The name of the format, and the lists of cards.
pub fn groups(mut root: Node, settings: &CardFile, faults: &mut Vec<Fault>) -> Option<(&'static str, Vec<Group>)> {
    if let Some(fault) = arena::misplaced(&root) {
        faults.push(fault);
        return None;
    }
    let (span, is_ff) = (root.span, ff::is_ff(&root));
    let is_compiled = COMPILED_LISTS.iter().any(|list| root.get(list).is_some());
    if is_ff {
        ff::validate(&root, faults);
    }
    let mut finder = Finder { settings, faults, groups: Vec::new(), left_out: IndexSet::new() };
    finder.search(&mut root, "", 0);
    let mut groups = finder.groups;
    if let Some(first) = groups.first_mut() {
        first.left_out.extend(finder.left_out.iter().map(|key| format!("the list `{key}`")));
    }
    if groups.is_empty() && !take_unnamed(&mut root, &mut groups, faults) {
        return None;
    }
    if !choose_sheets(&mut groups, |group| &group.label, settings, span, faults) {
        return None;
    }
    let mut format = if is_ff { "FF" } else { "JSON" };
    for group in &mut groups {
        arena_check::check(&group.rows, faults);
        let is_lovecasim = is_compiled || group.rows.iter().any(is_lovecasim);
        for row in &mut group.rows {
            if arena::lift_faces(row, faults) {
                format = "TCG Arena";
            }
            if let Some(number) = row.fields.get("card_no").and_then(Node::to_name) {
                format = if is_compiled { "Lovecasim compiled" } else { "Lovecasim" };
                row.key = if is_lovecasim { Some(number) } else { row.key.take() };
            }
            if is_compiled && !row.fields.contains_key("type") {
                put(&mut row.fields, "type", Node::text(group.label.trim_end_matches("_db"), row.span));
            }
        }
        if is_compiled {
            group.label.clear();
        }
        ff::word_abilities(group);
    }
    Some((format, groups))
}

/// Other games' cards have a `card_no` too, which may be theirs only within a set.
fn is_lovecasim(row: &Row) -> bool {
    let has_own_key =
        ["hearts", "blades", "base_heart", "blade", "need_heart"].iter().any(|key| row.fields.contains_key(*key));
    let number = row.fields.get("card_no").and_then(Node::as_str);
    number.is_some_and(|number| has_own_key || number.starts_with("PL!") || number.starts_with("LL-"))
}

struct Finder<'a> {
    settings: &'a CardFile,
    faults: &'a mut Vec<Fault>,
    groups: Vec<Group>,
    /// The keys of the lists that have been reported, as each set of a file may have the same ones.
    left_out: IndexSet<String>,
}

/// The items of a list, or the values of a dictionary.
fn entries(node: &Node) -> Vec<&Node> {
    node.items().into_iter().flatten().chain(node.members().into_iter().flat_map(|all| all.values())).collect()
}

impl Finder<'_> {
    fn is_card(&self, node: &Node) -> bool {
        let names = |(key, value): (&Name, &Node)| {
            // A key such as `card` may hold the whole card, and not its name.
            let is_value =
                Role::Name.convert(value).is_some() || self.settings.columns.values().any(|path| path.contains('.'));
            is_value && identifies(key, self.settings) || **key == "face" && value.get("front").is_some()
        };
        node.members().is_some_and(|members| members.iter().any(names))
    }

    /// Whether most of its entries are cards. The first few speak for a long list.
    fn is_list(&self, node: &Node) -> bool {
        let sample: Vec<&Node> = entries(node).into_iter().take(200).collect();
        let cards = sample.iter().filter(|entry| self.is_card(entry)).count();
        if node.items().is_some() {
            return cards > 0 && cards * 4 >= sample.len();
        }
        // Beside a list of cards, objects with names describe the file.
        cards * 2 > sample.len() && !sample.iter().any(|entry| entry.items().is_some() && self.is_list(entry))
    }

    fn holds_cards(&self, node: &Node) -> bool {
        member(node, &CARD_LISTS).is_some_and(|list| self.is_list(list))
    }

    /// Takes the lists of cards out of `node`.
    fn search(&mut self, node: &mut Node, label: &str, depth: usize) {
        if depth > DEEPEST_LIST {
            return;
        }
        let holds_cards = self.holds_cards(node);
        // Sets that hold their cards have names too.
        if !holds_cards && self.is_list(node) && !entries(node).iter().take(200).any(|entry| self.holds_cards(entry)) {
            let rows = take_rows(node, self.faults);
            return self.groups.push(Group { label: label.to_owned(), rows, ..Group::default() });
        }
        let own_name = member(node, &["name", "title"]).and_then(Node::as_str).unwrap_or(label).to_owned();
        node.items_mut().into_iter().flatten().for_each(|item| self.search(item, label, depth + 1));
        for (key, value) in node.members_mut().into_iter().flatten() {
            let is_the_cards = CARD_LISTS.contains(&key_of(key).as_str());
            if is_the_cards || !holds_cards || !self.settings.sheets.is_empty() {
                self.search(value, if is_the_cards && depth > 0 { &own_name } else { key }, depth + 1);
            } else if self.is_list(value) && self.left_out.insert(key.value.clone()) {
                let fault = Fault::warning("list-left-out", key.span, format!("the list `{key}` is not read as cards"));
                self.faults.push(fault.hint("to read it, name it with `--sheet`, or in a game, in `sheets`"));
            }
        }
    }
}

fn take_rows(list: &mut Node, faults: &mut Vec<Fault>) -> Vec<Row> {
    let entries: Vec<(Option<Name>, Node)> = match std::mem::replace(&mut list.kind, NodeKind::Null) {
        NodeKind::Array(items) => items.into_iter().map(|item| (None, item)).collect(),
        NodeKind::Object(members) => members.into_iter().map(|(key, value)| (Some(key), value)).collect(),
        _ => Vec::new(),
    };
    let row = |(key, entry): (Option<Name>, Node)| match entry.kind {
        NodeKind::Object(fields) => Some(Row { key, ..Row::new(fields, entry.span) }),
        _ if key.is_some_and(|key| key.starts_with('$')) => None,
        _ => {
            let message = format!("this is {}, not a card, so it is left out", entry.describe());
            let hint = "a card is an object: `{ \"name\": … }`";
            faults.push(Fault::warning("not-a-card", entry.span, message).hint(hint));
            None
        }
    };
    entries.into_iter().filter_map(row).collect()
}

/// Deals with a file in which nothing has a name: a dictionary's keys still serve. False after a fault.
fn take_unnamed(root: &mut Node, groups: &mut Vec<Group>, faults: &mut Vec<Fault>) -> bool {
    let inner =
        root.members().and_then(|members| members.keys().find(|key| CARD_LISTS.contains(&&*key_of(key)))).cloned();
    let span = root.span;
    let Some(list) = (match inner {
        Some(key) => root.get_mut(&key),
        None => Some(root),
    }) else {
        return false;
    };
    let all = entries(list);
    let has_plain_value =
        |entry: &&Node| entry.members().is_some_and(|all| all.values().any(|value| value.members().is_none()));
    match (&list.kind, all.first().and_then(|first| first.members())) {
        (NodeKind::Array(_) | NodeKind::Object(_), _) if all.is_empty() => {
            faults.push(
                Fault::warning("no-cards", span, "this file holds no cards").hint("check that it is the right file"),
            );
            return true;
        }
        (NodeKind::Object(_), _) if all.iter().all(has_plain_value) => {
            groups.push(Group { rows: take_rows(list, faults), ..Group::default() });
            return true;
        }
        (NodeKind::Array(_), Some(first)) => {
            faults.push(no_name_column(all[0].span, &first.keys().cloned().collect::<Vec<_>>()));
        }
        _ => {
            let keys = list.members().map(|all| format!(" among {}", listed(all.keys()))).unwrap_or_default();
            let fault = Fault::error("unknown-format", span, format!("there is no list or dictionary of cards{keys}"));
            faults.push(fault.hint("a card file holds objects with names: `[{ \"name\": … }, …]`"));
        }
    }
    false
}
