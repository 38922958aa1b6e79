//! Workbooks: xlsx, ODS and xls. Each sheet is written out as text, so that a fault can show its cell.

use super::appearance::{self, Appearance, Archive, Look, Position, shown_number};
use super::{Cell, CellKind, Line, Sheet};
use crate::document::{MOST_VALUES, refuse, refuse_format};
use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xls, Xlsx};
use cardwright_format::{CellPlace, Document, Report, SourceKind, Span};
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Cursor, Read};
use std::rc::Rc;

/// The most that a workbook's cells, and the text in them, may unpack to.
const MOST_MEGABYTES: u64 = 256;
const LAST_ROW: u32 = 1 << 20;
const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
/// Other files that are zip archives, each by a part that it has.
const OTHER_ARCHIVES: [(&str, &str); 5] = [
    ("xl/workbook.bin", "a binary xlsb workbook"),
    ("word/document.xml", "a Word document"),
    ("ppt/presentation.xml", "a PowerPoint presentation"),
    ("Index/Document.iwa", "a document of Apple's Numbers or Pages"),
    ("set", "a set of Magic Set Editor"),
];
const SUMMING_FUNCTIONS: [&str; 7] = ["SUM", "AVERAGE", "COUNT", "SUBTOTAL", "MEDIAN", "MIN", "MAX"];

type Bytes<'a> = Cursor<&'a [u8]>;

pub enum Failure {
    TooLarge,
    Broken(String),
    /// It is a file of this other kind.
    Other(&'static str),
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Failure::Broken(error.to_string())
    }
}

/// What the rest of the workbook may still hold. One long text can be shared by any number of cells.
struct Budget {
    cells: usize,
    bytes: usize,
}

impl Budget {
    fn spend(&mut self, text: &str) -> Result<(), Failure> {
        self.cells = self.cells.checked_sub(1).ok_or(Failure::TooLarge)?;
        self.bytes = self.bytes.checked_sub(text.len()).ok_or(Failure::TooLarge)?;
        Ok(())
    }
}

/// A sheet's cells, as they are read.
struct Grid {
    about: calamine::Sheet,
    appearance: Appearance,
    values: BTreeMap<Position, (String, CellKind)>,
    summing_rows: HashSet<u32>,
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(COMPOUND_FILE)
}

/// The name of the format, and the sheets.
pub fn read_workbook(document: &Document, report: &mut Report<'_>) -> Option<(&'static str, Vec<Sheet>)> {
    let (code, message, hint) = match grids(&document.bytes) {
        Ok((format, grids)) => {
            return Some((format, grids.into_iter().map(|grid| grid.into_sheet(document, report)).collect()));
        }
        Err(Failure::Other(format)) => return refuse_format(&document.name, format, report),
        Err(Failure::TooLarge) => {
            let cells = MOST_VALUES / 1_000_000;
            let message = format!("this workbook unpacks to more than {MOST_MEGABYTES} MB or {cells} million cells");
            ("too-large", message, "copy the cards to a new workbook, or save them as CSV")
        }
        Err(Failure::Broken(why)) => (
            "unknown-format",
            format!("this workbook cannot be read: {why}"),
            "save it again as xlsx or CSV, with no password",
        ),
    };
    refuse(&document.name, code, &message, hint, report)
}

fn grids(bytes: &[u8]) -> Result<(&'static str, Vec<Grid>), Failure> {
    let budget = &mut Budget { cells: MOST_VALUES, bytes: (MOST_MEGABYTES as usize) << 20 };
    let (format, mut grids) = if bytes.starts_with(COMPOUND_FILE) {
        ("xls", of_xls(bytes, budget)?)
    } else {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        check_size(&mut archive)?;
        let has = |part| archive.index_for_name(part).is_some();
        match OTHER_ARCHIVES.iter().find(|(part, _)| has(part)) {
            Some((_, format)) => return Err(Failure::Other(format)),
            None if has("content.xml") => ("ODS", of_ods(bytes, &mut archive, budget)?),
            None if has("[Content_Types].xml") || has("xl/workbook.xml") => {
                ("xlsx", of_xlsx(bytes, &mut archive, budget)?)
            }
            None => return Err(Failure::Other("a zip archive")),
        }
    };
    grids.iter_mut().try_for_each(|grid| grid.fill_merged(budget))?;
    if grids.is_empty() { Err(Failure::Broken("it has no sheets".to_owned())) } else { Ok((format, grids)) }
}

/// Refuses a workbook by the sizes that it states, and then by what really comes out.
fn check_size(archive: &mut Archive<'_>) -> Result<(), Failure> {
    let mut room = MOST_MEGABYTES << 20;
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        if part.size() > room {
            return Err(Failure::TooLarge);
        }
        room = room.checked_sub(io::copy(&mut part.take(room + 1), &mut io::sink())?).ok_or(Failure::TooLarge)?;
    }
    Ok(())
}

