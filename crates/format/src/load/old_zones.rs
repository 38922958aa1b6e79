//! Rewrites the older spellings of a zone, with a warning that gives the new one.

use crate::decode::unknown_key;
use crate::node::Members;
use crate::{Fault, Name, Node};

pub(super) fn upgrade(file: &mut Node, faults: &mut Vec<Fault>) {
    let zones = file.get_mut("topology").and_then(|topology| topology.get_mut("zones")).and_then(Node::items_mut);
    for zone in zones.into_iter().flatten().filter_map(Node::members_mut) {
        list_to_name(zone, "visibility", ["public", "hidden"], faults);
        list_to_name(zone, "access", ["all", "none"], faults);
        initial(zone, faults);
        rules(zone, faults);
    }
}

fn list_to_name(zone: &mut Members, key: &str, [everyone, nobody]: [&str; 2], faults: &mut Vec<Fault>) {
    let Some(value) = zone.get_mut(key) else { return };
    let name = match value.items() {
        Some([]) => nobody,
        Some([only]) => match only.as_str() {
            Some("all") => everyone,
            Some("none") => nobody,
            Some("owner") => "owner",
            _ => return,
        },
        _ => return,
    };
    let fault = Fault::warning("old-form", value.span, format!("`{key}` as a list is an old form"));
    faults.push(fault.hint(format!("write `\"{key}\": \"{name}\"`")));
    *value = Node::text(name, value.span);
}

fn initial(zone: &mut Members, faults: &mut Vec<Fault>) {
    let Some((key, cards)) = zone.shift_remove_entry("initial") else { return };
    faults.push(if cards.is_null() || cards.items().is_some_and(<[Node]>::is_empty) {
        Fault::warning("old-form", key.span, "`initial` is an old key that does nothing")
            .hint("remove it: every zone starts empty, and `flow.setup` fills it")
    } else {
        let id = zone.get("id").and_then(Node::as_str).unwrap_or("…");
        Fault::error("zone-initial", key.span, "a zone cannot list the cards that it starts with")
            .hint(format!("use `flow.setup`: `{{ \"do\": \"create\", \"cards\": …, \"to\": \"{id}\" }}`"))
    });
}

/// `rules` used to be an object of settings. It is now a list of rules.
fn rules(zone: &mut Members, faults: &mut Vec<Fault>) {
    let is_old = |rules: &Node| rules.get("refill").or(rules.get("max_cards")).is_some();
    if !zone.get("rules").is_some_and(is_old) {
        return;
    }
    let Some((rules_key, rules)) = zone.shift_remove_entry("rules") else { return };
    let mut settings: Vec<(&str, &Name, &Node)> = Vec::new();
    for (key, value) in rules.members().into_iter().flatten() {
        match (key.as_str(), value.members()) {
            ("max_cards", _) => settings.push(("max_cards", key, value)),
            ("refill", None) => settings.push(("auto_refill_from", key, value)),
            ("refill", Some(refill)) => {
                for (key, value) in refill {
                    match key.as_str() {
                        "from" => settings.push(("auto_refill_from", key, value)),
                        "to" => settings.push(("auto_refill_to", key, value)),
                        _ => faults.push(unknown_key(key, &["from", "to"])),
                    }
                }
            }
            _ => faults.push(unknown_key(key, &["refill", "max_cards"])),
        }
    }
    let written: Vec<String> =
        settings.iter().map(|(new, _, value)| format!("\"{new}\": {}", value.to_json())).collect();
    let hint = if written.is_empty() { "remove it".to_owned() } else { format!("write `{}`", written.join(", ")) };
    faults
        .push(Fault::warning("old-form", rules_key.span, "`rules` as an object of settings is an old form").hint(hint));
    for (new, old, value) in settings {
        if zone.contains_key(new) {
            let fault = Fault::error("conflicting-keys", old.span, format!("this zone has `{new}` already"));
            faults.push(fault.hint("keep one of them"));
        } else {
            zone.insert(Name::new(new.to_owned(), old.span), value.clone());
        }
    }
}
