//! A fault made fit to show: as JSON, or as text with an excerpt.

use crate::Severity;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;
use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

/// The most characters that an excerpt shows before, in and after the marked text.
const CONTEXT: usize = 70;
/// The most characters of a message or hint, which may quote text of any length.
const LONGEST_MESSAGE: usize = 1000;

/// A fault with its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// A stable name in kebab case.
    pub code: String,
    /// What is wrong.
    pub message: String,
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The JSON pointer of the value in its file. It is empty for a whole file, and in a script file.
    pub pointer: String,
    /// The remedy.
    pub hint: Option<String>,
    #[serde(skip)]
    pub(crate) excerpt: Option<Excerpt>,
    /// What it marks in the file's text, with `\n` for line ends.
    #[doc(hidden)]
    #[serde(skip)]
    pub bytes: Range<usize>,
}

impl Diagnostic {
    /// The diagnostic as rustc would show it, with no final newline.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)).id(printable(&self.code)));
        let file = printable(&self.file);
        if let Some(excerpt) = &self.excerpt {
            let mark = AnnotationKind::Primary.span(excerpt.marked.clone());
            group = group.element(Snippet::source(&excerpt.text).path(&*file).line_start(self.line).annotation(mark));
        } else if !file.is_empty() {
            group = group.element(Origin::path(&*file).line(self.line).char_column(self.column));
        }
        if let Some(hint) = &self.hint {
            group = group.element(Level::HELP.with_name("hint").message(printable(hint)));
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        // The excerpt is short already, so the renderer need not cut it again.
        let text = renderer.term_width(usize::from(u16::MAX)).render(&[group]);
        // The renderer counts the column in the excerpt, which may be cut short or have its tabs widened.
        match text.splitn(3, '\n').collect::<Vec<_>>()[..] {
            [title, origin, rest] if self.excerpt.is_some() => {
                let origin = origin.trim_end_matches(|character: char| character.is_ascii_digit());
                format!("{title}\n{origin}{}\n{rest}", self.column)
            }
            _ => text,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// A short, printable part of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    text: String,
    marked: Range<usize>,
}

impl Excerpt {
    pub fn new(before: &str, marked: &str, after: &str) -> Self {
        let show = |text: &str| printable(&text.replace('\t', "    ")).into_owned();
        let mut text = match before.char_indices().nth_back(CONTEXT) {
            Some((cut, _)) => format!("...{}", show(&before[cut..])),
            None => show(before),
        };
        let start = text.len();
        let shown = clip(marked, CONTEXT);
        text += &show(&shown);
        let end = text.len();
        if shown == marked {
            text += &show(&clip(after, CONTEXT));
        }
        Excerpt { text, marked: start..end }
    }
}

fn clip(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((cut, _)) => format!("{}...", &text[..cut]).into(),
        None => text.into(),
    }
}

/// A message of bounded length that is safe to print.
pub(crate) fn tidy(message: &str) -> String {
    printable(&clip(message, LONGEST_MESSAGE)).into_owned()
}

/// The text with its control characters (line ends too) and direction overrides written as escapes, so that a terminal
/// shows it as text.
pub fn printable(text: &str) -> Cow<'_, str> {
    fn is_unsafe(character: char) -> bool {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    }
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe.into()
}
