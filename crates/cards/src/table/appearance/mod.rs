//! How a workbook's sheets look, which calamine does not tell: hidden rows, and what the cells of numbers show.

pub mod ods;
pub mod xls;
pub mod xlsx;

use super::workbook::Failure;
use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use std::collections::{HashMap, HashSet};
use std::io::{BufReader, Cursor};

pub type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;
/// A row and a column, from 0.
pub type Position = (u32, u32);

#[derive(Default)]
pub struct Appearance {
    pub hidden_rows: HashSet<u32>,
    pub is_filtered: bool,
    pub merged: Vec<Dimensions>,
    /// How the cells of numbers are shown, where that is not plainly.
    pub looks: HashMap<Position, Look>,
    /// The formulas whose saved value is a text, which may be empty.
    pub texts: HashSet<Position>,
}

#[derive(Clone)]
pub enum Look {
    /// A format code, such as `000` or `0%`.
    Format(std::rc::Rc<str>),
    /// The text that the spreadsheet program has saved beside the number.
    Shown(String),
}

/// A number as its cell shows it: `007`, `25%`, or 8 for a rounded 7.6. A currency, a unit or grouping is dropped.
pub fn shown_number(number: f64, look: Option<&Look>) -> String {
    // A spreadsheet shows 15 digits, which hides the rounding errors of its formulas.
    let number = format!("{number:.14e}").parse().unwrap_or(number);
    let shown = match look {
        Some(Look::Format(code)) => ssfmt::format_default(number, code).unwrap_or_default(),
        Some(Look::Shown(text)) => text.clone(),
        None => return number.to_string(),
    };
    let shown = shown.trim();
    let digits: String = shown.chars().filter(char::is_ascii_digit).collect();
    let is_padded = digits.len() > 1 && digits.starts_with('0') && !shown.contains(['.', ',']);
    if shown.ends_with('%') || is_padded {
        return shown.to_owned();
    }
    // The digits are those of the number if it rounds to them, with or without zeros after its point.
    let rounded = number.round();
    let zeros = digits.strip_prefix(&rounded.abs().to_string()).filter(|rest| rest.bytes().all(|digit| digit == b'0'));
    if zeros.is_some() { rounded + 0.0 } else { number }.to_string()
}

/// Calls `see` with everything in one XML part of a workbook.
fn scan(
    archive: &mut Archive<'_>,
    part: &str,
    mut see: impl FnMut(Event<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(archive.by_name(part)?)), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Eof => return Ok(()),
            event => see(event)?,
        }
        buffer.clear();
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(quick_xml::escape::unescape(&found.value).ok()?.into_owned())
}

fn number_in(tag: &BytesStart<'_>, name: &str) -> Option<u32> {
    attribute(tag, name)?.parse().ok()
}
