//! Finds the header and the cards in a sheet of cells.

mod appearance;
mod rows;
mod separated;
mod sheets;
mod workbook;

pub use separated::read_text;
pub use sheets::{Purpose, groups};
pub use workbook::{is_workbook, read_workbook};

use crate::native::{Group, Row, identifies};
use crate::roles::Role;
use crate::text::{exact_integer, key_of};
use cardwright_format::definition::CardFile;
use cardwright_format::{CellPlace, Fault, Members, Name, Node, NodeKind, Span};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};

/// How many rows may stand above the header.
const LOWEST_HEADER: usize = 30;
/// Ends the name of a column whose cells may hold lists, objects, truths and null.
pub const JSON_COLUMN: &str = " (json)";

/// A cell that is not blank, without the space around its text.
pub struct Cell {
    pub column: u32,
    pub text: String,
    pub span: Span,
    pub kind: CellKind,
}

impl Cell {
    fn new(column: u32, text: String, span: Span) -> Self {
        Cell { column, text, span, kind: CellKind::Text }
    }
}

/// What a workbook knows of a cell besides its text.
#[derive(Copy, Clone, PartialEq, Eq, Hash)]
pub enum CellKind {
    Text,
    /// Its point is known to be a decimal one.
    Number,
    Date,
    Failed,
    Uncalculated,
}

impl CellKind {
    fn fault(self, span: Span) -> Option<Fault> {
        Some(match self {
            CellKind::Text | CellKind::Number => return None,
            CellKind::Date => Fault::warning("date-cell", span, "this cell is a date or a time")
                .hint("if you typed something like `1-3`, format the cell as text and retype it"),
            CellKind::Failed => {
                Fault::warning("error-cell", span, "this cell's formula has failed").hint("correct the formula")
            }
            CellKind::Uncalculated => Fault::error("error-cell", span, "this cell's formula has no saved value")
                .hint("open the workbook in a spreadsheet program and save it"),
        })
    }
}

/// A row with at least one cell.
#[derive(Default)]
pub struct Line {
    /// Its number, from 0.
    pub row: u32,
    pub cells: Vec<Cell>,
    /// How many cells a text file gives it, blank ones too.
    pub width: Option<u32>,
    pub is_hidden: bool,
    /// Whether its first cell is merged with those to its right.
    pub is_merged: bool,
    /// Whether a formula in it sums up the cells above or below itself.
    pub sums_up: bool,
}

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    /// Whether a filter is on, and may be what hides its rows.
    pub is_filtered: bool,
    pub has_decimal_comma: bool,
    pub start: Span,
    pub lines: Vec<Line>,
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
    // In another language, such as YAML, a line may well be `name:`.
    let is_code = |line: &Line| matches!(&line.cells[..], [only] if only.text.contains([':', '=', '<', '{', '[']));
    let named = lines
        .filter(|(_, line)| !is_code(line) && line.cells.iter().any(|cell| identifies(column_name(cell), settings)));
    let scored = named.map(|(index, line)| (index, line.cells.iter().filter(is_known).count(), line.cells.len()));
    // Of equals, the first is taken.
    scored.rev().max_by_key(|&(_, known, width)| (known, width)).map(|(index, known, _)| (index, known))
}

fn column_name(cell: &Cell) -> &str {
    unguarded(cell.text.strip_suffix(JSON_COLUMN).unwrap_or(&cell.text))
}

struct Column {
    name: Name,
    is_json: bool,
}

fn group(mut sheet: Sheet, header_row: usize, purpose: Purpose, settings: &CardFile, faults: &mut Vec<Fault>) -> Group {
    let (lines, left_out) = rows::of_cards(&mut sheet, header_row, purpose, settings, faults);
    let header = &sheet.lines[header_row];
    let mut columns = columns(header, settings, faults);
    // One fault speaks for a whole column of dates.
    let mut reported = HashSet::new();
    let cells = lines.iter().flat_map(|(line, _)| &line.cells).filter(|cell| cell.kind != CellKind::Text);
    faults.extend(
        cells.filter(|cell| reported.insert((cell.column, cell.kind))).filter_map(|cell| cell.kind.fault(cell.span)),
    );
    let rows = lines
        .into_iter()
        .map(|(line, heading)| Row { heading, ..row(line, header.width, &mut columns, faults) })
        .collect();
    let columns = columns.into_values().map(|column| column.name).collect();
    Group { label: sheet.name, columns, rows, has_decimal_comma: sheet.has_decimal_comma, left_out }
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
    for Cell { column, text, span, kind } in line.cells {
        let unnamed = || Name::new(format!("column {}", CellPlace::letters(column)), span);
        let column = columns.entry(column).or_insert_with(|| Column { name: unnamed(), is_json: false });
        let fraction = text.parse().ok().filter(|_| kind == CellKind::Number && text.contains('.'));
        let fraction = fraction.map(|number| Node { kind: NodeKind::Float(number), span });
        fields.insert(
            Name::new(column.name.value.clone(), span),
            fraction.unwrap_or_else(|| value(&text, column.is_json, span)),
        );
    }
    Row::new(fields, span)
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
