//! Explains a syntax error by its likely cause, which is often not where the parser stopped.

use super::Limits;
use crate::{Fault, Span};
use jsonc_parser::errors::{ParseError, ParseErrorKind as Kind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseStringErrorKind, Scanner, ScannerOptions};
use std::ops::Range;

pub(super) const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

pub(super) fn too_deep(span: Span, limits: Limits) -> Fault {
    Fault::error("too-deep", span, format!("lists and objects are nested more than {} deep", limits.depth))
        .hint("move the inner part to a named effect or a def")
}

pub(super) fn explain(file: u32, text: &str, error: &ParseError, limits: Limits) -> Fault {
    let start = text.floor_char_boundary(error.range().start);
    let bytes = start..error.range().end.max(start);
    if matches!(error.kind(), Kind::NestingDepthExceeded) {
        return too_deep(Span::new(file, bytes), limits);
    }
    let fault =
        |bytes, (message, hint): (&str, &str)| Fault::error("syntax", Span::new(file, bytes), message).hint(hint);
    let curly = |at: usize| {
        let hint = "use a straight `\"`; word processors change them, so edit the file in a text editor";
        fault(at..at + '”'.len_utf8(), ("a curly quote stands where JSON needs a straight one", hint))
    };

    let before = Before::at_error(text, error);
    if let Some(string) = before.broken_string.clone().or(before.last_string.clone()) {
        if let Some(at) = closing_curly_quote(&text[string.clone()]) {
            return curly(string.start + at);
        }
        if before.broken_string.is_some() {
            return fault(string, ("this text has no closing quote", "end it with `\"` on the same line"));
        }
    }
    let rest = &text[start..];
    if rest.starts_with(CURLY_QUOTES) {
        return curly(start);
    }
    let word_length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    let (word, after_word) = rest.split_at(word_length);
    let touches_string = before.last_string.is_some_and(|string| string.end == start);

    let explanation = match error.kind() {
        Kind::ExpectedComma | Kind::UnexpectedToken if touches_string && !word.is_empty() => (
            "a quote ends this text too early",
            "add the missing `\"` before it, or write `\\\"` for a quote inside text",
        ),
        Kind::ExpectedComma if text[..start].ends_with('0') && rest.starts_with(|c: char| c.is_ascii_digit()) => {
            ("a number cannot begin with 0", "remove the leading 0, or put the value in quotes")
        }
        Kind::ExpectedComma => ("a comma is missing here", "put `,` between this and what follows"),
        Kind::UnexpectedToken | Kind::UnexpectedWord | Kind::ExpectedStringObjectProperty if !word.is_empty() => {
            let lower = word.to_lowercase();
            let is_value = !after_word.trim_start().starts_with(':');
            let (message, hint) = if is_value && matches!(lower.as_str(), "true" | "false" | "null") && lower != word {
                (format!("`{word}` must be in lower case"), format!("write `{lower}`"))
            } else {
                (format!("`{word}` is not in quotes"), format!("keys and text go in double quotes: \"{word}\""))
            };
            return fault(start..start + word.len(), (&message, &hint));
        }
        Kind::UnexpectedToken if rest.starts_with("```") => {
            ("this is the edge of a Markdown block", "remove this line, and the one like it at the end")
        }
        Kind::UnexpectedToken if rest.starts_with(['#', '/']) => {
            ("this is not how a comment begins", "begin a comment with `//`")
        }
        Kind::UnexpectedCloseBrace | Kind::UnexpectedComma | Kind::UnexpectedCloseBracket if before.ends_in_colon => {
            ("a value is missing here", "put a value after the `:`, or remove the key")
        }
        Kind::UnexpectedCloseBrace => ("found `}` where no object is open", "close the list before it with `]`"),
        Kind::UnexpectedComma | Kind::UnexpectedTokenInObject if rest.starts_with(',') => {
            ("there is a comma too many", "remove it")
        }
        Kind::UnexpectedCloseBracket | Kind::UnexpectedTokenInObject if rest.starts_with(']') => {
            ("found `]` where no list is open", "close the object before it with `}`")
        }
        Kind::UnexpectedTokenInObject => {
            ("expected a key in quotes", "give this value a key, or close the object before it with `}`")
        }
        Kind::UnexpectedColon => {
            ("found `:` outside an object", "put `{ }` around keys and their values, or close the list before with `]`")
        }
        Kind::ExpectedColonAfterObjectKey => ("a colon is missing before this", "write `\"key\": value`"),
        Kind::ExpectedObjectValue => ("the file ends where a value should be", "check that it was saved whole"),
        Kind::UnterminatedObject | Kind::UnterminatedArray if let Some(Range { start: at, .. }) = left_open(text) => {
            let closer = if text[at..].starts_with('{') { '}' } else { ']' };
            let message = format!("this `{}` is never closed", &text[at..=at]);
            return fault(at..at + 1, (&message, &format!("add the missing `{closer}` where its indented lines end")));
        }
        Kind::UnterminatedObject => ("this `{` is never closed", "add the missing `}`"),
        Kind::UnterminatedArray => ("this `[` is never closed", "add the missing `]`"),
        Kind::UnterminatedCommentBlock => ("this comment is never closed", "end it with `*/`"),
        Kind::MultipleRootJsonValues => {
            ("there is more after the end of the JSON", "look for a `}` too many before this, or a missing `{`")
        }
        Kind::SingleQuotedStringsNotAllowed => ("text is in single quotes", "use double quotes: \"like this\""),
        Kind::String(_) => ("this `\\` does not begin a valid escape", "write `\\\\` for a backslash"),
        Kind::BareDecimalPointNumbersNotAllowed
        | Kind::ExpectedDigit
        | Kind::ExpectedDigitFollowingNegativeSign
        | Kind::ExpectedPlusMinusOrDigitInNumberLiteral
        | Kind::HexadecimalNumbersNotAllowed
        | Kind::NonFiniteNumbersNotAllowed
        | Kind::UnaryPlusNumbersNotAllowed => {
            ("this is not a number that JSON knows", "write plain digits, such as 3 or -2, or put text in quotes")
        }
        _ => ("this character does not belong here", "remove it, or put the whole value in double quotes"),
    };
    fault(bytes, explanation)
}

