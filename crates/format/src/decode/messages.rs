//! The decoder's faults, in designers' words.

use crate::fault::closest;
use crate::merge::where_it_belongs;
use crate::{Fault, Name, Node, NodeKind, Span};

pub(super) const WHOLE_NUMBER: &str = "a whole number";
pub(super) const BOOL: &str = "true or false";
pub(super) const TEXT: &str = "text";
pub(super) const NAME: &str = "a name in quotes";
pub(crate) const LIST: &str = "a list";
pub(crate) const EFFECT: &str = "an effect";
pub(crate) const OBJECT: &str = "an object";

pub(crate) fn wrong_type(node: &Node, expected: &str) -> Fault {
    let fault = |found: &str| Fault::error("wrong-type", node.span, format!("expected {expected}, found {found}"));
    let hint = match &node.kind {
        NodeKind::String(text) if expected == WHOLE_NUMBER && text.trim().parse::<i64>().is_ok() => {
            return fault("a number in quotes").hint(format!("remove the quotes: {}", text.trim()));
        }
        NodeKind::String(text) if expected == BOOL && text.to_lowercase().parse::<bool>().is_ok() => {
            format!("remove the quotes: {}", text.to_lowercase())
        }
        NodeKind::Float(value) if expected.starts_with(WHOLE_NUMBER) => match value {
            _ if value.abs() >= i64::MAX as f64 => "use a smaller number".to_owned(),
            _ if value.fract() == 0.0 => format!("write it with no point or exponent: {value}"),
            _ => "games count in whole numbers; round it, or scale all such numbers up".to_owned(),
        },
        NodeKind::Integer(_) | NodeKind::Float(_) | NodeKind::Bool(_) if expected == TEXT => {
            format!("put it in quotes: \"{}\"", node.to_json())
        }
        NodeKind::String(_) if expected == WHOLE_NUMBER => {
            "write a plain number: this key takes no expression".to_owned()
        }
        NodeKind::Null => format!("write {expected}, or leave it out"),
        NodeKind::Array(items) if items.len() == 1 && expected != OBJECT => "remove the `[ ]` around it".to_owned(),
        _ if expected == LIST => "a list goes in `[ ]`, with commas between its items".to_owned(),
        _ if expected == OBJECT => "an object is written `{ \"key\": value, … }`".to_owned(),
        _ if expected == TEXT => "write text in double quotes".to_owned(),
        _ if expected == EFFECT => "an effect is written `{ \"do\": \"its_name\", … }`".to_owned(),
        _ => format!("write {expected} here"),
    };
    fault(node.describe()).hint(hint)
}

pub(super) fn out_of_range(span: Span, value: i64, least: i128, most: i128) -> Fault {
    let (side, hint) = if i128::from(value) < least {
        ("small", format!("use {least} or more"))
    } else {
        ("large", format!("use {most} or less"))
    };
    Fault::error("out-of-range", span, format!("{value} is too {side} here")).hint(hint)
}

pub(crate) fn unknown_key(key: &Name, known: &[&str]) -> Fault {
    let fault = Fault::error("unknown-key", key.span, format!("unknown key `{key}`")).hint("remove it");
    if closest(key, known.iter().copied()).is_none() {
        if let Some(note) = closest(key, ["$schema", "$comment", "$ignore_warnings"]) {
            return fault.suggest(key, [note]);
        }
        // A pick, a modifier and an action each have their own words for their bounds.
        let bounds = [&["up_to", "at_most", "max"][..], &["at_least", "min"]];
        let mut alike = bounds.into_iter().filter(|words| words.contains(&key.as_str())).flatten();
        if let Some(word) = alike.find(|word| known.contains(word)) {
            return fault.hint(format!("here it is called `{word}`"));
        }
        if let Some(hint) = where_it_belongs(key, known) {
            return fault.hint(hint);
        }
    }
    fault.suggest(key, known)
}

pub(super) fn unknown_value(span: Span, value: &str, known: &[&str]) -> Fault {
    Fault::error("unknown-value", span, format!("unknown value `{value}`")).suggest(value, known)
}

pub(super) fn missing_key(object: &Node, key: &str) -> Fault {
    let owner = object.get("id").and_then(Node::as_str).map(|id| format!(" in `{id}`")).unwrap_or_default();
    Fault::error("missing-key", object.span, format!("missing key `{key}`{owner}")).hint(format!("add `\"{key}\": …`"))
}

pub(super) fn two_spellings(object: Span, key: &str) -> Fault {
    let hint = if key == "do" { "`id` is another spelling of `do`; keep one of them" } else { "keep one of them" };
    Fault::error("duplicate-key", object, format!("`{key}` is given twice, in two spellings")).hint(hint)
}
