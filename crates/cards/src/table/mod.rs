//! Finds the header and the cards in a sheet of cells.

mod separated;
mod workbook;

pub use separated::read_text;
pub use workbook::read_workbook;

use crate::native::{Group, Row, identifies, no_name_column};
use crate::read::choose_sheets;
use crate::roles::Role;
use crate::text::{exact_integer, key_of, listed};
use cardwright_format::definition::CardFile;
use cardwright_format::{CellPlace, Fault, Members, Name, Node, NodeKind, Span};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

/// How many rows may stand above the header.
const LOWEST_HEADER: usize = 30;
/// Ends the name of a column whose cells may hold lists, objects, truths and null.
pub const JSON_COLUMN: &str = " (json)";

/// A cell that is not blank, without the space around its text.
pub struct Cell {
    pub column: u32,
    pub text: String,
    pub span: Span,
}

/// A row with at least one cell.
pub struct Line {
    pub cells: Vec<Cell>,
    /// How many cells a text file gives it, blank ones too.
    pub width: Option<u32>,
}

pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub start: Span,
    pub lines: Vec<Line>,
    /// What is doubtful in its cells, which matters only if the sheet is read.
    pub faults: Vec<Fault>,
}

/// Whether a spreadsheet would run this as a formula, or would once the apostrophes before it were gone.
pub fn needs_apostrophe(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(text)
}

/// The position of the row that is most like a header, and how many known columns it has.
pub fn find_header(lines: &[Line], settings: &CardFile) -> Option<(usize, usize)> {
    let is_known = |cell: &&Cell| {
        let is_mapped = settings.columns.values().any(|column| key_of(column) == key_of(&cell.text));
        is_mapped
            || identifies(column_name(cell), settings)
            || Role::ALL.iter().any(|role| role.is_called(column_name(cell)))
    };
    let lines = lines.iter().take(LOWEST_HEADER).enumerate();
    let named = lines.filter(|(_, line)| line.cells.iter().any(|cell| identifies(column_name(cell), settings)));
    let scored = named.map(|(index, line)| (index, line.cells.iter().filter(is_known).count(), line.cells.len()));
    // Of equals, the first is taken.
    scored.rev().max_by_key(|&(_, known, width)| (known, width)).map(|(index, known, _)| (index, known))
}

fn column_name(cell: &Cell) -> &str {
    unguarded(cell.text.strip_suffix(JSON_COLUMN).unwrap_or(&cell.text))
}

/// The cards of the sheets that have any.
pub fn groups(mut sheets: Vec<Sheet>, settings: &CardFile, faults: &mut Vec<Fault>) -> Option<Vec<Group>> {
    let start = sheets.first()?.start;
    if !choose_sheets(&mut sheets, |sheet| &sheet.name, settings, start, faults) {
        return None;
    }
    crate::document::check_count(sheets.iter().map(|sheet| sheet.lines.len()).sum(), "rows", start, faults)?;
    let (mut groups, mut left_out) = (Vec::new(), Vec::new());
    for sheet in sheets.into_iter().filter(|sheet| !sheet.lines.is_empty()) {
        let is_wanted = !sheet.is_hidden || !settings.sheets.is_empty();
        match find_header(&sheet.lines, settings).filter(|_| is_wanted) {
            Some((header, _)) => groups.push(group(sheet, header, settings, faults)),
            None => left_out.push(sheet),
        }
    }
    let Some(first) = left_out.first() else {
        if groups.iter().all(|group| group.rows.is_empty()) {
            let hint = "put a card in each row, below a header";
            faults.push(Fault::warning("no-cards", start, "this file holds no cards").hint(hint));
        }
        return Some(groups);
    };
    let widest = first.lines.iter().take(LOWEST_HEADER).rev().max_by_key(|line| line.cells.len())?;
    if groups.is_empty() || !settings.sheets.is_empty() {
        let columns: Vec<Name> = widest.cells.iter().map(|cell| Name::new(cell.text.clone(), cell.span)).collect();
        faults.push(match settings.columns.get("name") {
            Some(wanted) => {
                Fault::error("unknown-column", columns[0].span, format!("the card file has no column `{wanted}`"))
                    .suggest(wanted, &columns)
            }
            None => no_name_column(columns[0].span, &columns),
        });
        return None;
    }
    let names = listed(left_out.iter().map(|sheet| &sheet.name));
    let message = format!("sheets that are hidden or have no name column are left out: {names}");
    let hint = "to choose the sheets, name them with `--sheet`, or in a game, in `sheets`";
    faults.push(Fault::warning("sheet-left-out", widest.cells[0].span, message).hint(hint));
    Some(groups)
}

struct Column {
    name: Name,
    is_json: bool,
}

