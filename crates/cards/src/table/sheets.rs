//! Which of a workbook's sheets hold cards. Designers keep playtesters, changes and statistics beside them.

use super::{LOWEST_HEADER, Sheet, column_name, find_header, group};
use crate::document::check_count;
use crate::native::{Group, identifies, no_name_column};
use crate::read::choose_sheets;
use crate::roles::{Role, is_note, is_part_of_text, may_be_cost};
use crate::text::{fold, has_word, is_among, key_of};
use cardwright_format::definition::CardFile;
use cardwright_format::{Fault, Name};
use std::collections::HashSet;

/// Words in the names of sheets that hold no cards of the game.
const OTHER_SHEETS: &str = "changelog changes log history playtest playtests playtesting playtesters testers feedback \
    stats statistics summary analysis results notes todo ideas cut archive archived backup scratch budget contacts \
    credits readme glossary keywords legend lookup";
/// The columns of such sheets, as [`key_of`] gives them.
const OTHER_COLUMNS: &str =
    "email emailaddress phone address date change changes wins losses winrate games gamesplayed timesplayed";
const STATISTICS: &str = "avg average mean median rate percent percentage winrate";
const CHOOSE: &str = "to choose the sheets, name them with `--sheet`, or in a game, in `sheets`";

#[derive(Copy, Clone, PartialEq)]
pub enum Purpose {
    Cards,
    /// The sheets are decks, so they may well list the same cards.
    Decks,
}

/// A sheet with a header.
struct Candidate {
    /// Its columns but for those that name its rows, as [`key_of`] gives them.
    columns: Vec<String>,
    /// How many of those are such as cards have.
    signs: usize,
    /// Those that are such as other sheets have.
    foreign: Vec<String>,
    has_cost_or_text: bool,
    names: HashSet<String>,
}

impl Candidate {
    fn of(sheet: &Sheet, header: usize, settings: &CardFile) -> Self {
        let (naming, others): (Vec<_>, Vec<_>) =
            sheet.lines[header].cells.iter().partition(|cell| identifies(column_name(cell), settings));
        let others: Vec<&str> = others.into_iter().map(column_name).collect();
        let is_sign = |column: &&&str| {
            [Role::Type, Role::Cost, Role::Count, Role::Token, Role::Image, Role::Behaviours]
                .iter()
                .any(|role| role.is_called(column))
                || is_part_of_text(column)
                || may_be_cost(column) && !has_word(column, STATISTICS)
                || settings.columns.values().any(|mapped| key_of(mapped) == key_of(column))
        };
        let naming = naming.iter().find(|cell| Role::Name.is_called(column_name(cell))).or(naming.first());
        let cells = sheet.lines[header + 1..].iter().flat_map(|line| &line.cells);
        Candidate {
            foreign: (others
                .iter()
                .filter(|column| is_among(&key_of(column), OTHER_COLUMNS) || has_word(column, STATISTICS)))
            .map(|column| key_of(column))
            .collect(),
            has_cost_or_text: others.iter().any(|column| Role::Cost.is_called(column) || is_part_of_text(column)),
            signs: others.iter().filter(is_sign).count(),
            columns: others.into_iter().filter(|column| !is_note(column)).map(key_of).collect(),
            names: cells
                .filter(|cell| Some(cell.column) == naming.map(|it| it.column))
                .map(|cell| fold(&cell.text))
                .collect(),
        }
    }

    fn shares_columns_with(&self, other: &Candidate) -> bool {
        self.columns.iter().any(|column| other.columns.contains(column))
    }

    /// Why it holds no cards, beside the sheet that is most like one of cards.
    fn objection(&self, name: &str, best: &Candidate) -> Option<&'static str> {
        let is_foreign = |column: &String| !best.foreign.contains(column);
        let is_alike = best.columns.iter().all(|column| self.columns.contains(column));
        if has_word(name, OTHER_SHEETS) {
            Some("its name is not that of a sheet of cards")
        } else if !self.has_cost_or_text && self.foreign.iter().any(is_foreign) {
            Some("its columns are not those of cards")
        } else if !is_alike && self.names.intersection(&best.names).count() * 2 > self.names.len() {
            Some("it lists the cards of another sheet")
        } else {
            None
        }
    }
}

