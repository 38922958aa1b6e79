//! Which of a sheet's rows are cards, and which are headings, totals, comments or hidden.

use super::{Cell, CellKind, Line, Purpose, Sheet, column_name};
use crate::native::identifies;
use crate::numbers::{number, whole_number};
use crate::roles::{Role, is_note};
use crate::text::{and_more, has_word, is_among, is_no_number, key_of};
use cardwright_format::definition::CardFile;
use cardwright_format::{Fault, Node};
use std::collections::HashMap;

/// What a row of totals is called, as [`key_of`] gives it.
const SUMMARIES: &str = "total totals sum subtotal grandtotal totalcards totalcount average averages avg mean median \
    summe gesamt durchschnitt moyenne totale promedio итого 合計 合计 平均";
/// These may be cards, unless they follow such a row.
const FURTHER_SUMMARIES: &str = "min max minimum maximum count stdev";

#[derive(Copy, Clone, PartialEq)]
enum Verdict {
    Card,
    /// It only draws a line, or repeats the header.
    Nothing,
    Heading,
    Summary,
    Comment,
    Hidden,
    /// It has only a name, where the other rows have more. True if it is more like a heading than a card.
    Bare(bool),
}

/// What the rows of a sheet are judged by.
struct Judge<'a> {
    header: &'a Line,
    naming: Vec<u32>,
    notes: Vec<u32>,
    type_column: Option<u32>,
    /// Whether a column that does not name the cards is filled in every row that has more than one cell.
    has_full_column: bool,
    has_lower_case: bool,
    /// By column: the sums of all the cards so far, and of those since the last heading or total.
    sums: HashMap<u32, [i64; 2]>,
}

fn as_node(cell: &Cell) -> Node {
    Node::text(cell.text.as_str(), cell.span)
}

impl<'a> Judge<'a> {
    fn new(header: &'a Line, lines: &[Line], settings: &CardFile) -> Self {
        let called = |test: &dyn Fn(&str) -> bool| {
            Vec::from_iter(header.cells.iter().filter(|cell| test(column_name(cell))).map(|cell| cell.column))
        };
        let naming = called(&|name| identifies(name, settings));
        let full = || lines.iter().filter(|line| line.cells.len() > 1);
        let mut filled: HashMap<u32, usize> = HashMap::new();
        full().flat_map(|line| &line.cells).for_each(|cell| *filled.entry(cell.column).or_default() += 1);
        let rows = full().count();
        Judge {
            header,
            type_column: called(&|name| Role::Type.is_called(name)).first().copied(),
            has_full_column: filled.iter().any(|(column, &count)| count == rows && !naming.contains(column)),
            has_lower_case: full().any(|line| line.cells[0].text.contains(char::is_lowercase)),
            naming,
            notes: called(&is_note),
            sums: HashMap::new(),
        }
    }

    fn verdict(&self, line: &Line, next: Option<&Line>, last: Verdict) -> Verdict {
        let first = &line.cells[0].text;
        let is_rule = line.cells.len() > 1
            && line.cells.iter().all(|cell| cell.text.len() > 2 && cell.text.chars().all(|c| "-:=".contains(c)));
        if is_rule || line.cells.iter().map(|cell| &cell.text).eq(self.header.cells.iter().map(|cell| &cell.text)) {
            Verdict::Nothing
        } else if line.is_hidden {
            Verdict::Hidden
        } else if self.is_summary(line, last) {
            Verdict::Summary
        } else if line.cells.len() > 1 || self.header.cells.len() == 1 {
            Verdict::Card
        } else if line.is_merged || self.is_heading(first, next) {
            Verdict::Heading
        } else if ["#", "//", "```"].iter().any(|mark| first.starts_with(mark)) {
            Verdict::Comment
        } else if self.has_full_column && self.naming.contains(&line.cells[0].column) {
            let is_plural = first.ends_with('s') && !first.ends_with("ss");
            match (is_plural && next.is_some_and(|next| next.cells.len() > 1), self.header.cells.len()) {
                // Of two columns, one may well be empty.
                (false, 2) => Verdict::Card,
                (is_like_heading, _) => Verdict::Bare(is_like_heading),
            }
        } else {
            Verdict::Card
        }
    }

    /// Whether the only cell of a row is dressed as a heading, or names the type of the row below.
    fn is_heading(&self, text: &str, next: Option<&Line>) -> bool {
        let is_dressed =
            ["--", "==", "**", "—", "【", "■"].iter().any(|mark| text.starts_with(mark)) || text.ends_with(':');
        let is_shouted =
            self.has_lower_case && text.matches(char::is_uppercase).count() > 3 && !text.contains(char::is_lowercase);
        let next_type = next.and_then(|next| next.cells.iter().find(|cell| Some(cell.column) == self.type_column));
        let names_type = next_type.is_some_and(|cell| {
            key_of(text).strip_prefix(&key_of(&cell.text)).is_some_and(|ending| ["s", "es", "cards"].contains(&ending))
        });
        is_dressed || self.has_full_column && (is_shouted || names_type)
    }