/// What the tokens up to an error say about it.
#[derive(Default)]
pub(super) struct Before {
    /// The first string that runs over a line end, which has most likely lost its closing quote.
    pub broken_string: Option<Range<usize>>,
    /// The last token, if it is a string.
    pub last_string: Option<Range<usize>>,
    pub ends_in_colon: bool,
    /// Whether the last token follows a colon.
    pub has_value_last: bool,
    /// Where the last token ends.
    pub end: usize,
}

impl Before {
    pub fn at_error(text: &str, error: &ParseError) -> Self {
        let start = text.floor_char_boundary(error.range().start);
        let mut before = Before::scan(text, start);
        if matches!(error.kind(), Kind::String(ParseStringErrorKind::UnterminatedStringLiteral)) {
            before.broken_string.get_or_insert(start..text.len());
        }
        before
    }

    fn scan(text: &str, error: usize) -> Self {
        let mut before = Before::default();
        let mut scanner = Scanner::new(text, &ScannerOptions::default());
        while let Ok(Some(token)) = scanner.scan() {
            let bytes = scanner.token_start()..scanner.token_end();
            if bytes.start >= error {
                break;
            }
            if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
                continue;
            }
            (before.has_value_last, before.end) = (before.ends_in_colon, bytes.end);
            before.ends_in_colon = token == Token::Colon;
            before.last_string = matches!(token, Token::String(_)).then_some(bytes);
            if before.last_string.clone().is_some_and(|string| text[string].contains('\n')) {
                before.broken_string = before.last_string.clone();
                break;
            }
        }
        before
    }
}

/// The first bracket that is still open where the text has gone back to the indentation of that bracket's line.
/// The range runs from it to where it should be closed.
pub(super) fn left_open(text: &str) -> Option<Range<usize>> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut open, mut indent, mut last_end) = (Vec::<(usize, usize)>::new(), 0, 0);
    let mut value_end = 0;
    while let Ok(Some(token)) = scanner.scan() {
        let gap = text[std::mem::replace(&mut last_end, scanner.token_end())..scanner.token_start()].rsplit_once('\n');
        let closes = matches!(token, Token::CloseBrace | Token::CloseBracket);
        if let Some((_, spaces)) = gap.filter(|_| !matches!(token, Token::CommentLine(_) | Token::CommentBlock(_))) {
            indent = spaces.len();
            if let Some(&(at, _)) =
                open.last().filter(|&&(_, outer)| outer > 0 && indent + usize::from(closes) <= outer)
            {
                return Some(at..value_end);
            }
        }
        if !matches!(token, Token::Comma | Token::CommentLine(_) | Token::CommentBlock(_)) {
            value_end = last_end;
        }
        match token {
            Token::OpenBrace | Token::OpenBracket => open.push((scanner.token_start(), indent)),
            _ if closes => drop(open.pop()),
            _ => {}
        }
    }
    None
}

/// The offset of a curly quote that was meant to close this string: it has no partner, and punctuation follows it.
pub(super) fn closing_curly_quote(string: &str) -> Option<usize> {
    let (inside, after) = string.split_once('”')?;
    let closes = !inside.contains('“') && after.trim_start_matches(' ').starts_with([':', ',', '}', ']', '\n']);
    closes.then_some(inside.len())
}
