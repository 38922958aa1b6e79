//! A card file's values as fields: which there are, what type suits them, and each in its field's type.

use super::faces::SIDES;
use super::uses::Uses;
use crate::numbers::{Number, number, whole_number};
use crate::roles::split_list;
use crate::text::{field_id, fold, in_english, is_among, is_blank, is_no_number, scalar, truth};
use cardwright_format::{Fault, Node, NodeKind, Span};
use std::collections::{HashMap, HashSet};

/// The most that a `symbols` field can hold.
const MOST_SYMBOLS: usize = 52;
/// Longer values make a field `text`.
const LONGEST_SYMBOL: usize = 60;
const LARGEST_INTEGER: u64 = 1 << 53;

/// A plain value of a card's `data`, or a list of texts.
pub struct Value {
    /// The id of its field: `stats_speed` for `speed` inside `stats`, and `hearts_0` for the first number of a list.
    pub id: String,
    /// Its key, as it is written.
    pub label: String,
    pub node: Node,
}

pub fn values(data: &Node) -> Vec<Value> {
    fn collect(node: &Node, label: String, values: &mut Vec<Value>) {
        let node = in_english(node);
        let inner = |key: &str| format!("{label} {key}");
        match &node.kind {
            NodeKind::Object(members) => members.iter().for_each(|(key, value)| collect(value, inner(key), values)),
            NodeKind::Array(items) if items.iter().any(|item| scalar(item).is_none()) => {}
            _ if is_blank(node) => {}
            _ => {
                let numbers =
                    node.items().filter(|items| items.iter().all(|item| matches!(item.kind, NodeKind::Integer(_))));
                for (index, number) in numbers.into_iter().flatten().enumerate() {
                    collect(number, inner(&index.to_string()), values);
                }
                values.push(Value { id: field_id(&label), label, node: node.clone() });
            }
        }
    }
    let mut values = Vec::new();
    let is_face = |key: &str, value: &Node| SIDES.contains(&key) && value.members().is_some();
    for (key, value) in data.members().into_iter().flatten().filter(|(key, value)| !is_face(key, value)) {
        collect(value, key.value.clone(), &mut values);
    }
    values
}

/// The type of a field that has these values. `None` if no type holds them.
pub fn infer_type(id: &str, values: &[&Node], uses: &Uses, faults: &mut Vec<Fault>) -> Option<&'static str> {
    let fits_set = || {
        let items = values.iter().flat_map(|value| items(value, &[]));
        items.map(|(text, _)| fold(&text)).collect::<HashSet<_>>().len() <= MOST_SYMBOLS
    };
    if values.iter().any(|value| value.items().is_some()) {
        return fits_set().then_some("symbols");
    }
    let given = Vec::from_iter(values.iter().copied().filter(|value| !is_no_number(value)));
    let is_whole = |value: &&Node| whole_number(value).is_some_and(|n| n.unsigned_abs() <= LARGEST_INTEGER);
    // `007` is a label, unless rules count with it.
    let is_padded = |value: &&Node| {
        value.as_str().is_some_and(|text| text.len() > 1 && text.starts_with('0') && !text.contains(['.', ',', '%']))
    };
    if given.iter().all(is_whole)
        && !given
            .iter()
            .filter(|value| is_padded(value))
            .filter_map(|value| value.as_str())
            .any(|text| uses.names(text) || !uses.reads(id))
    {
        return Some("integer");
    }
    let is_truth =
        |value: &&Node| scalar(value).is_some_and(|text| ["true", "false", "yes", "no"].contains(&&*fold(&text)));
    if values.iter().all(is_truth) {
        return Some("bool");
    }
    if let Some(odd) = given.iter().find(|value| !is_whole(value)) {
        let numbers = given.iter().filter(|value| number(value).is_some()).count();
        // Such as `3+` or `1d6`.
        let near = given
            .iter()
            .filter(|value| scalar(value).is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit())));
        if (numbers * 4 >= given.len() || near.count() == given.len()) && (uses.reads(id) || uses.is_on_face(id)) {
            faults.extend(
                (!faults.iter().any(|fault| fault.span == odd.span && fault.code == "error-cell"))
                    .then(|| mixed_field(id, odd, &given, uses)),
            );
        }
        if numbers > 0 {
            return Some("symbol");
        }
    }
    if values.iter().any(|value| value.as_str().is_some_and(|text| text.len() > LONGEST_SYMBOL)) {
        return Some("text");
    }
    // `Fire, Ice` is a list if `Fire` is a value too. `Smith, John` is not.
    let texts: HashSet<String> = given.iter().filter_map(|value| value.as_str()).map(fold).collect();
    let is_list = |text: &str| {
        split_list(text).nth(1).is_some()
            && !uses.names(text)
            && split_list(text).any(|item| texts.contains(&fold(item)) || uses.names(item))
    };
    Some(if given.iter().filter_map(|value| value.as_str()).any(is_list) && fits_set() { "symbols" } else { "symbol" })
}

/// The fault of a column of numbers with an `odd` value in it. As symbols, its values rank in the order of the rows.
fn mixed_field(id: &str, odd: &Node, values: &[&Node], uses: &Uses) -> Fault {
    let mut seen = HashSet::new();
    let ranked = values.iter().filter_map(|value| whole_number(value)).filter(|&number| seen.insert(number));
    let is_like_ranks =
        ranked.is_sorted() && values.iter().all(|value| number(value).is_none() || whole_number(value).is_some());
    if !uses.reads(id)
        || values.iter().all(|value| number(value).is_none())
        || is_like_ranks && values.iter().all(|value| number(value).is_some() || is_rank(value))
    {
        let message = format!("this is not a whole number, so the field `{id}` is read as text on every card");
        return Fault::warning("mixed-field", odd.span, message).hint("correct it, or declare the field's `type`");
    }
    bad_number(id, odd)
}

