//! Which of a sheet's columns gives each key of a card.

use crate::card::at_path;
use crate::game::SIDES;
use crate::native::{Group, Row, columns_of};
use crate::roles::{Role, is_numbered, is_part_of_text, translation};
use crate::text::{field_id, fold, integer, is_blank, is_no_number, key_of, put, scalar};
use cardwright_format::definition::CardFile;
use cardwright_format::{ColumnReading, Fault, Members, Name, Node, NodeKind};
use indexmap::IndexMap;
use std::collections::HashSet;

/// How one group's columns become a card.
pub struct Plan {
    /// The columns that hold each role: spellings of one name, of which a row has the first that suits.
    roles: Vec<(Role, Vec<String>)>,
    /// The columns whose text follows that of the first.
    more_text: Vec<String>,
    translations: Vec<(Role, String, String)>,
}

/// The columns that a mapping takes away. One that names cards goes on doing so, unless it is mapped to that role.
fn moved_columns(settings: &CardFile) -> impl Iterator<Item = &Name> {
    let stays = |column: &str| {
        [Role::Id, Role::Name].iter().any(|role| role.is_called(column) && !settings.columns.contains_key(role.key()))
    };
    settings.columns.values().filter(move |column| !stays(column))
}

/// Renames the mapped columns, and copies values out of nested ones.
pub fn apply_mapping(row: &mut Row, settings: &CardFile) {
    let found = |(field, path): (&Name, &Name)| Some((field.value.clone(), at_path(&row.fields, path)?.clone()));
    let mapped: Vec<(String, Node)> = settings.columns.iter().filter_map(found).collect();
    for column in moved_columns(settings) {
        if row.fields.shift_remove(column).is_none() {
            row.fields.retain(|key, _| key_of(key) != key_of(column));
        }
    }
    for field in settings.columns.keys() {
        set_aside(&mut row.fields, field);
    }
    mapped.into_iter().for_each(|(field, value)| put(&mut row.fields, &field, value));
}

/// Keeps a value whose key is needed for something else.
fn set_aside(fields: &mut Members, key: &str) {
    if let Some(index) = fields.get_index_of(key) {
        let mut other = Name::new(format!("source_{key}"), fields[index].span);
        while fields.contains_key(&other) {
            other.value.push('_');
        }
        // This cannot fail, as the key is new.
        let _ = fields.replace_index(index, other);
    }
}

impl Plan {
    pub fn of(group: &Group, settings: &CardFile, faults: &mut Vec<Fault>) -> Plan {
        let is_mapped = |column: &str| {
            settings.columns.contains_key(column) || moved_columns(settings).any(|from| **from == column)
        };
        let columns: Vec<(&Name, String)> =
            columns_of(group).into_iter().filter(|name| !is_mapped(name)).map(|name| (name, key_of(name))).collect();
        let mut roles = Vec::new();
        for role in Role::ALL {
            if let Some(field) = settings.columns.keys().find(|field| Role::of_field(field) == Some(role)) {
                roles.push((role, vec![field.value.clone()]));
                continue;
            }
            let called = |alias| columns.iter().filter(move |(_, key)| key == alias).map(|&(name, _)| name).collect();
            let mut candidates = role.aliases().iter().map(called);
            let Some(mut names) = candidates.find(|names: &Vec<&Name>| suits(role, names, group)) else { continue };
            // One file may well say `legality` on some cards and `_legal` on others.
            if role == Role::Legality {
                names.extend(candidates.filter(|names| suits(role, names, group)).flatten());
            }
            names.sort_by_key(|name| name.as_str() != role.key());
            if let [first, second, ..] = names[..]
                && **first != role.key()
                && !group.columns.is_empty()
            {
                let message = format!("both `{first}` and `{second}` could hold the card's {}", role.key());
                faults.push(Fault::error("ambiguous-column", second.span, message).hint("rename one of them"));
            }
            roles.push((role, names.iter().map(|name| name.value.clone()).collect()));
        }
        let more_text = more_text(&mut roles, &columns, group, settings);
        let mapped = settings.columns.keys();
        let translated = |name: &Name| translation(name).map(|(role, code)| (role, code, name.value.clone()));
        Plan {
            roles,
            more_text,
            translations: mapped.chain(columns.iter().map(|&(name, _)| name)).filter_map(translated).collect(),
        }
    }

    /// Whether a column's values are text, whatever they look like.
    pub fn is_text(&self, column: &str) -> bool {
        self.role_of(column).is_some_and(|role| !matches!(role, Role::Cost | Role::Count))
    }

