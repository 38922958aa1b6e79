//! The hidden rows, merged cells and shown numbers of an OpenDocument spreadsheet.

use super::{Appearance, Archive, Failure, Look, attribute, number_in, scan};
use crate::document::MOST_VALUES;
use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use std::collections::HashMap;

#[derive(Default)]
struct Scanner {
    sheets: Vec<(String, Appearance)>,
    row: u32,
    column: u32,
    /// How often the row and the cell that are being read repeat.
    repeats: (u32, u32),
    is_row_hidden: bool,
    is_filled: bool,
    /// The text so far of the cell, if it holds a number.
    shown: Option<String>,
    text_bytes: usize,
    in_note: bool,
    /// One past the last row and column of this sheet that are filled.
    extent: (u32, u32),
    /// What calamine will set aside for the sheets before this one, and for all texts.
    cells: u64,
    bytes: u64,
}

/// By the sheet's name. A few bytes can repeat a cell a billion times, so this also refuses what would not fit in memory.
pub fn read(archive: &mut Archive<'_>, most_bytes: u64) -> Result<HashMap<String, Appearance>, Failure> {
    let mut scanner = Scanner::default();
    scan(archive, "content.xml", |event| {
        match event {
            Event::Start(tag) => scanner.open(&tag),
            Event::Text(text) if !scanner.in_note => {
                let text = text.xml10_content();
                scanner.text_bytes += text.len();
                scanner.shown.iter_mut().for_each(|shown| *shown += &text);
            }
            Event::End(tag) => scanner.close(tag.local_name().as_ref())?,
            _ => {}
        }
        if scanner.bytes > most_bytes { Err(Failure::TooLarge) } else { Ok(()) }
    })?;
    Ok(scanner.sheets.into_iter().collect())
}

impl Scanner {
    fn open(&mut self, tag: &BytesStart<'_>) {
        let count = |name| number_in(tag, name).unwrap_or(1).max(1);
        match tag.local_name().as_ref() {
            "table" => {
                self.sheets.push((attribute(tag, "name").unwrap_or_default(), Appearance::default()));
                self.cells += u64::from(self.extent.0) * u64::from(self.extent.1);
                (self.row, self.extent) = (0, (0, 0));
            }
            "table-row" => {
                let visibility = attribute(tag, "visibility");
                (self.column, self.repeats.0) = (0, count("number-rows-repeated"));
                self.is_row_hidden = visibility.as_deref().is_some_and(|visibility| visibility != "visible");
                if let Some((_, sheet)) = self.sheets.last_mut() {
                    sheet.is_filtered |= visibility.as_deref() == Some("filter");
                }
            }
            "table-cell" | "covered-table-cell" => {
                (self.repeats.1, self.text_bytes) = (count("number-columns-repeated"), tag.attributes_raw().len());
                self.is_filled = ["value-type", "value", "formula"].iter().any(|name| attribute(tag, name).is_some());
                self.shown = attribute(tag, "value").map(|_| String::new());
                let (rows, columns) = (count("number-rows-spanned") - 1, count("number-columns-spanned") - 1);
                if let Some((_, sheet)) = self.sheets.last_mut().filter(|_| rows > 0 || columns > 0) {
                    let end = (self.row.saturating_add(rows), self.column.saturating_add(columns));
                    sheet.merged.push(Dimensions { start: (self.row, self.column), end });
                }
            }
            "s" => self.text_bytes += count("c") as usize,
            "annotation" => self.in_note = true,
            _ => {}
        }
    }

    fn close(&mut self, name: &str) -> Result<(), Failure> {
        let end = (self.row.saturating_add(self.repeats.0), self.column.saturating_add(self.repeats.1));
        match name {
            "table-row" => self.row = end.0,
            "table-cell" | "covered-table-cell" => {
                if self.is_filled {
                    self.fill(end)?;
                }
                self.column = end.1;
            }
            "annotation" => self.in_note = false,
            _ => {}
        }
        Ok(())
    }

    fn fill(&mut self, end: (u32, u32)) -> Result<(), Failure> {
        self.extent = (self.extent.0.max(end.0), self.extent.1.max(end.1));
        if self.cells.saturating_add(u64::from(self.extent.0) * u64::from(self.extent.1)) > MOST_VALUES as u64 {
            return Err(Failure::TooLarge);
        }
        self.bytes += self.text_bytes as u64 * u64::from(self.repeats.0) * u64::from(self.repeats.1);
        let Some((_, sheet)) = self.sheets.last_mut() else { return Ok(()) };
        sheet.hidden_rows.extend((self.row..end.0).filter(|_| self.is_row_hidden));
        if let Some(shown) = self.shown.take().filter(|shown| shown.len() < 40) {
            let positions = (self.row..end.0).flat_map(|row| (self.column..end.1).map(move |column| (row, column)));
            sheet.looks.extend(positions.map(|position| (position, Look::Shown(shown.clone()))));
        }
        Ok(())
    }
}