    fn is_summary(&self, line: &Line, last: Verdict) -> bool {
        // Such as `12`, `12 cards` or a formula.
        let is_figure = |cell: &&Cell| {
            let begins_so =
                cell.text.split(' ').nth(2).is_none() && cell.text.starts_with(|c: char| c.is_ascii_digit());
            cell.kind != CellKind::Text || begins_so || is_no_number(&as_node(cell)) || number(&as_node(cell)).is_some()
        };
        let (figures, mut labels): (Vec<&Cell>, Vec<&Cell>) = line.cells.iter().partition(is_figure);
        // A total may have a remark beside it.
        if labels.len() > 1 {
            labels.retain(|cell| !self.notes.contains(&cell.column));
        }
        let [Cell { text: label, .. }] = labels[..] else { return line.sums_up };
        // A card called `Average` has an id, and a row of totals has none.
        if figures.iter().any(|cell| self.naming.contains(&cell.column)) {
            return line.sums_up;
        }
        let is_sum = |cell: &&Cell| {
            let sums = self.sums.get(&cell.column);
            whole_number(&as_node(cell))
                .is_some_and(|figure| figure != 0 && sums.is_some_and(|sums| sums.contains(&figure)))
        };
        let is_called_so = || {
            is_among(&key_of(label), SUMMARIES)
                || last == Verdict::Summary && is_among(&key_of(label), FURTHER_SUMMARIES)
                || has_word(label, SUMMARIES) && (last == Verdict::Summary || figures.iter().any(is_sum))
        };
        line.sums_up || !figures.is_empty() && is_called_so()
    }

    fn count(&mut self, line: &Line, verdict: Verdict) {
        if verdict != Verdict::Card {
            return self.sums.values_mut().for_each(|[_, of_section]| *of_section = 0);
        }
        for (cell, figure) in line.cells.iter().filter_map(|cell| Some((cell, cell.text.parse::<i64>().ok()?))) {
            let sums = self.sums.entry(cell.column).or_default();
            *sums = sums.map(|sum| sum.saturating_add(figure));
        }
    }
}

/// Takes the rows below the header that are cards, each with its heading, and says which others were left out.
pub fn of_cards(
    sheet: &mut Sheet,
    header_row: usize,
    purpose: Purpose,
    settings: &CardFile,
    faults: &mut Vec<Fault>,
) -> (Vec<(Line, Option<String>)>, Vec<String>) {
    let mut lines = sheet.lines.split_off(header_row + 1);
    if let Some(first) = lines.iter().find(|line| line.is_hidden).filter(|_| sheet.is_filtered) {
        let fault = Fault::warning(
            "filtered-rows",
            first.cells[0].span,
            "a filter hides rows of this sheet, and they are read all the same",
        );
        faults.push(fault.hint("clear the filter; to leave a card out, give it a count of 0 or hide its row by hand"));
        lines.iter_mut().for_each(|line| line.is_hidden = false);
    }
    let header = &sheet.lines[header_row];
    // A title is narrow. A row as wide as the header may be a card that was sorted above it.
    let above = sheet.lines[..header_row].iter().filter(|line| line.cells.len() >= header.cells.len().max(3));
    let mut skipped: Vec<(&str, &Line)> = above.map(|line| ("above the header", line)).collect();

    let (mut judge, mut last) = (Judge::new(header, &lines, settings), Verdict::Card);
    let (mut kept, mut heading) = (Vec::new(), None);
    for (index, line) in lines.iter().enumerate() {
        last = judge.verdict(line, lines.get(index + 1), last);
        judge.count(line, last);
        let Cell { text, span, .. } = &line.cells[0];
        // A deck lists one copy of a card by its name alone.
        if purpose == Purpose::Decks && matches!(last, Verdict::Bare(_) | Verdict::Card) && line.cells.len() == 1 {
            last = if last == Verdict::Bare(true) || crate::deck::is_known_heading(text) {
                Verdict::Heading
            } else {
                Verdict::Card
            };
        }
        if let Verdict::Bare(is_heading) = last {
            let message =
                format!("`{text}` has only a name, and is taken for a {}", if is_heading { "heading" } else { "card" });
            let hint = "if it is a card, fill in another of its cells; if it is a heading, end it with `:`";
            faults.push(Fault::warning("doubtful-row", *span, message).hint(hint));
        }
        if matches!(last, Verdict::Heading | Verdict::Bare(true)) {
            heading = Some(text.clone());
        }
        kept.push(matches!(last, Verdict::Card | Verdict::Bare(false)).then(|| heading.clone()));
        skipped.extend(match last {
            Verdict::Heading | Verdict::Bare(true) => Some(("a heading", line)),
            Verdict::Summary => Some(("a total", line)),
            Verdict::Comment => Some(("a comment", line)),
            Verdict::Hidden => Some(("hidden", line)),
            Verdict::Card | Verdict::Bare(false) | Verdict::Nothing => None,
        });
    }
    let left_out = report(&skipped, faults);
    (lines.into_iter().zip(kept).filter_map(|(line, heading)| Some((line, heading?))).collect(), left_out)
}

/// Gives a line for each reason, and a warning for each but headings, which nobody takes for cards.
fn report(skipped: &[(&str, &Line)], faults: &mut Vec<Fault>) -> Vec<String> {
    const LISTED: usize = 8;
    let mut by_reason: indexmap::IndexMap<&str, Vec<&Line>> = indexmap::IndexMap::new();
    skipped.iter().for_each(|&(why, line)| by_reason.entry(why).or_default().push(line));
    let words = |(why, lines): (&str, Vec<&Line>)| {
        let numbers = Vec::from_iter(lines.iter().take(LISTED).map(|line| (line.row + 1).to_string())).join(", ");
        let numbers = numbers + &and_more(lines.len().saturating_sub(LISTED));
        if why != "a heading" {
            let all = if lines.len() > 1 { format!(", as are the rows {numbers}") } else { String::new() };
            let fault = Fault::warning(
                "row-left-out",
                lines[0].cells[0].span,
                format!("this row is {why}, so it is left out{all}"),
            );
            faults.push(fault.hint(if why == "hidden" {
                "if it is a card, unhide it"
            } else {
                "if it is no card, remove it"
            }));
        }
        format!("row{} {numbers} ({why})", if lines.len() > 1 { "s" } else { "" })
    };
    by_reason.into_iter().map(words).collect()
}
