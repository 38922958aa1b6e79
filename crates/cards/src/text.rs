//! Comparing text as people do, and reading values out of it.

use cardwright_format::{Fault, Members, Name, Node, NodeKind, Span};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The text without differences of case, character width, spacing or the style of its apostrophes.
pub fn fold(text: &str) -> String {
    let lower =
        if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().collect::<String>().to_lowercase() };
    let mut folded = String::with_capacity(lower.len());
    for word in lower.split_whitespace() {
        if !folded.is_empty() {
            folded.push(' ');
        }
        for character in word.chars() {
            match character {
                '’' | '‘' => folded.push('\''),
                'ς' => folded.push('σ'),
                'ß' => folded.push_str("ss"),
                _ => folded.push(character),
            }
        }
    }
    folded
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || is_combining_mark(character)
}

/// What is compared of a field's name, so that `Card Name`, `card_name` and `cardName` are one.
pub fn key_of(name: &str) -> String {
    let folded = fold(name);
    if folded.contains(is_in_word) { folded.chars().filter(|&c| is_in_word(c)).collect() } else { folded }
}

/// A name as an id: `Ward's Keep` is `wards_keep`.
pub fn slug(name: &str) -> String {
    let folded = fold(name).replace('\'', "");
    folded.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// Whether one of a name's words is in this list, which has a space between its words.
pub fn has_word(name: &str, list: &str) -> bool {
    field_id(name).split('_').any(|word| is_among(word, list))
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// A key as a field's id: `handSize` is `hand_size`.
pub fn field_id(key: &str) -> String {
    let mut spaced = String::with_capacity(key.len() + 2);
    for character in key.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    slug(&spaced)
}

/// The number that is written in just this way. `007` and `+1` would lose something as numbers.
pub fn exact_integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|number: &i64| number.to_string() == text)
}

/// The whole number that a value stands for, where one is wanted: also `3.0`, `+3` and `３`.
pub fn integer(node: &Node) -> Option<i64> {
    let whole = |number: f64| (number.fract() == 0.0 && number.abs() < 1e15).then_some(number as i64);
    match &node.kind {
        NodeKind::Integer(number) => Some(*number),
        NodeKind::Float(number) => whole(*number),
        NodeKind::String(text) if text.len() < 40 => {
            let text = fold(text).replace('−', "-");
            // `8.000` is eight in one country and eight thousand in another, and `2E1` may be a cost.
            let is_grouped = text.split_once('.').is_some_and(|(_, after)| after.len() == 3 && !after.contains('e'));
            let is_code = text.contains('e') && !text.contains(['.', '+']);
            if is_grouped || is_code { None } else { whole(text.parse().ok()?) }
        }
        _ => None,
    }
}

/// The symbols of a cost such as `{2}{W/U}`, without their braces. `None` unless it is well formed.
pub fn mana_symbols(cost: &str) -> Option<Vec<&str>> {
    fn symbol(piece: &str) -> Option<&str> {
        let inside = piece.trim_start().strip_prefix('{')?.strip_suffix('}')?.trim();
        let is_number = |part: &&str| part.contains(|c: char| c.is_numeric()) && !part.contains(char::is_alphabetic);
        let numbers: Vec<&str> = inside.split('/').map(str::trim).filter(is_number).collect();
        let is_sound = !inside.contains('{') && inside.split('/').all(|part| !part.trim().is_empty());
        (is_sound && numbers.len() < 2 && numbers.iter().all(|number| number.parse::<u32>().is_ok())).then_some(inside)
    }
    cost.trim().split_inclusive('}').map(symbol).collect()
}

/// The total of a cost in braces. A variable counts as 0.
pub fn mana_value(cost: &str) -> Option<u32> {
    let symbols = mana_symbols(cost).filter(|symbols| !symbols.is_empty())?.into_iter().filter(|symbol| *symbol != "X");
    let amounts = symbols.map(|symbol| symbol.split('/').find_map(|amount| amount.trim().parse().ok()).unwrap_or(1));
    Some(amounts.fold(0, u32::saturating_add))
}

/// The truth that a value stands for, where one is wanted.
pub fn truth(node: &Node) -> Option<bool> {
    match fold(&scalar(node)?).as_str() {
        "true" | "yes" | "y" | "x" | "1" | "✓" | "✔" => Some(true),
        "false" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

/// Text, a number or a truth, as text.
pub fn scalar(node: &Node) -> Option<String> {
    match &node.kind {
        NodeKind::String(text) => Some(text.clone()),
        NodeKind::Float(number) => Some(number.to_string()),
        NodeKind::Integer(_) | NodeKind::Bool(_) => Some(node.to_json().to_string()),
        _ => None,
    }
}

/// Whether a value says nothing.
pub fn is_blank(node: &Node) -> bool {
    node.is_null() || node.as_str().is_some_and(|text| text.trim().is_empty())
}

/// Whether a value says that there is no number.
pub fn is_no_number(node: &Node) -> bool {
    is_blank(node) || node.as_str().is_some_and(|text| matches!(text.trim(), "-" | "–" | "—"))
}

/// Whether this looks like `en` or `pt-BR`.
pub fn is_language(code: &str) -> bool {
    const KNOWN: &str = "ar cs da de el en es fi fr he hi hu it ja jp ko nl pl pt ro ru sv th tr uk vi zh";
    let (language, region) = code.split_once(['-', '_']).unwrap_or((code, "XX"));
    KNOWN.split(' ').any(|known| known.eq_ignore_ascii_case(language)) && (2..=4).contains(&region.len())
}

/// Of a value that is given in several languages, the English or else the first.
pub fn in_english(node: &Node) -> &Node {
    let is_translation = |(code, text): (&Name, &Node)| is_language(code) && text.as_str().is_some();
    let translations = node.members().filter(|members| members.iter().all(is_translation));
    translations.and_then(|members| members.get("en").or(members.values().next())).unwrap_or(node)
}

/// Sets a key, which is said to be where its value is.
pub fn put(members: &mut Members, key: &str, value: Node) {
    members.insert(Name::new(key.to_owned(), value.span), value);
}

pub fn object<'a>(span: Span, entries: impl IntoIterator<Item = (&'a str, Node)>) -> Node {
    let mut members = Members::new();
    entries.into_iter().for_each(|(key, value)| put(&mut members, key, value));
    Node::object(members, span)
}

/// The member whose key is the first of `keys` to be there, however it is spelt.
pub fn member<'a>(node: &'a Node, keys: &[&str]) -> Option<&'a Node> {
    let members: Vec<(String, &Node)> = node.members()?.iter().map(|(key, value)| (key_of(key), value)).collect();
    keys.iter().find_map(|wanted| members.iter().find(|(key, _)| key == wanted)).map(|&(_, value)| value)
}

/// A did-you-mean, if one of the candidates is close.
pub fn did_you_mean<S: AsRef<str>>(wrong: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let hint = Fault::error("", Span::default(), "").suggest(wrong, candidates).hint;
    hint.filter(|hint| hint.starts_with("did you mean"))
}

/// The first few names, for a message.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 12;
    let names: Vec<String> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    names[..names.len().min(SHOWN)].join(", ") + &and_more(names.len().saturating_sub(SHOWN))
}

pub fn and_more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" and {count} more") }
}
