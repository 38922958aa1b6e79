//! The pieces on a board as a table, which takes half the lines of describing each.

use super::screen::screen_width;
use crate::console::{DIM, NOTICE, paint, plain, text_width};
use cardwright_engine::CardView;

/// With fewer pieces than this, the table's heading takes more lines than it saves.
const FEWEST_PIECES: usize = 3;

/// One row for each piece, under two lines of heading. None if the pieces have little to tabulate, or it does not fit.
pub fn draw(pieces: &[&CardView], name_of: impl Fn(&CardView) -> String) -> Option<Vec<String>> {
    if pieces.len() < FEWEST_PIECES || pieces.iter().any(|piece| piece.fields.len() <= 1) {
        return None;
    }
    let names = pieces.iter().map(|piece| name_of(piece));
    let mut columns = vec![[String::new(), String::new()].into_iter().chain(names).collect::<Vec<_>>()];
    let mut seen = Vec::new();
    let trackers = pieces.iter().flat_map(|piece| &piece.trackers).map(|tracker| (&tracker.name, NOTICE));
    // A piece's cost was paid when it came onto the board.
    let fields = pieces.iter().flat_map(|piece| &piece.fields).filter(|field| field.id != "cost");
    for (name, style) in fields.map(|field| (&field.name, anstyle::Style::new())).chain(trackers) {
        if seen.contains(&name) {
            continue;
        }
        seen.push(name);
        let (upper, lower) = name.rsplit_once([' ', '_']).unwrap_or(("", name));
        let values = pieces.iter().map(|piece| {
            let found = piece.fields.iter().chain(&piece.trackers).find(|other| other.name == *name);
            found.map(|found| paint(style, &found.value)).unwrap_or_default()
        });
        columns.push([paint(DIM, upper), paint(DIM, lower)].into_iter().chain(values).collect());
    }

    let mut lines = vec![" ".to_owned(); pieces.len() + 2];
    for column in &columns {
        let width = column.iter().map(|cell| text_width(cell)).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(column) {
            *line = format!("{line} {cell}{}", " ".repeat(width - text_width(cell)));
        }
    }
    if text_width(&lines[0]) > screen_width() {
        return None;
    }
    let mut table: Vec<_> = lines.drain(..2).map(|line| line.trim_end().to_owned()).collect();
    for (line, piece) in lines.iter().zip(pieces) {
        let keywords = plain(piece.behaviours.join(", "));
        if text_width(line) + text_width(&keywords) < screen_width() || keywords.is_empty() {
            table.push(format!("{line} {keywords}").trim_end().to_owned());
        } else {
            table.extend([line.trim_end().to_owned(), format!("          {}", paint(DIM, keywords))]);
        }
    }
    Some(table)
}