/// Whether it may be such as the `Q` among the ranks of a deck. An `X` stands for a number.
fn is_rank(value: &Node) -> bool {
    value
        .as_str()
        .is_some_and(|text| text.chars().all(|c| c.is_alphabetic() || c == ' ') && !is_among(&fold(text), "x tbd todo"))
}

fn bad_number(id: &str, value: &Node) -> Fault {
    let text = scalar(value).unwrap_or_default();
    let (fault, hint) = match number(value) {
        Some(Number::Ambiguous(whole, _)) => {
            (format!("may be {whole} or a fraction"), "write it with digits alone".to_owned())
        }
        Some(Number::Fraction) => (
            "is a fraction".to_owned(),
            "rules count in whole numbers: round it, or multiply the whole column by 10 or 100".to_owned(),
        ),
        _ => (
            "is not a whole number".to_owned(),
            format!(
                "correct it, replace it with \"values\": {{ \"{id}\": {{ \"{text}\": 0 }} }}, or declare the field with the `type` \"symbol\""
            ),
        ),
    };
    Fault::error("bad-number", value.span, format!("the `{id}` `{text}` {fault}")).hint(hint)
}

/// One spelling for the symbols of a field that differ only in case, width or spacing: that of the rules, or else the first.
pub struct Spellings<'a> {
    uses: &'a Uses,
    chosen: HashMap<(String, String), String>,
}

impl<'a> Spellings<'a> {
    /// The game's own cards have the first say.
    pub fn new(uses: &'a Uses, cards: &[Node]) -> Self {
        let mut chosen = HashMap::new();
        for (field, value) in cards.iter().filter_map(|card| card.get("attributes")?.members()).flatten() {
            for text in value.items().unwrap_or(std::slice::from_ref(value)).iter().filter_map(Node::as_str) {
                chosen.entry((field.value.clone(), fold(text))).or_insert_with(|| text.to_owned());
            }
        }
        Spellings { uses, chosen }
    }

    fn of(&mut self, field: &str, text: String, allowed: &[Node]) -> String {
        if !allowed.is_empty() || self.uses.names(&text) {
            return spelt_as(&text, allowed).unwrap_or(text);
        }
        let spelling = || self.uses.spelling_of(&text).map_or_else(|| text.clone(), str::to_owned);
        self.chosen.entry((field.to_owned(), fold(&text))).or_insert_with(spelling).clone()
    }
}

/// The value in the type of the declared `field`. `None` if it says that there is none. One that does not suit is
/// returned as it is, for the compiler to report.
pub fn convert(value: &Node, field: &Node, spellings: &mut Spellings<'_>, faults: &mut Vec<Fault>) -> Option<Node> {
    let (id, allowed) = (super::id_of(field), field.get("values").and_then(Node::items).unwrap_or_default());
    let inferred = if allowed.is_empty() { "integer" } else { "symbol" };
    let only_item = value.items().and_then(|items| if let [only] = items { Some(only) } else { None });
    let kind = match field.get("type").and_then(Node::as_str).unwrap_or(inferred) {
        "integer" | "bool" if is_no_number(value) => return None,
        "symbols" => {
            let symbol = |(text, span)| Node::text(spellings.of(id, text, allowed), span);
            Some(NodeKind::Array(items(value, allowed).into_iter().map(symbol).collect()))
        }
        _ if value.items().is_some_and(<[Node]>::is_empty) => return None,
        "integer" if matches!(number(value), Some(Number::Ambiguous(..) | Number::Fraction)) => {
            faults.push(bad_number(id, value));
            // Any number keeps the compiler from reporting it again.
            Some(NodeKind::Integer(field.get("min").and_then(whole_number).unwrap_or(0)))
        }
        "integer" => whole_number(value).map(NodeKind::Integer),
        "bool" => truth(value).map(NodeKind::Bool),
        "symbol" => scalar(only_item.unwrap_or(value)).map(|text| NodeKind::String(spellings.of(id, text, allowed))),
        "text" => {
            let lines = value.items().unwrap_or(std::slice::from_ref(value)).iter().filter_map(scalar);
            Some(NodeKind::String(lines.collect::<Vec<_>>().join("\n")))
        }
        _ => None,
    };
    Some(kind.map_or_else(|| value.clone(), |kind| Node { kind, span: value.span }))
}

/// The allowed value that differs from this at most in case, width or spacing.
fn spelt_as(text: &str, allowed: &[Node]) -> Option<String> {
    let allowed = || allowed.iter().filter_map(Node::as_str);
    allowed()
        .find(|known| *known == text)
        .or_else(|| allowed().find(|known| fold(known) == fold(text)))
        .map(str::to_owned)
}

/// The items of a list, or of a text that is one.
fn items(value: &Node, allowed: &[Node]) -> Vec<(String, Span)> {
    match (&value.kind, scalar(value)) {
        (NodeKind::Array(items), _) => items.iter().filter_map(|item| Some((scalar(item)?, item.span))).collect(),
        (_, Some(text)) if spelt_as(&text, allowed).is_some() => vec![(text, value.span)],
        _ if is_no_number(value) => Vec::new(),
        (_, text) => split_list(&text.unwrap_or_default()).map(|item| (item.to_owned(), value.span)).collect(),
    }
}