/// A grid for each sheet of cells. `appearance_of` is given the sheet's position and name.
fn empty_grids<'a>(
    workbook: &impl Reader<Bytes<'a>>,
    mut appearance_of: impl FnMut(usize, &str) -> Option<Appearance>,
) -> Vec<Grid> {
    let sheets = workbook.sheets_metadata().iter().enumerate().filter(|(_, about)| about.typ == SheetType::WorkSheet);
    let grid = |(index, about): (usize, &calamine::Sheet)| {
        let appearance = appearance_of(index, &about.name).unwrap_or_default();
        Grid { about: about.clone(), appearance, values: BTreeMap::new(), summing_rows: HashSet::new() }
    };
    sheets.map(grid).collect()
}

/// Its cells are read one by one, as a range would take room for all the empty ones between them.
fn of_xlsx(bytes: &[u8], archive: &mut Archive<'_>, budget: &mut Budget) -> Result<Vec<Grid>, Failure> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    let mut appearances = appearance::xlsx::read(archive)?;
    let mut grids = empty_grids(&workbook, |_, name| appearances.remove(name));
    for grid in &mut grids {
        let name = grid.about.name.clone();
        grid.appearance.merged = workbook.merge_cells_by_sheet_name(&name)?;
        let mut cells = workbook.worksheet_cells_reader(&name)?;
        let format =
            |style: &calamine::Style| Some(Look::Format(Rc::from(style.number_format.as_ref()?.format_code.as_str())));
        let looks: Vec<Option<Look>> = cells.styles().iter().map(format).collect();
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            grid.add(
                cell.get_position(),
                &cell.get_value().clone().into(),
                looks.get(style).and_then(Option::as_ref),
                budget,
            )?;
        }
        drop(cells);
        let mut cells = workbook.worksheet_cells_reader(&name)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata()? {
            if let Some(formula) = &cell.formula {
                use calamine::XlsxFormulaMetadata::{Normal, Shared};
                let text = if let Normal { formula } | Shared { formula, .. } = formula { formula } else { "" };
                grid.add_formula(cell.pos, text, cell.value == calamine::DataRef::Empty, budget)?;
            }
        }
    }
    Ok(grids)
}

fn of_ods(bytes: &[u8], archive: &mut Archive<'_>, budget: &mut Budget) -> Result<Vec<Grid>, Failure> {
    let mut appearances = appearance::ods::read(archive, MOST_MEGABYTES << 20)?;
    let mut workbook = Ods::new(Cursor::new(bytes))?;
    let mut grids = empty_grids(&workbook, |_, name| appearances.remove(name));
    grids.iter_mut().try_for_each(|grid| grid.read_ranges(&mut workbook, budget))?;
    Ok(grids)
}

fn of_xls(bytes: &[u8], budget: &mut Budget) -> Result<Vec<Grid>, Failure> {
    let mut appearances = appearance::xls::read(bytes)?;
    let mut workbook = Xls::new(Cursor::new(bytes))?;
    let mut grids = empty_grids(&workbook, |index, _| appearances.get_mut(index).map(std::mem::take));
    for grid in &mut grids {
        grid.appearance.merged = workbook.merge_cells_by_sheet_name(&grid.about.name)?;
        grid.read_ranges(&mut workbook, budget)?;
    }
    Ok(grids)
}

/// A cell as a CSV file would have it.
fn value(cell: &Data, look: Option<&Look>) -> (String, CellKind) {
    match cell {
        Data::Empty => (String::new(), CellKind::Text),
        Data::String(text) | Data::DurationIso(text) => {
            (text.trim().replace("\r\n", "\n").replace('\r', "\n"), CellKind::Text)
        }
        Data::Int(number) => (shown_number(*number as f64, look), CellKind::Number),
        Data::Float(number) => (shown_number(*number, look), CellKind::Number),
        Data::Bool(truth) => (truth.to_string().to_uppercase(), CellKind::Text),
        Data::DateTimeIso(text) => (text.clone(), CellKind::Date),
        Data::DateTime(date) if !(0.0..3e6).contains(&date.as_f64()) => (date.as_f64().to_string(), CellKind::Date),
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            let text = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            let shown = if date.as_f64() < 1.0 { text.rsplit(' ').next() } else { text.strip_suffix(" 00:00:00") };
            (shown.unwrap_or(&text).to_owned(), CellKind::Date)
        }
        Data::Error(error) => (error.to_string(), CellKind::Failed),
    }
}

/// Whether a formula is such as `SUM(B2:B9)` in the column B.
fn sums_its_column(formula: &str, column: u32) -> bool {
    let formula = formula.replace(['$', '[', ']', '.'], "").to_uppercase();
    let letters = CellPlace::letters(column);
    let is_in_column =
        |place: &str| place.strip_prefix(&letters).is_some_and(|row| row.bytes().all(|it| it.is_ascii_digit()));
    let is_its_range =
        |argument: &str| argument.split_once(':').is_some_and(|(from, to)| is_in_column(from) && is_in_column(to));
    let call = formula.trim_start_matches("OF:").trim_start_matches('=').trim_start_matches("ROUND(");
    // A card's number may be `MAX(A$1:A4) + 1`.
    SUMMING_FUNCTIONS.iter().any(|function| call.starts_with(function))
        && call.ends_with(')')
        && call.split(['(', ')', ',', ';']).any(is_its_range)
}

