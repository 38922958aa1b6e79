//! Finds the JSON pointer of a span.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use std::ops::Range;

/// Where each value of a file lies. It is made from tokens, so that it also serves a file with a syntax error.
#[derive(Debug, Default)]
pub(crate) struct Outline(Vec<Entry>);

/// An item of a list, or a key with its value.
#[derive(Debug)]
struct Entry {
    bytes: Range<usize>,
    parent: Option<usize>,
    segment: String,
}

/// A list or object that the scan is inside.
struct Open {
    entry: Option<usize>,
    is_list: bool,
    length: usize,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut scanner = Scanner::new(text, &ScannerOptions::default());
        let mut entries: Vec<Entry> = Vec::new();
        let mut open: Vec<Open> = Vec::new();
        let mut awaiting_value = None;
        while let Ok(Some(token)) = scanner.scan() {
            let finished = match token {
                Token::Comma | Token::Colon | Token::CommentLine(_) | Token::CommentBlock(_) => continue,
                Token::CloseBrace | Token::CloseBracket => {
                    awaiting_value = None;
                    open.pop().and_then(|closed| closed.entry)
                }
                _ => {
                    let mut entry = awaiting_value.take();
                    if let (None, Some(parent)) = (entry, open.last_mut()) {
                        let segment = match &token {
                            _ if parent.is_list => parent.length.to_string(),
                            Token::String(key) => key.replace('~', "~0").replace('/', "~1"),
                            other => other.as_str().to_owned(),
                        };
                        parent.length += 1;
                        entry = Some(entries.len());
                        entries.push(Entry { bytes: scanner.token_start()..usize::MAX, parent: parent.entry, segment });
                        if !parent.is_list {
                            awaiting_value = entry;
                            continue;
                        }
                    }
                    if matches!(token, Token::OpenBrace | Token::OpenBracket) {
                        open.push(Open { entry, is_list: token == Token::OpenBracket, length: 0 });
                        continue;
                    }
                    entry
                }
            };
            if let Some(index) = finished {
                entries[index].bytes.end = scanner.token_end();
            }
        }
        Outline(entries)
    }

    /// The entries that hold all of `bytes`, innermost first.
    fn entries_around(&self, bytes: Range<usize>) -> impl Iterator<Item = &Entry> {
        let last_begun = self.0.partition_point(|entry| entry.bytes.start <= bytes.start).checked_sub(1);
        let outwards = std::iter::successors(last_begun, |&index| self.0[index].parent).map(|index| &self.0[index]);
        outwards.skip_while(move |entry| entry.bytes.end < bytes.end)
    }

    /// Where those entries are.
    pub fn holders(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.entries_around(bytes).map(|entry| entry.bytes.clone())
    }

    /// The pointer of the innermost value that holds all of `bytes`.
    pub fn pointer(&self, bytes: Range<usize>) -> String {
        let holders: Vec<&Entry> = self.entries_around(bytes).collect();
        holders.iter().rev().flat_map(|entry| ["/", &entry.segment]).collect()
    }
}
