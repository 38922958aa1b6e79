//! The text of every file that was read, for turning spans into places.

use crate::diagnostic::{Excerpt, tidy};
use crate::logic::Uses;
use crate::outline::Outline;
use crate::{Diagnostic, Fault, Span};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Every file that was read, the uses of patterns, and whether the files are being typed. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>, pub(crate) Uses, bool);

/// What a file's text is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceKind {
    Json,
    Builtin,
    Script,
    /// A deck list or a CSV file.
    Text,
    /// The cells of the workbook's sheet of this name, written out with a line for each row.
    Sheet(String),
}

/// Where a table's cell begins in the text, and its row and column from 0.
#[derive(Copy, Clone, Debug)]
pub struct CellPlace {
    pub start: u32,
    pub row: u32,
    pub column: u32,
}

impl CellPlace {
    /// A column's name in a spreadsheet: A to Z, then AA.
    pub fn letters(column: u32) -> String {
        let lead = (column / 26).checked_sub(1).map(Self::letters).unwrap_or_default();
        format!("{lead}{}", char::from(b'A' + (column % 26) as u8))
    }
}

#[derive(Debug)]
struct Source {
    name: String,
    text: String,
    kind: SourceKind,
    line_starts: OnceLock<Vec<usize>>,
    outline: OnceLock<Outline>,
    cells: OnceLock<Vec<CellPlace>>,
}

impl Source {
    fn is_json(&self) -> bool {
        matches!(self.kind, SourceKind::Json | SourceKind::Builtin)
    }

    fn cell(&self, offset: usize) -> Option<CellPlace> {
        let cells = self.cells.get()?;
        Some(cells[cells.partition_point(|cell| cell.start as usize <= offset).checked_sub(1)?])
    }

    /// The bytes of the cell that holds `offset`, without the separator after it.
    fn cell_bytes(&self, offset: usize) -> Option<Range<usize>> {
        let cells = self.cells.get()?;
        let next = cells.partition_point(|cell| cell.start as usize <= offset);
        let start = cells[next.checked_sub(1)?].start as usize;
        let end = cells.get(next).map_or(self.text.len(), |next| next.start as usize);
        Some(start..start + self.text.get(start..end)?.trim_end_matches([' ', '\t', '\n', ',', ';', '|']).len())
    }

    /// The number, from 1, and the bytes of the line that holds `offset`.
    fn line(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self
            .line_starts
            .get_or_init(|| std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect());
        let number = starts.partition_point(|&start| start <= offset);
        (number, starts[number - 1]..starts.get(number).map_or(self.text.len(), |next| next - 1))
    }
}

impl Sources {
    pub(crate) fn new(are_being_typed: bool) -> Self {
        Sources(Vec::new(), Uses::default(), are_being_typed)
    }

    pub(crate) fn are_being_typed(&self) -> bool {
        self.2
    }

    /// Each file's number, name and kind.
    pub fn files(&self) -> impl Iterator<Item = (u32, &str, &SourceKind)> {
        self.0.iter().zip(0..).map(|(source, file)| (file, source.name.as_str(), &source.kind))
    }

    /// The place in a real file, where the span is of generated logic.
    pub fn real(&self, span: Span) -> Span {
        Span { file: self.1.real_file(span.file), ..span }
    }

    /// Adds a file and returns its number.
    pub fn add(&mut self, name: &str, text: String, kind: SourceKind) -> u32 {
        let (line_starts, outline, cells) = Default::default();
        self.0.push(Arc::new(Source { name: name.to_owned(), text, kind, line_starts, outline, cells }));
        self.0.len() as u32 - 1
    }

    /// Says where a table's cells are, in the order of the text, so that its faults name a row and a column.
    pub fn set_cells(&self, file: u32, cells: Vec<CellPlace>) {
        if let Some(source) = self.0.get(file as usize) {
            source.cells.get_or_init(|| cells);
        }
    }

    pub fn text(&self, file: u32) -> &str {
        self.0.get(self.1.real_file(file) as usize).map_or("", |source| &source.text)
    }

    /// The span's text, as it is written in the file.
    pub fn written(&self, span: Span) -> &str {
        self.text(span.file).get(span.bytes()).unwrap_or_default()
    }

    fn source(&self, span: Span) -> Option<&Source> {
        self.0.get(self.1.real_file(span.file) as usize).map(Arc::as_ref)
    }