    fn role_of(&self, column: &str) -> Option<Role> {
        let has_it = |columns: &[String]| columns.iter().any(|known| known == column);
        let role = self.roles.iter().find(|(_, columns)| has_it(columns)).map(|&(role, _)| role);
        role.or(has_it(&self.more_text).then_some(Role::Text))
    }

    /// What becomes of a column of the file.
    pub fn readings(&self, column: &str, settings: &CardFile) -> Vec<ColumnReading> {
        let is_from_it =
            |path: &str| [path, path.split('.').next().unwrap_or_default()].map(key_of).contains(&key_of(column));
        let mapped = settings.columns.iter().filter(|(_, path)| is_from_it(path)).map(|(field, _)| field.as_str());
        let stays = !moved_columns(settings).any(|moved| key_of(moved) == key_of(column));
        let reading = |name: &str| {
            let translated = self.translations.iter().find(|(.., known)| known == name);
            let translated = translated.map(|(role, code, _)| format!("{} ({code})", role.key()));
            let key = self.role_of(name).map(|role| role.key().to_owned()).or(translated);
            let is_field = key.is_none();
            ColumnReading {
                column: column.to_owned(),
                key: key.unwrap_or_else(|| field_id(name)),
                is_field,
                is_unused: false,
            }
        };
        mapped.chain(stays.then_some(column)).map(reading).collect()
    }

    /// Adds the other columns of text to the card's, a line each.
    fn join_text(&self, card: &mut Members, data: &mut Members) {
        for column in &self.more_text {
            let Some(more) = data.get(column.as_str()).and_then(|value| Role::Text.convert(value)) else { continue };
            let Some(words) = more.as_str().filter(|_| !is_no_number(&more)) else { continue };
            match card.get_mut(Role::Text.key()).map(|text| &mut text.kind) {
                None => put(card, Role::Text.key(), more.clone()),
                Some(NodeKind::String(text)) if !is_numbered(column) && text.contains(words) => {}
                Some(NodeKind::String(text)) => *text = format!("{text}\n{words}"),
                Some(_) => continue,
            }
            // A column such as `Ability` may be a keyword that rules read as a field, too.
            if is_numbered(column) {
                data.shift_remove(column.as_str());
            }
        }
    }

    pub fn card(&self, row: Row, settings: &CardFile, faults: &mut Vec<Fault>) -> Option<Node> {
        let Row { key, fields: mut data, span, .. } = row;
        self.replace_values(&mut data, settings);
        let mut card = Members::new();
        let key = key.filter(|_| !settings.columns.contains_key("id"));
        if let Some(key) = &key {
            put(&mut card, "id", Node::text(key.as_str(), key.span));
        }
        for (role, columns) in &self.roles {
            let suited = |column: &String| Some((column.clone(), role.convert(data.get(column.as_str())?)?));
            match columns.iter().find_map(suited) {
                Some((_, id)) if *role == Role::Id && key.as_ref().is_some_and(|key| id.as_str() != Some(key)) => {}
                Some((column, value)) => {
                    data.shift_remove(column.as_str());
                    put(&mut card, role.key(), value);
                }
                // A game must be able to tell that a cost such as `X` was given, whatever its column was called.
                None if matches!(role, Role::Cost | Role::Count) => {
                    if let Some(value) = columns.iter().find_map(|column| data.shift_remove(column.as_str())) {
                        put(&mut data, role.key(), value);
                    }
                }
                None if matches!(role, Role::Id | Role::Name) => {
                    data.retain(|key, value| !columns.contains(key) || !is_blank(value))
                }
                None => {}
            }
        }
        for role in [Role::Name, Role::Text] {
            self.translate(role, &mut card, &mut data);
        }
        self.join_text(&mut card, &mut data);
        card.keys().for_each(|key| set_aside(&mut data, key));
        if !card.contains_key("id") && !card.contains_key("name") {
            let fault = Fault::warning("unnamed-card", span, "this has no name or id, so it is left out");
            faults.push(fault.hint("give it a name, or remove it"));
            return None;
        }
        if let Some(count) = data.get("count").filter(|count| !is_no_number(count)) {
            let fault = Fault::warning("bad-count", count.span, "this is not a number of copies");
            faults.push(fault.hint("write a whole number from 0 to 65535"));
        }
        if !data.is_empty() {
            put(&mut card, "data", Node::object(data, span));
        }
        Some(Node::object(card, span))
    }

