//! Goes on after a syntax error, by guessing what was meant, mending a copy of the text and parsing that.

use super::syntax::{Before, CURLY_QUOTES, closing_curly_quote, left_open};
use crate::{Name, Node, NodeKind, Span};
use jsonc_parser::ParseStringErrorKind::UnterminatedStringLiteral;
use jsonc_parser::errors::{ParseError, ParseErrorKind as Kind};
use std::borrow::Cow;
use std::ops::Range;

/// The most brackets, commas and spaces that are taken off the end of a string that was left open.
const LONGEST_TAIL: usize = 24;

/// A text with its mends. Each one inserts, or overwrites as many bytes as it takes, so places are easy to trace back.
pub(super) struct Draft<'a> {
    pub text: Cow<'a, str>,
    /// Where each insertion was made, and its length, oldest first.
    insertions: Vec<(usize, usize)>,
}

/// What kind of guess a mend was.
#[derive(PartialEq)]
pub(super) enum Guess {
    /// One that changes the meaning of nothing else.
    Local,
    /// Where a bracket belongs. If that is wrong, other brackets will seem to be.
    Bracket,
}

impl<'a> Draft<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.into(), insertions: Vec::new() }
    }

    /// The place in the original text.
    pub fn original(&self, span: Span) -> Span {
        let undo = |offset: usize, &(at, length): &(usize, usize)| offset - offset.saturating_sub(at).min(length);
        let back = |offset: u32| self.insertions.iter().rev().fold(offset as usize, undo);
        Span::new(span.file, back(span.start)..back(span.end))
    }

    /// Gives a tree of the mended text the places of the original.
    pub fn restore(&self, node: &mut Node) {
        if self.insertions.is_empty() {
            return;
        }
        node.span = self.original(node.span);
        match &mut node.kind {
            NodeKind::Array(items) => items.iter_mut().for_each(|item| self.restore(item)),
            NodeKind::Object(members) => {
                let restore = |(key, mut value): (Name, Node)| {
                    self.restore(&mut value);
                    (Name::new(key.value, self.original(key.span)), value)
                };
                *members = std::mem::take(members).into_iter().map(restore).collect();
            }
            _ => {}
        }
    }

    fn insert(&mut self, at: usize, text: &str) {
        self.text.to_mut().insert_str(at, text);
        self.insertions.push((at, text.len()));
    }

    /// Fills the bytes with `text` and then spaces. They must be at least as many.
    fn overwrite(&mut self, bytes: Range<usize>, text: &str) {
        let filled = text.to_owned() + &" ".repeat(bytes.len().saturating_sub(text.len()));
        self.text.to_mut().replace_range(bytes, &filled);
    }

    fn line_end(&self, from: usize) -> usize {
        self.text[from..].find('\n').map_or(self.text.len(), |length| from + length)
    }

    /// Changes the text so that the parser gets past this error, if it likely can.
    pub fn mend(&mut self, error: &ParseError) -> Guess {
        let start = self.text.floor_char_boundary(error.range().start);
        let before = Before::at_error(&self.text, error);
        let string = before.broken_string.clone().or(before.last_string.clone());
        if let Some(at) = string.and_then(|string| Some(string.start + closing_curly_quote(&self.text[string])?)) {
            self.overwrite(at..at + '”'.len_utf8(), "\"");
        } else if let Some(string) = before.broken_string {
            self.insert(self.end_of_string(string.start, self.line_end(string.start)), "\"");
        } else if !self.mend_token(start, error, &before) {
            return self.mend_structure(start, error, &before);
        }
        Guess::Local
    }

    /// Where a string that lacks its closing quote most likely ends, if it cannot reach past `limit`: a key before its
    /// colon, and a value before the commas and brackets that follow it.
    fn end_of_string(&self, quote: usize, limit: usize) -> usize {
        let mut inside = &self.text[quote + 1..limit];
        let is_value = self.text[..quote].trim_end().ends_with(':');
        if let Some(colon) = inside.find(": ").or(inside.strip_suffix(':').map(str::len)).filter(|_| !is_value) {
            return quote + 1 + colon;
        }
        for _ in 0..LONGEST_TAIL {
            // Brackets that the string itself has opened belong to it.
            let is_unopened =
                |open, close| inside.ends_with(close) && inside.matches(open).count() < inside.matches(close).count();
            if !(inside.ends_with([',', ' ', '\\', '{', '[']) || is_unopened('{', '}') || is_unopened('[', ']')) {
                break;
            }
            inside = &inside[..inside.len() - 1];
        }
        quote + 1 + inside.len()
    }

    /// False if the token at `start` is sound in itself.
    fn mend_token(&mut self, start: usize, error: &ParseError, before: &Before) -> bool {
        let rest = &self.text[start..self.line_end(start)];
        let Some(first) = rest.chars().next() else { return false };
        let length_while = |test: fn(char) -> bool| rest.find(|letter| !test(letter)).unwrap_or(rest.len());
        let word = length_while(|letter| letter.is_alphanumeric() || letter == '_');
        let touched = before.last_string.clone().filter(|string| string.end == start && word > 0);
        let is_number = first.is_ascii_digit() || "+-.".contains(first);
        match error.kind() {
            Kind::String(kind) if *kind != UnterminatedStringLiteral && first == '\\' => {
                self.overwrite(start..start + 1, "")
            }
            _ if first == '\'' || CURLY_QUOTES.contains(&first) => {
                let inside = first.len_utf8();
                let quotes = |letter| letter == '\'' && first == '\'' || CURLY_QUOTES.contains(&letter);
                let closing =
                    rest[inside..].match_indices(quotes).next().map(|(at, quote)| (start + inside + at, quote.len()));
                self.overwrite(start..start + inside, &format!("{:>inside$}", '"'));
                closing.into_iter().for_each(|(at, length)| self.overwrite(at..at + length, "\""));
            }
            // The string took the next one's opening quote for its own end, or else holds a quote.
            _ if let Some(string) = touched => match self.end_of_string(string.start, start - 1) {
                end if self.text[end..start].contains([',', ':']) => self.insert(end, "\""),
                _ => self.overwrite(start - 1..start, "'"),
            },
            Kind::ExpectedComma | Kind::ExpectedColonAfterObjectKey | Kind::MultipleRootJsonValues => return false,
            _ if "#/`".contains(first) => self.overwrite(start..start + rest.len(), ""),
            Kind::ExpectedStringObjectProperty | Kind::UnexpectedTokenInObject if word > 0 => {
                self.quote(start..start + word)
            }
            _ if is_number => {
                let length = length_while(|letter| letter.is_alphanumeric() || "+-.".contains(letter));
                self.overwrite(start..start + length, "0");
            }
            _ if word > 0 => self.quote(start..start + word),
            _ if "{}[]:,\"".contains(first) => return false,
            _ => self.overwrite(start..start + first.len_utf8(), ""),
        }
        true
    }

    /// If the rest of the line has an odd number of quotes, the word begins a string that lacks only its first.
    fn quote(&mut self, word: Range<usize>) {
        if self.text[word.end..self.line_end(word.end)].matches('"').count().is_multiple_of(2) {
            self.insert(word.end, "\"");
        }
        self.insert(word.start, "\"");
    }

    fn mend_structure(&mut self, start: usize, error: &ParseError, before: &Before) -> Guess {
        let (next, end) = (self.text[start..].chars().next(), self.text.len());
        let is_on_later_line = self.text[before.end.min(start)..start].contains('\n');
        match (error.kind(), next) {
            (Kind::ExpectedObjectValue, _) => self.insert(end, "\nnull"),
            (Kind::ExpectedColonAfterObjectKey, Some(',' | '}' | ']') | None) => self.insert(before.end, ":null"),
            (Kind::ExpectedColonAfterObjectKey, _) if is_on_later_line => self.insert(before.end, ":null,"),
            (Kind::ExpectedColonAfterObjectKey, _) => self.insert(before.end, ":"),
            (Kind::ExpectedComma, _) => self.insert(start, ","),
            (_, Some(',' | '}' | ']')) if before.ends_in_colon => self.insert(before.end, "null"),
            (_, Some(',')) => self.overwrite(start..start + 1, ""),
            // A key has taken the next key for its value. By the layout, it lacks a value or else a `{`.
            (_, Some(':')) if let Some(string) = before.last_string.clone().filter(|_| before.has_value_last) => {
                let lead = &self.text[..string.start];
                let indents = lead.rsplit('\n').take(2).map(|line| line.len() - line.trim_start().len());
                let begins_line = lead.trim_end_matches([' ', '\t']).ends_with('\n');
                if begins_line && indents.is_sorted() {
                    self.insert(string.start, "null,");
                } else {
                    self.insert(string.start, "{");
                    return Guess::Bracket;
                }
            }
            _ => {
                self.mend_brackets(start, error, before);
                return Guess::Bracket;
            }
        }
        Guess::Local
    }

    fn mend_brackets(&mut self, start: usize, error: &ParseError, before: &Before) {
        let (next, end) = (self.text[start..].chars().next(), self.text.len());
        let is_at_end = matches!(error.kind(), Kind::UnterminatedObject | Kind::UnterminatedArray);
        match (error.kind(), next) {
            (Kind::MultipleRootJsonValues, Some('}' | ']')) => self.overwrite(start..start + 1, ""),
            (Kind::MultipleRootJsonValues, _) if self.text[..before.end].ends_with(['}', ']']) => {
                self.overwrite(before.end - 1..before.end, "");
            }
            (Kind::MultipleRootJsonValues, _) => self.overwrite(start..end, ""),
            _ if let Some(open) = left_open(&self.text).filter(|open| is_at_end || open.end <= start) => {
                self.insert(open.end, if self.text[open.start..].starts_with('{') { "}" } else { "]" });
            }
            (Kind::UnterminatedObject, _) => self.insert(end, "\n}"),
            (Kind::UnterminatedArray, _) => self.insert(end, "\n]"),
            (_, Some('}')) => self.insert(start, "]"),
            (_, Some(']')) => self.insert(start, "}"),
            (_, Some(':')) if let Some(string) = before.last_string.clone() => self.insert(string.start, "],"),
            (_, Some('{' | '[')) => self.insert(start, "},"),
            (_, next) => self.overwrite(start..start + next.map_or(0, char::len_utf8), ""),
        }
    }
}