    /// Gives a fault its file, line, column, pointer and excerpt. Any span is safe.
    pub fn locate(&self, fault: &Fault) -> Diagnostic {
        let mut diagnostic = Diagnostic {
            severity: fault.severity,
            code: fault.code.to_owned(),
            message: tidy(&self.1.message(fault)),
            file: String::new(),
            line: 1,
            column: 1,
            pointer: String::new(),
            hint: fault.hint.as_deref().map(tidy),
            excerpt: None,
            bytes: fault.span.bytes(),
        };
        let Some(source) = self.source(fault.span) else { return diagnostic };
        let text = &source.text;
        let start = text.floor_char_boundary(fault.span.start as usize);
        let end = text.ceil_char_boundary((fault.span.end as usize).min(text.len())).max(start);
        let (number, mut line) = source.line(start);
        diagnostic.file.clone_from(&source.name);
        diagnostic.line = number;
        diagnostic.column = text[line.start..start].chars().count() + 1;
        if source.is_json() {
            diagnostic.pointer = source.outline.get_or_init(|| Outline::of(text)).pointer(start..end);
        }
        if let Some(CellPlace { row, column, .. }) = source.cell(start) {
            let mut place = format!("row {}, column {}", row + 1, CellPlace::letters(column));
            if let SourceKind::Sheet(sheet) = &source.kind {
                place = format!("sheet `{}`, {place}", tidy(sheet));
                (diagnostic.line, diagnostic.column) = (row as usize + 1, column as usize + 1);
            }
            diagnostic.message = format!("{} ({place})", diagnostic.message);
        }
        // A table shows diagnostics to its players, and the row's other cells may be the author's private notes.
        if let Some(cell) = source.cell_bytes(start) {
            line = cell.start.clamp(line.start, start)..cell.end.max(end).min(line.end);
        }
        let marked_end = end.min(line.end);
        diagnostic.excerpt = (!line.is_empty())
            .then(|| Excerpt::new(&text[line.start..start], &text[start..marked_end], &text[marked_end..line.end]));
        diagnostic
    }

    /// The items of lists, and the keys with their values, that a span of a JSON file is in, innermost first.
    pub fn holders(&self, span: Span) -> Vec<Span> {
        let Some(source) = self.source(span).filter(|source| source.is_json()) else { return Vec::new() };
        let holders = source.outline.get_or_init(|| Outline::of(&source.text)).holders(span.bytes());
        holders
            .map(|bytes| Span::new(self.1.real_file(span.file), bytes.start..bytes.end.min(source.text.len())))
            .collect()
    }

    /// Whether the span is in a mechanic's catalog or a `std:` part.
    pub fn is_builtin(&self, span: Span) -> bool {
        self.source(span).is_some_and(|source| source.kind == SourceKind::Builtin)
    }

    /// The place in the file of some `bytes` of the decoded JSON string at `string`, or of the script file or the
    /// table's cell that it spans. If `string` is none of these, it is returned as it is.
    pub fn within(&self, string: Span, bytes: Range<usize>) -> Span {
        if let Some(place) = self.within_use(string, &bytes) {
            return place;
        }
        let Some(source) = self.source(string) else { return string };
        let Some(written) = source.text.get(string.bytes()) else { return string };
        let base = string.start as usize;
        let bytes = bytes.start..bytes.end.max(bytes.start);
        if !source.is_json() {
            // A CSV file doubles each quote in a cell.
            let cell = if source.kind == SourceKind::Text { written } else { "" };
            let doubled = || cell.match_indices("\"\"").enumerate();
            let place = |offset: usize| {
                let extra = doubled().take_while(|&(before, (at, _))| at - before < offset).count();
                base + (offset + extra).min(written.len())
            };
            return Span::new(string.file, place(bytes.start)..place(bytes.end));
        }
        let Some(quoted) = written.strip_prefix('"') else { return string };
        // One that is being typed may not have its closing quote yet.
        let quoted = quoted.strip_suffix('"').unwrap_or(quoted);
        let place = |offset| base + 1 + written_offset(quoted, offset);
        Span::new(string.file, place(bytes.start)..place(bytes.end))
    }

    /// The name of the span's file, and its line from 1.
    pub fn place(&self, span: Span) -> (String, usize) {
        self.source(span).map_or((String::new(), 1), |source| (source.name.clone(), source.line(span.start as usize).0))
    }
}

/// The offset in `written`, the inside of a JSON string, of the byte at `decoded` in its value.
fn written_offset(written: &str, mut decoded: usize) -> usize {
    let mut at = 0;
    while let Some(rest) = written.get(at..) {
        let Some(plain) = rest[..rest.floor_char_boundary(decoded)].find('\\') else { break };
        let unit = rest[plain..].strip_prefix("\\u").and_then(|hex| u32::from_str_radix(hex.get(..4)?, 16).ok());
        let (written_length, decoded_length) = match unit.map(char::from_u32) {
            None => (2, 1),
            Some(Some(character)) => (6, character.len_utf8()),
            Some(None) => (12, 4), // a surrogate pair
        };
        at += plain + written_length;
        decoded = (decoded - plain).saturating_sub(decoded_length);
    }
    at.saturating_add(decoded).min(written.len())
}
