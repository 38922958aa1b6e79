//! Parses JSON with comments and trailing commas into nodes.

use super::mend::{Draft, Guess};
use super::{Limits, count_values, syntax, too_many_values};
use crate::node::Members;
use crate::{Fault, Name, Node, NodeKind, Sources, Span};
use jsonc_parser::ast::{Object, StringLit, Value};
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use std::collections::BTreeSet;

const STRICT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Each mend means parsing again, so there are only so many, and fewer in a large file.
const MOST_MENDS: usize = 100;
const MOST_BYTES_PARSED: usize = 16 << 20;

/// The file's value, without the keys that are notes. `None` after a fault that leaves no tree. After a syntax error
/// the tree is a guess, which only an editor wants.
pub(crate) fn parse(sources: &Sources, file: u32, limits: Limits, faults: &mut Vec<Fault>) -> Option<Node> {
    let text = sources.text(file);
    if count_values(text) > limits.values {
        faults.push(too_many_values(Span::new(file, 0..0), "this file", limits));
        return None;
    }
    let (mut draft, first_fault) = (Draft::new(text), faults.len());
    let (mut lines, mut has_guessed_bracket) = (BTreeSet::new(), false);
    for mends in 0..MOST_MENDS.min(2 + MOST_BYTES_PARSED / text.len().max(1)) {
        let error = match parse_to_ast(&draft.text, &CollectOptions::default(), &STRICT) {
            Ok(_) if mends > 0 && !sources.are_being_typed() => return None,
            Ok(parsed) => {
                let mut own = Vec::new();
                let tree = Builder { file, text: &draft.text, limits, faults: &mut own }.file(parsed.value);
                faults.extend(own.into_iter().map(|fault| Fault { span: draft.original(fault.span), ..fault }));
                let mut tree = tree?;
                draft.restore(&mut tree);
                return Some(tree);
            }
            Err(error) => error,
        };
        let mut fault = syntax::explain(file, &draft.text, &error, limits);
        fault.span = draft.original(fault.span);
        if fault.code != "syntax" {
            faults.push(fault);
            return None;
        }
        // A second error on a line, or a second bracket out of place, most likely follows from the guess before it.
        let is_bracket = draft.mend(&error) == Guess::Bracket;
        let is_doubtful = is_bracket && std::mem::replace(&mut has_guessed_bracket, true);
        if lines.insert(sources.place(fault.span).1) && !is_doubtful {
            faults.push(fault);
        }
    }
    let last = faults[first_fault..].iter().skip(1).map(|fault| fault.span).max();
    faults.extend(last.map(Fault::too_many));
    None
}

/// Whether a key is meant for editors and readers, not for the engine.
fn is_note(key: &str) -> bool {
    matches!(key, "$schema" | "$comment" | "$ignore_warnings") || key.starts_with("x-")
}

struct Builder<'a> {
    file: u32,
    text: &'a str,
    limits: Limits,
    faults: &'a mut Vec<Fault>,
}

impl Builder<'_> {
    fn span(&self, range: Range) -> Span {
        Span::new(self.file, range.start..range.end)
    }

    fn file(&mut self, value: Option<Value<'_>>) -> Option<Node> {
        let empty = Fault::error("syntax", Span::new(self.file, 0..0), "this file is empty")
            .hint("it should hold JSON, beginning with `{`");
        value.ok_or(empty).and_then(|value| self.node(value, 0)).map_err(|fault| self.faults.push(fault)).ok()
    }

    fn node(&mut self, value: Value<'_>, depth: usize) -> Result<Node, Fault> {
        let span = self.span(value.range());
        if depth > self.limits.depth {
            return Err(syntax::too_deep(span, self.limits));
        }
        let kind = match value {
            Value::NullKeyword(_) => NodeKind::Null,
            Value::BooleanLit(literal) => NodeKind::Bool(literal.value),
            Value::NumberLit(literal) => match (literal.value.parse(), literal.value.parse::<f64>()) {
                (Ok(integer), _) => NodeKind::Integer(integer),
                (_, Ok(float)) if float.is_finite() => NodeKind::Float(float),
                _ => {
                    return Err(
                        Fault::error("out-of-range", span, "this number is too large").hint("use a smaller one")
                    );
                }
            },
            Value::StringLit(literal) => NodeKind::String(self.string(literal)),
            Value::Array(array) => {
                // Collecting through a `Result` would not know the length, and take up to four times the room.
                let mut items = Vec::with_capacity(array.elements.len());
                for item in array.elements {
                    items.push(self.node(item, depth + 1)?);
                }
                NodeKind::Array(items)
            }
            Value::Object(object) => NodeKind::Object(self.members(object, depth)?),
        };
        Ok(Node { kind, span })
    }

    /// The parser lets raw line ends and tabs through in strings. JSON does not, and nor would other programs.
    fn string(&mut self, literal: StringLit<'_>) -> String {
        let span = self.span(literal.range);
        if self.text[span.bytes()].bytes().any(|byte| byte < b' ') {
            let fault = Fault::error("syntax", span, "this text holds a line break or another control character");
            self.faults.push(fault.hint("keep it on one line; write `\\n` for a line break and `\\t` for a tab"));
        }
        literal.value.into_owned()
    }

    fn members(&mut self, object: Object<'_>, depth: usize) -> Result<Members, Fault> {
        let mut members = Members::with_capacity(object.properties.len());
        for property in object.properties {
            let span = self.span(property.name.range());
            let key = Name::new(property.name.into_string(), span);
            if self.limits.has_notes && is_note(&key) {
                continue;
            }
            if members.contains_key(&key) {
                let fault = Fault::error("duplicate-key", span, format!("the key `{key}` is given twice"));
                self.faults.push(fault.hint("keep one of them, or join their values"));
                continue;
            }
            // A card's `data` comes from someone else's file.
            let outside = self.limits.has_notes;
            self.limits.has_notes &= *key != "data";
            members.insert(key, self.node(property.value, depth + 1)?);
            self.limits.has_notes = outside;
        }
        Ok(members)
    }
}
