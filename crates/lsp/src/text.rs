//! A file's text, and its places as the protocol counts them: in lines and UTF-16 units.

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use lsp_types::Position;
use std::ops::{Deref, Range};

pub type Bytes = Range<usize>;

/// It has `\n` for line ends and no byte order mark, as the loader's texts do, so that their offsets agree.
pub struct Text {
    text: String,
    lines: LineIndex,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self { lines: LineIndex::new(&text), text }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = TextSize::new(self.text.floor_char_boundary(offset) as u32);
        let wide = self.lines.try_line_col(offset).and_then(|at| self.lines.to_wide(WideEncoding::Utf16, at));
        wide.map_or(Position::default(), |at| Position::new(at.line, at.col))
    }

    pub fn range(&self, bytes: &Bytes) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.lines.line(position.line) else { return self.text.len() };
        let (start, length) = (usize::from(line.start()), self.text[line].trim_end_matches('\n').len());
        let narrow =
            self.lines.to_utf8(WideEncoding::Utf16, WideLineCol { line: position.line, col: position.character });
        self.text.floor_char_boundary(start + narrow.map_or(length, |at| length.min(at.col as usize)))
    }

    pub fn line_at(&self, offset: usize) -> Bytes {
        let start = self.text[..offset].rfind('\n').map_or(0, |at| at + 1);
        start..self.text[offset..].find('\n').map_or(self.text.len(), |length| offset + length)
    }

    /// The letters on both sides of an offset, if any.
    pub fn word_at(&self, offset: usize) -> Bytes {
        let start = self.text[..offset].trim_end_matches(is_letter).len();
        start..self.text.len() - self.text[offset..].trim_start_matches(is_letter).len()
    }

    /// The text with each of some places, which are in order and apart, replaced.
    pub fn replaced<'a>(&self, edits: impl IntoIterator<Item = (Bytes, &'a str)>) -> Text {
        let (mut text, mut done) = (String::new(), 0);
        for (bytes, new) in edits {
            text.extend([&self.text[done..bytes.start.max(done)], new]);
            done = bytes.end.max(done);
        }
        Text::new(&(text + &self.text[done..]))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

pub fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Where a word stands in a text with no letter beside it.
pub fn whole_words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Bytes> + 'a {
    let found = text.match_indices(word).map(|(at, _)| at..at + word.len());
    found.filter(|at| !text[..at.start].ends_with(is_letter) && !text[at.end..].starts_with(is_letter))
}

/// Where a slice of a text is in it.
pub fn place_in(text: &str, slice: &str) -> Bytes {
    shifted(0..slice.len(), slice.as_ptr() as usize - text.as_ptr() as usize)
}

pub fn shifted(bytes: Bytes, by: usize) -> Bytes {
    bytes.start + by..bytes.end + by
}

/// A cursor at either end is in it too.
pub fn touches(bytes: &Bytes, offset: usize) -> bool {
    (bytes.start..=bytes.end).contains(&offset)
}
