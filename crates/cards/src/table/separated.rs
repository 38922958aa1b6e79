//! CSV and TSV: which separator a file uses, and where each of its cells is.

use super::{Cell, Line, Sheet, find_header};
use crate::document::{MOST_VALUES, too_many_values};
use cardwright_format::definition::CardFile;
use cardwright_format::{CellPlace, Fault, Report, Span};
use csv_core::{ReadFieldResult, ReaderBuilder};

/// Tabs come first: a file of one column has none, so its names may hold commas.
const SEPARATORS: [u8; 4] = [b'\t', b',', b';', b'|'];
/// How many cells are read to judge a separator.
const SAMPLE: usize = 5000;

#[derive(Default)]
struct Parsed {
    lines: Vec<Line>,
    places: Vec<CellPlace>,
    /// The first quote that is not closed, so that its cell swallows the rows below.
    open_quote: Option<Span>,
}

/// The name of the format, and the table.
pub fn read_text(name: &str, file: u32, settings: &CardFile, report: &mut Report<'_>) -> Option<(&'static str, Sheet)> {
    let text = report.sources.text(file);
    // Excel reads a first line such as `sep=;`.
    let first_line = text.split_inclusive('\n').next().unwrap_or_default();
    let (start, separator) = match first_line.trim_end_matches('\n').trim_matches('"').as_bytes() {
        [b's', b'e', b'p', b'=', separator] => (first_line.len(), *separator),
        _ => (0, likeliest_separator(file, text, settings)),
    };
    let Parsed { lines, places, open_quote } = parse(file, text, start, separator, MOST_VALUES);
    if places.len() > MOST_VALUES {
        return too_many_values(name, report);
    }
    report.sources.set_cells(file, places);
    if let Some(span) = open_quote {
        let fault = Fault::error("syntax", span, "this quote opens a cell that does not end with one");
        report.faults.push(fault.hint("end the cell with `\"`, and write `\"\"` for a quote inside it"));
        return None;
    }
    let is_tabbed = separator == b'\t' && lines.iter().any(|line| line.cells.len() > 1);
    let sheet = Sheet { start: Span::new(file, 0..0), lines, has_decimal_comma: separator == b';', ..Sheet::default() };
    Some((if is_tabbed { "TSV" } else { "CSV" }, sheet))
}

fn likeliest_separator(file: u32, text: &str, settings: &CardFile) -> u8 {
    let merit = |&separator: &u8| {
        let lines = parse(file, text, 0, separator, SAMPLE).lines;
        let header = find_header(&lines, settings);
        let width = lines.get(header.map_or(0, |(index, _)| index)).map_or(0, |line| line.cells.len());
        (header.map(|(_, known)| known), width)
    };
    SEPARATORS.into_iter().rev().max_by_key(merit).unwrap_or(b',')
}

/// Reads from `at`, and stops once there are more than `most` cells.
fn parse(file: u32, text: &str, mut at: usize, separator: u8, most: usize) -> Parsed {
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let (bytes, mut buffer) = (text.as_bytes(), [0; 1024]);
    let (mut parsed, mut cells, mut row, mut column) = (Parsed::default(), Vec::new(), 0, 0);
    while parsed.places.len() <= most {
        // The parser would pass over empty lines uncounted, and would not see a quote that follows a space.
        while let Some(&byte) =
            bytes.get(at).filter(|&&byte| byte == b' ' && byte != separator || byte == b'\n' && column == 0)
        {
            (at, row) = (at + 1, row + u32::from(byte == b'\n'));
        }
        let (start, mut value) = (at, Vec::new());
        let (ends_row, end) = loop {
            let (result, read, written) = reader.read_field(&bytes[at..], &mut buffer);
            at += read;
            value.extend_from_slice(&buffer[..written]);
            match result {
                ReadFieldResult::Field { record_end } => break (record_end, at - read.min(1)),
                ReadFieldResult::End => return parsed,
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            }
        };
        parsed.places.push(CellPlace { start: start as u32, row, column });
        let (written, value) = (&text[start..end], String::from_utf8_lossy(&value));
        // A cell that is properly quoted is longer than its value by its own two quotes, and one for each inside.
        if value.contains('\n') && written.len() != value.len() + 2 + value.matches('"').count() {
            parsed.open_quote.get_or_insert(Span::new(file, start..start + 1));
        }
        if !value.trim().is_empty() {
            let inside =
                written.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(written).trim();
            let first = inside.as_ptr().addr() - text.as_ptr().addr();
            cells.push(Cell::new(column, value.trim().to_owned(), Span::new(file, first..first + inside.len())));
        }
        column += 1;
        if ends_row {
            if !cells.is_empty() {
                parsed.lines.push(Line {
                    row,
                    cells: std::mem::take(&mut cells),
                    width: Some(column),
                    ..Line::default()
                });
            }
            (row, column) = (row + 1, 0);
        }
    }
    parsed
}