/// A group for each sheet, which is empty if the sheet is left out.
pub fn groups(
    mut sheets: Vec<Sheet>,
    purpose: Purpose,
    settings: &CardFile,
    faults: &mut Vec<Fault>,
) -> Option<Vec<Group>> {
    let start = sheets.first()?.start;
    if !choose_sheets(&mut sheets, |sheet| &sheet.name, settings, start, faults) {
        return None;
    }
    check_count(sheets.iter().map(|sheet| sheet.lines.len()).sum(), "rows", start, faults)?;
    sheets.retain(|sheet| !sheet.lines.is_empty());
    let is_chosen = !settings.sheets.is_empty();
    let header_of = |sheet: &Sheet| match find_header(&sheet.lines, settings) {
        _ if sheet.is_hidden && !is_chosen => Err("it is hidden"),
        found => found.map(|(header, _)| header).ok_or("it has no name column"),
    };
    let mut headers: Vec<Result<usize, &str>> = sheets.iter().map(header_of).collect();
    if let Some(first) =
        headers.iter().position(Result::is_err).filter(|_| is_chosen || headers.iter().all(Result::is_err))
    {
        faults.extend(no_header(&sheets[first], settings));
        return None;
    }
    if purpose == Purpose::Cards && !is_chosen && headers.iter().flatten().count() > 1 {
        judge(&sheets, &mut headers, settings, faults);
    }
    let mut groups = Vec::new();
    for (sheet, header) in sheets.into_iter().zip(headers) {
        groups.push(match header {
            Ok(header) => group(sheet, header, purpose, settings, faults),
            Err(why) => {
                let message = format!("the sheet `{}` is left out, as {why}", sheet.name);
                faults.push(Fault::warning("sheet-left-out", sheet.lines[0].cells[0].span, message).hint(CHOOSE));
                Group { label: sheet.name, left_out: vec![format!("the whole sheet, as {why}")], ..Group::default() }
            }
        });
    }
    if groups.iter().all(|group| group.rows.is_empty()) {
        let hint = "put a card in each row, below a header";
        faults.push(Fault::warning("no-cards", start, "this file holds no cards").hint(hint));
    }
    Some(groups)
}

/// Takes away the headers of the sheets that hold something else, and warns of those that may.
fn judge(sheets: &[Sheet], headers: &mut [Result<usize, &str>], settings: &CardFile, faults: &mut Vec<Fault>) {
    let with_headers = headers.iter().enumerate().filter_map(|(index, header)| Some((index, header.ok()?)));
    let candidates: Vec<_> =
        with_headers.map(|(index, header)| (index, header, Candidate::of(&sheets[index], header, settings))).collect();
    let merit = |(index, _, candidate): &&(usize, usize, Candidate)| {
        let is_plain = candidate.has_cost_or_text || candidate.foreign.is_empty();
        (!has_word(&sheets[*index].name, OTHER_SHEETS), !candidate.names.is_empty(), is_plain, candidate.signs)
    };
    // Of equals, the first is taken.
    let Some((best_index, _, best)) = candidates.iter().rev().max_by_key(merit) else { return };
    for (index, header, candidate) in candidates.iter().filter(|(index, ..)| index != best_index) {
        let sheet = &sheets[*index];
        if let Some(why) = candidate.objection(&sheet.name, best) {
            headers[*index] = Err(why);
        } else if candidate.signs == 0 && !candidate.shares_columns_with(best) && candidate.columns != best.columns {
            let message = format!(
                "the sheet `{}` has none of the columns of `{}`, so it may not hold cards",
                sheet.name, sheets[*best_index].name
            );
            faults.push(Fault::warning("doubtful-sheet", sheet.lines[*header].cells[0].span, message).hint(CHOOSE));
        }
    }
}

fn no_header(sheet: &Sheet, settings: &CardFile) -> Option<Fault> {
    let widest = sheet.lines.iter().take(LOWEST_HEADER).rev().max_by_key(|line| line.cells.len())?;
    let columns: Vec<Name> = widest.cells.iter().map(|cell| Name::new(cell.text.clone(), cell.span)).collect();
    Some(match settings.columns.get("name") {
        Some(wanted) => {
            Fault::error("unknown-column", columns[0].span, format!("the card file has no column `{wanted}`"))
                .suggest(wanted, &columns)
        }
        None => no_name_column(columns[0].span, &columns),
    })
}