impl Grid {
    fn add(
        &mut self,
        position: Position,
        cell: &Data,
        look: Option<&Look>,
        budget: &mut Budget,
    ) -> Result<(), Failure> {
        self.insert(position, value(cell, look), budget)
    }

    fn insert(&mut self, position: Position, value: (String, CellKind), budget: &mut Budget) -> Result<(), Failure> {
        if position.0 > LAST_ROW {
            return Err(Failure::TooLarge);
        }
        if !value.0.is_empty() {
            budget.spend(&value.0)?;
            self.values.insert(position, value);
        }
        Ok(())
    }

    fn add_formula(
        &mut self,
        position: Position,
        formula: &str,
        is_empty: bool,
        budget: &mut Budget,
    ) -> Result<(), Failure> {
        self.summing_rows.extend(sums_its_column(formula, position.1).then_some(position.0));
        if is_empty && !self.appearance.texts.contains(&position) {
            self.insert(position, (format!("={}", formula.replace('\n', " ")), CellKind::Uncalculated), budget)?;
        }
        Ok(())
    }

    fn read_ranges<'a, R>(&mut self, workbook: &mut R, budget: &mut Budget) -> Result<(), Failure>
    where
        R: Reader<Bytes<'a>, Error: std::error::Error>,
    {
        let (cells, formulas) =
            (workbook.worksheet_range(&self.about.name)?, workbook.worksheet_formula(&self.about.name)?);
        let placed = |start: Option<Position>, row: usize, column: usize| {
            start.map_or((0, 0), |(top, left)| (top + row as u32, left + column as u32))
        };
        for (row, column, cell) in cells.used_cells() {
            let position = placed(cells.start(), row, column);
            let look = self.appearance.looks.remove(&position);
            self.add(position, cell, look.as_ref(), budget)?;
        }
        for (row, column, formula) in formulas.used_cells() {
            let position = placed(formulas.start(), row, column);
            self.add_formula(
                position,
                formula,
                cells.get_value(position).is_none_or(|cell| *cell == Data::Empty),
                budget,
            )?;
        }
        Ok(())
    }

    /// A cell that is merged down several rows belongs to each of them.
    fn fill_merged(&mut self, budget: &mut Budget) -> Result<(), Failure> {
        for merged in &self.appearance.merged {
            let Some(value) = self.values.get(&merged.start).cloned() else { continue };
            for row in merged.start.0 + 1..=merged.end.0.min(LAST_ROW) {
                budget.spend(&value.0)?;
                if self.values.range((row, 0)..(row + 1, 0)).next().is_some() {
                    self.values.entry((row, merged.start.1)).or_insert_with(|| value.clone());
                }
            }
        }
        Ok(())
    }

    fn into_sheet(self, document: &Document, report: &mut Report<'_>) -> Sheet {
        let Grid { about, appearance, values, summing_rows } = self;
        let (mut text, mut places, mut at_row) = (String::new(), Vec::new(), 0);
        for (&(row, column), (value, _)) in &values {
            if row > at_row {
                // The places give the row, so empty ones need no line.
                text.push('\n');
            } else if !places.is_empty() {
                text += " | ";
            }
            at_row = row;
            places.push(CellPlace { start: text.len() as u32, row, column });
            text += &value.replace('\n', " ");
        }
        let file = report.sources.add(&document.name, text, SourceKind::Sheet(about.name.clone()));
        let wide: HashSet<Position> =
            appearance.merged.iter().filter(|it| it.end.1 > it.start.1).map(|it| it.start).collect();
        let mut lines = Vec::<Line>::new();
        for (&CellPlace { start, row, column }, (text, kind)) in places.iter().zip(values.into_values()) {
            if lines.last().is_none_or(|line| line.row != row) {
                let (is_hidden, sums_up) = (appearance.hidden_rows.contains(&row), summing_rows.contains(&row));
                lines.push(Line {
                    row,
                    is_hidden,
                    is_merged: wide.contains(&(row, column)),
                    sums_up,
                    ..Line::default()
                });
            }
            let span = Span::new(file, start as usize..start as usize + text.len());
            lines
                .last_mut()
                .into_iter()
                .for_each(|line| line.cells.push(Cell { column, text: text.clone(), span, kind }));
        }
        report.sources.set_cells(file, places);
        let (is_hidden, is_filtered) = (about.visible != SheetVisible::Visible, appearance.is_filtered);
        Sheet {
            name: about.name,
            is_hidden,
            is_filtered,
            has_decimal_comma: false,
            start: Span::new(file, 0..0),
            lines,
        }
    }
}