    fn replace_values(&self, data: &mut Members, settings: &CardFile) {
        fn replace(value: &mut Node, replacements: &IndexMap<Name, Node>) {
            value.items_mut().into_iter().flatten().for_each(|item| replace(item, replacements));
            let Some(written) = scalar(value).map(|text| fold(&text)) else { return };
            if let Some((_, new)) = replacements.iter().find(|(old, _)| fold(old) == written) {
                value.kind = new.kind.clone();
            }
        }
        for (field, replacements) in &settings.values {
            let of_role = self.roles.iter().find(|(role, _)| Some(*role) == Role::of_field(field));
            let is_meant = |column: &Name| match of_role {
                Some((_, columns)) => columns.contains(column),
                None => key_of(column) == key_of(field),
            };
            for (key, value) in data.iter_mut() {
                if is_meant(key) {
                    replace(value, replacements);
                } else if let Some(face) = value.members_mut().filter(|_| SIDES.contains(&key.as_str())) {
                    face.get_mut(field.as_str()).into_iter().for_each(|value| replace(value, replacements));
                }
            }
        }
    }

    /// Splits a name or text into the one that is shown by default and those in other languages.
    fn translate(&self, role: Role, card: &mut Members, data: &mut Members) {
        let mut languages = card.get(role.key()).and_then(Node::members).cloned().unwrap_or_default();
        for (_, code, column) in self.translations.iter().filter(|(of, ..)| *of == role) {
            let text = data.get(column.as_str()).and_then(|text| Some(Node::text(scalar(text)?, text.span)));
            if let Some(text) = text.filter(|_| !languages.contains_key(code.as_str())) {
                data.shift_remove(column.as_str());
                put(&mut languages, code, text);
            }
        }
        let Some(first) = languages.values().next().cloned() else { return };
        if card.get(role.key()).is_none_or(|given| given.as_str().is_none()) {
            put(card, role.key(), languages.shift_remove("en").unwrap_or(first));
        }
        if let Some(span) = languages.values().next().map(|text| text.span) {
            put(card, &format!("{}_localised", role.key()), Node::object(languages, span));
        }
    }
}

/// Finds the columns of text beside the first, and makes one of them the first if a description or nothing was.
fn more_text(
    roles: &mut Vec<(Role, Vec<String>)>,
    columns: &[(&Name, String)],
    group: &Group,
    settings: &CardFile,
) -> Vec<String> {
    let has_words = |column: &&Name| {
        let mut values = group.rows.iter().filter_map(|row| row.fields.get(*column));
        values.any(|value| value.as_str().is_some() && integer(value).is_none())
    };
    let is_mapped = settings.columns.keys().any(|field| Role::of_field(field) == Some(Role::Text));
    let first = roles.iter().find(|(role, _)| *role == Role::Text).map(|(_, names)| names.clone()).unwrap_or_default();
    // Another program's JSON often has the same text twice, in two forms.
    let is_wanted =
        |column: &&Name| !is_mapped && (!group.columns.is_empty() || is_numbered(column) || first.is_empty());
    let found =
        columns.iter().map(|&(name, _)| name).filter(is_wanted).filter(|name| is_part_of_text(name)).filter(has_words);
    let mapped = settings.columns.keys().filter(|field| is_numbered(field) && is_part_of_text(field));
    let mut more: Vec<String> =
        found.chain(mapped).map(|name| name.value.clone()).filter(|name| !first.contains(name)).collect();
    if !more.is_empty() && !first.iter().any(|name| is_part_of_text(name)) {
        roles.retain(|(role, _)| *role != Role::Text);
        roles.push((Role::Text, vec![more.remove(0)]));
    }
    more
}

/// Whether these columns, which have one of a role's names, hold what the role does.
fn suits(role: Role, columns: &[&Name], group: &Group) -> bool {
    let Some(first) = columns.first() else { return false };
    let values = group.rows.iter().filter_map(|row| columns.iter().find_map(|name| row.fields.get(*name)));
    let mut values = values.filter(|value| !is_blank(value));
    match role {
        Role::Cost | Role::Count => true,
        // A code or a number is often a card's only within its set.
        Role::Id if role.aliases()[..2].iter().all(|sure| *sure != key_of(first)) => {
            values.filter_map(scalar).collect::<HashSet<_>>().len() == group.rows.len()
        }
        // A column `Effect` may hold only the amount of one.
        Role::Text => values.any(|value| role.convert(value).is_some() && integer(value).is_none()),
        _ if role.is_doubtful() => values.all(|value| role.convert(value).is_some()),
        _ => values.any(|value| role.convert(value).is_some()),
    }
}