fn group(mut sheet: Sheet, header_row: usize, settings: &CardFile, faults: &mut Vec<Fault>) -> Group {
    faults.append(&mut sheet.faults);
    let lines = sheet.lines.split_off(header_row + 1);
    let header = &sheet.lines[header_row];
    let mut skip = |line: &Line, why: &str| {
        let fault = Fault::warning("row-left-out", line.cells[0].span, format!("this row {why}, so it is left out"));
        faults.push(fault.hint("if it is no card, remove it"));
    };
    // A title is narrow. A row as wide as the header may be a card that was sorted above it.
    let above = sheet.lines[..header_row].iter().filter(|line| line.cells.len() >= header.cells.len().max(3));
    above.for_each(|line| skip(line, "is above the header"));
    let last = lines.len().saturating_sub(1);
    let mut lines: Vec<(usize, Line)> = lines.into_iter().enumerate().collect();
    lines.retain(|(index, line)| {
        let (first, others) = (&line.cells[0].text, &line.cells[1..]);
        let is_comment = line.width == Some(1)
            && header.cells.len() > 1
            && ["#", "//", "```"].iter().any(|mark| first.starts_with(mark));
        let is_total = *index == last
            && ["total", "totals", "sum", "grandtotal"].contains(&key_of(first).as_str())
            && !others.is_empty()
            && others.iter().all(|cell| cell.text.parse::<f64>().is_ok());
        if is_comment || is_total {
            skip(line, if is_total { "is a total" } else { "is a comment" });
        }
        let repeats_header = line.cells.iter().map(|cell| &cell.text).eq(header.cells.iter().map(|cell| &cell.text));
        !(is_comment || is_total || repeats_header)
    });

    let mut columns = columns(header, settings, faults);
    let rows = lines.into_iter().map(|(_, line)| row(line, header.width, &mut columns, faults)).collect();
    Group { label: sheet.name, columns: columns.into_values().map(|column| column.name).collect(), rows }
}

fn columns(header: &Line, settings: &CardFile, faults: &mut Vec<Fault>) -> BTreeMap<u32, Column> {
    let (mut columns, mut uses) = (BTreeMap::new(), HashMap::new());
    for cell in &header.cells {
        let mut name = Name::new(column_name(cell).to_owned(), cell.span);
        let count = *uses.entry(name.value.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            let message = format!("there are two columns `{name}`");
            let matters = identifies(&name, settings) || Role::ALL.iter().any(|role| role.is_called(&name));
            name.value = format!("{name} ({})", CellPlace::letters(cell.column));
            faults.push(if matters {
                Fault::error("ambiguous-column", cell.span, message).hint("rename one of them")
            } else {
                Fault::warning("ambiguous-column", cell.span, message)
                    .hint(format!("rename one; until then this is `{name}`"))
            });
        }
        columns.insert(cell.column, Column { name, is_json: cell.text.ends_with(JSON_COLUMN) });
    }
    columns
}

fn row(line: Line, header_width: Option<u32>, columns: &mut BTreeMap<u32, Column>, faults: &mut Vec<Fault>) -> Row {
    let span = line.cells[0].span;
    if let Some(extra) = line.cells.iter().find(|cell| header_width.is_some_and(|width| cell.column >= width)) {
        let fault = Fault::error("extra-cell", extra.span, "this row has more cells than the header");
        faults.push(fault.hint("put double quotes round a cell that holds the separator, or name this column"));
    }
    let mut fields = Members::with_capacity(line.cells.len());
    for Cell { column, text, span } in line.cells {
        let unnamed = || Name::new(format!("column {}", CellPlace::letters(column)), span);
        let column = columns.entry(column).or_insert_with(|| Column { name: unnamed(), is_json: false });
        fields.insert(Name::new(column.name.value.clone(), span), value(&text, column.is_json, span));
    }
    Row { key: None, fields, span }
}

/// A cell is text, unless it is a whole number that would be written the same again.
fn value(text: &str, is_json: bool, span: Span) -> Node {
    match (exact_integer(text), is_json.then(|| serde_json::from_str(text).ok()).flatten()) {
        (Some(number), _) => Node { kind: NodeKind::Integer(number), span },
        (None, Some(json)) => from_json(json, span),
        (None, None) => Node::text(unguarded(text), span),
    }
}

fn from_json(json: Value, span: Span) -> Node {
    let kind = match json {
        Value::Null => NodeKind::Null,
        Value::Bool(truth) => NodeKind::Bool(truth),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| NodeKind::Float(number.as_f64().unwrap_or_default()), NodeKind::Integer)
        }
        Value::String(text) => NodeKind::String(text),
        Value::Array(items) => NodeKind::Array(items.into_iter().map(|item| from_json(item, span)).collect()),
        Value::Object(members) => NodeKind::Object(
            members.into_iter().map(|(key, value)| (Name::new(key, span), from_json(value, span))).collect(),
        ),
    };
    Node { kind, span }
}
